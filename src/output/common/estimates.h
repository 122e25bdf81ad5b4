/* SPDX-License-Identifier: MIT */
/* The objects and margins of a breakdown of heap bytes. Any thread. */
#ifndef RS_OUTPUT_COMMON_ESTIMATES_H
#define RS_OUTPUT_COMMON_ESTIMATES_H

#include "output/common/breakdown.h"

struct rs_entry_estimates {
    struct rs_rounded_estimate {
        uint64_t objects, margin;
    } self, total;
};

/* Sets *estimates, for free(), by the entries' ids; or to NULL for an event of another kind. 0 or -ENOMEM. */
int rs_breakdown_estimate(const struct rs_breakdown *breakdown, struct rs_entry_estimates **estimates,
                          struct rs_error *error);

#endif
