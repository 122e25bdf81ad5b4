/* SPDX-License-Identifier: MIT */
/* Steps by frame pointers, within the copy of the stack and beyond it. */
#include "unwind/climb.h"
#include "unwind/go.h"

/* Of those that are searched for their record. */
#define LARGEST_GO_FRAME (4 * RS_KIB)

/* Locates the return address in the frame record of the current frame. */
static bool locate_recorded(const struct climb *climb, uint64_t address, struct site *site)
{
    const struct rs_rule *rule = &climb->here.rule;
    /* Go keeps frame pointers everywhere, and its scheduler injects calls. */
    if (rule->in_go || (rule->kind == RS_RULE_OFFSETS && !rule->inferred))
        return locate(climb, address, false, site);
    /* If that call went to a function with unwind data, the record is that function's, and a frame would be skipped. */
    return rs_climb_locate_checked(climb, address, site) && site->rule.call_site != RS_SITE_DIRECT_TO_DESCRIBED;
}

static bool enter_recorded(struct climb *climb, const struct site *caller)
{
    return (climb->here.rule.go_role != RS_GO_BORROWS_RECORD || rs_go_enter_record_owner(climb, caller)) &&
           enter(climb, caller, false);
}

/*
 * Retraces the kernel's walk through the copy, from the record `at`, which gave it `position`. If it left the copy at
 * `record`, the kernel read that very record, and this gives the position of what it found there. Otherwise it gives
 * the end of the kernel's chain.
 */
static size_t retrace(const struct rs_stack_walk *walk, uint64_t at, size_t position, uint64_t record)
{
    const uint64_t address_bits = (UINT64_C(1) << 39) - 1; /* the kernel strips signatures */
    uint64_t next, return_address;
    for (; position < walk->kernel_found_count && rs_stack_read(&walk->stack, at, &next) &&
           rs_stack_read(&walk->stack, at + 8, &return_address);
         position++, at = next)
        if ((return_address ^ walk->kernel_found[position]) & address_bits)
            return walk->kernel_found_count;
    return at == record ? position : walk->kernel_found_count;
}

/* The same from the sampled frame pointer. */
static size_t kernel_position(const struct climb *climb, uint64_t record)
{
    const struct rs_stack_walk *walk = climb->walk;
    size_t position = walk->kernel_found_count;
    if (!rs_register_known(&walk->sampled, climb->arch->fp))
        return position;
    uint64_t first = walk->sampled.values[climb->arch->fp], start = walk->stack.start;
    if (!climb->here.rule.in_go || first == record || first >= start || start - first > FRAME_RECORD_SIZE)
        return retrace(walk, first, 0, record);
    /* For duffcopy and duffzero, Go makes a record just below the copy. The next is known by what the kernel found. */
    for (uint64_t at = start; position == walk->kernel_found_count && at - start < LARGEST_GO_FRAME &&
                              rs_stack_holds(&walk->stack, at, FRAME_RECORD_SIZE);
         at += 8)
        position = retrace(walk, at, 1, record);
    return position;
}

bool rs_keeps_frame_pointer(const struct rs_arch *arch, const struct rs_rule *rule)
{
    if (rule->in_go || rule->kind == RS_RULE_JIT || rule->kind == RS_RULE_NO_DATA)
        return rule->kind != RS_RULE_SIGNAL;
    /* arm64 compilers keep the frame pointer, yet describe the frame from the stack pointer. */
    return rs_rule_has_frame_record(rule) &&
           (rule->cfa_from_fp ? rule->cfa_offset + (int64_t)rule->fp_offset == 0 : arch->has_link_register);
}

bool rs_climb_join_kernel_chain(struct climb *climb, uint64_t record)
{
    const struct rs_stack_walk *walk = climb->walk;
    note_cut(climb, record);
    for (size_t position = kernel_position(climb, record); position < walk->kernel_found_count; position++) {
        struct site caller;
        if (!locate_recorded(climb, walk->kernel_found[position], &caller))
            break;
        climb->kernel_used = position + 1;
        set_frame(climb, NULL, NULL);
        if (!enter_recorded(climb, &caller))
            return false;
        if (caller.rule.kind == RS_RULE_ROOT)
            return stop(climb, RS_STACK_WHOLE);
        if (!rs_keeps_frame_pointer(climb->arch, &caller.rule))
            break;
    }
    return stop(climb, rs_climb_off_copy(climb, record));
}

/* The position in the kernel's chain of the first record that is further out than the current frame. */
static size_t kernel_position_beyond(const struct climb *climb)
{
    const struct rs_stack_walk *walk = climb->walk;
    const struct rs_stack_copy *stack = &walk->stack;
    const uint64_t *bound = known(climb, climb->arch->sp);
    if (!bound)
        bound = known(climb, climb->arch->fp);
    if (climb->kernel_used)
        return climb->kernel_used;
    if (!bound || !rs_register_known(&walk->sampled, climb->arch->fp))
        return walk->kernel_found_count;
    size_t position = 0, record_size = 2 * rs_stack_word_size(stack);
    for (uint64_t at = walk->sampled.values[climb->arch->fp];
         position < walk->kernel_found_count && rs_stack_holds(stack, at, record_size) &&
         at - stack->start < *bound - stack->start;
         position++)
        rs_stack_read_word(stack, at, &at);
    return position;
}

void rs_climb_add_kernel_chain(struct climb *climb)
{
    const struct rs_stack_walk *walk = climb->walk;
    size_t position = kernel_position_beyond(climb);
    bool is_marked = false;
    set_frame(climb, NULL, NULL);
    for (; position < walk->kernel_found_count; position++) {
        struct site caller;
        /* The kernel takes whatever the register holds for a frame pointer. A stack may be executable. */
        if (!rs_climb_locate_checked(climb, walk->kernel_found[position], &caller) ||
            walk->stack.start - caller.mapping->start < caller.mapping->end - caller.mapping->start ||
            (caller.rule.kind == RS_RULE_ROOT && caller.rule.not_called && !is_marked))
            continue;
        if (!is_marked)
            mark_inferred(climb);
        is_marked = true;
        if (!enter_recorded(climb, &caller))
            return;
        if (caller.rule.kind == RS_RULE_ROOT) {
            climb->end = RS_STACK_WHOLE;
            return;
        }
    }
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

bool rs_climb_by_frame_pointer(struct climb *climb)
{
    const uint64_t *fp = plausible_fp(climb);
    if (!fp || climb->here.rule.has_no_record)
        return stop(climb, RS_STACK_NO_UNWIND_DATA);
    uint64_t record = *fp, caller_fp, return_address, caller_sp = record + FRAME_RECORD_SIZE;
    if (!record)
        return stop(climb, climb->here.rule.in_go ? RS_STACK_WHOLE : RS_STACK_NO_UNWIND_DATA);
    if (!rs_stack_read(&climb->walk->stack, record, &caller_fp) ||
        !rs_stack_read(&climb->walk->stack, record + 8, &return_address))
        return rs_climb_join_kernel_chain(climb, record);
    struct site caller;
    if (caller_fp == record || !locate_recorded(climb, return_address, &caller))
        return stop(climb, RS_STACK_NO_UNWIND_DATA);
    /* On arm64 a frame record may be anywhere in its frame. */
    set_frame(climb, climb->arch->has_link_register ? NULL : &caller_sp, &caller_fp);
    return enter_recorded(climb, &caller);
}

/*
 * Python's perf trampolines on x86-64 keep no frame pointer: they pad the stack by one word and call the interpreter.
 * One is recognized by what surrounds it: the same file on both sides, with a return address in just that place.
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
    return rs_stack_read(stack, *sp + 8, &address) && rs_climb_locate_checked(climb, address, caller) &&
           caller->mapping->object == climb->callee && caller->rule.kind == RS_RULE_OFFSETS && !caller->rule.inferred;
}

bool rs_climb_through_jit(struct climb *climb)
{
    struct site caller;
    if (!is_bare_trampoline(climb, &caller))
        return rs_climb_by_frame_pointer(climb);
    uint64_t caller_sp = climb->registers.values[climb->arch->sp] + 16;
    set_frame(climb, &caller_sp, known(climb, climb->arch->fp));
    return enter(climb, &caller, false);
}
