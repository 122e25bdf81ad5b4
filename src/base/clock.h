/* SPDX-License-Identifier: MIT */
/* Time is always nanoseconds in a uint64_t. */
#ifndef RS_BASE_CLOCK_H
#define RS_BASE_CLOCK_H

#include <stdint.h>
#include <time.h>

#define RS_MICROSECOND UINT64_C(1000)
#define RS_MILLISECOND UINT64_C(1000000)
#define RS_SECOND UINT64_C(1000000000)

static inline uint64_t rs_clock_read(clockid_t clock)
{
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * RS_SECOND + (uint64_t)now.tv_nsec;
}

static inline uint64_t rs_now(void)
{
    return rs_clock_read(CLOCK_MONOTONIC);
}

/* The difference, or 0 where it would be negative. */
static inline uint64_t rs_time_before(uint64_t time, uint64_t duration)
{
    return time > duration ? time - duration : 0;
}

#endif
