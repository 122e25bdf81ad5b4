/* SPDX-License-Identifier: MIT */
#include "unwind/code.h"

#include <string.h>

/* Decoders look a little way back, and loops jump back. */
#define LOOK_BEHIND 128

bool rs_code_copy(struct rs_code *code, uint64_t offset, void *bytes, size_t size)
{
    memset(bytes, 0, size);
    if (offset > INT64_MAX)
        return false;
    if (offset < code->window_start || offset + size > code->window_start + code->window_size) {
        code->window_start = offset - RS_MIN(offset, LOOK_BEHIND);
        ssize_t count = code->read(code->file, code->window_start, code->window, sizeof code->window);
        code->window_size = count > 0 ? (size_t)count : 0;
    }
    size_t skipped = (size_t)(offset - code->window_start);
    if (skipped >= code->window_size)
        return false;
    memcpy(bytes, code->window + skipped, RS_MIN(size, code->window_size - skipped));
    return true;
}

bool rs_code_matches(struct rs_code *code, uint64_t offset, const void *bytes, size_t size)
{
    uint8_t found[RS_CODE_MAX_COPY];
    return rs_code_copy(code, offset, found, size) && !memcmp(found, bytes, size);
}
