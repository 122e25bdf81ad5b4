/* SPDX-License-Identifier: MIT */
#include "output/export/key_tree.h"

#include "base/hash.h"
#include "output/export/writer.h"

/* The node that one of the profile's stacks last became. Most stacks occur under one thread name only. */
struct placement {
    uint32_t root_plus_one, node;
};

struct grafting {
    struct rs_key_tree *tree;
    const struct rs_profile *profile;
    const struct rs_tree_keys *keys;
    struct placement *placements; /* by stack */
    RS_VECTOR(uint32_t) unplaced;
};

uint32_t rs_key_tree_child(struct rs_key_tree *tree, uint32_t parent, uint32_t key)
{
    /* Most nodes come straight after their parent, where they are found with no entry in the index. */
    uint32_t after = parent + 1;
    bool is_first_child = after == tree->nodes.count;
    if (!is_first_child && tree->nodes.items[after].parent == parent && tree->nodes.items[after].key == key)
        return after;
    uint64_t hash = rs_hash_u64((uint64_t)parent << 32 | key);
    struct rs_probe probe = rs_index_probe(&tree->index, hash);
    for (uint32_t id; !is_first_child && (id = rs_index_next(&tree->index, &probe)) != RS_NONE;)
        if (tree->nodes.items[id].parent == parent && tree->nodes.items[id].key == key)
            return id;

    struct rs_key_node node = {parent, key, parent == RS_NONE ? 0 : tree->nodes.items[parent].depth + 1, 0};
    if (!rs_vector_reserve(&tree->nodes, 1) ||
        (!is_first_child && !rs_index_add(&tree->index, hash, tree->nodes.count)))
        return RS_NONE;
    tree->depth = RS_MAX(tree->depth, node.depth + 1);
    tree->nodes.items[tree->nodes.count] = node;
    return (uint32_t)tree->nodes.count++;
}

static uint32_t graft_stack(struct grafting *grafting, uint32_t root, uint32_t stack)
{
    const struct rs_profile_stack *stacks = grafting->profile->stacks.items;
    for (; stack != RS_NONE && grafting->placements[stack].root_plus_one != root + 1; stack = stacks[stack].parent)
        if (!rs_vector_push(&grafting->unplaced, stack))
            return RS_NONE;

    uint32_t node = stack == RS_NONE ? root : grafting->placements[stack].node;
    while (grafting->unplaced.count && node != RS_NONE) {
        stack = grafting->unplaced.items[--grafting->unplaced.count];
        node = rs_key_tree_child(grafting->tree, node, grafting->keys->of_frame[stacks[stack].frame]);
        grafting->placements[stack] = (struct placement){root + 1, node};
    }
    return node;
}

static uint32_t graft_row(struct grafting *grafting, size_t row)
{
    const struct rs_profile *profile = grafting->profile;
    const struct rs_profile_context *context = rs_row_context(profile, row);
    uint32_t stack = profile->rows.items[row].stack;
    uint32_t node = rs_key_tree_child(grafting->tree, RS_NONE, grafting->keys->of_thread[context->thread]);
    if (node != RS_NONE)
        node = graft_stack(grafting, node, stack);
    if (node == RS_NONE || !rs_row_needs_state_frame(profile, row))
        return node;
    return rs_key_tree_child(grafting->tree, node,
                             context->state == RS_STATE_BLOCKED ? grafting->keys->blocked : grafting->keys->runnable);
}

bool rs_key_tree_add(struct rs_key_tree *tree, const struct rs_profile *profile, uint32_t event,
                     const struct rs_tree_keys *keys)
{
    struct grafting grafting = {tree, profile, keys, rs_export_array(profile->stacks.count, sizeof(struct placement))};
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
static uint32_t *sort_by_rank(const struct rs_key_tree *tree, const uint32_t *rank_of_key)
{
    const struct rs_key_node *nodes = tree->nodes.items;
    size_t ranks = 0;
    for (size_t i = 0; i < tree->nodes.count; i++)
        ranks = RS_MAX(ranks, (size_t)(rank_of_key ? rank_of_key[nodes[i].key] : nodes[i].key) + 1);
    uint32_t *next = rs_export_array(ranks + 1, sizeof *next);
    uint32_t *sorted = next ? rs_export_array(tree->nodes.count, sizeof *sorted) : NULL;
    if (sorted) {
        for (size_t i = 0; i < tree->nodes.count; i++)
            next[(rank_of_key ? rank_of_key[nodes[i].key] : nodes[i].key) + 1]++;
        for (size_t rank = 0; rank < ranks; rank++)
            next[rank + 1] += next[rank];
        for (size_t i = 0; i < tree->nodes.count; i++)
            sorted[next[rank_of_key ? rank_of_key[nodes[i].key] : nodes[i].key]++] = (uint32_t)i;
    }
    free(next);
    return sorted;
}

struct place {
    uint32_t descendants;
    uint32_t taken;    /* by the subtrees of the children placed so far */
    uint32_t position; /* first among its siblings' subtrees, and then in the whole */
};

static void find_places(const struct rs_key_tree *tree, const uint32_t *sorted, struct place *places)
{
    const struct rs_key_node *nodes = tree->nodes.items;
    for (size_t i = tree->nodes.count; i-- > 0;)
        if (nodes[i].parent != RS_NONE)
            places[nodes[i].parent].descendants += places[i].descendants + 1;

    uint32_t taken_by_roots = 0;
    for (size_t i = 0; i < tree->nodes.count; i++) {
        uint32_t parent = nodes[sorted[i]].parent;
        uint32_t *taken = parent == RS_NONE ? &taken_by_roots : &places[parent].taken;
        places[sorted[i]].position = *taken;
        *taken += places[sorted[i]].descendants + 1;
    }
    for (size_t i = 0; i < tree->nodes.count; i++)
        if (nodes[i].parent != RS_NONE)
            places[i].position += places[nodes[i].parent].position + 1;
}

bool rs_key_tree_order(struct rs_key_tree *tree, const uint32_t *rank_of_key)
{
    rs_index_free(&tree->index);
    uint32_t *sorted = sort_by_rank(tree, rank_of_key);
    struct place *places = rs_export_array(tree->nodes.count, sizeof *places);
    struct rs_key_node *ordered = rs_export_array(tree->nodes.count, sizeof *ordered);
    bool ok = sorted && places && ordered;
    if (ok) {
        find_places(tree, sorted, places);
        for (size_t i = 0; i < tree->nodes.count; i++) {
            struct rs_key_node node = tree->nodes.items[i];
            if (node.parent != RS_NONE)
                node.parent = places[node.parent].position;
            node.end = places[i].position + places[i].descendants + 1;
            ordered[places[i].position] = node;
        }
        for (size_t i = 0; i < tree->row_nodes.count; i++)
            if (tree->row_nodes.items[i] != RS_NONE)
                tree->row_nodes.items[i] = places[tree->row_nodes.items[i]].position;
        free(tree->nodes.items);
        tree->nodes.items = ordered;
        tree->nodes.capacity = tree->nodes.count;
    } else {
        free(ordered);
    }
    free(sorted);
    free(places);
    return ok;
}

void rs_key_tree_free(struct rs_key_tree *tree)
{
    rs_vector_free(&tree->nodes);
    rs_vector_free(&tree->row_nodes);
    rs_index_free(&tree->index);
}
