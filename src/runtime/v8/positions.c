/* SPDX-License-Identifier: MIT */
#include "runtime/v8/positions.h"

#include "base/cursor.h"
#include "base/vector.h"

#define FUNCTION_ENTRY (-1)
#define MAX_POSITIONS (256 * RS_KIB)

typedef RS_VECTOR(struct rs_v8_position) position_list;

struct rs_v8_position rs_v8_unpack_position(uint64_t packed)
{
    /* The lowest bit marks a place in V8's own source. Each field is stored plus one. */
    return (struct rs_v8_position){0, packed & 1 ? RS_V8_NO_POSITION : (int32_t)(packed >> 1 & 0x3fffffff) - 1,
                                   (int32_t)(packed >> 31 & 0xffff) - 1};
}

static int64_t read_zigzag(struct rs_cursor *cursor)
{
    uint64_t value = rs_cursor_uleb128(cursor);
    return (int64_t)(value >> 1) ^ -(int64_t)(value & 1);
}

/* Beside the distance is a flag for a statement: in its sign, or in its low bits once there were two flags. */
static uint64_t read_distance(const struct rs_v8_layout *layout, struct rs_cursor *cursor)
{
    if (layout->has_breakable_positions)
        return rs_cursor_uleb128(cursor) >> 2;
    int64_t value = read_zigzag(cursor);
    return (uint64_t)(value < 0 ? -(value + 1) : value);
}

static void add(position_list *list, struct rs_v8_position position, int64_t offset, struct rs_cursor *cursor)
{
    position.offset = (int32_t)offset;
    if (offset > INT32_MAX || list->count == MAX_POSITIONS || !rs_vector_push(list, position))
        rs_cursor_fail(cursor);
}

/* Frees the list. */
static struct rs_v8_positions keep(struct rs_v8_heap *heap, position_list *list, bool is_sound)
{
    struct rs_v8_positions positions = {0};
    if (is_sound && list->count)
        positions.entries = rs_arena_copy(&heap->arena, list->items, list->count * sizeof *list->items);
    positions.count = positions.entries ? list->count : 0;
    rs_vector_free(list);
    return positions;
}

bool rs_v8_read_positions(struct rs_v8_heap *heap, uint64_t table, struct rs_v8_positions *positions)
{
    size_t size = 0;
    uint8_t *bytes = rs_v8_copy_bytes(heap, table, RS_V8_BYTE_ARRAY, &size);
    struct rs_cursor cursor = rs_cursor_over(bytes, size, false);
    position_list list = {0};
    uint64_t packed = 0;
    for (int64_t offset = FUNCTION_ENTRY; rs_cursor_left(&cursor);) {
        offset += (uint32_t)read_distance(heap->layout, &cursor);
        packed += (uint64_t)read_zigzag(&cursor);
        add(&list, rs_v8_unpack_position(packed), offset, &cursor);
    }
    *positions = keep(heap, &list, !cursor.failed);
    bool is_sound = bytes && (positions->count || !size);
    free(bytes);
    return is_sound;
}

struct rs_v8_positions rs_v8_bytecode_positions(struct rs_v8_heap *heap, const struct rs_v8_object *bytecode)
{
    struct rs_v8_positions positions;
    rs_v8_read_positions(heap, rs_v8_word(bytecode, heap->layout->bytecode_positions), &positions);
    return positions;
}

static void skip_bytecode(const struct rs_v8_layout *layout, struct rs_cursor *bytecodes)
{
    /* The first four are prefixes that widen the operands: Wide, ExtraWide, and the debugger's pair. */
    unsigned opcode = rs_cursor_u8(bytecodes), scale = opcode < 4 ? 1 + opcode % 2 : 0;
    if (scale)
        opcode = rs_cursor_u8(bytecodes);
    rs_cursor_bytes(bytecodes, (uint64_t)layout->bytecode_sizes[scale][opcode] - 1);
}

struct rs_v8_positions rs_v8_baseline_positions(struct rs_v8_heap *heap, uint64_t table, uint64_t bytecode,
                                                const struct rs_v8_positions *of_bytecode)
{
    size_t table_size = 0, bytecode_size = 0;
    uint8_t *table_bytes = rs_v8_copy_bytes(heap, table, RS_V8_BYTE_ARRAY, &table_size);
    uint8_t *bytecode_bytes = rs_v8_copy_bytes(heap, bytecode, RS_V8_BYTECODE, &bytecode_size);
    struct rs_cursor lengths = rs_cursor_over(table_bytes, table_size, false);
    struct rs_cursor bytecodes = rs_cursor_over(bytecode_bytes, bytecode_size, false);
    position_list list = {0};
    add(&list, rs_v8_position_at(of_bytecode, FUNCTION_ENTRY), 0, &lengths);
    int64_t offset = (uint32_t)rs_cursor_uleb128(&lengths);
    while (list.count && rs_cursor_left(&lengths) && !bytecodes.failed) {
        struct rs_v8_position position = rs_v8_position_at(of_bytecode, (int32_t)rs_cursor_offset(&bytecodes));
        if (position.source != list.items[list.count - 1].source)
            add(&list, position, offset, &lengths);
        offset += (uint32_t)rs_cursor_uleb128(&lengths);
        skip_bytecode(heap->layout, &bytecodes);
    }
    free(table_bytes);
    free(bytecode_bytes);
    return keep(heap, &list, !lengths.failed && !bytecodes.failed && !rs_cursor_left(&bytecodes));
}

struct rs_v8_position rs_v8_position_at(const struct rs_v8_positions *positions, int32_t offset)
{
    size_t low = 0, high = positions->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (positions->entries[middle].offset <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? positions->entries[low - 1] : RS_V8_NOWHERE;
}
