/* SPDX-License-Identifier: MIT */
/* Reading an AUX area: plain bytes, with a head and a tail of their own in the ring's control page. */
#include <stdlib.h>

#include "ring/ring.h"

size_t rs_ring_aux_size(const struct rs_ring *ring)
{
    return ring->aux.size;
}

struct rs_bytes rs_ring_aux_peek(struct rs_ring *ring)
{
    if (!ring->aux.size || ring->aux_overwrite)
        return rs_area_bytes(&ring->aux, 0, 0);
    uint64_t head = rs_load_head(&ring->page->aux_head);
    /* A device that overran the reader leaves the newest bytes; the gap shows in the offset. */
    uint64_t pending = RS_MIN(head - ring->page->aux_tail, ring->aux.size);
    return rs_area_bytes(&ring->aux, head - pending, (size_t)pending);
}

void rs_ring_aux_consume(struct rs_ring *ring, size_t size)
{
    struct rs_bytes waiting = rs_ring_aux_peek(ring);
    if (size && waiting.size)
        rs_store_tail(&ring->page->aux_tail, waiting.offset + RS_MIN(size, waiting.size));
}

/* Some drivers report the head within the area, not as a total. An area starts as zeroes, which tells a first lap. */
static bool has_wrapped(const struct rs_area *area, uint64_t head)
{
    for (uint64_t at = head; at < area->size; at++)
        if (area->data[at])
            return true;
    return head >= area->size;
}

int rs_ring_aux_snapshot(struct rs_ring *ring, struct rs_snapshot *snapshot, struct rs_error *error)
{
    *snapshot = (struct rs_snapshot){0};
    if (!ring->aux.size || !ring->aux_overwrite)
        return rs_fail(error, EINVAL, "only an AUX area that is mapped with aux_overwrite has snapshots");
    uint64_t head = rs_load_head(&ring->page->aux_head);
    if (head < ring->aux.size && has_wrapped(&ring->aux, head))
        head += ring->aux.size;
    size_t size = (size_t)RS_MIN(head, ring->aux.size);
    void *data = malloc(RS_MAX(size, 1));
    if (!data)
        return rs_fail(error, ENOMEM, "there is no memory to copy an AUX area of %zu KiB", size / RS_KIB);
    *snapshot = (struct rs_snapshot){rs_area_copy(data, &ring->aux, head - size, size), size, head - size, 0};
    return 0;
}
