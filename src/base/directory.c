/* SPDX-License-Identifier: MIT */
#include "base/directory.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

int rs_make_directories(const char *path, struct rs_error *error)
{
    char partial[PATH_MAX];
    size_t length = strlen(path);
    if (!length || length >= sizeof partial)
        return rs_fail(error, EINVAL, "the directory's name is %s", length ? "too long" : "empty");
    for (size_t end = 1; end <= length; end++) {
        if (path[end] && path[end] != '/')
            continue;
        snprintf(partial, sizeof partial, "%.*s", (int)end, path);
        if (access(partial, F_OK) < 0 && mkdir(partial, 0700) < 0 && errno != EEXIST)
            return rs_fail_errno(error, "cannot create %s", partial);
    }
    return 0;
}
