/* SPDX-License-Identifier: MIT */
/*
 * The thread that empties the rings. It only copies, into a load that the consumer takes whole, so neither
 * analysis nor the disk can hold it up. One other thread makes all the calls here.
 */
#ifndef RS_CAPTURE_DRAIN_H
#define RS_CAPTURE_DRAIN_H

#include "capture/channel.h"

struct rs_drain;

struct rs_drain_settings {
    size_t backlog;      /* past this many waiting bytes, only mappings and names are drained */
    uint64_t idle_time;  /* between drains when no ring asks for one */
    bool keeps_priority; /* as it must in a process that is not ours */
};

struct rs_drain *rs_drain_new(const struct rs_drain_settings *settings, struct rs_error *error);
/* Ends the thread, and frees the channels. */
void rs_drain_free(struct rs_drain *drain);

/* Takes the channel over, even on failure. Removing one drains it first, and frees it. */
int rs_drain_add(struct rs_drain *drain, struct rs_channel *channel, struct rs_error *error);
void rs_drain_remove(struct rs_drain *drain, struct rs_channel *channel);
/* NULL past the last. */
struct rs_channel *rs_drain_channel(const struct rs_drain *drain, size_t index);

int rs_drain_start(struct rs_drain *drain, struct rs_error *error);
void rs_drain_stop(struct rs_drain *drain);

/* Hold this lock to use a channel that was added. The calls above and below take it themselves. */
void rs_drain_lock(struct rs_drain *drain);
void rs_drain_unlock(struct rs_drain *drain);

/* For a while, records go on within 60 ms; or `fully`, within 20, whose wakings cost some 3% of a CPU. */
void rs_drain_hurry(struct rs_drain *drain, bool fully);

/* Drains on the calling thread, whatever the backlog, and marks all of it as ready. The next take gives it. */
void rs_drain_now(struct rs_drain *drain);

/* Gives all that was drained since the last call, for the caller to free, and takes over `spares` to fill later. */
struct rs_load rs_drain_take(struct rs_drain *drain, struct rs_chunk *spares);
/* Readable when there is something to take, or the status has changed. rs_drain_take clears it. */
int rs_drain_descriptor(const struct rs_drain *drain);

struct rs_drain_status {
    uint64_t newest; /* the latest time on any record */
    uint64_t lost[RS_CHANNEL_TRIGGER + 1];
    uint64_t tracking_overflows;
    bool target_ended;
};

/* As of the last drain. It does not wait for one that is under way. */
struct rs_drain_status rs_drain_status(struct rs_drain *drain);

#endif
