/* SPDX-License-Identifier: MIT */
#include "perfdata/swap.h"

#include <endian.h>

#include "base/cursor.h"

/* Swaps the number at the cursor, whose bytes are ours to change, and gives its value. */
static uint64_t swap_number(struct rs_cursor *cursor, size_t size)
{
    struct rs_cursor before = *cursor;
    uint64_t value = size == 8 ? rs_cursor_u64(&before) : size == 4 ? rs_cursor_u32(&before) : rs_cursor_u16(&before);
    uint8_t *bytes = (uint8_t *)rs_cursor_bytes(cursor, size);
    for (size_t i = 0; bytes && i < size / 2; i++) {
        uint8_t byte = bytes[i];
        bytes[i] = bytes[size - 1 - i];
        bytes[size - 1 - i] = byte;
    }
    return value;
}

static void swap_words(struct rs_cursor *cursor, uint64_t count)
{
    for (; count && !cursor->failed; count--)
        swap_number(cursor, 8);
}

/* In a shape, 2, 4 and 8 are numbers of that size, '.' is 8 plain bytes, and '*' is words to the end. */
static void swap_shape(struct rs_cursor *cursor, const char *shape)
{
    for (; *shape; shape++) {
        if (*shape == '*')
            swap_words(cursor, rs_cursor_left(cursor) / 8);
        else if (*shape == '.')
            rs_cursor_bytes(cursor, 8);
        else
            swap_number(cursor, (size_t)(*shape - '0'));
    }
}

/*
 * Big-endian compilers lay bit-fields out from a word's top, and little-endian ones from its bottom. `widths` ends with
 * 0, and the fields after it are single bits.
 */
static uint64_t mirror_fields(uint64_t word, const uint8_t *widths)
{
    uint64_t mirrored = 0;
    for (unsigned low = 0, width; low < 64; low += width) {
        width = *widths ? *widths++ : 1;
        unsigned high = 64 - low - width;
        uint64_t mask = (UINT64_C(1) << width) - 1;
        mirrored |= BYTE_ORDER == LITTLE_ENDIAN ? (word >> high & mask) << low : (word >> low & mask) << high;
    }
    return mirrored;
}

static void swap_fields(struct rs_cursor *cursor, const uint8_t *widths)
{
    void *place = (void *)cursor->at;
    uint64_t word = mirror_fields(rs_cursor_u64(cursor), widths);
    if (!cursor->failed)
        memcpy(place, &word, sizeof word);
}

void rs_swap_attr(union rs_attr *attr)
{
    static const uint8_t up_to_precise_ip[] = {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2, 0};
    struct rs_cursor cursor = rs_cursor_over(attr, sizeof *attr, true);
    swap_shape(&cursor, "448888");
    swap_fields(&cursor, up_to_precise_ip);
    swap_shape(&cursor, "44888844842244*");
}

static void swap_values(struct rs_cursor *cursor, uint64_t format)
{
    uint64_t times =
        (uint64_t)__builtin_popcountll(format & (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING));
    uint64_t each = 1 + (uint64_t)__builtin_popcountll(format & (PERF_FORMAT_ID | PERF_FORMAT_LOST));
    uint64_t count = format & PERF_FORMAT_GROUP ? swap_number(cursor, 8) : 1;
    swap_words(cursor, times + RS_MIN(count, RS_RECORD_MAX_SIZE) * each);
}

static void swap_branches(struct rs_cursor *cursor, uint64_t type)
{
    static const uint8_t flags[] = {1, 1, 1, 1, 16, 4, 2, 4, 3, 0};
    uint64_t count = swap_number(cursor, 8);
    swap_words(cursor, !!(type & PERF_SAMPLE_BRANCH_HW_INDEX));
    for (uint64_t i = 0; i < count && !cursor->failed; i++) {
        swap_words(cursor, 2);
        swap_fields(cursor, flags);
    }
    swap_words(cursor, type & PERF_SAMPLE_BRANCH_COUNTERS ? count : 0);
}

static void swap_registers(struct rs_cursor *cursor, unsigned count)
{
    if (swap_number(cursor, 8) != PERF_SAMPLE_REGS_ABI_NONE)
        swap_words(cursor, count);
}

static void swap_flagged_words(struct rs_cursor *cursor, uint64_t bits)
{
    swap_words(cursor, (uint64_t)__builtin_popcountll(bits));
}

static void swap_sample(struct rs_cursor *cursor, const struct rs_layout *layout)
{
    uint64_t type = layout->sample_type;
    swap_flagged_words(cursor, type & (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP));
    swap_shape(cursor, type & PERF_SAMPLE_TID ? "44" : "");
    swap_flagged_words(cursor, type & (PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID));
    swap_shape(cursor, type & PERF_SAMPLE_CPU ? "44" : "");
    swap_flagged_words(cursor, type & PERF_SAMPLE_PERIOD);
    if (type & PERF_SAMPLE_READ)
        swap_values(cursor, layout->read_format);
    if (type & PERF_SAMPLE_CALLCHAIN)
        swap_words(cursor, swap_number(cursor, 8));
    if (type & PERF_SAMPLE_RAW)
        rs_cursor_bytes(cursor, rs_align_up(swap_number(cursor, 4) + 4, 8) - 4);
    if (type & PERF_SAMPLE_BRANCH_STACK)
        swap_branches(cursor, layout->branch_sample_type);
    if (type & PERF_SAMPLE_REGS_USER)
        swap_registers(cursor, layout->user_regs_count);
    if (type & PERF_SAMPLE_STACK_USER) {
        uint64_t size = swap_number(cursor, 8);
        rs_cursor_bytes(cursor, size);
        swap_words(cursor, size != 0);
    }
    swap_words(cursor, !!(type & PERF_SAMPLE_WEIGHT_TYPE));
    swap_flagged_words(cursor, type & (PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_TRANSACTION));
    if (type & PERF_SAMPLE_REGS_INTR)
        swap_registers(cursor, layout->intr_regs_count);
    swap_flagged_words(cursor, type & (PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_CGROUP | PERF_SAMPLE_DATA_PAGE_SIZE |
                                       PERF_SAMPLE_CODE_PAGE_SIZE | PERF_SAMPLE_AUX));
}

static void swap_sample_id(struct rs_cursor *cursor, uint64_t type)
{
    swap_shape(cursor, type & PERF_SAMPLE_TID ? "44" : "");
    swap_flagged_words(cursor, type & (PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID));
    swap_shape(cursor, type & PERF_SAMPLE_CPU ? "44" : "");
    swap_flagged_words(cursor, type & PERF_SAMPLE_IDENTIFIER);
}

static const char *body_shape(const struct perf_event_header *record)
{
    static const char *const shapes[] = {
        [PERF_RECORD_MMAP] = "44888",
        [PERF_RECORD_LOST] = "88",
        [PERF_RECORD_COMM] = "44",
        [PERF_RECORD_EXIT] = "44448",
        [PERF_RECORD_THROTTLE] = "888",
        [PERF_RECORD_UNTHROTTLE] = "888",
        [PERF_RECORD_FORK] = "44448",
        [PERF_RECORD_READ] = "44*",
        [PERF_RECORD_MMAP2] = "44888448844",
        [PERF_RECORD_AUX] = "888",
        [PERF_RECORD_ITRACE_START] = "44",
        [PERF_RECORD_LOST_SAMPLES] = "8",
        [PERF_RECORD_SWITCH_CPU_WIDE] = "44",
        [PERF_RECORD_NAMESPACES] = "44*",
        [PERF_RECORD_KSYMBOL] = "8422",
        [PERF_RECORD_BPF_EVENT] = "224",
        [PERF_RECORD_CGROUP] = "8",
        [PERF_RECORD_TEXT_POKE] = "822",
        [PERF_RECORD_AUX_OUTPUT_HW_ID] = "8",
        [PERF_RECORD_CALLCHAIN_DEFERRED] = "*",
        [RS_FILE_RECORD_BUILD_ID] = "4",
    };
    if (record->type == PERF_RECORD_MMAP2 && record->misc & PERF_RECORD_MISC_MMAP_BUILD_ID)
        return "44888...44";
    return record->type < RS_COUNT_OF(shapes) && shapes[record->type] ? shapes[record->type] : "";
}

void rs_swap_record(const struct rs_header *header, struct perf_event_header *record)
{
    const struct rs_layout *layout = &header->events.items[0].layout;
    uint32_t event = rs_header_event_of_id(header, __builtin_bswap64(rs_record_id(layout, record)));
    if (event != RS_NONE)
        layout = &header->events.items[event].layout;

    struct rs_cursor cursor = rs_cursor_over(record + 1, record->size - sizeof *record, true);
    if (record->type == PERF_RECORD_SAMPLE) {
        swap_sample(&cursor, layout);
        return;
    }
    size_t trailer = record->type < RS_FILE_RECORD_FIRST ? layout->trailer_words * 8u : 0;
    struct rs_cursor body = rs_cursor_slice(&cursor, rs_cursor_left(&cursor) - trailer);
    swap_shape(&body, body_shape(record));
    if (trailer)
        swap_sample_id(&cursor, layout->sample_type);
}
