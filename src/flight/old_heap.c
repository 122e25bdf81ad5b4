/* SPDX-License-Identifier: MIT */
#include "flight/old_heap.h"

#include "base/proc.h"
#include "codec/encode.h"
#include "profile/heap/live_set.h"

/* With its place in a live set, and the slack there. */
#define PIECE_BYTES (3 * sizeof(struct rs_live_piece))

struct allocation {
    struct rs_task task;
    size_t pieces;
    uint64_t record[];
};

static const struct perf_event_header *record_of(const struct allocation *allocation)
{
    return (const void *)allocation->record;
}

static const struct rs_layout *layout_of(const struct rs_old_heap *heap, uint32_t event)
{
    return &heap->header->events.items[event].layout;
}

void rs_old_heap_init(struct rs_old_heap *heap, const struct rs_header *header, size_t max_bytes)
{
    *heap = (struct rs_old_heap){.max_bytes = max_bytes};
    heap->header = rs_heap_find_events(header, &heap->events) ? header : NULL;
}

static bool let_go(void *context, const struct rs_live_piece *piece, uint64_t weight RS_UNUSED, unsigned pieces_left)
{
    struct rs_old_heap *heap = context;
    struct allocation *allocation = piece->owner.pointer;
    heap->bytes = heap->bytes + pieces_left * PIECE_BYTES - PIECE_BYTES;
    if ((allocation->pieces = allocation->pieces + pieces_left - 1))
        return true;
    heap->bytes -= sizeof *allocation + record_of(allocation)->size;
    rs_task_release(&allocation->task);
    free(allocation);
    return true;
}

static void free_set(struct rs_old_heap *heap, struct rs_live_set *set)
{
    if (!set)
        return;
    rs_live_set_filter(set, NULL, (struct rs_live_listener){let_go, heap});
    rs_live_set_free(set);
    free(set);
}

static void forget_dead(struct rs_old_heap *heap)
{
    for (size_t i = 0; i < RS_KEPT_DEAD_HEAPS; i++) {
        free_set(heap, heap->dead[i].set);
        heap->dead[i].set = NULL;
    }
}

void rs_old_heap_free(struct rs_old_heap *heap)
{
    forget_dead(heap);
    for (const struct rs_map_entry *entry = NULL; (entry = rs_map_next(&heap->processes, entry));)
        free_set(heap, entry->pointer);
    rs_map_free(&heap->processes);
}

/* Its expected weight stays the same, so every sum stays unbiased. */
static bool survives_thinning(void *context, struct rs_live_piece *piece)
{
    struct rs_old_heap *heap = context;
    if (piece->weight >= heap->least_weight)
        return true;
    if (rs_hash_pair(rs_hash_u64(++heap->draws), piece->address) % heap->least_weight >= piece->weight)
        return false;
    piece->weight = heap->least_weight;
    return true;
}

static void thin(struct rs_old_heap *heap)
{
    heap->least_weight = RS_MAX(heap->least_weight + heap->least_weight / 2, 64);
    for (const struct rs_map_entry *entry = NULL; (entry = rs_map_next(&heap->processes, entry));)
        rs_live_set_filter(entry->pointer, survives_thinning, (struct rs_live_listener){let_go, heap});
}

static bool keep(struct rs_old_heap *heap, const struct rs_moment *moment, uint32_t pid,
                 const struct rs_heap_record *record)
{
    struct rs_live_piece piece = {record->address, record->size, record->weight, record->serial};
    struct rs_live_listener listener = {let_go, heap};
    if (!survives_thinning(heap, &piece))
        return true;
    struct rs_live_set *set = rs_map_object(&heap->processes, pid, sizeof *set);
    struct allocation *allocation = piece.owner.pointer =
        set ? malloc(sizeof *allocation + moment->record->size) : NULL;
    if (!allocation)
        return false;
    *allocation = (struct allocation){moment->task, 1};
    memcpy(allocation->record, moment->record, moment->record->size);
    rs_task_hold(&allocation->task);
    heap->bytes += sizeof *allocation + moment->record->size + PIECE_BYTES;
    if (!rs_live_set_add(set, record->kind, piece, listener)) {
        let_go(heap, &piece, 0, 0);
        return false;
    }
    if (heap->bytes > heap->max_bytes)
        forget_dead(heap);
    while (heap->bytes > heap->max_bytes && heap->least_weight < UINT64_MAX / 4)
        thin(heap);
    return true;
}

bool rs_old_heap_wants(const struct rs_old_heap *heap, const struct rs_moment *moment)
{
    return heap->header && moment->record->type == PERF_RECORD_SAMPLE &&
           (moment->event == heap->events.allocated || moment->event == heap->events.changes);
}

static bool outlives_main_thread(uint32_t pid)
{
    struct rs_task_status status;
    return rs_task_status_read((pid_t)pid, 0, &status) && status.state == 'Z' && status.thread_count > 1;
}

static void follow_process(struct rs_old_heap *heap, const struct rs_moment *moment)
{
    struct rs_record decoded;
    uint32_t pid;
    enum rs_heap_turn turn = rs_heap_turn_of(layout_of(heap, moment->event), moment->record, &decoded, &pid);
    struct rs_live_set *set = turn == RS_HEAP_GOES_ON ? NULL : rs_map_pointer(&heap->processes, pid);
    if (!set || (turn == RS_HEAP_EXITS && outlives_main_thread(pid)))
        return;
    rs_map_remove(&heap->processes, pid);
    if (turn == RS_HEAP_EXITS) {
        struct rs_dead_heap *place = &heap->dead[heap->death_count++ % RS_KEPT_DEAD_HEAPS];
        free_set(heap, place->set);
        *place = (struct rs_dead_heap){pid, set};
    } else {
        free_set(heap, set);
    }
}

bool rs_old_heap_note(struct rs_old_heap *heap, const struct rs_moment *moment)
{
    struct rs_sample sample;
    if (heap->header && moment->record->type != PERF_RECORD_SAMPLE)
        follow_process(heap, moment);
    if (!rs_old_heap_wants(heap, moment) ||
        rs_sample_decode(layout_of(heap, moment->event), moment->record, &sample, NULL) < 0)
        return true;
    struct rs_heap_record record = rs_heap_record_of(&sample);
    if (rs_heap_is_allocation(record.kind))
        return keep(heap, moment, sample.pid, &record);
    struct rs_live_set *set = rs_map_pointer(&heap->processes, sample.pid);
    return !set || rs_live_set_remove(set, &record, (struct rs_live_listener){let_go, heap});
}

/* Blocks and then mappings. NULL past the last. */
static const struct rs_live_piece *piece_at(const struct rs_live_set *set, size_t index)
{
    if (!set)
        return NULL;
    if (index < set->blocks.count)
        return &set->blocks.items[index];
    return index - set->blocks.count < set->mappings.count ? &set->mappings.items[index - set->blocks.count] : NULL;
}

static bool replay_piece(const struct rs_old_heap *heap, const struct rs_live_piece *piece, uint64_t time,
                         struct rs_buffer *room, struct rs_segment *segment)
{
    const struct allocation *allocation = piece->owner.pointer;
    const struct rs_layout *layout = layout_of(heap, heap->events.allocated);
    struct rs_sample sample;
    if (rs_sample_decode(layout, record_of(allocation), &sample, NULL) < 0)
        return true;
    struct rs_heap_record record = {.kind = rs_heap_record_of(&sample).kind,
                                    .is_carried = true,
                                    .address = piece->address,
                                    .size = piece->size,
                                    .weight = RS_MAX(piece->weight, piece->size),
                                    .age = time - RS_MIN(sample.time, time)};
    rs_heap_record_store(&record, &sample);
    sample.time = time;
    room->size = 0;
    return rs_encode_sample(room, layout, &sample) == 0 &&
           rs_segment_add(
               segment, layout,
               &(struct rs_moment){(const void *)room->data, time, heap->events.allocated, allocation->task});
}

bool rs_old_heap_replay(const struct rs_old_heap *heap, uint64_t time, struct rs_segment *segment)
{
    struct rs_buffer room = {0};
    const struct rs_live_piece *piece;
    bool ok = true;
    for (const struct rs_map_entry *entry = NULL; ok && (entry = rs_map_next(&heap->processes, entry));)
        for (size_t i = 0; ok && (piece = piece_at(entry->pointer, i)); i++)
            ok = replay_piece(heap, piece, time, &room, segment);
    for (const struct rs_dead_heap *dead = heap->dead; dead < heap->dead + RS_KEPT_DEAD_HEAPS; dead++)
        for (size_t i = 0; ok && dead->pid == heap->subject && (piece = piece_at(dead->set, i)); i++)
            ok = replay_piece(heap, piece, time, &room, segment);
    rs_buffer_free(&room);
    return ok;
}

void rs_old_heap_visit_tasks(const struct rs_old_heap *heap, void (*visit)(void *context, const struct rs_task *),
                             void *context)
{
    const struct rs_live_piece *piece;
    for (const struct rs_map_entry *entry = NULL; (entry = rs_map_next(&heap->processes, entry));)
        for (size_t i = 0; (piece = piece_at(entry->pointer, i)); i++)
            visit(context, &((const struct allocation *)piece->owner.pointer)->task);
    for (const struct rs_dead_heap *dead = heap->dead; dead < heap->dead + RS_KEPT_DEAD_HEAPS; dead++)
        for (size_t i = 0; (piece = piece_at(dead->set, i)); i++)
            visit(context, &((const struct allocation *)piece->owner.pointer)->task);
}
