/* SPDX-License-Identifier: MIT */
/* What a profile says of the heap. Any thread may read it. */
#ifndef RS_PROFILE_HEAP_HEAP_H
#define RS_PROFILE_HEAP_HEAP_H

#include <math.h>

#include "profile/profile.h"

/* Takes part whenever a recording has the heap's events. */
extern const struct rs_analyser rs_heap_analyser;

enum rs_heap_view {
    RS_HEAP_VIEW_ALLOCATED,
    RS_HEAP_VIEW_PEAK,
    RS_HEAP_VIEW_LIVE,
    RS_HEAP_VIEW_COUNT
};

/* Beside some bytes: how many allocations they stand for, and how uncertain they are. */
struct rs_estimate {
    double objects, variance;
};

/* The truth is this near to an estimate 99 times in 100. */
static inline uint64_t rs_margin_of(double variance)
{
    return (uint64_t)fmin(2.576 * sqrt(variance) + 0.5, 0x1p62);
}

/* Over all processes that are alive. */
struct rs_heap_level {
    uint64_t time, live, resident;
};

struct rs_growing_stack {
    uint32_t stack;
    uint64_t live, per_second; /* bytes */
};

struct rs_heap {
    uint32_t bytes[RS_HEAP_VIEW_COUNT], objects[RS_HEAP_VIEW_COUNT]; /* events */
    struct rs_estimate totals[RS_HEAP_VIEW_COUNT];
    struct rs_estimate *rows; /* by row of the profile; zeroes but for the events in `bytes` */
    uint64_t interval;        /* 0 when no process started within the recording */
    uint64_t peak_time, most_resident;
    RS_VECTOR(struct rs_heap_level) levels;     /* with `timeline`: after each change */
    RS_VECTOR(struct rs_growing_stack) growing; /* fastest first */

    uint64_t lost_allocations, lost_changes;
    /* Programs that ran with no sampler or with a malloc of their own, and the name of the first of each. */
    struct rs_unseen_programs {
        uint64_t count;
        char name[16];
    } without_sampler, with_own_allocator;
};

/* Lent by the profile. NULL when it has no heap. */
static inline const struct rs_heap *rs_heap_of(const struct rs_profile *profile)
{
    return rs_profile_result_of(profile, &rs_heap_analyser);
}

/* The view whose bytes an event is; RS_HEAP_VIEW_COUNT for any other event, and if `heap` is NULL. */
static inline enum rs_heap_view rs_heap_view_of(const struct rs_heap *heap, uint32_t event)
{
    enum rs_heap_view view = heap ? 0 : RS_HEAP_VIEW_COUNT;
    while (view < RS_HEAP_VIEW_COUNT && heap->bytes[view] != event)
        view++;
    return view;
}

/* True for the events in `objects`, which a report gives as a column of the others. */
static inline bool rs_heap_counts_objects(const struct rs_heap *heap, uint32_t event)
{
    for (enum rs_heap_view view = 0; heap && view < RS_HEAP_VIEW_COUNT; view++)
        if (heap->objects[view] == event)
            return true;
    return false;
}

static inline bool rs_is_heap_view(const struct rs_heap *heap, uint32_t event)
{
    return rs_heap_view_of(heap, event) != RS_HEAP_VIEW_COUNT || rs_heap_counts_objects(heap, event);
}

#endif
