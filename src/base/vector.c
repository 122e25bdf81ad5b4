/* SPDX-License-Identifier: MIT */
#include "base/vector.h"

#include <sys/mman.h>
#include <unistd.h>

#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23
#endif

/*
 * For a block that is about to be filled. A table that is read before it is written would otherwise fault twice on each
 * page, and interrupt the other threads each time.
 */
static void *populate(void *block, size_t size)
{
    if (block && size >= 256 * RS_KIB) {
        size_t before = (uintptr_t)block % (size_t)sysconf(_SC_PAGESIZE);
        madvise((char *)block - before, size + before, MADV_POPULATE_WRITE);
    }
    return block;
}

void *rs_array_new(size_t count, size_t item_size)
{
    return populate(calloc(count ? count : 1, item_size), count * item_size);
}

void *rs_vector_grow(void *items, size_t *capacity, size_t count, size_t extra, size_t item_size)
{
    size_t wanted, bytes;
    if (__builtin_add_overflow(count, extra, &wanted))
        return items;
    wanted = RS_MAX(wanted, *capacity + *capacity / 2 + 8);
    if (__builtin_mul_overflow(wanted, item_size, &bytes) || bytes > PTRDIFF_MAX)
        return items;
    void *grown = realloc(items, bytes);
    if (!grown)
        return items;
    *capacity = wanted;
    return wanted == count + extra ? populate(grown, bytes) : grown;
}
