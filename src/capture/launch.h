/* SPDX-License-Identifier: MIT */
/*
 * A command that is forked, held before exec while events are opened on it, then released and reaped.
 *
 * The command inherits the signal mask, ignored signals and resource limits that the caller has at rs_launch_new, so
 * change those afterwards. While SIGCHLD is ignored the kernel discards its status. One thread at a time.
 */
#ifndef RS_CAPTURE_LAUNCH_H
#define RS_CAPTURE_LAUNCH_H

#include <signal.h>
#include <sys/types.h>

#include "base/error.h"

struct rs_launch;

struct rs_launch_options {
    bool stdout_to_stderr;       /* our standard output carries data */
    const sigset_t *signal_mask; /* the command's, if not the calling thread's */
    char *const *environment;    /* the command's, if not ours */
};

struct rs_launch_result {
    int status;                      /* the exit code, or 128 + signal */
    int signal;                      /* the one that killed it, or 0 */
    uint64_t user_time, system_time; /* of the command and the descendants that it waited for */
    uint64_t elapsed;                /* from release to reaping */
};

/* Finds argv[0] in PATH and forks. A command that is absent or not executable fails here. `options` may be NULL. */
struct rs_launch *rs_launch_new(char *const *argv, const struct rs_launch_options *options, struct rs_error *error);

/* A command that was never released exits unrun and is reaped. One that was released runs on. */
void rs_launch_free(struct rs_launch *launch);

pid_t rs_launch_pid(const struct rs_launch *launch);

/* The file that will be executed. Lives as long as `launch`. */
const char *rs_launch_path(const struct rs_launch *launch);

/* Lets the command run, and returns when exec has succeeded or failed. */
int rs_launch_release(struct rs_launch *launch, struct rs_error *error);

/* Neither waits nor reaps. */
bool rs_launch_ended(const struct rs_launch *launch);

/* Does nothing once the command is reaped. */
void rs_launch_signal(const struct rs_launch *launch, int signal_number);

/* Waits for the end and reaps. A later call gives the same result. -EINTR when a handler interrupts it. */
int rs_launch_wait(struct rs_launch *launch, struct rs_launch_result *result, struct rs_error *error);

#endif
