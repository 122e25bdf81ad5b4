/* SPDX-License-Identifier: MIT */
/*
 * Completes stacks that are deeper than their copy from earlier stacks of the same thread. A frame with the same return
 * address and the same stack pointer as before most likely has the same callers. They are marked as inferred.
 *
 * One thread at a time, with each thread's samples in time order.
 */
#ifndef RS_UNWIND_JOINER_H
#define RS_UNWIND_JOINER_H

#include "base/map.h"
#include "base/vector.h"
#include "unwind/unwinder.h"

/* All zeroes is empty. It keeps at most some megabytes. */
struct rs_joiner {
    struct rs_map threads;
    size_t frame_count;
    RS_VECTOR(uint64_t) entries;
};

/*
 * Takes a chain that has `deep` frames. It may make the chain whole, whose entries are then the joiner's until its next
 * call. Out of memory, the chain stays as it is.
 */
void rs_joiner_join(struct rs_joiner *joiner, uint32_t pid, uint32_t tid, struct rs_chain *chain);
/* Leaves it empty. */
void rs_joiner_free(struct rs_joiner *joiner);

#endif
