/* SPDX-License-Identifier: MIT */
/* A walk under way, and the moves that every kind of step is made of. */
#ifndef RS_UNWIND_CLIMB_H
#define RS_UNWIND_CLIMB_H

#include "unwind/walk.h"

/* A frame pointer further than this from the stack pointer is some other value, or belongs to another stack. */
#define MAX_FRAME_SIZE (8 * RS_MIB)
#define FRAME_RECORD_SIZE 16

/* A code address, and what is known of it. */
struct site {
    uint64_t address;
    const struct rs_mapping *mapping;
    struct rs_rule rule;
};

struct climb {
    struct rs_stack_walk *walk;
    const struct rs_arch *arch;
    struct rs_registers registers;
    struct site here;
    const struct rs_object *callee; /* of the frame before this one, if unwind data led from there to here */
    bool tracks_every_register;
    bool lacked_register, changed_stack;
    bool is_trial;      /* it tests a guess, and makes none */
    size_t kernel_used; /* how much of the kernel's chain lies behind */
    uint64_t carried;   /* see struct rs_native_frame */
    enum rs_stack_end end;
};

/* A signature fills the bits above the address, whose width is the kernel's choice and is not recorded. */
const struct rs_mapping *rs_climb_find_signed_code(const struct climb *climb, uint64_t *address);
/* Locates a return address that no unwind data vouches for. It must follow a call, where the code can be seen. */
bool rs_climb_locate_checked(const struct climb *climb, uint64_t address, struct site *site);
/* Why the memory at `address` is not in the copy. */
enum rs_stack_end rs_climb_off_copy(const struct climb *climb, uint64_t address);

/* stepper.c. False when the stepper leaves the step to others; otherwise *goes_on is the step's result. */
bool rs_climb_by_stepper(struct climb *climb, bool *goes_on);
void rs_climb_note_frame(struct climb *climb);

static inline bool stop(struct climb *climb, enum rs_stack_end end)
{
    climb->end = end;
    return false;
}

static inline const uint64_t *known(const struct climb *climb, unsigned number)
{
    return rs_register_known(&climb->registers, number) ? &climb->registers.values[number] : NULL;
}

static inline void note_cut(const struct climb *climb, uint64_t wanted)
{
    const uint64_t *sp = known(climb, climb->arch->sp), *fp = known(climb, climb->arch->fp);
    climb->walk->cut = (struct rs_stack_cut){climb->here.address, sp ? *sp : 0, fp ? *fp : 0, wanted};
}

/* After a step by anything but a whole row, only these two are known. */
static inline void set_frame(struct climb *climb, const uint64_t *sp, const uint64_t *fp)
{
    climb->registers.known = 0;
    if (sp)
        rs_register_set(&climb->registers, climb->arch->sp, *sp);
    if (fp)
        rs_register_set(&climb->registers, climb->arch->fp, *fp);
}

static inline const struct rs_mapping *find_code(const struct climb *climb, uint64_t address)
{
    const struct rs_mapping *mapping = climb->here.mapping;
    if (!mapping || address - mapping->start >= mapping->end - mapping->start)
        mapping = rs_space_find(climb->walk->space, address);
    return mapping && mapping->executable ? mapping : NULL;
}

static inline struct rs_rule *cached_rule(const struct climb *climb, const struct site *site, bool exact)
{
    return rs_rule_cache_get(climb->walk->cache, climb->arch, site->mapping->object,
                             rs_mapping_offset(site->mapping, site->address), exact);
}

/* False when there is no code at `address`. */
static inline bool locate(const struct climb *climb, uint64_t address, bool exact, struct site *site)
{
    site->address = address;
    site->mapping = find_code(climb, address);
    if (!site->mapping && climb->arch->signs_return_addresses)
        site->mapping = rs_climb_find_signed_code(climb, &site->address);
    if (!site->mapping || rs_chain_is_marker(site->address))
        return false;
    site->rule = *cached_rule(climb, site, exact);
    return true;
}

/* enter() leaves room for the few entries that one step adds besides. */
static inline void add_entry(struct climb *climb, uint64_t entry)
{
    climb->walk->stack_pointers[climb->walk->count] = 0;
    climb->walk->callers[climb->walk->count++] = entry;
    if (RS_UNLIKELY(climb->walk->stepper))
        climb->walk->frames[climb->walk->count] = (struct rs_native_frame){0};
}

static inline void mark_inferred(struct climb *climb)
{
    add_entry(climb, (uint64_t)PERF_CONTEXT_HV);
    add_entry(climb, (uint64_t)PERF_CONTEXT_USER);
}

/* Makes `site` the current frame. */
static inline bool enter(struct climb *climb, const struct site *site, bool exact)
{
    struct rs_stack_walk *walk = climb->walk;
    if (exact || site->rule.not_called)
        add_entry(climb, (uint64_t)PERF_CONTEXT_USER);
    const uint64_t *sp = known(climb, climb->arch->sp);
    walk->stack_pointers[walk->count] = sp && !exact ? *sp : 0;
    walk->callers[walk->count++] = site->address;
    /* A sample may fall where nothing known is mapped. */
    const struct site *left = &climb->here;
    climb->callee =
        left->mapping && left->rule.kind == RS_RULE_OFFSETS && !left->rule.inferred ? left->mapping->object : NULL;
    climb->here = *site;
    climb->registers.pc = site->address;
    climb->registers.exact = exact;
    if (RS_UNLIKELY(walk->stepper))
        rs_climb_note_frame(climb);
    return walk->count + 8 < walk->room || stop(climb, RS_STACK_TOO_DEEP);
}

/* Moves out by so many callers. False, with the ending set, when there are fewer. */
bool rs_climb_steps(struct climb *climb, size_t count);

/* search.c. These are tried when a step has failed. False leaves the ending as it was. */

/* For a frame with unwind data, whose CFA cannot be computed. */
bool rs_climb_search_frame_end(struct climb *climb);
/* The registers are already the caller's, but the return address is gone. */
bool rs_climb_search_caller(struct climb *climb);
/* For a frame with no unwind data, whose function never returns: the C library's start-up and exit code on musl. */
bool rs_climb_search_bare_frame_end(struct climb *climb);
/* Makes the stack whole, if the current frame is what a fiber began with. */
void rs_climb_end_fiber(struct climb *climb);
/* A step for rs_rule.in_unwinder, given what the unwind data makes of the caller. */
bool rs_climb_out_of_unwinder(struct climb *climb, const struct rs_registers *caller);

/* frame_pointers.c. As for any step, false means that the walk is over and its ending is set. */

/* The frame pointer of a caller in this state is known, or can be checked, to lead to its own frame record. */
bool rs_keeps_frame_pointer(const struct rs_arch *arch, const struct rs_rule *rule);
/* Goes on past the copy along the kernel's chain, for as long as each frame is one that the kernel could follow. */
bool rs_climb_join_kernel_chain(struct climb *climb, uint64_t record);
/* For a walk that has stopped short: adds whatever more the kernel's chain has, as inferred. */
void rs_climb_add_kernel_chain(struct climb *climb);
bool rs_climb_by_frame_pointer(struct climb *climb);
bool rs_climb_through_jit(struct climb *climb);

#endif
