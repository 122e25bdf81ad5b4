/* SPDX-License-Identifier: MIT */
#include "merge/tracepoints.h"

#include "base/buffer.h"
#include "perfdata/tracing.h"

/* A field of varying length has 16 bits for its place. */
#define LARGEST_RAW 32768

struct rs_raw_converter {
    const struct rs_header *from, *to;
    struct rs_id_space *tasks;
    struct rs_buffer raw;
};

struct rs_raw_converter *rs_raw_converter_new(const struct rs_header *from, const struct rs_header *to,
                                              struct rs_id_space *tasks)
{
    struct rs_raw_converter *converter = calloc(1, sizeof *converter);
    if (converter)
        *converter = (struct rs_raw_converter){from, to, tasks};
    return converter;
}

void rs_raw_converter_free(struct rs_raw_converter *converter)
{
    if (!converter)
        return;
    rs_buffer_free(&converter->raw);
    free(converter);
}

static bool names_a_task(const struct rs_tracing_field *field)
{
    return field->size == 4 && (!strcmp(field->type, "pid_t") || !strcmp(field->name, "common_pid"));
}

static void write_number(struct rs_buffer *raw, const struct rs_tracing_field *field, uint64_t value)
{
    size_t size = RS_MIN(field->size, sizeof value);
    size_t skipped = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? sizeof value - size : 0;
    memcpy(raw->data + field->offset, (const char *)&value + skipped, size);
}

static void write_bytes(struct rs_buffer *raw, const struct rs_tracing_field *field, const void *bytes, size_t size)
{
    if (field->kind == RS_FIELD_FIXED) {
        memcpy(raw->data + field->offset, bytes, RS_MIN(size, field->size));
    } else if (raw->size + size <= LARGEST_RAW) {
        size_t origin = field->kind == RS_FIELD_RELATIVE ? (size_t)field->offset + 4 : 0;
        write_number(raw, field, size << 16 | (raw->size - origin));
        rs_buffer_add(raw, bytes, size);
    }
}

static bool has_sane_place(const struct rs_tracing_field *field)
{
    return field->size && (uint64_t)field->offset + field->size < LARGEST_RAW;
}

static void convert_field(struct rs_raw_converter *converter, const struct rs_tracing_field *given,
                          const struct rs_tracing_field *field, const struct rs_sample *sample)
{
    struct rs_cursor bytes = rs_tracing_bytes(converter->from, given, sample);
    uint64_t value;
    if (rs_tracing_field_is_number(field) && rs_tracing_number(converter->from, given, sample, &value))
        write_number(&converter->raw, field,
                     names_a_task(field) ? rs_id_of_task(converter->tasks, (uint32_t)value) : value);
    else if (!bytes.failed)
        write_bytes(&converter->raw, field, bytes.at, rs_cursor_left(&bytes));
}

bool rs_raw_convert(struct rs_raw_converter *converter, uint64_t from_id, uint64_t to_id, struct rs_sample *sample,
                    bool *incomplete)
{
    const struct rs_tracing_format *from = rs_tracing_format(converter->from, from_id);
    const struct rs_tracing_format *to = rs_tracing_format(converter->to, to_id);
    struct rs_buffer *raw = &converter->raw;
    size_t count = to ? to->field_count : 0, fixed_size = 0;
    for (size_t i = 0; i < count; i++)
        if (has_sane_place(&to->fields[i]))
            fixed_size = RS_MAX(fixed_size, to->fields[i].offset + to->fields[i].size);
    raw->size = 0;
    rs_buffer_fill(raw, 0, fixed_size);
    for (size_t i = 0; !raw->failed && i < count; i++) {
        const struct rs_tracing_field *field = &to->fields[i], *given = rs_tracing_field(from, field->name);
        if (!has_sane_place(field))
            continue;
        if (strcmp(field->name, "common_type") == 0)
            write_number(raw, field, to_id);
        else
            convert_field(converter, given, field, sample);
        *incomplete |= !given;
    }
    /* With its 32-bit length, it fills whole words. */
    rs_buffer_fill(raw, 0, rs_align_up(raw->size + 4, 8) - 4 - raw->size);
    sample->raw = raw->data;
    sample->raw_size = (uint32_t)raw->size;
    return !raw->failed;
}
