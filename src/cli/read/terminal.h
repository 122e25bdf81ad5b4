/* SPDX-License-Identifier: MIT */
/* What the terminal can show. Main thread only. */
#ifndef RS_CLI_READ_TERMINAL_H
#define RS_CLI_READ_TERMINAL_H

#include "cli/options.h"
#include "output/text/style.h"

enum cli_color {
    CLI_COLOR_AUTO,
    CLI_COLOR_ALWAYS,
    CLI_COLOR_NEVER
};

/* enum cli_color, from "auto", "always" or "never"; no value means always. */
cli_store_fn cli_store_color;

/* A terminal that takes escape sequences. */
bool cli_is_capable_terminal(int fd);

/* For stdout. Anything but a terminal gets plain ASCII decoration and no limit. Honours NO_COLOR. */
struct rs_text_style cli_stdout_style(enum cli_color color);

#endif
