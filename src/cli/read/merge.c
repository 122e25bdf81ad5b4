/* SPDX-License-Identifier: MIT */
#include "merge/merge.h"

#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "cli/command.h"
#include "cli/export/convert.h"
#include "cli/message.h"
#include "cli/read/input.h"
#include "cli/read/progress.h"
#include "output/common/number.h"

struct settings {
    struct cli_input input;
    struct cli_format format;
    const char *output;
    bool compress;
};

static const struct cli_option options[] = {
    CLI_OPTION('o', "output", "FILE", struct settings, output, cli_store_string,
               "where to write; a file that is there becomes FILE.old (default: merged.data)"),
    CLI_SWITCH('z', "compress", struct settings, compress, "compress with zstd"),
    CLI_GROUP(struct settings, format, cli_format_options),
    CLI_GROUP(struct settings, input, cli_naming_options),
    CLI_END,
};

/* The perf.data from which another format is made. */
static char scratch_folder[PATH_MAX], scratch_file[PATH_MAX + 16];

static void remove_scratch(void)
{
    unlink(scratch_file);
    rmdir(scratch_folder);
}

static void remove_scratch_and_end(int number)
{
    remove_scratch();
    signal(number, SIG_DFL);
    raise(number);
}

static int make_scratch(struct rs_error *error)
{
    int result = rs_make_scratch_folder(scratch_folder, error);
    if (result < 0)
        return result;
    snprintf(scratch_file, sizeof scratch_file, "%s/merged.data", scratch_folder);
    static const int endings[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < RS_COUNT_OF(endings); i++)
        if (signal(endings[i], remove_scratch_and_end) == SIG_IGN)
            signal(endings[i], SIG_IGN);
    return 0;
}

static void warn(void *context RS_UNUSED, const char *message)
{
    cli_progress_note(message);
}

static void show_progress(void *context RS_UNUSED, uint64_t bytes_done, uint64_t bytes_total)
{
    cli_progress_update(bytes_done, bytes_total);
}

static int merge(const struct settings *settings, char **inputs, size_t count, struct rs_merge_totals *totals,
                 struct rs_error *error)
{
    const struct cli_input *input = &settings->input;
    struct rs_header labels = {0};
    struct rs_merge_settings job = {
        .inputs = (const char *const *)inputs,
        .input_count = count,
        .output = {.path = settings->format.format ? scratch_file : settings->output,
                   .compression_level = settings->compress,
                   .keep_old = true},
        .naming = {NULL, input->symfs, input->kallsyms, input->vmlinux, input->debuginfod},
        .notes = &labels,
        .threads = input->threads,
        .warn = input->quiet ? NULL : warn,
        .progress = show_progress,
    };
    if (!input->quiet)
        cli_progress_start("merging");
    int result = cli_format_note_labels(&settings->format, &labels, error);
    if (result >= 0)
        result = rs_merge(&job, totals, error);
    if (!input->quiet)
        cli_progress_stop();
    rs_header_free(&labels);
    return result;
}

static const char *find_same_file(const char *path, char **others, size_t count)
{
    struct stat ours, theirs;
    if (stat(path, &ours) < 0)
        return NULL;
    for (size_t i = 0; i < count; i++)
        if (stat(others[i], &theirs) == 0 && ours.st_dev == theirs.st_dev && ours.st_ino == theirs.st_ino)
            return others[i];
    return NULL;
}

static int check_paths(const struct settings *settings, char **inputs, size_t count, struct rs_error *error)
{
    const char *output = settings->output, *input;
    char old[PATH_MAX];
    struct stat status;
    snprintf(old, sizeof old, "%s.old", output);
    bool exists = stat(output, &status) == 0;
    if (!*output)
        return rs_fail(error, EINVAL, "the output's name is empty");
    if (settings->format.format && (input = find_same_file(output, inputs, count)))
        return rs_fail(error, EINVAL, "the output would replace the input %s; choose another -o", input);
    if (settings->format.format)
        return 0;
    if (!strcmp(output, "-") || (exists && (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode))))
        return rs_fail(error, EINVAL, "a merged recording needs a file, as its names come last; give -o FILE");
    if (exists && (input = find_same_file(old, inputs, count)))
        return rs_fail(error, EINVAL, "keeping %s as %s would replace an input; choose another -o", output, input);
    return 0;
}

static int run(const struct cli_command *command, char **argv)
{
    struct settings settings = {.input = CLI_INPUT_DEFAULTS};
    size_t count = (size_t)cli_parse(command, argv, &settings);
    if (!count)
        return cli_wrong_usage(command, "name the recordings to add up");
    if (cli_format_is_directory(&settings.format))
        return cli_wrong_usage(command, "a merge would lose the dates and hosts; 'ringside export --format parquet -o "
                                        "DIR' adds each recording to the same tables");
    char default_path[64];
    snprintf(default_path, sizeof default_path, "merged%s", cli_format_extension(&settings.format));
    settings.output = settings.output ? settings.output : default_path;
    struct rs_error error;
    if (check_paths(&settings, argv, count, &error) < 0)
        return cli_wrong_usage(command, "%s", error.message);

    signal(SIGXFSZ, SIG_IGN);
    struct rs_merge_totals totals = {0};
    int result = settings.format.format ? make_scratch(&error) : 0;
    if (result >= 0)
        result = merge(&settings, argv, count, &totals, &error);
    settings.format.wall = totals.has_switches;
    if (result >= 0 && settings.format.format)
        result = cli_convert(&settings.format, scratch_file, settings.output, &error);
    if (*scratch_file)
        remove_scratch();
    if (result < 0)
        return cli_fail(&error);

    char loss[64] = "";
    if (totals.lost)
        snprintf(loss, sizeof loss, "; they had lost %s more", rs_count_text(totals.lost).text);
    if (!settings.input.quiet)
        cli_note("wrote %s sample%s of %zu recording%s to %s%s", rs_count_text(totals.samples).text,
                 totals.samples == 1 ? "" : "s", count, count == 1 ? "" : "s",
                 strcmp(settings.output, "-") == 0 ? "standard output" : settings.output, loss);
    return CLI_SUCCESS;
}

const struct cli_command cli_merge_command = {
    .name = "merge",
    .summary = "add up recordings, from different machines too",
    .usage = "[flags] FILE...",
    .description = "Writes one perf.data that holds every sample, with its stack unwound and its names, so it needs\n"
                   "no other file. The recordings follow each other in time, and an id that two of them use is\n"
                   "changed in the later one. Any recording that 'report' reads will do, perf's included.",
    .examples = "# The profile of a fleet\n"
                "ringside merge -o fleet.data host-*.data && ringside report fleet.data\n"
                "# Keep a running total\n"
                "ringside merge -z -o total.data total.data today.data\n"
                "# Straight to a page\n"
                "ringside merge --format html snapshots/*.data",
    .options = options,
    .run = run,
};
