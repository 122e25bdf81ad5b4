/* SPDX-License-Identifier: MIT */
#include "stream/counters.h"

#include <string.h>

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

static bool expand_sample(struct rs_counter_history *history, const struct rs_header *header, struct rs_tally *tally,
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
        if (!last)
            return false;
        /* A count that falls belongs to a new thread with an old one's number. */
        item.period = value.value - (value.value >= last->value ? last->value : 0);
        last->value = value.value;
        if (item.period && !rs_vector_push(&list->items, item))
            return false;
    }
    return true;
}

bool rs_counters_expand(struct rs_counter_history *history, const struct rs_header *header, struct rs_tally *tally,
                        struct rs_item_list *list)
{
    size_t count = list->items.count;
    if (!count || !rs_vector_reserve(&history->scratch, count))
        return !count;
    const struct rs_item *items = memcpy(history->scratch.items, list->items.items, count * sizeof *items);
    list->items.count = 0;
    bool good = true;
    for (size_t i = 0; i < count && good; i++) {
        const struct rs_layout *layout = &header->events.items[items[i].carrier].layout;
        struct rs_sample sample;
        if (items[i].record->type == PERF_RECORD_SAMPLE && carries_counters(layout) &&
            rs_sample_decode(layout, items[i].record, &sample, NULL) == 0)
            good = expand_sample(history, header, tally, items[i], &sample, list);
        else
            good = rs_vector_push(&list->items, items[i]);
    }
    return good;
}

void rs_counter_history_free(struct rs_counter_history *history)
{
    rs_map_free(&history->last_values);
    rs_vector_free(&history->scratch);
}
