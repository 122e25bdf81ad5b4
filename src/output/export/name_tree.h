/* SPDX-License-Identifier: MIT */
/*
 * Stacks merged by name alone, as a flame graph shows them. Since only names count, two builds of a program can be laid
 * over each other, one on each side. It keeps nothing of its profiles. All zeroes is empty. One thread at a time.
 */
#ifndef RS_OUTPUT_EXPORT_NAME_TREE_H
#define RS_OUTPUT_EXPORT_NAME_TREE_H

#include "base/error.h"
#include "output/export/key_tree.h"

enum {
    RS_NAME_TREE_SIDES = 2
};

/* The samples or periods of one event. */
struct rs_name_tree_input {
    const struct rs_profile *profile;
    uint32_t event;
    bool by_period;
    unsigned side; /* inputs of one side add up */
};

struct rs_name_weights {
    uint64_t self[RS_NAME_TREE_SIDES], total[RS_NAME_TREE_SIDES];
};

struct rs_name_traits {
    enum rs_code_kind kind; /* of the first function of that name; a marker for what only names a thread */
    bool inlined;           /* wherever it appears */
};

struct rs_name_tree {
    struct rs_key_tree calls;           /* ordered, siblings by name; a key is an index into `names` */
    struct rs_name_weights *weights;    /* by node */
    uint64_t total[RS_NAME_TREE_SIDES]; /* of all roots */
    struct rs_string_table names;
    RS_VECTOR(struct rs_name_traits) traits; /* by name */
};

/* The rows of `calls` are those of each input in turn. Free the tree whatever the result. */
int rs_name_tree_make(struct rs_name_tree *tree, const struct rs_name_tree_input *inputs, size_t count,
                      struct rs_error *error);
void rs_name_tree_free(struct rs_name_tree *tree);

static inline const char *rs_name_tree_name(const struct rs_name_tree *tree, size_t node)
{
    return tree->names.strings.items[tree->calls.nodes.items[node].key];
}

#endif
