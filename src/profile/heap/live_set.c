/* SPDX-License-Identifier: MIT */
#include "profile/heap/live_set.h"

#include <string.h>

static void drop_block(struct rs_live_set *set, size_t index)
{
    struct rs_live_piece *blocks = set->blocks.items;
    rs_map_find(&set->block_at, blocks[set->blocks.count - 1].address)->value = index;
    rs_map_remove(&set->block_at, blocks[index].address);
    blocks[index] = blocks[--set->blocks.count];
}

static bool free_block(struct rs_live_set *set, uint64_t address, uint64_t serial, struct rs_live_listener listener)
{
    const struct rs_map_entry *entry = rs_map_find(&set->block_at, address);
    if (!entry || set->blocks.items[entry->value].serial > serial)
        return true;
    struct rs_live_piece block = set->blocks.items[entry->value];
    drop_block(set, entry->value);
    return listener.freed(listener.context, &block, block.weight, 0);
}

static size_t first_ending_after(const struct rs_live_set *set, uint64_t address)
{
    size_t low = 0;
    for (size_t high = set->mappings.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (set->mappings.items[middle].address + set->mappings.items[middle].size <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The vector has room. */
static void splice(struct rs_live_set *set, size_t at, size_t removed, const struct rs_live_piece *pieces, size_t count)
{
    struct rs_live_piece *place = set->mappings.items + at;
    memmove(place + count, place + removed, (set->mappings.count - at - removed) * sizeof *place);
    memcpy(place, pieces, count * sizeof *place);
    set->mappings.count += count - removed;
}

static struct rs_live_piece part_of(struct rs_live_piece piece, uint64_t start, uint64_t end)
{
    piece.weight = (uint64_t)((unsigned __int128)piece.weight * (end - start) / piece.size);
    piece.address = start;
    piece.size = end - start;
    return piece;
}

static bool unmap(struct rs_live_set *set, uint64_t start, uint64_t size, uint64_t serial,
                  struct rs_live_listener listener)
{
    uint64_t end = start + RS_MIN(size, UINT64_MAX - start);
    for (size_t at = first_ending_after(set, start);
         start < end && at < set->mappings.count && set->mappings.items[at].address < end;) {
        struct rs_live_piece piece = set->mappings.items[at], left[2] = {0};
        unsigned count = 0;
        if (piece.serial > serial) {
            at++;
            continue;
        }
        if (piece.address < start)
            left[count++] = part_of(piece, piece.address, start);
        if (piece.address + piece.size > end)
            left[count++] = part_of(piece, end, piece.address + piece.size);
        if (!rs_vector_reserve(&set->mappings, 1))
            return false;
        splice(set, at, 1, left, count);
        at += count;
        if (!listener.freed(listener.context, &piece, piece.weight - left[0].weight - left[1].weight, count))
            return false;
    }
    return true;
}

bool rs_live_set_add(struct rs_live_set *set, enum rs_heap_kind kind, struct rs_live_piece piece,
                     struct rs_live_listener listener)
{
    if (kind == RS_HEAP_MAPPING) {
        piece.size = RS_MIN(piece.size, UINT64_MAX - piece.address);
        if (!unmap(set, piece.address, piece.size, UINT64_MAX, listener) || !rs_vector_reserve(&set->mappings, 1))
            return false;
        if (piece.size) {
            splice(set, first_ending_after(set, piece.address), 0, &piece, 1);
            return true;
        }
    }
    struct rs_map_entry *entry;
    if (!free_block(set, piece.address, UINT64_MAX, listener) || !rs_vector_reserve(&set->blocks, 1) ||
        !(entry = rs_map_insert(&set->block_at, piece.address)))
        return false;
    entry->value = set->blocks.count;
    set->blocks.items[set->blocks.count++] = piece;
    return true;
}

bool rs_live_set_remove(struct rs_live_set *set, const struct rs_heap_record *record, struct rs_live_listener listener)
{
    if (record->kind == RS_HEAP_FREE)
        return free_block(set, record->address, record->serial, listener);
    return record->kind != RS_HEAP_UNMAP || unmap(set, record->address, record->size, record->serial, listener);
}

bool rs_live_set_filter(struct rs_live_set *set, bool (*keeps)(void *context, struct rs_live_piece *piece),
                        struct rs_live_listener listener)
{
    bool ok = true;
    for (size_t i = set->blocks.count; i--;)
        if (!keeps || !keeps(listener.context, &set->blocks.items[i]))
            ok &= free_block(set, set->blocks.items[i].address, UINT64_MAX, listener);
    size_t kept = 0;
    for (size_t i = 0; i < set->mappings.count; i++) {
        struct rs_live_piece *piece = &set->mappings.items[i];
        if (keeps && keeps(listener.context, piece))
            set->mappings.items[kept++] = *piece;
        else
            ok &= listener.freed(listener.context, piece, piece->weight, 0);
    }
    set->mappings.count = kept;
    return ok;
}

void rs_live_set_free(struct rs_live_set *set)
{
    rs_vector_free(&set->blocks);
    rs_vector_free(&set->mappings);
    rs_map_free(&set->block_at);
}
