/* SPDX-License-Identifier: MIT */
#include "capture/cgroup.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/proc.h"
#include "capture/procfs.h"
#include "event/system.h"

/* Processes may fork while they are moved out. */
#define REMOVAL_ATTEMPTS 20

char *rs_cgroup_directory(const char *name, struct rs_error *error)
{
    int fd = rs_cgroup_open(*name ? name : ".", error);
    if (fd < 0)
        return NULL;
    char link[64];
    snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    char *directory = realpath(link, NULL);
    if (!directory)
        rs_fail_errno(error, "cannot find the cgroup '%s'", name);
    rs_file_close(&fd);
    return directory;
}

static char *own_directory(struct rs_error *error)
{
    char text[2 * PATH_MAX];
    bool is_unified;
    rs_file_read_text(text, sizeof text, "/proc/self/cgroup");
    const char *path = rs_cgroup_path(text, "perf_event", &is_unified);
    if (!path) {
        rs_fail(error, ENOENT, "this process is in no cgroup that has perf events");
        return NULL;
    }
    return rs_cgroup_directory(path + 1, error);
}

static int move_into(const char *directory, const char *relative, pid_t pid)
{
    char path[PATH_MAX], number[16];
    snprintf(path, sizeof path, "%s/%scgroup.procs", directory, relative);
    int fd = open(path, O_WRONLY | O_CLOEXEC);
    int result = fd < 0 ? -errno : rs_file_write_all(fd, number, (size_t)snprintf(number, sizeof number, "%d", pid));
    rs_file_close(&fd);
    return result;
}

char *rs_cgroup_make(pid_t pid, struct rs_error *error)
{
    char *parent = own_directory(error), *directory = NULL;
    if (!parent)
        return NULL;
    int result;
    if (asprintf(&directory, "%s/ringside-%d", parent, pid) < 0) {
        directory = NULL;
        result = rs_fail_memory(error);
    } else if (mkdir(directory, 0755) < 0) {
        result = rs_fail_errno(error, "cannot make the cgroup %s%s", directory, geteuid() ? ", which takes root" : "");
    } else if ((result = move_into(directory, "", pid)) < 0) {
        result = rs_fail(error, -result, "cannot move the command into %s: %s", directory, strerror(-result));
        rmdir(directory);
    }
    free(parent);
    if (result == 0)
        return directory;
    free(directory);
    return NULL;
}

bool rs_cgroup_may_make(void)
{
    char *parent = geteuid() == 0 ? own_directory(NULL) : NULL;
    bool may = parent && access(parent, W_OK) == 0;
    free(parent);
    return may;
}

void rs_cgroup_remove(const char *directory)
{
    const struct rs_capture_target members = {.scope = RS_SCOPE_CGROUP, .cgroup = (char *)directory};
    for (int i = 0; i < REMOVAL_ATTEMPTS && rmdir(directory) < 0 && errno == EBUSY; i++) {
        rs_pid_vector pids = {0};
        rs_list_processes(&members, false, &pids);
        for (size_t j = 0; j < pids.count; j++)
            move_into(directory, "../", pids.items[j]);
        /* A task that is exiting cannot be moved, and is not listed. */
        if (!pids.count)
            usleep(5000);
        rs_vector_free(&pids);
    }
}
