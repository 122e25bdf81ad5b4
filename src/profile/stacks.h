/* SPDX-License-Identifier: MIT */
/* Stacks before they have names: a tree of locations, shared by every process that runs the same files. */
#ifndef RS_PROFILE_STACKS_H
#define RS_PROFILE_STACKS_H

#include "pipeline/frames.h"
#include "pipeline/pipeline.h"
#include "profile/tables.h"

struct rs_preloader;

enum rs_marker {
    RS_MARKER_NONE,
    RS_MARKER_TRUNCATED,
    RS_MARKER_INFERRED,
    RS_MARKER_BLOCKED,
    RS_MARKER_RUNNABLE,
    RS_MARKER_STEAL,
    RS_MARKER_UNSAMPLED
};

struct rs_location {
    struct rs_object *object; /* NULL for a marker, and for an address in no mapping */
    uint64_t offset;
    uint32_t epoch;
    enum rs_marker marker;
};

enum {
    RS_RECENT_STACKS = 8,
    RS_RECENT_LOCATIONS = 1024,
};

/* Set the first three members and zero the rest. One thread at a time. */
struct rs_stacks {
    struct rs_symbolizer *symbolizer;
    struct rs_preloader *preloader; /* told of each new object; may be NULL */
    unsigned max_stack;

    struct rs_stack_tree tree; /* a node's `frame` is a location */
    RS_VECTOR(struct rs_location) locations;
    struct rs_index location_index;
    RS_VECTOR(struct rs_mapping) first_mappings; /* by object index */
    RS_VECTOR(uint32_t) path;                    /* scratch: locations, innermost first */
    /* A few outer frames make up most of all stacks, so they are kept where one cache line finds them. */
    struct rs_recent_location {
        uint64_t offset;
        uint32_t object_plus_one, location;
    } recent_locations[RS_RECENT_LOCATIONS];
    /* By thread: the nodes of its last stack, outermost first. The next one mostly begins the same way. */
    RS_VECTOR(uint32_t) recent[RS_RECENT_STACKS];
};

/*
 * A sample's stack, which always ends where the sample fell. RS_NONE when out of memory. *timeless says that the same
 * addresses in the same spaces give this stack at any time.
 */
uint32_t rs_stacks_of_sample(struct rs_stacks *stacks, const struct rs_pipeline_item *sample, bool *timeless);
uint32_t rs_stacks_of_marker(struct rs_stacks *stacks, enum rs_marker marker);

/* Empties the tables, which can then be used again. */
void rs_stacks_clear(struct rs_stacks *stacks);

#endif
