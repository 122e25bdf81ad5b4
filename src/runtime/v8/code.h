/* SPDX-License-Identifier: MIT */
/*
 * Code that V8 has generated, found from an address in it. The function in a frame would not do: it may have moved,
 * and its code may be newer than the frame. All that these give is in the heap's arena.
 */
#ifndef RS_RUNTIME_V8_CODE_H
#define RS_RUNTIME_V8_CODE_H

#include "runtime/v8/function.h"

enum rs_v8_code_kind {
    RS_V8_CODE_OTHER, /* a wrapper, or a copy of the interpreter's entry */
    RS_V8_CODE_REGEXP,
    RS_V8_CODE_BASELINE,
    RS_V8_CODE_OPTIMIZED, /* by Maglev or by TurboFan */
};

struct rs_v8_inlining {
    const struct rs_v8_function *function; /* NULL if it could not be read */
    struct rs_v8_position call;
};

struct rs_v8_code {
    struct rs_code_range range; /* of its instructions */
    uint64_t fingerprint;
    struct rs_v8_check checked;
    bool is_gone;
    bool has_lost_data; /* old versions drop it at deoptimization, and with it the function */
    enum rs_v8_code_kind kind;
    const struct rs_v8_function *function; /* NULL until rs_v8_code_function finds it */
    uint64_t bytecode;                     /* of baseline code */
    struct rs_v8_positions positions;
    bool is_placed_by_exits; /* the positions are exact only at calls and checks */
    const struct rs_v8_inlining *inlinings;
    size_t inlining_count;
    int32_t exits_start; /* see exits.h */
    struct rs_v8_positions exits;
};

static inline bool rs_v8_is_in_exit(const struct rs_v8_code *code, uint64_t address)
{
    return code->exits_start > 0 && address - code->range.start >= (uint64_t)code->exits_start;
}

/* NULL when no code is known there. Nothing below `lowest` is searched. `closure` is the frame's, or 0. */
struct rs_v8_code *rs_v8_code_at(struct rs_v8_heap *heap, uint64_t address, uint64_t lowest, uint64_t closure);

/* The function that baseline or optimized code was compiled from, or NULL. */
const struct rs_v8_function *rs_v8_code_function(struct rs_v8_heap *heap, struct rs_v8_code *code,
                                                 const struct rs_v8_clues *clues);

/* False when the code does not say which inlined calls are under way at the address. */
bool rs_v8_code_position(const struct rs_v8_code *code, uint64_t address, bool exact, struct rs_v8_position *position);

#endif
