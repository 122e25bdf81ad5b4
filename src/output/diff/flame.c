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
    double margin;
};

static uint32_t paint_change(void *context, const struct rs_name_tree *tree, size_t node, struct rs_buffer *note)
{
    const struct palette *palette = context;
    const uint64_t *total = tree->weights[node].total;
    const struct rs_diff_cost costs[RS_SIDES] = {{.period = total[RS_BEFORE]}, {.period = total[RS_AFTER]}};
    struct rs_change change = rs_diff_judge(palette->diff, costs, palette->margin);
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

int rs_diff_write_svg(const struct rs_diff *diff, unsigned widths, struct rs_sink *sink, struct rs_error *error)
{
    const struct rs_diff_side *before = &diff->sides[RS_BEFORE], *after = &diff->sides[RS_AFTER];
    const struct rs_name_tree_input inputs[RS_SIDES] = {{before->profile, before->event, true},
                                                        {after->profile, after->event, true}};
    const struct rs_profile_event *event = &before->profile->events.items[before->event];
    char title[512], subtitle[512];
    snprintf(title, sizeof title, "%s against %s", after->title, before->title);
    snprintf(subtitle, sizeof subtitle, "%s: %+.2f%% in all. Widths are those of %s.", event->name,
             rs_diff_percent(diff, rs_change_delta(diff->total)), diff->sides[widths].title);
    const struct rs_flame_legend legend[] = {{rs_diff_verdict_text(diff, 1), SLOWER_COLOUR},
                                             {rs_diff_verdict_text(diff, -1), FASTER_COLOUR},
                                             {"within noise", NOISE_COLOUR}};

    struct rs_name_tree tree;
    int result = rs_name_tree_make(&tree, inputs, RS_SIDES, error);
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
            .context = &(struct palette){diff, rs_diff_margin(tree.calls.nodes.count)},
        };
        result = rs_flame_svg_write(&graph, sink, error);
    }
    rs_name_tree_free(&tree);
    return result;
}
