/* SPDX-License-Identifier: MIT */
/*
 * Finds the row of a sample that has been seen before. All that decides a row is reduced to a fingerprint, so a repeat
 * costs one cache line. 96 bits are compared: a false match is far rarer than a memory error. Any thread may make
 * fingerprints; one at a time uses the cache.
 */
#ifndef RS_PROFILE_REPEATS_H
#define RS_PROFILE_REPEATS_H

#include "base/hash.h"
#include "process/machine.h"

struct rs_fingerprint {
    uint64_t low, high;
};

/* It finds no row. */
#define RS_NO_FINGERPRINT ((struct rs_fingerprint){0, 0})

static inline struct rs_fingerprint rs_fingerprint_add(struct rs_fingerprint print, uint64_t a, uint64_t b)
{
    return (struct rs_fingerprint){rs_hash_pair(print.low ^ a, b) + print.high,
                                   rs_hash_pair(a, print.high ^ b) + print.low};
}

/* How the fingerprints of one task begin. Rows that were cached under another `era` are not found. */
static inline struct rs_fingerprint rs_fingerprint_of_task(const struct rs_task *task, uint64_t era)
{
    return rs_fingerprint_add((struct rs_fingerprint){era, task->thread->serial}, rs_space_serial(task->user),
                              rs_space_serial(task->kernel));
}

static inline struct rs_fingerprint rs_fingerprint_add_place(struct rs_fingerprint print, uint16_t event, uint16_t misc,
                                                             uint64_t ip, const uint64_t *chain, uint32_t length)
{
    print = rs_fingerprint_add(print, (uint64_t)event << 48 | (uint64_t)misc << 32 | length, ip);
    if (!length)
        return print;
    /* The last pair may overlap the one before it, which saves a branch on an odd length. */
    for (uint32_t at = 0; at + 2 < length; at += 2)
        print = rs_fingerprint_add(print, chain[at], chain[at + 1]);
    return rs_fingerprint_add(print, chain[length - 1 - (length > 1)], chain[length - 1]);
}

#define RS_REPEAT_WAYS 4

struct rs_repeat {
    uint64_t high;
    uint32_t low_check, row_plus_one;
};

struct rs_repeat_set {
    _Alignas(64) struct rs_repeat ways[RS_REPEAT_WAYS];
};

struct rs_repeats {
    void *memory;
    struct rs_repeat_set *sets;
    size_t mask, added;
};

/* False when out of memory. */
RS_MUST_CHECK bool rs_repeats_init(struct rs_repeats *repeats);
void rs_repeats_free(struct rs_repeats *repeats);
/* May push out an older entry. */
void rs_repeats_add(struct rs_repeats *repeats, struct rs_fingerprint print, uint32_t row);

static inline void rs_repeats_prefetch(const struct rs_repeats *repeats, struct rs_fingerprint print)
{
    __builtin_prefetch(&repeats->sets[print.high & repeats->mask]);
}

/* The row, or RS_NONE. */
static inline uint32_t rs_repeats_find(const struct rs_repeats *repeats, struct rs_fingerprint print)
{
    const struct rs_repeat *ways = repeats->sets[print.high & repeats->mask].ways;
    /* Which way holds it cannot be foreseen, so there is no branch on that. */
    unsigned way = 0;
    for (unsigned i = 1; i < RS_REPEAT_WAYS; i++)
        way |= i * (ways[i].high == print.high);
    return ways[way].high == print.high && ways[way].low_check == print.low >> 32 ? ways[way].row_plus_one - 1
                                                                                  : RS_NONE;
}

#endif
