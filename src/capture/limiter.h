/* SPDX-License-Identifier: MIT */
/* Keeps what traps cost a program to a share of one CPU, however often they are hit. */
#ifndef RS_CAPTURE_LIMITER_H
#define RS_CAPTURE_LIMITER_H

#include <stdatomic.h>

#include "base/clock.h"
#include "base/util.h"

/*
 * A trap takes from 2 us on bare metal to some tens in a nested virtual machine. A wake-up costs as much again, and a
 * stack copy into a cold ring three times as much.
 */
#define RS_HIT_COST (10 * RS_MICROSECOND)

/* An allowance of 1% of the time that passes, of which 5 ms can be saved up. All zeroes is full. It reads no clock. */
struct rs_budget {
    uint64_t paid_at; /* when all that was spent will have been earned */
};

void rs_budget_spend(struct rs_budget *budget, uint64_t now, uint64_t cost);
bool rs_budget_is_spent(const struct rs_budget *budget, uint64_t now);
/* When half of it is back. Debts are forgiven so that this is less than a second after the last spending. */
uint64_t rs_budget_recovers_at(const struct rs_budget *budget);

/*
 * Shared by the watches of one trigger. The drain charges their hits, and disables them all when the budget is spent
 * or a ring has dropped a hit, without waiting for the consumer. All zeroes to start.
 */
struct rs_limiter {
    struct rs_budget budget;     /* under the drain's lock; once stopped, the consumer may read it */
    _Atomic uint64_t stopped_at; /* on the records' clock: hits after this may be missing. 0 while none are. */
};

struct rs_channel;

/* For the drain, after each round and before its records are handed over. True when it has disabled any. */
bool rs_limit_channels(struct rs_channel *const *channels, size_t count, uint64_t now);

#endif
