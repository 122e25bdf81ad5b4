/* SPDX-License-Identifier: MIT */
#include "cli/command.h"

const struct cli_command *const cli_record_commands[] = {NULL};
