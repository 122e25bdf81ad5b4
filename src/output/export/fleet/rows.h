/* SPDX-License-Identifier: MIT */
/* A profile in terms that mean the same on every machine; see docs/fleet.md. One thread at a time. */
#ifndef RS_OUTPUT_EXPORT_FLEET_ROWS_H
#define RS_OUTPUT_EXPORT_FLEET_ROWS_H

#include "output/export/writer.h"

/* What the rows of one of the profile's contexts share. A text is an id in `texts`. */
struct rs_fleet_context {
    int32_t pid, tid;
    uint32_t process, thread, cgroup, container, event, unit, recorded_event, state;
};

/* The samples of one stack, in one context and one second. */
struct rs_fleet_row {
    int64_t time; /* of the first, in microseconds since 1970 */
    uint64_t value;
    uint32_t samples;
    uint32_t context, stack;
};

struct rs_fleet_stack {
    uint64_t id;
    uint32_t parent, name;
};

struct rs_fleet_rows {
    struct rs_string_table texts; /* valid UTF-8 */
    uint32_t host;
    const char *service;
    RS_VECTOR(uint32_t) label_keys;
    RS_VECTOR(uint32_t) label_values;
    int64_t start;
    struct rs_fleet_context *contexts;
    RS_VECTOR(struct rs_fleet_stack) stacks; /* the profile's nodes, and then those that end a wait */
    RS_VECTOR(struct rs_fleet_row) rows;
};

/* Free them whatever the result. */
int rs_fleet_rows_make(struct rs_fleet_rows *rows, const struct rs_export *job, struct rs_error *error);
void rs_fleet_rows_free(struct rs_fleet_rows *rows);

#endif
