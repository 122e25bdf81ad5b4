/* SPDX-License-Identifier: MIT */
#include "base/vector.h"

#include <sys/mman.h>
#include <unistd.h>

/* With small pages, faults and page walks take a fifth of a large report's time, most of all in a virtual machine. */
static void *prefer_huge_pages(void *block, size_t size)
{
    if (block && size >= 2 * RS_MIB) {
        size_t before = (uintptr_t)block % (size_t)sysconf(_SC_PAGESIZE);
        madvise((char *)block - before, size + before, MADV_HUGEPAGE);
    }
    return block;
}

void *rs_array_new(size_t count, size_t item_size)
{
    return prefer_huge_pages(calloc(count ? count : 1, item_size), count * item_size);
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
    return prefer_huge_pages(grown, bytes);
}
