/* SPDX-License-Identifier: MIT */
/* Main thread only. */
#ifndef RS_CLI_EXPORT_BROWSER_H
#define RS_CLI_EXPORT_BROWSER_H

#include "base/error.h"

/* Shows a file, given by its absolute path, with $BROWSER or else xdg-open. The browser outlives the tool. */
int cli_open_browser(const char *path, struct rs_error *error);

#endif
