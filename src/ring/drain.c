/* SPDX-License-Identifier: MIT */
/*
 * Reading a forward ring. A batch is handed out as up to three spans of contiguous records: those before the end of
 * the ring, the copy of one that wraps, and those after it. The inline loop walks a span and comes here between them.
 */
#include "ring/ring.h"

static bool is_forward(const struct rs_ring *ring)
{
    return ring->records.size && !ring->overwrite;
}

size_t rs_ring_pending(const struct rs_ring *ring)
{
    if (!is_forward(ring))
        return 0;
    uint64_t pending = rs_load_head(&ring->page->data_head) - ring->page->data_tail;
    return (size_t)RS_MIN(pending, ring->records.size);
}

static size_t flush_threshold(const struct rs_ring *ring)
{
    return atomic_load_explicit(&ring->flush, memory_order_relaxed);
}

static struct rs_span set_span(struct rs_ring *ring, uint64_t position, const void *start, size_t size)
{
    ring->span_position = position;
    ring->span_start = start;
    return (struct rs_span){start, ring->span_start + size};
}

static struct rs_span end_of_batch(struct rs_ring *ring)
{
    return set_span(ring, ring->batch_end, ring, 0);
}

static struct rs_span span_from(struct rs_ring *ring, uint64_t position)
{
    uint64_t left = ring->batch_end - position;
    if (!left)
        return end_of_batch(ring);
    bool possible = left <= ring->records.size && position % 8 == 0;
    const struct perf_event_header *record = possible ? rs_ring_record_at(ring, position, left) : NULL;
    if (!record) {
        ring->damaged = true;
        return end_of_batch(ring);
    }
    if ((const char *)record == ring->scratch)
        return set_span(ring, position, record, record->size);
    size_t before_wrap = (size_t)(ring->records.data + ring->records.size - (const char *)record);
    return set_span(ring, position, record, RS_MIN(left, before_wrap));
}

static uint64_t position_of(const struct rs_ring *ring, const char *reached)
{
    return ring->span_position + (uint64_t)(reached - ring->span_start);
}

struct rs_span rs_ring_first_span(struct rs_ring *ring)
{
    ring->damaged = false;
    if (!is_forward(ring))
        return end_of_batch(ring);
    uint64_t tail = ring->page->data_tail;
    uint64_t head = rs_load_head(&ring->page->data_head);
    ring->batch_end = head - tail < flush_threshold(ring) ? tail : head;
    return span_from(ring, tail);
}

struct rs_span rs_ring_next_span(struct rs_ring *ring, const char *reached)
{
    return span_from(ring, position_of(ring, reached));
}

int rs_ring_release_span(struct rs_ring *ring, const char *reached)
{
    uint64_t position = position_of(ring, reached);
    /* An idle reader leaves the kernel's cache line alone. */
    if (is_forward(ring) && position != ring->page->data_tail)
        rs_store_tail(&ring->page->data_tail, position);
    return ring->damaged ? -EBADMSG : 0;
}

ssize_t rs_ring_drain(struct rs_ring *ring, rs_record_fn *callback, void *context)
{
    ssize_t count = 0;
    int verdict = 0;
    struct rs_batch batch = rs_batch_begin(ring);
    for (const struct perf_event_header *record; verdict >= 0 && (record = rs_batch_next(&batch)); count++)
        verdict = callback(context, record);
    int result = rs_batch_end(&batch);
    return verdict < 0 ? verdict : result < 0 ? result : count;
}

struct rs_bytes rs_ring_peek(struct rs_ring *ring)
{
    size_t pending = rs_ring_pending(ring);
    uint64_t tail = is_forward(ring) ? ring->page->data_tail : 0;
    return rs_area_bytes(&ring->records, tail, pending < flush_threshold(ring) ? 0 : pending);
}

void rs_ring_consume(struct rs_ring *ring, size_t size)
{
    size_t pending = rs_ring_pending(ring);
    if (size && pending)
        rs_store_tail(&ring->page->data_tail, ring->page->data_tail + RS_MIN(size, pending));
}
