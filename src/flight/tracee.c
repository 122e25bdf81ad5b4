/* SPDX-License-Identifier: MIT */
#include "flight/tracee.h"

#include <elf.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <unistd.h>

#include "base/file.h"
#include "base/proc.h"
#include "object/task_memory.h"

static int open_in_proc(pid_t tid, const char *name)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/%s", tid, name);
    return open(path, O_RDONLY | O_CLOEXEC);
}

bool rs_tracee_status(pid_t tid, struct rs_tracee_status *status)
{
    char text[16384];
    rs_file_read_text(text, sizeof text, "/proc/%d/status", tid);
    uint64_t pid, tracer;
    if (!rs_status_number(text, "Tgid", 10, &pid) || !rs_status_number(text, "TracerPid", 10, &tracer))
        return false;
    *status = (struct rs_tracee_status){(pid_t)pid, (pid_t)tracer};
    return rs_status_number(text, "SigIgn", 16, &status->ignored) &&
           rs_status_number(text, "SigCgt", 16, &status->caught);
}

#if defined(__x86_64__) || defined(__aarch64__)

/* A 32-bit program's set is smaller. */
static bool get_registers(pid_t tid, struct user_regs_struct *registers)
{
    struct iovec set = {registers, sizeof *registers};
    return !ptrace(PTRACE_GETREGSET, tid, NT_PRSTATUS, &set) && set.iov_len == sizeof *registers;
}

void rs_tracee_capture(pid_t tid, struct rs_tracer_report *report)
{
    struct user_regs_struct r;
    report->stack_size = 0;
    if (!(report->has_registers = get_registers(tid, &r)))
        return;
#ifdef __x86_64__
    const uint64_t sampled[] = {r.rax, r.rbx, r.rcx, r.rdx, r.rsi, r.rdi, r.rbp, r.rsp, r.rip,
                                r.r8,  r.r9,  r.r10, r.r11, r.r12, r.r13, r.r14, r.r15};
    memcpy(report->registers, sampled, sizeof sampled);
    uint64_t sp = r.rsp;
#else
    memcpy(report->registers, &r, sizeof report->registers);
    uint64_t sp = r.sp;
#endif
    /* A stack that has overflowed begins with memory that is not there. It is filled with what is no address. */
    const size_t page = 4 * RS_KIB;
    for (size_t skipped = 0; skipped < sizeof report->stack / 2; skipped += page - (sp + skipped) % page) {
        size_t size = rs_task_memory_read(tid, sp + skipped, report->stack + skipped, sizeof report->stack - skipped);
        if (size) {
            memset(report->stack, 0xff, skipped);
            report->stack_size = (uint32_t)(skipped + size);
            return;
        }
    }
}

#else

void rs_tracee_capture(pid_t tid RS_UNUSED, struct rs_tracer_report *report)
{
    report->has_registers = false;
    report->stack_size = 0;
}

#endif

void rs_tracee_undo_interruption(pid_t tid RS_UNUSED)
{
#ifdef __x86_64__
    const long long restart_unless_handled = -514; /* the kernel's ERESTARTNOHAND */
    struct user_regs_struct registers;
    if (get_registers(tid, &registers) && (long long)registers.orig_rax >= 0 && (long long)registers.rax == -EINTR)
        ptrace(PTRACE_POKEUSER, tid, offsetof(struct user, regs.rax), restart_unless_handled);
#endif
}

bool rs_tracee_has_linker(pid_t pid)
{
    unsigned long pairs[64][2];
    int fd = open_in_proc(pid, "auxv");
    ssize_t size = fd < 0 ? 0 : read(fd, pairs, sizeof pairs);
    rs_file_close(&fd);
    /* A 32-bit program's pairs are smaller, and its system calls have other numbers, so it too is let go. */
    for (ssize_t i = 0; i < size / (ssize_t)sizeof *pairs; i++)
        if (pairs[i][0] == AT_BASE)
            return pairs[i][1] != 0;
    return false;
}

bool rs_tracee_checks_leaks(pid_t pid, void *scratch, size_t size)
{
    /* The dynamic symbols' names are near the start of a program, even a large one. */
    static const char *const signs[] = {"\0__asan_init", "\0__lsan_init", "\0liblsan.so"};
    const size_t searched = 4 * RS_MIB, sign_size = 11;
    int fd = open_in_proc(pid, "exe");
    bool found = false;
    ssize_t count = (ssize_t)size;
    for (size_t at = 0; fd >= 0 && !found && at < searched && count == (ssize_t)size; at += size - sign_size) {
        count = rs_file_read_at(fd, scratch, size, at);
        for (size_t i = 0; count > 0 && i < RS_COUNT_OF(signs); i++)
            found |= memmem(scratch, (size_t)count, signs[i], sign_size) != NULL;
    }
    rs_file_close(&fd);
    return found;
}
