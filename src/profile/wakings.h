/* SPDX-License-Identifier: MIT */
/*
 * Who woke whom, from sched:sched_waking. A tracepoint's fields hold the machine's own thread ids, and the rest of a
 * recording those of the recorder's pid namespace. A thread's sample of sched:sched_switch has both, and ties them.
 */
#ifndef RS_PROFILE_WAKINGS_H
#define RS_PROFILE_WAKINGS_H

#include "base/map.h"
#include "perfdata/header.h"
#include "pipeline/pipeline.h"
#include "profile/profile.h"

/* The names that the recorder gives to its wakings in a softirq, which have kernel stacks, and to others' switches. */
#define RS_SOFTIRQ_WAKINGS "sched:sched_waking/softirq/"
#define RS_OTHERS_SWITCHES "sched:sched_switch/others/"

/* Start from all zeroes. One thread at a time. */
struct rs_wakings {
    const struct rs_header *header;
    struct rs_symbolizer *symbolizer;
    uint32_t event;                                     /* the first; RS_NONE when wakings were not recorded */
    uint32_t woken_offset, flags_offset, runner_offset; /* in the raw data; every tracepoint has the last two */
    bool ids_differ;
    struct rs_map tids;   /* by the machine's id, where the two differ */
    struct rs_map frames; /* what each kernel address says of a softirq */
};

struct rs_waking {
    uint32_t tid;                  /* of the thread that was woken; 0 when unknown */
    const struct rs_thread *waker; /* borrowed from the item; NULL for an interrupt's own work, and from outside */
    bool from_outside;             /* of the pid namespace, where tasks have no id */
};

/* `events` are the header's, with their roles. The rest are borrowed. */
void rs_wakings_init(struct rs_wakings *wakings, const struct rs_header *header, struct rs_symbolizer *symbolizer,
                     const struct rs_profile_event *events);
/* Forgets the threads, and frees all that is held. */
void rs_wakings_forget(struct rs_wakings *wakings);

/* Takes a sample that begins a wait. 1 when it has told the thread's two ids; 0; -ENOMEM. */
int rs_wakings_learn(struct rs_wakings *wakings, const struct rs_pipeline_item *item);
/* Whether this is a sample for rs_wakings_read. */
bool rs_is_waking(const struct rs_wakings *wakings, const struct rs_pipeline_item *item);
/* False when out of memory. */
bool rs_wakings_read(struct rs_wakings *wakings, const struct rs_pipeline_item *item, struct rs_waking *waking);

#endif
