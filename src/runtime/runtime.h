/* SPDX-License-Identifier: MIT */
/*
 * The seam for a language's runtime: what each folder here implements, and what it may call. A runtime finds the
 * program's own frames in a running process, which it only reads.
 *
 * Calls for one process come one at a time, from any thread, and mostly in time order.
 */
#ifndef RS_RUNTIME_RUNTIME_H
#define RS_RUNTIME_RUNTIME_H

#include <ringside/record.h>

#include "base/vector.h"
#include "symbol/runtime_frames.h"
#include "unwind/stepper.h"

struct rs_cpython_observer;

/* What a runtime knows of a process. Tests and fuzzers make their own, over an image of memory. */
struct rs_runtime_process {
    uint32_t pid;
    uint16_t elf_machine;      /* EM_X86_64 or EM_AARCH64 */
    struct rs_object *library; /* the file that holds the runtime */
    uint64_t bias;             /* from an address in that file to one in the process */
    /* Copies memory as it is now, which is later than the sample. The bytes read: fewer where memory ends. */
    size_t (*read)(struct rs_runtime_process *process, uint64_t address, void *data, size_t size);
    /* The number of a frame, for rs_runtime_add. It holds until `close`. See rs_runtime_frames_intern. */
    uint32_t (*intern)(struct rs_runtime_process *process, const char *function, const char *file, uint32_t line);
    /* Tells the user, once for each file, why frames are missing. `fix` begins with a verb, or is NULL. */
    void (*report)(struct rs_runtime_process *process, const char *cause, const char *fix);
    /* Optional: the same for frames that are there, but hold less than they might. Only within `finish`. */
    void (*remark)(struct rs_runtime_process *process, const char *cause, const char *fix);
    struct rs_cpython_observer *python; /* has the frames that cannot wait for the pipeline; may be NULL */
    uint64_t now;                       /* a time that has come, on the samples' clock; set for each sample */
};

static inline bool rs_runtime_read(struct rs_runtime_process *process, uint64_t address, void *data, size_t size)
{
    return process->read(process, address, data, size) == size;
}

struct rs_runtime_frame {
    struct rs_native_frame native; /* its address is 0 for a frame of the program */
    uint32_t number;               /* of a frame of the program */
    bool hidden;
};

/* One sample's user stack, on its way from native frames to the whole of it. */
struct rs_runtime_stack {
    const struct rs_sample *sample;
    const struct perf_event_attr *attr;
    const struct rs_space *space;
    const struct rs_stepper *native;           /* its frames, the sampled registers and the copy */
    enum rs_stack_end end;                     /* of the native walk; the runtime may change it */
    RS_VECTOR(struct rs_runtime_frame) frames; /* innermost first; empty at first */
    const struct perf_event_header *record;    /* of the sample; NULL when it came in none */
    /* The frames were read apart from the sample. They replace all of its own, and the kernel's. */
    bool is_of_another_moment;
    bool failed; /* out of memory */
};

/*
 * Adds a native frame. Reports leave a `hidden` one out, unless they are asked for it, provided that only hidden frames
 * lie between it and a frame of the program. Keep the first, hidden if need be: it is where the sample fell.
 */
static inline void rs_runtime_keep(struct rs_runtime_stack *stack, const struct rs_native_frame *frame, bool hidden)
{
    stack->failed |= !rs_vector_push(&stack->frames, (struct rs_runtime_frame){*frame, 0, hidden});
}

/* Adds a frame of the program: a number from `intern`, or RS_UNREADABLE_FRAME for one that failed its check. */
static inline void rs_runtime_add(struct rs_runtime_stack *stack, uint32_t number)
{
    stack->failed |= !rs_vector_push(&stack->frames, (struct rs_runtime_frame){.number = number});
}

struct rs_runtime {
    const char *module;         /* what reports show as the file of its frames: "[python]" */
    const char *const *markers; /* up to a NULL: a file that defines one of these symbols holds the runtime */
    bool can_wait;              /* what it needs is read at the sample, so the pipeline may come as late as it likes */

    /* For one whose frames we do not read: what `report` is told. The rest is then NULL. */
    const char *cause, *fix;

    /* Optional: as soon as a process is known to have the runtime, on the pipeline's own thread. It may only `report`.
     */
    void (*notice)(struct rs_runtime_process *process);
    /*
     * At a process's first sample, when the runtime may not have started yet. The process outlives the state. NULL
     * leaves its stacks native for good: report why.
     */
    void *(*open)(struct rs_runtime_process *process);
    void (*close)(void *state);
    /* Optional: sees each sample before it is walked. */
    void (*begin)(void *state, const struct rs_sample *sample);
    /* Optional: see unwind/stepper.h. */
    enum rs_stepper_result (*step)(void *state, struct rs_stepper_step *step);
    /* Fills the stack's `frames`. With none, the stack stays as the native walk left it. */
    void (*finish)(void *state, struct rs_runtime_stack *stack);
    bool walks_deeper; /* its outer frames may be read after the sample; see deep.h */
};

/* list.c. Up to a NULL. */
extern const struct rs_runtime *const rs_runtime_list[];

/* exports.c. Any thread. */

/* Visits the symbols that a file defines and exports, or all of a static one's. False if they cannot be read. */
bool rs_runtime_visit_symbols(struct rs_object *object,
                              void (*visit)(void *context, const char *name, uint64_t address, uint64_t size),
                              void *context);
/* The same with those that it keeps to itself, unless it is stripped. */
bool rs_runtime_visit_all_symbols(struct rs_object *object,
                                  void (*visit)(void *context, const char *name, uint64_t address, uint64_t size),
                                  void *context);
/* Reads a file's constant data by its own address. */
bool rs_runtime_read_file(struct rs_object *object, uint64_t address, void *data, size_t size);

#endif
