/* SPDX-License-Identifier: MIT */
/*
 * A profile's stacks as a viewer wants them: a thread at each root, [blocked] or [runnable] at the end of each wait,
 * and frames merged wherever the caller gives them one key. All zeroes is empty. One thread at a time.
 */
#ifndef RS_OUTPUT_EXPORT_KEY_TREE_H
#define RS_OUTPUT_EXPORT_KEY_TREE_H

#include "profile/stack_tree.h"

struct rs_key_node {
    uint32_t parent; /* a lower index, or RS_NONE */
    uint32_t key;
    uint32_t depth; /* 0 for a thread */
    uint32_t end;   /* the index that follows its last descendant */
};

/* Keys are small numbers, such as indexes into a table of names. */
struct rs_tree_keys {
    const uint32_t *of_frame, *of_thread; /* by the profile's indexes; with no `of_thread`, frames are the roots */
    uint32_t blocked, runnable;
};

struct rs_key_tree {
    struct rs_stack_tree unordered;      /* its frames are keys */
    RS_VECTOR(struct rs_key_node) nodes; /* once ordered */
    /* Where each row of each added profile ends, in the order of adding; RS_NONE for a row that was left out. */
    RS_VECTOR(uint32_t) row_nodes;
    uint32_t depth; /* the number of nodes on the longest path */
};

/* Adds the rows of one event, or with RS_NONE of every event. False when out of memory. */
RS_MUST_CHECK bool rs_key_tree_add(struct rs_key_tree *tree, const struct rs_profile *profile, uint32_t event,
                                   const struct rs_tree_keys *keys);

/*
 * Renumbers the nodes depth first, so that each is followed by its descendants. Siblings go by `rank_of_key`, whose
 * values are small, or as they were added when that is NULL. Nothing may be added afterwards. False when out of memory.
 */
RS_MUST_CHECK bool rs_key_tree_order(struct rs_key_tree *tree, const uint32_t *rank_of_key);

void rs_key_tree_free(struct rs_key_tree *tree);

#endif
