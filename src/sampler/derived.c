/* SPDX-License-Identifier: MIT */
/*
 * An allocator's own versions of these would free a block unseen. Like the C library's, they call whichever realloc and
 * free the loader has chosen.
 */
#include <errno.h>
#include <stdlib.h>

#include "sampler/sampler.h"

RS_INTERPOSE(void *, rs_reallocarray, "reallocarray", (void *old, size_t count, size_t size))
{
    size_t bytes;
    if (!__builtin_mul_overflow(count, size, &bytes))
        return realloc(old, bytes);
    errno = ENOMEM;
    return NULL;
}

RS_INTERPOSE(void, rs_free_sized, "free_sized", (void *block, size_t size RS_UNUSED))
{
    free(block);
}

RS_INTERPOSE(void, rs_free_aligned_sized, "free_aligned_sized",
             (void *block, size_t alignment RS_UNUSED, size_t size RS_UNUSED))
{
    free(block);
}
