/* SPDX-License-Identifier: MIT */
/* Keeps a launched command off the terminal while the view has it. Main thread only. */
#ifndef RS_CLI_TOP_COMMAND_OUTPUT_H
#define RS_CLI_TOP_COMMAND_OUTPUT_H

#include "base/buffer.h"

/* Start with a `descriptor` of -1. */
struct cli_command_output {
    int descriptor; /* poll it, and read when it is ready; -1 once every writer has gone */
    int saved[3];
    struct rs_buffer tail;
    bool is_cut;
};

/* Fork between these two. Of the child's standard streams, only those that are a terminal change. */
void cli_command_output_divert(struct cli_command_output *output);
void cli_command_output_restore(struct cli_command_output *output);

void cli_command_output_read(struct cli_command_output *output);
/* Writes the end of what came to stderr, and frees it. */
void cli_command_output_replay(struct cli_command_output *output);

#endif
