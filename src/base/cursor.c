/* SPDX-License-Identifier: MIT */
#include "base/cursor.h"

static uint64_t read_leb128(struct rs_cursor *cursor, bool is_signed)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint8_t byte = rs_cursor_u8(cursor);
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte & 0x80)
            continue;
        if (is_signed && (byte & 0x40) && shift + 7 < 64)
            value |= UINT64_MAX << (shift + 7);
        return cursor->failed ? 0 : value;
    }
    rs_cursor_fail(cursor);
    return 0;
}

uint64_t rs_cursor_uleb128(struct rs_cursor *cursor)
{
    return read_leb128(cursor, false);
}

int64_t rs_cursor_sleb128(struct rs_cursor *cursor)
{
    return (int64_t)read_leb128(cursor, true);
}

const char *rs_cursor_string(struct rs_cursor *cursor)
{
    const char *text = rs_cursor_bytes(cursor, strnlen((const char *)cursor->at, rs_cursor_left(cursor)) + 1);
    return text ? text : "";
}
