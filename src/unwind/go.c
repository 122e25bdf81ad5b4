/* SPDX-License-Identifier: MIT */
#include "unwind/go.h"

#include "object/go/table.h"
#include "object/object.h"

#define PROLOGUE_LIMIT 8
#define LITERAL_LIMIT 8
#define FRAME_LIMIT (1 << 30)

static bool is_runtime_function(const struct rs_go_function *function, const char *name)
{
    return function->flags & RS_GO_ASSEMBLY && !strncmp(function->name, "runtime.", 8) &&
           !strcmp(function->name + 8, name);
}

/*
 * mcall and morestack begin the scheduler's stack. The frame pointer may still lead to the goroutine that called them,
 * but that may be running on another thread by now, or have a new stack.
 */
static bool is_root(const struct rs_go_function *function)
{
    if (function->flags & RS_GO_TOP_FRAME)
        return !is_runtime_function(function, "sigtramp");
    return is_runtime_function(function, "mcall") || is_runtime_function(function, "morestack");
}

/* Whether the instruction at `offset` is after the prologue that sets the frame pointer, and before the epilogue. */
static bool has_own_record(const struct rs_arch *arch, struct rs_code *code, uint64_t start, uint64_t offset)
{
    struct rs_instruction instruction, next;
    arch->decode(code, offset, &instruction);
    arch->decode(code, offset + instruction.length, &next);
    if (instruction.sp_change > 0 && next.returns)
        return false;
    for (unsigned count = 0; count < PROLOGUE_LIMIT && start < offset; count++, start += instruction.length) {
        arch->decode(code, start, &instruction);
        if (instruction.fp_from_sp)
            return true;
    }
    return start < offset;
}

/* The stack pointer may be on another stack than the function's frame, so that only the frame pointer leads on. */
static bool may_have_switched(const struct rs_arch *arch, struct rs_code *code, const struct rs_go_function *function,
                              uint64_t start, uint64_t offset, uint32_t frame_size)
{
    if (!(function->flags & RS_GO_WRITES_SP) || offset == start)
        return false;
    if (!function->largest_frame)
        return !arch->has_link_register;
    return frame_size && has_own_record(arch, code, start, offset);
}

/* In clone the parent returns at once, and all that follows its return is the child's. */
static bool is_past_return(const struct rs_arch *arch, struct rs_code *code, uint64_t start, uint64_t offset)
{
    struct rs_instruction instruction = {.length = 1};
    for (; start < offset && instruction.length && !instruction.returns; start += instruction.length)
        arch->decode(code, start, &instruction);
    return instruction.returns;
}

bool rs_go_rule(const struct rs_arch *arch, struct rs_object *object, uint64_t offset, bool exact, struct rs_rule *rule)
{
    struct rs_go_table *table = rs_frame_table_go(rs_object_frames(object)->table);
    struct rs_go_function function;
    uint64_t address;
    uint32_t size;
    if (!table || !rs_object_address_of(object, offset - !exact, &address) ||
        !rs_go_find_function(table, address, &function) || !rs_go_frame_size(table, &function, address, &size) ||
        size > FRAME_LIMIT)
        return false;
    *rule = (struct rs_rule){.kind = RS_RULE_OFFSETS, .in_go = true, .go_role = RS_GO_PLAIN};
    if (arch->has_link_register) {
        rule->cfa_offset = (int32_t)size;
        rule->return_address_offset = -(int32_t)size;
    } else {
        rule->cfa_offset = (int32_t)size + 8;
        rule->return_address_offset = -8;
        /* At a call, compiled code has its frame record. Elsewhere, the step sees whether there is one. */
        rule->fp_offset = !exact && size && !(function.flags & RS_GO_ASSEMBLY) ? -FRAME_RECORD_SIZE : 0;
    }

    struct rs_code code;
    uint64_t start = offset - !exact - (address - function.start);
    rs_code_open(&code, object);
    /* The kernel has a handler return to the start of sigreturn, and so seemingly into the function before. */
    if (arch->is_signal_trampoline(&code, offset)) {
        *rule = (struct rs_rule){.kind = RS_RULE_SIGNAL, .not_called = true};
    } else if (is_root(&function)) {
        rule->kind = RS_RULE_ROOT;
    } else if (is_runtime_function(&function, "clone")) {
        rule->kind = is_past_return(arch, &code, start, offset) ? RS_RULE_ROOT : RS_RULE_OFFSETS;
        rule->follows_clone = exact;
    } else if (may_have_switched(arch, &code, &function, start, offset, size)) {
        rule->kind = RS_RULE_NO_DATA;
        rule->go_role = function.largest_frame ? RS_GO_PLAIN : RS_GO_BORROWS_RECORD;
    } else if (!arch->has_link_register && is_runtime_function(&function, "asyncPreempt")) {
        rule->go_role = RS_GO_PREEMPTS;
    }
    return true;
}

bool rs_go_leave_preemption(struct climb *climb, uint64_t cfa, struct site *interrupted)
{
    const struct rs_stack_copy *stack = &climb->walk->stack;
    const uint64_t *fp = known(climb, climb->arch->fp);
    uint64_t address, saved_fp;
    if (climb->here.rule.fp_offset)
        fp = rs_stack_read(stack, cfa - FRAME_RECORD_SIZE, &saved_fp) ? &saved_fp : NULL;
    if (!rs_stack_read(stack, cfa - 8, &address) || !locate(climb, address, true, interrupted))
        return false;
    set_frame(climb, &cfa, fp);
    return true;
}

/* The address of the frame that the current one called, or 0. */
static uint64_t callee_address(const struct rs_stack_walk *walk)
{
    for (size_t at = walk->count ? walk->count - 1 : 0; at--;)
        if (!rs_chain_is_marker(walk->callers[at]))
            return walk->callers[at];
    return walk->count ? walk->sampled.pc : 0;
}

/* What systemstack runs is a function literal of its caller. That has the caller's name, and comes soon after it. */
static bool find_literal_parent(const struct climb *climb, const struct rs_mapping *mapping, uint64_t *offset)
{
    struct rs_go_table *table = rs_frame_table_go(rs_object_frames(mapping->object)->table);
    struct rs_go_function literal, parent;
    uint64_t address = callee_address(climb->walk);
    if (!table || address - mapping->start >= mapping->end - mapping->start ||
        !rs_object_address_of(mapping->object, rs_mapping_offset(mapping, address), &address) ||
        !rs_go_find_function(table, address, &literal))
        return false;
    const char *suffix = strrchr(literal.name, '.');
    if (!suffix || strncmp(suffix, ".func", 5) != 0)
        return false;
    size_t length = (size_t)(suffix - literal.name);
    for (uint32_t back = 1; back <= RS_MIN(literal.index, LITERAL_LIMIT); back++)
        if (rs_go_function_at(table, literal.index - back, &parent) && !strncmp(parent.name, literal.name, length) &&
            !parent.name[length])
            return rs_object_offset_of(mapping->object, parent.start, offset);
    return false;
}

bool rs_go_enter_record_owner(struct climb *climb, const struct site *site)
{
    uint64_t offset = rs_mapping_offset(site->mapping, site->address), target;
    struct rs_code code;
    struct site owner;
    rs_code_open(&code, site->mapping->object);
    bool is_known = site->rule.in_go && (climb->arch->call_before(&code, offset, &target) == RS_CALL_DIRECT ||
                                         find_literal_parent(climb, site->mapping, &target));
    /* Where in the function it is cannot be known, so it is named by its entry. */
    if (is_known && locate(climb, site->address + (target - offset), true, &owner))
        return enter(climb, &owner, true);
    if (rs_chain_proven_count(climb->walk->callers, climb->walk->count) == climb->walk->count)
        mark_inferred(climb);
    return true;
}
