/* SPDX-License-Identifier: MIT */
#include "cli/flight/commands.h"

const struct cli_command *const cli_flight_commands[] = {&cli_flight_command, &cli_snapshot_command, NULL};
