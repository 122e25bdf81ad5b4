/* SPDX-License-Identifier: MIT */
#include "runtime/deep.h"

/* A chain is full long before the usual frames fill this. */
#define MOST_BYTES (512 * RS_KIB)
#define FIRST_BYTES (128 * RS_KIB)
#define OVERLAP (2 * RS_KIB)

/* Whether the return addresses at the end of the copy are where they were. `now` has the last `size` bytes afresh. */
static bool is_still_there(const struct rs_stepper *walk, size_t frame_count, const uint8_t *now, size_t size)
{
    const size_t most_frames = 8;
    size_t found = 0;
    for (size_t at = 0; at + 8 <= size; at += 8) {
        uint64_t word;
        memcpy(&word, walk->stack.bytes + walk->stack.size - size + at, sizeof word);
        for (size_t i = frame_count - RS_MIN(frame_count, most_frames); i < frame_count; i++) {
            if (word == walk->frames[i].address && memcmp(&word, now + at, sizeof word) != 0)
                return false;
            found += word == walk->frames[i].address;
        }
    }
    return found;
}

uint64_t rs_runtime_walk_deeper(struct rs_runtime_instance *instance, struct rs_unwinder *unwinder,
                                const struct rs_space *space, const struct perf_event_attr *attr,
                                const struct rs_sample *sample, struct rs_chain *chain)
{
    struct rs_runtime_process *process = &instance->process;
    struct rs_stepper *walk = &instance->stepper;
    size_t count = walk->frame_count, copied = walk->stack.size, overlap = RS_MIN(copied, OVERLAP);
    while (count && !walk->frames[count - 1].sp)
        count--;
    uint64_t start = walk->stack.start, sp = count ? walk->frames[count - 1].sp : 0;
    uint8_t now[OVERLAP];
    if (!sp || !rs_runtime_read(process, start + copied - overlap, now, overlap) ||
        !is_still_there(walk, count, now, overlap) ||
        (!instance->long_copy && !(instance->long_copy = malloc(MOST_BYTES))))
        return 0;
    struct rs_sample longer = *sample;
    longer.stack = memcpy(instance->long_copy, sample->stack, copied);
    for (size_t size = FIRST_BYTES; size <= MOST_BYTES && chain->end == RS_STACK_COPY_TOO_SMALL; size *= 2) {
        longer.stack_size += (uint32_t)process->read(process, start + longer.stack_size,
                                                     instance->long_copy + longer.stack_size, size - longer.stack_size);
        longer.stack_capacity = (uint32_t)size;
        *chain = rs_unwind_with(unwinder, space, attr, &longer, walk);
    }
    /* The kernel's chain of frame pointers may have led to a root, past a frame that failed. */
    if (chain->end == RS_STACK_TOO_DEEP || (chain->end == RS_STACK_WHOLE && walk->frames[walk->frame_count - 1].sp))
        return sp;
    *chain = rs_unwind_with(unwinder, space, attr, sample, walk);
    return 0;
}

void rs_runtime_mark_deeper(struct rs_runtime_stack *stack, uint64_t sp)
{
    if (!stack->frames.count)
        for (size_t i = 0; i < stack->native->frame_count; i++)
            rs_runtime_keep(stack, &stack->native->frames[i], false);
    for (size_t i = 1; i < stack->frames.count; i++) {
        if (stack->frames.items[i].native.sp >= sp) {
            stack->frames.items[i].native.begins_inferred = true;
            return;
        }
    }
}
