/* SPDX-License-Identifier: MIT */
#include "stream/batcher.h"

struct rs_loan {
    struct rs_item_batch batch;
    struct rs_item_list list;
    /* Used up by this batch. Earlier ones may point into them too, but those are released first. */
    struct rs_chunk *chunks;
    bool is_held;
};

void rs_batcher_init(struct rs_batcher *batcher, const struct rs_header *header, struct rs_tally *tally, size_t memory,
                     bool any_order)
{
    *batcher = (struct rs_batcher){
        .joins_chains = rs_chains_are_deferred(header),
        .expands_counters = rs_counters_are_sampled(header),
    };
    /* Where only samples have a time, the order of the file is all that ties them to mappings and names. */
    bool ignores_time = !header->events.items[0].attr.sample_id_all ||
                        (any_order && !batcher->joins_chains && !batcher->expands_counters);
    rs_order_init(&batcher->order, header, tally, memory, ignores_time);
}

void rs_batcher_free(struct rs_batcher *batcher)
{
    for (size_t i = 0; i < batcher->loans.count; i++) {
        struct rs_loan *loan = batcher->loans.items[i];
        rs_vector_free(&loan->list.items);
        rs_arena_free(&loan->list.records);
        rs_chunks_free(loan->chunks);
        free(loan);
    }
    rs_vector_free(&batcher->loans);
    rs_order_free(&batcher->order);
    rs_deferred_free(&batcher->deferred);
    rs_counter_history_free(&batcher->counters);
}

void rs_batcher_finish(struct rs_batcher *batcher)
{
    batcher->is_finished = true;
    rs_order_advance(&batcher->order, UINT64_MAX);
}

static struct rs_loan *find_free_loan(struct rs_batcher *batcher)
{
    for (size_t i = 0; i < batcher->loans.count; i++)
        if (!batcher->loans.items[i]->is_held)
            return batcher->loans.items[i];
    struct rs_loan *loan = calloc(1, sizeof *loan);
    if (loan && rs_vector_reserve(&loan->list.items, RS_BATCH_ITEMS) && rs_vector_push(&batcher->loans, loan))
        return loan;
    if (loan)
        rs_vector_free(&loan->list.items);
    free(loan);
    return NULL;
}

static void restore_times(const struct rs_header *header, struct rs_item_list *list)
{
    for (struct rs_item *item = list->items.items; item < list->items.items + list->items.count; item++)
        item->time = rs_record_time(&header->events.items[item->carrier].layout, item->record);
}

static bool copy_records(struct rs_item_list *list)
{
    for (struct rs_item *item = list->items.items; item < list->items.items + list->items.count; item++)
        if (!(item->record = rs_arena_copy(&list->records, item->record, item->record->size)))
            return false;
    return true;
}

/* Fills the list. Gives how many records that took from the order, or a negative errno. */
static int fill(struct rs_batcher *batcher, struct rs_item_list *list, struct rs_error *error)
{
    const struct rs_header *header = batcher->order.indexer.header;
    struct rs_tally *tally = batcher->order.tally;
    int taken = rs_order_take(&batcher->order, list->items.items, error);
    if (taken < 0)
        return taken;
    list->items.count = (size_t)taken;
    if (batcher->order.is_crowded && !copy_records(list))
        return rs_fail_memory(error);
    rs_order_reclaim(&batcher->order);
    if (batcher->order.indexer.ignores_time)
        restore_times(header, list);
    if (batcher->joins_chains &&
        !rs_deferred_join(&batcher->deferred, header, tally, list, batcher->is_finished && !taken))
        return rs_fail_memory(error);
    int result = batcher->expands_counters ? rs_counters_expand(&batcher->counters, header, tally, list, error) : 0;
    return result < 0 ? result : taken;
}

/* Used-up chunks stay until the newest batch that is held is released. */
static void pass_on_chunks(struct rs_batcher *batcher)
{
    struct rs_time_order *order = &batcher->order;
    rs_chunks_recycle(batcher->held ? &batcher->newest->chunks : &order->spares, order->used_up);
    order->used_up = NULL;
}

int rs_batcher_next(struct rs_batcher *batcher, struct rs_item_batch **batch, struct rs_error *error)
{
    struct rs_loan *loan = find_free_loan(batcher);
    if (!loan)
        return rs_fail_memory(error);
    for (;;) {
        rs_arena_reset(&loan->list.records);
        int taken = fill(batcher, &loan->list, error);
        if (taken >= 0 && loan->list.items.count)
            break;
        pass_on_chunks(batcher);
        if (taken <= 0)
            return taken;
    }
    loan->batch = (struct rs_item_batch){loan->list.items.items, loan->list.items.count};
    loan->is_held = true;
    batcher->newest = loan;
    batcher->held++;
    pass_on_chunks(batcher);
    *batch = &loan->batch;
    return 1;
}

void rs_batcher_release(struct rs_batcher *batcher, struct rs_item_batch *batch)
{
    struct rs_loan *loan = RS_CONTAINER_OF(batch, struct rs_loan, batch);
    rs_chunks_recycle(&batcher->order.spares, loan->chunks);
    loan->chunks = NULL;
    loan->is_held = false;
    batcher->held--;
}
