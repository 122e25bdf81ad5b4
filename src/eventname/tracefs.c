/* SPDX-License-Identifier: MIT */
#include "eventname/tracefs.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <linux/mount.h>
#include <mntent.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/file.h"
#include "eventname/folder.h"

#define USUAL_PLACE "/sys/kernel/tracing"

static bool find_mounted(char *path, size_t size)
{
    FILE *mounts = setmntent("/proc/self/mounts", "re");
    if (!mounts)
        return false;
    struct mntent mount;
    char line[2 * PATH_MAX];
    *path = '\0';
    while (strcmp(path, USUAL_PLACE) != 0 && getmntent_r(mounts, &mount, line, sizeof line)) {
        if (strcmp(mount.mnt_type, "tracefs") == 0 && (!*path || strcmp(mount.mnt_dir, USUAL_PLACE) == 0))
            snprintf(path, size, "%s", mount.mnt_dir);
    }
    endmntent(mounts);
    return *path;
}

/*
 * Linux 5.2 and later. The mount goes away with its descriptor, and no other process ever sees it. It is
 * writable, as markers are defined in it.
 */
static int mount_detached(void)
{
    int context = (int)syscall(SYS_fsopen, "tracefs", FSOPEN_CLOEXEC), mount = -1;
    if (context >= 0 && syscall(SYS_fsconfig, context, FSCONFIG_CMD_CREATE, NULL, NULL, 0) == 0)
        mount = (int)syscall(SYS_fsmount, context, FSMOUNT_CLOEXEC, 0);
    rs_file_close(&context);
    return mount;
}

static int refuse(const char *path, struct rs_error *error)
{
    return rs_fail(error, EACCES, "tracepoints are named in %s, which this user may not read; run as root", path);
}

int rs_tracefs_find(struct rs_tracefs *tracefs, struct rs_error *error)
{
    if (!*tracefs->path && !find_mounted(tracefs->path, sizeof tracefs->path)) {
        tracefs->mount = mount_detached();
        if (tracefs->mount < 0 && errno == ENODEV)
            return rs_fail(error, EOPNOTSUPP, "this kernel has no tracefs, and so no tracepoints");
        if (tracefs->mount < 0 && errno != EPERM && errno != EACCES && errno != ENOSYS)
            return rs_fail_errno(error, "tracefs is not mounted, and mounting it failed");
        if (tracefs->mount < 0)
            return rs_fail(error, EACCES,
                           "tracepoints are named in tracefs, which is not mounted; run as root, or have root run "
                           "'mount -t tracefs nodev " USUAL_PLACE "'");
        snprintf(tracefs->path, sizeof tracefs->path, "/proc/self/fd/%d", tracefs->mount);
    }
    char events[PATH_MAX + 16];
    snprintf(events, sizeof events, "%s/events", tracefs->path);
    int fd = open(events, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0)
        return errno == EACCES ? refuse(tracefs->path, error) : rs_fail_errno(error, "cannot open %s", events);
    close(fd);
    return 0;
}

void rs_tracefs_close(struct rs_tracefs *tracefs)
{
    rs_file_close(&tracefs->mount);
}

struct walk {
    const char *root, *event;
    rs_tracepoint_fn *visit;
    void *context;
    struct rs_arena arena;
    struct rs_error *error;
};

static int visit_event(struct walk *walk, const char *system, const char *event)
{
    int64_t id = 0;
    int result = rs_file_read_number(&id, "%s/events/%s/%s/id", walk->root, system, event);
    /* Control files lie among the events, and ftrace's own events have no number. */
    if (result == -ENOENT || result == -ENOTDIR)
        return 0;
    if (result == -EACCES)
        return refuse(walk->root, walk->error);
    if (result < 0)
        return rs_fail(walk->error, -result, "cannot read the id of %s:%s: %s", system, event, strerror(-result));
    char name[2 * NAME_MAX + 2];
    snprintf(name, sizeof name, "%s:%s", system, event);
    return walk->visit(walk->context, name, (uint64_t)id);
}

static int walk_system(struct walk *walk, const char *system)
{
    rs_folder_names events = {0};
    int result = rs_folder_list(&walk->arena, &events, walk->error, "%s/events/%s", walk->root, system);
    for (size_t i = 0; i < events.count && result == 0; i++) {
        if (fnmatch(walk->event, events.items[i], 0) == 0)
            result = visit_event(walk, system, events.items[i]);
    }
    rs_vector_free(&events);
    return result;
}

int rs_tracefs_walk(struct rs_tracefs *tracefs, const char *system, const char *event, rs_tracepoint_fn *visit,
                    void *context, struct rs_error *error)
{
    struct walk walk = {.root = tracefs->path, .event = event, .visit = visit, .context = context, .error = error};
    rs_folder_names systems = {0};
    int result = rs_tracefs_find(tracefs, error);
    if (result == 0)
        result = rs_folder_list(&walk.arena, &systems, error, "%s/events", tracefs->path);
    for (size_t i = 0; i < systems.count && result == 0; i++) {
        if (fnmatch(system, systems.items[i], 0) == 0)
            result = walk_system(&walk, systems.items[i]);
    }
    rs_vector_free(&systems);
    rs_arena_free(&walk.arena);
    return result;
}
