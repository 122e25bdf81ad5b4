/* SPDX-License-Identifier: MIT */
#include "output/text/latency.h"

#include "output/common/columns.h"
#include "output/common/escape.h"
#include "output/common/labels.h"
#include "output/common/number.h"
#include "output/text/stack_text.h"
#include "output/text/summary.h"

enum {
    ROWS_ON_A_TERMINAL = 12,
    CAUSES_SHOWN = 4,
    BAR_WIDTH = 32,
};

static void put_name(const struct rs_latency_report *report, const char *name, size_t column, struct rs_buffer *out)
{
    rs_put_fitted(out, name, report->style.columns ? RS_MAX(report->style.columns, column + 16) - column : SIZE_MAX);
}

static void put_opening(const struct rs_latency_report *report, const struct rs_latency_table *table,
                        struct rs_buffer *out)
{
    uint64_t count = 0, total = 0;
    for (size_t i = 0; i < table->rows.count; i++) {
        count += table->rows.items[i].count;
        total += table->rows.items[i].total;
    }
    rs_put_ink(out, &report->style, RS_INK_STRONG);
    if (count)
        rs_buffer_printf(out, "%s: %s, taking %s summed over threads", report->kind->plural, rs_count_text(count).text,
                         rs_duration_text(total).text);
    else
        rs_buffer_printf(out, "%s: none", report->kind->plural);
    rs_put_ink(out, &report->style, RS_INK_PLAIN);
    rs_buffer_char(out, '\n');
    for (size_t i = 0; i < table->notes.count; i++)
        rs_put_finding(out, &report->style, &(struct rs_finding){.text = table->notes.items[i], .serious = true});
    for (size_t i = 0; i < report->findings->list.count; i++)
        if (report->findings->list.items[i].serious && !rs_is_about_cpu_time(&report->findings->list.items[i]))
            rs_put_finding(out, &report->style, &report->findings->list.items[i]);
}

static void put_rows(const struct rs_latency_report *report, const struct rs_latency_table *table, size_t shown,
                     struct rs_sink *sink)
{
    struct rs_buffer *out = &sink->buffer;
    bool has_errors = false;
    for (size_t i = 0; i < shown; i++)
        has_errors |= table->rows.items[i].errors != 0;
    rs_put_ink(out, &report->style, RS_INK_STRONG);
    rs_buffer_printf(out, "\n%9s %11s%s %9s %9s %9s  %s", "Total", "Count", has_errors ? "    Errors" : "", "Median",
                     "99%", "Max", report->kind->heading);
    rs_put_ink(out, &report->style, RS_INK_PLAIN);
    rs_buffer_char(out, '\n');
    for (size_t i = 0; i < shown && rs_sink_spill(sink); i++) {
        const struct rs_latency_row *row = &table->rows.items[i];
        const uint64_t lengths[] = {row->p50, row->p99, row->max};
        bool is_timed = row->untimed < row->count;
        size_t start = out->size;
        rs_buffer_printf(out, "%9s %11s", is_timed ? rs_duration_text(row->total).text : "-",
                         rs_count_text(row->count).text);
        if (has_errors)
            rs_buffer_printf(out, " %9s", row->errors ? rs_count_text(row->errors).text : "");
        for (size_t j = 0; j < RS_COUNT_OF(lengths); j++)
            rs_buffer_printf(out, " %9s", is_timed ? rs_duration_text(lengths[j]).text : "-");
        rs_buffer_text(out, "  ");
        put_name(report, row->name, out->size - start, out);
        rs_buffer_char(out, '\n');
    }
    if (shown < table->rows.count)
        rs_buffer_printf(out, "  and %s more; --rows N or a pager shows them\n",
                         rs_count_text(table->rows.count - shown).text);
}

static uint64_t bar_start(size_t bar)
{
    return bar ? UINT64_C(1) << (bar - 1) : 0;
}

static void put_histogram(const struct rs_latency_report *report, const struct rs_latency_row *row,
                          struct rs_buffer *out)
{
    uint64_t bars[RS_LATENCY_BARS], tallest = 1;
    rs_latency_histogram(row, bars);
    for (size_t i = 0; i < RS_LATENCY_BARS; i++)
        tallest = RS_MAX(tallest, bars[i]);
    for (size_t i = 0; i < RS_LATENCY_BARS; i++) {
        if (!bars[i])
            continue;
        rs_buffer_printf(out, "%9s - %-9s", rs_duration_text(bar_start(i)).text,
                         rs_duration_text(i ? 2 * bar_start(i) : 1).text);
        rs_buffer_printf(out, "%11s  ", rs_count_text(bars[i]).text);
        for (uint64_t j = 0; j < (bars[i] * BAR_WIDTH + tallest - 1) / tallest; j++)
            rs_buffer_text(out, report->style.unicode ? "\u2588" : "#");
        rs_buffer_char(out, '\n');
    }
}

static void put_causes(const struct rs_latency_report *report, const struct rs_latency_row *row, struct rs_buffer *out)
{
    if (report->kind->causes && row->causes.count)
        rs_buffer_printf(out, "  %s:\n", report->kind->causes);
    for (size_t i = 0; i < RS_MIN(row->causes.count, CAUSES_SHOWN); i++) {
        const struct rs_latency_cause *cause = &row->causes.items[i];
        rs_buffer_printf(out, "  %9s %6s  ", rs_duration_text(cause->total).text,
                         rs_share_text(cause->total, row->total).text);
        rs_escape(out, RS_ESCAPE_TERMINAL, cause->comm);
        rs_buffer_text(out, cause->stack == RS_NONE ? "\n" : "\n      ");
        if (cause->stack != RS_NONE)
            rs_put_stack_line(out, &report->style, report->profile, cause->stack, 6);
    }
    if (row->causes.count > CAUSES_SHOWN)
        rs_buffer_printf(out, "  and %s more, which --json has\n",
                         rs_count_text(row->causes.count - CAUSES_SHOWN).text);
}

static void put_details(const struct rs_latency_report *report, const struct rs_latency_row *row, struct rs_buffer *out)
{
    rs_buffer_char(out, '\n');
    rs_put_ink(out, &report->style, RS_INK_STRONG);
    put_name(report, row->name, 0, out);
    rs_put_ink(out, &report->style, RS_INK_PLAIN);
    rs_buffer_char(out, '\n');
    put_histogram(report, row, out);
    rs_buffer_printf(out, "  The longest took %s, from ", rs_duration_text(row->max).text);
    rs_put_timestamp(out, row->worst.time, false, 0);
    rs_buffer_printf(out, ", in thread %d (", row->worst.tid);
    rs_escape(out, RS_ESCAPE_TERMINAL, row->worst.comm);
    rs_buffer_text(out, "):\n      ");
    rs_put_stack_line(out, &report->style, report->profile, row->worst.stack, 6);
    put_causes(report, row, out);
}

void rs_latency_text(const struct rs_latency_report *report, struct rs_sink *sink)
{
    const struct rs_latency_table *table = rs_latency_of(report->profile);
    size_t most = report->max_rows ? report->max_rows : report->style.lines ? ROWS_ON_A_TERMINAL : SIZE_MAX;
    size_t shown = RS_MIN(most, table->rows.count);
    put_opening(report, table, &sink->buffer);
    if (shown)
        put_rows(report, table, shown, sink);
    for (size_t i = 0; i < RS_MIN(shown, report->details) && rs_sink_spill(sink); i++)
        if (table->rows.items[i].untimed < table->rows.items[i].count)
            put_details(report, &table->rows.items[i], &sink->buffer);
}

static void histogram_json(const struct rs_latency_row *row, struct rs_json *json)
{
    uint64_t bars[RS_LATENCY_BARS];
    rs_latency_histogram(row, bars);
    rs_json_array(json, "histogram");
    for (size_t i = 0; i < RS_LATENCY_BARS; i++) {
        if (!bars[i])
            continue;
        rs_json_object(json, NULL);
        rs_json_unsigned(json, "from", bar_start(i));
        rs_json_unsigned(json, "count", bars[i]);
        rs_json_close(json);
    }
    rs_json_close(json);
}

static void row_json(const struct rs_profile *profile, const struct rs_latency_row *row, struct rs_json *json)
{
    rs_json_object(json, NULL);
    rs_json_string(json, "name", row->name);
    rs_json_string(json, "reason", row->reason);
    rs_json_unsigned(json, "count", row->count);
    rs_json_unsigned(json, "errors", row->errors);
    rs_json_unsigned(json, "untimed", row->untimed);
    rs_json_unsigned(json, "total", row->total);
    rs_json_unsigned(json, "p50", row->p50);
    rs_json_unsigned(json, "p99", row->p99);
    rs_json_unsigned(json, "max", row->max);
    histogram_json(row, json);
    rs_json_object(json, "worst");
    rs_json_signed(json, "pid", row->worst.pid);
    rs_json_signed(json, "tid", row->worst.tid);
    rs_json_string(json, "comm", row->worst.comm);
    rs_json_unsigned(json, "time", row->worst.time);
    rs_stack_json(json, "stack", profile, row->worst.stack);
    rs_json_close(json);
    rs_json_array(json, "causes");
    for (size_t i = 0; i < row->causes.count; i++) {
        rs_json_object(json, NULL);
        rs_json_string(json, "comm", row->causes.items[i].comm);
        rs_stack_json(json, "stack", profile, row->causes.items[i].stack);
        rs_json_unsigned(json, "total", row->causes.items[i].total);
        rs_json_close(json);
    }
    rs_json_close(json);
    rs_json_close(json);
}

void rs_latency_json(const struct rs_latency_report *report, struct rs_sink *sink)
{
    const struct rs_latency_table *table = rs_latency_of(report->profile);
    struct rs_json json = {.out = &sink->buffer, .line_depth = 2};
    size_t shown = report->max_rows ? RS_MIN(report->max_rows, table->rows.count) : table->rows.count;
    rs_json_object(&json, NULL);
    rs_json_string(&json, "by", report->kind->name);
    rs_json_array(&json, "notes");
    for (size_t i = 0; i < table->notes.count; i++)
        rs_json_string(&json, NULL, table->notes.items[i]);
    rs_json_close(&json);
    rs_findings_json(report->findings, &json, "findings");
    rs_json_array(&json, "rows");
    for (size_t i = 0; i < shown && rs_sink_spill(sink); i++)
        row_json(report->profile, &table->rows.items[i], &json);
    rs_json_close(&json);
    rs_json_close(&json);
}
