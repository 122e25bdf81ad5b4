/* SPDX-License-Identifier: MIT */
/* Bisection of a vector that is in time order. Any thread. */
#ifndef RS_LATENCY_SEARCH_H
#define RS_LATENCY_SEARCH_H

#include <string.h>

#include "base/util.h"

static inline size_t rs_bisect_times(const void *items, size_t count, size_t size, size_t offset, uint64_t time)
{
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        uint64_t found;
        memcpy(&found, (const char *)items + middle * size + offset, sizeof found);
        if (found > time)
            count = middle;
        else
            low = middle + 1;
    }
    return low;
}

/* The position of the first item whose 64-bit `member` is later than `moment`; the count when there is none. */
#define rs_first_after(vector, type, member, moment)                                                                   \
    rs_bisect_times((vector)->items, (vector)->count, sizeof(type), offsetof(type, member), moment)

#endif
