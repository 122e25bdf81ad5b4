/* SPDX-License-Identifier: MIT */
/*
 * A column of a row group is one page, after its dictionary if it has one. Packed numbers are whole bytes wide: zstd
 * then finds the callers that stacks share, which odd widths would hide from it. The numbers of Thrift fields are those
 * of the format's parquet.thrift.
 */
#include "output/export/fleet/parquet.h"

#include <endian.h>
#include <zstd.h>

#include "base/map.h"
#include "output/export/fleet/thrift.h"

#define MAGIC "PAR1"

// clang-format off
enum physical_type { INT32 = 1, INT64 = 2, BYTE_ARRAY = 6 };
enum repetition { REQUIRED = 0, REPEATED = 2 };
enum converted_type { AS_UTF8 = 0, AS_MAP = 1, AS_LIST = 3, AS_TIMESTAMP_MICROS = 10 };
enum logical_type { STRING = 1, MAP = 2, LIST = 3, TIMESTAMP = 8 };
enum encoding { PLAIN = 0, RLE = 3, DELTA_BINARY_PACKED = 5, RLE_DICTIONARY = 8 };
enum page_type { DATA_PAGE = 0, DICTIONARY_PAGE = 2 };
// clang-format on

enum {
    CODEC_ZSTD = 6,
    MICROS = 2,
    TYPE_DEFINED_ORDER = 1,
    DELTA_BLOCK = 128,
    SMALL_PAGE = 256 * 1024,
};

/* A column of the row group at hand. */
struct chunk {
    uint64_t start, data_start, plain_size;
    size_t values;
    enum encoding encoding;
    const void *least, *most; /* NULL for no statistics */
    size_t least_size, most_size;
};

struct rs_parquet {
    struct rs_sink *sink;
    const struct rs_parquet_schema *schema;
    const struct rs_string_table *texts;
    ZSTD_CCtx *zstd;
    uint64_t offset, rows, group_plain_size;
    size_t field, columns, groups;
    bool has_keys; /* of the map at hand */
    struct rs_buffer page, packed, header;
    struct rs_buffer chunks, row_groups; /* their metadata */
    RS_VECTOR(uint32_t) indexes;         /* into the dictionary, by value */
    RS_VECTOR(uint32_t) index_of_text;   /* plus one */
};

static void fail(struct rs_parquet *self)
{
    self->sink->buffer.failed = true;
}

static void emit(struct rs_parquet *self, const struct rs_buffer *bytes)
{
    if (bytes->failed)
        fail(self);
    else
        rs_sink_write(self->sink, bytes->data, bytes->size);
    self->offset += bytes->size;
}

struct rs_parquet *rs_parquet_new(struct rs_sink *sink, const struct rs_parquet_schema *schema,
                                  const struct rs_string_table *texts)
{
    struct rs_parquet *self = malloc(sizeof *self);
    ZSTD_CCtx *zstd = self ? ZSTD_createCCtx() : NULL;
    if (!zstd) {
        free(self);
        return NULL;
    }
    *self = (struct rs_parquet){sink, schema, texts, zstd, strlen(MAGIC)};
    rs_buffer_text(&sink->buffer, MAGIC);
    return self;
}

static void put_little_endian(struct rs_buffer *out, uint64_t value, size_t size)
{
    char *room = rs_buffer_room(out, sizeof value);
    if (room) {
        value = htole64(value);
        memcpy(room, &value, sizeof value);
        out->size += size;
    }
}

static size_t bytes_for(uint64_t value)
{
    return value ? (size_t)(71 - __builtin_clzll(value)) / 8 : 0;
}

static void write_page(struct rs_parquet *self, struct chunk *chunk, enum page_type type, size_t values)
{
    size_t size = self->page.size, bound = ZSTD_compressBound(size);
    self->packed.size = self->header.size = self->page.size = 0;
    char *room = self->page.failed || bound > INT32_MAX ? NULL : rs_buffer_room(&self->packed, bound);
    /* Small files are kept by the million, and are worth a deeper search. */
    size_t packed =
        room ? ZSTD_compressCCtx(self->zstd, room, bound, self->page.data, size, size < SMALL_PAGE ? 6 : 1) : 0;
    if (!room || ZSTD_isError(packed)) {
        fail(self);
        return;
    }
    self->packed.size = packed;

    struct rs_thrift header = {&self->header};
    rs_thrift_i32(&header, 1, type);
    rs_thrift_i32(&header, 2, size);
    rs_thrift_i32(&header, 3, packed);
    rs_thrift_begin(&header, type == DATA_PAGE ? 5 : 7);
    rs_thrift_i32(&header, 1, values);
    rs_thrift_i32(&header, 2, type == DATA_PAGE ? chunk->encoding : PLAIN);
    if (type == DATA_PAGE) {
        rs_thrift_i32(&header, 3, RLE); /* of definition levels */
        rs_thrift_i32(&header, 4, RLE); /* of repetition levels */
        chunk->data_start = self->offset;
    }
    rs_thrift_end(&header);
    rs_thrift_end(&header);
    chunk->plain_size += self->header.size + size;
    emit(self, &self->header);
    emit(self, &self->packed);
}

static enum physical_type physical_type_of(enum rs_parquet_type type)
{
    return type == RS_PARQUET_INT32 ? INT32 : type == RS_PARQUET_INT64 || type == RS_PARQUET_TIME ? INT64 : BYTE_ARRAY;
}

static bool is_nested(const struct rs_parquet_field *field)
{
    return field->type == RS_PARQUET_LIST || field->type == RS_PARQUET_MAP;
}

static void put_path(struct rs_thrift *thrift, const struct rs_parquet_field *field, bool has_keys)
{
    rs_thrift_list(thrift, 3, RS_THRIFT_BINARY, is_nested(field) ? 3 : 1);
    rs_thrift_text(thrift, RS_THRIFT_ITEM, field->name);
    if (!is_nested(field))
        return;
    bool is_list = field->type == RS_PARQUET_LIST;
    rs_thrift_text(thrift, RS_THRIFT_ITEM, is_list ? "list" : "key_value");
    rs_thrift_text(thrift, RS_THRIFT_ITEM, is_list ? "element" : has_keys ? "value" : "key");
}

/* Writes the data page, notes the ColumnChunk, and goes on to the next column. */
static void end_chunk(struct rs_parquet *self, struct chunk *chunk)
{
    const struct rs_parquet_field *field = &self->schema->fields[self->field];
    bool has_dictionary = chunk->encoding == RLE_DICTIONARY;
    write_page(self, chunk, DATA_PAGE, chunk->values);

    struct rs_thrift thrift = {&self->chunks};
    rs_thrift_i64(&thrift, 2, 0); /* file_offset, which is required and out of use */
    rs_thrift_begin(&thrift, 3);
    rs_thrift_i32(&thrift, 1, physical_type_of(field->type));
    rs_thrift_list(&thrift, 2, RS_THRIFT_I32, 2 + has_dictionary);
    rs_thrift_i32(&thrift, RS_THRIFT_ITEM, chunk->encoding);
    rs_thrift_i32(&thrift, RS_THRIFT_ITEM, RLE);
    if (has_dictionary)
        rs_thrift_i32(&thrift, RS_THRIFT_ITEM, PLAIN);
    put_path(&thrift, field, self->has_keys);
    rs_thrift_i32(&thrift, 4, CODEC_ZSTD);
    rs_thrift_i64(&thrift, 5, chunk->values);
    rs_thrift_i64(&thrift, 6, chunk->plain_size);
    rs_thrift_i64(&thrift, 7, self->offset - chunk->start);
    rs_thrift_i64(&thrift, 9, chunk->data_start);
    if (has_dictionary)
        rs_thrift_i64(&thrift, 11, chunk->start);
    if (chunk->least) {
        rs_thrift_begin(&thrift, 12);
        rs_thrift_i64(&thrift, 3, 0); /* null_count */
        rs_thrift_binary(&thrift, 5, chunk->most, chunk->most_size);
        rs_thrift_binary(&thrift, 6, chunk->least, chunk->least_size);
        rs_thrift_end(&thrift);
    }
    rs_thrift_end(&thrift);
    rs_thrift_end(&thrift);

    self->group_plain_size += chunk->plain_size;
    self->columns++;
    self->has_keys = field->type == RS_PARQUET_MAP && !self->has_keys;
    self->field += !self->has_keys;
}

static void put_run(struct rs_buffer *out, size_t count, char value)
{
    if (!count)
        return;
    rs_buffer_uleb128(out, count << 1);
    rs_buffer_char(out, value);
}

static void put_indexes(struct rs_buffer *out, const uint32_t *indexes, size_t count, size_t distinct)
{
    size_t width = distinct > 1 ? bytes_for(distinct - 1) : 1, padded = rs_align_up(count, 8);
    rs_buffer_char(out, (char)(8 * width));
    if (distinct <= 1) {
        put_run(out, count, 0);
        return;
    }
    rs_buffer_uleb128(out, padded / 8 << 1 | 1);
    char *at = rs_buffer_room(out, count * width + sizeof *indexes);
    if (!at)
        return;
    for (size_t i = 0; i < count; i++, at += width)
        memcpy(at, &(uint32_t){htole32(indexes[i])}, sizeof *indexes);
    out->size += count * width;
    rs_buffer_fill(out, 0, (padded - count) * width);
}

static void put_deltas(struct rs_buffer *out, const int64_t *values, size_t count)
{
    enum {
        MINIBLOCKS = 4,
        MINIBLOCK = DELTA_BLOCK / MINIBLOCKS
    };
    rs_buffer_uleb128(out, DELTA_BLOCK);
    rs_buffer_uleb128(out, MINIBLOCKS);
    rs_buffer_uleb128(out, count);
    rs_put_zigzag(out, values[0]);
    for (size_t first = 1; first < count; first += DELTA_BLOCK) {
        size_t used = RS_MIN(count - first, DELTA_BLOCK);
        uint64_t deltas[DELTA_BLOCK] = {0}, bits[MINIBLOCKS] = {0};
        int64_t least = INT64_MAX;
        for (size_t i = 0; i < used; i++) {
            deltas[i] = (uint64_t)values[first + i] - (uint64_t)values[first + i - 1];
            least = RS_MIN(least, (int64_t)deltas[i]);
        }
        for (size_t i = 0; i < used; i++)
            bits[i / MINIBLOCK] |= deltas[i] -= (uint64_t)least;
        rs_put_zigzag(out, least);
        for (size_t i = 0; i < MINIBLOCKS; i++)
            rs_buffer_char(out, (char)(8 * bytes_for(bits[i])));
        for (size_t i = 0; i < DELTA_BLOCK; i++)
            put_little_endian(out, deltas[i], bytes_for(bits[i / MINIBLOCK]));
    }
}

/* Leaves the dictionary in the page, and gives its length; or 0 when most values differ. */
static size_t index_numbers(struct rs_parquet *self, const int64_t *values, size_t count, size_t size)
{
    struct rs_map seen = {0};
    struct rs_map_entry *entry = NULL;
    bool ok = rs_vector_reserve(&self->indexes, count);
    for (size_t i = 0; ok && i < count && seen.count <= count / 2; i++) {
        if (!entry || entry->key != (uint64_t)values[i])
            entry = rs_map_insert(&seen, (uint64_t)values[i]);
        if (!(ok = entry != NULL))
            break;
        if (!entry->value) {
            entry->value = self->page.size / size + 1;
            put_little_endian(&self->page, entry->key, size);
        }
        self->indexes.items[i] = (uint32_t)entry->value - 1;
    }
    if (!ok)
        fail(self);
    if (!ok || seen.count > count / 2)
        self->page.size = 0;
    rs_map_free(&seen);
    return self->page.size / size;
}

void rs_parquet_numbers(struct rs_parquet *self, const int64_t *values, size_t rows)
{
    enum rs_parquet_type type = self->schema->fields[self->field].type;
    size_t size = type == RS_PARQUET_INT32 ? 4 : 8;
    int64_t least = INT64_MAX, most = INT64_MIN;
    for (size_t i = 0; i < rows; i++) {
        least = RS_MIN(least, values[i]);
        most = RS_MAX(most, values[i]);
    }
    const uint64_t bounds[] = {htole64((uint64_t)least), htole64((uint64_t)most)};
    struct chunk chunk = {self->offset, .values = rows, PLAIN, &bounds[0], &bounds[1], size, size};
    size_t distinct = type == RS_PARQUET_TIME ? 0 : index_numbers(self, values, rows, size);
    if (distinct) {
        chunk.encoding = RLE_DICTIONARY;
        write_page(self, &chunk, DICTIONARY_PAGE, distinct);
        put_indexes(&self->page, self->indexes.items, rows, distinct);
    } else if (type == RS_PARQUET_TIME) {
        chunk.encoding = DELTA_BINARY_PACKED;
        put_deltas(&self->page, values, rows);
    } else {
        for (size_t i = 0; i < rows; i++)
            put_little_endian(&self->page, (uint64_t)values[i], size);
    }
    end_chunk(self, &chunk);
}

/* Writes the dictionary, unless it is empty, and gives its length. */
static size_t index_texts(struct rs_parquet *self, struct chunk *chunk, const uint32_t *ids, size_t count)
{
    size_t known = self->texts->strings.count, distinct = 0;
    if (!count)
        return 0;
    if (!rs_vector_reserve(&self->indexes, count) || !rs_vector_reserve(&self->index_of_text, known)) {
        fail(self);
        return 0;
    }
    uint32_t *index_of = memset(self->index_of_text.items, 0, known * sizeof *index_of);
    for (size_t i = 0; i < count; i++) {
        if (RS_UNLIKELY(!index_of[ids[i]])) {
            const char *text = self->texts->strings.items[ids[i]];
            size_t size = strlen(text);
            index_of[ids[i]] = (uint32_t)++distinct;
            put_little_endian(&self->page, size, 4);
            rs_buffer_add(&self->page, text, size);
            if (!chunk->least || strcmp(text, chunk->least) < 0)
                chunk->least = text, chunk->least_size = size;
            if (!chunk->most || strcmp(text, chunk->most) > 0)
                chunk->most = text, chunk->most_size = size;
        }
        self->indexes.items[i] = index_of[ids[i]] - 1;
    }
    chunk->encoding = RLE_DICTIONARY;
    write_page(self, chunk, DICTIONARY_PAGE, distinct);
    return distinct;
}

void rs_parquet_texts(struct rs_parquet *self, const uint32_t *ids, size_t rows)
{
    struct chunk chunk = {self->offset, .values = rows};
    size_t distinct = index_texts(self, &chunk, ids, rows);
    put_indexes(&self->page, self->indexes.items, rows, distinct);
    end_chunk(self, &chunk);
}

/* An item's repetition level is 0 if it starts a row. An empty list takes one place, whose definition level is 0. */
static void put_levels(struct rs_buffer *out, const uint32_t *lengths, size_t rows, bool of_definition)
{
    size_t start = out->size, run = 0;
    bool level = false;
    put_little_endian(out, 0, 4);
    for (size_t row = 0; row < rows; row++) {
        const bool levels[] = {of_definition && lengths[row], true};
        const size_t counts[] = {1, lengths[row] ? lengths[row] - 1 : 0};
        for (size_t i = 0; i < 2 && counts[i]; run += counts[i++]) {
            if (levels[i] != level) {
                put_run(out, run, (char)level);
                run = 0;
                level = levels[i];
            }
        }
    }
    put_run(out, run, (char)level);
    if (!out->failed)
        memcpy(out->data + start, &(uint32_t){htole32((uint32_t)(out->size - start - 4))}, 4);
}

void rs_parquet_lists(struct rs_parquet *self, const uint32_t *ids, const uint32_t *lengths, size_t rows)
{
    struct chunk chunk = {self->offset};
    size_t count = 0;
    for (size_t row = 0; row < rows; row++) {
        count += lengths[row];
        chunk.values += RS_MAX(lengths[row], 1);
    }
    size_t distinct = index_texts(self, &chunk, ids, count);
    chunk.least = NULL;
    put_levels(&self->page, lengths, rows, false);
    put_levels(&self->page, lengths, rows, true);
    if (distinct)
        put_indexes(&self->page, self->indexes.items, count, distinct);
    end_chunk(self, &chunk);
}

void rs_parquet_end_group(struct rs_parquet *self, size_t rows)
{
    struct rs_thrift thrift = {&self->row_groups};
    rs_thrift_list(&thrift, 1, RS_THRIFT_STRUCT, self->columns);
    rs_buffer_add(&self->row_groups, self->chunks.data, self->chunks.size);
    rs_thrift_i64(&thrift, 2, self->group_plain_size);
    rs_thrift_i64(&thrift, 3, rows);
    rs_thrift_end(&thrift);
    self->row_groups.failed |= self->chunks.failed;
    self->rows += rows;
    self->groups++;
    self->group_plain_size = self->chunks.size = self->columns = self->field = 0;
}

static void put_leaf(struct rs_thrift *thrift, const char *name, enum rs_parquet_type type)
{
    rs_thrift_begin(thrift, RS_THRIFT_ITEM);
    rs_thrift_i32(thrift, 1, physical_type_of(type));
    rs_thrift_i32(thrift, 3, REQUIRED);
    rs_thrift_text(thrift, 4, name);
    if (type == RS_PARQUET_TEXT) {
        rs_thrift_i32(thrift, 6, AS_UTF8);
        rs_thrift_choice(thrift, 10, STRING);
    } else if (type == RS_PARQUET_TIME) {
        rs_thrift_i32(thrift, 6, AS_TIMESTAMP_MICROS);
        rs_thrift_begin(thrift, 10);
        rs_thrift_begin(thrift, TIMESTAMP);
        rs_thrift_field(thrift, 1, RS_THRIFT_TRUE); /* isAdjustedToUTC */
        rs_thrift_choice(thrift, 2, MICROS);
        rs_thrift_end(thrift);
        rs_thrift_end(thrift);
    }
    rs_thrift_end(thrift);
}

/* Leaves the element open. */
static void begin_group(struct rs_thrift *thrift, const char *name, enum repetition repetition, size_t children)
{
    rs_thrift_begin(thrift, RS_THRIFT_ITEM);
    rs_thrift_i32(thrift, 3, repetition);
    rs_thrift_text(thrift, 4, name);
    rs_thrift_i32(thrift, 5, children);
}

static void put_nested(struct rs_thrift *thrift, const struct rs_parquet_field *field)
{
    bool is_list = field->type == RS_PARQUET_LIST;
    begin_group(thrift, field->name, REQUIRED, 1);
    rs_thrift_i32(thrift, 6, is_list ? AS_LIST : AS_MAP);
    rs_thrift_choice(thrift, 10, is_list ? LIST : MAP);
    rs_thrift_end(thrift);
    begin_group(thrift, is_list ? "list" : "key_value", REPEATED, is_list ? 1 : 2);
    rs_thrift_end(thrift);
    put_leaf(thrift, is_list ? "element" : "key", RS_PARQUET_TEXT);
    if (!is_list)
        put_leaf(thrift, "value", RS_PARQUET_TEXT);
}

/* Gives the number of leaves. */
static size_t put_schema(struct rs_thrift *thrift, const struct rs_parquet_schema *schema)
{
    size_t leaves = 0, groups = 1;
    for (size_t i = 0; i < schema->count; i++) {
        leaves += schema->fields[i].type == RS_PARQUET_MAP ? 2 : 1;
        groups += is_nested(&schema->fields[i]) ? 2 : 0;
    }
    rs_thrift_list(thrift, 2, RS_THRIFT_STRUCT, groups + leaves);
    begin_group(thrift, "schema", REQUIRED, schema->count);
    rs_thrift_end(thrift);
    for (size_t i = 0; i < schema->count; i++) {
        if (is_nested(&schema->fields[i]))
            put_nested(thrift, &schema->fields[i]);
        else
            put_leaf(thrift, schema->fields[i].name, schema->fields[i].type);
    }
    return leaves;
}

void rs_parquet_finish(struct rs_parquet *self)
{
    struct rs_buffer *footer = &self->page;
    struct rs_thrift thrift = {footer};
    rs_thrift_i32(&thrift, 1, 1); /* version */
    size_t leaves = put_schema(&thrift, self->schema);
    rs_thrift_i64(&thrift, 3, self->rows);
    rs_thrift_list(&thrift, 4, RS_THRIFT_STRUCT, self->groups);
    rs_buffer_add(footer, self->row_groups.data, self->row_groups.size);
    rs_thrift_list(&thrift, 5, RS_THRIFT_STRUCT, 1);
    rs_thrift_begin(&thrift, RS_THRIFT_ITEM);
    rs_thrift_text(&thrift, 1, self->schema->key);
    rs_thrift_text(&thrift, 2, self->schema->value);
    rs_thrift_end(&thrift);
    rs_thrift_text(&thrift, 6, "ringside version " RS_VERSION);
    /* Without the columns' orders, readers ignore the statistics. */
    rs_thrift_list(&thrift, 7, RS_THRIFT_STRUCT, leaves);
    for (size_t i = 0; i < leaves; i++)
        rs_thrift_choice(&thrift, RS_THRIFT_ITEM, TYPE_DEFINED_ORDER);
    rs_thrift_end(&thrift);
    put_little_endian(footer, footer->size, 4);
    rs_buffer_text(footer, MAGIC);
    footer->failed |= self->row_groups.failed;
    emit(self, footer);

    struct rs_buffer *buffers[] = {&self->page, &self->packed, &self->header, &self->chunks, &self->row_groups};
    for (size_t i = 0; i < RS_COUNT_OF(buffers); i++)
        rs_buffer_free(buffers[i]);
    rs_vector_free(&self->indexes);
    rs_vector_free(&self->index_of_text);
    ZSTD_freeCCtx(self->zstd);
    free(self);
}
