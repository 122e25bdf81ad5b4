/* SPDX-License-Identifier: MIT */
/*
 * Completes stacks that are deeper than their copy. A frame of the same function at the same stack pointer most likely
 * has the same callers as at another time: in an earlier stack of the thread, or in its stack as it is now. They are
 * marked as inferred.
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

struct rs_joined_sample {
    uint32_t pid, tid;
    uint64_t time;
    const struct rs_space *space;
    const struct rs_live_stack *live; /* NULL unless the thread may still be running */
    struct rs_unwinder *unwinder;     /* for that */
};

/*
 * Takes a chain that has `deep` frames, and whose entries are not the unwinder's. It may make the chain whole, whose
 * entries are then the joiner's until its next call. Out of memory, the chain stays as it is.
 */
void rs_joiner_join(struct rs_joiner *joiner, const struct rs_joined_sample *sample, struct rs_chain *chain);
/* Leaves it empty. */
void rs_joiner_free(struct rs_joiner *joiner);

#endif
