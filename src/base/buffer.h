/* SPDX-License-Identifier: MIT */
/*
 * Builds bytes or text in memory. Running out of memory drops the addition and sets `failed` for good, so a writer
 * adds a whole structure and checks once. All zeroes is empty. One thread at a time.
 */
#ifndef RS_BASE_BUFFER_H
#define RS_BASE_BUFFER_H

#include <stdarg.h>
#include <string.h>

#include "base/util.h"

struct rs_buffer {
    char *data;
    size_t size, capacity;
    bool failed;
};

bool rs_buffer_grow(struct rs_buffer *buffer, size_t extra);

/* Room for `extra` bytes at the end, or NULL. The caller adds what it used to `size`. */
static inline char *rs_buffer_room(struct rs_buffer *buffer, size_t extra)
{
    if (RS_UNLIKELY(buffer->capacity - buffer->size <= extra) && !rs_buffer_grow(buffer, extra))
        return NULL;
    return buffer->data + buffer->size;
}

static inline void rs_buffer_add(struct rs_buffer *buffer, const void *data, size_t size)
{
    char *room = rs_buffer_room(buffer, size);
    if (room && size) {
        memcpy(room, data, size);
        buffer->size += size;
    }
}

static inline void rs_buffer_fill(struct rs_buffer *buffer, char byte, size_t count)
{
    char *room = rs_buffer_room(buffer, count);
    if (room) {
        memset(room, byte, count);
        buffer->size += count;
    }
}

static inline void rs_buffer_char(struct rs_buffer *buffer, char byte)
{
    rs_buffer_add(buffer, &byte, 1);
}

/* Adds text without its NUL. */
static inline void rs_buffer_text(struct rs_buffer *buffer, const char *text)
{
    rs_buffer_add(buffer, text, strlen(text));
}

/* Binary numbers, in this machine's byte order. */
static inline void rs_buffer_u16(struct rs_buffer *buffer, uint16_t value)
{
    rs_buffer_add(buffer, &value, sizeof value);
}

static inline void rs_buffer_u32(struct rs_buffer *buffer, uint32_t value)
{
    rs_buffer_add(buffer, &value, sizeof value);
}

static inline void rs_buffer_u64(struct rs_buffer *buffer, uint64_t value)
{
    rs_buffer_add(buffer, &value, sizeof value);
}

static inline void rs_buffer_uleb128(struct rs_buffer *buffer, uint64_t value)
{
    char *room = rs_buffer_room(buffer, 10), *at = room;
    if (!room)
        return;
    for (; value >= 0x80; value >>= 7)
        *at++ = (char)(value | 0x80);
    *at++ = (char)value;
    buffer->size += (size_t)(at - room);
}

void rs_buffer_printf(struct rs_buffer *buffer, const char *format, ...) RS_PRINTF(2, 3);
void rs_buffer_vprintf(struct rs_buffer *buffer, const char *format, va_list arguments) RS_PRINTF(2, 0);

/* The contents as a C string, valid until the next addition. */
const char *rs_buffer_string(struct rs_buffer *buffer);
void rs_buffer_free(struct rs_buffer *buffer);

#endif
