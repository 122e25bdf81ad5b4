/* SPDX-License-Identifier: MIT */
#include "cli/message.h"
#include "cli/read/show.h"
#include "cli/read/terminal.h"
#include "output/hardware/cache_lines.h"

#define LINES_SHOWN 5
#define LINE_SIZE 64
#define ANY_TRANSFER ((1U << RS_TRANSFER_NONE) - 1)

struct settings {
    struct cli_input input;
    unsigned rows, transfers;
    bool json, show_all, double_lines, ignored;
    enum cli_color color;
};

static int store_display(void *field, const char *text, struct rs_error *error)
{
    static const struct {
        const char *name;
        unsigned transfers;
    } kinds[] = {
        {"tot", 1 << RS_TRANSFER_LOCAL_HITM | 1 << RS_TRANSFER_REMOTE_HITM},
        {"lcl", 1 << RS_TRANSFER_LOCAL_HITM},
        {"rmt", 1 << RS_TRANSFER_REMOTE_HITM},
        {"peer", 1 << RS_TRANSFER_LOCAL_PEER | 1 << RS_TRANSFER_REMOTE_PEER},
    };
    for (size_t i = 0; i < RS_COUNT_OF(kinds); i++)
        if (strcmp(text, kinds[i].name) == 0) {
            *(unsigned *)field = kinds[i].transfers;
            return 0;
        }
    return rs_fail(error, EINVAL, "'%s' is none of tot, lcl, rmt and peer", text);
}

#define FLAG(letter, name, argument, member, store, help)                                                              \
    CLI_OPTION(letter, name, argument, struct settings, member, store, help)
#define SWITCH(name, member, help) CLI_SWITCH(0, name, struct settings, member, help)

static const struct cli_option options[] = {
    CLI_GROUP(struct settings, input, cli_path_options),
    FLAG('d', "display", "KIND", transfers, store_display,
         "count only HITM loads (tot, or lcl or rmt for this node or others) or peer snoops"),
    SWITCH("double-cl", double_lines, "take lines of 128 bytes, as prefetchers and some CPUs do"),
    FLAG(0, "rows", "N", rows, cli_store_unsigned, "show N lines (default: 5, or all in JSON)"),
    SWITCH("show-all", show_all, "show every line and every access"),
    SWITCH("json", json, "write JSON"),
    SWITCH("stdio", ignored, "accepted as in perf; the view is always text"),
    FLAG(0, "color", "[WHEN]", color, cli_store_color, "auto (default), always or never"),
    FLAG(0, "comms", "NAMES", input.filter.comms, cli_store_string, "keep samples of threads with these names"),
    FLAG(0, "pid", "PIDS", input.filter.pids, cli_store_string, "keep samples of these processes"),
    FLAG(0, "time", "RANGES", input.filter.time, cli_store_string,
         "keep samples in START,END (seconds), 10%/2 or 0%-10%"),
    CLI_GROUP(struct settings, input, cli_naming_options),
    CLI_END,
};

static int run(const struct cli_command *command, char **argv)
{
    struct settings settings = {.input = CLI_INPUT_DEFAULTS, .transfers = ANY_TRANSFER};
    if (argv[0] && strcmp(argv[0], "record") == 0)
        return cli_wrong_usage(command, "'ringside record' makes the recording; the help has its flags for each CPU");
    cli_parse(command, argv, &settings);
    cli_input_check(command, &settings.input, argv + (argv[0] && strcmp(argv[0], "report") == 0));
    settings.input.needs_recording = true;

    struct rs_cache_line_settings search = {LINE_SIZE << settings.double_lines, settings.transfers};
    struct rs_analysis_options analysis = cli_analysis_settings(&settings.input, NULL);
    analysis.stacks = false;
    analysis.detail = RS_DETAIL_LINES;
    rs_analysis_use(&analysis, &rs_cache_line_analyser, &search);
    struct rs_report_options report = {.max_rows = settings.rows, .style = cli_stdout_style(settings.color)};
    if (!settings.rows && !settings.show_all && !settings.json)
        report.max_rows = LINES_SHOWN;
    return cli_load_and_show(&settings.input, &analysis, false,
                             settings.json ? rs_cache_lines_json : rs_cache_lines_text, &report);
}

const struct cli_command cli_c2c_command = {
    .name = "c2c",
    .summary = "show the cache lines that threads fight over",
    .usage = "[-i FILE] [--display tot|lcl|rmt|peer] [--double-cl] [--json]",
    .description =
        "Shows the lines that loads most often took from another core's cache: their variables, whether the\n"
        "sharing is false or true, and the code and threads that read and write each offset.\n"
        "\n"
        "It needs a CPU that samples memory accesses. Record with -d -W --sample-cpu and these events:\n"
        "  Intel        -e cpu/mem-loads,ldlat=30/P -e cpu/mem-stores/P\n"
        "  newer Intel  -e '{cpu/mem-loads-aux/,cpu/mem-loads,ldlat=30/}:P' -e cpu/mem-stores/P\n"
        "  AMD          -a -e ibs_op//\n"
        "  POWER        -e cpu/mem-loads/ -e cpu/mem-stores/",
    .examples = "# Find false sharing on an Intel CPU\n"
                "ringside record -d -W --sample-cpu -e cpu/mem-loads,ldlat=30/P -e cpu/mem-stores/P -- ./server\n"
                "ringside c2c\n"
                "# Only what crosses between NUMA nodes\n"
                "ringside c2c --display rmt",
    .options = options,
    .perf_only_flags = "-v --verbose -N --node-info -c --coalesce -g --call-graph --stats --full-symbols --no-source "
                       "--stitch-lbr -M --disassembler-style --objdump",
    .run = run,
};
