/* SPDX-License-Identifier: MIT */
/* One walk up one user stack. */
#ifndef RS_UNWIND_WALK_H
#define RS_UNWIND_WALK_H

#include "process/space.h"
#include "unwind/call_graph.h"
#include "unwind/chain.h"
#include "unwind/rule_cache.h"
#include "unwind/stepper.h"

/* The last frame whose callee was in the copy, and the address beyond the copy that it needs. 0 for what is not known.
 */
struct rs_stack_cut {
    uint64_t address, sp, fp, wanted;
};

/* The caller sets everything before `count`, and zeroes the rest. */
struct rs_stack_walk {
    const struct rs_arch *arch;
    struct rs_rule_cache *cache;
    struct rs_call_graph_cache *calls;
    const struct rs_space *space;
    struct rs_registers sampled; /* with at least the stack pointer */
    bool is_retired; /* the instruction at the sampled address has run: the other registers are from after it */
    struct rs_stack_copy stack;
    bool copy_is_full; /* it ends where the recorder told it to, not at a page that could not be read */
    /* The return addresses that the kernel found by following frame pointers from `sampled`. */
    const uint64_t *kernel_found;
    size_t kernel_found_count;
    uint64_t *callers;              /* with markers */
    uint64_t *stack_pointers;       /* for each return address, that of its frame, or 0 */
    size_t room;                    /* in each of those; at most RS_MAX_USER_FRAMES */
    struct rs_stepper *stepper;     /* may be NULL */
    struct rs_native_frame *frames; /* for it: the frame of each of those entries, from the second place on */
    size_t count;
    size_t unwound_count; /* the entries before any that only the kernel's chain gave */
    struct rs_stack_cut cut;
    bool reached_root; /* one that the code shows, and not just a return address of 0 */
};

/* Finds the callers of the sampled frame. */
enum rs_stack_end rs_stack_walk(struct rs_stack_walk *walk);
/* After a walk with a stepper: moves the frames together, the sampled one first, and gives their number. */
size_t rs_stack_walk_gather_frames(const struct rs_stack_walk *walk);

#endif
