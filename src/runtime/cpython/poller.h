/* SPDX-License-Identifier: MIT */
/*
 * Python's stacks without BPF. Threads of ours read those of the threads that run, at moments of their own choosing,
 * and each sample of time is given the nearest. So a stack's share is right, but it is never that of the sample's own
 * moment. Any thread.
 */
#ifndef RS_RUNTIME_CPYTHON_POLLER_H
#define RS_RUNTIME_CPYTHON_POLLER_H

#include "runtime/cpython/code.h"

struct rs_cpython_poller;

struct rs_cpython_poller_options {
    uint64_t frequency; /* of the samples of time; 0 when there are none */
    bool reads_waits;   /* samples of waits will come without frames */
    void *context;
    uint64_t (*now)(void *context); /* on the samples' clock */
};

/* `codes` outlives it. NULL when out of memory. */
struct rs_cpython_poller *rs_cpython_poller_new(const struct rs_cpython_poller_options *options,
                                                struct rs_cpython_codes *codes);
/* NULL is fine. */
void rs_cpython_poller_free(struct rs_cpython_poller *poller);

/* A process is kept until it ends. Out of memory, it is left out. True if it is new. */
bool rs_cpython_poller_add(struct rs_cpython_poller *poller, uint32_t pid, const struct rs_cpython_interpreter *python);
/* Until this is called, only rs_cpython_poller_read_sleeper reads anything. */
void rs_cpython_poller_start(struct rs_cpython_poller *poller);

/* These replace the buffer's contents with a struct rs_cpython_stack. False when they have none. */

/* The caller sees to it that the thread sleeps throughout. */
bool rs_cpython_poller_read_sleeper(struct rs_cpython_poller *poller, uint32_t pid, uint32_t tid,
                                    struct rs_buffer *stack);
bool rs_cpython_poller_find_running(struct rs_cpython_poller *poller, uint32_t pid, uint32_t tid, uint64_t time,
                                    struct rs_buffer *stack);
/* The stack of the wait that began at `time`, with these registers. */
bool rs_cpython_poller_find_wait(struct rs_cpython_poller *poller, uint32_t pid, uint32_t tid, uint64_t time,
                                 uint64_t sp, uint64_t pc, struct rs_buffer *stack);

#endif
