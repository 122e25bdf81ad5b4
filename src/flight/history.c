/* SPDX-License-Identifier: MIT */
#include "flight/history.h"

/* Memory is given back a segment at a time, so each is a small part of both the window and the cap. */
#define SEGMENTS_IN_WINDOW 16
#define SEGMENTS_IN_CAP 16

void rs_history_free(struct rs_history *history)
{
    for (size_t i = 0; i < history->segments.count; i++)
        rs_segment_release(history->segments.items[i]);
    rs_vector_free(&history->segments);
    rs_sleepers_free(&history->sleepers);
    rs_old_heap_free(&history->heap);
    rs_task_table_free(&history->tasks);
    rs_map_free(&history->cgroups);
}

static struct rs_segment *open_segment(const struct rs_history *history)
{
    struct rs_segment *last = history->segments.count ? history->segments.items[history->segments.count - 1] : NULL;
    return last && !last->sealed ? last : NULL;
}

static void seal(struct rs_history *history)
{
    struct rs_segment *segment = open_segment(history);
    if (segment) {
        rs_segment_seal(segment);
        history->sealed_bytes += rs_segment_bytes(segment);
    }
}

size_t rs_history_bytes(const struct rs_history *history)
{
    const struct rs_segment *open = open_segment(history);
    return history->sealed_bytes + (open ? rs_segment_bytes(open) : 0) + history->sleepers.bytes + history->heap.bytes;
}

uint64_t rs_history_samples_since(const struct rs_history *history, uint64_t time)
{
    uint64_t count = 0;
    struct rs_moment moment;
    for (size_t i = 0, position = history->position; i < history->segments.count; i++, position = 0)
        while (rs_segment_read(history->segments.items[i], &position, NULL, &moment))
            count += moment.record->type == PERF_RECORD_SAMPLE && !moment.event && moment.time >= time;
    return count;
}

static void drop_first_segment(struct rs_history *history)
{
    struct rs_segment **segments = history->segments.items;
    history->sealed_bytes -= segments[0]->sealed ? rs_segment_bytes(segments[0]) : 0;
    rs_segment_release(segments[0]);
    memmove(segments, segments + 1, --history->segments.count * sizeof *segments);
    history->position = 0;
}

static bool retire_moment(struct rs_history *history, struct rs_moment *moment)
{
    bool is_wait_sample = moment->record->type == PERF_RECORD_SAMPLE && moment->event == history->settings.wait_event;
    size_t position = history->position;
    if (is_wait_sample || rs_old_heap_wants(&history->heap, moment))
        rs_segment_read(history->segments.items[0], &position, &history->room, moment);
    return rs_sleepers_note(&history->sleepers, moment, is_wait_sample) && rs_old_heap_note(&history->heap, moment) &&
           (!history->settings.keeps_tasks || rs_task_table_note(&history->tasks, moment));
}

int rs_history_retire(struct rs_history *history, uint64_t time)
{
    while (history->segments.count) {
        struct rs_moment moment;
        size_t next = history->position;
        if (!rs_segment_read(history->segments.items[0], &next, NULL, &moment)) {
            drop_first_segment(history);
            continue;
        }
        if (moment.time >= time)
            break;
        if (!retire_moment(history, &moment))
            return -ENOMEM;
        history->position = next;
    }
    return 0;
}

static struct rs_segment *segment_for(struct rs_history *history, uint64_t time)
{
    struct rs_segment *segment = open_segment(history);
    if (segment && time - segment->oldest < history->settings.window / SEGMENTS_IN_WINDOW &&
        rs_segment_bytes(segment) < history->settings.max_memory / SEGMENTS_IN_CAP)
        return segment;
    seal(history);
    if (!rs_vector_reserve(&history->segments, 1) || !(segment = rs_segment_new()))
        return NULL;
    return history->segments.items[history->segments.count++] = segment;
}

int rs_history_add(struct rs_history *history, const struct rs_moment *moment)
{
    /* A record that came late keeps its own time; here it counts as no older than the one before. */
    struct rs_moment ordered = *moment;
    ordered.time = history->newest = RS_MAX(moment->time, history->newest);
    struct rs_segment *segment = segment_for(history, ordered.time);
    if (!segment || !rs_segment_add(segment, &history->settings.header->events.items[moment->event].layout, &ordered))
        return -ENOMEM;

    int result = 0;
    while (!result && history->segments.count > 1 && rs_history_bytes(history) > history->settings.max_memory) {
        history->cut_at = history->segments.items[0]->newest + 1;
        result = rs_history_retire(history, history->cut_at);
    }
    return result;
}

static void mark_task(void *context RS_UNUSED, const struct rs_task *task)
{
    rs_space_mark(task->user);
    rs_space_mark(task->kernel);
}

void rs_history_mark_objects(const struct rs_history *history)
{
    for (size_t i = 0; i < history->segments.count; i++)
        for (size_t task = 0; task < history->segments.items[i]->tasks.count; task++)
            mark_task(NULL, &history->segments.items[i]->tasks.items[task]);
    rs_sleepers_visit_tasks(&history->sleepers, mark_task, NULL);
    rs_old_heap_visit_tasks(&history->heap, mark_task, NULL);
    rs_task_table_visit_tasks(&history->tasks, mark_task, NULL);
}

int rs_history_excerpt(struct rs_history *history, uint64_t start, struct rs_excerpt *excerpt)
{
    *excerpt = (struct rs_excerpt){start, rs_segment_new()};
    if (!excerpt->prologue || rs_history_retire(history, start) < 0 ||
        !rs_old_heap_replay(&history->heap, start, excerpt->prologue) ||
        !rs_sleepers_replay(&history->sleepers, history->settings.header, start, excerpt->prologue) ||
        !rs_vector_reserve(&excerpt->segments, history->segments.count))
        return -ENOMEM;
    for (const struct rs_map_entry *entry = NULL; (entry = rs_map_next(&history->cgroups, entry));) {
        struct rs_map_entry *copy = rs_map_insert(&excerpt->cgroups, entry->key);
        if (!copy)
            return -ENOMEM;
        *copy = *entry;
    }
    seal(history);
    excerpt->position = history->position;
    for (size_t i = 0; i < history->segments.count; i++) {
        history->segments.items[i]->references++;
        excerpt->segments.items[excerpt->segments.count++] = history->segments.items[i];
    }
    return 0;
}

void rs_excerpt_free(struct rs_excerpt *excerpt)
{
    rs_segment_release(excerpt->prologue);
    excerpt->prologue = NULL;
    for (size_t i = 0; i < excerpt->segments.count; i++)
        rs_segment_release(excerpt->segments.items[i]);
    rs_vector_free(&excerpt->segments);
    rs_map_free(&excerpt->cgroups);
}

bool rs_excerpt_read(struct rs_excerpt_reader *reader, struct rs_moment *moment)
{
    const struct rs_excerpt *excerpt = reader->excerpt;
    while (reader->segment <= excerpt->segments.count) {
        const struct rs_segment *segment =
            reader->segment ? excerpt->segments.items[reader->segment - 1] : excerpt->prologue;
        if (rs_segment_read(segment, &reader->position, &reader->room, moment))
            return true;
        reader->position = reader->segment++ ? 0 : excerpt->position;
    }
    return false;
}
