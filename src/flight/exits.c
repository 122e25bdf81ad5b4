/* SPDX-License-Identifier: MIT */
#include "flight/exits.h"

#include "unwind/rule.h"

#define LARGEST_FUNCTION (4 * RS_MIB)

/* A jump that is taken with the frame still in place stays within the function, even if that has a cold part. */
static bool has_frame(const struct rs_arch *arch, struct rs_object *object, uint64_t offset)
{
    struct rs_rule rule = rs_rule_for(arch, object, offset, true);
    return rule.kind == RS_RULE_OFFSETS && (rule.cfa_from_fp || rule.cfa_offset > (arch->has_link_register ? 0 : 8));
}

static void add_exit(struct rs_exits *exits, uint64_t offset)
{
    if (exits->count < RS_MAX_EXITS)
        exits->offsets[exits->count++] = offset;
    else
        exits->complete = false;
}

struct rs_exits rs_find_exits(const struct rs_arch *arch, struct rs_object *object, uint64_t start, uint64_t size)
{
    struct rs_exits exits = {.complete = size && size <= LARGEST_FUNCTION}, tail_calls = {0};
    struct rs_code code;
    struct rs_instruction instruction;
    rs_code_open(&code, object);
    for (uint64_t at = start; at - start < RS_MIN(size, LARGEST_FUNCTION); at += instruction.length) {
        arch->decode(&code, at, &instruction);
        bool jumps = instruction.flow == RS_FLOW_JUMP || instruction.flow == RS_FLOW_LEAVE;
        bool may_leave = instruction.flow == RS_FLOW_UNKNOWN || instruction.flow == RS_FLOW_LEAVE ||
                         ((jumps || instruction.flow == RS_FLOW_BRANCH) && instruction.target - start >= size);
        if (!instruction.length) {
            exits.complete = false;
            break;
        }
        if (instruction.returns) {
            add_exit(&exits, at);
        } else if (may_leave && !has_frame(arch, object, at)) {
            /* The call goes on in another function. A breakpoint here can only show that it was slow already. */
            exits.complete = false;
            if (jumps)
                add_exit(&tail_calls, at);
        }
    }
    for (size_t i = 0; i < tail_calls.count; i++)
        add_exit(&exits, tail_calls.offsets[i]);
    return exits;
}
