/* SPDX-License-Identifier: MIT */
/*
 * The one way to parse outside bytes. A read past the end gives zeroes and sets `failed` for good, so a parser reads
 * a whole structure and checks once. The cursor borrows its bytes.
 */
#ifndef RS_BASE_CURSOR_H
#define RS_BASE_CURSOR_H

#include <string.h>

#include "base/util.h"

struct rs_cursor {
    const uint8_t *start, *at, *end;
    bool swap; /* the bytes are in the other byte order */
    bool failed;
};

static inline struct rs_cursor rs_cursor_over(const void *data, size_t size, bool swap)
{
    const uint8_t *start = data ? data : (const void *)"";
    return (struct rs_cursor){start, start, start + (data ? size : 0), swap, false};
}

static inline size_t rs_cursor_left(const struct rs_cursor *cursor)
{
    return (size_t)(cursor->end - cursor->at);
}

static inline size_t rs_cursor_offset(const struct rs_cursor *cursor)
{
    return (size_t)(cursor->at - cursor->start);
}

static inline void rs_cursor_fail(struct rs_cursor *cursor)
{
    cursor->failed = true;
    cursor->end = cursor->at;
}

/* Steps over `size` bytes and returns where they start, or NULL. */
static inline const void *rs_cursor_bytes(struct rs_cursor *cursor, uint64_t size)
{
    if (RS_UNLIKELY(size > rs_cursor_left(cursor))) {
        rs_cursor_fail(cursor);
        return NULL;
    }
    cursor->at += size;
    return cursor->at - size;
}

/* The same for `count` items, where the count is not to be trusted. */
static inline const void *rs_cursor_array(struct rs_cursor *cursor, uint64_t count, size_t item_size)
{
    uint64_t size;
    return rs_cursor_bytes(cursor, __builtin_mul_overflow(count, item_size, &size) ? UINT64_MAX : size);
}

/* Steps over `size` bytes and returns a cursor on just those. */
static inline struct rs_cursor rs_cursor_slice(struct rs_cursor *cursor, uint64_t size)
{
    struct rs_cursor slice = rs_cursor_over(rs_cursor_bytes(cursor, size), (size_t)size, cursor->swap);
    slice.failed = cursor->failed;
    return slice;
}

static inline void rs_cursor_seek(struct rs_cursor *cursor, uint64_t offset)
{
    if (cursor->failed)
        return;
    cursor->at = cursor->start;
    rs_cursor_bytes(cursor, offset);
}

static inline uint8_t rs_cursor_u8(struct rs_cursor *cursor)
{
    const uint8_t *byte = rs_cursor_bytes(cursor, 1);
    return byte ? *byte : 0;
}

#define RS_DEFINE_CURSOR_READ(bits)                                                                                    \
    static inline uint##bits##_t rs_cursor_u##bits(struct rs_cursor *cursor)                                           \
    {                                                                                                                  \
        uint##bits##_t value = 0;                                                                                      \
        const void *bytes = rs_cursor_bytes(cursor, sizeof value);                                                     \
        if (bytes)                                                                                                     \
            memcpy(&value, bytes, sizeof value);                                                                       \
        return cursor->swap ? __builtin_bswap##bits(value) : value;                                                    \
    }
RS_DEFINE_CURSOR_READ(16)
RS_DEFINE_CURSOR_READ(32)
RS_DEFINE_CURSOR_READ(64)
#undef RS_DEFINE_CURSOR_READ

uint64_t rs_cursor_uleb128(struct rs_cursor *cursor);
int64_t rs_cursor_sleb128(struct rs_cursor *cursor);

/* A NUL-terminated string in place; "" on failure. */
const char *rs_cursor_string(struct rs_cursor *cursor);

#endif
