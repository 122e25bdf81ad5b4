/* SPDX-License-Identifier: MIT */
/* The recorder's end of the tracer. */
#include "flight/tracer.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"

static ssize_t receive(struct rs_tracer *tracer, int flags)
{
    ssize_t size;
    while ((size = recv(tracer->socket, tracer->report, sizeof *tracer->report, flags)) < 0 && errno == EINTR)
        ;
    return size;
}

/* No handler of the program's may run in the helper, so it starts with every signal blocked. */
static pid_t fork_helper(int socket, const struct rs_tracer_settings *settings, struct rs_tracer_report *report)
{
    sigset_t all, previous;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    pid_t helper = fork();
    if (!helper)
        rs_tracer_run(socket, settings, report);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    return helper;
}

int rs_tracer_start(struct rs_tracer *tracer, const struct rs_tracer_settings *settings, struct rs_error *error)
{
    int sockets[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets) < 0)
        return rs_fail_errno(error, "cannot make a socket");
    *tracer = (struct rs_tracer){.socket = sockets[0], .report = calloc(1, sizeof *tracer->report)};
    tracer->helper = tracer->report ? fork_helper(sockets[1], settings, tracer->report) : -1;
    int result = tracer->helper < 0 ? rs_fail_errno(error, "cannot start a process") : 0;
    close(sockets[1]);
    if (result == 0 && receive(tracer, 0) <= 0)
        result = rs_fail(error, ECHILD, "the tracer ended at its start");
    else if (result == 0 && tracer->report->number)
        result = rs_fail(error, tracer->report->number, "cannot attach to process %d: %s", tracer->report->pid,
                         tracer->report->number == EPERM
                             ? "it is traced already, or kernel.yama.ptrace_scope or a seccomp filter forbids it"
                             : strerror(tracer->report->number));
    if (result < 0)
        rs_tracer_stop(tracer);
    return result;
}

void rs_tracer_stop(struct rs_tracer *tracer)
{
    if (!tracer->helper)
        return;
    /* Unlike close, this reaches the helper even if a forked child has a copy of the socket. */
    shutdown(tracer->socket, SHUT_RDWR);
    close(tracer->socket);
    while (tracer->helper > 0 && waitpid(tracer->helper, NULL, 0) < 0 && errno == EINTR)
        ;
    free(tracer->report);
    *tracer = (struct rs_tracer){0};
}

const struct rs_tracer_report *rs_tracer_next(struct rs_tracer *tracer)
{
    ssize_t size = tracer->helper ? receive(tracer, MSG_DONTWAIT) : 0;
    if (size > 0)
        return tracer->report;
    if (!size || errno != EAGAIN)
        rs_tracer_stop(tracer);
    return NULL;
}

void rs_tracer_resume(struct rs_tracer *tracer, bool hold_again)
{
    send(tracer->socket, &hold_again, sizeof hold_again, MSG_NOSIGNAL);
}
