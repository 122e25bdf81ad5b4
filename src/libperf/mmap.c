/* SPDX-License-Identifier: MIT */
/*
 * libperf's passes over an rs_ring. struct perf_mmap has no room to spare, so the ring keeps the head at which a pass
 * began, in `batch_end`, and the evlist's slot, in `context`.
 */
#include <assert.h>
#include <string.h>
#include <sys/mman.h>

#include "event/user_read.h"
#include "libperf/libperf.h"
#include "ring/ring.h"

static_assert(sizeof(void *) != 8 || (sizeof(struct perf_mmap) == 104 && offsetof(struct perf_mmap, next) == 72),
              "programs that were built against release 0.1 embed this layout");

bool rs_libperf_is_ring_size(size_t bytes)
{
    return rs_ring_round_size(bytes) == bytes;
}

void perf_mmap__init(struct perf_mmap *map, struct perf_mmap *previous, bool overwrite, libperf_unmap_cb_t unmap_cb)
{
    *map = (struct perf_mmap){.fd = -1, .cpu = {-1}, .overwrite = overwrite, .unmap_cb = unmap_cb};
    if (previous)
        previous->next = map;
}

static size_t data_size(int mask)
{
    return (unsigned int)mask + 1U;
}

static inline bool has_mapped_ring(const struct perf_mmap *map)
{
    return map->ring && map->ring->page;
}

bool rs_libperf_set_slot(struct perf_mmap *map, struct perf_mmap **slot)
{
    if (!map->ring && !(map->ring = rs_ring_new(NULL)))
        return false;
    map->ring->context = (void *)slot;
    return true;
}

int perf_mmap__mmap(struct perf_mmap *map, struct perf_mmap_param *param, int fd, struct perf_cpu cpu)
{
    struct rs_ring_options options = {
        .size = sizeof options,
        .data_size = data_size(param->mask),
        .cpu = cpu.cpu,
        .tid = -1,
        .overwrite = !(param->prot & PROT_WRITE),
    };
    if (map->base)
        return rs_libperf_refuse(EBUSY, "the ring is mapped already");
    if (!rs_libperf_is_ring_size(options.data_size))
        return rs_libperf_refuse(EINVAL, "the size of a ring must be a power of two of pages");
    struct rs_error error;
    struct rs_ring *ring = map->ring ? map->ring : rs_ring_new(&error);
    if (!ring || rs_ring_map(ring, fd, &options, &error) < 0) {
        rs_ring_unref(map->ring ? NULL : ring);
        rs_libperf_report(&error);
        return -1;
    }
    map->ring = ring;
    map->base = ring->page;
    map->mask = param->mask;
    map->fd = fd;
    map->cpu = cpu;
    map->prev = map->start = map->end = ring->batch_end = ring->page->data_tail;
    return 0;
}

void perf_mmap__munmap(struct perf_mmap *map)
{
    if (!map)
        return;
    bool was_mapped = map->base;
    if (was_mapped && !has_mapped_ring(map))
        munmap(map->base, perf_mmap__mmap_len(map));
    if (map->ring && map->ring->context)
        *(struct perf_mmap **)map->ring->context = NULL;
    rs_ring_unref(map->ring);
    free(map->event_copy);
    map->event_copy = NULL;
    map->event_copy_sz = 0;
    map->ring = map->base = NULL;
    map->start = map->end = map->prev;
    map->fd = -1;
    map->refcnt = 0;
    if (was_mapped && map->unmap_cb)
        map->unmap_cb(map);
}

void perf_mmap__get(struct perf_mmap *map)
{
    __atomic_fetch_add(&map->refcnt, 1, __ATOMIC_RELAXED);
}

static unsigned int references(const struct perf_mmap *map)
{
    return __atomic_load_n(&map->refcnt, __ATOMIC_RELAXED);
}

void perf_mmap__put(struct perf_mmap *map)
{
    if (!references(map) || __atomic_sub_fetch(&map->refcnt, 1, __ATOMIC_ACQ_REL) == 0)
        perf_mmap__munmap(map);
}

size_t perf_mmap__mmap_len(struct perf_mmap *map)
{
    return data_size(map->mask) + rs_page_size();
}

static inline uint64_t head_of(const struct perf_mmap *map)
{
    return rs_load_head(&((const struct perf_event_mmap_page *)map->base)->data_head);
}

u64 perf_mmap__read_head(struct perf_mmap *map)
{
    return map->base ? head_of(map) : 0;
}

int perf_mmap__read_self(struct perf_mmap *map, struct perf_counts_values *values)
{
    struct rs_reading reading;
    if (!map->base || !rs_user_read(map->base, &reading))
        return -1;
    values->val = reading.value;
    values->ena = reading.enabled;
    values->run = reading.running;
    return 0;
}

/* A tool may call mmap(2) itself and fill in `base` and `mask`; the ring is then made at the first read. */
static int find_ring(struct perf_mmap *map)
{
    if (RS_LIKELY(has_mapped_ring(map)))
        return 0;
    if (!map->base)
        return -ENOENT;
    if (!map->ring && !(map->ring = rs_ring_new(NULL)))
        return -ENOMEM;
    return rs_ring_adopt(map->ring, map->base, data_size(map->mask), map->overwrite, NULL) < 0 ? -ENOMEM : 0;
}

int perf_mmap__read_init(struct perf_mmap *map)
{
    int result = find_ring(map);
    if (result < 0)
        return result;
    uint64_t head = head_of(map);
    uint64_t waiting = map->overwrite ? map->prev - head : head - map->prev;
    map->start = map->end = map->overwrite ? head : map->prev;
    if (waiting < map->flush)
        return -EAGAIN;
    if (waiting > data_size(map->mask) && !map->overwrite) {
        /* Only a forward ring that was mapped read-only can be lapped. Nothing in it has a known start. */
        map->prev = map->start = map->end = head;
        perf_mmap__consume(map);
        return -EAGAIN;
    }
    map->end = map->start + RS_MIN(waiting, data_size(map->mask));
    map->ring->batch_end = head;
    return 0;
}

/* A forward pass also sees what has arrived since it began. False when that is nothing. */
static bool extend_pass(struct perf_mmap *map)
{
    if (map->overwrite || find_ring(map) < 0)
        return false;
    uint64_t head = head_of(map);
    if (head - map->start - 1 >= data_size(map->mask))
        return false;
    map->end = head;
    return true;
}

/* Without the memory for it, the record stays in the ring's own buffer. */
static union perf_event *keep_copy(struct perf_mmap *map, struct perf_event_header *record)
{
    if (record->size > map->event_copy_sz) {
        void *larger = realloc(map->event_copy, record->size);
        if (!larger)
            return (union perf_event *)record;
        map->event_copy = larger;
        map->event_copy_sz = record->size;
    }
    return memcpy(map->event_copy, record, record->size);
}

union perf_event *perf_mmap__read_event(struct perf_mmap *map)
{
    uint64_t start = map->start;
    if (RS_UNLIKELY(start == map->end) && !extend_pass(map))
        return NULL;
    struct perf_event_header *record = rs_ring_record_at(map->ring, start, map->end - start);
    if (RS_UNLIKELY(!record))
        return NULL;
    map->start = start + record->size;
    if (!map->overwrite)
        map->prev = map->start;
    return RS_UNLIKELY((char *)record == map->ring->scratch) ? keep_copy(map, record) : (union perf_event *)record;
}

void perf_mmap__consume(struct perf_mmap *map)
{
    struct perf_event_mmap_page *page = map->base;
    if (RS_UNLIKELY(!has_mapped_ring(map)) && find_ring(map) < 0)
        return;
    if (!map->ring->overwrite)
        rs_store_tail(&page->data_tail, map->prev);
    if (RS_UNLIKELY(references(map) == 1) && head_of(map) == map->prev && !page->aux_size)
        perf_mmap__put(map);
}

void perf_mmap__read_done(struct perf_mmap *map)
{
    /* Not the head as it is now, which would skip the records that came during the pass. */
    if (has_mapped_ring(map) && map->overwrite)
        map->prev = map->ring->batch_end;
}
