/* SPDX-License-Identifier: MIT */
#include "flight/folder.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/directory.h"
#include "base/file.h"
#include "base/fnv.h"
#include "base/fork.h"

#define PREFIX "flight-"
#define DRAFT_NAME ".flight-draft"
#define MARK_DIGITS 6
#define TIME_FOR_PARENT_TO_END (3 * RS_SECOND)

/*
 * A name ends with a hash of the rest of it and of the directory. That is how a recorder knows its predecessors' files
 * from any that a person copied, renamed or named alike, and keeps no list that could go stale.
 */
static void write_mark(const struct rs_folder *folder, const char *stem, size_t length, const char *extension,
                       char mark[MARK_DIGITS + 1])
{
    uint64_t hash = rs_fnv1a(rs_fnv1a(RS_FNV_BASIS ^ folder->inode, stem, length), extension, strlen(extension));
    snprintf(mark, MARK_DIGITS + 1, "%06x", (unsigned)((hash ^ hash >> 32) & 0xffffff));
}

static bool is_our_name(const struct rs_folder *folder, const char *name)
{
    const char *extension = strchr(name, '.');
    char mark[MARK_DIGITS + 1];
    if (strncmp(name, PREFIX, strlen(PREFIX)) != 0 || !extension || extension - name < MARK_DIGITS)
        return false;
    write_mark(folder, name, (size_t)(extension - name) - MARK_DIGITS, extension, mark);
    return !memcmp(extension - MARK_DIGITS, mark, MARK_DIGITS);
}

static int compare_bytes(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*a)->d_name, (*b)->d_name);
}

static int adopt_snapshots(struct rs_folder *folder, struct rs_error *error)
{
    struct dirent **entries;
    int count = scandir(folder->path, &entries, NULL, compare_bytes), result = 0;
    if (count < 0)
        return rs_fail_errno(error, "cannot list %s", folder->path);
    for (int i = 0; i < count; i++) {
        char path[PATH_MAX];
        struct stat file;
        if (!result && is_our_name(folder, entries[i]->d_name) &&
            !fstatat(folder->fd, entries[i]->d_name, &file, AT_SYMLINK_NOFOLLOW) && S_ISREG(file.st_mode) &&
            file.st_uid == geteuid() &&
            snprintf(path, sizeof path, "%s/%s", folder->path, entries[i]->d_name) < (int)sizeof path)
            result = rs_retention_add(&folder->retention, path, error);
        free(entries[i]);
    }
    free(entries);
    return result;
}

/* A daemon starts its own recorder while its parent, whose recorder had the directory, is still on its way out. */
static int lock(const struct rs_folder *folder)
{
    uint64_t until = rs_fork_left_guards() ? rs_now() + TIME_FOR_PARENT_TO_END : 0;
    int result;
    while ((result = flock(folder->fd, LOCK_EX | LOCK_NB)) < 0 && errno == EWOULDBLOCK && rs_now() < until)
        nanosleep(&(struct timespec){.tv_nsec = 5 * RS_MILLISECOND}, NULL);
    return result;
}

int rs_folder_open(struct rs_folder *folder, const char *path, const struct rs_retention *caps, struct rs_error *error)
{
    struct stat directory;
    *folder =
        (struct rs_folder){.fd = -1, .retention = {caps->max_files, caps->max_bytes, caps->defers, caps->context}};
    int result = rs_make_directories(path, error);
    if (result < 0)
        return result;
    /* Absolute, since a program that records itself may change its directory. */
    if (!(folder->path = realpath(path, NULL)) ||
        (folder->fd = open(folder->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)) < 0 || fstat(folder->fd, &directory) < 0)
        return rs_fail_errno(error, "cannot open the directory %s", path);
    if (lock(folder) < 0) {
        result =
            errno == EWOULDBLOCK
                ? rs_fail(error, EBUSY, "another recorder is already using %s; give this one its own directory", path)
                : rs_fail_errno(error, "cannot lock %s", path);
        rs_file_close(&folder->fd);
        return result;
    }
    if (faccessat(folder->fd, ".", W_OK, AT_EACCESS) < 0)
        return rs_fail_errno(error, "cannot write to %s", path);
    folder->inode = directory.st_ino;
    unlinkat(folder->fd, DRAFT_NAME, 0);
    return adopt_snapshots(folder, error);
}

void rs_folder_close(struct rs_folder *folder)
{
    /* A child that was forked before the recorder had started shares the lock, and would keep it. */
    if (folder->fd >= 0)
        flock(folder->fd, LOCK_UN);
    rs_file_close(&folder->fd);
    rs_retention_free(&folder->retention);
    free(folder->path);
    folder->path = NULL;
}

void rs_folder_leave_to_parent(struct rs_folder *folder)
{
    rs_file_close(&folder->fd);
}

bool rs_folder_is_gone(const struct rs_folder *folder)
{
    struct stat locked, named;
    if (stat(folder->path, &named) < 0)
        return errno == ENOENT;
    return !fstat(folder->fd, &locked) && (named.st_dev != locked.st_dev || named.st_ino != locked.st_ino);
}

int rs_folder_name_snapshot(struct rs_folder *folder, const char *kind, const char *extension,
                            struct rs_snapshot_paths *paths, struct rs_error *error)
{
    uint64_t now = rs_clock_read(CLOCK_REALTIME) / RS_MILLISECOND;
    folder->last_named = RS_MAX(now, folder->last_named + 1);
    time_t seconds = (time_t)(folder->last_named / 1000);
    struct tm date = {0};
    char day_and_time[32], stem[96], mark[MARK_DIGITS + 1];
    gmtime_r(&seconds, &date);
    strftime(day_and_time, sizeof day_and_time, "%Y%m%d-%H%M%S", &date);
    snprintf(stem, sizeof stem, PREFIX "%s-%03u-%s-", day_and_time, (unsigned)(folder->last_named % 1000), kind);
    write_mark(folder, stem, strlen(stem), extension, mark);
    snprintf(paths->draft, sizeof paths->draft, "%s/" DRAFT_NAME, folder->path);
    if (snprintf(paths->final, sizeof paths->final, "%s/%s%s%s", folder->path, stem, mark, extension) >= PATH_MAX)
        return rs_fail(error, ENAMETOOLONG, "the path of %s is too long to hold a snapshot", folder->path);
    return 0;
}
