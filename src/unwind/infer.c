/* SPDX-License-Identifier: MIT */
#include "unwind/infer.h"

#define MAX_INSTRUCTIONS 1024
#define MAX_PENDING 32
#define MAX_TARGETS 128
#define MAX_ENTRY_CODE 256
#define MAX_FRAME_SIZE (1 << 28)

/* An address, relative to a register's value at the start of the search. */
struct location {
    enum {
        UNKNOWN,
        FROM_SP,
        FROM_FP,
    } base;
    int64_t distance;
};

/* Where a register's value came from. */
struct origin {
    enum {
        ORIGINAL,
        OVERWRITTEN,
        LOADED,
    } kind;
    struct location slot;
};

struct tracked_register {
    struct origin now, when_saved;
    struct location saved_at; /* if the path itself saved it */
};

/* A value that was pushed or popped: its register as rs_instruction has it, and the slot that it first came from. */
struct carrier {
    uint8_t moved;
    struct location at, from;
};

struct path {
    uint64_t offset;
    struct location sp, fp_points_at, last_call, highest_push;
    struct tracked_register fp, return_address;
    struct carrier popped, pushed;
    unsigned pop_count;
};

struct search {
    const struct rs_arch *arch;
    struct rs_code *code;
    bool crosses_calls, needs_alignment;
    unsigned budget;
    /* What the paths showed, should none of them show all. */
    bool has_no_record; /* the frame pointer is still, or is again, some caller's */
    bool has_prologue;
    struct path after_prologue;
    struct path pending[MAX_PENDING];
    uint64_t targets[MAX_TARGETS];
    size_t pending_count, target_count;
};

static struct location moved(struct location location, int64_t distance)
{
    return (struct location){location.base, location.distance + distance};
}

static void transfer(struct tracked_register *tracked, enum rs_transfer direction, struct location slot)
{
    if (direction == RS_TRANSFER_SAVE) {
        tracked->saved_at = slot;
        tracked->when_saved = tracked->now;
    } else if (direction == RS_TRANSFER_LOAD) {
        bool was_saved =
            slot.base && slot.base == tracked->saved_at.base && slot.distance == tracked->saved_at.distance;
        tracked->now = was_saved ? tracked->when_saved : (struct origin){LOADED, slot};
    }
}

/* Code that adds or drops stack arguments moves its return address: through a register, or by pushing a copy. */
static void carry(struct path *path, const struct rs_instruction *instruction)
{
    if (instruction->sp_lost || instruction->sp_from_fp)
        path->pushed = (struct carrier){0};
    if (instruction->fp)
        return;
    if (instruction->pops && !path->pop_count++)
        path->popped = (struct carrier){instruction->moved, .from = path->sp};
    if (!instruction->pushes)
        return;
    path->pushed = (struct carrier){instruction->moved, moved(path->sp, -8)};
    if (instruction->pushes_slot)
        path->pushed.from = moved(path->sp, instruction->pushed_slot);
    else if (instruction->moved && instruction->moved == path->popped.moved)
        path->pushed.from = path->popped.from;
}

static void apply(struct path *path, const struct rs_instruction *instruction)
{
    if (instruction->sp_from_fp)
        path->sp = path->fp_points_at;
    if (instruction->sp_lost)
        path->sp.base = UNKNOWN;
    carry(path, instruction);
    transfer(&path->fp, instruction->fp, moved(path->sp, instruction->fp_slot));
    transfer(&path->return_address, instruction->return_address, moved(path->sp, instruction->return_address_slot));
    if (instruction->fp == RS_TRANSFER_LOAD)
        path->fp_points_at = (struct location){path->fp.now.kind == ORIGINAL ? FROM_FP : UNKNOWN};
    path->sp = moved(path->sp, instruction->sp_change);
    if (instruction->pushes &&
        (path->highest_push.base != path->sp.base || path->highest_push.distance < path->sp.distance))
        path->highest_push = path->sp;
    if (instruction->fp_from_sp)
        path->fp_points_at = moved(path->sp, instruction->fp_change);
    if (instruction->flow == RS_FLOW_CALL) {
        path->return_address.now.kind = OVERWRITTEN;
        path->last_call = path->sp;
    }
    path->offset += instruction->length;
}

/* Where a register is, as an offset from the CFA. False unless that place holds it already. */
static bool offset_of(const struct path *path, const struct origin *origin, int32_t *offset)
{
    *offset = 0;
    if (origin->kind != LOADED)
        return origin->kind == ORIGINAL;
    int64_t distance = origin->slot.distance - path->sp.distance;
    *offset = (int32_t)distance;
    return origin->slot.base == path->sp.base && distance < 0 && distance > -MAX_FRAME_SIZE &&
           (origin->slot.base != FROM_SP || origin->slot.distance >= 0) &&
           (origin->slot.base != path->highest_push.base || origin->slot.distance > path->highest_push.distance);
}

static bool conclude_carried(const struct path *path, struct rs_rule *rule)
{
    const struct carrier *pushed = &path->pushed;
    const struct location *slot = &path->return_address.now.slot;
    bool in_slot = pushed->from.base == FROM_SP && pushed->from.distance >= 0 && pushed->from.distance < MAX_FRAME_SIZE;
    bool in_register = pushed->moved && !path->pop_count;
    if ((!in_slot && !in_register) || pushed->at.base != slot->base || pushed->at.distance != slot->distance ||
        path->last_call.base || path->fp.now.kind != ORIGINAL)
        return false;
    rule->kind = RS_RULE_CARRIED;
    rule->carrier = in_slot ? RS_NO_REGISTER : pushed->moved - 1;
    rule->cfa_offset = in_slot ? (int32_t)pushed->from.distance : 0;
    return true;
}

static bool conclude(const struct search *search, const struct path *path, struct rs_rule *rule)
{
    int32_t fp_offset, return_address_offset;
    if (conclude_carried(path, rule))
        return true;
    if (!path->sp.base || path->sp.distance < 0 || path->sp.distance > MAX_FRAME_SIZE ||
        !offset_of(path, &path->fp.now, &fp_offset) ||
        !offset_of(path, &path->return_address.now, &return_address_offset))
        return false;
    /* A call that never returns is followed by some other function, whose return leaves the stack misaligned. */
    if (search->needs_alignment && path->last_call.base == path->sp.base &&
        (path->sp.distance - path->last_call.distance) % 16)
        return false;
    rule->kind = RS_RULE_OFFSETS;
    rule->inferred = true;
    rule->cfa_from_fp = path->sp.base == FROM_FP;
    rule->cfa_offset = (int32_t)path->sp.distance;
    rule->fp_offset = fp_offset;
    rule->return_address_offset = return_address_offset;
    return true;
}

static void add_path(struct search *search, const struct path *path, uint64_t target)
{
    for (size_t i = 0; i < search->target_count; i++)
        if (search->targets[i] == target)
            return;
    if (search->target_count == MAX_TARGETS || search->pending_count == MAX_PENDING)
        return;
    search->targets[search->target_count++] = target;
    search->pending[search->pending_count] = *path;
    search->pending[search->pending_count++].offset = target;
}

/* A function that has yet to make its frame record shows by making it where its return address is. */
static void note_prologue(struct search *search, const struct path *path, const struct rs_instruction *instruction)
{
    if (path->last_call.base || path->fp.now.kind != ORIGINAL ||
        !(instruction->fp_from_sp || instruction->flow == RS_FLOW_LEAVE))
        return;
    search->has_no_record = true;
    if (search->has_prologue || !instruction->fp_from_sp || search->arch->has_link_register)
        return;
    search->has_prologue = true;
    search->after_prologue = *path;
    search->after_prologue.sp = moved(path->fp_points_at, 16);
    search->after_prologue.return_address.now = (struct origin){LOADED, moved(path->fp_points_at, 8)};
}

static bool follow(struct search *search, struct path path, struct rs_rule *rule)
{
    for (; search->budget; search->budget--) {
        struct rs_instruction instruction;
        search->arch->decode(search->code, path.offset, &instruction);
        apply(&path, &instruction);
        note_prologue(search, &path, &instruction);
        if (instruction.flow == RS_FLOW_LEAVE)
            return conclude(search, &path, rule);
        if (instruction.flow == RS_FLOW_BRANCH || instruction.flow == RS_FLOW_JUMP)
            add_path(search, &path, instruction.target);
        if (instruction.flow == RS_FLOW_JUMP || instruction.flow == RS_FLOW_TRAP ||
            instruction.flow == RS_FLOW_UNKNOWN || (instruction.flow == RS_FLOW_CALL && !search->crosses_calls))
            break;
    }
    return false;
}

static bool explore(struct search *search, const struct path *start, struct rs_rule *rule)
{
    search->budget = MAX_INSTRUCTIONS;
    search->pending_count = search->target_count = 0;
    add_path(search, start, start->offset);
    while (search->pending_count)
        if (follow(search, search->pending[--search->pending_count], rule))
            return true;
    return false;
}

bool rs_infer_rule(const struct rs_arch *arch, struct rs_code *code, uint64_t offset, bool exact, struct rs_rule *rule)
{
    struct path start = {.offset = offset, .sp = {FROM_SP}, .fp_points_at = {FROM_FP}};
    if (!exact) {
        start.return_address.now.kind = OVERWRITTEN;
        start.last_call = start.sp;
    }
    struct search search = {arch, code, .needs_alignment = !rule->in_go};
    if (explore(&search, &start, rule))
        return true;
    /* Second best, since a call may not return. Only alignment can show that, so Go does without. */
    search.crosses_calls = true;
    if ((search.needs_alignment && explore(&search, &start, rule)) ||
        (search.has_prologue && conclude(&search, &search.after_prologue, rule)))
        return true;
    rule->has_no_record = search.has_no_record;
    return false;
}

bool rs_is_entry_code(const struct rs_arch *arch, struct rs_code *code, uint64_t entry, uint64_t offset)
{
    if (offset - entry > MAX_ENTRY_CODE)
        return false;
    struct rs_instruction instruction;
    for (uint64_t at = entry; at < offset; at += instruction.length) {
        arch->decode(code, at, &instruction);
        if (instruction.flow != RS_FLOW_NEXT && instruction.flow != RS_FLOW_CALL)
            return false;
    }
    return true;
}
