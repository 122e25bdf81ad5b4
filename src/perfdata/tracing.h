/* SPDX-License-Identifier: MIT */
/* Tracing data: the tracefs formats of a recording's tracepoints. perf refuses a tracepoint that has none. */
#ifndef RS_PERFDATA_TRACING_H
#define RS_PERFDATA_TRACING_H

#include "perfdata/header.h"

#define RS_TRACING_MAGIC "\027\010\104tracing"

/*
 * For a recorder: sets header->tracing_data from tracefs, for each of the header's PERF_TYPE_TRACEPOINT events. Does
 * nothing if there is none. `tracefs` is its mount point, or NULL to find it. Quickest when events are named
 * "system:event".
 */
int rs_tracing_data_synthesize(struct rs_header *header, const char *tracefs, struct rs_error *error);

/* The formats, parsed by libtraceevent (<event-parse.h>). Its handles are for one thread at a time. */
struct tep_handle;

/*
 * A new handle, which the caller frees with tep_free. tep_find_event(handle, attr.config) describes a sample's raw
 * bytes, which stay in the recording's byte order. Fails with ENOENT if the recording has no tracing data. It forks a
 * child, and waits for it, to find and leave out formats that crash the library.
 */
struct tep_handle *rs_tracing_data_parse(const struct rs_header *header, struct rs_error *error);

/* Where a field lies in a tracepoint's raw bytes. */
struct rs_tracing_field {
    uint32_t offset, size;
    /* A field of varying length is 32 bits: its length above, and below its offset from the start or from its own end.
     */
    enum {
        RS_FIELD_FIXED,
        RS_FIELD_ABSOLUTE,
        RS_FIELD_RELATIVE
    } kind;
};

/* Finds a field without libtraceevent. False if it is absent. Any thread. */
bool rs_tracing_data_find_field(const struct rs_header *header, uint64_t tracepoint_id, const char *name,
                                struct rs_tracing_field *field);

/* The same for a field of fixed size. */
static inline bool rs_tracing_data_field(const struct rs_header *header, uint64_t tracepoint_id, const char *name,
                                         uint32_t *offset, uint32_t *size)
{
    struct rs_tracing_field field;
    if (!rs_tracing_data_find_field(header, tracepoint_id, name, &field) || field.kind != RS_FIELD_FIXED)
        return false;
    *offset = field.offset;
    *size = field.size;
    return true;
}

/* Names the tracepoint events that have no name yet. */
int rs_tracing_data_name_events(struct rs_header *header, struct rs_error *error);

#endif
