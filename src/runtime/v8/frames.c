/* SPDX-License-Identifier: MIT */
/* Puts the program's functions in the places of the frames that run them. */

#include "runtime/v8/state.h"

/* DWARF numbers. */
#define CLOSURE_REGISTER 5 /* rdi */
#define OFFSET_REGISTER 9
#define BYTECODE_REGISTER 12

#define MAX_INLINE_DEPTH 128

/* One native frame on its way into the stack. */
struct visit {
    struct rs_v8 *v8;
    struct rs_runtime_stack *stack;
    struct rs_native_frame frame;
    size_t index;
    uint64_t outcome; /* of the step from it: RS_V8_HAD_NO_FRAME... */
};

static uint64_t slot(const struct visit *visit, int offset)
{
    return rs_v8_slot(&visit->stack->native->stack, &visit->frame, offset);
}

static uint64_t sampled(const struct visit *visit, unsigned number)
{
    const struct rs_registers *registers = &visit->stack->native->registers;
    return rs_register_known(registers, number) ? registers->values[number] : 0;
}

static struct rs_v8_clues clues_in_frame(const struct visit *visit)
{
    return (struct rs_v8_clues){
        {slot(visit, RS_V8_FRAME_CLOSURE), slot(visit, RS_V8_FRAME_FEEDBACK), slot(visit, RS_V8_FRAME_OFFSET)},
        visit->frame.fp ? visit->frame.fp + (uint64_t)RS_V8_FRAME_CLOSURE : 0,
        visit->v8->scripts};
}

static void note_script(struct rs_v8 *v8, const struct rs_v8_script *script)
{
    size_t at = 0;
    while (at < RS_V8_LIKELY_SCRIPTS - 1 && v8->scripts[at] != script)
        at++;
    for (; at; at--)
        v8->scripts[at] = v8->scripts[at - 1];
    v8->scripts[0] = script;
}

/*
 * Whether the frame was running `function`, when its code or bytecode says so only as of another time. A clue can prove
 * it. One that has gone proves nothing, and the benefit of that doubt is only for a calm heap.
 */
static bool confirm(const struct visit *visit, struct rs_v8_check *check, const struct rs_v8_function *function,
                    const struct rs_v8_clues *clues, bool is_code)
{
    struct rs_v8_heap *heap = &visit->v8->heap;
    struct rs_v8_clock *clock = &heap->clock;
    if (rs_v8_is_certain(clock, check) || (clock->sample >= check->since && rs_v8_is_calm(clock, RS_V8_BYTECODE_DELAY)))
        return true;
    bool is_contradicted = false;
    for (size_t i = 0; function && i < RS_COUNT_OF(clues->values); i++) {
        const struct rs_v8_function *found = rs_v8_function_at(heap, rs_v8_shared_of(heap, clues->values[i]));
        if (!found || !rs_v8_same_function(found, function)) {
            is_contradicted |= found && !i;
        } else if (i || !is_code || rs_v8_context_of(heap, clues->values[0]) == slot(visit, RS_V8_FRAME_CONTEXT)) {
            /* New code may have made many closures, and one where the frame's was. That has another context. */
            check->since = RS_MIN(check->since, clock->sample);
            return true;
        }
    }
    return !is_contradicted && rs_v8_is_calm(clock, is_code ? RS_V8_CODE_DELAY : RS_V8_BYTECODE_DELAY);
}

static void add_function(struct visit *visit, const struct rs_v8_function *function, int32_t position)
{
    struct rs_runtime_process *process = visit->v8->process;
    struct rs_map_entry *entry =
        function ? rs_map_insert(&visit->v8->numbers, rs_hash_pair((uintptr_t)function, (uint32_t)position)) : NULL;
    if (entry && !entry->value) {
        const struct rs_v8_script *script = function->script;
        bool is_inside = position >= function->start && position <= function->end;
        entry->value = process->intern(process, function->name, *script->file ? script->file : NULL,
                                       is_inside ? rs_v8_line_of(script, position) : 0);
    }
    if (function)
        note_script(visit->v8, function->script);
    rs_runtime_add(visit->stack, entry ? (uint32_t)entry->value : RS_UNREADABLE_FRAME);
}

static void add_named(struct visit *visit, const char *name)
{
    struct rs_runtime_process *process = visit->v8->process;
    rs_runtime_add(visit->stack, process->intern(process, name, NULL, 0));
}

/* Generated code has no name of its own, so its address is worth keeping only where it says more than its functions. */
static void keep_if_needed(struct visit *visit)
{
    /* Where the sample's copy was lengthened, the mark of inferred callers goes on the frame that its end cuts. */
    uint64_t end = visit->stack->native->stack.start + visit->stack->sample->stack_size;
    bool is_cut = visit->frame.sp && visit->frame.sp <= end && visit->frame.fp + 2 * sizeof end > end;
    if (visit->frame.exact || visit->frame.begins_inferred || is_cut)
        rs_runtime_keep(visit->stack, &visit->frame, true);
}

static int32_t bytecode_position(const struct visit *visit, const struct rs_v8_bytecode *bytecode)
{
    /* Offsets count from the tagged pointer. A handler stores its own in the frame only before a call. */
    int64_t start = visit->v8->layout.bytecode_start - 1, offset = (int64_t)sampled(visit, OFFSET_REGISTER);
    bool is_in_handler = visit->index == 1 && (visit->frame.carried & RS_V8_HAD_NO_FRAME) &&
                         sampled(visit, BYTECODE_REGISTER) == slot(visit, RS_V8_FRAME_BYTECODE);
    if (!is_in_handler || offset < start || offset >= start + bytecode->size) {
        uint64_t stored = slot(visit, RS_V8_FRAME_OFFSET);
        offset = (uint32_t)stored ? 0 : rs_v8_small_integer(stored);
    }
    if (offset < start - 1 || offset >= start + bytecode->size)
        return RS_V8_NO_POSITION;
    return rs_v8_position_at(&bytecode->positions, (int32_t)(offset - start)).source;
}

/* For a frame that is known to have bytecode: interpreted, or baseline. */
static void add_unoptimized(struct visit *visit)
{
    struct rs_v8_clues clues = clues_in_frame(visit);
    struct rs_v8_bytecode *bytecode = rs_v8_bytecode_at(&visit->v8->heap, slot(visit, RS_V8_FRAME_BYTECODE), &clues);
    if (bytecode && confirm(visit, &bytecode->checked, bytecode->function, &clues, false))
        add_function(visit, bytecode->function, bytecode_position(visit, bytecode));
    else
        rs_runtime_add(visit->stack, RS_UNREADABLE_FRAME);
}

static bool is_function_frame(const struct visit *visit)
{
    return rs_v8_is_pointer(slot(visit, RS_V8_FRAME_CONTEXT));
}

/* Any frame may hold bytecode that an earlier one left in that slot, so its closure must vouch for it. */
static bool proves_unoptimized(const struct visit *visit)
{
    struct rs_v8_heap *heap = &visit->v8->heap;
    uint64_t bytecode = slot(visit, RS_V8_FRAME_BYTECODE);
    return is_function_frame(visit) && rs_v8_is_pointer(bytecode) &&
           rs_v8_owns_bytecode(heap, rs_v8_shared_of(heap, slot(visit, RS_V8_FRAME_CLOSURE)), bytecode);
}

/* For a frame whose code is not known. An optimized one would not tell what it has inlined. */
static void add_by_contents(struct visit *visit)
{
    if (proves_unoptimized(visit))
        add_unoptimized(visit);
    else if (is_function_frame(visit))
        rs_runtime_add(visit->stack, RS_UNREADABLE_FRAME);
}

/* Whether a builtin's frame is that of a function which it interprets, enters or leaves. */
static bool runs_function(struct visit *visit, const struct rs_v8_place *place)
{
    const struct rs_v8_builtin *builtin = place->builtin;
    if (visit->outcome & RS_V8_HAD_NO_FRAME)
        return false;
    if (builtin && builtin->is_interpreter)
        return visit->frame.exact || slot(visit, RS_V8_FRAME_CONTEXT)
                   ? is_function_frame(visit) && slot(visit, RS_V8_FRAME_BYTECODE)
                   : true;
    if (builtin || visit->frame.exact)
        return (!builtin || builtin->is_hidden) && proves_unoptimized(visit);
    /* With no name to go by, one frame that proves it speaks for all that return to the same place. */
    const uint64_t *fact = rs_v8_fact(visit->v8, RS_V8_FACT_INTERPRETS, visit->frame.address, place->code);
    if (fact && *fact)
        return true;
    uint64_t *proven = proves_unoptimized(visit)
                           ? rs_v8_fact(visit->v8, RS_V8_FACT_INTERPRETS, visit->frame.address, place->code)
                           : NULL;
    return proven && (*proven = true);
}

static void add_builtin(struct visit *visit, const struct rs_v8_place *place)
{
    const struct rs_v8_builtin *builtin = place->builtin;
    bool is_running = runs_function(visit, place), is_hidden = is_running || (builtin && builtin->is_hidden);
    /* A copy of the builtins is named as the original is. */
    if (place->kind == RS_V8_BUILTIN)
        visit->frame.address = place->file_address + visit->v8->process->bias;
    visit->frame.exact |= builtin && builtin->start == place->file_address;
    if (builtin && builtin->name && !is_hidden) {
        keep_if_needed(visit);
        add_named(visit, builtin->name);
    } else {
        rs_runtime_keep(visit->stack, &visit->frame, is_hidden);
    }
    if (is_running)
        add_unoptimized(visit);
}

/* A return address into code that was read later must still follow a call, or else other code was there. */
static bool fits_code(const struct visit *visit, const struct rs_v8_place *place)
{
    uint64_t address = visit->frame.address;
    return visit->frame.exact || visit->v8->heap.clock.sample >= place->code->checked.since ||
           rs_v8_is_in_exit(place->code, address) || rs_v8_follows_call(visit->v8, place, address);
}

static void add_compiled(struct visit *visit, const struct rs_v8_place *place)
{
    struct rs_v8_code *code = place->code;
    struct rs_v8_clues clues = clues_in_frame(visit);
    /* In an optimized frame the other slots hold anything. */
    if (code->kind == RS_V8_CODE_OPTIMIZED)
        clues = (struct rs_v8_clues){{clues.values[0]}};
    if (visit->outcome & RS_V8_HAD_NO_FRAME || (visit->frame.exact && !clues.values[0]))
        clues = (struct rs_v8_clues){{visit->index ? 0 : sampled(visit, CLOSURE_REGISTER)}};
    const struct rs_v8_function *function = rs_v8_code_function(&visit->v8->heap, code, &clues);
    struct rs_v8_position position;
    bool is_known = rs_v8_code_position(code, visit->frame.address, visit->frame.exact, &position);
    keep_if_needed(visit);
    if (!fits_code(visit, place) || !confirm(visit, &code->checked, function, &clues, true)) {
        rs_runtime_add(visit->stack, RS_UNREADABLE_FRAME);
        return;
    }
    is_known &= !code->has_lost_data;
    for (int depth = 0; is_known && position.inlining != RS_V8_NOT_INLINED; depth++) {
        is_known = (size_t)position.inlining < code->inlining_count && depth < MAX_INLINE_DEPTH;
        if (is_known) {
            add_function(visit, code->inlinings[position.inlining].function, position.source);
            position = code->inlinings[position.inlining].call;
        }
    }
    if (!is_known && function)
        rs_runtime_add(visit->stack, RS_UNREADABLE_FRAME);
    add_function(visit, function, is_known ? position.source : RS_V8_NO_POSITION);
}

static void add_frame(struct visit *visit, const struct rs_v8_place *place)
{
    enum rs_v8_code_kind kind = place->code ? place->code->kind : RS_V8_CODE_OTHER;
    if (kind == RS_V8_CODE_BASELINE || kind == RS_V8_CODE_OPTIMIZED) {
        add_compiled(visit, place);
    } else if (kind == RS_V8_CODE_REGEXP) {
        keep_if_needed(visit);
        add_named(visit, "<regular expression>");
    } else if (place->kind == RS_V8_BUILTIN || place->kind == RS_V8_GENERATED) {
        add_builtin(visit, place);
    } else if (place->kind == RS_V8_UNKNOWN && is_function_frame(visit) &&
               rs_v8_is_pointer(slot(visit, RS_V8_FRAME_CLOSURE))) {
        keep_if_needed(visit);
        /* The sampled code may have had no frame, and this would be its caller's. */
        if (visit->frame.exact)
            rs_runtime_add(visit->stack, RS_UNREADABLE_FRAME);
        else
            add_by_contents(visit);
    } else {
        rs_runtime_keep(visit->stack, &visit->frame, false);
    }
    if (visit->outcome & RS_V8_SKIPPED_CALLER)
        add_by_contents(visit);
}

/* The stacks of a process that ended first, or may not be read, stay native: a perf map can still name them. */
static bool was_never_read(struct rs_v8 *v8, const struct rs_stepper *native)
{
    uint8_t byte;
    return !v8->heap.functions.count && !rs_v8_read(&v8->heap, native->stack.start, &byte, sizeof byte);
}

void rs_v8_finish(void *state, struct rs_runtime_stack *stack)
{
    const struct rs_stepper *native = stack->native;
    bool has_own_code = false;
    for (size_t i = 0; i < native->frame_count; i++) {
        struct visit visit = {state, stack, native->frames[i], i,
                              i + 1 < native->frame_count ? native->frames[i + 1].carried : 0};
        const struct rs_mapping *mapping = rs_space_find(stack->space, visit.frame.address);
        struct rs_v8_place place = rs_v8_place_of(state, mapping, &native->stack, &visit.frame);
        has_own_code |= place.kind != RS_V8_NATIVE;
        add_frame(&visit, &place);
    }
    if (!has_own_code || was_never_read(state, native))
        stack->frames.count = 0;
}
