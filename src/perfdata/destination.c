/* SPDX-License-Identifier: MIT */
#include "perfdata/destination.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"

static bool is_trusted(const struct stat *status)
{
    return status->st_uid == geteuid() || status->st_uid == 0;
}

static bool is_stream(const struct stat *status)
{
    return S_ISFIFO(status->st_mode) || S_ISCHR(status->st_mode);
}

/* /dev/stdout and its kin stand for a descriptor, even one that is open on a regular file. */
static bool names_descriptor(const char *path)
{
    return !strcmp(path, "/dev/stdout") || !strncmp(path, "/dev/fd/", 8) || !strncmp(path, "/proc/self/fd/", 14);
}

static int create_file(struct rs_destination *destination, struct rs_error *error)
{
    int fd = destination->fd = rs_new_file_create(&destination->file, destination->name);
    return fd < 0 ? rs_fail(error, -fd, "cannot create %s: %s", destination->name, strerror(-fd)) : 0;
}

static int open_stream(struct rs_destination *destination, struct rs_error *error)
{
    struct stat status;
    destination->is_stream = true;
    destination->fd = open(destination->name, O_WRONLY | O_CLOEXEC | O_NOCTTY);
    if (destination->fd < 0 || fstat(destination->fd, &status) < 0)
        return rs_fail_errno(error, "cannot open %s", destination->name);
    if (!names_descriptor(destination->name) && !(is_stream(&status) && is_trusted(&status)))
        return rs_fail(error, EPERM, "%s changed while it was being opened", destination->name);
    return 0;
}

static int open_path(struct rs_destination *destination, struct rs_error *error)
{
    const char *path = destination->name;
    struct stat link, target;
    destination->owns_fd = true;
    if (!*path)
        return rs_fail(error, ENOENT, "the output file's name is empty");
    if (lstat(path, &link) < 0)
        return errno == ENOENT ? create_file(destination, error) : rs_fail_errno(error, "cannot create %s", path);
    if (names_descriptor(path) ||
        (is_trusted(&link) && stat(path, &target) == 0 && is_stream(&target) && is_trusted(&target)))
        return open_stream(destination, error);
    if (S_ISDIR(link.st_mode))
        return rs_fail(error, EISDIR, "cannot create %s: it is a directory; name a file", path);
    if (!S_ISREG(link.st_mode) && !S_ISLNK(link.st_mode))
        return rs_fail(error, EPERM, "cannot write to %s: it is neither a file nor a pipe of your own", path);
    return create_file(destination, error);
}

int rs_destination_open(struct rs_destination *destination, const struct rs_writer_settings *settings,
                        struct rs_error *error)
{
    const char *path = settings->path;
    bool is_output = path && !strcmp(path, "-");
    *destination = (struct rs_destination){.fd = -1, .keep_old = settings->keep_old};
    destination->name = strdup(is_output ? "standard output" : path ? path : "the output");
    if (!destination->name)
        return rs_fail_memory(error);
    if (path && !is_output) {
        int result = open_path(destination, error);
        if (result < 0)
            return result;
    } else {
        destination->fd = path ? STDOUT_FILENO : settings->fd;
        destination->is_stream = true;
    }
    if (isatty(destination->fd))
        return rs_fail(error, EINVAL, "%s is a terminal; send the recording to a file or a pipe", destination->name);
    return 0;
}

static bool old_path(const struct rs_destination *destination, char path[PATH_MAX])
{
    errno = ENAMETOOLONG;
    return snprintf(path, PATH_MAX, "%s.old", destination->name) < PATH_MAX;
}

int rs_destination_publish(struct rs_destination *destination, struct rs_error *error)
{
    if (destination->is_stream || destination->published)
        return 0;
    const char *name = destination->name;
    int result = rs_new_file_link(&destination->file, destination->fd, name);
    if (result < 0)
        return rs_fail(error, -result, "cannot create %s: %s", name, strerror(-result));

    char old[PATH_MAX];
    struct stat status;
    if (destination->keep_old && lstat(name, &status) == 0 && status.st_size) {
        if (!old_path(destination, old) || rename(name, old) < 0)
            return rs_fail_errno(error, "cannot keep %s as %s.old", name, name);
        destination->kept_old = true;
    }
    if (rs_new_file_publish(&destination->file, name) < 0) {
        result = rs_fail_errno(error, "cannot create %s", name);
        rs_destination_withdraw(destination);
        return result;
    }
    destination->published = true;
    return 0;
}

void rs_destination_withdraw(struct rs_destination *destination)
{
    char old[PATH_MAX];
    if (destination->kept_old && old_path(destination, old))
        rename(old, destination->name);
    else if (destination->published)
        unlink(destination->name);
    destination->kept_old = false;
}

void rs_destination_close(struct rs_destination *destination)
{
    rs_new_file_discard(&destination->file);
    if (destination->owns_fd)
        rs_file_close(&destination->fd);
    free(destination->name);
}
