/* SPDX-License-Identifier: MIT */
/* Private to the poller: the processes and threads that it follows. All of it is under the tickers' lock. */
#ifndef RS_RUNTIME_CPYTHON_POLLED_H
#define RS_RUNTIME_CPYTHON_POLLED_H

#include "base/clock.h"
#include "runtime/cpython/affinity.h"
#include "runtime/cpython/poller.h"
#include "runtime/cpython/reader.h"
#include "runtime/cpython/readings.h"
#include "runtime/cpython/task.h"
#include "runtime/cpython/threads.h"
#include "runtime/cpython/ticker.h"

/* How often a process is checked for new threads, and a thread that has not run of late is looked at. */
#define QUIET_INTERVAL (10 * RS_MILLISECOND)
/* A reading that is this far from a sample is still preferred to a doubtful one. */
#define FARTHEST_PREFERRED (20 * RS_MILLISECOND)

struct thread {
    struct rs_cpython_task task;
    struct rs_cpython_thread python; /* its state is 0 while it has none */
    uint64_t found_at, looked_at, ran_at, delayed_at;
    struct rs_cpython_schedule schedule;
    bool was_asleep;
    int cpu;
    struct helper *helper; /* which looks at it; NULL for the main ticker */
    uint32_t looks_asleep;
    uint64_t doubt; /* readings since this time may be of a wait for a CPU */
    struct rs_cpython_readings running, waits;
};

struct process {
    uint32_t pid;
    struct rs_cpython_process python;
    struct rs_cpython_thread_list list;
    struct rs_map threads;            /* by tid */
    RS_VECTOR(struct thread *) round; /* those that have a state */
    size_t next;
    uint64_t newest_state, changed_at, checked_at, listed_at, needed_at, ended_at;
    bool wants_listing;
};

struct rs_cpython_poller {
    struct rs_cpython_poller_options options;
    struct rs_cpython_tickers tickers; /* their lock guards the rest */
    struct rs_cpython_ticker main;
    struct rs_cpython_affinity affinity; /* of `main` */
    struct rs_map helpers;               /* by CPU */
    bool is_stopping;
    struct rs_map processes; /* by pid */
    RS_VECTOR(uint32_t) pids;
    struct rs_cpython_reader *reader;
    uint32_t reading_task; /* whose memory the reader gets */
    size_t descriptors;
    uint64_t tidied_at;
};

static inline uint64_t now_of(const struct rs_cpython_poller *poller)
{
    return poller->options.now(poller->options.context);
}

/* polled.c */

/* Finds or adds it. NULL when out of memory. */
struct process *rs_polled_add_process(struct rs_cpython_poller *poller, uint32_t pid);
void rs_polled_free_process(struct process *process);
void rs_polled_list_threads(struct rs_cpython_poller *poller, struct process *process, uint64_t now);
/* Lists them if that is due. */
void rs_polled_keep_listed(struct rs_cpython_poller *poller, struct process *process, uint64_t now);
/* Now and then, drops old readings, and threads and processes that have ended. */
void rs_polled_tidy(struct rs_cpython_poller *poller, uint64_t now);
/* As rs_cpython_reader_read. */
const struct rs_cpython_stack *rs_polled_read_stack(struct rs_cpython_poller *poller, struct process *process,
                                                    struct thread *thread, bool is_asleep);

/* rounds.c */

void rs_polled_begin_rounds(struct rs_cpython_poller *poller);
/* Without the lock. They need not have begun. */
void rs_polled_end_rounds(struct rs_cpython_poller *poller);

#endif
