/* SPDX-License-Identifier: MIT */
/* What every source does between its chunks and its batches: orders, joins call chains and expands counter values. */
#ifndef RS_STREAM_BATCHER_H
#define RS_STREAM_BATCHER_H

#include "stream/counters.h"
#include "stream/deferred.h"
#include "stream/order.h"

struct rs_batcher {
    struct rs_time_order order; /* the source feeds this */
    bool joins_chains, expands_counters, is_finished;
    struct rs_deferred deferred;
    struct rs_counter_history counters;
    RS_VECTOR(struct rs_loan *) loans; /* every batch made so far, for reuse */
    struct rs_loan *newest;
    size_t held;
};

/* `header` and `tally` are borrowed. */
void rs_batcher_init(struct rs_batcher *batcher, const struct rs_header *header, struct rs_tally *tally, size_t memory,
                     bool any_order);
void rs_batcher_free(struct rs_batcher *batcher);

/* No more chunks will come. */
void rs_batcher_finish(struct rs_batcher *batcher);

/* 1 and a batch, 0 if none is ready, or a negative errno. */
int rs_batcher_next(struct rs_batcher *batcher, struct rs_item_batch **batch, struct rs_error *error);
void rs_batcher_release(struct rs_batcher *batcher, struct rs_item_batch *batch);

#endif
