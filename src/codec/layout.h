/* SPDX-License-Identifier: MIT */
/* What the decoder and the layers above it know about attributes. Any thread. */
#ifndef RS_CODEC_LAYOUT_H
#define RS_CODEC_LAYOUT_H

#include <ringside/record.h>

#define RS_ATTR_DEFAULT_SIZE 128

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
