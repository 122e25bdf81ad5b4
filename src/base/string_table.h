/* SPDX-License-Identifier: MIT */
/* Interned strings: equal text gets the same id and pointer. All zeroes is empty. One thread at a time. */
#ifndef RS_BASE_STRING_TABLE_H
#define RS_BASE_STRING_TABLE_H

#include "base/arena.h"
#include "base/index.h"
#include "base/vector.h"

struct rs_string_table {
    RS_VECTOR(const char *) strings; /* by id, in order of arrival; the text lives as long as the table */
    struct rs_index index;
    struct rs_arena arena;
};

/* The id of the first `length` bytes of `text`, which hold no NUL. RS_NONE when out of memory. */
uint32_t rs_string_table_id(struct rs_string_table *table, const char *text, size_t length);
/* The same without adding it: RS_NONE when absent. Many threads may look up while none adds. */
uint32_t rs_string_table_find(const struct rs_string_table *table, const char *text, size_t length);
/* The table's copy of a C string. NULL when out of memory. */
const char *rs_string_table_intern(struct rs_string_table *table, const char *text);
void rs_string_table_free(struct rs_string_table *table);

#endif
