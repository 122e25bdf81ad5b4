/* SPDX-License-Identifier: MIT */
/* --exec: runs a command for each snapshot, one at a time and in order, and never through a shell. */
#ifndef RS_CLI_FLIGHT_HOOK_H
#define RS_CLI_FLIGHT_HOOK_H

#include <pthread.h>

#include "base/error.h"
#include "base/vector.h"

/* All zeroes runs nothing. */
struct cli_hook {
    RS_VECTOR(char *) words; /* with room for the path and NULL */
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    RS_VECTOR(char *) paths;
    bool running, closing;
};

/* Splits the command into words, at blanks outside quotes, unless the whole of it names a program. */
int cli_hook_parse(struct cli_hook *hook, const char *command, struct rs_error *error);
int cli_hook_start(struct cli_hook *hook, struct rs_error *error);

/* Returns at once. Any thread. */
void cli_hook_add(struct cli_hook *hook, const char *path);

/* Waits for the commands that are still to run. */
void cli_hook_free(struct cli_hook *hook);

#endif
