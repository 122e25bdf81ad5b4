/* SPDX-License-Identifier: MIT */
/* The stretches of the interpreter's code in which the frame pointer is not yet, or no longer, that of the method. */
#ifndef RS_RUNTIME_HOTSPOT_INTERPRETER_H
#define RS_RUNTIME_HOTSPOT_INTERPRETER_H

#include "runtime/hotspot/code_cache.h"

enum rs_jvm_phase {
    RS_JVM_RUNNING,
    RS_JVM_ENTERING, /* the method is in a register, and has no frame */
    RS_JVM_FILLING,  /* its frame has begun */
    RS_JVM_LEAVING,
};

struct rs_jvm_stretch {
    uint64_t start, end;
    enum rs_jvm_phase phase;
};

/* All zeroes is empty. One thread at a time. */
struct rs_jvm_interpreter {
    RS_VECTOR(struct rs_jvm_stretch) stretches; /* by address */
};

/* False when the blob holds no interpreter that is understood, or when out of memory. */
bool rs_jvm_interpreter_phase(const struct rs_jvm_vm *vm, struct rs_jvm_interpreter *interpreter,
                              struct rs_jvm_blob *blob, uint64_t pc, enum rs_jvm_phase *phase);

#endif
