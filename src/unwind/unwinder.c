/* SPDX-License-Identifier: MIT */
#include "unwind/unwinder.h"

#include <stdlib.h>

#include <ringside/record.h>

#include "unwind/state.h"

struct rs_unwinder *rs_unwinder_new(enum rs_unwind_arch arch)
{
    struct rs_unwinder *unwinder = malloc(sizeof *unwinder);
    struct rs_rule_cache *cache = rs_array_new(1, sizeof *cache);
    if (!unwinder || !cache) {
        free(unwinder);
        free(cache);
        return NULL;
    }
    unwinder->arch = rs_arch_of(arch);
    unwinder->cache = cache;
    unwinder->calls = (struct rs_call_graph_cache){0};
    return unwinder;
}

void rs_unwinder_free(struct rs_unwinder *unwinder)
{
    if (!unwinder)
        return;
    rs_call_graph_cache_free(&unwinder->calls);
    free(unwinder->cache);
    free(unwinder);
}

void rs_unwinder_forget(struct rs_unwinder *unwinder)
{
    memset(unwinder->cache, 0, sizeof *unwinder->cache);
    rs_call_graph_cache_free(&unwinder->calls);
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

static bool is_in_exec_or_exit(const struct rs_stack_walk *walk)
{
    const struct rs_mapping *mapping = rs_space_find(walk->space, walk->sampled.pc);
    struct rs_code code;
    if (walk->arch->is_32_bit)
        return false;
    if (!mapping)
        return walk->arch->may_drop_memory(&walk->sampled, NULL, 0);
    rs_code_open(&code, mapping->object);
    return walk->arch->may_drop_memory(&walk->sampled, &code, rs_mapping_offset(mapping, walk->sampled.pc));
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
    return (asked && !recorded->user && sample->callchain_count < usual_limit) || is_in_exec_or_exit(walk);
}

/* For a stack that cannot be unwound: where the program was, if the sample says, and what the kernel found. */
static size_t add_recorded_frames(const struct rs_space *space, const struct rs_sample *sample,
                                  const struct recorded_chain *recorded, uint64_t *entries)
{
    if (!recorded->user_count && cpu_mode(sample) != PERF_RECORD_MISC_USER)
        return 0;
    entries[0] = (uint64_t)PERF_CONTEXT_USER;
    entries[1] = recorded->user_count ? recorded->user[0] : sample->ip;
    size_t count = 2;
    for (size_t i = 1; i < RS_MIN(recorded->user_count, RS_MAX_USER_FRAMES - 2); i++) {
        const struct rs_mapping *mapping = rs_space_find(space, recorded->user[i]);
        if (!mapping || !mapping->executable || rs_chain_is_marker(recorded->user[i]))
            continue;
        if (count == 2)
            count = rs_chain_put_inferred(entries, count);
        entries[count++] = recorded->user[i];
    }
    return count;
}

static const struct rs_arch *arch_of_sample(const struct rs_unwinder *unwinder, const struct rs_sample *sample)
{
    if (sample->user_regs.abi == PERF_SAMPLE_REGS_ABI_64)
        return unwinder->arch;
    return unwinder->arch && sample->user_regs.abi == PERF_SAMPLE_REGS_ABI_32 ? unwinder->arch->compat : NULL;
}

static void forget_lost_registers(struct rs_stack_walk *walk)
{
    for (uint32_t lost = walk->arch->lost_in_kernel & walk->sampled.known; lost; lost &= lost - 1)
        if (walk->sampled.values[__builtin_ctz(lost)] == UINT64_MAX)
            walk->sampled.known &= ~(lost & -lost);
}

/* A sample from /proc has only the stack pointer and the address, and zeroes that stand for nothing. */
static void forget_absent_registers(struct rs_stack_walk *walk)
{
    uint32_t sp = UINT32_C(1) << walk->arch->sp;
    for (uint32_t others = walk->sampled.known & ~sp; others; others &= others - 1) {
        uint64_t value = walk->sampled.values[__builtin_ctz(others)];
        if (value && value != walk->sampled.pc)
            return;
    }
    walk->sampled.known = sp;
}

static bool is_deep(const struct rs_stack_walk *walk, const struct perf_event_attr *attr, enum rs_stack_end end)
{
    if (end != RS_STACK_WHOLE || walk->unwound_count != walk->count)
        return end == RS_STACK_COPY_TOO_SMALL;
    size_t at = walk->count;
    while (at && !walk->stack_pointers[at - 1])
        at--;
    return at && walk->stack_pointers[at - 1] - walk->stack.start >= attr->sample_stack_user / 4;
}

/* Appends to the chain, and sets its end. */
static void add_user_frames(struct rs_unwinder *unwinder, const struct rs_space *space,
                            const struct perf_event_attr *attr, const struct rs_sample *sample,
                            const struct recorded_chain *recorded, struct rs_stepper *stepper, struct rs_chain *chain)
{
    uint64_t *entries = unwinder->entries + chain->count;
    struct rs_stack_walk walk = {arch_of_sample(unwinder, sample),
                                 unwinder->cache,
                                 &unwinder->calls,
                                 space,
                                 .callers = entries + 2,
                                 .stack_pointers = unwinder->stack_pointers,
                                 .room = RS_MAX_USER_FRAMES,
                                 .stepper = stepper,
                                 .frames = unwinder->frames};
    bool in_kernel = cpu_mode(sample) == PERF_RECORD_MISC_KERNEL;
    if (!walk.arch || !rs_unwind_applies(attr) ||
        !rs_arch_read_registers(walk.arch, &sample->user_regs, &walk.sampled) || rs_chain_is_marker(walk.sampled.pc)) {
        chain->count += add_recorded_frames(space, sample, recorded, entries);
        chain->end = RS_STACK_UNSUPPORTED;
        return;
    }
    if (in_kernel)
        forget_lost_registers(&walk);
    else if (attr->sample_type & PERF_SAMPLE_WEIGHT)
        forget_absent_registers(&walk);
    if (lost_its_memory(&walk, attr, sample, recorded))
        return;
    walk.stack = (struct rs_stack_copy){sample->stack, walk.sampled.values[walk.arch->sp], sample->stack_size,
                                        walk.arch->is_32_bit};
    /* A software event takes precise_ip too, but its samples never have this flag. */
    walk.is_retired = (sample->misc & PERF_RECORD_MISC_EXACT_IP) && attr->precise_ip && !in_kernel &&
                      !walk.arch->has_link_register && !walk.arch->is_32_bit;
    walk.copy_is_full = sample->stack_size && sample->stack_size >= sample->stack_capacity;
    if (recorded->user_count && recorded->user[0] == walk.sampled.pc) {
        walk.kernel_found = recorded->user + 1;
        walk.kernel_found_count = recorded->user_count - 1;
    }
    entries[0] = (uint64_t)PERF_CONTEXT_USER;
    entries[1] = walk.sampled.pc;
    chain->end = rs_stack_walk(&walk);
    if (stepper)
        *stepper = (struct rs_stepper){stepper->step,  walk.frames,  rs_stack_walk_gather_frames(&walk),
                                       chain->count,   walk.sampled, walk.stack,
                                       walk.is_retired};
    else if (is_deep(&walk, attr, chain->end))
        chain->deep = (__typeof__(chain->deep)){walk.stack_pointers, (uint32_t)chain->count + 2,
                                                (uint32_t)walk.unwound_count, walk.cut.fp};
    chain->count += 2 + walk.count;
    if (chain->end == RS_STACK_UNREADABLE)
        chain->copy_end = walk.stack.start + walk.stack.size;
}

struct rs_chain rs_unwind(struct rs_unwinder *unwinder, const struct rs_space *space,
                          const struct perf_event_attr *attr, const struct rs_sample *sample)
{
    return rs_unwind_with(unwinder, space, attr, sample, NULL);
}

struct rs_chain rs_unwind_with(struct rs_unwinder *unwinder, const struct rs_space *space,
                               const struct perf_event_attr *attr, const struct rs_sample *sample,
                               struct rs_stepper *stepper)
{
    if (stepper)
        stepper->frame_count = 0;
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
        add_user_frames(unwinder, space, attr, sample, &recorded, stepper, &chain);
    chain.count = rs_chain_put_end(unwinder->entries, chain.count, chain.end);
    return chain;
}
