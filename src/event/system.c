/* SPDX-License-Identifier: MIT */
#include "event/system.h"

#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <mntent.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include "base/file.h"

/* The kernel removes this directory when the CPU goes offline, and makes a new one, with a new inode, when it returns.
 */
uint64_t rs_cpu_generation(int cpu)
{
    char path[64];
    struct stat status;
    snprintf(path, sizeof path, "/sys/devices/system/cpu/cpu%d/topology", cpu);
    if (stat(path, &status) == 0)
        return status.st_ino;
    /* Where sysfs says nothing about CPUs, take them to be online for good. */
    return stat("/sys/devices/system/cpu/online", &status) == 0 ? 0 : 1;
}

/* A version 1 hierarchy that has the perf_event controller takes it away from the unified one. */
static int find_cgroup_mount(char *mount_point, size_t size, struct rs_error *error)
{
    FILE *mounts = setmntent("/proc/self/mounts", "re");
    if (!mounts)
        return rs_fail_errno(error, "cannot look for the cgroup file system in /proc/self/mounts");
    char line[2 * PATH_MAX];
    mount_point[0] = '\0';
    for (struct mntent mount; getmntent_r(mounts, &mount, line, sizeof line);) {
        bool has_controller = strcmp(mount.mnt_type, "cgroup") == 0 && hasmntopt(&mount, "perf_event");
        if (has_controller || (!mount_point[0] && strcmp(mount.mnt_type, "cgroup2") == 0))
            snprintf(mount_point, size, "%s", mount.mnt_dir);
        if (has_controller)
            break;
    }
    endmntent(mounts);
    return mount_point[0] ? 0 : rs_fail(error, ENOENT, "no cgroup file system is mounted; mount one of type cgroup2");
}

static int open_if_cgroup(const char *path)
{
    struct statfs status;
    int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0 ||
        (fstatfs(fd, &status) == 0 && (status.f_type == CGROUP2_SUPER_MAGIC || status.f_type == CGROUP_SUPER_MAGIC)))
        return fd;
    rs_file_close(&fd);
    errno = ENOENT;
    return -1;
}

int rs_cgroup_open(const char *path, struct rs_error *error)
{
    int fd = path[0] == '/' ? open_if_cgroup(path) : -1;
    if (fd >= 0)
        return fd;
    char mount_point[PATH_MAX], whole[2 * PATH_MAX];
    int result = find_cgroup_mount(mount_point, sizeof mount_point, error);
    if (result < 0)
        return result;
    snprintf(whole, sizeof whole, "%s/%s", mount_point, path);
    fd = open_if_cgroup(whole);
    if (fd < 0 && (errno == ENOENT || errno == ENOTDIR))
        return rs_fail(error, ENOENT, "there is no cgroup \"%.200s\" under %s; /proc/PID/cgroup names a process's",
                       path, mount_point);
    return fd >= 0 ? fd : rs_fail_errno(error, "cannot open the cgroup %s", whole);
}

int64_t rs_perf_sysctl(const char *name, int64_t fallback)
{
    int64_t value;
    return rs_file_read_number(&value, "/proc/sys/kernel/perf_event_%s", name) < 0 ? fallback : value;
}
