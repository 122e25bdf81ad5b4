/* SPDX-License-Identifier: MIT */
/* What the tracer's helper does to one stopped thread. Nothing here allocates or takes a lock. */
#ifndef RS_FLIGHT_TRACEE_H
#define RS_FLIGHT_TRACEE_H

#include "flight/tracer.h"

struct rs_tracee_status {
    pid_t pid, tracer;
    uint64_t ignored, caught; /* bit N - 1 is signal N */
};

bool rs_tracee_status(pid_t tid, struct rs_tracee_status *status);

/* Sets the report's registers and stack. */
void rs_tracee_capture(pid_t tid, struct rs_tracer_report *report);

/*
 * The kernel drops a signal that would be ignored, unless the thread is traced; then it interrupts calls such as
 * epoll_wait. This has the call made again, on x86-64.
 */
void rs_tracee_undo_interruption(pid_t tid);

/* Straight after an exec. */
bool rs_tracee_has_linker(pid_t pid);

/* LeakSanitizer attaches to its own threads at exit, and fails the program if it cannot. `scratch` is overwritten. */
bool rs_tracee_checks_leaks(pid_t pid, void *scratch, size_t size);

#endif
