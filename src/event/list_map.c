/* SPDX-License-Identifier: MIT */
/* Giving a list's cells their rings. The first cell to need a ring maps it, and the others are redirected there. */
#include <sys/epoll.h>
#include <sys/ioctl.h>

#include "base/file.h"
#include "base/sized.h"
#include "codec/layout.h"
#include "event/list.h"
#include "event/system.h"
#include "ring/ring.h"

#define DEFAULT_RING_SIZE (256 * RS_KIB)
#define DEFAULT_AUX_SIZE (128 * RS_KIB)
/* After a loss the kernel writes a sample only together with the PERF_RECORD_LOST before it. */
#define LOST_RECORD_SIZE 72

/* The kernel lets cells share a ring when they have the same CPU, or have none and the same thread. */
static uint64_t ring_key(const struct rs_event *event, size_t index)
{
    int cpu = event->cells.items[index].cpu;
    uint64_t place = cpu >= 0 ? (uint64_t)cpu : RS_MAX_CPU + 1 + rs_event_column_of(event, index);
    return (uint64_t)event->channel << 32 | place << 1 | event->attr.attr.write_backward;
}

static int check_room(const struct rs_event_list *list, const struct rs_event *event, size_t size,
                      struct rs_error *error)
{
    const struct perf_event_attr *attr = &event->attr.attr;
    size_t sample = attr->sample_period ? rs_attr_sample_size(attr, list->max_frames) : 0;
    if (sample + LOST_RECORD_SIZE >= size)
        return rs_fail(error, EMSGSIZE,
                       "a ring of %zu KiB cannot hold one %zu-byte sample of %s; make it at least %zu KiB",
                       size / RS_KIB, sample, event->name, rs_ring_round_size(2 * sample + 1) / RS_KIB);
    return 0;
}

static int check_options(const struct rs_event_list *list, const struct rs_event *event,
                         const struct rs_ring_options *options, struct rs_error *error)
{
    const struct perf_event_attr *attr = &event->attr.attr;
    size_t size = rs_ring_round_size(options->data_size);
    if (attr->inherit && options->cpu == RS_ANY_CPU)
        return rs_fail(error, EINVAL, "%s is inherited, so the kernel needs a ring for each CPU; give the target CPUs",
                       event->name);
    if (options->overwrite != attr->write_backward)
        return rs_fail(error, EINVAL, "the direction of a ring must be that of its events (attr.write_backward)");
    if (options->data_size && !size)
        return rs_fail(error, EINVAL, "a ring of %zu bytes is too large", options->data_size);
    int result = check_room(list, event, size, error);
    if (result == 0 && !options->overwrite && attr->watermark && attr->wakeup_watermark >= size)
        return rs_fail(error, ERANGE, "a ring of %zu bytes would fill before the watermark of %s, %u; lower that", size,
                       event->name, attr->wakeup_watermark);
    return result;
}

static struct rs_ring_options choose_options(const struct rs_event_list *list, const struct rs_ring_slot *slot)
{
    const struct rs_map_options *map = &list->map_options;
    struct rs_ring_options options = {
        .size = sizeof options,
        .data_size = slot->overwrite ? map->overwrite_size : map->ring_size,
        .flush = map->flush,
        .aux_size = slot->event->flags & RS_EVENT_AUX ? map->aux_size : 0,
        .cpu = slot->cpu,
        .tid = slot->tid,
        .channel = slot->channel,
        .overwrite = slot->overwrite,
        .aux_overwrite = map->aux_overwrite,
    };
    if (map->choose)
        map->choose(map->context, slot, &options);
    return options;
}

static int map_ring(const struct rs_map_options *map, const struct rs_ring_slot *slot, struct rs_ring *ring,
                    const struct rs_ring_options *options, struct rs_error *error)
{
    if (!map->map || ring->page)
        return rs_ring_map(ring, slot->fd, options, error);
    struct rs_error cause = {0, "the map hook failed"};
    int result = map->map(map->context, slot, ring, options, &cause);
    if (result < 0) {
        rs_ring_unmap(ring);
        return rs_fail(error, -result, "%s", cause.message);
    }
    return ring->page ? 0 : rs_fail(error, EINVAL, "the map hook left its ring unmapped");
}

static int add_ring(struct rs_event_list *list, struct rs_event *event, size_t index, struct rs_error *error)
{
    const struct rs_map_options *map = &list->map_options;
    const struct rs_event_cell *cell = &event->cells.items[index];
    struct rs_ring_slot slot = {
        .event = event,
        .index = list->rings.count,
        .fd = cell->fd,
        .cpu = cell->cpu,
        .tid = cell->cpu < 0 ? cell->tid : RS_ANY_THREAD,
        .channel = event->channel,
        .overwrite = event->attr.attr.write_backward,
    };
    struct rs_ring_options options = choose_options(list, &slot);
    int result = check_options(list, event, &options, error);
    if (result < 0)
        return result;
    if (!rs_vector_reserve(&list->rings, 1))
        return rs_fail_memory(error);
    struct rs_ring *ring = map->supply ? map->supply(map->context, &slot) : rs_ring_new(NULL);
    if (!ring)
        return rs_fail(error, ENOMEM, map->supply ? "the supply hook gave no ring" : "out of memory");
    result = map_ring(map, &slot, ring, &options, error);
    if (result < 0) {
        rs_ring_unref(ring);
        return result;
    }
    uint64_t key = ring_key(event, index);
    list->rings.items[list->rings.count++] =
        (struct rs_list_ring){.ring = ring, .key = key, .flush = ring->flush, .fd = cell->fd};
    struct rs_map_entry *entry = rs_map_insert(&list->ring_indexes, key);
    if (!entry)
        return rs_fail_memory(error);
    entry->value = slot.index;
    return 0;
}

static int redirect(const struct rs_event_list *list, const struct rs_event *event, const struct rs_event_cell *cell,
                    const struct rs_list_ring *target, struct rs_error *error)
{
    int result = check_room(list, event, target->ring->records.size, error);
    if (result < 0 || ioctl(cell->fd, PERF_EVENT_IOC_SET_OUTPUT, target->fd) == 0)
        return result;
    if (errno != EINVAL)
        return rs_fail_errno(error, "cannot connect %s to its ring", event->name);
    return rs_fail(error, EINVAL,
                   "%s cannot share a ring with the events before it, which use another clock or trace device; give it "
                   "a channel of its own",
                   rs_event_describe(event, cell).text);
}

static int connect_cell(struct rs_event_list *list, struct rs_event *event, size_t index, struct rs_error *error)
{
    struct rs_event_cell *cell = &event->cells.items[index];
    if (cell->fd < 0)
        return 0;
    const struct rs_map_entry *shared = rs_map_find(&list->ring_indexes, ring_key(event, index));
    size_t ring = shared ? (size_t)shared->value : list->rings.count;
    int result =
        shared ? redirect(list, event, cell, &list->rings.items[ring], error) : add_ring(list, event, index, error);
    if (result == 0)
        result = rs_list_add_writer(list, ring, cell->fd, error);
    if (result < 0)
        list->failure =
            (struct rs_failure){event, shared ? RS_STEP_REDIRECT : RS_STEP_MAP, -result, cell->cpu, cell->tid};
    else
        cell->ring = list->rings.items[ring].ring;
    return result;
}

static int connect_event(struct rs_event_list *list, struct rs_event *event, const struct rs_selection *selection,
                         struct rs_error *error)
{
    int result = 0;
    for (size_t i = 0; result == 0 && (selection ? !!rs_list_select(event, *selection, &i) : i < event->cells.count);
         i++)
        result = connect_cell(list, event, i, error);
    return result;
}

int rs_list_connect(struct rs_event_list *list, const struct rs_selection *selection, struct rs_error *error)
{
    int result = 0;
    /* Trace events first: an AUX area can be mapped only through the event that fills it. */
    RS_FOR_EACH_EVENT (event, list)
        if (result == 0 && rs_event_has_ring(event) && event->flags & RS_EVENT_AUX)
            result = connect_event(list, event, selection, error);
    RS_FOR_EACH_EVENT (event, list)
        if (result == 0 && rs_event_has_ring(event) && !(event->flags & RS_EVENT_AUX))
            result = connect_event(list, event, selection, error);
    return result;
}

void rs_list_disconnect(struct rs_event_list *list, struct rs_event *event, size_t index)
{
    struct rs_event_cell *cell = &event->cells.items[index];
    if (!cell->ring)
        return;
    size_t ring = (size_t)rs_map_find(&list->ring_indexes, ring_key(event, index))->value;
    rs_list_remove_writer(list, ring, cell->fd);
    cell->ring = NULL;
    if (list->rings.items[ring].fd == cell->fd) {
        /* It is dead, unless it was opened just after its CPU returned; then it must not write beside its heir. */
        ioctl(cell->fd, PERF_EVENT_IOC_DISABLE, NULL);
        list->rings.items[ring].owns_fd = true;
        cell->fd = -1;
    }
}

static void drop_rings(struct rs_event_list *list, size_t count)
{
    while (list->rings.count > count) {
        struct rs_list_ring *entry = &list->rings.items[--list->rings.count];
        rs_map_remove(&list->ring_indexes, entry->key);
        rs_vector_free(&entry->writers);
        /* Someone else may keep the ring, and must find all its records and no stale descriptor. */
        entry->ring->fd = -1;
        rs_ring_set_flush(entry->ring, 0);
        rs_ring_unref(entry->ring);
        if (entry->owns_fd)
            rs_file_close(&entry->fd);
    }
}

void rs_list_undo_rings(struct rs_event_list *list, size_t count)
{
    for (size_t i = count; i < list->rings.count; i++)
        rs_ring_unmap(list->rings.items[i].ring);
    drop_rings(list, count);
}

int rs_event_list_map(struct rs_event_list *list, const struct rs_map_options *options, struct rs_error *error)
{
    list->failure = (struct rs_failure){0};
    if (!list->open)
        return rs_fail(error, EBADF, "cannot map a list that is not open");
    if (list->epoll_fd >= 0)
        return rs_fail(error, EBUSY, "the list is mapped already");
    struct rs_map_options *map = &list->map_options;
    int result = rs_sized_import(map, sizeof *map, options, "rs_map_options", error);
    if (result < 0)
        return result;
    map->ring_size = map->ring_size ? map->ring_size : DEFAULT_RING_SIZE;
    map->overwrite_size = map->overwrite_size ? map->overwrite_size : map->ring_size;
    map->aux_size = map->aux_size ? map->aux_size : DEFAULT_AUX_SIZE;
    list->max_frames = (size_t)rs_perf_sysctl("max_stack", PERF_MAX_STACK_DEPTH);

    list->epoll_fd = epoll_create1(EPOLL_CLOEXEC);
    if (list->epoll_fd < 0)
        return rs_fail_errno(error, "cannot make a descriptor to poll the rings with");
    result = rs_list_connect(list, NULL, error);
    if (result < 0) {
        rs_list_undo_rings(list, 0);
        rs_event_list_unmap(list);
    }
    return result;
}

void rs_event_list_unmap(struct rs_event_list *list)
{
    RS_FOR_EACH_EVENT (event, list)
        for (size_t i = 0; i < event->cells.count; i++)
            event->cells.items[i].ring = NULL;
    rs_file_close(&list->epoll_fd);
    drop_rings(list, 0);
    rs_vector_free(&list->rings);
    rs_map_free(&list->ring_indexes);
    list->live_rings = 0;
}

size_t rs_event_list_ring_count(const struct rs_event_list *list)
{
    return list->rings.count;
}

struct rs_ring *rs_event_list_ring(const struct rs_event_list *list, size_t index)
{
    return index < list->rings.count ? list->rings.items[index].ring : NULL;
}
