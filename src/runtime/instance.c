/* SPDX-License-Identifier: MIT */
#include "runtime/instance.h"

#include "base/clock.h"
#include "object/task_memory.h"
#include "runtime/chain.h"
#include "runtime/deep.h"
#include "runtime/processes.h"

/* A bound on the time that damaged or hostile memory can take: about 50 ms. */
#define MOST_READS_FOR_SAMPLE 50000
/* Haste makes for small batches, which cost half as much again. It is worth that once one stack in so many fails. */
#define FAILURE_WEIGHT 100

static struct rs_runtime_instance *instance_of(struct rs_runtime_process *process)
{
    return RS_CONTAINER_OF(process, struct rs_runtime_instance, process);
}

static void report(struct rs_runtime_process *process, const char *cause, const char *fix)
{
    rs_runtime_problem_set(process->library, cause, fix);
}

static void remark(struct rs_runtime_process *process, const char *cause, const char *fix)
{
    rs_runtime_problem_set(instance_of(process)->frames, cause, fix);
}

static size_t read_memory(struct rs_runtime_process *process, uint64_t address, void *data, size_t size)
{
    struct rs_runtime_instance *instance = instance_of(process);
    if (!instance->reads_left)
        return 0;
    instance->reads_left--;
    struct iovec ours = {data, size}, theirs = {(void *)(uintptr_t)address, size};
    ssize_t got = rs_task_memory_gather((pid_t)instance->tid, &ours, &theirs, 1);
    if (got == -ESRCH && instance->tid != process->pid)
        got = rs_task_memory_gather((pid_t)(instance->tid = process->pid), &ours, &theirs, 1);
    if (got == -EPERM)
        report(process, "its memory may not be read, so the program's own functions are missing",
               "record as root, or let ringside start the program");
    return (size_t)RS_MAX(got, 0);
}

static uint32_t intern(struct rs_runtime_process *process, const char *function, const char *file, uint32_t line)
{
    return rs_runtime_frames_intern(instance_of(process)->frames, function, file, line);
}

static enum rs_stepper_result take_step(struct rs_stepper *stepper, struct rs_stepper_step *step)
{
    struct rs_runtime_instance *instance = RS_CONTAINER_OF(stepper, struct rs_runtime_instance, stepper);
    return instance->runtime->step ? instance->runtime->step(instance->state, step) : RS_STEPPER_DECLINED;
}

struct rs_runtime_instance *rs_runtime_instance_new(const struct rs_runtime *runtime,
                                                    const struct rs_runtime_process *process)
{
    struct rs_runtime_instance *instance = malloc(sizeof *instance);
    if (instance)
        *instance = (struct rs_runtime_instance){
            {process->pid, process->elf_machine, process->library, process->bias, read_memory, intern, report, remark,
             process->python},
            runtime,
            .lock = PTHREAD_MUTEX_INITIALIZER,
            .stepper.step = take_step,
        };
    return instance;
}

void rs_runtime_instance_free(struct rs_runtime_instance *instance)
{
    if (instance->state)
        instance->runtime->close(instance->state);
    rs_vector_free(&instance->stack.frames);
    free(instance->long_copy);
    pthread_mutex_destroy(&instance->lock);
    free(instance);
}

bool rs_runtime_uses_native_stack(const struct rs_runtime_instance *instance)
{
    return instance->runtime->step;
}

enum rs_runtime_haste rs_runtime_haste(struct rs_runtime_instance *instance, uint64_t time)
{
    if (!instance->first_sample_time)
        instance->first_sample_time = time;
    /* A young process is the likeliest to end, and to fork, and its children are best noticed soon. */
    if (time - instance->first_sample_time < RS_SECOND / 2)
        return RS_HASTE_FULL;
    if (instance->runtime->can_wait)
        return RS_HASTE_NONE;
    return instance->failures > 2 * FAILURE_WEIGHT ? RS_HASTE_FULL : RS_HASTE_BRISK;
}

static void count_failure(struct rs_runtime_instance *instance)
{
    const struct rs_runtime_stack *stack = &instance->stack;
    bool has_failed = false;
    for (size_t i = 0; i < stack->frames.count; i++)
        has_failed |= !stack->frames.items[i].native.address && stack->frames.items[i].number == RS_UNREADABLE_FRAME;
    uint32_t failures = instance->failures;
    failures = has_failed ? RS_MIN(failures + FAILURE_WEIGHT, 20 * FAILURE_WEIGHT) : failures - (failures > 0);
    atomic_store_explicit(&instance->failures, failures, memory_order_relaxed);
}

bool rs_runtime_unwind(struct rs_runtime_instance *instance, struct rs_unwinder *unwinder, const struct rs_space *space,
                       const struct perf_event_attr *attr, const struct perf_event_header *record,
                       const struct rs_sample *sample, struct rs_runtime_reading reading, struct rs_arena *arena,
                       struct rs_chain *chain)
{
    const struct rs_runtime *runtime = instance->runtime;
    struct rs_runtime_stack *stack = &instance->stack;
    pthread_mutex_lock(&instance->lock);
    instance->tid = sample->tid;
    instance->process.now = reading.now;
    instance->reads_left = MOST_READS_FOR_SAMPLE;
    if (!instance->is_opened)
        instance->state = runtime->open(&instance->process);
    instance->is_opened = true;
    if (instance->state && runtime->begin)
        runtime->begin(instance->state, sample);
    *chain = rs_unwind_with(unwinder, space, attr, sample, instance->state ? &instance->stepper : NULL);
    bool goes_deeper =
        chain->end == RS_STACK_COPY_TOO_SMALL && instance->state && runtime->walks_deeper && reading.may_read_stack;
    uint64_t inferred_from = goes_deeper ? rs_runtime_walk_deeper(instance, unwinder, space, attr, sample, chain) : 0;
    *stack = (struct rs_runtime_stack){sample,
                                       attr,
                                       space,
                                       &instance->stepper,
                                       chain->end,
                                       .frames.items = stack->frames.items,
                                       .frames.capacity = stack->frames.capacity,
                                       .record = record};
    if (instance->state && instance->stepper.frame_count)
        runtime->finish(instance->state, stack);
    count_failure(instance);
    if (inferred_from)
        rs_runtime_mark_deeper(stack, inferred_from);
    bool ok = !stack->failed;
    if (stack->frames.count)
        ok &= rs_runtime_chain_write(stack, stack->is_of_another_moment ? 0 : instance->stepper.kernel_count, arena,
                                     chain);
    else
        ok &= (chain->entries = rs_arena_copy(arena, chain->entries, chain->count * sizeof *chain->entries)) != NULL;
    pthread_mutex_unlock(&instance->lock);
    return ok;
}
