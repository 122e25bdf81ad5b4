/* SPDX-License-Identifier: MIT */
#include "base/file.h"

#include <ctype.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

int rs_file_open_regular(const char *path, struct rs_error *error)
{
    /* Merely opening a device can act on it, so look first; then look again, in case the path was swapped. */
    struct stat status;
    if (stat(path, &status) < 0)
        return rs_fail_errno(error, "cannot open %s", path);
    if (S_ISREG(status.st_mode)) {
        int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
        if (fd < 0)
            return rs_fail_errno(error, "cannot open %s", path);
        if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode))
            return fd;
        close(fd);
    }
    return rs_fail(error, S_ISDIR(status.st_mode) ? EISDIR : EINVAL, "%s is not a regular file", path);
}

int rs_file_read_all(int fd, size_t limit, struct rs_buffer *contents, struct rs_error *error)
{
    for (size_t total = 0; total <= limit;) {
        size_t chunk = RS_MIN(total + 4 * RS_KIB, RS_MIB);
        char *room = rs_buffer_room(contents, chunk);
        if (!room)
            return rs_fail_memory(error);
        ssize_t got = TEMP_FAILURE_RETRY(read(fd, room, chunk));
        if (got <= 0)
            return got ? rs_fail_errno(error, "cannot read") : 0;
        contents->size += (size_t)got;
        total += (size_t)got;
    }
    return rs_fail(error, EFBIG, "larger than the limit of %zu bytes", limit);
}

int rs_file_load(const char *path, size_t limit, struct rs_buffer *contents, struct rs_error *error)
{
    int fd = rs_file_open_regular(path, error);
    if (fd < 0)
        return fd;
    int result = rs_file_read_all(fd, limit, contents, error);
    close(fd);
    if (result < 0)
        rs_error_prefix(error, "%s", path);
    return result;
}

RS_PRINTF(3, 0) static ssize_t read_text(char *text, size_t size, const char *path_format, va_list arguments)
{
    char path[PATH_MAX];
    text[0] = '\0';
    if ((size_t)vsnprintf(path, sizeof path, path_format, arguments) >= sizeof path)
        return -ENAMETOOLONG;
    int fd = rs_file_open_regular(path, NULL);
    if (fd < 0)
        return fd;
    ssize_t length = rs_file_read_at(fd, text, size - 1, 0);
    close(fd);
    while (length > 0 && isspace((unsigned char)text[length - 1]))
        length--;
    text[RS_MAX(length, 0)] = '\0';
    return length;
}

ssize_t rs_file_read_text(char *text, size_t size, const char *path_format, ...)
{
    va_list arguments;
    va_start(arguments, path_format);
    ssize_t length = read_text(text, size, path_format, arguments);
    va_end(arguments);
    return length;
}

int rs_file_read_number(int64_t *value, const char *path_format, ...)
{
    char text[32], *end;
    va_list arguments;
    va_start(arguments, path_format);
    ssize_t length = read_text(text, sizeof text, path_format, arguments);
    va_end(arguments);
    if (length < 0)
        return (int)length;
    int64_t number = strtoll(text, &end, 10);
    if (end == text || *end)
        return -EINVAL;
    *value = number;
    return 0;
}

ssize_t rs_file_read_at(int fd, void *data, size_t size, uint64_t offset)
{
    size_t done = 0;
    while (done < size) {
        ssize_t got = TEMP_FAILURE_RETRY(pread(fd, (char *)data + done, size - done, (off_t)(offset + done)));
        if (got < 0)
            return rs_negative(-errno);
        if (!got)
            break;
        done += (size_t)got;
    }
    return (ssize_t)done;
}

int rs_file_write_all(int fd, const void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t put = write(fd, (const char *)data + done, size - done);
        if (put >= 0)
            done += (size_t)put;
        else if (errno == EAGAIN) /* an inherited descriptor may be non-blocking */
            poll(&(struct pollfd){.fd = fd, .events = POLLOUT}, 1, -1);
        else if (errno != EINTR)
            return rs_negative(-errno);
    }
    return 0;
}

int rs_make_scratch_folder(char *path, struct rs_error *error)
{
    const char *parent = secure_getenv("TMPDIR");
    parent = parent && *parent ? parent : "/var/tmp";
    snprintf(path, PATH_MAX, "%s/ringside-XXXXXX", parent);
    return mkdtemp(path) ? 0 : rs_fail_errno(error, "cannot make a folder in %s; set TMPDIR to another", parent);
}

void rs_file_close(int *fd)
{
    int saved = errno, closing = *fd;
    /* In this order, a child that is forked meanwhile never finds a number that has become another file's. */
    *fd = -1;
    if (closing >= 0)
        close(closing);
    errno = saved;
}
