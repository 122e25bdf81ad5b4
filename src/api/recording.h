/* SPDX-License-Identifier: MIT */
/* The inside of a struct rs_recording. It goes one record at a time, so that process state is never ahead of the item.
 */
#ifndef RS_API_RECORDING_H
#define RS_API_RECORDING_H

#include <ringside/recording.h>

#include "pipeline/chain_maker.h"
#include "process/machine.h"
#include "stream/source.h"
#include "symbol/symbolizer.h"

struct rs_recording {
    struct rs_recording_options options;
    struct rs_arena option_text;
    struct rs_source *source;
    struct rs_objects *objects;
    struct rs_symbolizer *symbolizer;
    struct rs_machine *machine;
    struct rs_recording_info info;
    struct rs_recorded_event *events;

    struct rs_item_batch *batch;
    size_t next_item;
    uint64_t damaged_records;
    struct rs_error failure; /* its code is 0 until a move fails */

    struct rs_recorded_item item; /* its record is NULL before the first and after the last */
    struct rs_sample sample;
    struct rs_record decoded;
    uint32_t carrier;
    struct rs_task task;

    struct rs_chain_maker chain_maker;
    struct rs_arena chain_memory;
    RS_VECTOR(struct rs_recorded_frame) frames;
    enum rs_stack_end stack_end;
};

#endif
