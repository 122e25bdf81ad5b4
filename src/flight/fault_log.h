/* SPDX-License-Identifier: MIT */
/*
 * What each of the target's threads did last, for a user who may not see signals: its newest page fault, whether the
 * kernel completed that, and its newest call of raise(). Each comes with registers and a stack copy.
 *
 * They lie in small overwrite rings that all threads of a CPU share, so a thread of the log's own saves a thread's
 * records as soon as it exits. That thread also bounds the cost, by pausing the log while faults come too fast.
 *
 * One other thread makes all the calls here.
 */
#ifndef RS_FLIGHT_FAULT_LOG_H
#define RS_FLIGHT_FAULT_LOG_H

#include <ringside/record.h>

#include "capture/target.h"

struct rs_fault_log;
struct rs_event_list;

struct rs_fault_log_settings {
    const struct rs_capture_target *target; /* a command or tasks */
    size_t ring_size;                       /* for each CPU, at most */
    uint64_t idle_time;                     /* between looks when nothing happens */
    /* A process was just forked. On any thread. */
    void (*on_fork)(void *context, pid_t pid);
    void *context;
};

/* Starts logging, or returns NULL. */
struct rs_fault_log *rs_fault_log_open(const struct rs_fault_log_settings *settings, struct rs_error *error);
/* NULL is fine. Remove the breakpoints first. */
void rs_fault_log_close(struct rs_fault_log *log);

/* Logs each hit of a breakpoint in a process, and in those that it forks, until exec. NULL if it cannot. */
struct rs_event_list *rs_fault_log_add_breakpoint(struct rs_fault_log *log, pid_t pid,
                                                  const struct perf_event_attr *place);
/* NULL is fine. */
void rs_fault_log_remove_breakpoint(struct rs_fault_log *log, struct rs_event_list *breakpoint);

struct rs_last_act {
    enum rs_last_act_kind {
        RS_ACT_FAULT,         /* it was completed, or may have been */
        RS_ACT_REFUSED_FAULT, /* it raised a signal, and the thread was not seen to live on */
        RS_ACT_EARLIER_STACK, /* after a completed fault, shortly before the refused one */
        RS_ACT_CALL,          /* at a breakpoint, and the thread was not seen to live on */
    } kind;
    pid_t pid, tid;
    uint32_t cpu;
    uint64_t time, ended_at;          /* of the act, and of the thread */
    struct perf_event_header *record; /* a sample, from malloc */
};

/* Takes one act of a process that has ended, and the caller frees its record. False when none is left. */
bool rs_fault_log_take(struct rs_fault_log *log, pid_t pid, struct rs_last_act *act);
/* Of those records. Borrowed for the log's life. */
const struct rs_layout *rs_fault_log_layout(const struct rs_fault_log *log);
const struct perf_event_attr *rs_fault_log_attr(const struct rs_fault_log *log);

struct rs_fault_log_status {
    uint64_t paused_until;   /* the end of the last pause, which may lie ahead; or 0 */
    uint64_t paused_time;    /* in all */
    bool dropped_breakpoint; /* one was hit so often that it was turned off */
};

struct rs_fault_log_status rs_fault_log_status(struct rs_fault_log *log);

#endif
