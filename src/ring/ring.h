/* SPDX-License-Identifier: MIT */
/* Inside a ring: its mapping, and the protocol that it shares with the kernel. Thread rules are ringside/ring.h's. */
#ifndef RS_RING_RING_H
#define RS_RING_RING_H

#include <stdatomic.h>
#include <unistd.h>

#include <ringside/ring.h>

#include "base/error.h"

/* Memory that is addressed by ever-growing positions. The size is a power of two, or 0. */
struct rs_area {
    char *data;
    size_t size;
};

struct rs_ring {
    struct perf_event_mmap_page *page;
    struct rs_area records, aux;
    char *scratch; /* for a record that wraps; made with the mapping, so that reading cannot fail */

    /* The batch in progress: where it ends, and the position that the current span's first byte has. */
    uint64_t batch_end, span_position;
    const char *span_start;
    bool damaged;

    bool overwrite, aux_overwrite, paused;
    /* A list changes these two while another thread reads the ring. */
    atomic_size_t flush;
    atomic_int fd;
    atomic_uint references;
    int cpu;
    pid_t tid;
    pid_t mapper; /* the process that has the mapping */
    uint32_t channel;
    void *context;
};

static inline size_t rs_page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

/* Acquire: the bytes below this head are not read before it. Pairs with the kernel's barrier before it publishes. */
static inline uint64_t rs_load_head(const __u64 *head)
{
    return __atomic_load_n(head, __ATOMIC_ACQUIRE);
}

/* Release: our reads of the bytes below this tail are over before the kernel sees that it may overwrite them. */
static inline void rs_store_tail(__u64 *tail, uint64_t position)
{
    __atomic_store_n(tail, position, __ATOMIC_RELEASE);
}

/* Keeps a copy's loads before the next load of the head, as the reader of a sequence lock must. */
static inline void rs_finish_reading(void)
{
#ifndef __SANITIZE_THREAD__
    atomic_thread_fence(memory_order_acquire);
#endif
}

static inline bool rs_record_size_fits(size_t size, uint64_t available)
{
    return size - 1 < available && size % 8 == 0;
}

/* `size` is at most the area's. */
struct rs_bytes rs_area_bytes(const struct rs_area *area, uint64_t position, size_t size);
void *rs_area_copy(void *copy, const struct rs_area *area, uint64_t position, size_t size);

/*
 * The record at `position`, in place or, when it wraps, in the scratch buffer. NULL when its size is impossible or
 * more than `available`, which is at most the ring's size.
 */
static inline struct perf_event_header *rs_ring_record_at(struct rs_ring *ring, uint64_t position, uint64_t available)
{
    size_t offset = position & (ring->records.size - 8);
    struct perf_event_header *record = (struct perf_event_header *)(void *)(ring->records.data + offset);
    size_t size = record->size;
    __builtin_prefetch((const void *)((uintptr_t)record + 4096));
    if (RS_UNLIKELY(!rs_record_size_fits(size, available)))
        return NULL;
    if (RS_LIKELY(offset + size <= ring->records.size))
        return record;
    return rs_area_copy(ring->scratch, &ring->records, position, size);
}

/* Hands an unmapped ring a control page with `size` bytes of records after it. On failure they stay the caller's. */
int rs_ring_adopt(struct rs_ring *ring, void *mapping, size_t size, bool overwrite, struct rs_error *error);

/* What `bytes` become as the size of a ring. 0 when that is too large. */
size_t rs_ring_round_size(size_t bytes);

#endif
