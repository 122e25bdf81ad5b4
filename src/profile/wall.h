/* SPDX-License-Identifier: MIT */
/*
 * Wall time. Switch records say exactly when each thread ran, was blocked and was runnable; samples say where. Every
 * nanosecond of a thread goes to one row, so a thread's rows add up to its life within the recording.
 */
#ifndef RS_PROFILE_WALL_H
#define RS_PROFILE_WALL_H

#include "profile/analyser.h"
#include "profile/wait_cause.h"

/*
 * A stretch in which a thread was blocked or runnable. The totals' `see_wait` gets each at its end, whatever the filter
 * says; those that are still open come after the other analysers have finished.
 */
struct rs_wait {
    const struct rs_thread *thread, *waker; /* borrowed; `waker` may be NULL */
    enum rs_thread_state state;
    uint64_t start, end;
    uint32_t stack, cpu;        /* the stack is a lone marker when it is not known */
    struct rs_wait_cause cause; /* of the block, also while the woken thread is runnable */
    bool was_preempted;
    bool is_borrowed; /* the stack and the cause are another wait's, less the arguments; see short_waits.h */
    bool is_open;
    bool is_steal; /* known by its length, and only roughly by its place, so it may overlap the others */
};

/* It takes part when the options ask for `wall`. A wait has the labels of the sample that began it, and "reason" and
 * "syscall". */
extern const struct rs_analyser rs_wall_analyser;

/* The event whose samples place time on a CPU: the first clock, or else the first that is measured; or RS_NONE. */
uint32_t rs_wall_clock_event(const struct rs_totals *totals);

#endif
