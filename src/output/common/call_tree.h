/* SPDX-License-Identifier: MIT */
/* The callers or callees of one entry of a report, or the calls of a whole event, as a tree. One thread at a time. */
#ifndef RS_OUTPUT_COMMON_CALL_TREE_H
#define RS_OUTPUT_COMMON_CALL_TREE_H

#include "output/common/breakdown.h"

/* An entry of keys such as site, none of which describes a frame, has the frame that its last such key chose. */
enum rs_tree_kind {
    RS_TREE_CALLERS, /* from the entry's innermost frame outwards */
    RS_TREE_CALLEES, /* from its outermost frame inwards */
    /* perf's "caller" order: the entry's own samples by their whole path from the root, the others as CALLEES. */
    RS_TREE_PATHS,
};

struct rs_tree_node {
    struct rs_weight weight;
    uint64_t own_samples, own_period;           /* of the paths that end here */
    uint32_t frame;                             /* one of those that it stands for; RS_NONE at the root */
    uint32_t parent, first_child, next_sibling; /* children come heaviest first */
};

struct rs_call_tree {
    RS_VECTOR(struct rs_tree_node) nodes; /* the root is 0, and holds the sum */

    /* The caller may set these before the first build. */
    bool folds_recursion;   /* a call of a function that is on the path already goes back to it; only for all callees */
    bool hides_boilerplate; /* the kernel's; what falls in it counts for its caller */
    uint64_t least_period;  /* a lighter node is left out, which saves most of the work */

    struct rs_breakdown *breakdown;
    struct rs_tree_builder *builder;
};

/* Borrows the breakdown until it is freed. Frames are merged by `key`: RS_KEY_SYM, RS_KEY_SYMOFF or RS_KEY_SRCLINE. */
struct rs_call_tree *rs_call_tree_new(struct rs_breakdown *breakdown, enum rs_sort_key key, struct rs_error *error);
void rs_call_tree_free(struct rs_call_tree *tree);

/* Replaces the nodes. A NULL `entry` takes every stack of the event, whole. */
int rs_call_tree_build(struct rs_call_tree *tree, const struct rs_entry *entry, enum rs_tree_kind kind,
                       struct rs_error *error);

#endif
