/* SPDX-License-Identifier: MIT */
#include "runtime/hotspot/interpreter.h"

#include "unwind/arch.h"

#define CODE_ALIGNMENT 32
/* From the caller's stack pointer down to the start of the monitors. */
#define FIXED_WORDS 9

/* Adds the stretches of one codelet, which is plain code from start to end. */
static bool scan_codelet(struct rs_jvm_interpreter *interpreter, struct rs_code *code, uint64_t pc, uint64_t end,
                         bool is_entry)
{
    struct rs_jvm_stretch stretch = {pc, .phase = is_entry ? RS_JVM_ENTERING : RS_JVM_RUNNING};
    int64_t filled = 0;
    while (pc < end) {
        struct rs_instruction instruction;
        rs_x86_64_decode(code, pc, &instruction);
        pc = RS_MIN(pc + RS_MAX(instruction.length, 1), end);
        enum rs_jvm_phase next = stretch.phase;
        filled -= next == RS_JVM_FILLING ? instruction.sp_change : 0;
        /* A short jump stays within the epilogue. */
        bool leaves = instruction.length && instruction.flow >= RS_FLOW_JUMP &&
                      !(instruction.flow == RS_FLOW_JUMP && instruction.target - pc < 16);
        if (next == RS_JVM_ENTERING && instruction.fp_from_sp)
            next = RS_JVM_FILLING;
        else if ((next == RS_JVM_FILLING && filled >= 8 * FIXED_WORDS) || (next == RS_JVM_LEAVING && leaves))
            next = RS_JVM_RUNNING;
        else if (next == RS_JVM_RUNNING && instruction.sp_from_fp && instruction.pops)
            next = RS_JVM_LEAVING;
        if (next == stretch.phase && pc < end)
            continue;
        stretch.end = pc;
        if (stretch.phase != RS_JVM_RUNNING && !rs_vector_push(&interpreter->stretches, stretch))
            return false;
        stretch = (struct rs_jvm_stretch){pc, .phase = next};
    }
    return true;
}

static bool scan(const struct rs_jvm_vm *vm, struct rs_jvm_interpreter *interpreter, struct rs_jvm_blob *blob)
{
    const struct rs_jvm_layout *layout = &vm->layout;
    struct rs_cursor codelets = blob->code;
    struct rs_code code;
    rs_jvm_blob_code(blob, &code);
    for (uint64_t at = 0, size; at < rs_cursor_left(&blob->code); at += size) {
        char description[32];
        uint64_t start = blob->code_start + at;
        size = rs_jvm_field(&codelets, at + layout->interpreter.codelet_size, 4);
        if (size < 16 || size > rs_cursor_left(&blob->code) - at ||
            !rs_jvm_read_string(vm, rs_jvm_field(&codelets, at + layout->interpreter.codelet_description, 8),
                                description, sizeof description) ||
            !scan_codelet(interpreter, &code,
                          RS_MAX(start, rs_align_up(start + layout->interpreter.codelet_header_size, CODE_ALIGNMENT)),
                          start + size, strstr(description, "method entry point")))
            return false;
    }
    return interpreter->stretches.count;
}

bool rs_jvm_interpreter_phase(const struct rs_jvm_vm *vm, struct rs_jvm_interpreter *interpreter,
                              struct rs_jvm_blob *blob, uint64_t pc, enum rs_jvm_phase *phase)
{
    if (!interpreter->stretches.count && !scan(vm, interpreter, blob)) {
        interpreter->stretches.count = 0;
        return false;
    }
    size_t low = 0, high = interpreter->stretches.count;
    *phase = RS_JVM_RUNNING;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        const struct rs_jvm_stretch *stretch = &interpreter->stretches.items[middle];
        if (pc >= stretch->end) {
            low = middle + 1;
        } else if (pc < stretch->start) {
            high = middle;
        } else {
            *phase = stretch->phase;
            break;
        }
    }
    return true;
}
