/* SPDX-License-Identifier: MIT */
#include "base/thread.h"

#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"

void rs_thread_become_prompt(bool may_raise_priority)
{
    struct {
        uint32_t size, policy;
        uint64_t flags;
        int32_t nice;
        uint32_t priority;
        uint64_t runtime, deadline, period;
    } attributes = {.size = sizeof attributes, .policy = SCHED_OTHER, .runtime = 500 * RS_MICROSECOND};
    if (sched_getscheduler(0) != SCHED_OTHER)
        return;
    if (may_raise_priority)
        setpriority(PRIO_PROCESS, 0, -20);
    attributes.nice = getpriority(PRIO_PROCESS, 0);
    syscall(SYS_sched_setattr, 0, &attributes, 0);
}
