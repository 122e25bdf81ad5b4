/* SPDX-License-Identifier: MIT */
/*
 * Reading a few of an overwrite ring's records where they lie, for a reader that cannot afford a snapshot. It suits
 * only rings that are written in task context, where one write at most is unpublished. Any thread.
 */
#ifndef RS_RING_RECENT_H
#define RS_RING_RECENT_H

#include <string.h>

#include "ring/ring.h"

/* Where the newest record starts. Each older one follows the last, up to position 0. */
static inline uint64_t rs_ring_newest(const struct rs_ring *ring)
{
    return rs_load_head(&ring->page->data_head);
}

/* False when the bytes may have been overwritten. No record of the ring is larger than `largest`. */
static inline bool rs_ring_read_recent(const struct rs_ring *ring, uint64_t position, void *copy, size_t size,
                                       size_t largest)
{
    const struct rs_area *area = &ring->records;
    size_t offset = position & (area->size - 1), first = RS_MIN(size, area->size - offset);
    if (size > area->size)
        return false;
    memcpy(copy, area->data + offset, first);
    memcpy((char *)copy + first, area->data, size - first);
    rs_finish_reading();
    return position - rs_ring_newest(ring) + size + largest <= area->size;
}

#endif
