/* SPDX-License-Identifier: MIT */
/* The tool's messages: "ringside: ..." on stderr, with control characters made harmless. Any thread. */
#ifndef RS_CLI_MESSAGE_H
#define RS_CLI_MESSAGE_H

#include "cli/command.h"

void cli_note(const char *format, ...) RS_PRINTF(1, 2);

/* These print and return the exit status. A closed pipe (EPIPE) is no failure, and ends the command quietly. */
int cli_fail(const struct rs_error *error);
int cli_wrong_usage(const struct cli_command *command, const char *format, ...) RS_PRINTF(2, 3);

#endif
