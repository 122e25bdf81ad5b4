/* SPDX-License-Identifier: MIT */
/* The recorder's members, for the files that make it up. Once it runs, they belong to its thread. */
#ifndef RS_FLIGHT_STATE_H
#define RS_FLIGHT_STATE_H

#include <sys/stat.h>

#include "base/fork.h"
#include "flight/recorder.h"
#include "flight/server.h"
#include "flight/tracer.h"
#include "flight/watcher.h"

/* What other threads write to the recorder's pipe. It is small enough to go in whole. */
struct rs_flight_order {
    bool finishes;
    struct rs_flight_ending ending;
    uint64_t time;
    char reason[RS_TRIGGER_TEXT_SIZE];
};

struct rs_flight {
    struct rs_flight_settings settings;
    struct rs_trigger triggers[RS_MAX_TRIGGERS];
    struct rs_watcher *watchers[RS_MAX_TRIGGERS];
    size_t watcher_count;
    struct rs_watcher *crash; /* one of them, or NULL */
    const struct rs_trigger *on_exit;
    struct rs_plan_trigger planned[RS_MAX_TRIGGERS];
    size_t hidden_events; /* the last of the planned ones, which snapshots leave out */

    struct rs_surroundings around;
    struct rs_folder folder;
    struct rs_server *server;
    struct rs_tracer tracer;
    struct rs_history history;
    struct rs_schedule schedule;
    struct rs_snapshot_job *job; /* the snapshot that is being written, or NULL */

    int orders[2], job_done, ended; /* a pipe and two eventfds */
    struct rs_fork_guard fork_guard;
    pthread_mutex_t fork_lock; /* held where a child must not be forked */
    struct stat orders_file;   /* by which a child knows that it has not closed the pipe */
    pthread_t thread;
    bool has_thread, overwrites, verified, target_ended;
    uint64_t started_at, last_taken;
    uint64_t samples_taken;
    bool has_looked_up_names;
    uint64_t last_forgetting;            /* of JIT names */
    uint64_t last_sweep, last_unmapping; /* the last time that a process mapped code or ended */
    struct rs_flight_status totals;
    struct rs_error failure, snapshot_failure; /* their codes are 0 when there was none */

    struct rs_flight_owner *owner; /* the public API's session and target, or NULL */
};

/* intake.c: records, from the session to the watchers and the history. */

/* Takes what is ready, for a few milliseconds at most. 1 when there is more, 0 when not. */
int rs_flight_take_some(struct rs_flight *flight, struct rs_error *error);
/* Takes all that has happened so far. */
int rs_flight_catch_up(struct rs_flight *flight, struct rs_error *error);
int rs_flight_settle_watchers(struct rs_flight *flight, struct rs_error *error);
int rs_flight_verify_watchers(struct rs_flight *flight, struct rs_error *error);
/* Lets go of the history, and of the files and names, that no snapshot can want any more. */
int rs_flight_tidy(struct rs_flight *flight, struct rs_error *error);

/* dispatch.c: from a due order to a file, and the answers to clients. */

/* Starts the pending snapshot if it is due and none is being written. Fails only if recording itself does. */
int rs_flight_begin_snapshot(struct rs_flight *flight, bool hurry, struct rs_error *error);
/* Once, and at a quiet moment, reads the symbols that would otherwise delay the first snapshot. */
void rs_flight_warm_up(struct rs_flight *flight);
/* Waits for the one that is being written, if any, and tells of it. */
void rs_flight_end_snapshot(struct rs_flight *flight);
/* Warns of the triggers that a burst kept out of every snapshot, once it is over or with `hurry`. */
void rs_flight_tell_missed(struct rs_flight *flight, bool hurry);
struct rs_server_handlers rs_flight_server_handlers(struct rs_flight *flight);

/* loop.c: the recorder's thread; the argument is the recorder. */
void *rs_flight_loop(void *argument);

#endif
