/* SPDX-License-Identifier: MIT */
#include "unwind/unwinder.h"

#include <stdlib.h>

#include <ringside/record.h>

#include "unwind/walk.h"

#define MAX_KERNEL_ENTRIES 1024

struct rs_unwinder {
    const struct rs_arch *arch; /* NULL for any that we cannot unwind */
    uint64_t entries[MAX_KERNEL_ENTRIES + 2 + RS_MAX_USER_FRAMES + RS_STACK_END_COUNT];
    struct rs_rule_cache *cache;
};

struct rs_unwinder *rs_unwinder_new(enum rs_unwind_arch arch)
{
    struct rs_unwinder *unwinder = malloc(sizeof *unwinder);
    struct rs_rule_cache *cache = calloc(1, sizeof *cache);
    if (!unwinder || !cache) {
        free(unwinder);
        free(cache);
        return NULL;
    }
    unwinder->arch = rs_arch_of(arch);
    unwinder->cache = cache;
    return unwinder;
}

void rs_unwinder_free(struct rs_unwinder *unwinder)
{
    if (unwinder)
        free(unwinder->cache);
    free(unwinder);
}

void rs_unwinder_forget(struct rs_unwinder *unwinder)
{
    memset(unwinder->cache, 0, sizeof *unwinder->cache);
}

/* The chain that the kernel recorded, in its two parts. */
struct recorded_chain {
    size_t kernel_count;
    const uint64_t *user; /* after its marker: the sampled address, then return addresses */
    size_t user_count;
};

static struct recorded_chain split_chain(const struct rs_sample *sample)
{
    struct recorded_chain chain = {0};
    size_t at = 0, count = sample->callchain_count;
    while (at < count && sample->callchain[at] != (uint64_t)PERF_CONTEXT_USER &&
           sample->callchain[at] != PERF_CONTEXT_USER_DEFERRED)
        at++;
    chain.kernel_count = RS_MIN(at, MAX_KERNEL_ENTRIES);
    if (at < count && sample->callchain[at] == (uint64_t)PERF_CONTEXT_USER) {
        chain.user = sample->callchain + at + 1;
        chain.user_count = count - at - 1;
    }
    return chain;
}

static unsigned cpu_mode(const struct rs_sample *sample)
{
    return sample->misc & PERF_RECORD_MISC_CPUMODE_MASK;
}

/* The registers outlive the memory: they are those of the program that is being replaced or torn down. */
static bool lost_its_memory(const struct rs_stack_walk *walk, const struct perf_event_attr *attr,
                            const struct rs_sample *sample, const struct recorded_chain *recorded)
{
    if (sample->stack_size || cpu_mode(sample) != PERF_RECORD_MISC_KERNEL)
        return false;
    /* The kernel writes a user part for every task that has memory, unless the kernel part took all the room. */
    const size_t usual_limit = 127;
    bool asked = (attr->sample_type & PERF_SAMPLE_CALLCHAIN) && !attr->exclude_callchain_user;
    return (asked && !recorded->user && sample->callchain_count < usual_limit) ||
           walk->arch->may_drop_memory(&walk->sampled);
}

/* For a stack that cannot be unwound: where the program was, if the sample says. */
static size_t add_first_frame(const struct rs_sample *sample, const struct recorded_chain *recorded, uint64_t *entries)
{
    if (!recorded->user_count && cpu_mode(sample) != PERF_RECORD_MISC_USER)
        return 0;
    entries[0] = (uint64_t)PERF_CONTEXT_USER;
    entries[1] = recorded->user_count ? recorded->user[0] : sample->ip;
    return 2;
}

/* Appends to the chain, and sets its end. */
static void add_user_frames(struct rs_unwinder *unwinder, const struct rs_space *space,
                            const struct perf_event_attr *attr, const struct rs_sample *sample,
                            const struct recorded_chain *recorded, struct rs_chain *chain)
{
    uint64_t *entries = unwinder->entries + chain->count;
    struct rs_stack_walk walk = {unwinder->arch, unwinder->cache, space, .callers = entries + 2};
    if (!walk.arch || !rs_unwind_applies(attr) || sample->user_regs.abi != PERF_SAMPLE_REGS_ABI_64 ||
        !rs_arch_read_registers(walk.arch, &sample->user_regs, &walk.sampled) || rs_chain_is_marker(walk.sampled.pc)) {
        chain->count += add_first_frame(sample, recorded, entries);
        chain->end = RS_STACK_UNSUPPORTED;
        return;
    }
    if (lost_its_memory(&walk, attr, sample, recorded))
        return;
    walk.stack = (struct rs_stack_copy){sample->stack, walk.sampled.values[walk.arch->sp], sample->stack_size};
    walk.copy_is_full = sample->stack_size && sample->stack_size >= sample->stack_capacity;
    if (recorded->user_count && recorded->user[0] == walk.sampled.pc) {
        walk.kernel_found = recorded->user + 1;
        walk.kernel_found_count = recorded->user_count - 1;
    }
    entries[0] = (uint64_t)PERF_CONTEXT_USER;
    entries[1] = walk.sampled.pc;
    chain->end = rs_stack_walk(&walk);
    chain->count += 2 + walk.count;
    if (chain->end == RS_STACK_UNREADABLE)
        chain->copy_end = walk.stack.start + walk.stack.size;
}

struct rs_chain rs_unwind(struct rs_unwinder *unwinder, const struct rs_space *space,
                          const struct perf_event_attr *attr, const struct rs_sample *sample)
{
    struct recorded_chain recorded = split_chain(sample);
    struct rs_chain chain = {unwinder->entries, recorded.kernel_count, RS_STACK_WHOLE};
    if (chain.count) {
        memcpy(unwinder->entries, sample->callchain, chain.count * sizeof *chain.entries);
    } else if (cpu_mode(sample) == PERF_RECORD_MISC_KERNEL) {
        unwinder->entries[chain.count++] = (uint64_t)PERF_CONTEXT_KERNEL;
        unwinder->entries[chain.count++] = sample->ip;
    }
    bool is_guest =
        cpu_mode(sample) == PERF_RECORD_MISC_GUEST_KERNEL || cpu_mode(sample) == PERF_RECORD_MISC_GUEST_USER;
    bool is_kernel_thread = (sample->fields & PERF_SAMPLE_REGS_USER) &&
                            sample->user_regs.abi == PERF_SAMPLE_REGS_ABI_NONE &&
                            cpu_mode(sample) != PERF_RECORD_MISC_USER;
    if (!is_guest && !is_kernel_thread)
        add_user_frames(unwinder, space, attr, sample, &recorded, &chain);
    chain.count = rs_chain_put_end(unwinder->entries, chain.count, chain.end);
    return chain;
}
