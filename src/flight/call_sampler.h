/* SPDX-License-Identifier: MIT */
/*
 * Finds slow calls of a function that is called too often to time every call. A few times in each limit, a thread that
 * may be in the function gets breakpoints that last for one hit. For as long as they are not hit it has begun no call,
 * so a call that it is then seen to be in, or to return from, is at least that old.
 *
 * It is fed in time order, also while it sets no breakpoints. One thread at a time.
 */
#ifndef RS_FLIGHT_CALL_SAMPLER_H
#define RS_FLIGHT_CALL_SAMPLER_H

#include "flight/breakpoints.h"
#include "flight/call_timer.h"

/* Set the first three members and zero the rest. */
struct rs_call_sampler {
    struct rs_breakpoints *breakpoints;
    struct rs_call_timer *timer;
    size_t cpu_count;
    struct rs_map threads; /* by tid */
    struct rs_map frames;  /* by process and frame: the thread that last made a call there */
    bool calls_move;       /* between threads, as coroutines do */
    struct rs_budget budget;
    size_t watch_count;
    uint64_t last_listing;
    uint64_t last_quick_hit; /* one that came so soon that the function must still be busy */
};

/* How long rounds should be apart. A call is sure to be caught only if it passes the limit by this much. */
uint64_t rs_call_sampler_interval(const struct rs_trigger *trigger);

/* These may be called within a pump, and give false when out of memory. */
RS_MUST_CHECK bool rs_call_sampler_hit(struct rs_call_sampler *sampler, const struct rs_call_point *point,
                                       bool is_entry, bool only_caller);
RS_MUST_CHECK bool rs_call_sampler_sight(struct rs_call_sampler *sampler, uint32_t pid,
                                         const struct rs_stack_sighting *sighting);
RS_MUST_CHECK bool rs_call_sampler_note(struct rs_call_sampler *sampler, const struct rs_moment *moment);

/* Sets the breakpoints that the budget allows. All that has happened so far has been fed. */
RS_MUST_CHECK bool rs_call_sampler_round(struct rs_call_sampler *sampler);
/* Straight after a round: for `duration` the function has not looked busy, and no call is seen to be dragging on. */
bool rs_call_sampler_is_calm(const struct rs_call_sampler *sampler, uint64_t duration);
/* Removes its breakpoints. */
void rs_call_sampler_stop(struct rs_call_sampler *sampler);
/* Removes its breakpoints, and sets those that time every call. It follows the calls that are under way to their ends.
 */
void rs_call_sampler_hand_over(struct rs_call_sampler *sampler);
/* Forgets those calls, as it must after hits were lost. */
void rs_call_sampler_reset(struct rs_call_sampler *sampler, uint64_t time);
/* The session removes the breakpoints themselves when it closes. */
void rs_call_sampler_free(struct rs_call_sampler *sampler);

#endif
