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
    RS_MARKER_PROBE,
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
    bool has_blocks; /* `by_key` has some of the object's */
};

/* Set the first group of members and zero the rest. Read it while no worker runs. */
struct rs_locations {
    const struct rs_analysis_options *options;
    struct rs_symbolizer *symbolizer;
    bool names_are_final; /* no later part of the source can change a file's names */
    pthread_rwlock_t lock;

    RS_VECTOR(struct rs_code_location) all;
    RS_VECTOR(uint64_t) sources; /* by location: equal where only the offsets differ; 0 when not known */
    RS_VECTOR(struct rs_first_mapping) first_mappings; /* by object index */
    /* From addresses and from names, to an index plus one; and from blocks of code, to the ranges in them. */
    struct rs_map by_key;
};

/* The rs_symbolize flags that the options need. */
unsigned rs_naming_flags(const struct rs_analysis_options *options);

/* These two are for any thread, and give false when out of memory. */
bool rs_locations_find(struct rs_locations *locations, const struct rs_code_location *wanted, size_t count,
                       uint32_t *indexes);
/* Of an object's mappings, that of the earliest batch is kept, whichever worker came first. */
bool rs_locations_note_mapping(struct rs_locations *locations, const struct rs_mapping *mapping, uint64_t batch);

/* Empties the table, which can then be used again. */
void rs_locations_clear(struct rs_locations *locations);

#endif
