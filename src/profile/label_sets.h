/* SPDX-License-Identifier: MIT */
/*
 * Interned sets of labels, such as syscall=futex. A set is a number, and 0 is the empty one. All zeroes is an empty
 * table. Many threads may read while none adds.
 */
#ifndef RS_PROFILE_LABEL_SETS_H
#define RS_PROFILE_LABEL_SETS_H

#include "base/string_table.h"
#include "profile/stack_tree.h"

/* Within one table, equal strings have equal pointers. */
struct rs_label {
    const char *name;
    const char *text; /* NULL for a number */
    int64_t number;
};

struct rs_label_sets {
    RS_VECTOR(struct rs_label) labels;
    struct rs_index index;
    struct rs_string_table strings;
    struct rs_stack_tree sets; /* node N is set N + 1, and its frame is its newest label */
};

/* The set with one more label, which is copied and hides any of the same name. RS_NONE, given or made, is failure. */
uint32_t rs_labels_add(struct rs_label_sets *table, uint32_t set, struct rs_label label);
/* Lent until the next addition. NULL when the set has none of that name. */
const struct rs_label *rs_labels_find(const struct rs_label_sets *table, uint32_t set, const char *name);
void rs_label_sets_free(struct rs_label_sets *table);

#endif
