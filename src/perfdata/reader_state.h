/* SPDX-License-Identifier: MIT */
/* What the reader's own files share. */
#ifndef RS_PERFDATA_READER_STATE_H
#define RS_PERFDATA_READER_STATE_H

#include "perfdata/framer.h"
#include "perfdata/reader.h"

/* A stretch of records. A directory has one for each of its files. */
struct rs_extent {
    int fd;
    uint64_t start, end;
};

struct rs_reader {
    struct rs_header header;
    struct rs_tally tally;
    const char *name; /* for messages */
    void (*warn)(void *context, const char *message);
    void *context;
    struct rs_input *refused;

    RS_VECTOR(int) descriptors; /* ours to close */
    RS_VECTOR(struct rs_extent) extents;
    size_t extent;         /* the one that the framer is in */
    uint64_t bytes_before; /* in the extents before that */
    struct rs_framer framer;
    bool is_cut_file; /* the header has told already why the records end early */

    uint64_t surveyed_end;    /* the header holds what a pipe says before this position */
    struct rs_buffer pending; /* a pipe's header records that wait to be applied */
    bool warned_of_late_event;
};

/* Warns, with the recording's name in front. */
void rs_reader_warn(const struct rs_reader *reader, const char *format, ...) RS_PRINTF(2, 3);
/* Describes a negative errno from the framer or the input. */
int rs_reader_fail(const struct rs_reader *reader, int result, struct rs_error *error);
/* Points the framer at the start of an extent that can be sought. */
void rs_reader_enter_extent(struct rs_reader *reader, size_t index);

/* Reads one feature into the header, with a warning if it is damaged. 0 or -ENOMEM. */
int rs_reader_add_feature(struct rs_reader *reader, unsigned feature, struct rs_cursor *section);

/* Reads the header of the file form, and adds its extents. */
int rs_reader_read_file_header(struct rs_reader *reader, int fd, uint64_t file_size, struct rs_error *error);

/* Looks ahead through a pipe's records for its header, and goes back. */
int rs_reader_read_pipe_header(struct rs_reader *reader, struct rs_error *error);
/* Keeps a record if it adds to the header, and came after that look ahead. 0 or a negative errno. */
int rs_reader_keep_late_record(struct rs_reader *reader, const struct rs_raw_record *record);
/* 0 or -ENOMEM. */
int rs_reader_apply_pending(struct rs_reader *reader);

#endif
