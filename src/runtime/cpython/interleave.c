/* SPDX-License-Identifier: MIT */
#include "runtime/cpython/interleave.h"

#define NOWHERE SIZE_MAX
#define LARGEST_LOOP_FRAME (64 * RS_KIB)

static const struct rs_object *object_of(const struct rs_cpython_interleaving *self, size_t index)
{
    const struct rs_native_frame *frame = &self->stack->native->frames[index];
    const struct rs_mapping *mapping = rs_space_find(self->stack->space, frame->address - !frame->exact);
    return mapping ? mapping->object : NULL;
}

static bool is_in_loop(const struct rs_cpython_interleaving *self, size_t index)
{
    const struct rs_native_frame *frame = &self->stack->native->frames[index];
    return frame->address - !frame->exact - self->python->loop < self->python->loop_size;
}

/* 0 when it is not known. */
static uint64_t frame_size(const struct rs_stepper *native, size_t index)
{
    const struct rs_native_frame *frame = &native->frames[index];
    return index + 1 < native->frame_count && frame->sp && frame[1].sp > frame->sp ? frame[1].sp - frame->sp : 0;
}

bool rs_cpython_has_trampolines(const struct rs_cpython_interleaving *self)
{
    for (size_t i = 1; self->python->layout.minor >= 12 && i < self->stack->native->frame_count; i++) {
        const struct rs_object *caller = is_in_loop(self, i - 1) ? object_of(self, i) : NULL;
        if (caller && caller->kind == RS_OBJECT_JIT)
            return true;
    }
    return false;
}

/* Adds the native frames from *next up to `end`. */
static void keep_until(const struct rs_cpython_interleaving *self, size_t *next, size_t end)
{
    for (; *next < end; ++*next)
        rs_runtime_keep(self->stack, &self->stack->native->frames[*next], object_of(self, *next) == self->library);
}

static size_t find_anchor(const struct rs_stepper *native, size_t from, uint32_t anchor)
{
    for (size_t i = from; anchor && i < native->frame_count; i++)
        if (frame_size(native, i) < LARGEST_LOOP_FRAME &&
            anchor - (uint32_t)native->frames[i].sp < frame_size(native, i))
            return i;
    return NOWHERE;
}

/* A compiler moves a function's rare paths out of it, and in a stripped file only the size of their frame shows it. */
static size_t find_loop(const struct rs_cpython_interleaving *self, size_t from, uint64_t size)
{
    const struct rs_stepper *native = self->stack->native;
    for (size_t i = from; i < native->frame_count; i++)
        if (is_in_loop(self, i) || (size && frame_size(native, i) == size && object_of(self, i) == self->library))
            return i;
    return NOWHERE;
}

/* Before 3.11 each frame has a call of the loop to itself. Gives the first such call, and the size for find_loop. */
static size_t match_loops(const struct rs_cpython_interleaving *self, size_t count, uint64_t *size)
{
    size_t loops = 0, first = find_loop(self, 0, 0), last = first;
    for (size_t at = first; at != NOWHERE; at = find_loop(self, at + 1, 0))
        loops++, last = at;
    if (self->stack->end != RS_STACK_WHOLE)
        return 0;
    *size = loops && loops < count ? frame_size(self->stack->native, last) : 0;
    /* The innermost has not linked its frame in yet, or no longer has it. */
    return loops == count + 1 ? first + 1 : 0;
}

/* What is left lies beyond the native frames that we have, and others may be missing in between. */
static void add_beyond(const struct rs_cpython_interleaving *self, const struct rs_cpython_named_frame *frames,
                       size_t count)
{
    struct rs_runtime_stack *stack = self->stack;
    size_t first = stack->frames.count;
    for (size_t i = 0; i < count; i++)
        rs_runtime_add(stack, frames[i].number);
    if (!stack->failed && frames[0].number != RS_UNREADABLE_FRAME)
        stack->frames.items[first].native.begins_inferred = true;
    stack->end = RS_STACK_WHOLE;
}

void rs_cpython_interleave(const struct rs_cpython_interleaving *self, const struct rs_cpython_named_frame *frames,
                           size_t count)
{
    const struct rs_stepper *native = self->stack->native;
    bool has_anchors = self->python->layout.minor >= 11;
    uint64_t size = 0;
    size_t next = 0;
    keep_until(self, &next, has_anchors ? 0 : match_loops(self, count, &size));
    for (size_t first = 0, end; first < count; first = end) {
        for (end = first + 1; has_anchors && end < count && !frames[end - 1].anchor; end++) {
        }
        size_t place = find_anchor(native, next, frames[end - 1].anchor);
        if (place == NOWHERE && (place = find_loop(self, next, size)) == NOWHERE &&
            self->stack->end != RS_STACK_WHOLE) {
            keep_until(self, &next, native->frame_count);
            add_beyond(self, frames + first, count - first);
            return;
        }
        keep_until(self, &next, place == NOWHERE ? 1 : place + 1);
        while (first < end)
            rs_runtime_add(self->stack, frames[first++].number);
    }
    keep_until(self, &next, native->frame_count);
}

void rs_cpython_mark_unread(const struct rs_cpython_interleaving *self)
{
    size_t next = 0;
    for (size_t place; (place = find_loop(self, next, 0)) != NOWHERE;) {
        keep_until(self, &next, place + 1);
        rs_runtime_add(self->stack, RS_UNREADABLE_FRAME);
    }
    if (next)
        keep_until(self, &next, self->stack->native->frame_count);
}
