/* SPDX-License-Identifier: MIT */
#include "event/ring_table.h"

#include <string.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>

#include "base/file.h"
#include "base/map.h"
#include "base/sized.h"
#include "codec/layout.h"
#include "event/system.h"
#include "ring/ring.h"

#define DEFAULT_RING_SIZE (256 * RS_KIB)
#define DEFAULT_AUX_SIZE (128 * RS_KIB)
/* After a loss the kernel writes a sample only together with the PERF_RECORD_LOST before it. */
#define LOST_RECORD_SIZE 72

struct shared_ring {
    struct rs_ring *ring;
    uint64_t key;
    size_t flush;
    int fd;
    bool owns_fd; /* the cell that mapped it has been reopened, and left its dead descriptor here */
    /*
     * The descriptors that write to it and have not hung up. A ring wakes them all, so only the last is polled: the
     * cost of a poll grows with rings, not with threads.
     */
    RS_VECTOR(int) writers;
};

struct rs_ring_table {
    int epoll_fd;
    struct rs_map_options options;
    size_t max_frames;
    RS_VECTOR(struct shared_ring) rings;
    struct rs_map ring_indexes; /* key -> index */
    size_t live_rings;          /* those with writers */
};

/* Polling. A descriptor whose task has exited is ready for good, so it leaves the poll set. ------------------------ */

static int polled_writer(const struct shared_ring *entry)
{
    return entry->writers.count ? entry->writers.items[entry->writers.count - 1] : -1;
}

static int watch(const struct rs_ring_table *table, size_t ring, int fd)
{
    /* Nobody drains an overwrite ring, so only its hang-up matters. */
    struct epoll_event interest = {rs_ring_is_overwrite(table->rings.items[ring].ring) ? 0 : EPOLLIN, {.u64 = ring}};
    return epoll_ctl(table->epoll_fd, EPOLL_CTL_ADD, fd, &interest);
}

static void unwatch(const struct rs_ring_table *table, int fd)
{
    epoll_ctl(table->epoll_fd, EPOLL_CTL_DEL, fd, NULL);
}

static int add_writer(struct rs_ring_table *table, size_t ring, int fd, struct rs_error *error)
{
    struct shared_ring *entry = &table->rings.items[ring];
    int polled = polled_writer(entry);
    if (!rs_vector_reserve(&entry->writers, 1))
        return rs_fail_memory(error);
    if (polled < 0 && watch(table, ring, fd) < 0)
        return rs_fail_errno(error, "cannot poll a ring");
    entry->writers.items[entry->writers.count++] = polled < 0 ? fd : polled;
    if (polled < 0)
        table->live_rings++;
    else
        entry->writers.items[entry->writers.count - 2] = fd;
    return 0;
}

/* Hands the watch on to the next writer. On failure the old one keeps it, and a later call can try again. */
static int retire_polled_writer(struct rs_ring_table *table, size_t ring)
{
    struct shared_ring *entry = &table->rings.items[ring];
    size_t count = entry->writers.count;
    if (count > 1 && watch(table, ring, entry->writers.items[count - 2]) < 0)
        return -1;
    unwatch(table, polled_writer(entry));
    if (--entry->writers.count == 0) {
        table->live_rings--;
        rs_ring_set_flush(entry->ring, 0);
    }
    return 0;
}

static void remove_writer(struct rs_ring_table *table, size_t ring, int fd)
{
    struct shared_ring *entry = &table->rings.items[ring];
    if (polled_writer(entry) == fd && retire_polled_writer(table, ring) < 0)
        unwatch(table, fd);
    for (size_t i = entry->writers.count; i-- > 0;) {
        int *writer = &entry->writers.items[i];
        if (*writer == fd) {
            memmove(writer, writer + 1, (--entry->writers.count - i) * sizeof *writer);
            break;
        }
    }
}

int rs_ring_table_poll(struct rs_ring_table *table, int timeout_ms, struct rs_error *error)
{
    while (table->live_rings) {
        struct epoll_event ready[64];
        int count = epoll_wait(table->epoll_fd, ready, RS_COUNT_OF(ready), timeout_ms);
        if (count < 0)
            return errno == EINTR ? 1 : rs_fail_errno(error, "cannot poll the rings");
        bool hung_up = false;
        for (int i = 0; i < count; i++) {
            if (!(ready[i].events & (EPOLLHUP | EPOLLERR)))
                continue;
            if (retire_polled_writer(table, (size_t)ready[i].data.u64) < 0)
                return rs_fail_errno(error, "cannot poll a ring");
            hung_up = true;
        }
        if (!hung_up)
            return 1;
        /* The writers that took over may be gone as well. */
        timeout_ms = 0;
    }
    return 0;
}

int rs_ring_table_descriptor(const struct rs_ring_table *table)
{
    return table->epoll_fd;
}

void rs_ring_table_hold_back(struct rs_ring_table *table, bool is_active)
{
    for (size_t i = 0; i < rs_ring_table_count(table); i++) {
        const struct shared_ring *entry = &table->rings.items[i];
        rs_ring_set_flush(entry->ring, is_active && entry->writers.count ? entry->flush : 0);
    }
}

/* Mapping --------------------------------------------------------------------------------------------------------- */

/* The kernel lets cells share a ring when they have the same CPU, or have none and the same thread. */
static uint64_t ring_key(const struct rs_event *event, size_t index)
{
    int cpu = event->cells.items[index].cpu;
    uint64_t place = cpu >= 0 ? (uint64_t)cpu : RS_MAX_CPU + 1 + rs_event_column_of(event, index);
    return (uint64_t)event->channel << 32 | place << 1 | event->attr.attr.write_backward;
}

static int check_room(const struct rs_ring_table *table, const struct rs_event *event, size_t size,
                      struct rs_error *error)
{
    const struct perf_event_attr *attr = &event->attr.attr;
    size_t sample = attr->sample_period ? rs_attr_sample_size(attr, table->max_frames) : 0;
    if (sample + LOST_RECORD_SIZE >= size)
        return rs_fail(error, EMSGSIZE,
                       "a ring of %zu KiB cannot hold one %zu-byte sample of %s; make it at least %zu KiB",
                       size / RS_KIB, sample, event->name, rs_ring_round_size(2 * sample + 1) / RS_KIB);
    return 0;
}

static int check_options(const struct rs_ring_table *table, const struct rs_event *event,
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
    int result = check_room(table, event, size, error);
    if (result == 0 && !options->overwrite && attr->watermark && attr->wakeup_watermark >= size)
        return rs_fail(error, ERANGE, "a ring of %zu bytes would fill before the watermark of %s, %u; lower that", size,
                       event->name, attr->wakeup_watermark);
    return result;
}

static struct rs_ring_options choose_options(const struct rs_ring_table *table, const struct rs_ring_slot *slot)
{
    const struct rs_map_options *map = &table->options;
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

static int add_ring(struct rs_ring_table *table, struct rs_event *event, size_t index, struct rs_error *error)
{
    const struct rs_map_options *map = &table->options;
    const struct rs_event_cell *cell = &event->cells.items[index];
    struct rs_ring_slot slot = {
        .event = event,
        .index = table->rings.count,
        .fd = cell->fd,
        .cpu = cell->cpu,
        .tid = cell->cpu < 0 ? cell->tid : RS_ANY_THREAD,
        .channel = event->channel,
        .overwrite = event->attr.attr.write_backward,
    };
    struct rs_ring_options options = choose_options(table, &slot);
    int result = check_options(table, event, &options, error);
    if (result < 0)
        return result;
    if (!rs_vector_reserve(&table->rings, 1))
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
    table->rings.items[table->rings.count++] =
        (struct shared_ring){.ring = ring, .key = key, .flush = ring->flush, .fd = cell->fd};
    struct rs_map_entry *entry = rs_map_insert(&table->ring_indexes, key);
    if (!entry)
        return rs_fail_memory(error);
    entry->value = slot.index;
    return 0;
}

static int redirect(const struct rs_ring_table *table, const struct rs_event *event, const struct rs_event_cell *cell,
                    const struct shared_ring *target, struct rs_error *error)
{
    int result = check_room(table, event, target->ring->records.size, error);
    if (result < 0 || ioctl(cell->fd, PERF_EVENT_IOC_SET_OUTPUT, target->fd) == 0)
        return result;
    if (errno != EINVAL)
        return rs_fail_errno(error, "cannot connect %s to its ring", event->name);
    return rs_fail(error, EINVAL,
                   "%s cannot share a ring with the events before it, which use another clock or trace device; give it "
                   "a channel of its own",
                   rs_event_describe(event, cell).text);
}

int rs_ring_table_connect(struct rs_ring_table *table, struct rs_event *event, size_t index, struct rs_failure *failure,
                          struct rs_error *error)
{
    struct rs_event_cell *cell = &event->cells.items[index];
    if (cell->fd < 0)
        return 0;
    const struct rs_map_entry *shared = rs_map_find(&table->ring_indexes, ring_key(event, index));
    size_t ring = shared ? (size_t)shared->value : table->rings.count;
    int result =
        shared ? redirect(table, event, cell, &table->rings.items[ring], error) : add_ring(table, event, index, error);
    if (result == 0)
        result = add_writer(table, ring, cell->fd, error);
    if (result < 0)
        *failure = (struct rs_failure){event, shared ? RS_STEP_REDIRECT : RS_STEP_MAP, -result, cell->cpu, cell->tid};
    else
        cell->ring = table->rings.items[ring].ring;
    return result;
}

void rs_ring_table_disconnect(struct rs_ring_table *table, struct rs_event *event, size_t index)
{
    struct rs_event_cell *cell = &event->cells.items[index];
    if (!cell->ring)
        return;
    size_t ring = (size_t)rs_map_find(&table->ring_indexes, ring_key(event, index))->value;
    remove_writer(table, ring, cell->fd);
    cell->ring = NULL;
    if (table->rings.items[ring].fd == cell->fd) {
        /* It is dead, unless it was opened just after its CPU returned; then it must not write beside its heir. */
        ioctl(cell->fd, PERF_EVENT_IOC_DISABLE, NULL);
        table->rings.items[ring].owns_fd = true;
        cell->fd = -1;
    }
}

static void drop_rings(struct rs_ring_table *table, size_t count)
{
    while (rs_ring_table_count(table) > count) {
        struct shared_ring *entry = &table->rings.items[--table->rings.count];
        rs_map_remove(&table->ring_indexes, entry->key);
        rs_vector_free(&entry->writers);
        /* Someone else may keep the ring, and must find all its records and no stale descriptor. */
        entry->ring->fd = -1;
        rs_ring_set_flush(entry->ring, 0);
        rs_ring_unref(entry->ring);
        if (entry->owns_fd)
            rs_file_close(&entry->fd);
    }
}

void rs_ring_table_undo(struct rs_ring_table *table, size_t count)
{
    for (size_t i = count; i < rs_ring_table_count(table); i++)
        rs_ring_unmap(table->rings.items[i].ring);
    drop_rings(table, count);
}

int rs_ring_table_new(struct rs_ring_table **made, const struct rs_map_options *options, struct rs_error *error)
{
    struct rs_map_options map;
    int result = rs_sized_import(&map, sizeof map, options, "rs_map_options", error);
    if (result < 0)
        return result;
    map.ring_size = map.ring_size ? map.ring_size : DEFAULT_RING_SIZE;
    map.overwrite_size = map.overwrite_size ? map.overwrite_size : map.ring_size;
    map.aux_size = map.aux_size ? map.aux_size : DEFAULT_AUX_SIZE;
    size_t max_frames = (size_t)rs_perf_sysctl("max_stack", PERF_MAX_STACK_DEPTH);

    int epoll_fd = epoll_create1(EPOLL_CLOEXEC);
    if (epoll_fd < 0)
        return rs_fail_errno(error, "cannot make a descriptor to poll the rings with");
    if (!(*made = malloc(sizeof **made))) {
        rs_file_close(&epoll_fd);
        return rs_fail_memory(error);
    }
    **made = (struct rs_ring_table){.epoll_fd = epoll_fd, .options = map, .max_frames = max_frames};
    return 0;
}

void rs_ring_table_free(struct rs_ring_table *table)
{
    if (!table)
        return;
    rs_file_close(&table->epoll_fd);
    drop_rings(table, 0);
    rs_vector_free(&table->rings);
    rs_map_free(&table->ring_indexes);
    free(table);
}

size_t rs_ring_table_count(const struct rs_ring_table *table)
{
    return table ? table->rings.count : 0;
}

struct rs_ring *rs_ring_table_at(const struct rs_ring_table *table, size_t index)
{
    return index < rs_ring_table_count(table) ? table->rings.items[index].ring : NULL;
}
