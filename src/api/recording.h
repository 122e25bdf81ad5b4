/* SPDX-License-Identifier: MIT */
/* The inside of a struct rs_recording. */
#ifndef RS_API_RECORDING_H
#define RS_API_RECORDING_H

#include <ringside/recording.h>

#include "pipeline/pipeline.h"
#include "profile/loaded.h"
#include "symbol/symbolizer.h"
#include "unwind/chain.h"

struct rs_recording {
    struct rs_recording_options options;
    struct rs_arena option_text;
    struct rs_loaded loaded;
    struct rs_pipeline *pipeline;
    struct rs_recording_info info;
    struct rs_recorded_event *events;

    const struct rs_pipeline_batch *batch;
    size_t next_item;
    uint64_t damaged_records;
    struct rs_error failure; /* its code is 0 until a move fails */

    struct rs_recorded_item item; /* its record is NULL before the first and after the last */
    struct rs_sample sample;
    struct rs_record decoded;
    const struct rs_pipeline_item *given;
    struct rs_task task;

    RS_VECTOR(struct rs_recorded_frame) frames;
    enum rs_stack_end stack_end;
};

#endif
