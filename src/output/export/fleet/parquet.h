/* SPDX-License-Identifier: MIT */
/*
 * Writes a Parquet file whose values are never null, a row group at a time: give each column its values, in order, and
 * end the group. A failure stays in the sink. One thread at a time.
 */
#ifndef RS_OUTPUT_EXPORT_FLEET_PARQUET_H
#define RS_OUTPUT_EXPORT_FLEET_PARQUET_H

#include "base/string_table.h"
#include "output/common/sink.h"

enum rs_parquet_type {
    RS_PARQUET_INT32,
    RS_PARQUET_INT64,
    RS_PARQUET_TIME, /* microseconds since 1970, in UTC */
    RS_PARQUET_TEXT,
    RS_PARQUET_LIST, /* of texts */
    RS_PARQUET_MAP,  /* from text to text; it is given as two lists, the keys and then the values */
};

struct rs_parquet_field {
    const char *name;
    enum rs_parquet_type type;
};

/* Borrowed until the writer is finished. */
struct rs_parquet_schema {
    const struct rs_parquet_field *fields;
    size_t count;
    const char *key, *value; /* the file's metadata */
};

struct rs_parquet;

/* Texts are given as ids in `texts`, which are UTF-8. Borrows its arguments. NULL when out of memory. */
struct rs_parquet *rs_parquet_new(struct rs_sink *sink, const struct rs_parquet_schema *schema,
                                  const struct rs_string_table *texts);

/* A group has at least one row, and a column at most some millions of values. */
void rs_parquet_numbers(struct rs_parquet *self, const int64_t *values, size_t rows);
void rs_parquet_texts(struct rs_parquet *self, const uint32_t *ids, size_t rows);
/* `ids` holds each row's list in turn. */
void rs_parquet_lists(struct rs_parquet *self, const uint32_t *ids, const uint32_t *lengths, size_t rows);
void rs_parquet_end_group(struct rs_parquet *self, size_t rows);

/* Writes the footer, and frees the writer. It leaves the sink open. */
void rs_parquet_finish(struct rs_parquet *self);

#endif
