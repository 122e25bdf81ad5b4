/* SPDX-License-Identifier: MIT */
#ifndef RS_BASE_THREAD_H
#define RS_BASE_THREAD_H

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>

/* pthread_create for a library: the new thread takes none of the program's signals. 0 or -errno. */
static inline int rs_thread_start(pthread_t *thread, void *(*run)(void *argument), void *argument)
{
    sigset_t blocked, previous;
    sigfillset(&blocked);
    /* A fault cannot be put off, and blocking its signal would only bypass the program's handler. */
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    pthread_sigmask(SIG_SETMASK, &blocked, &previous);
    int result = pthread_create(thread, NULL, run, argument);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    return -result;
}

/*
 * Asks that the calling thread run soon after each wake-up. A short slice (Linux 6.12) takes no more of the CPU than
 * before; a higher priority does, and so is only for a process that is our own.
 */
void rs_thread_become_prompt(bool may_raise_priority);

#endif
