/* SPDX-License-Identifier: MIT */
/*
 * The one loop that takes a source through process state and unwinding to a consumer.
 *
 * The calling thread applies each record and ties each sample to its task. Workers decode and unwind batches, and do
 * the consumer's `work`. The calling thread then gets the batches back in their original order, so any number of
 * threads gives the same result.
 */
#ifndef RS_PIPELINE_PIPELINE_H
#define RS_PIPELINE_PIPELINE_H

#include <linux/perf_event.h>

#include "base/buffer.h"
#include "pipeline/filter.h"
#include "process/machine.h"
#include "unwind/unwinder.h"

struct rs_runtime_instance;
struct rs_source;

/* One sample, or one other record. A record that carries a group's counters gives a sample for each that advanced. */
struct rs_pipeline_item {
    const struct perf_event_header *record;
    struct rs_task task; /* see enum rs_record_task; `thread` is NULL for a record that names no task */
    uint64_t time;
    uint32_t event;        /* an index into the header's events, or RS_NONE */
    uint32_t layout_event; /* the event whose layout the record has: the leader, for a member of a group */
    uint32_t cpu;          /* RS_NONE when not recorded */
    bool kept;             /* it passes the filter's task and time rules */
    /* For samples only. */
    bool is_repeat; /* the item before it has the same record */
    uint32_t chain_length;
    const uint64_t *chain; /* a plain call chain, from the record, a stack copy or LBR; see pipeline/frames.h */
    uint64_t ip, period, cgroup;
    struct rs_runtime_instance *runtime; /* the pipeline's own */
};

struct rs_pipeline_batch {
    struct rs_pipeline_item *items;
    size_t count;
    uint64_t number;         /* rises from each batch to the next */
    struct rs_buffer output; /* the consumer's, to carry results from `work` to `commit`; empty at first */
};

/* Which task goes with a record that changes process state. */
enum rs_record_task {
    RS_TASK_WRITER_BEFORE, /* the thread that wrote it, as it was just before */
    RS_TASK_WRITER_AFTER,
    RS_TASK_SUBJECT, /* the thread that it is about, such as a fork's child, as it is just after */
};

struct rs_pipeline_options {
    /* In all, the caller's included; see rs_pipeline_thread_count. A live source uses only as many as it needs. */
    unsigned threads;
    bool stacks;            /* give samples their chains, unwinding where needed */
    bool stacks_of_dropped; /* also those that the filter drops */
    bool hides_interpreter; /* leave out the native frames that a program's own stand for */
    enum rs_record_task record_task;
    const struct rs_filter *filter; /* may be NULL */
    void *context;
    /* Optional. Runs on any thread; `worker` is below the thread count, and no two calls at once share one. */
    int (*work)(void *context, unsigned worker, struct rs_pipeline_batch *batch, struct rs_error *error);
    /* For rs_pipeline_step. Runs on the calling thread, in order. A negative result is a failure of the pipeline. */
    int (*commit)(void *context, const struct rs_pipeline_batch *batch, struct rs_error *error);
};

/* `wanted`, within limits; 0 asks for as many as there are usable CPUs. */
unsigned rs_pipeline_thread_count(unsigned wanted);

struct rs_pipeline;

/*
 * Borrows the source, the objects and the filter until it is freed. One thread at a time calls these. After a failure,
 * free the pipeline and close the source.
 */
struct rs_pipeline *rs_pipeline_new(struct rs_source *source, struct rs_objects *objects,
                                    const struct rs_pipeline_options *options, struct rs_error *error);
void rs_pipeline_free(struct rs_pipeline *pipeline);

/*
 * 1 and the next batch, which is borrowed until the next call that moves the pipeline. 0 at the end, and -EAGAIN when
 * the source has nothing yet.
 */
int rs_pipeline_next(struct rs_pipeline *pipeline, const struct rs_pipeline_batch **batch, struct rs_error *error);
/* Turns `stacks` on, for the borrowed batch too. Only for a pipeline of one thread and no `work`. */
int rs_pipeline_want_stacks(struct rs_pipeline *pipeline, struct rs_error *error);

/*
 * Passes the next batch to `commit`, with the results of rs_pipeline_next. From a live source it passes all that is
 * ready, for some milliseconds at most, and leaves no batch under way: call it at least every 100 ms, for JIT maps.
 */
int rs_pipeline_step(struct rs_pipeline *pipeline, struct rs_error *error);
/* Commits every batch that is under way. */
int rs_pipeline_flush(struct rs_pipeline *pipeline, struct rs_error *error);

/* Frees the objects that are neither mapped nor marked. No batch may be under way. */
void rs_pipeline_sweep(struct rs_pipeline *pipeline, struct rs_objects *objects);

/* Both are borrowed, for the calling thread only. The machine runs ahead of the batch that is being committed. */
struct rs_machine *rs_pipeline_machine(const struct rs_pipeline *pipeline);
/* For a stack copy that came in no record. NULL when out of memory. */
struct rs_unwinder *rs_pipeline_unwinder(struct rs_pipeline *pipeline);
/* As rs_unwind with that unwinder, which must exist, and with the program's own frames. Borrowed until the next call.
 */
struct rs_chain rs_pipeline_unwind(struct rs_pipeline *pipeline, const struct rs_task *task,
                                   const struct perf_event_attr *attr, const struct rs_sample *sample);
/* Records that were skipped because they did not decode. */
uint64_t rs_pipeline_damaged_records(const struct rs_pipeline *pipeline);

#endif
