/* SPDX-License-Identifier: MIT */
/*
 * Adds up what threads were doing within chosen stretches of their lives, in groups that the caller numbers.
 *
 * Waits are exact. A thread's running time in a group is divided among those of its samples that fell within the
 * group's stretches, so code that ran just outside them is never named, however short they are. What so few samples
 * cannot stand for has no stack. One thread at a time.
 */
#ifndef RS_LATENCY_SHARES_H
#define RS_LATENCY_SHARES_H

#include "latency/lives.h"
#include "latency/table.h"

struct rs_share {
    uint32_t group;
    uint64_t total;
    /* Its times and futex are not set. While running, only the name, stack and state are. */
    struct rs_life_wait what;
    uint32_t pool; /* of running time; or RS_NONE */
};

struct rs_share_pool {
    uint32_t group, name;
    uint64_t running, sampled, samples;
    bool is_unweighed; /* its samples follow no clock */
};

/* Set `lives`, which is sealed, and zero the rest. */
struct rs_shares {
    const struct rs_lives *lives;
    RS_VECTOR(struct rs_share) all;
    RS_VECTOR(struct rs_share_pool) pools;
    struct rs_map share_by_hash, pool_by_key;
};

/* Part of one life. Each nanosecond of it counts `weight` times. */
struct rs_life_span {
    uint32_t life;
    uint64_t from, to;
    uint64_t weight;
};

/* These give false when out of memory. */
bool rs_shares_add_wait(struct rs_shares *shares, uint32_t group, const struct rs_life_wait *wait, uint64_t length);
/* The thread ran throughout. */
bool rs_shares_add_run(struct rs_shares *shares, uint32_t group, struct rs_life_span stretch);
/* Whatever it did. Time outside its life counts as running, with no stack. */
bool rs_shares_add_stretch(struct rs_shares *shares, uint32_t group, struct rs_life_span stretch);
/* Once, at the end: gives `all` their totals, which may be 0. */
bool rs_shares_settle(struct rs_shares *shares);
/* Once settled: makes each a cause in the row whose key is its group. */
bool rs_shares_blame(const struct rs_shares *shares, struct rs_latency_table *table);
void rs_shares_free(struct rs_shares *shares);

#endif
