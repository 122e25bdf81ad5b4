/* SPDX-License-Identifier: MIT */
#include "runtime/hotspot/threads.h"

#include "base/clock.h"

#define MAX_THREADS 10000
#define REFRESH_INTERVAL (100 * RS_MILLISECOND)

static void read_threads(const struct rs_jvm_vm *vm, struct rs_jvm_threads *threads)
{
    const struct rs_jvm_layout *layout = &vm->layout;
    uint64_t list = rs_jvm_read_number(vm, layout->statics.threads, 8);
    uint64_t count = rs_jvm_read_number(vm, list + layout->threads.count, 4);
    uint64_t items = rs_jvm_read_number(vm, list + layout->threads.items, 8);
    threads->list.count = 0;
    threads->read_at = vm->now;
    for (uint64_t i = 0; i < RS_MIN(count, MAX_THREADS); i++) {
        uint64_t address = rs_jvm_read_number(vm, items + 8 * i, 8);
        struct rs_jvm_thread thread = {address, rs_jvm_read_number(vm, address + layout->threads.stack_base, 8),
                                       rs_jvm_read_number(vm, address + layout->threads.stack_size, 8)};
        if (!address || !rs_vector_push(&threads->list, thread))
            return;
    }
}

uint64_t rs_jvm_last_java_sp(const struct rs_jvm_vm *vm, struct rs_jvm_threads *threads, uint64_t sp)
{
    const struct rs_jvm_layout *layout = &vm->layout;
    if (!threads->read_at || vm->sample_time > threads->read_at + REFRESH_INTERVAL)
        read_threads(vm, threads);
    for (size_t i = 0; i < threads->list.count; i++) {
        const struct rs_jvm_thread *thread = &threads->list.items[i];
        if (thread->stack_base - 1 - sp < thread->stack_size)
            return rs_jvm_read_number(vm, thread->address + layout->threads.anchor + layout->threads.last_sp, 8);
    }
    return 0;
}
