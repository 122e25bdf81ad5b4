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

/* For a map of objects from malloc: the one under `key`, made of `size` zeroes if absent. NULL when out of memory. */
void *rs_map_object(struct rs_map *map, uint64_t key, size_t size);
/* rs_map_free, for such a map. */
void rs_map_free_objects(struct rs_map *map);

/*
 * For a map whose values are positions in an RS_VECTOR, plus one: a pointer to the item under `key`. If that is absent,
 * the last argument is appended for it. NULL when out of memory.
 */
#define rs_map_item(map, sought, vector, ...)                                                                          \
    __extension__({                                                                                                    \
        struct rs_map_entry *rs_entry = rs_map_insert(map, sought);                                                    \
        if (rs_entry && !rs_entry->value && rs_vector_push(vector, __VA_ARGS__))                                       \
            rs_entry->value = (vector)->count;                                                                         \
        else if (rs_entry && !rs_entry->value)                                                                         \
            rs_map_remove(map, rs_entry->key), rs_entry = NULL;                                                        \
        rs_entry ? &(vector)->items[rs_entry->value - 1] : NULL;                                                       \
    })

/* Visits entries in no useful order; start and end with NULL. */
struct rs_map_entry *rs_map_next(const struct rs_map *map, const struct rs_map_entry *previous);
void rs_map_free(struct rs_map *map);

#endif
