/* SPDX-License-Identifier: MIT */
#include "cli/command.h"

extern const struct cli_command cli_report_command, cli_script_command, cli_info_command;

const struct cli_command *const cli_read_commands[] = {&cli_report_command, &cli_script_command, &cli_info_command,
                                                       NULL};
