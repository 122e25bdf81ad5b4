/* SPDX-License-Identifier: MIT */
#include "merge/ids.h"

/* Above every pid that Linux gives. */
#define STRIDE 10000000

static uint64_t find_free(struct rs_id_space *space, uint64_t id)
{
    while (rs_map_find(&space->taken, id) && id <= INT32_MAX - STRIDE)
        id += STRIDE;
    while (rs_map_find(&space->taken, id))
        id = STRIDE / 2 + ++space->last_spare;
    return id;
}

uint64_t rs_id_translate(struct rs_id_space *space, uint64_t id)
{
    struct rs_map_entry *entry = rs_map_find(&space->of_input, id);
    if (entry)
        return entry->value;
    uint64_t given = find_free(space, id);
    if (rs_map_insert(&space->taken, given) && (entry = rs_map_insert(&space->of_input, id)))
        entry->value = given;
    else
        space->failed = true;
    return given;
}

void rs_id_end_input(struct rs_id_space *space)
{
    rs_map_free(&space->of_input);
}

void rs_id_space_free(struct rs_id_space *space)
{
    rs_map_free(&space->taken);
    rs_map_free(&space->of_input);
}
