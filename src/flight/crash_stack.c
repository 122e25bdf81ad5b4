/* SPDX-License-Identifier: MIT */
#include "flight/crash_stack.h"

#include <signal.h>

#include "base/clock.h"
#include "base/text.h"
#include "unwind/arch.h"

/* raise() may be sampled on its way to the kernel, where a chain of frame pointers does not show its caller. */
#define TIME_TO_RAISE (100 * RS_MICROSECOND)
/* The other threads are told to end before the one that got the signal does. */
#define TIME_TO_KILL (10 * RS_MILLISECOND)
/* Nothing is mapped below this, so a fault there cannot have been one that was merely interrupted. */
#define NULL_PAGES (4 * RS_KIB)
#define TIME_TO_OVERFLOW (100 * RS_MILLISECOND)
#define LARGEST_DESCENT (512 * RS_KIB)

/* In rising order of proof. */
enum proof {
    NO_PROOF,
    WITHIN_ABORT,
    REFUSED_FAULT,
    RAISED,
};

struct candidate {
    struct rs_crash_stack stack;
    enum proof proof;
    bool is_null_access;
    uint64_t sp;
    const struct rs_space *space;
};

bool rs_crash_stack_set_chain(struct rs_crash_stack *stack, const uint64_t *chain, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if ((stack->chain.count || chain[i] == (uint64_t)PERF_CONTEXT_USER) && !rs_vector_push(&stack->chain, chain[i]))
            return false;
    return true;
}

/* A handler runs on top of `frame`, so a sample without it shows a thread that has left the signal behind. */
static bool shows_life(const struct rs_layout *layout, const struct perf_event_header *record,
                       const struct rs_last_act *act, uint64_t frame)
{
    struct rs_sample sample;
    if (record->type != PERF_RECORD_SAMPLE || (record->misc & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_USER ||
        rs_sample_decode(layout, record, &sample, NULL) < 0 || (pid_t)sample.pid != act->pid)
        return false;
    if ((pid_t)sample.tid != act->tid)
        return sample.time > act->ended_at + TIME_TO_KILL;
    for (size_t i = 0; i < sample.callchain_count; i++)
        if (sample.callchain[i] == frame)
            return false;
    return sample.time > act->time + (act->kind == RS_ACT_CALL ? TIME_TO_RAISE : 0);
}

static bool ran_on(const struct rs_surroundings *around, const struct rs_last_act *act, uint64_t frame)
{
    const struct rs_header_event *events = around->header->events.items;
    struct rs_history *history = around->history;
    struct rs_session_snapshot rings = {0};
    struct rs_moment moment;
    bool ran =
        rs_session_plan(around->session)->settings.overwrite && rs_session_snapshot(around->session, &rings, NULL) < 0;
    for (size_t i = 0; !ran && i < rings.items.count; i++)
        ran = shows_life(&events[rings.items.items[i].event].layout, rings.items.items[i].record, act, frame);
    rs_session_snapshot_free(&rings);
    for (size_t i = 0; i < history->segments.count; i++) {
        const struct rs_segment *segment = history->segments.items[i];
        for (size_t at = 0;
             !ran && segment->newest > act->time && rs_segment_read(segment, &at, &history->room, &moment);)
            ran = shows_life(&events[moment.event].layout, moment.record, act, frame);
    }
    return ran;
}

/* The name is NULL when there is none. */
static struct rs_symbol symbol_at(const struct rs_surroundings *around, const struct rs_space *space, uint64_t address)
{
    const struct rs_mapping *mapping = rs_space_find(space, address);
    struct rs_symbol symbol = {0};
    if (mapping && mapping->object->kind == RS_OBJECT_FILE)
        rs_symbolize(around->symbolizer, mapping->object, 0, rs_mapping_offset(mapping, address), 0, &symbol);
    return symbol;
}

static bool always_aborts(const struct rs_surroundings *around, const struct rs_space *space, uint64_t address)
{
    static const char *const names[] = {"abort",
                                        "__assert_fail",
                                        "__assert_perror_fail",
                                        "__stack_chk_fail",
                                        "__fortify_fail",
                                        "__libc_fatal",
                                        "__libc_message",
                                        "malloc_printerr",
                                        NULL};
    struct rs_symbol symbol = symbol_at(around, space, address);
    return symbol.function.raw_name && rs_is_one_of(symbol.function.raw_name, names);
}

/* A call that never returns is still on the stack at the signal. The frames within it are not, and are cut off. */
static bool cut_to_abort(const struct rs_surroundings *around, const struct rs_space *space,
                         struct rs_crash_stack *stack)
{
    uint64_t *chain = stack->chain.items;
    for (size_t i = 1; i < stack->chain.count; i++) {
        uint64_t address = chain[i] - !rs_chain_is_marker(chain[i - 1]);
        if (!rs_chain_is_marker(chain[i]) && always_aborts(around, space, address)) {
            chain[i] = address;
            memmove(chain + 1, chain + i, (stack->chain.count - i) * sizeof *chain);
            stack->chain.count -= i - 1;
            return true;
        }
    }
    return false;
}

/* All zeroes for a 32-bit program. */
static struct rs_registers registers_of(const struct rs_sample *sample)
{
    struct rs_registers registers = {0};
    if (sample->user_regs.abi == PERF_SAMPLE_REGS_ABI_64)
        rs_arch_read_registers(rs_arch_of(rs_unwind_arch_named(NULL)), &sample->user_regs, &registers);
    return registers;
}

static uint64_t stack_pointer(const struct rs_sample *sample)
{
    return registers_of(sample).values[rs_arch_of(rs_unwind_arch_named(NULL))->sp];
}

static int first_argument(const struct rs_sample *sample)
{
    const size_t rdi = 5, x0 = 0;
    return (int)registers_of(sample).values[rs_unwind_arch_named(NULL) == RS_UNWIND_ARM64 ? x0 : rdi];
}

/* No copy can be made of a stack that has overflowed, which leaves the faulting address alone. */
static bool lacks_callers(const struct rs_crash_stack *stack)
{
    size_t count = stack->chain.count;
    return rs_chain_take_end(stack->chain.items, &count) != RS_STACK_WHOLE && count == 2;
}

/* An earlier chain that has the faulting function `times` times shows its callers, which are marked as inferred. */
static void borrow_callers(const struct rs_surroundings *around, const struct rs_space *space, struct rs_chain chain,
                           size_t times, struct rs_crash_stack *stack)
{
    uint64_t pc = stack->chain.items[1];
    struct rs_symbol function = symbol_at(around, space, pc);
    if (!function.size)
        return;
    uint64_t start = pc - (rs_mapping_offset(rs_space_find(space, pc), pc) - function.start);
    size_t at = 0, found = 0;
    for (size_t i = chain.count; i--;) {
        found += chain.entries[i] - start < function.size;
        at = chain.entries[i] - start < function.size ? i + 1 : at;
    }
    if (found < times || at >= chain.count || rs_chain_is_marker(chain.entries[at]) ||
        !rs_vector_reserve(&stack->chain, chain.count + 2))
        return;
    size_t count = rs_chain_put_inferred(stack->chain.items, 2);
    memcpy(stack->chain.items + count, chain.entries + at, (chain.count - at) * sizeof *chain.entries);
    stack->chain.count = count + chain.count - at;
}

/* From a page fault a few pages higher up. */
static void infer_callers(struct rs_raise_sites *sites, const struct rs_last_act *earlier, struct candidate *crash)
{
    struct rs_sample sample;
    if (lacks_callers(&crash->stack) &&
        rs_sample_decode(rs_fault_log_layout(sites->log), earlier->record, &sample, NULL) == 0 &&
        stack_pointer(&sample) - crash->sp - 1 < LARGEST_DESCENT)
        borrow_callers(sites->around, crash->space,
                       rs_unwind(sites->around->unwinder, crash->space, rs_fault_log_attr(sites->log), &sample), 1,
                       &crash->stack);
}

void rs_crash_stack_infer_recursion(const struct rs_surroundings *around, struct rs_crash_stack *stack)
{
    if (!lacks_callers(stack))
        return;
    struct rs_history *history = around->history;
    struct rs_moment moment;
    struct rs_sample sample;
    for (size_t i = 0; i < history->segments.count; i++) {
        const struct rs_segment *segment = history->segments.items[i];
        for (size_t at = 0; segment->newest + TIME_TO_OVERFLOW > stack->time &&
                            rs_segment_read(segment, &at, &history->room, &moment);)
            if (moment.record->type == PERF_RECORD_SAMPLE && moment.task.thread->tid == stack->tid &&
                moment.time + TIME_TO_OVERFLOW > stack->time &&
                rs_sample_decode(&around->header->events.items[moment.event].layout, moment.record, &sample, NULL) == 0)
                borrow_callers(around, moment.task.user, (struct rs_chain){sample.callchain, sample.callchain_count}, 2,
                               stack);
    }
}

static enum proof examine(struct rs_raise_sites *sites, const struct rs_last_act *act, int signal_number,
                          struct candidate *candidate)
{
    const struct rs_surroundings *around = sites->around;
    struct rs_crash_stack *stack = &candidate->stack;
    struct rs_sample sample;
    struct rs_task task;
    bool faulted = act->kind == RS_ACT_REFUSED_FAULT && (signal_number == SIGSEGV || signal_number == SIGBUS);
    if (!signal_number || !(faulted || act->kind == RS_ACT_CALL || signal_number == SIGABRT) ||
        rs_sample_decode(rs_fault_log_layout(sites->log), act->record, &sample, NULL) < 0 ||
        !(rs_machine_find(around->machine, act->tid, &task) || rs_machine_find(around->machine, act->pid, &task)))
        return NO_PROOF;
    struct rs_chain chain = rs_stage_unwind(around->stage, &task, rs_fault_log_attr(sites->log), &sample);
    *stack = (struct rs_crash_stack){NULL, act->time, act->tid, act->cpu};
    if (!rs_crash_stack_set_chain(stack, chain.entries, chain.count) || stack->chain.count < 2)
        return NO_PROOF;
    if (faulted) {
        candidate->sp = stack_pointer(&sample);
        candidate->space = task.user;
        candidate->is_null_access = sample.addr < NULL_PAGES;
        return ran_on(around, act, sample.ip) ? NO_PROOF : REFUSED_FAULT;
    }
    bool raised = act->kind == RS_ACT_CALL && first_argument(&sample) == signal_number &&
                  rs_raise_sites_has(sites, act->pid, task.user, sample.ip);
    if (!raised && !(signal_number == SIGABRT && cut_to_abort(around, task.user, stack)))
        return NO_PROOF;
    uint64_t caller = stack->chain.items[RS_MIN(2, stack->chain.count - 1)];
    return ran_on(around, act, caller) ? NO_PROOF : raised ? RAISED : WITHIN_ABORT;
}

static bool is_better(const struct candidate *a, const struct candidate *b)
{
    /* Of one thread's fault and its call of raise(), the later one led to the signal that killed it. */
    if (a->proof && b->proof && a->stack.tid == b->stack.tid && RS_MIN(a->proof, b->proof) == REFUSED_FAULT)
        return a->stack.time > b->stack.time;
    if (a->proof != b->proof)
        return a->proof > b->proof;
    return a->is_null_access != b->is_null_access ? a->is_null_access : a->stack.time < b->stack.time;
}

struct rs_crash_stack rs_crash_stack_find(struct rs_raise_sites *sites, pid_t pid, int signal_number)
{
    static const char *const sources[] = {[WITHIN_ABORT] = "abort", [REFUSED_FAULT] = "fault", [RAISED] = "raise"};
    struct candidate best = {0};
    uint64_t faulting_address = 0;
    bool faults_differ = false;
    for (struct rs_last_act act; rs_fault_log_take(sites->log, pid, &act); free(act.record)) {
        struct candidate candidate = {0};
        /* It follows its thread's fault. */
        if (act.kind == RS_ACT_EARLIER_STACK) {
            if (best.proof == REFUSED_FAULT && best.stack.tid == act.tid)
                infer_callers(sites, &act, &best);
            continue;
        }
        candidate.proof = examine(sites, &act, signal_number, &candidate);
        if (candidate.proof == REFUSED_FAULT) {
            faults_differ |= faulting_address && faulting_address != candidate.stack.chain.items[1];
            faulting_address = candidate.stack.chain.items[1];
        }
        if (candidate.proof && is_better(&candidate, &best)) {
            rs_vector_free(&best.stack.chain);
            best = candidate;
        } else {
            rs_vector_free(&candidate.stack.chain);
        }
    }
    /* The crash also ends the faults in which other threads wait, and those look the same. */
    if (best.proof == REFUSED_FAULT && faults_differ && !best.is_null_access) {
        rs_vector_free(&best.stack.chain);
        return (struct rs_crash_stack){0};
    }
    best.stack.source = sources[best.proof];
    return best.stack;
}
