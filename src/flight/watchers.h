/* SPDX-License-Identifier: MIT */
/* A flight recorder's triggers, and a watcher for each that needs one. On the recorder's thread. */
#ifndef RS_FLIGHT_WATCHERS_H
#define RS_FLIGHT_WATCHERS_H

#include "flight/recorder.h"
#include "flight/tracer.h"
#include "flight/watcher.h"

/* Start from all zeroes. It must not move. */
struct rs_watchers {
    struct rs_watcher *items[RS_MAX_TRIGGERS];
    size_t count;
    struct rs_watcher *crash;         /* one of them, or NULL */
    const struct rs_trigger *on_exit; /* or NULL */
    struct rs_trigger triggers[RS_MAX_TRIGGERS];
    struct rs_plan_trigger planned[RS_MAX_TRIGGERS];
    size_t hidden_events; /* the last of the planned ones, which snapshots leave out */
    bool verified;
};

/* Copies the settings' triggers, and borrows `around`. Free them after a failure too. */
int rs_watchers_init(struct rs_watchers *watchers, const struct rs_flight_settings *settings,
                     const struct rs_surroundings *around, struct rs_error *error);
void rs_watchers_free(struct rs_watchers *watchers);

/* Adds their events to a plan's settings, which then point into them. */
void rs_watchers_plan(struct rs_watchers *watchers, struct rs_plan_settings *plan);

/* These call each watcher's operation of that name; `verify` only the first time. */
int rs_watchers_attach(const struct rs_watchers *watchers, struct rs_error *error);
int rs_watchers_verify(struct rs_watchers *watchers, struct rs_error *error);
int rs_watchers_settle(const struct rs_watchers *watchers, struct rs_error *error);
int rs_watchers_take(const struct rs_watchers *watchers, const struct rs_moment *moment,
                     const struct rs_sample *sample);

/* Sweeps the stage's objects, but for theirs. */
void rs_watchers_sweep(const struct rs_watchers *watchers, struct rs_stage *stage);
/* Adds to `text` the triggers that have seen only some hits since then. */
void rs_watchers_name_limited(const struct rs_watchers *watchers, uint64_t since, char *text, size_t size);

/* Starts it if they need it. */
void rs_watchers_start_tracer(const struct rs_watchers *watchers, const struct rs_surroundings *around,
                              enum rs_ptrace_use use, struct rs_tracer *tracer);
/* Answers its reports. `catch_up` has them take every record so far. `error` is not NULL. */
int rs_watchers_hear_tracer(struct rs_watchers *watchers, const struct rs_surroundings *around,
                            struct rs_tracer *tracer, int (*catch_up)(void *context, struct rs_error *error),
                            void *context, struct rs_error *error);

#endif
