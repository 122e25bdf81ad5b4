/* SPDX-License-Identifier: MIT */
/*
 * Wakings and others' switches are recorded over the whole machine. This keeps the wakings of the target's threads, and
 * enough of the switches that happen while one of them waits for a CPU. One thread at a time.
 */
#ifndef RS_CAPTURE_WAKE_FILTER_H
#define RS_CAPTURE_WAKE_FILTER_H

#include "base/map.h"
#include "capture/plan.h"
#include "perfdata/header.h"

struct rs_item;

struct rs_wake_filter {
    const struct rs_header *header;
    const struct rs_plan *plan;
    bool is_needed;
    uint32_t woken_offset, runner_offset, next_offset; /* where raw data has those threads */
    uint32_t id_event;         /* in a pid namespace, the event that tells a thread's id on the machine; else RS_NONE */
    struct rs_map machine_ids; /* those ids, by ours */
    struct rs_map states;      /* of the target's threads, by the machine's ids */
    size_t runnable;
    struct rs_map last_kept; /* by CPU: the time of another's switch */
};

/* Borrows both. */
void rs_wake_filter_init(struct rs_wake_filter *filter, const struct rs_header *header, const struct rs_plan *plan);
void rs_wake_filter_free(struct rs_wake_filter *filter);

/* Takes every record, in time order. 1 to keep it, 0 to drop it, or -ENOMEM. */
int rs_wake_filter_admit(struct rs_wake_filter *filter, const struct rs_item *item);

#endif
