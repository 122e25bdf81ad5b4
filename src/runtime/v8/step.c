/* SPDX-License-Identifier: MIT */
/* From a frame of V8's code to its caller. */
#include "runtime/v8/leaf.h"
#include "runtime/v8/state.h"
#include "unwind/rule.h"

#define FRAME_RECORD_SIZE 16

static ssize_t read_process(void *heap, uint64_t address, void *bytes, size_t size)
{
    return (ssize_t)rs_v8_read(heap, address, bytes, size);
}

/* Builtins are read from their file, which outlasts the process. Gives the position of `address` in `code`. */
static uint64_t open_code(struct rs_v8 *v8, const struct rs_v8_place *place, uint64_t address, struct rs_code *code)
{
    uint64_t offset;
    rs_code_open(code, v8->process->library);
    if (place->kind == RS_V8_BUILTIN && rs_object_offset_of(v8->process->library, place->file_address, &offset))
        return offset;
    code->read = read_process;
    code->file = &v8->heap;
    return address;
}

static bool is_javascript(const struct rs_v8_place *place)
{
    return place->code && (place->code->kind == RS_V8_CODE_BASELINE || place->code->kind == RS_V8_CODE_OPTIMIZED);
}

static struct rs_v8_leaf examine(struct rs_v8 *v8, const struct rs_v8_place *place, uint64_t address)
{
    struct rs_code code;
    uint64_t offset = open_code(v8, place, address, &code);
    /* Builtins make and remove the frame of baseline code. */
    if (place->code && place->code->kind == RS_V8_CODE_BASELINE) {
        const uint64_t longest_prologue = 128;
        bool is_early = address - place->code->range.start < longest_prologue &&
                        address < rs_v8_after_first_call(&code, place->code->range.start);
        return (struct rs_v8_leaf){is_early ? RS_V8_LEAF_FRAMELESS : RS_V8_LEAF_FRAMED};
    }
    struct rs_v8_leaf leaf = rs_v8_examine_leaf(&code, offset);
    if (leaf.kind == RS_V8_LEAF_JUMPS && place->kind != RS_V8_BUILTIN)
        leaf.kind = RS_V8_LEAF_FRAMED;
    return leaf;
}

static struct rs_v8_leaf leaf_at(struct rs_v8 *v8, const struct rs_v8_place *place, uint64_t address)
{
    /* Nothing tells when WebAssembly's code is replaced. */
    uint64_t *fact = place->kind == RS_V8_WASM ? NULL : rs_v8_fact(v8, RS_V8_FACT_LEAF, address, place->code);
    struct rs_v8_leaf leaf;
    if (fact && *fact) {
        memcpy(&leaf, fact, sizeof leaf);
        return leaf;
    }
    leaf = examine(v8, place, address);
    if (fact && leaf.kind)
        memcpy(fact, &leaf, sizeof leaf);
    return leaf;
}

bool rs_v8_follows_call(struct rs_v8 *v8, const struct rs_v8_place *place, uint64_t address)
{
    uint64_t target, *fact = rs_v8_fact(v8, RS_V8_FACT_FOLLOWS_CALL, address, place->code);
    if (fact && !*fact) {
        struct rs_code code;
        uint64_t offset = open_code(v8, place, address, &code);
        *fact = rs_arch_x86_64.call_before(&code, offset, &target) != RS_CALL_NONE;
    }
    return fact && *fact;
}

/* Finds the caller of code that has no frame, and so still has its caller's frame pointer. */
static bool find_caller(struct rs_v8 *v8, struct rs_stepper_step *step, struct rs_v8_leaf leaf)
{
    struct rs_native_frame caller = {0, step->frame.sp, step->frame.fp, RS_V8_HAD_NO_FRAME};
    if (leaf.carrier && rs_register_known(step->registers, leaf.carrier - 1U))
        caller.address = step->registers->values[leaf.carrier - 1];
    else if (!leaf.carrier && leaf.slot != RS_V8_NO_SLOT &&
             rs_stack_read(step->stack, caller.sp + (uint64_t)leaf.slot, &caller.address))
        caller.sp += (uint64_t)leaf.slot + sizeof caller.address;
    const struct rs_mapping *mapping = rs_space_find(step->space, caller.address);
    if (!mapping || !mapping->executable)
        return false;
    struct rs_v8_place place = rs_v8_place_of(v8, mapping, step->stack, &caller);
    if (place.kind != RS_V8_UNKNOWN && !rs_v8_follows_call(v8, &place, caller.address))
        return false;
    if (place.kind != RS_V8_NATIVE && caller.sp > caller.fp)
        return false;
    /* A frame may hold an old return address, in a slot that it has yet to use. Its type then tells against that. */
    if (leaf.kind == RS_V8_LEAF_JUMPS &&
        (place.kind == RS_V8_NATIVE || ((is_javascript(&place) || (place.builtin && place.builtin->is_interpreter)) &&
                                        !rs_v8_is_pointer(rs_v8_slot(step->stack, &caller, RS_V8_FRAME_CONTEXT)))))
        return false;
    step->caller = caller;
    return true;
}

static bool is_on_frame_of_function(struct rs_v8 *v8, const struct rs_stepper_step *step)
{
    uint64_t closure = rs_v8_slot(step->stack, &step->frame, RS_V8_FRAME_CLOSURE);
    return rs_v8_is_pointer(rs_v8_slot(step->stack, &step->frame, RS_V8_FRAME_CONTEXT)) &&
           rs_v8_function_at(&v8->heap, rs_v8_shared_of(&v8->heap, closure));
}

enum rs_stepper_result rs_v8_step(void *state, struct rs_stepper_step *step)
{
    struct rs_v8 *v8 = state;
    const struct rs_native_frame *frame = &step->frame;
    struct rs_v8_place place = rs_v8_place_of(v8, step->mapping, step->stack, frame);
    if (place.kind == RS_V8_NATIVE || place.kind == RS_V8_UNKNOWN)
        return RS_STEPPER_DECLINED;
    uint64_t carried = 0;
    struct rs_v8_leaf leaf = frame->exact ? leaf_at(v8, &place, frame->address) : (struct rs_v8_leaf){0};
    if (leaf.kind == RS_V8_LEAF_FRAMELESS || leaf.kind == RS_V8_LEAF_JUMPS) {
        if (find_caller(v8, step, leaf))
            return RS_STEPPER_STEPPED;
        if (leaf.kind == RS_V8_LEAF_FRAMELESS || is_on_frame_of_function(v8, step))
            carried = RS_V8_HAD_NO_FRAME | RS_V8_SKIPPED_CALLER;
    } else if (frame->exact && leaf.kind == RS_V8_LEAF_UNKNOWN) {
        /* The process has ended. Generated code is nearly always in its own frame, but that is a guess. */
        step->caller.begins_inferred = true;
    }
    /* Beyond the copy, the unwinder goes on with what the kernel found. */
    if (!frame->fp || frame->fp < frame->sp || frame->fp % sizeof frame->fp ||
        !rs_stack_read(step->stack, frame->fp, &step->caller.fp) ||
        !rs_stack_read(step->stack, frame->fp + sizeof frame->fp, &step->caller.address))
        return RS_STEPPER_DECLINED;
    step->caller.sp = frame->fp + FRAME_RECORD_SIZE;
    step->caller.carried = carried;
    return RS_STEPPER_STEPPED;
}
