/* SPDX-License-Identifier: MIT */
#include "cli/read/input.h"

#include <sys/stat.h>
#include <unistd.h>

#include "cli/message.h"
#include "cli/read/heap.h"
#include "cli/read/progress.h"
#include "pipeline/pipeline.h"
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

const struct cli_option cli_analysis_options[] = {
    CLI_SWITCH(0, "inline", struct cli_input, inline_frames, "show inlined functions as frames (default)"),
    CLI_SWITCH(0, "wall", struct cli_input, wall, "count time off the CPU too; record with --off-cpu"),
    CLI_OPTION(0, "max-stack", "N", struct cli_input, max_stack, cli_store_unsigned,
               "keep the N innermost addresses of each stack (default: all)"),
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

const struct cli_option cli_input_options[] = {
    TEXT_FLAG('i', "input", "FILE", path, "the recording, or - for stdin (default: perf.data, or stdin if a pipe)"),
    {.group = cli_analysis_options},
    CLI_END,
};

void cli_input_check(const struct cli_command *command, struct cli_input *input, char **operands)
{
    cli_heap_keep_freed_memory();
    if (operands[0] && (input->path || operands[1]))
        exit(cli_wrong_usage(command, "one recording at a time: '%s' is one too many", operands[input->path ? 0 : 1]));
    if (operands[0])
        input->path = operands[0];

    /* Any span of time will do to check the syntax. A list that names a file is read once, later: it may be a pipe. */
    struct rs_filter_options numbers = input->filter;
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

static const char *default_path(void)
{
    struct stat status;
    bool piped = fstat(STDIN_FILENO, &status) == 0 && S_ISFIFO(status.st_mode);
    return piped ? "-" : "perf.data";
}

int cli_recording_open(struct cli_recording *recording, const struct cli_input *input, struct rs_error *error)
{
    *recording = (struct cli_recording){.path = input->path ? input->path : default_path()};
    if (strcmp(recording->path, "-") == 0 && isatty(STDIN_FILENO))
        return rs_fail(error, EINVAL, "stdin is a terminal; pipe a recording in, or name one with -i FILE");
    struct rs_file_source_settings file = {.path = recording->path, .warn = input->quiet ? NULL : warn};
    recording->source = rs_file_source_open(&file, error);
    if (!recording->source && !input->path && error->code == ENOENT)
        return rs_fail(error, ENOENT, "there is no perf.data here; make one with 'ringside record', or pass -i FILE");
    if (!recording->source)
        return rs_negative(-error->code);

    struct rs_objects_options objects = {
        .header = recording->source->header,
        .symfs = input->symfs,
        .kallsyms = input->kallsyms,
        .vmlinux = input->vmlinux,
        .debuginfod = input->debuginfod,
        .warn = file.warn,
    };
    recording->objects = rs_objects_new(&objects, error);
    if (recording->objects)
        recording->symbolizer = rs_symbolizer_new(recording->objects, error);
    return recording->symbolizer ? 0 : rs_negative(-error->code);
}

void cli_recording_close(struct cli_recording *recording)
{
    rs_profile_free(recording->profile);
    rs_analysis_free(recording->analysis);
    rs_symbolizer_free(recording->symbolizer);
    rs_objects_free(recording->objects);
    rs_source_close(recording->source);
    *recording = (struct cli_recording){0};
}

struct rs_analysis_options cli_analysis_settings(const struct cli_input *input, const char *event)
{
    return (struct rs_analysis_options){
        .threads = input->threads,
        .stacks = true,
        .inline_frames = input->inline_frames,
        .max_stack = input->max_stack,
        .wall = input->wall,
        .cores_apart = rs_core_kind_length(event) != 0,
        .filter = input->filter,
    };
}

static int analyze(struct cli_recording *recording, const struct rs_analysis_options *options, struct rs_error *error)
{
    recording->analysis = rs_analysis_new(recording->source, recording->objects, recording->symbolizer, options, error);
    if (!recording->analysis)
        return rs_negative(-error->code);
    int result;
    while ((result = rs_analysis_step(recording->analysis, error)) > 0)
        cli_progress_update(recording->source->tally->bytes_done, recording->source->tally->bytes_total);
    if (result < 0)
        return result;
    cli_progress_stage("finding names");
    recording->profile = rs_analysis_take(recording->analysis, error);
    return recording->profile ? 0 : rs_negative(-error->code);
}

int cli_recording_analyze(struct cli_recording *recording, const struct cli_input *input,
                          const struct rs_analysis_options *options, struct rs_error *error)
{
    cli_heap_expect(recording->source->tally->bytes_total, rs_pipeline_thread_count(options->threads));
    /* The recorder at the other end of a pipe, and its program, share our terminal. */
    bool shows_progress = !input->quiet && recording->source->tally->bytes_total;
    if (shows_progress)
        cli_progress_start("reading");
    int result = analyze(recording, options, error);
    if (shows_progress)
        cli_progress_stop();
    return result;
}

int cli_recording_load(struct cli_recording *recording, const struct cli_input *input,
                       const struct rs_analysis_options *options, struct rs_error *error)
{
    int result = cli_recording_open(recording, input, error);
    return result < 0 ? result : cli_recording_analyze(recording, input, options, error);
}
