/* SPDX-License-Identifier: MIT */
#include "runtime/hotspot/scopes.h"

#include "unwind/arch.h"

#define MAX_INSTRUCTIONS 512
#define MAX_SLOW_PATH 16
#define MAX_LOOP_TAIL 16
#define MAX_POLL_DISTANCE 48
#define MAX_JUMPS 16

/* An address for which a scope is recorded. */
struct place {
    uint64_t pc;
    uint32_t scope;
    bool ends_loop; /* for place_ahead: it is the poll of a loop that the sample is in */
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
static struct place place_ahead(const struct rs_jvm_vm *vm, struct rs_jvm_blob *blob, uint64_t pc)
{
    uint64_t jumped_to[MAX_JUMPS], loop_exit = 0, start = pc, loop_end = 0;
    size_t jump_count = 0;
    struct place place = next_place(vm, blob, pc, NULL);
    struct rs_code code;
    rs_jvm_blob_code(blob, &code);
    for (unsigned i = 0; i < MAX_INSTRUCTIONS; i++) {
        struct rs_instruction instruction;
        if (place.pc <= pc)
            return (struct place){place.pc, place.scope, place.pc - loop_end <= MAX_POLL_DISTANCE};
        rs_x86_64_decode(&code, pc, &instruction);
        pc += instruction.length;
        if (instruction.flow == RS_FLOW_CALL) {
            loop_end = 0;
        } else if (instruction.flow == RS_FLOW_BRANCH && instruction.target <= start && pc > start) {
            /* C2 moves the poll of a counted loop to just after it. */
            loop_end = pc;
        } else if (instruction.flow == RS_FLOW_BRANCH) {
            uint32_t scope = scope_of_slow_path(vm, blob, instruction.target);
            if (scope)
                return (struct place){pc, scope};
            loop_exit = instruction.target;
        } else if (instruction.flow == RS_FLOW_JUMP) {
            pc = contains(jumped_to, jump_count, instruction.target) ? loop_exit : instruction.target;
            if (jump_count == MAX_JUMPS)
                break;
            jumped_to[jump_count++] = pc;
            place = next_place(vm, blob, pc + 1, NULL);
        } else if (instruction.flow != RS_FLOW_NEXT) {
            break;
        }
    }
    return (struct place){0};
}

/* Whether the code soon goes from `from` back to somewhere after `low` and up to `high`. */
static bool loops_back(struct rs_jvm_blob *blob, uint64_t from, uint64_t low, uint64_t high)
{
    struct rs_code code;
    struct rs_instruction instruction = {0};
    rs_jvm_blob_code(blob, &code);
    for (unsigned i = 0; i < MAX_LOOP_TAIL && instruction.flow <= RS_FLOW_JUMP && instruction.flow != RS_FLOW_CALL;
         i++) {
        rs_x86_64_decode(&code, from, &instruction);
        bool jumps = instruction.flow == RS_FLOW_JUMP;
        if ((jumps || instruction.flow == RS_FLOW_BRANCH) && instruction.target > low && instruction.target <= high)
            return true;
        from = jumps ? instruction.target : from + instruction.length;
    }
    return false;
}

struct level {
    uint32_t scope, method;
};

/* A scope and its callers, innermost first. */
static size_t read_levels(const struct rs_jvm_vm *vm, const struct rs_jvm_blob *blob, uint32_t scope,
                          struct level levels[RS_JVM_MAX_INLINED])
{
    struct rs_cursor stream = blob->scopes;
    size_t count = 0;
    for (; scope && count < RS_JVM_MAX_INLINED; count++) {
        rs_cursor_seek(&stream, levels[count].scope = scope);
        scope = rs_jvm_stream_next(vm, &stream);
        levels[count].method = rs_jvm_stream_next(vm, &stream);
    }
    return count;
}

/* As much of `scope`, from its outermost method inwards, as `other` has too. */
static uint32_t common_scope(struct rs_jvm_vm *vm, struct rs_jvm_methods *methods, const struct rs_jvm_blob *blob,
                             uint32_t scope, uint32_t other)
{
    struct level ours[RS_JVM_MAX_INLINED], theirs[RS_JVM_MAX_INLINED];
    size_t count = read_levels(vm, blob, scope, ours), other_count = read_levels(vm, blob, other, theirs);
    for (; count > 1 && other_count > 1 && ours[count - 2].method == theirs[other_count - 2].method; other_count--)
        count--;
    /* A lambda's class only passes the call on, so its time is its callee's. */
    struct rs_cursor metadata = blob->metadata;
    uint64_t address = count > 1 ? rs_jvm_field(&metadata, 8 * ((uint64_t)ours[count - 1].method - 1), 8) : 0;
    const struct rs_jvm_method *method = address ? rs_jvm_method_at(vm, methods, address, false) : NULL;
    count -= method && strstr(method->name, "$$Lambda.");
    return count ? ours[count - 1].scope : 0;
}

uint32_t rs_jvm_scope_around(struct rs_jvm_vm *vm, struct rs_jvm_methods *methods, struct rs_jvm_blob *blob,
                             uint64_t pc)
{
    struct place behind, next = next_place(vm, blob, pc + 1, &behind);
    /* Then a place stands for all the code since the one before. */
    if (blob->records_everything)
        return next.scope;
    struct place ahead = place_ahead(vm, blob, pc);
    /* In a loop with one place, that is both ahead and behind. */
    if (!ahead.scope || ahead.ends_loop || (ahead.pc > pc && loops_back(blob, ahead.pc, behind.pc, pc)))
        return ahead.scope;
    return common_scope(vm, methods, blob, ahead.scope, behind.scope);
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
