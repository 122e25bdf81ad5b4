/* SPDX-License-Identifier: MIT */
/*
 * Stacks before they have names: one tree of locations. Workers search it, which is most of the work, and one thread
 * adds what they did not find, in the order of the samples. So nodes are numbered alike for any number of workers.
 *
 * The tables are far too large for a CPU's cache. So a batch is looked up in passes, each of which can fetch ahead, and
 * a node is indexed by a hash of its whole path, which is known before its parent is found.
 */
#ifndef RS_PROFILE_STACKS_H
#define RS_PROFILE_STACKS_H

#include "pipeline/pipeline.h"
#include "pipeline/worker_pool.h"
#include "profile/locations.h"
#include "profile/tables.h"

struct rs_stacks {
    struct rs_locations locations;
    struct rs_stack_finder *finders[RS_POOL_MOST_THREADS];
    pthread_rwlock_t storage_lock; /* workers hold it to read, so the tree's arrays do not move under them */
    size_t published;              /* the nodes that workers may see */
    bool is_sealed;
    struct rs_stack_tree tree; /* a node's `frame` is a location */
};

/* A node that a worker did not find. */
struct rs_new_node {
    uint32_t parent, location, hash;
};

/* What a worker found for a batch. Numbers from `known` on stand for the new nodes. */
struct rs_found_stacks {
    uint32_t known, new_count;
    struct rs_new_node *new_nodes;
};

/* Borrows the options and the symbolizer. */
void rs_stacks_init(struct rs_stacks *stacks, const struct rs_analysis_options *options,
                    struct rs_symbolizer *symbolizer, bool names_are_final);
/* Frees what only adding needs, which must wait for rs_stacks_clear from then on. */
void rs_stacks_seal(struct rs_stacks *stacks);
/* Frees the tables, which can then be used again. No worker may be running. */
void rs_stacks_clear(struct rs_stacks *stacks);

/*
 * For a worker. Gives the node of each item of the batch, or NULL when out of memory; that and *found are lent until
 * the worker's next search. A sample's stack always ends where the sample fell. Other records get RS_NONE, and so do
 * the samples that the filter drops, unless their event is set in `every_stack`.
 */
const uint32_t *rs_stacks_search(struct rs_stacks *stacks, unsigned worker, const struct rs_pipeline_batch *batch,
                                 const bool *every_stack, struct rs_found_stacks *found);

/* The rest is for the thread that adds. This leaves each new node's index in its `location`. False: out of memory. */
bool rs_stacks_add(struct rs_stacks *stacks, const struct rs_found_stacks *found);

/* The tree's index for a number that a worker gave, once the new nodes are added. */
static inline uint32_t rs_found_node(const struct rs_found_stacks *found, uint32_t number)
{
    return number < found->known || number == RS_NONE ? number : found->new_nodes[number - found->known].location;
}

/* Stacks of one frame. `mapping` is that of the code's object, if it has one. RS_NONE when out of memory. */
uint32_t rs_stacks_of_code(struct rs_stacks *stacks, const struct rs_code_location *code,
                           const struct rs_mapping *mapping);
uint32_t rs_stacks_of_marker(struct rs_stacks *stacks, enum rs_marker marker);

#endif
