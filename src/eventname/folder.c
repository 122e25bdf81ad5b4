/* SPDX-License-Identifier: MIT */
#include "eventname/folder.h"

#include <dirent.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static int compare_names(const void *a, const void *b)
{
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

int rs_folder_list(struct rs_arena *arena, rs_folder_names *names, struct rs_error *error, const char *path_format, ...)
{
    char path[PATH_MAX];
    va_list arguments;
    va_start(arguments, path_format);
    int length = vsnprintf(path, sizeof path, path_format, arguments);
    va_end(arguments);
    if (length < 0 || (size_t)length >= sizeof path)
        return rs_fail(error, ENAMETOOLONG, "the path %.100s... is too long", path);

    DIR *folder = opendir(path);
    if (!folder)
        return errno == ENOENT || errno == ENOTDIR ? 0 : rs_fail_errno(error, "cannot list %s", path);
    int result = 0;
    while (result == 0) {
        errno = 0;
        const struct dirent *entry = readdir(folder);
        if (!entry) {
            result = errno ? rs_fail_errno(error, "cannot list %s", path) : 0;
            break;
        }
        if (entry->d_name[0] == '.')
            continue;
        const char *name = rs_arena_string(arena, entry->d_name, strlen(entry->d_name));
        if (!name || !rs_vector_push(names, name))
            result = rs_fail_memory(error);
    }
    closedir(folder);
    rs_vector_sort(names, compare_names);
    return result;
}
