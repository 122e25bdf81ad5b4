/* SPDX-License-Identifier: MIT */
#include "output/hardware/field_keys.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/parse.h"
#include "base/text.h"
#include "output/common/sort_key.h"
#include "output/text/script/tracepoints.h"
#include "perfdata/tracing.h"

#define RAW_SUFFIX "/raw"

static const struct rs_tracing_format *format_of(const struct rs_header *header, size_t event)
{
    const struct perf_event_attr *attr = &header->events.items[event].attr;
    return attr->type == PERF_TYPE_TRACEPOINT ? rs_tracing_format(header, attr->config) : NULL;
}

static bool is_raw(const char *key)
{
    const char *slash = strrchr(key, '/');
    return slash && !strcmp(slash, RAW_SUFFIX);
}

/* `key` has no prefix. NULL when it means nothing in this event. */
static const struct rs_tracing_field *find_field(const struct rs_header *header, size_t event, const char *key)
{
    const struct rs_tracing_format *format = format_of(header, event);
    char text[RS_LABEL_NAME_SIZE], place[24];
    snprintf(text, sizeof text, "%.*s", (int)(strlen(key) - (is_raw(key) ? strlen(RAW_SUFFIX) : 0)), key);
    char *dot = strrchr(text, '.');
    if (!format || !dot)
        return rs_tracing_field(format, text);
    *dot = '\0';
    snprintf(place, sizeof place, "%%%zu", event + 1);
    return !strcmp(text, place) || strstr(format->name, text) ? rs_tracing_field(format, dot + 1) : NULL;
}

static bool is_field(const struct rs_header *header, const char *key)
{
    for (size_t event = 0; event < header->events.count; event++)
        if (find_field(header, event, key))
            return true;
    return false;
}

static bool is_common(const struct rs_tracing_field *field)
{
    return rs_starts_with(field->name, "common_");
}

static bool is_word(const char *name)
{
    return !name[strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")];
}

static void put_all_fields(struct rs_buffer *out, const struct rs_header *header, const char *event)
{
    for (size_t i = 0; i < header->events.count; i++) {
        const struct rs_tracing_format *format = format_of(header, i);
        struct rs_profile_event described = {header->events.items[i].name};
        if (!format || (event && described.name && !rs_event_is_named(&described, event)))
            continue;
        for (size_t j = 0; j < format->field_count; j++)
            if (!is_common(&format->fields[j]) && is_word(format->fields[j].name))
                rs_buffer_printf(out, RS_FIELD_KEY_PREFIX "%s,", format->fields[j].name);
    }
}

static const char *nearest_field(const struct rs_header *header, const char *word)
{
    const char *dot = strrchr(word, '.');
    struct rs_suggestion suggestion = {.typed = dot ? dot + 1 : word};
    for (size_t i = 0; i < header->events.count; i++) {
        const struct rs_tracing_format *format = format_of(header, i);
        for (size_t j = 0; format && j < format->field_count; j++)
            rs_suggestion_offer(&suggestion, format->fields[j].name);
    }
    return suggestion.nearest;
}

int rs_spell_out_field_keys(struct rs_buffer *out, const char *keys, const struct rs_header *header, const char *event,
                            struct rs_error *error)
{
    static const char separators[] = ",+ \t\r\n";
    for (size_t length; *keys; keys += length) {
        length = strcspn(keys, separators);
        char word[RS_LABEL_NAME_SIZE];
        snprintf(word, sizeof word, "%.*s", (int)RS_MIN(length, sizeof word), keys);
        bool is_other = !length || rs_is_sort_key(word);
        const char *nearest;
        length += !length;
        if (!strcmp(word, "trace_fields"))
            put_all_fields(out, header, event);
        else if (!is_other && is_field(header, word))
            rs_buffer_printf(out, RS_FIELD_KEY_PREFIX "%s", word);
        else if (!is_other && (nearest = nearest_field(header, word)))
            return rs_fail(error, EINVAL, "'%s' is no sort key and no field of a tracepoint; did you mean '%s'?", word,
                           nearest);
        else
            rs_buffer_add(out, keys, length);
    }
    rs_buffer_string(out);
    return out->failed ? rs_fail_memory(error) : 0;
}

struct column {
    const char *label;
    const struct rs_tracing_field *field;
    uint32_t event;
    bool is_raw;
};

struct fields {
    RS_VECTOR(struct column) columns;
    bool wants_trace;
    struct rs_tracepoints *printer;
    /* Printing is slow, so each number is printed once. By the hash of its column and value; NULL shows the number. */
    struct rs_map printed;
    struct rs_string_table strings;
    struct rs_buffer text;
};

static int start(void *state, struct rs_totals *totals, const void *settings RS_UNUSED, struct rs_error *error)
{
    struct fields *self = state;
    const struct rs_header *header = totals->header;
    bool has_formats = false;
    for (size_t event = 0; event < header->events.count; event++)
        has_formats |= format_of(header, event) != NULL;
    if (!has_formats)
        return rs_fail(error, ENODATA, "the recording has no tracepoint whose fields could be sort keys");
    bool prints = self->wants_trace = rs_totals_wants_label(totals, "trace");
    for (size_t i = 0; *totals->options->labels[i]; i++) {
        const char *label = totals->options->labels[i], *key = label + strlen(RS_FIELD_KEY_PREFIX);
        if (!rs_starts_with(label, RS_FIELD_KEY_PREFIX))
            continue;
        if (!is_field(header, key))
            return rs_fail(error, ENOENT, "no tracepoint of the recording has the field '%s'", key);
        for (uint32_t event = 0; event < header->events.count; event++) {
            struct column column = {label, find_field(header, event, key), event, is_raw(key)};
            if (column.field && !rs_vector_push(&self->columns, column))
                return rs_fail_memory(error);
            prints |= column.field && !column.is_raw && rs_tracing_field_is_number(column.field);
        }
    }
    if (prints && !(self->printer = rs_tracepoints_new(header, rs_totals_symbolizer(totals), error)))
        return -EINVAL;
    return 1;
}

/* What follows "NAME=" in the kernel's words. NULL unless it comes just once: a string in the sample may mimic it. */
static const char *find_value(const char *text, const char *name, size_t *length)
{
    const char *found = NULL;
    for (const char *at = text; *name && (at = strstr(at, name)); at++) {
        if ((at != text && at[-1] != ' ') || at[strlen(name)] != '=')
            continue;
        if (found)
            return NULL;
        found = at + strlen(name) + 1;
    }
    *length = found ? strcspn(found, " ") : 0;
    *length -= *length && found[*length - 1] == ',';
    return *length ? found : NULL;
}

static bool print_number(struct fields *self, const struct column *column, const struct rs_pipeline_item *item,
                         const struct rs_sample *sample, struct rs_label *label)
{
    uint64_t key = rs_hash_pair((uintptr_t)column->field, (uint64_t)label->number);
    struct rs_map_entry *known = rs_map_find(&self->printed, key);
    if (!known) {
        const char *text = rs_tracepoint_text(self->printer, item->event, &item->task, sample);
        size_t length;
        const char *value = text ? find_value(text, column->field->name, &length) : NULL;
        char *end = NULL;
        bool is_plain = !value || (strtoll(value, &end, 10) == label->number && end == value + length);
        self->text.size = 0;
        rs_buffer_add(&self->text, value, is_plain ? 0 : length);
        const char *kept = is_plain ? NULL : rs_string_table_intern(&self->strings, rs_buffer_string(&self->text));
        if ((!is_plain && !kept) || !(known = rs_map_insert(&self->printed, key)))
            return false;
        known->pointer = (void *)kept;
    }
    label->text = known->pointer;
    return true;
}

static void put_bytes(struct rs_buffer *out, const struct rs_tracing_field *field, struct rs_cursor bytes)
{
    size_t size = rs_cursor_left(&bytes);
    const char *data = rs_cursor_bytes(&bytes, size);
    if (strstr(field->type, "char") && !strstr(field->type, "unsigned"))
        rs_buffer_add(out, data, size ? strnlen(data, size) : 0);
    else
        for (size_t i = 0; i < size; i++)
            rs_buffer_printf(out, "%02x", (unsigned char)data[i]);
}

static bool label_field(struct fields *self, struct rs_totals *totals, const struct column *column,
                        const struct rs_sample *sample, struct rs_analysed_sample *analysed)
{
    const struct rs_tracing_field *field = column->field;
    struct rs_cursor bytes = rs_tracing_bytes(totals->header, field, sample);
    struct rs_label label = {column->label};
    uint64_t value = 0;
    if (bytes.failed)
        return true;
    bool is_number = rs_tracing_number(totals->header, field, sample, &value);
    label.number = (int64_t)value;
    if (is_number && !column->is_raw && !print_number(self, column, analysed->item, sample, &label))
        return false;
    self->text.size = 0;
    if (!is_number)
        put_bytes(&self->text, field, bytes);
    else if (!label.text && (strchr(field->type, '*') || (!field->is_signed && label.number < 0)))
        rs_buffer_printf(&self->text, "0x%" PRIx64, value);
    if (!is_number || self->text.size)
        label.text = rs_buffer_string(&self->text);
    return !self->text.failed && rs_totals_label(totals, &analysed->labels, label);
}

static bool label_sample(void *state, struct rs_totals *totals, struct rs_analysed_sample *analysed)
{
    struct fields *self = state;
    const struct rs_pipeline_item *item = analysed->item;
    const struct rs_header *header = totals->header;
    struct rs_sample sample;
    /* A group's raw data is its leader's. */
    if (!item->kept || item->event != item->layout_event ||
        header->events.items[item->event].attr.type != PERF_TYPE_TRACEPOINT ||
        rs_sample_decode(&header->events.items[item->event].layout, item->record, &sample, NULL) < 0)
        return true;
    const char *text = self->wants_trace ? rs_tracepoint_text(self->printer, item->event, &item->task, &sample) : NULL;
    bool ok = !text || rs_totals_label(totals, &analysed->labels, (struct rs_label){"trace", text});
    for (size_t i = 0; ok && i < self->columns.count; i++)
        ok = self->columns.items[i].event != item->event ||
             label_field(self, totals, &self->columns.items[i], &sample, analysed);
    return ok;
}

static void release(void *state)
{
    struct fields *self = state;
    rs_vector_free(&self->columns);
    rs_tracepoints_free(self->printer);
    rs_map_free(&self->printed);
    rs_string_table_free(&self->strings);
    rs_buffer_free(&self->text);
}

const struct rs_analyser rs_field_analyser = {sizeof(struct fields), start, .sample = label_sample, .release = release};
