/* SPDX-License-Identifier: MIT */
/*
 * Puts records in time order within a memory budget, by merging sorted chunks.
 *
 * Records wait until a round says that nothing older can follow. Past the budget, the chunks that are needed last go to
 * the spill file until the merge reaches them. If more chunks overlap in time than fit, they are merged into the spill
 * file as one run, of which only one chunk is needed at a time. Records of equal time keep the order that they came in,
 * so the result never depends on the budget. One thread at a time.
 */
#ifndef RS_STREAM_ORDER_H
#define RS_STREAM_ORDER_H

#include "stream/source.h"
#include "stream/spill.h"

#define RS_ORDER_DEFAULT_MEMORY (16 * RS_MIB)

struct rs_resident_chunk {
    struct rs_chunk_entry first; /* a copy of its next entry */
    struct rs_chunk *chunk;
};

struct rs_time_order {
    struct rs_indexer indexer;
    struct rs_tally *tally;
    size_t budget, resident_bytes;
    size_t batch_items; /* may be set, below RS_BATCH_ITEMS */
    RS_VECTOR(struct rs_resident_chunk) heap;
    struct rs_spill spill;
    uint64_t time; /* of the newest record given out */
    /*
     * Chunks have had to be merged into the spill file. A batch may then touch a whole budget's chunks for a record
     * each, so from here on the caller copies the records that it takes, and new chunks are not lent.
     */
    bool is_crowded;
    struct rs_chunk *spares;
    struct rs_chunk *used_up; /* items may point into these: the caller takes the list, and recycles it later */
};

/* `header` and `tally` are borrowed. With `ignores_time`, records come out as they went in. */
void rs_order_init(struct rs_time_order *order, const struct rs_header *header, struct rs_tally *tally, size_t budget,
                   bool ignores_time);
void rs_order_free(struct rs_time_order *order);

/* Takes over a chunk from rs_chunk_take(&order->spares) that the caller has filled, even on failure. */
int rs_order_add(struct rs_time_order *order, struct rs_chunk *chunk, struct rs_error *error);

/* Lets out all that is no newer than `time`. */
static inline void rs_order_advance(struct rs_time_order *order, uint64_t time)
{
    order->indexer.rounds.safe = RS_MAX(order->indexer.rounds.safe, time);
}

/* Moves the used-up chunks that were never lent to the spares. No item may still point into them. */
void rs_order_reclaim(struct rs_time_order *order);

/* Gives the next records that are safe to give, up to a batch: their count, or a negative errno. */
int rs_order_take(struct rs_time_order *order, struct rs_item items[RS_BATCH_ITEMS], struct rs_error *error);

#endif
