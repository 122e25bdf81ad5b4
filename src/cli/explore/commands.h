/* SPDX-License-Identifier: MIT */
#ifndef RS_CLI_EXPLORE_COMMANDS_H
#define RS_CLI_EXPLORE_COMMANDS_H

#include "cli/command.h"

extern const struct cli_command cli_top_command, cli_annotate_command, cli_diff_command, cli_merge_command;

#endif
