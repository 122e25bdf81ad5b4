/* SPDX-License-Identifier: MIT */
/* The flags that all reading commands share, and opening a recording by them. Main thread only, unless `quiet`. */
#ifndef RS_CLI_READ_INPUT_H
#define RS_CLI_READ_INPUT_H

#include <ringside/profile.h>

#include "cli/options.h"
#include "profile/loaded.h"

/* Start from CLI_INPUT_DEFAULTS, and add CLI_GROUP(struct settings, input, cli_input_options) to the command. */
struct cli_input {
    const char *path; /* NULL: stdin if it is a pipe, else perf.data */
    const char *symfs, *kallsyms, *vmlinux;
    bool debuginfod, inline_frames, interpreter_frames, wall, force, quiet;
    bool needs_recording; /* the command cannot do with folded stacks or pprof */
    unsigned threads, max_stack;
    struct rs_filter_options filter;
};

// clang-format off
#define CLI_INPUT_DEFAULTS {.inline_frames = true}
// clang-format on

/* -i and the rest; the rest alone, for a command whose files are operands; and only those that find names. */
extern const struct cli_option cli_input_options[], cli_analysis_options[], cli_naming_options[];
/* -i alone. */
extern const struct cli_option cli_path_options[];
/* --focus and --ignore, for a struct rs_filter_options. */
extern const struct cli_option cli_stack_filter_options[];

/* Exits with a message if the filter is malformed. */
void cli_filter_check(const struct cli_command *command, const struct rs_filter_options *options);
/* For a command that makes no profile, and whose filter found nothing: reads the file again for the nearest names. */
void cli_advise_on_filter(const struct cli_input *input);

/* Opens the source, objects and symbolizer, which print their warnings. Close it after a failure too. */
int cli_recording_open(struct rs_loaded *recording, const struct cli_input *input, struct rs_error *error);

/* What the flags ask for, with stacks. A command then sets the detail, timeline and so on that it needs. */
struct rs_analysis_options cli_analysis_settings(const struct cli_input *input, const char *event);

/* Reads an open recording into `recording->profile`, with progress on a terminal. */
int cli_recording_analyze(struct rs_loaded *recording, const struct cli_input *input,
                          const struct rs_analysis_options *options, struct rs_error *error);
/* Opens and analyzes. */
int cli_recording_load(struct rs_loaded *recording, const struct cli_input *input,
                       const struct rs_analysis_options *options, struct rs_error *error);

/* The same through the public interface, for rs_profile_close. `format` is the one to be written. */
struct rs_profile *cli_profile_load(const struct cli_input *input, const char *event, const char *format,
                                    struct rs_error *error);

/* The file that the flags name, or the default. */
const char *cli_input_path(const struct cli_input *input);

/*
 * Every reading command starts here. Takes a lone operand as the file. Exits with a message if there are more, or if a
 * filter is malformed.
 */
void cli_input_check(const struct cli_command *command, struct cli_input *input, char **operands);

#endif
