/* SPDX-License-Identifier: MIT */
/*
 * History for samples that stay in the kernel's overwrite rings. The recorder keeps only the records that change
 * threads and mappings; at a snapshot, a copy of the rings is merged with those into a history of its own.
 */
#ifndef RS_FLIGHT_OVERWRITE_H
#define RS_FLIGHT_OVERWRITE_H

#include "flight/surroundings.h"

/* Bytes for each CPU's ring: enough for the window at this rate, if the cap allows. */
uint64_t rs_overwrite_ring_size(const struct rs_plan_settings *plan, uint64_t window, uint64_t max_memory,
                                size_t cpu_count);

/*
 * An excerpt from `start` on. `rings` was copied before the recorder's history was brought up to date.
 * 0 or -ENOMEM; free the excerpt in either case.
 */
int rs_overwrite_excerpt(const struct rs_surroundings *around, const struct rs_session_snapshot *rings, uint64_t start,
                         struct rs_excerpt *excerpt);

#endif
