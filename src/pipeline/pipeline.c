/* SPDX-License-Identifier: MIT */
#include "pipeline/pipeline.h"

#include <sched.h>

#include "base/clock.h"
#include "object/object.h"
#include "pipeline/slot.h"
#include "pipeline/worker_pool.h"

#define LIVE_STEP_TIME (5 * RS_MILLISECOND)
#define JIT_POLL_INTERVAL (10 * RS_MILLISECOND)
#define LOAD_WINDOW (100 * RS_MILLISECOND)

struct rs_pipeline {
    struct rs_source *source;
    struct rs_objects *objects;
    struct rs_pipeline_options options;
    struct rs_worker_pool *pool;
    struct rs_chain_maker chain_makers[RS_POOL_MOST_THREADS];
    struct rs_slot slots[RS_POOL_MOST_SLOTS];
    struct rs_task_binder binder;
    struct rs_joiner joiner; /* for the worker whose turn it is */
    struct rs_slot *lent;
    struct rs_arena lent_chain;
    bool has_ended; /* the source, though batches may be under way */
    uint64_t batches, damaged;
    /* For a live source. */
    unsigned threads_in_use;
    uint64_t last_poll, window_start, busy_time;
};

unsigned rs_pipeline_thread_count(unsigned wanted)
{
    cpu_set_t usable;
    if (!wanted)
        wanted = sched_getaffinity(0, sizeof usable, &usable) == 0 ? CPU_COUNT(&usable) : RS_POOL_MOST_THREADS;
    return RS_MAX(1, RS_MIN(wanted, RS_POOL_MOST_THREADS));
}

static void work(void *context, unsigned worker, unsigned slot_index)
{
    struct rs_pipeline *pipeline = context;
    const struct rs_pipeline_options *options = &pipeline->options;
    struct rs_slot *slot = &pipeline->slots[slot_index];
    rs_slot_decode(slot, pipeline->source, options, &pipeline->chain_makers[worker]);
    if (slot->deep_stacks.count) {
        rs_worker_pool_wait_turn(pipeline->pool, slot_index);
        rs_slot_join_stacks(slot, &pipeline->joiner, pipeline->source, &pipeline->chain_makers[worker]);
    }
    rs_worker_pool_pass_turn(pipeline->pool, slot_index);
    if (slot->result == 0 && options->work)
        slot->result = options->work(options->context, worker, &slot->batch, &slot->error);
}

static int result_of(const struct rs_slot *slot, struct rs_error *error)
{
    if (slot->result < 0 && error)
        *error = slot->error;
    return slot->result < 0 ? slot->result : slot->batch.output.failed ? rs_fail_memory(error) : 0;
}

static void end_loan(struct rs_pipeline *pipeline)
{
    struct rs_slot *slot = pipeline->lent;
    if (!slot)
        return;
    pipeline->lent = NULL;
    rs_slot_release_tasks(slot);
    rs_source_release(pipeline->source, slot->borrowed);
    rs_arena_reset(&slot->memory);
    slot->items.count = slot->holes.count = slot->batch.output.size = slot->damaged = 0;
}

/* Waits for the oldest batch that is under way, and lends it. 1; 0 when there is none; or a negative errno. */
static int lend_oldest(struct rs_pipeline *pipeline, const struct rs_pipeline_batch **batch, struct rs_error *error)
{
    unsigned index = rs_worker_pool_collect(pipeline->pool);
    if (index == RS_NONE)
        return 0;
    struct rs_slot *slot = pipeline->lent = &pipeline->slots[index];
    pipeline->damaged += slot->damaged;
    for (size_t i = 0; i < slot->holes.count; i++)
        pipeline->source->repairs->fill_hole(pipeline->source->repairs, &slot->holes.items[i]);
    *batch = &slot->batch;
    int result = result_of(slot, error);
    return result < 0 ? result : 1;
}

/* Sends batches out until every slot is taken, so that workers are never idle while the oldest is committed. */
static int fill_slots(struct rs_pipeline *pipeline, struct rs_error *error)
{
    for (unsigned index; (index = rs_worker_pool_free_slot(pipeline->pool)) != RS_NONE;) {
        struct rs_slot *slot = &pipeline->slots[index];
        int result = rs_source_next(pipeline->source, &slot->borrowed, error);
        if (result <= 0 || (result = rs_slot_bind_tasks(slot, &pipeline->binder, error)) < 0)
            return result;
        slot->batch.number = pipeline->batches++;
        rs_worker_pool_submit(pipeline->pool);
    }
    return 1;
}

int rs_pipeline_next(struct rs_pipeline *pipeline, const struct rs_pipeline_batch **batch, struct rs_error *error)
{
    end_loan(pipeline);
    int more = pipeline->has_ended ? 0 : fill_slots(pipeline, error);
    if (more < 0 && more != -EAGAIN)
        return more;
    pipeline->has_ended = more == 0;
    int lent = lend_oldest(pipeline, batch, error);
    return lent ? lent : more;
}

int rs_pipeline_want_stacks(struct rs_pipeline *pipeline, struct rs_error *error)
{
    if (!pipeline->options.stacks) {
        pipeline->options.stacks = true;
        rs_slot_decode(pipeline->lent, pipeline->source, &pipeline->options, &pipeline->chain_makers[0]);
        rs_slot_join_stacks(pipeline->lent, &pipeline->joiner, pipeline->source, &pipeline->chain_makers[0]);
        pipeline->options.stacks = pipeline->lent->result == 0;
    }
    return result_of(pipeline->lent, error);
}

static int commit(struct rs_pipeline *pipeline, const struct rs_pipeline_batch *batch, struct rs_error *error)
{
    int result = pipeline->options.commit(pipeline->options.context, batch, error);
    end_loan(pipeline);
    return result < 0 ? result : 1;
}

int rs_pipeline_flush(struct rs_pipeline *pipeline, struct rs_error *error)
{
    const struct rs_pipeline_batch *batch;
    int result;
    while ((result = lend_oldest(pipeline, &batch, error)) > 0 && (result = commit(pipeline, batch, error)) > 0)
        continue;
    return result;
}

static int commit_next(struct rs_pipeline *pipeline, struct rs_error *error)
{
    const struct rs_pipeline_batch *batch;
    int result = rs_pipeline_next(pipeline, &batch, error);
    return result > 0 ? commit(pipeline, batch, error) : result;
}

/* Handing a batch to another thread costs CPU time that the program could have had, so threads follow the load. */
static void follow_load(struct rs_pipeline *pipeline, uint64_t began, uint64_t now)
{
    pipeline->busy_time += now - began;
    uint64_t window = now - pipeline->window_start;
    if (window < LOAD_WINDOW)
        return;
    if (pipeline->busy_time > window / 4 * 3)
        pipeline->threads_in_use = RS_MIN(2 * pipeline->threads_in_use, pipeline->options.threads);
    else if (pipeline->busy_time < window / 4)
        pipeline->threads_in_use = (pipeline->threads_in_use + 1) / 2;
    rs_worker_pool_use(pipeline->pool, pipeline->threads_in_use);
    pipeline->window_start = now;
    pipeline->busy_time = 0;
}

static int step_live(struct rs_pipeline *pipeline, struct rs_error *error)
{
    uint64_t began = rs_now();
    int more;
    while ((more = commit_next(pipeline, error)) > 0 && rs_now() - began < LIVE_STEP_TIME)
        continue;
    int flushed = more > 0 ? rs_pipeline_flush(pipeline, error) : 0;
    if (flushed < 0 || (more < 0 && more != -EAGAIN))
        return flushed < 0 ? flushed : more;
    follow_load(pipeline, began, rs_now());
    if (pipeline->binder.runtimes)
        rs_runtimes_tidy(pipeline->binder.runtimes);
    if (more == 0 || began - pipeline->last_poll >= JIT_POLL_INTERVAL) {
        pipeline->last_poll = began;
        rs_objects_poll(pipeline->objects, pipeline->source->repairs->now(pipeline->source->repairs));
    }
    return more;
}

int rs_pipeline_step(struct rs_pipeline *pipeline, struct rs_error *error)
{
    return pipeline->source->repairs ? step_live(pipeline, error) : commit_next(pipeline, error);
}

struct rs_pipeline *rs_pipeline_new(struct rs_source *source, struct rs_objects *objects,
                                    const struct rs_pipeline_options *options, struct rs_error *error)
{
    struct rs_pipeline *pipeline = calloc(1, sizeof *pipeline);
    if (pipeline) {
        pipeline->source = source;
        pipeline->objects = objects;
        pipeline->options = *options;
        pipeline->options.threads = rs_pipeline_thread_count(options->threads);
        pipeline->threads_in_use = source->repairs ? 1 : pipeline->options.threads;
        pipeline->window_start = rs_now();
        for (size_t i = 0; i < RS_COUNT_OF(pipeline->chain_makers); i++)
            pipeline->chain_makers[i].header = source->header;
        pipeline->binder = (struct rs_task_binder){source, rs_machine_new(objects, error), options->record_task};
        pipeline->pool = rs_worker_pool_new(work, pipeline);
        bool reads_runtimes = source->repairs && source->repairs->reads_runtimes;
        pipeline->binder.runtimes = reads_runtimes ? rs_runtimes_new(source->repairs->python) : NULL;
        if (pipeline->binder.machine && pipeline->pool && (!reads_runtimes || pipeline->binder.runtimes)) {
            rs_worker_pool_use(pipeline->pool, pipeline->threads_in_use);
            return pipeline;
        }
    }
    rs_pipeline_free(pipeline);
    (void)rs_fail_memory(error);
    return NULL;
}

void rs_pipeline_free(struct rs_pipeline *pipeline)
{
    if (!pipeline)
        return;
    rs_worker_pool_free(pipeline->pool);
    for (struct rs_slot *slot = pipeline->slots; slot < pipeline->slots + RS_COUNT_OF(pipeline->slots); slot++) {
        rs_slot_release_tasks(slot);
        rs_vector_free(&slot->held);
        rs_vector_free(&slot->items);
        rs_vector_free(&slot->holes);
        rs_vector_free(&slot->deep_stacks);
        rs_arena_free(&slot->memory);
        rs_buffer_free(&slot->batch.output);
    }
    for (size_t i = 0; i < RS_COUNT_OF(pipeline->chain_makers); i++)
        rs_chain_maker_free(&pipeline->chain_makers[i]);
    rs_joiner_free(&pipeline->joiner);
    rs_arena_free(&pipeline->lent_chain);
    rs_buffer_free(&pipeline->binder.added);
    rs_runtimes_free(pipeline->binder.runtimes);
    rs_machine_free(pipeline->binder.machine);
    free(pipeline);
}

void rs_pipeline_sweep(struct rs_pipeline *pipeline, struct rs_objects *objects)
{
    rs_machine_mark(pipeline->binder.machine);
    if (pipeline->binder.runtimes)
        rs_runtimes_mark(pipeline->binder.runtimes);
    if (!rs_objects_sweep(objects))
        return;
    for (size_t i = 0; i < RS_COUNT_OF(pipeline->chain_makers); i++)
        if (pipeline->chain_makers[i].unwinder)
            rs_unwinder_forget(pipeline->chain_makers[i].unwinder);
}

struct rs_machine *rs_pipeline_machine(const struct rs_pipeline *pipeline)
{
    return pipeline->binder.machine;
}

struct rs_unwinder *rs_pipeline_unwinder(struct rs_pipeline *pipeline)
{
    return rs_chain_maker_unwinder(&pipeline->chain_makers[0]);
}

struct rs_chain rs_pipeline_unwind(struct rs_pipeline *pipeline, const struct rs_task *task,
                                   const struct perf_event_attr *attr, const struct rs_sample *sample)
{
    struct rs_unwinder *unwinder = pipeline->chain_makers[0].unwinder;
    struct rs_runtimes *runtimes = pipeline->binder.runtimes;
    struct rs_runtime_instance *runtime = runtimes ? rs_runtimes_find(runtimes, task, NULL) : NULL;
    struct rs_chain chain;
    rs_arena_reset(&pipeline->lent_chain);
    if (runtime && rs_runtime_uses_native_stack(runtime) &&
        rs_runtime_unwind(runtime, unwinder, task->user, attr, NULL, sample, (struct rs_runtime_reading){sample->time},
                          &pipeline->lent_chain, &chain))
        return chain;
    return rs_unwind(unwinder, task->user, attr, sample);
}

uint64_t rs_pipeline_damaged_records(const struct rs_pipeline *pipeline)
{
    return pipeline->damaged;
}
