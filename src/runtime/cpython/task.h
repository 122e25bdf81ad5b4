/* SPDX-License-Identifier: MIT */
/* What /proc says of one thread's scheduling, through files that stay open to be read often. One thread at a time. */
#ifndef RS_RUNTIME_CPYTHON_TASK_H
#define RS_RUNTIME_CPYTHON_TASK_H

#include "base/util.h"

struct rs_cpython_task {
    uint32_t pid, tid;
    size_t *descriptors; /* counts the open files of all tasks, of which there are at most some hundreds */
    int files[4];
};

static inline struct rs_cpython_task rs_cpython_task_of(uint32_t pid, uint32_t tid, size_t *descriptors)
{
    return (struct rs_cpython_task){pid, tid, descriptors, {-1, -1, -1, -1}};
}

/* It can still be read afterwards. */
void rs_cpython_task_close(struct rs_cpython_task *task);

/* `cpu` is where it last ran. False when it is gone. */
bool rs_cpython_task_state(struct rs_cpython_task *task, bool *is_runnable, int *cpu);

/* All zeroes from a kernel that does not count. */
struct rs_cpython_schedule {
    uint64_t cpu_time; /* as of its last tick or switch */
    uint64_t delay;    /* that it has waited for a CPU, as of when it last got one */
    uint64_t turns;    /* how often that was */
};

struct rs_cpython_schedule rs_cpython_task_schedule(struct rs_cpython_task *task);
/* Whether it is still in the turn of this number. Dearer than the others. */
bool rs_cpython_task_is_on_cpu(struct rs_cpython_task *task, uint64_t turns);
/* False unless it is asleep. */
bool rs_cpython_task_registers(struct rs_cpython_task *task, uint64_t *sp, uint64_t *pc);

#endif
