/* SPDX-License-Identifier: MIT */
/*
 * An evlist's rings and poll set. libperf shows its callers each descriptor (a callback, a reference and a poll entry
 * apiece) and lets evsels come and go while open, so this is not an rs_event_list, which hides them.
 */
#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "libperf/libperf.h"
#include "ring/ring.h"

struct slot {
    struct perf_mmap *map; /* cleared by the ring when it is unmapped */
    int fd;                /* that mapped it */
};

struct descriptor {
    const struct perf_evsel *evsel;
    struct slot *slot;
};

struct rs_evlist_mapping {
    struct rs_cpus *cpus;  /* all that any evsel is open on */
    size_t thread_slots;   /* these come before the slots of real CPUs */
    size_t slot_count;     /* of each direction */
    struct slot *slots[2]; /* forward, backward */
    /* Side by side. A retired entry has the descriptor -1, which poll(2) ignores. */
    RS_VECTOR(struct pollfd) polled;
    RS_VECTOR(struct descriptor) descriptors;
    int live;
};

static int plan_slots(struct perf_evlist *evlist, struct rs_evlist_mapping *mapping)
{
    struct perf_evsel *evsel;
    perf_evlist__for_each_evsel (evlist, evsel) {
        const struct rs_event *event = evsel->private_event;
        if (!event)
            return rs_libperf_refuse(EBADF, "cannot map a list with an event that is not open");
        struct rs_cpus *more = rs_cpus_union(mapping->cpus, event->rows, NULL);
        if (!more)
            return -ENOMEM;
        rs_cpus_unref(mapping->cpus);
        mapping->cpus = more;
        if (rs_cpus_index(event->rows, RS_ANY_CPU) >= 0)
            mapping->thread_slots = RS_MAX(mapping->thread_slots, rs_event_column_of(event, event->cells.count));
    }
    size_t real_cpus = rs_cpus_count(mapping->cpus) - (rs_cpus_index(mapping->cpus, RS_ANY_CPU) >= 0);
    mapping->slot_count = mapping->thread_slots + real_cpus;
    for (int overwrite = 0; overwrite < 2; overwrite++)
        if (!(mapping->slots[overwrite] = calloc(mapping->slot_count + 1, sizeof(struct slot))))
            return -ENOMEM;
    evlist->nr_mmaps = (int)mapping->slot_count;
    return 0;
}

struct request {
    struct perf_evlist *evlist;
    const struct perf_evlist_mmap_ops *ops;
    struct perf_mmap_param *param;
    int index; /* of the slot in hand */
};

static int map_slot(const struct request *request, struct perf_evsel *evsel, const struct rs_event_cell *cell,
                    struct perf_mmap *map, struct slot *slot)
{
    struct perf_evlist *evlist = request->evlist;
    bool overwrite = evsel->private_event->attr.attr.write_backward;
    if (map->base)
        return rs_libperf_refuse(EBUSY, "the ring for this slot is mapped already");
    request->param->prot = overwrite ? PROT_READ : PROT_READ | PROT_WRITE;
    if (request->ops->idx)
        request->ops->idx(evlist, evsel, request->param, request->index);
    *slot = (struct slot){map, cell->fd};
    if (!rs_libperf_set_slot(map, &slot->map))
        return -1;
    /* The reader's reference, and this descriptor's. */
    map->refcnt = 2;
    if (request->ops->mmap(map, request->param, cell->fd, (struct perf_cpu){(int16_t)cell->cpu}) < 0)
        return -1;
    struct perf_mmap **first = overwrite ? &evlist->mmap_ovw_first : &evlist->mmap_first;
    *first = *first ? *first : map;
    return 0;
}

static int connect_cell(const struct request *request, struct perf_evsel *evsel, const struct rs_event_cell *cell)
{
    struct rs_evlist_mapping *mapping = request->evlist->mapping;
    bool overwrite = evsel->private_event->attr.attr.write_backward;
    struct slot *slot = &mapping->slots[overwrite][request->index];
    struct perf_mmap *map = request->ops->get(request->evlist, overwrite, request->index);
    if (!map || !rs_vector_reserve(&mapping->polled, 1) || !rs_vector_reserve(&mapping->descriptors, 1))
        return -ENOMEM;
    if (slot->map ? ioctl(cell->fd, PERF_EVENT_IOC_SET_OUTPUT, slot->fd) < 0
                  : map_slot(request, evsel, cell, map, slot))
        return -1;
    if (slot->map && slot->fd != cell->fd)
        perf_mmap__get(slot->map);
    if (fcntl(cell->fd, F_SETFL, O_NONBLOCK) < 0)
        return -1;
    mapping->polled.items[mapping->polled.count++] = (struct pollfd){cell->fd, overwrite ? 0 : POLLIN, 0};
    mapping->descriptors.items[mapping->descriptors.count++] = (struct descriptor){evsel, slot};
    mapping->live++;
    return 0;
}

static int connect_slot(const struct request *request)
{
    const struct rs_evlist_mapping *mapping = request->evlist->mapping;
    size_t index = (size_t)request->index;
    bool per_thread = index < mapping->thread_slots;
    int cpu = per_thread ? RS_ANY_CPU
                         : rs_cpus_at(mapping->cpus, rs_cpus_count(mapping->cpus) - (mapping->slot_count - index));
    for (size_t column = per_thread ? index : 0;; column++) {
        struct perf_evsel *evsel;
        bool found = false;
        perf_evlist__for_each_evsel (request->evlist, evsel) {
            const struct rs_event_cell *cell = rs_event_find_cell(evsel->private_event, cpu, column);
            int result = cell && cell->fd >= 0 ? connect_cell(request, evsel, cell) : 0;
            if (result < 0)
                return result;
            found |= cell != NULL;
        }
        if (per_thread || !found)
            return 0;
    }
}

int perf_evlist__mmap_ops(struct perf_evlist *evlist, struct perf_evlist_mmap_ops *ops, struct perf_mmap_param *param)
{
    if (!ops || !ops->get || !ops->mmap || !param)
        return -EINVAL;
    if (evlist->mapping)
        return rs_libperf_refuse(EBUSY, "the list is mapped already");
    /* Since Linux 7.2 a caller may give the length alone. */
    size_t size = evlist->mmap_len - rs_page_size();
    if (!param->mask && evlist->mmap_len >= rs_page_size() && size <= (size_t)INT32_MAX + 1)
        param->mask = (int)(size - 1);
    evlist->mapping = calloc(1, sizeof *evlist->mapping);
    int result = evlist->mapping ? plan_slots(evlist, evlist->mapping) : -ENOMEM;
    for (struct request request = {evlist, ops, param, 0}; result == 0 && request.index < evlist->nr_mmaps;
         request.index++)
        result = connect_slot(&request);
    if (result < 0) {
        int code = result == -ENOMEM ? ENOMEM : errno;
        perf_evlist__munmap(evlist);
        errno = code;
    }
    return result;
}

static struct perf_mmap *get_own_ring(struct perf_evlist *evlist, bool overwrite, int slot)
{
    struct perf_mmap **maps = overwrite ? &evlist->mmap_ovw : &evlist->mmap;
    if (!*maps) {
        if (!(*maps = calloc((size_t)evlist->nr_mmaps, sizeof **maps)))
            return NULL;
        for (int i = 0; i < evlist->nr_mmaps; i++)
            perf_mmap__init(*maps + i, i ? *maps + i - 1 : NULL, overwrite, NULL);
    }
    return *maps + slot;
}

int perf_evlist__mmap(struct perf_evlist *evlist, int pages)
{
    struct perf_evlist_mmap_ops ops = {.get = get_own_ring, .mmap = perf_mmap__mmap};
    size_t size = (size_t)pages * rs_page_size();
    if (pages < 0 || size > (size_t)INT32_MAX + 1 || !rs_libperf_is_ring_size(size))
        return rs_libperf_refuse(EINVAL, "the number of pages must be a power of two, and make at most 2 GiB");
    int result = perf_evlist__mmap_ops(evlist, &ops, &(struct perf_mmap_param){.mask = (int)(size - 1)});
    if (result == 0)
        evlist->mmap_len = size + rs_page_size();
    return result;
}

void perf_evlist__munmap(struct perf_evlist *evlist)
{
    struct rs_evlist_mapping *mapping = evlist->mapping;
    if (!mapping)
        return;
    for (int overwrite = 0; overwrite < 2; overwrite++) {
        for (size_t i = 0; mapping->slots[overwrite] && i < mapping->slot_count; i++)
            perf_mmap__munmap(mapping->slots[overwrite][i].map);
        free(mapping->slots[overwrite]);
    }
    rs_cpus_unref(mapping->cpus);
    rs_vector_free(&mapping->polled);
    rs_vector_free(&mapping->descriptors);
    free(mapping);
    free(evlist->mmap);
    free(evlist->mmap_ovw);
    evlist->mmap = evlist->mmap_ovw = evlist->mmap_first = evlist->mmap_ovw_first = NULL;
    evlist->mapping = NULL;
    evlist->nr_mmaps = 0;
}

struct perf_mmap *perf_evlist__next_mmap(struct perf_evlist *evlist, struct perf_mmap *previous, bool overwrite)
{
    if (previous)
        return previous->next;
    return overwrite ? evlist->mmap_ovw_first : evlist->mmap_first;
}

int perf_evlist__poll(struct perf_evlist *evlist, int timeout_ms)
{
    struct rs_evlist_mapping *mapping = evlist->mapping;
    if (!mapping || !mapping->live)
        return timeout_ms < 0 ? 0 : poll(NULL, 0, timeout_ms);
    return poll(mapping->polled.items, mapping->polled.count, timeout_ms);
}

static void retire(struct rs_evlist_mapping *mapping, size_t index)
{
    mapping->polled.items[index] = (struct pollfd){.fd = -1};
    mapping->live--;
}

int perf_evlist__filter_pollfd(struct perf_evlist *evlist, short mask)
{
    struct rs_evlist_mapping *mapping = evlist->mapping;
    for (size_t i = 0; mapping && i < mapping->polled.count; i++) {
        struct perf_mmap *map = mapping->descriptors.items[i].slot->map;
        if (!(mapping->polled.items[i].revents & mask))
            continue;
        retire(mapping, i);
        if (map)
            perf_mmap__put(map);
    }
    return mapping ? mapping->live : 0;
}

void rs_libperf_stop_polling(struct perf_evlist *evlist, const struct perf_evsel *only)
{
    struct rs_evlist_mapping *mapping = evlist->mapping;
    for (size_t i = 0; mapping && i < mapping->polled.count; i++)
        if (mapping->polled.items[i].fd >= 0 && (!only || mapping->descriptors.items[i].evsel == only))
            retire(mapping, i);
}
