/* SPDX-License-Identifier: MIT */
#include "runtime/v8/heap.h"

#include <stdlib.h>

#define SAMPLE_BUDGET (96 * RS_MIB)
#define MAX_BYTE_ARRAY (4 * RS_MIB)
#define MAX_KNOWN_MAPS 4096
#define MAP_INSTANCE_TYPE 12
#define ARRAY_LENGTH 8
#define ARRAY_START 16

void rs_v8_heap_begin(struct rs_v8_heap *heap, uint64_t sample_time, uint64_t now)
{
    heap->clock.now = RS_MAX(now, sample_time);
    heap->clock.sample = sample_time ? sample_time : now;
    heap->budget = SAMPLE_BUDGET;
}

void rs_v8_heap_clear(struct rs_v8_heap *heap)
{
    rs_map_free(&heap->instance_types);
    rs_map_free(&heap->scripts);
    rs_map_free(&heap->functions);
    rs_map_free(&heap->bytecodes);
    rs_code_map_free(&heap->codes);
    rs_arena_free(&heap->arena);
}

size_t rs_v8_read(struct rs_v8_heap *heap, uint64_t address, void *bytes, size_t size)
{
    /* This bounds the count of small reads too. */
    size_t cost = RS_MAX(size, RS_KIB);
    if (cost > heap->budget)
        return 0;
    heap->budget -= cost;
    uint64_t offset = address % sizeof heap->blocks->bytes, start = address - offset;
    if (size > sizeof heap->blocks->bytes - offset)
        return heap->process->read(heap->process, address, bytes, size);
    struct rs_v8_block *block = &heap->blocks[rs_hash_u64(start) % RS_COUNT_OF(heap->blocks)];
    if (block->address != start || block->time != heap->clock.now) {
        block->address = start;
        block->time = heap->clock.now;
        block->size = heap->process->read(heap->process, start, block->bytes, sizeof block->bytes);
    }
    size = RS_MIN(size, block->size - RS_MIN(offset, block->size));
    memcpy(bytes, block->bytes + offset, size);
    return size;
}

void *rs_v8_new(struct rs_v8_heap *heap, size_t count, size_t size)
{
    size_t total = RS_MAX(count * size, (size_t)1);
    void *items = rs_arena_alloc(&heap->arena, total);
    return items ? memset(items, 0, total) : NULL;
}

void rs_v8_remember(struct rs_map *map, uint64_t key, void *pointer)
{
    struct rs_map_entry *entry = rs_map_insert(map, key);
    if (entry)
        entry->pointer = pointer;
}

static enum rs_v8_type classify(const struct rs_v8_layout *layout, int32_t instance_type)
{
    for (size_t i = 0; i < layout->type_count; i++)
        if (instance_type >= layout->types[i].first && instance_type <= layout->types[i].last)
            return layout->types[i].type;
    return RS_V8_OTHER;
}

/* Gives the map's own map, or 0. */
static uint64_t read_map(struct rs_v8_heap *heap, uint64_t map, uint16_t *instance_type)
{
    uint64_t words[2];
    if (!rs_v8_is_pointer(map) || rs_v8_read(heap, map - 1, words, sizeof words) != sizeof words)
        return 0;
    memcpy(instance_type, (const char *)words + MAP_INSTANCE_TYPE, sizeof *instance_type);
    return words[0];
}

static enum rs_v8_type look_up_map(struct rs_v8_heap *heap, uint64_t map, uint16_t *instance_type)
{
    const struct rs_map_entry *known = rs_map_find(&heap->instance_types, map);
    if (known) {
        *instance_type = (uint16_t)known->value;
        return classify(heap->layout, *instance_type);
    }
    uint16_t meta_type;
    uint64_t meta_map = read_map(heap, map, instance_type);
    enum rs_v8_type type = meta_map ? classify(heap->layout, *instance_type) : RS_V8_OTHER;
    if (type == RS_V8_OTHER || !read_map(heap, meta_map, &meta_type) || classify(heap->layout, meta_type) != RS_V8_MAP)
        return RS_V8_OTHER;
    /* The maps of V8's own objects are in its read-only space, and stay there. Those of closures come and go. */
    if (type != RS_V8_CLOSURE && type != RS_V8_MAP && heap->instance_types.count < MAX_KNOWN_MAPS) {
        struct rs_map_entry *entry = rs_map_insert(&heap->instance_types, map);
        if (entry)
            entry->value = *instance_type;
    }
    return type;
}

enum rs_v8_type rs_v8_type_of_map(struct rs_v8_heap *heap, uint64_t map)
{
    uint16_t instance_type;
    return rs_v8_is_pointer(map) ? look_up_map(heap, map, &instance_type) : RS_V8_OTHER;
}

enum rs_v8_type rs_v8_load(struct rs_v8_heap *heap, uint64_t value, struct rs_v8_object *object)
{
    /* The collector leaves the new address, with no tag, in place of the map. A young object is moved twice. */
    const int max_moves = 2;
    value &= ~RS_V8_WEAK;
    for (int moves = 0; moves <= max_moves && rs_v8_is_pointer(value); moves++) {
        *object = (struct rs_v8_object){.pointer = value};
        if (rs_v8_read(heap, value - 1, object->bytes, sizeof object->bytes) < 2 * sizeof value)
            break;
        uint64_t map = rs_v8_word(object, 0);
        if (rs_v8_is_pointer(map))
            return object->type = look_up_map(heap, map, &object->instance_type);
        value = map + 1;
    }
    *object = (struct rs_v8_object){0};
    return RS_V8_OTHER;
}

uint64_t rs_v8_field(struct rs_v8_heap *heap, const struct rs_v8_object *object, uint64_t offset)
{
    uint64_t word;
    if (offset <= sizeof object->bytes - sizeof word)
        return rs_v8_word(object, (int32_t)offset);
    return rs_v8_read(heap, object->pointer - 1 + offset, &word, sizeof word) == sizeof word ? word : 0;
}

uint64_t rs_v8_element(struct rs_v8_heap *heap, const struct rs_v8_object *array, int32_t index)
{
    if (array->type != RS_V8_ARRAY || index < 0 || index >= rs_v8_small_integer(rs_v8_word(array, ARRAY_LENGTH)))
        return 0;
    return rs_v8_field(heap, array, ARRAY_START + (uint64_t)index * sizeof(uint64_t));
}

uint8_t *rs_v8_copy_bytes(struct rs_v8_heap *heap, uint64_t value, enum rs_v8_type type, size_t *size)
{
    struct rs_v8_object array;
    if (rs_v8_load(heap, value, &array) != type)
        return NULL;
    *size = (uint32_t)rs_v8_small_integer(rs_v8_word(&array, ARRAY_LENGTH));
    *size *= type == RS_V8_ARRAY ? sizeof(uint64_t) : 1;
    uint64_t start =
        array.pointer - 1 + (uint64_t)(type == RS_V8_BYTECODE ? heap->layout->bytecode_start : ARRAY_START);
    uint8_t *bytes = *size <= MAX_BYTE_ARRAY ? malloc(*size + 1) : NULL;
    if (bytes && rs_v8_read(heap, start, bytes, *size) == *size)
        return bytes;
    free(bytes);
    return NULL;
}
