/* SPDX-License-Identifier: MIT */
/* JavaScript functions and their bytecode. All that these give is in the heap's arena. */
#ifndef RS_RUNTIME_V8_FUNCTION_H
#define RS_RUNTIME_V8_FUNCTION_H

#include "runtime/v8/positions.h"
#include "runtime/v8/script.h"

struct rs_v8_function {
    uint64_t fingerprint;
    const char *name;
    const struct rs_v8_script *script;
    int32_t start, end; /* in the script */
};

/* A function that has moved is read again. */
static inline bool rs_v8_same_function(const struct rs_v8_function *a, const struct rs_v8_function *b)
{
    return a->script == b->script && a->start == b->start && a->end == b->end;
}

/* From a SharedFunctionInfo or its wrapper. NULL for anything else, and for a function that has no script. */
const struct rs_v8_function *rs_v8_function_at(struct rs_v8_heap *heap, uint64_t shared);

/* The SharedFunctionInfo of a closure or a feedback vector, or 0. */
uint64_t rs_v8_shared_of(struct rs_v8_heap *heap, uint64_t value);

/* The context in which a closure was made, or 0. */
uint64_t rs_v8_context_of(struct rs_v8_heap *heap, uint64_t closure);

#define RS_V8_LIKELY_SCRIPTS 4

/*
 * Values from a frame that may lead to its function: the closure, then two slots that may have the feedback vector.
 * Closures are often young, and gone by the time they are read; the vector lasts.
 */
struct rs_v8_clues {
    uint64_t values[3];
    uint64_t closure_slot; /* or 0. If the frame is still there, the collector has kept that up to date. */
    const struct rs_v8_script *const *scripts; /* to search if those fail: RS_V8_LIKELY_SCRIPTS, some NULL; or NULL */
};

struct rs_v8_bytecode {
    const struct rs_v8_function *function;
    struct rs_v8_positions positions;
    uint64_t shared;
    struct rs_v8_check checked;
    int32_t size;
};

/* Whether `shared` is a function with that bytecode. */
bool rs_v8_owns_bytecode(struct rs_v8_heap *heap, uint64_t shared, uint64_t bytecode);
/* Bytecode does not point to its function, so the first call for it needs a clue that does. NULL without. */
struct rs_v8_bytecode *rs_v8_bytecode_at(struct rs_v8_heap *heap, uint64_t value, const struct rs_v8_clues *clues);
/* Where a field that may have baseline code or InterpreterData instead has its bytecode; or 0. */
uint64_t rs_v8_unwrap_bytecode(struct rs_v8_heap *heap, uint64_t value);

#endif
