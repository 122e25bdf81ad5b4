/* SPDX-License-Identifier: MIT */
/* The parallel stage: the filter, each sample's fields, and its call chain. */
#include "codec/layout.h"
#include "object/object.h"
#include "pipeline/slot.h"
#include "runtime/chain.h"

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

static bool note_deep_stack(struct rs_slot *slot, const struct rs_sample *sample, const struct rs_pipeline_item *item,
                            struct rs_chain chain)
{
    chain.deep.stack_pointers =
        rs_arena_copy(&slot->memory, chain.deep.stack_pointers, chain.deep.count * sizeof *chain.deep.stack_pointers);
    struct rs_deep_stack deep = {(size_t)(item - slot->items.items), sample->pid, sample->tid, chain};
    return chain.deep.stack_pointers && rs_vector_push(&slot->deep_stacks, deep);
}

/* For a stack of another moment. The record is in a live source's own memory, and only this worker has it. */
static void move_sample(const struct perf_event_attr *attr, struct rs_pipeline_item *item, uint64_t address)
{
    struct perf_event_header *record = (struct perf_event_header *)item->record;
    if (attr->sample_type & PERF_SAMPLE_IP)
        ((uint64_t *)(void *)record)[attr->sample_type & PERF_SAMPLE_IDENTIFIER ? 2 : 1] = item->ip = address;
    record->misc = PERF_RECORD_MISC_USER;
}

static bool make_chain(const struct decoder *decoder, const struct perf_event_attr *attr,
                       const struct rs_sample *sample, struct rs_pipeline_item *item)
{
    struct rs_slot *slot = decoder->slot;
    struct rs_chain chain;
    if (RS_UNLIKELY(item->runtime) && rs_unwind_applies(attr)) {
        struct rs_unwinder *unwinder = rs_chain_maker_unwinder(decoder->chain_maker);
        if (!unwinder || !rs_runtime_unwind(item->runtime, unwinder, item->task.user, attr, item->record, sample,
                                            slot->reading, &slot->memory, &chain))
            return false;
        if (chain.count > 1 && rs_is_runtime_address(chain.entries[1]))
            move_sample(attr, item, chain.entries[1]);
    } else if (!rs_chain_make(decoder->chain_maker, attr, item->task.user, sample, &slot->memory, &chain)) {
        return false;
    }
    item->chain = chain.entries;
    item->chain_length = (uint32_t)chain.count;
    if (chain.deep.count && !note_deep_stack(slot, sample, item, chain))
        return false;
    if (RS_LIKELY(!chain.copy_end) || !decoder->source->repairs || sample->stack_size >= attr->sample_stack_user)
        return true;
    struct rs_stack_hole hole = {sample->pid, sample->tid, chain.copy_end,
                                 attr->sample_stack_user - sample->stack_size};
    return rs_vector_push(&slot->holes, hole);
}

static inline bool wants_chain(const struct rs_pipeline_options *options, const struct rs_pipeline_item *item)
{
    return options->stacks && (item->kept || options->stacks_of_dropped);
}

/* Most samples need no more than this. False leaves the item as it was. */
static inline bool decode_plain(const struct rs_header_event *event, const struct rs_pipeline_options *options,
                                struct rs_pipeline_item *item)
{
    struct rs_plain_sample sample;
    if (!rs_sample_read_plain(&event->layout, item->record, &sample))
        return false;
    if (wants_chain(options, item)) {
        if (!rs_chain_is_plain(&event->attr, sample.chain, sample.chain_length))
            return false;
        item->chain = sample.chain;
        item->chain_length = sample.chain_length;
    }
    item->ip = sample.ip;
    item->period = item->period ? item->period : sample.period;
    return true;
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
    bool keeps_chain = wants_chain(decoder->options, item);
    /* Then the chain tells where the sample fell. */
    bool hides = RS_UNLIKELY(decoder->slot->has_runtime_frames) && decoder->options->hides_interpreter &&
                 rs_space_find(item->task.user, RS_RUNTIME_BASE);
    if (!keeps_chain && !hides)
        return 1;
    if (item->is_repeat) {
        item->ip = item[-1].ip;
        item->chain = item[-1].chain;
        item->chain_length = item[-1].chain_length;
        return 1;
    }
    if (!make_chain(decoder, &event->attr, &sample, item) ||
        (hides && !rs_runtime_chain_hide(&item->chain, &item->chain_length, &item->ip, &decoder->slot->memory)))
        return -ENOMEM;
    if (!keeps_chain)
        item->chain = NULL, item->chain_length = 0;
    return 1;
}

/* Another CPU wrote it, and an unwinder would meet each line of a stack copy alone. */
static void prefetch_record(const struct perf_event_header *record, size_t most)
{
    const char *at = (const char *)record, *last = at + RS_MIN(record->size, most) - 1;
    while ((at += 64) < last)
        rs_prefetch(at);
    rs_prefetch(last);
}

void rs_slot_decode(struct rs_slot *slot, const struct rs_source *source, const struct rs_pipeline_options *options,
                    struct rs_chain_maker *chain_maker)
{
    struct decoder decoder = {slot, source, options, chain_maker};
    struct rs_pipeline_item *items = slot->items.items;
    const struct rs_header_event *events = source->header->events.items;
    const size_t given = slot->items.count;
    const bool may_be_plain = !slot->has_runtime_frames;
    size_t count = 0;
    slot->result = 0;
    slot->deep_stacks.count = 0;
    for (size_t i = 0; i < given; i++) {
        rs_prefetch(items[RS_MIN(i + 16, given - 1)].record);
        if (i + 4 < given && options->stacks)
            prefetch_record(items[i + 4].record, 4 * RS_KIB);
        if (count != i)
            items[count] = items[i];
        struct rs_pipeline_item *item = &items[count];
        item->kept = passes(options->filter, item);
        bool is_done = item->record->type != PERF_RECORD_SAMPLE ||
                       (may_be_plain && decode_plain(&events[item->layout_event], options, item));
        int keep = is_done ? 1 : decode_sample(&decoder, item);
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

struct live_stack {
    struct rs_live_stack stack;
    struct rs_repairs *repairs;
    const struct rs_deep_stack *deep;
};

static size_t read_live(const struct rs_live_stack *stack, uint64_t address, void *bytes, size_t size)
{
    const struct live_stack *live = RS_CONTAINER_OF(stack, struct live_stack, stack);
    return live->repairs->read_stack(live->repairs, live->deep->pid, live->deep->tid, address, bytes, size);
}

void rs_slot_join_stacks(struct rs_slot *slot, struct rs_joiner *joiner, const struct rs_source *source,
                         const struct rs_chain_maker *chain_maker)
{
    bool is_live = source->repairs && source->repairs->read_stack;
    for (size_t i = 0; i < slot->deep_stacks.count && slot->result == 0; i++) {
        struct rs_deep_stack *deep = &slot->deep_stacks.items[i];
        struct rs_pipeline_item *item = &slot->items.items[deep->item], *end = slot->items.items + slot->items.count;
        struct live_stack live = {{read_live}, source->repairs, deep};
        struct rs_joined_sample sample = {
            deep->pid, deep->tid, item->time, item->task.user, is_live ? &live.stack : NULL, chain_maker->unwinder};
        rs_joiner_join(joiner, &sample, &deep->chain);
        if (deep->chain.entries == item->chain)
            continue;
        const uint64_t *chain = rs_arena_copy(&slot->memory, deep->chain.entries, deep->chain.count * sizeof *chain);
        if (!chain) {
            slot->result = rs_fail_memory(&slot->error);
            return;
        }
        do {
            item->chain = chain;
            item->chain_length = (uint32_t)deep->chain.count;
        } while (++item < end && item->is_repeat);
    }
}
