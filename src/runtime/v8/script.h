/* SPDX-License-Identifier: MIT */
/* A script's file and lines. V8 finds line ends only when it needs them, so they are counted here, from the source. */
#ifndef RS_RUNTIME_V8_SCRIPT_H
#define RS_RUNTIME_V8_SCRIPT_H

#include "runtime/v8/heap.h"

struct rs_v8_script {
    uint64_t pointer; /* where it was last seen */
    const char *file; /* empty for evaluated code */
    int32_t first_line;
    const uint32_t *line_ends; /* NULL when the source cannot be read */
    size_t line_count;
};

/* In the heap's arena. NULL unless `value` is a script. */
const struct rs_v8_script *rs_v8_script_at(struct rs_v8_heap *heap, uint64_t value);

/* The line of a position in the source, from 1; or 0. */
uint32_t rs_v8_line_of(const struct rs_v8_script *script, int32_t position);

#endif
