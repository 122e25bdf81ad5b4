/* SPDX-License-Identifier: MIT */
#include "cli/command.h"

extern const struct cli_command cli_stat_command, cli_list_command, cli_doctor_command;

const struct cli_command *const cli_count_commands[] = {&cli_stat_command, &cli_list_command, &cli_doctor_command,
                                                        NULL};
