/* SPDX-License-Identifier: MIT */
/*
 * A tree grows from its root: the rows that pass through a node are dealt out to its children by their next frame. Most
 * go on to one child, so those are only counted, and that child weighs what the others leave.
 */
#include "output/common/call_tree.h"

#include "output/common/classes.h"
#include "output/common/folded_tree.h"
#include "output/common/tidy.h"

/* A row on its way along its path. */
struct traveller {
    size_t start; /* in `frames` */
    uint32_t length, row;
};

/* The travellers of a node that has yet to get its children. */
struct party {
    uint32_t node, depth, first, count;
};

struct branch {
    struct rs_weight weight;
    uint32_t class, frame, count;
    bool is_in_place; /* its travellers are at the front of the party already */
};

struct path {
    size_t start;
    uint32_t length;
    uint32_t own_code; /* of the machine function that its samples fell in */
};

struct rs_tree_builder {
    uint32_t *class_of_frame; /* RS_NONE for one that is hidden */
    bool has_built;
    uint32_t *slot_of_class; /* scratch; a stale value is harmless, as the class found there is checked */
    struct path *path_of_row;
    RS_VECTOR(uint32_t) frames;  /* the paths, each outermost first */
    RS_VECTOR(uint32_t) classes; /* of those frames */
    ptrdiff_t direction;         /* in which travellers go through them */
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
        rs_vector_free(&builder->classes);
        rs_vector_free(&builder->travellers);
        rs_vector_free(&builder->dealt);
        rs_vector_free(&builder->parties);
        rs_vector_free(&builder->branches);
    }
    free(builder);
    rs_vector_free(&tree->nodes);
    free(tree);
}

/* Laid out on first use, and kept for the trees of other entries. Its `start` is 0 when memory ran out. */
static struct path path_of(struct rs_call_tree *tree, uint32_t row)
{
    struct rs_tree_builder *builder = tree->builder;
    if (builder->path_of_row[row].start)
        return builder->path_of_row[row];
    const struct rs_profile_stack *stacks = tree->breakdown->profile->stacks.items;
    uint32_t leaf = tree->breakdown->profile->rows.items[row].stack, length = 0;
    for (uint32_t stack = leaf; stack != RS_NONE; stack = stacks[stack].parent)
        length += builder->class_of_frame[stacks[stack].frame] != RS_NONE;
    if (!rs_vector_reserve(&builder->frames, length + 1) || !rs_vector_reserve(&builder->classes, length + 1))
        return (struct path){0};
    builder->frames.count = builder->classes.count = RS_MAX(builder->frames.count, 1);
    uint32_t *frames = builder->frames.items + builder->frames.count;
    for (uint32_t stack = leaf, at = length; at > 0; stack = stacks[stack].parent)
        if (builder->class_of_frame[stacks[stack].frame] != RS_NONE)
            frames[--at] = stacks[stack].frame;
    uint32_t own = stacks[rs_stack_outside_inlines(tree->breakdown->profile, leaf)].frame;
    builder->path_of_row[row] = (struct path){builder->frames.count, length, tree->breakdown->code_of_frame[own]};
    builder->frames.count += length;
    for (uint32_t i = 0; i < length; i++)
        builder->classes.items[builder->classes.count++] = builder->class_of_frame[frames[i]];
    return builder->path_of_row[row];
}

/* The key that gives its frame to an entry that has none of its own, or RS_KEY_COUNT. */
static enum rs_sort_key choosing_key(const struct rs_sort_keys *keys)
{
    for (size_t i = rs_sort_keys_have_code(keys) ? 0 : keys->count; i--;)
        if (rs_sort_key_chooses_frame(keys->items[i]))
            return keys->items[i];
    return RS_KEY_COUNT;
}

static struct traveller set_out_from(const struct rs_call_tree *tree, uint32_t row, struct path path, uint32_t frame,
                                     enum rs_tree_kind kind)
{
    const uint32_t *frames = tree->builder->frames.items + path.start;
    uint32_t end = path.length;
    while (end && frames[end - 1] != frame)
        end--;
    if (kind == RS_TREE_CALLERS)
        return (struct traveller){path.start + (end ? end : path.length) - 1, end ? end : path.length, row};
    uint32_t first = end - (end > 0);
    return (struct traveller){path.start + first, path.length - first, row};
}

static struct traveller set_out(const struct rs_call_tree *tree, uint32_t row, struct path path,
                                const struct rs_entry *entry, enum rs_tree_kind kind)
{
    const uint32_t *code_of = tree->breakdown->code_of_frame, *frames = tree->builder->frames.items + path.start;
    uint32_t code = entry ? code_of[entry->frame] : 0, first = 0, end = path.length;
    if (kind == RS_TREE_CALLERS) {
        while (entry && end > 1 && code_of[frames[end - 1]] != code)
            end--;
        return (struct traveller){path.start + end - 1, end, row};
    }
    bool whole = !entry || (kind == RS_TREE_PATHS && path.own_code == code);
    while (!whole && first < end && code_of[frames[first]] != code)
        first++;
    return (struct traveller){path.start + first, end - first, row};
}

static void add_row(struct rs_weight *weight, const struct rs_profile *profile, uint32_t row)
{
    rs_weight_add(weight, &profile->rows.items[row], profile->contexts.items[profile->rows.items[row].context].state);
}

static size_t step_of(const struct rs_tree_builder *builder, struct traveller traveller, uint32_t depth)
{
    return traveller.start + (size_t)(builder->direction * (ptrdiff_t)depth);
}

static uint32_t class_at(const struct rs_tree_builder *builder, struct traveller traveller, uint32_t depth)
{
    return depth < traveller.length ? builder->classes.items[step_of(builder, traveller, depth)] : RS_NONE;
}

/* Moves those that go on to `class` to the front of the party, and gives their count. */
static uint32_t gather_followers(struct rs_tree_builder *builder, struct party party, uint32_t class)
{
    struct traveller *travellers = builder->travellers.items + party.first;
    uint32_t count = class == RS_NONE ? 0 : party.count;
    for (uint32_t i = 0; i < count;) {
        if (RS_LIKELY(class_at(builder, travellers[i], party.depth) == class)) {
            i++;
            continue;
        }
        struct traveller other = travellers[i];
        travellers[i] = travellers[--count];
        travellers[count] = other;
    }
    return count;
}

/* The party's first `followers` go the same way, and make the first branch. */
static bool find_branches(struct rs_call_tree *tree, struct party party, uint32_t followers)
{
    struct rs_tree_builder *builder = tree->builder;
    const struct rs_profile *profile = tree->breakdown->profile;
    const struct traveller *travellers = builder->travellers.items + party.first;
    struct rs_tree_node *node = &tree->nodes.items[party.node];
    struct rs_weight ended = {0};
    builder->branches.count = 0;
    if (followers) {
        size_t step = step_of(builder, travellers[0], party.depth);
        struct branch branch = {node->weight, builder->classes.items[step], builder->frames.items[step], followers,
                                true};
        if (!rs_vector_push(&builder->branches, branch))
            return false;
    }
    for (uint32_t i = followers; i < party.count; i++) {
        uint32_t class = class_at(builder, travellers[i], party.depth);
        if (class == RS_NONE) {
            add_row(&ended, profile, travellers[i].row);
            continue;
        }
        uint32_t *slot = &builder->slot_of_class[class];
        if (*slot >= builder->branches.count || builder->branches.items[*slot].class != class) {
            uint32_t frame = builder->frames.items[step_of(builder, travellers[i], party.depth)];
            *slot = (uint32_t)builder->branches.count;
            if (!rs_vector_push(&builder->branches, (struct branch){.class = class, .frame = frame}))
                return false;
        }
        add_row(&builder->branches.items[*slot].weight, profile, travellers[i].row);
        builder->branches.items[*slot].count++;
    }
    node->own_samples = ended.samples;
    node->own_period = ended.period;
    for (size_t i = 0; followers && i < builder->branches.count; i++)
        rs_weight_subtract(&builder->branches.items[0].weight, i ? &builder->branches.items[i].weight : &ended);
    return true;
}

/* Branches that will not be shown are dropped before the sort. Leaves RS_NONE in their classes' slots. */
static void drop_light_branches(struct rs_call_tree *tree)
{
    struct rs_tree_builder *builder = tree->builder;
    size_t kept = 0;
    for (size_t i = 0; i < builder->branches.count; i++) {
        if (builder->branches.items[i].weight.period < tree->least_period)
            builder->slot_of_class[builder->branches.items[i].class] = RS_NONE;
        else
            builder->branches.items[kept++] = builder->branches.items[i];
    }
    builder->branches.count = kept;
}

static int heaviest_first(const void *left, const void *right)
{
    const struct branch *a = left, *b = right;
    return a->weight.period != b->weight.period ? RS_COMPARE(b->weight.period, a->weight.period)
                                                : RS_COMPARE(a->class, b->class);
}

/* Leaves in each class's slot where its first traveller goes. */
static bool add_children(struct rs_call_tree *tree, struct party party, uint32_t followers)
{
    struct rs_tree_builder *builder = tree->builder;
    drop_light_branches(tree);
    rs_vector_sort(&builder->branches, heaviest_first);
    for (uint32_t i = 0, next = party.first + followers; i < builder->branches.count; i++) {
        const struct branch *branch = &builder->branches.items[i];
        uint32_t child = (uint32_t)tree->nodes.count, first = branch->is_in_place ? party.first : next;
        struct rs_tree_node node = {branch->weight, 0, 0, branch->frame, party.node, RS_NONE, RS_NONE};
        if (!rs_vector_push(&tree->nodes, node) ||
            !rs_vector_push(&builder->parties, (struct party){child, party.depth + 1, first, branch->count}))
            return false;
        *(i ? &tree->nodes.items[child - 1].next_sibling : &tree->nodes.items[party.node].first_child) = child;
        builder->slot_of_class[branch->class] = first;
        next += branch->is_in_place ? 0 : branch->count;
    }
    return true;
}

static void deal(struct rs_tree_builder *builder, struct party party, uint32_t followers)
{
    struct traveller *travellers = builder->travellers.items;
    size_t first = party.first + followers, count = 0;
    for (size_t i = first; i < party.first + party.count; i++) {
        uint32_t class = class_at(builder, travellers[i], party.depth);
        if (class == RS_NONE || builder->slot_of_class[class] == RS_NONE)
            continue;
        builder->dealt.items[builder->slot_of_class[class]++] = travellers[i];
        count++;
    }
    memcpy(travellers + first, builder->dealt.items + first, count * sizeof *travellers);
}

static bool grow_node(struct rs_call_tree *tree, struct party party)
{
    struct rs_tree_builder *builder = tree->builder;
    /* Any one traveller most likely goes the way of most. */
    uint32_t guess = party.count
                         ? class_at(builder, builder->travellers.items[party.first + party.count / 2], party.depth)
                         : RS_NONE;
    uint32_t followers = gather_followers(builder, party, guess);
    if (!find_branches(tree, party, followers) || !add_children(tree, party, followers))
        return false;
    deal(builder, party, followers);
    return true;
}

static bool plant_root(struct rs_call_tree *tree, const struct rs_entry *entry, enum rs_tree_kind kind)
{
    struct rs_tree_builder *builder = tree->builder;
    size_t count = tree->breakdown->row_count;
    const uint32_t *rows = entry ? rs_breakdown_rows_of(tree->breakdown, entry, &count) : tree->breakdown->rows;
    struct rs_tree_node root = {.frame = RS_NONE, .parent = RS_NONE, .first_child = RS_NONE, .next_sibling = RS_NONE};
    if (!rows || !rs_vector_reserve(&builder->travellers, count + 1) || !rs_vector_reserve(&builder->dealt, count + 1))
        return false;
    enum rs_sort_key key = entry && kind != RS_TREE_PATHS ? choosing_key(&tree->breakdown->options.keys) : RS_KEY_COUNT;
    for (size_t i = 0; i < count; i++) {
        struct path path = path_of(tree, rows[i]);
        if (!path.start)
            return false;
        builder->travellers.items[i] =
            key == RS_KEY_COUNT
                ? set_out(tree, rows[i], path, entry, kind)
                : set_out_from(tree, rows[i], path, rs_chosen_frame(tree->breakdown, key, rows[i]), kind);
        add_row(&root.weight, tree->breakdown->profile, rows[i]);
    }
    return rs_vector_push(&tree->nodes, root) &&
           rs_vector_push(&builder->parties, (struct party){.count = (uint32_t)count});
}

static void hide_boilerplate(struct rs_call_tree *tree)
{
    const struct rs_profile *profile = tree->breakdown->profile;
    for (size_t i = 0; i < profile->frames.count; i++)
        if (rs_is_kernel_boilerplate(&profile->functions.items[profile->frames.items[i].function]))
            tree->builder->class_of_frame[i] = RS_NONE;
}

int rs_call_tree_build(struct rs_call_tree *tree, const struct rs_entry *entry, enum rs_tree_kind kind,
                       struct rs_error *error)
{
    struct rs_tree_builder *builder = tree->builder;
    tree->nodes.count = builder->parties.count = 0;
    if (tree->hides_boilerplate && !builder->has_built)
        hide_boilerplate(tree);
    builder->has_built = true;
    if (tree->folds_recursion)
        return rs_folded_tree_build(tree, builder->class_of_frame) ? 0 : rs_fail_memory(error);
    if (!plant_root(tree, entry, kind))
        return rs_fail_memory(error);
    builder->direction = kind == RS_TREE_CALLERS ? -1 : 1;
    while (builder->parties.count)
        if (!grow_node(tree, builder->parties.items[--builder->parties.count]))
            return rs_fail_memory(error);
    return 0;
}
