/* SPDX-License-Identifier: MIT */
/*
 * Which CPU the poller runs on. From another CPU, a copy of a thread's frames takes longer than its brief calls and
 * its generators' turns last, so those are missed. On the thread's own CPU, nothing moves while they are copied.
 * Only for the thread that polls.
 */
#ifndef RS_RUNTIME_CPYTHON_AFFINITY_H
#define RS_RUNTIME_CPYTHON_AFFINITY_H

#include <sched.h>
#include <stdbool.h>
#include <stdint.h>

struct rs_cpython_affinity {
    cpu_set_t allowed;
    int cpu; /* that is shared; -1 for none */
    uint32_t tid, running, crowded_rounds;
    int running_cpu;
};

void rs_cpython_affinity_init(struct rs_cpython_affinity *affinity);
/* Tells of a thread that was running in this round. */
void rs_cpython_affinity_note(struct rs_cpython_affinity *affinity, uint32_t tid, int cpu);
/* Ends the round, and moves the calling thread, which may then wait for a CPU. `has_helpers` keeps it from sharing. */
void rs_cpython_affinity_settle(struct rs_cpython_affinity *affinity, bool has_helpers);
/* Several threads have been running at once for some rounds, so it stays with none. */
bool rs_cpython_affinity_is_crowded(const struct rs_cpython_affinity *affinity);

/* These two for any thread, once it is set up. */

/* Whether a thread of ours may interrupt this one, on this CPU. */
bool rs_cpython_affinity_may_share(const struct rs_cpython_affinity *affinity, uint32_t tid, int cpu);
/* Moves the calling thread to a CPU that may be shared, or with -1 frees it. */
bool rs_cpython_affinity_move(const struct rs_cpython_affinity *affinity, int cpu);

#endif
