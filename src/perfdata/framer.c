/* SPDX-License-Identifier: MIT */
#include "perfdata/framer.h"

#include <errno.h>

#define HEADER_SIZE sizeof(struct perf_event_header)
/* For the few records that are not held to 64 KiB. */
#define MAX_LONG_RECORD (256 * RS_MIB)

#define ENDS_INSIDE_RECORD "it ends inside a record"

static int damaged(struct rs_framer *framer, const char *damage)
{
    framer->damage = damage;
    return 0;
}

/* False if the size cannot be right. */
static bool read_header(const struct rs_framer *framer, const uint8_t *bytes, struct rs_raw_record *record)
{
    struct rs_cursor header = rs_cursor_over(bytes, HEADER_SIZE, framer->swap);
    record->type = rs_cursor_u32(&header);
    record->misc = rs_cursor_u16(&header);
    record->size = rs_cursor_u16(&header);
    if (record->type >= RS_SIMPLEPERF_RECORD_FIRST && record->type <= UINT16_MAX && !framer->is_pipe_form)
        record->size |= (size_t)record->misc << 16;
    return record->size >= HEADER_SIZE && record->size <= MAX_LONG_RECORD;
}

static int peek_packed(struct rs_framer *framer, struct rs_raw_record *record)
{
    struct rs_unpacker *unpacker = &framer->unpacker;
    ssize_t ready = rs_unpacker_need(unpacker, HEADER_SIZE);
    if (ready >= (ssize_t)HEADER_SIZE) {
        if (!read_header(framer, rs_unpacker_bytes(unpacker), record) || record->size > UINT16_MAX)
            return damaged(framer, "a compressed record has an impossible size");
        ready = rs_unpacker_need(unpacker, record->size);
        record->bytes = rs_unpacker_bytes(unpacker);
        record->was_packed = true;
        if (ready >= (ssize_t)record->size)
            return 1;
    }
    return ready == -EBADMSG ? damaged(framer, "its compressed data does not unpack") : (int)RS_MIN(ready, 0);
}

static int need_whole(struct rs_framer *framer, struct rs_raw_record *record)
{
    ssize_t ready = rs_input_need(&framer->input, record->size);
    record->bytes = rs_input_bytes(&framer->input);
    return ready < 0 ? (int)ready : (size_t)ready < record->size ? damaged(framer, ENDS_INSIDE_RECORD) : 1;
}

int rs_framer_peek_outer(struct rs_framer *framer, struct rs_raw_record *record)
{
    if (framer->damage)
        return 0;
    ssize_t ready = rs_input_need(&framer->input, HEADER_SIZE);
    if (ready < (ssize_t)HEADER_SIZE) {
        bool has_rest = ready || framer->unpacker.plain_at < framer->unpacker.plain.size;
        return ready < 0 ? (int)ready : damaged(framer, has_rest ? ENDS_INSIDE_RECORD : NULL);
    }
    if (!read_header(framer, rs_input_bytes(&framer->input), record))
        return damaged(framer, "a record has an impossible size");
    record->was_packed = false;
    int result = need_whole(framer, record);
    if (result <= 0 || record->type != RS_FILE_RECORD_TRACING_DATA || !framer->is_pipe_form)
        return result;

    struct rs_cursor body = rs_raw_record_body(record, framer->swap);
    uint32_t size = rs_cursor_u32(&body);
    if (size > MAX_LONG_RECORD)
        return damaged(framer, "its tracing data has an impossible size");
    record->size += size;
    return need_whole(framer, record);
}

static int unpack(struct rs_framer *framer, const struct rs_raw_record *record)
{
    struct rs_cursor body = rs_raw_record_body(record, framer->swap);
    if (record->type == RS_FILE_RECORD_COMPRESSED2)
        body = rs_cursor_slice(&body, rs_cursor_u64(&body));
    if (body.failed)
        return damaged(framer, "a compressed record has an impossible size");
    framer->tally->records[record->type]++;
    rs_input_advance(&framer->input, record->size);
    return rs_unpacker_feed(&framer->unpacker, body.at, rs_cursor_left(&body));
}

int rs_framer_peek(struct rs_framer *framer, struct rs_raw_record *record)
{
    int result = 0;
    while (!result && !framer->damage) {
        result = peek_packed(framer, record);
        if (result)
            break;
        result = rs_framer_peek_outer(framer, record);
        if (result <= 0 || (record->type != RS_FILE_RECORD_COMPRESSED && record->type != RS_FILE_RECORD_COMPRESSED2))
            break;
        result = unpack(framer, record);
    }
    return result;
}

/* A reader may keep some KiB for one of these, and a real one takes several bytes however well it is packed. */
static bool makes_state(uint32_t type)
{
    return type == PERF_RECORD_MMAP || type == PERF_RECORD_MMAP2 || type == PERF_RECORD_COMM ||
           type == PERF_RECORD_FORK || type == PERF_RECORD_KSYMBOL;
}

int rs_framer_take(struct rs_framer *framer, const struct rs_raw_record *record)
{
    if (record->was_packed) {
        framer->unpacker.plain_at += record->size;
        framer->unpacker.plain_total += makes_state(record->type) ? RS_UNPACK_MAX_RATIO : 0;
        return 0;
    }
    rs_input_advance(&framer->input, record->size);
    if (record->type != RS_FILE_RECORD_AUXTRACE)
        return 0;

    struct rs_cursor body = rs_raw_record_body(record, framer->swap);
    uint64_t start = framer->input.position, size = rs_cursor_u64(&body);
    int result = rs_input_seek(&framer->input, start + RS_MIN(size, UINT64_MAX - start));
    framer->tally->aux_bytes += framer->input.position - start;
    return result ? RS_MIN(result, 0) : damaged(framer, "it ends inside a hardware trace");
}
