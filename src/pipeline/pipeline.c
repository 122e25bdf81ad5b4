/* SPDX-License-Identifier: MIT */
#include "pipeline/pipeline.h"

#include <sched.h>

#include "base/map.h"
#include "object/object.h"
#include "pipeline/chain_maker.h"
#include "pipeline/worker_pool.h"
#include "stream/source.h"

enum {
    RECENT_TASKS = 64
};

/* A batch under way. */
struct slot {
    struct rs_item_batch *borrowed;
    RS_VECTOR(struct rs_pipeline_item) items;
    RS_VECTOR(struct rs_task) held;
    struct rs_arena chains;
    struct rs_pipeline_batch batch;
    uint64_t damaged;
    int result;
    struct rs_error error;
};

/* A task that the newest batch holds already; valid while `generation` is the pipeline's. */
struct recent_task {
    uint64_t ids, generation;
    struct rs_task task;
};

struct rs_pipeline {
    struct rs_source *source;
    struct rs_pipeline_options options;
    struct rs_machine *machine;
    struct rs_worker_pool *pool;
    struct rs_chain_maker chain_makers[RS_POOL_MOST_THREADS];
    struct slot slots[RS_POOL_MOST_SLOTS];
    struct recent_task recent[RECENT_TASKS];
    uint64_t generation, damaged;
};

unsigned rs_pipeline_thread_count(unsigned wanted)
{
    cpu_set_t usable;
    if (!wanted)
        wanted = sched_getaffinity(0, sizeof usable, &usable) == 0 ? CPU_COUNT(&usable) : RS_POOL_MOST_THREADS;
    return RS_MAX(1, RS_MIN(wanted, RS_POOL_MOST_THREADS));
}

/* 1 to keep the item, 0 when it is damaged, or a negative errno. */
static int decode_sample(struct rs_pipeline *pipeline, unsigned worker, struct slot *slot,
                         struct rs_pipeline_item *item)
{
    const struct rs_header_event *event = &pipeline->source->header->events.items[item->layout_event];
    struct rs_sample sample;
    if (rs_sample_decode(&event->layout, item->record, &sample, NULL) < 0)
        return 0;
    item->ip = sample.ip;
    item->period = item->period ? item->period : sample.period;
    item->cgroup = sample.fields & PERF_SAMPLE_CGROUP ? sample.cgroup : 0;
    if (!pipeline->options.stacks || !(item->kept || pipeline->options.stacks_of_dropped))
        return 1;

    struct rs_chain chain;
    if (!rs_chain_make(&pipeline->chain_makers[worker], &event->attr, item->task.user, &sample, &slot->chains, &chain))
        return rs_fail_memory(&slot->error);
    item->chain = chain.entries;
    item->chain_length = (uint32_t)chain.count;
    return 1;
}

static bool passes(const struct rs_filter *filter, const struct rs_pipeline_item *item)
{
    const struct rs_thread *thread = item->task.thread;
    return !filter || (rs_filter_keeps_time(filter, item->time) &&
                       (!thread || rs_filter_keeps_task(filter, thread->comm, thread->pid, thread->tid, item->cpu)));
}

static void work(void *context, unsigned worker, unsigned slot_index)
{
    struct rs_pipeline *pipeline = context;
    struct slot *slot = &pipeline->slots[slot_index];
    struct rs_pipeline_item *items = slot->items.items;
    size_t count = 0;
    for (size_t i = 0; i < slot->items.count; i++) {
        items[i].kept = passes(pipeline->options.filter, &items[i]);
        int keep = items[i].record->type == PERF_RECORD_SAMPLE ? decode_sample(pipeline, worker, slot, &items[i]) : 1;
        if (keep < 0) {
            slot->result = keep;
            return;
        }
        if (count != i)
            items[count] = items[i];
        count += (size_t)keep;
    }
    slot->damaged += slot->items.count - count;
    slot->batch.items = items;
    slot->batch.count = count;
    slot->result = pipeline->options.work
                       ? pipeline->options.work(pipeline->options.context, worker, &slot->batch, &slot->error)
                       : 0;
}

static int hold_task(struct rs_pipeline *pipeline, struct slot *slot, uint32_t pid, uint32_t tid, struct rs_task *task,
                     struct rs_error *error)
{
    uint64_t ids = (uint64_t)pid << 32 | tid;
    struct recent_task *recent = &pipeline->recent[tid % RECENT_TASKS];
    if (RS_UNLIKELY(recent->ids != ids || recent->generation != pipeline->generation)) {
        struct rs_task found;
        int result = rs_machine_task(pipeline->machine, (int32_t)pid, (int32_t)tid, &found, error);
        if (result < 0)
            return result;
        if (!rs_vector_push(&slot->held, found))
            return rs_fail_memory(error);
        rs_thread_hold(found.thread);
        rs_space_hold(found.user);
        rs_space_hold(found.kernel);
        *recent = (struct recent_task){ids, pipeline->generation, found};
    }
    *task = recent->task;
    return 0;
}

static int prepare_item(struct rs_pipeline *pipeline, struct slot *slot, const struct rs_item *given,
                        struct rs_error *error)
{
    const struct rs_header *header = pipeline->source->header;
    const struct perf_event_header *record = given->record;
    struct rs_pipeline_item *item = &slot->items.items[slot->items.count++];
    /* Member by member: compilers clear a struct of this size with a string instruction that is slow to start. */
    item->record = record;
    item->task = (struct rs_task){0};
    item->time = given->time;
    item->event = given->event;
    item->layout_event = given->carrier;
    item->cpu = RS_NONE;
    item->chain_length = 0;
    item->chain = NULL;
    item->period = given->period;
    item->ip = item->cgroup = 0;
    if (record->type >= RS_RECORD_TOOL_TYPES)
        return 0;

    const struct rs_layout *layout = &header->events.items[given->carrier].layout;
    item->cpu = rs_record_cpu(layout, record);
    if (record->type == PERF_RECORD_SAMPLE || rs_record_field(record, layout->tid)) {
        int result =
            hold_task(pipeline, slot, rs_record_pid(layout, record), rs_record_tid(layout, record), &item->task, error);
        if (result < 0 || record->type == PERF_RECORD_SAMPLE)
            return result;
    }
    if (!rs_machine_follows(record->type))
        return 0;

    struct rs_record decoded;
    if (rs_record_decode(layout, record, &decoded, NULL) < 0) {
        slot->items.count--;
        slot->damaged++;
        return 0;
    }
    pipeline->generation++;
    return rs_machine_apply(pipeline->machine, &decoded, error);
}

static int prepare(struct rs_pipeline *pipeline, struct slot *slot, struct rs_error *error)
{
    if (!rs_vector_reserve(&slot->items, slot->borrowed->count))
        return rs_fail_memory(error);
    pipeline->generation++;
    int result = 0;
    for (size_t i = 0; result == 0 && i < slot->borrowed->count; i++)
        result = prepare_item(pipeline, slot, &slot->borrowed->items[i], error);
    return result;
}

static void release_tasks(struct slot *slot)
{
    while (slot->held.count) {
        const struct rs_task *task = &slot->held.items[--slot->held.count];
        rs_thread_release(task->thread);
        rs_space_release(task->user);
        rs_space_release(task->kernel);
    }
}

static int commit(struct rs_pipeline *pipeline, struct slot *slot, struct rs_error *error)
{
    int result = slot->result;
    if (result < 0 && error)
        *error = slot->error;
    else if (result >= 0)
        result = slot->batch.output.failed ? rs_fail_memory(error)
                                           : pipeline->options.commit(pipeline->options.context, &slot->batch, error);
    pipeline->damaged += slot->damaged;
    release_tasks(slot);
    rs_source_release(pipeline->source, slot->borrowed);
    rs_arena_reset(&slot->chains);
    slot->items.count = slot->batch.output.size = 0;
    slot->damaged = 0;
    return result;
}

int rs_pipeline_flush(struct rs_pipeline *pipeline, struct rs_error *error)
{
    int result = 0;
    for (unsigned slot; result >= 0 && (slot = rs_worker_pool_collect(pipeline->pool)) != RS_NONE;)
        result = commit(pipeline, &pipeline->slots[slot], error);
    return RS_MIN(result, 0);
}

int rs_pipeline_step(struct rs_pipeline *pipeline, struct rs_error *error)
{
    /* The next batch goes out before a finished one is committed, so that workers are never idle meanwhile. */
    struct slot *slot = &pipeline->slots[rs_worker_pool_free_slot(pipeline->pool)];
    int more = rs_source_next(pipeline->source, &slot->borrowed, error);
    if (more == 0 || more == -EAGAIN) {
        int flushed = rs_pipeline_flush(pipeline, error);
        return flushed < 0 ? flushed : more;
    }
    int result = more < 0 ? more : prepare(pipeline, slot, error);
    if (result < 0)
        return result;
    rs_worker_pool_submit(pipeline->pool);

    if (rs_worker_pool_free_slot(pipeline->pool) == RS_NONE)
        result = commit(pipeline, &pipeline->slots[rs_worker_pool_collect(pipeline->pool)], error);
    return result < 0 ? result : 1;
}

struct rs_pipeline *rs_pipeline_new(struct rs_source *source, struct rs_objects *objects,
                                    const struct rs_pipeline_options *options, struct rs_error *error)
{
    struct rs_pipeline *pipeline = calloc(1, sizeof *pipeline);
    if (pipeline) {
        pipeline->source = source;
        pipeline->options = *options;
        for (size_t i = 0; i < RS_COUNT_OF(pipeline->chain_makers); i++)
            pipeline->chain_makers[i].header = source->header;
        pipeline->machine = rs_machine_new(objects, error);
        pipeline->pool = rs_worker_pool_new(rs_pipeline_thread_count(options->threads), work, pipeline);
        if (pipeline->machine && pipeline->pool)
            return pipeline;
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
    for (struct slot *slot = pipeline->slots; slot < pipeline->slots + RS_COUNT_OF(pipeline->slots); slot++) {
        release_tasks(slot);
        rs_vector_free(&slot->held);
        rs_vector_free(&slot->items);
        rs_arena_free(&slot->chains);
        rs_buffer_free(&slot->batch.output);
    }
    for (size_t i = 0; i < RS_COUNT_OF(pipeline->chain_makers); i++)
        rs_chain_maker_free(&pipeline->chain_makers[i]);
    rs_machine_free(pipeline->machine);
    free(pipeline);
}

void rs_pipeline_sweep(struct rs_pipeline *pipeline, struct rs_objects *objects)
{
    rs_machine_mark(pipeline->machine);
    if (!rs_objects_sweep(objects))
        return;
    for (size_t i = 0; i < RS_COUNT_OF(pipeline->chain_makers); i++)
        rs_chain_maker_free(&pipeline->chain_makers[i]);
}

const struct rs_machine *rs_pipeline_machine(const struct rs_pipeline *pipeline)
{
    return pipeline->machine;
}

uint64_t rs_pipeline_damaged_records(const struct rs_pipeline *pipeline)
{
    return pipeline->damaged;
}
