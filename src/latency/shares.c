/* SPDX-License-Identifier: MIT */
#include "latency/shares.h"

#include <math.h>

/* Stacks are told apart by their names, and not by their addresses. */
static uint64_t hash_of(const struct rs_shares *shares, const struct rs_share *share)
{
    const struct rs_life_wait *what = &share->what;
    uint32_t words[] = {share->group, share->pool,      rs_renumbered_stack(shares->lives->numbers, what->stack),
                        what->name,   what->waker_name, what->state,
                        what->reason, what->ending,     what->delay};
    return rs_hash_bytes(words, sizeof words, 0);
}

static bool add(struct rs_shares *shares, struct rs_share share)
{
    uint64_t total = share.total;
    share.total = 0;
    struct rs_share *sum = rs_map_item(&shares->share_by_hash, hash_of(shares, &share), &shares->all, share);
    if (sum)
        sum->total += total;
    return sum != NULL;
}

bool rs_shares_add_wait(struct rs_shares *shares, uint32_t group, const struct rs_life_wait *wait, uint64_t length)
{
    return add(shares, (struct rs_share){group, length, *wait, RS_NONE});
}

static struct rs_life_wait running(uint32_t name, uint32_t stack)
{
    return (struct rs_life_wait){
        .name = name, .stack = stack, .waker = RS_NONE, .waker_name = RS_NONE, .state = RS_STATE_RUNNING};
}

/* A life that calls exec goes by the name that it had at the time. */
static uint32_t name_at(const struct rs_life *life, size_t next_sample, uint64_t from, uint64_t to)
{
    if (next_sample < life->samples.count && life->samples.items[next_sample].time <= to)
        return life->samples.items[next_sample].name;
    size_t next_wait = rs_life_wait_after(life, from);
    return next_wait < life->waits.count ? life->waits.items[next_wait].name : life->name;
}

bool rs_shares_add_run(struct rs_shares *shares, uint32_t group, struct rs_life_span stretch)
{
    if (stretch.from >= stretch.to)
        return true;
    const struct rs_life *life = &shares->lives->all.items[stretch.life];
    size_t at = rs_life_sample_after(life, stretch.from);
    struct rs_share_pool *pool =
        rs_map_item(&shares->pool_by_key, (uint64_t)group << 32 | stretch.life, &shares->pools,
                    (struct rs_share_pool){group, name_at(life, at, stretch.from, stretch.to)});
    if (!pool)
        return false;
    uint32_t index = (uint32_t)(pool - shares->pools.items);
    pool->running += (stretch.to - stretch.from) * stretch.weight;
    for (; at < life->samples.count && life->samples.items[at].time <= stretch.to; at++) {
        const struct rs_life_sample *sample = &life->samples.items[at];
        struct rs_share share = {group, RS_MAX(sample->weight, 1) * stretch.weight,
                                 running(sample->name, sample->stack), index};
        if (sample->is_steal) {
            share.total = RS_MIN(sample->weight, sample->time - stretch.from) * stretch.weight;
            share.what.state = RS_STATE_RUNNABLE;
            share.what.delay = RS_DELAY_HYPERVISOR;
        }
        pool->sampled += share.total;
        pool->samples++;
        pool->is_unweighed |= !sample->weight;
        if (!add(shares, share))
            return false;
    }
    return true;
}

bool rs_shares_add_stretch(struct rs_shares *shares, uint32_t group, struct rs_life_span stretch)
{
    const struct rs_life *life = &shares->lives->all.items[stretch.life];
    for (size_t at = rs_life_wait_after(life, stretch.from);
         at < life->waits.count && life->waits.items[at].start < stretch.to; at++) {
        const struct rs_life_wait *wait = &life->waits.items[at];
        uint64_t start = RS_MAX(wait->start, stretch.from), end = RS_MIN(wait->end, stretch.to);
        if (!rs_shares_add_run(shares, group,
                               (struct rs_life_span){stretch.life, stretch.from, start, stretch.weight}) ||
            !rs_shares_add_wait(shares, group, wait, (end - start) * stretch.weight))
            return false;
        stretch.from = end;
    }
    return rs_shares_add_run(shares, group, stretch);
}

/* Chance may leave a count of N short by twice its root. Past that, the time was not sampled: a hidden kernel's, say.
 */
static double scale_of(const struct rs_share_pool *pool)
{
    double scale = (double)pool->running / (double)RS_MAX(pool->sampled, 1);
    return pool->is_unweighed ? scale : RS_MIN(scale, 1 + 2 / sqrt((double)pool->samples));
}

bool rs_shares_settle(struct rs_shares *shares)
{
    uint64_t *left = calloc(shares->pools.count + 1, sizeof *left);
    bool ok = left != NULL;
    for (size_t i = 0; ok && i < shares->pools.count; i++)
        left[i] = shares->pools.items[i].running;
    for (size_t i = 0; ok && i < shares->all.count; i++) {
        struct rs_share *share = &shares->all.items[i];
        if (share->pool == RS_NONE)
            continue;
        /* Rounding up leaves no crumbs. */
        double scaled = ceil((double)share->total * scale_of(&shares->pools.items[share->pool]));
        share->total = scaled < (double)left[share->pool] ? (uint64_t)scaled : left[share->pool];
        left[share->pool] -= share->total;
    }
    for (size_t i = 0; ok && i < shares->pools.count; i++) {
        const struct rs_share_pool *pool = &shares->pools.items[i];
        ok = !left[i] || add(shares, (struct rs_share){pool->group, left[i], running(pool->name, RS_NONE), RS_NONE});
    }
    free(left);
    return ok;
}

bool rs_shares_blame(const struct rs_shares *shares, struct rs_latency_table *table)
{
    for (size_t i = 0; i < shares->all.count; i++) {
        const struct rs_share *share = &shares->all.items[i];
        struct rs_latency_cause cause = {rs_lives_comm(shares->lives, share->what.name), share->what.stack,
                                         share->total};
        if (share->total && !rs_latency_blame(table, shares->lives->totals, share->group, cause))
            return false;
    }
    return true;
}

void rs_shares_free(struct rs_shares *shares)
{
    rs_vector_free(&shares->all);
    rs_vector_free(&shares->pools);
    rs_map_free(&shares->share_by_hash);
    rs_map_free(&shares->pool_by_key);
}
