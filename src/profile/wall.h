/* SPDX-License-Identifier: MIT */
/*
 * Wall time. Switch records say exactly when each thread ran, was blocked and was runnable; samples say where. Every
 * nanosecond of a thread goes to one row, so a thread's rows add up to its life within the recording.
 */
#ifndef RS_PROFILE_WALL_H
#define RS_PROFILE_WALL_H

#include "perfdata/header.h"
#include "profile/parts.h"
#include "profile/totals.h"
#include "profile/wakings.h"

/* Set the first four members and zero the rest. One thread at a time. The calls give false when out of memory. */
struct rs_wall {
    const struct rs_header *header;
    struct rs_totals *totals;
    const struct rs_filter *filter;
    uint32_t event; /* the wall-time event, which follows the header's */

    struct rs_map threads; /* by tid */
    uint64_t start;        /* nothing before it counts; 0 until the first record */
    uint32_t clock_event;  /* whose samples place the time on a CPU */
    struct rs_wakings wakings;
    uint64_t unplaced_steal;
    double steal_share; /* of the time that a clock's samples leave out */

    /* In a merged recording, threads live only within their own part. A `start` of 0 is no part. */
    struct rs_part part, next_part;
    const char *later_parts;
    bool knows_parts;
};

bool rs_wall_record(struct rs_wall *wall, const struct rs_pipeline_item *item);
/* `stack` is RS_NONE for a sample that the filter drops. */
bool rs_wall_sample(struct rs_wall *wall, const struct rs_pipeline_item *item, uint32_t stack);

/* Counts what each thread is doing up to the end of what was read. With `forget_stacks`, waits go on without theirs. */
bool rs_wall_settle(struct rs_wall *wall, bool forget_stacks);
void rs_wall_free(struct rs_wall *wall);

#endif
