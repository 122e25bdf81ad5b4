/* SPDX-License-Identifier: MIT */
/*
 * Reads a thread's Python frames from outside, without BPF. A running thread changes them meanwhile, so a copy can hold
 * a frame that has returned, under a caller that never called it. A call is therefore believed only once two copies
 * have both shown it with the callee still running. One thread at a time.
 */
#ifndef RS_RUNTIME_CPYTHON_READER_H
#define RS_RUNTIME_CPYTHON_READER_H

#include "base/vector.h"
#include "runtime/cpython/code.h"
#include "runtime/cpython/pages.h"

/* What is remembered of a process. Set `python`, and zero the rest. */
struct rs_cpython_process {
    struct rs_cpython_interpreter python;
    struct rs_map codes; /* by address */
    struct rs_map calls; /* those that are believed */
};

void rs_cpython_process_free(struct rs_cpython_process *process);

/* The same for a thread: set the first two members. */
struct rs_cpython_thread {
    uint64_t state, pthread;
    struct rs_cpython_footprint footprint;
    RS_VECTOR(struct rs_cpython_raw_frame) last;
};

struct rs_cpython_reader;

/* `codes` gets a description of each frame's code, and outlives the reader. NULL when out of memory. */
struct rs_cpython_reader *rs_cpython_reader_new(struct rs_cpython_codes *codes, rs_cpython_copy_fn *copy,
                                                void *context);
void rs_cpython_reader_free(struct rs_cpython_reader *reader);

/* A walk that reads memory as it is, until the reader's next call. */
struct rs_cpython_walk *rs_cpython_reader_walk(struct rs_cpython_reader *reader,
                                               const struct rs_cpython_process *process);

/*
 * The thread's stack, until the reader's next call. With `is_asleep`, the caller sees to it that the thread slept
 * throughout. NULL when its state is no longer there.
 */
const struct rs_cpython_stack *rs_cpython_reader_read(struct rs_cpython_reader *reader,
                                                      struct rs_cpython_process *process,
                                                      struct rs_cpython_thread *thread, bool is_asleep);

#endif
