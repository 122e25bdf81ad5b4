/* SPDX-License-Identifier: MIT */
/* What the drain thread hands to its consumer, in chunks that the ordering takes over uncopied. One thread at a time.
 */
#ifndef RS_CAPTURE_LOAD_H
#define RS_CAPTURE_LOAD_H

#include <ringside/ring.h>

#include "base/buffer.h"
#include "perfdata/writer.h"
#include "stream/chunk.h"

/* Mapping records may have been lost between these times. `from` is 0 for no gap. */
struct rs_mapping_gap {
    uint64_t from, until;
};

/* All zeroes is empty. */
struct rs_load {
    struct rs_chunk *first, *last; /* of records, in the order of draining */
    struct rs_chunk *spares;
    struct rs_buffer traces;
    struct rs_mapping_gap gap; /* `until` is 0 while the round that found it lasts */
    size_t size;               /* of the memory that the records and traces take */
    uint64_t mark;             /* no record that is still to come is expected to be this old; 0 says nothing */
};

void rs_load_free(struct rs_load *load);

/* Room for a record at the end of the last chunk, whose `size` the caller then raises. NULL when out of memory. */
void *rs_load_room(struct rs_load *load, size_t size);
/* The first chunk, which the caller then owns, or NULL. */
struct rs_chunk *rs_load_take_chunk(struct rs_load *load);

/* Moves what waits in a ring's forward AUX area into the load. When memory runs out, it stays. */
void rs_load_add_trace(struct rs_load *load, struct rs_ring *ring, uint32_t area, uint64_t time);
/* Walks the pieces of trace, which point into the load; start with *position 0. */
bool rs_load_next_trace(const struct rs_load *load, size_t *position, struct rs_aux_piece *piece);

#endif
