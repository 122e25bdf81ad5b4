/* SPDX-License-Identifier: MIT */
#include "cli/message.h"
#include "cli/read/show.h"
#include "cli/read/terminal.h"

struct settings {
    struct cli_input input;
    bool json;
    enum cli_color color;
};

static const struct cli_option options[] = {
    CLI_GROUP(struct settings, input, cli_path_options),
    CLI_SWITCH(0, "json", struct settings, json, "write JSON"),
    CLI_OPTION(0, "color", "[WHEN]", struct settings, color, cli_store_color, "auto (default), always or never"),
    CLI_GROUP(struct settings, input, cli_naming_options),
    CLI_END,
};

static int run(const struct cli_command *command, char **argv)
{
    struct settings settings = {0};
    cli_parse(command, argv, &settings);
    cli_input_check(command, &settings.input, argv);

    struct rs_analysis_options analysis = cli_analysis_settings(&settings.input, NULL);
    analysis.group_unnamed = analysis.cores_apart = true;
    struct rs_report_options report = {.style = cli_stdout_style(settings.color)};
    return cli_load_and_show(&settings.input, &analysis, false, settings.json ? rs_info_json : rs_info_text, &report);
}

const struct cli_command cli_info_command = {
    .name = "info",
    .summary = "say what a recording holds and what it lacks",
    .usage = "[-i FILE] [--json]",
    .description = "Says where and how a recording was made, counts its samples and records, and lists all that is\n"
                   "missing from it, with the fix: lost or throttled samples, stacks that stop short, files with no\n"
                   "symbols, and CPU time that got no sample.",
    .examples = "# Can this recording be trusted?\n"
                "ringside info -i perf.data\n"
                "# Fail a job that lost samples\n"
                "ringside info --json | jq -e '.lost == 0'",
    .options = options,
    .run = run,
};
