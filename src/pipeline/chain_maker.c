/* SPDX-License-Identifier: MIT */
#include "pipeline/chain_maker.h"

#include <stdio.h>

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

/* perf notes the depth. Without that, Haswell and Broadwell keep 16 calls, and later CPUs keep 32. */
static unsigned lbr_depth(const struct rs_header *header)
{
    static const unsigned shallow_models[] = {60, 61, 63, 69, 70, 71, 79, 86};
    unsigned number;
    for (size_t i = 0; i < header->details.count; i++) {
        const struct rs_header_detail *detail = &header->details.items[i];
        const char *found = strstr(detail->key, "pmu capabilities") ? strstr(detail->value, "branches=") : NULL;
        if (found && sscanf(found, "branches=%u", &number) == 1 && number)
            return number;
    }
    if (header->cpuid && sscanf(header->cpuid, "GenuineIntel%*c6%*c%u", &number) == 1)
        for (size_t i = 0; i < RS_COUNT_OF(shallow_models); i++)
            if (number == shallow_models[i])
                return 16;
    return 32;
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
    if (rs_chain_is_deferred(chain->entries, chain->count))
        return RS_STACK_UNREADABLE;
    /* The kernel does not say when it stops at its limit, but a chain of that length has almost surely met it. */
    size_t limit = rs_kernel_chain_limit(attr), addresses = 0;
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
    bool has_lbr = attr->branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK;
    if (has_lbr && sample->branch_count) {
        if (!maker->lbr_depth)
            maker->lbr_depth = lbr_depth(maker->header);
        return follow_branches(sample, arena, chain) &&
               add_ending(sample->branch_count >= maker->lbr_depth ? RS_STACK_LBR_FULL : RS_STACK_WHOLE, arena, chain);
    }
    *chain = (struct rs_chain){sample->callchain, sample->callchain_count, RS_STACK_WHOLE};
    if (has_lbr && (sample->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_USER && chain->count <= 2)
        return add_ending(RS_STACK_NOT_SAMPLED, arena, chain);
    return simpleperf || add_ending(ending_of_kernel_chain(attr, chain), arena, chain);
}

void rs_chain_maker_free(struct rs_chain_maker *maker)
{
    rs_unwinder_free(maker->unwinder);
    maker->unwinder = NULL;
}
