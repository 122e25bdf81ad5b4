/* SPDX-License-Identifier: MIT */
/*
 * Counts repeated samples where they lie in the read buffer, so that only new ones are put in order, tied to their task
 * and handed to a worker. Sums do not depend on order, so the totals are the same as without it. One thread at a time.
 */
#ifndef RS_PROFILE_SIFTER_H
#define RS_PROFILE_SIFTER_H

#include "profile/repeats.h"
#include "profile/totals.h"
#include "stream/chunk.h"

/* All is borrowed. */
struct rs_sifter {
    struct rs_sieve sieve;
    const struct rs_header *header;
    const struct rs_repeats *repeats;
    struct rs_totals *totals;
    uint64_t era; /* for rs_fingerprint_of_task */
};

/* False if the analysis needs each sample by itself, or has to unwind before it knows a repeat. */
bool rs_sifter_init(struct rs_sifter *sifter, const struct rs_header *header, const struct rs_repeats *repeats,
                    struct rs_totals *totals);

/* Adds what the options set apart, beyond the task and the place. */
static inline struct rs_fingerprint rs_fingerprint_add_circumstances(struct rs_fingerprint print,
                                                                     const struct rs_analysis_options *options,
                                                                     uint32_t cpu, uint64_t cgroup, uint64_t time)
{
    if (options->by_cpu || options->by_cgroup)
        print = rs_fingerprint_add(print, options->by_cpu ? cpu : 0, options->by_cgroup ? cgroup : 0);
    return options->time_quantum ? rs_fingerprint_add(print, time / options->time_quantum, 0) : print;
}

#endif
