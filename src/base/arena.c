/* SPDX-License-Identifier: MIT */
#include "base/arena.h"

#include <stdlib.h>
#include <string.h>

struct rs_arena_block {
    struct rs_arena_block *older;
    size_t size;
    _Alignas(8) char bytes[];
};

static bool add_block(struct rs_arena *arena, size_t needed)
{
    size_t size = RS_MIN(arena->total + RS_KIB, RS_MIB);
    size = RS_MAX(size, needed);
    struct rs_arena_block *block = malloc(sizeof *block + size);
    if (!block)
        return false;
    block->older = arena->newest;
    block->size = size;
    *arena = (struct rs_arena){.newest = block, .total = arena->total + size};
    return true;
}

void *rs_arena_alloc(struct rs_arena *arena, size_t size)
{
    if (size > PTRDIFF_MAX / 2)
        return NULL;
    size = rs_align_up(size, 8);
    if ((!arena->newest || arena->newest->size - arena->used < size) && !add_block(arena, size))
        return NULL;
    void *memory = arena->newest->bytes + arena->used;
    arena->used += size;
    return memory;
}

void *rs_arena_copy(struct rs_arena *arena, const void *data, size_t size)
{
    void *copy = rs_arena_alloc(arena, size);
    return copy && size ? memcpy(copy, data, size) : copy;
}

char *rs_arena_string(struct rs_arena *arena, const char *text, size_t length)
{
    char *copy = rs_arena_alloc(arena, length + 1);
    if (!copy)
        return NULL;
    copy[length] = '\0';
    return length ? memcpy(copy, text, length) : copy;
}

static void free_blocks(struct rs_arena_block *block)
{
    while (block) {
        struct rs_arena_block *older = block->older;
        free(block);
        block = older;
    }
}

void rs_arena_reset(struct rs_arena *arena)
{
    if (!arena->newest)
        return;
    free_blocks(arena->newest->older);
    arena->newest->older = NULL;
    arena->used = 0;
    arena->total = arena->newest->size;
}

void rs_arena_free(struct rs_arena *arena)
{
    free_blocks(arena->newest);
    *arena = (struct rs_arena){0};
}
