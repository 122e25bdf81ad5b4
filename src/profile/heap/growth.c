/* SPDX-License-Identifier: MIT */
/*
 * A stack keeps growing if what it still holds was allocated over a long time, up to late, and is clearly more than it
 * gave back meanwhile. That leaves out start-up, one late burst, and a cache that turns over.
 */
#include "profile/heap/ledger.h"

#define FEWEST_SAMPLES 3
#define STANDARD_ERRORS 3

struct trend {
    uint64_t live, first, last; /* what it still holds, and when that was allocated */
    uint64_t settled_bytes, settled_samples;
    /* Since frees are known, and start-up is over: what it added and kept, and what it freed of older blocks. */
    double gained, shed, variance;
};

struct trends {
    const struct rs_heap_ledger *ledger;
    const struct rs_renumbering *numbers;
    uint64_t begin, length;
    struct rs_map index_of_stack;
    RS_VECTOR(struct trend) all;
};

/* What a short-lived process leaves behind is no growth, however many there are. */
static bool lasts(const struct trends *trends, const struct rs_heap_allocation *allocation)
{
    uint64_t exit_time = trends->ledger->processes.items[allocation->process].exit_time;
    return !exit_time || exit_time + trends->length / 10 >= trends->begin + trends->length;
}

static struct trend *trend_of(struct trends *trends, const struct rs_heap_allocation *allocation)
{
    return rs_map_item(&trends->index_of_stack, rs_renumbered_stack(trends->numbers, allocation->stack), &trends->all,
                       (struct trend){.first = UINT64_MAX});
}

static bool add_up(struct trends *trends, const uint64_t *live, uint64_t start)
{
    const struct rs_heap_ledger *ledger = trends->ledger;
    uint64_t settled = trends->begin + trends->length / 4, watched = RS_MAX(settled, start);
    for (size_t i = 0; i < ledger->allocations.count; i++) {
        const struct rs_heap_allocation *allocation = &ledger->allocations.items[i];
        if (!live[i] || !lasts(trends, allocation))
            continue;
        struct trend *trend = trend_of(trends, allocation);
        if (!trend)
            return false;
        double gained = allocation->born >= watched ? (double)live[i] : 0;
        trend->live += live[i];
        trend->first = RS_MIN(trend->first, allocation->born);
        trend->last = RS_MAX(trend->last, allocation->born);
        trend->settled_bytes += allocation->born >= settled ? live[i] : 0;
        trend->settled_samples += allocation->born >= settled;
        trend->gained += gained;
        trend->variance += gained * gained;
    }
    for (size_t i = 0; i < ledger->frees.count; i++) {
        const struct rs_heap_free *freed = &ledger->frees.items[i];
        const struct rs_heap_allocation *allocation = &ledger->allocations.items[freed->allocation];
        if (freed->time < watched || allocation->born >= watched || !lasts(trends, allocation))
            continue;
        struct trend *trend = trend_of(trends, allocation);
        if (!trend)
            return false;
        trend->shed += (double)freed->weight;
        trend->variance += (double)freed->weight * (double)freed->weight;
    }
    return true;
}

static bool grows(const struct trends *trends, const struct trend *trend)
{
    return trend->settled_samples >= FEWEST_SAMPLES && trend->last - trend->first >= trends->length / 4 &&
           trend->last >= trends->begin + trends->length / 2 &&
           (!trend->shed || trend->gained - trend->shed > STANDARD_ERRORS * sqrt(trend->variance));
}

static int fastest_first(const void *left, const void *right)
{
    const struct rs_growing_stack *a = left, *b = right;
    return a->per_second != b->per_second ? RS_COMPARE(b->per_second, a->per_second) : RS_COMPARE(a->stack, b->stack);
}

bool rs_find_growing_stacks(const struct rs_heap_ledger *ledger, const uint64_t *live, uint64_t start,
                            const struct rs_renumbering *numbers, struct rs_heap *heap)
{
    struct trends trends = {ledger, numbers, start};
    for (size_t i = 0; i < ledger->allocations.count; i++)
        trends.begin = RS_MIN(trends.begin, ledger->allocations.items[i].born);
    if (ledger->now <= trends.begin || !ledger->allocations.count)
        return true;
    trends.length = ledger->now - trends.begin;
    bool ok = add_up(&trends, live, start);
    for (const struct rs_map_entry *entry = NULL; ok && (entry = rs_map_next(&trends.index_of_stack, entry));) {
        const struct trend *trend = &trends.all.items[entry->value - 1];
        double per_second = fmax((double)trend->settled_bytes - trend->shed, 0) / 0.75 / (double)trends.length * 1e9;
        ok = !grows(&trends, trend) ||
             rs_vector_push(&heap->growing, (struct rs_growing_stack){(uint32_t)entry->key, trend->live,
                                                                      (uint64_t)fmin(per_second, 0x1p62)});
    }
    rs_vector_sort(&heap->growing, fastest_first);
    rs_map_free(&trends.index_of_stack);
    rs_vector_free(&trends.all);
    return ok;
}
