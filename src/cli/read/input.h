/* SPDX-License-Identifier: MIT */
/* The flags that every command that reads a recording shares, and loading a profile by them. Main thread only. */
#ifndef RS_CLI_READ_INPUT_H
#define RS_CLI_READ_INPUT_H

#include "cli/options.h"

struct rs_profile;

/* Start from CLI_INPUT_DEFAULTS, and add CLI_GROUP(struct settings, input, cli_input_options) to the command's table.
 */
struct cli_input {
    const char *path; /* NULL: stdin if it is a pipe, else perf.data */
    const char *symfs, *kallsyms, *vmlinux;
    bool debuginfod;
    bool inline_frames;
    bool wall;
    bool force, quiet;
    unsigned threads; /* 0: one for each CPU */
    struct cli_list comms, dsos, symbols, pids, tids, cpus;
    const char *time;

    /* Not flags: what the command needs the profile to hold. */
    bool lines, timeline;
};

// clang-format off
#define CLI_INPUT_DEFAULTS {.inline_frames = true}
// clang-format on

/* The whole group, and the same without -i for a command that takes its files as operands. */
extern const struct cli_option cli_input_options[], cli_analysis_options[];

/* Shows progress on a terminal and prints warnings. The caller frees the result with rs_profile_free. */
struct rs_profile *cli_load_profile(const struct cli_input *input, struct rs_error *error);

#endif
