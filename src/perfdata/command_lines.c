/* SPDX-License-Identifier: MIT */
#include "perfdata/command_lines.h"

#include <endian.h>

#include "base/cursor.h"

#define TAG "CMDLINE"
#define VERSION 1

void rs_command_line_write(struct rs_buffer *section, const struct rs_command_line *line)
{
    rs_buffer_u32(section, htole32(line->pid));
    rs_buffer_u32(section, htole32(line->size));
    rs_buffer_u64(section, htole64(line->since));
    rs_buffer_u64(section, htole64(line->until));
    rs_buffer_add(section, line->words, line->size);
}

int rs_command_lines_store(struct rs_header *header, const struct rs_buffer *section, struct rs_error *error)
{
    if (section->failed)
        return rs_fail_memory(error);
    return section->size ? rs_header_set_section(header, TAG, VERSION, section->data, section->size, error) : 0;
}

static int compare_lines(const void *a, const void *b)
{
    const struct rs_command_line *first = a, *second = b;
    return first->pid != second->pid ? RS_COMPARE(first->pid, second->pid) : RS_COMPARE(first->since, second->since);
}

bool rs_command_lines_read(const struct rs_header *header, rs_command_line_vector *lines)
{
    const struct rs_header_section *section = rs_header_section(header, TAG);
    if (!section || section->version != VERSION)
        return true;
    struct rs_cursor cursor = rs_cursor_over(section->contents.data, section->contents.size, BYTE_ORDER == BIG_ENDIAN);
    while (rs_cursor_left(&cursor)) {
        struct rs_command_line line = {rs_cursor_u32(&cursor)};
        line.size = rs_cursor_u32(&cursor);
        line.since = rs_cursor_u64(&cursor);
        line.until = rs_cursor_u64(&cursor);
        line.words = rs_cursor_bytes(&cursor, line.size);
        if (cursor.failed || !line.size || line.size > RS_LONGEST_COMMAND_LINE || line.words[line.size - 1])
            break;
        if (!rs_vector_push(lines, line))
            return false;
    }
    rs_vector_sort(lines, compare_lines);
    return true;
}

const struct rs_command_line *rs_command_lines_find(const rs_command_line_vector *lines, uint32_t pid, uint64_t time)
{
    size_t low = 0, high = lines->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (compare_lines(&lines->items[middle], &(struct rs_command_line){pid, time}) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    const struct rs_command_line *line = low ? &lines->items[low - 1] : NULL;
    return line && line->pid == pid && time < line->until ? line : NULL;
}

void rs_command_line_join(struct rs_buffer *out, const struct rs_command_line *line)
{
    for (const char *word = line->words; word < line->words + line->size; word += strlen(word) + 1) {
        if (word != line->words)
            rs_buffer_char(out, ' ');
        rs_buffer_text(out, word);
    }
}
