/* SPDX-License-Identifier: MIT */
#include "base/index.h"

#include <stdlib.h>
#include <string.h>

static void place(struct rs_index *index, struct rs_index_slot entry)
{
    uint32_t at = entry.hash & index->mask;
    while (index->slots[at].id_plus_one)
        at = (at + 1) & index->mask;
    __atomic_store_n(&index->slots[at].hash, entry.hash, __ATOMIC_RELAXED);
    __atomic_store_n(&index->slots[at].id_plus_one, entry.id_plus_one, __ATOMIC_RELAXED);
}

bool rs_index_make_room(struct rs_index *index)
{
    if (rs_index_has_room(index))
        return true;
    if (index->mask >= INT32_MAX)
        return false;
    struct rs_index grown = {.mask = index->slots ? index->mask * 2 + 1 : 15, .count = index->count};
    grown.slots = rs_array_new((size_t)grown.mask + 1, sizeof *grown.slots);
    if (!grown.slots)
        return false;
    for (size_t i = 0; index->slots && i <= index->mask; i++)
        if (index->slots[i].id_plus_one)
            place(&grown, index->slots[i]);
    free(index->slots);
    *index = grown;
    return true;
}

bool rs_index_add(struct rs_index *index, uint64_t hash, size_t id)
{
    if (id >= RS_NONE || !rs_index_make_room(index))
        return false;
    place(index, (struct rs_index_slot){(uint32_t)hash, (uint32_t)id + 1});
    index->count++;
    return true;
}

void rs_index_clear(struct rs_index *index)
{
    if (index->slots)
        memset(index->slots, 0, ((size_t)index->mask + 1) * sizeof *index->slots);
    index->count = 0;
}

void rs_index_free(struct rs_index *index)
{
    free(index->slots);
    *index = (struct rs_index){0};
}
