/* SPDX-License-Identifier: MIT */
/* What a decoder must know of a hardware trace, in the records that perf's decoders read. Any thread. */
#ifndef RS_CAPTURE_TRACE_H
#define RS_CAPTURE_TRACE_H

#include "base/buffer.h"
#include "capture/plan.h"
#include "perfdata/writer.h"

struct rs_event_list;

/* All zeroes describes nothing. */
struct rs_trace_info {
    uint32_t decoder; /* perf's number for it; 0 for a trace that we cannot describe */
    struct rs_buffer words;
    struct rs_time_conversion_record conversion;
    bool is_timed; /* the trace's timestamps can be put on the records' clock */
};

/* For the plan's first tracer, once `samples`, the list of the plan's events, is mapped. */
int rs_trace_info_init(struct rs_trace_info *info, const struct rs_plan *plan, const struct rs_event_list *samples,
                       struct rs_error *error);
void rs_trace_info_free(struct rs_trace_info *info);

/* Before a file's first piece of trace. */
int rs_trace_info_write(const struct rs_trace_info *info, struct rs_writer *writer, struct rs_error *error);

/* A record's time on the trace's own counter, from which a decoder takes the high bits that packets leave out. */
uint64_t rs_trace_ticks(const struct rs_trace_info *info, uint64_t time);

#endif
