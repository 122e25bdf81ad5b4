/* SPDX-License-Identifier: MIT */
#include "capture/event_channel.h"

#include <limits.h>
#include <time.h>

#include "base/clock.h"
#include "base/file.h"
#include "capture/provider.h"
#include "event/event.h"
#include "perfdata/router.h"
#include "runtime/cpython/tap.h"
#include "runtime/cpython/trailer.h"

/* A process that starts threads faster than we attach is covered by inheritance long before this many. */
#define MAX_ATTACH_ROUNDS 16
/* The kernel tells of a full AUX area a moment before it disables the tracer, so enabling it once may come too soon. */
#define RESUMPTIONS 2
#define LARGEST_MAPPING_RECORD (PATH_MAX + 128)
#define USUAL_MAPPING_RECORD 512

static uint64_t highest_id(const struct rs_event_list *list)
{
    uint64_t highest = 0;
    for (size_t i = 0; i < rs_event_list_count(list); i++) {
        const struct rs_event *event = rs_event_list_at(list, i);
        for (size_t cell = 0; cell < rs_event_cell_count(event); cell++)
            highest = RS_MAX(highest, rs_event_cell(event, cell).id);
    }
    return highest;
}

/* A thread whose parent had no events yet inherited none, so look again until a look finds nobody new. */
static int add_late_threads(struct rs_event_channel *channel, const struct rs_capture_target *target,
                            struct rs_threads *threads, struct rs_error *error)
{
    uint64_t last_early_id = highest_id(channel->list);
    for (unsigned round = 0; round < MAX_ATTACH_ROUNDS; round++) {
        /* A clone that is under way has copied its parent's events, but is not in /proc yet. */
        if (round == 0)
            nanosleep(&(struct timespec){.tv_nsec = RS_MILLISECOND}, NULL);
        size_t known = rs_threads_count(threads);
        int found = rs_capture_target_threads(target, threads, error);
        if (found <= 0)
            return found;
        for (size_t i = known; i < rs_threads_count(threads); i++) {
            int added = rs_event_list_add_thread(channel->list, rs_threads_at(threads, i), error);
            if (added < 0 && added != -ESRCH)
                return added;
            if (added > 0)
                channel->duplicates.last_early_id = last_early_id;
        }
    }
    return 0;
}

static int open_on_tasks(struct rs_event_channel *channel, const struct rs_capture_target *target,
                         const struct rs_cpus *cpus, struct rs_error *error)
{
    struct rs_threads *threads = rs_threads_new(error);
    int result = threads ? rs_capture_target_threads(target, threads, error) : -ENOMEM;
    struct rs_target where = {.size = sizeof where, .cpus = cpus, .threads = threads, .flags = RS_TARGET_SKIP_EXITED};
    if (result > 0)
        result = rs_event_list_open(channel->list, &where, error);
    else if (result == 0)
        result = -ESRCH;
    if (result == -ESRCH)
        result = rs_fail(error, ESRCH, "the target exited before recording could start");
    if (result == 0 && target->processes.count)
        result = add_late_threads(channel, target, threads, error);
    rs_threads_free(threads);
    return result;
}

int rs_event_channel_attach(struct rs_event_channel *channel, const struct rs_capture_target *target,
                            const struct rs_cpus *cpus, const struct rs_map_options *sizes, struct rs_error *error)
{
    struct rs_target where = {
        .size = sizeof where,
        .cpus = target->cpus,
        .cgroup = target->scope == RS_SCOPE_CGROUP ? target->cgroup : NULL,
        .flags = RS_TARGET_SKIP_OFFLINE | (target->scope == RS_SCOPE_MACHINE ? RS_TARGET_EVERY_TASK : 0),
    };
    int result = rs_capture_target_is_cpu_wide(target) ? rs_event_list_open(channel->list, &where, error)
                                                       : open_on_tasks(channel, target, cpus, error);
    if (result == 0)
        result = rs_event_list_map(channel->list, sizes, error);
    if (result == 0)
        channel->base.descriptor = rs_event_list_poll_fd(channel->list);
    channel->keeps_trace = sizes->aux_overwrite;
    channel->follows_cpus = rs_capture_target_is_cpu_wide(target);
    return result;
}

static bool is_duplicate(struct rs_duplicates *duplicates, uint64_t key, uint64_t id)
{
    struct rs_map_entry *heard = rs_map_insert(&duplicates->recent, key);
    if (!heard)
        return false;
    if (!heard->value) {
        const struct rs_map_entry *before = rs_map_find(&duplicates->former, key);
        heard->value = before ? before->value : id;
    }
    /* Early descriptors never overlap: when two report one thread, it woke theirs, and a tracepoint told both. */
    return heard->value != id && RS_MAX(heard->value, id) > duplicates->last_early_id;
}

/* Copies a sample without the part of its stack that holds nothing, leaving `room` in the record. Gives the size. */
static size_t copy_trimmed(const struct rs_layout *layout, const struct perf_event_header *record, size_t room,
                           char *to)
{
    struct rs_sample sample;
    if (rs_sample_decode(layout, record, &sample, NULL) < 0 || !sample.stack_capacity) {
        memcpy(to, record, record->size);
        return record->size;
    }
    /* One spare word still tells a copy that reached the stack's top from one that was full. */
    uint64_t capacity = RS_MIN(sample.stack_capacity, rs_align_up(sample.stack_size, 8) + 8);
    size_t head = (size_t)((const char *)sample.stack - (const char *)record);
    size_t tail = record->size - head - sample.stack_capacity;
    size_t most = (UINT16_MAX - RS_MIN(head + tail + room, UINT16_MAX)) & ~(size_t)7;
    if (most && capacity > most)
        capacity = sample.stack_size = (uint32_t)RS_MIN(most, sample.stack_size & ~7U);
    memcpy(to, record, head + sample.stack_size);
    memcpy(to + head - sizeof capacity, &capacity, sizeof capacity);
    memset(to + head + sample.stack_size, 0, capacity - sample.stack_size);
    memcpy(to + head + capacity, (const char *)sample.stack + sample.stack_capacity, tail);
    memcpy(to + head + capacity, &(uint64_t){sample.stack_size}, sizeof(uint64_t));
    ((struct perf_event_header *)(void *)to)->size = (uint16_t)(head + capacity + tail);
    return head + capacity + tail;
}

static void set_id(struct perf_event_header *record, uint64_t id)
{
    uint64_t *words = (void *)record;
    words[record->type == PERF_RECORD_SAMPLE ? 1 : record->size / 8 - 1] = id;
    if (record->type == PERF_RECORD_LOST)
        words[1] = id;
    if (record->type == PERF_RECORD_THROTTLE || record->type == PERF_RECORD_UNTHROTTLE)
        words[2] = id;
}

size_t rs_event_channel_copy(struct rs_event_channel *channel, size_t ring_index,
                             const struct perf_event_header *record, void *to)
{
    if (channel->tap && rs_cpython_tap_take(channel->tap, ring_index, record))
        return 0;
    const struct rs_event *event = rs_event_list_at(channel->list, 0);
    const struct rs_layout *layout = rs_event_layout(event);
    uint64_t id = rs_record_id(layout, record), index = 0;
    /* A trigger's events all pass as one. */
    if (channel->base.kind != RS_CHANNEL_TRIGGER && rs_event_list_count(channel->list) > 1 &&
        (event = rs_event_list_find(channel->list, id))) {
        layout = rs_event_layout(event);
        index = rs_event_index(event);
    }
    if (record->size < 4 * sizeof(uint64_t) || !rs_is_kernel_record(record->type))
        return 0;

    uint64_t lost = record->type == PERF_RECORD_LOST ? ((const uint64_t *)(const void *)record)[2] : 0;
    if (record->type == PERF_RECORD_LOST) {
        lost -= channel->tap ? rs_cpython_tap_own_loss(channel->tap, ring_index, lost) : 0;
        uint64_t repeated = RS_MIN(lost, channel->base.told_early);
        channel->base.told_early -= repeated;
        lost -= repeated;
        channel->base.lost += lost;
        if (!lost || (channel->base.kind != RS_CHANNEL_SAMPLES && channel->base.kind != RS_CHANNEL_TRIGGER))
            return 0;
    } else if (channel->duplicates.last_early_id &&
               is_duplicate(&channel->duplicates,
                            index << 48 | (uint64_t)ring_index << 32 | rs_record_tid(layout, record), id)) {
        return 0;
    }

    if (record->type == PERF_RECORD_AUX && ((const uint64_t *)(const void *)record)[3] & PERF_AUX_FLAG_TRUNCATED) {
        channel->trace_gaps++;
        channel->resumptions = RESUMPTIONS;
    }

    uint64_t time = rs_record_time(layout, record);
    channel->base.newest = RS_MAX(channel->base.newest, time);
    channel->base.limit.hits += record->type == PERF_RECORD_SAMPLE ? 1 : lost;
    if (channel->observe)
        channel->observe(channel->observer, layout, record);
    size_t size = record->size;
    const struct rs_buffer *python = NULL;
    if (record->type == PERF_RECORD_SAMPLE && (layout->sample_type & PERF_SAMPLE_STACK_USER)) {
        if (channel->tap)
            python = rs_cpython_tap_stack(channel->tap, ring_index, index, rs_record_tid(layout, record), time);
        size = copy_trimmed(layout, record, python ? rs_cpython_trailer_size(python->size) : 0, to);
    } else {
        memcpy(to, record, size);
    }
    if (lost)
        ((uint64_t *)to)[2] = lost;
    set_id(to, rs_event_id_in_file(channel->base.first_event + (uint32_t)index));
    struct rs_provider *provider = channel->provider;
    struct perf_event_header *copy = to;
    if (record->type != PERF_RECORD_SAMPLE)
        return size;
    if (provider && provider->ops->edit && !provider->ops->edit(provider, index, layout, copy))
        return 0;
    if (python && copy->type == PERF_RECORD_SAMPLE)
        rs_cpython_trailer_add(copy, python->data, python->size);
    return copy->size;
}

/* Whatever the ring dropped came after its record of this time. */
static void note_mapping_gap(struct rs_event_channel *channel, uint64_t time, struct rs_load *load)
{
    if (channel->base.kind != RS_CHANNEL_TRACKING || !time)
        return;
    load->gap = (struct rs_mapping_gap){load->gap.from ? RS_MIN(load->gap.from, time) : time};
    channel->base.overflows++;
}

static void drain_ring(struct rs_event_channel *channel, struct rs_ring *ring, size_t index, struct rs_load *load)
{
    size_t drained = 0, last_size = 0;
    uint64_t last_time = 0;
    struct rs_batch batch = rs_batch_begin(ring);
    for (void *to; (to = rs_load_room(load, RS_RECORD_MAX_SIZE));) {
        const struct perf_event_header *record = rs_batch_next(&batch);
        if (!record)
            break;
        /* With stack copies the next record's two ends are far apart, and both are needed before its middle. */
        __builtin_prefetch((const void *)((uintptr_t)record + record->size));
        __builtin_prefetch((const void *)((uintptr_t)record + 2 * (size_t)record->size - 8));
        if (record->type == PERF_RECORD_LOST)
            note_mapping_gap(channel, last_time, load);
        load->last->size += rs_event_channel_copy(channel, index, record, to);
        drained += last_size = record->size;
        if (channel->base.limit.limiter || channel->base.kind == RS_CHANNEL_TRACKING)
            last_time = rs_record_time(rs_event_layout(rs_event_list_at(channel->list, 0)), record);
    }
    rs_batch_end(&batch);
    /* The kernel got none of the space back before now. */
    size_t largest = channel->base.kind == RS_CHANNEL_TRACKING ? LARGEST_MAPPING_RECORD : RS_RECORD_MAX_SIZE + RS_KIB;
    channel->base.overflows += drained + rs_ring_pending(ring) + largest > rs_ring_size(ring);
    if (drained + rs_ring_pending(ring) + USUAL_MAPPING_RECORD > rs_ring_size(ring))
        note_mapping_gap(channel, last_time, load);
    if (!channel->base.limit.full_at && drained + rs_ring_pending(ring) + last_size >= rs_ring_size(ring))
        channel->base.limit.full_at = last_time;
}

static void drain_trace(struct rs_event_channel *channel, struct rs_ring *ring, size_t index, struct rs_load *load)
{
    /* The record that tells may be lost, and there is none when a task is switched in to an area that is full. */
    if (rs_ring_aux_peek(ring).size > rs_ring_aux_size(ring) / 2)
        channel->resumptions = RESUMPTIONS;
    rs_load_add_trace(load, ring, (uint32_t)index, channel->base.newest);
}

/* The kernel disables a tracer whose area is full, and never enables it again. */
static void resume_tracers(struct rs_event_channel *channel)
{
    if (!channel->resumptions)
        return;
    channel->resumptions--;
    for (size_t i = 0; i < rs_event_list_count(channel->list); i++)
        if (rs_event_list_at(channel->list, i)->flags & RS_EVENT_AUX)
            rs_event_resume(rs_event_list_at(channel->list, i));
}

static struct rs_event_channel *self_of(const struct rs_channel *channel)
{
    return RS_CONTAINER_OF(channel, struct rs_event_channel, base);
}

static void drain(struct rs_channel *base, struct rs_load *load)
{
    struct rs_event_channel *channel = self_of(base);
    for (size_t i = 0; i < rs_event_list_ring_count(channel->list); i++) {
        struct rs_ring *ring = rs_event_list_ring(channel->list, i);
        if (rs_ring_pending(ring))
            drain_ring(channel, ring, i, load);
        if (!channel->keeps_trace && rs_ring_aux_size(ring))
            drain_trace(channel, ring, i, load);
    }
    resume_tracers(channel);
}

static bool is_empty(const struct rs_channel *channel)
{
    const struct rs_event_list *list = self_of(channel)->list;
    for (size_t i = 0; i < rs_event_list_ring_count(list); i++)
        if (rs_ring_pending(rs_event_list_ring(list, i)))
            return false;
    return true;
}

static bool poll_rings(struct rs_channel *channel)
{
    return rs_event_list_poll(self_of(channel)->list, 0, NULL) != 0;
}

static int set_state(struct rs_channel *channel, enum rs_channel_state state, struct rs_error *error)
{
    struct rs_event_list *list = self_of(channel)->list;
    int result = 0;
    if (state == RS_CHANNEL_ON_AT_EXEC) {
        /* These belong to no task, so no exec enables them. */
        for (size_t i = 0; result == 0 && i < rs_event_list_count(list); i++)
            if (rs_event_list_at(list, i)->flags & RS_EVENT_SYSTEM_WIDE)
                result = rs_event_enable(rs_event_list_at(list, i), error);
        return result;
    }
    /* A thread that starts during the call may copy its parent's old state and be passed over, so it is made twice. */
    for (int i = 0; result == 0 && i < 2; i++)
        result = state == RS_CHANNEL_ON ? rs_event_list_enable(list, error) : rs_event_list_disable(list, error);
    return result;
}

/* 0 before Linux 6.0. */
static uint64_t count_loss(const struct rs_channel *channel)
{
    const struct rs_event_list *list = self_of(channel)->list;
    uint64_t counted = 0;
    for (size_t i = 0; i < rs_event_list_count(list); i++) {
        struct rs_event *event = rs_event_list_at(list, i);
        struct rs_count count;
        if (!rs_event_attr(event)->write_backward && rs_event_read(event, &count, NULL) == 0)
            counted += count.lost;
    }
    return counted;
}

static void keep_up(struct rs_channel *base)
{
    struct rs_event_channel *channel = self_of(base);
    /* Threads that have gone quiet are forgotten. */
    rs_map_free(&channel->duplicates.former);
    channel->duplicates.former = channel->duplicates.recent;
    channel->duplicates.recent = (struct rs_map){0};
    if (channel->follows_cpus && rs_event_list_refresh_cpus(channel->list, NULL) > 0 && channel->tap)
        rs_cpython_tap_connect(channel->tap);
}

/* An event lives, and interrupts the threads that have inherited it, for as long as any process has it open. */
static void leave_to_parent(const struct rs_channel *channel)
{
    const struct rs_event_list *list = self_of(channel)->list;
    for (size_t i = 0; i < rs_event_list_count(list); i++) {
        const struct rs_event *event = rs_event_list_at(list, i);
        for (size_t cell = 0; cell < rs_event_cell_count(event); cell++)
            rs_file_close(&(int){rs_event_cell(event, cell).fd});
    }
}

static void free_channel(struct rs_channel *channel)
{
    rs_event_channel_free(self_of(channel));
}

static const struct rs_channel_ops OPS = {drain,      is_empty, poll_rings,      set_state,
                                          count_loss, keep_up,  leave_to_parent, free_channel};

struct rs_event_channel *rs_event_channel_new(enum rs_channel_kind kind, uint32_t first_event, struct rs_error *error)
{
    struct rs_event_channel *channel = rs_new(sizeof *channel, error);
    if (!channel)
        return NULL;
    *channel = (struct rs_event_channel){{&OPS, kind, first_event, .descriptor = -1}, rs_event_list_new(error)};
    if (channel->list)
        return channel;
    free(channel);
    return NULL;
}

void rs_event_channel_free(struct rs_event_channel *channel)
{
    if (!channel)
        return;
    rs_cpython_tap_free(channel->tap);
    rs_event_list_free(channel->list);
    rs_map_free(&channel->duplicates.recent);
    rs_map_free(&channel->duplicates.former);
    free(channel);
}

struct rs_event_channel *rs_event_channel_of(struct rs_channel *channel)
{
    return channel->ops == &OPS ? self_of(channel) : NULL;
}
