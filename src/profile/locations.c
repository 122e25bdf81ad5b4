/* SPDX-License-Identifier: MIT */
#include "profile/locations.h"

unsigned rs_naming_flags(const struct rs_analysis_options *options)
{
    return (options->inline_frames ? RS_SYMBOLIZE_INLINE : 0) |
           (options->detail >= RS_DETAIL_LINES ? RS_SYMBOLIZE_LINES : 0);
}

/* With the lock held. */
static uint32_t intern(struct rs_locations *locations, uint64_t key, struct rs_code_location location)
{
    struct rs_map_entry *entry = rs_map_insert(&locations->by_key, key);
    if (entry && !entry->value && rs_vector_push(&locations->all, location))
        entry->value = locations->all.count;
    return entry ? (uint32_t)entry->value - 1 : RS_NONE;
}

/* With the lock held. The earliest batch wins, whichever worker came first. */
static bool note_mapping(struct rs_locations *locations, const struct rs_mapping *mapping, uint64_t batch)
{
    while (locations->first_mappings.count <= mapping->object->index)
        if (!rs_vector_push(&locations->first_mappings, (struct rs_first_mapping){.batch = UINT64_MAX}))
            return false;
    struct rs_first_mapping *first = &locations->first_mappings.items[mapping->object->index];
    if (batch < first->batch)
        *first = (struct rs_first_mapping){*mapping, batch};
    return true;
}

static uint64_t add_source(uint64_t key, const struct rs_source_frame *source, bool with_line)
{
    key = rs_hash_pair(key ^ (uintptr_t)source->name, (uintptr_t)source->file);
    return rs_hash_pair(key ^ (uintptr_t)source->raw_name, with_line ? source->line : 0);
}

/*
 * Looks the address up, here on the worker, and changes *key to one that is shared by all that the profile shows alike.
 * The kernel's symbols are too slow to wait for. False when out of memory.
 */
static bool key_by_name(const struct rs_locations *locations, const struct rs_code_location *location, uint64_t *key)
{
    const struct rs_analysis_options *options = locations->options;
    struct rs_object *object = location->object;
    if (!locations->names_are_final || !object || object->kind != RS_OBJECT_FILE || object->changes)
        return true;
    struct rs_symbol symbol;
    if (rs_symbolize(locations->symbolizer, object, 0, location->offset, rs_naming_flags(options), &symbol) < 0)
        return false;
    bool with_lines = options->detail == RS_DETAIL_SOURCE;
    if ((options->detail != RS_DETAIL_FUNCTIONS && !with_lines) || (!symbol.function.name && !options->group_unnamed))
        return true;
    *key = add_source(rs_hash_pair(object->index, symbol.start), &symbol.function, with_lines);
    for (uint32_t i = 0; i < symbol.inline_count; i++)
        *key = add_source(*key, &symbol.inlines[i], with_lines);
    return true;
}

uint32_t rs_locator_add(struct rs_locator *locator, const struct rs_chain_frame *frame, uint32_t epoch, uint64_t key)
{
    struct rs_locations *locations = locator->locations;
    struct rs_code_location location = {frame->mapping ? frame->mapping->object : NULL, frame->offset, epoch};
    uint64_t shared_key = key;
    if (!key_by_name(locations, &location, &shared_key))
        return RS_NONE;
    pthread_mutex_lock(&locations->lock);
    bool ok = !frame->mapping || note_mapping(locations, frame->mapping, locator->batch);
    uint32_t index = ok ? intern(locations, shared_key, location) : RS_NONE;
    pthread_mutex_unlock(&locations->lock);

    struct rs_map_entry *entry = index == RS_NONE ? NULL : rs_map_insert(&locator->by_key, key);
    return entry ? (uint32_t)(entry->value = index) : RS_NONE;
}

uint32_t rs_locations_marker(struct rs_locations *locations, enum rs_marker marker)
{
    pthread_mutex_lock(&locations->lock);
    uint32_t index = intern(locations, rs_hash_pair(RS_NONE, marker), (struct rs_code_location){.marker = marker});
    pthread_mutex_unlock(&locations->lock);
    return index;
}

void rs_locations_clear(struct rs_locations *locations)
{
    rs_vector_free(&locations->all);
    rs_vector_free(&locations->first_mappings);
    rs_map_free(&locations->by_key);
}
