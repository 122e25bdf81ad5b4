/* SPDX-License-Identifier: MIT */
/*
 * Turns a sample's user registers and stack copy into a plain call chain (see chain.h).
 *
 * An unwinder is a cache and scratch space: give each thread its own. The result depends only on the sample and the
 * address space, never on what the unwinder saw before.
 */
#ifndef RS_UNWIND_UNWINDER_H
#define RS_UNWIND_UNWINDER_H

#include "unwind/chain.h"

struct rs_sample;
struct rs_space;
struct rs_stepper;
struct rs_unwinder;

enum rs_unwind_arch {
    RS_UNWIND_OTHER, /* every user stack stops at its first frame, as RS_STACK_UNSUPPORTED */
    RS_UNWIND_X86_64,
    RS_UNWIND_ARM64
};

/* From a recording's architecture, as uname spells it. NULL means this machine's. */
enum rs_unwind_arch rs_unwind_arch_named(const char *machine);

/*
 * What a recorder sets in sample_regs_user; 0 for RS_UNWIND_OTHER. It should also leave exclude_callchain_user off:
 * the kernel's frame-pointer chain carries a stack on past the end of its copy.
 */
uint64_t rs_unwind_register_mask(enum rs_unwind_arch arch);

/* True for an event whose samples hold what rs_unwind() needs. */
static inline bool rs_unwind_applies(const struct perf_event_attr *attr)
{
    return (attr->sample_type & PERF_SAMPLE_REGS_USER) && (attr->sample_type & PERF_SAMPLE_STACK_USER);
}

/* NULL when out of memory. */
struct rs_unwinder *rs_unwinder_new(enum rs_unwind_arch arch);
void rs_unwinder_free(struct rs_unwinder *unwinder);

/* Empties the cache. Call it after any object that the unwinder may have seen is freed. */
void rs_unwinder_forget(struct rs_unwinder *unwinder);

struct rs_chain {
    const uint64_t *entries; /* the unwinder's, until its next call */
    size_t count;            /* with the ending; few enough to fit a sample record beside the usual fields */
    enum rs_stack_end end;
    uint64_t copy_end; /* the address that the kernel could not read, if that ended the stack; or 0 */
    /* For joiner.h: the callers of a stack that outgrew its copy, or of a whole one that fills much of it; or none. */
    struct {
        const uint64_t *stack_pointers; /* the unwinder's: one for each of those entries, 0 where it is not known */
        uint32_t first, count;
        uint64_t frame_pointer; /* of the outermost frame that has a stack pointer; or 0 */
    } deep;
};

/*
 * The sample's kernel frames, PERF_CONTEXT_USER, its user frames and the ending. A task with no user half (a kernel
 * thread, or a process whose memory exec or exit has dropped) gives kernel frames alone, and is whole. `attr` is the
 * sample's event. `space` may be NULL when the process is unknown. It cannot fail.
 */
struct rs_chain rs_unwind(struct rs_unwinder *unwinder, const struct rs_space *space,
                          const struct perf_event_attr *attr, const struct rs_sample *sample);

/* The same, with a runtime's help; see stepper.h. `stepper` may be NULL. With one, the chain has no `deep` frames. */
struct rs_chain rs_unwind_with(struct rs_unwinder *unwinder, const struct rs_space *space,
                               const struct perf_event_attr *attr, const struct rs_sample *sample,
                               struct rs_stepper *stepper);

/* A running thread's stack. `read` gives the bytes read, which may be none. */
struct rs_live_stack {
    size_t (*read)(const struct rs_live_stack *live, uint64_t address, void *bytes, size_t size);
};

/*
 * The frame with this return address and these registers, and its callers as they are now, all as `deep` entries. No
 * entries unless the frame is still there and its callers reach a root.
 */
struct rs_chain rs_unwind_live(struct rs_unwinder *unwinder, const struct rs_space *space,
                               const struct rs_live_stack *live, uint64_t address, uint64_t sp, uint64_t fp);

#endif
