/* SPDX-License-Identifier: MIT */
#include "runtime/v8/exits.h"

#include "base/cursor.h"
#include "base/vector.h"
#include "unwind/arch.h"

#define EXIT_SIZE 4
#define MAX_EXITS 65536
#define MAX_SAFEPOINTS 65536
#define MAX_MAGLEV_SIZE RS_MIB
#define NO_EXIT (-1)
#define PASSES 3

/*
 * An exit has four relocations, whose kinds are consecutive: its position, its inlining, a reason and a number. Each is
 * a kind, a distance from the one before, and a value. That pattern finds them, whatever numbers a version gives the
 * kinds.
 */
static bool read_exit(struct rs_cursor *cursor, struct rs_v8_position *position)
{
    const unsigned long_form = 3, next_kind = 4;
    unsigned kind = rs_cursor_u8(cursor);
    rs_cursor_u8(cursor);
    position->source = (int32_t)rs_cursor_u32(cursor);
    if (kind % next_kind != long_form || rs_cursor_u16(cursor) != kind + next_kind)
        return false;
    position->inlining = (int32_t)rs_cursor_u32(cursor);
    return rs_cursor_u16(cursor) == kind + 2 * next_kind && rs_cursor_bytes(cursor, 1) &&
           rs_cursor_u16(cursor) == kind + 3 * next_kind && rs_cursor_bytes(cursor, 4);
}

struct rs_v8_positions rs_v8_read_exits(struct rs_v8_heap *heap, uint64_t relocations, int32_t first)
{
    size_t size = 0;
    bool is_sound = first >= 0 && first < INT32_MAX - MAX_EXITS * EXIT_SIZE;
    uint8_t *bytes = is_sound ? rs_v8_copy_bytes(heap, relocations, RS_V8_BYTE_ARRAY, &size) : NULL;
    RS_VECTOR(struct rs_v8_position) exits = {0};
    /* They are written backwards. */
    for (size_t i = 0; bytes && i < size / 2; i++) {
        uint8_t byte = bytes[i];
        bytes[i] = bytes[size - 1 - i];
        bytes[size - 1 - i] = byte;
    }
    for (size_t at = 0; bytes && at < size && exits.count < MAX_EXITS;) {
        struct rs_cursor cursor = rs_cursor_over(bytes + at, size - at, false);
        struct rs_v8_position position = {first + (int32_t)exits.count * EXIT_SIZE};
        at += read_exit(&cursor, &position) && rs_vector_push(&exits, position) ? rs_cursor_offset(&cursor) : 1;
    }
    const struct rs_v8_position *kept =
        exits.count ? rs_arena_copy(&heap->arena, exits.items, exits.count * sizeof *kept) : NULL;
    struct rs_v8_positions positions = {kept, kept ? exits.count : 0};
    rs_vector_free(&exits);
    free(bytes);
    return positions;
}

struct instruction {
    int32_t offset, target;
    int32_t exit; /* its own, if it `has_exit`; or else the next that it comes to */
    bool has_exit;
    uint8_t flow;
};

struct safepoint {
    int32_t returns_to, exit;
};

struct listing {
    const struct rs_v8_positions *exits;
    RS_VECTOR(struct safepoint) safepoints;
    RS_VECTOR(struct instruction) instructions;
};

static int32_t exit_at(const struct rs_v8_positions *exits, uint64_t offset)
{
    uint64_t distance = offset - (uint64_t)exits->entries[0].offset;
    return distance % EXIT_SIZE == 0 && distance / EXIT_SIZE < exits->count ? (int32_t)(distance / EXIT_SIZE) : NO_EXIT;
}

static uint32_t read_number(struct rs_cursor *cursor, unsigned size)
{
    uint64_t number = 0;
    for (unsigned i = 0; i < size; i++)
        number |= (uint64_t)rs_cursor_u8(cursor) << 8 * i;
    return (uint32_t)number;
}

/* The table follows the instructions. It has an entry for each call, with the exit that would replace its return. */
static bool read_safepoints(struct rs_v8_heap *heap, uint64_t address, struct listing *listing)
{
    uint32_t header[4];
    if (rs_v8_read(heap, address, header, sizeof header) != sizeof header)
        return false;
    bool begins_with_frame_size = heap->layout->major >= 13;
    uint32_t count = header[begins_with_frame_size], form = header[begins_with_frame_size + 1];
    unsigned register_size = form >> 1 & 7, pc_size = form >> 4 & 7, index_size = form >> 7 & 7;
    if (!(form & 1) || !count || count > MAX_SAFEPOINTS)
        return count <= MAX_SAFEPOINTS;
    size_t size = (size_t)count * (2 * pc_size + index_size + 1 + register_size);
    uint8_t *bytes = malloc(size);
    bool ok = bytes && rs_v8_read(heap, address + sizeof header, bytes, size) == size;
    for (struct rs_cursor cursor = rs_cursor_over(bytes, size, false); ok && rs_cursor_left(&cursor);) {
        /* The index and the exit are stored plus one. */
        int32_t returns_to = (int32_t)read_number(&cursor, pc_size);
        uint32_t index = read_number(&cursor, index_size);
        int32_t exit = exit_at(listing->exits, read_number(&cursor, pc_size) - 1);
        rs_cursor_bytes(&cursor, 1 + register_size);
        ok = index == (uint32_t)exit + 1 && rs_vector_push(&listing->safepoints, (struct safepoint){returns_to, exit});
    }
    free(bytes);
    return ok;
}

static ssize_t read_copy(void *copy, uint64_t offset, void *bytes, size_t size)
{
    struct rs_cursor cursor = *(const struct rs_cursor *)copy;
    rs_cursor_seek(&cursor, offset);
    size = RS_MIN(size, rs_cursor_left(&cursor));
    memcpy(bytes, cursor.at, size);
    return (ssize_t)size;
}

static bool list_instructions(struct rs_cursor *copy, struct listing *listing)
{
    struct rs_code code = {read_copy, copy};
    const struct safepoint *safepoints = listing->safepoints.items;
    size_t next = 0;
    for (int32_t offset = 0, end; offset < listing->exits->entries[0].offset; offset = end) {
        struct rs_instruction decoded;
        rs_x86_64_decode(&code, (uint64_t)offset, &decoded);
        bool jumps = decoded.flow == RS_FLOW_BRANCH || decoded.flow == RS_FLOW_JUMP;
        struct instruction instruction = {offset, (int32_t)decoded.target,
                                          jumps ? exit_at(listing->exits, decoded.target) : NO_EXIT,
                                          .flow = (uint8_t)decoded.flow};
        end = offset + (int32_t)RS_MAX(decoded.length, 1U);
        while (next < listing->safepoints.count && safepoints[next].returns_to <= offset)
            next++;
        /* A switch has its table among the instructions. The next call puts the decoder back in step. */
        if (next < listing->safepoints.count && safepoints[next].returns_to <= end) {
            end = safepoints[next].returns_to;
            instruction.exit = safepoints[next].exit;
            instruction.flow = RS_FLOW_CALL;
        }
        instruction.has_exit = instruction.exit != NO_EXIT;
        if (!rs_vector_push(&listing->instructions, instruction))
            return false;
    }
    return true;
}

static int by_offset(const void *offset, const void *instruction)
{
    return RS_COMPARE(*(const int32_t *)offset, ((const struct instruction *)instruction)->offset);
}

static void spread_exits(struct instruction *instructions, size_t count)
{
    for (size_t i = count; i--;) {
        struct instruction *at = &instructions[i];
        bool goes_on = at->flow == RS_FLOW_NEXT || at->flow == RS_FLOW_CALL || at->flow == RS_FLOW_BRANCH;
        if (at->has_exit)
            continue;
        at->exit = goes_on && i + 1 < count ? at[1].exit : NO_EXIT;
        if (at->exit == NO_EXIT && (at->flow == RS_FLOW_JUMP || at->flow == RS_FLOW_BRANCH)) {
            const struct instruction *target = bsearch(&at->target, instructions, count, sizeof *at, by_offset);
            at->exit = target ? target->exit : NO_EXIT;
        }
    }
}

static struct rs_v8_positions keep_positions(struct rs_v8_heap *heap, const struct listing *listing)
{
    const struct instruction *instructions = listing->instructions.items;
    size_t count = 0;
    for (size_t i = 0; i < listing->instructions.count; i++)
        count += !i || instructions[i].exit != instructions[i - 1].exit;
    struct rs_v8_position *entries = rs_v8_new(heap, count, sizeof *entries), *entry = entries;
    for (size_t i = 0; entries && i < listing->instructions.count; i++) {
        if (i && instructions[i].exit == instructions[i - 1].exit)
            continue;
        *entry = instructions[i].exit == NO_EXIT ? RS_V8_NOWHERE : listing->exits->entries[instructions[i].exit];
        entry++->offset = instructions[i].offset;
    }
    return (struct rs_v8_positions){entries, entries ? count : 0};
}

struct rs_v8_positions rs_v8_maglev_positions(struct rs_v8_heap *heap, struct rs_code_range code,
                                              const struct rs_v8_positions *exits)
{
    uint64_t size = code.end - code.start;
    struct rs_v8_positions positions = {0};
    struct listing listing = {exits};
    bool is_sound = exits->count && (uint64_t)exits->entries[0].offset < size && size <= MAX_MAGLEV_SIZE;
    uint8_t *bytes = is_sound ? malloc(size) : NULL;
    struct rs_cursor copy = rs_cursor_over(bytes, size, false);
    if (bytes && rs_v8_read(heap, code.start, bytes, size) == size && read_safepoints(heap, code.end, &listing) &&
        list_instructions(&copy, &listing)) {
        /* A jump backwards learns its exit from the pass before. */
        for (int pass = 0; pass < PASSES; pass++)
            spread_exits(listing.instructions.items, listing.instructions.count);
        positions = keep_positions(heap, &listing);
    }
    free(bytes);
    rs_vector_free(&listing.safepoints);
    rs_vector_free(&listing.instructions);
    return positions;
}
