/* SPDX-License-Identifier: MIT */
#include "latency/quota.h"

#include "base/clock.h"
#include "latency/search.h"
#include "latency/throttling.h"

/* Of the waits that reach into one reading, at most this many are sought. */
#define MOST_PERIODS 64

static uint64_t length_of(const struct rs_life_wait *wait)
{
    return wait->end - wait->start;
}

static struct rs_life_wait *longest_unmarked(struct rs_life *life, size_t first, uint64_t until)
{
    struct rs_life_wait *longest = NULL;
    for (size_t at = first; at < life->waits.count && life->waits.items[at].start < until; at++) {
        struct rs_life_wait *wait = &life->waits.items[at];
        if (wait->state == RS_STATE_RUNNABLE && !wait->delay && (!longest || length_of(wait) > length_of(longest)))
            longest = wait;
    }
    return longest;
}

/*
 * The kernel counts a period's throttling when it ends, and holds a thread back once in it. So that is the thread's
 * longest wait, provided that the count accounts for most of it.
 */
static void mark(struct rs_life *life, struct rs_throttling reading)
{
    size_t first = rs_life_wait_after(life, reading.from);
    uint64_t periods = RS_MIN(RS_MAX(reading.periods, 1), MOST_PERIODS);
    uint64_t shortest = RS_MIN(RS_MILLISECOND, reading.time / periods / 2);
    while (periods--) {
        struct rs_life_wait *wait = longest_unmarked(life, first, reading.until);
        if (!wait || length_of(wait) < shortest || length_of(wait) / 2 > reading.time)
            return;
        wait->delay = RS_DELAY_QUOTA;
        reading.time -= RS_MIN(reading.time, length_of(wait));
    }
}

bool rs_mark_throttled_waits(struct rs_lives *lives)
{
    rs_throttlings all = {0};
    bool ok = rs_throttlings_read(lives->profile->header, &all);
    for (size_t i = 0; ok && i < lives->all.count; i++) {
        struct rs_life *life = &lives->all.items[i];
        for (size_t at = rs_first_after(&all, struct rs_throttling, until, life->start);
             at < all.count && all.items[at].from < life->end; at++)
            mark(life, all.items[at]);
    }
    rs_vector_free(&all);
    return ok;
}
