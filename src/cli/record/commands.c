/* SPDX-License-Identifier: MIT */
#include "cli/record/record.h"

const struct cli_command *const cli_record_commands[] = {&cli_record_command, NULL};
