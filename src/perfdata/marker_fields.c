/* SPDX-License-Identifier: MIT */
#include "perfdata/marker_fields.h"

#include <inttypes.h>

/* A long string may be in another encoding, or hold a few control characters. Short noise often looks so. */
#define SHORTEST_ODD_TEXT 16
#define BYTES_FOR_EACH_ODD_ONE 8

static bool is_text_field(const struct rs_tracing_field *field)
{
    const char *suffix = strchr(field->name, '_');
    return strncmp(field->name, "arg", 3) == 0 && suffix && strcmp(suffix, RS_MARKER_TEXT_SUFFIX) == 0;
}

bool rs_marker_has_text(const struct rs_tracing_format *format)
{
    for (size_t i = 0; format && strncmp(format->name, "sdt_", 4) == 0 && i < format->field_count; i++)
        if (is_text_field(&format->fields[i]))
            return true;
    return false;
}

/* The length of the printable character that starts the string, or 0. */
static size_t character_length(const unsigned char *text)
{
    if (*text < 0x80)
        return (*text >= ' ' && *text != 0x7f) || *text == '\t' || *text == '\n' || *text == '\r';
    size_t length = *text < 0xc2 || *text > 0xf4 ? 0 : 2 + (size_t)(*text >= 0xe0) + (*text >= 0xf0);
    for (size_t i = 1; i < length; i++)
        if ((text[i] & 0xc0) != 0x80)
            return 0;
    return length;
}

static const char *text_of(const struct rs_header *header, const struct rs_tracing_field *field,
                           const struct rs_sample *sample)
{
    struct rs_cursor bytes = rs_tracing_bytes(header, field, sample);
    const char *text = rs_cursor_string(&bytes);
    size_t size = strlen(text), odd = 0;
    for (size_t at = 0, length; at < size; at += RS_MAX(length, 1))
        odd += !(length = character_length((const unsigned char *)text + at));
    return size && (!odd || (size >= SHORTEST_ODD_TEXT && odd <= size / BYTES_FOR_EACH_ODD_ONE)) ? text : NULL;
}

bool rs_marker_field_is_noise(const struct rs_header *header, const struct rs_tracing_field *field,
                              const struct rs_sample *sample)
{
    return field && is_text_field(field) && !text_of(header, field, sample);
}

void rs_marker_put_arguments(struct rs_buffer *out, const struct rs_header *header,
                             const struct rs_tracing_format *format, const struct rs_sample *sample, bool brief)
{
    const char *space = "";
    for (size_t i = 0; format && i < format->field_count; i++) {
        const struct rs_tracing_field *field = &format->fields[i];
        uint64_t value;
        if (strncmp(field->name, "arg", 3) != 0 || !rs_tracing_number(header, field, sample, &value))
            continue;
        const char *text =
            i + 1 < format->field_count && is_text_field(field + 1) ? text_of(header, field + 1, sample) : NULL;
        rs_buffer_printf(out, "%s%s=", space, field->name);
        space = " ";
        if (text && brief)
            rs_buffer_printf(out, "\"%s\"", text);
        else if (field->is_signed)
            rs_buffer_printf(out, "%" PRId64, (int64_t)value);
        else
            rs_buffer_printf(out, text || value > UINT32_MAX ? "0x%" PRIx64 : "%" PRIu64, value);
        if (text && !brief)
            rs_buffer_printf(out, " %s=\"%s\"", field[1].name, text);
    }
}
