/* SPDX-License-Identifier: MIT */
#include "object/safe_open.h"

#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/file.h"

#define DEPTH_LIMIT 64
#define LINK_LIMIT 40

/* A path being followed by hand. Going up pops a folder that is held open, so it cannot pass the root. */
struct walk {
    int held[DEPTH_LIMIT];
    int root, depth, links;
    char rest[PATH_MAX];
};

static void pop_to(struct walk *walk, int depth)
{
    while (walk->depth > depth)
        rs_file_close(&walk->held[--walk->depth]);
}

/* Puts the target of the link on top of the stack before what is left of the path. */
static int follow_link(struct walk *walk, const char *left)
{
    char path[PATH_MAX];
    if (++walk->links > LINK_LIMIT)
        return -ELOOP;
    ssize_t length = readlinkat(walk->held[walk->depth - 1], "", path, sizeof path);
    if (length < 0)
        return -errno;
    size_t room = sizeof path - (size_t)length;
    if ((size_t)snprintf(path + length, room, "/%s", left) >= room)
        return -ENAMETOOLONG;
    pop_to(walk, path[0] == '/' ? 0 : walk->depth - 1);
    memcpy(walk->rest, path, strlen(path) + 1);
    return 0;
}

static int walk_path(struct walk *walk, unsigned flags)
{
    for (char *left = walk->rest; *left;) {
        char *name = left;
        left += strcspn(left, "/");
        if (*left)
            *left++ = '\0';
        if (!*name || !strcmp(name, "."))
            continue;
        if (!strcmp(name, "..")) {
            pop_to(walk, RS_MAX(walk->depth - 1, 0));
            continue;
        }
        if (walk->depth == DEPTH_LIMIT)
            return -ENAMETOOLONG;
        int fd = openat(walk->depth ? walk->held[walk->depth - 1] : walk->root, name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
        if (fd < 0)
            return -errno;
        walk->held[walk->depth++] = fd;
        struct stat status;
        if (fstat(fd, &status) < 0)
            return -errno;
        bool is_last = !left[strspn(left, "/")];
        if (S_ISLNK(status.st_mode) && !(is_last && flags & RS_OPEN_NO_LINK)) {
            int result = follow_link(walk, left);
            if (result < 0)
                return result;
            left = walk->rest;
        }
    }
    return walk->depth ? 0 : -EISDIR;
}

int rs_resolve_in_root(int root, const char *path, unsigned flags)
{
    struct walk walk = {.root = root};
    bool fits = (size_t)snprintf(walk.rest, sizeof walk.rest, "%s", path) < sizeof walk.rest;
    int result = fits ? walk_path(&walk, flags) : -ENAMETOOLONG;
    int fd = !result && walk.depth > 0 ? walk.held[--walk.depth] : -1;
    pop_to(&walk, 0);
    errno = -result;
    return fd;
}

static int resolve(int root, const char *path, unsigned flags)
{
    int open_flags = O_PATH | O_CLOEXEC | (flags & RS_OPEN_NO_LINK ? O_NOFOLLOW : 0);
    if (root < 0)
        return open(path, open_flags);
    struct open_how how = {.flags = (uint64_t)open_flags, .resolve = RESOLVE_IN_ROOT | RESOLVE_NO_MAGICLINKS};
    int fd = (int)syscall(SYS_openat2, root, path, &how, sizeof how);
    /* Before Linux 5.6, under a seccomp filter, or when a rename somewhere raced with "..". */
    if (fd < 0 && (errno == ENOSYS || errno == EPERM || errno == EAGAIN))
        return rs_resolve_in_root(root, path, flags);
    return fd;
}

static bool is_plain_file(int fd)
{
    struct stat status;
    struct statfs system;
    if (fstat(fd, &status) < 0 || !S_ISREG(status.st_mode) || fstatfs(fd, &system) < 0)
        return false;
    return system.f_type != PROC_SUPER_MAGIC && system.f_type != SYSFS_MAGIC && system.f_type != DEBUGFS_MAGIC &&
           system.f_type != TRACEFS_MAGIC;
}

int rs_safe_open(int root, const char *path, unsigned flags, struct rs_error *error)
{
    int found = resolve(root, path, flags);
    if (found < 0)
        return rs_fail_errno(error, "cannot open %s", path);
    if (!is_plain_file(found)) {
        close(found);
        return rs_fail(error, EINVAL, "%s is not a regular file", path);
    }
    /* Opening through the descriptor leaves no moment in which the path could be swapped. */
    char own_path[48];
    snprintf(own_path, sizeof own_path, "/proc/self/fd/%d", found);
    int fd = open(own_path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    rs_file_close(&found);
    if (fd < 0 && errno == ENOENT && root < 0 && !flags) /* /proc is not mounted */
        return rs_file_open_regular(path, error);
    return fd < 0 ? rs_fail_errno(error, "cannot open %s", path) : fd;
}
