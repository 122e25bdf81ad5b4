/* SPDX-License-Identifier: MIT */
#include "cli/read/input.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/message.h"
#include "cli/read/progress.h"
#include "output/common/filter_text.h"
#include "profile/core_kinds.h"
#include "stream/source.h"
#include "symbol/symbolizer.h"

#define TEXT_FLAG(letter, name, argument, member, help)                                                                \
    CLI_OPTION(letter, name, argument, struct cli_input, member, cli_store_string, help)

const struct cli_option cli_naming_options[] = {
    TEXT_FLAG(0, "symfs", "DIR", symfs, "look for programs and libraries under DIR"),
    TEXT_FLAG(0, "kallsyms", "FILE", kallsyms, "take kernel names from this copy of /proc/kallsyms"),
    TEXT_FLAG('k', "vmlinux", "FILE", vmlinux, "take kernel names from this kernel image"),
    CLI_SWITCH(0, "debuginfod", struct cli_input, debuginfod, "fetch missing debug files from $DEBUGINFOD_URLS"),
    CLI_OPTION('j', "jobs", "N", struct cli_input, threads, cli_store_unsigned,
               "use N threads; the output is the same (default: one for each CPU)"),
    CLI_SWITCH('q', "quiet", struct cli_input, quiet, "show no warnings and no progress"),
    CLI_SWITCH('f', "force", struct cli_input, force, "accepted as in perf; any readable file is read"),
    CLI_END,
};

/* Each use of the flag adds a line. */
static int store_pattern(void *field, const char *text, struct rs_error *error)
{
    static struct rs_arena lists;
    const char **patterns = field;
    if (!*text)
        return rs_fail(error, EINVAL, "the pattern is empty");
    size_t size = *patterns ? strlen(*patterns) + strlen(text) + 2 : 0;
    char *joined = size ? rs_arena_alloc(&lists, size) : NULL;
    if (size && !joined)
        return rs_fail_memory(error);
    if (joined)
        snprintf(joined, size, "%s\n%s", *patterns, text);
    *patterns = joined ? joined : text;
    return 0;
}

const struct cli_option cli_stack_filter_options[] = {
    CLI_OPTION(0, "focus", "REGEX", struct rs_filter_options, focus, store_pattern,
               "keep stacks that have a function whose name matches"),
    CLI_OPTION(0, "ignore", "REGEX", struct rs_filter_options, ignore, store_pattern,
               "drop stacks that have such a function"),
    CLI_END,
};

const struct cli_option cli_analysis_options[] = {
    CLI_SWITCH(0, "inline", struct cli_input, inline_frames, "show inlined functions as frames (default)"),
    CLI_SWITCH(0, "interpreter-frames", struct cli_input, interpreter_frames,
               "also show the frames of Python, the JVM or V8 itself"),
    CLI_SWITCH(0, "wall", struct cli_input, wall, "count time off the CPU too; record with --off-cpu"),
    CLI_OPTION(0, "max-stack", "N", struct cli_input, max_stack, cli_store_unsigned,
               "keep the N innermost addresses of each stack (default: all)"),
    CLI_GROUP(struct cli_input, filter, cli_stack_filter_options),
    TEXT_FLAG('c', "comms", "NAMES", filter.comms, "keep samples of threads with these names"),
    TEXT_FLAG(0, "pid", "PIDS", filter.pids, "keep samples of these processes"),
    TEXT_FLAG(0, "tid", "TIDS", filter.tids, "keep samples of these threads"),
    TEXT_FLAG('d', "dsos", "NAMES", filter.dsos, "keep samples that fell in these files"),
    TEXT_FLAG('S', "symbols", "NAMES", filter.symbols, "keep samples that fell in these functions"),
    TEXT_FLAG('C', "cpu", "CPUS", filter.cpus, "keep samples of these CPUs: 0,2-3"),
    TEXT_FLAG(0, "time", "RANGES", filter.time, "keep samples in START,END (seconds), 10%/2 or 0%-10%"),
    {.group = cli_naming_options},
    CLI_END,
};

const struct cli_option cli_path_options[] = {
    TEXT_FLAG('i', "input", "FILE", path, "the recording, or - for stdin (default: perf.data, or stdin if a pipe)"),
    CLI_END,
};

const struct cli_option cli_input_options[] = {
    {.group = cli_path_options},
    {.group = cli_analysis_options},
    CLI_END,
};

void cli_input_check(const struct cli_command *command, struct cli_input *input, char **operands)
{
    if (operands[0] && (input->path || operands[1]))
        exit(cli_wrong_usage(command, "one recording at a time: '%s' is one too many", operands[input->path ? 0 : 1]));
    if (operands[0])
        input->path = operands[0];
    cli_filter_check(command, &input->filter);
}

void cli_filter_check(const struct cli_command *command, const struct rs_filter_options *options)
{
    /* Any span of time will do to check the syntax. A list that names a file is read once, later: it may be a pipe. */
    struct rs_filter_options numbers = *options;
    numbers.comms = numbers.dsos = numbers.symbols = NULL;
    struct rs_error error;
    struct rs_filter *filter = rs_filter_new(&numbers, 0, UINT32_MAX, &error);
    if (!filter && error.code != ENOMEM)
        exit(cli_wrong_usage(command, "%s", error.message));
    rs_filter_free(filter);
}

static void warn(void *context RS_UNUSED, const char *message)
{
    cli_progress_note(message);
}

const char *cli_input_path(const struct cli_input *input)
{
    struct stat status;
    if (input->path)
        return input->path;
    return fstat(STDIN_FILENO, &status) == 0 && S_ISFIFO(status.st_mode) ? "-" : "perf.data";
}

static int check_path(const struct cli_input *input, struct rs_error *error)
{
    const char *path = cli_input_path(input);
    if (strcmp(path, "-") == 0)
        return isatty(STDIN_FILENO)
                   ? rs_fail(error, EINVAL, "stdin is a terminal; pipe a recording in, or name one with -i FILE")
                   : 0;
    if (!input->path && access(path, F_OK) < 0 && errno == ENOENT)
        return rs_fail(error, ENOENT, "there is no perf.data here; make one with 'ringside record', or pass -i FILE");
    return 0;
}

int cli_recording_open(struct rs_loaded *recording, const struct cli_input *input, struct rs_error *error)
{
    *recording = (struct rs_loaded){0};
    struct rs_file_source_settings file = {
        .path = cli_input_path(input), .warn = input->quiet ? NULL : warn, .takes_profiles = !input->needs_recording};
    struct rs_objects_options naming = {
        .symfs = input->symfs, .kallsyms = input->kallsyms, .vmlinux = input->vmlinux, .debuginfod = input->debuginfod};
    int result = check_path(input, error);
    return result < 0 ? result : rs_loaded_open(recording, &file, naming, error);
}

struct rs_analysis_options cli_analysis_settings(const struct cli_input *input, const char *event)
{
    return (struct rs_analysis_options){
        .threads = input->threads,
        .stacks = true,
        .inline_frames = input->inline_frames,
        .interpreter_frames = input->interpreter_frames,
        .max_stack = input->max_stack,
        .wall = input->wall,
        .cores_apart = rs_core_kind_length(event) != 0,
        .filter = input->filter,
    };
}

static void show_progress(void *context RS_UNUSED, uint64_t read, uint64_t total)
{
    if (read == total)
        cli_progress_stage("finding names");
    else
        cli_progress_update(read, total);
}

static bool is_stored(const struct cli_input *input)
{
    const char *path = cli_input_path(input);
    struct stat status;
    return (strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, &status) : stat(path, &status)) == 0 &&
           (S_ISREG(status.st_mode) || S_ISDIR(status.st_mode));
}

/* True if it has started to show progress. */
static bool begin_reading(const struct cli_input *input)
{
    /* The recorder at the other end of a pipe, and its program, share our terminal. */
    if (!is_stored(input))
        return false;
    if (!input->quiet)
        cli_progress_start("reading");
    return !input->quiet;
}

static bool advise(const struct rs_profile *profile)
{
    struct rs_buffer advice = {0};
    bool has_advice = rs_put_filter_advice(&advice, profile);
    if (has_advice)
        cli_note("%s", rs_buffer_string(&advice));
    rs_buffer_free(&advice);
    return has_advice;
}

void cli_advise_on_filter(const struct cli_input *input)
{
    struct cli_input again = *input;
    struct rs_analysis_options options = cli_analysis_settings(input, NULL);
    struct rs_loaded recording = {0};
    struct rs_error error;
    again.quiet = options.group_unnamed = true;
    if (strcmp(cli_input_path(input), "-") == 0 || !is_stored(input) ||
        cli_recording_load(&recording, &again, &options, &error) < 0 || !advise(recording.profile))
        cli_note("the filter matches no sample");
    rs_loaded_close(&recording);
}

int cli_recording_analyze(struct rs_loaded *recording, const struct cli_input *input,
                          const struct rs_analysis_options *options, struct rs_error *error)
{
    bool shows_progress = begin_reading(input);
    int result = rs_loaded_analyze(recording, options, shows_progress ? show_progress : NULL, NULL, error);
    if (shows_progress)
        cli_progress_stop();
    if (result == 0 && !input->quiet)
        (void)advise(recording->profile);
    return result;
}

struct rs_profile *cli_profile_load(const struct cli_input *input, const char *event, const char *format,
                                    struct rs_error *error)
{
    if (check_path(input, error) < 0)
        return NULL;
    bool shows_progress = begin_reading(input);
    struct rs_profile_options options = {
        .size = sizeof options,
        .flags = (input->wall ? RS_PROFILE_WALL : 0) | (input->inline_frames ? 0 : RS_PROFILE_NO_INLINE) |
                 (input->debuginfod ? RS_PROFILE_DEBUGINFOD : 0) |
                 (input->interpreter_frames ? RS_PROFILE_INTERPRETER_FRAMES : 0),
        .event = event,
        .format = format,
        .comms = input->filter.comms,
        .pids = input->filter.pids,
        .tids = input->filter.tids,
        .dsos = input->filter.dsos,
        .symbols = input->filter.symbols,
        .cpus = input->filter.cpus,
        .time = input->filter.time,
        .focus = input->filter.focus,
        .ignore = input->filter.ignore,
        .symfs = input->symfs,
        .kallsyms = input->kallsyms,
        .vmlinux = input->vmlinux,
        .threads = input->threads,
        .max_stack = input->max_stack,
        .warn = input->quiet ? NULL : warn,
        .progress = shows_progress ? show_progress : NULL,
    };
    struct rs_profile *profile = rs_profile_load(cli_input_path(input), &options, error);
    if (shows_progress)
        cli_progress_stop();
    return profile;
}

int cli_recording_load(struct rs_loaded *recording, const struct cli_input *input,
                       const struct rs_analysis_options *options, struct rs_error *error)
{
    int result = cli_recording_open(recording, input, error);
    return result < 0 ? result : cli_recording_analyze(recording, input, options, error);
}
