/* SPDX-License-Identifier: MIT */
#include "base/proc.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"

/* The fields of /proc/PID/stat, numbered as in proc(5). */
enum {
    FIELD_PARENT = 4,
    FIELD_FLAGS = 9,
    FIELD_USER_TICKS = 14,
    FIELD_SYSTEM_TICKS,
    FIELD_CHILDREN_USER_TICKS,
    FIELD_CHILDREN_SYSTEM_TICKS,
    FIELD_THREADS = 20,
    FIELD_START_TICKS = 22,
    FIELD_CPU = 39,
    FIELD_EXIT_STATUS = 52,
};

/* The kernel's PF_ flags. */
enum {
    FLAG_EXITING = 0x4,
    FLAG_SIGNALED = 0x400,
};

bool rs_task_status_read(pid_t pid, pid_t tid, struct rs_task_status *status)
{
    char text[2048];
    ssize_t length = tid ? rs_file_read_text(text, sizeof text, "/proc/%d/task/%d/stat", pid, tid)
                         : rs_file_read_text(text, sizeof text, "/proc/%d/stat", pid);
    /* The name may hold anything, brackets too. */
    char *name = strchr(text, '('), *at = strrchr(text, ')');
    if (!name || !at || at < name || !at[1] || !at[2]) {
        errno = length < 0 ? (int)-length : ESRCH;
        return false;
    }
    *at = '\0';
    snprintf(status->name, sizeof status->name, "%s", name + 1);
    status->state = at[2];
    at += 3;

    uint64_t fields[FIELD_EXIT_STATUS + 1] = {0};
    for (size_t i = FIELD_PARENT; i <= FIELD_EXIT_STATUS; i++)
        fields[i] = strtoull(at, &at, 10);
    status->parent = (pid_t)fields[FIELD_PARENT];
    status->is_dying = fields[FIELD_FLAGS] & (FLAG_EXITING | FLAG_SIGNALED);
    status->cpu = (int)fields[FIELD_CPU];
    status->user_ticks = fields[FIELD_USER_TICKS] + fields[FIELD_CHILDREN_USER_TICKS];
    status->system_ticks = fields[FIELD_SYSTEM_TICKS] + fields[FIELD_CHILDREN_SYSTEM_TICKS];
    status->children_ticks = fields[FIELD_CHILDREN_USER_TICKS] + fields[FIELD_CHILDREN_SYSTEM_TICKS];
    status->thread_count = fields[FIELD_THREADS];
    status->start_ticks = fields[FIELD_START_TICKS];
    status->exit_status = (int)fields[FIELD_EXIT_STATUS];
    return true;
}

uint64_t rs_ticks_to_time(uint64_t ticks)
{
    return ticks * (RS_SECOND / (uint64_t)sysconf(_SC_CLK_TCK));
}

char *rs_status_value(const char *text, const char *name)
{
    size_t length = strlen(name);
    for (char *at = strchr(text, '\n'); at; at = strchr(at + 1, '\n'))
        if (strncmp(at + 1, name, length) == 0 && at[1 + length] == ':')
            return at + length + 2;
    return NULL;
}

bool rs_status_number(const char *text, const char *name, int base, uint64_t *value)
{
    const char *at = rs_status_value(text, name);
    *value = at ? strtoull(at, NULL, base) : 0;
    return at;
}

bool rs_status_read_number(pid_t tid, const char *name, uint64_t *value)
{
    char text[1024];
    rs_file_read_text(text, sizeof text, "/proc/%d/status", tid);
    return rs_status_number(text, name, 10, value);
}

/* Each line is "monotonic SECONDS NANOSECONDS", and the seconds may be negative. */
bool rs_time_namespace_read(pid_t pid, int clock, uint64_t *offset)
{
    char text[256], *end;
    const char *name = clock == CLOCK_BOOTTIME ? "boottime" : "monotonic";
    if (pid)
        rs_file_read_text(text, sizeof text, "/proc/%d/timens_offsets", pid);
    else
        rs_file_read_text(text, sizeof text, "/proc/self/timens_offsets");
    const char *line = strstr(text, name);
    if (!line || clock == CLOCK_REALTIME || clock == CLOCK_TAI)
        return false;
    uint64_t seconds = (uint64_t)strtoll(line + strlen(name), &end, 10);
    *offset = seconds * RS_SECOND + strtoull(end, NULL, 10);
    return true;
}

uint64_t rs_keyed_number(const char *text, const char *name)
{
    size_t length = strlen(name);
    for (const char *at = text; (at = strstr(at, name)); at++)
        if ((at == text || at[-1] == '\n') && at[length] == ' ')
            return strtoull(at + length, NULL, 10);
    return 0;
}

/* A line is "3:cpu,cpuacct:/path" for an old hierarchy, and "0::/path" for the unified one. */
const char *rs_cgroup_path(char *text, const char *controller, bool *is_unified)
{
    const char *unified = NULL;
    *is_unified = false;
    for (char *path; (path = strsep(&text, "\n"));) {
        strsep(&path, ":");
        char *names = strsep(&path, ":");
        if (!path || *path != '/')
            continue;
        unified = *names ? unified : path;
        for (const char *name; (name = strsep(&names, ","));)
            if (strcmp(name, controller) == 0)
                return path;
    }
    *is_unified = true;
    return unified;
}

/* They are user, nice, system, idle, iowait, irq, softirq and steal. */
struct rs_cpu_use rs_cpu_use_parse(char *figures)
{
    enum {
        IDLE = 3,
        WAITING,
        STEAL = 7
    };
    struct rs_cpu_use use = {0};
    for (int i = 0; i <= STEAL; i++) {
        uint64_t time = rs_ticks_to_time(strtoull(figures, &figures, 10));
        use.all += time;
        use.busy += i == IDLE || i == WAITING || i == STEAL ? 0 : time;
        use.stolen = time;
    }
    return use;
}

int rs_list_tasks(const char *path, rs_pid_vector *ids)
{
    DIR *folder = opendir(path);
    if (!folder)
        return errno == ENOMEM ? -ENOMEM : 0;
    int result = 0;
    for (const struct dirent *entry; result == 0 && (entry = readdir(folder));) {
        pid_t number = (pid_t)strtol(entry->d_name, NULL, 10);
        if (number > 0 && !rs_vector_push(ids, number))
            result = -ENOMEM;
    }
    closedir(folder);
    return result;
}

int rs_list_threads(pid_t pid, rs_pid_vector *tids)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/task", pid);
    return rs_list_tasks(path, tids);
}
