/* SPDX-License-Identifier: MIT */
/* A persistent AVL tree: a change copies one path, so a JIT with 100,000 mappings costs no more than log n each. */
#include "process/space.h"

#include <stdlib.h>

#include "object/object.h"

struct node {
    struct node *child[2];
    struct rs_mapping mapping;
    uint32_t references;
    uint8_t height;
    bool is_counted;
    uint16_t sweep; /* the last that it was marked for, or 0. Each sweep visits every node, so it may wrap. */
};

struct rs_space {
    struct node *root;
    uint64_t serial;
    uint32_t references;
};

static struct node *hold(struct node *node)
{
    if (node)
        node->references++;
    return node;
}

static void release(struct node *node)
{
    if (!node || --node->references)
        return;
    release(node->child[0]);
    release(node->child[1]);
    free(node);
}

static int height(const struct node *node)
{
    return node ? node->height : 0;
}

/* Takes over both references: `near` becomes the child on `side`. A failure leaves a smaller tree to be thrown away. */
static struct node *make(const struct rs_mapping *mapping, int side, struct node *near, struct node *far, bool *failed)
{
    struct node *node = malloc(sizeof *node);
    if (!node) {
        release(near);
        release(far);
        *failed = true;
        return NULL;
    }
    *node =
        (struct node){.mapping = *mapping, .references = 1, .height = (uint8_t)(RS_MAX(height(near), height(far)) + 1)};
    node->child[side] = near;
    node->child[!side] = far;
    return node;
}

// NOLINTBEGIN(clang-analyzer-unix.Malloc): the analyzer loses count of references.
/* The same, rotating when one child is two levels taller. */
static struct node *make_balanced(const struct rs_mapping *mapping, int side, struct node *near, struct node *far,
                                  bool *failed)
{
    if (height(far) > height(near) + 1)
        return make_balanced(mapping, !side, far, near, failed);
    if (!near || height(near) <= height(far) + 1)
        return make(mapping, side, near, far, failed);

    struct node *outer = near->child[side], *inner = near->child[!side], *top;
    if (!inner || height(outer) >= height(inner)) {
        top = make(&near->mapping, side, hold(outer), make(mapping, side, hold(inner), far, failed), failed);
    } else {
        struct node *new_near = make(&near->mapping, side, hold(outer), hold(inner->child[side]), failed);
        struct node *new_far = make(mapping, side, hold(inner->child[!side]), far, failed);
        top = make(&inner->mapping, side, new_near, new_far, failed);
    }
    release(near);
    return top;
}
// NOLINTEND(clang-analyzer-unix.Malloc)

static struct node *with(struct node *tree, const struct rs_mapping *mapping, bool *failed)
{
    if (!tree)
        return make(mapping, 0, NULL, NULL, failed);
    int side = mapping->start > tree->mapping.start;
    struct node *changed = with(tree->child[side], mapping, failed);
    return make_balanced(&tree->mapping, side, changed, hold(tree->child[!side]), failed);
}

static struct node *without(struct node *tree, uint64_t start, bool *failed)
{
    if (!tree)
        return NULL;
    const struct node *kept = tree;
    int side = start > tree->mapping.start;
    if (start == tree->mapping.start) {
        if (!tree->child[0] || !tree->child[1])
            return hold(tree->child[!tree->child[0]]);
        for (kept = tree->child[1]; kept->child[0];)
            kept = kept->child[0];
        start = kept->mapping.start;
        side = 1;
    }
    struct node *changed = without(tree->child[side], start, failed);
    return make_balanced(&kept->mapping, side, changed, hold(tree->child[!side]), failed);
}

static const struct rs_mapping *first_ending_above(const struct node *node, uint64_t address)
{
    const struct rs_mapping *found = NULL;
    while (node) {
        if (address >= node->mapping.end) {
            node = node->child[1];
            continue;
        }
        found = &node->mapping;
        if (address >= found->start)
            break;
        node = node->child[0];
    }
    return found;
}

const struct rs_mapping *rs_space_next(const struct rs_space *space, uint64_t address)
{
    return space ? first_ending_above(space->root, address) : NULL;
}

const struct rs_mapping *rs_space_find(const struct rs_space *space, uint64_t address)
{
    const struct rs_mapping *mapping = rs_space_next(space, address);
    return mapping && mapping->start <= address ? mapping : NULL;
}

uint64_t rs_space_serial(const struct rs_space *space)
{
    return space ? space->serial : 0;
}

const struct rs_space *rs_space_hold(const struct rs_space *space)
{
    if (space)
        ((struct rs_space *)space)->references++;
    return space;
}

void rs_space_release(const struct rs_space *space)
{
    struct rs_space *owned = (struct rs_space *)space;
    if (!owned || --owned->references)
        return;
    release(owned->root);
    free(owned);
}

static void mark(struct node *node, uint16_t sweep)
{
    for (; node && node->sweep != sweep; node = node->child[1]) {
        node->sweep = sweep;
        rs_object_mark(node->mapping.object);
        mark(node->child[0], sweep);
    }
}

void rs_space_mark(const struct rs_space *space)
{
    if (space && space->root)
        mark(space->root, (uint16_t)(rs_object_sweeps(space->root->mapping.object) % UINT16_MAX + 1));
}

static size_t count_new(struct node *node)
{
    size_t count = 0;
    for (; node && !node->is_counted; node = node->child[1]) {
        node->is_counted = true;
        count += 1 + count_new(node->child[0]);
    }
    return count;
}

size_t rs_space_count_bytes(const struct rs_space *space)
{
    return space ? count_new(space->root) * sizeof(struct node) : 0;
}

static void replace(struct node **tree, struct node *changed)
{
    release(*tree);
    *tree = changed;
}

static void clear_range(struct node **tree, uint64_t start, uint64_t end, bool *failed)
{
    const struct rs_mapping *covered;
    while (!*failed && (covered = first_ending_above(*tree, start)) && covered->start < end) {
        struct rs_mapping below = *covered, above = *covered;
        below.end = start;
        above.offset = rs_mapping_offset(covered, end);
        above.start = end;

        struct node *old = hold(*tree);
        replace(tree, without(*tree, covered->start, failed));
        if (below.start < below.end)
            replace(tree, with(*tree, &below, failed));
        if (above.start < above.end)
            replace(tree, with(*tree, &above, failed));
        release(old);
    }
}

bool rs_space_map(const struct rs_space **space, const struct rs_mapping *mapping, uint64_t serial)
{
    if (mapping->start >= mapping->end)
        return true;
    struct rs_space *changed = malloc(sizeof *changed);
    if (!changed)
        return false;
    *changed = (struct rs_space){.root = *space ? hold((*space)->root) : NULL, .serial = serial, .references = 1};

    bool failed = false;
    clear_range(&changed->root, mapping->start, mapping->end, &failed);
    if (mapping->object)
        replace(&changed->root, with(changed->root, mapping, &failed));
    rs_space_release(failed ? changed : *space);
    if (!failed)
        *space = changed;
    return !failed;
}
