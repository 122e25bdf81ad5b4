/* SPDX-License-Identifier: MIT */
/* Turns a recording's records into blocks that the rest of the library can use as they are. */
#include <inttypes.h>
#include <stdio.h>

#include "base/clock.h"
#include "base/file.h"
#include "perfdata/features.h"
#include "perfdata/reader_state.h"
#include "perfdata/router.h"
#include "perfdata/swap.h"

#define STREAM_PATIENCE (100 * RS_MILLISECOND)

const struct rs_header *rs_reader_header(const struct rs_reader *reader)
{
    return &reader->header;
}

struct rs_tally *rs_reader_tally(struct rs_reader *reader)
{
    return &reader->tally;
}

void rs_reader_warn(const struct rs_reader *reader, const char *format, ...)
{
    char message[1024];
    int length = snprintf(message, sizeof message, "%.512s ", reader->name);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message + length, sizeof message - (size_t)length, format, arguments);
    va_end(arguments);
    if (reader->warn)
        reader->warn(reader->context, message);
}

int rs_reader_fail(const struct rs_reader *reader, int result, struct rs_error *error)
{
    if (result == -ENOMEM)
        return rs_fail_memory(error);
    if (result == -EFBIG)
        return rs_fail(error, EFBIG, "%s is refused: its records unpack to more than %d times their size", reader->name,
                       RS_UNPACK_MAX_RATIO);
    if (result == -E2BIG)
        return rs_fail(error, E2BIG, "%s is refused: its header is past a limit (%d events, %u event ids, %zu MiB)",
                       reader->name, RS_MAX_EVENTS, RS_MAX_EVENT_IDS, RS_MAX_SECTION_SIZE / RS_MIB);
    return rs_fail(error, -result, "cannot read %s: %s", reader->name, strerror(-result));
}

int rs_reader_add_feature(struct rs_reader *reader, unsigned feature, struct rs_cursor *section)
{
    int result = rs_feature_read(&reader->header, feature, section);
    if (result == -EBADMSG)
        rs_reader_warn(reader, "has a damaged %s section, which is left out in part", rs_feature_name(feature));
    return result == -EBADMSG ? 0 : result;
}

void rs_reader_enter_extent(struct rs_reader *reader, size_t index)
{
    const struct rs_extent *extent = &reader->extents.items[index];
    reader->extent = index;
    reader->framer.damage = NULL;
    rs_input_reset(&reader->framer.input, extent->fd, false, extent->start, extent->end);
    rs_unpacker_free(&reader->framer.unpacker);
}

/* A directory's files are written side by side, so a round in one promises nothing of the others. */
static bool is_passed_on(const struct rs_reader *reader, uint32_t type)
{
    return rs_is_kernel_record(type) || (type == RS_FILE_RECORD_FINISHED_ROUND && !reader->header.is_directory);
}

/*
 * The common case, with no copy: reads the file straight into the buffer, and keeps the records that need no change.
 * Gives 1 if they fill it, 0 if it met one that does, or a negative errno.
 */
static int read_in_place(struct rs_reader *reader, uint8_t *buffer, size_t capacity, struct rs_block *block)
{
    struct rs_input *input = &reader->framer.input;
    size_t wanted = (size_t)RS_MIN(capacity, input->end - input->position), at = 0;
    ssize_t got = rs_file_read_at(input->fd, buffer, wanted, input->position);
    if (got < 0)
        return (int)got;
    bool is_full = true;
    while ((size_t)got - at >= sizeof(struct perf_event_header)) {
        const struct perf_event_header *record = (const void *)(buffer + at);
        /* Each size leads to the next header, so the CPU cannot fetch ahead by itself. */
        __builtin_prefetch(buffer + RS_MIN(at + 1024, capacity - 64));
        __builtin_prefetch(buffer + RS_MIN(at + 1088, capacity - 64));
        is_full = is_passed_on(reader, record->type) && record->size && record->size % 8 == 0;
        if (!is_full || record->size > (size_t)got - at)
            break;
        reader->tally.records[record->type]++;
        at += record->size;
    }
    *block = (struct rs_block){at, input->fd, input->position};
    int result = rs_input_seek(input, input->position + at);
    return result < 0 ? result : is_full && at;
}

/* Pads a record to 8 bytes, before the sample id that is found from its end. */
static void copy_record(const struct rs_reader *reader, const struct rs_raw_record *record, size_t size, uint8_t *to)
{
    size_t padding = size - record->size;
    if (RS_LIKELY(!padding)) {
        memcpy(to, record->bytes, size);
    } else {
        bool has_trailer = rs_is_kernel_record(record->type) && record->type != PERF_RECORD_SAMPLE;
        size_t trailer = has_trailer ? reader->header.events.items[0].layout.trailer_words * 8u : 0;
        size_t body = record->size - RS_MIN(trailer, record->size - sizeof(struct perf_event_header));
        memcpy(to, record->bytes, body);
        memset(to + body, 0, padding);
        memcpy(to + body + padding, record->bytes + body, record->size - body);
    }
    struct perf_event_header *header = (void *)to;
    *header = (struct perf_event_header){record->type, record->misc, (uint16_t)size};
    if (reader->framer.swap)
        rs_swap_record(&reader->header, header);
}

static void count_record(struct rs_tally *tally, uint32_t type)
{
    if (rs_is_kernel_record(type) || (type >= RS_FILE_RECORD_FIRST && type < RS_FILE_RECORD_END))
        tally->records[type]++;
    else if (type >= RS_SIMPLEPERF_RECORD_FIRST && type < RS_SIMPLEPERF_RECORD_END)
        tally->records[type - RS_SIMPLEPERF_RECORD_FIRST + RS_FILE_RECORD_END]++;
    else
        tally->unknown_records++;
}

/* Adds records one by one. Gives 1 when the block is as full as it can be now, 0 at the extent's end, or -errno. */
static int read_by_copying(struct rs_reader *reader, uint8_t *buffer, size_t capacity, struct rs_block *block)
{
    struct rs_framer *framer = &reader->framer;
    struct rs_raw_record record;
    int result;
    framer->input.deadline = 0;
    while ((result = rs_framer_peek(framer, &record)) > 0) {
        size_t size = rs_align_up(record.size, 8);
        bool is_wanted = is_passed_on(reader, record.type) || record.type == RS_FILE_RECORD_BUILD_ID;
        if (is_wanted && size > RS_RECORD_MAX_SIZE) {
            reader->tally.orphan_records++;
        } else if (is_wanted) {
            if (size > capacity - block->size)
                return 1;
            copy_record(reader, &record, size, buffer + block->size);
            block->size += size;
            block->fd = -1;
            if (framer->input.is_stream && !framer->input.deadline)
                framer->input.deadline = rs_now() + STREAM_PATIENCE;
        }
        count_record(&reader->tally, record.type);
        if ((framer->is_pipe_form && (result = rs_reader_keep_late_record(reader, &record)) < 0) ||
            (result = rs_framer_take(framer, &record)) < 0)
            break;
    }
    return result == -EAGAIN ? 1 : result;
}

static void leave_extent(struct rs_reader *reader)
{
    const struct rs_framer *framer = &reader->framer;
    const struct rs_extent *extent = &reader->extents.items[reader->extent];
    const char *damage = framer->damage;
    if (!damage && !framer->input.is_stream && framer->input.position < extent->end)
        damage = "it shrank while it was being read";
    uint64_t unread = framer->input.is_stream ? 0 : extent->end - framer->input.position;
    if (damage && unread > RS_RECORD_MAX_SIZE)
        rs_reader_warn(reader, "is damaged at byte %" PRIu64 " (%s); the %" PRIu64 " bytes from there on are left out",
                       framer->input.position, damage, unread);
    else if (damage && !reader->is_cut_file)
        rs_reader_warn(reader, "is cut short or damaged at byte %" PRIu64 " (%s); all before that was read",
                       framer->input.position, damage);
    reader->tally.cut_short |= damage != NULL;
    reader->bytes_before += framer->input.position + unread - extent->start;
    reader->tally.bytes_done = reader->bytes_before;
    if (++reader->extent < reader->extents.count)
        rs_reader_enter_extent(reader, reader->extent);
}

int rs_reader_read(struct rs_reader *reader, void *buffer, size_t capacity, struct rs_block *block,
                   struct rs_error *error)
{
    const struct rs_framer *framer = &reader->framer;
    *block = (struct rs_block){.fd = -1};
    while (!block->size && reader->extent < reader->extents.count) {
        bool is_plain = !framer->input.is_stream && !framer->swap && !framer->unpacker.context && !framer->damage;
        int result = is_plain ? read_in_place(reader, buffer, capacity, block) : 0;
        if (!result)
            result = read_by_copying(reader, buffer, capacity, block);
        if (result < 0)
            return rs_reader_fail(reader, result, error);
        reader->tally.bytes_done =
            reader->bytes_before + framer->input.position - reader->extents.items[reader->extent].start;
        if (!result)
            leave_extent(reader);
    }
    return block->size > 0;
}

static const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

int rs_reader_complete(struct rs_reader *reader, struct rs_error *error)
{
    struct rs_tally *tally = &reader->tally;
    if (rs_reader_apply_pending(reader) < 0)
        return rs_fail_memory(error);
    if (reader->header.is_unfinished) {
        tally->cut_short = true;
        rs_reader_warn(reader, "was not finished (its recorder was killed, ran out of disk or is still running): it "
                               "lacks its last moments, and names come from this machine's files");
    }
    if (tally->unknown_records)
        rs_reader_warn(reader, "has %" PRIu64 " record%s of a type that this ringside does not know: skipped",
                       tally->unknown_records, plural(tally->unknown_records));
    if (tally->orphan_records)
        rs_reader_warn(reader, "has %" PRIu64 " record%s of an event that it does not describe: skipped",
                       tally->orphan_records, plural(tally->orphan_records));
    return 0;
}
