/* SPDX-License-Identifier: MIT */
#include "profile/tables.h"

static bool same_context(const struct rs_profile_context *a, const struct rs_profile_context *b)
{
    return a->event == b->event && a->thread == b->thread && a->cpu == b->cpu && a->waker == b->waker &&
           a->state == b->state && a->cgroup == b->cgroup && a->time == b->time && a->labels == b->labels;
}

uint32_t rs_row_table_context(struct rs_row_table *table, const struct rs_profile_context *context)
{
    uint64_t hash =
        rs_hash_pair(rs_hash_pair((uint64_t)context->labels << 32 | context->event, context->thread) ^ context->time,
                     rs_hash_pair(context->cpu, context->waker) ^ (uintptr_t)context->cgroup ^ context->state);
    struct rs_probe probe = rs_index_probe(&table->context_index, hash);
    for (uint32_t id; (id = rs_index_next(&table->context_index, &probe)) != RS_NONE;)
        if (same_context(&table->contexts.items[id], context))
            return id;
    return rs_index_append(&table->context_index, hash, &table->contexts, *context);
}

uint32_t rs_row_table_search(struct rs_row_table *table, uint32_t context, uint32_t stack)
{
    if (context == RS_NONE || stack == RS_NONE)
        return RS_NONE;
    if (rs_row_table_first(table, stack) == RS_NONE) {
        size_t missing = stack < table->first_rows.count ? 0 : stack + 1 - table->first_rows.count;
        if (table->rows.count >= RS_NONE || !rs_vector_reserve(&table->first_rows, missing) ||
            !rs_vector_push(&table->rows, (struct rs_profile_row){context, stack, 0, 0}))
            return RS_NONE;
        while (missing--)
            table->first_rows.items[table->first_rows.count++] = RS_NONE;
        return table->first_rows.items[stack] = (uint32_t)table->rows.count - 1;
    }
    uint64_t hash = rs_hash_pair(context, stack);
    struct rs_probe probe = rs_index_probe(&table->row_index, hash);
    for (uint32_t id; (id = rs_index_next(&table->row_index, &probe)) != RS_NONE;)
        if (table->rows.items[id].context == context && table->rows.items[id].stack == stack)
            return id;
    return rs_index_append(&table->row_index, hash, &table->rows, (struct rs_profile_row){context, stack, 0, 0});
}

void rs_row_table_seal(struct rs_row_table *table)
{
    rs_index_free(&table->context_index);
    rs_index_free(&table->row_index);
    rs_vector_free(&table->first_rows);
}

void rs_row_table_free(struct rs_row_table *table)
{
    rs_row_table_seal(table);
    rs_vector_free(&table->contexts);
    rs_vector_free(&table->rows);
}
