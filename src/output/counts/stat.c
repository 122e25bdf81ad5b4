/* SPDX-License-Identifier: MIT */
#include "output/counts/stat.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "base/clock.h"
#include "output/common/escape.h"

enum {
    VALUE_SIZE = 96,
    VALUE_WIDTH = 18,
    UNIT_WIDTH = 4,
    NAME_WIDTH = 32,
    CGROUP_WIDTH = 16,
    METRIC_UNIT_WIDTH = 25
};

struct line {
    struct rs_buffer *out;
    const struct rs_stat_style *style;
    const struct rs_stat_row *row;
    uint64_t runs, time;
    size_t unit_width, name_width;
};

static void format_value(const struct rs_stat_row *row, int decimals, char text[VALUE_SIZE])
{
    if (row->state == RS_STAT_COUNTED)
        snprintf(text, VALUE_SIZE, "%.*Lf", decimals, row->count.value * row->spec->scale);
    else
        snprintf(text, VALUE_SIZE, row->state == RS_STAT_NOT_COUNTED ? "<not counted>" : "<not supported>");
}

static int usual_decimals(const struct rs_stat_row *row)
{
    return floor(row->spec->scale) == row->spec->scale ? 0 : 2;
}

static double running_percent(const struct rs_stat_row *row)
{
    return row->running < row->enabled ? 100.0 * (double)row->running / (double)row->enabled : 100;
}

static void add_name(struct rs_buffer *out, enum rs_escape escape, const struct rs_stat_row *row)
{
    rs_escape(out, escape, row->spec->name);
    rs_buffer_text(out, row->name_suffix);
}

static void add_time(struct rs_buffer *out, int width, uint64_t time)
{
    rs_buffer_printf(out, "%*" PRIu64 ".%09" PRIu64, width, time / RS_SECOND, time % RS_SECOND);
}

static int metric_decimals(const struct rs_stat_row *row)
{
    return row->metric_is_percent || strcmp(row->metric_unit, "insn per cycle") == 0 ? 2 : 3;
}

static void write_csv(const struct line *line)
{
    struct rs_buffer *out = line->out;
    const struct rs_stat_row *row = line->row;
    const char *next = line->style->separator;
    char value[VALUE_SIZE];
    format_value(row, usual_decimals(row), value);
    if (line->style->intervals) {
        add_time(out, 0, line->time);
        rs_buffer_text(out, next);
    }
    if (line->style->per_cpu)
        rs_buffer_printf(out, "CPU%d%s", RS_MAX(row->cpu, 0), next);
    rs_buffer_printf(out, "%s%s%s%s", value, next, row->unit, next);
    add_name(out, RS_ESCAPE_TERMINAL, row);
    if (line->style->has_cgroups) {
        rs_buffer_text(out, next);
        rs_escape(out, RS_ESCAPE_TERMINAL, row->cgroup ? row->cgroup : "");
    }
    if (line->style->repeated)
        rs_buffer_printf(out, "%s%.2f%%", next, rs_mean_error_percent(&row->count));
    rs_buffer_printf(out, "%s%" PRIu64 "%s%.2f%s", next, row->running / line->runs, next, running_percent(row), next);
    if (row->metric_unit)
        rs_buffer_printf(out, "%.*f", metric_decimals(row), row->metric);
    rs_buffer_printf(out, "%s%s\n", next, row->metric_unit ? row->metric_unit : "");
}

/* The spacing is perf's too, for scripts that match the text. */
static void write_json(const struct line *line)
{
    struct rs_buffer *out = line->out;
    const struct rs_stat_row *row = line->row;
    char value[VALUE_SIZE];
    format_value(row, 6, value);
    rs_buffer_char(out, '{');
    if (line->style->intervals) {
        rs_buffer_text(out, "\"interval\" : ");
        add_time(out, 0, line->time);
        rs_buffer_text(out, ", ");
    }
    if (line->style->per_cpu)
        rs_buffer_printf(out, "\"cpu\" : \"%d\", ", RS_MAX(row->cpu, 0));
    rs_buffer_printf(out, "\"counter-value\" : \"%s\", \"unit\" : \"", value);
    rs_escape(out, RS_ESCAPE_JSON, row->unit);
    rs_buffer_text(out, "\", \"event\" : \"");
    add_name(out, RS_ESCAPE_JSON, row);
    if (line->style->has_cgroups) {
        rs_buffer_text(out, "\", \"cgroup\" : \"");
        rs_escape(out, RS_ESCAPE_JSON, row->cgroup ? row->cgroup : "");
    }
    rs_buffer_text(out, "\", ");
    if (line->style->repeated)
        rs_buffer_printf(out, "\"variance\" : %.2f, ", rs_mean_error_percent(&row->count));
    rs_buffer_printf(out, "\"event-runtime\" : %" PRIu64 ", \"pcnt-running\" : %.2f, ", row->running / line->runs,
                     running_percent(row));
    rs_buffer_printf(out, "\"metric-value\" : %f, \"metric-unit\" : \"%s\"}\n", row->metric_unit ? row->metric : 0,
                     row->metric_unit ? row->metric_unit : "");
}

static void group_digits(char text[VALUE_SIZE])
{
    size_t length = strlen(text);
    for (size_t digits = strspn(text, "0123456789"); digits > 3 && length + 1 < VALUE_SIZE; length++) {
        digits -= 3;
        memmove(text + digits + 1, text + digits, length - digits + 1);
        text[digits] = ',';
    }
}

static void pad(struct rs_buffer *out, size_t start, size_t width)
{
    rs_buffer_fill(out, ' ', width - RS_MIN(out->size - start, width) + 1);
}

static void add_table_notes(const struct line *line)
{
    struct rs_buffer *out = line->out;
    const struct rs_stat_row *row = line->row;
    size_t start = out->size;
    if (row->metric_unit)
        rs_buffer_printf(out, "# %8.*f%c %s", metric_decimals(row), row->metric, row->metric_is_percent ? '%' : ' ',
                         row->metric_unit);
    pad(out, start, strlen("# 1234.678% ") + METRIC_UNIT_WIDTH);
    if (line->style->repeated && row->state == RS_STAT_COUNTED)
        rs_buffer_printf(out, "( +-%6.2f%% ) ", rs_mean_error_percent(&row->count));
    if (row->running < row->enabled)
        rs_buffer_printf(out, "(%.2f%%)", running_percent(row));
}

static void write_table(const struct line *line)
{
    struct rs_buffer *out = line->out;
    const struct rs_stat_row *row = line->row;
    char value[VALUE_SIZE], cpu[16] = "";
    format_value(row, usual_decimals(row), value);
    if (line->style->group_digits)
        group_digits(value);
    if (line->style->intervals) {
        add_time(out, 6, line->time);
        rs_buffer_char(out, ' ');
    }
    if (row->cpu >= 0)
        snprintf(cpu, sizeof cpu, "CPU%d", row->cpu);
    rs_buffer_printf(out, "%-*s%*s %-*s ", line->style->per_cpu ? 8 : 0, cpu, VALUE_WIDTH, value, (int)line->unit_width,
                     row->unit);
    size_t start = out->size;
    add_name(out, RS_ESCAPE_TERMINAL, row);
    pad(out, start, line->name_width);
    if (line->style->has_cgroups) {
        start = out->size;
        rs_escape(out, RS_ESCAPE_TERMINAL, row->cgroup ? row->cgroup : "");
        pad(out, start, CGROUP_WIDTH);
    }
    add_table_notes(line);
    while (out->size > 0 && out->data[out->size - 1] == ' ')
        out->size--;
    rs_buffer_char(out, '\n');
}

void rs_stat_write_columns(struct rs_buffer *out, const struct rs_stat_style *style)
{
    if (rs_stat_is_table(style))
        rs_buffer_printf(out, "#%15s %s%*s unit events\n", "time", style->per_cpu ? "CPU     " : "", VALUE_WIDTH,
                         "counts");
}

void rs_stat_write_interval(struct rs_buffer *out, const struct rs_stat_style *style, const struct rs_stat_rows *rows,
                            uint64_t time)
{
    struct line line = {out, style, NULL, RS_MAX(rows->elapsed.count, 1), time, UNIT_WIDTH, NAME_WIDTH};
    for (size_t i = 0; i < rows->rows.count; i++) {
        const struct rs_stat_row *row = &rows->rows.items[i];
        line.unit_width = RS_MAX(line.unit_width, strlen(row->unit));
        if (row->metric_unit)
            line.name_width = RS_MAX(line.name_width, strlen(row->spec->name) + strlen(row->name_suffix));
    }
    for (size_t i = 0; i < rows->rows.count; i++) {
        line.row = &rows->rows.items[i];
        (style->json ? write_json : style->separator ? write_csv : write_table)(&line);
    }
}

static void write_times(struct rs_buffer *out, const struct rs_stat_style *style, const struct rs_stat_rows *rows)
{
    rs_buffer_printf(out, "\n%*.9Lf", VALUE_WIDTH, rows->elapsed.value / RS_SECOND);
    if (style->repeated) {
        rs_buffer_printf(out, " +- %.9f seconds time elapsed  ( +-%6.2f%% )\n\n",
                         rs_mean_error(&rows->elapsed) / RS_SECOND, rs_mean_error_percent(&rows->elapsed));
        return;
    }
    rs_buffer_text(out, " seconds time elapsed\n\n");
    if (rows->last.has_cpu_times)
        rs_buffer_printf(out, "%*.9f seconds user\n%*.9f seconds sys\n\n", VALUE_WIDTH,
                         (double)rows->last.user / RS_SECOND, VALUE_WIDTH, (double)rows->last.system / RS_SECOND);
}

void rs_stat_write_totals(struct rs_buffer *out, const struct rs_stat_style *style, const struct rs_stat_rows *rows,
                          const char *subject)
{
    if (rs_stat_is_table(style)) {
        rs_buffer_text(out, "\n Performance counter stats for ");
        rs_escape(out, RS_ESCAPE_TERMINAL, subject);
        if (style->repeated)
            rs_buffer_printf(out, " (%" PRIu64 " run%s)", rows->elapsed.count, rows->elapsed.count == 1 ? "" : "s");
        rs_buffer_text(out, ":\n\n");
    }
    struct rs_stat_style without_times = *style;
    without_times.intervals = false;
    rs_stat_write_interval(out, &without_times, rows, 0);
    if (rs_stat_is_table(style))
        write_times(out, style, rows);
}
