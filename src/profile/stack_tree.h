/* SPDX-License-Identifier: MIT */
/*
 * The interner of stacks, whatever their frames stand for. All zeroes is empty. A call that gives an index gives
 * RS_NONE when out of memory. One thread at a time, but see rs_stack_tree_find.
 */
#ifndef RS_PROFILE_STACK_TREE_H
#define RS_PROFILE_STACK_TREE_H

#include "base/hash.h"
#include "profile/profile.h"

/* A prefix tree. Most nodes come straight after their parent, where they are found with no entry in the index. */
struct rs_stack_tree {
    RS_VECTOR(struct rs_profile_stack) nodes;
    struct rs_index index;
};

/*
 * The child, or RS_NONE. `parent` is RS_NONE for a root, and `hash` is always the same for one node. Another thread
 * may search a copy of the struct, which shows the nodes of that moment, for as long as what is added to the tree has
 * room.
 */
static inline uint32_t rs_stack_tree_find(const struct rs_stack_tree *tree, uint32_t parent, uint32_t frame,
                                          uint32_t hash)
{
    const struct rs_profile_stack *nodes = tree->nodes.items;
    uint32_t after = parent + 1;
    if (after == tree->nodes.count)
        return RS_NONE;
    if (nodes[after].parent == parent && nodes[after].frame == frame)
        return after;
    struct rs_probe probe = rs_index_probe(&tree->index, hash);
    for (uint32_t id; (id = rs_index_next(&tree->index, &probe)) != RS_NONE;)
        if (id < tree->nodes.count && nodes[id].parent == parent && nodes[id].frame == frame)
            return id;
    return RS_NONE;
}

/* Fetches the node that a search will most likely compare. It waits for the index, so prefetch that well before. */
static inline void rs_stack_tree_prefetch(const struct rs_stack_tree *tree, uint32_t hash)
{
    struct rs_probe probe = rs_index_probe(&tree->index, hash);
    uint32_t id = rs_index_next(&tree->index, &probe);
    if (id < tree->nodes.count)
        rs_prefetch(&tree->nodes.items[id]);
}

/* Adds a node with no search, for a caller who knows that it is new and will never look for it. */
static inline uint32_t rs_stack_tree_append(struct rs_stack_tree *tree, uint32_t parent, uint32_t frame)
{
    bool ok = tree->nodes.count < RS_NONE && rs_vector_push(&tree->nodes, (struct rs_profile_stack){parent, frame});
    return ok ? (uint32_t)tree->nodes.count - 1 : RS_NONE;
}

/* Finds or adds a node. */
static inline uint32_t rs_stack_tree_intern(struct rs_stack_tree *tree, uint32_t parent, uint32_t frame, uint32_t hash)
{
    if (parent + 1 == tree->nodes.count)
        return rs_stack_tree_append(tree, parent, frame);
    uint32_t found = rs_stack_tree_find(tree, parent, frame, hash);
    return found != RS_NONE
               ? found
               : rs_index_append(&tree->index, hash, &tree->nodes, (struct rs_profile_stack){parent, frame});
}

/* The same, with the plainest hash. */
static inline uint32_t rs_stack_tree_child(struct rs_stack_tree *tree, uint32_t parent, uint32_t frame)
{
    return rs_stack_tree_intern(tree, parent, frame, (uint32_t)rs_hash_pair(parent, frame));
}

/*
 * Each node's place in a depth-first walk, for free(); NULL when out of memory. Siblings go in the order in which
 * `sequence` lists the nodes, or by index when that is NULL.
 */
uint32_t *rs_stack_tree_places(const struct rs_stack_tree *tree, const uint32_t *sequence);

void rs_stack_tree_free(struct rs_stack_tree *tree);

#endif
