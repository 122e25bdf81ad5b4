/* SPDX-License-Identifier: MIT */
/*
 * Where a thread switches very often, the recorder takes the stacks of only some of its short waits. Each of the others
 * borrows the stack of a recent one of the same state and about the same length, so that many brief waits in one place
 * cannot claim the time of a few longer ones in another. One for each thread. All zeroes is empty.
 */
#ifndef RS_PROFILE_SHORT_WAITS_H
#define RS_PROFILE_SHORT_WAITS_H

#include "base/util.h"

enum {
    RS_WAIT_LENGTHS = 12, /* up to 66 us, and doubling from there to 134 ms */
    RS_WAITS_KEPT = 8,
};

struct rs_short_waits {
    struct rs_wait_class {
        uint32_t stacks[RS_WAITS_KEPT];
        uint8_t count, next_kept, next_lent;
    } classes[2][RS_WAIT_LENGTHS];
};

/* RS_WAIT_LENGTHS or more for a wait that is too long to lend or borrow. */
static inline size_t rs_wait_length_class(uint64_t length)
{
    return length >> 16 ? 64 - (size_t)__builtin_clzll(length >> 16) : 0;
}

static inline void rs_short_waits_keep(struct rs_short_waits *waits, bool is_blocked, uint64_t length, uint32_t stack)
{
    size_t index = rs_wait_length_class(length);
    if (index >= RS_WAIT_LENGTHS)
        return;
    struct rs_wait_class *class = &waits->classes[is_blocked][index];
    class->stacks[class->next_kept++ % RS_WAITS_KEPT] = stack;
    class->count += class->count < RS_WAITS_KEPT;
}

/* From its own class, or else one next to it. RS_NONE when they have none. */
static inline uint32_t rs_short_waits_lend(struct rs_short_waits *waits, bool is_blocked, uint64_t length)
{
    size_t own = rs_wait_length_class(length), nearest[] = {own, own + 1, own - 1};
    for (size_t i = 0; own < RS_WAIT_LENGTHS && i < RS_COUNT_OF(nearest); i++) {
        struct rs_wait_class *class = nearest[i] < RS_WAIT_LENGTHS ? &waits->classes[is_blocked][nearest[i]] : NULL;
        if (class && class->count)
            return class->stacks[class->next_lent++ % class->count];
    }
    return RS_NONE;
}

#endif
