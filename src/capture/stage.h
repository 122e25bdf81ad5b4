/* SPDX-License-Identifier: MIT */
/*
 * The pipeline's consumer for recording: it pins the files that are mapped, and gives a session's records as a file has
 * them, with plain call chains in place of stack copies. One thread at a time.
 */
#ifndef RS_CAPTURE_STAGE_H
#define RS_CAPTURE_STAGE_H

#include "capture/session.h"
#include "pipeline/pipeline.h"
#include "symbol/symbolizer.h"
#include "unwind/unwinder.h"

/* One record as it leaves the stage. Borrowed until the next call on the stage. */
struct rs_staged {
    const struct perf_event_header *record; /* laid out as header.events[event] says */
    uint64_t time;
    uint32_t event;
    struct rs_task task; /* as RS_TASK_SUBJECT says */
    /* For a sample only. */
    struct rs_sample sample; /* its callchain is the whole plain chain, even where the record keeps a stack copy */
};

typedef int rs_staged_fn(void *context, const struct rs_staged *staged, struct rs_error *error);

struct rs_stage;

/* The session must outlive the stage. `warn` may be NULL, and may be called from a thread that looks up names. */
struct rs_stage *rs_stage_new(struct rs_session *session, void (*warn)(void *context, const char *message),
                              void *context, struct rs_error *error);
void rs_stage_free(struct rs_stage *stage);

/* These live as long as the stage. */

/* The session's, with the events as a file has them: no registers or stack where those become a chain. */
const struct rs_header *rs_stage_header(const struct rs_stage *stage);
struct rs_objects *rs_stage_objects(const struct rs_stage *stage);
struct rs_symbolizer *rs_stage_symbolizer(const struct rs_stage *stage);
/* The pipeline's, so within rs_stage_pump they run ahead of the record. */
struct rs_machine *rs_stage_machine(const struct rs_stage *stage);
struct rs_unwinder *rs_stage_unwinder(const struct rs_stage *stage);
/* See rs_pipeline_unwind. */
struct rs_chain rs_stage_unwind(struct rs_stage *stage, const struct rs_task *task, const struct perf_event_attr *attr,
                                const struct rs_sample *sample);

/*
 * Passes what the session has ready through the stage to `take`, for some milliseconds at most. Call it at least every
 * 100 ms while JIT code may run. 1 when more may be ready at once, -EAGAIN to wait on the session's descriptor, 0 at
 * the session's end, or another negative errno, which may be `take`'s.
 */
int rs_stage_pump(struct rs_stage *stage, rs_staged_fn *take, void *context, struct rs_error *error);

/* Forgets objects that no address space holds and that the caller has not marked. See rs_capture_file_mark. */
void rs_stage_sweep(struct rs_stage *stage);

#endif
