/* SPDX-License-Identifier: MIT */
/* Reads the file form's header: events before the records, and features after them. */
#include <inttypes.h>

#include "base/file.h"
#include "perfdata/features.h"
#include "perfdata/reader_state.h"
#include "perfdata/simpleperf.h"

#define MAX_ATTR_STRIDE 4096
#define EVENT_TYPE_NAME_SIZE 64
/* What simpleperf's records say stays in memory, so they may unpack to only this many times the file's size. */
#define MAX_KEPT_RATIO 64

struct file {
    struct rs_reader *reader;
    int fd;
    uint64_t size;
    struct rs_file_header header;
};

static bool holds(const struct file *file, struct rs_file_section section)
{
    return section.offset <= file->size && section.size <= file->size - section.offset;
}

static struct rs_file_section read_place(struct rs_cursor *cursor)
{
    struct rs_file_section section = {.offset = rs_cursor_u64(cursor)};
    section.size = rs_cursor_u64(cursor);
    return section;
}

/* Reads a section into `bytes`, and opens a cursor on it. -EBADMSG if it lies outside the file. */
static int load(const struct file *file, struct rs_file_section section, struct rs_buffer *bytes,
                struct rs_cursor *cursor)
{
    *cursor = rs_cursor_over(NULL, 0, false);
    if (!section.size)
        return 0;
    if (!holds(file, section) || section.size > RS_MAX_SECTION_SIZE)
        return -EBADMSG;
    char *room = rs_buffer_room(bytes, (size_t)section.size);
    ssize_t got = room ? rs_file_read_at(file->fd, room, (size_t)section.size, section.offset) : -ENOMEM;
    if (got < 0)
        return (int)got;
    *cursor = rs_cursor_over(room, (size_t)got, file->reader->framer.swap);
    return (uint64_t)got == section.size ? 0 : -EBADMSG;
}

static void read_fixed_part(struct rs_file_header *header, struct rs_cursor *cursor)
{
    header->magic = rs_cursor_u64(cursor);
    header->size = rs_cursor_u64(cursor);
    header->attr_size = rs_cursor_u64(cursor);
    header->attrs = read_place(cursor);
    header->data = read_place(cursor);
    header->event_types = read_place(cursor);
    for (size_t i = 0; i < RS_COUNT_OF(header->features) && header->size >= sizeof *header; i++)
        header->features[i] = rs_cursor_u64(cursor);

    /* The bits are an array of longs. perf always sets HOSTNAME, which tells if a big-endian machine's had 32 bits. */
    bool big_endian = cursor->swap == (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);
    uint64_t hostname = UINT64_C(1) << RS_FEATURE_HOSTNAME;
    if (big_endian && !(header->features[0] & hostname) && header->features[0] >> 32 & hostname)
        for (size_t i = 0; i < RS_COUNT_OF(header->features); i++)
            header->features[i] = header->features[i] << 32 | header->features[i] >> 32;
}

static int read_ids(const struct file *file, uint32_t event, struct rs_file_section place)
{
    struct rs_buffer bytes = {0};
    struct rs_cursor ids;
    int result = load(file, place, &bytes, &ids);
    while (!result && rs_cursor_left(&ids) >= sizeof(uint64_t))
        result = rs_header_add_id(&file->reader->header, event, rs_cursor_u64(&ids), NULL);
    rs_buffer_free(&bytes);
    return result;
}

static int read_events(const struct file *file, struct rs_cursor *attrs)
{
    uint64_t id_bytes = 0;
    int result = 0;
    while (!result && rs_cursor_left(attrs) >= file->header.attr_size) {
        struct rs_cursor room = rs_cursor_slice(attrs, file->header.attr_size - sizeof(struct rs_file_section));
        struct rs_file_section ids = read_place(attrs);
        union rs_attr attr;
        if (!rs_attr_read(&room, &attr))
            return -EBADMSG;
        int event = rs_header_add_event(&file->reader->header, &attr.attr, NULL, NULL);
        if (event < 0)
            return event;
        /* Ids that were cut off cost only the samples that need them. Events never share theirs. */
        if (holds(file, ids))
            result = (id_bytes += ids.size) > file->size ? -EBADMSG : read_ids(file, (uint32_t)event, ids);
    }
    return result;
}

/* Before Linux 3.11 this section named the tracepoints. */
static int read_event_types(const struct file *file)
{
    struct rs_header *header = &file->reader->header;
    struct rs_buffer bytes = {0};
    struct rs_cursor types;
    int result = load(file, file->header.event_types, &bytes, &types);
    for (size_t i = 0; i < header->events.count && !result; i++) {
        struct rs_header_event *event = &header->events.items[i];
        uint64_t config = rs_cursor_u64(&types);
        const char *name = rs_cursor_bytes(&types, EVENT_TYPE_NAME_SIZE);
        if (name && *name && event->attr.type == PERF_TYPE_TRACEPOINT && event->attr.config == config &&
            !(event->name = rs_arena_string(&header->arena, name, strnlen(name, EVENT_TYPE_NAME_SIZE))))
            result = -ENOMEM;
    }
    rs_buffer_free(&bytes);
    return result == -EBADMSG ? 0 : result;
}

static int read_feature(const struct file *file, unsigned feature, struct rs_file_section place)
{
    struct rs_reader *reader = file->reader;
    if (!holds(file, place))
        return -EBADMSG;
    if (feature == RS_FEATURE_SIMPLEPERF_INITIAL_MAPS) {
        struct rs_extent records = {file->fd, place.offset, place.offset + place.size};
        return rs_vector_push(&reader->extents, records) ? 0 : -ENOMEM;
    }
    if (!rs_feature_is_read(feature))
        return 0;
    struct rs_buffer bytes = {0};
    struct rs_cursor section;
    int result = load(file, place, &bytes, &section);
    if (!result)
        result = rs_reader_add_feature(reader, feature, &section);
    rs_buffer_free(&bytes);
    return result;
}

/* Reads the features whose bits the reader's header has, and counts those that are missing. */
static int read_feature_table(const struct file *file, uint64_t offset, unsigned *missing)
{
    struct rs_reader *reader = file->reader;
    struct rs_file_section entry = {offset, sizeof entry};
    struct rs_buffer bytes = {0};
    int result = 0;
    for (unsigned feature = 0; feature < RS_FEATURE_BITS && !result; feature++) {
        if (!rs_header_has_feature(&reader->header, feature))
            continue;
        struct rs_cursor cursor;
        result = load(file, entry, &bytes, &cursor);
        entry.offset += entry.size;
        if (!result)
            result = read_feature(file, feature, read_place(&cursor));
        *missing += result == -EBADMSG;
        result = result == -EBADMSG ? 0 : result;
    }
    rs_buffer_free(&bytes);
    return result;
}

/* What our writer knew at the start, for a file that has lost its end. Gives 1 if the file has it. */
static int read_stand_ins(const struct file *file)
{
    struct rs_header *header = &file->reader->header;
    struct rs_stand_in_index index;
    struct rs_buffer bytes = {0};
    struct rs_cursor cursor;
    uint64_t offset = file->header.data.offset - sizeof index;
    int result = load(file, (struct rs_file_section){offset, sizeof index}, &bytes, &cursor);
    for (size_t i = 0; i < RS_COUNT_OF(index.features); i++) {
        index.features[i] = rs_cursor_u64(&cursor);
        offset -= (uint64_t)__builtin_popcountll(index.features[i]) * sizeof(struct rs_file_section);
    }
    index.mark = rs_cursor_u64(&cursor);
    rs_buffer_free(&bytes);
    if (result < 0 || index.mark != RS_STAND_IN_MARK)
        return result == -EBADMSG ? 0 : result;
    unsigned missing = 0;
    memcpy(header->features, index.features, sizeof header->features);
    result = read_feature_table(file, offset, &missing);
    /* Stand-ins always say that it is. */
    header->is_unfinished = false;
    return result < 0 ? result : 1;
}

static int read_features(const struct file *file)
{
    struct rs_reader *reader = file->reader;
    memcpy(reader->header.features, file->header.features, sizeof reader->header.features);
    if (file->header.event_types.offset == RS_UNLISTED_FEATURE_MARK)
        reader->header.features[RS_FEATURE_RINGSIDE / 64] |= UINT64_C(1) << RS_FEATURE_RINGSIDE % 64;
    unsigned missing = 0;
    int result = read_feature_table(file, file->header.data.offset + file->header.data.size, &missing);
    if (missing) {
        reader->tally.cut_short = true;
        rs_reader_warn(reader, "is cut short or damaged after its records: %u of its header's sections %s missing",
                       missing, missing == 1 ? "is" : "are");
    }
    return result;
}

/* perf sets the data's size last. Until then it is 0, and a record stands where the feature table would. */
static bool was_killed(const struct file *file)
{
    uint64_t word;
    if (file->header.data.size)
        return false;
    if (rs_file_read_at(file->fd, &word, sizeof word, file->header.data.offset) != sizeof word)
        return file->header.features[0];
    word = file->reader->framer.swap ? __builtin_bswap64(word) : word;
    return word < file->header.data.offset || word > file->size;
}

static int find_records(const struct file *file)
{
    struct rs_reader *reader = file->reader;
    struct rs_file_section data = file->header.data;
    int result = 0;
    reader->is_cut_file = was_killed(file) || !holds(file, data);
    if (reader->is_cut_file) {
        reader->tally.cut_short = true;
        if ((result = read_stand_ins(file)) < 0)
            return result;
        if (data.size)
            rs_reader_warn(reader,
                           "is cut short: it holds %" PRIu64 " of %" PRIu64 " bytes of records, and has lost the build "
                           "ids and %s names that followed them",
                           file->size - RS_MIN(data.offset, file->size), data.size, result ? "function" : "event");
        else
            rs_reader_warn(reader, "was not finished (its recorder was killed, or is still running): reading the "
                                   "records that are there, without build ids and event names");
        data.offset = RS_MIN(data.offset, file->size);
        data.size = file->size - data.offset;
    } else {
        result = read_features(file);
    }
    reader->header.data_offset = data.offset;
    reader->header.data_size = data.size;
    struct rs_extent records = {file->fd, data.offset, data.offset + data.size};
    return result < 0 ? result : rs_vector_push(&reader->extents, records) ? 0 : -ENOMEM;
}

/* simpleperf puts symbols and event ids among its records, even the last ones. */
static int survey_simpleperf_records(struct rs_reader *reader, uint64_t file_size)
{
    struct rs_simpleperf_records state = {0};
    struct rs_tally tally = reader->tally;
    struct rs_raw_record record;
    uint64_t kept = 0;
    bool damaged = false;
    int result;
    rs_reader_enter_extent(reader, reader->extents.count - 1);
    while ((result = rs_framer_peek(&reader->framer, &record)) > 0) {
        struct rs_cursor body = rs_raw_record_body(&record, reader->framer.swap);
        kept += record.type >= RS_FILE_RECORD_FIRST ? record.size : 0;
        result = kept / MAX_KEPT_RATIO > file_size
                     ? -EBADMSG
                     : rs_simpleperf_read_record(&state, &reader->header, record.type, &body);
        damaged |= result < 0;
        if (result == -ENOMEM || (result = rs_framer_take(&reader->framer, &record)) < 0)
            break;
    }
    rs_simpleperf_records_free(&state);
    reader->tally = tally;
    if (damaged && !result)
        rs_reader_warn(reader, "has damaged simpleperf records; some names may be missing");
    return result;
}

static int read_header(struct file *file, const char **fault)
{
    struct rs_file_header *header = &file->header;
    struct rs_buffer bytes = {0};
    struct rs_cursor cursor;
    *fault = "it ends inside its header";
    int result = load(file, (struct rs_file_section){0, RS_MIN(sizeof *header, file->size)}, &bytes, &cursor);
    read_fixed_part(header, &cursor);
    if (!result && cursor.failed)
        result = -EBADMSG;
    if (!result) {
        *fault = "its header states impossible sizes";
        bool possible = header->size >= offsetof(struct rs_file_header, features) &&
                        header->attr_size >= PERF_ATTR_SIZE_VER0 + sizeof(struct rs_file_section) &&
                        header->attr_size <= MAX_ATTR_STRIDE;
        result = possible ? 0 : -EBADMSG;
    }
    if (!result) {
        *fault = "its list of events is cut off or damaged";
        result = load(file, header->attrs, &bytes, &cursor);
    }
    if (!result)
        result = read_events(file, &cursor);
    rs_buffer_free(&bytes);
    return result;
}

int rs_reader_read_file_header(struct rs_reader *reader, int fd, uint64_t file_size, struct rs_error *error)
{
    struct file file = {.reader = reader, .fd = fd, .size = file_size};
    const char *fault;
    int result = read_header(&file, &fault);
    if (result == -EBADMSG)
        return rs_fail(error, EBADMSG, "%s is a damaged recording: %s", reader->name, fault);
    if (!result)
        result = read_event_types(&file);
    if (!result)
        result = find_records(&file);
    if (!result && rs_simpleperf_wrote(&reader->header)) {
        reader->header.recorder = RS_RECORDED_BY_SIMPLEPERF;
        result = survey_simpleperf_records(reader, file_size);
    }
    return result < 0 ? rs_reader_fail(reader, result, error) : 0;
}
