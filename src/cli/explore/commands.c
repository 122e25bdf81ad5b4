/* SPDX-License-Identifier: MIT */
#include "cli/explore/commands.h"

const struct cli_command *const cli_explore_commands[] = {&cli_top_command, &cli_annotate_command, &cli_diff_command,
                                                          &cli_merge_command, NULL};
