/* SPDX-License-Identifier: MIT */
/* Tasks and cgroups, as /proc and the cgroup file system show them. They may vanish at any moment. Any thread. */
#ifndef RS_CAPTURE_PROCFS_H
#define RS_CAPTURE_PROCFS_H

#include <limits.h>

#include <ringside/record.h>

#include "base/buffer.h"
#include "capture/target.h"
#include "object/task_memory.h"

struct rs_task_status {
    char name[16];
    char state;    /* R, S, D, Z... */
    bool is_dying; /* it exits, or has taken a fatal signal and may be dumping core */
    pid_t parent;
    int cpu;
    uint64_t user_ticks, system_ticks; /* with those of the children that it waited for */
    uint64_t children_ticks;           /* that part of the two */
};

/* With `tid` 0, of the whole process. False when it is gone. */
bool rs_task_status_read(pid_t pid, pid_t tid, struct rs_task_status *status);

/* These append, and give 0 or -ENOMEM. */
int rs_list_threads(pid_t pid, rs_pid_vector *tids);
/* The processes that the target has now, in rising order; with `descendants`, their children too. */
int rs_list_processes(const struct rs_capture_target *target, bool descendants, rs_pid_vector *pids);
/* False for a thread that a target of single threads leaves out. */
bool rs_target_covers(const struct rs_capture_target *target, pid_t pid, pid_t tid);

/* Whether our ids of tasks differ from the machine's own, which tracepoints give. */
bool rs_in_pid_namespace(void);

/* How far our time namespace sets a clock ahead of the kernel's, which stamps records. Modulo 2^64; mostly 0. */
uint64_t rs_time_namespace_offset(int clock);

/* Visits `directory` and each cgroup below it. A result other than 0 ends the visit, and is returned. */
int rs_cgroup_visit(const char *directory, int (*visit)(void *context, const char *directory), void *context);

#endif
