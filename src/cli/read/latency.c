/* SPDX-License-Identifier: MIT */

#include "output/text/latency.h"
#include "cli/message.h"
#include "cli/read/input.h"
#include "cli/read/show.h"
#include "cli/read/terminal.h"
#include "stream/source.h"

struct settings {
    struct cli_input input;
    struct rs_report_options options;
    const struct rs_latency_kind *kind;
    unsigned details;
    enum cli_color color;
    bool json;
};

static int store_kind(void *field, const char *text, struct rs_error *error)
{
    return (*(const struct rs_latency_kind **)field = rs_latency_kind_named(text, error)) ? 0 : -EINVAL;
}

#define FLAG(name, argument, member, store, help) CLI_OPTION(0, name, argument, struct settings, member, store, help)

static const struct cli_option options[] = {
    FLAG("by", "KIND", kind, store_kind, "syscall, wait (default), lock, runnable or call"),
    FLAG("rows", "N", options.max_rows, cli_store_unsigned, "show N rows (default: all, or 12 on a terminal)"),
    FLAG("details", "N", details, cli_store_unsigned,
         "show the histogram and the worst case of the first N (default: 3)"),
    CLI_SWITCH(0, "json", struct settings, json, "write JSON"),
    FLAG("color", "[WHEN]", color, cli_store_color, "auto (default), always or never"),
    CLI_GROUP(struct settings, input, cli_input_options),
    CLI_END,
};

static int show(const struct rs_report *report, struct rs_sink *sink, struct rs_error *error RS_UNUSED)
{
    const struct settings *settings = RS_CONTAINER_OF(report->options, struct settings, options);
    struct rs_latency_report latency = {report->profile,   settings->kind,
                                        report->findings,  settings->options.max_rows,
                                        settings->details, cli_stdout_style(settings->color)};
    (settings->json ? rs_latency_json : rs_latency_text)(&latency, sink);
    return 0;
}

static int run(const struct cli_command *command, char **argv)
{
    struct settings settings = {.input = CLI_INPUT_DEFAULTS, .kind = rs_latency_kinds, .details = 3};
    cli_parse(command, argv, &settings);
    cli_input_check(command, &settings.input, argv);
    settings.input.needs_recording = true;
    if (rs_filter_picks_rows(&settings.input.filter))
        return cli_wrong_usage(
            command, "--dsos, --symbols, --focus and --ignore pick samples; --comms, --tid and --time work here");

    struct rs_analysis_options analysis = cli_analysis_settings(&settings.input, NULL);
    analysis.wall = settings.kind->needs_wall;
    analysis.group_unnamed = true;
    rs_analysis_use(&analysis, settings.kind->analyser, NULL);
    return cli_load_and_show(&settings.input, &analysis, !settings.json, show, &settings.options);
}

const struct cli_command cli_latency_command = {
    .name = "latency",
    .summary = "show how long waits, locks and calls took",
    .usage = "[-i FILE] [--by syscall|wait|lock|runnable|call] [--json]",
    .description =
        "Gives the count, total, median, 99th percentile and maximum of each system call, place of waiting,\n"
        "lock or function, with a histogram, and the time and stack of the longest.\n"
        "\n"
        "wait, lock and runnable need a recording made with --off-cpu, syscall one made with --syscalls,\n"
        "and call one made with --calls FUNCTION.",
    .examples = "# Where do threads wait, and for what?\n"
                "ringside record --off-cpu -- ./server && ringside latency\n"
                "# Which system calls are slow, or fail?\n"
                "ringside record --syscalls -- ./server && ringside latency --by syscall\n"
                "# How long does a request take?\n"
                "ringside record --calls handle_request -- ./server && ringside latency --by call",
    .options = options,
    .run = run,
};
