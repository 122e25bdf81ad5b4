/* SPDX-License-Identifier: MIT */
/* What the decoder and the layers above it know about attributes. Any thread. */
#ifndef RS_CODEC_LAYOUT_H
#define RS_CODEC_LAYOUT_H

#include <ringside/record.h>

#define RS_ATTR_DEFAULT_SIZE 128

/* The fields of one word each, which come first in a sample, and the call chain. */
#define RS_PLAIN_FIELDS                                                                                                \
    (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR |                 \
     PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD | PERF_SAMPLE_CALLCHAIN)

struct rs_plain_sample {
    uint64_t ip, period;
    const uint64_t *chain;
    uint32_t chain_length;
};

/* A part of what rs_sample_decode gives, in a fraction of its time. False for other fields than those, and for damage.
 */
static inline bool rs_sample_read_plain(const struct rs_layout *layout, const struct perf_event_header *record,
                                        struct rs_plain_sample *sample)
{
    const uint64_t *words = (const uint64_t *)(const void *)record, fields = layout->sample_type;
    size_t count = record->size / 8U, fixed = layout->fixed_words;
    bool has_chain = fields & PERF_SAMPLE_CALLCHAIN;
    if (fields & ~(uint64_t)RS_PLAIN_FIELDS || count < fixed + has_chain ||
        (has_chain && words[fixed] >= count - fixed))
        return false;
    *sample = (struct rs_plain_sample){
        .ip = fields & PERF_SAMPLE_IP ? words[fields & PERF_SAMPLE_IDENTIFIER ? 2 : 1] : 0,
        .period = fields & PERF_SAMPLE_PERIOD ? words[fixed - 1] : layout->period,
        .chain = has_chain ? words + fixed + 1 : NULL,
        .chain_length = has_chain ? (uint32_t)words[fixed] : 0,
    };
    return true;
}

/* Copies `attr->size` bytes and zeroes the rest. -E2BIG when a member beyond our room is set. */
int rs_attr_import(union rs_attr *copy, const struct perf_event_attr *attr, struct rs_error *error);

/* The most that one sample takes, with call chains of `max_frames` and no payload whose size the attribute hides. */
size_t rs_attr_sample_size(const struct perf_event_attr *attr, size_t max_frames);

/* An event that counts nothing, and that any user may open. It starts disabled. */
static inline struct perf_event_attr rs_dummy_attr(void)
{
    return (struct perf_event_attr){PERF_TYPE_SOFTWARE,  sizeof(struct perf_event_attr),
                                    PERF_COUNT_SW_DUMMY, .disabled = 1,
                                    .exclude_kernel = 1, .exclude_hv = 1};
}

/* How many words one counter takes within a group's values. */
static inline unsigned rs_words_for_member(uint64_t read_format)
{
    return 1U + !!(read_format & PERF_FORMAT_ID) + !!(read_format & PERF_FORMAT_LOST);
}

static inline unsigned rs_words_for_times(uint64_t read_format)
{
    return !!(read_format & PERF_FORMAT_TOTAL_TIME_ENABLED) + !!(read_format & PERF_FORMAT_TOTAL_TIME_RUNNING);
}

#endif
