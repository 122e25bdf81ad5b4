/* SPDX-License-Identifier: MIT */
/* --exec: runs a command for each snapshot, one at a time and in order, and never through a shell. */
#ifndef RS_CLI_FLIGHT_HOOK_H
#define RS_CLI_FLIGHT_HOOK_H

#include <pthread.h>

#include "base/error.h"
#include "capture/retention.h"

struct cli_hook_job {
    struct rs_kept_file file; /* only the path is set, unless it is overdue */
    bool is_overdue;          /* the caps would have removed it, so the hook does when it is done with it */
};

/* All zeroes runs nothing. */
struct cli_hook {
    RS_VECTOR(char *) words; /* with room for the path and NULL */
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    RS_VECTOR(struct cli_hook_job) jobs; /* the first is running, or about to */
    bool running, closing;
};

/* Splits the command into words, at blanks outside quotes, unless the whole of it names a program. */
int cli_hook_parse(struct cli_hook *hook, const char *command, struct rs_error *error);
int cli_hook_start(struct cli_hook *hook, struct rs_error *error);

/* Returns at once. Any thread. */
void cli_hook_add(struct cli_hook *hook, const char *path);

/*
 * True when a command has yet to finish with the file, which the hook then removes itself. Of such files it keeps 100
 * and 1 GiB at most, and past that gives up the oldest that wait. Any thread.
 */
bool cli_hook_keep(struct cli_hook *hook, const struct rs_kept_file *file);

/* Waits for the commands that are still to run. */
void cli_hook_free(struct cli_hook *hook);

#endif
