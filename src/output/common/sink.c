/* SPDX-License-Identifier: MIT */
#include "output/common/sink.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"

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

static int open_temporary(struct rs_sink *sink, struct rs_error *error)
{
    int fd = rs_new_file_create(&sink->file, sink->path);
    sink->replaces = true;
    if (fd >= 0)
        return fd;
    errno = -fd;
    return rs_fail_errno(error, "cannot write %s", sink->path);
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
    if (whole && sink->replaces)
        sink->failure = -rs_new_file_link(&sink->file, sink->fd, sink->path);
    if (sink->owns_fd && close(sink->fd) < 0 && !sink->failure)
        sink->failure = errno;
    sink->owns_fd = false;
    if (whole && !sink->failure && sink->replaces)
        sink->failure = -rs_new_file_publish(&sink->file, sink->path);
    int result = rs_sink_check(sink, error);
    rs_sink_abandon(sink);
    return result;
}

void rs_sink_abandon(struct rs_sink *sink)
{
    if (sink->owns_fd)
        close(sink->fd);
    rs_new_file_discard(&sink->file);
    free(sink->path);
    rs_buffer_free(&sink->buffer);
    *sink = (struct rs_sink){0};
}
