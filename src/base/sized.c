/* SPDX-License-Identifier: MIT */
#include "base/sized.h"

#include <string.h>

static int check_size(size_t size, const char *name, struct rs_error *error)
{
    if (size < sizeof size || size > 64 * RS_KIB)
        return rs_fail(error, EINVAL, "set the size member of struct %s to its sizeof", name);
    return 0;
}

int rs_sized_import(void *ours, size_t our_size, const void *theirs, const char *name, struct rs_error *error)
{
    memset(ours, 0, our_size);
    if (theirs) {
        size_t size = *(const size_t *)theirs;
        if (check_size(size, name, error) < 0)
            return -EINVAL;
        for (size_t at = our_size; at < size; at++)
            if (((const char *)theirs)[at])
                return rs_fail(error, E2BIG, "struct %s sets a member that this release lacks; upgrade ringside", name);
        memcpy(ours, theirs, RS_MIN(size, our_size));
    }
    *(size_t *)ours = our_size;
    return 0;
}

int rs_sized_export(void *theirs, const void *ours, size_t our_size, const char *name, struct rs_error *error)
{
    size_t size = *(size_t *)theirs;
    if (check_size(size, name, error) < 0)
        return -EINVAL;
    memset(theirs, 0, size);
    memcpy(theirs, ours, RS_MIN(size, our_size));
    *(size_t *)theirs = size;
    return 0;
}
