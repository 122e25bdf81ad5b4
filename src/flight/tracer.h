/* SPDX-License-Identifier: MIT */
/*
 * A helper process that is attached to the target with ptrace, for two jobs that perf events cannot do for an ordinary
 * user: taking the stack of a thread as a fatal signal reaches it, and holding a command while breakpoints are set.
 *
 * It is a process so that the program never waits for a recorder that is busy or stopped, and so that nobody's wait()
 * sees its stops. When the recorder ends, in any way, the helper exits and the kernel lets the program go.
 *
 * One thread at a time.
 */
#ifndef RS_FLIGHT_TRACER_H
#define RS_FLIGHT_TRACER_H

#include <sys/types.h>

#include "base/error.h"

struct rs_tracer_settings {
    const pid_t *processes;
    size_t process_count;
    bool reports_signals;
    bool before_exec; /* the one process is a command that has yet to call it */
    bool holds_start; /* of that command */
};

/* One packet from the helper, cut after the bytes of `stack` that are set. */
struct rs_tracer_report {
    enum {
        RS_TRACER_READY,   /* `number` is 0, or the errno of a process that it could not attach to */
        RS_TRACER_HELD,    /* the command has mapped code, and waits for rs_tracer_resume */
        RS_TRACER_STARTED, /* it has loaded its libraries, and will not be held again */
        RS_TRACER_SIGNAL,  /* signal `number` is about to kill the process */
        RS_TRACER_LEFT,    /* it has let go of a program that checks itself for leaks, which a tracer would break */
    } kind;
    int number;
    pid_t pid, tid;
    uint64_t time;
    bool has_registers;
    uint32_t stack_size;
    uint64_t registers[33]; /* as a sample with rs_unwind_register_mask() has them */
    uint8_t stack[128 * RS_KIB];
};

/* All zeroes is a tracer that is not running. */
struct rs_tracer {
    pid_t helper;
    int socket;
    struct rs_tracer_report *report;
};

/* Returns once the helper is attached. On failure the tracer is not running. */
int rs_tracer_start(struct rs_tracer *tracer, const struct rs_tracer_settings *settings, struct rs_error *error);
void rs_tracer_stop(struct rs_tracer *tracer);

/* The next report, valid until the next call, or NULL. It stops the tracer once the helper has nothing left to do. */
const struct rs_tracer_report *rs_tracer_next(struct rs_tracer *tracer);
void rs_tracer_resume(struct rs_tracer *tracer, bool hold_again);

/* The helper's life. It makes only such calls as are safe after a fork in a threaded program. */
__attribute__((noreturn)) void rs_tracer_run(int socket, const struct rs_tracer_settings *settings,
                                             struct rs_tracer_report *report);

#endif
