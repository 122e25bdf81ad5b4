/* SPDX-License-Identifier: MIT */
/* One runtime in one running process. Private to runtime/. */
#ifndef RS_RUNTIME_INSTANCE_H
#define RS_RUNTIME_INSTANCE_H

#include <pthread.h>
#include <stdatomic.h>

#include "runtime/runtime.h"

struct rs_runtime_instance {
    struct rs_runtime_process process;
    const struct rs_runtime *runtime;
    struct rs_object *frames; /* NULL until its first sample */

    uint64_t first_sample_time;
    _Atomic uint32_t failures; /* a leaky bucket of stacks with an unreadable frame; written under the lock */

    pthread_mutex_t lock; /* guards the rest */
    bool is_opened;
    void *state;
    uint32_t tid;      /* of the sample: the main thread may have ended */
    size_t reads_left; /* for this sample */
    struct rs_stepper stepper;
    struct rs_runtime_stack stack;
    uint8_t *long_copy; /* for deep.c; NULL until it is needed */
};

/* Takes `pid`, `elf_machine`, `library` and `bias` from `process`. NULL when out of memory. */
struct rs_runtime_instance *rs_runtime_instance_new(const struct rs_runtime *runtime,
                                                    const struct rs_runtime_process *process);
void rs_runtime_instance_free(struct rs_runtime_instance *instance);

#endif
