/* SPDX-License-Identifier: MIT */
/* As much of Thrift's compact protocol as Parquet's metadata needs. One thread at a time. */
#ifndef RS_OUTPUT_EXPORT_FLEET_THRIFT_H
#define RS_OUTPUT_EXPORT_FLEET_THRIFT_H

#include "base/buffer.h"

enum rs_thrift_type {
    RS_THRIFT_TRUE = 1,
    RS_THRIFT_FALSE = 2,
    RS_THRIFT_I32 = 5,
    RS_THRIFT_I64 = 6,
    RS_THRIFT_BINARY = 8,
    RS_THRIFT_LIST = 9,
    RS_THRIFT_STRUCT = 12,
};

/* The field number of a list's item, which has no header. */
#define RS_THRIFT_ITEM 0

/* Set `out` and zero the rest, to be within the outermost struct. Fields come in rising order, at most 15 apart. */
struct rs_thrift {
    struct rs_buffer *out;
    unsigned depth;
    unsigned last_field[8];
};

static inline void rs_put_zigzag(struct rs_buffer *out, int64_t value)
{
    rs_buffer_uleb128(out, (uint64_t)value << 1 ^ (value < 0 ? UINT64_MAX : 0));
}

/* This is all of a bool. */
static inline void rs_thrift_field(struct rs_thrift *thrift, unsigned field, enum rs_thrift_type type)
{
    if (field == RS_THRIFT_ITEM)
        return;
    rs_buffer_char(thrift->out, (char)((field - thrift->last_field[thrift->depth]) << 4 | type));
    thrift->last_field[thrift->depth] = field;
}

static inline void rs_thrift_i32(struct rs_thrift *thrift, unsigned field, size_t value)
{
    rs_thrift_field(thrift, field, RS_THRIFT_I32);
    rs_put_zigzag(thrift->out, (int32_t)value);
}

static inline void rs_thrift_i64(struct rs_thrift *thrift, unsigned field, uint64_t value)
{
    rs_thrift_field(thrift, field, RS_THRIFT_I64);
    rs_put_zigzag(thrift->out, (int64_t)value);
}

static inline void rs_thrift_binary(struct rs_thrift *thrift, unsigned field, const void *data, size_t size)
{
    rs_thrift_field(thrift, field, RS_THRIFT_BINARY);
    rs_buffer_uleb128(thrift->out, size);
    rs_buffer_add(thrift->out, data, size);
}

static inline void rs_thrift_text(struct rs_thrift *thrift, unsigned field, const char *text)
{
    rs_thrift_binary(thrift, field, text, strlen(text));
}

/* The items follow, and nothing ends them. */
static inline void rs_thrift_list(struct rs_thrift *thrift, unsigned field, enum rs_thrift_type type, size_t count)
{
    rs_thrift_field(thrift, field, RS_THRIFT_LIST);
    rs_buffer_char(thrift->out, (char)(RS_MIN(count, 15) << 4 | type));
    if (count >= 15)
        rs_buffer_uleb128(thrift->out, count);
}

static inline void rs_thrift_begin(struct rs_thrift *thrift, unsigned field)
{
    rs_thrift_field(thrift, field, RS_THRIFT_STRUCT);
    thrift->last_field[++thrift->depth] = 0;
}

/* Ends a struct, the outermost too. */
static inline void rs_thrift_end(struct rs_thrift *thrift)
{
    rs_buffer_char(thrift->out, 0);
    thrift->depth -= thrift->depth != 0;
}

/* A union, set to a member that is an empty struct. */
static inline void rs_thrift_choice(struct rs_thrift *thrift, unsigned field, unsigned member)
{
    rs_thrift_begin(thrift, field);
    rs_thrift_begin(thrift, member);
    rs_thrift_end(thrift);
    rs_thrift_end(thrift);
}

#endif
