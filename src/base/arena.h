/* SPDX-License-Identifier: MIT */
/* Many small allocations that never move and are freed together. All zeroes is empty. One thread at a time. */
#ifndef RS_BASE_ARENA_H
#define RS_BASE_ARENA_H

#include "base/util.h"

struct rs_arena {
    struct rs_arena_block *newest;
    size_t used;  /* bytes handed out of the newest block */
    size_t total; /* bytes held in all blocks */
};

/* Uninitialized and 8-byte aligned. These return NULL when out of memory. */
void *rs_arena_alloc(struct rs_arena *arena, size_t size);
void *rs_arena_copy(struct rs_arena *arena, const void *data, size_t size);
/* Adds the terminating NUL. */
char *rs_arena_string(struct rs_arena *arena, const char *text, size_t length);

/* Ends every allocation, but keeps the newest block for reuse. */
void rs_arena_reset(struct rs_arena *arena);
void rs_arena_free(struct rs_arena *arena);

#endif
