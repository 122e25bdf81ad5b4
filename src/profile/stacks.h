/* SPDX-License-Identifier: MIT */
/*
 * Stacks before they have names: one tree of locations. Workers search it, which is most of the work, and one thread
 * adds what they did not find, in the order of the samples. So nodes are numbered alike for any number of workers.
 */
#ifndef RS_PROFILE_STACKS_H
#define RS_PROFILE_STACKS_H

#include "pipeline/pipeline.h"
#include "pipeline/worker_pool.h"
#include "profile/locations.h"
#include "profile/tables.h"

struct rs_stack_finder;

struct rs_stacks {
    struct rs_locations locations;
    struct rs_stack_finder *finders[RS_POOL_MOST_THREADS];
    pthread_rwlock_t storage_lock; /* workers hold it to read, so the tree's arrays do not move under them */
    size_t published;              /* the nodes that workers may see */
    struct rs_stack_tree tree;     /* a node's `frame` is a location */
};

/* A stack as far as a worker found it in the tree. The locations of the rest are outermost first. */
struct rs_found_stack {
    uint32_t node; /* RS_NONE when not even its root is there */
    uint32_t rest_count;
    const uint32_t *rest;
};

/* Borrows the options and the symbolizer. */
void rs_stacks_init(struct rs_stacks *stacks, const struct rs_analysis_options *options,
                    struct rs_symbolizer *symbolizer, bool names_are_final);
/* Frees the tables, which can then be used again. No worker may be running. */
void rs_stacks_clear(struct rs_stacks *stacks);

/* A worker brackets each batch with these two. NULL when out of memory. */
struct rs_stack_finder *rs_stack_finder_begin(struct rs_stacks *stacks, unsigned worker, uint64_t batch);
void rs_stack_finder_end(struct rs_stack_finder *finder);
/* A sample's stack always ends where the sample fell. `rest` is lent until the next call. False when out of memory. */
bool rs_stack_finder_find(struct rs_stack_finder *finder, const struct rs_pipeline_item *sample,
                          struct rs_found_stack *found);

/* These are for the thread that adds. They give a node, or RS_NONE when out of memory. */
uint32_t rs_stacks_add(struct rs_stacks *stacks, struct rs_found_stack found);
uint32_t rs_stacks_of_marker(struct rs_stacks *stacks, enum rs_marker marker);
/* Lets the batches that begin from now on find what was added. */
void rs_stacks_publish(struct rs_stacks *stacks);

#endif
