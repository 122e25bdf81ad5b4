/* SPDX-License-Identifier: MIT */
#include "stream/order.h"

#include <string.h>

#include "base/prefetch.h"
#include "stream/heap.h"

/* Enough that merging into the spill file makes headway. */
#define MIN_RESIDENT_CHUNKS 4
/* A batch keeps its used-up chunks in memory, however few of their records it has. */
#define MAX_CHUNKS_IN_BATCH (RS_BATCH_BYTES / RS_CHUNK_SIZE)

RS_DEFINE_HEAP(rs_resident_chunk)

void rs_order_init(struct rs_time_order *order, const struct rs_header *header, struct rs_tally *tally, size_t budget,
                   bool ignores_time)
{
    *order = (struct rs_time_order){
        .indexer = {.header = header, .ignores_time = ignores_time},
        .tally = tally,
        .budget = budget ? budget : RS_ORDER_DEFAULT_MEMORY,
    };
}

void rs_order_free(struct rs_time_order *order)
{
    for (size_t i = 0; i < order->heap.count; i++)
        rs_chunks_free(order->heap.items[i].chunk);
    rs_vector_free(&order->heap);
    rs_spill_free(&order->spill);
    rs_chunks_free(order->spares);
    rs_chunks_free(order->used_up);
}

static size_t cost(const struct rs_chunk *chunk)
{
    return sizeof *chunk + chunk->entries.count * sizeof *chunk->entries.items;
}

/* Takes over the chunk, given the result of filling it. */
static int admit(struct rs_time_order *order, struct rs_chunk *chunk, int result, struct rs_error *error)
{
    if (!result && chunk->entries.count) {
        if (rs_vector_push(&order->heap, (struct rs_resident_chunk){chunk->entries.items[0], chunk})) {
            heap_rise(order->heap.items, order->heap.count - 1);
            order->resident_bytes += cost(chunk);
            chunk->is_lent = !order->is_crowded;
            chunk->mean_size = chunk->size / chunk->entries.count;
            return 0;
        }
        result = rs_fail_memory(error);
    }
    rs_chunks_recycle(&order->spares, chunk);
    return result;
}

static struct rs_chunk *dismiss(struct rs_time_order *order, size_t at)
{
    struct rs_resident_chunk *heap = order->heap.items;
    struct rs_chunk *chunk = heap[at].chunk;
    order->resident_bytes -= cost(chunk);
    heap[at] = heap[--order->heap.count];
    if (at < order->heap.count) {
        heap_sink(heap, order->heap.count, at);
        heap_rise(heap, at);
    }
    return chunk;
}

/* Steps past the earliest record. True if that used up its chunk. */
static inline bool step(struct rs_time_order *order)
{
    struct rs_resident_chunk *top = order->heap.items;
    struct rs_chunk *chunk = top->chunk;
    if (RS_LIKELY(++chunk->next < chunk->entries.count)) {
        top->first = chunk->entries.items[chunk->next];
        heap_sink(top, order->heap.count, 0);
        return false;
    }
    dismiss(order, 0);
    chunk->link = order->used_up;
    order->used_up = chunk;
    return true;
}

void rs_order_reclaim(struct rs_time_order *order)
{
    for (struct rs_chunk **link = &order->used_up, *chunk; (chunk = *link);) {
        if (chunk->is_lent) {
            link = &chunk->link;
            continue;
        }
        *link = chunk->link;
        chunk->link = NULL;
        rs_chunks_recycle(&order->spares, chunk);
    }
}

static int spill_as_one_run(struct rs_time_order *order, struct rs_chunk *run, struct rs_error *error)
{
    order->is_crowded = true;
    while (order->heap.count) {
        struct rs_chunk *chunk = order->heap.items[0].chunk;
        struct rs_chunk_entry entry = order->heap.items[0].first;
        const struct perf_event_header *record = rs_chunk_record(chunk, &entry);
        if (record->size > RS_CHUNK_SIZE - run->size) {
            int result = rs_spill_put(&order->spill, run, error);
            if (result < 0)
                return result;
            run->size = run->entries.count = 0;
        }
        entry.word = (uint16_t)(run->size / 8);
        if (!rs_vector_push(&run->entries, entry))
            return rs_fail_memory(error);
        memcpy(&run->words[entry.word], record, record->size);
        run->size += record->size;
        step(order);
    }
    rs_order_reclaim(order);
    return rs_spill_put(&order->spill, run, error);
}

/* The chunk that is needed last, of those that the merge has not begun; or SIZE_MAX. */
static size_t find_last_needed(const struct rs_time_order *order)
{
    const struct rs_resident_chunk *heap = order->heap.items;
    size_t last = SIZE_MAX;
    for (size_t i = 0; i < order->heap.count; i++)
        if (!heap[i].chunk->next && (last == SIZE_MAX || rs_entry_precedes(&heap[last].first, &heap[i].first)))
            last = i;
    return last;
}

static bool is_over_budget(const struct rs_time_order *order)
{
    return order->resident_bytes > order->budget && order->heap.count > MIN_RESIDENT_CHUNKS;
}

static int make_room(struct rs_time_order *order, struct rs_error *error)
{
    int result = 0;
    while (!result && is_over_budget(order)) {
        size_t last = find_last_needed(order);
        struct rs_chunk *chunk = last == SIZE_MAX ? rs_chunk_take(&order->spares) : dismiss(order, last);
        if (!chunk)
            return rs_fail_memory(error);
        result = last == SIZE_MAX ? spill_as_one_run(order, chunk, error) : rs_spill_put(&order->spill, chunk, error);
        rs_chunks_recycle(&order->spares, chunk);
    }
    return result;
}

int rs_order_add(struct rs_time_order *order, struct rs_chunk *chunk, struct rs_error *error)
{
    int result = rs_chunk_index(chunk, &order->indexer);
    if (result < 0)
        result = result == -ENOMEM ? rs_fail_memory(error) : rs_fail(error, EINVAL, "a record has an impossible size");
    order->tally->orphan_records += order->indexer.orphans;
    order->indexer.orphans = 0;
    result = admit(order, chunk, result, error);
    return result < 0 ? result : make_room(order, error);
}

static int fetch_from_spill(struct rs_time_order *order, struct rs_error *error)
{
    int result = make_room(order, error);
    if (result < 0)
        return result;
    struct rs_chunk *chunk = rs_chunk_take(&order->spares);
    if (!chunk)
        return rs_fail_memory(error);
    return admit(order, chunk, rs_spill_get(&order->spill, order->indexer.header, chunk, error), error);
}

/* What a batch has taken so far. */
struct taken {
    struct rs_item *next, *end;
    size_t bytes, used_up;
};

static inline bool has_room(const struct taken *taken)
{
    return taken->next < taken->end && taken->bytes < RS_BATCH_BYTES && taken->used_up < MAX_CHUNKS_IN_BATCH;
}

/* Takes the earliest record in memory, and after it those that are older than `until`. It touches none of them. */
static void take_resident(struct rs_time_order *order, struct taken *batch, uint64_t until)
{
    struct taken taken = *batch;
    const struct rs_resident_chunk *top = order->heap.items;
    uint64_t time = order->time, late = 0;
    do {
        const struct perf_event_header *record = rs_chunk_record(top->chunk, &top->first);
        /* Records have mostly left the CPU's cache by their turn. */
        rs_prefetch(record);
        *taken.next++ = (struct rs_item){record, top->first.time, 0, top->first.event, top->first.event};
        late += top->first.time < time;
        time = RS_MAX(time, top->first.time);
        taken.bytes += top->chunk->mean_size;
        taken.used_up += step(order);
    } while (order->heap.count && top->first.time < until && has_room(&taken));
    order->time = time;
    order->tally->late_records += late;
    *batch = taken;
}

int rs_order_take(struct rs_time_order *order, struct rs_item items[RS_BATCH_ITEMS], struct rs_error *error)
{
    uint64_t safe = order->indexer.rounds.safe;
    struct taken taken = {items, items + (order->batch_items ? order->batch_items : RS_BATCH_ITEMS)};
    while (has_room(&taken)) {
        const struct rs_resident_chunk *top = order->heap.count ? order->heap.items : NULL;
        const struct rs_chunk_entry *spilled = rs_spill_first(&order->spill);
        if (spilled && (!top || rs_entry_precedes(spilled, &top->first))) {
            /* Making room may reuse any chunk, so it waits until no item points into them. */
            if (spilled->time > safe || (taken.next > items && is_over_budget(order)))
                break;
            int result = fetch_from_spill(order, error);
            if (result < 0)
                return result;
            continue;
        }
        if (!top || top->first.time > safe)
            break;
        take_resident(order, &taken, spilled ? RS_MIN(spilled->time, safe) : safe);
    }
    return (int)(taken.next - items);
}
