/* SPDX-License-Identifier: MIT */
/*
 * Holds chunks outside memory, and gives them back earliest first. A chunk that came unchanged from a file is simply
 * read again; any other goes to a temporary file. All zeroes is empty. One thread at a time.
 */
#ifndef RS_STREAM_SPILL_H
#define RS_STREAM_SPILL_H

#include "stream/chunk.h"

struct rs_spilled_chunk {
    struct rs_chunk_entry first;
    uint64_t offset;
    int fd;
    uint32_t size, entry_count, first_sequence;
};

struct rs_spill {
    RS_VECTOR(struct rs_spilled_chunk) heap;
    bool has_scratch;
    int scratch;
    uint64_t scratch_size;
    RS_VECTOR(uint64_t) free_slots; /* in the temporary file */
};

/* The earliest entry in the spill file, or NULL. */
static inline const struct rs_chunk_entry *rs_spill_first(const struct rs_spill *spill)
{
    return spill->heap.count ? &spill->heap.items[0].first : NULL;
}

/* Stores a chunk that has entries, none of them given out. The caller may then reuse it. */
int rs_spill_put(struct rs_spill *spill, const struct rs_chunk *chunk, struct rs_error *error);
/* Moves the chunk with the earliest entry into a blank one. */
int rs_spill_get(struct rs_spill *spill, const struct rs_header *header, struct rs_chunk *chunk,
                 struct rs_error *error);
void rs_spill_free(struct rs_spill *spill);

#endif
