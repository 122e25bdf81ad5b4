/* SPDX-License-Identifier: MIT */
/* Whom a session watches. Plain data that owns its members. Many threads may read it while none changes it. */
#ifndef RS_CAPTURE_TARGET_H
#define RS_CAPTURE_TARGET_H

#include <ringside/targets.h>

#include "base/error.h"
#include "base/proc.h"
#include "base/vector.h"

enum rs_scope {
    RS_SCOPE_COMMAND, /* `command`, from its exec on */
    RS_SCOPE_TASKS,   /* `processes` and `threads`, which already run */
    RS_SCOPE_CGROUP,  /* `cgroup` and the cgroups below it */
    RS_SCOPE_MACHINE, /* everything on `cpus` */
};

struct rs_capture_target {
    enum rs_scope scope;
    rs_pid_vector processes, threads;
    rs_pid_vector descendants; /* that `processes` were found to have at the start; see tree.h */
    bool tree;                 /* watch those too, and any that they have by the time of the attach */
    pid_t command;             /* a process that is held before exec (see launch.h), or 0 */
    const char *command_path;  /* borrowed: the file that it will execute */
    char *cgroup;              /* the cgroup's directory */
    bool owns_cgroup;          /* it was made for `command` */
    struct rs_cpus *cpus;      /* NULL: every online CPU */
    bool no_inherit;           /* do not follow new threads and children */
    bool spares_recorder;      /* in our own process, leave out the threads that record */
};

void rs_capture_target_free(struct rs_capture_target *target);

static inline bool rs_capture_target_is_cpu_wide(const struct rs_capture_target *target)
{
    return target->scope == RS_SCOPE_CGROUP || target->scope == RS_SCOPE_MACHINE;
}

/* Whether `spares_recorder` leaves this thread out. */
bool rs_capture_target_spares(const struct rs_capture_target *target, pid_t pid, pid_t tid);

/* Adds the tasks' present threads to `threads`, and returns how many were new. A task that is gone adds none. */
int rs_capture_target_threads(const struct rs_capture_target *target, struct rs_threads *threads,
                              struct rs_error *error);

/* Fails, naming the cause, when a process, thread or CPU does not exist. */
int rs_capture_target_check(const struct rs_capture_target *target, struct rs_error *error);

#endif
