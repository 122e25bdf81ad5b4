/* SPDX-License-Identifier: MIT */
#include "profile/locations.h"

enum {
    AHEAD = 16,
    NEW_AT_ONCE = 128,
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

static uint64_t add_source(uint64_t key, const struct rs_source_frame *source, bool with_line)
{
    key = rs_hash_pair(key ^ (uintptr_t)source->raw_name, (uintptr_t)source->file);
    return rs_hash_pair(key, with_line ? source->line : 0);
}

/*
 * Looks the address up, here on the worker, and gives a key that is shared by all that have the same names, or 0.
 * The kernel's symbols are too slow to wait for. False when out of memory.
 */
static bool key_by_name(const struct rs_locations *locations, const struct rs_code_location *location, uint64_t *key)
{
    const struct rs_analysis_options *options = locations->options;
    struct rs_object *object = location->object;
    *key = 0;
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
    *key = add_source(rs_hash_pair(object->index, symbol.start), &symbol.function, with_lines);
    for (uint32_t i = 0; i < symbol.inline_count; i++)
        *key = add_source(*key, &symbol.inlines[i], with_lines);
    return true;
}

/* With the lock held. RS_NONE when out of memory. */
static uint32_t intern(struct rs_locations *locations, const struct rs_code_location *location, uint64_t source)
{
    enum rs_detail detail = locations->options->detail;
    bool is_by_name = source && (detail == RS_DETAIL_FUNCTIONS || detail == RS_DETAIL_SOURCE);
    struct rs_map_entry *entry = rs_map_insert(&locations->by_key, is_by_name ? source : key_by_address(location));
    if (entry && !entry->value && rs_vector_reserve(&locations->sources, 1) &&
        rs_vector_push(&locations->all, *location)) {
        locations->sources.items[locations->sources.count++] = is_by_name ? 0 : source;
        entry->value = locations->all.count;
    }
    uint64_t value = entry ? entry->value : 0;
    entry = value ? rs_map_insert(&locations->by_key, key_by_address(location)) : NULL;
    return entry ? (uint32_t)(entry->value = value) - 1 : RS_NONE;
}

/* Stops once it has met NEW_AT_ONCE that are new, so that those are known when they come again. Gives its place. */
static size_t find_known(const struct rs_map *by_key, const struct rs_code_location *wanted, size_t at, size_t count,
                         uint32_t *indexes, size_t *new_places, size_t *new_count)
{
    for (*new_count = 0; at < count && *new_count < NEW_AT_ONCE; at++) {
        rs_map_prefetch(by_key, key_by_address(&wanted[RS_MIN(at + AHEAD, count - 1)]));
        const struct rs_map_entry *known = rs_map_find(by_key, key_by_address(&wanted[at]));
        if (RS_LIKELY(known && known->value))
            indexes[at] = (uint32_t)known->value - 1;
        else
            new_places[(*new_count)++] = at;
    }
    return at;
}

bool rs_locations_find(struct rs_locations *locations, const struct rs_code_location *wanted, size_t count,
                       uint32_t *indexes)
{
    bool ok = true;
    for (size_t at = 0, new_places[NEW_AT_ONCE], new_count; ok && at < count;) {
        pthread_rwlock_rdlock(&locations->lock);
        struct rs_map by_key = locations->by_key;
        at = find_known(&by_key, wanted, at, count, indexes, new_places, &new_count);
        pthread_rwlock_unlock(&locations->lock);
        if (!new_count)
            break;

        uint64_t keys[NEW_AT_ONCE];
        for (size_t i = 0; ok && i < new_count; i++)
            ok = key_by_name(locations, &wanted[new_places[i]], &keys[i]);
        pthread_rwlock_wrlock(&locations->lock);
        for (size_t i = 0; ok && i < new_count; i++)
            rs_map_prefetch(&locations->by_key, keys[i]);
        for (size_t i = 0; ok && i < new_count; i++)
            ok = (indexes[new_places[i]] = intern(locations, &wanted[new_places[i]], keys[i])) != RS_NONE;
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
    if (ok && batch < locations->first_mappings.items[mapping->object->index].batch)
        locations->first_mappings.items[mapping->object->index] = (struct rs_first_mapping){*mapping, batch};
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
