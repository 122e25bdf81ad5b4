/* SPDX-License-Identifier: MIT */
#include "output/text/processes.h"
#include "base/parse.h"
#include "cli/message.h"
#include "cli/read/show.h"
#include "cli/read/terminal.h"
#include "profile/processes.h"

struct settings {
    struct cli_input input;
    double percent_limit;
    bool json;
    enum cli_color color;
};

static const struct cli_option options[] = {
    CLI_GROUP(struct settings, input, cli_path_options),
    CLI_OPTION(0, "percent-limit", "N", struct settings, percent_limit, cli_store_percent,
               "leave out processes that have, with their descendants, less than N% of the samples"),
    CLI_SWITCH(0, "json", struct settings, json, "write JSON"),
    CLI_OPTION(0, "color", "[WHEN]", struct settings, color, cli_store_color, "auto (default), always or never"),
    CLI_END,
};

static int run(const struct cli_command *command, char **argv)
{
    struct settings settings = {0};
    cli_parse(command, argv, &settings);
    cli_input_check(command, &settings.input, argv);
    settings.input.needs_recording = true;

    struct rs_analysis_options analysis = cli_analysis_settings(&settings.input, NULL);
    analysis.stacks = false;
    analysis.threads_by_name = analysis.group_unnamed = true;
    rs_analysis_use(&analysis, &rs_process_tree_analyser, NULL);
    struct rs_report_options report = {.percent_limit = settings.percent_limit,
                                       .style = cli_stdout_style(settings.color)};
    return cli_load_and_show(&settings.input, &analysis, false, settings.json ? rs_processes_json : rs_processes_text,
                             &report);
}

const struct cli_command cli_processes_command = {
    .name = "processes",
    .summary = "show the tree of processes, with command lines and times",
    .usage = "[-i FILE] [--percent-limit N] [--json]",
    .description = "Shows each process of a recording below the one that forked it: when it began, how long it lived,\n"
                   "its CPU time alone and with its descendants, and its command line. CPU time comes from samples.",
    .examples = "# Which file took the compiler longest?\n"
                "ringside processes --percent-limit 1\n"
                "# The hottest functions of each command line\n"
                "ringside report --sort cmdline,sym",
    .options = options,
    .run = run,
};
