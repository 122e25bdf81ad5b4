/* SPDX-License-Identifier: MIT */
/* The call graphs of perf report --stdio. Trees are walked by their links, as a stack may be thousands deep. */
#include <ctype.h>
#include <stdio.h>

#include "base/parse.h"
#include "output/common/escape.h"
#include "output/common/labels.h"
#include "output/common/number.h"
#include "output/text/table.h"
#include "output/text/tree_text.h"

static int position_in(const char *word, const char *const *words)
{
    for (int i = 0; words[i]; i++)
        if (strcmp(words[i], word) == 0)
            return i;
    return -1;
}

#define POSITION(word, ...) position_in(word, (const char *const[]){__VA_ARGS__, NULL})

static int parse_word(const char *word, struct rs_graph_options *options, bool *has_threshold, struct rs_error *error)
{
    static const enum rs_sort_key keys[] = {RS_KEY_SYM, RS_KEY_SYMOFF, RS_KEY_SRCLINE};
    int type = POSITION(word, "none", "graph", "fractal", "flat", "folded"), order = POSITION(word, "caller", "callee");
    int key = POSITION(word, "function", "address", "srcline"), value = POSITION(word, "percent", "period", "count");
    uint64_t limit;
    if (type >= 0) {
        options->type = (enum rs_graph_type)type;
    } else if (order >= 0) {
        options->order = order ? RS_GRAPH_CALLEE_FIRST : RS_GRAPH_CALLER_FIRST;
    } else if (key >= 0) {
        options->key = keys[key];
    } else if (value >= 0) {
        options->value = (enum rs_graph_value)value;
    } else if (!isdigit((unsigned char)*word) && *word != '.') {
        return rs_fail(error, EINVAL,
                       "unknown word '%s'; give any of graph|fractal|flat|folded|none, a threshold, a limit, "
                       "caller|callee, function|address|srcline, percent|period|count",
                       word);
    } else if (!*has_threshold) {
        *has_threshold = true;
        return rs_parse_percent(word, &options->threshold, error);
    } else if (rs_parse_number(word, &limit, error) < 0) {
        return -EINVAL;
    } else {
        options->print_limit = (unsigned)RS_MIN(limit, UINT32_MAX);
    }
    return 0;
}

int rs_graph_options_parse(const char *text, struct rs_graph_options *options, struct rs_error *error)
{
    static const char separators[] = ", \t\r\n";
    bool has_threshold = false;
    int result = 0;
    for (size_t length; result == 0 && *(text += strspn(text, separators)); text += length) {
        char word[64];
        length = strcspn(text, separators);
        snprintf(word, sizeof word, "%.*s", (int)RS_MIN(length, sizeof word), text);
        result = parse_word(word, options, &has_threshold, error);
    }
    return result;
}

struct painter {
    const struct rs_tree_text *text;
    const struct rs_graph_options *options;
    const struct rs_tree_node *nodes;
    struct rs_buffer *out;
    struct rs_buffer label, margin;
};

static void put_name(struct painter *painter, uint32_t node, enum rs_escape escape)
{
    const struct rs_profile *profile = painter->text->tree->breakdown->profile;
    uint32_t frame = painter->nodes[node].frame;
    unsigned flags = painter->text->label_flags;
    rs_put_ink(painter->out, painter->text->style,
               rs_code_ink(&profile->functions.items[profile->frames.items[frame].function]));
    if (painter->options->key == RS_KEY_SRCLINE && profile->frames.items[frame].file) {
        rs_escape(painter->out, escape, rs_frame_label(&painter->label, profile, frame, RS_KEY_SYM, flags));
        rs_buffer_char(painter->out, ' ');
    }
    rs_escape(painter->out, escape, rs_frame_label(&painter->label, profile, frame, painter->options->key, flags));
    rs_put_ink(painter->out, painter->text->style, RS_INK_PLAIN);
}

static void put_value(struct painter *painter, uint64_t samples, uint64_t period, uint64_t whole)
{
    if (painter->options->value == RS_GRAPH_PERCENT)
        rs_put_percent(painter->out, period, whole, 0);
    else
        rs_put_unsigned(painter->out, painter->options->value == RS_GRAPH_COUNT ? samples : period, 0);
}

static bool reaches_threshold(const struct painter *painter, uint64_t period, uint64_t whole)
{
    return 100 * (double)period >= painter->options->threshold * (double)whole;
}

static uint64_t whole_for(const struct painter *painter, uint32_t node)
{
    bool relative = painter->options->type == RS_GRAPH_FRACTAL;
    return relative ? painter->nodes[painter->nodes[node].parent].weight.period : painter->text->whole;
}

static bool is_shown(const struct painter *painter, uint32_t node)
{
    return node != RS_NONE && reaches_threshold(painter, painter->nodes[node].weight.period, whole_for(painter, node));
}

/* A node that has all of its parent's samples goes straight under it, with no figure. */
static bool is_branch(const struct painter *painter, uint32_t node)
{
    const struct rs_weight *own = &painter->nodes[node].weight;
    const struct rs_weight *parents = &painter->nodes[painter->nodes[node].parent].weight;
    return own->samples != parents->samples || own->period != parents->period;
}

static const char branch_margin[] = "|          ";
enum {
    BRANCH_WIDTH = sizeof branch_margin - 1
};

static void put_node(struct painter *painter, uint32_t node)
{
    struct rs_buffer *out = painter->out, *margin = &painter->margin;
    rs_buffer_add(out, margin->data, margin->size);
    if (is_branch(painter, node)) {
        bool last = !is_shown(painter, painter->nodes[node].next_sibling);
        rs_buffer_printf(out, "%s\n%s%s", branch_margin, rs_buffer_string(margin), last ? " --" : "|--");
        put_value(painter, painter->nodes[node].weight.samples, painter->nodes[node].weight.period,
                  whole_for(painter, node));
        rs_buffer_text(out, "--");
        rs_buffer_char(margin, last ? ' ' : '|');
        rs_buffer_fill(margin, ' ', BRANCH_WIDTH - 1);
    } else if (painter->nodes[node].parent == 0) {
        rs_buffer_printf(out, "|\n%s---", rs_buffer_string(margin));
        rs_buffer_fill(margin, ' ', 3);
    }
    put_name(painter, node, RS_ESCAPE_TERMINAL);
    rs_buffer_char(out, '\n');
}

/* The next node to show after all that is under `node`, or RS_NONE. */
static uint32_t leave(struct painter *painter, uint32_t node)
{
    for (; node != 0; node = painter->nodes[node].parent) {
        if (is_branch(painter, node) && painter->margin.size >= BRANCH_WIDTH)
            painter->margin.size -= BRANCH_WIDTH;
        if (is_shown(painter, painter->nodes[node].next_sibling))
            return painter->nodes[node].next_sibling;
    }
    return RS_NONE;
}

static void put_tree(struct painter *painter, struct rs_sink *sink)
{
    uint32_t node = painter->nodes[0].first_child;
    if (!is_shown(painter, node))
        return;
    rs_buffer_fill(&painter->margin, ' ', 12);
    for (unsigned branches = 0; node != RS_NONE && rs_sink_spill(sink);) {
        if (is_branch(painter, node) && painter->options->print_limit && branches++ == painter->options->print_limit)
            break;
        put_node(painter, node);
        node = is_shown(painter, painter->nodes[node].first_child) ? painter->nodes[node].first_child
                                                                   : leave(painter, node);
    }
    rs_buffer_char(painter->out, '\n');
}

static int heaviest_path_first(const void *left, const void *right, void *context)
{
    const struct rs_tree_node *nodes = context;
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    int order = RS_COMPARE(nodes[b].own_period, nodes[a].own_period);
    return order ? order : RS_COMPARE(a, b);
}

static void put_path(struct painter *painter, uint32_t end)
{
    bool folded = painter->options->type == RS_GRAPH_FOLDED;
    RS_VECTOR(uint32_t) path = {0};
    for (uint32_t node = end; node != 0; node = painter->nodes[node].parent)
        painter->out->failed |= !rs_vector_push(&path, node);
    rs_buffer_fill(painter->out, ' ', folded ? 0 : 11);
    put_value(painter, painter->nodes[end].own_samples, painter->nodes[end].own_period, painter->text->whole);
    for (size_t i = path.count; i-- > 0;) {
        rs_buffer_text(painter->out, !folded ? "\n                " : i + 1 == path.count ? " " : ";");
        put_name(painter, path.items[i], folded ? RS_ESCAPE_FOLDED : RS_ESCAPE_TERMINAL);
    }
    rs_buffer_text(painter->out, folded ? "\n" : "\n\n");
    rs_vector_free(&path);
}

static void put_paths(struct painter *painter, struct rs_sink *sink)
{
    RS_VECTOR(uint32_t) ends = {0};
    for (uint32_t node = 1; node < painter->text->tree->nodes.count; node++) {
        const struct rs_tree_node *end = &painter->nodes[node];
        if ((end->own_samples || end->own_period) && reaches_threshold(painter, end->own_period, painter->text->whole))
            painter->out->failed |= !rs_vector_push(&ends, node);
    }
    if (ends.count > 1)
        qsort_r(ends.items, ends.count, sizeof *ends.items, heaviest_path_first, (void *)painter->nodes);
    size_t limit = painter->options->print_limit ? painter->options->print_limit : SIZE_MAX;
    for (size_t i = 0; i < ends.count && i < limit && rs_sink_spill(sink); i++)
        put_path(painter, ends.items[i]);
    rs_vector_free(&ends);
}

void rs_put_graph(const struct rs_tree_text *text, const struct rs_graph_options *options, struct rs_sink *sink)
{
    struct painter painter = {.text = text, .options = options, .nodes = text->tree->nodes.items, .out = &sink->buffer};
    if (options->type == RS_GRAPH_FLAT || options->type == RS_GRAPH_FOLDED)
        put_paths(&painter, sink);
    else
        put_tree(&painter, sink);
    sink->buffer.failed |= painter.label.failed || painter.margin.failed;
    rs_buffer_free(&painter.label);
    rs_buffer_free(&painter.margin);
}
