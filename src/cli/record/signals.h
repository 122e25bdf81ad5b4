/* SPDX-License-Identifier: MIT */
/* Turns the signals that steer a recorder into something to poll. For the main thread. */
#ifndef RS_CLI_RECORD_SIGNALS_H
#define RS_CLI_RECORD_SIGNALS_H

#include "base/error.h"

struct cli_signal {
    int number;
    bool from_terminal; /* so the whole process group got it */
};

/*
 * Catches SIGINT, SIGTERM, SIGHUP unless it is ignored, SIGUSR2 and SIGCHLD, for the rest of the process's life. Gives
 * a descriptor that is readable while one waits. A request to end that comes a second or more after the first one ends
 * the process at once, as it may be blocked on a pipe.
 */
int cli_signals_catch(struct rs_error *error);

/* Never waits. False when there is none. */
bool cli_signals_take(int descriptor, struct cli_signal *signal);

bool cli_signal_asks_to_end(int number);

#endif
