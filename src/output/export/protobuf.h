/* SPDX-License-Identifier: MIT */
/* As much of the Protocol Buffers wire format as pprof needs. Any thread, each with its own buffer. */
#ifndef RS_OUTPUT_EXPORT_PROTOBUF_H
#define RS_OUTPUT_EXPORT_PROTOBUF_H

#include "base/buffer.h"

enum {
    RS_PROTO_VARINT = 0,
    RS_PROTO_DELIMITED = 2
};

/* Zero is every field's default, and is left out. */
static inline void rs_proto_number(struct rs_buffer *out, unsigned field, uint64_t value)
{
    if (!value)
        return;
    rs_buffer_uleb128(out, field << 3 | RS_PROTO_VARINT);
    rs_buffer_uleb128(out, value);
}

/* Starts a string, a message or a packed list, whose bytes the caller adds. Gives the mark for rs_proto_end. */
static inline size_t rs_proto_begin(struct rs_buffer *out, unsigned field)
{
    rs_buffer_uleb128(out, field << 3 | RS_PROTO_DELIMITED);
    rs_buffer_char(out, 0);
    return out->size;
}

/* One byte was kept for the length; the contents move when it needs more. */
static inline void rs_proto_end(struct rs_buffer *out, size_t mark)
{
    size_t length = out->size - mark, extra = 0;
    for (size_t rest = length >> 7; rest; rest >>= 7)
        extra++;
    if (!rs_buffer_room(out, extra) || out->failed)
        return;
    memmove(out->data + mark + extra, out->data + mark, length);
    out->size += extra;
    for (size_t i = 0; i <= extra; i++, length >>= 7)
        out->data[mark - 1 + i] = (char)((length & 0x7f) | (i < extra ? 0x80 : 0));
}

#endif
