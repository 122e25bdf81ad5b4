/* SPDX-License-Identifier: MIT */
#include "base/clock.h"
#include "cli/message.h"
#include "cli/read/explain.h"
#include "cli/read/show.h"
#include "cli/read/terminal.h"
#include "cli/tui/browse.h"
#include "output/common/idle.h"
#include "output/common/labels.h"
#include "output/common/tidy.h"
#include "output/hardware/field_keys.h"
#include "profile/hardware/hardware.h"
#include "stream/source.h"

/* Wide enough for most names, and narrow enough for a ticket. */
#define PIPED_COLUMNS 120

enum choice {
    UNSAID,
    NO,
    YES
};

struct settings {
    struct cli_input input;
    struct rs_report_options report;
    const char *sort, *fields;
    enum choice children, relative;
    enum cli_color color;
    uint64_t time_quantum;
    bool branches, accesses;
    bool idle, graph_given, inverted, stdio, tui, json, stats, header, header_only, show_info, nanoseconds, full_paths;
};

static int store_choice(void *field, const char *text, struct rs_error *error RS_UNUSED)
{
    *(enum choice *)field = text[0] == '1' ? YES : NO;
    return 0;
}

static int store_percentage(void *field, const char *text, struct rs_error *error)
{
    if (strcmp(text, "relative") != 0 && strcmp(text, "absolute") != 0)
        return rs_fail(error, EINVAL, "'%s' is neither relative nor absolute", text);
    *(enum choice *)field = text[0] == 'r' ? YES : NO;
    return 0;
}

static int store_graph(void *field, const char *text, struct rs_error *error)
{
    struct settings *settings = RS_CONTAINER_OF(field, struct settings, graph_given);
    settings->graph_given = true;
    return rs_graph_options_parse(text ? text : "graph", &settings->report.graph, error);
}

/* As in perf, it is the threshold of call graphs too, until a later -g says otherwise. */
static int store_limit(void *field, const char *text, struct rs_error *error)
{
    struct rs_report_options *report = field;
    int result = cli_store_percent(&report->percent_limit, text, error);
    report->graph.threshold = report->percent_limit;
    return result;
}

#define FLAG(letter, name, argument, member, store, help)                                                              \
    CLI_OPTION(letter, name, argument, struct settings, member, store, help)
#define SWITCH(letter, name, member, help) CLI_SWITCH(letter, name, struct settings, member, help)

static const struct cli_option options[] = {
    FLAG('s', "sort", "KEYS", sort, cli_store_string, "what tells rows apart (default: comm,dso,sym)"),
    FLAG(0, "children", NULL, children, store_choice, "count a function's callees towards it, and order by that"),
    FLAG('g', "call-graph", "[HOW]", graph_given, store_graph,
         "a tree under each row: graph|fractal|flat|folded|none,0.5,caller|callee"),
    SWITCH('G', "inverted", inverted, "the same as -g caller"),
    SWITCH(0, "stdio", stdio, "perf's layout, with every row and its call graph"),
    SWITCH(0, "tui", tui, "browse it on the terminal, as in top"),
    SWITCH(0, "json", json, "write JSON"),
    SWITCH(0, "all", report.shows_all, "every row, whole names, and the frames of start-up and of the kernel's entry"),
    SWITCH(0, "idle", idle, "with --wall, also show threads that only wait for work"),
    SWITCH('b', "branch-stack", branches, "count the branches that record -b keeps, not the samples"),
    SWITCH(0, "mem-mode", accesses, "show memory accesses, weighed by their latency; record with -d -W"),
    FLAG('e', "event", "NAME", report.event, cli_store_string, "show only this event"),
    FLAG(0, "rows", "N", report.max_rows, cli_store_unsigned,
         "show N rows (default: what fits; in perf's layout, all)"),
    FLAG('p', "parent", "REGEX", input.filter.parent, cli_store_string,
         "add a column for the function on the stack that matches"),
    SWITCH('x', "exclude-other", input.filter.excludes_other, "keep only stacks that have such a function"),
    FLAG(0, "percent-limit", "PERCENT", report, store_limit, "leave out rows and branches below this share"),
    FLAG(0, "percentage", "HOW", relative, store_percentage,
         "shares of all samples (absolute) or those kept (relative)"),
    SWITCH('n', "show-nr-samples", report.show_samples, "add a column of samples"),
    SWITCH(0, "show-total-period", report.show_period, "add a column of periods"),
    FLAG('F', "fields", "FIELDS", fields, cli_store_string,
         "columns: overhead,overhead_children,sample,period and keys"),
    FLAG('t', "field-separator", "TEXT", report.separator, cli_store_string,
         "put TEXT between columns, and no padding"),
    FLAG(0, "time-quantum", "TIME", time_quantum, cli_store_duration, "the step of --sort time (default: 100ms)"),
    SWITCH(0, "ns", nanoseconds, "show times to the nanosecond"),
    SWITCH(0, "full-source-path", full_paths, "show the whole path of source files"),
    SWITCH(0, "stats", stats, "count the records of each type, and no more"),
    SWITCH(0, "header", header, "begin with the recording's header"),
    SWITCH(0, "header-only", header_only, "show the header, and no more"),
    SWITCH('I', "show-info", show_info, "add topology and the like to the header"),
    FLAG(0, "color", "[WHEN]", color, cli_store_color, "auto (default), always or never"),
    FLAG(0, "stdio-color", "[WHEN]", color, cli_store_color, "perf's name for --color"),
    CLI_GROUP(struct settings, input, cli_input_options),
    CLI_END,
};

static rs_report_fn *choose_layout(const struct settings *settings)
{
    bool wants_graphs = (settings->graph_given || settings->inverted) && settings->report.graph.type != RS_GRAPH_NONE;
    if (settings->header_only)
        return NULL;
    if (settings->json)
        return settings->stats ? rs_info_json : rs_report_json;
    if (settings->stats)
        return rs_report_stats;
    bool classic = settings->stdio || wants_graphs || settings->fields || settings->report.separator;
    return classic ? rs_report_classic : rs_report_overview;
}

static const char *default_keys(const struct settings *settings)
{
    bool is_brief = choose_layout(settings) == rs_report_overview;
    if (settings->branches)
        return is_brief ? "dso_from,symbol_from,symbol_to,mispredict" : "comm,dso_from,symbol_from,symbol_to,cycles";
    if (settings->accesses)
        return is_brief ? "sym,variable,mem,snoop"
                        : "local_weight,mem,sym,dso,symbol_daddr,dso_daddr,snoop,tlb,locked,blocked,local_ins_lat,"
                          "local_p_stage_cyc";
    return "comm,dso,sym";
}

/* A key for branches or for memory accesses implies its flag. */
static int settle_view(struct settings *settings, struct rs_error *error)
{
    struct rs_report_options *report = &settings->report;
    settings->branches |= rs_sort_keys_need(&report->keys, &rs_branch_analyser);
    settings->accesses |= rs_sort_keys_need(&report->keys, &rs_access_analyser);
    if (settings->branches + settings->accesses + (settings->input.wall || settings->stats) > 1)
        return rs_fail(error, EINVAL,
                       "branches, memory accesses and %s are separate views; choose the flags and keys of one",
                       settings->stats ? "--stats" : "wall time");
    if (settings->branches || (settings->accesses && settings->children == UNSAID))
        report->children = report->order_by_total = false;
    settings->input.needs_recording = settings->branches || settings->accesses ||
                                      rs_sort_keys_need(&report->keys, &rs_weight_analyser) ||
                                      rs_sort_keys_need(&report->keys, &rs_field_analyser);
    report->has_default_keys &= !settings->branches && !settings->accesses;
    if (settings->branches)
        report->graph.type = RS_GRAPH_NONE;
    return 0;
}

static int settle_columns(struct settings *settings, struct rs_error *error)
{
    struct rs_report_options *report = &settings->report;
    bool adds_fields = settings->fields && settings->fields[0] == '+';
    if (!settings->fields || adds_fields)
        (void)rs_sort_keys_parse(default_keys(settings), &report->keys, NULL);
    if (settings->sort && rs_sort_keys_parse(settings->sort, &report->keys, error) < 0) {
        rs_error_prefix(error, "--sort");
        return -EINVAL;
    }
    if (settle_view(settings, error) < 0)
        return -EINVAL;
    if (adds_fields && report->children)
        rs_columns_add_figure(&report->fields, RS_FIGURE_TOTAL);
    if (adds_fields)
        rs_columns_add_figure(&report->fields, RS_FIGURE_SELF);
    if (settings->fields && rs_columns_parse(settings->fields, &report->fields, &report->keys, error) < 0) {
        rs_error_prefix(error, "--fields");
        return -EINVAL;
    }
    if (settings->input.filter.excludes_other && !settings->input.filter.parent)
        settings->input.filter.parent = RS_DEFAULT_PARENT;
    /* Rows are not put in the order of a column that is not shown. */
    if (settings->fields && settings->children == UNSAID && !adds_fields &&
        !strstr(settings->fields, "overhead_children"))
        report->children = settings->input.wall;
    return settle_view(settings, error);
}

static void settle_overview(struct settings *settings)
{
    struct rs_report_options *report = &settings->report;
    /* Every wait ends in the scheduler, so the overview of wall time goes by the program's own functions. */
    if (settings->input.wall && !settings->sort && !report->order_by_total)
        report->keys = (struct rs_sort_keys){{RS_KEY_COMM, RS_KEY_SITE}, 2};
    /* A pool of threads with a name each would cut the hottest function into many small rows. */
    else if (report->has_default_keys && !report->order_by_total && !report->shows_all)
        report->keys = (struct rs_sort_keys){{RS_KEY_DSO, RS_KEY_SYM}, 2};
    if ((settings->sort && !rs_sort_keys_have(&report->keys, RS_KEY_SYM)) || !report->children)
        report->graph.type = RS_GRAPH_NONE;
    /* As on the page and in the terminal view. */
    report->relative = settings->relative != NO;
    report->style.is_file = !report->shows_all && !report->style.columns;
    if (report->shows_all)
        report->style.columns = report->style.lines = 0;
    else if (report->style.is_file)
        report->style.columns = PIPED_COLUMNS;
}

static void settle_parent(struct settings *settings)
{
    struct rs_report_options *report = &settings->report;
    const char *parent = settings->input.filter.parent;
    if (parent && !rs_sort_keys_have(&report->keys, RS_KEY_PARENT))
        report->keys.items[report->keys.count++] = RS_KEY_PARENT;
    /* perf takes the first that it meets, in the order of its call graphs. */
    bool by_total = choose_layout(settings) == rs_report_overview ? report->order_by_total : report->children;
    report->keys.outermost_parent = report->graph.order ? report->graph.order == RS_GRAPH_CALLER_FIRST : by_total;
}

static int settle(struct settings *settings, struct rs_error *error)
{
    struct rs_report_options *report = &settings->report;
    const struct rs_filter_options *filter = &settings->input.filter;
    if (!settings->time_quantum)
        return rs_fail(error, EINVAL, "--time-quantum must be more than 0");
    if (settings->json && (settings->header || settings->header_only || settings->show_info))
        return rs_fail(error, EINVAL, "the header is not JSON; 'ringside info --json' has its facts");
    report->children = settings->children != NO;
    report->order_by_total = settings->children == YES;
    report->has_default_keys = !settings->sort;
    /* perf drops what these two filters reject before it adds up. */
    report->relative = settings->relative ? settings->relative == YES : filter->time || filter->cpus;
    /* Whoever names threads wants to see them. */
    report->folds_idle = !settings->idle && !filter->comms && !filter->tids && !filter->symbols && !filter->dsos &&
                         !filter->focus && choose_layout(settings) == rs_report_overview;
    report->quiet = settings->input.quiet;
    report->style = cli_stdout_style(report->separator ? CLI_COLOR_NEVER : settings->color);
    report->label_flags = RS_LABEL_MARK_INLINED | (settings->nanoseconds ? RS_LABEL_NANOSECONDS : 0) |
                          (settings->full_paths ? RS_LABEL_FULL_PATH : 0);
    if (settings->inverted)
        report->graph.order = RS_GRAPH_CALLER_FIRST;
    if (settings->json || settings->stats)
        report->graph.type = RS_GRAPH_NONE;
    int result = settle_columns(settings, error);
    if (choose_layout(settings) == rs_report_overview)
        settle_overview(settings);
    settle_parent(settings);
    return result;
}

/* A word that is no key may be a field of a tracepoint, which takes the recording to tell: it may be left open. */
static int settle_with_fields(struct settings *settings, struct rs_loaded *recording, struct rs_error *error)
{
    struct settings first = *settings;
    if (settle(&first, error) == 0) {
        *settings = first;
        return 0;
    }
    const struct rs_header *header = (settings->sort || settings->fields) &&
                                             cli_recording_open(recording, &settings->input, &(struct rs_error){0}) == 0
                                         ? recording->source->header
                                         : NULL;
    if (!header || !header->tracing_data.size)
        return -EINVAL;
    struct rs_buffer texts[2] = {0};
    const char **lists[] = {&settings->sort, &settings->fields};
    int result = 0;
    for (size_t i = 0; result == 0 && i < RS_COUNT_OF(lists); i++)
        if (*lists[i] &&
            (result = rs_spell_out_field_keys(&texts[i], *lists[i], header, settings->report.event, error)) == 0)
            *lists[i] = rs_buffer_string(&texts[i]);
    result = result < 0 ? result : settle(settings, error);
    settings->sort = first.sort;
    settings->fields = first.fields;
    rs_buffer_free(&texts[0]);
    rs_buffer_free(&texts[1]);
    return result;
}

/* Asks for no more than the layout will show: without stacks nothing is unwound, and no caller is named. */
static struct rs_analysis_options plan_analysis(const struct settings *settings)
{
    const struct rs_report_options *report = &settings->report;
    struct rs_analysis_options analysis = cli_analysis_settings(&settings->input, report->event);
    analysis.cores_apart |= settings->stats;
    bool has_graphs = report->graph.type != RS_GRAPH_NONE;
    analysis.stacks = !settings->stats && (report->children || has_graphs || analysis.wall);
    bool is_overview = choose_layout(settings) == rs_report_overview;
    analysis.inline_frames &= has_graphs || rs_sort_keys_have(&report->keys, RS_KEY_LINE) ||
                              ((analysis.stacks || is_overview) && rs_sort_keys_have(&report->keys, RS_KEY_SYM));
    analysis.group_unnamed = is_overview;
    if (has_graphs && report->graph.key != RS_KEY_SYM)
        analysis.detail = report->graph.key == RS_KEY_SRCLINE ? RS_DETAIL_LINES : RS_DETAIL_ADDRESSES;
    rs_sort_keys_prepare(&report->keys, settings->time_quantum, &analysis);
    if (settings->branches || settings->accesses)
        rs_analysis_use(&analysis, settings->branches ? &rs_branch_analyser : &rs_access_analyser, NULL);
    if (report->folds_idle)
        rs_idle_prepare(&analysis);
    return analysis;
}

static int run(const struct cli_command *command, char **argv)
{
    struct settings settings = {
        .input = CLI_INPUT_DEFAULTS, .report.graph = RS_GRAPH_DEFAULTS, .time_quantum = 100 * RS_MILLISECOND};
    struct rs_error error;
    cli_parse(command, argv, &settings);
    cli_input_check(command, &settings.input, argv);
    if (settings.tui && (settings.stdio || settings.json || settings.sort || settings.fields ||
                         settings.input.filter.parent || settings.input.filter.excludes_other))
        return cli_wrong_usage(
            command, "--tui does not go with --stdio, --json, --sort, --fields or --parent; its g key groups");
    if (settings.tui && (settings.branches || settings.accesses))
        return cli_wrong_usage(command, "--tui shows neither branches nor memory accesses");
    if (settings.tui)
        return cli_browse_recording(command, &settings.input, settings.report.event, settings.children == YES,
                                    settings.idle, settings.report.shows_all);
    struct rs_loaded recording = {0};
    if (settle_with_fields(&settings, &recording, &error) < 0) {
        rs_loaded_close(&recording);
        return cli_wrong_usage(command, "%s", error.message);
    }

    struct rs_analysis_options analysis = plan_analysis(&settings);
    rs_report_fn *layout = choose_layout(&settings);
    enum cli_header_detail header = settings.show_info                        ? CLI_HEADER_EXTENDED
                                    : settings.header || settings.header_only ? CLI_HEADER_BRIEF
                                                                              : CLI_HEADER_NONE;
    int result = recording.source ? 0 : cli_recording_open(&recording, &settings.input, &error);
    if (result == 0 && layout)
        result = cli_recording_analyze(&recording, &settings.input, &analysis, &error);
    if (result == 0 && layout == rs_report_overview && !rs_profile_tidy(recording.profile, settings.report.shows_all))
        result = rs_fail_memory(&error);
    if (result == 0 && layout == rs_report_overview && !header && !settings.branches && !settings.accesses)
        result = cli_explain_briefly(&recording, &settings.input, &settings.report.style, &error);
    if (result == 0)
        result = cli_show(&recording, header, layout, &settings.report, &error);
    rs_loaded_close(&recording);
    return result < 0 ? cli_fail(&error) : CLI_SUCCESS;
}

const struct cli_command cli_report_command = {
    .name = "report",
    .summary = "show where the time went",
    .usage = "[-i FILE] [--sort KEYS] [--no-children] [-g HOW] [--wall] [--stdio | --tui | --json]",
    .description =
        "Shows what was recorded and lost, the hottest functions and the calls that led there, made to fit\n"
        "the terminal or a ticket; --all has everything. --stdio, -g, -F and -t give perf's layout.\n"
        "\n"
        "Sort keys: comm, pid (the thread, as in perf), tid, tgid, dso, sym, symoff, srcline, srcfile,\n"
        "cpu, cgroup, time, parent, site and line (the program's own innermost function and line), and for\n"
        "waits state, waker, reason and syscall. cmdline is the process's command line. mode tells user\n"
        "code from the kernel, and label:KEY is a label of a pprof profile.\n"
        "\n"
        "For branches: symbol_from, dso_from, srcline_from, addr_from, the same with _to, mispredict, cycles,\n"
        "in_tx and abort. For memory accesses: operation, mem, snoop, tlb, locked, blocked, variable,\n"
        "symbol_daddr, dso_daddr, dcacheline, phys_daddr and data_page_size. weight, ins_lat and retire_lat\n"
        "are sums, and with local_ before them each sample's own. For tracepoints: trace, trace_fields and\n"
        "[EVENT.]FIELD[/raw].",
    .examples = "# The overview of perf.data\n"
                "ringside report\n"
                "# Who calls the hot functions?\n"
                "ringside report --no-children -g callee --percent-limit 2\n"
                "# The hottest lines of one function\n"
                "ringside report --no-children --symbols parse --sort srcline\n"
                "# All that runs below the parser, by the program's own lines\n"
                "ringside report --focus '^parse_' --sort line\n"
                "# The lines whose branches are mispredicted\n"
                "ringside record -b -- ./server && ringside report --sort mispredict,srcline_from\n"
                "# Where threads waited, and who woke them\n"
                "ringside record --off-cpu -- ./server && ringside report --wall",
    .options = options,
    .perf_only_flags =
        "-v --verbose -D --dump-raw-trace --disable-order -T --threads --pretty --gtk -m --modules "
        "--ignore-vmlinux --show-cpu-utilization --ignore-callees -w "
        "--column-widths -U --hide-unresolved --symbol-filter -M --disassembler-style --source --asm-raw "
        "--group --no-group --group-sort-idx --branch-history "
        "--objdump --addr2line --prefix --prefix-strip --demangle --no-demangle --demangle-kernel "
        "--samples --itrace --no-itrace --show-ref-call-graph --stitch-lbr --socket-filter "
        "--raw-trace -H --hierarchy --tasks --mmaps --percent-type --total-cycles --skip-empty "
        "--switch-on --switch-off --show-on-off-events --latency --parallelism --addr2line-style "
        "--unwind-style",
    .run = run,
};
