/* SPDX-License-Identifier: MIT */
/*
 * A story of threads that run, wait and wake each other, as --off-cpu records it. Times are milliseconds from its
 * start, and must not go back. A thread is "tTID", of process 10 if its id is below 20 and otherwise of its own.
 */
#ifndef RS_TESTS_SCHEDULE_H
#define RS_TESTS_SCHEDULE_H

#include "story.h"

/* Each is a file, so its frames are "[work]" and so on. */
enum place {
    WORK = 1,
    OTHER,
    MUTEX_LOCK,
    READ,
    SLEEP,
    COND_WAIT,
    PLACE_COUNT
};

enum waking {
    BY_THREAD,
    BY_TIMER,    /* in a hard interrupt */
    BY_LOOPBACK, /* in a softirq, within the thread's send */
    BY_NETWORK,  /* in a softirq, on the way out of an interrupt that came during a send */
};

uint64_t schedule_time(double milliseconds);
void schedule_begin(struct story *story, double length);

void schedule_run(struct story *story, double time, uint32_t tid, uint32_t cpu);
void schedule_preempt(struct story *story, double time, uint32_t tid, uint32_t cpu);
/* `futex` is 0 for another kind of wait. */
void schedule_block(struct story *story, double time, uint32_t tid, enum place place, uint64_t futex);
void schedule_block_unsampled(struct story *story, double time, uint32_t tid);
/* `current` is the thread on whose CPU it happens. */
void schedule_wake(struct story *story, double time, uint32_t current, uint32_t woken, enum waking how);
/* A sample for each millisecond, the last at `until`. */
void schedule_work(struct story *story, double from, double until, uint32_t tid, enum place place);
/* A task that is not recorded leaves the CPU. */
void schedule_other(struct story *story, double time, const char *comm, uint32_t cpu);

#endif
