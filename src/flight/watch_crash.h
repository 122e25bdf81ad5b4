/* SPDX-License-Identifier: MIT */
/*
 * The crash trigger. The faulting stack comes from the signal_deliver tracepoint, which touches nothing, or failing
 * that from the tracer or the fault log. A death that none of them saw still fires, by its exit status.
 *
 * For the processes that were named, any fatal signal is a crash. For their children, a cgroup or the machine, where
 * SIGTERM and SIGPIPE are routine, only those that dump core are, and a kill for want of memory.
 */
#ifndef RS_FLIGHT_WATCH_CRASH_H
#define RS_FLIGHT_WATCH_CRASH_H

#include "flight/tracer.h"
#include "flight/watcher.h"

struct rs_watcher *rs_crash_watcher_new(const struct rs_trigger *trigger, const struct rs_surroundings *around,
                                        struct rs_event_parser *parser, struct rs_error *error);

/* After `attach`: the kernel itself reports fatal signals, and no tracer is needed. */
bool rs_crash_watcher_sees_signals(const struct rs_watcher *watcher);

/* The triggers that were asked for come first: gives up its hardware breakpoint for good. False if it had none. */
bool rs_crash_watcher_free_breakpoint(struct rs_watcher *watcher);

/* Takes an RS_TRACER_SIGNAL, before the records that follow it in time. 0 or -ENOMEM, as is the next. */
int rs_crash_watcher_take_report(struct rs_watcher *watcher, const struct rs_tracer_report *report);

/* For a launched command, whose status only its parent learns. */
int rs_crash_watcher_take_death(struct rs_watcher *watcher, pid_t pid, int signal_number);

/* Notes who has died, for the `settle` that follows the next catching up. */
int rs_crash_watcher_collect_deaths(struct rs_watcher *watcher);

/* The named processes' events have ended: waits briefly for their statuses, which come a little later. */
void rs_crash_watcher_await_deaths(struct rs_watcher *watcher);
bool rs_crash_watcher_saw_target_crash(const struct rs_watcher *watcher);

#endif
