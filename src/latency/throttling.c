/* SPDX-License-Identifier: MIT */
#include "latency/throttling.h"

#include "base/buffer.h"
#include "base/cursor.h"

#define TAG "QUOTA"
#define VERSION 1

int rs_throttlings_write(struct rs_header *header, const rs_throttlings *all, uint64_t since, struct rs_error *error)
{
    struct rs_buffer out = {0};
    uint64_t last = 0;
    for (size_t i = 0; i < all->count; i++) {
        const struct rs_throttling *one = &all->items[i];
        if (one->until <= since)
            continue;
        rs_buffer_uleb128(&out, one->from - last);
        rs_buffer_uleb128(&out, one->until - one->from);
        rs_buffer_uleb128(&out, one->periods);
        rs_buffer_uleb128(&out, one->time);
        last = one->until;
    }
    int result = out.failed ? rs_fail_memory(error) : 0;
    if (result == 0 && (out.size || rs_header_section(header, TAG)))
        result = rs_header_set_section(header, TAG, VERSION, rs_buffer_string(&out), out.size, error);
    rs_buffer_free(&out);
    return result;
}

bool rs_throttlings_read(const struct rs_header *header, rs_throttlings *all)
{
    const struct rs_header_section *section = rs_header_section(header, TAG);
    if (!section || section->version != VERSION)
        return true;
    struct rs_cursor in = rs_cursor_over(section->contents.data, section->contents.size, false);
    for (uint64_t last = 0; rs_cursor_left(&in);) {
        struct rs_throttling one;
        one.from = last + rs_cursor_uleb128(&in);
        one.until = one.from + rs_cursor_uleb128(&in);
        one.periods = rs_cursor_uleb128(&in);
        one.time = rs_cursor_uleb128(&in);
        if (in.failed || one.from < last || one.until <= one.from)
            break;
        if (!rs_vector_push(all, one))
            return false;
        last = one.until;
    }
    return true;
}
