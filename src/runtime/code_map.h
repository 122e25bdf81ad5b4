/* SPDX-License-Identifier: MIT */
/* A runtime's generated code, by address. New code takes the place of all that it overlaps. One thread at a time. */
#ifndef RS_RUNTIME_CODE_MAP_H
#define RS_RUNTIME_CODE_MAP_H

#include "base/vector.h"

/* Embedded in what the runtime knows of a piece of code, which owns it. Not empty. */
struct rs_code_range {
    uint64_t start, end;
};

/* All zeroes is empty. */
struct rs_code_map {
    RS_VECTOR(struct rs_code_range *) ranges; /* by address */
    /* By a hash of the address that found them. The recorder wakes with cold caches, which a search misses at each
     * step. */
    struct rs_code_range *recent[4096];
};

struct rs_code_range *rs_code_map_find(struct rs_code_map *map, uint64_t address);

/* Is given each range that has lost its place. */
typedef void rs_code_map_evictor(void *context, struct rs_code_range *old, struct rs_code_range *successor);

/* False when out of memory, and then nothing has changed. */
RS_MUST_CHECK bool rs_code_map_insert(struct rs_code_map *map, struct rs_code_range *range, rs_code_map_evictor *evict,
                                      void *context);
/* Leaves it empty. */
void rs_code_map_free(struct rs_code_map *map);

#endif
