/* SPDX-License-Identifier: MIT */
#include "runtime/hotspot/hotspot.h"

#include <elf.h>
#include <stdio.h>

#include "runtime/hotspot/frames.h"
#include "unwind/rule.h"

#define MAX_CACHED_BYTES (48 * RS_MIB)
#define SAMPLED_FP 6 /* as asm/perf_regs.h numbers it */
#define PERF_MAP_FIX "start it with -XX:+PreserveFramePointer -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit"

struct hotspot {
    struct rs_jvm jvm;
    enum rs_jvm_state state;
    uint64_t next_try;
    bool has_sampled_fp; /* a sample that was made from /proc has none */
};

void *rs_hotspot_open(struct rs_runtime_process *process, const uint64_t symbols[RS_JVM_SYMBOL_COUNT])
{
    struct hotspot *hotspot = calloc(1, sizeof *hotspot);
    if (!hotspot)
        return NULL;
    hotspot->jvm.vm.process = process;
    memcpy(hotspot->jvm.vm.symbols, symbols, sizeof hotspot->jvm.vm.symbols);
    hotspot->state = RS_JVM_NOT_READY;
    return hotspot;
}

struct search {
    uint64_t bias, symbols[RS_JVM_SYMBOL_COUNT];
};

static void note_symbol(void *context, const char *name, uint64_t address, uint64_t size RS_UNUSED)
{
    struct search *search = context;
    for (size_t i = 0; i < RS_JVM_SYMBOL_COUNT; i++)
        if (strcmp(name, rs_jvm_symbol_names[i]) == 0)
            search->symbols[i] = search->bias + address;
}

static void *open_hotspot(struct rs_runtime_process *process)
{
    if (process->elf_machine != EM_X86_64) {
        process->report(process, "Java's frames are read only on x86-64", PERF_MAP_FIX);
        return NULL;
    }
    struct search search = {process->bias};
    rs_runtime_visit_all_symbols(process->library, note_symbol, &search);
    return rs_hotspot_open(process, search.symbols);
}

static void close_hotspot(void *state)
{
    struct hotspot *hotspot = state;
    rs_jvm_forget(&hotspot->jvm);
    free(hotspot);
}

static void report_version(const struct rs_jvm_vm *vm)
{
    char cause[128] = "this JVM is not one whose frames ringside reads";
    /* Until JDK 8 the VM had version numbers of its own, the last of which was 25. */
    if (vm->version && vm->layout.statics.heaps != RS_JVM_ABSENT)
        snprintf(cause, sizeof cause, "this build of JDK %u is not one whose frames ringside reads", vm->version);
    bool writes_map = vm->version >= 17 && vm->layout.statics.heaps != RS_JVM_ABSENT;
    vm->process->report(vm->process, cause, writes_map ? PERF_MAP_FIX : "run the program on JDK 17, 21 or 25");
}

static void begin(void *state, const struct rs_sample *sample)
{
    struct hotspot *hotspot = state;
    struct rs_jvm_vm *vm = &hotspot->jvm.vm;
    uint64_t fp;
    hotspot->has_sampled_fp = rs_regs_get(&sample->user_regs, SAMPLED_FP, &fp) && fp;
    /* A VM that was not ready at some time ran no Java code before it. */
    if (hotspot->state == RS_JVM_NOT_READY && sample->time >= hotspot->next_try) {
        hotspot->next_try = vm->process->now;
        hotspot->state = rs_jvm_vm_open(vm);
        if (hotspot->state == RS_JVM_UNSUPPORTED)
            report_version(vm);
    }
    if (hotspot->state != RS_JVM_READY)
        return;
    rs_jvm_vm_advance(vm, sample->time, vm->process->now);
    if (vm->cached_bytes > MAX_CACHED_BYTES && !vm->is_gone)
        rs_jvm_forget(&hotspot->jvm);
}

static bool lacks_frame_pointer(const struct rs_stepper_step *step)
{
    if (step->frame.fp || !step->frame.sp || !step->mapping)
        return false;
    struct rs_rule rule = rs_rule_for(&rs_arch_x86_64, step->mapping->object,
                                      rs_mapping_offset(step->mapping, step->frame.address), step->frame.exact);
    return rule.cfa_from_fp && rs_rule_has_frame_record(&rule);
}

static enum rs_stepper_result take_step(void *state, struct rs_stepper_step *step)
{
    struct hotspot *hotspot = state;
    struct rs_jvm_frame frame;
    if (hotspot->state != RS_JVM_READY)
        return RS_STEPPER_DECLINED;
    if (rs_jvm_is_generated(&hotspot->jvm, step->frame.address))
        return rs_jvm_step(&hotspot->jvm, step, &frame);
    if (!hotspot->has_sampled_fp && lacks_frame_pointer(step))
        return rs_jvm_step_to_native_method(&hotspot->jvm, step);
    return RS_STEPPER_DECLINED;
}

/* Takes each step again, now for the names. */
static void finish(void *state, struct rs_runtime_stack *stack)
{
    struct hotspot *hotspot = state;
    const struct rs_stepper *native = stack->native;
    const struct rs_registers none = {0};
    bool has_java = false;
    /* A deduced caller is believed once the frame after it has passed its checks too. */
    size_t doubted_count = 0, doubted_until = 0;
    for (size_t i = 0; hotspot->state == RS_JVM_READY && i < native->frame_count; i++) {
        const struct rs_native_frame *here = &native->frames[i];
        if (!rs_jvm_is_generated(&hotspot->jvm, here->address)) {
            rs_runtime_keep(stack, here, false);
            continue;
        }
        has_java = true;
        if (here->carried & RS_JVM_DEDUCED) {
            doubted_count = stack->frames.count;
            doubted_until = i + 2;
        }
        struct rs_stepper_step step = {*here, NULL, i ? &none : &native->registers, &native->stack,
                                       .is_retired = !i && native->is_retired};
        struct rs_jvm_frame frame;
        bool has_stopped = rs_jvm_step(&hotspot->jvm, &step, &frame) == RS_STEPPER_STOPPED;
        /* Only the first frame's registers are kept, but the walk had those that a signal interrupted. */
        has_stopped &= !(i && here->exact && i + 1 < native->frame_count && native->frames[i + 1].carried);
        bool has_failed = has_stopped && step.end == RS_STACK_RUNTIME;
        if (has_failed && i < doubted_until) {
            stack->frames.count = doubted_count;
        } else if (frame.is_valid || !i) {
            rs_runtime_keep(stack, here, true);
            for (size_t at = 0; at < frame.count; at++)
                rs_runtime_add(stack, frame.numbers[at]);
        }
        if (has_failed)
            rs_runtime_add(stack, RS_UNREADABLE_FRAME);
        if (!has_stopped)
            continue;
        /* Any more frames came from the kernel's chain of frame pointers, which skips compiled methods. */
        if (step.end != RS_STACK_COPY_TOO_SMALL || stack->end == RS_STACK_WHOLE)
            stack->end = step.end;
        break;
    }
    if (!has_java)
        stack->frames.count = 0;
}

const struct rs_runtime rs_runtime_hotspot = {
    .module = "[java]",
    .markers = (const char *const[]){"gHotSpotVMStructs", NULL},
    .open = open_hotspot,
    .close = close_hotspot,
    .begin = begin,
    .step = take_step,
    .finish = finish,
    .walks_deeper = true,
};
