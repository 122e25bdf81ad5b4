/* SPDX-License-Identifier: MIT */
#include "base/buffer.h"

#include <stdio.h>

#include "base/vector.h"

bool rs_buffer_grow(struct rs_buffer *buffer, size_t extra)
{
    /* One spare byte is always kept for rs_buffer_string. */
    if (extra < PTRDIFF_MAX)
        buffer->data = rs_vector_grow(buffer->data, &buffer->capacity, buffer->size, extra + 64, 1);
    bool grown = buffer->capacity - buffer->size > extra;
    buffer->failed |= !grown;
    return grown;
}

void rs_buffer_vprintf(struct rs_buffer *buffer, const char *format, va_list arguments)
{
    for (size_t needed = 0; rs_buffer_room(buffer, needed);) {
        size_t room = buffer->capacity - buffer->size;
        va_list copy;
        va_copy(copy, arguments);
        int length = vsnprintf(buffer->data + buffer->size, room, format, copy);
        va_end(copy);
        if (length < 0) {
            buffer->failed = true;
            return;
        }
        needed = (size_t)length;
        if (needed < room) {
            buffer->size += needed;
            return;
        }
    }
}

void rs_buffer_printf(struct rs_buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    rs_buffer_vprintf(buffer, format, arguments);
    va_end(arguments);
}

const char *rs_buffer_string(struct rs_buffer *buffer)
{
    if (!buffer->data)
        return "";
    buffer->data[buffer->size] = '\0';
    return buffer->data;
}

void rs_buffer_free(struct rs_buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct rs_buffer){0};
}
