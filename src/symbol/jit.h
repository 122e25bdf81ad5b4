/* SPDX-License-Identifier: MIT */
/* Names for one process's JIT code, kept up to date with its files. For symbol/ only; one thread at a time. */
#ifndef RS_SYMBOL_JIT_H
#define RS_SYMBOL_JIT_H

#include "base/buffer.h"
#include "symbol/jit_code.h"

/* All zeroes at first, but for `clock_is_monotonic` in the dump's reader. */
struct rs_jit_names {
    unsigned version; /* of the files, when they were last read */
    struct rs_jit_code dump, map;
    struct rs_jitdump_reader dump_reader;
    struct rs_perf_map_reader map_reader;
    char *problem;
};

/* The jitdump has times and lines, so the map serves only for addresses that it lacks. False: out of memory. */
bool rs_jit_history(struct rs_jit_names *jit, struct rs_object *object, uint64_t address, rs_code_history *history);
void rs_jit_describe_code(const struct rs_jit_names *jit, uint32_t epoch, uint64_t address, struct rs_answer *answer);
/* Adds what is wrong to `text`, if anything is. */
void rs_jit_problem(const struct rs_jit_names *jit, struct rs_object *object, struct rs_buffer *text);
void rs_jit_names_free(struct rs_jit_names *jit);

#endif
