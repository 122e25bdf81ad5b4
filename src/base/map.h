/* SPDX-License-Identifier: MIT */
/* A hash table from any 64-bit key to a number or a pointer. All zeroes is empty. Many may read while none writes. */
#ifndef RS_BASE_MAP_H
#define RS_BASE_MAP_H

#include "base/hash.h"
#include "base/prefetch.h"

struct rs_map_entry {
    uint64_t key;
    union {
        uint64_t value;
        void *pointer;
    };
};

struct rs_map {
    /* A key of 0 marks a free entry, so that key has an entry of its own, past `mask`. */
    struct rs_map_entry *entries;
    size_t mask, count;
    bool has_zero;
};

/* The entry, or NULL. Entries move at the next insertion or removal. */
static inline struct rs_map_entry *rs_map_find(const struct rs_map *map, uint64_t key)
{
    if (!map->entries)
        return NULL;
    if (RS_UNLIKELY(!key))
        return map->has_zero ? &map->entries[map->mask + 1] : NULL;
    for (size_t at = rs_hash_u64(key) & map->mask; map->entries[at].key; at = (at + 1) & map->mask)
        if (map->entries[at].key == key)
            return &map->entries[at];
    return NULL;
}

static inline void rs_map_prefetch(const struct rs_map *map, uint64_t key)
{
    if (map->entries)
        rs_prefetch(&map->entries[rs_hash_u64(key) & map->mask]);
}

/* The pointer stored under `key`, or NULL. */
static inline void *rs_map_pointer(const struct rs_map *map, uint64_t key)
{
    const struct rs_map_entry *entry = rs_map_find(map, key);
    return entry ? entry->pointer : NULL;
}

/* The entry, added with a zero value if it was absent. NULL when out of memory. */
RS_MUST_CHECK struct rs_map_entry *rs_map_insert(struct rs_map *map, uint64_t key);
void rs_map_remove(struct rs_map *map, uint64_t key);

/* Visits entries in no useful order; start and end with NULL. */
struct rs_map_entry *rs_map_next(const struct rs_map *map, const struct rs_map_entry *previous);
void rs_map_free(struct rs_map *map);

#endif
