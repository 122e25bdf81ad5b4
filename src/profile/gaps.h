/* SPDX-License-Identifier: MIT */
/* Counts what a recording says that it lacks: lost samples, throttling, and processes that were never sampled. */
#ifndef RS_PROFILE_GAPS_H
#define RS_PROFILE_GAPS_H

#include "perfdata/header.h"
#include "profile/totals.h"

/* Set `header` and `totals`, and zero the rest. One thread at a time. */
struct rs_gaps {
    const struct rs_header *header;
    struct rs_totals *totals;
    struct rs_map ring_losses;     /* by event: the sum of its LOST records */
    struct rs_map throttled_since; /* by stream id */
    struct rs_map unsampled;       /* the pids that have forked and have no sample yet */
    bool counted_by_event;         /* LOST_SAMPLES records repeat the LOST records, exactly for each event */
};

/* For any record but a sample. False when out of memory. */
bool rs_gaps_record(struct rs_gaps *gaps, const struct rs_pipeline_item *item);
/* For a thread's first sample, at least. */
void rs_gaps_sampled(struct rs_gaps *gaps, const struct rs_thread *thread);

/* Completes the totals' account, and starts again. */
void rs_gaps_settle(struct rs_gaps *gaps);
void rs_gaps_free(struct rs_gaps *gaps);

#endif
