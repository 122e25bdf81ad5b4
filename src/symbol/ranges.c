/* SPDX-License-Identifier: MIT */
#include "symbol/ranges.h"

#define LEVEL_COUNT 15

/* A level's buckets are as wide as its largest range: 256 bytes, 4 KiB, 64 KiB... */
static unsigned shift_of(unsigned level)
{
    return RS_MIN(8 + 4 * level, 63);
}

static uint64_t key_of(unsigned level, uint64_t bucket)
{
    return bucket << 4 | level;
}

bool rs_ranges_add(struct rs_ranges *ranges, uint64_t start, uint64_t size, size_t id)
{
    size = RS_MIN(size, UINT64_MAX - start);
    if (!size)
        return true;
    unsigned level = 0;
    while (level < LEVEL_COUNT - 1 && (size - 1) >> shift_of(level))
        level++;
    if (id >= RS_NONE || ranges->all.count >= RS_NONE - 1 || !rs_vector_reserve(&ranges->all, 1))
        return false;
    struct rs_map_entry *bucket = rs_map_insert(&ranges->buckets, key_of(level, start >> shift_of(level)));
    if (!bucket)
        return false;
    ranges->all.items[ranges->all.count++] = (struct rs_range){start, size, (uint32_t)id, (uint32_t)bucket->value};
    bucket->value = ranges->all.count;
    ranges->levels |= UINT32_C(3) << 2 * level;
    return true;
}

struct rs_range_search rs_ranges_search(const struct rs_ranges *ranges, uint64_t address)
{
    return (struct rs_range_search){address, ranges->levels, 0};
}

const struct rs_range *rs_ranges_next(const struct rs_ranges *ranges, struct rs_range_search *search)
{
    for (;;) {
        while (search->next) {
            const struct rs_range *range = &ranges->all.items[search->next - 1];
            search->next = range->next;
            if (search->address - range->start < range->size)
                return range;
        }
        if (!search->steps)
            return NULL;
        unsigned step = (unsigned)__builtin_ctz(search->steps), level = step / 2;
        search->steps &= search->steps - 1;
        const struct rs_map_entry *bucket =
            rs_map_find(&ranges->buckets, key_of(level, (search->address >> shift_of(level)) - step % 2));
        search->next = bucket ? (uint32_t)bucket->value : 0;
    }
}

static const struct rs_range *find_extreme(const struct rs_ranges *ranges, uint64_t address, bool highest)
{
    const struct rs_range *best = NULL;
    struct rs_range_search search = rs_ranges_search(ranges, address);
    for (const struct rs_range *range; (range = rs_ranges_next(ranges, &search));)
        if (!best || (range->id > best->id) == highest)
            best = range;
    return best;
}

const struct rs_range *rs_ranges_first(const struct rs_ranges *ranges, uint64_t address)
{
    return find_extreme(ranges, address, false);
}

const struct rs_range *rs_ranges_last(const struct rs_ranges *ranges, uint64_t address)
{
    return find_extreme(ranges, address, true);
}

void rs_ranges_free(struct rs_ranges *ranges)
{
    rs_vector_free(&ranges->all);
    rs_map_free(&ranges->buckets);
    ranges->levels = 0;
}
