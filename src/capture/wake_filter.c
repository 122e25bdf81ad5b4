/* SPDX-License-Identifier: MIT */
#include "capture/wake_filter.h"

#include "base/clock.h"
#include "base/cursor.h"
#include "capture/procfs.h"
#include "perfdata/tracing.h"
#include "profile/profile.h"
#include "stream/source.h"

void rs_wake_filter_init(struct rs_wake_filter *filter, const struct rs_header *header, const struct rs_plan *plan)
{
    *filter = (struct rs_wake_filter){header, plan, .id_event = RS_NONE};
    for (uint32_t i = 0, size; i < plan->events.count; i++) {
        const struct rs_planned_event *event = &plan->events.items[i];
        uint64_t id = event->attr.attr.config;
        if (rs_planned_is_waking(event) && event->machine_wide)
            filter->is_needed = rs_tracing_data_field(header, id, "pid", &filter->woken_offset, &size) &&
                                rs_tracing_data_field(header, id, "common_pid", &filter->runner_offset, &size);
        if (event->role == RS_PLAN_OTHERS)
            rs_tracing_data_field(header, id, "next_pid", &filter->next_offset, &size);
        if (event->role == RS_PLAN_WAIT && event->attr.attr.type == PERF_TYPE_TRACEPOINT && rs_in_pid_namespace())
            filter->id_event = i;
    }
}

void rs_wake_filter_free(struct rs_wake_filter *filter)
{
    rs_map_free(&filter->machine_ids);
    rs_map_free(&filter->states);
    rs_map_free(&filter->last_kept);
}

/* 0 when the sample has no raw data. */
static uint32_t raw_field(const struct rs_layout *layout, const struct rs_item *item, uint32_t offset)
{
    struct rs_sample sample;
    if (rs_sample_decode(layout, item->record, &sample, NULL) < 0 || !sample.raw_size)
        return 0;
    struct rs_cursor raw = rs_cursor_over(sample.raw, sample.raw_size, false);
    rs_cursor_seek(&raw, offset);
    return rs_cursor_u32(&raw);
}

static int set_state(struct rs_wake_filter *filter, uint32_t id, enum rs_thread_state state)
{
    struct rs_map_entry *entry = id ? rs_map_insert(&filter->states, id) : NULL;
    if (!entry)
        return id ? -ENOMEM : 1;
    filter->runnable -= entry->value == RS_STATE_RUNNABLE;
    filter->runnable += state == RS_STATE_RUNNABLE;
    entry->value = state;
    return 1;
}

/* 0 while it is not known. */
static uint32_t machine_id(const struct rs_wake_filter *filter, uint32_t tid)
{
    const struct rs_map_entry *known = rs_map_find(&filter->machine_ids, tid);
    return (int32_t)tid <= 0 ? 0 : filter->id_event == RS_NONE ? tid : known ? (uint32_t)known->value : 0;
}

/* A reader gives the task that leaves all the time since the last switch that was kept, so this samples brief turns. */
static int admit_switch(struct rs_wake_filter *filter, const struct rs_layout *layout, const struct rs_item *item)
{
    /* The target's own threads have switch records. */
    if (rs_map_find(&filter->states, raw_field(layout, item, filter->runner_offset)))
        return 0;
    struct rs_map_entry *last = rs_map_insert(&filter->last_kept, rs_record_cpu(layout, item->record));
    if (!last)
        return -ENOMEM;
    bool is_due = item->time >= last->value + RS_MILLISECOND;
    last->value = is_due ? item->time : last->value;
    return (is_due && filter->runnable) || rs_map_find(&filter->states, raw_field(layout, item, filter->next_offset));
}

static int admit_sample(struct rs_wake_filter *filter, const struct rs_layout *layout, const struct rs_item *item)
{
    const struct rs_planned_event *event = &filter->plan->events.items[item->carrier];
    if (rs_planned_is_waking(event)) {
        uint32_t woken = raw_field(layout, item, filter->woken_offset);
        const struct rs_map_entry *known = rs_map_find(&filter->states, woken);
        return known && known->value == RS_STATE_BLOCKED ? set_state(filter, woken, RS_STATE_RUNNABLE) : known != NULL;
    }
    if (event->role == RS_PLAN_OTHERS)
        return admit_switch(filter, layout, item);
    uint32_t tid = rs_record_tid(layout, item->record);
    if (item->carrier != filter->id_event || (int32_t)tid <= 0 || machine_id(filter, tid))
        return 1;
    struct rs_map_entry *entry = rs_map_insert(&filter->machine_ids, tid);
    if (!entry)
        return -ENOMEM;
    entry->value = raw_field(layout, item, filter->runner_offset);
    return set_state(filter, (uint32_t)entry->value, RS_STATE_RUNNING);
}

static int follow_life(struct rs_wake_filter *filter, const struct rs_layout *layout, const struct rs_item *item)
{
    struct rs_record record;
    if (rs_record_decode(layout, item->record, &record, NULL) < 0 || !record.sample_id.time ||
        (record.misc & PERF_RECORD_MISC_FORK_EXEC))
        return 1;
    uint32_t id = machine_id(filter, record.task.tid);
    int result = set_state(filter, id, record.type == PERF_RECORD_FORK ? RS_STATE_RUNNABLE : RS_STATE_RUNNING);
    if (record.type == PERF_RECORD_EXIT) {
        rs_map_remove(&filter->states, id);
        rs_map_remove(&filter->machine_ids, record.task.tid);
    }
    return result;
}

int rs_wake_filter_admit(struct rs_wake_filter *filter, const struct rs_item *item)
{
    if (!filter->is_needed)
        return 1;
    const struct rs_layout *layout = &filter->header->events.items[item->carrier].layout;
    uint16_t misc = item->record->misc;
    switch (item->record->type) {
    case PERF_RECORD_SAMPLE:
        return admit_sample(filter, layout, item);
    case PERF_RECORD_SWITCH:
    case PERF_RECORD_SWITCH_CPU_WIDE:
        return set_state(filter, machine_id(filter, rs_record_tid(layout, item->record)),
                         !(misc & PERF_RECORD_MISC_SWITCH_OUT)        ? RS_STATE_RUNNING
                         : misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT ? RS_STATE_RUNNABLE
                                                                      : RS_STATE_BLOCKED);
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT:
        return follow_life(filter, layout, item);
    default:
        return 1;
    }
}
