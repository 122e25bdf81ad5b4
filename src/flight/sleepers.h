/* SPDX-License-Identifier: MIT */
/* The waits that began before the window and had not ended by then. All zeroes is empty. One thread at a time. */
#ifndef RS_FLIGHT_SLEEPERS_H
#define RS_FLIGHT_SLEEPERS_H

#include "codec/record.h"
#include "flight/segment.h"

struct rs_sleepers {
    struct rs_map threads;
    size_t bytes;
};

/* Takes note of a record that leaves the window. `is_wait_sample` says that it is a sample taken at a switch out. */
RS_MUST_CHECK bool rs_sleepers_note(struct rs_sleepers *sleepers, const struct rs_moment *moment, bool is_wait_sample);

/* Adds each sleeper's stack and switch out to `segment`, as if they happened at `time`. */
RS_MUST_CHECK bool rs_sleepers_replay(const struct rs_sleepers *sleepers, const struct rs_header *header, uint64_t time,
                                      struct rs_segment *segment);

void rs_sleepers_visit_tasks(const struct rs_sleepers *sleepers, void (*visit)(void *context, const struct rs_task *),
                             void *context);
void rs_sleepers_free(struct rs_sleepers *sleepers);

#endif
