/* SPDX-License-Identifier: MIT */
#include "profile/stack_tree.h"

enum {
    AHEAD = 32
};

uint32_t *rs_stack_tree_places(const struct rs_stack_tree *tree, const uint32_t *sequence)
{
    const struct rs_profile_stack *nodes = tree->nodes.items;
    size_t count = tree->nodes.count;
    /* These two hold a node's descendants, and the places that its children have taken, at the node's index plus one.
     */
    uint32_t *places = rs_array_new(count + 1, sizeof *places), *taken = rs_array_new(count + 1, sizeof *taken);
    if (!places || !taken) {
        free(places);
        free(taken);
        return NULL;
    }
    for (size_t i = count; i--;) {
        rs_prefetch(&places[nodes[i < AHEAD ? 0 : i - AHEAD].parent + 1]);
        places[nodes[i].parent + 1] += places[i + 1] + 1;
    }
    for (size_t i = 0; i < count; i++) {
        size_t node = sequence ? sequence[i] : i;
        if (!sequence && i + AHEAD < count)
            rs_prefetch(&taken[nodes[i + AHEAD].parent + 1]);
        uint32_t size = places[node + 1] + 1;
        places[node + 1] = taken[nodes[node].parent + 1];
        taken[nodes[node].parent + 1] += size;
    }
    for (size_t i = 0; i < count; i++) {
        if (i + AHEAD < count && nodes[i + AHEAD].parent != RS_NONE)
            rs_prefetch(&places[nodes[i + AHEAD].parent]);
        places[i] = places[i + 1] + (nodes[i].parent == RS_NONE ? 0 : places[nodes[i].parent] + 1);
    }
    free(taken);
    return places;
}

void rs_stack_tree_free(struct rs_stack_tree *tree)
{
    rs_vector_free(&tree->nodes);
    rs_index_free(&tree->index);
}
