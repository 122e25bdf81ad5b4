/* SPDX-License-Identifier: MIT */
/* Copies a session's overwrite rings. */
#include "capture/drain.h"
#include "capture/event_channel.h"
#include "capture/session.h"
#include "event/event.h"

struct ring_place {
    struct rs_event_channel *channel;
    size_t index;
};

struct ring_set {
    RS_VECTOR(struct rs_ring *) rings;
    RS_VECTOR(struct ring_place) places;
};

static bool collect_rings(struct rs_drain *drain, struct ring_set *set)
{
    bool fits = true;
    rs_drain_lock(drain);
    for (size_t at = 0; rs_drain_channel(drain, at); at++) {
        struct rs_event_channel *channel = rs_event_channel_of(rs_drain_channel(drain, at));
        for (size_t i = 0; fits && channel && i < rs_event_list_ring_count(channel->list); i++) {
            struct rs_ring *ring = rs_event_list_ring(channel->list, i);
            if (rs_ring_is_overwrite(ring))
                fits =
                    rs_vector_push(&set->rings, ring) && rs_vector_push(&set->places, (struct ring_place){channel, i});
        }
    }
    rs_drain_unlock(drain);
    return fits;
}

static uint32_t event_of(const struct rs_header *header, const struct perf_event_header *record)
{
    return (uint32_t)(rs_record_id(&header->events.items[0].layout, record) - rs_event_id_in_file(0));
}

static bool add_ring(struct rs_drain *drain, const struct rs_header *header, struct ring_place place,
                     const struct rs_snapshot *copy, struct rs_session_snapshot *snapshot)
{
    const struct rs_layout *layout = &header->events.items[0].layout;
    const struct perf_event_header *record = rs_snapshot_next(copy, NULL);
    if (record && copy->offset)
        snapshot->whole_since = RS_MAX(snapshot->whole_since, rs_record_time(layout, record));
    snapshot->paused = RS_MAX(snapshot->paused, copy->paused_ns);

    rs_drain_lock(drain);
    /* A LOST record here tells of a pause, not of an overload. */
    for (char *to; record && (to = rs_buffer_room(&snapshot->records, RS_RECORD_MAX_SIZE));
         record = rs_snapshot_next(copy, record))
        if (record->type != PERF_RECORD_LOST)
            snapshot->records.size += rs_event_channel_copy(place.channel, place.index, record, to);
    rs_drain_unlock(drain);
    return !snapshot->records.failed;
}

static int compare_items(const void *a, const void *b)
{
    const struct rs_item *first = a, *second = b;
    return first->time != second->time ? RS_COMPARE(first->time, second->time)
                                       : RS_COMPARE(first->record, second->record);
}

static bool index_records(const struct rs_header *header, struct rs_session_snapshot *snapshot)
{
    for (size_t at = 0; at < snapshot->records.size;) {
        const struct perf_event_header *record = (const void *)(snapshot->records.data + at);
        uint32_t event = event_of(header, record);
        uint64_t time = rs_record_time(&header->events.items[event].layout, record);
        if (!rs_vector_push(&snapshot->items, (struct rs_item){record, time, 0, event, event}))
            return false;
        at += record->size;
    }
    rs_vector_sort(&snapshot->items, compare_items);
    return true;
}

int rs_session_snapshot(struct rs_session *session, struct rs_session_snapshot *snapshot, struct rs_error *error)
{
    struct rs_drain *drain = rs_session_drain(session);
    const struct rs_header *header = rs_session_header(session);
    *snapshot = (struct rs_session_snapshot){0};
    struct ring_set set = {0};
    struct rs_snapshot *copies = collect_rings(drain, &set) ? calloc(set.rings.count + 1, sizeof *copies) : NULL;
    int result = copies ? rs_ring_snapshot(set.rings.items, set.rings.count, copies, error) : rs_fail_memory(error);
    if (result == 0) {
        bool fits = true;
        for (size_t i = 0; i < set.rings.count; i++) {
            fits = fits && add_ring(drain, header, set.places.items[i], &copies[i], snapshot);
            rs_snapshot_free(&copies[i]);
        }
        result = fits && index_records(header, snapshot) ? 0 : rs_fail_memory(error);
    }
    if (result < 0)
        rs_session_snapshot_free(snapshot);
    free(copies);
    rs_vector_free(&set.rings);
    rs_vector_free(&set.places);
    return result;
}

void rs_session_snapshot_free(struct rs_session_snapshot *snapshot)
{
    rs_vector_free(&snapshot->items);
    rs_buffer_free(&snapshot->records);
    *snapshot = (struct rs_session_snapshot){0};
}
