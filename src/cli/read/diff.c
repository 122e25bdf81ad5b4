/* SPDX-License-Identifier: MIT */
#include "output/diff/diff.h"
#include "cli/command.h"
#include "cli/message.h"
#include "cli/read/input.h"
#include "cli/read/terminal.h"
#include "output/export/export.h"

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
    bool json, all, children, shares, widths_before;
    double fail_above; /* negative for never */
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
    CLI_OPTION(
        0, "fail-above", "PERCENT", struct settings, fail_above, cli_store_percent,
        "exit with 1 if a function or the total grew, beyond the noise, by more than this share of BEFORE's total"),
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

static int load_side(const struct settings *settings, struct rs_loaded *recording, struct rs_diff_side *side,
                     struct rs_error *error)
{
    struct cli_input input = settings->input;
    input.path = side->title;
    struct rs_analysis_options analysis = cli_analysis_settings(&input, settings->event);
    analysis.stacks = settings->children || settings->format == FORMAT_SVG || input.wall;
    analysis.group_unnamed = true;
    int result = cli_recording_load(recording, &input, &analysis, error);
    if (result < 0)
        return result;
    side->profile = recording->profile;
    side->event = input.wall ? side->profile->wall_event : side->profile->main_event;
    if (!settings->event || input.wall)
        return 0;
    if ((result = rs_export_find_event(side->profile, settings->event, error)) < 0)
        rs_error_prefix(error, "%s", side->title);
    side->event = (uint32_t)result;
    return result;
}

/* Any two clocks compare; other events need their like. */
static int match_events(struct rs_diff *diff, struct rs_error *error)
{
    struct rs_diff_side *before = &diff->sides[RS_BEFORE], *after = &diff->sides[RS_AFTER];
    const struct rs_profile_event *wanted = &before->profile->events.items[before->event];
    if (!wanted->period_is_time || !after->profile->events.items[after->event].period_is_time) {
        int found = rs_export_find_event(after->profile, wanted->name, error);
        if (found < 0) {
            rs_error_prefix(error, "%s", after->title);
            return found;
        }
        after->event = (uint32_t)found;
    }
    const char *other = after->profile->events.items[after->event].name;
    if (strcmp(wanted->name, other) != 0)
        cli_note("comparing %s with %s, which may not measure the same thing", wanted->name, other);
    return 0;
}

static int write_diff(const struct settings *settings, const struct rs_diff *diff, struct rs_error *error)
{
    struct rs_sink sink;
    int result = rs_sink_open(&sink, settings->output, error);
    if (result < 0)
        return result;
    struct rs_text_style style = settings->output ? (struct rs_text_style){0} : cli_stdout_style(settings->color);
    if (settings->format == FORMAT_SVG)
        result = rs_diff_write_svg(diff, settings->widths_before ? RS_BEFORE : RS_AFTER, &sink, error);
    else if (settings->format == FORMAT_JSON)
        rs_diff_write_json(diff, &sink);
    else
        rs_diff_write_table(diff, settings->all, &style, &sink);
    if (result >= 0)
        result = rs_sink_close(&sink, error);
    rs_sink_abandon(&sink);
    return result;
}

static int compare(const struct settings *settings, struct rs_loaded *recordings, struct rs_diff *diff)
{
    struct rs_error error;
    for (unsigned side = 0; side < RS_SIDES; side++)
        if (load_side(settings, &recordings[side], &diff->sides[side], &error) < 0)
            return cli_fail(&error);
    if (match_events(diff, &error) < 0 || rs_diff_compute(diff, &error) < 0)
        return cli_fail(&error);
    int status = write_diff(settings, diff, &error) < 0 ? cli_fail(&error) : CLI_SUCCESS;

    const char *name;
    double growth;
    if (settings->fail_above < 0 || !rs_diff_exceeds(diff, settings->fail_above, &name, &growth))
        return status;
    cli_note("%.200s grew by %.2f%% of the total before, which is above %g%%", name, growth, settings->fail_above);
    return CLI_FAILURE;
}

static int run(const struct cli_command *command, char **argv)
{
    struct settings settings = {.input = CLI_INPUT_DEFAULTS, .fail_above = -1};
    int count = cli_parse(command, argv, &settings);
    if (count > 2)
        return cli_wrong_usage(command, "two recordings at a time: '%s' is one too many", argv[2]);
    cli_input_check(command, &settings.input, argv + count);
    const char *ending = settings.output ? strrchr(settings.output, '.') : NULL;
    if (!settings.format)
        settings.format = settings.json ? FORMAT_JSON : format_named(ending ? ending + 1 : "");

    struct rs_diff diff = {
        .sides = {{count == 2 ? argv[0] : "perf.data.old"}, {count ? argv[count - 1] : "perf.data"}},
        .children = settings.children,
        .shares = settings.shares,
    };
    struct rs_loaded recordings[RS_SIDES] = {0};
    int status = compare(&settings, recordings, &diff);
    rs_diff_free(&diff);
    for (unsigned side = 0; side < RS_SIDES; side++)
        rs_loaded_close(&recordings[side]);
    return status;
}

const struct cli_command cli_diff_command = {
    .name = "diff",
    .summary = "show what got slower between two recordings",
    .usage = "[flags] [BEFORE] [AFTER]",
    .description = "Matches functions by name, so the two may be different builds. Costs are compared as they are,\n"
                   "which suits two runs of the same work. A change counts only when it is larger than sampling\n"
                   "noise could make it. The recordings are perf.data.old and perf.data unless named.",
    .examples = "# What did my change cost?\n"
                "ringside diff before.data after.data\n"
                "# Fail a CI job, and keep a differential flame graph\n"
                "ringside diff --fail-above 5% -o diff.svg before.data after.data\n"
                "# Two stretches of a service, under different loads\n"
                "ringside diff --shares monday.data tuesday.data\n",
    .options = options,
    .perf_only_flags =
        "-b --baseline-only -c --compute -p --period -F --formula -s --sort -t --field-separator --order "
        "--percentage --stream --cycles-hist --before --after -m --modules -D --dump-raw-trace -v --verbose",
    .run = run,
};
