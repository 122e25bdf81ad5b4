/* SPDX-License-Identifier: MIT */
#include <math.h>
#include <stdio.h>

#include "cli/command.h"
#include "cli/message.h"
#include "cli/read/input.h"
#include "cli/read/terminal.h"
#include "output/common/tidy.h"
#include "output/diff/gate.h"
#include "output/export/export.h"
#include "profile/import/origin.h"

enum format {
    FORMAT_IMPLIED,
    FORMAT_TABLE,
    FORMAT_JSON,
    FORMAT_SVG
};

struct settings {
    struct cli_input input;
    const char *output, *event;
    enum format format;
    enum cli_color color;
    bool json, all, children, shares, widths_before, fail_unsure, versus;
    struct rs_gate_limits limits;
};

static enum format format_named(const char *name)
{
    return !strcmp(name, "table")  ? FORMAT_TABLE
           : !strcmp(name, "json") ? FORMAT_JSON
           : !strcmp(name, "svg")  ? FORMAT_SVG
                                   : FORMAT_IMPLIED;
}

static int store_format(void *field, const char *text, struct rs_error *error)
{
    *(enum format *)field = format_named(text);
    return format_named(text) ? 0 : rs_fail(error, EINVAL, "'%s' is not table, json or svg", text);
}

static const struct cli_option options[] = {
    CLI_SWITCH(0, "vs", struct settings, versus, "stands between several runs of BEFORE and several of AFTER"),
    CLI_OPTION(
        0, "fail-above", "PERCENT", struct settings, limits.any, cli_store_percent,
        "exit with 1 if a function or the total grew, beyond the noise, by more than this share of BEFORE's total"),
    CLI_OPTION(0, "fail-total-above", "PERCENT", struct settings, limits.total, cli_store_percent,
               "the same for the total alone"),
    CLI_SWITCH(0, "fail-unsure", struct settings, fail_unsure, "also exit with 1 if the noise could hide such growth"),
    CLI_SWITCH(0, "shares", struct settings, shares,
               "compare shares, not costs: for runs that did different amounts of work"),
    CLI_SWITCH(0, "children", struct settings, children, "count each function's callees too"),
    CLI_SWITCH('a', "all", struct settings, all, "also list what is within the noise"),
    CLI_OPTION('e', "event", "NAME", struct settings, event, cli_store_string, "compare this event, not the first"),
    CLI_OPTION('o', "output", "FILE", struct settings, output, cli_store_string,
               "where to write; .svg and .json imply the format"),
    CLI_OPTION(0, "format", "NAME", struct settings, format, store_format,
               "table (default), json, or svg for a flame graph"),
    CLI_SWITCH(0, "json", struct settings, json, "the same as --format json"),
    CLI_SWITCH(0, "widths-before", struct settings, widths_before,
               "draw BEFORE's flame graph, which shows the calls that are gone"),
    CLI_OPTION(0, "color", "[WHEN]", struct settings, color, cli_store_color, "auto (default), always or never"),
    CLI_GROUP(struct settings, input, cli_analysis_options),
    CLI_END,
};

static int load_run(const struct settings *settings, struct rs_loaded *recording, struct rs_diff_run *run,
                    struct rs_error *error)
{
    struct cli_input input = settings->input;
    input.path = run->title;
    struct rs_analysis_options analysis = cli_analysis_settings(&input, settings->event);
    analysis.stacks = settings->children || settings->format == FORMAT_SVG || input.wall;
    analysis.group_unnamed = true;
    int result = cli_recording_load(recording, &input, &analysis, error);
    if (result < 0)
        return result;
    run->profile = recording->profile;
    run->event = input.wall ? run->profile->wall_event : run->profile->main_event;
    if (!settings->event || input.wall)
        return 0;
    if ((result = rs_export_find_event(run->profile, settings->event, error)) < 0)
        rs_error_prefix(error, "%s", run->title);
    run->event = (uint32_t)result;
    return result;
}

/* Any two clocks compare, and so do the shares of counts that have no unit; other events need their like. */
static int match_event(const struct settings *settings, const struct rs_diff_run *first, struct rs_diff_run *run,
                       struct rs_error *error)
{
    const struct rs_profile_event *wanted = rs_diff_run_event(first);
    bool is_unitless = rs_is_folded(first->profile) != rs_is_folded(run->profile);
    if (is_unitless && !settings->shares)
        return rs_fail(error, EINVAL, "the counts of %s have no unit, so they compare with %s only by --shares",
                       (rs_is_folded(run->profile) ? run : first)->title,
                       (rs_is_folded(run->profile) ? first : run)->title);
    if (!is_unitless && (!wanted->period_is_time || !rs_diff_run_event(run)->period_is_time)) {
        int found = rs_export_find_event(run->profile, wanted->name, error);
        if (found < 0) {
            rs_error_prefix(error, "%s", run->title);
            return found;
        }
        run->event = (uint32_t)found;
    }
    const char *other = rs_diff_run_event(run)->name;
    if (strcmp(wanted->name, other) != 0 && (run == first + 1 || strcmp(rs_diff_run_event(run - 1)->name, other) != 0))
        cli_note("comparing %s with %s, which may not measure the same thing", wanted->name, other);
    return 0;
}

static int write_diff(const struct settings *settings, const struct rs_diff *diff, const struct rs_gate *gate,
                      struct rs_error *error)
{
    struct rs_sink sink;
    int result = rs_sink_open(&sink, settings->output, error);
    if (result < 0)
        return result;
    struct rs_text_style style = settings->output ? (struct rs_text_style){0} : cli_stdout_style(settings->color);
    if (settings->format == FORMAT_SVG)
        result = rs_diff_write_svg(diff, settings->widths_before ? RS_BEFORE : RS_AFTER, &sink, error);
    else if (settings->format == FORMAT_JSON)
        rs_diff_write_json(diff, gate, &sink);
    else
        rs_diff_write_table(diff, settings->all, &style, &sink);
    if (result >= 0)
        result = rs_sink_close(&sink, error);
    rs_sink_abandon(&sink);
    return result;
}

static void note_disturbed_runs(const struct rs_diff *diff)
{
    for (unsigned side = 0; side < RS_SIDES; side++)
        for (size_t i = 0; i < diff->sides[side].count; i++)
            if (diff->sides[side].runs[i].is_disturbed)
                cli_note("left out %s, which cost far more than the other runs of its side (%.3g times their mean)",
                         diff->sides[side].runs[i].title,
                         rs_diff_run_total(&diff->sides[side].runs[i]) / diff->measured[side].mean);
}

static void note_doubt(const struct rs_diff *diff, const struct rs_gate *gate, const char *name)
{
    char remedy[80] = "a limit of 0 always leaves doubt";
    if (gate->limit > 0)
        snprintf(remedy, sizeof remedy, "that takes %s %.0f times as many %s",
                 rs_diff_has_repeats(diff) ? "up to" : "about", ceil(pow(gate->noise / gate->limit, 2)),
                 rs_diff_has_repeats(diff) ? "runs" : "samples");
    cli_note("too few %s to show a change of %g%%: %.200s moved by %+.2f%%, and noise could hide %.2f%%; %s",
             rs_diff_has_repeats(diff) ? "runs" : "samples", gate->limit, name, gate->growth, gate->noise, remedy);
}

static int announce(const struct settings *settings, const struct rs_diff *diff, const struct rs_gate *gate)
{
    const char *name = gate->function ? gate->function : "the total";
    if (gate->result == RS_GATE_UNSURE) {
        note_doubt(diff, gate, name);
        return settings->fail_unsure ? CLI_FAILURE : CLI_SUCCESS;
    }
    if (gate->result == RS_GATE_PASS) {
        if (gate->function)
            cli_note("%.200s grew by %.2f%% of the total before, which passes because the total fell by %.2f%%", name,
                     gate->growth, -rs_diff_percent(diff, rs_change_delta(diff->total)));
        return CLI_SUCCESS;
    }
    cli_note("%.200s grew by %.2f%% of the total before, which is above %g%%", name, gate->growth, gate->limit);
    if (!rs_diff_has_repeats(diff))
        cli_note("one run a side cannot tell that from a slower machine; several can: BEFORE... --vs AFTER...");
    return CLI_FAILURE;
}

static bool has_gate(const struct settings *settings)
{
    return settings->limits.any >= 0 || settings->limits.total >= 0;
}

static int fail_for_memory(void)
{
    struct rs_error error;
    (void)rs_fail_memory(&error);
    return cli_fail(&error);
}

/* The runs of AFTER follow those of BEFORE in one array. */
static int compare(const struct settings *settings, struct rs_loaded *recordings, struct rs_diff *diff)
{
    struct rs_error error;
    struct rs_diff_run *runs = diff->sides[RS_BEFORE].runs;
    size_t count = diff->sides[RS_BEFORE].count + diff->sides[RS_AFTER].count;
    for (size_t i = 0; i < count; i++)
        if (load_run(settings, &recordings[i], &runs[i], &error) < 0 ||
            (i && match_event(settings, runs, &runs[i], &error) < 0))
            return cli_fail(&error);
    if (rs_diff_compute(diff, &error) < 0)
        return cli_fail(&error);
    /* Only now, so that the gate does not depend on the format. */
    for (size_t i = 0; settings->format == FORMAT_SVG && i < count; i++)
        if (!rs_profile_tidy(runs[i].profile, false))
            return fail_for_memory();
    note_disturbed_runs(diff);
    struct rs_gate gate = rs_gate_check(diff, settings->limits);
    int status =
        write_diff(settings, diff, has_gate(settings) ? &gate : NULL, &error) < 0 ? cli_fail(&error) : CLI_SUCCESS;
    return has_gate(settings) && announce(settings, diff, &gate) != CLI_SUCCESS ? CLI_FAILURE : status;
}

static int compare_files(const struct settings *settings, const char *const *before, size_t before_count,
                         const char *const *after, size_t after_count)
{
    size_t count = before_count + after_count;
    struct rs_diff_run *runs = rs_array_new(count, sizeof *runs);
    struct rs_loaded *recordings = rs_array_new(count, sizeof *recordings);
    int status;
    if (runs && recordings) {
        for (size_t i = 0; i < count; i++)
            runs[i].title = i < before_count ? before[i] : after[i - before_count];
        struct rs_diff diff = {.sides = {{runs, before_count}, {runs + before_count, after_count}},
                               .children = settings->children,
                               .shares = settings->shares};
        status = compare(settings, recordings, &diff);
        rs_diff_free(&diff);
        for (size_t i = 0; i < count; i++)
            rs_loaded_close(&recordings[i]);
    } else {
        status = fail_for_memory();
    }
    free(runs);
    free(recordings);
    return status;
}

/* A file that is given twice would pass for two runs that agree. */
static void check_distinct(const struct cli_command *command, char **files, int count)
{
    for (int i = 0; i < count; i++)
        for (int j = 0; j < i; j++)
            if (strcmp(files[i], files[j]) == 0)
                exit(cli_wrong_usage(command, "'%s' is named twice on one side, and each must be a run of its own",
                                     files[i]));
}

static int run(const struct cli_command *command, char **argv)
{
    /* --vs has to keep its place among the files, so it goes through the parser as one. */
    static char divider[] = "-";
    for (char **word = argv; *word && strcmp(*word, "--") != 0; word++)
        *word = strcmp(*word, "--vs") == 0 ? divider : *word;
    struct settings settings = {.input = CLI_INPUT_DEFAULTS, .limits = {-1, -1}};
    int count = cli_parse(command, argv, &settings), split = count, dividers = 0;
    for (int i = 0; i < count; i++) {
        dividers += argv[i] == divider;
        split = argv[i] == divider ? i : split;
    }
    if (settings.versus || dividers > 1 || (dividers && (!split || split == count - 1)))
        return cli_wrong_usage(command, "--vs stands once, between the files: BEFORE... --vs AFTER...");
    if (!dividers && count > 2)
        return cli_wrong_usage(command, "'%s' is one too many; for several runs write BEFORE... --vs AFTER...",
                               argv[2]);
    if (settings.shares && settings.limits.total >= 0)
        return cli_wrong_usage(command, "--shares makes the totals equal, so --fail-total-above could never fail");
    if (settings.fail_unsure && !has_gate(&settings))
        return cli_wrong_usage(command, "--fail-unsure needs a limit: give --fail-above or --fail-total-above");
    cli_input_check(command, &settings.input, argv + count);
    const char *ending = settings.output ? strrchr(settings.output, '.') : NULL;
    if (!settings.format)
        settings.format = settings.json ? FORMAT_JSON : format_named(ending ? ending + 1 : "");

    if (!dividers) {
        const char *before = count == 2 ? argv[0] : "perf.data.old", *after = count ? argv[count - 1] : "perf.data";
        return compare_files(&settings, &before, 1, &after, 1);
    }
    check_distinct(command, argv, split);
    check_distinct(command, argv + split + 1, count - split - 1);
    const char *const *files = (const char *const *)argv;
    return compare_files(&settings, files, (size_t)split, files + split + 1, (size_t)(count - split - 1));
}

const struct cli_command cli_diff_command = {
    .name = "diff",
    .summary = "show what got slower between recordings",
    .usage = "[flags] [[BEFORE] AFTER | BEFORE... --vs AFTER...]",
    .description = "Matches functions by name, so the sides may be different builds. Costs are compared as they are,\n"
                   "which suits runs of the same work. A change counts only when it is larger than noise could make\n"
                   "it: that of sampling and, with several runs a side, that of the machine. The files may be folded\n"
                   "stacks or pprof too, and are perf.data.old and perf.data unless named.",
    .examples = "# What did my change cost?\n"
                "ringside diff before.data after.data\n"
                "# Fail a CI job, by five runs a side, and keep a differential flame graph\n"
                "ringside diff --fail-above 5% -o diff.svg old-*.data --vs new-*.data\n"
                "# Two stretches of a service, under different loads\n"
                "ringside diff --shares monday.data tuesday.data\n",
    .options = options,
    .perf_only_flags =
        "-b --baseline-only -c --compute -p --period -F --formula -s --sort -t --field-separator --order "
        "--percentage --stream --cycles-hist --before --after -m --modules -D --dump-raw-trace -v --verbose",
    .run = run,
};
