/* SPDX-License-Identifier: MIT */
/* Counter values as read_format lays them out. */
#include "base/error.h"
#include "codec/layout.h"

int rs_values_decode(uint64_t read_format, const uint64_t *words, size_t size, struct rs_values *values)
{
    size_t available = RS_MIN(size, RS_RECORD_MAX_SIZE) / 8;
    size_t member = rs_words_for_member(read_format);
    bool group = read_format & PERF_FORMAT_GROUP;
    size_t shared = group + rs_words_for_times(read_format);
    if (available < shared || !available)
        return -EBADMSG;
    uint64_t count = group ? words[0] : 1;
    if (count > available || count * member > available - shared)
        return -EBADMSG;

    /* In both forms the times follow the first word. */
    const uint64_t *time = words + 1;
    *values = (struct rs_values){.format = read_format, .count = count, .words = words};
    if (read_format & PERF_FORMAT_TOTAL_TIME_ENABLED)
        values->time_enabled = *time++;
    if (read_format & PERF_FORMAT_TOTAL_TIME_RUNNING)
        values->time_running = *time;
    return (int)((shared + count * member) * 8);
}

struct rs_value rs_values_at(const struct rs_values *values, size_t index)
{
    struct rs_value value = {0};
    if (index >= values->count)
        return value;
    const uint64_t *word = values->words + 1 + rs_words_for_times(values->format);
    if (values->format & PERF_FORMAT_GROUP) {
        word += index * rs_words_for_member(values->format);
        value.value = *word++;
    } else {
        value.value = values->words[0];
    }
    if (values->format & PERF_FORMAT_ID)
        value.id = *word++;
    if (values->format & PERF_FORMAT_LOST)
        value.lost = *word;
    return value;
}
