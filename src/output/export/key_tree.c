/* SPDX-License-Identifier: MIT */
#include "output/export/key_tree.h"

#include "output/export/writer.h"

/* The node that one of the profile's stacks last became. Most stacks occur under one thread name only. */
struct placement {
    uint32_t root_plus_two, node; /* so that 0 is neither a root nor RS_NONE */
};

struct grafting {
    struct rs_key_tree *tree;
    const struct rs_profile *profile;
    const struct rs_tree_keys *keys;
    struct placement *placements; /* by stack */
    RS_VECTOR(uint32_t) unplaced;
};

static uint32_t graft_stack(struct grafting *grafting, uint32_t root, uint32_t stack)
{
    const struct rs_profile_stack *stacks = grafting->profile->stacks.items;
    for (; stack != RS_NONE && grafting->placements[stack].root_plus_two != root + 2; stack = stacks[stack].parent)
        if (!rs_vector_push(&grafting->unplaced, stack))
            return RS_NONE;

    uint32_t node = stack == RS_NONE ? root : grafting->placements[stack].node;
    while (grafting->unplaced.count) {
        stack = grafting->unplaced.items[--grafting->unplaced.count];
        node = rs_stack_tree_child(&grafting->tree->unordered, node, grafting->keys->of_frame[stacks[stack].frame]);
        if (node == RS_NONE)
            break;
        grafting->placements[stack] = (struct placement){root + 2, node};
    }
    return node;
}

static uint32_t graft_row(struct grafting *grafting, size_t row)
{
    const struct rs_profile *profile = grafting->profile;
    const struct rs_profile_context *context = rs_row_context(profile, row);
    uint32_t stack = profile->rows.items[row].stack;
    const uint32_t *of_thread = grafting->keys->of_thread;
    uint32_t node =
        of_thread ? rs_stack_tree_child(&grafting->tree->unordered, RS_NONE, of_thread[context->thread]) : RS_NONE;
    if (node != RS_NONE || !of_thread)
        node = graft_stack(grafting, node, stack);
    if (node == RS_NONE || !rs_row_needs_state_frame(profile, row))
        return node;
    return rs_stack_tree_child(&grafting->tree->unordered, node,
                               context->state == RS_STATE_BLOCKED ? grafting->keys->blocked : grafting->keys->runnable);
}

bool rs_key_tree_add(struct rs_key_tree *tree, const struct rs_profile *profile, uint32_t event,
                     const struct rs_tree_keys *keys)
{
    struct grafting grafting = {tree, profile, keys, rs_array_new(profile->stacks.count, sizeof(struct placement))};
    bool ok = grafting.placements && rs_vector_reserve(&tree->row_nodes, profile->rows.count);
    for (size_t row = 0; ok && row < profile->rows.count; row++) {
        uint32_t node = RS_NONE;
        if (event == RS_NONE || event == rs_row_context(profile, row)->event)
            ok = (node = graft_row(&grafting, row)) != RS_NONE;
        tree->row_nodes.items[tree->row_nodes.count++] = node;
    }
    free(grafting.placements);
    rs_vector_free(&grafting.unplaced);
    return ok;
}

/* A counting sort of the nodes' indexes. */
static uint32_t *sort_by_rank(const struct rs_stack_tree *tree, const uint32_t *rank_of_key)
{
    const struct rs_profile_stack *nodes = tree->nodes.items;
    size_t ranks = 0;
    for (size_t i = 0; i < tree->nodes.count; i++)
        ranks = RS_MAX(ranks, (size_t)rank_of_key[nodes[i].frame] + 1);
    uint32_t *next = rs_array_new(ranks + 1, sizeof *next);
    uint32_t *sorted = next ? rs_array_new(tree->nodes.count, sizeof *sorted) : NULL;
    if (sorted) {
        for (size_t i = 0; i < tree->nodes.count; i++)
            next[rank_of_key[nodes[i].frame] + 1]++;
        for (size_t rank = 0; rank < ranks; rank++)
            next[rank + 1] += next[rank];
        for (size_t i = 0; i < tree->nodes.count; i++)
            sorted[next[rank_of_key[nodes[i].frame]]++] = (uint32_t)i;
    }
    free(next);
    return sorted;
}

static void move_nodes(struct rs_key_tree *tree, const uint32_t *places)
{
    struct rs_key_node *nodes = tree->nodes.items;
    size_t count = tree->nodes.count = tree->unordered.nodes.count;
    for (size_t i = 0; i < count; i++) {
        struct rs_profile_stack node = tree->unordered.nodes.items[i];
        uint32_t parent = node.parent == RS_NONE ? RS_NONE : places[node.parent];
        uint32_t depth = parent == RS_NONE ? 0 : nodes[parent].depth + 1;
        nodes[places[i]] = (struct rs_key_node){parent, node.frame, depth, places[i] + 1};
        tree->depth = RS_MAX(tree->depth, depth + 1);
    }
    for (size_t i = count; i--;)
        if (nodes[i].parent != RS_NONE)
            nodes[nodes[i].parent].end = RS_MAX(nodes[nodes[i].parent].end, nodes[i].end);
    for (size_t i = 0; i < tree->row_nodes.count; i++)
        if (tree->row_nodes.items[i] != RS_NONE)
            tree->row_nodes.items[i] = places[tree->row_nodes.items[i]];
}

bool rs_key_tree_order(struct rs_key_tree *tree, const uint32_t *rank_of_key)
{
    rs_index_free(&tree->unordered.index);
    uint32_t *sorted = rank_of_key ? sort_by_rank(&tree->unordered, rank_of_key) : NULL;
    uint32_t *places = sorted || !rank_of_key ? rs_stack_tree_places(&tree->unordered, sorted) : NULL;
    free(sorted);
    bool ok = places && rs_vector_reserve(&tree->nodes, tree->unordered.nodes.count);
    if (ok)
        move_nodes(tree, places);
    free(places);
    rs_stack_tree_free(&tree->unordered);
    return ok;
}

void rs_key_tree_free(struct rs_key_tree *tree)
{
    rs_stack_tree_free(&tree->unordered);
    rs_vector_free(&tree->nodes);
    rs_vector_free(&tree->row_nodes);
}
