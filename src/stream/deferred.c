/* SPDX-License-Identifier: MIT */
#include "stream/deferred.h"

#include <string.h>

#define MAX_QUEUED_BYTES (4 * RS_MIB)
#define MAX_WAITING_BYTES (2 * RS_MIB)
#define MAX_WAITING_SAMPLES 4096

struct rs_held_item {
    struct rs_held_item *previous, *next;
    struct rs_item item; /* its record is a copy of our own */
    bool is_waiting, is_queued;
    uint32_t tid;
    uint64_t cookie;
    size_t chain_word; /* where the call chain's length is */
};

bool rs_chains_are_deferred(const struct rs_header *header)
{
    for (size_t i = 0; i < header->events.count; i++)
        if (rs_attr_flag(&header->events.items[i].attr, RS_ATTR_DEFER_CALLCHAIN))
            return true;
    return false;
}

static size_t cost(const struct rs_held_item *held)
{
    return sizeof *held + held->item.record->size;
}

static void enqueue(struct rs_deferred *deferred, struct rs_held_item *held)
{
    held->previous = deferred->tail;
    held->next = NULL;
    held->is_queued = true;
    *(deferred->head ? &deferred->tail->next : &deferred->head) = held;
    deferred->tail = held;
    deferred->queued_bytes += cost(held);
}

static struct rs_held_item *dequeue(struct rs_deferred *deferred, struct rs_held_item *held)
{
    *(held->previous ? &held->previous->next : &deferred->head) = held->next;
    *(held->next ? &held->next->previous : &deferred->tail) = held->previous;
    deferred->queued_bytes -= cost(held);
    held->is_queued = false;
    return held;
}

static void free_held(struct rs_held_item *held)
{
    free((void *)held->item.record);
    free(held);
}

/* A copy of the sample with the user chain in place of its cookie; with no chain, just without the cookie. */
static struct perf_event_header *splice(const struct rs_held_item *held, const struct rs_deferred_record *chain)
{
    const uint64_t *old = (const void *)held->item.record;
    size_t old_words = held->item.record->size / 8, cookie = held->chain_word + (size_t)old[held->chain_word];
    size_t added = chain ? (size_t)RS_MIN(chain->count, RS_RECORD_MAX_SIZE / 8 - (old_words - 1)) : 0;
    uint64_t *words = malloc((old_words - 1 + added) * 8);
    if (!words)
        return NULL;
    memcpy(words, old, cookie * 8);
    if (chain) {
        words[cookie - 1] = PERF_CONTEXT_USER;
        memcpy(words + cookie, chain->callchain, added * 8);
    }
    memcpy(words + cookie + added, old + cookie + 1, (old_words - cookie - 1) * 8);
    words[held->chain_word] += added - 1;
    struct perf_event_header *record = (void *)words;
    record->size = (uint16_t)((old_words - 1 + added) * 8);
    return record;
}

static bool stop_waiting(struct rs_deferred *deferred, size_t index, const struct rs_deferred_record *chain)
{
    struct rs_held_item **waiting = deferred->waiting.items, *held = waiting[index];
    struct perf_event_header *record = splice(held, chain);
    if (!record)
        return false;
    memmove((void *)&waiting[index], (void *)&waiting[index + 1],
            (--deferred->waiting.count - index) * sizeof *waiting);
    deferred->waiting_bytes -= cost(held);
    if (held->is_queued)
        deferred->queued_bytes += (size_t)record->size - held->item.record->size;
    free((void *)held->item.record);
    held->item.record = record;
    held->is_waiting = false;
    if (!held->is_queued)
        enqueue(deferred, held);
    return true;
}

/* Ends the wait of the samples that a chain completes, or that an exit leaves without one. */
static bool settle(struct rs_deferred *deferred, const struct rs_layout *layout, const struct perf_event_header *record)
{
    struct rs_record decoded;
    if (rs_record_decode(layout, record, &decoded, NULL) < 0)
        return true;
    const struct rs_deferred_record *chain = record->type == PERF_RECORD_EXIT ? NULL : &decoded.deferred;
    uint32_t tid = chain ? decoded.sample_id.tid : decoded.task.tid;
    for (size_t i = 0; i < deferred->waiting.count;) {
        const struct rs_held_item *held = deferred->waiting.items[i];
        if (chain ? held->cookie != chain->cookie || (held->tid != tid && tid != UINT32_MAX) : held->tid != tid)
            i++;
        else if (!stop_waiting(deferred, i, chain))
            return false;
    }
    return true;
}

/* A sample taken during exec gets the new program's chain, which means nothing until that program is mapped. */
static void yield_to_mapping(struct rs_deferred *deferred, struct rs_tally *tally, uint32_t tid)
{
    for (size_t i = 0; i < deferred->waiting.count; i++) {
        struct rs_held_item *held = deferred->waiting.items[i];
        if (held->tid == tid && held->is_queued) {
            dequeue(deferred, held);
            tally->late_records++;
        }
    }
}

static bool hold(struct rs_deferred *deferred, const struct rs_layout *layout, const struct rs_item *item)
{
    struct rs_held_item *held = calloc(1, sizeof *held);
    void *copy = malloc(item->record->size);
    if (!held || !copy || !rs_vector_reserve(&deferred->waiting, 1)) {
        free(held);
        free(copy);
        return false;
    }
    held->item = *item;
    held->item.record = memcpy(copy, item->record, item->record->size);
    enqueue(deferred, held);

    struct rs_sample sample;
    if (item->record->type != PERF_RECORD_SAMPLE || rs_sample_decode(layout, copy, &sample, NULL) < 0 ||
        sample.callchain_count < 2 || sample.callchain[sample.callchain_count - 2] != PERF_CONTEXT_USER_DEFERRED)
        return true;
    held->is_waiting = true;
    held->tid = sample.tid;
    held->cookie = sample.callchain[sample.callchain_count - 1];
    held->chain_word = (size_t)(sample.callchain - 1 - (const uint64_t *)copy);
    deferred->waiting.items[deferred->waiting.count++] = held;
    deferred->waiting_bytes += cost(held);
    return true;
}

static bool give_up_oldest(struct rs_deferred *deferred, bool is_end)
{
    bool good = true;
    while (good && deferred->waiting.count &&
           (is_end || deferred->waiting.count > MAX_WAITING_SAMPLES || deferred->waiting_bytes > MAX_WAITING_BYTES))
        good = stop_waiting(deferred, 0, NULL);
    return good;
}

static bool let_out(struct rs_deferred *deferred, struct rs_tally *tally, struct rs_item_list *list)
{
    while (deferred->head && (!deferred->head->is_waiting || deferred->queued_bytes > MAX_QUEUED_BYTES)) {
        struct rs_held_item *held = dequeue(deferred, deferred->head);
        if (held->is_waiting) {
            tally->late_records++;
            continue;
        }
        struct rs_item item = held->item;
        item.record = rs_arena_copy(&list->records, item.record, item.record->size);
        free_held(held);
        if (!item.record || !rs_vector_push(&list->items, item))
            return false;
    }
    return true;
}

bool rs_deferred_join(struct rs_deferred *deferred, const struct rs_header *header, struct rs_tally *tally,
                      struct rs_item_list *list, bool is_end)
{
    bool good = true;
    for (size_t i = 0; i < list->items.count && good; i++) {
        const struct rs_item *item = &list->items.items[i];
        const struct rs_layout *layout = &header->events.items[item->carrier].layout;
        uint32_t type = item->record->type;
        if (type == PERF_RECORD_CALLCHAIN_DEFERRED || type == PERF_RECORD_EXIT)
            good = settle(deferred, layout, item->record);
        if ((type == PERF_RECORD_MMAP || type == PERF_RECORD_MMAP2) &&
            !(item->record->misc & PERF_RECORD_MISC_MMAP_DATA))
            yield_to_mapping(deferred, tally, rs_record_tid(layout, item->record));
        if (type != PERF_RECORD_CALLCHAIN_DEFERRED)
            good = good && hold(deferred, layout, item) && give_up_oldest(deferred, false);
    }
    list->items.count = 0;
    return good && give_up_oldest(deferred, is_end) && let_out(deferred, tally, list);
}

void rs_deferred_free(struct rs_deferred *deferred)
{
    for (size_t i = 0; i < deferred->waiting.count; i++)
        if (!deferred->waiting.items[i]->is_queued)
            free_held(deferred->waiting.items[i]);
    rs_vector_free(&deferred->waiting);
    while (deferred->head)
        free_held(dequeue(deferred, deferred->head));
}
