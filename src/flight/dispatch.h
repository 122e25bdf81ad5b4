/* SPDX-License-Identifier: MIT */
/* From a due trigger to a snapshot in the directory, and the answers to clients. On the recorder's thread. */
#ifndef RS_FLIGHT_DISPATCH_H
#define RS_FLIGHT_DISPATCH_H

#include <poll.h>
#include <pthread.h>

#include "flight/intake.h"

#define RS_DISPATCHER_WAITS 2

struct rs_dispatcher;

/* Takes the directory, and borrows its arguments. It holds `fork_lock` where a child must not be forked. */
struct rs_dispatcher *rs_dispatcher_new(const struct rs_flight_settings *settings, struct rs_surroundings *around,
                                        const struct rs_watchers *watchers, struct rs_intake *intake,
                                        struct rs_schedule *schedule, pthread_mutex_t *fork_lock,
                                        struct rs_error *error);
/* NULL is fine. No snapshot is being written. */
void rs_dispatcher_free(struct rs_dispatcher *self);
/* In the child of a fork. */
void rs_dispatcher_leave_to_parent(struct rs_dispatcher *self);

/* What to poll; and afterwards, the answers to clients and the end of a snapshot that is written. */
void rs_dispatcher_waits(const struct rs_dispatcher *self, struct pollfd waits[RS_DISPATCHER_WAITS]);
void rs_dispatcher_serve(struct rs_dispatcher *self, const struct pollfd waits[RS_DISPATCHER_WAITS]);
/* Whoever asks from now on is told that there is no recorder. */
void rs_dispatcher_stop_serving(struct rs_dispatcher *self);

/* Starts the pending snapshot if it is due and none is being written. Fails only if recording itself does. */
int rs_dispatcher_begin_snapshot(struct rs_dispatcher *self, bool hurry, struct rs_error *error);
/* Waits for the one that is being written, if any, and tells of it. */
void rs_dispatcher_end_snapshot(struct rs_dispatcher *self);
bool rs_dispatcher_is_writing(const struct rs_dispatcher *self);
/* Once, and at a quiet moment, reads the symbols that would otherwise delay the first snapshot. */
void rs_dispatcher_warm_up(struct rs_dispatcher *self);
/* Where snapshots are continuous, fires one early rather than let the cap on memory drop samples. */
void rs_dispatcher_relieve(struct rs_dispatcher *self);
/* Warns of the triggers that a burst kept out of every snapshot, once it is over or with `hurry`. */
void rs_dispatcher_tell_missed(struct rs_dispatcher *self, bool hurry);

/* Why the last snapshot that failed did; its code is 0 when none has. */
const struct rs_error *rs_dispatcher_failure(const struct rs_dispatcher *self);
const char *rs_dispatcher_directory(const struct rs_dispatcher *self);

#endif
