/* SPDX-License-Identifier: MIT */
#include "unwind/joiner.h"

#include "base/clock.h"
#include "process/space.h"
#include "unwind/call_graph.h"

#define MAX_KEPT_FRAMES (1 << 19)
#define REFRESH_INTERVAL (100 * RS_MILLISECOND)

struct kept_entry {
    uint64_t entry, sp;
};

/* The newest whole stack of a thread, outermost first. */
struct kept_stack {
    RS_VECTOR(struct kept_entry) entries;
    uint64_t time; /* when its outermost frames were last seen, or sought */
};

/* Replaces all but the `kept` outermost entries with the `count` innermost of the chain's deep ones. */
static void keep(struct rs_joiner *joiner, struct kept_stack *stack, size_t kept, const struct rs_chain *chain,
                 size_t count)
{
    joiner->frame_count -= stack->entries.capacity;
    stack->entries.count = kept;
    if (rs_vector_reserve(&stack->entries, count))
        while (count--)
            stack->entries.items[stack->entries.count++] =
                (struct kept_entry){chain->entries[chain->deep.first + count], chain->deep.stack_pointers[count]};
    joiner->frame_count += stack->entries.capacity;
}

/* How many of the kept entries lie outside the frame; 0 if the kept stack does not have it. */
static size_t count_callers(const struct kept_stack *stack, const struct rs_space *space, uint64_t address, uint64_t sp)
{
    for (size_t i = 0; i < stack->entries.count; i++)
        if (stack->entries.items[i].sp == sp)
            return rs_in_same_function(space, stack->entries.items[i].entry, address) ? i : 0;
    return 0;
}

static void complete(struct rs_joiner *joiner, struct kept_stack *stack, const struct rs_joined_sample *sample,
                     struct rs_chain *chain)
{
    /* Frames that the kernel's chain gave have no stack pointer. */
    size_t count = chain->deep.count;
    while (count && !chain->deep.stack_pointers[count - 1])
        count--;
    if (!count)
        return;
    const uint64_t *own = chain->entries + chain->deep.first;
    uint64_t address = own[count - 1], sp = chain->deep.stack_pointers[count - 1];
    size_t callers = count_callers(stack, sample->space, address, sp);
    if (sample->live && (!callers || sample->time - stack->time > REFRESH_INTERVAL)) {
        struct rs_chain now =
            rs_unwind_live(sample->unwinder, sample->space, sample->live, address, sp, chain->deep.frame_pointer);
        stack->time = sample->time;
        if (now.count) {
            keep(joiner, stack, 0, &now, now.count);
            callers = count_callers(stack, sample->space, address, sp);
        }
    }
    for (; callers && count < chain->deep.count; count++)
        if (stack->entries.items[--callers].entry != own[count])
            return;

    size_t length = chain->deep.first + count;
    if (!callers || count + callers + 2 > RS_MAX_USER_FRAMES ||
        !rs_vector_reserve(&joiner->entries, length + 2 + callers))
        return;
    uint64_t *entries = memcpy(joiner->entries.items, chain->entries, length * sizeof *entries);
    length = rs_chain_put_inferred(entries, length);
    for (size_t i = callers; i--;)
        entries[length++] = stack->entries.items[i].entry;
    /* The kept stack has the stack pointers that the kernel's chain lacks. */
    for (; !chain->deep.stack_pointers[count - 1]; count--)
        callers++;
    keep(joiner, stack, callers, chain, count);
    *chain = (struct rs_chain){entries, length, RS_STACK_WHOLE};
}

void rs_joiner_join(struct rs_joiner *joiner, const struct rs_joined_sample *sample, struct rs_chain *chain)
{
    /* Threads that have ended are dropped with all the rest. */
    if (joiner->frame_count + 8 * joiner->threads.count > MAX_KEPT_FRAMES)
        rs_joiner_free(joiner);
    struct rs_map_entry *entry = rs_map_insert(&joiner->threads, (uint64_t)sample->pid << 32 | sample->tid);
    if (!entry || (!entry->pointer && !(entry->pointer = calloc(1, sizeof(struct kept_stack)))))
        return;
    struct kept_stack *stack = entry->pointer;
    if (chain->end == RS_STACK_WHOLE) {
        keep(joiner, stack, 0, chain, chain->deep.count);
        stack->time = sample->time;
    } else {
        complete(joiner, stack, sample, chain);
    }
}

void rs_joiner_free(struct rs_joiner *joiner)
{
    for (struct rs_map_entry *entry = NULL; (entry = rs_map_next(&joiner->threads, entry));) {
        struct kept_stack *stack = entry->pointer;
        if (stack)
            rs_vector_free(&stack->entries);
        free(stack);
    }
    rs_map_free(&joiner->threads);
    rs_vector_free(&joiner->entries);
    joiner->frame_count = 0;
}
