/* SPDX-License-Identifier: MIT */
/* One frame of HotSpot's generated code: which methods it stands for, and where its caller is. One thread at a time. */
#ifndef RS_RUNTIME_HOTSPOT_FRAMES_H
#define RS_RUNTIME_HOTSPOT_FRAMES_H

#include "runtime/hotspot/interpreter.h"
#include "runtime/hotspot/scopes.h"
#include "runtime/hotspot/threads.h"

/* Set the VM as for rs_jvm_vm_open, and zero the rest. */
struct rs_jvm {
    struct rs_jvm_vm vm;
    struct rs_jvm_methods methods;
    struct rs_jvm_code_cache code_cache;
    struct rs_jvm_interpreter interpreter;
    struct rs_jvm_threads threads;
    uint64_t return_barrier;
};

/* What a step leaves in its caller's `carried`. */
enum {
    RS_JVM_CALLS_JAVA = 1,
    RS_JVM_DEDUCED = 2,      /* it was found by reading instructions, and not from a whole frame */
    RS_JVM_CALLS_NATIVE = 4, /* it must be a native method */
};

struct rs_jvm_frame {
    bool is_valid; /* it passed its checks. It may still stand for no method, as an epilogue does. */
    size_t count;
    uint32_t numbers[RS_JVM_MAX_INLINED]; /* innermost first */
};

static inline bool rs_jvm_is_generated(const struct rs_jvm *jvm, uint64_t address)
{
    return address >= jvm->vm.low && address < jvm->vm.high;
}

/* For a frame in generated code of a VM that is ready. It never declines. */
enum rs_stepper_result rs_jvm_step(struct rs_jvm *jvm, struct rs_stepper_step *step, struct rs_jvm_frame *frame);

/*
 * For a native frame with a frame record that cannot be found, since /proc gives no frame pointer for a thread that was
 * already waiting. Steps to the native method that the thread is in, or declines.
 */
enum rs_stepper_result rs_jvm_step_to_native_method(struct rs_jvm *jvm, struct rs_stepper_step *step);

/* Frees all that is cached, which is read again as it is needed. */
void rs_jvm_forget(struct rs_jvm *jvm);

#endif
