/* SPDX-License-Identifier: MIT */
/* Reads the pipe form's header, which comes as records: most before the first sample, and ours at the end too. */
#include "base/file.h"
#include "perfdata/build_id.h"
#include "perfdata/features.h"
#include "perfdata/reader_state.h"
#include "perfdata/sections.h"
#include "perfdata/tracing.h"

/* perf names its events after it has listed the kernel's mappings, so the search goes on past this many bytes of them.
 */
#define MAX_OTHER_BYTES (2 * RS_MIB)

static int add_event(struct rs_reader *reader, struct rs_cursor *body)
{
    union rs_attr attr;
    if (!rs_attr_read(body, &attr))
        return 0;
    int event = rs_header_add_event(&reader->header, &attr.attr, NULL, NULL), result = RS_MIN(event, 0);
    while (!result && rs_cursor_left(body) >= sizeof(uint64_t))
        result = rs_header_add_id(&reader->header, (uint32_t)event, rs_cursor_u64(body), NULL);
    return result;
}

static int add_tracing_data(struct rs_reader *reader, const struct rs_raw_record *record)
{
    struct rs_cursor body = rs_raw_record_body(record, reader->framer.swap);
    size_t size = rs_cursor_u32(&body);
    if (size > rs_cursor_left(&body))
        return 0;
    reader->header.features[0] |= UINT64_C(1) << RS_FEATURE_TRACING_DATA;
    return rs_tracing_data_set(&reader->header, body.end - size, size, NULL);
}

static int add_build_id(struct rs_header *header, struct rs_cursor *record)
{
    struct rs_header_build_id build_id;
    if (!rs_build_id_read(record, &build_id))
        return 0;
    build_id.path = rs_header_text(header, build_id.path);
    return build_id.path && rs_vector_push(&header->build_ids, build_id) ? 0 : -ENOMEM;
}

static int add_feature(struct rs_reader *reader, struct rs_cursor *body)
{
    uint64_t feature = rs_cursor_u64(body);
    /* perf ends the features with an empty one, whose number is one past its last. */
    bool is_flag = feature == RS_FEATURE_BRANCH_STACK || feature == RS_FEATURE_STAT;
    if (feature >= RS_FEATURE_BITS || (!rs_cursor_left(body) && !is_flag) ||
        rs_header_has_feature(&reader->header, (unsigned)feature))
        return 0;
    reader->header.features[feature / 64] |= UINT64_C(1) << feature % 64;
    return rs_reader_add_feature(reader, (unsigned)feature, body);
}

static int set_name(struct rs_header *header, struct rs_header_event *event, const struct rs_cursor *name)
{
    size_t length = strnlen((const char *)name->at, rs_cursor_left(name));
    const char *copy = length ? rs_arena_string(&header->arena, (const char *)name->at, length) : event->name;
    if (length && !copy)
        return -ENOMEM;
    event->name = copy;
    return 0;
}

static int update_event(struct rs_header *header, struct rs_cursor *body)
{
    uint64_t kind = rs_cursor_u64(body);
    uint32_t event = rs_header_event_of_id(header, rs_cursor_u64(body));
    return kind == RS_EVENT_UPDATE_NAME && event != RS_NONE ? set_name(header, &header->events.items[event], body) : 0;
}

struct pending_state {
    struct rs_buffer container; /* the pieces so far */
    size_t event_types;         /* perf wrote one for each event, in order */
};

static int add_piece(struct rs_reader *reader, struct rs_buffer *container, struct rs_cursor *body)
{
    uint64_t total = rs_cursor_u64(body), offset = rs_cursor_u64(body);
    if (!offset)
        container->size = 0;
    if (offset != container->size || offset >= total)
        return 0;
    rs_buffer_add(container, body->at, (size_t)RS_MIN(rs_cursor_left(body), total - offset));
    if (container->failed || container->size < total)
        return container->failed ? -ENOMEM : 0;
    struct rs_cursor section = rs_cursor_over(container->data, container->size, false);
    reader->header.features[RS_FEATURE_RINGSIDE / 64] |= UINT64_C(1) << RS_FEATURE_RINGSIDE % 64;
    return rs_reader_add_feature(reader, RS_FEATURE_RINGSIDE, &section);
}

static int add_event_type(struct rs_reader *reader, struct pending_state *state, struct rs_cursor *body)
{
    struct rs_header *header = &reader->header;
    uint64_t config = rs_cursor_u64(body);
    if (config == RS_PIECE_MAGIC)
        return add_piece(reader, &state->container, body);
    if (state->event_types == header->events.count)
        return 0;
    struct rs_header_event *event = &header->events.items[state->event_types++];
    bool matches = !event->name && event->attr.type == PERF_TYPE_TRACEPOINT && event->attr.config == config;
    return matches ? set_name(header, event, body) : 0;
}

int rs_reader_apply_pending(struct rs_reader *reader)
{
    struct rs_cursor records = rs_cursor_over(reader->pending.data, reader->pending.size, reader->framer.swap);
    struct pending_state state = {0};
    int result = reader->pending.failed ? -ENOMEM : 0;
    while (rs_cursor_left(&records) && !result) {
        struct rs_cursor whole = records;
        uint32_t type = rs_cursor_u32(&records);
        rs_cursor_u16(&records);
        struct rs_cursor body = rs_cursor_slice(&records, rs_cursor_u16(&records) - sizeof(struct perf_event_header));
        if (type == RS_FILE_RECORD_BUILD_ID)
            result = add_build_id(&reader->header, &whole);
        else if (type == RS_FILE_RECORD_FEATURE)
            result = add_feature(reader, &body);
        else if (type == RS_FILE_RECORD_EVENT_UPDATE)
            result = update_event(&reader->header, &body);
        else if (type == RS_FILE_RECORD_EVENT_TYPE)
            result = add_event_type(reader, &state, &body);
    }
    rs_buffer_free(&state.container);
    rs_buffer_free(&reader->pending);
    return result;
}

static int keep(struct rs_reader *reader, const struct rs_raw_record *record)
{
    rs_buffer_add(&reader->pending, record->bytes, record->size);
    return reader->pending.failed ? -ENOMEM : reader->pending.size > RS_MAX_SECTION_SIZE ? -E2BIG : 0;
}

int rs_reader_keep_late_record(struct rs_reader *reader, const struct rs_raw_record *record)
{
    if (record->type < RS_FILE_RECORD_FIRST || reader->framer.input.position < reader->surveyed_end)
        return 0;
    if (record->type == RS_FILE_RECORD_ATTR && !reader->warned_of_late_event) {
        reader->warned_of_late_event = true;
        rs_reader_warn(reader, "adds an event after its first samples; that event is left out");
    }
    struct rs_cursor body = rs_raw_record_body(record, reader->framer.swap);
    bool is_piece = record->type == RS_FILE_RECORD_EVENT_TYPE && rs_cursor_u64(&body) == RS_PIECE_MAGIC;
    return !record->was_packed && (is_piece || record->type == RS_FILE_RECORD_BUILD_ID) ? keep(reader, record) : 0;
}

static bool ends_preamble(const struct rs_raw_record *record)
{
    return record->type == PERF_RECORD_SAMPLE || record->type == RS_FILE_RECORD_AUXTRACE ||
           record->type == RS_FILE_RECORD_FINISHED_ROUND || record->type == RS_FILE_RECORD_FINISHED_INIT ||
           record->type == RS_FILE_RECORD_COMPRESSED || record->type == RS_FILE_RECORD_COMPRESSED2;
}

/* Some releases write features before the events that they name, so those wait until all events are known. */
static int survey(struct rs_reader *reader, bool to_the_end)
{
    struct rs_raw_record record;
    uint64_t other_bytes = 0;
    int result;
    while ((result = rs_framer_peek_outer(&reader->framer, &record)) > 0) {
        struct rs_cursor body = rs_raw_record_body(&record, reader->framer.swap);
        if (!to_the_end && (ends_preamble(&record) || other_bytes > MAX_OTHER_BYTES))
            return 0;
        if (record.type == RS_FILE_RECORD_ATTR)
            result = add_event(reader, &body);
        else if (record.type == RS_FILE_RECORD_TRACING_DATA)
            result = add_tracing_data(reader, &record);
        else if (record.type == RS_FILE_RECORD_BUILD_ID || record.type == RS_FILE_RECORD_FEATURE ||
                 record.type == RS_FILE_RECORD_EVENT_UPDATE || record.type == RS_FILE_RECORD_EVENT_TYPE)
            result = keep(reader, &record);
        else
            other_bytes += record.size;
        if (result < 0 || (result = rs_framer_take(&reader->framer, &record)) < 0)
            break;
    }
    return result;
}

/* When one of our pipes was saved to a file, its last record says where the rest of its header is. Empty otherwise. */
static struct rs_file_section find_tail(const struct rs_reader *reader)
{
    const struct rs_extent *extent = &reader->extents.items[0];
    uint8_t bytes[RS_PIECE_MIN_SIZE];
    if (extent->end - extent->start < sizeof bytes ||
        rs_file_read_at(extent->fd, bytes, sizeof bytes, extent->end - sizeof bytes) != sizeof bytes)
        return (struct rs_file_section){0};
    struct rs_cursor last = rs_cursor_over(bytes, sizeof bytes, reader->framer.swap);
    uint32_t type = rs_cursor_u32(&last);
    rs_cursor_u32(&last);
    uint64_t magic = rs_cursor_u64(&last), total = rs_cursor_u64(&last), size = rs_cursor_u64(&last);
    if (type != RS_FILE_RECORD_EVENT_TYPE || magic != RS_PIECE_MAGIC || total ||
        size > extent->end - extent->start - sizeof bytes)
        return (struct rs_file_section){0};
    return (struct rs_file_section){extent->end - sizeof bytes - size, size};
}

/* A saved pipe gives its whole header at once. Another tool's may have build ids anywhere, as after perf inject. */
static int survey_file(struct rs_reader *reader)
{
    struct rs_input *input = &reader->framer.input;
    struct rs_file_section tail = find_tail(reader);
    int result = tail.size ? survey(reader, false) : 0;
    if (!result)
        result = rs_input_seek(input, RS_MAX(input->position, tail.offset));
    return result < 0 ? result : survey(reader, true);
}

int rs_reader_read_pipe_header(struct rs_reader *reader, struct rs_error *error)
{
    struct rs_framer *framer = &reader->framer;
    framer->input.keeps_all = framer->input.is_stream;
    int result = framer->input.is_stream ? survey(reader, false) : survey_file(reader);
    reader->surveyed_end = framer->input.is_stream ? framer->input.position : UINT64_MAX;
    if (!result)
        result = rs_reader_apply_pending(reader);
    if (!result)
        result = rs_input_seek(&framer->input, RS_PIPE_HEADER_SIZE);
    framer->input.keeps_all = false;
    framer->damage = NULL;
    reader->tally = (struct rs_tally){0};
    return result < 0 ? rs_reader_fail(reader, result, error) : 0;
}
