/* SPDX-License-Identifier: MIT */
/*
 * Holds chunks outside memory, and gives them back earliest first. A chunk that came unchanged from a file is simply
 * read again; any other goes to a temporary file. All zeroes is empty. One thread at a time.
 */
#ifndef RS_STREAM_SHELF_H
#define RS_STREAM_SHELF_H

#include "stream/chunk.h"

struct rs_shelved_chunk {
    struct rs_chunk_entry first;
    uint64_t offset;
    int fd;
    uint32_t size, entry_count, first_sequence;
};

struct rs_shelf {
    RS_VECTOR(struct rs_shelved_chunk) heap;
    bool has_scratch;
    int scratch;
    uint64_t scratch_size;
    RS_VECTOR(uint64_t) free_slots; /* in the temporary file */
};

/* The earliest entry on the shelf, or NULL. */
static inline const struct rs_chunk_entry *rs_shelf_first(const struct rs_shelf *shelf)
{
    return shelf->heap.count ? &shelf->heap.items[0].first : NULL;
}

/* Stores a chunk that has entries, none of them given out. The caller may then reuse it. */
int rs_shelf_put(struct rs_shelf *shelf, const struct rs_chunk *chunk, struct rs_error *error);
/* Moves the chunk with the earliest entry into a blank one. */
int rs_shelf_get(struct rs_shelf *shelf, const struct rs_header *header, struct rs_chunk *chunk,
                 struct rs_error *error);
void rs_shelf_free(struct rs_shelf *shelf);

#endif
