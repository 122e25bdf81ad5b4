/* SPDX-License-Identifier: MIT */
#include "unwind/climb.h"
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
static inline enum rs_step apply_offsets(struct climb *climb, uint64_t cfa, bool checked, struct site *caller)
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

static bool fail_step(struct climb *climb, enum rs_step outcome, uint64_t wanted_address)
{
    switch (outcome) {
    case RS_STEP_ROOT:
        return stop(climb, RS_STACK_WHOLE);
    case RS_STEP_OFF_COPY:
        return stop(climb, rs_climb_off_copy(climb, wanted_address));
    case RS_STEP_UNKNOWN_REGISTER:
        climb->lacked_register = true;
        return stop(climb, climb->changed_stack ? RS_STACK_OTHER_STACK : RS_STACK_NO_UNWIND_DATA);
    case RS_STEP_NO_CODE:
        return stop(climb, RS_STACK_UNMAPPED);
    default:
        return stop(climb, RS_STACK_BAD_UNWIND_DATA);
    }
}

static inline bool step_by_offsets(struct climb *climb)
{
    const struct rs_rule *rule = &climb->here.rule;
    struct site caller;
    uint64_t cfa;
    if (!find_cfa(climb, &cfa))
        return rule->inferred && rs_rule_has_frame_record(rule) ? rs_climb_by_frame_pointer(climb)
                                                                : fail_step(climb, RS_STEP_UNKNOWN_REGISTER, 0);
    enum rs_step outcome = apply_offsets(climb, cfa, rule->inferred || rule->in_go, &caller);
    if (RS_LIKELY(outcome == RS_STEP_DONE))
        return enter(climb, &caller, false);
    const uint64_t *fp = known(climb, climb->arch->fp);
    if (outcome == RS_STEP_OFF_COPY && fp && rs_rule_has_frame_record(rule) && *fp == cfa + (uint64_t)rule->fp_offset)
        return rs_climb_join_kernel_chain(climb, *fp);
    if (outcome != RS_STEP_OFF_COPY && (rule->inferred || rule->in_go))
        return rule->in_go || rule->fp_offset ? rs_climb_by_frame_pointer(climb) : stop(climb, RS_STACK_NO_UNWIND_DATA);
    return fail_step(climb, outcome, cfa);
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
    enum rs_step outcome = rs_row_step(climb->arch, &fde, &row, &climb->walk->stack, registers);
    if (outcome != RS_STEP_DONE)
        return climb->here.rule.kind == RS_RULE_OFFSETS ? step_by_offsets(climb) : fail_step(climb, outcome, old_sp);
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

/* On x86-64, Go's offsets serve only where there is no frame record: in a prologue, or in a function with no frame. */
static bool step_through_go(struct climb *climb)
{
    const struct rs_rule *rule = &climb->here.rule;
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
    bool has_record = climb->registers.exact ? fp && *fp == cfa - FRAME_RECORD_SIZE : rule->cfa_offset != 8;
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

/* Moves to the caller. False, with the ending set, when there is none to move to. */
static inline bool step(struct climb *climb)
{
    const struct rs_rule *rule = &climb->here.rule;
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

/* A call through a null pointer has left its return address, and done nothing else. */
static bool locate_null_call(const struct rs_arch *arch, uint64_t pc, struct site *site)
{
    int32_t pushed = arch->has_link_register ? 0 : 8;
    *site = (struct site){
        pc, NULL, {.kind = RS_RULE_OFFSETS, .cfa_offset = pushed, .return_address_offset = -pushed, .inferred = true}};
    return pc < 4 * RS_KIB;
}

static void climb_to_end(struct climb *climb, struct rs_stack_walk *walk, bool tracks_every_register)
{
    struct site first;
    *climb = (struct climb){walk, walk->arch, walk->sampled, .tracks_every_register = tracks_every_register};
    walk->count = 0;
    if (!locate(climb, walk->sampled.pc, true, &first) && !locate_null_call(walk->arch, walk->sampled.pc, &first)) {
        climb->end = RS_STACK_UNMAPPED;
        return;
    }
    climb->here = first;
    if (first.rule.follows_clone && walk->arch->is_clone_child(&walk->sampled))
        return;
    while (step(climb))
        ;
}

enum rs_stack_end rs_stack_walk(struct rs_stack_walk *walk)
{
    /* The tiny rules track two registers. The rare frame that is reckoned from another needs a second, slower walk. */
    struct climb climb;
    climb_to_end(&climb, walk, false);
    if (climb.lacked_register)
        climb_to_end(&climb, walk, true);
    return climb.end;
}
