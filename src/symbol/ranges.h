/* SPDX-License-Identifier: MIT */
/*
 * Finds the address ranges that cover an address, however they nest or overlap, while more are still being added.
 * Ranges are grouped by magnitude and hashed by where they start, so nothing is ever sorted. All zeroes is empty.
 *
 *     struct rs_range_search search = rs_ranges_search(&ranges, address);
 *     for (const struct rs_range *range; (range = rs_ranges_next(&ranges, &search));)
 */
#ifndef RS_SYMBOL_RANGES_H
#define RS_SYMBOL_RANGES_H

#include "base/map.h"
#include "base/vector.h"

struct rs_range {
    uint64_t start, size;
    uint32_t id;
    uint32_t next; /* in its bucket: an index plus 1, or 0 */
};

struct rs_ranges {
    RS_VECTOR(struct rs_range) all;
    struct rs_map buckets;
    uint32_t levels; /* two bits for each magnitude in use */
};

struct rs_range_search {
    uint64_t address;
    uint32_t steps; /* two bits for each level: the address's bucket, and the one before it */
    uint32_t next;
};

/* An empty range is ignored. False when out of memory. */
RS_MUST_CHECK bool rs_ranges_add(struct rs_ranges *ranges, uint64_t start, uint64_t size, size_t id);
struct rs_range_search rs_ranges_search(const struct rs_ranges *ranges, uint64_t address);
/* The next range that covers the address, in no useful order, or NULL. */
const struct rs_range *rs_ranges_next(const struct rs_ranges *ranges, struct rs_range_search *search);
/* Of those that cover the address, the one with the lowest or the highest id; or NULL. */
const struct rs_range *rs_ranges_first(const struct rs_ranges *ranges, uint64_t address);
const struct rs_range *rs_ranges_last(const struct rs_ranges *ranges, uint64_t address);
void rs_ranges_free(struct rs_ranges *ranges);

#endif
