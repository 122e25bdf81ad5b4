/* SPDX-License-Identifier: MIT */
/* Each stack is folded once, from its caller's place. Only the few nodes that are heavy enough get whole weights. */
#include "output/common/folded_tree.h"

#include "profile/stack_tree.h"

struct folding {
    struct rs_call_tree *tree;
    struct rs_stack_tree paths; /* whose frames are classes; 0 is the root */
    uint32_t *path_of_stack;
    uint32_t *frame_of_class;
    uint64_t *marks; /* by path: first its period, and then the nearest node of the tree, with a bit for its own */
};

static bool fold_stacks(struct folding *folding, const uint32_t *class_of_frame)
{
    const struct rs_profile *profile = folding->tree->breakdown->profile;
    /* By path: a bit for each class on it, modulo 64, which spares most calls the search for recursion. */
    uint64_t *classes = folding->marks;
    if (!rs_vector_reserve(&folding->paths.nodes, profile->stacks.count + 1))
        return false;
    const struct rs_profile_stack *paths = folding->paths.nodes.items;
    folding->paths.nodes.items[folding->paths.nodes.count++] = (struct rs_profile_stack){RS_NONE, RS_NONE};
    for (size_t i = 0; i < profile->stacks.count; i++) {
        struct rs_profile_stack stack = profile->stacks.items[i];
        uint32_t class = class_of_frame[stack.frame];
        uint32_t caller = stack.parent == RS_NONE ? 0 : folding->path_of_stack[stack.parent];
        if (RS_UNLIKELY(class == RS_NONE)) {
            folding->path_of_stack[i] = caller;
            continue;
        }
        uint64_t bit = UINT64_C(1) << class % 64;
        uint32_t path = caller;
        while (classes[path] & bit && paths[path].frame != class)
            path = paths[path].parent;
        if (paths[path].frame != class) {
            if ((path = rs_stack_tree_child(&folding->paths, caller, class)) == RS_NONE)
                return false;
            classes[path] = classes[caller] | bit;
        }
        folding->path_of_stack[i] = path;
        folding->frame_of_class[class] = stack.frame;
    }
    memset(classes, 0, folding->paths.nodes.count * sizeof *classes);
    return true;
}

static bool keep_heavy_paths(struct folding *folding)
{
    struct rs_call_tree *tree = folding->tree;
    const struct rs_breakdown *breakdown = tree->breakdown;
    const struct rs_profile_stack *paths = folding->paths.nodes.items;
    uint64_t *marks = folding->marks;
    for (size_t i = 0; i < breakdown->row_count; i++) {
        const struct rs_profile_row *row = &breakdown->profile->rows.items[breakdown->rows[i]];
        marks[folding->path_of_stack[row->stack]] += row->period;
    }
    for (size_t i = folding->paths.nodes.count; --i;)
        marks[paths[i].parent] += marks[i];
    for (size_t i = 0; i < folding->paths.nodes.count; i++) {
        if (i && marks[i] < RS_MAX(tree->least_period, 1)) {
            marks[i] = marks[paths[i].parent] & ~UINT64_C(1);
            continue;
        }
        struct rs_tree_node node = {.frame = i ? folding->frame_of_class[paths[i].frame] : RS_NONE,
                                    .parent = i ? (uint32_t)(marks[paths[i].parent] / 2) : RS_NONE,
                                    .first_child = RS_NONE,
                                    .next_sibling = RS_NONE};
        marks[i] = 2 * tree->nodes.count + 1;
        if (!rs_vector_push(&tree->nodes, node))
            return false;
    }
    return true;
}

static void weigh_nodes(const struct folding *folding)
{
    const struct rs_breakdown *breakdown = folding->tree->breakdown;
    struct rs_tree_node *nodes = folding->tree->nodes.items;
    for (size_t i = 0; i < breakdown->row_count; i++) {
        const struct rs_profile_row *row = &breakdown->profile->rows.items[breakdown->rows[i]];
        uint64_t mark = folding->marks[folding->path_of_stack[row->stack]];
        rs_weight_add(&nodes[mark / 2].weight, row, breakdown->profile->contexts.items[row->context].state);
        nodes[mark / 2].own_samples += mark % 2 * row->samples;
        nodes[mark / 2].own_period += mark % 2 * row->period;
    }
    for (size_t i = folding->tree->nodes.count; --i;)
        rs_weight_join(&nodes[nodes[i].parent].weight, &nodes[i].weight);
}

/* Heaviest first, and of equals the lowest class. `least_period` keeps the siblings few. */
static void link_siblings(struct rs_call_tree *tree, const uint32_t *class_of_frame)
{
    struct rs_tree_node *nodes = tree->nodes.items;
    for (uint32_t i = 1; i < tree->nodes.count; i++) {
        uint32_t *link = &nodes[nodes[i].parent].first_child;
        while (*link != RS_NONE && (nodes[*link].weight.period != nodes[i].weight.period
                                        ? nodes[*link].weight.period > nodes[i].weight.period
                                        : class_of_frame[nodes[*link].frame] < class_of_frame[nodes[i].frame]))
            link = &nodes[*link].next_sibling;
        nodes[i].next_sibling = *link;
        *link = i;
    }
}

bool rs_folded_tree_build(struct rs_call_tree *tree, const uint32_t *class_of_frame)
{
    const struct rs_profile *profile = tree->breakdown->profile;
    struct folding folding = {
        .tree = tree,
        .path_of_stack = rs_array_new(profile->stacks.count, sizeof *folding.path_of_stack),
        .frame_of_class = rs_array_new(profile->frames.count, sizeof *folding.frame_of_class),
        .marks = rs_array_new(profile->stacks.count + 1, sizeof *folding.marks),
    };
    bool ok = folding.path_of_stack && folding.frame_of_class && folding.marks &&
              fold_stacks(&folding, class_of_frame) && keep_heavy_paths(&folding);
    if (ok) {
        weigh_nodes(&folding);
        link_siblings(tree, class_of_frame);
    }
    rs_stack_tree_free(&folding.paths);
    free(folding.path_of_stack);
    free(folding.frame_of_class);
    free(folding.marks);
    return ok;
}
