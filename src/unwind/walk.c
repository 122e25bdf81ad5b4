/* SPDX-License-Identifier: MIT */
#include "unwind/walk.h"

#include "unwind/row.h"

/* A frame pointer further than this from the stack pointer is some other value, or belongs to another stack. */
#define MAX_FRAME_SIZE (8 * RS_MIB)
#define FRAME_RECORD_SIZE 16

/* A code address, and what is known of it. */
struct site {
    uint64_t address;
    const struct rs_mapping *mapping;
    struct rs_rule rule;
};

struct climb {
    struct rs_stack_walk *walk;
    const struct rs_arch *arch;
    struct rs_registers registers;
    struct site here;
    const struct rs_object *callee; /* of the frame before this one, if unwind data led from there to here */
    bool tracks_every_register;
    bool lacked_register, changed_stack;
    enum rs_stack_end end;
};

static bool stop(struct climb *climb, enum rs_stack_end end)
{
    climb->end = end;
    return false;
}

static const struct rs_mapping *find_code(const struct climb *climb, uint64_t address)
{
    const struct rs_mapping *mapping = climb->here.mapping;
    if (!mapping || address - mapping->start >= mapping->end - mapping->start)
        mapping = rs_space_find(climb->walk->space, address);
    return mapping && mapping->executable ? mapping : NULL;
}

/* A signature fills the bits above the address, whose width is the kernel's choice and is not recorded. */
static const struct rs_mapping *find_signed_code(const struct climb *climb, uint64_t *address)
{
    static const unsigned widths[] = {48, 47, 42, 39};
    for (size_t i = 0; i < RS_COUNT_OF(widths); i++) {
        uint64_t stripped = *address & ((UINT64_C(1) << widths[i]) - 1);
        const struct rs_mapping *mapping = find_code(climb, stripped);
        if (mapping) {
            *address = stripped;
            return mapping;
        }
    }
    return NULL;
}

static struct rs_rule *cached_rule(const struct climb *climb, const struct site *site, bool exact)
{
    return rs_rule_cache_get(climb->walk->cache, climb->arch, site->mapping->object,
                             rs_mapping_offset(site->mapping, site->address), exact);
}

/* False when there is no code at `address`. */
static inline bool locate(const struct climb *climb, uint64_t address, bool exact, struct site *site)
{
    site->address = address;
    site->mapping = find_code(climb, address);
    if (!site->mapping && climb->arch->signs_return_addresses)
        site->mapping = find_signed_code(climb, &site->address);
    if (!site->mapping || rs_chain_is_marker(site->address))
        return false;
    site->rule = *cached_rule(climb, site, exact);
    return true;
}

/* Locates a return address that no unwind data vouches for. It must follow a call, where the code can be seen. */
static bool locate_checked(const struct climb *climb, uint64_t address, struct site *site)
{
    if (!locate(climb, address, false, site))
        return false;
    enum rs_rule_kind kind = site->rule.kind;
    if (kind == RS_RULE_JIT || kind == RS_RULE_NO_FILE || kind == RS_RULE_SIGNAL || kind == RS_RULE_ROOT)
        return true;
    if (site->rule.call_site == RS_SITE_NOT_EXAMINED)
        cached_rule(climb, site, false)->call_site = site->rule.call_site =
            rs_call_site_of(climb->arch, site->mapping->object, rs_mapping_offset(site->mapping, site->address));
    return site->rule.call_site != RS_SITE_NO_CALL;
}

/* Locates the return address in the frame record of the current frame. */
static bool locate_recorded(const struct climb *climb, uint64_t address, struct site *site)
{
    const struct rs_rule *rule = &climb->here.rule;
    /* Go keeps frame pointers everywhere, and its scheduler injects calls. */
    if (rule->in_go || (rule->kind == RS_RULE_OFFSETS && !rule->inferred))
        return locate(climb, address, false, site);
    /* If that call went to a function with unwind data, the record is that function's, and a frame would be skipped. */
    return locate_checked(climb, address, site) && site->rule.call_site != RS_SITE_DIRECT_TO_DESCRIBED;
}

/* Makes `site` the current frame. */
static inline bool enter(struct climb *climb, const struct site *site, bool exact)
{
    struct rs_stack_walk *walk = climb->walk;
    if (walk->count + 3 > RS_MAX_USER_FRAMES)
        return stop(climb, RS_STACK_TOO_DEEP);
    if (exact || site->rule.not_called)
        walk->callers[walk->count++] = (uint64_t)PERF_CONTEXT_USER;
    walk->callers[walk->count++] = site->address;
    climb->callee =
        climb->here.rule.kind == RS_RULE_OFFSETS && !climb->here.rule.inferred ? climb->here.mapping->object : NULL;
    climb->here = *site;
    climb->registers.pc = site->address;
    climb->registers.exact = exact;
    return true;
}

/* Why the memory at `address` is not in the copy. */
static enum rs_stack_end off_copy(const struct climb *climb, uint64_t address)
{
    if (climb->changed_stack || address - climb->walk->stack.start > 8 * MAX_FRAME_SIZE)
        return RS_STACK_OTHER_STACK;
    return climb->walk->copy_is_full ? RS_STACK_COPY_TOO_SMALL : RS_STACK_UNREADABLE;
}

/*
 * Retraces the kernel's walk through the copy. If it left the copy at `record`, the kernel read that very record, and
 * this gives the position of what it found there. Otherwise it gives the end of the kernel's chain.
 */
static size_t kernel_position(const struct climb *climb, uint64_t record)
{
    const struct rs_stack_walk *walk = climb->walk;
    const uint64_t address_bits = (UINT64_C(1) << 39) - 1; /* the kernel strips signatures */
    if (!rs_register_known(&walk->sampled, climb->arch->fp))
        return walk->kernel_found_count;
    uint64_t at = walk->sampled.values[climb->arch->fp], next, return_address;
    size_t position = 0;
    for (; position < walk->kernel_found_count && rs_stack_read(&walk->stack, at, &next) &&
           rs_stack_read(&walk->stack, at + 8, &return_address);
         position++, at = next)
        if ((return_address ^ walk->kernel_found[position]) & address_bits)
            return walk->kernel_found_count;
    return at == record ? position : walk->kernel_found_count;
}

/* The frame pointer of a caller in this state is known, or can be checked, to lead to its own frame record. */
static bool keeps_frame_pointer(const struct rs_arch *arch, const struct rs_rule *rule)
{
    if (rule->in_go || rule->kind == RS_RULE_JIT || rule->kind == RS_RULE_NO_DATA)
        return rule->kind != RS_RULE_SIGNAL;
    /* arm64 compilers keep the frame pointer, yet describe the frame from the stack pointer. */
    return rs_rule_has_frame_record(rule) &&
           (rule->cfa_from_fp ? rule->cfa_offset + (int64_t)rule->fp_offset == 0 : arch->has_link_register);
}

/* Goes on past the copy along the kernel's chain, for as long as each frame is one that the kernel could follow. */
static bool join_kernel_chain(struct climb *climb, uint64_t record)
{
    const struct rs_stack_walk *walk = climb->walk;
    for (size_t position = kernel_position(climb, record); position < walk->kernel_found_count; position++) {
        struct site caller;
        if (!locate_recorded(climb, walk->kernel_found[position], &caller))
            break;
        if (!enter(climb, &caller, false))
            return false;
        if (caller.rule.kind == RS_RULE_ROOT)
            return stop(climb, RS_STACK_WHOLE);
        if (!keeps_frame_pointer(climb->arch, &caller.rule))
            break;
    }
    return stop(climb, off_copy(climb, record));
}

/* After a step by anything but a whole row, only these two are known. */
static void set_frame(struct climb *climb, const uint64_t *sp, const uint64_t *fp)
{
    climb->registers.known = 0;
    if (sp)
        rs_register_set(&climb->registers, climb->arch->sp, *sp);
    if (fp)
        rs_register_set(&climb->registers, climb->arch->fp, *fp);
}

static const uint64_t *known(const struct climb *climb, unsigned number)
{
    return rs_register_known(&climb->registers, number) ? &climb->registers.values[number] : NULL;
}

/* The frame pointer, if it could be one. */
static const uint64_t *plausible_fp(const struct climb *climb)
{
    const uint64_t *fp = known(climb, climb->arch->fp), *sp = known(climb, climb->arch->sp);
    if (!fp || *fp % 8)
        return NULL;
    /* Go's chain runs from one stack to another. */
    return !sp || climb->here.rule.in_go || *fp - *sp < MAX_FRAME_SIZE ? fp : NULL;
}

static bool step_by_frame_pointer(struct climb *climb)
{
    const uint64_t *fp = plausible_fp(climb);
    if (!fp || climb->here.rule.has_no_record)
        return stop(climb, RS_STACK_NO_UNWIND_DATA);
    uint64_t record = *fp, caller_fp, return_address, caller_sp = record + FRAME_RECORD_SIZE;
    if (!record)
        return stop(climb, climb->here.rule.in_go ? RS_STACK_WHOLE : RS_STACK_NO_UNWIND_DATA);
    if (!rs_stack_read(&climb->walk->stack, record, &caller_fp) ||
        !rs_stack_read(&climb->walk->stack, record + 8, &return_address))
        return join_kernel_chain(climb, record);
    struct site caller;
    if (caller_fp == record || !locate_recorded(climb, return_address, &caller))
        return stop(climb, RS_STACK_NO_UNWIND_DATA);
    /* On arm64 a frame record may be anywhere in its frame. */
    set_frame(climb, climb->arch->has_link_register ? NULL : &caller_sp, &caller_fp);
    return enter(climb, &caller, false);
}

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
    if (!base || !keeps_frame_pointer(climb->arch, rule) || !rule->fp_offset)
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

    if (!(checked ? locate_checked(climb, return_address, caller) : locate(climb, return_address, false, caller)))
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
        return stop(climb, off_copy(climb, wanted_address));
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
        return fail_step(climb, RS_STEP_UNKNOWN_REGISTER, 0);
    enum rs_step outcome = apply_offsets(climb, cfa, rule->inferred || rule->in_go, &caller);
    if (RS_LIKELY(outcome == RS_STEP_DONE))
        return enter(climb, &caller, false);
    const uint64_t *fp = known(climb, climb->arch->fp);
    if (outcome == RS_STEP_OFF_COPY && fp && rs_rule_has_frame_record(rule) && *fp == cfa + (uint64_t)rule->fp_offset)
        return join_kernel_chain(climb, *fp);
    if (outcome != RS_STEP_OFF_COPY && (rule->inferred || rule->in_go))
        return rule->in_go || rule->fp_offset ? step_by_frame_pointer(climb) : stop(climb, RS_STACK_NO_UNWIND_DATA);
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
        return stop(climb, off_copy(climb, slot));
    for (unsigned i = 0; i < arch->signal_register_count; i++, slot += sizeof value)
        if (rs_stack_read(&climb->walk->stack, slot, &value))
            rs_register_set(&climb->registers, arch->dwarf_of_signal[i], value);
    rs_stack_read(&climb->walk->stack, slot, &climb->registers.pc);
    return enter_interrupted(climb, old_sp);
}

/*
 * Python's perf trampolines on x86-64 keep no frame pointer: they pad the stack by one word and call the interpreter.
 * One is recognized by what surrounds it: the same file on both sides, which called it through a pointer.
 */
static bool is_bare_trampoline(const struct climb *climb, struct site *caller)
{
    const struct rs_stack_copy *stack = &climb->walk->stack;
    const uint64_t *sp = known(climb, climb->arch->sp), *fp = plausible_fp(climb);
    uint64_t address;
    if (!climb->callee || climb->arch->has_link_register || !sp || (fp && *fp == *sp))
        return false;
    /* A frame record that leads to more generated code is the sign of a JIT that does keep frame pointers. */
    if (fp && rs_stack_read(stack, *fp + 8, &address) && locate(climb, address, false, caller) &&
        (caller->rule.kind == RS_RULE_JIT || caller->rule.kind == RS_RULE_NO_DATA || caller->rule.inferred))
        return false;
    return rs_stack_read(stack, *sp + 8, &address) && locate_checked(climb, address, caller) &&
           caller->mapping->object == climb->callee && caller->rule.call_site == RS_SITE_INDIRECT;
}

static bool step_through_jit(struct climb *climb)
{
    struct site caller;
    if (!is_bare_trampoline(climb, &caller))
        return step_by_frame_pointer(climb);
    uint64_t caller_sp = climb->registers.values[climb->arch->sp] + 16;
    set_frame(climb, &caller_sp, known(climb, climb->arch->fp));
    return enter(climb, &caller, false);
}

/* On x86-64, Go's offsets serve only where there is no frame record: in a prologue, or in a function with no frame. */
static bool step_through_go(struct climb *climb)
{
    const struct rs_rule *rule = &climb->here.rule;
    const uint64_t *fp = known(climb, climb->arch->fp);
    uint64_t cfa;
    if (!find_cfa(climb, &cfa))
        return step_by_frame_pointer(climb);
    if (climb->arch->has_link_register) {
        /* Its frame record is just below the stack pointer, at the edge of the frame of the function that it calls. */
        bool stepped = step_by_offsets(climb);
        if (stepped && known(climb, climb->arch->sp))
            rs_register_set(&climb->registers, climb->arch->fp, cfa - 8);
        return stepped;
    }
    bool has_record = climb->registers.exact ? fp && *fp == cfa - FRAME_RECORD_SIZE : rule->cfa_offset != 8;
    return has_record ? step_by_frame_pointer(climb) : step_by_offsets(climb);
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
    case RS_RULE_SIGNAL:
        return step_over_signal(climb);
    case RS_RULE_JIT:
        return step_through_jit(climb);
    case RS_RULE_NO_DATA:
        return step_by_frame_pointer(climb);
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
