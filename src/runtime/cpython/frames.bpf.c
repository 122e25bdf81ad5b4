/* SPDX-License-Identifier: MIT */
/*
 * Runs in the kernel just before an event writes a sample, and writes the thread's Python frames into the same ring.
 * The first time that it meets a code object it describes that too, since it may be freed before we could look.
 */
#include <linux/bpf.h>

#include <bpf/bpf_core_read.h>
#include <bpf/bpf_helpers.h>

#include "runtime/cpython/bpf_maps.h"
#include "runtime/cpython/walk.h"

/* The kernel lends the helpers that read memory only to a licence that is compatible with its own. */
char licence[] SEC("license") = "Dual MIT/GPL";

/* libbpf finds the running kernel's offsets of these. */
#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)
struct mm_struct {
    unsigned long start_code, end_code, start_data, end_data, start_stack;
};
struct thread_struct {
#ifdef RS_BPF_FOR_aarch64
    struct {
        unsigned long tp_value;
    } uw;
#define THREAD_POINTER thread.uw.tp_value
#else
    unsigned long fsbase;
#define THREAD_POINTER thread.fsbase
#endif
};
struct task_struct {
    struct mm_struct *mm;
    void *perf_event_ctxp;
    struct thread_struct thread;
};
#pragma clang attribute pop

/* A pthread_t is the thread pointer on x86-64. On Arm it is the start of a struct that ends near there. */
#define LARGEST_PTHREAD 4096

/* More wait for a later sample. */
#define MOST_NEW_CODES 64
/* Loops are nested, as the verifier follows each turn of each. */
#define TURNS 64

enum outcome {
    GO_ON,
    DONE
};

struct scratch {
    uint64_t owner; /* a probe's program can be preempted by itself */
    uint64_t thread_pointer;
    uint64_t file, file_hash, code_id;
    uint32_t is_found, new_count;
    uint16_t new_codes[MOST_NEW_CODES]; /* the frames whose code is not described yet */
    struct rs_cpython_walk walk;
    struct rs_cpython_thread_state thread;
    struct rs_cpython_raw_frame raw;
    struct rs_cpython_code_object code;
    struct rs_cpython_stack stack;
};

#define MAP(name, map_type, key_type, value_type, size)                                                                \
    struct {                                                                                                           \
        __uint(type, map_type);                                                                                        \
        __uint(key_size, sizeof(key_type));                                                                            \
        __uint(value_size, sizeof(value_type));                                                                        \
        __uint(max_entries, size);                                                                                     \
    } name SEC(".maps")

/* The loader supplies the first, and sizes the next two. */
MAP(lists, BPF_MAP_TYPE_PERCPU_ARRAY, uint32_t, uint32_t, RS_BPF_HOOK_COUNT);
MAP(rings, BPF_MAP_TYPE_PERF_EVENT_ARRAY, uint32_t, uint32_t, 1);
MAP(losses, BPF_MAP_TYPE_ARRAY, uint32_t, uint64_t, 1);
MAP(interpreters, BPF_MAP_TYPE_LRU_HASH, struct rs_bpf_space_key, struct rs_cpython_interpreter, 4096);
MAP(threads, BPF_MAP_TYPE_LRU_HASH, uint64_t, uint64_t, 8192);
MAP(described, BPF_MAP_TYPE_LRU_HASH, uint64_t, uint8_t, 16384);
MAP(scratches, BPF_MAP_TYPE_PERCPU_ARRAY, uint32_t, struct scratch, RS_BPF_HOOK_COUNT);
MAP(descriptions, BPF_MAP_TYPE_PERCPU_ARRAY, uint32_t, struct rs_cpython_description, RS_BPF_HOOK_COUNT);

/* A ring's count of lost records must not pass for lost samples, so we count our own. */
RS_WALK_INLINE bool send(void *context, uint32_t ring, void *data, uint64_t size)
{
    enum {
        NO_SPACE = -28
    };
    long result = bpf_perf_event_output(context, &rings, ring, data, size);
    uint64_t *lost = result == NO_SPACE ? bpf_map_lookup_elem(&losses, &ring) : NULL;
    if (lost)
        __sync_fetch_and_add(lost, 1);
    return result == 0;
}

/* The verifier checks a global function once, however long the loop that calls it. Most give an enum outcome. */

__attribute__((noinline)) int find_thread(uint32_t hook)
{
    struct scratch *self = bpf_map_lookup_elem(&scratches, &hook);
    if (!self || !rs_cpython_next_thread(&self->walk, &self->thread))
        return DONE;
    if (!self->thread.address || self->thread_pointer - self->thread.pthread >= LARGEST_PTHREAD)
        return GO_ON;
    /* A thread has a state in each interpreter that it has entered. */
    self->is_found = rs_cpython_begin_frames(&self->walk, &self->thread) && self->walk.frame;
    return self->is_found ? DONE : GO_ON;
}

RS_WALK_INLINE bool add_frame(struct scratch *self, uint64_t code_id, int32_t offset, uint32_t anchor)
{
    uint64_t count = self->stack.head.count;
    if (count >= RS_CPYTHON_MOST_FRAMES) {
        self->stack.head.is_cut = true;
        return false;
    }
    struct rs_cpython_frame *frame = &self->stack.frames[walk_at_most(count, RS_CPYTHON_MOST_FRAMES - 1)];
    frame->code_id = code_id;
    frame->code = self->code.address;
    frame->offset = offset;
    frame->anchor = anchor;
    self->stack.head.count++;
    return true;
}

RS_WALK_INLINE enum outcome give_up(struct scratch *self)
{
    uint32_t anchor = (uint32_t)self->walk.cframe | 1;
    bool goes_on = rs_cpython_skip_first_call(&self->walk);
    if (goes_on)
        self->stack.head.count = self->new_count = 0;
    self->code.address = 0;
    add_frame(self, 0, 0, goes_on ? anchor : 0);
    return goes_on ? GO_ON : DONE;
}

__attribute__((noinline)) int identify(uint32_t hook)
{
    struct scratch *self = bpf_map_lookup_elem(&scratches, &hook);
    if (!self)
        return DONE;
    if (self->code.file != self->file) {
        self->file = self->code.file;
        self->file_hash = rs_cpython_hash_text(&self->walk, self->file);
    }
    uint64_t id = rs_cpython_code_id(&self->code, rs_cpython_hash_text(&self->walk, self->code.name), self->file_hash);
    self->code_id = id;
    if (id && self->new_count < MOST_NEW_CODES && !bpf_map_lookup_elem(&described, &id))
        self->new_codes[self->new_count++ % MOST_NEW_CODES] = (uint16_t)self->stack.head.count;
    return GO_ON;
}

__attribute__((noinline)) int next_frame(uint32_t hook)
{
    struct scratch *self = bpf_map_lookup_elem(&scratches, &hook);
    return self ? (int)rs_cpython_next_frame(&self->walk, &self->raw) : RS_CPYTHON_ROOT;
}

__attribute__((noinline)) int take_step(uint32_t hook)
{
    int step = next_frame(hook);
    struct scratch *self = bpf_map_lookup_elem(&scratches, &hook);
    if (!self || step == RS_CPYTHON_ROOT)
        return DONE;
    if (step == RS_CPYTHON_SHIM) {
        uint64_t last = (uint64_t)self->stack.head.count - 1;
        struct rs_cpython_frame *frame = &self->stack.frames[walk_at_most(last, RS_CPYTHON_MOST_FRAMES - 1)];
        if (!frame->anchor)
            frame->anchor = self->raw.anchor;
        return GO_ON;
    }
    bool is_same = self->raw.code && self->raw.code == self->code.address;
    if (step != RS_CPYTHON_FRAME || (!is_same && !rs_cpython_read_code(&self->walk, self->raw.code, &self->code)))
        return give_up(self);
    if (rs_cpython_is_trampoline(&self->code))
        return GO_ON;
    int32_t offset = rs_cpython_offset(&self->walk, &self->raw, &self->code);
    if (offset == RS_CPYTHON_NO_OFFSET)
        return give_up(self);
    if (!is_same)
        identify(hook);
    return add_frame(self, self->code_id, offset, self->raw.anchor) ? GO_ON : DONE;
}

__attribute__((noinline)) int search_threads(uint32_t hook)
{
#pragma nounroll
    for (int i = 0; i < TURNS; i++)
        if (find_thread(hook) != GO_ON)
            return DONE;
    return GO_ON;
}

__attribute__((noinline)) int take_steps(uint32_t hook)
{
#pragma nounroll
    for (int i = 0; i < TURNS; i++)
        if (take_step(hook) != GO_ON)
            return DONE;
    return GO_ON;
}

/* Finds the thread's state and fills the stack. */
__attribute__((noinline)) int read_stack(uint32_t hook)
{
    struct scratch *self = bpf_map_lookup_elem(&scratches, &hook);
    if (!self)
        return DONE;
    uint64_t task = self->owner, *known = bpf_map_lookup_elem(&threads, &task);
    self->is_found = known && rs_cpython_read_thread(&self->walk, *known, &self->thread) &&
                     self->thread_pointer - self->thread.pthread < LARGEST_PTHREAD &&
                     rs_cpython_thread_is_listed(&self->walk, &self->thread) &&
                     rs_cpython_begin_frames(&self->walk, &self->thread) && self->walk.frame;
    if (!self->is_found) {
        rs_cpython_begin_threads(&self->walk);
#pragma nounroll
        for (int i = 0; i < RS_CPYTHON_MOST_THREADS / TURNS && search_threads(hook) == GO_ON; i++) {
        }
        if (!self->is_found)
            return DONE;
        bpf_map_update_elem(&threads, &task, &self->thread.address, BPF_ANY);
    }
#pragma nounroll
    for (int i = 0; i <= RS_CPYTHON_MOST_STEPS / TURNS; i++)
        if (take_steps(hook) != GO_ON)
            return DONE;
    self->stack.head.is_cut = true;
    return DONE;
}

/* Describes the next new code object. Gives the size, or 0. */
__attribute__((noinline)) int describe(uint32_t hook)
{
    struct scratch *self = bpf_map_lookup_elem(&scratches, &hook);
    struct rs_cpython_description *description = bpf_map_lookup_elem(&descriptions, &hook);
    if (!self || !description)
        return 0;
    uint64_t index = self->new_codes[--self->new_count % MOST_NEW_CODES];
    struct rs_cpython_frame *frame = &self->stack.frames[walk_at_most(index, RS_CPYTHON_MOST_FRAMES - 1)];
    if (bpf_map_lookup_elem(&described, &frame->code_id) ||
        !rs_cpython_read_code(&self->walk, frame->code, &self->code))
        return 0;
    return (int)rs_cpython_describe(&self->walk, &self->code, frame->code_id, description);
}

/* `shift` is how far the process has its interpreter from where the result says. */
RS_WALK_INLINE const struct rs_cpython_interpreter *find_interpreter(struct mm_struct *mm, uint64_t *shift)
{
    struct rs_bpf_space_key key = {BPF_CORE_READ(mm, start_code), BPF_CORE_READ(mm, start_stack)};
    const struct rs_cpython_interpreter *python = bpf_map_lookup_elem(&interpreters, &key);
    if (python)
        return python;
    struct rs_cpython_bounds bounds = {key.start_code, BPF_CORE_READ(mm, end_code), BPF_CORE_READ(mm, start_data),
                                       BPF_CORE_READ(mm, end_data)};
    key = rs_bpf_program_key(&bounds);
    if ((python = bpf_map_lookup_elem(&interpreters, &key)))
        *shift = bounds.start_code - python->bounds.start_code;
    return python;
}

RS_WALK_INLINE void run(void *context, uint32_t hook)
{
    struct task_struct *task = (void *)bpf_get_current_task();
    struct mm_struct *mm = BPF_CORE_READ(task, mm);
    uint64_t shift = 0;
    const struct rs_cpython_interpreter *python = mm ? find_interpreter(mm, &shift) : NULL;
    const uint32_t *list = python ? bpf_map_lookup_elem(&lists, &hook) : NULL;
    struct scratch *self = list ? bpf_map_lookup_elem(&scratches, &hook) : NULL;
    struct rs_cpython_description *description = self ? bpf_map_lookup_elem(&descriptions, &hook) : NULL;
    if (!description)
        return;
    /* A tracepoint runs its programs in every task, and a target's fork has the same key. One with no events is not
     * ours. */
    uint64_t events[2] = {0};
    bpf_core_read(events, walk_at_most(bpf_core_field_size(task->perf_event_ctxp), sizeof events),
                  &task->perf_event_ctxp);
    if (*list & RS_BPF_FOLLOWS_TASKS && !(events[0] | events[1]))
        return;

    uint64_t owner = self->owner = bpf_get_current_pid_tgid();
    uint32_t ring = (*list & ~RS_BPF_FOLLOWS_TASKS) + bpf_get_smp_processor_id();
    self->thread_pointer = BPF_CORE_READ(task, THREAD_POINTER);
    self->walk.python = *python;
    self->walk.python.runtime += shift;
    self->walk.python.code_type += shift;
    self->file = self->file_hash = self->code.address = self->new_count = 0;
    self->stack.head = (struct rs_cpython_stack_head){RS_CPYTHON_STACK};
    read_stack(hook);
#pragma nounroll
    for (int i = 0; i < MOST_NEW_CODES && self->new_count; i++) {
        uint64_t size = walk_at_most((uint64_t)describe(hook), sizeof *description);
        if (size && self->owner == owner && send(context, ring, description, size))
            bpf_map_update_elem(&described, &description->head.code_id, &(uint8_t){0}, BPF_ANY);
    }
    uint64_t count = walk_at_most(self->stack.head.count, RS_CPYTHON_MOST_FRAMES);
    if (self->owner == owner)
        send(context, ring, &self->stack, sizeof self->stack.head + count * sizeof *self->stack.frames);
}

/* Each gives 1, which lets the event write its sample. */

SEC("perf_event") int on_overflow(void *context)
{
    run(context, RS_BPF_OVERFLOW);
    return 1;
}

SEC("tracepoint") int on_tracepoint(void *context)
{
    run(context, RS_BPF_TRACEPOINT);
    return 1;
}

SEC("uprobe") int on_probe(void *context)
{
    run(context, RS_BPF_PROBE);
    return 1;
}
