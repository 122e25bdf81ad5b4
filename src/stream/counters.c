/* SPDX-License-Identifier: MIT */
#include "stream/counters.h"

#include <string.h>

#define MAX_COUNTERS (2u << 20)

static bool carries_counters(const struct rs_layout *layout)
{
    return layout->sample_type & PERF_SAMPLE_READ && layout->read_format & PERF_FORMAT_ID;
}

bool rs_counters_are_sampled(const struct rs_header *header)
{
    for (size_t i = 0; i < header->events.count; i++)
        if (carries_counters(&header->events.items[i].layout))
            return true;
    return false;
}

static int expand_sample(struct rs_counter_history *history, const struct rs_header *header, struct rs_tally *tally,
                         struct rs_item item, const struct rs_sample *sample, struct rs_item_list *list)
{
    /* The threads that inherit an event share its id, and each reports a count of its own. */
    uint64_t thread = header->events.items[item.carrier].attr.inherit ? (uint64_t)sample->tid << 40 : 0;
    for (size_t i = 0; i < sample->values.count; i++) {
        struct rs_value value = rs_values_at(&sample->values, i);
        item.event = rs_header_event_of_id(header, value.id);
        if (item.event == RS_NONE) {
            tally->orphan_records++;
            continue;
        }
        struct rs_map_entry *last = rs_map_insert(&history->last_values, value.id ^ thread);
        if (!last || history->last_values.count > MAX_COUNTERS)
            return last ? -E2BIG : -ENOMEM;
        /* A count that falls belongs to a new thread with an old one's number. */
        item.period = value.value - (value.value >= last->value ? last->value : 0);
        last->value = value.value;
        if (item.period && !rs_vector_push(&list->items, item))
            return -ENOMEM;
    }
    return 0;
}

int rs_counters_expand(struct rs_counter_history *history, const struct rs_header *header, struct rs_tally *tally,
                       struct rs_item_list *list, struct rs_error *error)
{
    size_t count = list->items.count;
    if (!count || !rs_vector_reserve(&history->scratch, count))
        return count ? rs_fail_memory(error) : 0;
    const struct rs_item *items = memcpy(history->scratch.items, list->items.items, count * sizeof *items);
    list->items.count = 0;
    int result = 0;
    for (size_t i = 0; i < count && !result; i++) {
        const struct rs_layout *layout = &header->events.items[items[i].carrier].layout;
        struct rs_sample sample;
        if (items[i].record->type == PERF_RECORD_SAMPLE && carries_counters(layout) &&
            rs_sample_decode(layout, items[i].record, &sample, NULL) == 0)
            result = expand_sample(history, header, tally, items[i], &sample, list);
        else
            result = rs_vector_push(&list->items, items[i]) ? 0 : -ENOMEM;
    }
    if (result == -E2BIG)
        return rs_fail(error, E2BIG, "the recording samples more counters (ids x threads) than the limit of %u",
                       MAX_COUNTERS);
    return result < 0 ? rs_fail_memory(error) : 0;
}

void rs_counter_history_free(struct rs_counter_history *history)
{
    rs_map_free(&history->last_values);
    rs_vector_free(&history->scratch);
}
