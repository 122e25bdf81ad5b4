/* SPDX-License-Identifier: MIT */
#ifndef RS_CLI_READ_EXPLAIN_H
#define RS_CLI_READ_EXPLAIN_H

#include "cli/read/input.h"
#include "output/text/style.h"

/*
 * Prints the lines with which a report opens, if `recording` is a snapshot of a slow call, and takes them off the
 * style's screen. It reads the file again, so it prints nothing for a pipe.
 */
int cli_explain_briefly(const struct rs_loaded *recording, const struct cli_input *input, struct rs_text_style *style,
                        struct rs_error *error);

#endif
