/* SPDX-License-Identifier: MIT */
/* The input is five words that make an attribute, and then a record. Whatever decodes must encode and decode again. */
#include <stdlib.h>

#include "codec/encode.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check(bool holds)
{
    if (!holds)
        abort();
}

static void round_trip(const struct rs_layout *layout, const struct perf_event_header *record)
{
    struct rs_record decoded, again;
    struct rs_sample sample;
    struct rs_buffer buffer = {0};
    uint64_t time = rs_record_time(layout, record);
    if (rs_record_decode(layout, record, &decoded, &(struct rs_error){0}) < 0)
        return;
    check(record->size % 8 || time == decoded.sample_id.time);
    bool is_sample = rs_sample_decode(layout, record, &sample, NULL) == 0;
    if ((is_sample ? rs_encode_sample(&buffer, layout, &sample) : rs_encode_record(&buffer, layout, &decoded)) == 0) {
        check(rs_record_decode(layout, (const void *)buffer.data, &again, NULL) == 0);
        check(again.sample_id.time == decoded.sample_id.time && again.sample_id.id == decoded.sample_id.id);
    }
    rs_buffer_free(&buffer);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    uint64_t words[5];
    if (size < sizeof words + sizeof(struct perf_event_header) || size - sizeof words > UINT16_MAX)
        return 0;
    memcpy(words, data, sizeof words);
    struct perf_event_attr attr = {
        .sample_type = words[0],
        .read_format = (uint32_t)words[1],
        .sample_id_all = words[1] >> 32 & 1,
        .branch_sample_type = words[2],
        .sample_regs_user = words[3],
        .sample_regs_intr = words[4],
    };
    struct rs_layout layout;
    rs_layout_init(&layout, &attr, NULL);

    struct perf_event_header *record = malloc(size - sizeof words);
    check(record);
    memcpy(record, data + sizeof words, size - sizeof words);
    record->size = (uint16_t)(size - sizeof words);
    round_trip(&layout, record);
    free(record);
    return 0;
}
