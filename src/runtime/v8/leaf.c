/* SPDX-License-Identifier: MIT */
#include "runtime/v8/leaf.h"

#include "unwind/arch.h"

#define MAX_INSTRUCTIONS 768
#define MAX_PATHS 48
#define MAX_PROLOGUE 16
#define MAX_DEPTH 4096

struct path {
    uint64_t offset;
    int64_t sp; /* from its value at the start */
    bool sp_lost, has_saved_fp;
    struct rs_v8_leaf popped; /* the first register to be popped, and from where */
    bool has_pushed;          /* the top of the stack is a copy, from `pushed` */
    int64_t pushed_at;
    struct rs_v8_leaf pushed;
    struct rs_v8_leaf below_fp; /* what was on top when the frame pointer was saved */
};

struct search {
    struct rs_code *code;
    unsigned budget;
    struct path paths[MAX_PATHS];
    size_t count;
    struct rs_v8_leaf fallback;
};

static struct rs_v8_leaf in_slot(const struct path *path, int64_t distance)
{
    int64_t slot = path->sp + distance;
    bool is_known = !path->sp_lost && slot >= 0 && slot < MAX_DEPTH;
    return (struct rs_v8_leaf){RS_V8_LEAF_FRAMELESS, 0, is_known ? (int16_t)slot : RS_V8_NO_SLOT};
}

static struct rs_v8_leaf top_of_stack(const struct path *path)
{
    return path->has_pushed && path->pushed_at == path->sp ? path->pushed : in_slot(path, 0);
}

static struct rs_v8_leaf source_of_push(const struct path *path, const struct rs_instruction *instruction)
{
    if (instruction->pushes_slot)
        return in_slot(path, instruction->pushed_slot);
    if (instruction->moved && instruction->moved == path->popped.carrier)
        return (struct rs_v8_leaf){RS_V8_LEAF_FRAMELESS, 0, path->popped.slot};
    return (struct rs_v8_leaf){RS_V8_LEAF_FRAMELESS, instruction->moved, RS_V8_NO_SLOT};
}

static void apply(struct path *path, const struct rs_instruction *instruction)
{
    path->sp_lost |= instruction->sp_lost;
    path->has_pushed &= !instruction->sp_lost;
    if (instruction->fp == RS_TRANSFER_SAVE) {
        path->has_saved_fp = true;
        path->below_fp = top_of_stack(path);
    } else if (instruction->pops && !path->popped.carrier) {
        path->popped = (struct rs_v8_leaf){.carrier = instruction->moved, .slot = in_slot(path, 0).slot};
    } else if (instruction->pushes) {
        path->pushed = source_of_push(path, instruction);
        path->pushed_at = path->sp + instruction->sp_change;
        path->has_pushed = true;
    }
    path->sp += instruction->sp_change;
    path->offset += instruction->length;
}

static void add_path(struct search *search, const struct path *path, uint64_t target)
{
    for (size_t i = 0; i < search->count; i++)
        if (search->paths[i].offset == target)
            return;
    if (search->count == MAX_PATHS)
        return;
    search->paths[search->count] = *path;
    search->paths[search->count++].offset = target;
}

static bool needs_frame(struct rs_code *code, uint64_t offset, const struct rs_instruction *instruction)
{
    /* mov (%rbp), %rbp: a tail call drops its frame so, and then adds to the stack pointer. */
    static const uint8_t unlink[] = {0x48, 0x8b, 0x6d, 0x00};
    return instruction->sp_from_fp || instruction->fp == RS_TRANSFER_LOAD || instruction->flow == RS_FLOW_CALL ||
           (instruction->length == sizeof unlink && rs_code_matches(code, offset, unlink, sizeof unlink));
}

/* Follows one way until it shows the answer, or ends. */
static bool follow(struct search *search, struct path path, struct rs_v8_leaf *leaf)
{
    for (; search->budget; search->budget--) {
        struct rs_instruction instruction;
        rs_x86_64_decode(search->code, path.offset, &instruction);
        if (!instruction.length || instruction.flow == RS_FLOW_TRAP)
            return false;
        if (instruction.fp_from_sp)
            *leaf = path.has_saved_fp ? path.below_fp : in_slot(&path, sizeof(uint64_t));
        else if (needs_frame(search->code, path.offset, &instruction))
            *leaf = (struct rs_v8_leaf){RS_V8_LEAF_FRAMED};
        else if (instruction.returns)
            *leaf = top_of_stack(&path);
        if (leaf->kind)
            return true;
        if (instruction.flow == RS_FLOW_UNKNOWN || instruction.flow == RS_FLOW_LEAVE) {
            if (search->fallback.kind != RS_V8_LEAF_JUMPS)
                search->fallback = top_of_stack(&path);
            search->fallback.kind = RS_V8_LEAF_JUMPS;
            return false;
        }
        apply(&path, &instruction);
        if (instruction.flow != RS_FLOW_NEXT)
            add_path(search, &path, instruction.target);
        if (instruction.flow == RS_FLOW_JUMP)
            return false;
    }
    return false;
}

struct rs_v8_leaf rs_v8_examine_leaf(struct rs_code *code, uint64_t offset)
{
    struct search search = {code, MAX_INSTRUCTIONS, {{offset}}, 1, {RS_V8_LEAF_UNKNOWN}};
    struct rs_v8_leaf leaf = {RS_V8_LEAF_UNKNOWN};
    for (size_t next = 0; next < search.count; next++)
        if (follow(&search, search.paths[next], &leaf))
            return leaf;
    /* What runs this long with no call and no end is the body of a function. */
    if (!search.fallback.kind && search.budget < MAX_INSTRUCTIONS)
        search.fallback.kind = RS_V8_LEAF_FRAMED;
    return search.fallback;
}

uint64_t rs_v8_after_first_call(struct rs_code *code, uint64_t offset)
{
    for (int i = 0; i < MAX_PROLOGUE; i++) {
        struct rs_instruction instruction;
        rs_x86_64_decode(code, offset, &instruction);
        offset += instruction.length;
        if (instruction.flow == RS_FLOW_CALL)
            return offset;
    }
    return 0;
}
