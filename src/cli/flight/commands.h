/* SPDX-License-Identifier: MIT */
#ifndef RS_CLI_FLIGHT_COMMANDS_H
#define RS_CLI_FLIGHT_COMMANDS_H

#include "cli/command.h"

extern const struct cli_command cli_flight_command, cli_snapshot_command;

#endif
