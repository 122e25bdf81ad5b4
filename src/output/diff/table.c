/* SPDX-License-Identifier: MIT */
/* A diff as a table for people, and as JSON. */
#include <math.h>
#include <stdio.h>

#include "output/common/columns.h"
#include "output/common/escape.h"
#include "output/common/filter_text.h"
#include "output/common/json.h"
#include "output/common/number.h"
#include "output/diff/gate.h"

enum {
    MODULE_WIDTH = 20,
    NARROWEST_NAME = 20
};

static const struct rs_profile_event *event_of(const struct rs_diff *diff, unsigned side)
{
    return rs_diff_run_event(diff->sides[side].runs);
}

static bool has_fractions(const struct rs_diff *diff)
{
    return diff->sides[RS_BEFORE].runs->unit < 1 || diff->sides[RS_AFTER].runs->unit < 1;
}

static struct rs_quantity cost_text(const struct rs_diff *diff, unsigned side, double cost)
{
    struct rs_quantity text = {"-"};
    uint64_t rounded = cost < 0x1p63 ? (uint64_t)(cost + 0.5) : INT64_MAX;
    if (cost && cost < 1000 && has_fractions(diff))
        snprintf(text.text, sizeof text.text, "%.4g", cost);
    else if (rounded)
        text = rs_period_text(event_of(diff, side), rounded);
    return text;
}

static void put_side(const struct rs_diff *diff, unsigned side, struct rs_buffer *out)
{
    const struct rs_diff_run *runs = diff->sides[side].runs, *end = runs + diff->sides[side].count;
    const struct rs_spread *spread = &diff->measured[side];
    rs_buffer_text(out, side == RS_BEFORE ? "Before  " : "After   ");
    rs_escape(out, RS_ESCAPE_TERMINAL, runs->title);
    if (end - runs > 1)
        rs_buffer_printf(out, " and %td more", end - runs - 1);
    const char *event = event_of(diff, side)->name;
    bool is_count = strcmp(event, "samples") == 0; /* as in folded stacks */
    rs_buffer_printf(out, ": %s %s", spread->mean ? cost_text(diff, side, spread->mean).text : "none",
                     is_count ? "" : "of ");
    rs_escape(out, RS_ESCAPE_TERMINAL, event);
    if (spread->runs > 1 && spread->mean)
        rs_buffer_printf(out, " a run, give or take %.1f%%%s",
                         100 * sqrt(spread->squares / (double)(spread->runs - 1)) / spread->mean, is_count ? "" : ",");
    if (!is_count)
        rs_buffer_printf(out, " in %s samples", rs_count_text(diff->totals[side].samples).text);
    uint64_t lost = 0;
    for (const struct rs_diff_run *run = runs; run < end; run++)
        lost += run->is_disturbed ? 0 : rs_diff_run_event(run)->lost;
    if (lost)
        rs_buffer_printf(out, ", and %s lost, which makes its costs too low", rs_count_text(lost).text);
    rs_buffer_char(out, '\n');
}

static void put_filter(const struct rs_diff *diff, struct rs_buffer *out)
{
    struct rs_buffer flags = {0};
    if (rs_put_filter_flags(&flags, diff->sides[RS_BEFORE].runs->profile)) {
        rs_buffer_text(out, "Both are filtered by ");
        rs_escape(out, RS_ESCAPE_TERMINAL, rs_buffer_string(&flags));
        rs_buffer_text(out, ", and the total is what that keeps.\n");
    }
    out->failed |= flags.failed;
    rs_buffer_free(&flags);
}

static void put_row(const struct rs_diff *diff, const struct rs_diff_row *row, int cost_width,
                    const struct rs_text_style *style, struct rs_buffer *out)
{
    static const enum rs_ink inks[] = {RS_INK_GOOD, RS_INK_FAINT, RS_INK_HOT};
    struct rs_change change = row->change;
    rs_put_ink(out, style, inks[rs_change_verdict(change) + 1]);
    size_t start = out->size;
    rs_buffer_printf(out, "%+8.2f%% %6.2f%%  %-7s", rs_diff_percent(diff, rs_change_delta(change)),
                     rs_diff_percent(diff, change.noise), rs_diff_verdict_text(diff, rs_change_verdict(change)));
    size_t used = out->size - start + 2 * (size_t)cost_width + MODULE_WIDTH + 8;
    rs_put_ink(out, style, RS_INK_PLAIN);
    rs_buffer_printf(out, "  %*s  %*s  ", cost_width, cost_text(diff, RS_BEFORE, change.before).text, cost_width,
                     cost_text(diff, RS_BEFORE, change.after).text);
    rs_buffer_fill(out, ' ', MODULE_WIDTH + 2 - rs_put_fitted(out, row->module, MODULE_WIDTH));
    rs_put_fitted(out, row->name, !style->columns ? SIZE_MAX : RS_MAX(style->columns, used + NARROWEST_NAME) - used);
    rs_end_line(out);
}

void rs_diff_write_table(const struct rs_diff *diff, bool all, const struct rs_text_style *style, struct rs_sink *sink)
{
    struct rs_buffer *out = &sink->buffer;
    put_side(diff, RS_BEFORE, out);
    put_side(diff, RS_AFTER, out);
    put_filter(diff, out);
    rs_buffer_printf(out, "Changes are in %s cost, as a share of the total before%s.\n\n",
                     diff->children ? "inclusive" : "self",
                     diff->shares ? ", with every run scaled to that total" : "");

    int cost_width = event_of(diff, RS_BEFORE)->period_is_time || event_of(diff, RS_BEFORE)->period_is_bytes
                         ? 8
                         : (int)strlen(cost_text(diff, RS_BEFORE, fmax(diff->total.before, diff->total.after)).text);
    cost_width = RS_MAX(cost_width, 6);
    rs_put_ink(out, style, RS_INK_STRONG);
    rs_buffer_printf(out, "   Change   Noise  Verdict  %*s  %*s  %-*s  Symbol", cost_width, "Before", cost_width,
                     "After", MODULE_WIDTH, "File");
    rs_put_ink(out, style, RS_INK_PLAIN);
    rs_end_line(out);
    if (!diff->shares)
        put_row(diff, &(struct rs_diff_row){.name = "(total)", .module = "", .change = diff->total}, cost_width, style,
                out);

    size_t hidden = 0;
    for (size_t i = 0; i < diff->rows.count && rs_sink_spill(sink); i++) {
        if (all || rs_change_verdict(diff->rows.items[i].change))
            put_row(diff, &diff->rows.items[i], cost_width, style, out);
        else
            hidden++;
    }
    const char *noise = rs_diff_has_repeats(diff) ? "the runs' noise" : "sampling noise";
    if (hidden == diff->rows.count)
        rs_buffer_printf(out, "\nNo function changed by more than %s; --all lists them.\n", noise);
    else if (hidden)
        rs_buffer_printf(out, "\n%s more within %s; --all lists them.\n", rs_count_text(hidden).text, noise);
    if (diff->only_total_changed)
        rs_buffer_text(out, "No function's share changed. If the runs only differ in length, compare with --shares.\n");
}

static void put_json_cost(const struct rs_diff *diff, struct rs_json *json, const char *key, double cost)
{
    rs_json_double(json, key, has_fractions(diff) ? round(cost * 1e9) / 1e9 : round(cost));
}

static void put_json_percent(struct rs_json *json, const char *key, double percent)
{
    rs_json_double(json, key, round(1000 * percent) / 1000);
}

static void put_json_change(const struct rs_diff *diff, struct rs_change change, struct rs_json *json)
{
    put_json_cost(diff, json, "before", change.before);
    put_json_cost(diff, json, "after", change.after);
    put_json_percent(json, "change_percent", rs_diff_percent(diff, rs_change_delta(change)));
    put_json_percent(json, "noise_percent", rs_diff_percent(diff, change.noise));
    rs_json_string(json, "verdict", rs_diff_verdict_text(diff, rs_change_verdict(change)));
}

static void put_json_runs(const struct rs_diff *diff, unsigned side, struct rs_json *json)
{
    rs_json_array(json, side == RS_BEFORE ? "runs_before" : "runs_after");
    for (size_t i = 0; i < diff->sides[side].count; i++) {
        const struct rs_diff_run *run = &diff->sides[side].runs[i];
        rs_json_object(json, NULL);
        rs_json_string(json, "file", run->title);
        rs_json_unsigned(json, "samples", rs_diff_run_event(run)->samples);
        put_json_cost(diff, json, "total", rs_diff_run_total(run));
        rs_json_bool(json, "left_out", run->is_disturbed);
        rs_json_close(json);
    }
    rs_json_close(json);
}

static void put_json_gate(const struct rs_gate *gate, struct rs_json *json)
{
    static const char *const results[] = {
        [RS_GATE_PASS] = "pass", [RS_GATE_UNSURE] = "unsure", [RS_GATE_FAIL] = "fail"};
    rs_json_object(json, "gate");
    rs_json_string(json, "result", results[gate->result]);
    rs_json_string(json, "sym", gate->function);
    put_json_percent(json, "change_percent", gate->growth);
    put_json_percent(json, "noise_percent", gate->noise);
    put_json_percent(json, "limit_percent", gate->limit);
    rs_json_close(json);
}

void rs_diff_write_json(const struct rs_diff *diff, const struct rs_gate *gate, struct rs_sink *sink)
{
    struct rs_json json = {.out = &sink->buffer, .line_depth = 2};
    rs_json_object(&json, NULL);
    rs_json_string(&json, "event", event_of(diff, RS_BEFORE)->name);
    rs_json_object(&json, "total");
    put_json_change(diff, diff->total, &json);
    rs_json_close(&json);
    if (gate)
        put_json_gate(gate, &json);
    put_json_runs(diff, RS_BEFORE, &json);
    put_json_runs(diff, RS_AFTER, &json);
    rs_json_array(&json, "rows");
    for (size_t i = 0; i < diff->rows.count && rs_sink_spill(sink); i++) {
        const struct rs_diff_row *row = &diff->rows.items[i];
        rs_json_object(&json, NULL);
        rs_json_string(&json, "sym", row->name);
        rs_json_string(&json, "dso", row->module);
        rs_json_unsigned(&json, "samples_before", row->costs[RS_BEFORE].samples);
        rs_json_unsigned(&json, "samples_after", row->costs[RS_AFTER].samples);
        put_json_change(diff, row->change, &json);
        rs_json_close(&json);
    }
    rs_json_close(&json);
    rs_json_close(&json);
}
