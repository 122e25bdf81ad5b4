/* SPDX-License-Identifier: MIT */
#include "runtime/hotspot/scopes.h"

#include "unwind/arch.h"

#define MAX_INSTRUCTIONS 512
#define MAX_SLOW_PATH 16
#define MAX_POLL_DISTANCE 48
#define MAX_LOOP_PLACES 256
#define MAX_JUMPS 16

/* An address for which a scope is recorded. */
struct place {
    uint64_t pc;
    uint32_t scope;
};

/* The first place at or after `pc`, whose address is UINT64_MAX if there is none. `before` may be NULL. */
static struct place next_place(const struct rs_jvm_vm *vm, const struct rs_jvm_blob *blob, uint64_t pc,
                               struct place *before)
{
    const struct rs_jvm_layout *layout = &vm->layout;
    struct rs_cursor table = blob->pc_descs;
    uint64_t size = layout->pc_desc.size, low = 0, high = rs_cursor_left(&table) / size;
    struct place found = {UINT64_MAX}, previous = {0};
    while (low < high) {
        uint64_t middle = low + (high - low) / 2;
        /* The table begins with an offset of -1. */
        int32_t offset = (int32_t)rs_jvm_field(&table, middle * size + layout->pc_desc.pc, 4);
        struct place place = {blob->code_start + (uint64_t)offset,
                              (uint32_t)rs_jvm_field(&table, middle * size + layout->pc_desc.scope, 4)};
        if (offset < 0 || place.pc < pc) {
            low = middle + 1;
            previous = place;
        } else {
            high = middle;
            found = place;
        }
    }
    if (before)
        *before = previous;
    return found;
}

uint32_t rs_jvm_scope_at(const struct rs_jvm_vm *vm, const struct rs_jvm_blob *blob, uint64_t pc)
{
    struct place place = next_place(vm, blob, pc, NULL);
    return place.pc == pc ? place.scope : 0;
}

bool rs_jvm_may_be_instruction(const struct rs_jvm_vm *vm, struct rs_jvm_blob *blob, uint64_t pc)
{
    struct place before;
    next_place(vm, blob, pc + 1, &before);
    uint64_t at = RS_MAX(RS_MAX(before.pc, blob->prologue_end), blob->code_start);
    struct rs_code code;
    if (at >= pc)
        return true;
    rs_jvm_blob_code(blob, &code);
    for (unsigned i = 0; at < pc; i++) {
        struct rs_instruction instruction;
        rs_x86_64_decode(&code, at, &instruction);
        /* C1 leaves half an instruction after a jump to a stub that is to patch it. */
        if (!instruction.length || instruction.flow == RS_FLOW_JUMP || i == MAX_INSTRUCTIONS)
            return true;
        at += instruction.length;
    }
    return at == pc;
}

/* A null, range or type check branches to a few moves and a call into the VM, whose scope is that of the check. */
static uint32_t scope_of_slow_path(const struct rs_jvm_vm *vm, struct rs_jvm_blob *blob, uint64_t pc)
{
    struct place place = next_place(vm, blob, pc + 1, NULL);
    struct rs_code code;
    struct rs_instruction instruction = {0};
    if (place.pc - pc > 8 * MAX_SLOW_PATH)
        return 0;
    rs_jvm_blob_code(blob, &code);
    for (unsigned i = 0; i < MAX_SLOW_PATH && instruction.flow == RS_FLOW_NEXT; i++, pc += instruction.length)
        rs_x86_64_decode(&code, pc, &instruction);
    return instruction.flow == RS_FLOW_CALL && pc == place.pc ? place.scope : 0;
}

static bool contains(const uint64_t *items, size_t count, uint64_t item)
{
    while (count && items[count - 1] != item)
        count--;
    return count;
}

/* The next place by address may be in quite another part of the method, since rare blocks are moved to its end. */
static uint32_t scope_ahead(const struct rs_jvm_vm *vm, struct rs_jvm_blob *blob, uint64_t pc)
{
    uint64_t jumped_to[MAX_JUMPS], loop_exit = 0;
    size_t jump_count = 0;
    struct place place = next_place(vm, blob, pc, NULL);
    struct rs_code code;
    rs_jvm_blob_code(blob, &code);
    for (unsigned i = 0; i < MAX_INSTRUCTIONS; i++) {
        struct rs_instruction instruction;
        if (place.pc <= pc)
            return place.scope;
        rs_x86_64_decode(&code, pc, &instruction);
        pc += instruction.length;
        if (instruction.flow == RS_FLOW_BRANCH) {
            uint32_t scope = scope_of_slow_path(vm, blob, instruction.target);
            if (scope)
                return scope;
            loop_exit = instruction.target;
        } else if (instruction.flow == RS_FLOW_JUMP) {
            pc = contains(jumped_to, jump_count, instruction.target) ? loop_exit : instruction.target;
            if (jump_count == MAX_JUMPS)
                break;
            jumped_to[jump_count++] = pc;
            place = next_place(vm, blob, pc + 1, NULL);
        } else if (instruction.flow != RS_FLOW_NEXT && instruction.flow != RS_FLOW_CALL) {
            break;
        }
    }
    return 0;
}

/* From the target of the first jump that leads back over `pc`, to the end of that jump. Empty if there is none. */
static struct rs_code_range loop_around(const struct rs_jvm_blob *blob, struct rs_code *code, uint64_t pc)
{
    uint64_t end = pc;
    for (unsigned i = 0; i < MAX_INSTRUCTIONS; i++) {
        struct rs_instruction instruction;
        rs_x86_64_decode(code, end, &instruction);
        end += instruction.length;
        if (!instruction.length)
            break;
        if ((instruction.flow == RS_FLOW_BRANCH || instruction.flow == RS_FLOW_JUMP) &&
            instruction.target >= blob->code_start && instruction.target <= pc)
            return (struct rs_code_range){instruction.target, end};
    }
    return (struct rs_code_range){0};
}

/* test %eax, (%reg): the safepoint that a loop has, in the method that it was written in. */
static bool is_poll(struct rs_code *code, uint64_t pc)
{
    uint8_t bytes[3];
    if (!rs_code_copy(code, pc, bytes, sizeof bytes))
        return false;
    const uint8_t *opcode = bytes + (bytes[0] == 0x41);
    return opcode[0] == 0x85 && (opcode[1] & 0xb8) == 0;
}

/* A scope and its callers, innermost first. */
struct levels {
    size_t count;
    struct level {
        uint32_t scope, method, bci;
    } items[RS_JVM_MAX_INLINED];
};

static void read_levels(const struct rs_jvm_vm *vm, const struct rs_jvm_blob *blob, uint32_t scope,
                        struct levels *levels)
{
    struct rs_cursor stream = blob->scopes;
    for (levels->count = 0; scope && levels->count < RS_JVM_MAX_INLINED; levels->count++) {
        struct level *level = &levels->items[levels->count];
        rs_cursor_seek(&stream, level->scope = scope);
        scope = rs_jvm_stream_next(vm, &stream);
        level->method = rs_jvm_stream_next(vm, &stream);
        level->bci = rs_jvm_stream_next(vm, &stream);
    }
}

/* How many methods, from the outermost inwards, both have come to by the same calls. At least 1. */
static size_t common_depth(const struct levels *a, const struct levels *b)
{
    size_t depth = 1;
    for (; depth < RS_MIN(a->count, b->count); depth++) {
        const struct level *ours = &a->items[a->count - depth], *theirs = &b->items[b->count - depth];
        if (ours->bci != theirs->bci || ours[-1].method != theirs[-1].method)
            break;
    }
    return depth;
}

/*
 * The compilers mix the code of inlined methods freely between two places, but not across the bounds of a loop. So this
 * is how many of `levels` hold the whole loop that `pc` is in. One place proves nothing, unless it is the loop's poll.
 */
static size_t depth_of_loop(const struct rs_jvm_vm *vm, struct rs_jvm_blob *blob, uint64_t pc,
                            const struct levels *levels)
{
    struct rs_code code;
    rs_jvm_blob_code(blob, &code);
    struct rs_code_range loop = loop_around(blob, &code, pc);
    if (!loop.end)
        return 1;
    /* C2 moves the poll of a counted loop to just after it. A call's place is where it returns to. */
    struct place after = next_place(vm, blob, loop.end, NULL);
    if (after.pc - loop.end <= MAX_POLL_DISTANCE && is_poll(&code, after.pc))
        loop.end = after.pc + 1;
    struct place place = next_place(vm, blob, loop.start + !is_poll(&code, loop.start), NULL);
    size_t depth = levels->count, evidence = 0;
    for (; place.pc < loop.end && depth > 1; place = next_place(vm, blob, place.pc + 1, NULL)) {
        struct levels other;
        if (evidence > MAX_LOOP_PLACES)
            return 1;
        read_levels(vm, blob, place.scope, &other);
        depth = RS_MIN(depth, common_depth(levels, &other));
        evidence += 1 + is_poll(&code, place.pc);
    }
    return evidence > 1 ? depth : 1;
}

uint32_t rs_jvm_scope_around(struct rs_jvm_vm *vm, struct rs_jvm_methods *methods, struct rs_jvm_blob *blob,
                             uint64_t pc)
{
    /* Then a place stands for all the code since the one before. */
    if (blob->records_everything)
        return next_place(vm, blob, pc + 1, NULL).scope;
    struct levels ahead;
    read_levels(vm, blob, scope_ahead(vm, blob, pc), &ahead);
    if (ahead.count < 2)
        return ahead.count ? ahead.items[0].scope : 0;
    const struct level *level = &ahead.items[ahead.count - depth_of_loop(vm, blob, pc, &ahead)];
    /* A lambda's class only passes the call on, so its time is its callee's. */
    struct rs_cursor metadata = blob->metadata;
    uint64_t address = level > ahead.items ? rs_jvm_field(&metadata, 8 * ((uint64_t)level->method - 1), 8) : 0;
    const struct rs_jvm_method *method = address ? rs_jvm_method_at(vm, methods, address, false) : NULL;
    return (level - (method && strstr(method->name, "$$Lambda.")))->scope;
}

size_t rs_jvm_scope_frames(struct rs_jvm_vm *vm, struct rs_jvm_methods *methods, const struct rs_jvm_blob *blob,
                           uint32_t scope, uint32_t numbers[RS_JVM_MAX_INLINED])
{
    struct rs_cursor stream = blob->scopes, metadata = blob->metadata;
    for (size_t count = 0; count < RS_JVM_MAX_INLINED;) {
        uint64_t address = blob->method;
        uint32_t bci = RS_JVM_NO_BCI;
        if (scope) {
            rs_cursor_seek(&stream, scope);
            scope = rs_jvm_stream_next(vm, &stream);
            address = rs_jvm_field(&metadata, 8 * ((uint64_t)rs_jvm_stream_next(vm, &stream) - 1), 8);
            /* It is stored one higher, since -1 stands for the method's entry. */
            bci = rs_jvm_stream_next(vm, &stream);
            bci -= bci > 0;
        }
        struct rs_jvm_method *method =
            stream.failed || metadata.failed ? NULL : rs_jvm_method_at(vm, methods, address, false);
        if (!method || (bci != RS_JVM_NO_BCI && bci && bci >= method->code_size))
            return 0;
        numbers[count++] = rs_jvm_method_frame(vm, method, bci);
        if (!scope)
            return address == blob->method ? count : 0;
    }
    return 0;
}
