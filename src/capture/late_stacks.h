/* SPDX-License-Identifier: MIT */
/*
 * Gives a thread that has been waiting for some milliseconds a sample from /proc. That takes no privilege and costs the
 * thread nothing. A channel's owner tells it when waits begin and end, and lets it read in each drain. Use it under the
 * drain's lock.
 */
#ifndef RS_CAPTURE_LATE_STACKS_H
#define RS_CAPTURE_LATE_STACKS_H

#include "base/map.h"
#include "capture/channel.h"
#include "capture/session.h"

/* With rounds this far apart, a wait of 10 ms is read in time. */
#define RS_LATE_STACK_ROUND (4 * RS_MILLISECOND)

struct rs_late_stacks {
    struct rs_channel channel; /* its `first_event` is that of the samples, and its descriptor the timer of rounds */
    struct rs_session *session;
    unsigned percent; /* of a CPU, that reading may take */
    uint64_t round;   /* 0 while the timer is off */
    struct rs_budget budget;
    struct rs_map waits; /* by tid */
};

/* `ops` are the owner's, and may have the two operations below. After a failure there is nothing to release. */
int rs_late_stacks_init(struct rs_late_stacks *late, struct rs_session *session, const struct rs_channel_ops *ops,
                        unsigned percent, struct rs_error *error);
void rs_late_stacks_release(struct rs_late_stacks *late);
bool rs_late_stacks_poll(struct rs_channel *channel);
void rs_late_stacks_leave_to_parent(const struct rs_channel *channel);

/* Brings a drain at this interval; with 0, stops that and forgets the waits. */
void rs_late_stacks_set_rounds(struct rs_late_stacks *late, uint64_t interval);
/* With this record its thread has begun a wait that needs a stack, or else has none under way. */
void rs_late_stacks_note(struct rs_late_stacks *late, const struct rs_layout *layout,
                         const struct perf_event_header *record, bool needs_stack);
/* Reads those that are due. False when no wait is left without. */
bool rs_late_stacks_read(struct rs_late_stacks *late, struct rs_load *load);

#endif
