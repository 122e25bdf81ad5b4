/* SPDX-License-Identifier: MIT */
#include "base/string_table.h"

#include "base/hash.h"

static uint32_t find(const struct rs_string_table *table, const char *text, size_t length, uint64_t hash)
{
    struct rs_probe probe = rs_index_probe(&table->index, hash);
    for (uint32_t id; (id = rs_index_next(&table->index, &probe)) != RS_NONE;) {
        const char *known = table->strings.items[id];
        if (strnlen(known, length + 1) == length && memcmp(known, text, length) == 0)
            return id;
    }
    return RS_NONE;
}

uint32_t rs_string_table_find(const struct rs_string_table *table, const char *text, size_t length)
{
    return find(table, text, length, rs_hash_bytes(text, length, 0));
}

uint32_t rs_string_table_id(struct rs_string_table *table, const char *text, size_t length)
{
    uint64_t hash = rs_hash_bytes(text, length, 0);
    uint32_t id = find(table, text, length, hash);
    if (id != RS_NONE)
        return id;
    const char *copy = rs_arena_string(&table->arena, text, length);
    return copy ? rs_index_append(&table->index, hash, &table->strings, copy) : RS_NONE;
}

const char *rs_string_table_intern(struct rs_string_table *table, const char *text)
{
    uint32_t id = rs_string_table_id(table, text, strlen(text));
    return id == RS_NONE ? NULL : table->strings.items[id];
}

void rs_string_table_free(struct rs_string_table *table)
{
    rs_vector_free(&table->strings);
    rs_index_free(&table->index);
    rs_arena_free(&table->arena);
}
