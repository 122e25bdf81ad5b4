/* SPDX-License-Identifier: MIT */
/* Reading a session's overwrite rings and AUX areas. */
#include "capture/session_private.h"

struct ring_place {
    struct rs_channel *channel;
    size_t index;
};

struct ring_set {
    RS_VECTOR(struct rs_ring *) rings;
    RS_VECTOR(struct ring_place) places;
};

static bool collect_rings(struct rs_session *session, struct ring_set *set)
{
    bool fits = true;
    rs_drain_lock(session->drain);
    for (struct rs_channel *channel = session->channels; channel < session->channels + RS_CHANNEL_TRIGGER; channel++) {
        for (size_t i = 0; fits && channel->list && i < rs_event_list_ring_count(channel->list); i++) {
            struct rs_ring *ring = rs_event_list_ring(channel->list, i);
            if (rs_ring_is_overwrite(ring))
                fits =
                    rs_vector_push(&set->rings, ring) && rs_vector_push(&set->places, (struct ring_place){channel, i});
        }
    }
    rs_drain_unlock(session->drain);
    return fits;
}

static uint32_t event_of(const struct rs_session *session, const struct perf_event_header *record)
{
    return (uint32_t)(rs_record_id(&session->header.events.items[0].layout, record) - rs_event_id_in_file(0));
}

static bool add_ring(struct rs_session *session, struct ring_place place, const struct rs_snapshot *copy,
                     struct rs_session_snapshot *snapshot)
{
    const struct rs_layout *layout = &session->header.events.items[0].layout;
    const struct perf_event_header *record = rs_snapshot_next(copy, NULL);
    if (record && copy->offset)
        snapshot->whole_since = RS_MAX(snapshot->whole_since, rs_record_time(layout, record));
    snapshot->paused = RS_MAX(snapshot->paused, copy->paused_ns);

    rs_drain_lock(session->drain);
    /* A LOST record here tells of a pause, not of an overload. */
    for (char *to; record && (to = rs_buffer_room(&snapshot->records, record->size));
         record = rs_snapshot_next(copy, record))
        if (record->type != PERF_RECORD_LOST)
            snapshot->records.size += rs_channel_copy(place.channel, place.index, record, to);
    rs_drain_unlock(session->drain);
    return !snapshot->records.failed;
}

static int compare_items(const void *a, const void *b)
{
    const struct rs_item *first = a, *second = b;
    return first->time != second->time ? RS_COMPARE(first->time, second->time)
                                       : RS_COMPARE(first->record, second->record);
}

static bool index_records(const struct rs_session *session, struct rs_session_snapshot *snapshot)
{
    for (size_t at = 0; at < snapshot->records.size;) {
        const struct perf_event_header *record = (const void *)(snapshot->records.data + at);
        uint32_t event = event_of(session, record);
        uint64_t time = rs_record_time(&session->header.events.items[event].layout, record);
        if (!rs_vector_push(&snapshot->items, (struct rs_item){record, time, 0, event, event}))
            return false;
        at += record->size;
    }
    rs_vector_sort(&snapshot->items, compare_items);
    return true;
}

int rs_session_snapshot(struct rs_session *session, struct rs_session_snapshot *snapshot, struct rs_error *error)
{
    *snapshot = (struct rs_session_snapshot){0};
    struct ring_set set = {0};
    struct rs_snapshot *copies = collect_rings(session, &set) ? calloc(set.rings.count + 1, sizeof *copies) : NULL;
    int result = copies ? rs_ring_snapshot(set.rings.items, set.rings.count, copies, error) : rs_fail_memory(error);
    if (result == 0) {
        bool fits = true;
        for (size_t i = 0; i < set.rings.count; i++) {
            fits = fits && add_ring(session, set.places.items[i], &copies[i], snapshot);
            rs_snapshot_free(&copies[i]);
        }
        result = fits && index_records(session, snapshot) ? 0 : rs_fail_memory(error);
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

int rs_session_dump(struct rs_session *session, struct rs_error *error)
{
    if (!session->settings.dumps)
        return 0;
    /* All that is older than this is in the copy, and the mappings that it needs are drained after it. */
    uint64_t until = rs_session_now(session), since = session->dumped;
    bool has_clock = session->plan.tracking.attr.use_clockid;
    struct rs_session_snapshot snapshot;
    int result = rs_session_snapshot(session, &snapshot, error);
    if (result == 0)
        result = rs_session_feed_all(session, error);
    if (!has_clock && snapshot.items.count)
        until = RS_MAX(until, snapshot.items.items[snapshot.items.count - 1].time);

    for (size_t i = 0; result >= 0 && i < snapshot.items.count; i++) {
        const struct rs_item *item = &snapshot.items.items[i];
        if (item->time > since && item->time <= until)
            result = rs_queue_add(session->queue, item->record, item->record->size, error);
    }
    rs_session_snapshot_free(&snapshot);
    session->dumped = until;
    session->held = 0;
    return result < 0 ? result : rs_queue_advance(session->queue, until, error);
}

const struct rs_trace_info *rs_session_trace_info(const struct rs_session *session)
{
    return &session->trace_info;
}

void rs_session_send_trace(struct rs_session *session, rs_trace_fn *take, void *context)
{
    session->take_trace = take;
    session->trace_context = context;
}

static int hand_over_area(struct rs_session *session, struct rs_ring *ring, size_t index, struct rs_error *error)
{
    struct rs_snapshot copy;
    int result = rs_ring_aux_snapshot(ring, &copy, error);
    if (result < 0)
        return result;
    struct rs_aux_piece piece = {
        .parts = {{copy.data, copy.size}},
        .offset = copy.offset,
        .reference = rs_session_now(session),
        .area = (uint32_t)index,
        .tid = rs_ring_tid(ring),
        .cpu = rs_ring_cpu(ring),
    };
    if (copy.size)
        result = session->take_trace(session->trace_context, &piece, error);
    rs_snapshot_free(&copy);
    return result;
}

static int switch_tracers(struct rs_session *session, bool enabled, struct rs_error *error)
{
    int result = 0;
    for (size_t i = 0; result == 0 && i < session->plan.events.count; i++) {
        struct rs_event *event = rs_event_list_at(session->channels[RS_CHANNEL_SAMPLES].list, i);
        if (session->plan.events.items[i].writes_trace)
            result = enabled ? rs_event_enable(event, error) : rs_event_disable(event, error);
    }
    return result;
}

int rs_session_dump_trace(struct rs_session *session, struct rs_error *error)
{
    const struct rs_event_list *list = session->channels[RS_CHANNEL_SAMPLES].list;
    if (!session->plan.settings.aux_overwrite || !session->take_trace)
        return 0;
    rs_drain_lock(session->drain);
    int result = switch_tracers(session, false, error);
    rs_drain_unlock(session->drain);
    for (size_t i = 0; result == 0; i++) {
        rs_drain_lock(session->drain);
        struct rs_ring *ring = rs_event_list_ring(list, i);
        rs_drain_unlock(session->drain);
        if (!ring)
            break;
        if (rs_ring_aux_size(ring))
            result = hand_over_area(session, ring, i, error);
    }
    rs_drain_lock(session->drain);
    int resumed = session->meter.on ? switch_tracers(session, true, result < 0 ? NULL : error) : 0;
    rs_drain_unlock(session->drain);
    return result < 0 ? result : resumed;
}
