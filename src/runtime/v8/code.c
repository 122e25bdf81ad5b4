/* SPDX-License-Identifier: MIT */
#include "runtime/v8/code.h"

#include <stdlib.h>

#include "base/cursor.h"
#include "runtime/v8/exits.h"

#define CODE_ALIGNMENT 32
#define MAX_CODE_SIZE (4 * RS_MIB)
#define FIRST_SEARCH (2 * RS_KIB)
#define NEXT_SEARCH (16 * RS_KIB)
#define FINGERPRINT_SIZE 256
#define STREAM_CODE 8
#define STREAM_RELOCATIONS 16
#define CODE_RELOCATIONS 8
#define KIND_MASK 15
#define INLINING_SIZE 16
#define MAX_INLININGS 4096

/* In deoptimization data: indexes from that of the inlinings. */
#define EXITS_START 1
#define EAGER_EXITS 2
#define LAZY_EXITS 3

/* The last kinds are baseline, Maglev and TurboFan. */
static int32_t kind_of(const struct rs_v8_layout *layout, const struct rs_v8_object *code)
{
    return (int32_t)(rs_v8_word(code, layout->code_flags) & KIND_MASK);
}

static int32_t small_element(struct rs_v8_heap *heap, const struct rs_v8_object *array, int32_t index)
{
    return rs_v8_small_integer(rs_v8_element(heap, array, index));
}

static void read_inlinings(struct rs_v8_heap *heap, const struct rs_v8_object *data, struct rs_v8_code *code)
{
    size_t size = 0;
    uint8_t *bytes =
        rs_v8_copy_bytes(heap, rs_v8_element(heap, data, heap->layout->deopt_inlinings), RS_V8_BYTE_ARRAY, &size);
    struct rs_cursor cursor = rs_cursor_over(bytes, size, false);
    size_t count = RS_MIN(rs_cursor_left(&cursor) / INLINING_SIZE, (size_t)MAX_INLININGS);
    struct rs_v8_inlining *inlinings = count ? rs_v8_new(heap, count, sizeof *inlinings) : NULL;
    struct rs_v8_object literals;
    rs_v8_load(heap, inlinings ? rs_v8_element(heap, data, heap->layout->deopt_literals) : 0, &literals);
    for (size_t i = 0; inlinings && i < count; i++) {
        inlinings[i].call = rs_v8_unpack_position(rs_cursor_u64(&cursor));
        int32_t literal = (int32_t)rs_cursor_u32(&cursor);
        rs_cursor_u32(&cursor);
        /* A function may be inlined into itself. */
        inlinings[i].function =
            literal == -1 ? code->function : rs_v8_function_at(heap, rs_v8_element(heap, &literals, literal));
    }
    code->inlinings = inlinings;
    code->inlining_count = inlinings ? count : 0;
    free(bytes);
}

static void read_exits(struct rs_v8_heap *heap, const struct rs_v8_object *object, const struct rs_v8_object *data,
                       struct rs_v8_code *code)
{
    const struct rs_v8_layout *layout = heap->layout;
    uint32_t count = (uint32_t)small_element(heap, data, layout->deopt_inlinings + EAGER_EXITS) +
                     (uint32_t)small_element(heap, data, layout->deopt_inlinings + LAZY_EXITS);
    struct rs_v8_object holder = *object;
    if (layout->stream_has_relocations)
        rs_v8_load(heap, rs_v8_word(object, layout->code_stream), &holder);
    uint64_t relocations = rs_v8_word(&holder, layout->stream_has_relocations ? STREAM_RELOCATIONS : CODE_RELOCATIONS);
    code->exits_start = small_element(heap, data, layout->deopt_inlinings + EXITS_START);
    code->exits = rs_v8_read_exits(heap, relocations, code->exits_start);
    code->has_lost_data = !count && code->exits.count;
    if (code->exits.count != count)
        code->exits = (struct rs_v8_positions){0};
}

static bool read_optimized(struct rs_v8_heap *heap, const struct rs_v8_object *object, struct rs_v8_code *code)
{
    const struct rs_v8_layout *layout = heap->layout;
    struct rs_v8_object data;
    if (rs_v8_load(heap, rs_v8_word(object, layout->code_data), &data) != RS_V8_ARRAY ||
        !rs_v8_read_positions(heap, rs_v8_word(object, layout->code_positions), &code->positions))
        return false;
    /* The data is empty for code that never deoptimizes. */
    code->function = rs_v8_function_at(heap, rs_v8_element(heap, &data, layout->deopt_shared));
    read_inlinings(heap, &data, code);
    read_exits(heap, object, &data, code);
    code->is_placed_by_exits = !code->positions.count && kind_of(layout, object) == layout->kind_baseline + 1;
    if (code->is_placed_by_exits)
        code->positions = rs_v8_maglev_positions(heap, code->range, &code->exits);
    return true;
}

static bool read_baseline(struct rs_v8_heap *heap, const struct rs_v8_object *object, struct rs_v8_code *code)
{
    struct rs_v8_object bytecode;
    code->bytecode = rs_v8_unwrap_bytecode(heap, object->pointer);
    if (rs_v8_load(heap, code->bytecode, &bytecode) != RS_V8_BYTECODE)
        return false;
    struct rs_v8_positions positions = rs_v8_bytecode_positions(heap, &bytecode);
    code->positions =
        rs_v8_baseline_positions(heap, rs_v8_word(object, heap->layout->code_positions), code->bytecode, &positions);
    return true;
}

static uint64_t header_of(const struct rs_v8_heap *heap, uint64_t start)
{
    return start - (uint64_t)heap->layout->instructions_start;
}

/* The header points to the code's tables, and the first instructions to its objects and callees. 0 if unreadable. */
static uint64_t fingerprint(struct rs_v8_heap *heap, struct rs_code_range code)
{
    uint8_t bytes[FINGERPRINT_SIZE];
    uint64_t header = header_of(heap, code.start);
    size_t count = RS_MIN(sizeof bytes, code.end - header);
    return rs_v8_read(heap, header, bytes, count) == count ? rs_hash_bytes(bytes, count, code.end) | 1 : 0;
}

static bool is_unchanged(struct rs_v8_heap *heap, struct rs_v8_code *code, uint64_t closure)
{
    if (rs_v8_check_holds(&heap->clock, &code->checked, closure))
        return true;
    uint64_t found = code->is_gone ? 0 : fingerprint(heap, code->range);
    if (found == code->fingerprint) {
        rs_v8_renew_check(&heap->clock, &code->checked, closure);
        return true;
    }
    /* Memory that cannot be read is mostly that of a process that has ended. */
    if (found)
        heap->clock.last_change = heap->clock.now;
    code->is_gone |= found != 0;
    return false;
}

static bool load_code_object(struct rs_v8_heap *heap, uint64_t header, struct rs_v8_object *object)
{
    if (rs_v8_load(heap, header + 1, object) != RS_V8_INSTRUCTION_STREAM)
        return object->type == RS_V8_CODE;
    uint64_t stream = object->pointer;
    return rs_v8_load(heap, rs_v8_word(object, STREAM_CODE), object) == RS_V8_CODE &&
           rs_v8_word(object, heap->layout->code_stream) == stream;
}

static struct rs_v8_code *code_of(struct rs_code_range *range)
{
    return range ? RS_CONTAINER_OF(range, struct rs_v8_code, range) : NULL;
}

static void evict(void *context, struct rs_code_range *old, struct rs_code_range *successor RS_UNUSED)
{
    struct rs_v8_clock *clock = context;
    if (!code_of(old)->is_gone && rs_v8_is_recent(clock, &code_of(old)->checked))
        clock->last_change = clock->now;
}

/* The code that begins at `start`, if it holds `address`. */
static struct rs_v8_code *read_code(struct rs_v8_heap *heap, uint64_t start, uint64_t address)
{
    const struct rs_v8_layout *layout = heap->layout;
    struct rs_v8_object object;
    if (!load_code_object(heap, header_of(heap, start), &object))
        return NULL;
    uint32_t size = (uint32_t)rs_v8_word(&object, layout->code_size);
    if (size > MAX_CODE_SIZE || address < start || address >= start + size)
        return NULL;
    struct rs_v8_code code = {{start, start + size}, .checked = rs_v8_first_check(&heap->clock, 0)};
    int32_t kind = kind_of(layout, &object);
    if (kind >= layout->kind_baseline)
        code.kind = kind == layout->kind_baseline ? RS_V8_CODE_BASELINE : RS_V8_CODE_OPTIMIZED;
    else if (kind == layout->kind_regexp)
        code.kind = RS_V8_CODE_REGEXP;
    if (!(code.fingerprint = fingerprint(heap, code.range)) ||
        (code.kind == RS_V8_CODE_BASELINE && !read_baseline(heap, &object, &code)) ||
        (code.kind == RS_V8_CODE_OPTIMIZED && !read_optimized(heap, &object, &code)))
        return NULL;
    struct rs_v8_code *kept = rs_arena_copy(&heap->arena, &code, sizeof code);
    return kept && rs_code_map_insert(&heap->codes, &kept->range, evict, &heap->clock) ? kept : NULL;
}

/* The nearest start of instructions at or below `address`, by the map that begins their header; or 0. */
static uint64_t find_start(struct rs_v8_heap *heap, uint64_t address, uint64_t lowest)
{
    enum rs_v8_type wanted = heap->layout->has_instruction_streams ? RS_V8_INSTRUCTION_STREAM : RS_V8_CODE;
    uint64_t words[NEXT_SEARCH / sizeof(uint64_t)], header = header_of(heap, address - address % CODE_ALIGNMENT);
    lowest = RS_MAX(lowest, address - RS_MIN(address, MAX_CODE_SIZE));
    for (uint64_t reach = FIRST_SEARCH; header >= lowest && header <= address; reach = NEXT_SEARCH) {
        uint64_t back = RS_MIN(reach - CODE_ALIGNMENT, (header - lowest) / CODE_ALIGNMENT * CODE_ALIGNMENT);
        uint64_t base = header - back;
        if (rs_v8_read(heap, base, words, back + sizeof *words) != back + sizeof *words)
            return 0;
        for (; header - base <= back; header -= CODE_ALIGNMENT)
            if (rs_v8_type_of_map(heap, words[(header - base) / sizeof *words]) == wanted)
                return header + (uint64_t)heap->layout->instructions_start;
    }
    return 0;
}

struct rs_v8_code *rs_v8_code_at(struct rs_v8_heap *heap, uint64_t address, uint64_t lowest, uint64_t closure)
{
    struct rs_v8_code *known = code_of(rs_code_map_find(&heap->codes, address));
    if (known && is_unchanged(heap, known, closure))
        return known;
    uint64_t start = find_start(heap, address, lowest);
    struct rs_v8_code *code = start ? read_code(heap, start, address) : NULL;
    /* It may have been moved or freed since the sample, or the process may have ended. */
    return code || !known || !rs_v8_is_recent(&heap->clock, &known->checked) ? code : known;
}

/* A closure's address may be another's by now. That one's source would not hold the code's positions. */
static bool may_be_source_of(const struct rs_v8_function *function, const struct rs_v8_code *code)
{
    for (size_t i = 0; i < code->positions.count; i++) {
        const struct rs_v8_position *position = &code->positions.entries[i];
        if (position->inlining == RS_V8_NOT_INLINED && position->source != RS_V8_NO_POSITION &&
            (position->source < function->start || position->source > function->end))
            return false;
    }
    return true;
}

const struct rs_v8_function *rs_v8_code_function(struct rs_v8_heap *heap, struct rs_v8_code *code,
                                                 const struct rs_v8_clues *clues)
{
    if (!code->function && code->kind == RS_V8_CODE_BASELINE) {
        const struct rs_v8_bytecode *bytecode = rs_v8_bytecode_at(heap, code->bytecode, clues);
        code->function = bytecode ? bytecode->function : NULL;
    } else if (!code->function && !code->has_lost_data) {
        const struct rs_v8_function *function = rs_v8_function_at(heap, rs_v8_shared_of(heap, clues->values[0]));
        code->function = function && may_be_source_of(function, code) ? function : NULL;
    }
    return code->function;
}

/* Leaves the inlined calls of `position` until `other` is within it too. A call has a lower index than those in it. */
static bool keep_common_calls(const struct rs_v8_code *code, struct rs_v8_position *position,
                              struct rs_v8_position other)
{
    while (position->inlining != other.inlining) {
        struct rs_v8_position *inner = position->inlining > other.inlining ? position : &other;
        if ((size_t)inner->inlining >= code->inlining_count ||
            code->inlinings[inner->inlining].call.inlining >= inner->inlining)
            return false;
        *inner = code->inlinings[inner->inlining].call;
    }
    return true;
}

bool rs_v8_code_position(const struct rs_v8_code *code, uint64_t address, bool exact, struct rs_v8_position *position)
{
    int32_t offset = (int32_t)(address - code->range.start);
    bool is_in_exit = rs_v8_is_in_exit(code, address);
    const struct rs_v8_positions *positions = is_in_exit ? &code->exits : &code->positions;
    *position = rs_v8_position_at(positions, offset - (!exact && !is_in_exit));
    /* Somewhere between two exits, one function ends or another begins. */
    if (exact && !is_in_exit && code->is_placed_by_exits &&
        !keep_common_calls(code, position, rs_v8_position_at(positions, position->offset - 1)))
        return false;
    return positions->count || !code->inlining_count;
}
