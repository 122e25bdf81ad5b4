/* SPDX-License-Identifier: MIT */
/*
 * Steps for a sample that lacks what the unwind data asks for. They search the copy for a return address. A stack is
 * littered with those of earlier calls, so each is checked against the code, and so are the callers that it leads to.
 */
#include "unwind/climb.h"
#include "unwind/row.h"

#define MAX_SEARCHED (16 * RS_KIB)
#define RIVAL_DISTANCE (4 * RS_KIB)
#define SHORT_FUNCTION 512
#define MAX_CANDIDATES 64
#define TRIAL_STEPS 8
/* The C library calls main, or a thread's function, through a pointer, this near the root and only once. */
#define START_UP_FRAMES 3

enum verdict {
    REFUTED,
    OPEN,
    CONFIRMED,
    CONFIRMED_AT_START_UP,
};

/* The walk as it would be in a caller, were a word of the stack its return address. */
struct candidate {
    struct rs_registers registers;
    struct site site;
    enum verdict verdict;
};

static struct rs_function_range function_of(const struct site *site, bool exact)
{
    if (!site->mapping)
        return (struct rs_function_range){0};
    return rs_function_range_at(site->mapping->object, rs_mapping_offset(site->mapping, site->address), exact);
}

static enum rs_link link_to(const struct climb *climb, const struct site *caller,
                            const struct rs_function_range *callee)
{
    return rs_call_link(climb->walk->calls, climb->arch, caller->mapping->object,
                        rs_mapping_offset(caller->mapping, caller->address), callee);
}

static enum verdict follow_trial(struct climb *trial)
{
    for (unsigned steps = 0; steps < TRIAL_STEPS; steps++) {
        struct rs_function_range callee = function_of(&trial->here, trial->registers.exact);
        if (trial->here.rule.kind == RS_RULE_ROOT && !trial->here.rule.not_called)
            return steps < START_UP_FRAMES ? CONFIRMED_AT_START_UP : CONFIRMED;
        if (!rs_climb_steps(trial, 1)) {
            bool is_dead_end = trial->end == RS_STACK_UNMAPPED || trial->end == RS_STACK_BAD_UNWIND_DATA ||
                               trial->end == RS_STACK_OTHER_STACK ||
                               (trial->end == RS_STACK_WHOLE && trial->here.rule.kind != RS_RULE_ROOT);
            return is_dead_end ? REFUTED : OPEN;
        }
        const struct rs_rule *rule = &trial->here.rule;
        if (rule->not_called || rule->in_go)
            return OPEN;
        if (!trial->registers.exact && link_to(trial, &trial->here, &callee) == RS_LINK_NO)
            return REFUTED;
    }
    return CONFIRMED;
}

/* Walks on from the candidate, to see whether each caller does call its callee. */
static bool holds_up(const struct climb *climb, struct candidate *candidate)
{
    size_t count = climb->walk->count;
    struct climb trial = {climb->walk, climb->arch, candidate->registers, candidate->site, .is_trial = true};
    candidate->verdict = follow_trial(&trial);
    climb->walk->count = count;
    return candidate->verdict != REFUTED;
}

static bool accept(struct climb *climb, const struct candidate *candidate, bool is_proven)
{
    if (!is_proven)
        mark_inferred(climb);
    climb->registers = candidate->registers;
    return enter(climb, &candidate->site, candidate->registers.exact);
}

static bool read_return_address(const struct climb *climb, uint64_t slot, struct site *site)
{
    uint64_t address;
    return rs_stack_read(&climb->walk->stack, slot, &address) && rs_climb_locate_checked(climb, address, site) &&
           !site->rule.not_called;
}

/* A frame whose entry is known, and whose size is not. */
struct unsized_frame {
    struct rs_fde fde;
    struct rs_row row;
    struct rs_function_range function;
    uint64_t sp;
};

static enum rs_link try_slot(const struct climb *climb, struct unsized_frame *frame, uint64_t slot,
                             struct candidate *candidate)
{
    if (!read_return_address(climb, slot, &candidate->site))
        return RS_LINK_NO;
    enum rs_link link = link_to(climb, &candidate->site, &frame->function);
    frame->row.cfa_offset = (int32_t)(slot - frame->sp - (uint64_t)frame->row.numbers[frame->fde.return_register]);
    candidate->registers = climb->registers;
    return link != RS_LINK_NO &&
                   rs_row_step(climb->arch, &frame->fde, &frame->row, &climb->walk->stack, &candidate->registers) ==
                       RS_STEP_DONE &&
                   holds_up(climb, candidate)
               ? link
               : RS_LINK_NO;
}

/* Code that realigns its stack saves the old stack pointer, and often in more places than its unwind data names. */
static bool find_by_saved_sp(const struct climb *climb, struct unsized_frame *frame, struct candidate *found)
{
    uint64_t word;
    for (uint64_t at = frame->sp; at - frame->sp < RIVAL_DISTANCE && rs_stack_read(&climb->walk->stack, at, &word);
         at += 8)
        if (word - at < RIVAL_DISTANCE && word % 16 == 8 && try_slot(climb, frame, word, found) == RS_LINK_YES)
            return found->verdict >= CONFIRMED;
    return false;
}

/* Whether `outer` is among the callers that `inner` leads to, or they end before its place. */
static bool may_lead_to(const struct climb *climb, const struct candidate *inner, const struct candidate *outer)
{
    size_t count = climb->walk->count;
    struct climb trial = {climb->walk, climb->arch, inner->registers, inner->site, .is_trial = true};
    const uint64_t *sp = &trial.registers.values[climb->arch->sp], place = outer->registers.values[climb->arch->sp];
    for (unsigned steps = 0; steps < TRIAL_STEPS && *sp < place && rs_climb_steps(&trial, 1); steps++)
        continue;
    climb->walk->count = count;
    return *sp <= place;
}

bool rs_climb_search_frame_end(struct climb *climb)
{
    const struct rs_mapping *mapping = climb->here.mapping;
    const uint64_t *sp = known(climb, climb->arch->sp);
    struct unsized_frame frame = {.function = function_of(&climb->here, climb->registers.exact)};
    uint64_t address;
    if (!sp || !frame.function.object ||
        !rs_rule_entry(mapping->object, rs_mapping_offset(mapping, climb->here.address), climb->registers.exact,
                       &frame.fde, &address) ||
        !rs_row_at(&frame.fde, address, &frame.row) ||
        frame.row.places[frame.fde.return_register] != RS_PLACE_AT_OFFSET)
        return false;
    frame.sp = *sp;
    frame.row.cfa_is_expression = false;
    frame.row.cfa_register = climb->arch->sp;

    struct candidate best = {0}, next;
    if (find_by_saved_sp(climb, &frame, &best))
        return accept(climb, &best, true);
    enum rs_link best_link = RS_LINK_NO;
    unsigned rivals = 0;
    bool is_disputed = false;
    for (uint64_t slot = frame.sp, end = slot + MAX_SEARCHED; slot < end && (rivals < 2 || best_link != RS_LINK_YES);
         slot += 8) {
        enum rs_link link = try_slot(climb, &frame, slot, &next);
        if (link == RS_LINK_NO)
            continue;
        rivals += link == RS_LINK_YES || next.verdict == CONFIRMED;
        if (best_link == RS_LINK_NO)
            end = slot + RIVAL_DISTANCE;
        if (link > best_link || (link == best_link && best.verdict == OPEN && next.verdict == CONFIRMED)) {
            best = next;
            best_link = link;
        } else if (best_link == RS_LINK_MAYBE && next.verdict == CONFIRMED && !is_disputed) {
            /* One of two chains that both hold up is left from earlier calls, and nothing says which. */
            is_disputed = !may_lead_to(climb, &best, &next);
        }
    }
    return (best_link == RS_LINK_YES || (best_link == RS_LINK_MAYBE && !is_disputed)) &&
           accept(climb, &best, rivals == 1 && best_link == RS_LINK_YES && best.verdict >= CONFIRMED);
}

/* A frame whose stack pointer is known, and whose code is not: a guess at it, given the slot of its return address. */
struct lost_frame {
    enum grade {
        NOTHING,
        UNKNOWN_FUNCTION,
        ONE_DIRECT_CALL, /* either the call of this frame's function, or its own call */
        TWO_DIRECT_CALLS,
    } grade;
    struct site site;
    struct rs_function_range function;
    bool is_callers_target; /* the call at the return address names its function */
    bool has_other_sites, has_other_functions;
    struct candidate caller;
};

static bool ends_at(const struct climb *climb, const struct rs_rule *rule, uint64_t slot)
{
    const uint64_t *base = known(climb, rule->cfa_from_fp ? climb->arch->fp : climb->arch->sp);
    return base && rule->kind == RS_RULE_OFFSETS && !rule->inferred &&
           *base + (uint64_t)rule->cfa_offset + (uint64_t)rule->return_address_offset == slot;
}

static void consider_sites(const struct climb *climb, const struct rs_function_range *callee,
                           const struct rs_mapping *mapping, const struct rs_call_sites *sites, uint64_t slot,
                           struct lost_frame *lost)
{
    for (size_t i = 0; i < sites->count; i++) {
        struct site site;
        if (!locate(climb, mapping->start + (sites->offsets[i] - mapping->offset), false, &site) ||
            site.mapping->object != mapping->object || !ends_at(climb, &site.rule, slot))
            continue;
        struct rs_function_range function = function_of(&site, false);
        enum rs_link above = link_to(climb, &lost->caller.site, &function), below = link_to(climb, &site, callee);
        enum grade grade = above == below ? TWO_DIRECT_CALLS : ONE_DIRECT_CALL;
        if (above == RS_LINK_NO || grade < lost->grade || (grade == lost->grade && site.address == lost->site.address))
            continue;
        lost->has_other_sites = grade == lost->grade;
        lost->has_other_functions =
            grade == lost->grade && (lost->has_other_functions || function.object != lost->function.object ||
                                     function.start != lost->function.start);
        lost->grade = grade;
        lost->is_callers_target = above == RS_LINK_YES;
        lost->site = site;
        lost->function = function;
    }
}

static bool guess_frame(const struct climb *climb, const struct rs_function_range *callee, uint64_t slot,
                        struct lost_frame *lost)
{
    struct rs_stack_walk *walk = climb->walk;
    const struct rs_mapping *mapping = lost->caller.site.mapping;
    struct rs_call_sites sites;
    lost->grade = NOTHING;
    lost->is_callers_target = false;
    bool is_closed = rs_call_sites_below(walk->calls, climb->arch, mapping->object,
                                         rs_mapping_offset(mapping, lost->caller.site.address), callee, &sites);
    consider_sites(climb, callee, mapping, &sites, slot, lost);
    if (!is_closed) {
        rs_call_sites_near(walk->calls, callee, &sites);
        consider_sites(climb, callee, climb->here.mapping, &sites, slot, lost);
    }
    if (lost->grade == NOTHING && (is_closed || slot % 16 != 8))
        return false;

    const uint64_t *fp = known(climb, climb->arch->fp);
    int32_t fp_offset = lost->grade != NOTHING ? lost->site.rule.fp_offset : fp && *fp + 8 == slot ? -16 : 0;
    struct rs_registers *registers = &lost->caller.registers;
    uint64_t caller_fp = fp ? *fp : 0;
    *registers = (struct rs_registers){.pc = lost->caller.site.address};
    rs_register_set(registers, climb->arch->sp, slot + 8);
    if (fp_offset ? rs_stack_read(&walk->stack, slot + 8 + (uint64_t)fp_offset, &caller_fp) : fp != NULL)
        rs_register_set(registers, climb->arch->fp, caller_fp);
    bool may_have_left = lost->grade == ONE_DIRECT_CALL && lost->is_callers_target && !is_closed;
    if (lost->grade == NOTHING || lost->has_other_functions || may_have_left)
        lost->grade = UNKNOWN_FUNCTION;
    return holds_up(climb, &lost->caller);
}

static bool enter_lost_frame(struct climb *climb, const struct lost_frame *lost, bool is_proven)
{
    if (!is_proven)
        mark_inferred(climb);
    /* Of several calls, any might have the wrong line and the wrong inline frames. The function's start has none. */
    if (lost->grade == UNKNOWN_FUNCTION) {
        add_entry(climb, RS_CHAIN_UNKNOWN_FRAME);
    } else if (lost->has_other_sites) {
        add_entry(climb, (uint64_t)PERF_CONTEXT_USER);
        add_entry(climb, lost->site.mapping->start + (lost->function.start - lost->site.mapping->offset));
    } else {
        add_entry(climb, lost->site.address);
    }
    return accept(climb, &lost->caller, true);
}

static bool is_settled(const struct lost_frame *lost)
{
    return lost->grade == TWO_DIRECT_CALLS || (lost->grade == ONE_DIRECT_CALL && lost->caller.verdict != OPEN);
}

/* A later slot is better only where the code speaks for it. */
static bool is_better(const struct lost_frame *later, const struct lost_frame *earlier)
{
    return later->grade == TWO_DIRECT_CALLS || (earlier->caller.verdict == OPEN && later->caller.verdict != OPEN) ||
           (later->is_callers_target && !later->site.rule.cfa_from_fp && !earlier->is_callers_target);
}

bool rs_climb_search_caller(struct climb *climb)
{
    const uint64_t *sp = known(climb, climb->arch->sp);
    if (!sp || climb->arch->has_link_register)
        return false;
    struct rs_function_range callee = function_of(&climb->here, climb->registers.exact);
    struct lost_frame best = {NOTHING}, next = {NOTHING};
    unsigned count = 0, tried = 0;
    for (uint64_t slot = *sp, end = slot + MAX_SEARCHED; slot < end && !is_settled(&best) && tried < MAX_CANDIDATES;
         slot += 8) {
        if (!read_return_address(climb, slot, &next.caller.site))
            continue;
        tried++;
        if (!guess_frame(climb, &callee, slot, &next))
            continue;
        if (!count++ || is_better(&next, &best))
            best = next;
        if (count == 1)
            end = slot + RIVAL_DISTANCE;
    }
    return count && enter_lost_frame(climb, &best,
                                     count == 1 && best.grade == TWO_DIRECT_CALLS && best.caller.verdict >= CONFIRMED);
}

bool rs_climb_out_of_unwinder(struct climb *climb, const struct rs_registers *caller)
{
    struct rs_function_range callee = function_of(&climb->here, climb->registers.exact);
    struct candidate candidate = {*caller};
    if (!locate(climb, caller->pc, false, &candidate.site))
        return stop(climb, RS_STACK_NOT_SAMPLED);
    if (link_to(climb, &candidate.site, &callee) != RS_LINK_NO && holds_up(climb, &candidate))
        return accept(climb, &candidate, true);
    /* In its last instructions it is on the handler's stack, with the handler as its return address. */
    candidate.registers.exact = true;
    if (climb->registers.exact && !climb->here.rule.cfa_from_fp && locate(climb, caller->pc, true, &candidate.site) &&
        holds_up(climb, &candidate))
        return accept(climb, &candidate, true);
    set_frame(climb, &caller->values[climb->arch->sp], NULL);
    if (rs_register_known(caller, climb->arch->fp))
        rs_register_set(&climb->registers, climb->arch->fp, caller->values[climb->arch->fp]);
    climb->end = RS_STACK_NOT_SAMPLED;
    return rs_climb_search_caller(climb);
}

/* The slot of the next return address, which is the frame's own or one that is older than the frame; or 0. */
static uint64_t find_return_address(const struct climb *climb, uint64_t from, struct site *site)
{
    uint64_t sp = climb->registers.values[climb->arch->sp];
    /* A frame that made its call on an aligned stack was called on one. Its padding holds the most litter. */
    bool is_aligned = !climb->registers.exact && sp % 16 == 0;
    for (uint64_t slot = from; slot - sp < RIVAL_DISTANCE; slot += 8)
        if ((!is_aligned || slot % 16) && read_return_address(climb, slot, site))
            return slot;
    return 0;
}

static bool calls_just_before(const struct climb *climb, const struct site *caller)
{
    struct rs_code code;
    uint64_t target;
    if (caller->mapping->object != climb->here.mapping->object)
        return false;
    rs_code_open(&code, caller->mapping->object);
    return climb->arch->call_before(&code, rs_mapping_offset(caller->mapping, caller->address), &target) ==
               RS_CALL_DIRECT &&
           rs_mapping_offset(climb->here.mapping, climb->here.address) - target < SHORT_FUNCTION;
}

bool rs_climb_search_bare_frame_end(struct climb *climb)
{
    const uint64_t *sp = known(climb, climb->arch->sp), *fp = known(climb, climb->arch->fp);
    struct candidate found = {0};
    uint64_t slot = sp ? find_return_address(climb, *sp, &found.site) : 0;
    if (!slot || (climb->arch->has_link_register && climb->registers.exact))
        return false;
    found.registers.pc = found.site.address;
    if (found.site.rule.kind == RS_RULE_ROOT)
        return accept(climb, &found, true);
    if (climb->arch->has_link_register || !calls_just_before(climb, &found.site))
        return false;
    rs_register_set(&found.registers, climb->arch->sp, slot + 8);
    if (fp)
        rs_register_set(&found.registers, climb->arch->fp, *fp);
    return holds_up(climb, &found) && accept(climb, &found, false);
}

static bool sees_no_caller(const struct climb *climb)
{
    const uint64_t *sp = known(climb, climb->arch->sp);
    const struct rs_stack_walk *walk = climb->walk;
    struct site site;
    return sp && (!walk->copy_is_full || rs_stack_holds(&walk->stack, *sp, RIVAL_DISTANCE)) &&
           !find_return_address(climb, *sp, &site);
}

/* No call left this return address. It is named as it is, and not at the byte before. */
static void end_at_planted_address(struct climb *climb)
{
    if (climb->walk->count) {
        climb->walk->count--;
        add_entry(climb, (uint64_t)PERF_CONTEXT_USER);
        add_entry(climb, climb->here.address);
    }
    climb->end = RS_STACK_WHOLE;
}

void rs_climb_end_fiber(struct climb *climb)
{
    const struct site *here = &climb->here;
    struct rs_object *object = here->mapping->object;
    uint64_t offset = rs_mapping_offset(here->mapping, here->address);
    if (climb->registers.exact || !climb->callee)
        return;
    if (here->rule.kind == RS_RULE_NO_DATA || here->rule.inferred) {
        /* A trampoline has either jumped to the fiber's function, or called it and expects no return. */
        enum rs_call_site call = rs_call_site_of(climb->arch, object, offset);
        if (call == RS_SITE_NO_CALL)
            end_at_planted_address(climb);
        else if (call == RS_SITE_INDIRECT && rs_is_dead_end(climb->arch, object, offset) && sees_no_caller(climb))
            climb->end = RS_STACK_WHOLE;
    } else if (here->rule.kind == RS_RULE_OFFSETS && climb->end != RS_STACK_COPY_TOO_SMALL &&
               function_of(here, true).start == offset && sees_no_caller(climb)) {
        /* A function's address looks like a return address when the function before it ends in a call. */
        end_at_planted_address(climb);
    }
}
