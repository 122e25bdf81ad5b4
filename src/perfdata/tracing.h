/* SPDX-License-Identifier: MIT */
/* Tracing data: the tracefs formats of a recording's tracepoints. perf refuses a tracepoint that has none. */
#ifndef RS_PERFDATA_TRACING_H
#define RS_PERFDATA_TRACING_H

#include "base/cursor.h"
#include "perfdata/header.h"

#define RS_TRACING_MAGIC "\027\010\104tracing"

/*
 * For a recorder: sets header->tracing_data from tracefs, for each of the header's PERF_TYPE_TRACEPOINT events. Does
 * nothing if there is none. `tracefs` is its mount point, or NULL to find it. Quickest when events are named
 * "system:event".
 */
int rs_tracing_data_synthesize(struct rs_header *header, const char *tracefs, struct rs_error *error);

/* For printing: the formats, parsed by libtraceevent (<event-parse.h>). Its handles are for one thread at a time. */
struct tep_handle;

/*
 * A new handle, which the caller frees with tep_free. tep_find_event(handle, attr.config) describes a sample's raw
 * bytes, which stay in the recording's byte order. Fails with ENOENT if the recording has no tracing data. It forks a
 * child, and waits for it, to find and leave out formats that crash the library.
 */
struct tep_handle *rs_tracing_data_parse(const struct rs_header *header, struct rs_error *error);

/* Sets header->tracing_data to a copy of the bytes, and parses the formats in it. Damaged ones are left out. */
int rs_tracing_data_set(struct rs_header *header, const void *data, size_t size, struct rs_error *error);

/* What follows reads that table, on any thread. The results live as long as the header. */

struct rs_tracing_field {
    const char *name, *type; /* "comm" and "char"; the type has no array bounds after the name, and no __data_loc */
    uint32_t offset, size;
    /* A field of varying length is 32 bits: its length above, and below its offset from the start or its own end. */
    enum {
        RS_FIELD_FIXED,
        RS_FIELD_ABSOLUTE,
        RS_FIELD_RELATIVE
    } kind;
    bool is_signed, is_array;
};

struct rs_tracing_format {
    uint64_t id;                           /* an event's `config` */
    const char *name;                      /* "sched:sched_switch" */
    const struct rs_tracing_field *fields; /* the common ones first */
    size_t field_count;
};

/* These give NULL for what is absent, and `format` may be NULL. */
const struct rs_tracing_format *rs_tracing_format(const struct rs_header *header, uint64_t id);
/* What follows "system:event", such as ":u" or "/period=2/", is ignored. */
const struct rs_tracing_format *rs_tracing_format_named(const struct rs_header *header, const char *name);
const struct rs_tracing_field *rs_tracing_field(const struct rs_tracing_format *format, const char *name);

static inline bool rs_tracing_field_is_number(const struct rs_tracing_field *field)
{
    return field->kind == RS_FIELD_FIXED && !field->is_array && field->size && field->size <= 8 &&
           !(field->size & (field->size - 1));
}

/* A cursor on the field's bytes in a sample. It has failed if `field` is NULL, or does not lie within them. */
struct rs_cursor rs_tracing_bytes(const struct rs_header *header, const struct rs_tracing_field *field,
                                  const struct rs_sample *sample);
/* The field's value, with its sign extended if it has one. False as above, and for what is not a number. */
bool rs_tracing_number(const struct rs_header *header, const struct rs_tracing_field *field,
                       const struct rs_sample *sample, uint64_t *value);

/* The place of a field of fixed size. False if it is absent. */
static inline bool rs_tracing_data_field(const struct rs_header *header, uint64_t tracepoint_id, const char *name,
                                         uint32_t *offset, uint32_t *size)
{
    const struct rs_tracing_field *field = rs_tracing_field(rs_tracing_format(header, tracepoint_id), name);
    if (!field || field->kind != RS_FIELD_FIXED)
        return false;
    *offset = field->offset;
    *size = field->size;
    return true;
}

/* Names the tracepoint events that have no name yet. */
int rs_tracing_data_name_events(struct rs_header *header, struct rs_error *error);

#endif
