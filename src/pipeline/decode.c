/* SPDX-License-Identifier: MIT */
/* The parallel stage: the filter, each sample's fields, and its call chain. */
#include "pipeline/slot.h"

struct decoder {
    struct rs_slot *slot;
    const struct rs_source *source;
    const struct rs_pipeline_options *options;
    struct rs_chain_maker *chain_maker;
};

static bool passes(const struct rs_filter *filter, const struct rs_pipeline_item *item)
{
    const struct rs_thread *thread = item->task.thread;
    return !filter || (rs_filter_keeps_time(filter, item->time) &&
                       (!thread || rs_filter_keeps_task(filter, thread->comm, thread->pid, thread->tid, item->cpu)));
}

static bool make_chain(const struct decoder *decoder, const struct perf_event_attr *attr,
                       const struct rs_sample *sample, struct rs_pipeline_item *item)
{
    struct rs_slot *slot = decoder->slot;
    struct rs_chain chain;
    if (!rs_chain_make(decoder->chain_maker, attr, item->task.user, sample, &slot->memory, &chain))
        return false;
    item->chain = chain.entries;
    item->chain_length = (uint32_t)chain.count;
    if (RS_LIKELY(!chain.copy_end) || !decoder->source->repairs || sample->stack_size >= attr->sample_stack_user)
        return true;
    struct rs_stack_hole hole = {sample->pid, sample->tid, chain.copy_end,
                                 attr->sample_stack_user - sample->stack_size};
    return rs_vector_push(&slot->holes, hole);
}

/* 1 to keep the item, 0 when it is damaged, or -ENOMEM. */
static int decode_sample(const struct decoder *decoder, struct rs_pipeline_item *item)
{
    const struct rs_header_event *event = &decoder->source->header->events.items[item->layout_event];
    struct rs_sample sample;
    if (rs_sample_decode(&event->layout, item->record, &sample, NULL) < 0)
        return 0;
    item->ip = sample.ip;
    item->period = item->period ? item->period : sample.period;
    item->cgroup = sample.fields & PERF_SAMPLE_CGROUP ? sample.cgroup : 0;
    if (!decoder->options->stacks || !(item->kept || decoder->options->stacks_of_dropped))
        return 1;
    if (item->is_repeat) {
        item->chain = item[-1].chain;
        item->chain_length = item[-1].chain_length;
        return 1;
    }
    return make_chain(decoder, &event->attr, &sample, item) ? 1 : -ENOMEM;
}

void rs_slot_decode(struct rs_slot *slot, const struct rs_source *source, const struct rs_pipeline_options *options,
                    struct rs_chain_maker *chain_maker)
{
    struct decoder decoder = {slot, source, options, chain_maker};
    struct rs_pipeline_item *items = slot->items.items;
    size_t count = 0;
    slot->result = 0;
    for (size_t i = 0; i < slot->items.count; i++) {
        if (count != i)
            items[count] = items[i];
        struct rs_pipeline_item *item = &items[count];
        item->kept = passes(options->filter, item);
        int keep = item->record->type == PERF_RECORD_SAMPLE ? decode_sample(&decoder, item) : 1;
        if (keep < 0) {
            slot->result = rs_fail_memory(&slot->error);
            return;
        }
        count += (size_t)keep;
    }
    slot->damaged += slot->items.count - count;
    slot->batch.items = items;
    slot->batch.count = slot->items.count = count;
}
