/* SPDX-License-Identifier: MIT */
/*
 * step_check x86_64|precise|kernel|arm64 COPY_BYTES PROGRAM [ARGUMENT...]
 *
 * Runs a program one instruction at a time, noting each call and return as it happens. At each new place it unwinds a
 * copy of the stack, and compares the result with those notes and with libdw's. It prints counts as JSON, and each
 * stack that is wrong or short to stderr.
 *
 * `precise` samples x86-64 as PEBS does: the address of one instruction, with the registers and the stack from after
 * it. `kernel` samples it as from within the kernel, which gives some registers as -1.
 */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include <ringside/record.h>

#include "base/map.h"
#include "object/object.h"
#include "process/space.h"
#include "unwind/call_graph.h"
#include "unwind/libdw_oracle.h"

#define MAX_DEPTH 256
#define KERNEL_CHAIN_LIMIT 127

struct open_call {
    uint64_t address, sp; /* where it will come back to; 0 for any stack pointer */
    bool interrupted;
};

struct checker {
    struct tracee tracee;
    struct rs_objects *objects;
    const struct rs_space *space;
    uint64_t serial, mappings_hash;
    struct rs_unwinder *unwinder;
    struct oracle *oracle;
    struct open_call calls[MAX_DEPTH];
    size_t depth, copy_size;
    struct rs_map seen;
    uint8_t copy[65536];
    unsigned checked, wrong, false_roots, past_copy, signals, signed_addresses, equals_libdw, behind_libdw;
    unsigned inferred, misled;
    bool is_precise, is_in_kernel;
    unsigned ends[RS_STACK_END_COUNT];
};

static void load_mappings(struct checker *checker)
{
    static struct tracee_mapping mappings[64];
    size_t count = checker->tracee.list_code(&checker->tracee, mappings, RS_COUNT_OF(mappings));
    uint64_t hash = 0;
    for (size_t i = 0; i < count; i++)
        hash = rs_hash_pair(hash, mappings[i].start);
    if (hash == checker->mappings_hash)
        return;
    checker->mappings_hash = hash;
    for (const struct tracee_mapping *at = mappings; at < mappings + count; at++) {
        struct rs_mapping_facts facts = {.pid = (uint32_t)checker->tracee.pid,
                                         .misc = PERF_RECORD_MISC_USER,
                                         .executable = true,
                                         .start = at->start,
                                         .length = at->end - at->start,
                                         .page_offset = at->offset,
                                         .path = at->path};
        struct rs_placement place;
        if (rs_objects_for_mapping(checker->objects, &facts, &place, NULL) ||
            !rs_space_map(&checker->space,
                          &(struct rs_mapping){place.start, place.end, place.offset, place.object, true},
                          ++checker->serial))
            errx(1, "cannot map %s", at->path);
    }
    oracle_free(checker->oracle);
    checker->oracle = oracle_new(&checker->tracee);
}

static void open_call(struct checker *checker, struct open_call call)
{
    if (checker->depth == MAX_DEPTH)
        errx(1, "lost track of the calls");
    checker->calls[checker->depth++] = call;
}

/* Decodes no instruction, so that it shares no mistake with the unwinder. */
static void track_calls(struct checker *checker, uint64_t old_pc, uint64_t old_sp)
{
    struct tracee *tracee = &checker->tracee;
    bool is_x86 = tracee->arch == RS_UNWIND_X86_64;
    uint64_t link = is_x86 ? 0 : tracee->dwarf[30], sp_on_return = tracee->sp + (is_x86 ? 8 : 0);
    bool jumped = tracee->pc - old_pc > (is_x86 ? 15 : 4) || (is_x86 && tracee->sp == old_sp - 8);
    if (is_x86 && (sp_on_return == old_sp || tracee->entered_handler))
        tracee->read(tracee, tracee->sp, &link, sizeof link);
    const struct open_call *top = checker->depth ? &checker->calls[checker->depth - 1] : NULL;
    if (tracee->entered_handler) {
        /* qemu runs one more instruction, both into a handler and out of it. */
        open_call(checker, (struct open_call){old_pc, old_sp, true});
        open_call(checker, (struct open_call){link << 16 >> 16});
        checker->signals++;
    } else if (top && (tracee->pc == top->address || top->interrupted) && (tracee->sp == top->sp || !top->sp)) {
        checker->depth--;
    } else if (jumped && link != tracee->pc && (is_x86 ? link - old_pc - 2 <= 6 : link == old_pc + 4)) {
        open_call(checker, (struct open_call){link, sp_on_return});
    }
}

/* What the kernel does for PERF_SAMPLE_CALLCHAIN. */
static uint32_t follow_frame_pointers(struct tracee *tracee, uint64_t *chain)
{
    uint32_t count = 0;
    uint64_t record[2] = {tracee->fp};
    chain[count++] = (uint64_t)PERF_CONTEXT_USER;
    chain[count++] = tracee->pc;
    while (count <= KERNEL_CHAIN_LIMIT && tracee->read(tracee, record[0], record, sizeof record) == sizeof record)
        chain[count++] = tracee->arch == RS_UNWIND_ARM64 ? record[1] << 16 >> 16 : record[1];
    return count;
}

static struct rs_chain unwind(struct checker *checker, uint64_t pc, const struct rs_stack_copy *stack)
{
    const struct perf_event_attr attr = {.precise_ip = checker->is_precise ? 2 : 0,
                                         .sample_type =
                                             PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER};
    struct tracee *tracee = &checker->tracee;
    uint64_t chain[KERNEL_CHAIN_LIMIT + 1], registers[RS_COUNT_OF(tracee->sampled)];
    memcpy(registers, tracee->sampled, sizeof registers);
    if (checker->is_precise)
        registers[8] = pc;
    if (checker->is_in_kernel)
        registers[1] = registers[13] = registers[14] = registers[15] = registers[16] = UINT64_MAX;
    struct rs_sample sample = {
        .fields = attr.sample_type,
        .ip = pc,
        .misc = (checker->is_in_kernel ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER) |
                (checker->is_precise ? PERF_RECORD_MISC_EXACT_IP : 0),
        .callchain_count = follow_frame_pointers(tracee, chain),
        .callchain = chain,
        .stack_size = (uint32_t)stack->size,
        .stack_capacity = (uint32_t)checker->copy_size,
        .stack = stack->bytes,
        .user_regs = {PERF_SAMPLE_REGS_ABI_64, rs_unwind_register_mask(tracee->arch), registers},
    };
    struct rs_chain found = rs_unwind(checker->unwinder, checker->space, &attr, &sample);
    size_t kernel_entries = checker->is_in_kernel ? 2 : 0;
    found.entries += kernel_entries;
    found.count -= kernel_entries;
    return found;
}

static void print_stack(const struct checker *checker, const char *label, const uint64_t *addresses, size_t count)
{
    fprintf(stderr, "%s:", label);
    for (size_t i = 0; i < count; i++) {
        const struct rs_mapping *mapping = rs_space_find(checker->space, addresses[i]);
        fprintf(stderr, " %s+%" PRIx64, mapping ? mapping->object->name : "",
                mapping ? rs_mapping_offset(mapping, addresses[i]) : addresses[i]);
    }
    fprintf(stderr, "\n");
}

static bool is_prefix(const uint64_t *part, size_t part_count, const uint64_t *whole, size_t whole_count)
{
    return part_count <= whole_count && !memcmp(part, whole, part_count * sizeof *part);
}

/* A stack's addresses, innermost first. */
struct frames {
    uint64_t addresses[MAX_DEPTH + 1];
    size_t count, proven;
};

static void note_truth(const struct checker *checker, struct frames *truth)
{
    truth->addresses[0] = checker->tracee.pc;
    truth->count = checker->depth + 1;
    for (size_t i = 1; i < truth->count; i++)
        truth->addresses[i] = checker->calls[checker->depth - i].address;
}

/* A frame that is given as the start of its function is right if the true one is in that function. */
static bool is_start_of(const struct checker *checker, uint64_t start, uint64_t address)
{
    const struct rs_mapping *mapping = rs_space_find(checker->space, address);
    return mapping && rs_function_range_at(mapping->object, rs_mapping_offset(mapping, address), false).start ==
                          rs_mapping_offset(mapping, start);
}

static void read_chain(const struct checker *checker, const struct rs_chain *chain, const struct frames *truth,
                       struct frames *ours)
{
    ours->count = 0;
    ours->proven = SIZE_MAX;
    size_t count = chain->count;
    rs_chain_take_end(chain->entries, &count);
    for (size_t i = 0; i < count && ours->count < RS_COUNT_OF(ours->addresses); i++) {
        uint64_t entry = chain->entries[i];
        if (rs_chain_at_inferred(chain->entries + i, count - i))
            ours->proven = RS_MIN(ours->proven, ours->count);
        if (rs_chain_is_marker(entry))
            continue;
        if (ours->count && ours->count < truth->count && rs_chain_is_marker(chain->entries[i - 1]) &&
            is_start_of(checker, entry, truth->addresses[ours->count]))
            entry = truth->addresses[ours->count];
        ours->addresses[ours->count++] = entry;
    }
    ours->proven = RS_MIN(ours->proven, ours->count);
}

/* Inferred callers may have gaps. */
static bool are_among(const struct frames *ours, const struct frames *truth)
{
    size_t at = 0;
    for (size_t i = 0; i < ours->count; i++, at++) {
        while (at < truth->count && ours->addresses[i] != truth->addresses[at] &&
               ours->addresses[i] != RS_CHAIN_UNKNOWN_FRAME)
            at++;
        if (at >= truth->count)
            return false;
    }
    return true;
}

static bool compare_with_libdw(struct checker *checker, const struct rs_stack_copy *stack, const struct frames *ours,
                               const struct frames *truth)
{
    uint64_t theirs[MAX_DEPTH + 1];
    size_t count = oracle_unwind(checker->oracle, stack, theirs, RS_COUNT_OF(theirs));
    bool equal = count == ours->count && is_prefix(ours->addresses, ours->count, theirs, count);
    checker->equals_libdw += equal;
    checker->behind_libdw += count > ours->count && is_prefix(theirs, count, truth->addresses, truth->count);
    return equal;
}

static void check(struct checker *checker, const struct frames *truth)
{
    struct tracee *tracee = &checker->tracee;
    struct rs_stack_copy stack = {checker->copy, tracee->sp,
                                  tracee->read(tracee, tracee->sp, checker->copy, checker->copy_size)};
    struct rs_chain chain = unwind(checker, truth->addresses[0], &stack);
    struct frames ours;
    read_chain(checker, &chain, truth, &ours);
    bool equals_libdw = !checker->is_precise && compare_with_libdw(checker, &stack, &ours, truth);
    bool inferred = ours.proven < ours.count, misled = inferred && !are_among(&ours, truth);
    bool wrong = !is_prefix(ours.addresses, ours.proven, truth->addresses, truth->count) ||
                 (!chain.end && !inferred && ours.count != truth->count);
    /* glibc's arm64 start-up code has two instructions that its unwind data wrongly calls outermost. */
    bool data_says_root = wrong && equals_libdw && ours.count == 1;
    checker->checked++;
    checker->false_roots += data_says_root;
    checker->wrong += wrong && !data_says_root;
    checker->inferred += inferred;
    checker->misled += misled;
    checker->ends[chain.end]++;
    checker->past_copy +=
        !wrong && ours.proven > 1 && checker->calls[truth->count - ours.proven].sp > stack.start + stack.size + 1024;
    checker->signed_addresses += tracee->arch == RS_UNWIND_ARM64 && tracee->dwarf[30] >> 48;
    if (wrong || misled || (chain.end && chain.end != RS_STACK_COPY_TOO_SMALL && chain.end != RS_STACK_OTHER_STACK)) {
        print_stack(checker,
                    wrong    ? "wrong"
                    : misled ? "misled"
                             : rs_stack_end_text(chain.end)->key,
                    ours.addresses, ours.count);
        print_stack(checker, "  truth", truth->addresses, truth->count);
    }
}

/* True the first time that the program is at this instruction at this depth. */
static bool is_new_place(struct checker *checker)
{
    struct rs_map_entry *entry = rs_map_insert(&checker->seen, rs_hash_pair(checker->tracee.pc, checker->depth));
    return entry && !entry->value++;
}

static void print_counts(const struct checker *checker)
{
    printf("{\"checked\": %u, \"wrong\": %u, \"past_copy\": %u, \"signals\": %u, \"signed_addresses\": %u, "
           "\"equals_libdw\": %u, \"behind_libdw\": %u",
           checker->checked, checker->wrong, checker->past_copy, checker->signals, checker->signed_addresses,
           checker->equals_libdw, checker->behind_libdw);
    printf(", \"false_roots\": %u, \"inferred\": %u, \"misled\": %u", checker->false_roots, checker->inferred,
           checker->misled);
    for (enum rs_stack_end end = 0; end < RS_STACK_END_COUNT; end++)
        printf(", \"%s\": %u", rs_stack_end_text(end)->key, checker->ends[end]);
    printf("}\n");
}

int main(int argc, char **argv)
{
    static struct checker checker;
    struct tracee *tracee = &checker.tracee;
    if (argc < 4)
        errx(2, "usage: step_check x86_64|precise|kernel|arm64 COPY_BYTES PROGRAM [ARGUMENT...]");
    checker.is_precise = !strcmp(argv[1], "precise");
    checker.is_in_kernel = !strcmp(argv[1], "kernel");
    checker.copy_size = RS_MIN(strtoul(argv[2], NULL, 0), sizeof checker.copy);
    (rs_unwind_arch_named(argv[1]) == RS_UNWIND_ARM64 ? tracee_start_arm64 : tracee_start_native)(tracee, argv + 3);
    checker.objects = rs_objects_new(&(struct rs_objects_options){.live = tracee->arch == RS_UNWIND_X86_64}, NULL);
    checker.unwinder = rs_unwinder_new(tracee->arch);
    if (!checker.objects || !checker.unwinder)
        errx(1, "out of memory");
    load_mappings(&checker);
    for (;;) {
        struct frames truth;
        bool is_new = is_new_place(&checker);
        if (is_new)
            note_truth(&checker, &truth);
        if (is_new && !checker.is_precise)
            check(&checker, &truth);
        uint64_t old_pc = tracee->pc, old_sp = tracee->sp;
        if (!tracee->step(tracee))
            break;
        if (is_new && checker.is_precise && !tracee->left_kernel && !tracee->entered_handler)
            check(&checker, &truth);
        track_calls(&checker, old_pc, old_sp);
        if (tracee->left_kernel)
            load_mappings(&checker);
    }
    print_counts(&checker);
    oracle_free(checker.oracle);
    rs_map_free(&checker.seen);
    rs_unwinder_free(checker.unwinder);
    rs_space_release(checker.space);
    rs_objects_free(checker.objects);
    return 0;
}
