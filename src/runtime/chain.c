/* SPDX-License-Identifier: MIT */
#include "runtime/chain.h"

/* Bit 0 is set, so that the address less 1, at which a caller is named, says the same. */
enum {
    INNER_SHIFT = 8,
    MOST_INNER = 255,
    OUTER_SHIFT = 1,
    MOST_OUTER = 127,
};

static size_t put_frame(uint64_t *entries, size_t count, const struct rs_native_frame *frame)
{
    if (frame->begins_inferred)
        count = rs_chain_put_inferred(entries, count);
    if (frame->exact)
        entries[count++] = (uint64_t)PERF_CONTEXT_USER;
    entries[count++] = frame->address;
    return count;
}

static uint64_t made_up_address(const struct rs_runtime_frame *frames, size_t count, size_t at)
{
    size_t inner = 0, outer = 0;
    while (inner < RS_MIN(at, MOST_INNER) && frames[at - inner - 1].hidden)
        inner++;
    while (outer < RS_MIN(count - at - 1, MOST_OUTER) && frames[at + outer + 1].hidden)
        outer++;
    return RS_RUNTIME_BASE + ((uint64_t)frames[at].number << RS_RUNTIME_FRAME_SHIFT) +
           (inner << INNER_SHIFT | outer << OUTER_SHIFT | 1);
}

bool rs_runtime_chain_write(const struct rs_runtime_stack *stack, size_t kernel_count, struct rs_arena *arena,
                            struct rs_chain *chain)
{
    const struct rs_runtime_frame *frames = stack->frames.items;
    size_t room = RS_MIN(4 * stack->frames.count, RS_MAX_USER_FRAMES), count = kernel_count, at = 0;
    uint64_t *entries = rs_arena_alloc(arena, (kernel_count + room + RS_STACK_END_COUNT) * sizeof *entries);
    if (!entries)
        return false;
    memcpy(entries, chain->entries, kernel_count * sizeof *entries);
    for (; at < stack->frames.count && count + 4 <= kernel_count + room; at++) {
        struct rs_native_frame frame = frames[at].native;
        if (!frame.address && (frames[at].number || !frame.begins_inferred))
            frame.address = made_up_address(frames, stack->frames.count, at);
        frame.exact |= at == 0;
        frame.begins_inferred &= at != 0;
        count = put_frame(entries, count, &frame);
    }
    enum rs_stack_end end = at < stack->frames.count ? RS_STACK_TOO_DEEP : stack->end;
    *chain = (struct rs_chain){entries, rs_chain_put_end(entries, count, end), end, chain->copy_end};
    return true;
}

struct hiding {
    struct rs_native_frame *frames;
    bool *hidden;
    size_t count;
};

static void read_frames(struct hiding *hiding, const uint64_t *entries, size_t count)
{
    struct rs_native_frame frame = {0};
    size_t outer = 0;
    for (size_t at = 0; at < count; at++) {
        if (rs_chain_at_inferred(entries + at, count - at)) {
            frame = (struct rs_native_frame){.begins_inferred = true};
            at++;
        } else if (rs_chain_is_marker(entries[at])) {
            frame.exact = true;
        } else {
            frame.address = entries[at];
            bool is_made_up = rs_is_runtime_address(frame.address);
            hiding->hidden[hiding->count] = !is_made_up && outer;
            outer = is_made_up ? frame.address >> OUTER_SHIFT & MOST_OUTER : outer - !!outer;
            size_t inner = is_made_up ? RS_MIN(frame.address >> INNER_SHIFT & MOST_INNER, hiding->count) : 0;
            for (size_t i = hiding->count; inner-- && !rs_is_runtime_address(hiding->frames[i - 1].address); i--)
                hiding->hidden[i - 1] = true;
            hiding->frames[hiding->count++] = frame;
            frame = (struct rs_native_frame){0};
        }
    }
}

bool rs_runtime_chain_hide(const uint64_t **entries, uint32_t *count, uint64_t *ip, struct rs_arena *arena)
{
    const uint64_t *old = *entries;
    size_t length = *count, start = 0, first_made_up = 0;
    while (first_made_up < length && !rs_is_runtime_address(old[first_made_up]))
        first_made_up++;
    while (start < first_made_up && old[start] != (uint64_t)PERF_CONTEXT_USER)
        start++;
    if (first_made_up == length || start == first_made_up)
        return true;
    enum rs_stack_end end = rs_chain_take_end(old, &length);
    uint64_t *shown = rs_arena_alloc(arena, (*count + (size_t)RS_STACK_END_COUNT) * sizeof *shown);
    struct hiding hiding = {rs_arena_alloc(arena, length * sizeof *hiding.frames), rs_arena_alloc(arena, length)};
    if (!shown || !hiding.frames || !hiding.hidden)
        return false;
    read_frames(&hiding, old + start, length - start);
    memcpy(shown, old, start * sizeof *shown);

    size_t at = start;
    bool is_inferred = false;
    for (size_t i = 0; i < hiding.count; i++) {
        struct rs_native_frame frame = hiding.frames[i];
        is_inferred |= frame.begins_inferred;
        if (hiding.hidden[i])
            continue;
        if (at == start) {
            /* The first address is exact, and must still be named where it was. */
            frame.address -= !frame.exact;
            frame.exact = true;
            *ip = i && !start ? frame.address : *ip;
        }
        frame.begins_inferred = is_inferred && at != start;
        is_inferred &= at == start;
        at = put_frame(shown, at, &frame);
    }
    *entries = shown;
    *count = (uint32_t)rs_chain_put_end(shown, at, end);
    return true;
}
