/* SPDX-License-Identifier: MIT */
/* A batch on its way through the pipeline, and the stages that it passes. Private to pipeline/. */
#ifndef RS_PIPELINE_SLOT_H
#define RS_PIPELINE_SLOT_H

#include "pipeline/chain_maker.h"
#include "pipeline/pipeline.h"
#include "pipeline/repairs.h"
#include "runtime/processes.h"
#include "unwind/joiner.h"

struct rs_deep_stack {
    size_t item;
    uint32_t pid, tid;
    struct rs_chain chain;
};

/* All zeroes is empty. */
struct rs_slot {
    struct rs_item_batch *borrowed;
    RS_VECTOR(struct rs_pipeline_item) items;
    RS_VECTOR(struct rs_task) held;
    RS_VECTOR(struct rs_stack_hole) holes;
    RS_VECTOR(struct rs_deep_stack) deep_stacks;
    struct rs_arena memory; /* for chains, and for records that repairs add */
    struct rs_pipeline_batch batch;
    uint64_t damaged;
    bool has_runtime_frames; /* its samples may */
    struct rs_runtime_reading reading;
    int result;
    struct rs_error error;
};

enum {
    RS_RECENT_TASKS = 64
};

/* The serial stage. Set the first four members and zero the rest. */
struct rs_task_binder {
    struct rs_source *source;
    struct rs_machine *machine;
    enum rs_record_task record_task;
    struct rs_runtimes *runtimes; /* NULL unless the source reads them */
    bool has_runtime_frames;      /* some process has mapped them */
    struct rs_buffer added;
    /* Tasks that the newest batch holds already; one is valid while its `generation` is the binder's. */
    struct rs_recent_task {
        uint64_t ids, generation;
        struct rs_task task;
    } recent[RS_RECENT_TASKS];
    uint64_t generation;
};

/* Applies the borrowed records to the machine, and makes the slot's items, each with its task. */
int rs_slot_bind_tasks(struct rs_slot *slot, struct rs_task_binder *binder, struct rs_error *error);
/* On the binder's thread. */
void rs_slot_release_tasks(struct rs_slot *slot);

/* The parallel stage: filters, decodes and unwinds the items into the slot's batch. Sets `result` and `error`. */
void rs_slot_decode(struct rs_slot *slot, const struct rs_source *source, const struct rs_pipeline_options *options,
                    struct rs_chain_maker *chain_maker);
/* Completes the slot's deep stacks from earlier ones: one slot at a time, in order. Sets `result` and `error`. */
void rs_slot_join_stacks(struct rs_slot *slot, struct rs_joiner *joiner, const struct rs_source *source,
                         const struct rs_chain_maker *chain_maker);

#endif
