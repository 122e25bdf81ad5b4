/* SPDX-License-Identifier: MIT */
/* Finds the caller of generated code whose frame is being built or torn down, from its instructions. Any thread. */
#ifndef RS_RUNTIME_HOTSPOT_X86_64_H
#define RS_RUNTIME_HOTSPOT_X86_64_H

#include "runtime/hotspot/code_cache.h"
#include "unwind/frame.h"

/* DWARF numbers. */
enum {
    RS_JVM_METHOD_REGISTER = 3, /* at the entry of an interpreted method */
    RS_JVM_FP = 6,
    RS_JVM_SP = 7,
    RS_JVM_BCP_REGISTER = 13, /* the caller's stack pointer at that entry, and then the bytecode pointer */
};

/* The frame ends so many bytes above the stack pointer, with its return address. */
struct rs_jvm_extent {
    uint32_t size;
    bool has_saved_fp; /* just below that; otherwise the register has the caller's value */
    bool is_from_fp;   /* the size is reckoned from the frame pointer instead */
};

/* For any place in an nmethod. */
struct rs_jvm_extent rs_jvm_extent_at(struct rs_jvm_blob *blob, uint64_t pc);
/* For a stub that returns. Otherwise the size is 0. */
struct rs_jvm_extent rs_jvm_extent_in_stub(struct rs_jvm_blob *blob, uint64_t pc, bool exact);

/*
 * Runs code that has no frame, such as an adapter, until it returns or enters a method. `between_conventions`: that
 * method may be interpreted, and so has its caller's stack pointer in a register.
 */
bool rs_jvm_run_to_caller(struct rs_jvm_blob *blob, const struct rs_registers *registers,
                          const struct rs_stack_copy *stack, bool between_conventions, struct rs_native_frame *caller);

#endif
