/* SPDX-License-Identifier: MIT */
/* Describing the waits that are already under way, which the kernel reports only when they end. */
#include "capture/describe.h"

#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "capture/procfs.h"
#include "codec/encode.h"
#include "profile/syscalls.h"
#include "profile/wait_cause.h"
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

enum {
    IN_NO_CALL = -1,
    UNKNOWN_CALL = -2,
};

/* What a sleeping thread's `syscall` file says. */
struct sleeping_call {
    int64_t number;
    uint64_t arguments[6];
    uint64_t registers[2]; /* the stack pointer and the program counter */
};

/* False for a thread that runs, or belongs to the kernel. */
static bool read_call(pid_t pid, pid_t tid, struct sleeping_call *call)
{
    char text[256], *at;
    if (rs_file_read_text(text, sizeof text, "/proc/%d/task/%d/syscall", pid, tid) <= 0)
        return false;
    *call = (struct sleeping_call){strtoll(text, &at, 10)};
    for (size_t i = 0; call->number >= 0 && i < RS_COUNT_OF(call->arguments); i++)
        call->arguments[i] = strtoull(at, &at, 16);
    for (size_t i = 0; i < RS_COUNT_OF(call->registers); i++)
        call->registers[i] = strtoull(at, &at, 16);
    /* A 32-bit program numbers its calls otherwise. */
    if (call->number >= 0 && call->registers[0] <= UINT32_MAX)
        call->number = UNKNOWN_CALL;
    return call->registers[0] && call->registers[1];
}

static bool takes_descriptor(const char *name)
{
    static const char *const names[] = {"read",    "write",   "readv",    "writev",   "pread64", "pwrite64",  "preadv",
                                        "pwritev", "preadv2", "pwritev2", "sendfile", "splice",  "getdents64"};
    for (size_t i = 0; name && i < RS_COUNT_OF(names); i++)
        if (strcmp(name, names[i]) == 0)
            return true;
    return false;
}

/* Only the link is read: asking the file itself could block on its file system. */
static enum rs_wait_reason reason_of_descriptor(pid_t pid, pid_t tid, int fd)
{
    static const struct {
        const char *prefix;
        enum rs_wait_reason reason;
    } kinds[] = {
        {"socket:", RS_WAIT_NETWORK},
        {"pipe:", RS_WAIT_NETWORK},
        {"/dev/pts/", RS_WAIT_NETWORK},
        {"/dev/tty", RS_WAIT_NETWORK},
        {"anon_inode:[eventfd", RS_WAIT_NETWORK},
        {"anon_inode:[timerfd", RS_WAIT_SLEEP},
        {"anon_inode:[signalfd", RS_WAIT_SLEEP},
        {"anon_inode:inotify", RS_WAIT_POLL},
    };
    char path[64], target[32] = "";
    snprintf(path, sizeof path, "/proc/%d/task/%d/fd/%d", pid, tid, fd);
    if (readlink(path, target, sizeof target - 1) < 0)
        return RS_WAIT_UNKNOWN;
    for (size_t i = 0; i < RS_COUNT_OF(kinds); i++)
        if (strncmp(target, kinds[i].prefix, strlen(kinds[i].prefix)) == 0)
            return kinds[i].reason;
    return RS_WAIT_UNKNOWN;
}

static enum rs_wait_reason find_reason(pid_t pid, pid_t tid, const struct sleeping_call *call, const char *name)
{
    enum rs_wait_reason reason = takes_descriptor(name) ? reason_of_descriptor(pid, tid, (int)call->arguments[0])
                                                        : rs_wait_reason_of_syscall(name);
    struct rs_task_status status;
    if (reason || !rs_task_status_read(pid, tid, &status))
        return reason;
    if (status.state == 'D')
        return call->number == IN_NO_CALL ? RS_WAIT_PAGE_FAULT : RS_WAIT_DISK;
    /* A file's reader is not woken by signals, so this is a FIFO or the like. */
    return status.state == 'S' && takes_descriptor(name) ? RS_WAIT_NETWORK : RS_WAIT_UNKNOWN;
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
    uint64_t began = rs_now();
    struct sleeping_call call, again;
    const uint64_t *registers = call.registers;
    if (!read_call(pid, tid, &call))
        return 0;
    struct rs_wait_cause cause = {rs_syscall_name(rs_syscall_machine(NULL), (uint64_t)call.number), call.arguments[0],
                                  (uint16_t)call.arguments[1], call.number >= 0};
    cause.reason = find_reason(pid, tid, &call, cause.syscall);
    size_t wanted = event->attr.sample_stack_user;
    size_t size = wanted ? rs_task_memory_read(tid, registers[0], sleepers->stack, wanted) & ~(size_t)7 : 0;
    if (!observer || !rs_cpython_suits(&event->attr) ||
        !rs_cpython_poller_read_sleeper(rs_cpython_observer_poller(observer), (uint32_t)pid, (uint32_t)tid,
                                        &sleepers->python))
        sleepers->python.size = 0;
    if (!read_call(pid, tid, &again) || memcmp(&call, &again, sizeof again) != 0)
        return 0;
    /* A late sample is dated at the end of the read, so that a reader has seen every switch that could spoil it. */
    if (!sleepers->target) {
        cause.read_time = rs_now() - began + 1;
        sleepers->description->time += cause.read_time;
    }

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
    rs_wait_cause_store(&sample, call.number, &cause);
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
