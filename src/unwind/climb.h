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
    enum rs_stack_end end;
};

/* A signature fills the bits above the address, whose width is the kernel's choice and is not recorded. */
const struct rs_mapping *rs_climb_find_signed_code(const struct climb *climb, uint64_t *address);
/* Locates a return address that no unwind data vouches for. It must follow a call, where the code can be seen. */
bool rs_climb_locate_checked(const struct climb *climb, uint64_t address, struct site *site);
/* Why the memory at `address` is not in the copy. */
enum rs_stack_end rs_climb_off_copy(const struct climb *climb, uint64_t address);

static inline bool stop(struct climb *climb, enum rs_stack_end end)
{
    climb->end = end;
    return false;
}

static inline const uint64_t *known(const struct climb *climb, unsigned number)
{
    return rs_register_known(&climb->registers, number) ? &climb->registers.values[number] : NULL;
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

/* Makes `site` the current frame. */
static inline bool enter(struct climb *climb, const struct site *site, bool exact)
{
    struct rs_stack_walk *walk = climb->walk;
    if (walk->count + 3 > RS_MAX_USER_FRAMES)
        return stop(climb, RS_STACK_TOO_DEEP);
    if (exact || site->rule.not_called)
        walk->callers[walk->count++] = (uint64_t)PERF_CONTEXT_USER;
    walk->callers[walk->count++] = site->address;
    climb->callee =
        climb->here.rule.kind == RS_RULE_OFFSETS && !climb->here.rule.inferred ? climb->here.mapping->object : NULL;
    climb->here = *site;
    climb->registers.pc = site->address;
    climb->registers.exact = exact;
    return true;
}

/* frame_pointers.c. As for any step, false means that the walk is over and its ending is set. */

/* The frame pointer of a caller in this state is known, or can be checked, to lead to its own frame record. */
bool rs_keeps_frame_pointer(const struct rs_arch *arch, const struct rs_rule *rule);
/* Goes on past the copy along the kernel's chain, for as long as each frame is one that the kernel could follow. */
bool rs_climb_join_kernel_chain(struct climb *climb, uint64_t record);
bool rs_climb_by_frame_pointer(struct climb *climb);
bool rs_climb_through_jit(struct climb *climb);

#endif
