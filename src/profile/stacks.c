/* SPDX-License-Identifier: MIT */
#include "profile/stacks.h"

#include "base/hash.h"
#include "profile/preloader.h"
#include "symbol/symbolizer.h"
#include "unwind/chain.h"

static bool note_object(struct rs_stacks *stacks, const struct rs_mapping *mapping)
{
    while (stacks->first_mappings.count <= mapping->object->index)
        if (!rs_vector_push(&stacks->first_mappings, (struct rs_mapping){0}))
            return false;
    struct rs_mapping *first = &stacks->first_mappings.items[mapping->object->index];
    if (!first->object) {
        *first = *mapping;
        rs_preloader_add(stacks->preloader, mapping->object);
    }
    return true;
}

static bool same_location(const struct rs_location *a, const struct rs_location *b)
{
    return a->offset == b->offset && a->object == b->object && a->epoch == b->epoch && a->marker == b->marker;
}

static uint32_t intern_location(struct rs_stacks *stacks, struct rs_location location, const struct rs_mapping *mapping)
{
    uint64_t hash = rs_hash_pair(location.offset, (uintptr_t)location.object ^ (uint64_t)location.epoch << 32);
    struct rs_probe probe = rs_index_probe(&stacks->location_index, hash);
    for (uint32_t id; (id = rs_index_next(&stacks->location_index, &probe)) != RS_NONE;)
        if (same_location(&stacks->locations.items[id], &location))
            return id;
    if (mapping && !note_object(stacks, mapping))
        return RS_NONE;
    return rs_index_append(&stacks->location_index, hash, &stacks->locations, location);
}

static uint32_t locate_anew(struct rs_stacks *stacks, const struct rs_mapping *mapping, uint64_t offset, uint64_t time,
                            bool *timeless)
{
    struct rs_location location = {.offset = offset};
    if (mapping) {
        location.object = mapping->object;
        location.epoch = rs_symbolizer_epoch(stacks->symbolizer, location.object, offset, time);
        *timeless &= !location.object->changes;
    }
    return intern_location(stacks, location, mapping);
}

static inline uint32_t locate(struct rs_stacks *stacks, const struct rs_chain_frame *frame, uint64_t time,
                              bool *timeless)
{
    if (!frame->mapping || frame->mapping->object->changes)
        return locate_anew(stacks, frame->mapping, frame->offset, time, timeless);
    uint32_t object_plus_one = frame->mapping->object->index + 1;
    struct rs_recent_location *recent = &stacks->recent_locations[rs_hash_pair(frame->offset, 0) % RS_RECENT_LOCATIONS];
    if (RS_LIKELY(recent->offset == frame->offset && recent->object_plus_one == object_plus_one))
        return recent->location;
    uint32_t location = locate_anew(stacks, frame->mapping, frame->offset, time, timeless);
    *recent = (struct rs_recent_location){frame->offset, location == RS_NONE ? 0 : object_plus_one, location};
    return location;
}

/* `path` has the locations, innermost first. */
static uint32_t intern_path(struct rs_stacks *stacks, const uint32_t *path, size_t length, int32_t tid)
{
    __typeof__(stacks->recent[0]) *recent = &stacks->recent[(uint32_t)tid % RS_RECENT_STACKS];
    size_t shared = 0;
    while (shared < RS_MIN(recent->count, length) &&
           stacks->tree.nodes.items[recent->items[shared]].frame == path[length - 1 - shared])
        shared++;

    uint32_t stack = shared ? recent->items[shared - 1] : RS_NONE;
    for (recent->count = shared; recent->count < length;) {
        stack = rs_stack_tree_child(&stacks->tree, stack, path[length - 1 - recent->count]);
        if (stack == RS_NONE || !rs_vector_push(recent, stack))
            return RS_NONE;
    }
    return stack;
}

static uint32_t locate_marker(struct rs_stacks *stacks, enum rs_marker marker)
{
    return intern_location(stacks, (struct rs_location){.marker = marker}, NULL);
}

uint32_t rs_stacks_of_marker(struct rs_stacks *stacks, enum rs_marker marker)
{
    return rs_stack_tree_child(&stacks->tree, RS_NONE, locate_marker(stacks, marker));
}

uint32_t rs_stacks_of_sample(struct rs_stacks *stacks, const struct rs_pipeline_item *sample, bool *timeless)
{
    size_t length = sample->chain_length;
    bool truncated = rs_chain_take_end(sample->chain, &length) != RS_STACK_WHOLE;
    if (!rs_vector_reserve(&stacks->path, length + 2))
        return RS_NONE;

    *timeless = true;
    struct rs_chain_frame own = rs_locate(&sample->task, sample->record->misc, sample->ip), frame;
    uint32_t *path = stacks->path.items;
    size_t count = 0;
    path[count++] = locate(stacks, &own, sample->time, timeless);

    struct rs_chain_reader reader =
        rs_chain_read_callers(&sample->task, sample->record->misc, sample->ip, sample->chain, length);
    while (rs_chain_next(&reader, &frame)) {
        if (stacks->max_stack && count + frame.begins_inferred >= stacks->max_stack) {
            truncated = true;
            break;
        }
        if (RS_UNLIKELY(frame.begins_inferred))
            path[count++] = locate_marker(stacks, RS_MARKER_INFERRED);
        path[count++] = locate(stacks, &frame, sample->time, timeless);
    }

    if (truncated)
        path[count++] = locate_marker(stacks, RS_MARKER_TRUNCATED);
    return intern_path(stacks, path, count, sample->task.thread->tid);
}

void rs_stacks_clear(struct rs_stacks *stacks)
{
    rs_stack_tree_free(&stacks->tree);
    rs_vector_free(&stacks->locations);
    rs_index_free(&stacks->location_index);
    rs_vector_free(&stacks->first_mappings);
    rs_vector_free(&stacks->path);
    memset(stacks->recent_locations, 0, sizeof stacks->recent_locations);
    for (size_t i = 0; i < RS_RECENT_STACKS; i++)
        rs_vector_free(&stacks->recent[i]);
}
