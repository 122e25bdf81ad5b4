/* SPDX-License-Identifier: MIT */
#include "base/vector.h"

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
    return grown;
}
