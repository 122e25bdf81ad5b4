/* SPDX-License-Identifier: MIT */
#include "flight/overwrite.h"

#include "base/clock.h"
#include "capture/describe.h"

/* A sample with some twenty frames. */
#define USUAL_SAMPLE_SIZE 256
#define SMALLEST_RING (64 * RS_KIB)

struct merge {
    const struct rs_surroundings *around;
    struct rs_history *merged;
    uint64_t start;
    struct rs_task_table tasks;
    struct rs_excerpt_reader kept;
    struct rs_map switched; /* the threads that the rings show going on or off a CPU */
};

uint64_t rs_overwrite_ring_size(const struct rs_plan_settings *plan, uint64_t window, uint64_t max_memory,
                                size_t cpu_count)
{
    /* With a fixed period, or with waits, the rate is anyone's guess. */
    double rate = plan->period || plan->off_cpu ? 1e9
                  : plan->frequency             ? (double)plan->frequency
                                                : RS_DEFAULT_FREQUENCY;
    double wanted = rate * USUAL_SAMPLE_SIZE * (double)window / RS_SECOND;
    uint64_t size = SMALLEST_RING;
    while ((double)size < wanted && size < max_memory / RS_MAX(cpu_count, 1) / 2 + 1)
        size *= 2;
    return size;
}

static int add_item(struct merge *merge, const struct rs_item *item)
{
    const struct rs_surroundings *around = merge->around;
    const struct rs_layout *layout = &around->header->events.items[item->carrier].layout;
    uint32_t pid = rs_record_pid(layout, item->record), tid = rs_record_tid(layout, item->record);
    struct rs_moment moment = {item->record, item->time, item->carrier, {.kernel = rs_machine_kernel(around->machine)}};
    rs_task_table_find(&merge->tasks, pid, tid, &moment.task);
    /* A thread runs on in the kernel after its exit. */
    struct rs_task present;
    if (!moment.task.thread && item->time >= merge->start && rs_machine_find(around->machine, (int32_t)tid, &present))
        moment.task = present;
    /* Of what is older than the window, only the start of a wait can matter. */
    if (item->time < merge->start && !rs_is_switch(item->record) && item->carrier != merge->merged->settings.wait_event)
        return 0;
    return rs_history_add(merge->merged, &moment);
}

/* A thread that has slept for longer than the rings reach back is in none of them, and is still where it waits. */
static int add_long_sleepers(struct merge *merge, const struct rs_session_snapshot *rings)
{
    const struct rs_header *header = merge->around->header;
    uint32_t wait_event = merge->merged->settings.wait_event;
    for (size_t i = 0; i < rings->items.count; i++) {
        const struct perf_event_header *record = rings->items.items[i].record;
        if (rs_is_switch(record) &&
            !rs_map_insert(&merge->switched, rs_record_tid(&header->events.items[0].layout, record)))
            return -ENOMEM;
    }

    struct rs_buffer records = {0};
    struct rs_description description = {&records, &header->events.items[0]};
    int result = rs_describe_sleepers(&description, merge->around->target,
                                      wait_event == RS_NONE ? NULL : &header->events.items[wait_event]);
    for (size_t at = 0; result == 0 && at < records.size;) {
        const struct perf_event_header *record = (const void *)(records.data + at);
        uint32_t event = record->type == PERF_RECORD_SAMPLE ? wait_event : 0;
        if (!rs_map_find(&merge->switched, rs_record_tid(&header->events.items[event].layout, record)))
            result = add_item(merge, &(struct rs_item){record, .event = event, .carrier = event});
        at += record->size;
    }
    rs_buffer_free(&records);
    return result;
}

static int merge_in_order(struct merge *merge, const struct rs_session_snapshot *rings)
{
    const struct rs_item *items = rings->items.items;
    size_t next = 0;
    struct rs_moment moment;
    int result = 0;
    for (bool has_kept = true; result == 0 && has_kept;) {
        has_kept = rs_excerpt_read(&merge->kept, &moment);
        while (result == 0 && next < rings->items.count && (!has_kept || items[next].time <= moment.time))
            result = add_item(merge, &items[next++]);
        if (result == 0 && has_kept && !rs_task_table_note(&merge->tasks, &moment))
            result = -ENOMEM;
        if (result == 0 && has_kept && !rs_changes_mappings(moment.record))
            result = rs_history_add(merge->merged, &moment);
    }
    return result;
}

int rs_overwrite_excerpt(const struct rs_surroundings *around, const struct rs_session_snapshot *rings, uint64_t start,
                         struct rs_excerpt *excerpt)
{
    struct rs_excerpt kept = {0};
    struct merge *merge = calloc(1, sizeof *merge);
    struct rs_history *merged = calloc(1, sizeof *merged);
    *excerpt = (struct rs_excerpt){0};
    /* Nothing is retired: the rings may hold the start of a wait from before the window. */
    int result = merge && merged ? rs_history_excerpt(around->history, 0, &kept) : -ENOMEM;
    if (result == 0) {
        merged->settings =
            (struct rs_history_settings){around->header, UINT64_MAX, SIZE_MAX, around->history->settings.wait_event};
        merge->around = around;
        merge->merged = merged;
        merge->start = start;
        merge->kept.excerpt = &kept;
        /* What was retired came before the window, and `tasks` has all that it leaves to know. */
        merge->kept.segment = 1;
        merge->kept.position = kept.position;
        result = rs_task_table_copy(&merge->tasks, &around->history->tasks) ? 0 : -ENOMEM;
    }
    if (result == 0 && rs_session_plan(around->session)->settings.off_cpu)
        result = add_long_sleepers(merge, rings);
    if (result == 0)
        result = merge_in_order(merge, rings);
    if (result == 0)
        result = rs_history_excerpt(merged, start, excerpt);

    if (merge && merged) {
        rs_task_table_free(&merge->tasks);
        rs_map_free(&merge->switched);
        rs_history_free(merged);
    }
    rs_excerpt_free(&kept);
    free(merge);
    free(merged);
    return result;
}
