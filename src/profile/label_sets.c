/* SPDX-License-Identifier: MIT */
#include "profile/label_sets.h"

static uint32_t intern(struct rs_label_sets *table, struct rs_label label)
{
    if (!(label.name = rs_string_table_intern(&table->strings, label.name)) ||
        (label.text && !(label.text = rs_string_table_intern(&table->strings, label.text))))
        return RS_NONE;
    uint64_t hash = rs_hash_pair(rs_hash_pair((uintptr_t)label.name, (uintptr_t)label.text), (uint64_t)label.number);
    struct rs_probe probe = rs_index_probe(&table->index, hash);
    for (uint32_t id; (id = rs_index_next(&table->index, &probe)) != RS_NONE;) {
        const struct rs_label *known = &table->labels.items[id];
        if (known->name == label.name && known->text == label.text && known->number == label.number)
            return id;
    }
    return rs_index_append(&table->index, hash, &table->labels, label);
}

uint32_t rs_labels_add(struct rs_label_sets *table, uint32_t set, struct rs_label label)
{
    uint32_t id = set == RS_NONE ? RS_NONE : intern(table, label);
    uint32_t node = id == RS_NONE ? RS_NONE : rs_stack_tree_child(&table->sets, set - 1, id);
    return node == RS_NONE ? RS_NONE : node + 1;
}

const struct rs_label *rs_labels_find(const struct rs_label_sets *table, uint32_t set, const char *name)
{
    for (uint32_t node = set - 1; node != RS_NONE; node = table->sets.nodes.items[node].parent) {
        const struct rs_label *label = &table->labels.items[table->sets.nodes.items[node].frame];
        if (label->name[0] == name[0] && strcmp(label->name, name) == 0)
            return label;
    }
    return NULL;
}

void rs_label_sets_free(struct rs_label_sets *table)
{
    rs_vector_free(&table->labels);
    rs_index_free(&table->index);
    rs_string_table_free(&table->strings);
    rs_stack_tree_free(&table->sets);
}
