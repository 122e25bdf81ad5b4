/* SPDX-License-Identifier: MIT */
/* Keeps apart the ids that different inputs gave to different things. All zeroes is empty. One thread at a time. */
#ifndef RS_MERGE_IDS_H
#define RS_MERGE_IDS_H

#include "base/map.h"

struct rs_id_space {
    struct rs_map taken, of_input;
    uint64_t last_spare;
    bool failed; /* memory ran out */
};

/* The output's id for one of this input's: the same if it is free, else one that ends in the same digits. */
uint64_t rs_id_translate(struct rs_id_space *space, uint64_t id);

/* The same for a process or thread. The idle task and "none" are everybody's. */
static inline uint32_t rs_id_of_task(struct rs_id_space *space, uint32_t id)
{
    return (int32_t)id <= 0 ? id : (uint32_t)rs_id_translate(space, id);
}

void rs_id_end_input(struct rs_id_space *space);
void rs_id_space_free(struct rs_id_space *space);

#endif
