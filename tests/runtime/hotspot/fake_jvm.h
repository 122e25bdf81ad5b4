/* SPDX-License-Identifier: MIT */
/* An image of the memory of a small made-up JVM, and a walk over it. */
#ifndef RS_TESTS_FAKE_JVM_H
#define RS_TESTS_FAKE_JVM_H

#include "runtime/hotspot/hotspot.h"

#define FAKE_BASE UINT64_C(0x7f0000000000)
#define FAKE_STACK UINT64_C(0x7ffc00000000)
#define FAKE_NATIVE UINT64_C(0x400000) /* the VM's own code, which called the call stub */

/* Places in the code of the compiled method, from its start. */
enum {
    AT_PUSH = 7,
    AT_SUB = 8,
    AT_BODY = 12,
    AT_SPILLED = 16,    /* one word has been pushed */
    AT_AFTER_CALL = 25, /* in `inner`, which is inlined */
    AT_POP = 29,
    AT_RETURN = 30,
    AT_DEOPT_HANDLER = 31,
    COMPILED_FRAME_SIZE = 48,
    ORIGINAL_PC_OFFSET = 16,
};

/* Places in the interpreter's method entry. */
enum {
    AT_POPPED_RETURN = 1,
    AT_FILLING = 8,
    AT_RUNNING = 26,
    AT_LEFT = 32, /* just after `leave` */
};

struct fake_method {
    uint64_t address, bytecodes, pool_cache, class_name;
};

struct fake_jvm {
    struct rs_runtime_process process;
    uint32_t version;
    uint64_t symbols[RS_JVM_SYMBOL_COUNT];
    uint8_t image[32 * RS_KIB];
    size_t used;
    bool is_gone;
    uint64_t code_used, segment_map, version_variable, unloaded_classes;
    struct fake_method main, outer, inner, lambda;
    uint64_t call_stub_return, interpreter, adapter, compiled, compile_id, scopes, pc_descs;
    uint64_t oop_map_count; /* 1, of two scopes: as under -XX:+DebugNonSafepoints */

    void *state;
    char names[64][96], report[256], text[1024];
    uint32_t name_count;
    uint64_t stack[64]; /* at FAKE_STACK */
    enum rs_stack_end end;
};

void fake_jvm_init(struct fake_jvm *jvm, uint32_t version);
void fake_jvm_free(struct fake_jvm *jvm);
void fake_put(struct fake_jvm *jvm, uint64_t address, size_t size, uint64_t value);

/* Lays an interpreted frame, which the call stub called, over the stack. Its frame pointer is FAKE_MAIN_FP. */
#define FAKE_MAIN_FP (FAKE_STACK + 8 * 50)
#define FAKE_MAIN_SP (FAKE_STACK + 8 * 40)
void fake_interpreted_frame(struct fake_jvm *jvm, const struct fake_method *method, uint32_t bci);
uint64_t *fake_slot(struct fake_jvm *jvm, uint64_t address);

/* Where native code with no frame pointer returns to, by the thread's note that it left Java at FAKE_MAIN_SP; or 0. */
uint64_t fake_waiting_caller(struct fake_jvm *jvm);

/* The program's frames, innermost first, as "a.B.c:12 a.B.d". The process is read 10 ms after `time`. */
const char *fake_walk(struct fake_jvm *jvm, uint64_t time, const struct rs_registers *registers);

#endif
