/* SPDX-License-Identifier: MIT */
#include "runtime/cpython/affinity.h"

#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Two threads are both runnable for a moment as one hands the interpreter's lock to the other. */
#define MOST_CROWDED_ROUNDS 2

void rs_cpython_affinity_init(struct rs_cpython_affinity *affinity)
{
    *affinity = (struct rs_cpython_affinity){.cpu = -1};
    if (sched_getaffinity(0, sizeof affinity->allowed, &affinity->allowed) < 0)
        CPU_ZERO(&affinity->allowed);
}

void rs_cpython_affinity_note(struct rs_cpython_affinity *affinity, uint32_t tid, int cpu)
{
    affinity->running++;
    affinity->tid = tid;
    affinity->running_cpu = cpu;
}

/* A thread that was given a higher priority is not to be interrupted, and would starve us. */
bool rs_cpython_affinity_may_share(const struct rs_cpython_affinity *affinity, uint32_t tid, int cpu)
{
    return cpu >= 0 && cpu < CPU_SETSIZE && CPU_ISSET((size_t)cpu, &affinity->allowed) &&
           syscall(SYS_sched_getscheduler, tid) == SCHED_OTHER &&
           getpriority(PRIO_PROCESS, tid) >= getpriority(PRIO_PROCESS, 0);
}

bool rs_cpython_affinity_move(const struct rs_cpython_affinity *affinity, int cpu)
{
    cpu_set_t wanted = affinity->allowed;
    if (cpu >= 0) {
        CPU_ZERO(&wanted);
        CPU_SET((size_t)cpu, &wanted);
    }
    return sched_setaffinity(0, sizeof wanted, &wanted) == 0;
}

bool rs_cpython_affinity_is_crowded(const struct rs_cpython_affinity *affinity)
{
    return affinity->crowded_rounds > MOST_CROWDED_ROUNDS;
}

void rs_cpython_affinity_settle(struct rs_cpython_affinity *affinity, bool has_helpers)
{
    int cpu = affinity->cpu;
    if (has_helpers) {
        affinity->crowded_rounds = 0;
        cpu = -1;
    } else if (affinity->running == 1) {
        affinity->crowded_rounds = 0;
        cpu =
            rs_cpython_affinity_may_share(affinity, affinity->tid, affinity->running_cpu) ? affinity->running_cpu : -1;
    } else if (affinity->running && ++affinity->crowded_rounds > MOST_CROWDED_ROUNDS) {
        /* One thread is not to pay for the reading of many. */
        cpu = -1;
    }
    affinity->running = 0;
    if (cpu != affinity->cpu && rs_cpython_affinity_move(affinity, cpu))
        affinity->cpu = cpu;
}
