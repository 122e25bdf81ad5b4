/* SPDX-License-Identifier: MIT */
#include "perfdata/writer.h"

#include <zstd.h>

#include "perfdata/container.h"
#include "perfdata/destination.h"
#include "perfdata/router.h"

#define FLUSH_SIZE (480 * RS_KIB)

struct rs_writer {
    struct rs_destination destination;
    const struct rs_container_form *form;
    struct rs_container container;
    ZSTD_CCtx *compressor;
    struct rs_buffer plain;  /* records that wait to be compressed */
    struct rs_buffer output; /* what the next flush writes */
    struct rs_writer_totals added, written;
    bool round_has_records;
    struct rs_error failure; /* the first; its code is 0 until then */
};

static int fail(struct rs_writer *writer, int result)
{
    const char *name = writer->destination.name;
    if (result == -ENOSPC || result == -EDQUOT)
        return rs_fail(&writer->failure, -result, "cannot write %s: the disk is full%s", name,
                       result == -EDQUOT ? " (quota exceeded)" : "");
    if (result == -E2BIG)
        return rs_fail(&writer->failure, E2BIG,
                       "cannot write %s: an event has more ids (CPUs x threads) than a pipe can carry; write a file",
                       name);
    return rs_fail(&writer->failure, -result, "cannot write %s: %s", name, strerror(-result));
}

/* Every call ends here, so that one failure is reported by all that follow. */
static int outcome(struct rs_writer *writer, int result, struct rs_error *error)
{
    if (result < 0 && !writer->failure.code)
        fail(writer, result);
    if (writer->failure.code && error)
        *error = writer->failure;
    return -writer->failure.code;
}

static int check_events(const struct rs_header *header, struct rs_error *error)
{
    if (!header->events.count)
        return rs_fail(error, EINVAL, "a recording needs at least one event");
    const struct rs_layout *first = &header->events.items[0].layout;
    for (size_t i = 1; i < header->events.count; i++) {
        const struct rs_layout *layout = &header->events.items[i].layout;
        if (!first->id.in_sample || memcmp(&layout->id, &first->id, sizeof first->id) != 0)
            return rs_fail(error, EINVAL,
                           "the events' records cannot be told apart; give each PERF_SAMPLE_IDENTIFIER and the same "
                           "sample_id_all");
    }
    return 0;
}

static int start(struct rs_writer *writer, const struct rs_header *header, const struct rs_writer_settings *settings,
                 struct rs_error *error)
{
    int level = settings->compression_level;
    if (level < 0 || level > ZSTD_maxCLevel())
        return rs_fail(error, EINVAL, "the compression level %d is not between 1 and %d", level, ZSTD_maxCLevel());
    int result = check_events(header, error);
    if (result < 0 || (result = rs_destination_open(&writer->destination, settings, error)) < 0)
        return result;
    if (level) {
        writer->compressor = ZSTD_createCCtx();
        if (!writer->compressor)
            return rs_fail_memory(error);
        ZSTD_CCtx_setParameter(writer->compressor, ZSTD_c_compressionLevel, level);
        /* The highest levels would make every reader hold a window of 128 MiB. */
        if (level > 16)
            ZSTD_CCtx_setParameter(writer->compressor, ZSTD_c_windowLog, 23);
    }
    writer->form = writer->destination.is_stream ? &rs_pipe_form : &rs_file_form;
    writer->container = (struct rs_container){
        .fd = writer->destination.fd,
        .header = header,
        .facts = {.unfinished = true, .compression_level = (uint32_t)level, .compression_ratio = 1},
    };
    result = outcome(writer, writer->form->begin(&writer->container), error);
    return result < 0 || settings->appear_when_whole ? result : rs_destination_publish(&writer->destination, error);
}

struct rs_writer *rs_writer_open(const struct rs_header *header, const struct rs_writer_settings *settings,
                                 struct rs_error *error)
{
    struct rs_writer *writer = calloc(1, sizeof *writer);
    if (!writer) {
        rs_error_set(error, ENOMEM, "out of memory");
    } else if (start(writer, header, settings, error) < 0) {
        rs_writer_close(writer);
        writer = NULL;
    }
    return writer;
}

/* A slice is small enough to fit in one record even if it does not shrink. perf 6.1 knows only this record type. */
static int compress_slice(struct rs_writer *writer, const char *data, size_t size)
{
    struct perf_event_header header = {.type = RS_FILE_RECORD_COMPRESSED};
    char *room = rs_buffer_room(&writer->output, RS_RECORD_MAX_SIZE);
    if (!room)
        return -ENOMEM;
    ZSTD_inBuffer in = {data, size, 0};
    ZSTD_outBuffer out = {room, RS_RECORD_MAX_SIZE, sizeof header};
    if (ZSTD_compressStream2(writer->compressor, &out, &in, ZSTD_e_flush) != 0)
        return -ENOMEM;
    header.size = (uint16_t)out.pos;
    memcpy(room, &header, sizeof header);
    writer->output.size += out.pos;
    return 0;
}

static int compress(struct rs_writer *writer)
{
    struct rs_buffer *plain = &writer->plain;
    int result = plain->failed ? -ENOMEM : 0;
    for (size_t at = 0; at < plain->size && !result; at += RS_COMPRESSED_SLICE)
        result = compress_slice(writer, plain->data + at, RS_MIN(plain->size - at, RS_COMPRESSED_SLICE));
    plain->size = 0;
    return result;
}

static int flush(struct rs_writer *writer)
{
    int result = writer->failure.code ? -writer->failure.code : compress(writer);
    if (!result && (writer->output.size || writer->output.failed))
        result = writer->form->append(&writer->container, &writer->output);
    writer->output.size = 0;
    if (!result)
        writer->written = writer->added;
    return result;
}

static int flush_if_full(struct rs_writer *writer)
{
    if (writer->output.failed || writer->plain.failed)
        return -ENOMEM;
    return writer->output.size + writer->plain.size >= FLUSH_SIZE ? flush(writer) : 0;
}

static void note_sample(struct rs_writer *writer, const struct perf_event_header *record)
{
    const struct rs_header *header = writer->container.header;
    struct rs_feature_facts *facts = &writer->container.facts;
    uint32_t event = rs_route_record(header, record);
    uint64_t time = event == RS_NONE ? 0 : rs_record_time(&header->events.items[event].layout, record);
    if (time && (time < facts->first_sample_time || !facts->first_sample_time))
        facts->first_sample_time = time;
    facts->last_sample_time = RS_MAX(facts->last_sample_time, time);
    writer->added.samples++;
}

static bool are_whole_records(const char *records, size_t size)
{
    for (size_t at = 0; at < size;) {
        const struct perf_event_header *record = (const void *)(records + at);
        if (size - at < sizeof *record || !record->size || record->size % 8 || record->size > size - at)
            return false;
        at += record->size;
    }
    return true;
}

int rs_writer_add(struct rs_writer *writer, const void *records, size_t size, struct rs_error *error)
{
    if (!are_whole_records(records, size))
        return rs_fail(error, EINVAL, "a record's size is 0, no multiple of 8, or past the end of the bytes given");
    struct rs_buffer *buffer = writer->compressor ? &writer->plain : &writer->output;
    int result = -writer->failure.code;
    for (size_t at = 0; at < size && !result;) {
        const struct perf_event_header *record = (const void *)((const char *)records + at);
        if (record->type == PERF_RECORD_SAMPLE)
            note_sample(writer, record);
        rs_buffer_add(buffer, record, record->size);
        writer->added.record_bytes += record->size;
        writer->round_has_records = true;
        at += record->size;
        result = flush_if_full(writer);
    }
    return outcome(writer, result, error);
}

int rs_writer_end_round(struct rs_writer *writer, struct rs_error *error)
{
    _Alignas(8) struct perf_event_header round = {RS_FILE_RECORD_FINISHED_ROUND, 0, sizeof round};
    int result = rs_writer_add(writer, &round, writer->round_has_records ? sizeof round : 0, error);
    writer->round_has_records = false;
    return result;
}

/* Begins a record that readers must find without unpacking. */
static int add_uncompressed(struct rs_writer *writer, const void *start, size_t size)
{
    int result = writer->failure.code ? -writer->failure.code : compress(writer);
    if (!result)
        rs_buffer_add(&writer->output, start, size);
    return result;
}

int rs_writer_end_preamble(struct rs_writer *writer, struct rs_error *error)
{
    /* perf 5.10 stops at FINISHED_INIT, which says the same. */
    struct perf_event_header end = {RS_FILE_RECORD_FINISHED_ROUND, 0, sizeof end};
    return outcome(writer, add_uncompressed(writer, &end, sizeof end), error);
}

int rs_writer_add_aux_info(struct rs_writer *writer, uint32_t type, const uint64_t *words, size_t count,
                           struct rs_error *error)
{
    struct {
        struct perf_event_header header;
        uint32_t type, reserved;
    } info = {{RS_FILE_RECORD_AUXTRACE_INFO, 0, (uint16_t)(sizeof info + count * sizeof *words)}, type, 0};
    if (count > (RS_RECORD_MAX_SIZE - sizeof info) / sizeof *words)
        return rs_fail(error, E2BIG, "the description of AUX data does not fit in a record");
    int result = add_uncompressed(writer, &info, sizeof info);
    if (!result)
        rs_buffer_add(&writer->output, words, count * sizeof *words);
    return outcome(writer, result < 0 ? result : flush_if_full(writer), error);
}

int rs_writer_add_aux(struct rs_writer *writer, const struct rs_aux_piece *piece, struct rs_error *error)
{
    size_t size = piece->parts[0].iov_len + piece->parts[1].iov_len;
    struct rs_auxtrace_record record = {
        .header = {RS_FILE_RECORD_AUXTRACE, 0, sizeof record},
        .size = rs_align_up(size, 8),
        .offset = piece->offset,
        .reference = piece->reference,
        .area = piece->area,
        .tid = piece->tid,
        .cpu = piece->cpu,
    };
    int result = add_uncompressed(writer, &record, sizeof record);
    if (result < 0)
        return outcome(writer, result, error);
    struct rs_file_section place = {writer->container.end + writer->output.size - sizeof record, sizeof record};
    if (!writer->destination.is_stream && !rs_vector_push(&writer->container.facts.aux_records, place))
        return outcome(writer, -ENOMEM, error);
    for (size_t i = 0; i < RS_COUNT_OF(piece->parts); i++)
        rs_buffer_add(&writer->output, piece->parts[i].iov_base, piece->parts[i].iov_len);
    rs_buffer_fill(&writer->output, 0, (size_t)record.size - size);
    writer->added.record_bytes += sizeof record + record.size;
    writer->round_has_records = true;
    return outcome(writer, flush_if_full(writer), error);
}

int rs_writer_flush(struct rs_writer *writer, struct rs_error *error)
{
    return outcome(writer, flush(writer), error);
}

int rs_writer_finish(struct rs_writer *writer, struct rs_error *error)
{
    struct rs_container *container = &writer->container;
    int result = flush(writer);
    container->facts.unfinished = false;
    container->facts.compression_ratio = (uint32_t)RS_MAX(writer->written.record_bytes / container->end, 1);
    result = outcome(writer, result < 0 ? result : writer->form->finish(container), error);
    return result < 0 ? result : rs_destination_publish(&writer->destination, error);
}

struct rs_writer_totals rs_writer_totals(const struct rs_writer *writer)
{
    struct rs_writer_totals totals = writer->written;
    totals.file_bytes = writer->container.size;
    totals.is_pipe = writer->destination.is_stream;
    return totals;
}

void rs_writer_close(struct rs_writer *writer)
{
    if (!writer)
        return;
    rs_destination_close(&writer->destination);
    ZSTD_freeCCtx(writer->compressor);
    rs_buffer_free(&writer->plain);
    rs_buffer_free(&writer->output);
    rs_buffer_free(&writer->container.table);
    rs_vector_free(&writer->container.rooms);
    rs_vector_free(&writer->container.facts.aux_records);
    free(writer);
}

void rs_writer_discard(struct rs_writer *writer)
{
    if (writer)
        rs_destination_withdraw(&writer->destination);
    rs_writer_close(writer);
}
