/* SPDX-License-Identifier: MIT */
/*
 * Records the entry and the return of every system call, with no stack. One that sleeps for long gets its stack from
 * /proc, unless waits have theirs anyway. The thread rules are a provider's.
 */
#ifndef RS_CAPTURE_SYSCALLS_H
#define RS_CAPTURE_SYSCALLS_H

#include "capture/late_stacks.h"
#include "capture/provider.h"

struct rs_syscall_provider {
    struct rs_provider provider;
    struct rs_late_stacks late; /* its `session` is NULL when no stacks are read */
    uint32_t recorder;          /* our pid, where the target may include us; or 0 */
};

/* Sets it up, and lists it in the settings. It must outlive the session, and needs no freeing. */
void rs_syscalls_provide(struct rs_syscall_provider *syscalls, struct rs_plan_settings *settings);

#endif
