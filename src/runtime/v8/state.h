/* SPDX-License-Identifier: MIT */
/* V8 in one process, and what the files of this folder that see a stack have in common. */
#ifndef RS_RUNTIME_V8_STATE_H
#define RS_RUNTIME_V8_STATE_H

#include "runtime/v8/builtins.h"
#include "runtime/v8/code.h"

/* Slots of a frame, from its frame pointer. */
enum {
    RS_V8_FRAME_CONTEXT = -8, /* a small number instead, the frame's type, unless it is a function's */
    RS_V8_FRAME_CLOSURE = -16,
    RS_V8_FRAME_BYTECODE = -32,
    RS_V8_FRAME_OFFSET = -40, /* in the bytecode; baseline code keeps its feedback here */
    RS_V8_FRAME_FEEDBACK = -48,
};

/* What a step leaves in its caller's `carried`, about the frame that it stepped from. */
enum {
    RS_V8_HAD_NO_FRAME = 1,
    RS_V8_SKIPPED_CALLER = 2, /* nor was its return address found, so the step was from its caller's frame */
};

struct rs_v8 {
    struct rs_runtime_process *process;
    struct rs_v8_layout layout;
    struct rs_v8_builtins builtins;
    struct rs_v8_builtin_accessors accessors; /* zeroed once they have been tried */
    struct rs_v8_heap heap;

    /* These last as long as what the heap knows. */
    const struct rs_v8_script *scripts[RS_V8_LIKELY_SCRIPTS]; /* those of the latest frames */
    struct rs_map facts;                                      /* see rs_v8_fact */
    struct rs_map numbers;                                    /* of frames, by function and position */
};

/* Where a frame's code is. */
struct rs_v8_place {
    enum {
        RS_V8_NATIVE,
        RS_V8_BUILTIN,
        RS_V8_GENERATED,
        RS_V8_WASM,
        RS_V8_UNKNOWN, /* anonymous memory with no code of V8's, or none any more */
    } kind;
    const struct rs_v8_builtin *builtin; /* NULL if the file does not list them */
    uint64_t file_address;               /* of a builtin */
    struct rs_v8_code *code;             /* if generated */
};

enum rs_v8_fact {
    RS_V8_FACT_LEAF,
    RS_V8_FACT_FOLLOWS_CALL,
    RS_V8_FACT_LACKS_UNWIND_DATA,
    RS_V8_FACT_COPIES_BUILTINS,
    RS_V8_FACT_INTERPRETS,
};

/* place.c */

/* A fact about an address, while `code`, which may be NULL, is there. It is 0 at first. NULL when out of memory. */
uint64_t *rs_v8_fact(struct rs_v8 *v8, enum rs_v8_fact fact, uint64_t address, const struct rs_v8_code *code);
/* 0 unless the copy has the slot. */
uint64_t rs_v8_slot(const struct rs_stack_copy *stack, const struct rs_native_frame *frame, int slot);
/* `mapping` may be NULL. */
struct rs_v8_place rs_v8_place_of(struct rs_v8 *v8, const struct rs_mapping *mapping, const struct rs_stack_copy *stack,
                                  const struct rs_native_frame *frame);

/* step.c */
bool rs_v8_follows_call(struct rs_v8 *v8, const struct rs_v8_place *place, uint64_t address);

/* step.c and frames.c: the operations of those names. */
enum rs_stepper_result rs_v8_step(void *state, struct rs_stepper_step *step);
void rs_v8_finish(void *state, struct rs_runtime_stack *stack);

#endif
