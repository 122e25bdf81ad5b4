/* SPDX-License-Identifier: MIT */
/* The layouts of perf report --stdio and --stats, which people's scripts read. */
#include <inttypes.h>

#include "output/common/escape.h"
#include "output/common/number.h"
#include "output/text/report.h"
#include "perfdata/tally.h"

static void put_findings(struct rs_buffer *out, const struct rs_report *report)
{
    rs_buffer_printf(out, "#\n# Total Lost Samples: %" PRIu64 "\n", report->profile->account.lost);
    for (size_t i = 0; i < report->findings->list.count && report->findings->list.items[i].serious; i++) {
        const struct rs_finding *finding = &report->findings->list.items[i];
        rs_buffer_text(out, "# Warning: ");
        rs_escape(out, RS_ESCAPE_TERMINAL, finding->text);
        rs_buffer_printf(out, "%s%s.\n", finding->fix ? ". Fix: " : "", finding->fix ? finding->fix : "");
    }
}

static struct rs_columns choose_columns(const struct rs_report *report, uint32_t event, bool children)
{
    const struct rs_report_options *options = report->options;
    struct rs_columns columns = options->fields;
    if (!columns.count) {
        if (children)
            rs_columns_add_figure(&columns, RS_FIGURE_TOTAL);
        rs_columns_add_figure(&columns, RS_FIGURE_SELF);
        for (enum rs_figure state = RS_FIGURE_RUNNING; state <= RS_FIGURE_RUNNABLE; state++)
            if (event == report->profile->wall_event)
                rs_columns_add_figure(&columns, state);
    }
    if (options->show_samples)
        rs_columns_add_figure(&columns, RS_FIGURE_SAMPLES);
    if (options->show_period)
        rs_columns_add_figure(&columns, RS_FIGURE_PERIOD);
    rs_columns_add_keys(&columns, &options->keys);
    return columns;
}

static int put_graph(const struct rs_table *table, const struct rs_graph_options *graph, struct rs_call_tree *tree,
                     const struct rs_entry *entry, struct rs_sink *sink, struct rs_error *error)
{
    if (graph->type != RS_GRAPH_FRACTAL && 100 * (double)entry->total.period < graph->threshold * (double)table->whole)
        return 0;
    if (graph->type != RS_GRAPH_FRACTAL)
        tree->least_period = (uint64_t)(RS_MIN(graph->threshold, 99) / 100 * (double)table->whole);
    bool callers_first = graph->order ? graph->order == RS_GRAPH_CALLER_FIRST : table->breakdown->options.children;
    int result = rs_call_tree_build(tree, entry, callers_first ? RS_TREE_PATHS : RS_TREE_CALLERS, error);
    if (result == 0)
        rs_put_graph(&(struct rs_tree_text){tree, table->whole, &table->style, table->label_flags}, graph, sink);
    return result;
}

static void put_event_heading(struct rs_buffer *out, const struct rs_profile_event *event)
{
    rs_buffer_printf(out, "#\n# Samples: %" PRIu64 "  of event '",
                     event->weighing == RS_WEIGHING_BRANCHES ? event->all_samples : event->samples);
    rs_escape(out, RS_ESCAPE_TERMINAL, event->name);
    rs_buffer_printf(out, "'\n# %s: %" PRIu64 "\n#\n",
                     event->weighing == RS_WEIGHING_WEIGHT ? "Total weight " : "Event count (approx.)", event->period);
}

static int put_event(const struct rs_report *report, uint32_t index, struct rs_sink *sink, struct rs_error *error)
{
    const struct rs_report_options *options = report->options;
    const struct rs_profile_event *event = &report->profile->events.items[index];
    struct rs_breakdown *breakdown = rs_report_breakdown(report, index, RS_ORDER_TOTAL, error);
    bool has_graphs = breakdown && options->graph.type != RS_GRAPH_NONE && event->has_stacks;
    struct rs_call_tree *tree = has_graphs ? rs_call_tree_new(breakdown, options->graph.key, error) : NULL;
    if (!breakdown || (has_graphs && !tree)) {
        rs_breakdown_free(breakdown);
        return -ENOMEM;
    }
    struct rs_table table = {
        .breakdown = breakdown,
        .columns = choose_columns(report, index, breakdown->options.children),
        .whole = rs_report_whole(report, index),
        .style = options->style,
        .label_flags = options->label_flags,
        .classic = true,
        .separator = options->separator,
    };
    size_t count = options->max_rows ? RS_MIN(options->max_rows, breakdown->entries.count) : breakdown->entries.count;
    rs_table_measure(&table, count);
    if (!options->quiet) {
        put_event_heading(&sink->buffer, event);
        rs_table_put_heading(&table, &sink->buffer);
    }
    int result = 0;
    for (size_t i = 0; i < count && result == 0 && rs_sink_spill(sink); i++) {
        rs_table_put_row(&table, &breakdown->entries.items[i], &sink->buffer);
        if (tree)
            result = put_graph(&table, &options->graph, tree, &breakdown->entries.items[i], sink, error);
    }
    rs_buffer_char(&sink->buffer, '\n');
    rs_table_finish(&table, &sink->buffer);
    rs_call_tree_free(tree);
    rs_breakdown_free(breakdown);
    return result;
}

int rs_report_classic(const struct rs_report *report, struct rs_sink *sink, struct rs_error *error)
{
    if (rs_report_check_breadth(report, error) < 0)
        return -E2BIG;
    if (!report->options->quiet)
        put_findings(&sink->buffer, report);
    int result = 0;
    for (uint32_t i = 0; i < report->profile->events.count && result == 0; i++)
        if (rs_report_shows_event(report, i))
            result = put_event(report, i, sink, error);
    return result;
}

static void put_count(struct rs_buffer *out, const char *name, uint64_t count, uint64_t all)
{
    rs_buffer_printf(out, "%20s events: %10" PRIu64, name, count);
    if (all) {
        rs_buffer_text(out, "  (");
        rs_put_fixed(out, (uint64_t)(1000 * (double)count / (double)all + 0.5), 1, 4);
        rs_buffer_text(out, "%)");
    }
    rs_buffer_char(out, '\n');
}

int rs_report_stats(const struct rs_report *report, struct rs_sink *sink, struct rs_error *error RS_UNUSED)
{
    const struct rs_tally *tally = report->tally;
    struct rs_buffer *out = &sink->buffer;
    uint64_t all = tally->unknown_records;
    for (size_t slot = 0; slot < RS_TALLY_SLOTS; slot++)
        all += tally->records[slot];
    rs_buffer_text(out, "\nAggregated stats:\n");
    put_count(out, "TOTAL", all, 0);
    for (size_t slot = 0; slot < RS_TALLY_SLOTS; slot++)
        if (tally->records[slot])
            put_count(out, rs_file_record_name(rs_tally_type(slot)), tally->records[slot], all);
    if (tally->unknown_records)
        put_count(out, "UNKNOWN", tally->unknown_records, all);
    for (size_t i = 0; i < report->profile->events.count; i++) {
        const struct rs_profile_event *event = &report->profile->events.items[i];
        if (!event->all_samples && !event->lost)
            continue;
        rs_escape(out, RS_ESCAPE_TERMINAL, event->name);
        rs_buffer_text(out, " stats:\n");
        put_count(out, "SAMPLE", event->all_samples, 0);
        if (event->lost)
            put_count(out, "LOST_SAMPLES", event->lost, 0);
    }
    return 0;
}
