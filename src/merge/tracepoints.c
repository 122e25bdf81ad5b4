/* SPDX-License-Identifier: MIT */
#include "merge/tracepoints.h"

#include <event-parse.h>
#include <stdio.h>

#include "base/buffer.h"
#include "perfdata/tracing.h"

/* A field of varying length has 16 bits for its place. */
#define LARGEST_RAW 32768

struct rs_raw_converter {
    struct tep_handle *from, *to;
    struct rs_id_space *tasks;
    struct rs_buffer raw;
};

struct bytes {
    const uint8_t *data;
    size_t size;
};

struct tep_handle *rs_raw_formats_new(const struct rs_header *header)
{
    struct rs_error ignored;
    return header->tracing_data.size ? rs_tracing_data_parse(header, &ignored) : NULL;
}

void rs_raw_formats_free(struct tep_handle *formats)
{
    if (formats)
        tep_free(formats);
}

int rs_raw_format_id(struct tep_handle *formats, const char *name)
{
    char system[128], event[128];
    bool is_named = formats && sscanf(name, "%127[^:]:%127[^:/]", system, event) == 2;
    const struct tep_event *format = is_named ? tep_find_event_by_name(formats, system, event) : NULL;
    return format ? format->id : -1;
}

struct rs_raw_converter *rs_raw_converter_new(const struct rs_header *from, const struct rs_header *to,
                                              struct rs_id_space *tasks)
{
    struct rs_raw_converter *converter = calloc(1, sizeof *converter);
    if (converter)
        *converter = (struct rs_raw_converter){rs_raw_formats_new(from), rs_raw_formats_new(to), tasks};
    return converter;
}

void rs_raw_converter_free(struct rs_raw_converter *converter)
{
    if (!converter)
        return;
    rs_raw_formats_free(converter->from);
    rs_raw_formats_free(converter->to);
    rs_buffer_free(&converter->raw);
    free(converter);
}

static bool is_word(size_t size)
{
    return size == 1 || size == 2 || size == 4 || size == 8;
}

static bool is_number(const struct tep_format_field *field)
{
    return !(field->flags & (TEP_FIELD_IS_ARRAY | TEP_FIELD_IS_DYNAMIC)) && is_word((size_t)field->size);
}

static bool names_a_task(const struct tep_format_field *field)
{
    return field->size == 4 && (!strcmp(field->type, "pid_t") || !strcmp(field->name, "common_pid"));
}

static struct bytes slice(const struct rs_sample *sample, size_t offset, size_t size)
{
    bool fits = offset <= sample->raw_size && size <= sample->raw_size - offset;
    return fits ? (struct bytes){(const uint8_t *)sample->raw + offset, size} : (struct bytes){0};
}

static struct bytes read_field(struct tep_handle *formats, const struct tep_format_field *field,
                               const struct rs_sample *sample)
{
    struct bytes bytes = slice(sample, (size_t)field->offset, (size_t)field->size);
    if (!(field->flags & TEP_FIELD_IS_DYNAMIC) || bytes.size != 4)
        return bytes;
    uint32_t place = (uint32_t)tep_read_number(formats, bytes.data, 4);
    size_t origin = field->flags & TEP_FIELD_IS_RELATIVE ? (size_t)field->offset + 4 : 0;
    return slice(sample, origin + (place & 0xffff), place >> 16);
}

static void write_number(struct rs_buffer *raw, const struct tep_format_field *field, uint64_t value)
{
    size_t size = RS_MIN((size_t)field->size, sizeof value);
    size_t skipped = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? sizeof value - size : 0;
    memcpy(raw->data + field->offset, (const char *)&value + skipped, size);
}

static void write_bytes(struct rs_buffer *raw, const struct tep_format_field *field, struct bytes bytes)
{
    if (!(field->flags & TEP_FIELD_IS_DYNAMIC)) {
        memcpy(raw->data + field->offset, bytes.data, RS_MIN(bytes.size, (size_t)field->size));
    } else if (raw->size + bytes.size <= LARGEST_RAW) {
        size_t origin = field->flags & TEP_FIELD_IS_RELATIVE ? (size_t)field->offset + 4 : 0;
        write_number(raw, field, bytes.size << 16 | (raw->size - origin));
        rs_buffer_add(raw, bytes.data, bytes.size);
    }
}

static bool has_sane_place(const struct tep_format_field *field)
{
    return field->offset >= 0 && field->size > 0 && field->offset < LARGEST_RAW - field->size;
}

/* False when the input has no such field. */
static bool convert_field(struct rs_raw_converter *converter, struct tep_event *format,
                          const struct tep_format_field *field, const struct rs_sample *sample)
{
    const struct tep_format_field *given = format ? tep_find_any_field(format, field->name) : NULL;
    struct bytes bytes = given ? read_field(converter->from, given, sample) : (struct bytes){0};
    if (!strcmp(field->name, "common_type")) {
        write_number(&converter->raw, field, (uint64_t)field->event->id);
    } else if (bytes.data && is_number(field) && is_number(given)) {
        uint64_t value = tep_read_number(converter->from, bytes.data, given->size);
        uint64_t sign = given->flags & TEP_FIELD_IS_SIGNED ? UINT64_C(1) << (8 * given->size - 1) : 0;
        value = names_a_task(field) ? rs_id_of_task(converter->tasks, (uint32_t)value) : (value ^ sign) - sign;
        write_number(&converter->raw, field, value);
    } else if (bytes.data) {
        write_bytes(&converter->raw, field, bytes);
    }
    return given != NULL;
}

bool rs_raw_convert(struct rs_raw_converter *converter, uint64_t from_id, uint64_t to_id, struct rs_sample *sample,
                    bool *incomplete)
{
    struct tep_event *from = converter->from ? tep_find_event(converter->from, (int)from_id) : NULL;
    struct tep_event *to = converter->to ? tep_find_event(converter->to, (int)to_id) : NULL;
    const struct tep_format_field *lists[] = {to ? to->format.common_fields : NULL, to ? to->format.fields : NULL};
    struct rs_buffer *raw = &converter->raw;
    size_t fixed_size = 0;
    for (size_t i = 0; i < RS_COUNT_OF(lists); i++)
        for (const struct tep_format_field *field = lists[i]; field; field = field->next)
            fixed_size = RS_MAX(fixed_size, has_sane_place(field) ? (size_t)(field->offset + field->size) : 0);
    raw->size = 0;
    rs_buffer_fill(raw, 0, fixed_size);
    for (size_t i = 0; !raw->failed && i < RS_COUNT_OF(lists); i++)
        for (const struct tep_format_field *field = lists[i]; field; field = field->next)
            *incomplete |= has_sane_place(field) && !convert_field(converter, from, field, sample);
    /* With its 32-bit length, it fills whole words. */
    rs_buffer_fill(raw, 0, rs_align_up(raw->size + 4, 8) - 4 - raw->size);
    sample->raw = raw->data;
    sample->raw_size = (uint32_t)raw->size;
    return !raw->failed;
}
