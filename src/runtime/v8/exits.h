/* SPDX-License-Identifier: MIT */
/*
 * Optimized code ends in a row of calls to the deoptimizer, whose places in the source are known. They serve twice. V8
 * deoptimizes a frame that is in a call by making it return to one of them. And Maglev, before V8 14.6, writes no table
 * of positions, so the exits are all that says where its code is, and in which inlined function.
 */
#ifndef RS_RUNTIME_V8_EXITS_H
#define RS_RUNTIME_V8_EXITS_H

#include "runtime/v8/positions.h"

/* One entry for each exit that the code's relocations describe. They begin at the offset `first`. */
struct rs_v8_positions rs_v8_read_exits(struct rs_v8_heap *heap, uint64_t relocations, int32_t first);

/*
 * Gives each instruction the position of the next exit that it can come to: exact for a call or a check, and near for
 * what lies between them. None if the code cannot be read.
 */
struct rs_v8_positions rs_v8_maglev_positions(struct rs_v8_heap *heap, struct rs_code_range code,
                                              const struct rs_v8_positions *exits);

#endif
