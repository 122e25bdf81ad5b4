/* SPDX-License-Identifier: MIT */
#include "output/text/script/tracepoints.h"

#include <event-parse.h>
#include <inttypes.h>

#include "output/text/script/print_format.h"
#include "perfdata/marker_fields.h"
#include "pipeline/frames.h"
#include "symbol/symbolizer.h"

struct rs_tracepoints {
    const struct rs_header *header;
    struct rs_symbolizer *symbolizer;
    struct tep_handle *formats;
    const struct rs_task *task;
    struct trace_seq text;
    struct rs_buffer arguments;
    /*
     * libtraceevent trusts the 16-bit offset and length by which a sample points at its own strings, so it gets a copy
     * with zeroes as far as those can reach.
     */
    size_t copied;
    unsigned char copy[3 * 65536];
};

static char *name_kernel_address(void *context, unsigned long long *address, char **module)
{
    const struct rs_tracepoints *tracepoints = context;
    struct rs_chain_frame frame = rs_locate(tracepoints->task, PERF_RECORD_MISC_KERNEL, *address);
    struct rs_symbol symbol;
    if (!frame.mapping ||
        rs_symbolize(tracepoints->symbolizer, frame.mapping->object, 0, frame.offset, 0, &symbol) < 0 ||
        !symbol.function.name)
        return NULL;
    *address -= frame.offset - symbol.start;
    *module = frame.mapping->object->kind == RS_OBJECT_MODULE ? (char *)frame.mapping->object->name : NULL;
    return (char *)symbol.function.name;
}

struct rs_tracepoints *rs_tracepoints_new(const struct rs_header *header, struct rs_symbolizer *symbolizer,
                                          struct rs_error *error)
{
    struct tep_handle *formats = rs_tracing_data_parse(header, error);
    if (!formats)
        return NULL;
    struct rs_tracepoints *tracepoints = calloc(1, sizeof *tracepoints);
    if (!tracepoints || tep_set_function_resolver(formats, name_kernel_address, tracepoints) < 0) {
        tep_free(formats);
        free(tracepoints);
        (void)rs_fail_memory(error);
        return NULL;
    }
    tracepoints->header = header;
    tracepoints->symbolizer = symbolizer;
    tracepoints->formats = formats;
    trace_seq_init(&tracepoints->text);
    return tracepoints;
}

void rs_tracepoints_free(struct rs_tracepoints *tracepoints)
{
    if (!tracepoints)
        return;
    trace_seq_destroy(&tracepoints->text);
    rs_buffer_free(&tracepoints->arguments);
    tep_free(tracepoints->formats);
    free(tracepoints);
}

static bool holds_fields(const struct tep_format_field *field, size_t size)
{
    for (; field; field = field->next)
        if (field->offset < 0 || field->size < 0 || (size_t)field->offset + (size_t)field->size > size)
            return false;
    return true;
}

static struct tep_event *find_format(struct rs_tracepoints *tracepoints, uint32_t event)
{
    uint64_t id = tracepoints->header->events.items[event].attr.config;
    return id <= UINT16_MAX ? tep_find_event(tracepoints->formats, (int)id) : NULL;
}

bool rs_tracepoint_has_format(struct rs_tracepoints *tracepoints, uint32_t event)
{
    return find_format(tracepoints, event) != NULL;
}

static struct tep_event *load(struct rs_tracepoints *tracepoints, uint32_t event, const struct rs_sample *sample)
{
    struct tep_event *format = find_format(tracepoints, event);
    size_t size = sample->fields & PERF_SAMPLE_RAW ? sample->raw_size : 0;
    if (!format || !size || size > UINT16_MAX || !holds_fields(format->format.common_fields, size) ||
        !holds_fields(format->format.fields, size))
        return NULL;
    memset(tracepoints->copy, 0, tracepoints->copied);
    memcpy(tracepoints->copy, sample->raw, size);
    tracepoints->copied = size;
    return format;
}

static void put_plain_fields(struct trace_seq *text, struct tep_event *format, struct tep_record *record)
{
    for (struct tep_format_field *field = format->format.fields; field; field = field->next) {
        trace_seq_printf(text, "%s%s=", field == format->format.fields ? "" : " ", field->name);
        tep_print_field_content(text, record->data, record->size, field);
    }
}

/* NULL for any other event. A marker's own format would print whatever its pointers lead to. */
static const struct rs_tracing_format *marker_with_text(const struct rs_tracepoints *tracepoints, uint32_t event)
{
    const struct rs_tracing_format *format =
        rs_tracing_format(tracepoints->header, tracepoints->header->events.items[event].attr.config);
    return rs_marker_has_text(format) ? format : NULL;
}

static const char *marker_text(struct rs_tracepoints *tracepoints, const struct rs_tracing_format *marker,
                               const struct rs_sample *sample)
{
    tracepoints->arguments.size = 0;
    rs_buffer_printf(&tracepoints->arguments, "(%" PRIx64 ") ", sample->ip);
    rs_marker_put_arguments(&tracepoints->arguments, tracepoints->header, marker, sample, false);
    return rs_buffer_string(&tracepoints->arguments);
}

const char *rs_tracepoint_text(struct rs_tracepoints *tracepoints, uint32_t event, const struct rs_task *task,
                               const struct rs_sample *sample)
{
    struct tep_event *format = load(tracepoints, event, sample);
    struct tep_record record = {.data = tracepoints->copy, .size = (int)tracepoints->copied, .cpu = (int)sample->cpu};
    /* The library picks the format again, by the type at the start of the record. */
    if (!format || tep_data_type(tracepoints->formats, &record) != format->id)
        return NULL;
    const struct rs_tracing_format *marker = marker_with_text(tracepoints, event);
    if (marker)
        return marker_text(tracepoints, marker, sample);
    struct trace_seq *text = &tracepoints->text;
    tracepoints->task = task;
    trace_seq_reset(text);
    if (rs_print_format_is_safe(format, tracepoints->copy))
        tep_print_event(tracepoints->formats, text, &record, "%s", TEP_PRINT_INFO);
    else
        put_plain_fields(text, format, &record);
    if (text->state != TRACE_SEQ__GOOD)
        return NULL;
    while (text->len && text->buffer[text->len - 1] == '\n')
        text->len--;
    trace_seq_terminate(text);
    return text->buffer;
}

static bool is_number_size(size_t size)
{
    return size == 1 || size == 2 || size == 4 || size == 8;
}

static void put_number(const struct tep_format_field *field, const unsigned char *bytes, size_t size,
                       struct rs_json *json)
{
    uint64_t value = tep_read_number(field->event->tep, bytes, (int)size), sign = UINT64_C(1) << (8 * size - 1);
    if (field->flags & TEP_FIELD_IS_POINTER)
        rs_json_address(json, NULL, value);
    else if (field->flags & TEP_FIELD_IS_SIGNED)
        rs_json_signed(json, NULL, (int64_t)((value ^ sign) - sign));
    else
        rs_json_unsigned(json, NULL, value);
}

static void put_field(const struct rs_tracepoints *tracepoints, const struct tep_format_field *field,
                      struct rs_json *json)
{
    size_t offset = (size_t)field->offset, size = (size_t)field->size;
    if ((field->flags & TEP_FIELD_IS_DYNAMIC) && size == 4) {
        uint64_t location = tep_read_number(tracepoints->formats, tracepoints->copy + offset, 4);
        offset = (field->flags & TEP_FIELD_IS_RELATIVE ? offset + size : 0) + (location & 0xffff);
        size = location >> 16 & 0xffff;
    } else if (!size) {
        size = SIZE_MAX;
    }
    offset = RS_MIN(offset, tracepoints->copied);
    size = RS_MIN(size, tracepoints->copied - offset);
    const unsigned char *bytes = tracepoints->copy + offset;
    size_t element = is_number_size(field->elementsize) ? field->elementsize : 1;
    bool is_text =
        (field->flags & TEP_FIELD_IS_STRING) && strstr(field->type, "char") && !strstr(field->type, "unsigned");

    rs_json_key(json, field->name);
    if (is_text) {
        rs_json_bytes(json, NULL, (const char *)bytes, strnlen((const char *)bytes, size));
    } else if (!(field->flags & (TEP_FIELD_IS_ARRAY | TEP_FIELD_IS_DYNAMIC)) && is_number_size(size)) {
        put_number(field, bytes, size, json);
    } else {
        rs_json_array(json, NULL);
        for (size_t at = 0; at + element <= size; at += element)
            put_number(field, bytes + at, element, json);
        rs_json_close(json);
    }
}

void rs_tracepoint_json(struct rs_tracepoints *tracepoints, uint32_t event, const struct rs_sample *sample,
                        struct rs_json *json, const char *key)
{
    const struct tep_event *format = load(tracepoints, event, sample);
    if (!format)
        return;
    const struct rs_tracing_format *marker = marker_with_text(tracepoints, event);
    rs_json_object(json, key);
    for (const struct tep_format_field *field = format->format.fields; field; field = field->next)
        if (!marker || !rs_marker_field_is_noise(tracepoints->header, rs_tracing_field(marker, field->name), sample))
            put_field(tracepoints, field, json);
    rs_json_close(json);
}
