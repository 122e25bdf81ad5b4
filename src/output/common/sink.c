/* SPDX-License-Identifier: MIT */
#include "output/common/sink.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/hash.h"

void rs_sink_over(struct rs_sink *sink, int fd)
{
    *sink = (struct rs_sink){.has_fd = true, .fd = fd};
}

static bool is_stdout(const struct stat *status)
{
    struct stat out;
    return fstat(STDOUT_FILENO, &out) == 0 && out.st_dev == status->st_dev && out.st_ino == status->st_ino;
}

static int open_in_place(const char *path, const struct stat *status, struct rs_error *error)
{
    if (!S_ISCHR(status->st_mode) && !S_ISFIFO(status->st_mode))
        return rs_fail(error, S_ISDIR(status->st_mode) ? EISDIR : EINVAL, "cannot write %s: it is %s", path,
                       S_ISDIR(status->st_mode) ? "a directory" : "not a file");
    int fd = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
    if (fd < 0 && errno == ENXIO && S_ISFIFO(status->st_mode))
        return rs_fail(error, ENXIO, "cannot write %s: it is a FIFO that nothing reads", path);
    return fd < 0 ? rs_fail_errno(error, "cannot write %s", path) : fd;
}

static int folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash + 1 - path) : 0;
}

/* A file with no name leaves nothing behind when we are killed. Naming it later needs /proc. */
static int open_nameless(const char *path)
{
    char folder[PATH_MAX];
    if (snprintf(folder, sizeof folder, "%.*s.", folder_length(path), path) >= PATH_MAX ||
        access("/proc/self/fd", X_OK) < 0)
        return -1;
    return open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600);
}

/* Links `nameless` under a fresh name beside the path, or with -1 creates a file there. The descriptor, or -1. */
static int name_temporary(struct rs_sink *sink, int nameless)
{
    char name[PATH_MAX + 64], link[32];
    snprintf(link, sizeof link, "/proc/self/fd/%d", nameless);
    for (int tries = 0; tries < 100; tries++) {
        snprintf(name, sizeof name, "%.*s.ringside-%" PRIx64, folder_length(sink->path), sink->path,
                 rs_hash_pair(rs_now(), (uint64_t)getpid()));
        int fd = nameless < 0 ? open(name, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0600)
                 : linkat(AT_FDCWD, link, AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0 ? nameless
                                                                                  : -1;
        if (fd < 0 && errno == EEXIST)
            continue;
        if (fd < 0 || (sink->temporary = strdup(name)))
            return fd;
        unlink(name);
        if (fd != nameless)
            close(fd);
        errno = ENOMEM;
        break;
    }
    return -1;
}

static int open_temporary(struct rs_sink *sink, struct rs_error *error)
{
    int fd = open_nameless(sink->path);
    sink->nameless = fd >= 0;
    if (fd < 0)
        fd = name_temporary(sink, -1);
    return fd < 0 ? rs_fail_errno(error, "cannot write %s", sink->path) : fd;
}

int rs_sink_open(struct rs_sink *sink, const char *path, struct rs_error *error)
{
    struct stat status;
    bool exists = path && stat(path, &status) == 0;
    if (path && !exists && (!*path || errno == ENAMETOOLONG)) {
        *sink = (struct rs_sink){0};
        return rs_fail_errno(error, "cannot write '%.200s'", path);
    }
    /* Renaming over /dev/stdout would replace the link itself. */
    if (!path || strcmp(path, "-") == 0 || (exists && is_stdout(&status))) {
        rs_sink_over(sink, STDOUT_FILENO);
        return 0;
    }
    *sink = (struct rs_sink){.path = strdup(path)};
    if (!sink->path)
        return rs_fail_memory(error);
    int fd = exists && !S_ISREG(status.st_mode) ? open_in_place(path, &status, error) : open_temporary(sink, error);
    if (fd < 0) {
        rs_sink_abandon(sink);
        return fd;
    }
    sink->fd = fd;
    sink->has_fd = sink->owns_fd = true;
    return 0;
}

static bool write_through(struct rs_sink *sink, const void *data, size_t size)
{
    if (!sink->failure && sink->buffer.failed)
        sink->failure = ENOMEM;
    if (!sink->failure)
        sink->failure = -rs_file_write_all(sink->fd, data, size);
    return !sink->failure;
}

bool rs_sink_flush(struct rs_sink *sink)
{
    if (!sink->has_fd)
        return !sink->buffer.failed;
    size_t size = sink->buffer.size;
    sink->buffer.size = 0;
    return write_through(sink, sink->buffer.data, size);
}

bool rs_sink_write(struct rs_sink *sink, const void *data, size_t size)
{
    if (sink->has_fd && size >= 16 * RS_KIB)
        return rs_sink_flush(sink) && write_through(sink, data, size);
    rs_buffer_add(&sink->buffer, data, size);
    return rs_sink_spill(sink);
}

int rs_sink_check(const struct rs_sink *sink, struct rs_error *error)
{
    if (sink->buffer.failed)
        return rs_fail_memory(error);
    if (!sink->failure)
        return 0;
    errno = sink->failure;
    return rs_fail_errno(error, "cannot write %s", sink->path ? sink->path : "the output");
}

int rs_sink_close(struct rs_sink *sink, struct rs_error *error)
{
    bool whole = rs_sink_flush(sink);
    if (whole && sink->nameless && name_temporary(sink, sink->fd) < 0)
        sink->failure = errno;
    if (sink->owns_fd && close(sink->fd) < 0 && !sink->failure)
        sink->failure = errno;
    sink->owns_fd = false;
    if (whole && !sink->failure && sink->temporary && rename(sink->temporary, sink->path) < 0)
        sink->failure = errno;
    int result = rs_sink_check(sink, error);
    if (result == 0) {
        free(sink->temporary);
        sink->temporary = NULL;
    }
    rs_sink_abandon(sink);
    return result;
}

void rs_sink_abandon(struct rs_sink *sink)
{
    if (sink->owns_fd)
        close(sink->fd);
    if (sink->temporary)
        unlink(sink->temporary);
    free(sink->temporary);
    free(sink->path);
    rs_buffer_free(&sink->buffer);
    *sink = (struct rs_sink){0};
}
