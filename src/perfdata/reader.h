/* SPDX-License-Identifier: MIT */
/* Reads a recording in any form, and gives its records in the order that they were written. One thread at a time. */
#ifndef RS_PERFDATA_READER_H
#define RS_PERFDATA_READER_H

#include "perfdata/header.h"
#include "perfdata/input.h"
#include "perfdata/tally.h"

struct rs_reader;

struct rs_reader_settings {
    const char *path; /* "-" for standard input */
    int fd;           /* used, and left open, when `path` is NULL */
    void (*warn)(void *context, const char *message);
    void *context;
    /* If not NULL, an input that is no perf.data is left here, unread and with a descriptor of its own, to be freed. */
    struct rs_input *refused;
};

struct rs_reader *rs_reader_open(const struct rs_reader_settings *settings, struct rs_error *error);
void rs_reader_close(struct rs_reader *reader);

/* These live as long as the reader. The layer above adds to the tally. */
const struct rs_header *rs_reader_header(const struct rs_reader *reader);
struct rs_tally *rs_reader_tally(struct rs_reader *reader);

/* Some whole records. */
struct rs_block {
    size_t size;
    /* Where the same bytes can be read again while the reader is open; `fd` is negative if nowhere. */
    int fd;
    uint64_t offset;
};

/*
 * Fills `buffer`, which is 8-aligned and holds at least 64 KiB, with the next kernel, FINISHED_ROUND and BUILD_ID
 * records: unpacked, aligned and in native byte order. From a slow pipe it gives what came within a tenth of a second.
 * 1, 0 at the end, or a negative errno.
 */
int rs_reader_read(struct rs_reader *reader, void *buffer, size_t capacity, struct rs_block *block,
                   struct rs_error *error);

/* After the last record, and while no other thread reads the header: adds what a pipe said late, and warns. */
int rs_reader_complete(struct rs_reader *reader, struct rs_error *error);

#endif
