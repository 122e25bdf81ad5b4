/* SPDX-License-Identifier: MIT */
/* Describing the waits that are already under way, which the kernel reports only when they end. */
#include "capture/describe.h"

#include <stdio.h>
#include <unistd.h>

#include "base/file.h"
#include "capture/procfs.h"
#include "codec/encode.h"
#include "runtime/cpython/observer.h"
#include "runtime/cpython/trailer.h"
#include "unwind/chain.h"

/* From asm/perf_regs.h. The stack pointer has the lower number. */
#if defined(__aarch64__)
#define STACK_AND_PROGRAM_REGISTERS (UINT64_C(1) << 31 | UINT64_C(1) << 32)
#else
#define STACK_AND_PROGRAM_REGISTERS (UINT64_C(1) << 7 | UINT64_C(1) << 8)
#endif

struct sleepers {
    struct rs_description *description;
    const struct rs_capture_target *target;
    const struct rs_header_event *wait_event;
    char *stack;
    struct rs_buffer python;
};

/* A sleeping thread's `syscall` file ends with these two. False for one that runs, or belongs to the kernel. */
static bool read_registers(pid_t pid, pid_t tid, uint64_t registers[2])
{
    char text[256];
    if (rs_file_read_text(text, sizeof text, "/proc/%d/task/%d/syscall", pid, tid) <= 0)
        return false;
    for (size_t i = 2; i-- > 0;) {
        char *word = strrchr(text, ' ');
        if (!word)
            return false;
        registers[i] = strtoull(word, NULL, 16);
        *word = '\0';
    }
    return registers[0] && registers[1];
}

static int add_sample(struct rs_buffer *records, const struct rs_layout *layout, const struct rs_sample *sample,
                      const struct rs_buffer *python)
{
    size_t start = records->size;
    int result = rs_encode_sample(records, layout, sample);
    if (result < 0 || !python->size)
        return result == -ENOMEM ? result : 0;
    if (!rs_buffer_room(records, rs_cpython_trailer_size(python->size)))
        return -ENOMEM;
    if (rs_cpython_trailer_add((void *)(records->data + start), python->data, python->size))
        records->size += rs_cpython_trailer_size(python->size);
    return 0;
}

static int describe_wait(struct sleepers *sleepers, pid_t pid, pid_t tid, int cpu)
{
    struct rs_cpython_observer *observer = sleepers->description->python;
    const struct rs_header_event *event = sleepers->wait_event;
    uint64_t registers[2], again[2];
    if (!read_registers(pid, tid, registers))
        return 0;
    size_t wanted = event->attr.sample_stack_user;
    size_t size = wanted ? rs_task_memory_read(pid, tid, registers[0], sleepers->stack, wanted) & ~(size_t)7 : 0;
    if (!observer || !rs_cpython_suits(&event->attr) ||
        !rs_cpython_poller_read_sleeper(rs_cpython_observer_poller(observer), (uint32_t)pid, (uint32_t)tid,
                                        &sleepers->python))
        sleepers->python.size = 0;
    if (!read_registers(pid, tid, again) || memcmp(registers, again, sizeof again) != 0)
        return 0;

    /* /proc gives no frame pointer, so without a stack copy the chain stops at once. */
    uint64_t chain[2 + RS_STACK_END_COUNT + 1] = {(uint64_t)PERF_CONTEXT_USER, registers[1]};
    struct rs_sample sample = {
        .misc = PERF_RECORD_MISC_USER,
        .ip = registers[1],
        .time = sleepers->description->time,
        .id = event->ids.items[0],
        .period = 1,
        .pid = (uint32_t)pid,
        .tid = (uint32_t)tid,
        .cpu = (uint32_t)cpu,
        .callchain = chain,
        .callchain_count = wanted ? 0 : (uint32_t)rs_chain_put_end(chain, 2, RS_STACK_UNSUPPORTED),
        .user_regs = {PERF_SAMPLE_REGS_ABI_64, STACK_AND_PROGRAM_REGISTERS, registers},
        .stack = sleepers->stack,
        .stack_size = (uint32_t)size,
        .stack_capacity = (uint32_t)RS_MIN(size + 8, wanted),
    };
    return add_sample(sleepers->description->records, &event->layout, &sample, &sleepers->python);
}

int rs_describe_wait(struct rs_description *description, pid_t pid, pid_t tid, int cpu)
{
    struct sleepers sleepers = {description, NULL, description->event, malloc(RS_RECORD_MAX_SIZE)};
    int result = sleepers.stack ? describe_wait(&sleepers, pid, tid, cpu) : -ENOMEM;
    rs_buffer_free(&sleepers.python);
    free(sleepers.stack);
    return result;
}

static int describe_sleeper(struct sleepers *sleepers, pid_t pid, pid_t tid)
{
    struct rs_task_status status;
    if (!rs_target_covers(sleepers->target, pid, tid) || !rs_task_status_read(pid, tid, &status) ||
        strchr("RZX", status.state))
        return 0;
    if (sleepers->wait_event && describe_wait(sleepers, pid, tid, status.cpu) < 0)
        return -ENOMEM;
    struct rs_record record = {
        .type = rs_capture_target_is_cpu_wide(sleepers->target) ? PERF_RECORD_SWITCH_CPU_WIDE : PERF_RECORD_SWITCH,
        .misc = PERF_RECORD_MISC_SWITCH_OUT,
        .sample_id.cpu = (uint32_t)status.cpu,
    };
    return rs_describe_record(sleepers->description, &record, pid, tid);
}

int rs_describe_sleepers(struct rs_description *description, const struct rs_capture_target *target,
                         const struct rs_header_event *wait_event)
{
    struct sleepers sleepers = {description, target, wait_event, malloc(RS_RECORD_MAX_SIZE)};
    rs_pid_vector pids = {0}, tids = {0};
    int result = sleepers.stack ? rs_list_processes(target, target->scope == RS_SCOPE_COMMAND, &pids) : -ENOMEM;
    for (size_t i = 0; result == 0 && i < pids.count; i++) {
        tids.count = 0;
        result = rs_list_threads(pids.items[i], &tids);
        for (size_t j = 0; result == 0 && j < tids.count; j++)
            if (!rs_capture_target_spares(target, pids.items[i], tids.items[j]))
                result = describe_sleeper(&sleepers, pids.items[i], tids.items[j]);
    }
    rs_vector_free(&pids);
    rs_vector_free(&tids);
    rs_buffer_free(&sleepers.python);
    free(sleepers.stack);
    return result;
}
