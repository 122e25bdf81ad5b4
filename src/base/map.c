/* SPDX-License-Identifier: MIT */
#include "base/map.h"

#include "base/vector.h"

static struct rs_map_entry *free_entry(const struct rs_map *map, uint64_t key)
{
    if (!key)
        return &map->entries[map->mask + 1];
    size_t at = rs_hash_u64(key) & map->mask;
    while (map->entries[at].key)
        at = (at + 1) & map->mask;
    return &map->entries[at];
}

static bool grow(struct rs_map *map)
{
    struct rs_map grown = {
        .mask = map->entries ? map->mask * 2 + 1 : 15, .count = map->count, .has_zero = map->has_zero};
    grown.entries = rs_array_new(grown.mask + 2, sizeof *grown.entries);
    if (!grown.entries)
        return false;
    for (const struct rs_map_entry *entry = NULL; (entry = rs_map_next(map, entry));)
        *free_entry(&grown, entry->key) = *entry;
    free(map->entries);
    *map = grown;
    return true;
}

struct rs_map_entry *rs_map_insert(struct rs_map *map, uint64_t key)
{
    struct rs_map_entry *entry = rs_map_find(map, key);
    if (entry)
        return entry;
    if ((!map->entries || map->count >= map->mask / 8 * 5) && !grow(map))
        return NULL;
    entry = free_entry(map, key);
    *entry = (struct rs_map_entry){.key = key};
    map->has_zero |= !key;
    map->count++;
    return entry;
}

void rs_map_remove(struct rs_map *map, uint64_t key)
{
    struct rs_map_entry *entry = rs_map_find(map, key);
    if (!entry)
        return;
    map->count--;
    if (!key) {
        map->has_zero = false;
        return;
    }
    /* Shifts later entries into the hole, so that a table which lives for weeks gathers no tombstones. */
    size_t hole = (size_t)(entry - map->entries);
    for (size_t at = (hole + 1) & map->mask; map->entries[at].key; at = (at + 1) & map->mask) {
        size_t home = rs_hash_u64(map->entries[at].key) & map->mask;
        if (((at - home) & map->mask) >= ((at - hole) & map->mask)) {
            map->entries[hole] = map->entries[at];
            hole = at;
        }
    }
    map->entries[hole].key = 0;
}

struct rs_map_entry *rs_map_next(const struct rs_map *map, const struct rs_map_entry *previous)
{
    for (size_t at = previous ? (size_t)(previous - map->entries) + 1 : 0;
         map->entries && at <= map->mask + map->has_zero; at++)
        if (map->entries[at].key || at > map->mask)
            return &map->entries[at];
    return NULL;
}

void rs_map_free(struct rs_map *map)
{
    free(map->entries);
    *map = (struct rs_map){0};
}

void *rs_map_object(struct rs_map *map, uint64_t key, size_t size)
{
    struct rs_map_entry *entry = rs_map_insert(map, key);
    if (entry && (entry->pointer || (entry->pointer = calloc(1, size))))
        return entry->pointer;
    rs_map_remove(map, key);
    return NULL;
}

void rs_map_free_objects(struct rs_map *map)
{
    for (const struct rs_map_entry *entry = NULL; (entry = rs_map_next(map, entry));)
        free(entry->pointer);
    rs_map_free(map);
}
