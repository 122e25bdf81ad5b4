/* SPDX-License-Identifier: MIT */
/*
 * The critical path of a stretch of one thread. Where the thread ran or waited for a CPU, that is itself. Where it was
 * blocked, it is the path of whoever ended the wait, or of a lock's successive holders, over the same time. It ends at
 * a timer, an interrupt, or a task that was not recorded.
 */
#ifndef RS_LATENCY_PATH_H
#define RS_LATENCY_PATH_H

#include "latency/futexes.h"

/* Threads and stacks are the profile's; a stack may be RS_NONE. */

/* A wait through which the path leads on to another thread. */
struct rs_path_link {
    uint32_t parent; /* the wait that this one held up; RS_NONE in the thread that is explained */
    uint32_t thread, stack;
    enum rs_wait_reason reason;
    enum rs_futex_use use;
};

struct rs_path_part {
    uint64_t duration;
    uint32_t link; /* the wait that this held up; or RS_NONE */
    uint32_t thread, stack;
    bool is_unknown; /* the recording does not cover it, and the rest is not set */
    enum rs_thread_state state;
    enum rs_wait_reason reason;
    enum rs_futex_use use;
    enum rs_ending ending;
    uint32_t waker; /* one that was not recorded; or RS_NONE */
    enum rs_delay delay;
};

/* From `start` to the next step's, or to the end. */
struct rs_path_step {
    uint64_t start;
    uint32_t thread;
};

struct rs_path {
    uint32_t thread;
    uint64_t start, end;
    bool is_trigger; /* the stretch is a snapshot's slow call */
    bool has_wakings;
    RS_VECTOR(struct rs_path_part) parts; /* largest first; they add up to the whole */
    RS_VECTOR(struct rs_path_link) links;
    RS_VECTOR(struct rs_path_step) steps;
    /* Without wakings: what other threads ran while this one was blocked, largest first. It may be unrelated. */
    RS_VECTOR(struct rs_path_part) meanwhile;
};

struct rs_path_settings {
    int32_t tid;      /* 0 for the trigger's */
    const char *time; /* one range, as a filter takes it; NULL for the slow call, or else the thread's life */
};

/*
 * Needs `wall`, and ignores the filter. Without settings it explains a snapshot's slow call, and stays out of any other
 * recording.
 */
extern const struct rs_analyser rs_path_analyser;

/* Whether the recording is a snapshot of a slow call, with the switches that explain it. Any thread. */
bool rs_has_slow_call(const struct rs_header *header);
/* Lent by the profile. NULL when the analyser stayed out, or the recording has no such thread. Any thread. */
const struct rs_path *rs_path_of(const struct rs_profile *profile);

#endif
