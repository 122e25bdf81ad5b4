/* SPDX-License-Identifier: MIT */
#include "cli/export/commands.h"

const struct cli_command *const cli_export_commands[] = {&cli_view_command, &cli_export_command, NULL};
