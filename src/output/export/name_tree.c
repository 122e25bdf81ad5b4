/* SPDX-License-Identifier: MIT */
#include "output/export/name_tree.h"

#include "output/export/writer.h"
#include "profile/import/origin.h"

static uint32_t add_name(struct rs_name_tree *tree, const char *name, enum rs_code_kind kind, bool inlined)
{
    uint32_t id = rs_vector_reserve(&tree->traits, 1) ? rs_string_table_id(&tree->names, name, strlen(name)) : RS_NONE;
    if (id == RS_NONE)
        return RS_NONE;
    if (id == tree->traits.count)
        tree->traits.items[tree->traits.count++] = (struct rs_name_traits){kind, inlined};
    tree->traits.items[id].inlined &= inlined;
    return id;
}

static bool add_side(struct rs_name_tree *tree, const struct rs_name_tree_input *side)
{
    const struct rs_profile *profile = side->profile;
    uint32_t *of_function = rs_array_new(profile->functions.count, sizeof *of_function);
    uint32_t *of_frame = rs_array_new(profile->frames.count, sizeof *of_frame);
    uint32_t *of_thread = rs_array_new(profile->threads.count, sizeof *of_thread);
    const struct rs_origin *origin = rs_origin_of(profile);
    struct rs_tree_keys keys = {of_frame, origin && origin->roots_name_threads ? NULL : of_thread};
    keys.blocked = add_name(tree, rs_export_state_frame(RS_STATE_BLOCKED), RS_CODE_MARKER, false);
    keys.runnable = add_name(tree, rs_export_state_frame(RS_STATE_RUNNABLE), RS_CODE_MARKER, false);
    bool ok = of_function && of_frame && of_thread && keys.blocked != RS_NONE && keys.runnable != RS_NONE;

    for (size_t i = 0; ok && i < profile->functions.count; i++) {
        const struct rs_profile_function *function = &profile->functions.items[i];
        ok = (of_function[i] = add_name(tree, function->name, function->kind, function->inlined)) != RS_NONE;
    }
    for (size_t i = 0; ok && i < profile->frames.count; i++)
        of_frame[i] = of_function[profile->frames.items[i].function];
    for (size_t i = 0; ok && i < profile->threads.count; i++)
        ok = (of_thread[i] = add_name(tree, profile->threads.items[i].comm, RS_CODE_MARKER, false)) != RS_NONE;
    ok = ok && rs_key_tree_add(&tree->calls, profile, side->event, &keys);
    free(of_function);
    free(of_frame);
    free(of_thread);
    return ok;
}

struct numbered_name {
    const char *name;
    uint32_t id;
};

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const struct numbered_name *)a)->name, ((const struct numbered_name *)b)->name);
}

static bool order_by_name(struct rs_name_tree *tree)
{
    size_t count = tree->names.strings.count;
    struct numbered_name *sorted = rs_array_new(count, sizeof *sorted);
    uint32_t *ranks = rs_array_new(count, sizeof *ranks);
    bool ok = sorted && ranks;
    if (ok) {
        for (size_t i = 0; i < count; i++)
            sorted[i] = (struct numbered_name){tree->names.strings.items[i], (uint32_t)i};
        qsort(sorted, count, sizeof *sorted, compare_names);
        for (size_t i = 0; i < count; i++)
            ranks[sorted[i].id] = (uint32_t)i;
        ok = rs_key_tree_order(&tree->calls, ranks);
    }
    free(sorted);
    free(ranks);
    return ok;
}

static void add_rows(struct rs_name_tree *tree, const struct rs_name_tree_input *input, size_t first_row)
{
    for (size_t i = 0; i < input->profile->rows.count; i++) {
        const struct rs_profile_row *row = &input->profile->rows.items[i];
        uint32_t node = tree->calls.row_nodes.items[first_row + i];
        if (node != RS_NONE)
            tree->weights[node].self[input->side] += input->by_period ? row->period : row->samples;
    }
}

static void add_up(struct rs_name_tree *tree, size_t side)
{
    for (size_t node = tree->calls.nodes.count; node-- > 0;) {
        uint32_t parent = tree->calls.nodes.items[node].parent;
        uint64_t *above = parent == RS_NONE ? tree->total : tree->weights[parent].total;
        tree->weights[node].total[side] += tree->weights[node].self[side];
        above[side] += tree->weights[node].total[side];
    }
}

int rs_name_tree_make(struct rs_name_tree *tree, const struct rs_name_tree_input *inputs, size_t count,
                      struct rs_error *error)
{
    *tree = (struct rs_name_tree){0};
    for (size_t i = 0; i < count; i++)
        if (!add_side(tree, &inputs[i]))
            return rs_fail_memory(error);
    if (!order_by_name(tree) || !(tree->weights = rs_array_new(tree->calls.nodes.count, sizeof *tree->weights)))
        return rs_fail_memory(error);
    for (size_t i = 0, first_row = 0; i < count; first_row += inputs[i++].profile->rows.count)
        add_rows(tree, &inputs[i], first_row);
    for (size_t side = 0; side < RS_MIN(count, RS_NAME_TREE_SIDES); side++)
        add_up(tree, side);
    return 0;
}

void rs_name_tree_free(struct rs_name_tree *tree)
{
    rs_key_tree_free(&tree->calls);
    free(tree->weights);
    rs_string_table_free(&tree->names);
    rs_vector_free(&tree->traits);
    *tree = (struct rs_name_tree){0};
}
