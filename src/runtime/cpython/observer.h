/* SPDX-License-Identifier: MIT */
/*
 * What one recording shares among its Python processes. Their frames are on the heap and change within microseconds, so
 * they cannot wait for the pipeline: BPF reads them at each sample (tap.h), or else a thread of ours does (poller.h).
 * For the thread that runs the recording, but as noted.
 */
#ifndef RS_RUNTIME_CPYTHON_OBSERVER_H
#define RS_RUNTIME_CPYTHON_OBSERVER_H

#include "runtime/cpython/poller.h"
#include "runtime/cpython/tap.h"

struct rs_cpython_observer;

struct rs_cpython_observer_options {
    struct rs_cpython_poller_options poller;
    bool has_waits;
    bool has_tracing; /* tracepoints or probes may take stacks */
    /* Keeps other threads from the event lists and their taps, or lets them back. It gets the poller's context. */
    void (*lock)(void *context, bool locks);
};

/* Cheap until there is a process. NULL when out of memory. */
struct rs_cpython_observer *rs_cpython_observer_new(const struct rs_cpython_observer_options *options);
/* After its taps. NULL is fine. */
void rs_cpython_observer_free(struct rs_cpython_observer *observer);

/* Call it before the list's tasks can start others, and before another thread has the list. NULL for no tap. */
struct rs_cpython_tap *rs_cpython_observer_tap(struct rs_cpython_observer *observer, struct rs_event_list *list);

/* Does now the slow part of adding the first process. `python` is a program that is expected to run, or NULL. */
void rs_cpython_observer_prepare(struct rs_cpython_observer *observer, const struct rs_cpython_interpreter *python);
void rs_cpython_observer_add(struct rs_cpython_observer *observer, uint32_t pid,
                             const struct rs_cpython_interpreter *python);
/* With `has_waits`: each process that was added, once, since its waits so far have no frames. 0 for no more. */
uint32_t rs_cpython_observer_take_newcomer(struct rs_cpython_observer *observer);

/* The rest are for any thread, once a process was added. */

/* NULL while BPF is in use; otherwise why it is not, and "" if that is for want of privilege. */
const char *rs_cpython_observer_obstacle(const struct rs_cpython_observer *observer);
struct rs_cpython_codes *rs_cpython_observer_codes(struct rs_cpython_observer *observer);
/* This one at any time. */
struct rs_cpython_poller *rs_cpython_observer_poller(const struct rs_cpython_observer *observer);

/* True for an event whose samples measure time, so that any other moment of the thread's running would do as well. */
bool rs_cpython_measures_time(const struct perf_event_attr *attr);

#endif
