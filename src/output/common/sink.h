/* SPDX-License-Identifier: MIT */
/*
 * Where an output goes: a buffer that empties into a descriptor, or into a file that appears only when whole.
 * A writer adds to `buffer`, calls rs_sink_spill between items, and learns of any failure from rs_sink_close.
 * All zeroes is a sink that keeps everything in `buffer`. One thread at a time.
 */
#ifndef RS_OUTPUT_COMMON_SINK_H
#define RS_OUTPUT_COMMON_SINK_H

#include "base/buffer.h"
#include "base/error.h"
#include "base/new_file.h"

struct rs_sink {
    struct rs_buffer buffer;
    bool has_fd, owns_fd;
    int fd;
    int failure;   /* the errno of the first failed write; what follows it is dropped */
    char *path;    /* NULL for a borrowed descriptor */
    bool replaces; /* `file` takes the place of that path */
    struct rs_new_file file;
};

/* Borrows `fd`. */
void rs_sink_over(struct rs_sink *sink, int fd);

/*
 * NULL or "-" is stdout. A file is created 0600 beside `path` and takes its place at close, so a failure leaves the
 * old one. A character device or a FIFO that has a reader (/dev/null, /dev/stdout) is written in place.
 */
int rs_sink_open(struct rs_sink *sink, const char *path, struct rs_error *error);

/* These return false once anything has failed, so that a long writer can stop early. */
bool rs_sink_flush(struct rs_sink *sink);
/* Adds a large block without copying it. */
bool rs_sink_write(struct rs_sink *sink, const void *data, size_t size);

/* Flushes if enough has gathered. */
static inline bool rs_sink_spill(struct rs_sink *sink)
{
    return sink->buffer.size < 64 * RS_KIB ? !sink->failure && !sink->buffer.failed : rs_sink_flush(sink);
}

/* 0, or the first failure so far. A closed pipe gives -EPIPE. */
int rs_sink_check(const struct rs_sink *sink, struct rs_error *error);

/* Flushes, puts the file in place and frees the sink, whatever the result. */
int rs_sink_close(struct rs_sink *sink, struct rs_error *error);
/* Frees the sink and removes its unfinished file. Harmless after rs_sink_close. */
void rs_sink_abandon(struct rs_sink *sink);

#endif
