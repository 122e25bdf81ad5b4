/* SPDX-License-Identifier: MIT */
/*
 * Each box is a nested <svg> placed in percent, so it clips its own label and the picture fits any width. It grows
 * downwards, since a file opens at its top, where one deep stack would leave all else out of sight.
 */
#include "output/export/flame_svg.h"

#include "output/common/columns.h"
#include "output/common/escape.h"
#include "output/common/number.h"
#include "output/export/embedded.h"
#include "output/export/gzip.h"
#include "output/export/writer.h"

enum {
    WIDTH = 1200,
    ROW = 17,
    TOP = 74,
    BOTTOM = 12,
    LETTER_WIDTH = 7,
    ROOT_COLOUR = 0xdcdfe5
};

/* Of the whole width. Narrower boxes would multiply the file's size, and be hard to hit even when zoomed. */
#define NARROWEST 0.0002

struct drawing {
    const struct rs_flame_graph *graph;
    struct rs_buffer *out;
    uint64_t total;
    uint32_t rows;         /* the root's included */
    struct rs_buffer note; /* of the box being drawn, and then its label */
};

static bool is_drawn(const struct drawing *drawing, size_t node)
{
    uint64_t total = drawing->graph->tree->weights[node].total[drawing->graph->side];
    return total && (double)total >= (double)drawing->total * NARROWEST;
}

static void put_share(struct drawing *drawing, const char *attribute, uint64_t part)
{
    rs_buffer_printf(drawing->out, " %s=\"", attribute);
    rs_put_fixed(drawing->out, (uint64_t)((double)part / (double)drawing->total * 1e7 + 0.5), 5, 0);
    rs_buffer_text(drawing->out, "%\"");
}

static void put_label(struct drawing *drawing, const char *name, size_t letters)
{
    drawing->note.size = 0;
    rs_put_fitted(&drawing->note, name, letters);
    rs_buffer_text(drawing->out, "<text x=\"4\" y=\"12\">");
    /* The name's bytes are escaped already, so its backslashes stand as they are. */
    for (const char *at = rs_buffer_string(&drawing->note); *at;) {
        size_t plain = strcspn(at, "\\"), backslashes = strspn(at + plain, "\\");
        rs_escape_bytes(drawing->out, RS_ESCAPE_XML, at, plain);
        rs_buffer_add(drawing->out, at + plain, backslashes);
        at += plain + backslashes;
    }
    rs_buffer_text(drawing->out, "</text>");
}

static void put_box(struct drawing *drawing, const char *name, uint32_t row, uint64_t offset, uint64_t total,
                    uint32_t colour)
{
    struct rs_buffer *out = drawing->out;
    rs_buffer_printf(out, "<svg y=\"%u\" height=\"%d\"", row * ROW, ROW - 1);
    put_share(drawing, "x", offset);
    put_share(drawing, "width", total);
    rs_buffer_text(out, "><title>");
    rs_escape(out, RS_ESCAPE_XML, name);
    rs_buffer_printf(out, " (%s ", rs_count_text(total).text);
    rs_escape(out, RS_ESCAPE_XML, drawing->graph->unit);
    rs_buffer_text(out, ", ");
    rs_put_percent(out, total, drawing->total, 0);
    if (drawing->note.size) {
        rs_buffer_text(out, "; ");
        rs_escape_bytes(out, RS_ESCAPE_XML, drawing->note.data, drawing->note.size);
    }
    rs_buffer_printf(out, ")</title><rect width=\"100%%\" height=\"100%%\" fill=\"#%06x\"/>", colour);
    size_t letters = (size_t)((double)total / (double)drawing->total * WIDTH / LETTER_WIDTH);
    if (letters >= 5)
        put_label(drawing, name, letters);
    rs_buffer_text(out, "</svg>\n");
}

static bool put_boxes(struct drawing *drawing, struct rs_sink *sink)
{
    const struct rs_flame_graph *graph = drawing->graph;
    const struct rs_key_tree *calls = &graph->tree->calls;
    uint64_t *offsets = rs_array_new(calls->depth + 1, sizeof *offsets); /* of the next box, by depth */
    if (!offsets)
        return false;
    put_box(drawing, "all", 0, 0, drawing->total, ROOT_COLOUR);
    for (size_t node = 0; node < calls->nodes.count && rs_sink_spill(sink);) {
        uint32_t depth = calls->nodes.items[node].depth;
        uint64_t total = graph->tree->weights[node].total[graph->side];
        offsets[depth + 1] = offsets[depth];
        offsets[depth] += total;
        if (!is_drawn(drawing, node)) {
            node = calls->nodes.items[node].end;
            continue;
        }
        drawing->note.size = 0;
        uint32_t colour = graph->paint(graph->context, graph->tree, node, &drawing->note);
        put_box(drawing, rs_name_tree_name(graph->tree, node), depth + 1, offsets[depth + 1], total, colour);
        node++;
    }
    free(offsets);
    return !drawing->note.failed;
}

/*
 * Every node, drawn or not, for the search. Unpacked, each is a line, depth first: its depth, its own weight and its
 * name's number, and the first time the name itself.
 */
static bool put_nodes(const struct rs_flame_graph *graph, struct rs_sink *sink)
{
    const struct rs_name_tree *tree = graph->tree;
    struct rs_buffer lines = {0};
    bool *is_listed = rs_array_new(tree->names.strings.count, sizeof *is_listed), ok = is_listed != NULL;
    for (size_t i = 0; ok && i < tree->calls.nodes.count; i++) {
        const struct rs_key_node *node = &tree->calls.nodes.items[i];
        if (!tree->weights[i].total[graph->side])
            continue;
        const uint64_t numbers[] = {node->depth, tree->weights[i].self[graph->side], node->key};
        for (size_t at = 0; at < RS_COUNT_OF(numbers); at++) {
            rs_put_unsigned(&lines, numbers[at], 0);
            rs_buffer_text(&lines, " ");
        }
        if (!is_listed[node->key])
            rs_escape(&lines, RS_ESCAPE_TERMINAL, rs_name_tree_name(tree, i));
        is_listed[node->key] = true;
        rs_buffer_text(&lines, "\n");
    }
    rs_buffer_text(&sink->buffer, "<metadata id=\"nodes\">");
    ok = ok && rs_gzip_base64(sink, &lines, graph->threads);
    rs_buffer_text(&sink->buffer, "</metadata>\n");
    rs_buffer_free(&lines);
    free(is_listed);
    return ok;
}

static void put_text(struct rs_buffer *out, const char *attributes, unsigned y, const char *text)
{
    rs_buffer_printf(out, "<text %s y=\"%u\">", attributes, y);
    rs_escape(out, RS_ESCAPE_XML, text ? text : "");
    rs_buffer_text(out, "</text>\n");
}

static void put_legend(struct rs_buffer *out, const struct rs_flame_graph *graph)
{
    rs_buffer_text(out, "<text id=\"legend\" x=\"99%\" y=\"64\" text-anchor=\"end\">");
    for (size_t i = 0; i < graph->legend_count; i++) {
        rs_buffer_printf(out, "<tspan dx=\"%d\" fill=\"#%06x\">&#9608;</tspan> ", i ? 12 : 0, graph->legend[i].colour);
        rs_escape(out, RS_ESCAPE_XML, graph->legend[i].text);
    }
    rs_buffer_text(out, "</text>\n");
}

static void put_opening(struct drawing *drawing)
{
    struct rs_buffer *out = drawing->out;
    unsigned height = TOP + drawing->rows * ROW + BOTTOM;
    rs_buffer_printf(out,
                     "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                     "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%u\" font-size=\"12\" "
                     "font-family=\"system-ui, sans-serif\" fill=\"#1b1f27\">\n"
                     "<style>#boxes svg, #search { cursor: pointer } #boxes rect { stroke: #fff; stroke-width: 0.6 } "
                     "#boxes .match rect { fill: #f78fd0 }</style>\n"
                     "<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n",
                     WIDTH, height);
}

/* It comes after the boxes, as the script holds it over them while they scroll. */
static void put_heading(struct drawing *drawing)
{
    struct rs_buffer *out = drawing->out;
    rs_buffer_printf(out, "<g id=\"heading\"><rect width=\"100%%\" height=\"%d\" fill=\"#fff\"/>\n", TOP);
    put_text(out, "x=\"1%\" font-size=\"17\" font-weight=\"600\"", 24, drawing->graph->title);
    put_text(out, "x=\"1%\" fill=\"#5d6675\"", 44, drawing->graph->subtitle);
    put_text(out, "id=\"search\" x=\"99%\" text-anchor=\"end\" fill=\"#2563eb\"", 24, "");
    put_text(out, "id=\"status\" x=\"1%\"", 64, drawing->total ? "" : "There are no samples.");
    put_legend(out, drawing->graph);
    rs_buffer_text(out, "</g>\n");
}

int rs_flame_svg_write(const struct rs_flame_graph *graph, struct rs_sink *sink, struct rs_error *error)
{
    struct drawing drawing = {graph, &sink->buffer, graph->tree->total[graph->side], 1};
    for (size_t node = 0; node < graph->tree->calls.nodes.count; node++)
        if (is_drawn(&drawing, node))
            drawing.rows = RS_MAX(drawing.rows, graph->tree->calls.nodes.items[node].depth + 2);

    put_opening(&drawing);
    rs_buffer_printf(drawing.out, "<svg id=\"boxes\" x=\"1%%\" y=\"%d\" width=\"98%%\">\n", TOP);
    bool ok = !drawing.total || put_boxes(&drawing, sink);
    rs_buffer_text(drawing.out, "</svg>\n");
    put_heading(&drawing);
    ok = ok && put_nodes(graph, sink);
    rs_buffer_printf(drawing.out, "<script><![CDATA[\n%s]]></script>\n</svg>\n", rs_embedded_svg_script);
    rs_buffer_free(&drawing.note);
    return ok ? rs_sink_check(sink, error) : rs_fail_memory(error);
}
