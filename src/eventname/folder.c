/* SPDX-License-Identifier: MIT */
#include "eventname/folder.h"

#include <dirent.h>

#include "base/buffer.h"

static int compare_names(const void *a, const void *b)
{
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

static int list_path(struct rs_arena *arena, rs_folder_names *names, const char *path, struct rs_error *error)
{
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

int rs_folder_list(struct rs_arena *arena, rs_folder_names *names, struct rs_error *error, const char *path_format, ...)
{
    struct rs_buffer path = {0};
    va_list arguments;
    va_start(arguments, path_format);
    rs_buffer_vprintf(&path, path_format, arguments);
    va_end(arguments);
    int result = path.failed ? rs_fail_memory(error) : list_path(arena, names, rs_buffer_string(&path), error);
    rs_buffer_free(&path);
    return result;
}
