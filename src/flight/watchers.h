/* SPDX-License-Identifier: MIT */
/* A flight recorder's triggers, and a watcher for each that needs one. On the recorder's thread. */
#ifndef RS_FLIGHT_WATCHERS_H
#define RS_FLIGHT_WATCHERS_H

#include "flight/recorder.h"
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

#endif
