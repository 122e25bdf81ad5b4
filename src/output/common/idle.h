/* SPDX-License-Identifier: MIT */
/*
 * Threads that are merely idle: they seldom wake, and spend nearly all their time waiting for work. A pool of them
 * would fill any view of wall time. Any thread.
 */
#ifndef RS_OUTPUT_COMMON_IDLE_H
#define RS_OUTPUT_COMMON_IDLE_H

#include "base/buffer.h"
#include "profile/analysis.h"

/* All zeroes has no idle thread. */
struct rs_idle {
    bool *threads; /* by the profile's index; NULL when `count` is 0 */
    size_t count;  /* under all their names */
    uint64_t time;
    struct rs_profile rest; /* with a `count`: the profile less their wall time, and with no moments */
};

/* Asks for the labels that tell waits apart. */
void rs_idle_prepare(struct rs_analysis_options *options);

/* Borrows the profile. It finds none when there would be little else to see. False when out of memory. */
bool rs_idle_find(struct rs_idle *idle, const struct rs_profile *profile);
void rs_idle_free(struct rs_idle *idle);

/* Not escaped: "9 idle threads (27.0 s) are left out: worker x8 in next_job, server in main". */
void rs_put_idle_threads(struct rs_buffer *out, const struct rs_idle *idle, const struct rs_profile *profile);

#endif
