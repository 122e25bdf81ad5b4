/* SPDX-License-Identifier: MIT */
/* Reads tracing data, whose layout is the head of a trace.dat file: see trace-cmd.dat.v6(5). */
#include "perfdata/tracing.h"

#include <endian.h>
#include <stdio.h>

#include "perfdata/tracing_formats.h"

bool rs_formats_open(struct rs_formats *formats, const struct rs_blob *data)
{
    *formats = (struct rs_formats){.cursor = rs_cursor_over(data->data, data->size, false), .system = "ftrace"};
    struct rs_cursor *cursor = &formats->cursor;
    const void *magic = rs_cursor_bytes(cursor, sizeof RS_TRACING_MAGIC - 1);
    if (!magic || memcmp(magic, RS_TRACING_MAGIC, sizeof RS_TRACING_MAGIC - 1) != 0)
        return false;
    rs_cursor_string(cursor); /* the version, which changes only what follows the formats */
    formats->big_endian = rs_cursor_u8(cursor);
    cursor->swap = formats->big_endian != (BYTE_ORDER == BIG_ENDIAN);
    formats->long_size = rs_cursor_u8(cursor);
    formats->page_size = rs_cursor_u32(cursor);
    for (int part = 0; part < 2; part++) { /* header_page and header_event, which describe ftrace's own rings */
        rs_cursor_string(cursor);
        rs_cursor_bytes(cursor, rs_cursor_u64(cursor));
    }
    formats->events_left = rs_cursor_u32(cursor);
    return !cursor->failed;
}

bool rs_formats_next(struct rs_formats *formats)
{
    struct rs_cursor *cursor = &formats->cursor;
    while (!formats->events_left && !cursor->failed) {
        if (!formats->past_ftrace)
            formats->systems_left = rs_cursor_u32(cursor);
        formats->past_ftrace = true;
        if (!formats->systems_left)
            return false;
        formats->systems_left--;
        formats->system = rs_cursor_string(cursor);
        formats->events_left = rs_cursor_u32(cursor);
    }
    formats->events_left--;
    formats->text = rs_cursor_slice(cursor, rs_cursor_u64(cursor));
    return !cursor->failed;
}

bool rs_formats_line(struct rs_cursor *text, char *line, size_t size)
{
    size_t left = rs_cursor_left(text);
    const uint8_t *newline = memchr(text->at, '\n', left);
    size_t length = newline ? (size_t)(newline - text->at) : left;
    size_t kept = RS_MIN(length, size - 1);
    memcpy(line, text->at, kept);
    line[kept] = '\0';
    rs_cursor_bytes(text, length + !!newline);
    return left;
}

/* Reads the "name:" and "ID:" lines that begin a format. */
static bool read_title(struct rs_cursor *text, char name[RS_EVENT_NAME_ROOM], uint64_t *id)
{
    char line[RS_EVENT_NAME_ROOM];
    if (!rs_formats_line(text, line, sizeof line) || strncmp(line, "name: ", 6) != 0)
        return false;
    snprintf(name, RS_EVENT_NAME_ROOM, "%s", line + 6);
    if (!rs_formats_line(text, line, sizeof line) || strncmp(line, "ID: ", 4) != 0)
        return false;
    *id = strtoull(line + 4, NULL, 10);
    return true;
}

/* A line is like "\tfield:char comm[16];\toffset:8;\tsize:16;\tsigned:0;". */
static bool read_field(char *line, const char *wanted, struct rs_tracing_field *field)
{
    const char *offset = strstr(line, "offset:"), *size = strstr(line, "\tsize:");
    char *end = strchr(line, ';');
    if (!end || !offset || !size)
        return false;
    *end = '\0';
    const char *space = strrchr(line, ' '), *name = space ? space + 1 : NULL;
    if (!name || strcspn(name, "[") != strlen(wanted) || strncmp(name, wanted, strlen(wanted)) != 0)
        return false;
    field->offset = (uint32_t)strtoul(offset + strlen("offset:"), NULL, 10);
    field->size = (uint32_t)strtoul(size + strlen("\tsize:"), NULL, 10);
    field->kind = strstr(line, "__data_loc ")  ? RS_FIELD_ABSOLUTE
                  : strstr(line, "__rel_loc ") ? RS_FIELD_RELATIVE
                                               : RS_FIELD_FIXED;
    return true;
}

bool rs_tracing_data_find_field(const struct rs_header *header, uint64_t tracepoint_id, const char *name,
                                struct rs_tracing_field *field)
{
    struct rs_formats formats;
    if (!rs_formats_open(&formats, &header->tracing_data))
        return false;
    while (rs_formats_next(&formats)) {
        char title[RS_EVENT_NAME_ROOM], line[256];
        uint64_t id;
        if (!read_title(&formats.text, title, &id) || id != tracepoint_id)
            continue;
        while (rs_formats_line(&formats.text, line, sizeof line))
            if (read_field(line, name, field))
                return true;
    }
    return false;
}

static bool list_names(struct rs_header *header, struct rs_map *name_by_id)
{
    struct rs_formats formats;
    if (!rs_formats_open(&formats, &header->tracing_data))
        return true;
    while (rs_formats_next(&formats)) {
        char name[RS_EVENT_NAME_ROOM], full_name[2 * RS_EVENT_NAME_ROOM];
        uint64_t id;
        if (!read_title(&formats.text, name, &id))
            continue;
        snprintf(full_name, sizeof full_name, "%.100s:%s", formats.system, name);
        struct rs_map_entry *entry = rs_map_insert(name_by_id, id);
        if (!entry || !(entry->pointer = (void *)rs_header_text(header, full_name)))
            return false;
    }
    return true;
}

int rs_tracing_data_name_events(struct rs_header *header, struct rs_error *error)
{
    struct rs_map name_by_id = {0};
    bool good = list_names(header, &name_by_id);
    for (size_t i = 0; i < header->events.count && good; i++) {
        struct rs_header_event *event = &header->events.items[i];
        if (!event->name && event->attr.type == PERF_TYPE_TRACEPOINT)
            event->name = rs_map_pointer(&name_by_id, event->attr.config);
    }
    rs_map_free(&name_by_id);
    return good ? 0 : rs_fail_memory(error);
}
