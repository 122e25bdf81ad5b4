/* SPDX-License-Identifier: MIT */
/*
 * Finds the calls of one function that take too long. A call is known by its place on its stack, which recursion
 * cannot confuse. It counts as slow only on proof that it was still going after the limit: it is seen to return, or a
 * sample finds it on the stack. So an end that goes unseen, as by an exception or longjmp, can never fire the trigger.
 *
 * It is fed in time order and reads no clock. One thread at a time.
 */
#ifndef RS_FLIGHT_CALL_TIMER_H
#define RS_FLIGHT_CALL_TIMER_H

#include "base/map.h"
#include "flight/trigger.h"

struct rs_call_point {
    uint64_t time;
    uint32_t pid, tid;
    uint64_t frame; /* the caller's stack pointer, or what stands for it */
    uint64_t return_address;
    bool on_goroutine;
};

/* Set the first four members and zero the rest. */
struct rs_call_timer {
    const struct rs_trigger *trigger;
    uint64_t patience; /* how much longer a slow call may go on before it fires without having ended */
    rs_fire_fn *fire;
    void *context;
    struct rs_map calls;   /* those with no known end, by process and frame */
    struct rs_map threads; /* by tid: the key of the last call that each began */
    size_t watched_count;  /* calls that are proved slow, or wait */
};

/* `only_caller` says that the return address leads to no other function. False when out of memory. */
RS_MUST_CHECK bool rs_call_timer_enter(struct rs_call_timer *timer, const struct rs_call_point *point,
                                       bool only_caller);
/* True when that was the return of a call which it knew. */
bool rs_call_timer_leave(struct rs_call_timer *timer, const struct rs_call_point *point);
/* When the call that has this place on the stack began; 0 when there is none. */
uint64_t rs_call_timer_start_of(const struct rs_call_timer *timer, const struct rs_call_point *point);

/* A thread's stack, to be searched for the function, which is at [start, end). */
struct rs_stack_sighting {
    uint64_t time;
    uint32_t tid;
    const uint64_t *chain;
    size_t count;
    uint64_t start, end;
    bool begins_wait;
};

/* `caller` is a return address that leads to no other function, or 0. */
bool rs_stack_shows_call(const struct rs_stack_sighting *sighting, uint64_t caller);
void rs_call_timer_sight(struct rs_call_timer *timer, const struct rs_stack_sighting *sighting);
void rs_call_timer_wake(struct rs_call_timer *timer, uint32_t tid, uint64_t time);
void rs_call_timer_end_thread(struct rs_call_timer *timer, uint32_t tid);

/*
 * For a call whose entry was not seen: if the thread is in one, that began no later than `since`. Sightings leave such
 * a call alone; `prove` says that it still went on, and rs_call_timer_end_thread ends it.
 */
RS_MUST_CHECK bool rs_call_timer_assume(struct rs_call_timer *timer, uint32_t pid, uint32_t tid, uint64_t since);
void rs_call_timer_prove(struct rs_call_timer *timer, uint32_t tid, uint64_t time, bool begins_wait);

/* Fires for the calls that hang. All that happened up to `time` has been fed. */
void rs_call_timer_tick(struct rs_call_timer *timer, uint64_t time);
/* Fires for every call that is slow so far, since no more will be fed. */
void rs_call_timer_finish(struct rs_call_timer *timer, uint64_t time);

/* Forgets every call, as it must after hits were lost. This is also how it is freed. */
void rs_call_timer_clear(struct rs_call_timer *timer);

#endif
