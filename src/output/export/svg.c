/* SPDX-License-Identifier: MIT */
/* One profile as an SVG flame graph, coloured by the kind of code as the page colours it. */
#include <stdio.h>

#include "output/common/colour.h"
#include "output/common/number.h"
#include "output/export/flame_svg.h"
#include "output/export/writer.h"

enum {
    PROGRAM_COLOUR = 0xf9ab76,
    LIBRARY_COLOUR = 0x80bdef,
    KERNEL_COLOUR = 0xb997e8,
    JIT_COLOUR = 0x92ddab,
    NEUTRAL_COLOUR = 0xcfd3da,
    RUNNABLE_COLOUR = 0xfbdc74,
    WHITE = 0xffffff,
    INLINED_FADE = 55,
};

static uint32_t paint_by_kind(void *context RS_UNUSED, const struct rs_name_tree *tree, size_t node,
                              struct rs_buffer *note)
{
    static const uint32_t colours[] = {
        [RS_CODE_PROGRAM] = PROGRAM_COLOUR, [RS_CODE_LIBRARY] = LIBRARY_COLOUR, [RS_CODE_KERNEL] = KERNEL_COLOUR,
        [RS_CODE_JIT] = JIT_COLOUR,         [RS_CODE_UNKNOWN] = NEUTRAL_COLOUR, [RS_CODE_MARKER] = NEUTRAL_COLOUR,
    };
    const char *name = rs_name_tree_name(tree, node);
    const struct rs_key_node *call = &tree->calls.nodes.items[node];
    const struct rs_name_traits *traits = &tree->traits.items[call->key];
    if (!call->depth)
        return NEUTRAL_COLOUR;
    if (!strcmp(name, rs_export_state_frame(RS_STATE_RUNNABLE)))
        return RUNNABLE_COLOUR;
    if (traits->inlined)
        rs_buffer_text(note, "inlined");
    /* A shade that follows the name tells neighbours apart, and is the same in every graph. */
    unsigned shade = 0;
    for (const char *at = name; *at; at++)
        shade = shade * 31 + (unsigned char)*at;
    return rs_colour_mix(colours[traits->kind], WHITE, traits->inlined ? INLINED_FADE + shade % 8 : shade % 22);
}

int rs_write_svg(const struct rs_export *job, struct rs_sink *sink, struct rs_error *error)
{
    const struct rs_profile_event *event = &job->profile->events.items[job->options->event];
    const struct rs_findings *findings = &job->summary.findings;
    bool incomplete = findings->list.count && findings->list.items[0].serious;
    char subtitle[512];
    snprintf(subtitle, sizeof subtitle, "%s: %s%s%.90s", event->name, rs_period_text(event, event->period).text,
             incomplete ? ". " : "", incomplete ? findings->list.items[0].text : "");
    const struct rs_flame_legend legend[] = {
        {"program", PROGRAM_COLOUR},
        {"library", LIBRARY_COLOUR},
        {"kernel", KERNEL_COLOUR},
        {"JIT", JIT_COLOUR},
        {"inlined", rs_colour_mix(PROGRAM_COLOUR, WHITE, INLINED_FADE)},
    };

    struct rs_name_tree tree;
    struct rs_name_tree_input input = {job->profile, job->options->event, .by_period = true};
    struct rs_flame_graph graph = {
        .title = job->summary.title,
        .subtitle = subtitle,
        .tree = &tree,
        .unit = event->period_is_time    ? "ns"
                : event->period_is_bytes ? "bytes"
                                         : "events",
        .legend = legend,
        .legend_count = RS_COUNT_OF(legend),
        .paint = paint_by_kind,
        .threads = job->options->threads,
    };
    int result = rs_name_tree_make(&tree, &input, 1, error);
    if (result >= 0)
        result = rs_flame_svg_write(&graph, sink, error);
    rs_name_tree_free(&tree);
    return result;
}
