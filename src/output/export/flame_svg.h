/* SPDX-License-Identifier: MIT */
/* A flame graph as one SVG file, which zooms and searches in a browser. Any thread, each with its own sink. */
#ifndef RS_OUTPUT_EXPORT_FLAME_SVG_H
#define RS_OUTPUT_EXPORT_FLAME_SVG_H

#include "output/common/sink.h"
#include "output/export/name_tree.h"

struct rs_flame_legend {
    const char *text;
    uint32_t colour; /* 0xRRGGBB */
};

/* Everything is borrowed for the call. Text may hold any bytes. */
struct rs_flame_graph {
    const char *title, *subtitle;
    const struct rs_name_tree *tree;
    unsigned side;    /* whose totals are the widths */
    const char *unit; /* of the totals: "samples", "ns" */
    const struct rs_flame_legend *legend;
    size_t legend_count;
    /*
     * Gives a node's colour as 0xRRGGBB, light enough for dark text, and may add to `note` what its tooltip says after
     * the share, such as a change. It is called for each node that is wide enough to draw.
     */
    uint32_t (*paint)(void *context, const struct rs_name_tree *tree, size_t node, struct rs_buffer *note);
    void *context;
    unsigned threads; /* that may work on it; 0 for one */
};

/* Leaves the sink open. */
int rs_flame_svg_write(const struct rs_flame_graph *graph, struct rs_sink *sink, struct rs_error *error);

#endif
