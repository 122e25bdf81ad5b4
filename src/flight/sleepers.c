/* SPDX-License-Identifier: MIT */
#include "flight/sleepers.h"

struct kept_record {
    struct rs_buffer bytes; /* empty when there is none */
    uint32_t event;
};

struct sleeper {
    struct rs_task task;
    struct kept_record stack, switch_out;
};

static size_t bytes_of(const struct sleeper *sleeper)
{
    return sizeof *sleeper + sleeper->stack.bytes.capacity + sleeper->switch_out.bytes.capacity;
}

static void free_sleeper(struct sleeper *sleeper)
{
    rs_task_release(&sleeper->task);
    rs_buffer_free(&sleeper->stack.bytes);
    rs_buffer_free(&sleeper->switch_out.bytes);
    free(sleeper);
}

static struct sleeper *add_sleeper(struct rs_sleepers *sleepers, uint32_t tid)
{
    struct sleeper *sleeper = calloc(1, sizeof *sleeper);
    struct rs_map_entry *entry = sleeper ? rs_map_insert(&sleepers->threads, tid) : NULL;
    if (!entry) {
        free(sleeper);
        return NULL;
    }
    sleepers->bytes += bytes_of(sleeper);
    return entry->pointer = sleeper;
}

static bool keep(struct rs_sleepers *sleepers, struct sleeper *sleeper, struct kept_record *kept,
                 const struct rs_moment *moment)
{
    sleepers->bytes -= bytes_of(sleeper);
    kept->bytes.size = 0;
    kept->event = moment->event;
    rs_buffer_add(&kept->bytes, moment->record, moment->record->size);
    sleepers->bytes += bytes_of(sleeper);
    rs_task_hold(&moment->task);
    rs_task_release(&sleeper->task);
    sleeper->task = moment->task;
    return !kept->bytes.failed;
}

bool rs_sleepers_note(struct rs_sleepers *sleepers, const struct rs_moment *moment, bool is_wait_sample)
{
    const struct perf_event_header *record = moment->record;
    if (!moment->task.thread || moment->task.thread->tid <= 0 ||
        (!is_wait_sample && !rs_is_switch(record) && record->type != PERF_RECORD_EXIT))
        return true;
    uint32_t tid = (uint32_t)moment->task.thread->tid;
    struct sleeper *sleeper = rs_map_pointer(&sleepers->threads, tid);
    if (is_wait_sample || (rs_is_switch(record) && (record->misc & PERF_RECORD_MISC_SWITCH_OUT))) {
        if (!sleeper && !(sleeper = add_sleeper(sleepers, tid)))
            return false;
        return keep(sleepers, sleeper, is_wait_sample ? &sleeper->stack : &sleeper->switch_out, moment);
    }
    if (sleeper) {
        sleepers->bytes -= bytes_of(sleeper);
        free_sleeper(sleeper);
        rs_map_remove(&sleepers->threads, tid);
    }
    return true;
}

static bool replay(const struct sleeper *sleeper, const struct kept_record *kept, const struct rs_header *header,
                   uint64_t time, struct rs_segment *segment)
{
    if (!kept->bytes.size)
        return true;
    const struct rs_layout *layout = &header->events.items[kept->event].layout;
    struct rs_moment moment = {(const void *)kept->bytes.data, time, kept->event, sleeper->task};
    /* The copy is ours, and its own time is of no further use. */
    uint64_t *stamp = (uint64_t *)rs_record_field(moment.record, layout->time);
    if (stamp)
        *stamp = time;
    return rs_segment_add(segment, layout, &moment);
}

bool rs_sleepers_replay(const struct rs_sleepers *sleepers, const struct rs_header *header, uint64_t time,
                        struct rs_segment *segment)
{
    for (const struct rs_map_entry *entry = NULL; (entry = rs_map_next(&sleepers->threads, entry));) {
        const struct sleeper *sleeper = entry->pointer;
        if (!replay(sleeper, &sleeper->stack, header, time, segment) ||
            !replay(sleeper, &sleeper->switch_out, header, time, segment))
            return false;
    }
    return true;
}

void rs_sleepers_visit_tasks(const struct rs_sleepers *sleepers, void (*visit)(void *context, const struct rs_task *),
                             void *context)
{
    for (const struct rs_map_entry *entry = NULL; (entry = rs_map_next(&sleepers->threads, entry));)
        visit(context, &((const struct sleeper *)entry->pointer)->task);
}

void rs_sleepers_free(struct rs_sleepers *sleepers)
{
    for (const struct rs_map_entry *entry = NULL; (entry = rs_map_next(&sleepers->threads, entry));)
        free_sleeper(entry->pointer);
    rs_map_free(&sleepers->threads);
    sleepers->bytes = 0;
}
