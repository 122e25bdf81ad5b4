/* SPDX-License-Identifier: MIT */
/* The results of `stat` as a table, or in perf's CSV and JSON columns. Any thread, each with its own buffer. */
#ifndef RS_OUTPUT_COUNTS_STAT_H
#define RS_OUTPUT_COUNTS_STAT_H

#include "base/buffer.h"
#include "count/rows.h"

struct rs_stat_style {
    const char *separator; /* CSV; or NULL */
    bool json;
    bool per_cpu, has_cgroups, repeated, intervals;
    bool group_digits;
};

static inline bool rs_stat_is_table(const struct rs_stat_style *style)
{
    return !style->separator && !style->json;
}

/* The line above a table of intervals. Nothing in the other styles. */
void rs_stat_write_columns(struct rs_buffer *out, const struct rs_stat_style *style);
/* One interval, which ended `time` after the start. */
void rs_stat_write_interval(struct rs_buffer *out, const struct rs_stat_style *style, const struct rs_stat_rows *rows,
                            uint64_t time);
/* A whole run, or the mean of several. `subject` says what was counted. */
void rs_stat_write_totals(struct rs_buffer *out, const struct rs_stat_style *style, const struct rs_stat_rows *rows,
                          const char *subject);

#endif
