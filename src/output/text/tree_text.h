/* SPDX-License-Identifier: MIT */
/* Call trees as text. Any thread, each with its own tree and buffer. */
#ifndef RS_OUTPUT_TEXT_TREE_TEXT_H
#define RS_OUTPUT_TEXT_TREE_TEXT_H

#include "output/common/call_tree.h"
#include "output/common/sink.h"
#include "output/text/style.h"

enum rs_graph_type {
    RS_GRAPH_NONE,
    RS_GRAPH_TREE,
    RS_GRAPH_FRACTAL, /* shares are of the parent */
    RS_GRAPH_FLAT,
    RS_GRAPH_FOLDED,
};

enum rs_graph_order {
    RS_GRAPH_ORDER_DEFAULT, /* callers first with children, else callees first */
    RS_GRAPH_CALLER_FIRST,
    RS_GRAPH_CALLEE_FIRST,
};

enum rs_graph_value {
    RS_GRAPH_PERCENT,
    RS_GRAPH_PERIOD,
    RS_GRAPH_COUNT,
};

struct rs_graph_options {
    enum rs_graph_type type;
    enum rs_graph_order order;
    enum rs_graph_value value;
    enum rs_sort_key key;
    double threshold;     /* percent */
    unsigned print_limit; /* of branches under one row; 0 for none */
};

// clang-format off
#define RS_GRAPH_DEFAULTS {.type = RS_GRAPH_TREE, .key = RS_KEY_SYM, .threshold = 0.5}
// clang-format on

/* perf report's -g: "graph,0.5,10,caller,function,percent", in any order. Changes only what it names. */
int rs_graph_options_parse(const char *text, struct rs_graph_options *options, struct rs_error *error);

struct rs_tree_text {
    const struct rs_call_tree *tree;
    uint64_t whole; /* the period that is 100% */
    const struct rs_text_style *style;
    unsigned label_flags;
    bool favours_program; /* the outline keeps its room for the program's frames, and goes less far into the kernel */
};

/* As perf report --stdio draws it under a row. */
void rs_put_graph(const struct rs_tree_text *text, const struct rs_graph_options *options, struct rs_sink *sink);

/* The heaviest branches in at most `lines` lines, with each run of calls that does not branch on one line. */
void rs_put_outline(const struct rs_tree_text *text, size_t lines, struct rs_buffer *out);

#endif
