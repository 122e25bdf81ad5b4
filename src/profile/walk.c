/* SPDX-License-Identifier: MIT */
#include "profile/walk.h"

#include <sched.h>

#include "base/map.h"
#include "object/object.h"
#include "profile/chain_maker.h"
#include "profile/conveyor.h"
#include "stream/source.h"

enum {
    RECENT_TASKS = 64
};

/* A batch under way. */
struct slot {
    struct rs_item_batch *borrowed;
    RS_VECTOR(struct rs_walk_item) items;
    RS_VECTOR(struct rs_task) held;
    struct rs_arena chains;
    struct rs_walk_batch batch;
    uint64_t damaged;
    int result;
    struct rs_error error;
};

/* A task that the newest batch holds already; valid while `generation` is the walk's. */
struct recent_task {
    uint64_t ids, generation;
    struct rs_task task;
};

struct rs_walk {
    struct rs_source *source;
    struct rs_walk_options options;
    struct rs_machine *machine;
    struct rs_conveyor *conveyor;
    struct rs_chain_maker chain_makers[RS_CONVEYOR_MOST_THREADS];
    struct slot slots[RS_CONVEYOR_MOST_SLOTS];
    struct recent_task recent[RECENT_TASKS];
    uint64_t generation, damaged;
};

unsigned rs_walk_thread_count(unsigned wanted)
{
    cpu_set_t usable;
    if (!wanted)
        wanted = sched_getaffinity(0, sizeof usable, &usable) == 0 ? CPU_COUNT(&usable) : RS_CONVEYOR_MOST_THREADS;
    return RS_MAX(1, RS_MIN(wanted, RS_CONVEYOR_MOST_THREADS));
}

/* 1 to keep the item, 0 when it is damaged, or a negative errno. */
static int decode_sample(struct rs_walk *walk, unsigned worker, struct slot *slot, struct rs_walk_item *item)
{
    const struct rs_header_event *event = &walk->source->header->events.items[item->layout_event];
    struct rs_sample sample;
    if (rs_sample_decode(&event->layout, item->record, &sample, NULL) < 0)
        return 0;
    item->ip = sample.ip;
    item->period = item->period ? item->period : sample.period;
    item->cgroup = sample.fields & PERF_SAMPLE_CGROUP ? sample.cgroup : 0;
    if (!walk->options.stacks || !(item->kept || walk->options.stacks_of_dropped))
        return 1;

    struct rs_chain chain;
    if (!rs_chain_make(&walk->chain_makers[worker], &event->attr, item->task.user, &sample, &slot->chains, &chain))
        return rs_fail_memory(&slot->error);
    item->chain = chain.entries;
    item->chain_length = (uint32_t)chain.count;
    return 1;
}

static bool passes(const struct rs_filter *filter, const struct rs_walk_item *item)
{
    const struct rs_thread *thread = item->task.thread;
    return !filter || (rs_filter_keeps_time(filter, item->time) &&
                       (!thread || rs_filter_keeps_task(filter, thread->comm, thread->pid, thread->tid, item->cpu)));
}

static void work(void *context, unsigned worker, unsigned slot_index)
{
    struct rs_walk *walk = context;
    struct slot *slot = &walk->slots[slot_index];
    struct rs_walk_item *items = slot->items.items;
    size_t count = 0;
    for (size_t i = 0; i < slot->items.count; i++) {
        items[i].kept = passes(walk->options.filter, &items[i]);
        int keep = items[i].record->type == PERF_RECORD_SAMPLE ? decode_sample(walk, worker, slot, &items[i]) : 1;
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
    slot->result =
        walk->options.work ? walk->options.work(walk->options.context, worker, &slot->batch, &slot->error) : 0;
}

static int hold_task(struct rs_walk *walk, struct slot *slot, uint32_t pid, uint32_t tid, struct rs_task *task,
                     struct rs_error *error)
{
    uint64_t ids = (uint64_t)pid << 32 | tid;
    struct recent_task *recent = &walk->recent[tid % RECENT_TASKS];
    if (RS_UNLIKELY(recent->ids != ids || recent->generation != walk->generation)) {
        struct rs_task found;
        int result = rs_machine_task(walk->machine, (int32_t)pid, (int32_t)tid, &found, error);
        if (result < 0)
            return result;
        if (!rs_vector_push(&slot->held, found))
            return rs_fail_memory(error);
        rs_thread_hold(found.thread);
        rs_space_hold(found.user);
        rs_space_hold(found.kernel);
        *recent = (struct recent_task){ids, walk->generation, found};
    }
    *task = recent->task;
    return 0;
}

static int prepare_item(struct rs_walk *walk, struct slot *slot, const struct rs_item *given, struct rs_error *error)
{
    const struct rs_header *header = walk->source->header;
    const struct perf_event_header *record = given->record;
    struct rs_walk_item *item = &slot->items.items[slot->items.count++];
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
            hold_task(walk, slot, rs_record_pid(layout, record), rs_record_tid(layout, record), &item->task, error);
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
    walk->generation++;
    return rs_machine_apply(walk->machine, &decoded, error);
}

static int prepare(struct rs_walk *walk, struct slot *slot, struct rs_error *error)
{
    if (!rs_vector_reserve(&slot->items, slot->borrowed->count))
        return rs_fail_memory(error);
    walk->generation++;
    int result = 0;
    for (size_t i = 0; result == 0 && i < slot->borrowed->count; i++)
        result = prepare_item(walk, slot, &slot->borrowed->items[i], error);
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

static int commit(struct rs_walk *walk, struct slot *slot, struct rs_error *error)
{
    int result = slot->result;
    if (result < 0 && error)
        *error = slot->error;
    else if (result >= 0)
        result = slot->batch.output.failed ? rs_fail_memory(error)
                                           : walk->options.commit(walk->options.context, &slot->batch, error);
    walk->damaged += slot->damaged;
    release_tasks(slot);
    rs_source_release(walk->source, slot->borrowed);
    rs_arena_reset(&slot->chains);
    slot->items.count = slot->batch.output.size = 0;
    slot->damaged = 0;
    return result;
}

int rs_walk_flush(struct rs_walk *walk, struct rs_error *error)
{
    int result = 0;
    for (unsigned slot; result >= 0 && (slot = rs_conveyor_collect(walk->conveyor)) != RS_NONE;)
        result = commit(walk, &walk->slots[slot], error);
    return RS_MIN(result, 0);
}

int rs_walk_step(struct rs_walk *walk, struct rs_error *error)
{
    /* The next batch goes out before a finished one is committed, so that workers are never idle meanwhile. */
    struct slot *slot = &walk->slots[rs_conveyor_free_slot(walk->conveyor)];
    int more = rs_source_next(walk->source, &slot->borrowed, error);
    if (more == 0 || more == -EAGAIN) {
        int flushed = rs_walk_flush(walk, error);
        return flushed < 0 ? flushed : more;
    }
    int result = more < 0 ? more : prepare(walk, slot, error);
    if (result < 0)
        return result;
    rs_conveyor_submit(walk->conveyor);

    if (rs_conveyor_free_slot(walk->conveyor) == RS_NONE)
        result = commit(walk, &walk->slots[rs_conveyor_collect(walk->conveyor)], error);
    return result < 0 ? result : 1;
}

struct rs_walk *rs_walk_new(struct rs_source *source, struct rs_objects *objects, const struct rs_walk_options *options,
                            struct rs_error *error)
{
    struct rs_walk *walk = calloc(1, sizeof *walk);
    if (walk) {
        walk->source = source;
        walk->options = *options;
        for (size_t i = 0; i < RS_COUNT_OF(walk->chain_makers); i++)
            walk->chain_makers[i].header = source->header;
        walk->machine = rs_machine_new(objects, error);
        walk->conveyor = rs_conveyor_new(rs_walk_thread_count(options->threads), work, walk);
        if (walk->machine && walk->conveyor)
            return walk;
    }
    rs_walk_free(walk);
    (void)rs_fail_memory(error);
    return NULL;
}

void rs_walk_free(struct rs_walk *walk)
{
    if (!walk)
        return;
    rs_conveyor_free(walk->conveyor);
    for (struct slot *slot = walk->slots; slot < walk->slots + RS_COUNT_OF(walk->slots); slot++) {
        release_tasks(slot);
        rs_vector_free(&slot->held);
        rs_vector_free(&slot->items);
        rs_arena_free(&slot->chains);
        rs_buffer_free(&slot->batch.output);
    }
    for (size_t i = 0; i < RS_COUNT_OF(walk->chain_makers); i++)
        rs_chain_maker_free(&walk->chain_makers[i]);
    rs_machine_free(walk->machine);
    free(walk);
}

void rs_walk_sweep(struct rs_walk *walk, struct rs_objects *objects)
{
    rs_machine_mark(walk->machine);
    if (!rs_objects_sweep(objects))
        return;
    for (size_t i = 0; i < RS_COUNT_OF(walk->chain_makers); i++)
        rs_chain_maker_free(&walk->chain_makers[i]);
}

const struct rs_machine *rs_walk_machine(const struct rs_walk *walk)
{
    return walk->machine;
}

uint64_t rs_walk_damaged_records(const struct rs_walk *walk)
{
    return walk->damaged;
}
