/* SPDX-License-Identifier: MIT */
/* A tree grows from its root: the rows that pass through a node are dealt out to its children by their next frame. */
#include "output/common/call_tree.h"

#include "output/common/classes.h"

/* A row on its way along its path. */
struct traveller {
    size_t next; /* in `frames` */
    uint32_t left, row;
};

/* The travellers of a node that has yet to get its children. */
struct party {
    uint32_t node, first, count;
};

struct branch {
    struct rs_weight weight;
    uint32_t class, frame, count;
};

struct path {
    size_t start;
    uint32_t length;
};

struct rs_tree_builder {
    uint32_t *class_of_frame;
    uint32_t *slot_of_class; /* scratch; a stale value is harmless, as the class found there is checked */
    struct path *path_of_row;
    RS_VECTOR(uint32_t) frames; /* the paths, each outermost first */
    RS_VECTOR(struct traveller) travellers, dealt;
    RS_VECTOR(struct party) parties;
    RS_VECTOR(struct branch) branches;
};

struct rs_call_tree *rs_call_tree_new(struct rs_breakdown *breakdown, enum rs_sort_key key, struct rs_error *error)
{
    struct rs_call_tree *tree = calloc(1, sizeof *tree);
    struct rs_tree_builder *builder = tree ? tree->builder = calloc(1, sizeof *builder) : NULL;
    if (builder) {
        uint32_t count = 0;
        tree->breakdown = breakdown;
        builder->class_of_frame = rs_classify_frames(breakdown->profile, &(struct rs_sort_keys){{key}, 1}, &count);
        builder->slot_of_class = calloc((size_t)count + 1, sizeof *builder->slot_of_class);
        builder->path_of_row = calloc(breakdown->profile->rows.count + 1, sizeof *builder->path_of_row);
        if (builder->class_of_frame && builder->slot_of_class && builder->path_of_row)
            return tree;
    }
    rs_call_tree_free(tree);
    (void)rs_fail_memory(error);
    return NULL;
}

void rs_call_tree_free(struct rs_call_tree *tree)
{
    if (!tree)
        return;
    struct rs_tree_builder *builder = tree->builder;
    if (builder) {
        free(builder->class_of_frame);
        free(builder->slot_of_class);
        free(builder->path_of_row);
        rs_vector_free(&builder->frames);
        rs_vector_free(&builder->travellers);
        rs_vector_free(&builder->dealt);
        rs_vector_free(&builder->parties);
        rs_vector_free(&builder->branches);
    }
    free(builder);
    rs_vector_free(&tree->nodes);
    free(tree);
}

static uint32_t fold_recursion(struct rs_tree_builder *builder, uint32_t *frames, uint32_t length)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < length; i++) {
        uint32_t class = builder->class_of_frame[frames[i]], *position = &builder->slot_of_class[class];
        if (*position >= kept || builder->class_of_frame[frames[*position]] != class)
            *position = kept;
        frames[*position] = frames[i];
        kept = *position + 1;
    }
    return kept;
}

/* Laid out on first use, and kept for the trees of other entries. Its length is 0 when memory ran out. */
static struct path path_of(struct rs_call_tree *tree, uint32_t row)
{
    struct rs_tree_builder *builder = tree->builder;
    if (builder->path_of_row[row].length)
        return builder->path_of_row[row];
    const struct rs_profile_stack *stacks = tree->breakdown->profile->stacks.items;
    uint32_t leaf = tree->breakdown->profile->rows.items[row].stack, length = 0;
    for (uint32_t stack = leaf; stack != RS_NONE; stack = stacks[stack].parent)
        length++;
    if (!rs_vector_reserve(&builder->frames, length))
        return (struct path){0};
    uint32_t *frames = builder->frames.items + builder->frames.count;
    for (uint32_t stack = leaf, at = length; at > 0; stack = stacks[stack].parent)
        frames[--at] = stacks[stack].frame;
    if (tree->folds_recursion)
        length = fold_recursion(builder, frames, length);
    builder->path_of_row[row] = (struct path){builder->frames.count, length};
    builder->frames.count += length;
    return builder->path_of_row[row];
}

static struct traveller set_out(const struct rs_call_tree *tree, uint32_t row, struct path path,
                                const struct rs_entry *entry, enum rs_tree_kind kind)
{
    const struct rs_profile *profile = tree->breakdown->profile;
    const uint32_t *code_of = tree->breakdown->code_of_frame, *frames = tree->builder->frames.items + path.start;
    uint32_t code = entry ? code_of[entry->frame] : 0, first = 0, end = path.length;
    if (kind == RS_TREE_CALLERS) {
        while (entry && end > 1 && code_of[frames[end - 1]] != code)
            end--;
        return (struct traveller){path.start + end - 1, end, row};
    }
    uint32_t own = profile->stacks.items[rs_stack_outside_inlines(profile, profile->rows.items[row].stack)].frame;
    bool whole = !entry || (kind == RS_TREE_PATHS && code_of[own] == code);
    while (!whole && first < end && code_of[frames[first]] != code)
        first++;
    return (struct traveller){path.start + first, end - first, row};
}

static void add_row(struct rs_weight *weight, const struct rs_profile *profile, uint32_t row)
{
    rs_weight_add(weight, &profile->rows.items[row], profile->contexts.items[profile->rows.items[row].context].state);
}

static bool find_branches(struct rs_call_tree *tree, struct party party)
{
    struct rs_tree_builder *builder = tree->builder;
    const struct rs_profile *profile = tree->breakdown->profile;
    const struct traveller *first = builder->travellers.items + party.first;
    builder->branches.count = 0;
    for (const struct traveller *traveller = first; traveller < first + party.count; traveller++) {
        if (!traveller->left) {
            tree->nodes.items[party.node].own_samples += profile->rows.items[traveller->row].samples;
            tree->nodes.items[party.node].own_period += profile->rows.items[traveller->row].period;
            continue;
        }
        uint32_t frame = builder->frames.items[traveller->next], class = builder->class_of_frame[frame];
        uint32_t *slot = &builder->slot_of_class[class];
        if (*slot >= builder->branches.count || builder->branches.items[*slot].class != class) {
            *slot = (uint32_t)builder->branches.count;
            if (!rs_vector_push(&builder->branches, (struct branch){.class = class, .frame = frame}))
                return false;
        }
        add_row(&builder->branches.items[*slot].weight, profile, traveller->row);
        builder->branches.items[*slot].count++;
    }
    return true;
}

static int heaviest_first(const void *left, const void *right)
{
    const struct branch *a = left, *b = right;
    return a->weight.period != b->weight.period ? RS_COMPARE(b->weight.period, a->weight.period)
                                                : RS_COMPARE(a->class, b->class);
}

/* Leaves in each class's slot where its first traveller goes, or RS_NONE if its branch is too light. */
static bool add_children(struct rs_call_tree *tree, struct party party)
{
    struct rs_tree_builder *builder = tree->builder;
    rs_vector_sort(&builder->branches, heaviest_first);
    for (uint32_t i = 0, first = party.first; i < builder->branches.count; i++) {
        const struct branch *branch = &builder->branches.items[i];
        builder->slot_of_class[branch->class] = branch->weight.period < tree->least_period ? RS_NONE : first;
        if (branch->weight.period < tree->least_period)
            continue;
        uint32_t child = (uint32_t)tree->nodes.count;
        struct rs_tree_node node = {branch->weight, 0, 0, branch->frame, party.node, RS_NONE, RS_NONE};
        if (!rs_vector_push(&tree->nodes, node) ||
            !rs_vector_push(&builder->parties, (struct party){child, first, branch->count}))
            return false;
        *(i ? &tree->nodes.items[child - 1].next_sibling : &tree->nodes.items[party.node].first_child) = child;
        first += branch->count;
    }
    return true;
}

static void deal(struct rs_tree_builder *builder, struct party party, bool outwards)
{
    struct traveller *travellers = builder->travellers.items;
    size_t count = 0;
    for (size_t i = party.first; i < party.first + party.count; i++) {
        struct traveller traveller = travellers[i];
        if (!traveller.left)
            continue;
        uint32_t *slot = &builder->slot_of_class[builder->class_of_frame[builder->frames.items[traveller.next]]];
        if (*slot == RS_NONE)
            continue;
        traveller.next = outwards ? traveller.next - 1 : traveller.next + 1;
        traveller.left--;
        builder->dealt.items[(*slot)++] = traveller;
        count++;
    }
    memcpy(travellers + party.first, builder->dealt.items + party.first, count * sizeof *travellers);
}

static bool plant_root(struct rs_call_tree *tree, const struct rs_entry *entry, enum rs_tree_kind kind)
{
    struct rs_tree_builder *builder = tree->builder;
    size_t count = tree->breakdown->row_count;
    const uint32_t *rows = entry ? rs_breakdown_rows_of(tree->breakdown, entry, &count) : tree->breakdown->rows;
    struct rs_tree_node root = {.frame = RS_NONE, .parent = RS_NONE, .first_child = RS_NONE, .next_sibling = RS_NONE};
    if (!rows || !rs_vector_reserve(&builder->travellers, count + 1) || !rs_vector_reserve(&builder->dealt, count + 1))
        return false;
    for (size_t i = 0; i < count; i++) {
        struct path path = path_of(tree, rows[i]);
        if (!path.length)
            return false;
        builder->travellers.items[i] = set_out(tree, rows[i], path, entry, kind);
        add_row(&root.weight, tree->breakdown->profile, rows[i]);
    }
    return rs_vector_push(&tree->nodes, root) &&
           rs_vector_push(&builder->parties, (struct party){0, 0, (uint32_t)count});
}

int rs_call_tree_build(struct rs_call_tree *tree, const struct rs_entry *entry, enum rs_tree_kind kind,
                       struct rs_error *error)
{
    struct rs_tree_builder *builder = tree->builder;
    tree->nodes.count = builder->parties.count = 0;
    if (!plant_root(tree, entry, kind))
        return rs_fail_memory(error);
    while (builder->parties.count) {
        struct party party = builder->parties.items[--builder->parties.count];
        if (!find_branches(tree, party) || !add_children(tree, party))
            return rs_fail_memory(error);
        deal(builder, party, kind == RS_TREE_CALLERS);
    }
    return 0;
}
