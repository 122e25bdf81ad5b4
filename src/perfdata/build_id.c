/* SPDX-License-Identifier: MIT */
#include "perfdata/build_id.h"

#include <limits.h>

/* The byte after the id's 20 holds its size. */
#define MISC_HAS_SIZE (1u << 15)
#define ID_FIELD_SIZE 24
#define FIXED_SIZE (sizeof(struct perf_event_header) + sizeof(int32_t) + ID_FIELD_SIZE)

bool rs_build_id_read(struct rs_cursor *cursor, struct rs_header_build_id *build_id)
{
    rs_cursor_u32(cursor);
    uint16_t misc = rs_cursor_u16(cursor), size = rs_cursor_u16(cursor);
    if (size <= FIXED_SIZE)
        return false;
    struct rs_cursor entry = rs_cursor_slice(cursor, size - sizeof(struct perf_event_header));
    int32_t pid = (int32_t)rs_cursor_u32(&entry);
    const uint8_t *bytes = rs_cursor_bytes(&entry, ID_FIELD_SIZE);
    const char *path = rs_cursor_string(&entry);
    if (!bytes || entry.failed)
        return false;

    *build_id = (struct rs_header_build_id){
        .path = path,
        .pid = pid,
        .cpumode = misc & PERF_RECORD_MISC_CPUMODE_MASK,
        .exact_size = misc & MISC_HAS_SIZE,
        .size = misc & MISC_HAS_SIZE ? RS_MIN(bytes[RS_BUILD_ID_ROOM], RS_BUILD_ID_ROOM) : RS_BUILD_ID_ROOM,
    };
    memcpy(build_id->bytes, bytes, build_id->size);
    return true;
}

void rs_build_id_write(struct rs_buffer *out, const struct rs_header_build_id *build_id)
{
    size_t length = strnlen(build_id->path, PATH_MAX - 1), size = rs_align_up(FIXED_SIZE + length + 1, 8);
    uint8_t bytes[ID_FIELD_SIZE] = {0};
    memcpy(bytes, build_id->bytes, build_id->size);
    bytes[RS_BUILD_ID_ROOM] = build_id->exact_size ? build_id->size : 0;

    rs_buffer_u32(out, RS_FILE_RECORD_BUILD_ID);
    rs_buffer_u16(out, build_id->cpumode | (build_id->exact_size ? MISC_HAS_SIZE : 0));
    rs_buffer_u16(out, (uint16_t)size);
    rs_buffer_u32(out, (uint32_t)build_id->pid);
    rs_buffer_add(out, bytes, sizeof bytes);
    rs_buffer_add(out, build_id->path, length);
    rs_buffer_fill(out, 0, size - FIXED_SIZE - length);
}
