/* SPDX-License-Identifier: MIT */
#include "output/common/call_tree.h"

#include "base/hash.h"
#include "output/common/classes.h"

struct rs_call_tree *rs_call_tree_new(struct rs_breakdown *breakdown, enum rs_sort_key key, struct rs_error *error)
{
    struct rs_call_tree *tree = calloc(1, sizeof *tree);
    uint32_t class_count = 0;
    if (tree) {
        tree->class_of_frame = rs_classify_frames(breakdown->profile, &(struct rs_sort_keys){{key}, 1}, &class_count);
        tree->position_of_class = calloc((size_t)class_count + 1, sizeof *tree->position_of_class);
    }
    if (!tree || !tree->class_of_frame || !tree->position_of_class) {
        rs_call_tree_free(tree);
        (void)rs_fail_memory(error);
        return NULL;
    }
    tree->breakdown = breakdown;
    return tree;
}

void rs_call_tree_free(struct rs_call_tree *tree)
{
    if (!tree)
        return;
    rs_vector_free(&tree->nodes);
    rs_vector_free(&tree->path);
    rs_index_free(&tree->index);
    free(tree->class_of_frame);
    free(tree->position_of_class);
    free(tree);
}

static bool add_node(struct rs_call_tree *tree, uint32_t parent, uint32_t frame)
{
    struct rs_tree_node node = {.frame = frame, .parent = parent, .first_child = RS_NONE, .next_sibling = RS_NONE};
    return rs_vector_push(&tree->nodes, node);
}

static uint32_t find_child(struct rs_call_tree *tree, uint32_t parent, uint32_t frame)
{
    uint32_t class = tree->class_of_frame[frame];
    uint64_t hash = rs_hash_pair(parent, class);
    struct rs_probe probe = rs_index_probe(&tree->index, hash);
    for (uint32_t id; (id = rs_index_next(&tree->index, &probe)) != RS_NONE;)
        if (tree->nodes.items[id].parent == parent && tree->class_of_frame[tree->nodes.items[id].frame] == class)
            return id;
    size_t id = tree->nodes.count;
    return add_node(tree, parent, frame) && rs_index_add(&tree->index, hash, id) ? (uint32_t)id : RS_NONE;
}

/* Leaves the row's frames in `path`, innermost first, and narrows [*first, *end) to those that the tree shows. */
static bool select_frames(struct rs_call_tree *tree, uint32_t leaf, const struct rs_entry *entry,
                          enum rs_tree_kind kind, size_t *first, size_t *end)
{
    const struct rs_profile *profile = tree->breakdown->profile;
    tree->path.count = 0;
    for (uint32_t stack = leaf; stack != RS_NONE; stack = profile->stacks.items[stack].parent)
        if (!rs_vector_push(&tree->path, profile->stacks.items[stack].frame))
            return false;
    *first = 0;
    *end = tree->path.count;
    if (!entry)
        return true;

    const uint32_t *code_of = tree->breakdown->code_of_frame;
    uint32_t code = code_of[entry->frame];
    bool is_self = code_of[profile->stacks.items[rs_stack_outside_inlines(profile, leaf)].frame] == code;
    while (kind == RS_TREE_CALLERS && *first < *end && code_of[tree->path.items[*first]] != code)
        ++*first;
    while ((kind == RS_TREE_CALLEES || (kind == RS_TREE_PATHS && !is_self)) && *end > 0 &&
           code_of[tree->path.items[*end - 1]] != code)
        --*end;
    return true;
}

static void reverse(uint32_t *frames, size_t count)
{
    for (size_t i = 0; i < count / 2; i++) {
        uint32_t frame = frames[i];
        frames[i] = frames[count - 1 - i];
        frames[count - 1 - i] = frame;
    }
}

/* A stale position is harmless: it is believed only if that class is really there. */
static size_t fold_recursion(struct rs_call_tree *tree, uint32_t *frames, size_t count)
{
    uint32_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t class = tree->class_of_frame[frames[i]], *position = &tree->position_of_class[class];
        if (*position >= kept || tree->class_of_frame[frames[*position]] != class)
            *position = kept;
        frames[*position] = frames[i];
        kept = *position + 1;
    }
    return kept;
}

static bool add_row(struct rs_call_tree *tree, const struct rs_profile_row *row, const struct rs_entry *entry,
                    enum rs_tree_kind kind)
{
    size_t first, end;
    if (!select_frames(tree, row->stack, entry, kind, &first, &end))
        return false;
    uint32_t node = 0, *frames = tree->path.items + first;
    size_t count = end - first;
    if (kind != RS_TREE_CALLERS)
        reverse(frames, count);
    if (tree->folds_recursion)
        count = fold_recursion(tree, frames, count);
    for (size_t i = 0; i < count; i++) {
        node = find_child(tree, node, frames[i]);
        if (node == RS_NONE)
            return false;
    }
    struct rs_tree_node *last = &tree->nodes.items[node];
    rs_weight_add(&last->weight, row, tree->breakdown->profile->contexts.items[row->context].state);
    last->own_samples += row->samples;
    last->own_period += row->period;
    return true;
}

static void sum_upwards(struct rs_call_tree *tree)
{
    for (size_t i = tree->nodes.count; --i > 0;) {
        const struct rs_weight *from = &tree->nodes.items[i].weight;
        struct rs_weight *to = &tree->nodes.items[tree->nodes.items[i].parent].weight;
        to->samples += from->samples;
        to->period += from->period;
        for (size_t state = 0; state < RS_STATE_COUNT; state++)
            to->by_state[state] += from->by_state[state];
    }
}

static int lightest_first(const void *left, const void *right, void *context)
{
    const struct rs_tree_node *nodes = context;
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    int weight = RS_COMPARE(nodes[a].weight.period, nodes[b].weight.period);
    return weight ? weight : RS_COMPARE(b, a);
}

static bool link_children(struct rs_call_tree *tree)
{
    struct rs_tree_node *nodes = tree->nodes.items;
    size_t count = tree->nodes.count - 1;
    tree->path.count = 0;
    if (!rs_vector_reserve(&tree->path, count + 1))
        return false;
    uint32_t *order = tree->path.items;
    for (size_t i = 0; i < count; i++)
        order[i] = (uint32_t)i + 1;
    qsort_r(order, count, sizeof *order, lightest_first, nodes);
    for (size_t i = 0; i < count; i++) {
        struct rs_tree_node *parent = &nodes[nodes[order[i]].parent];
        nodes[order[i]].next_sibling = parent->first_child;
        parent->first_child = order[i];
    }
    return true;
}

int rs_call_tree_build(struct rs_call_tree *tree, const struct rs_entry *entry, enum rs_tree_kind kind,
                       struct rs_error *error)
{
    size_t count = tree->breakdown->row_count;
    const uint32_t *rows = entry ? rs_breakdown_rows_of(tree->breakdown, entry, &count) : tree->breakdown->rows;
    tree->nodes.count = 0;
    rs_index_free(&tree->index);
    bool ok = rows && add_node(tree, RS_NONE, RS_NONE);
    for (size_t i = 0; ok && i < count; i++)
        ok = add_row(tree, &tree->breakdown->profile->rows.items[rows[i]], entry, kind);
    if (ok)
        sum_upwards(tree);
    return ok && link_children(tree) ? 0 : rs_fail_memory(error);
}
