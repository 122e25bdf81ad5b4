/* SPDX-License-Identifier: MIT */
#include "pipeline/chain_maker.h"

struct rs_unwinder *rs_chain_maker_unwinder(struct rs_chain_maker *maker)
{
    if (!maker->unwinder)
        maker->unwinder = rs_unwinder_new(rs_unwind_arch_named(maker->header->arch));
    return maker->unwinder;
}

static bool unwind(struct rs_chain_maker *maker, const struct perf_event_attr *attr, const struct rs_space *space,
                   const struct rs_sample *sample, struct rs_arena *arena, struct rs_chain *chain)
{
    if (!rs_chain_maker_unwinder(maker))
        return false;
    *chain = rs_unwind(maker->unwinder, space, attr, sample);
    chain->entries = rs_arena_copy(arena, chain->entries, chain->count * sizeof *chain->entries);
    return chain->entries != NULL;
}

/* The branches are the calls that have not returned. Each address is that of a call itself, so is marked exact. */
static bool follow_branches(const struct rs_sample *sample, struct rs_arena *arena, struct rs_chain *chain)
{
    size_t count = 0;
    while (count < sample->callchain_count && sample->callchain[count] != PERF_CONTEXT_USER)
        count++;
    uint64_t *entries = rs_arena_alloc(arena, (count + 2 + 2 * (size_t)sample->branch_count) * sizeof *entries);
    if (!entries)
        return false;
    if (count)
        memcpy(entries, sample->callchain, count * sizeof *entries);
    entries[count++] = PERF_CONTEXT_USER;
    entries[count++] = sample->branches[0].to;
    for (uint32_t i = 0; i < sample->branch_count; i++) {
        entries[count++] = PERF_CONTEXT_USER;
        entries[count++] = sample->branches[i].from;
    }
    *chain = (struct rs_chain){entries, count, RS_STACK_WHOLE};
    return true;
}

static enum rs_stack_end ending_of_kernel_chain(const struct perf_event_attr *attr, const struct rs_chain *chain)
{
    if (chain->count && chain->entries[chain->count - 1] == PERF_CONTEXT_USER_DEFERRED)
        return RS_STACK_UNREADABLE;
    /* The kernel does not say when it stops at its limit, but a chain of exactly that length has almost surely met it.
     */
    size_t limit = attr->sample_max_stack ? attr->sample_max_stack : PERF_MAX_STACK_DEPTH, addresses = 0;
    if (chain->count < limit || rs_chain_is_marker(chain->entries[chain->count - 1]))
        return RS_STACK_WHOLE;
    for (size_t i = 0; i < chain->count; i++)
        addresses += !rs_chain_is_marker(chain->entries[i]);
    return addresses == limit ? RS_STACK_TOO_DEEP : RS_STACK_WHOLE;
}

static bool add_ending(enum rs_stack_end end, struct rs_arena *arena, struct rs_chain *chain)
{
    if (end == RS_STACK_WHOLE)
        return true;
    uint64_t *entries = rs_arena_alloc(arena, (chain->count + RS_STACK_END_COUNT) * sizeof *entries);
    if (!entries)
        return false;
    memcpy(entries, chain->entries, chain->count * sizeof *entries);
    *chain = (struct rs_chain){entries, rs_chain_put_end(entries, chain->count, end), end};
    return true;
}

bool rs_chain_make(struct rs_chain_maker *maker, const struct perf_event_attr *attr, const struct rs_space *space,
                   const struct rs_sample *sample, struct rs_arena *arena, struct rs_chain *chain)
{
    /* simpleperf keeps the flags after it has unwound a sample and emptied its stack copy. */
    bool simpleperf = maker->header->recorder == RS_RECORDED_BY_SIMPLEPERF;
    if (rs_unwind_applies(attr) && !(simpleperf && !sample->stack_size))
        return unwind(maker, attr, space, sample, arena, chain);
    if (sample->branch_count && (attr->branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK))
        return follow_branches(sample, arena, chain);
    *chain = (struct rs_chain){sample->callchain, sample->callchain_count, RS_STACK_WHOLE};
    return simpleperf || add_ending(ending_of_kernel_chain(attr, chain), arena, chain);
}

void rs_chain_maker_free(struct rs_chain_maker *maker)
{
    rs_unwinder_free(maker->unwinder);
    maker->unwinder = NULL;
}
