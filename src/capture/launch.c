/* SPDX-License-Identifier: MIT */
#include "capture/launch.h"

#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "count/program.h"

struct rs_launch {
    pid_t pid;
    int channel; /* a byte says that the child is held, one back releases it, and an errno says exec failed */
    bool released, reaped;
    uint64_t release_time;
    struct rs_launch_result result;
    char path[PATH_MAX];
};

/* The parent's handlers must not run in the child while it is held. */
static void drop_signal_handlers(void)
{
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        if (sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_IGN && action.sa_handler != SIG_DFL)
            signal(number, SIG_DFL);
    }
}

/* The parent may have threads, so only async-signal-safe calls are made here. */
static _Noreturn void run_child(const char *path, char *const *argv, const struct rs_launch_options *options,
                                int channel)
{
    drop_signal_handlers();
    sigprocmask(SIG_SETMASK, options->signal_mask, NULL);
    if (options->stdout_to_stderr)
        dup2(STDERR_FILENO, STDOUT_FILENO);

    /* Under Yama, this lets a helper of the parent's trace the command, as the parent itself may. */
    prctl(PR_SET_PTRACER, getppid());

    char go;
    if (send(channel, "", 1, MSG_NOSIGNAL) == 1 && TEMP_FAILURE_RETRY(read(channel, &go, 1)) == 1) {
        /* Given a slash, execvp searches nothing, but still hands a script with no "#!" to the shell. */
        execvpe(path, argv, options->environment ? options->environment : environ);
        int cause = errno;
        send(channel, &cause, sizeof cause, MSG_NOSIGNAL);
    }
    _exit(127);
}

static int fork_held(struct rs_launch *launch, char *const *argv, struct rs_launch_options options,
                     struct rs_error *error)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return rs_fail_errno(error, "cannot start '%s'", argv[0]);

    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    launch->pid = fork();
    if (launch->pid == 0) {
        close(ends[0]);
        options.signal_mask = options.signal_mask ? options.signal_mask : &before;
        run_child(launch->path, argv, &options, ends[1]);
    }
    int result = launch->pid < 0 ? rs_fail_errno(error, "cannot start '%s'", argv[0]) : 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);

    close(ends[1]);
    launch->channel = ends[0];
    if (result < 0)
        return result;
    char ready;
    return TEMP_FAILURE_RETRY(read(launch->channel, &ready, 1)) == 1
               ? 0
               : rs_fail(error, ESRCH, "'%s' was killed before it could start", argv[0]);
}

struct rs_launch *rs_launch_new(char *const *argv, const struct rs_launch_options *options, struct rs_error *error)
{
    struct rs_launch *launch = rs_new(sizeof *launch, error);
    if (!launch)
        return NULL;
    *launch = (struct rs_launch){.pid = -1, .channel = -1};
    if (rs_find_program(argv[0], launch->path, error) < 0 ||
        fork_held(launch, argv, options ? *options : (struct rs_launch_options){0}, error) < 0) {
        rs_launch_free(launch);
        return NULL;
    }
    return launch;
}

void rs_launch_free(struct rs_launch *launch)
{
    if (!launch)
        return;
    if (launch->pid > 0 && !launch->released && !launch->reaped) {
        kill(launch->pid, SIGKILL);
        TEMP_FAILURE_RETRY(waitpid(launch->pid, NULL, 0));
    }
    rs_file_close(&launch->channel);
    free(launch);
}

pid_t rs_launch_pid(const struct rs_launch *launch)
{
    return launch->pid;
}

const char *rs_launch_path(const struct rs_launch *launch)
{
    return launch->path;
}

int rs_launch_release(struct rs_launch *launch, struct rs_error *error)
{
    launch->release_time = rs_now();
    if (TEMP_FAILURE_RETRY(send(launch->channel, "", 1, MSG_NOSIGNAL)) != 1)
        return rs_fail(error, ESRCH, "'%s' was killed before it could start", launch->path);

    int cause = 0;
    ssize_t size = TEMP_FAILURE_RETRY(read(launch->channel, &cause, sizeof cause));
    rs_file_close(&launch->channel);
    launch->released = size != sizeof cause;
    if (launch->released)
        return 0;
    return rs_fail(error, cause, "cannot run '%s': %s", launch->path,
                   cause == ENOENT ? "its interpreter does not exist" : strerror(cause));
}

bool rs_launch_ended(const struct rs_launch *launch)
{
    siginfo_t child = {0};
    return launch->reaped || waitid(P_PID, (id_t)launch->pid, &child, WEXITED | WNOHANG | WNOWAIT) < 0 ||
           child.si_pid != 0;
}

void rs_launch_signal(const struct rs_launch *launch, int signal_number)
{
    if (!rs_launch_ended(launch))
        kill(launch->pid, signal_number);
}

static uint64_t to_nanoseconds(struct timeval time)
{
    return (uint64_t)time.tv_sec * RS_SECOND + (uint64_t)time.tv_usec * RS_MICROSECOND;
}

int rs_launch_wait(struct rs_launch *launch, struct rs_launch_result *result, struct rs_error *error)
{
    if (!launch->reaped) {
        int status;
        struct rusage usage;
        if (wait4(launch->pid, &status, 0, &usage) < 0)
            return rs_fail_errno(error, "cannot wait for '%s'", launch->path);
        launch->reaped = true;
        launch->result = (struct rs_launch_result){
            .status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status),
            .signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0,
            .user_time = to_nanoseconds(usage.ru_utime),
            .system_time = to_nanoseconds(usage.ru_stime),
            .elapsed = rs_now() - launch->release_time,
        };
    }
    *result = launch->result;
    return 0;
}
