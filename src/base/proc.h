/* SPDX-License-Identifier: MIT */
/* The formats of /proc. Tasks may vanish at any moment. Only the lists allocate. Any thread. */
#ifndef RS_BASE_PROC_H
#define RS_BASE_PROC_H

#include <sys/types.h>

#include "base/vector.h"

typedef RS_VECTOR(pid_t) rs_pid_vector;

/* These append the ids in a folder, or in a process's. One that is gone has none. 0 or -ENOMEM. */
int rs_list_tasks(const char *path, rs_pid_vector *ids);
int rs_list_threads(pid_t pid, rs_pid_vector *tids);

/* /proc/PID/stat. */
struct rs_task_status {
    char name[16];
    char state;    /* R, S, D, Z... */
    bool is_dying; /* it exits, or has taken a fatal signal and may be dumping core */
    pid_t parent;
    int cpu;
    uint64_t user_ticks, system_ticks; /* with those of the children that it waited for */
    uint64_t children_ticks;           /* that part of the two */
    uint64_t start_ticks;              /* since boot */
    uint64_t thread_count;
    int exit_status; /* of a zombie, as wait gives it */
};

/* With `tid` 0, of the whole process. False, with errno set, when it is gone or cannot be read. */
bool rs_task_status_read(pid_t pid, pid_t tid, struct rs_task_status *status);

uint64_t rs_ticks_to_time(uint64_t ticks);

/* What follows "NAME:" in the text of /proc/PID/status, past its first line; or NULL. */
char *rs_status_value(const char *text, const char *name);
/* The first number there. False, with 0, when there is no such line. */
bool rs_status_number(const char *text, const char *name, int base, uint64_t *value);
/* Reads the file for one decimal number that comes before the list of groups, which may be very long. */
bool rs_status_read_number(pid_t tid, const char *name, uint64_t *value);

/*
 * How far the time namespace of a process's children sets a clock ahead of the kernel's, which stamps records. Modulo
 * 2^64. `pid` 0 is ourselves. False, with *offset left alone, when that is not told.
 */
bool rs_time_namespace_read(pid_t pid, int clock, uint64_t *offset);

/* The same for ourselves; mostly 0. */
static inline uint64_t rs_time_namespace_offset(int clock)
{
    uint64_t offset = 0;
    rs_time_namespace_read(0, clock, &offset);
    return offset;
}

/* The number on the line "NAME NUMBER" of a file such as /proc/vmstat or a cgroup's cpu.stat; 0 when there is none. */
uint64_t rs_keyed_number(const char *text, const char *name);

/*
 * In the text of /proc/PID/cgroup, which it cuts up: the path in the old hierarchy that has `controller`, or else in
 * the unified one. NULL when there is neither.
 */
const char *rs_cgroup_path(char *text, const char *controller, bool *is_unified);

/* Nanoseconds since boot. */
struct rs_cpu_use {
    uint64_t busy, stolen, all;
};

/* `figures` follow "cpu" or "cpu3" in /proc/stat. */
struct rs_cpu_use rs_cpu_use_parse(char *figures);

#endif
