/* SPDX-License-Identifier: MIT */
/*
 * Numbers the places in code that stacks pass through. A location is an object and an offset, so it is the same in
 * every process that maps the file. Addresses that the profile will not tell apart share one, which keeps the tree of
 * stacks small. Workers add them side by side, so their numbers differ from run to run: no output may depend on those.
 */
#ifndef RS_PROFILE_LOCATIONS_H
#define RS_PROFILE_LOCATIONS_H

#include <pthread.h>

#include "base/map.h"
#include "pipeline/frames.h"
#include "profile/analysis.h"
#include "symbol/symbolizer.h"

enum rs_marker {
    RS_MARKER_NONE,
    RS_MARKER_TRUNCATED,
    RS_MARKER_INFERRED,
    RS_MARKER_BLOCKED,
    RS_MARKER_RUNNABLE,
    RS_MARKER_STEAL,
    RS_MARKER_UNSAMPLED
};

struct rs_code_location {
    struct rs_object *object; /* NULL for a marker, and for an address in no mapping */
    uint64_t offset;
    uint32_t epoch;
    enum rs_marker marker;
};

struct rs_first_mapping {
    struct rs_mapping mapping;
    uint64_t batch;
};

/* Set the first group of members and zero the rest. Read it while no worker runs. */
struct rs_locations {
    const struct rs_analysis_options *options;
    struct rs_symbolizer *symbolizer;
    bool names_are_final; /* no later part of the source can change a file's names */
    pthread_mutex_t lock;

    RS_VECTOR(struct rs_code_location) all;
    RS_VECTOR(struct rs_first_mapping) first_mappings; /* by object index */
    struct rs_map by_key;
};

/* One worker's way to the locations, which takes no lock for an address that it has met before. */
struct rs_locator {
    struct rs_locations *locations;
    uint64_t batch; /* the number of the one at hand */
    struct rs_map by_key;
};

/* The rs_symbolize flags that the options need. */
unsigned rs_naming_flags(const struct rs_analysis_options *options);

/* These give a location's index, or RS_NONE when out of memory. */
uint32_t rs_locations_marker(struct rs_locations *locations, enum rs_marker marker);
uint32_t rs_locator_add(struct rs_locator *locator, const struct rs_chain_frame *frame, uint32_t epoch, uint64_t key);

static inline uint32_t rs_locator_find(struct rs_locator *locator, const struct rs_chain_frame *frame, uint64_t time)
{
    struct rs_object *object = frame->mapping ? frame->mapping->object : NULL;
    uint32_t epoch = object ? rs_symbolizer_epoch(locator->locations->symbolizer, object, frame->offset, time) : 0;
    /* Each object's offsets are moved to a random place among the 64-bit keys, far from all others. */
    uint64_t key = frame->offset + rs_hash_pair(object ? object->index : RS_NONE, epoch);
    const struct rs_map_entry *known = rs_map_find(&locator->by_key, key);
    return RS_LIKELY(known) ? (uint32_t)known->value : rs_locator_add(locator, frame, epoch, key);
}

/* Empties the table, which can then be used again with new locators. */
void rs_locations_clear(struct rs_locations *locations);

#endif
