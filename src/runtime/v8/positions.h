/* SPDX-License-Identifier: MIT */
/* V8's tables from offsets in bytecode or machine code to places in the source. */
#ifndef RS_RUNTIME_V8_POSITIONS_H
#define RS_RUNTIME_V8_POSITIONS_H

#include "runtime/v8/heap.h"

#define RS_V8_NOT_INLINED (-1)
#define RS_V8_NO_POSITION (-1)

struct rs_v8_position {
    int32_t offset;   /* it holds from here to the next entry */
    int32_t source;   /* in the script of the function that `inlining` names */
    int32_t inlining; /* an index among the code's inlined calls */
};

#define RS_V8_NOWHERE ((struct rs_v8_position){0, RS_V8_NO_POSITION, RS_V8_NOT_INLINED})

/* The entries are in the heap's arena, in order of offset. */
struct rs_v8_positions {
    const struct rs_v8_position *entries;
    size_t count;
};

/* From V8's SourcePosition. */
struct rs_v8_position rs_v8_unpack_position(uint64_t packed);

/* False, with no entries, unless `table` is a sound table. */
bool rs_v8_read_positions(struct rs_v8_heap *heap, uint64_t table, struct rs_v8_positions *positions);
/* Those of a bytecode array, which V8 may not have collected. */
struct rs_v8_positions rs_v8_bytecode_positions(struct rs_v8_heap *heap, const struct rs_v8_object *bytecode);
/* Those of baseline code, whose `table` has the length of the machine code for each of the bytecodes. */
struct rs_v8_positions rs_v8_baseline_positions(struct rs_v8_heap *heap, uint64_t table, uint64_t bytecode,
                                                const struct rs_v8_positions *of_bytecode);

struct rs_v8_position rs_v8_position_at(const struct rs_v8_positions *positions, int32_t offset);

#endif
