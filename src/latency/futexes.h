/* SPDX-License-Identifier: MIT */
/*
 * Who held each futex, and when. Nothing records the taking of a lock, but whoever wakes one of its waiters has held
 * it since the waking before. One thread at a time.
 */
#ifndef RS_LATENCY_FUTEXES_H
#define RS_LATENCY_FUTEXES_H

#include "latency/shares.h"

/* What a futex is part of, by the functions that wait on it. */
enum rs_futex_use {
    RS_FUTEX_UNKNOWN,
    RS_FUTEX_LOCK,
    RS_FUTEX_CONDITION,
    RS_FUTEX_SEMAPHORE,
    RS_FUTEX_OTHER, /* a join, a barrier or a parked thread */
};

struct rs_futex_wait {
    uint64_t start, end;
    uint32_t life;
    const struct rs_life_wait *wait;
};

struct rs_futex {
    uint64_t address;
    int32_t pid; /* of the first that waited */
    enum rs_futex_use use;
    RS_VECTOR(struct rs_futex_wait) woken;   /* the waits that a thread ended, by their ends */
    RS_VECTOR(struct rs_futex_wait) unwoken; /* the rest */
};

/* All zeroes is empty. */
struct rs_futexes {
    const struct rs_lives *lives;
    RS_VECTOR(struct rs_futex) all;
    struct rs_map by_key;
    struct rs_map shared; /* the addresses at which one process has woken another */
};

/* Borrows the lives, which are sealed. False when out of memory. */
bool rs_futexes_gather(struct rs_futexes *futexes, const struct rs_lives *lives);
void rs_futexes_free(struct rs_futexes *futexes);

/* Lent; NULL for a wait on no known futex. */
const struct rs_futex *rs_futex_of(const struct rs_futexes *futexes, const struct rs_life_wait *wait);

/* `stack` is the profile's, or RS_NONE. */
enum rs_futex_use rs_futex_use_of(const struct rs_profile *profile, uint32_t stack);

/*
 * The holder at `time`, as a stretch from then on, for one who has waited `since`. Some thread must yet wake a waiter
 * after that time.
 */
struct rs_life_span rs_futex_holder(const struct rs_futexes *futexes, const struct rs_futex *futex, uint64_t since,
                                    uint64_t time);

#endif
