/* SPDX-License-Identifier: MIT */
#include "base/new_file.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/hash.h"

#define NAMING_ATTEMPTS 100

static int folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash + 1 - path) : 0;
}

/* Links `fd` under a hidden name beside the path, or with -1 creates a file there. The descriptor or -errno. */
static int name_temporarily(struct rs_new_file *file, int fd, const char *path)
{
    char open_file[32], *name;
    snprintf(open_file, sizeof open_file, "/proc/self/fd/%d", fd);
    int result = -EEXIST;
    for (int attempt = 0; result == -EEXIST && attempt < NAMING_ATTEMPTS; attempt++) {
        if (asprintf(&name, "%.*s.ringside-%016" PRIx64, folder_length(path), path,
                     rs_hash_pair(rs_now(), (uint64_t)getpid())) < 0)
            return -ENOMEM;
        result = fd >= 0 ? linkat(AT_FDCWD, open_file, AT_FDCWD, name, AT_SYMLINK_FOLLOW)
                         : open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
        if (result >= 0) {
            file->temporary = name;
            return fd >= 0 ? fd : result;
        }
        result = rs_negative(-errno);
        free(name);
    }
    return result;
}

int rs_new_file_create(struct rs_new_file *file, const char *path)
{
    /* A file with no name leaves nothing behind if we are killed. Naming it later takes /proc. */
    char folder[PATH_MAX];
    bool may_be_nameless = snprintf(folder, sizeof folder, "%.*s.", folder_length(path), path) < PATH_MAX &&
                           access("/proc/self/fd", X_OK) == 0;
    int fd = may_be_nameless ? open(folder, O_WRONLY | O_TMPFILE | O_CLOEXEC, 0600) : -1;
    return fd >= 0 ? fd : name_temporarily(file, -1, path);
}

int rs_new_file_link(struct rs_new_file *file, int fd, const char *path)
{
    int result = file->temporary ? 0 : name_temporarily(file, fd, path);
    return RS_MIN(result, 0);
}

int rs_new_file_publish(struct rs_new_file *file, const char *path)
{
    if (rename(file->temporary, path) < 0)
        return rs_negative(-errno);
    free(file->temporary);
    file->temporary = NULL;
    return 0;
}

void rs_new_file_discard(struct rs_new_file *file)
{
    if (file->temporary)
        unlink(file->temporary);
    free(file->temporary);
    file->temporary = NULL;
}
