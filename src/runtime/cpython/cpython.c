/* SPDX-License-Identifier: MIT */
/* CPython behind the runtime seam: names the frames that the observer has read, and puts them in a sample's stack. */
#include "runtime/cpython/cpython.h"

#include <stdio.h>

#include "object/files.h"
#include "runtime/cpython/examine.h"
#include "runtime/cpython/interleave.h"
#include "runtime/cpython/observer.h"
#include "runtime/cpython/trailer.h"

#define MOST_NUMBERS 65536

struct state {
    struct rs_runtime_process *process;
    struct rs_cpython_observer *observer;
    struct rs_cpython_memory memory;
    struct rs_cpython_walk walk;
    struct rs_map numbers; /* by code and offset */
    struct rs_cpython_place place;
    struct rs_buffer polled;
    bool has_explained[2];
    RS_VECTOR(struct rs_cpython_named_frame) named;
};

static bool examine(struct rs_runtime_process *process, struct rs_cpython_interpreter *python)
{
    const struct rs_elf *elf = rs_object_elf(process->library);
    struct rs_error error;
    if (!elf || !process->python)
        return false;
    if (rs_cpython_examine(elf, process->bias, python, &error) == 0)
        return true;
    char cause[sizeof error.message + 64];
    snprintf(cause, sizeof cause, "it runs %s, whose functions ringside does not show", error.message);
    process->report(process, cause, "use a usual build of Python 3.9 to 3.15 to see them");
    return false;
}

static void notice(struct rs_runtime_process *process)
{
    struct rs_cpython_interpreter python;
    if (examine(process, &python))
        rs_cpython_observer_add(process->python, process->pid, &python);
}

static bool read_memory(struct rs_cpython_memory *memory, uint64_t address, void *data, size_t size)
{
    return !size || rs_runtime_read(RS_CONTAINER_OF(memory, struct state, memory)->process, address, data, size);
}

static void *open_process(struct rs_runtime_process *process)
{
    struct state *state = malloc(sizeof *state);
    if (state)
        *state = (struct state){process, process->python, {read_memory}, {.memory = &state->memory}};
    if (!state || !examine(process, &state->walk.python)) {
        free(state);
        return NULL;
    }
    /* Tells the user if its memory is closed to us. */
    walk_pointer(&state->walk, state->walk.python.runtime);
    return state;
}

static void close_process(void *opened)
{
    struct state *state = opened;
    rs_map_free(&state->numbers);
    rs_buffer_free(&state->place.name);
    rs_buffer_free(&state->place.file);
    rs_buffer_free(&state->polled);
    rs_vector_free(&state->named);
    free(state);
}

/* A description can be lost with a ring's other records. If the code object is still there, it has the same id. */
static bool find_place(struct state *state, const struct rs_cpython_frame *frame)
{
    struct rs_cpython_codes *codes = rs_cpython_observer_codes(state->observer);
    struct rs_cpython_code_object code;
    if (rs_cpython_codes_find(codes, frame, &state->place) && !state->place.is_partial)
        return true;
    if (rs_cpython_read_code(&state->walk, frame->code, &code))
        rs_cpython_codes_learn(codes, &state->walk, &code);
    return rs_cpython_codes_find(codes, frame, &state->place);
}

static uint32_t number_of(struct state *state, const struct rs_cpython_frame *frame)
{
    uint64_t key = rs_hash_pair(frame->code_id, (uint32_t)frame->offset);
    struct rs_map_entry *known = rs_map_find(&state->numbers, key);
    if (known)
        return (uint32_t)known->value;
    struct rs_cpython_place *place = &state->place;
    if (!frame->code_id || !find_place(state, frame))
        return RS_UNREADABLE_FRAME;
    uint32_t number = state->process->intern(state->process, rs_buffer_string(&place->name),
                                             place->file.size ? rs_buffer_string(&place->file) : NULL, place->line);
    if (state->numbers.count >= MOST_NUMBERS)
        rs_map_free(&state->numbers);
    if ((known = rs_map_insert(&state->numbers, key)))
        known->value = number;
    return number;
}

/* Tells what BPF would add: to stacks that were polled, or else to those that got no Python frames at all. */
static void explain(struct state *state, const char *obstacle, bool is_polled)
{
    if (state->has_explained[is_polled])
        return;
    state->has_explained[is_polled] = true;
    char cause[640];
    snprintf(cause, sizeof cause, "%s%s%s",
             is_polled ? "Python's stacks were read apart from the samples, so they hold no native or kernel frames, "
                         "and favour system calls where no CPU is free"
                       : "Python's functions are missing from samples of events other than time",
             *obstacle ? ", and BPF cannot be used since " : "", obstacle);
    const char *fix =
        is_polled ? "record as root to get each sample's own, mixed with native frames" : "record as root to get them";
    (is_polled ? state->process->remark : state->process->report)(state->process, cause, *obstacle ? NULL : fix);
}

static const struct rs_cpython_stack_head *find_polled(struct state *state, const struct rs_runtime_stack *stack)
{
    struct rs_cpython_poller *poller = rs_cpython_observer_poller(state->observer);
    const struct rs_sample *sample = stack->sample;
    const struct rs_native_frame *first = stack->native->frames;
    bool found = rs_cpython_measures_time(stack->attr)
                     ? rs_cpython_poller_find_running(poller, sample->pid, sample->tid, sample->time, &state->polled)
                     : rs_cpython_poller_find_wait(poller, sample->pid, sample->tid, sample->time, first->sp,
                                                   first->address, &state->polled);
    return found ? (const void *)state->polled.data : NULL;
}

static bool is_wait(const struct perf_event_attr *attr)
{
    return attr->type == PERF_TYPE_SOFTWARE && attr->config == PERF_COUNT_SW_CONTEXT_SWITCHES;
}

static void finish(void *opened, struct rs_runtime_stack *stack)
{
    struct state *state = opened;
    struct rs_cpython_interleaving interleaving = {&state->walk.python, state->process->library, stack};
    if (!stack->record || !rs_cpython_suits(stack->attr) || rs_cpython_has_trampolines(&interleaving))
        return;
    const char *obstacle = rs_cpython_observer_obstacle(state->observer);
    const struct rs_cpython_stack_head *exact = rs_cpython_trailer_find(stack->record);
    const struct rs_cpython_stack_head *head = exact || !obstacle ? exact : find_polled(state, stack);
    if (!head && (!obstacle || rs_cpython_measures_time(stack->attr) || is_wait(stack->attr)))
        rs_cpython_mark_unread(&interleaving);
    else if (!exact)
        explain(state, obstacle, head != NULL);
    state->named.count = 0;
    if (!head || !head->count || (stack->failed |= !rs_vector_reserve(&state->named, head->count)))
        return;

    const struct rs_cpython_frame *frames = (const void *)(head + 1);
    for (size_t i = 0; i < head->count; i++)
        state->named.items[i] = (struct rs_cpython_named_frame){number_of(state, &frames[i]), frames[i].anchor};
    if (exact) {
        rs_cpython_interleave(&interleaving, state->named.items, head->count);
    } else {
        for (size_t i = 0; i < head->count; i++)
            rs_runtime_add(stack, state->named.items[i].number);
        stack->is_of_another_moment = true;
        stack->end = RS_STACK_WHOLE;
    }
    if (!head->is_cut)
        return;
    stack->end = RS_STACK_TOO_DEEP;
    while (stack->frames.count && stack->frames.items[stack->frames.count - 1].native.address)
        stack->frames.count--;
}

const struct rs_runtime rs_runtime_cpython = {
    .module = "[python]",
    .markers = (const char *const[]){"PyEval_EvalCode", NULL},
    .can_wait = true,
    .notice = notice,
    .open = open_process,
    .close = close_process,
    .finish = finish,
};
