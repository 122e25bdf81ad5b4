/* SPDX-License-Identifier: MIT */
#include "runtime/cpython/code.h"

#include <stdlib.h>

#include "base/cursor.h"

#define GENERATION_SIZE (16 * RS_MIB)
#define ENTRY_OVERHEAD 64

struct code {
    struct rs_cpython_description_head head;
    uint8_t data[];
};

static size_t size_of(const struct rs_cpython_description_head *head)
{
    return sizeof *head + head->name_size + head->file_size + head->lines_size;
}

static void free_generation(struct rs_map *generation)
{
    for (struct rs_map_entry *entry = NULL; (entry = rs_map_next(generation, entry));)
        free(entry->pointer);
    rs_map_free(generation);
}

void rs_cpython_codes_free(struct rs_cpython_codes *codes)
{
    free_generation(&codes->recent);
    free_generation(&codes->former);
    pthread_mutex_destroy(&codes->lock);
}

/* Takes over `code`. False when it had to be freed. */
static bool keep(struct rs_cpython_codes *codes, struct code *code)
{
    if (codes->recent_size > GENERATION_SIZE) {
        free_generation(&codes->former);
        codes->former = codes->recent;
        codes->recent = (struct rs_map){0};
        codes->recent_size = 0;
    }
    struct rs_map_entry *entry = rs_map_insert(&codes->recent, code->head.code_id);
    if (!entry) {
        free(code);
        return false;
    }
    free(entry->pointer);
    entry->pointer = code;
    codes->recent_size += size_of(&code->head) + ENTRY_OVERHEAD;
    return true;
}

static const struct code *look_up(struct rs_cpython_codes *codes, uint64_t id)
{
    struct code *code = rs_map_pointer(&codes->recent, id);
    if (code || !(code = rs_map_pointer(&codes->former, id)))
        return code;
    rs_map_remove(&codes->former, id);
    return keep(codes, code) ? code : NULL;
}

void rs_cpython_codes_add(struct rs_cpython_codes *codes, const void *description, size_t size)
{
    struct rs_cpython_description_head head;
    if (size < sizeof head)
        return;
    memcpy(&head, description, sizeof head);
    struct code *code = size_of(&head) <= size ? malloc(size_of(&head)) : NULL;
    if (!code)
        return;
    memcpy(code, description, size_of(&head));
    pthread_mutex_lock(&codes->lock);
    const struct code *known = look_up(codes, head.code_id);
    if (known && size_of(&known->head) > size_of(&head))
        free(code);
    else
        keep(codes, code);
    pthread_mutex_unlock(&codes->lock);
}

static uint64_t identify(struct rs_cpython_walk *walk, const struct rs_cpython_code_object *code)
{
    uint64_t name = rs_cpython_hash_text(walk, code->name);
    return rs_cpython_code_id(code, name, rs_cpython_hash_text(walk, code->file));
}

uint64_t rs_cpython_codes_learn(struct rs_cpython_codes *codes, struct rs_cpython_walk *walk,
                                const struct rs_cpython_code_object *code)
{
    uint64_t id = identify(walk, code);
    pthread_mutex_lock(&codes->lock);
    const struct code *known = look_up(codes, id);
    bool is_known = known && !known->head.is_partial;
    pthread_mutex_unlock(&codes->lock);
    struct rs_cpython_description *description = id && !is_known ? malloc(sizeof *description) : NULL;
    if (!description)
        return id;
    size_t size = (size_t)rs_cpython_describe(walk, code, id, description);
    /* The process ran on, and may have freed it meanwhile. */
    struct rs_cpython_code_object again;
    if (rs_cpython_read_code(walk, code->address, &again) && identify(walk, &again) == id)
        rs_cpython_codes_add(codes, description, size);
    else
        id = 0;
    free(description);
    return id;
}

static void add_character(struct rs_buffer *text, uint32_t character)
{
    /* Python keeps each byte of a path that is not UTF-8 as one of these surrogates. */
    bool is_escaped_byte = character - 0xdc80 < 0x80;
    if (!is_escaped_byte && (!character || character - 0xd800 < 0x800 || character > 0x10ffff))
        character = 0xfffd;
    if (character < 0x80 || is_escaped_byte) {
        rs_buffer_char(text, (char)character);
        return;
    }
    unsigned following = character < 0x800 ? 1 : character < 0x10000 ? 2 : 3;
    rs_buffer_char(text, (char)(0xff80 >> following | character >> 6 * following));
    while (following--)
        rs_buffer_char(text, (char)(0x80 | (character >> 6 * following & 0x3f)));
}

static void convert_text(struct rs_cursor from, unsigned width, struct rs_buffer *text)
{
    text->size = 0;
    while ((width == 1 || width == 2 || width == 4) && rs_cursor_left(&from) >= width)
        add_character(text, width == 1   ? rs_cursor_u8(&from)
                            : width == 2 ? rs_cursor_u16(&from)
                                         : rs_cursor_u32(&from));
}

bool rs_cpython_codes_find(struct rs_cpython_codes *codes, const struct rs_cpython_frame *frame,
                           struct rs_cpython_place *place)
{
    pthread_mutex_lock(&codes->lock);
    const struct code *code = look_up(codes, frame->code_id);
    if (code) {
        const struct rs_cpython_description_head *head = &code->head;
        struct rs_cursor data = rs_cursor_over(code->data, size_of(head) - sizeof *head, false);
        convert_text(rs_cursor_slice(&data, head->name_size), head->name_width, &place->name);
        convert_text(rs_cursor_slice(&data, head->file_size), head->file_width, &place->file);
        place->is_partial = head->is_partial;
        place->line = head->is_partial
                          ? 0
                          : rs_cpython_line(head->minor, data.at, head->lines_size, head->first_line, frame->offset);
    }
    pthread_mutex_unlock(&codes->lock);
    return code && place->name.size && !place->name.failed && !place->file.failed;
}

/* 3.9 has pairs: the bytes from one change of line to the next, and that change. The last line has no end. */
static int64_t line_by_changes(struct rs_cursor table, int64_t line, uint64_t offset)
{
    bool is_whole = rs_cursor_left(&table) < RS_CPYTHON_LONGEST_LINES;
    for (uint64_t at = 0; rs_cursor_left(&table) >= 2; line += (int8_t)rs_cursor_u8(&table))
        if ((at += rs_cursor_u8(&table)) > offset)
            return line;
    return is_whole ? line : 0;
}

/* 3.10 has pairs too: the bytes of a range, and the change of line before it, which is -128 for no line. */
static int64_t line_by_ranges(struct rs_cursor table, int64_t line, uint64_t offset)
{
    for (uint64_t end = 0; rs_cursor_left(&table) >= 2;) {
        end += rs_cursor_u8(&table);
        int change = (int8_t)rs_cursor_u8(&table); /* NOLINT(bugprone-signed-char-misuse,cert-str34-c) */
        line += change == INT8_MIN ? 0 : change;
        if (end > offset)
            return change == INT8_MIN ? 0 : line;
    }
    return 0;
}

/* Six bits to a byte, lowest first, and the sign in the lowest. */
static int64_t read_change(struct rs_cursor *table)
{
    uint64_t value = 0;
    uint8_t byte = 0x40;
    for (unsigned shift = 0; byte & 0x40 && shift < 36; shift += 6)
        value |= (uint64_t)((byte = rs_cursor_u8(table)) & 0x3f) << shift;
    return value & 1 ? -(int64_t)(value >> 1) : (int64_t)(value >> 1);
}

/* From 3.11, only an entry's first byte has its top bit set. It holds a _PyCodeLocationInfoKind and a length. */
static int64_t line_by_locations(struct rs_cursor table, int64_t line, uint64_t offset)
{
    enum {
        ONE_LINE = 10,
        NO_COLUMNS = 13,
        NO_LOCATION = 15
    };
    for (uint64_t end = 0; rs_cursor_left(&table);) {
        unsigned first = rs_cursor_u8(&table), kind = first >> 3 & 15;
        if (!(first & 0x80))
            continue;
        end += 2 * (uint64_t)((first & 7) + 1);
        if (kind >= ONE_LINE && kind != NO_LOCATION)
            line += kind < NO_COLUMNS ? kind - ONE_LINE : read_change(&table);
        if (end > offset)
            return kind == NO_LOCATION || table.failed ? 0 : line;
    }
    return 0;
}

uint32_t rs_cpython_line(unsigned minor, const void *table, size_t size, int32_t first_line, int32_t offset)
{
    struct rs_cursor cursor = rs_cursor_over(table, size, false);
    int64_t line = offset == RS_CPYTHON_NO_OFFSET ? 0
                   : offset < 0                   ? first_line
                   : minor < 10                   ? line_by_changes(cursor, first_line, (uint64_t)offset)
                   : minor == 10                  ? line_by_ranges(cursor, first_line, (uint64_t)offset)
                                                  : line_by_locations(cursor, first_line, (uint64_t)offset);
    return line > 0 && line <= INT32_MAX ? (uint32_t)line : 0;
}
