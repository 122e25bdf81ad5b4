/* SPDX-License-Identifier: MIT */
#ifndef RS_BASE_THREAD_H
#define RS_BASE_THREAD_H

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>

/* pthread_create for a library: the new thread takes none of the program's signals. 0 or -errno. */
int rs_thread_start(pthread_t *thread, void *(*run)(void *argument), void *argument);

/*
 * Asks that the calling thread run soon after each wake-up. A short slice (Linux 6.12) takes no more of the CPU than
 * before; a higher priority does, and so is only for a process that is our own.
 */
void rs_thread_become_prompt(bool may_raise_priority);

#endif
