/* SPDX-License-Identifier: MIT */
/* The one terminal, through ncurses. A signal that ends the process puts it back as it was. Main thread only. */
#ifndef RS_CLI_TUI_SCREEN_H
#define RS_CLI_TUI_SCREEN_H

#include "cli/tui/view.h"

/* Takes over stdout. Keys come from stdin, or from /dev/tty if that is no terminal. Catch signals before this. */
int cli_screen_open(struct rs_error *error);
/* Harmless when it is not open. */
void cli_screen_close(void);

/* Borrowed. When it is readable, or a poll is interrupted, call cli_screen_serve. */
int cli_screen_descriptor(void);
/* Gives the view each key that waits, and draws it if one did or it `has_changed`. As cli_view_press. */
int cli_screen_serve(struct cli_view *view, bool has_changed, struct rs_error *error);

#endif
