/* SPDX-License-Identifier: MIT */
#include "capture/retention.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_over_caps(const struct rs_retention *retention)
{
    return (retention->max_files && retention->files.count > retention->max_files) ||
           (retention->max_bytes && retention->bytes > retention->max_bytes);
}

void rs_kept_file_remove(const struct rs_kept_file *file)
{
    struct stat status;
    if (lstat(file->path, &status) == 0 && status.st_dev == file->device && status.st_ino == file->inode &&
        (uint64_t)status.st_size == file->size)
        unlink(file->path);
}

static void remove_oldest(struct rs_retention *retention)
{
    struct rs_kept_file *oldest = retention->files.items;
    if (!retention->defers || !retention->defers(retention->context, oldest))
        rs_kept_file_remove(oldest);
    retention->bytes -= oldest->size;
    free(oldest->path);
    memmove(oldest, oldest + 1, --retention->files.count * sizeof *oldest);
}

int rs_retention_add(struct rs_retention *retention, const char *path, struct rs_error *error)
{
    if (!retention->max_files && !retention->max_bytes)
        return 0;
    struct stat status;
    if (lstat(path, &status) < 0)
        return errno == ENOENT ? 0 : rs_fail_errno(error, "cannot examine %s", path);
    struct rs_kept_file file = {strdup(path), (uint64_t)status.st_size, status.st_dev, status.st_ino};
    if (!file.path || !rs_vector_push(&retention->files, file)) {
        free(file.path);
        return rs_fail_memory(error);
    }
    retention->bytes += file.size;
    while (retention->files.count > 1 && is_over_caps(retention))
        remove_oldest(retention);
    return 0;
}

void rs_retention_free(struct rs_retention *retention)
{
    for (size_t i = 0; i < retention->files.count; i++)
        free(retention->files.items[i].path);
    rs_vector_free(&retention->files);
    retention->bytes = 0;
}
