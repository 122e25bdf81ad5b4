/* SPDX-License-Identifier: MIT */
#include "runtime/code_map.h"

#include "base/hash.h"

/* The position of the first range that ends after `address`. */
static size_t position_of(const struct rs_code_map *map, uint64_t address)
{
    size_t low = 0, high = map->ranges.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (map->ranges.items[middle]->end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct rs_code_range *rs_code_map_find(struct rs_code_map *map, uint64_t address)
{
    const uint64_t granule = 256;
    struct rs_code_range **recent = &map->recent[rs_hash_u64(address / granule) % RS_COUNT_OF(map->recent)];
    if (*recent && (*recent)->start <= address && address < (*recent)->end)
        return *recent;
    size_t at = position_of(map, address);
    if (at == map->ranges.count || map->ranges.items[at]->start > address)
        return NULL;
    return *recent = map->ranges.items[at];
}

bool rs_code_map_insert(struct rs_code_map *map, struct rs_code_range *range, rs_code_map_evictor *evict, void *context)
{
    if (!rs_vector_reserve(&map->ranges, 1))
        return false;
    struct rs_code_range **ranges = map->ranges.items;
    size_t first = position_of(map, range->start), end = first;
    for (; end < map->ranges.count && ranges[end]->start < range->end; end++) {
        for (size_t i = 0; i < RS_COUNT_OF(map->recent); i++)
            map->recent[i] = map->recent[i] == ranges[end] ? NULL : map->recent[i];
        evict(context, ranges[end], range);
    }
    memmove((void *)(ranges + first + 1), (void *)(ranges + end), (map->ranges.count - end) * sizeof *ranges);
    map->ranges.count += 1 - (end - first);
    ranges[first] = range;
    return true;
}

void rs_code_map_free(struct rs_code_map *map)
{
    rs_vector_free(&map->ranges);
    memset((void *)map->recent, 0, sizeof map->recent);
}
