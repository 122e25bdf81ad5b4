/* SPDX-License-Identifier: MIT */
/* What a signal does to a process that has no handler for it. */
#ifndef RS_FLIGHT_SIGNALS_H
#define RS_FLIGHT_SIGNALS_H

#include <signal.h>
#include <stdbool.h>

static inline bool rs_signal_dumps_core(int number)
{
    return number == SIGQUIT || number == SIGILL || number == SIGTRAP || number == SIGABRT || number == SIGBUS ||
           number == SIGFPE || number == SIGSEGV || number == SIGXCPU || number == SIGXFSZ || number == SIGSYS;
}

static inline bool rs_signal_stops(int number)
{
    return number == SIGSTOP || number == SIGTSTP || number == SIGTTIN || number == SIGTTOU;
}

static inline bool rs_signal_does_nothing(int number)
{
    return number == SIGCHLD || number == SIGURG || number == SIGWINCH;
}

static inline bool rs_signal_kills(int number)
{
    return number != SIGCONT && !rs_signal_stops(number) && !rs_signal_does_nothing(number);
}

#endif
