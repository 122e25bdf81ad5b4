/* SPDX-License-Identifier: MIT */
/* Tasks and cgroups, as /proc and the cgroup file system show them. They may vanish at any moment. Any thread. */
#ifndef RS_CAPTURE_PROCFS_H
#define RS_CAPTURE_PROCFS_H

#include <limits.h>

#include <ringside/record.h>

#include "base/buffer.h"
#include "base/proc.h"
#include "capture/target.h"
#include "object/task_memory.h"

/* Appends the target's processes, in rising order; with `descendants`, their children too. 0 or -ENOMEM. */
int rs_list_processes(const struct rs_capture_target *target, bool descendants, rs_pid_vector *pids);
/* False for a thread that a target of single threads leaves out. */
bool rs_target_covers(const struct rs_capture_target *target, pid_t pid, pid_t tid);

/* Whether our ids of tasks differ from the machine's own, which tracepoints give. */
bool rs_in_pid_namespace(void);

/* Visits `directory` and each cgroup below it. A result other than 0 ends the visit, and is returned. */
int rs_cgroup_visit(const char *directory, int (*visit)(void *context, const char *directory), void *context);

#endif
