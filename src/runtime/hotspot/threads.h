/* SPDX-License-Identifier: MIT */
/* The VM's own note of where a thread has left Java code. One thread at a time. */
#ifndef RS_RUNTIME_HOTSPOT_THREADS_H
#define RS_RUNTIME_HOTSPOT_THREADS_H

#include "runtime/hotspot/vm.h"

struct rs_jvm_thread {
    uint64_t address, stack_base, stack_size;
};

/* All zeroes is empty. */
struct rs_jvm_threads {
    RS_VECTOR(struct rs_jvm_thread) list;
    uint64_t read_at;
};

/* The stack pointer, as it is now, of the last Java frame of the thread whose stack has `sp`; or 0. */
uint64_t rs_jvm_last_java_sp(const struct rs_jvm_vm *vm, struct rs_jvm_threads *threads, uint64_t sp);

#endif
