/* SPDX-License-Identifier: MIT */
/*
 * Whether what is read now was there at the sample. V8 puts new code where old code was, so each thing that is known
 * has the stretch of time in which it is certain. Outside it, the answer depends on whether the heap has lately been
 * seen to change: only a full collection frees code, and most programs seldom have one. Times are on the samples'
 * clock.
 */
#ifndef RS_RUNTIME_V8_CHECK_H
#define RS_RUNTIME_V8_CHECK_H

#include "base/clock.h"

struct rs_v8_clock {
    uint64_t sample, now;
    uint64_t last_change; /* when something known was last found to be gone; or 0 */
};

struct rs_v8_check {
    uint64_t since, until;
    uint64_t closure; /* in the frame that last asked, or 0 */
};

/* How late a reading may be, for the first change not to have come in between. Code is the sooner to be replaced. */
#define RS_V8_CODE_DELAY (75 * RS_MILLISECOND)
#define RS_V8_BYTECODE_DELAY RS_SECOND

static inline bool rs_v8_is_calm(const struct rs_v8_clock *clock, uint64_t delay)
{
    return (!clock->last_change || clock->sample > clock->last_change + RS_SECOND) &&
           clock->now <= clock->sample + delay;
}

/* For what has just been read. */
static inline struct rs_v8_check rs_v8_first_check(const struct rs_v8_clock *clock, uint64_t closure)
{
    return (struct rs_v8_check){clock->now, clock->now, closure};
}

/* Whether there is no need to read it again. Code that has lasted, and has the same closure, is let be for longer. */
static inline bool rs_v8_check_holds(const struct rs_v8_clock *clock, const struct rs_v8_check *check, uint64_t closure)
{
    if (clock->sample <= check->until)
        return true;
    uint64_t grace = RS_MIN((check->until - check->since) / 2, 500 * RS_MILLISECOND);
    return rs_v8_is_calm(clock, RS_V8_BYTECODE_DELAY) && closure && closure == check->closure &&
           clock->sample - check->until < grace;
}

static inline void rs_v8_renew_check(const struct rs_v8_clock *clock, struct rs_v8_check *check, uint64_t closure)
{
    check->until = RS_MAX(check->until, clock->now);
    check->closure = closure;
}

/* What was true this lately stands in for memory that has since been freed, as it all is when the process ends. */
static inline bool rs_v8_is_recent(const struct rs_v8_clock *clock, const struct rs_v8_check *check)
{
    return clock->sample <= check->until + 2 * RS_SECOND;
}

static inline bool rs_v8_is_certain(const struct rs_v8_clock *clock, const struct rs_v8_check *check)
{
    return clock->sample >= check->since && clock->sample <= check->until;
}

#endif
