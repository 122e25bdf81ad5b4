/* SPDX-License-Identifier: MIT */
#include "unwind/climb.h"
#include "unwind/go.h"
#include "unwind/row.h"

/* False when the register that the CFA is reckoned from is unknown. */
static inline bool find_cfa(const struct climb *climb, uint64_t *cfa)
{
    const struct rs_rule *rule = &climb->here.rule;
    const uint64_t *base = known(climb, rule->cfa_from_fp ? climb->arch->fp : climb->arch->sp);
    if (RS_LIKELY(base)) {
        *cfa = *base + (uint64_t)rule->cfa_offset;
        return true;
    }
    base = known(climb, climb->arch->fp);
    if (!base || !rs_keeps_frame_pointer(climb->arch, rule) || !rule->fp_offset)
        return false;
    *cfa = *base - (uint64_t)rule->fp_offset;
    return true;
}

/* Reads the caller's return address, and moves to its stack and frame pointers. Changes nothing if it fails. */
static inline enum rs_step_outcome apply_offsets(struct climb *climb, uint64_t cfa, bool checked, struct site *caller)
{
    const struct rs_rule *rule = &climb->here.rule;
    const struct rs_stack_copy *stack = &climb->walk->stack;
    const uint64_t *sp = known(climb, climb->arch->sp), *fp = known(climb, climb->arch->fp);
    uint64_t return_address, saved_fp, fp_slot = cfa + (uint64_t)rule->fp_offset;
    if (sp && cfa < *sp + !climb->registers.exact)
        return RS_STEP_BAD;
    if (rule->return_address_offset) {
        if (!rs_stack_read(stack, cfa + (uint64_t)rule->return_address_offset, &return_address))
            return RS_STEP_OFF_COPY;
    } else if (climb->registers.exact && climb->arch->has_link_register && known(climb, climb->arch->return_register)) {
        return_address = climb->registers.values[climb->arch->return_register];
    } else {
        return RS_STEP_BAD;
    }
    if (rule->fp_offset && rs_stack_read(stack, fp_slot, &saved_fp))
        fp = &saved_fp;
    else if (rule->fp_offset && !rs_slot_was_popped(stack, &climb->registers, fp_slot))
        fp = NULL;

    if (!(checked ? rs_climb_locate_checked(climb, return_address, caller)
                  : locate(climb, return_address, false, caller)))
        return return_address || checked ? RS_STEP_NO_CODE : RS_STEP_ROOT;
    set_frame(climb, &cfa, fp);
    return RS_STEP_DONE;
}

static bool has_left_stack(const struct climb *climb)
{
    const uint64_t *sp = known(climb, climb->arch->sp);
    return climb->changed_stack || (sp && rs_stack_miss(&climb->walk->stack, *sp) == RS_STEP_OFF_STACK);
}

static bool fail_step(struct climb *climb, enum rs_step_outcome outcome, uint64_t wanted_address)
{
    switch (outcome) {
    case RS_STEP_ROOT:
        return stop(climb, RS_STACK_WHOLE);
    case RS_STEP_OFF_COPY:
        note_cut(climb, wanted_address);
        return stop(climb, rs_climb_off_copy(climb, wanted_address));
    case RS_STEP_UNKNOWN_REGISTER:
        climb->lacked_register = true;
        if (!known(climb, climb->arch->sp) && !climb->changed_stack)
            return stop(climb, RS_STACK_NO_UNWIND_DATA);
        __attribute__((fallthrough));
    case RS_STEP_OFF_STACK:
        return stop(climb, has_left_stack(climb) ? RS_STACK_OTHER_STACK : RS_STACK_NOT_SAMPLED);
    case RS_STEP_NO_CODE:
        return stop(climb, RS_STACK_UNMAPPED);
    default:
        return stop(climb, RS_STACK_BAD_UNWIND_DATA);
    }
}

__attribute__((flatten)) static bool step_by_offsets(struct climb *climb)
{
    const struct rs_rule *rule = &climb->here.rule;
    struct site caller;
    uint64_t cfa;
    if (!find_cfa(climb, &cfa))
        return rule->inferred && rs_rule_has_frame_record(rule) ? rs_climb_by_frame_pointer(climb)
                                                                : fail_step(climb, RS_STEP_UNKNOWN_REGISTER, 0);
    enum rs_step_outcome outcome = apply_offsets(climb, cfa, rule->inferred || rule->in_go, &caller);
    if (RS_LIKELY(outcome == RS_STEP_DONE))
        return enter(climb, &caller, false);
    const uint64_t *fp = known(climb, climb->arch->fp);
    if (outcome == RS_STEP_OFF_COPY && fp && rs_rule_has_frame_record(rule) && *fp == cfa + (uint64_t)rule->fp_offset)
        return rs_climb_join_kernel_chain(climb, *fp);
    if (outcome != RS_STEP_OFF_COPY && (rule->inferred || rule->in_go))
        return rule->in_go || rule->fp_offset ? rs_climb_by_frame_pointer(climb) : stop(climb, RS_STACK_NO_UNWIND_DATA);
    /* No call leaves its return address at the very start of a page. A fiber's stack ends there. */
    const struct rs_stack_walk *walk = climb->walk;
    uint64_t slot = cfa + (uint64_t)rule->return_address_offset;
    if (outcome == RS_STEP_OFF_COPY && !walk->copy_is_full && walk->stack.size &&
        slot == walk->stack.start + walk->stack.size && !climb->arch->has_link_register && slot % (4 * RS_KIB) == 0)
        return stop(climb, RS_STACK_WHOLE);
    return fail_step(climb, outcome, slot);
}

static bool enter_interrupted(struct climb *climb, uint64_t old_sp)
{
    struct site site;
    /* The kernel's frame is at most a few pages, with the largest vector registers. */
    climb->changed_stack |= climb->registers.values[climb->arch->sp] - old_sp > 64 * RS_KIB;
    return locate(climb, climb->registers.pc, true, &site) ? enter(climb, &site, true) : stop(climb, RS_STACK_UNMAPPED);
}

static bool step_by_row(struct climb *climb)
{
    struct rs_registers *registers = &climb->registers;
    const struct rs_mapping *mapping = climb->here.mapping;
    struct rs_fde fde;
    struct rs_row row;
    struct site caller;
    uint64_t address, old_pc = registers->pc;
    uint64_t old_sp = known(climb, climb->arch->sp) ? registers->values[climb->arch->sp] : climb->walk->stack.start;
    if (!rs_rule_entry(mapping->object, rs_mapping_offset(mapping, old_pc), registers->exact, &fde, &address) ||
        !rs_row_at(&fde, address, &row))
        return stop(climb, RS_STACK_BAD_UNWIND_DATA);
    struct rs_registers next = *registers;
    enum rs_step_outcome outcome = rs_row_step(climb->arch, &fde, &row, &climb->walk->stack, &next);
    if (outcome != RS_STEP_DONE)
        return climb->here.rule.kind == RS_RULE_OFFSETS ? step_by_offsets(climb) : fail_step(climb, outcome, old_sp);
    if (climb->here.rule.in_unwinder && !climb->is_trial)
        return rs_climb_out_of_unwinder(climb, &next);
    *registers = next;
    if (registers->exact)
        return enter_interrupted(climb, old_sp);
    if (registers->pc == old_pc && registers->values[climb->arch->sp] == old_sp)
        return stop(climb, RS_STACK_BAD_UNWIND_DATA);
    if (!locate(climb, registers->pc, false, &caller))
        return stop(climb, registers->pc ? RS_STACK_UNMAPPED : RS_STACK_WHOLE);
    return enter(climb, &caller, false);
}

static bool step_over_signal(struct climb *climb)
{
    const struct rs_arch *arch = climb->arch;
    const uint64_t *sp = known(climb, arch->sp);
    if (!sp)
        return stop(climb, RS_STACK_NO_UNWIND_DATA);
    uint64_t old_sp = *sp, slot = old_sp + arch->signal_registers, value = 0;
    if (!rs_stack_holds(&climb->walk->stack, slot, (arch->signal_register_count + 1) * sizeof value))
        return stop(climb, rs_climb_off_copy(climb, slot));
    for (unsigned i = 0; i < arch->signal_register_count; i++, slot += sizeof value)
        if (rs_stack_read(&climb->walk->stack, slot, &value))
            rs_register_set(&climb->registers, arch->dwarf_of_signal[i], value);
    rs_stack_read(&climb->walk->stack, slot, &climb->registers.pc);
    return enter_interrupted(climb, old_sp);
}

static bool step_through_go(struct climb *climb)
{
    struct rs_rule *rule = &climb->here.rule;
    const uint64_t *fp = known(climb, climb->arch->fp);
    uint64_t cfa;
    if (!find_cfa(climb, &cfa))
        return rs_climb_by_frame_pointer(climb);
    if (climb->arch->has_link_register) {
        /* Its frame record is just below the stack pointer, at the edge of the frame of the function that it calls. */
        bool stepped = step_by_offsets(climb);
        if (stepped && known(climb, climb->arch->sp))
            rs_register_set(&climb->registers, climb->arch->fp, cfa - 8);
        return stepped;
    }
    if (rule->go_role == RS_GO_PLAIN || rule->go_role == RS_GO_PREEMPTS) {
        struct site interrupted;
        if (fp && *fp == cfa - FRAME_RECORD_SIZE && rule->cfa_offset >= FRAME_RECORD_SIZE)
            rule->fp_offset = -FRAME_RECORD_SIZE;
        return rule->go_role == RS_GO_PREEMPTS && rs_go_leave_preemption(climb, cfa, &interrupted)
                   ? enter(climb, &interrupted, true)
                   : step_by_offsets(climb);
    }
    /* Without Go's table a switch of stacks is not known, so offsets serve only where there is no frame record. */
    bool has_record = climb->registers.exact ? fp && *fp == cfa - FRAME_RECORD_SIZE : rule->cfa_offset != 8;
    /* The C of cgo is in the same file, and saves the frame pointer like any other register. */
    has_record &= !rule->inferred || !rule->fp_offset || rs_rule_has_frame_record(rule);
    return has_record ? rs_climb_by_frame_pointer(climb) : step_by_offsets(climb);
}

static bool step_by_carrier(struct climb *climb)
{
    const uint64_t *sp = known(climb, climb->arch->sp), *carried = known(climb, climb->here.rule.carrier);
    uint64_t stored;
    struct site caller;
    if (climb->here.rule.carrier == RS_NO_REGISTER && sp &&
        rs_stack_read(&climb->walk->stack, *sp + (uint64_t)climb->here.rule.cfa_offset, &stored))
        carried = &stored;
    if (!carried || !rs_climb_locate_checked(climb, *carried, &caller))
        return stop(climb, RS_STACK_NO_UNWIND_DATA);
    set_frame(climb, NULL, known(climb, climb->arch->fp));
    return enter(climb, &caller, false);
}

static inline bool step(struct climb *climb)
{
    const struct rs_rule *rule = &climb->here.rule;
    bool goes_on;
    if (RS_UNLIKELY(climb->walk->stepper) && rs_climb_by_stepper(climb, &goes_on))
        return goes_on;
    switch ((enum rs_rule_kind)rule->kind) {
    case RS_RULE_OFFSETS:
        if (RS_UNLIKELY(rule->in_go))
            return step_through_go(climb);
        return climb->tracks_every_register && !rule->inferred ? step_by_row(climb) : step_by_offsets(climb);
    case RS_RULE_GENERAL:
        return step_by_row(climb);
    case RS_RULE_CARRIED:
        return step_by_carrier(climb);
    case RS_RULE_SIGNAL:
        return step_over_signal(climb);
    case RS_RULE_JIT:
        return rs_climb_through_jit(climb);
    case RS_RULE_NO_DATA:
        return rs_climb_by_frame_pointer(climb);
    case RS_RULE_ROOT:
        return stop(climb, RS_STACK_WHOLE);
    case RS_RULE_NO_FILE:
        return stop(climb, RS_STACK_NO_FILE);
    case RS_RULE_OTHER_ARCH:
        return stop(climb, RS_STACK_UNSUPPORTED);
    default:
        return stop(climb, RS_STACK_BAD_UNWIND_DATA);
    }
}

bool rs_climb_steps(struct climb *climb, size_t count)
{
    while (count && step(climb))
        count--;
    return !count;
}

/* A call through a null pointer has left its return address, and done nothing else. */
static bool locate_null_call(const struct rs_arch *arch, uint64_t pc, struct site *site)
{
    int32_t pushed = arch->has_link_register ? 0 : 8;
    *site = (struct site){
        pc, NULL, {.kind = RS_RULE_OFFSETS, .cfa_offset = pushed, .return_address_offset = -pushed, .inferred = true}};
    return pc < 4 * RS_KIB && !arch->is_32_bit;
}

/*
 * Makes the address and the other registers agree, for a sample that the CPU took as an instruction retired. False when
 * that ends the walk.
 */
static bool account_for_instruction(struct climb *climb)
{
    struct site *here = &climb->here, next;
    enum rs_rule_kind kind = here->rule.kind;
    if (!here->mapping || kind == RS_RULE_JIT || kind == RS_RULE_NO_FILE || kind == RS_RULE_OTHER_ARCH)
        return true;
    if (!here->rule.effect)
        cached_rule(climb, here, true)->effect = here->rule.effect =
            (uint8_t)rs_effect_of(climb->arch, here->mapping->object, rs_mapping_offset(here->mapping, here->address));
    uint64_t after = here->address + (here->rule.effect & RS_EFFECT_LENGTH), pushed;
    uint64_t *sp = &climb->registers.values[climb->arch->sp];
    switch (here->rule.effect & ~RS_EFFECT_LENGTH) {
    case RS_EFFECT_GOES_ON:
        if (locate(climb, after, true, &next)) {
            *here = next;
            climb->registers.pc = after;
        }
        return true;
    case RS_EFFECT_CALLS:
        if (rs_stack_read(&climb->walk->stack, *sp, &pushed) && pushed == after)
            *sp += sizeof pushed;
        return true;
    case RS_EFFECT_RETURNS:
        /* The return address is now below the stack pointer, where the copy begins. */
        climb->end = RS_STACK_NOT_SAMPLED;
        return rs_climb_search_caller(climb);
    default:
        return true;
    }
}

/* Goes on where a step has failed, if it can. */
static bool recover(struct climb *climb)
{
    const struct rs_rule *rule = &climb->here.rule;
    if (climb->arch->is_32_bit || !climb->here.mapping)
        return false;
    /* It has switched stacks, so no address on this one is its caller's. */
    if (rule->in_go && rule->kind == RS_RULE_NO_DATA)
        return false;
    if (climb->end == RS_STACK_NOT_SAMPLED && !rule->in_unwinder)
        return (climb->tracks_every_register || !climb->lacked_register) && rs_climb_search_frame_end(climb);
    if ((rule->kind == RS_RULE_NO_DATA || rule->inferred) && rs_climb_search_bare_frame_end(climb))
        return true;
    if (climb->end != RS_STACK_TOO_DEEP)
        rs_climb_end_fiber(climb);
    return false;
}

static void climb_to_end(struct climb *climb, struct rs_stack_walk *walk, bool tracks_every_register)
{
    struct site first;
    *climb = (struct climb){walk, walk->arch, walk->sampled, .tracks_every_register = tracks_every_register};
    walk->count = 0;
    if (!locate(climb, walk->sampled.pc, walk->sampled.exact, &first) &&
        !locate_null_call(walk->arch, walk->sampled.pc, &first)) {
        climb->end = RS_STACK_UNMAPPED;
        return;
    }
    climb->here = first;
    if (RS_UNLIKELY(walk->is_retired) && !account_for_instruction(climb))
        return;
    if (climb->here.rule.follows_clone && walk->arch->is_clone_child(&walk->sampled))
        return;
    do
        rs_climb_steps(climb, SIZE_MAX);
    while (climb->end != RS_STACK_WHOLE && climb->end != RS_STACK_TOO_DEEP && recover(climb));
}

enum rs_stack_end rs_stack_walk(struct rs_stack_walk *walk)
{
    /* The tiny rules track two registers. The rare frame that is reckoned from another needs a second, slower walk. */
    struct climb climb;
    climb_to_end(&climb, walk, false);
    if (climb.lacked_register)
        climb_to_end(&climb, walk, true);
    walk->unwound_count = walk->count;
    walk->reached_root = climb.here.rule.kind == RS_RULE_ROOT;
    if (climb.end != RS_STACK_WHOLE && climb.end != RS_STACK_TOO_DEEP)
        rs_climb_add_kernel_chain(&climb);
    return climb.end;
}
