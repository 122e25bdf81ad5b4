/* SPDX-License-Identifier: MIT */
#include "flight/segment.h"

#include "base/hash.h"

/* About what a task keeps alive beside its mappings. */
#define TASK_BYTES 256

/* The record follows, less the entries of its call chain. */
struct entry {
    uint64_t time;
    uint32_t task, stack;
    uint32_t event;
    uint16_t chain_offset, chain_count;
};

void rs_task_hold(const struct rs_task *task)
{
    if (task->thread)
        rs_thread_hold(task->thread);
    rs_space_hold(task->user);
    rs_space_hold(task->kernel);
}

void rs_task_release(const struct rs_task *task)
{
    rs_thread_release(task->thread);
    rs_space_release(task->user);
    rs_space_release(task->kernel);
}

struct rs_segment *rs_segment_new(void)
{
    struct rs_segment *segment = calloc(1, sizeof *segment);
    if (segment)
        segment->references = 1;
    return segment;
}

void rs_segment_release(struct rs_segment *segment)
{
    if (!segment || --segment->references)
        return;
    for (size_t i = 0; i < segment->tasks.count; i++)
        rs_task_release(&segment->tasks.items[i]);
    rs_buffer_free(&segment->entries);
    rs_stack_tree_free(&segment->stacks);
    rs_vector_free(&segment->addresses);
    rs_vector_free(&segment->tasks);
    rs_index_free(&segment->address_index);
    rs_index_free(&segment->task_index);
    free(segment);
}

/* RS_NONE when out of memory, as for a node. */
static uint32_t intern_task(struct rs_segment *segment, const struct rs_task *task)
{
    uint64_t hash = rs_hash_bytes(task, sizeof *task, 0);
    struct rs_probe probe = rs_index_probe(&segment->task_index, hash);
    for (uint32_t id; (id = rs_index_next(&segment->task_index, &probe)) != RS_NONE;)
        if (!memcmp(&segment->tasks.items[id], task, sizeof *task))
            return id;
    if (!rs_vector_reserve(&segment->tasks, 1) || !rs_index_add(&segment->task_index, hash, segment->tasks.count))
        return RS_NONE;
    rs_task_hold(task);
    segment->task_bytes += TASK_BYTES + rs_space_count_bytes(task->user);
    segment->tasks.items[segment->tasks.count] = *task;
    return (uint32_t)segment->tasks.count++;
}

static uint32_t intern_node(struct rs_segment *segment, uint32_t caller, uint64_t address)
{
    uint64_t hash = rs_hash_u64(address);
    struct rs_probe probe = rs_index_probe(&segment->address_index, hash);
    uint32_t id;
    while ((id = rs_index_next(&segment->address_index, &probe)) != RS_NONE && segment->addresses.items[id] != address)
        continue;
    id = id != RS_NONE ? id : rs_index_append(&segment->address_index, hash, &segment->addresses, address);
    return id == RS_NONE ? RS_NONE : rs_stack_tree_child(&segment->stacks, caller, id);
}

static bool intern_chain(struct rs_segment *segment, const struct rs_layout *layout,
                         const struct perf_event_header *record, struct entry *entry)
{
    struct rs_sample sample;
    if (record->type != PERF_RECORD_SAMPLE || rs_sample_decode(layout, record, &sample, NULL) < 0 ||
        !sample.callchain_count)
        return true;
    entry->chain_offset = (uint16_t)((const char *)sample.callchain - (const char *)record);
    entry->chain_count = (uint16_t)sample.callchain_count;
    for (size_t i = sample.callchain_count; i--;)
        if ((entry->stack = intern_node(segment, entry->stack, sample.callchain[i])) == RS_NONE)
            return false;
    return true;
}

bool rs_segment_add(struct rs_segment *segment, const struct rs_layout *layout, const struct rs_moment *moment)
{
    const char *record = (const char *)moment->record;
    struct entry entry = {moment->time, intern_task(segment, &moment->task), RS_NONE, moment->event};
    if (entry.task == RS_NONE || !intern_chain(segment, layout, moment->record, &entry))
        return false;
    size_t chain_end = entry.chain_offset + entry.chain_count * sizeof(uint64_t);
    size_t rest = moment->record->size - chain_end;
    if (!rs_buffer_room(&segment->entries, sizeof entry + entry.chain_offset + rest))
        return false;
    if (!segment->entries.size)
        segment->oldest = moment->time;
    segment->newest = moment->time;
    rs_buffer_add(&segment->entries, &entry, sizeof entry);
    rs_buffer_add(&segment->entries, record, entry.chain_offset);
    rs_buffer_add(&segment->entries, record + chain_end, rest);
    return true;
}

static void *shrink(void *items, size_t *capacity, size_t count, size_t item_size)
{
    void *smaller = count ? realloc(items, count * item_size) : NULL;
    if (smaller)
        *capacity = count;
    return smaller ? smaller : items;
}

void rs_segment_seal(struct rs_segment *segment)
{
    if (segment->sealed)
        return;
    segment->sealed = true;
    rs_index_free(&segment->stacks.index);
    rs_index_free(&segment->address_index);
    rs_index_free(&segment->task_index);
    segment->entries.data = shrink(segment->entries.data, &segment->entries.capacity, segment->entries.size, 1);
    struct rs_stack_tree *tree = &segment->stacks;
    tree->nodes.items = shrink(tree->nodes.items, &tree->nodes.capacity, tree->nodes.count, sizeof *tree->nodes.items);
    segment->addresses.items =
        shrink(segment->addresses.items, &segment->addresses.capacity, segment->addresses.count, sizeof(uint64_t));
}

size_t rs_segment_bytes(const struct rs_segment *segment)
{
    size_t index_slots = (size_t)segment->stacks.index.mask + segment->address_index.mask + segment->task_index.mask;
    return sizeof *segment + segment->entries.capacity +
           segment->stacks.nodes.capacity * sizeof(struct rs_profile_stack) +
           segment->addresses.capacity * sizeof(uint64_t) + segment->task_bytes +
           index_slots * sizeof(struct rs_index_slot);
}

static const struct perf_event_header *rebuild(const struct rs_segment *segment, const struct entry *entry,
                                               const struct perf_event_header *stored, struct rs_record_room *room)
{
    uint64_t *at = mempcpy(room->words, stored, entry->chain_offset);
    for (uint32_t node = entry->stack; node != RS_NONE; node = segment->stacks.nodes.items[node].parent)
        *at++ = segment->addresses.items[segment->stacks.nodes.items[node].frame];
    memcpy(at, (const char *)stored + entry->chain_offset, stored->size - (size_t)(at - room->words) * sizeof *at);
    return (const struct perf_event_header *)room->words;
}

bool rs_segment_read(const struct rs_segment *segment, size_t *position, struct rs_record_room *room,
                     struct rs_moment *moment)
{
    if (*position >= segment->entries.size)
        return false;
    const struct entry *entry = (const void *)(segment->entries.data + *position);
    const struct perf_event_header *stored = (const void *)(entry + 1);
    *position += sizeof *entry + stored->size - entry->chain_count * sizeof(uint64_t);
    *moment = (struct rs_moment){room && entry->chain_count ? rebuild(segment, entry, stored, room) : stored,
                                 entry->time, entry->event, segment->tasks.items[entry->task]};
    return true;
}
