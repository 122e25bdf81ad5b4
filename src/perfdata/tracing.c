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

static bool take_prefix(char **text, const char *prefix)
{
    bool has = strncmp(*text, prefix, strlen(prefix)) == 0;
    *text += has ? strlen(prefix) : 0;
    return has;
}

/* A line is like "\tfield:char comm[16];\toffset:8;\tsize:16;\tsigned:0;". The field then points into it. */
static bool read_field(char *line, struct rs_tracing_field *field)
{
    char *type = line + strspn(line, " \t"), *end = strchr(type, ';');
    const char *offset = end ? strstr(end, "offset:") : NULL, *size = end ? strstr(end, "size:") : NULL;
    if (!offset || !size || !take_prefix(&type, "field:"))
        return false;
    *field = (struct rs_tracing_field){
        .offset = (uint32_t)strtoul(offset + strlen("offset:"), NULL, 10),
        .size = (uint32_t)strtoul(size + strlen("size:"), NULL, 10),
        .is_signed = strstr(end, "signed:1"),
    };
    *end = '\0';
    field->kind = take_prefix(&type, "__data_loc ")  ? RS_FIELD_ABSOLUTE
                  : take_prefix(&type, "__rel_loc ") ? RS_FIELD_RELATIVE
                                                     : RS_FIELD_FIXED;
    /* The bounds may be an expression, with spaces. */
    char *bounds = end > type && end[-1] == ']' ? strchr(type, '[') : NULL;
    field->is_array = strchr(type, '[');
    if (bounds)
        *bounds = '\0';
    char *space = strrchr(type, ' ');
    if (!space)
        return false;
    *space = '\0';
    field->type = type;
    field->name = space + 1;
    return true;
}

static bool read_fields(struct rs_header *header, struct rs_cursor *text, struct rs_tracing_format *format)
{
    RS_VECTOR(struct rs_tracing_field) fields = {0};
    struct rs_tracing_field field;
    bool fits = true;
    for (char line[512]; fits && rs_formats_line(text, line, sizeof line);)
        if (read_field(line, &field))
            fits = (field.name = rs_header_text(header, field.name)) &&
                   (field.type = rs_header_text(header, field.type)) && rs_vector_push(&fields, field);
    format->field_count = fields.count;
    if (fits && fields.count)
        fits = (format->fields = rs_arena_copy(&header->arena, fields.items, fields.count * sizeof field));
    rs_vector_free(&fields);
    return fits;
}

static int compare_formats(const void *a, const void *b)
{
    return RS_COMPARE(((const struct rs_tracing_format *)a)->id, ((const struct rs_tracing_format *)b)->id);
}

int rs_tracing_data_set(struct rs_header *header, const void *data, size_t size, struct rs_error *error)
{
    struct rs_formats formats;
    int result = rs_header_blob(header, &header->tracing_data, data, size, error);
    header->tracing_format_count = 0;
    if (result < 0 || !rs_formats_open(&formats, &header->tracing_data))
        return result;
    RS_VECTOR(struct rs_tracing_format) table = {0};
    bool fits = true;
    while (fits && rs_formats_next(&formats)) {
        char name[RS_EVENT_NAME_ROOM], full_name[2 * RS_EVENT_NAME_ROOM];
        struct rs_tracing_format format = {0};
        if (!read_title(&formats.text, name, &format.id))
            continue;
        snprintf(full_name, sizeof full_name, "%.100s:%s", formats.system, name);
        fits = (format.name = rs_header_text(header, full_name)) && read_fields(header, &formats.text, &format) &&
               rs_vector_push(&table, format);
    }
    rs_vector_sort(&table, compare_formats);
    if (fits && table.count)
        fits =
            (header->tracing_formats = rs_arena_copy(&header->arena, table.items, table.count * sizeof *table.items));
    header->tracing_format_count = fits ? table.count : 0;
    rs_vector_free(&table);
    return fits ? 0 : rs_fail_memory(error);
}

const struct rs_tracing_format *rs_tracing_format(const struct rs_header *header, uint64_t id)
{
    if (!header->tracing_format_count)
        return NULL;
    return bsearch(&(struct rs_tracing_format){id}, header->tracing_formats, header->tracing_format_count,
                   sizeof *header->tracing_formats, compare_formats);
}

const struct rs_tracing_format *rs_tracing_format_named(const struct rs_header *header, const char *name)
{
    for (size_t i = 0; i < header->tracing_format_count; i++) {
        const struct rs_tracing_format *format = &header->tracing_formats[i];
        size_t length = strlen(format->name);
        if (strncmp(name, format->name, length) == 0 && strchr(":/", name[length]))
            return format;
    }
    return NULL;
}

const struct rs_tracing_field *rs_tracing_field(const struct rs_tracing_format *format, const char *name)
{
    for (size_t i = 0; format && i < format->field_count; i++)
        if (strcmp(format->fields[i].name, name) == 0)
            return &format->fields[i];
    return NULL;
}

struct rs_cursor rs_tracing_bytes(const struct rs_header *header, const struct rs_tracing_field *field,
                                  const struct rs_sample *sample)
{
    struct rs_cursor raw = rs_cursor_over(sample->raw_size ? sample->raw : NULL, sample->raw_size,
                                          header->is_big_endian != (BYTE_ORDER == BIG_ENDIAN));
    if (!field) {
        rs_cursor_fail(&raw);
        return raw;
    }
    uint32_t size = field->size;
    rs_cursor_seek(&raw, field->offset);
    if (field->kind != RS_FIELD_FIXED) {
        uint32_t place = rs_cursor_u32(&raw);
        rs_cursor_seek(&raw, (place & 0xffff) + (field->kind == RS_FIELD_RELATIVE ? rs_cursor_offset(&raw) : 0));
        size = place >> 16;
    }
    struct rs_cursor bytes = rs_cursor_slice(&raw, size);
    return raw.failed ? raw : bytes;
}

bool rs_tracing_number(const struct rs_header *header, const struct rs_tracing_field *field,
                       const struct rs_sample *sample, uint64_t *value)
{
    struct rs_cursor bytes = rs_tracing_bytes(header, field, sample);
    if (bytes.failed || !rs_tracing_field_is_number(field))
        return false;
    uint64_t sign = field->is_signed ? UINT64_C(1) << (8 * field->size - 1) : 0;
    uint64_t bits = field->size == 8   ? rs_cursor_u64(&bytes)
                    : field->size == 4 ? rs_cursor_u32(&bytes)
                    : field->size == 2 ? rs_cursor_u16(&bytes)
                                       : rs_cursor_u8(&bytes);
    *value = (bits ^ sign) - sign;
    return true;
}

int rs_tracing_data_name_events(struct rs_header *header, struct rs_error *error RS_UNUSED)
{
    for (size_t i = 0; i < header->events.count; i++) {
        struct rs_header_event *event = &header->events.items[i];
        const struct rs_tracing_format *format = rs_tracing_format(header, event->attr.config);
        if (!event->name && event->attr.type == PERF_TYPE_TRACEPOINT && format)
            event->name = format->name;
    }
    return 0;
}
