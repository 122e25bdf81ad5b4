/* SPDX-License-Identifier: MIT */
#include "profile/locations.h"

enum {
    AHEAD = 16,
    NEW_AT_ONCE = 128,
    BLOCK = 64,
    MOST_IN_RANGES = (1 << 20) - 1,
};

/*
 * Where a whole function is one location, its addresses need neither a look-up nor an entry each. The entry of a block
 * of code has room for two of these.
 */
union block {
    uint64_t value;
    struct range {
        uint32_t first : 6, last : 6, index_plus_one : 20;
    } ranges[2];
};

struct names {
    uint64_t key; /* shared by all addresses that have the same names, or 0 */
    struct rs_reach alike;
};

unsigned rs_naming_flags(const struct rs_analysis_options *options)
{
    return (options->inline_frames ? RS_SYMBOLIZE_INLINE : 0) |
           (options->detail >= RS_DETAIL_LINES ? RS_SYMBOLIZE_LINES : 0);
}

/* Each object's offsets are moved to a random place among the 64-bit keys, far from all others. */
static uint64_t key_by_address(const struct rs_code_location *location)
{
    return location->offset +
           rs_hash_pair((uintptr_t)location->object, (uint64_t)location->marker << 32 | location->epoch);
}

/* No address of an object is a marker. */
static uint64_t key_by_block(const struct rs_code_location *location)
{
    return key_by_address(&(struct rs_code_location){location->object, location->offset / BLOCK, 0, RS_MARKER_PROBE});
}

/* The index plus one, or 0. */
static uint32_t find_in_block(union block block, uint64_t offset)
{
    uint32_t at = offset % BLOCK;
    struct range range = at >= block.ranges[0].first && at <= block.ranges[0].last ? block.ranges[0] : block.ranges[1];
    return at >= range.first && at <= range.last ? range.index_plus_one : 0;
}

static uint64_t add_source(uint64_t key, const struct rs_source_frame *source, bool with_line)
{
    key = rs_hash_pair(key ^ (uintptr_t)source->raw_name, (uintptr_t)source->file);
    return rs_hash_pair(key, with_line ? source->line : 0);
}

/* Looks the address up, here on the worker. The kernel's symbols are too slow to wait for. False: out of memory. */
static bool find_names(const struct rs_locations *locations, const struct rs_code_location *location,
                       struct names *names)
{
    const struct rs_analysis_options *options = locations->options;
    struct rs_object *object = location->object;
    *names = (struct names){0};
    bool with_lines = options->detail != RS_DETAIL_FUNCTIONS;
    if (!locations->names_are_final || !object || object->kind != RS_OBJECT_FILE || object->changes)
        return true;
    struct rs_symbol symbol;
    /* A filter tells inlined functions apart even where they get no frames. */
    unsigned flags = rs_naming_flags(options) | RS_SYMBOLIZE_RAW |
                     (options->filter.focus || options->filter.ignore ? RS_SYMBOLIZE_INLINE : 0);
    if (rs_symbolize(locations->symbolizer, object, 0, location->offset, flags, &symbol) < 0)
        return false;
    if (!symbol.function.raw_name && !options->group_unnamed)
        return true;
    *names = (struct names){add_source(rs_hash_pair(object->index, symbol.start), &symbol.function, with_lines),
                            symbol.alike};
    for (uint32_t i = 0; i < symbol.inline_count; i++)
        names->key = add_source(names->key, &symbol.inlines[i], with_lines);
    return true;
}

/* False if there is no room. */
static bool add_to_block(struct rs_locations *locations, const struct rs_code_location *location, struct rs_reach alike,
                         uint32_t index)
{
    bool is_range = (alike.below || alike.above) && index < MOST_IN_RANGES;
    struct rs_map_entry *entry = is_range ? rs_map_insert(&locations->by_key, key_by_block(location)) : NULL;
    if (!entry)
        return false;
    locations->first_mappings.items[location->object->index].has_blocks = true;
    union block block = {entry->value};
    uint32_t at = location->offset % BLOCK;
    if (!find_in_block(block, at) && !block.ranges[1].index_plus_one)
        block.ranges[block.ranges[0].index_plus_one != 0] =
            (struct range){at - RS_MIN(at, alike.below), RS_MIN(at + alike.above, BLOCK - 1), index + 1};
    entry->value = block.value;
    return find_in_block(block, at);
}

/* With the lock held. RS_NONE when out of memory. */
static uint32_t intern(struct rs_locations *locations, const struct rs_code_location *location, struct names names)
{
    enum rs_detail detail = locations->options->detail;
    bool is_by_name = names.key && (detail == RS_DETAIL_FUNCTIONS || detail == RS_DETAIL_SOURCE);
    struct rs_map_entry *entry = rs_map_insert(&locations->by_key, is_by_name ? names.key : key_by_address(location));
    if (entry && !entry->value && rs_vector_reserve(&locations->sources, 1) &&
        rs_vector_push(&locations->all, *location)) {
        locations->sources.items[locations->sources.count++] = is_by_name ? 0 : names.key;
        entry->value = locations->all.count;
    }
    uint32_t index = entry ? (uint32_t)entry->value - 1 : RS_NONE;
    if (index == RS_NONE || !is_by_name || add_to_block(locations, location, names.alike, index))
        return index;
    entry = rs_map_insert(&locations->by_key, key_by_address(location));
    return entry ? (uint32_t)(entry->value = index + 1) - 1 : RS_NONE;
}

struct probe {
    uint64_t key;
    bool is_block;
};

static inline struct probe begin_probe(const struct rs_map *by_key, const struct rs_first_mapping *objects,
                                       const struct rs_code_location *location)
{
    bool is_block = location->object && objects[location->object->index].has_blocks;
    struct probe probe = {is_block ? key_by_block(location) : key_by_address(location), is_block};
    rs_map_prefetch(by_key, probe.key);
    return probe;
}

/* RS_NONE for one that is new. */
static inline uint32_t end_probe(const struct rs_map *by_key, struct probe probe,
                                 const struct rs_code_location *location)
{
    const struct rs_map_entry *entry = rs_map_find(by_key, probe.key);
    uint32_t found = entry && probe.is_block ? find_in_block((union block){entry->value}, location->offset) : 0;
    if (found)
        return found - 1;
    entry = probe.is_block ? rs_map_find(by_key, key_by_address(location)) : entry;
    return entry ? (uint32_t)entry->value - 1 : RS_NONE;
}

/* Stops once it has met NEW_AT_ONCE that are new, so that those are known when they come again. Gives its place. */
static size_t find_known(const struct rs_locations *locations, const struct rs_code_location *wanted, size_t at,
                         size_t count, uint32_t *indexes, size_t *new_places, size_t *new_count)
{
    const struct rs_map by_key = locations->by_key;
    const struct rs_first_mapping *objects = locations->first_mappings.items;
    struct probe probes[AHEAD];
    for (size_t i = at; i < RS_MIN(at + AHEAD, count); i++)
        probes[i % AHEAD] = begin_probe(&by_key, objects, &wanted[i]);
    size_t unknown = 0;
    for (; at < count && unknown < NEW_AT_ONCE; at++) {
        if (RS_UNLIKELY((indexes[at] = end_probe(&by_key, probes[at % AHEAD], &wanted[at])) == RS_NONE))
            new_places[unknown++] = at;
        if (at + AHEAD < count)
            probes[at % AHEAD] = begin_probe(&by_key, objects, &wanted[at + AHEAD]);
    }
    *new_count = unknown;
    return at;
}

bool rs_locations_find(struct rs_locations *locations, const struct rs_code_location *wanted, size_t count,
                       uint32_t *indexes)
{
    bool ok = true;
    for (size_t at = 0, new_places[NEW_AT_ONCE], new_count; ok && at < count;) {
        pthread_rwlock_rdlock(&locations->lock);
        at = find_known(locations, wanted, at, count, indexes, new_places, &new_count);
        pthread_rwlock_unlock(&locations->lock);
        if (!new_count)
            break;

        struct names names[NEW_AT_ONCE];
        for (size_t i = 0; ok && i < new_count; i++)
            ok = find_names(locations, &wanted[new_places[i]], &names[i]);
        pthread_rwlock_wrlock(&locations->lock);
        for (size_t i = 0; ok && i < new_count; i++)
            rs_map_prefetch(&locations->by_key, names[i].key);
        for (size_t i = 0; ok && i < new_count; i++)
            ok = (indexes[new_places[i]] = intern(locations, &wanted[new_places[i]], names[i])) != RS_NONE;
        pthread_rwlock_unlock(&locations->lock);
    }
    return ok;
}

bool rs_locations_note_mapping(struct rs_locations *locations, const struct rs_mapping *mapping, uint64_t batch)
{
    bool ok = true;
    pthread_rwlock_wrlock(&locations->lock);
    while (ok && locations->first_mappings.count <= mapping->object->index)
        ok = rs_vector_push(&locations->first_mappings, (struct rs_first_mapping){.batch = UINT64_MAX});
    struct rs_first_mapping *first = ok ? &locations->first_mappings.items[mapping->object->index] : NULL;
    if (first && batch < first->batch)
        *first = (struct rs_first_mapping){*mapping, batch, first->has_blocks};
    pthread_rwlock_unlock(&locations->lock);
    return ok;
}

void rs_locations_clear(struct rs_locations *locations)
{
    rs_vector_free(&locations->all);
    rs_vector_free(&locations->sources);
    rs_vector_free(&locations->first_mappings);
    rs_map_free(&locations->by_key);
}
