/* SPDX-License-Identifier: MIT */
/*
 * The interning tables of an analysis, which serve twice: for addresses as they arrive, and for names at the end. All
 * zeroes is empty. Each call gives an index, or RS_NONE when out of memory. One thread at a time.
 */
#ifndef RS_PROFILE_TABLES_H
#define RS_PROFILE_TABLES_H

#include "profile/profile.h"

struct rs_stack_tree {
    RS_VECTOR(struct rs_profile_stack) nodes;
    struct rs_index index;
};

/* `parent` is RS_NONE for a root. A `frame` of RS_NONE passes its failure on. */
uint32_t rs_stack_tree_child(struct rs_stack_tree *tree, uint32_t parent, uint32_t frame);
void rs_stack_tree_free(struct rs_stack_tree *tree);

struct rs_row_table {
    RS_VECTOR(struct rs_profile_context) contexts;
    RS_VECTOR(struct rs_profile_row) rows;
    struct rs_index context_index, row_index;
};

uint32_t rs_row_table_context(struct rs_row_table *table, const struct rs_profile_context *context);
/* A new row's totals are 0. RS_NONE for either part passes its failure on. */
uint32_t rs_row_table_row(struct rs_row_table *table, uint32_t context, uint32_t stack);
/* Frees what only adding needs. */
void rs_row_table_seal(struct rs_row_table *table);
void rs_row_table_free(struct rs_row_table *table);

#endif
