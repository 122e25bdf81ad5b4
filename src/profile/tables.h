/* SPDX-License-Identifier: MIT */
/* Interns contexts and rows. All zeroes is empty. Each call gives an index, or RS_NONE when out of memory. One thread
 * at a time. */
#ifndef RS_PROFILE_TABLES_H
#define RS_PROFILE_TABLES_H

#include "profile/stack_tree.h"

struct rs_row_table {
    RS_VECTOR(struct rs_profile_context) contexts;
    RS_VECTOR(struct rs_profile_row) rows;
    /* Most stacks have one row, which is found here, by stack, and has no entry in the index. */
    RS_VECTOR(uint32_t) first_rows;
    struct rs_index context_index, row_index;
};

uint32_t rs_row_table_context(struct rs_row_table *table, const struct rs_profile_context *context);
uint32_t rs_row_table_search(struct rs_row_table *table, uint32_t context, uint32_t stack);

static inline uint32_t rs_row_table_first(const struct rs_row_table *table, uint32_t stack)
{
    return stack < table->first_rows.count ? table->first_rows.items[stack] : RS_NONE;
}

/* A new row's totals are 0. RS_NONE for either part passes its failure on. */
static inline uint32_t rs_row_table_row(struct rs_row_table *table, uint32_t context, uint32_t stack)
{
    uint32_t row = rs_row_table_first(table, stack);
    return row != RS_NONE && table->rows.items[row].context == context ? row
                                                                       : rs_row_table_search(table, context, stack);
}

/* The rows are too many to stay near the CPU, so one is fetched in these two steps, well before it is needed. */
static inline void rs_row_table_prefetch_index(const struct rs_row_table *table, uint32_t context, uint32_t stack)
{
    if (stack < table->first_rows.count)
        rs_prefetch(&table->first_rows.items[stack]);
    rs_index_prefetch(&table->row_index, rs_hash_pair(context, stack));
}

static inline void rs_row_table_prefetch_row(const struct rs_row_table *table, uint32_t context, uint32_t stack)
{
    struct rs_probe probe = rs_index_probe(&table->row_index, rs_hash_pair(context, stack));
    uint32_t first = rs_row_table_first(table, stack), other = rs_index_next(&table->row_index, &probe);
    if (first != RS_NONE)
        rs_prefetch(&table->rows.items[first]);
    if (other != RS_NONE)
        rs_prefetch(&table->rows.items[other]);
}

/* The same two steps, each for one stack, while the contexts are not yet known. */
static inline void rs_row_table_prefetch_first(const struct rs_row_table *table, uint32_t later, uint32_t sooner)
{
    if (later < table->first_rows.count)
        rs_prefetch(&table->first_rows.items[later]);
    uint32_t first = rs_row_table_first(table, sooner);
    if (first != RS_NONE)
        rs_prefetch(&table->rows.items[first]);
}

/* Frees what only adding needs. */
void rs_row_table_seal(struct rs_row_table *table);
void rs_row_table_free(struct rs_row_table *table);

#endif
