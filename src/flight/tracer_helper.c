/* SPDX-License-Identifier: MIT */
/* The process at the other end of the tracer. */
#include <dirent.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "flight/signals.h"
#include "flight/tracee.h"

#ifdef SYS_mmap2
#define MMAP_SYSCALL SYS_mmap2
#else
#define MMAP_SYSCALL SYS_mmap
#endif

#define SYSCALL_STOP (SIGTRAP | 0x80)
/* A dynamic linker needs some ten for each library. One that we do not know may never give the sign that it is done. */
#define MAX_HELD_SYSCALLS 4000
/* A recorder that is stopped must not hold the command for ever. */
#define LONGEST_HOLD_MS 20000
/* Attaching waits for an exec, which may itself wait for us to collect the threads that it has ended. */
#define LONGEST_ATTACH_SECONDS 5

struct helper {
    const struct rs_tracer_settings *settings;
    int socket;
    struct rs_tracer_report *report;
    enum {
        BEFORE_EXEC,
        STEPPING,
        NOT_HOLDING,
    } start;
    unsigned syscalls;
    bool maps_code; /* the system call under way does */
    bool must_leave;
};

static void send_report(const struct helper *helper, int kind, pid_t pid, int number)
{
    struct rs_tracer_report *report = helper->report;
    report->kind = kind;
    report->pid = pid;
    report->number = number;
    size_t size = offsetof(struct rs_tracer_report, stack) + (kind == RS_TRACER_SIGNAL ? report->stack_size : 0);
    send(helper->socket, report, size, MSG_DONTWAIT | MSG_NOSIGNAL);
}

/* Calls `visit` for each number in a folder of /proc, and adds up the results. opendir would allocate. */
static int visit_numbers(const char *path, int (*visit)(const struct helper *, int number, int folder),
                         const struct helper *helper)
{
    _Alignas(struct dirent) char entries[4096];
    int folder = open(path, O_RDONLY | O_DIRECTORY), sum = 0;
    if (folder < 0)
        return -errno;
    for (ssize_t size; sum >= 0 && (size = getdents64(folder, (void *)entries, sizeof entries)) > 0;) {
        for (ssize_t at = 0; sum >= 0 && at < size; at += ((struct dirent *)(entries + at))->d_reclen) {
            const char *name = ((struct dirent *)(entries + at))->d_name;
            int result = *name == '.' ? 0 : visit(helper, (int)strtol(name, NULL, 10), folder);
            sum = result < 0 ? result : sum + result;
        }
    }
    close(folder);
    return sum;
}

static int close_inherited(const struct helper *helper, int fd, int folder)
{
    if (fd != helper->socket && fd != folder)
        close(fd);
    return 0;
}

/* 1 for a thread that was not attached yet. */
static int seize_thread(const struct helper *helper, int tid, int folder RS_UNUSED)
{
    long options =
        PTRACE_O_TRACEEXEC | PTRACE_O_TRACESYSGOOD | (helper->settings->reports_signals ? PTRACE_O_TRACECLONE : 0);
    struct rs_tracee_status status;
    if (!ptrace(PTRACE_SEIZE, tid, NULL, options))
        return 1;
    int code = errno;
    return code == ESRCH || !rs_tracee_status(tid, &status) || status.tracer == getpid() ? 0 : -code;
}

/* A thread that starts meanwhile is attached by the kernel if its parent is, and is otherwise found next time round. */
static int seize_process(const struct helper *helper, pid_t pid)
{
    char path[32];
    int result;
    snprintf(path, sizeof path, "/proc/%d/task", pid);
    while ((result = visit_numbers(path, seize_thread, helper)) > 0)
        ;
    return result;
}

static bool checks_leaks(const struct helper *helper, pid_t pid)
{
    return helper->settings->reports_signals &&
           rs_tracee_checks_leaks(pid, helper->report->stack, sizeof helper->report->stack);
}

static void attach(const struct helper *helper)
{
    const struct rs_tracer_settings *settings = helper->settings;
    pid_t left = 0;
    for (const pid_t *pid = settings->processes; pid < settings->processes + settings->process_count; pid++) {
        int result = 0;
        if (!settings->before_exec && checks_leaks(helper, *pid))
            left = *pid;
        else
            result = seize_process(helper, *pid);
        if (result < 0) {
            send_report(helper, RS_TRACER_READY, *pid, -result);
            _exit(1);
        }
    }
    send_report(helper, RS_TRACER_READY, 0, 0);
    if (left)
        send_report(helper, RS_TRACER_LEFT, left, 0);
}

static void stop_holding(struct helper *helper, pid_t pid)
{
    helper->start = NOT_HOLDING;
    helper->must_leave |= !helper->settings->reports_signals;
    send_report(helper, RS_TRACER_STARTED, pid, 0);
}

static void hold(struct helper *helper, pid_t pid)
{
    bool again = false;
    send_report(helper, RS_TRACER_HELD, pid, 0);
    if (poll(&(struct pollfd){helper->socket, POLLIN}, 1, LONGEST_HOLD_MS) <= 0 ||
        recv(helper->socket, &again, sizeof again, 0) <= 0 || !again)
        stop_holding(helper, pid);
}

/* The C library sets the thread's id address once the program's libraries are loaded, and before any of them runs. */
static void on_syscall(struct helper *helper, pid_t pid)
{
    struct __ptrace_syscall_info call;
    if (ptrace(PTRACE_GET_SYSCALL_INFO, pid, sizeof call, &call) <= 0 || ++helper->syscalls > 2 * MAX_HELD_SYSCALLS ||
        (call.op == PTRACE_SYSCALL_INFO_ENTRY && (call.entry.nr == SYS_set_tid_address || call.entry.nr == SYS_clone)))
        stop_holding(helper, pid);
    else if (call.op == PTRACE_SYSCALL_INFO_ENTRY)
        helper->maps_code = call.entry.nr == MMAP_SYSCALL && (call.entry.args[2] & PROT_EXEC);
    else if (helper->maps_code)
        hold(helper, pid);
}

static void on_exec(struct helper *helper, pid_t pid)
{
    if (checks_leaks(helper, pid)) {
        helper->must_leave = true;
        send_report(helper, RS_TRACER_LEFT, pid, 0);
    }
    if (helper->start == BEFORE_EXEC) {
        helper->start = STEPPING;
        hold(helper, pid);
        /* Without a dynamic linker, the next instruction is the program's own. */
        if (helper->start == STEPPING && !rs_tracee_has_linker(pid))
            stop_holding(helper, pid);
    }
}

static void on_signal(const struct helper *helper, pid_t tid, int number)
{
    struct rs_tracee_status status;
    uint64_t bit = UINT64_C(1) << (number - 1) % 64;
    if (!rs_tracee_status(tid, &status) || (status.caught & bit))
        return;
    if ((status.ignored & bit) || rs_signal_does_nothing(number)) {
        rs_tracee_undo_interruption(tid);
    } else if (rs_signal_kills(number) && helper->settings->reports_signals) {
        helper->report->tid = tid;
        helper->report->time = rs_now();
        rs_tracee_capture(tid, helper->report);
        send_report(helper, RS_TRACER_SIGNAL, status.pid, number);
    }
}

static void on_stop(struct helper *helper, pid_t tid, int code)
{
    int event = code >> 8, number = code & 0xff, passed = 0;
    if (event == PTRACE_EVENT_STOP && rs_signal_stops(number)) {
        ptrace(PTRACE_LISTEN, tid, NULL, NULL);
        return;
    }
    if (event == PTRACE_EVENT_EXEC)
        on_exec(helper, tid);
    else if (!event && number == SYSCALL_STOP)
        on_syscall(helper, tid);
    else if (!event)
        on_signal(helper, tid, passed = number);
    bool leaves = helper->must_leave && helper->start != STEPPING;
    helper->must_leave &= !leaves;
    ptrace(leaves ? PTRACE_DETACH : helper->start == STEPPING ? PTRACE_SYSCALL : PTRACE_CONT, tid, NULL, (long)passed);
}

/* 1 when it has served a thread, 0 when none waits, and -1 when none is left to trace. */
static int serve_one(struct helper *helper)
{
    siginfo_t info = {0};
    /* Collecting a stop would clear its signal, which would then be lost if this process were killed. */
    if (waitid(P_ALL, 0, &info, WEXITED | WSTOPPED | WNOHANG | WNOWAIT | __WALL) < 0)
        return -1;
    if (!info.si_pid)
        return 0;
    /* A thread that has taken its leader's id in an exec obeys no request until that stop is collected. */
    if (info.si_code != CLD_TRAPPED || info.si_status >> 8 == PTRACE_EVENT_EXEC)
        waitpid(info.si_pid, NULL, __WALL | WNOHANG);
    if (info.si_code == CLD_TRAPPED)
        on_stop(helper, info.si_pid, info.si_status);
    return 1;
}

static void attach_in_time(const struct helper *helper)
{
    sigset_t timeout;
    sigemptyset(&timeout);
    sigaddset(&timeout, SIGALRM);
    signal(SIGALRM, SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &timeout, NULL);
    alarm(LONGEST_ATTACH_SECONDS);
    attach(helper);
    alarm(0);
}

void rs_tracer_run(int socket, const struct rs_tracer_settings *settings, struct rs_tracer_report *report)
{
    struct helper helper = {settings, socket, report, settings->holds_start ? BEFORE_EXEC : NOT_HOLDING};
    visit_numbers("/proc/self/fd", close_inherited, &helper);
    prctl(PR_SET_NAME, "ringside-trace");
    /* Out of reach of whatever stops the recorder's process group. */
    setpgid(0, 0);
    signal(SIGCHLD, SIG_DFL);
    sigset_t child;
    sigemptyset(&child);
    sigaddset(&child, SIGCHLD);
    /* The socket may outlive the recorder, in a child that its process has forked. */
    struct pollfd waits[] = {{signalfd(-1, &child, SFD_NONBLOCK), POLLIN},
                             {socket, POLLRDHUP},
                             {(int)syscall(SYS_pidfd_open, getppid(), 0), POLLIN}};
    if (waits[0].fd < 0)
        _exit(1);
    attach_in_time(&helper);
    for (int served; (served = serve_one(&helper)) >= 0 && poll(waits, RS_COUNT_OF(waits), served ? 0 : -1) >= 0 &&
                     !waits[1].revents && !waits[2].revents;) {
        struct signalfd_siginfo taken;
        if (waits[0].revents && read(waits[0].fd, &taken, sizeof taken) < 0 && errno != EAGAIN)
            break;
    }
    _exit(0);
}
