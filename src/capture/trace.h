/* SPDX-License-Identifier: MIT */
/* A session's hardware trace, and what perf's decoders must know of it. On the session's thread. */
#ifndef RS_CAPTURE_TRACE_H
#define RS_CAPTURE_TRACE_H

#include "base/buffer.h"
#include "capture/plan.h"
#include "perfdata/writer.h"

struct rs_session;

/* All zeroes describes nothing. */
struct rs_trace_info {
    uint32_t decoder; /* perf's number for it; 0 for a trace that we cannot describe */
    struct rs_buffer words;
    struct rs_time_conversion_record conversion;
    bool is_timed; /* the trace's timestamps can be put on the records' clock */
};

/* For the session's first tracer, if it has any. */
int rs_trace_info_init(struct rs_trace_info *info, const struct rs_session *session, struct rs_error *error);
void rs_trace_info_free(struct rs_trace_info *info);

/* Before a file's first piece of trace. */
int rs_trace_info_write(const struct rs_trace_info *info, struct rs_writer *writer, struct rs_error *error);

/* A record's time on the trace's own counter, from which a decoder takes the high bits that packets leave out. */
uint64_t rs_trace_ticks(const struct rs_trace_info *info, uint64_t time);

/* The piece is borrowed for the call, which comes within a call on the session or its source. */
typedef int rs_trace_fn(void *context, const struct rs_aux_piece *piece, struct rs_error *error);
/* With `aux_overwrite`: hands over the newest trace of each AUX area. */
int rs_trace_dump(struct rs_session *session, rs_trace_fn *take, void *context, struct rs_error *error);

#endif
