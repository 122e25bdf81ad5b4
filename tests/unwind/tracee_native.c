/* SPDX-License-Identifier: MIT */
#include <err.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#include "unwind/tracee.h"

#ifdef __x86_64__

static void read_registers(struct tracee *tracee)
{
    struct user_regs_struct r;
    if (ptrace(PTRACE_GETREGS, tracee->pid, NULL, &r))
        err(1, "PTRACE_GETREGS");
    const uint64_t sampled[] = {r.rax, r.rbx, r.rcx, r.rdx, r.rsi, r.rdi, r.rbp, r.rsp, r.rip,
                                r.r8,  r.r9,  r.r10, r.r11, r.r12, r.r13, r.r14, r.r15};
    const uint64_t dwarf[] = {r.rax, r.rdx, r.rcx, r.rbx, r.rsi, r.rdi, r.rbp, r.rsp, r.r8,
                              r.r9,  r.r10, r.r11, r.r12, r.r13, r.r14, r.r15, r.rip};
    memcpy(tracee->sampled, sampled, sizeof sampled);
    memcpy(tracee->dwarf, dwarf, sizeof dwarf);
    tracee->pc = r.rip;
    tracee->sp = r.rsp;
    tracee->fp = r.rbp;
    tracee->left_kernel = (int64_t)r.orig_rax >= 0;
}

static bool step(struct tracee *tracee)
{
    int status;
    tracee->entered_handler = tracee->pending_signal;
    if (ptrace(PTRACE_SINGLESTEP, tracee->pid, NULL, (long)tracee->pending_signal) ||
        waitpid(tracee->pid, &status, 0) < 0)
        err(1, "PTRACE_SINGLESTEP");
    if (!WIFSTOPPED(status))
        return false;
    tracee->pending_signal = WSTOPSIG(status) == SIGTRAP ? 0 : WSTOPSIG(status);
    read_registers(tracee);
    return true;
}

static size_t read_memory(struct tracee *tracee, uint64_t address, void *bytes, size_t size)
{
    ssize_t count =
        process_vm_readv(tracee->pid, &(struct iovec){bytes, size}, 1, &(struct iovec){(void *)address, size}, 1, 0);
    return count > 0 ? (size_t)count : 0;
}

static size_t list_code(struct tracee *tracee, struct tracee_mapping *mappings, size_t room)
{
    char line[1024], permissions[8];
    size_t count = 0;
    snprintf(line, sizeof line, "/proc/%d/maps", tracee->pid);
    FILE *maps = fopen(line, "re");
    if (!maps)
        err(1, "%s", line);
    while (count < room && fgets(line, sizeof line, maps)) {
        struct tracee_mapping *mapping = &mappings[count];
        snprintf(mapping->path, sizeof mapping->path, "//anon");
        if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %7s %" SCNx64 " %*s %*s %511s", &mapping->start, &mapping->end,
                   permissions, &mapping->offset, mapping->path) >= 4 &&
            permissions[2] == 'x')
            count++;
    }
    fclose(maps);
    return count;
}

void tracee_start_native(struct tracee *tracee, char **argv)
{
    int status;
    *tracee = (struct tracee){RS_UNWIND_X86_64, fork(), .step = step, .read = read_memory, .list_code = list_code};
    if (!tracee->pid) {
        if (!ptrace(PTRACE_TRACEME, 0, NULL, NULL))
            execve(argv[0], argv, (char *[]){NULL});
        _exit(1);
    }
    if (tracee->pid < 0 || waitpid(tracee->pid, &status, 0) < 0 || !WIFSTOPPED(status))
        errx(77, "cannot trace %s", argv[0]);
    ptrace(PTRACE_SETOPTIONS, tracee->pid, NULL, PTRACE_O_EXITKILL);
    read_registers(tracee);
}

#else

void tracee_start_native(struct tracee *tracee RS_UNUSED, char **argv RS_UNUSED)
{
    errx(77, "native stepping is written for x86-64");
}

#endif
