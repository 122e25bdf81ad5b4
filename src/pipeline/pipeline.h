/* SPDX-License-Identifier: MIT */
/*
 * Drives a source through process state and worker threads. The calling thread applies each record and ties each sample
 * to its task; workers decode and unwind batches and do the consumer's `work`; then the calling thread commits the
 * batches in their original order. So any number of threads gives the same result.
 */
#ifndef RS_PIPELINE_PIPELINE_H
#define RS_PIPELINE_PIPELINE_H

#include <linux/perf_event.h>

#include "base/buffer.h"
#include "pipeline/filter.h"
#include "process/machine.h"

struct rs_source;

/* One sample, or one other record. A record that carries a group's counters gives a sample for each that advanced. */
struct rs_pipeline_item {
    const struct perf_event_header *record;
    struct rs_task task; /* as it was just before the record; `thread` is NULL for a record that names no task */
    uint64_t time;
    uint32_t event;        /* an index into the header's events, or RS_NONE */
    uint32_t layout_event; /* the event whose layout the record has: the leader, for a member of a group */
    uint32_t cpu;          /* RS_NONE when not recorded */
    bool kept;             /* it passes the filter's task and time rules */
    /* For samples only. */
    uint32_t chain_length;
    const uint64_t *chain; /* a plain call chain, from the record, a stack copy or LBR; see pipeline/frames.h */
    uint64_t ip, period, cgroup;
};

struct rs_pipeline_batch {
    struct rs_pipeline_item *items;
    size_t count;
    struct rs_buffer output; /* the consumer's, to carry results from `work` to `commit`; empty at first */
};

struct rs_pipeline_options {
    unsigned threads;               /* in all, the caller's included; see rs_pipeline_thread_count */
    bool stacks;                    /* give samples their chains, unwinding where needed */
    bool stacks_of_dropped;         /* also those that the filter drops */
    const struct rs_filter *filter; /* may be NULL */
    void *context;
    /* Optional. Runs on any thread; `worker` is below the thread count, and no two calls at once share one. */
    int (*work)(void *context, unsigned worker, struct rs_pipeline_batch *batch, struct rs_error *error);
    /* Runs on the calling thread, in order. A negative result ends the pipeline. */
    int (*commit)(void *context, const struct rs_pipeline_batch *batch, struct rs_error *error);
};

/* `wanted`, within limits; 0 asks for as many as there are usable CPUs. */
unsigned rs_pipeline_thread_count(unsigned wanted);

struct rs_pipeline;

/* Borrows the source, the objects and the filter until it is freed. One thread at a time calls these. */
struct rs_pipeline *rs_pipeline_new(struct rs_source *source, struct rs_objects *objects,
                                    const struct rs_pipeline_options *options, struct rs_error *error);
void rs_pipeline_free(struct rs_pipeline *pipeline);

/*
 * Takes one batch from the source, and commits the oldest. 1 while there is more. 0 at the end and -EAGAIN when a live
 * source has nothing yet, both with all committed. After any other failure, free the pipeline and close the source.
 */
int rs_pipeline_step(struct rs_pipeline *pipeline, struct rs_error *error);
/* Commits every batch that is under way, for a live source. */
int rs_pipeline_flush(struct rs_pipeline *pipeline, struct rs_error *error);

/* Frees the objects that are neither mapped nor marked. No batch may be under way. */
void rs_pipeline_sweep(struct rs_pipeline *pipeline, struct rs_objects *objects);

/* The machine runs ahead of the batch that is being committed. For the calling thread only. */
const struct rs_machine *rs_pipeline_machine(const struct rs_pipeline *pipeline);
/* Records that were skipped because they did not decode. */
uint64_t rs_pipeline_damaged_records(const struct rs_pipeline *pipeline);

#endif
