/* SPDX-License-Identifier: MIT */
/* A diff as a flame graph: red where a call got slower, blue where it got faster, grey within the noise. */
#include <math.h>
#include <stdio.h>

#include "output/common/colour.h"
#include "output/diff/diff.h"
#include "output/export/flame_svg.h"

enum {
    SLOWER_COLOUR = 0xf4736b,
    FASTER_COLOUR = 0x6aaef0,
    NOISE_COLOUR = 0xdfe2e7,
    PALEST_PERCENT = 35,
};

struct palette {
    const struct rs_diff *diff;
    struct rs_diff_cost (*costs)[RS_SIDES]; /* by node */
    struct rs_diff_family family;
};

static uint32_t paint_change(void *context, const struct rs_name_tree *tree RS_UNUSED, size_t node,
                             struct rs_buffer *note)
{
    const struct palette *palette = context;
    struct rs_change change = rs_diff_judge(palette->diff, palette->costs[node], palette->family);
    int verdict = rs_change_verdict(change);
    rs_buffer_printf(note, "%+.2f%% of the total before%s", rs_diff_percent(palette->diff, rs_change_delta(change)),
                     verdict ? "" : ", within the noise");
    if (!verdict)
        return NOISE_COLOUR;
    /* Full colour for a call that doubled or halved. */
    double strength = fmin(1, 2 * fabs(rs_change_delta(change)) / fmax(change.before, change.after));
    return rs_colour_mix(NOISE_COLOUR, verdict > 0 ? SLOWER_COLOUR : FASTER_COLOUR,
                         PALEST_PERCENT + (unsigned)(strength * (100 - PALEST_PERCENT)));
}

static int make_tree(const struct rs_diff *diff, struct rs_name_tree *tree, struct rs_error *error)
{
    RS_VECTOR(struct rs_name_tree_input) inputs = {0};
    bool ok = true;
    for (unsigned side = 0; side < RS_SIDES; side++) {
        const struct rs_diff_run *runs = diff->sides[side].runs;
        for (const struct rs_diff_run *run = runs; ok && run < runs + diff->sides[side].count; run++)
            ok = run->is_disturbed ||
                 rs_vector_push(&inputs, (struct rs_name_tree_input){run->profile, run->event, true, side});
    }
    int result = ok ? rs_name_tree_make(tree, inputs.items, inputs.count, error) : rs_fail_memory(error);
    rs_vector_free(&inputs);
    return result;
}

/* `periods` is zeroed room for each node's. */
static void add_run(struct palette *palette, const struct rs_key_tree *calls, const uint32_t *row_nodes, unsigned side,
                    const struct rs_diff_run *run, uint64_t *periods)
{
    double scale = rs_diff_scale(palette->diff, run);
    for (size_t i = 0; i < run->profile->rows.count; i++)
        if (row_nodes[i] != RS_NONE)
            periods[row_nodes[i]] += run->profile->rows.items[i].period;
    for (size_t node = calls->nodes.count; node--; periods[node] = 0) {
        if (calls->nodes.items[node].parent != RS_NONE)
            periods[calls->nodes.items[node].parent] += periods[node];
        rs_spread_add(&palette->costs[node][side].spread, scale * (double)periods[node], 1);
    }
}

static int gather_costs(struct palette *palette, const struct rs_key_tree *calls, struct rs_error *error)
{
    uint64_t *periods = rs_array_new(calls->nodes.count, sizeof *periods);
    if (!periods || !(palette->costs = rs_array_new(calls->nodes.count, sizeof *palette->costs))) {
        free(periods);
        return rs_fail_memory(error);
    }
    for (size_t side = 0, first_row = 0; calls->nodes.count && side < RS_SIDES; side++) {
        const struct rs_diff_run *runs = palette->diff->sides[side].runs;
        for (const struct rs_diff_run *run = runs; run < runs + palette->diff->sides[side].count; run++) {
            if (run->is_disturbed)
                continue;
            add_run(palette, calls, calls->row_nodes.items + first_row, (unsigned)side, run, periods);
            first_row += run->profile->rows.count;
        }
    }
    for (; palette->family.count < calls->nodes.count; palette->family.count++)
        palette->family.cost += rs_diff_weight(palette->costs[palette->family.count]);
    free(periods);
    return 0;
}

int rs_diff_write_svg(const struct rs_diff *diff, unsigned widths, struct rs_sink *sink, struct rs_error *error)
{
    const struct rs_profile_event *event = rs_diff_run_event(diff->sides[RS_BEFORE].runs);
    char names[RS_SIDES][240], title[512], subtitle[512];
    for (unsigned side = 0; side < RS_SIDES; side++) {
        int length = snprintf(names[side], sizeof names[side], "%.200s", diff->sides[side].runs->title);
        if (diff->sides[side].count > 1)
            snprintf(names[side] + length, sizeof names[side] - (size_t)length, " and %zu more",
                     diff->sides[side].count - 1);
    }
    snprintf(title, sizeof title, "%s against %s", names[RS_AFTER], names[RS_BEFORE]);
    snprintf(subtitle, sizeof subtitle, "%s: %+.2f%% in all. Widths are those of %s%s.", event->name,
             rs_diff_percent(diff, rs_change_delta(diff->total)), names[widths],
             diff->sides[widths].count > 1 ? ", added up" : "");
    const struct rs_flame_legend legend[] = {{rs_diff_verdict_text(diff, 1), SLOWER_COLOUR},
                                             {rs_diff_verdict_text(diff, -1), FASTER_COLOUR},
                                             {"within noise", NOISE_COLOUR}};

    struct rs_name_tree tree = {0};
    struct palette palette = {diff};
    int result = make_tree(diff, &tree, error);
    if (result >= 0)
        result = gather_costs(&palette, &tree.calls, error);
    if (result >= 0) {
        struct rs_flame_graph graph = {
            .title = title,
            .subtitle = subtitle,
            .tree = &tree,
            .side = widths,
            .unit = event->period_is_time    ? "ns"
                    : event->period_is_bytes ? "bytes"
                                             : "events",
            .legend = legend,
            .legend_count = RS_COUNT_OF(legend),
            .paint = paint_change,
            .context = &palette,
        };
        result = rs_flame_svg_write(&graph, sink, error);
    }
    free(palette.costs);
    rs_name_tree_free(&tree);
    return result;
}
