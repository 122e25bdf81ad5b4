/* SPDX-License-Identifier: MIT */
/* --calls in a plain recording: the flight recorder's watchers, beside a file's recorder and on its thread. */
#ifndef RS_FLIGHT_TIMED_CALLS_H
#define RS_FLIGHT_TIMED_CALLS_H

#include "capture/recorder.h"
#include "flight/trigger.h"

struct rs_timed_calls;

/* Copies the triggers, which are RS_TRIGGER_CALLS, and adds their events to the settings. */
struct rs_timed_calls *rs_timed_calls_new(const struct rs_trigger *triggers, size_t count,
                                          struct rs_session_settings *settings, struct rs_error *error);
/* Before the recorder and the session go. NULL is fine. */
void rs_timed_calls_free(struct rs_timed_calls *calls);

/* Before the session starts, while a command is still held. Borrows both. */
int rs_timed_calls_attach(struct rs_timed_calls *calls, struct rs_session *session, struct rs_recorder *recorder,
                          struct rs_error *error);
/* After each of the recorder's steps. Fails if a function cannot be found. Shortens *wait, in milliseconds. */
int rs_timed_calls_step(struct rs_timed_calls *calls, int *wait, struct rs_error *error);
/* Borrowed, to be polled between steps; or -1. */
int rs_timed_calls_descriptor(const struct rs_timed_calls *calls);
/* For the header of a file that is being finished: says which functions were not timed throughout it. */
int rs_timed_calls_annotate(struct rs_timed_calls *calls, struct rs_header *header, struct rs_error *error);

#endif
