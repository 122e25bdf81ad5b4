/* SPDX-License-Identifier: MIT */
#include "perfdata/simpleperf.h"
#include "perfdata/tracing.h"

#include <inttypes.h>
#include <stdio.h>

/* The new file, or NULL. It moves when the next is added. */
static struct rs_header_file *add_file(struct rs_header *header)
{
    struct rs_header_file file = {.path = "", .min_offset = UINT64_MAX};
    return rs_vector_push(&header->files, file) ? &header->files.items[header->files.count - 1] : NULL;
}

static enum rs_header_file_kind file_kind(uint64_t number)
{
    return (enum rs_header_file_kind)RS_MIN(number, RS_HEADER_FILE_UNKNOWN);
}

/* Reads the NUL-terminated name that ends a symbol. */
static int add_symbol(struct rs_header *header, struct rs_header_file *file, struct rs_header_symbol symbol,
                      struct rs_cursor *name)
{
    symbol.name = rs_header_text(header, rs_cursor_string(name));
    if (name->failed)
        return -EBADMSG;
    return symbol.name && rs_vector_push(&file->symbols, symbol) ? 0 : -ENOMEM;
}

static int read_plain_file(struct rs_header *header, struct rs_header_file *file, struct rs_cursor *entry)
{
    const char *path = rs_header_text(header, rs_cursor_string(entry));
    if (!path)
        return -ENOMEM;
    file->path = path;
    file->kind = file_kind(rs_cursor_u32(entry));
    file->min_address = rs_cursor_u64(entry);
    int result = 0;
    for (uint32_t left = rs_cursor_u32(entry); left && !result; left--) {
        struct rs_header_symbol symbol = {.address = rs_cursor_u64(entry)};
        symbol.size = rs_cursor_u32(entry);
        result = add_symbol(header, file, symbol, entry);
    }
    if ((file->kind == RS_HEADER_FILE_ELF || file->kind == RS_HEADER_FILE_MODULE) && rs_cursor_left(entry) >= 8)
        file->min_offset = rs_cursor_u64(entry);
    return result;
}

/* One field of a protocol buffer message: a number, or bytes. */
struct field {
    uint64_t tag, number;
    struct rs_cursor bytes;
};

static bool next_field(struct rs_cursor *message, struct field *field)
{
    enum {
        VARINT = 0,
        FIXED64 = 1,
        BYTES = 2,
        FIXED32 = 5
    };
    if (!rs_cursor_left(message))
        return false;
    uint64_t key = rs_cursor_uleb128(message), type = key & 7;
    *field = (struct field){.tag = key >> 3, .bytes = rs_cursor_over(NULL, 0, false)};
    if (type == VARINT)
        field->number = rs_cursor_uleb128(message);
    else if (type == BYTES)
        field->bytes = rs_cursor_slice(message, rs_cursor_uleb128(message));
    else if (type == FIXED64 || type == FIXED32)
        rs_cursor_bytes(message, type == FIXED64 ? 8 : 4);
    else
        rs_cursor_fail(message);
    return !message->failed;
}

static bool field_text(struct rs_header *header, const struct field *field, const char **text)
{
    const char *bytes = (const char *)field->bytes.at;
    const char *copy = rs_arena_string(&header->arena, bytes, strnlen(bytes, rs_cursor_left(&field->bytes)));
    if (copy)
        *text = copy;
    return copy;
}

static int read_symbol_message(struct rs_header *header, struct rs_header_file *file, struct rs_cursor *message)
{
    enum {
        ADDRESS = 1,
        SIZE,
        NAME
    };
    struct rs_header_symbol symbol = {.name = ""};
    for (struct field field; next_field(message, &field);) {
        if (field.tag == ADDRESS)
            symbol.address = field.number;
        else if (field.tag == SIZE)
            symbol.size = field.number;
        else if (field.tag == NAME && !field_text(header, &field, &symbol.name))
            return -ENOMEM;
    }
    if (message->failed)
        return -EBADMSG;
    return !*symbol.name || rs_vector_push(&file->symbols, symbol) ? 0 : -ENOMEM;
}

static int read_file_message(struct rs_header *header, struct rs_header_file *file, struct rs_cursor *message)
{
    enum {
        PATH = 1,
        KIND,
        MIN_ADDRESS,
        SYMBOL,
        DEX,
        ELF,
        MODULE,
        MIN_OFFSET = 1
    };
    int result = 0;
    for (struct field field; !result && next_field(message, &field);) {
        if (field.tag == PATH) {
            result = field_text(header, &field, &file->path) ? 0 : -ENOMEM;
        } else if (field.tag == KIND) {
            file->kind = file_kind(field.number);
        } else if (field.tag == MIN_ADDRESS) {
            file->min_address = field.number;
        } else if (field.tag == SYMBOL) {
            result = read_symbol_message(header, file, &field.bytes);
        } else if (field.tag == ELF || field.tag == MODULE) {
            file->min_offset = 0;
            for (struct field inner; next_field(&field.bytes, &inner);)
                if (inner.tag == MIN_OFFSET)
                    file->min_offset = inner.number;
        }
    }
    return result;
}

static int read_files(struct rs_header *header, struct rs_cursor *section, bool as_messages)
{
    while (rs_cursor_left(section)) {
        struct rs_cursor entry = rs_cursor_slice(section, rs_cursor_u32(section));
        if (!rs_cursor_left(&entry))
            return -EBADMSG;
        struct rs_header_file *file = add_file(header);
        if (!file)
            return -ENOMEM;
        int result = as_messages ? read_file_message(header, file, &entry) : read_plain_file(header, file, &entry);
        if (result < 0 || entry.failed)
            return result < 0 ? result : -EBADMSG;
    }
    return 0;
}

static int read_meta(struct rs_header *header, struct rs_cursor *section)
{
    int result = 0;
    while (rs_cursor_left(section) && *section->at && !result) {
        const char *key = rs_cursor_string(section), *value = rs_cursor_string(section);
        result = section->failed ? -EBADMSG : rs_header_set_note(header, key, value, NULL);
    }
    return result;
}

int rs_simpleperf_read_feature(struct rs_header *header, unsigned feature, struct rs_cursor *section)
{
    if (feature == RS_FEATURE_SIMPLEPERF_META)
        return read_meta(header, section);
    return read_files(header, section, feature == RS_FEATURE_SIMPLEPERF_FILES2);
}

bool rs_simpleperf_wrote(const struct rs_header *header)
{
    for (unsigned feature = RS_FEATURE_SIMPLEPERF_FILES; feature <= RS_FEATURE_SIMPLEPERF_INITIAL_MAPS; feature++)
        if (rs_header_has_feature(header, feature))
            return true;
    /* Its first releases had no feature of their own. perf always states its version. */
    return !header->version && header->command_line.count && strstr(header->command_line.items[0], "simpleperf");
}

static int read_dso(struct rs_simpleperf_records *records, struct rs_header *header, struct rs_cursor *body)
{
    uint64_t kind = rs_cursor_u64(body), dso = rs_cursor_u64(body), min_address = rs_cursor_u64(body);
    const char *path = rs_header_text(header, rs_cursor_string(body));
    if (body->failed)
        return -EBADMSG;
    struct rs_header_file *file = path ? add_file(header) : NULL;
    struct rs_map_entry *entry = file ? rs_map_insert(&records->file_by_dso, dso) : NULL;
    if (!entry)
        return -ENOMEM;
    entry->value = header->files.count - 1;
    file->path = path;
    file->kind = file_kind(kind);
    file->min_address = min_address;
    return 0;
}

static int read_symbol(const struct rs_simpleperf_records *records, struct rs_header *header, struct rs_cursor *body)
{
    struct rs_header_symbol symbol = {.address = rs_cursor_u64(body)};
    symbol.size = rs_cursor_u64(body);
    const struct rs_map_entry *entry = rs_map_find(&records->file_by_dso, rs_cursor_u64(body));
    return entry ? add_symbol(header, &header->files.items[entry->value], symbol, body) : -EBADMSG;
}

static int read_ids(struct rs_header *header, struct rs_cursor *body)
{
    int result = 0;
    for (uint64_t left = rs_cursor_u64(body); left && !result; left--) {
        uint64_t event = rs_cursor_u64(body), id = rs_cursor_u64(body);
        result = body->failed ? -EBADMSG : rs_header_add_id(header, (uint32_t)RS_MIN(event, RS_NONE), id, NULL);
    }
    return result;
}

static int read_blob(struct rs_header *header, struct rs_blob *blob, struct rs_cursor *body)
{
    uint32_t size = rs_cursor_u32(body);
    const void *data = rs_cursor_bytes(body, size);
    if (body->failed)
        return -EBADMSG;
    return blob == &header->tracing_data ? rs_tracing_data_set(header, data, size, NULL)
                                         : rs_header_blob(header, blob, data, size, NULL);
}

static int read_whole_record(struct rs_simpleperf_records *records, struct rs_header *header, uint32_t type,
                             struct rs_cursor *body)
{
    switch (type) {
    case RS_SIMPLEPERF_RECORD_KERNEL_SYMBOL:
        return read_blob(header, &header->kallsyms, body);
    case RS_SIMPLEPERF_RECORD_DSO:
        return read_dso(records, header, body);
    case RS_SIMPLEPERF_RECORD_SYMBOL:
        return read_symbol(records, header, body);
    case RS_SIMPLEPERF_RECORD_EVENT_ID:
        return read_ids(header, body);
    case RS_FILE_RECORD_TRACING_DATA: /* its first releases took perf's number, for another layout */
    case RS_SIMPLEPERF_RECORD_TRACING_DATA:
        return read_blob(header, &header->tracing_data, body);
    default:
        return 0;
    }
}

int rs_simpleperf_read_record(struct rs_simpleperf_records *records, struct rs_header *header, uint32_t type,
                              struct rs_cursor *body)
{
    struct rs_buffer *split = &records->split;
    if (type == RS_SIMPLEPERF_RECORD_SPLIT) {
        if (split->size > RS_MAX_SECTION_SIZE)
            return -EBADMSG;
        rs_buffer_add(split, body->at, rs_cursor_left(body));
        return split->failed ? -ENOMEM : 0;
    }
    if (type != RS_SIMPLEPERF_RECORD_SPLIT_END)
        return read_whole_record(records, header, type, body);

    struct rs_cursor whole = rs_cursor_over(split->data, split->size, body->swap);
    type = rs_cursor_u32(&whole);
    rs_cursor_u32(&whole);
    int result = read_whole_record(records, header, type, &whole);
    rs_buffer_free(split);
    return result;
}

void rs_simpleperf_records_free(struct rs_simpleperf_records *records)
{
    rs_buffer_free(&records->split);
    rs_map_free(&records->file_by_dso);
}

/* The list has a line "name,type,config" for each event, in the events' order. */
int rs_simpleperf_name_events(struct rs_header *header)
{
    const char *line = rs_header_note(header, "event_type_info");
    for (size_t i = 0; line && *line && i < header->events.count; i++) {
        struct rs_header_event *event = &header->events.items[i];
        char numbers[48];
        size_t length = strcspn(line, "\n");
        size_t tail = (size_t)snprintf(numbers, sizeof numbers, ",%" PRIu32 ",%" PRIu64, event->attr.type,
                                       (uint64_t)event->attr.config);
        if (!event->name && length > tail && !memcmp(line + length - tail, numbers, tail) &&
            !(event->name = rs_arena_string(&header->arena, line, length - tail)))
            return -ENOMEM;
        line += length + (line[length] == '\n');
    }
    return 0;
}
