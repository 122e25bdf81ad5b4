/* SPDX-License-Identifier: MIT */
/* The serial stage: process state, and the task of each record. */
#include "object/object.h"
#include "perfdata/stamp.h"
#include "pipeline/slot.h"

/* NULL unless the batch holds it, as it is now. */
static inline const struct rs_task *held_task(const struct rs_task_binder *binder, uint32_t pid, uint32_t tid)
{
    const struct rs_recent_task *recent = &binder->recent[tid % RS_RECENT_TASKS];
    return recent->ids == ((uint64_t)pid << 32 | tid) && recent->generation == binder->generation ? &recent->task
                                                                                                  : NULL;
}

static int hold_task(struct rs_task_binder *binder, struct rs_slot *slot, uint32_t pid, uint32_t tid,
                     struct rs_task *task, struct rs_error *error)
{
    struct rs_recent_task *recent = &binder->recent[tid % RS_RECENT_TASKS];
    if (!held_task(binder, pid, tid)) {
        struct rs_task found;
        int result = rs_machine_task(binder->machine, (int32_t)pid, (int32_t)tid, &found, error);
        if (result < 0)
            return result;
        if (!rs_vector_push(&slot->held, found))
            return rs_fail_memory(error);
        rs_thread_hold(found.thread);
        rs_space_hold(found.user);
        rs_space_hold(found.kernel);
        *recent = (struct rs_recent_task){(uint64_t)pid << 32 | tid, binder->generation, found};
    }
    *task = recent->task;
    return 0;
}

static int hold_subject(struct rs_task_binder *binder, struct rs_slot *slot, const struct rs_record *record,
                        struct rs_task *task, struct rs_error *error)
{
    uint32_t pid = 0, tid = 0;
    if (record->type == PERF_RECORD_FORK || record->type == PERF_RECORD_EXIT)
        pid = record->task.pid, tid = record->task.tid;
    else if (record->type == PERF_RECORD_COMM)
        pid = record->comm.pid, tid = record->comm.tid;
    else if (record->type == PERF_RECORD_MMAP || record->type == PERF_RECORD_MMAP2)
        pid = record->mmap.pid, tid = record->mmap.tid;
    return (int32_t)pid <= 0 ? 0 : hold_task(binder, slot, pid, tid, task, error);
}

static int hold_writer(struct rs_task_binder *binder, struct rs_slot *slot, const struct rs_layout *layout,
                       struct rs_pipeline_item *item, struct rs_error *error)
{
    const struct perf_event_header *record = item->record;
    if (record->type != PERF_RECORD_SAMPLE && !rs_record_field(record, layout->tid))
        return 0;
    return hold_task(binder, slot, rs_record_pid(layout, record), rs_record_tid(layout, record), &item->task, error);
}

static int apply(struct rs_task_binder *binder, struct rs_slot *slot, const struct rs_layout *layout,
                 struct rs_pipeline_item *item, struct rs_error *error)
{
    struct rs_record decoded;
    if (rs_record_decode(layout, item->record, &decoded, NULL) < 0) {
        slot->items.count--;
        slot->damaged++;
        return 0;
    }
    int result = binder->record_task == RS_TASK_WRITER_BEFORE ? hold_writer(binder, slot, layout, item, error) : 0;
    binder->generation++;
    if (result == 0)
        result = rs_machine_apply(binder->machine, &decoded, error);
    binder->has_runtime_frames |= decoded.type == PERF_RECORD_MMAP2 && decoded.mmap.start == RS_RUNTIME_BASE;
    if (result == 0 && binder->runtimes && !rs_runtimes_follow(binder->runtimes, binder->machine, &decoded))
        result = rs_fail_memory(error);
    if (result < 0 || binder->record_task == RS_TASK_WRITER_BEFORE)
        return result;
    return binder->record_task == RS_TASK_SUBJECT ? hold_subject(binder, slot, &decoded, &item->task, error)
                                                  : hold_writer(binder, slot, layout, item, error);
}

/* Member by member: compilers clear a struct of this size with a string instruction that is slow to start. */
static inline void fill_item(struct rs_pipeline_item *item, bool is_first, const struct rs_item *given,
                             struct rs_task task, uint32_t cpu)
{
    item->record = given->record;
    item->task = task;
    item->time = given->time;
    item->event = given->event;
    item->layout_event = given->carrier;
    item->cpu = cpu;
    item->is_repeat = !is_first && item[-1].record == given->record;
    item->chain_length = 0;
    item->chain = NULL;
    item->period = given->period;
    item->ip = item->cgroup = 0;
    item->runtime = NULL;
}

/* There is room for the item. */
static int add_item(struct rs_task_binder *binder, struct rs_slot *slot, const struct rs_item *given,
                    struct rs_error *error)
{
    const struct perf_event_header *record = given->record;
    struct rs_pipeline_item *item = &slot->items.items[slot->items.count++];
    fill_item(item, item == slot->items.items, given, (struct rs_task){0}, RS_NONE);
    if (record->type >= RS_RECORD_TOOL_TYPES)
        return 0;

    const struct rs_layout *layout = &binder->source->header->events.items[given->carrier].layout;
    item->cpu = rs_record_cpu(layout, record);
    return record->type != PERF_RECORD_SAMPLE && rs_machine_follows(record->type)
               ? apply(binder, slot, layout, item, error)
               : hold_writer(binder, slot, layout, item, error);
}

/* Does what add_item would for most records: samples of tasks that are held. Gives the first that is not one. */
static const struct rs_item *add_plain_samples(const struct rs_task_binder *binder, struct rs_slot *slot,
                                               const struct rs_item *given, const struct rs_item *end)
{
    const struct rs_header_event *events = binder->source->header->events.items;
    struct rs_pipeline_item *first = slot->items.items, *item = first + slot->items.count;
    for (; given < end && given->record->type == PERF_RECORD_SAMPLE; given++, item++) {
        const struct rs_layout *layout = &events[given->carrier].layout;
        const struct rs_task *task =
            held_task(binder, rs_record_pid(layout, given->record), rs_record_tid(layout, given->record));
        if (!task)
            break;
        fill_item(item, item == first, given, *task, rs_record_cpu(layout, given->record));
    }
    slot->items.count = (size_t)(item - first);
    return given;
}

/* Adds the records in `added`, and leaves room for one more item. */
static int add_made_up(struct rs_task_binder *binder, struct rs_slot *slot, uint64_t time, struct rs_error *error)
{
    struct rs_buffer *added = &binder->added;
    size_t size = added->size;
    const char *records = size ? rs_arena_copy(&slot->memory, added->data, size) : "";
    added->size = 0;
    if (!records || !rs_vector_reserve(&slot->items, size / sizeof(struct perf_event_header) + 1))
        return rs_fail_memory(error);
    int result = 0;
    for (size_t at = 0; result == 0 && at < size;) {
        struct rs_item item = {(const void *)(records + at), time};
        at += item.record->size;
        result = add_item(binder, slot, &item, error);
    }
    return result;
}

/* Adds a sample, after the mapping of its runtime's frames if its process lacks that. */
static int add_sample_of_runtime(struct rs_task_binder *binder, struct rs_slot *slot, const struct rs_item *given,
                                 struct rs_error *error)
{
    int result = add_item(binder, slot, given, error);
    if (result < 0)
        return result;
    struct rs_pipeline_item *item = &slot->items.items[slot->items.count - 1];
    bool lacks_mapping;
    item->runtime = rs_runtimes_find(binder->runtimes, &item->task, &lacks_mapping);
    if (lacks_mapping) {
        struct rs_record mapping = rs_runtimes_mapping(binder->runtimes, &item->task);
        slot->items.count--;
        if (rs_encode_stamped(&binder->added, binder->source->header->events.items, &mapping, mapping.mmap.pid,
                              mapping.mmap.tid, given->time) < 0)
            return rs_fail_memory(error);
        if ((result = add_made_up(binder, slot, given->time, error)) < 0 ||
            (result = add_item(binder, slot, given, error)) < 0)
            return result;
        item = &slot->items.items[slot->items.count - 1];
        item->runtime = rs_runtimes_find(binder->runtimes, &item->task, NULL);
    }
    struct rs_repairs *repairs = binder->source->repairs;
    enum rs_runtime_haste haste = item->runtime ? rs_runtime_haste(item->runtime, given->time) : RS_HASTE_NONE;
    if (haste != RS_HASTE_NONE && repairs->hurry)
        repairs->hurry(repairs, haste == RS_HASTE_FULL);
    return 0;
}

static int add_with_repairs(struct rs_task_binder *binder, struct rs_slot *slot, const struct rs_item *given,
                            struct rs_error *error)
{
    struct rs_repairs *repairs = binder->source->repairs;
    int kept = repairs->admit(repairs, binder->machine, given, &binder->added);
    int result = kept < 0 ? rs_fail_memory(error) : add_made_up(binder, slot, given->time, error);
    if (result < 0 || !kept)
        return result;
    return binder->runtimes && given->record->type == PERF_RECORD_SAMPLE
               ? add_sample_of_runtime(binder, slot, given, error)
               : add_item(binder, slot, given, error);
}

int rs_slot_bind_tasks(struct rs_slot *slot, struct rs_task_binder *binder, struct rs_error *error)
{
    const struct rs_item_batch *batch = slot->borrowed;
    if (!rs_vector_reserve(&slot->items, batch->count))
        return rs_fail_memory(error);
    binder->generation++;
    bool is_live = binder->source->repairs;
    int result = 0;
    for (const struct rs_item *item = batch->items, *end = item + batch->count; result == 0 && item < end;)
        if (is_live)
            result = add_with_repairs(binder, slot, item++, error);
        else if ((item = add_plain_samples(binder, slot, item, end)) < end)
            result = add_item(binder, slot, item++, error);
    slot->has_runtime_frames = binder->has_runtime_frames;
    struct rs_repairs *repairs = binder->source->repairs;
    if (is_live && slot->has_runtime_frames)
        slot->reading = (struct rs_runtime_reading){repairs->now(repairs), repairs->read_stack != NULL};
    return result;
}

void rs_slot_release_tasks(struct rs_slot *slot)
{
    while (slot->held.count) {
        const struct rs_task *task = &slot->held.items[--slot->held.count];
        rs_thread_release(task->thread);
        rs_space_release(task->user);
        rs_space_release(task->kernel);
    }
}
