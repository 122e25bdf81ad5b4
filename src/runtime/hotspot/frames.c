/* SPDX-License-Identifier: MIT */
#include "runtime/hotspot/frames.h"

#include "runtime/hotspot/sites.h"
#include "unwind/arch.h"

/* The slots of an interpreted frame, in words from its frame pointer. */
enum {
    RETURN_SLOT = 1,
    LINK_SLOT = 0,
    SENDER_SP_SLOT = -1,
    METHOD_SLOT = -3,
    POOL_CACHE_SLOT = -6,
    BCP_SLOT = -8,
    LAST_FIXED_SLOT = -9,
};

/* A method has at most 65,535 words of locals, and as many of operands. */
#define MAX_INTERPRETED_FRAME (2 * RS_MIB)
#define STACK_ALIGNMENT 16

static const struct rs_jvm_extent by_frame_pointer = {16, true, true};

struct walk {
    struct rs_jvm *jvm;
    const struct rs_stack_copy *stack;
    struct rs_native_frame here;
    const struct rs_registers *registers;
    struct rs_jvm_blob *blob;
    struct rs_jvm_frame *frame;
    struct rs_native_frame caller;
    bool is_off_copy;
};

static bool read_slot(struct walk *walk, uint64_t base, int slot, uint64_t *value)
{
    uint64_t address = base + (uint64_t)(8 * slot);
    if (rs_stack_read(walk->stack, address, value))
        return true;
    walk->is_off_copy |= rs_stack_miss(walk->stack, address) == RS_STEP_OFF_COPY;
    return false;
}

static uint64_t register_value(const struct walk *walk, unsigned number)
{
    return rs_register_known(walk->registers, number) ? walk->registers->values[number] : 0;
}

static bool step_by_extent(struct walk *walk, struct rs_jvm_extent extent)
{
    uint64_t base = extent.is_from_fp ? walk->here.fp : walk->here.sp;
    walk->caller = (struct rs_native_frame){.sp = base + extent.size, .fp = walk->here.fp};
    return base && extent.size && walk->caller.sp > walk->here.sp &&
           read_slot(walk, walk->caller.sp, -1, &walk->caller.address) &&
           (!extent.has_saved_fp || read_slot(walk, walk->caller.sp, -2, &walk->caller.fp));
}

static bool step_by_running(struct walk *walk, bool between_conventions)
{
    struct rs_registers registers = *walk->registers;
    registers.pc = walk->here.address;
    rs_register_set(&registers, RS_JVM_SP, walk->here.sp);
    if (!rs_jvm_run_to_caller(walk->blob, &registers, walk->stack, between_conventions, &walk->caller))
        return false;
    /* An adapter moves the return address down. Its caller is then interpreted, and is found by its frame pointer. */
    walk->caller.sp = RS_MAX(walk->caller.sp, walk->here.sp);
    return true;
}

/* Whether the caller that was found returns to generated code, as the caller of all Java code does. */
static bool returns_to_java(const struct walk *walk)
{
    return rs_jvm_is_generated(walk->jvm, walk->caller.address);
}

static void add_method(struct walk *walk, struct rs_jvm_method *method, uint32_t bci)
{
    walk->frame->numbers[walk->frame->count++] = rs_jvm_method_frame(&walk->jvm->vm, method, bci);
}

static bool belongs_to(const struct rs_jvm_method *method, uint64_t pool_cache, uint64_t bcp)
{
    return method && method->pool_cache == pool_cache &&
           (method->is_native || bcp - method->bytecodes < method->code_size);
}

static bool name_interpreted(struct walk *walk)
{
    struct rs_jvm *jvm = walk->jvm;
    uint64_t fp = walk->here.fp, address, pool_cache, bcp;
    if (fp % 8 || fp + 8 * LAST_FIXED_SLOT - walk->here.sp > MAX_INTERPRETED_FRAME ||
        !read_slot(walk, fp, METHOD_SLOT, &address) || !read_slot(walk, fp, POOL_CACHE_SLOT, &pool_cache) ||
        !read_slot(walk, fp, BCP_SLOT, &bcp))
        return false;
    struct rs_jvm_method *method = rs_jvm_method_at(&jvm->vm, &jvm->methods, address, false);
    /* Redefining a class frees its methods, and unloads nothing. */
    if (method && !belongs_to(method, pool_cache, bcp))
        method = rs_jvm_method_at(&jvm->vm, &jvm->methods, address, true);
    if (!belongs_to(method, pool_cache, bcp) || (walk->here.carried & RS_JVM_CALLS_NATIVE && !method->is_native))
        return false;
    /* The frame's own copy is brought up to date only for calls. */
    if (register_value(walk, RS_JVM_BCP_REGISTER) - method->bytecodes < method->code_size)
        bcp = register_value(walk, RS_JVM_BCP_REGISTER);
    add_method(walk, method, method->is_native ? RS_JVM_NO_BCI : (uint32_t)(bcp - method->bytecodes));
    return true;
}

static bool step_interpreted(struct walk *walk)
{
    struct rs_jvm *jvm = walk->jvm;
    struct rs_native_frame *caller = &walk->caller;
    uint64_t fp = walk->here.fp;
    enum rs_jvm_phase phase;
    if (!rs_jvm_interpreter_phase(&jvm->vm, &jvm->interpreter, walk->blob, walk->here.address, &phase) ||
        (phase == RS_JVM_RUNNING ? !name_interpreted(walk) : walk->here.carried & RS_JVM_CALLS_JAVA))
        return false;
    walk->frame->is_valid = true;
    if ((phase == RS_JVM_ENTERING || phase == RS_JVM_FILLING) && walk->here.exact) {
        struct rs_jvm_method *method =
            rs_jvm_method_at(&jvm->vm, &jvm->methods, register_value(walk, RS_JVM_METHOD_REGISTER), false);
        if (method)
            add_method(walk, method, 0);
    }
    bool stepped;
    if (phase == RS_JVM_ENTERING || phase == RS_JVM_LEAVING) {
        stepped = step_by_running(walk, phase == RS_JVM_ENTERING);
    } else {
        caller->sp = register_value(walk, RS_JVM_BCP_REGISTER);
        stepped = read_slot(walk, fp, RETURN_SLOT, &caller->address) && read_slot(walk, fp, LINK_SLOT, &caller->fp) &&
                  (fp == walk->here.sp || read_slot(walk, fp, SENDER_SP_SLOT, &caller->sp)) &&
                  caller->sp - fp - 1 < MAX_INTERPRETED_FRAME;
    }
    caller->carried = RS_JVM_CALLS_JAVA | (phase == RS_JVM_RUNNING ? 0 : RS_JVM_DEDUCED);
    return stepped && returns_to_java(walk);
}

static const struct rs_jvm_site *name_site(struct walk *walk, uint64_t pc)
{
    const struct rs_jvm_site *site =
        rs_jvm_site_at(&walk->jvm->vm, &walk->jvm->methods, walk->blob, pc, walk->here.exact);
    if (site) {
        walk->frame->count = site->count;
        memcpy(walk->frame->numbers, site->numbers, site->count * sizeof *site->numbers);
    }
    return site;
}

static bool step_compiled(struct walk *walk)
{
    const struct rs_jvm_blob *blob = walk->blob;
    uint64_t pc = walk->here.address;
    /* A frame that awaits deoptimization returns to a handler, and keeps its true return address within. */
    if (!walk->here.exact && (pc == blob->deopt_handlers[0] || pc == blob->deopt_handlers[1]) &&
        (blob->original_pc_offset >= blob->frame_size ||
         !read_slot(walk, walk->here.sp + blob->original_pc_offset, 0, &pc) || pc < blob->code_start ||
         pc >= blob->range.end))
        return false;
    const struct rs_jvm_site *site = name_site(walk, pc);
    if (!site ||
        !(walk->here.exact || site->is_recorded || (site->is_call && !(walk->here.carried & RS_JVM_CALLS_JAVA))))
        return false;
    /*
     * Every compiled frame is aligned. If this one would not be, there is none: the method has left, or this is one of
     * the stubs at its end, through which it calls the interpreter.
     */
    struct rs_jvm_extent extent = site->extent;
    if (blob->frame_size && (walk->here.sp + extent.size) % STACK_ALIGNMENT) {
        if (!walk->here.exact)
            return false;
        extent = (struct rs_jvm_extent){8, false};
        walk->frame->count = 0;
    }
    bool stepped = step_by_extent(walk, extent) && returns_to_java(walk);
    /* Only the way to its caller shows that a sampled instruction is of this code, and not of what was there before. */
    walk->frame->is_valid = stepped || walk->is_off_copy || !walk->here.exact;
    walk->caller.carried = RS_JVM_CALLS_JAVA | (site->is_recorded ? 0 : RS_JVM_DEDUCED);
    return stepped;
}

static bool step_stub(struct walk *walk)
{
    const struct rs_jvm_blob *blob = walk->blob;
    const struct rs_jvm_site *site = name_site(walk, walk->here.address);
    if (!site)
        return false;
    walk->frame->is_valid = true;
    /* A stub that Java code returns to was called by native code, and is no part of the program. */
    if (walk->here.carried & RS_JVM_CALLS_JAVA && !blob->frame_size) {
        walk->frame->count = 0;
        return (walk->frame->is_valid = site->is_call) && step_by_extent(walk, by_frame_pointer);
    }
    const struct rs_jvm_extent whole = {blob->frame_size, true}, none = {8, false};
    bool stepped;
    if (blob->kind == RS_JVM_DISPATCH)
        stepped = step_by_extent(walk, none) && returns_to_java(walk);
    else if (blob->kind == RS_JVM_ADAPTER)
        stepped = step_by_running(walk, true) && returns_to_java(walk);
    else
        stepped = (!walk->here.exact && step_by_extent(walk, whole) && returns_to_java(walk)) ||
                  (step_by_extent(walk, site->extent) && (!blob->frame_size || returns_to_java(walk))) ||
                  (step_by_running(walk, false) && returns_to_java(walk)) ||
                  (walk->here.fp - walk->here.sp < blob->frame_size && step_by_extent(walk, by_frame_pointer) &&
                   returns_to_java(walk));
    walk->caller.carried = RS_JVM_DEDUCED;
    return stepped;
}

/* Makes the address agree with registers that the CPU sampled after the instruction. False if that was a return. */
static bool account_for_instruction(struct walk *walk)
{
    struct rs_code code;
    struct rs_instruction instruction;
    rs_jvm_blob_code(walk->blob, &code);
    rs_x86_64_decode(&code, walk->here.address, &instruction);
    uint64_t after = walk->here.address + instruction.length, pushed;
    if (instruction.flow == RS_FLOW_NEXT)
        walk->here.address = after;
    else if (instruction.flow == RS_FLOW_CALL && rs_stack_read(walk->stack, walk->here.sp, &pushed) && pushed == after)
        walk->here.sp += sizeof pushed;
    return !instruction.returns;
}

static bool is_return_barrier(struct rs_jvm *jvm, uint64_t address)
{
    if (!jvm->return_barrier && jvm->vm.symbols[RS_JVM_RETURN_BARRIER])
        jvm->return_barrier = rs_jvm_read_number(&jvm->vm, jvm->vm.symbols[RS_JVM_RETURN_BARRIER], 8);
    return address == jvm->return_barrier;
}

static bool take_step(struct walk *walk)
{
    if (walk->here.carried & RS_JVM_CALLS_NATIVE && walk->blob->kind != RS_JVM_INTERPRETER &&
        walk->blob->kind != RS_JVM_NATIVE_WRAPPER)
        return false;
    switch (walk->blob->kind) {
    case RS_JVM_INTERPRETER:
        return step_interpreted(walk);
    case RS_JVM_COMPILED:
    case RS_JVM_NATIVE_WRAPPER:
        return step_compiled(walk);
    default:
        return step_stub(walk);
    }
}

enum rs_stepper_result rs_jvm_step(struct rs_jvm *jvm, struct rs_stepper_step *step, struct rs_jvm_frame *frame)
{
    struct walk walk = {jvm, step->stack, step->frame, step->registers, .frame = frame};
    frame->is_valid = false;
    frame->count = 0;
    step->end = RS_STACK_RUNTIME;
    if (!walk.here.sp || !(walk.blob = rs_jvm_blob_at(&jvm->vm, &jvm->code_cache, walk.here.address)))
        return RS_STEPPER_STOPPED;
    if (walk.blob->kind == RS_JVM_STUB && !walk.here.exact && is_return_barrier(jvm, walk.here.address)) {
        frame->is_valid = true;
        step->end = RS_STACK_ON_HEAP;
        return RS_STEPPER_STOPPED;
    }
    bool has_returned = step->is_retired && !account_for_instruction(&walk);
    bool stepped = take_step(&walk);
    if (!frame->is_valid)
        frame->count = 0;
    if (has_returned)
        step->end = RS_STACK_NOT_SAMPLED;
    else if (!stepped && walk.is_off_copy)
        step->end = RS_STACK_COPY_TOO_SMALL;
    step->caller = walk.caller;
    return stepped && !has_returned ? RS_STEPPER_STEPPED : RS_STEPPER_STOPPED;
}

enum rs_stepper_result rs_jvm_step_to_native_method(struct rs_jvm *jvm, struct rs_stepper_step *step)
{
    const struct rs_registers none = {0};
    uint64_t sp = rs_jvm_last_java_sp(&jvm->vm, &jvm->threads, step->frame.sp), record = sp - 16, word;
    struct rs_stepper_step next = {{.sp = sp, .carried = RS_JVM_CALLS_NATIVE}, NULL, &none, step->stack};
    struct rs_jvm_frame frame;
    if (record < step->frame.sp || !rs_stack_read(step->stack, record, &next.frame.fp) ||
        !rs_stack_read(step->stack, record + 8, &next.frame.address) || !rs_jvm_is_generated(jvm, next.frame.address) ||
        rs_jvm_step(jvm, &next, &frame) != RS_STEPPER_STEPPED)
        return RS_STEPPER_DECLINED;
    step->caller = next.frame;
    /* A link to that record shows that there may be native frames between. */
    for (uint64_t at = step->frame.sp; at < record && rs_stack_read(step->stack, at, &word); at += 8)
        step->caller.begins_inferred |= word == record;
    return RS_STEPPER_STEPPED;
}

void rs_jvm_forget(struct rs_jvm *jvm)
{
    rs_jvm_methods_free(&jvm->methods);
    rs_jvm_code_cache_free(&jvm->code_cache);
    rs_vector_free(&jvm->interpreter.stretches);
    rs_vector_free(&jvm->threads.list);
    jvm->threads.read_at = jvm->vm.cached_bytes = 0;
}
