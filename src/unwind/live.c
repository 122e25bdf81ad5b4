/* SPDX-License-Identifier: MIT */
/* Unwinds the outer part of a running thread's stack, reading just the pieces that hold return addresses. */
#include "unwind/state.h"

#define WINDOW_SIZE (16 * RS_KIB)
#define MAX_WINDOWS 64
/* A frame's saved registers lie just below its return address. */
#define SAVED_REGISTERS_SIZE 256

/* The thread has moved on between the reads, unless each caller may have called the frame below it. */
static bool hangs_together(struct rs_unwinder *unwinder, const struct rs_space *space, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        const struct rs_mapping *callee = rs_space_find(space, unwinder->entries[i - 1]);
        const struct rs_mapping *caller = rs_space_find(space, unwinder->entries[i]);
        if (!callee || !caller || (i > 1 && rs_chain_is_marker(unwinder->entries[i - 2])))
            continue;
        struct rs_function_range function =
            rs_function_range_at(callee->object, rs_mapping_offset(callee, unwinder->entries[i - 1]), false);
        if (function.object && rs_call_link(&unwinder->calls, unwinder->arch, caller->object,
                                            rs_mapping_offset(caller, unwinder->entries[i]), &function) == RS_LINK_NO)
            return false;
    }
    return true;
}

/* On x86-64 a call leaves its return address just below the caller's stack pointer. */
static bool is_still_there(const struct rs_arch *arch, const struct rs_space *space, const struct rs_live_stack *live,
                           uint64_t address, uint64_t sp)
{
    uint64_t found;
    return arch->has_link_register || (live->read(live, sp - sizeof found, &found, sizeof found) == sizeof found &&
                                       rs_in_same_function(space, found, address));
}

struct rs_chain rs_unwind_live(struct rs_unwinder *unwinder, const struct rs_space *space,
                               const struct rs_live_stack *live, uint64_t address, uint64_t sp, uint64_t fp)
{
    const struct rs_arch *arch = unwinder->arch;
    struct rs_stack_cut cut = {address, sp, fp, sp};
    uint8_t window[WINDOW_SIZE];
    size_t count = 1;
    if (!arch || !is_still_there(arch, space, live, address, sp))
        return (struct rs_chain){0};
    unwinder->entries[0] = address;
    unwinder->stack_pointers[0] = sp;
    for (unsigned windows = 0; windows < MAX_WINDOWS; windows++) {
        uint64_t start = RS_MAX(cut.sp + SAVED_REGISTERS_SIZE, cut.wanted) - SAVED_REGISTERS_SIZE;
        size_t size = live->read(live, start, window, sizeof window);
        struct rs_stack_walk walk = {arch,
                                     unwinder->cache,
                                     &unwinder->calls,
                                     space,
                                     .sampled.pc = cut.address,
                                     .stack = {window, start, size},
                                     .copy_is_full = size == sizeof window,
                                     .callers = unwinder->entries + count,
                                     .stack_pointers = unwinder->stack_pointers + count,
                                     .room = RS_MAX_USER_FRAMES - count};
        rs_register_set(&walk.sampled, arch->sp, cut.sp);
        if (cut.fp)
            rs_register_set(&walk.sampled, arch->fp, cut.fp);
        enum rs_stack_end end = rs_stack_walk(&walk);
        count += walk.count;
        if (end == RS_STACK_WHOLE && walk.reached_root && hangs_together(unwinder, space, count))
            return (struct rs_chain){unwinder->entries, count, .deep = {unwinder->stack_pointers}};
        if (end != RS_STACK_COPY_TOO_SMALL || !walk.cut.sp || walk.cut.wanted <= cut.wanted)
            break;
        cut = walk.cut;
    }
    return (struct rs_chain){0};
}
