/* SPDX-License-Identifier: MIT */
/*
 * An address space at one moment. It never changes: a new mapping makes a new space, which shares most of its memory
 * with the old. Any thread may look addresses up in a space that someone holds. References are counted without
 * atomics, so all spaces of one machine are made, held and released by one thread at a time.
 */
#ifndef RS_PROCESS_SPACE_H
#define RS_PROCESS_SPACE_H

#include "base/util.h"

struct rs_object;

struct rs_mapping {
    uint64_t start, end;
    uint64_t offset; /* of `start` within the object */
    struct rs_object *object;
    bool executable;
    uint32_t shared_memory; /* 0 unless MAP_SHARED; equal in the mappings of one inode */
};

/* NULL is the empty space. */
struct rs_space;

/* The mapping that holds `address`, or NULL. It lives as long as the space. */
const struct rs_mapping *rs_space_find(const struct rs_space *space, uint64_t address);
/* The first mapping that ends above `address`, or NULL. Start at 0 and go on from each `end` to visit them all. */
const struct rs_mapping *rs_space_next(const struct rs_space *space, uint64_t address);

/* Equal serials mean the same space, even after it is freed. 0 for the empty space. */
uint64_t rs_space_serial(const struct rs_space *space);

const struct rs_space *rs_space_hold(const struct rs_space *space);
void rs_space_release(const struct rs_space *space);

/*
 * Marks its objects for the next rs_objects_sweep. What spaces share is visited once, so marking all the versions of a
 * space takes as long as their memory is large. Every space that is held must be marked.
 */
void rs_space_mark(const struct rs_space *space);
/* The memory of its mappings, less what it shares with a space that was counted before. */
size_t rs_space_count_bytes(const struct rs_space *space);

/*
 * Replaces the reference in *space with one to a space where `mapping` covers whatever was in its range; a mapping with
 * no object just clears the range. False when out of memory, with *space unchanged.
 */
RS_MUST_CHECK bool rs_space_map(const struct rs_space **space, const struct rs_mapping *mapping, uint64_t serial);

static inline uint64_t rs_mapping_offset(const struct rs_mapping *mapping, uint64_t address)
{
    return mapping->offset + (address - mapping->start);
}

#endif
