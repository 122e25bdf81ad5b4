/* SPDX-License-Identifier: MIT */
#include "cli/record/signals.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "base/clock.h"

static int write_end = -1;

bool cli_signal_asks_to_end(int number)
{
    return number == SIGINT || number == SIGTERM || number == SIGHUP;
}

static void handle(int number, siginfo_t *info, void *context RS_UNUSED)
{
    static uint64_t first_request;
    int saved_errno = errno;
    if (cli_signal_asks_to_end(number) && !first_request) {
        first_request = rs_now();
    } else if (cli_signal_asks_to_end(number) && rs_now() - first_request >= RS_SECOND) {
        signal(number, SIG_DFL);
        raise(number);
    }
    int message[2] = {number, info->si_code == SI_KERNEL};
    RS_UNUSED ssize_t written = write(write_end, message, sizeof message);
    errno = saved_errno;
}

int cli_signals_catch(struct rs_error *error)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGUSR2, SIGCHLD};
    int ends[2];
    if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) < 0)
        return rs_fail_errno(error, "cannot make a pipe");
    write_end = ends[1];

    struct sigaction action = {.sa_sigaction = handle, .sa_flags = SA_SIGINFO | SA_RESTART | SA_NOCLDSTOP}, before;
    sigemptyset(&action.sa_mask);
    for (size_t i = 0; i < RS_COUNT_OF(numbers); i++)
        sigaddset(&action.sa_mask, numbers[i]);
    for (size_t i = 0; i < RS_COUNT_OF(numbers); i++)
        if (numbers[i] != SIGHUP || (sigaction(SIGHUP, NULL, &before) == 0 && before.sa_handler != SIG_IGN))
            sigaction(numbers[i], &action, NULL);
    sigprocmask(SIG_UNBLOCK, &action.sa_mask, NULL);
    return ends[0];
}

bool cli_signals_take(int descriptor, struct cli_signal *signal)
{
    int message[2];
    if (read(descriptor, message, sizeof message) != sizeof message)
        return false;
    *signal = (struct cli_signal){message[0], message[1]};
    return true;
}
