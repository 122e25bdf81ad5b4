/* SPDX-License-Identifier: MIT */
/* The container that holds our own sections: one feature of a file, or a run of records in a pipe. Any thread. */
#ifndef RS_PERFDATA_SECTIONS_H
#define RS_PERFDATA_SECTIONS_H

#include "base/buffer.h"
#include "perfdata/header.h"

/* Appends the container. An unfinished one has the notes alone. */
void rs_sections_write(struct rs_buffer *out, const struct rs_header *header, bool unfinished);
/* 0, -EBADMSG or -ENOMEM. */
int rs_sections_read(struct rs_header *header, const void *container, size_t size);

/*
 * perf refuses a pipe with a record type or a feature that it does not know, but steps over EVENT_TYPE records, which
 * it no longer uses. A pipe carries the container in pieces of that type, and ends with one that points back.
 */
struct rs_piece_record {
    struct perf_event_header header;
    uint64_t magic;
    uint64_t total;  /* the container's size; 0 in the last record */
    uint64_t offset; /* of this piece in it; in the last record, the bytes from the pipe's tail to this record */
};

/* "RINGSIDE", where perf had a tracepoint's small id. */
#define RS_PIECE_MAGIC UINT64_C(0x45444953474e4952)
/* The size of perf's own EVENT_TYPE record, which it may check. */
#define RS_PIECE_MIN_SIZE 80

/* Appends the container as records. */
void rs_sections_write_pieces(struct rs_buffer *out, const struct rs_header *header, bool unfinished);
/* Appends the last record, for a tail that fills `out`. */
void rs_sections_write_last_piece(struct rs_buffer *out);

#endif
