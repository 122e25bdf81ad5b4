/* SPDX-License-Identifier: MIT */
#include "runtime/hotspot/scopes.h"

#include "unwind/arch.h"

#define MAX_INSTRUCTIONS 512
#define MAX_SLOW_PATH 16
#define MAX_TARGETS 16

/* The first recorded place at or after some address. */
struct place {
    uint64_t pc; /* UINT64_MAX when there is none */
    uint32_t scope;
    uint64_t previous; /* the address of the one before, or 0 */
};

static struct place next_place(const struct rs_jvm_vm *vm, const struct rs_jvm_blob *blob, uint64_t pc)
{
    const struct rs_jvm_layout *layout = &vm->layout;
    struct rs_cursor table = blob->pc_descs;
    uint64_t size = RS_MAX(layout->pc_desc.size, 8), low = 0, high = rs_cursor_left(&table) / size;
    struct place found = {UINT64_MAX};
    while (low < high) {
        uint64_t middle = low + (high - low) / 2;
        /* The table begins with an offset of -1. */
        int32_t offset = (int32_t)rs_jvm_field(&table, middle * size + layout->pc_desc.pc, 4);
        if (offset < 0 || blob->code_start + (uint64_t)offset < pc) {
            low = middle + 1;
            found.previous = offset < 0 ? 0 : blob->code_start + (uint64_t)offset;
        } else {
            high = middle;
            found.pc = blob->code_start + (uint64_t)offset;
            found.scope = (uint32_t)rs_jvm_field(&table, middle * size + layout->pc_desc.scope, 4);
        }
    }
    return found;
}

uint32_t rs_jvm_scope_at(const struct rs_jvm_vm *vm, const struct rs_jvm_blob *blob, uint64_t pc)
{
    struct place place = next_place(vm, blob, pc);
    return place.pc == pc ? place.scope : 0;
}

bool rs_jvm_may_be_instruction(const struct rs_jvm_vm *vm, struct rs_jvm_blob *blob, uint64_t pc)
{
    uint64_t at = RS_MAX(next_place(vm, blob, pc + 1).previous, blob->prologue_end);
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
    struct place place = next_place(vm, blob, pc + 1);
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
uint32_t rs_jvm_scope_ahead(const struct rs_jvm_vm *vm, struct rs_jvm_blob *blob, uint64_t pc)
{
    uint64_t jumped_to[MAX_TARGETS], loop_exit = 0;
    size_t jump_count = 0;
    struct place place = next_place(vm, blob, pc);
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
            if (jump_count == MAX_TARGETS)
                break;
            jumped_to[jump_count++] = pc;
            place = next_place(vm, blob, pc + 1);
        } else if (instruction.flow != RS_FLOW_NEXT && instruction.flow != RS_FLOW_CALL) {
            break;
        }
    }
    return 0;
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
