/* SPDX-License-Identifier: MIT */
#ifndef RS_CLI_EXPORT_COMMANDS_H
#define RS_CLI_EXPORT_COMMANDS_H

#include "cli/command.h"

extern const struct cli_command cli_view_command, cli_export_command;

#endif
