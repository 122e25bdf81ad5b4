/* SPDX-License-Identifier: MIT */
/* `report --tui`. Main thread only. */
#ifndef RS_CLI_TUI_BROWSE_H
#define RS_CLI_TUI_BROWSE_H

#include "cli/command.h"
#include "cli/read/input.h"

/* Shows a recording until the user quits, and gives the exit status. `event` may be NULL. */
int cli_browse_recording(const struct cli_command *command, const struct cli_input *input, const char *event,
                         bool by_total, bool shows_idle, bool shows_all);

#endif
