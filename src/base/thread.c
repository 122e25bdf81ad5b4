/* SPDX-License-Identifier: MIT */
#include "base/thread.h"

#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/util.h"

/* musl gives a thread 128 KiB, and the demangler alone may want more. */
#define SMALLEST_STACK (2 * RS_MIB)

int rs_thread_start(pthread_t *thread, void *(*run)(void *argument), void *argument)
{
    sigset_t blocked, previous;
    sigfillset(&blocked);
    /* A fault cannot be put off, and blocking its signal would only bypass the program's handler. */
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    pthread_attr_t attributes;
    size_t stack_size = 0;
    pthread_attr_init(&attributes);
    pthread_attr_getstacksize(&attributes, &stack_size);
    pthread_attr_setstacksize(&attributes, RS_MAX(stack_size, SMALLEST_STACK));
    pthread_sigmask(SIG_SETMASK, &blocked, &previous);
    int result = pthread_create(thread, &attributes, run, argument);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    pthread_attr_destroy(&attributes);
    return -result;
}

void rs_thread_become_prompt(bool may_raise_priority)
{
    struct {
        uint32_t size, policy;
        uint64_t flags;
        int32_t nice;
        uint32_t priority;
        uint64_t runtime, deadline, period;
    } attributes = {.size = sizeof attributes, .policy = SCHED_OTHER, .runtime = 500 * RS_MICROSECOND};
    /* musl has no working sched_getscheduler. */
    if (syscall(SYS_sched_getscheduler, 0) != SCHED_OTHER)
        return;
    if (may_raise_priority)
        setpriority(PRIO_PROCESS, 0, -20);
    attributes.nice = getpriority(PRIO_PROCESS, 0);
    syscall(SYS_sched_setattr, 0, &attributes, 0);
}
