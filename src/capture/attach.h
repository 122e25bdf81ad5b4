/* SPDX-License-Identifier: MIT */
/* Turns a plan into open channels, falling back as the plan allows. */
#ifndef RS_CAPTURE_ATTACH_H
#define RS_CAPTURE_ATTACH_H

#include "capture/drain.h"
#include "capture/event_channel.h"
#include "capture/session.h"

/* Borrowed from the drain. */
struct rs_attached {
    struct rs_event_channel *tracking, *samples;
    struct rs_event_channel *switches;                   /* or NULL */
    struct rs_event_channel *provided[RS_MAX_PROVIDERS]; /* NULL for a provider without events */
};

/* Gives the channels to the drain. After a failure, `attached` is of no use. */
int rs_attach(const struct rs_session_settings *settings, struct rs_plan *plan, const struct rs_cpus *cpus,
              struct rs_drain *drain, struct rs_attached *attached, struct rs_error *error);

#endif
