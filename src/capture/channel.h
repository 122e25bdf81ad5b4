/* SPDX-License-Identifier: MIT */
/*
 * Where live records come from: a table of operations that the drain calls. event_channel.h has the usual kind, over
 * the rings of an event list. Once the drain has a channel, use it under the drain's lock.
 */
#ifndef RS_CAPTURE_CHANNEL_H
#define RS_CAPTURE_CHANNEL_H

#include "capture/limiter.h"
#include "capture/load.h"

/* The id that stands for all the descriptors of the header's event. The kernel counts its own up from 1. */
static inline uint64_t rs_event_id_in_file(uint32_t event)
{
    return (UINT64_C(1) << 40) + event;
}

/* Each has rings of its own, so a flood of samples costs no mapping, and a lost count holds one kind of record. */
enum rs_channel_kind {
    RS_CHANNEL_TRACKING, /* mappings, names, forks and exits */
    RS_CHANNEL_SWITCHES,
    RS_CHANNEL_SAMPLES,
    RS_CHANNEL_TRIGGER,
};

enum rs_channel_state {
    RS_CHANNEL_OFF,
    RS_CHANNEL_ON,
    RS_CHANNEL_ON_AT_EXEC, /* the command is about to run: start whatever its exec will not */
};

struct rs_channel_limit {
    struct rs_limiter *limiter; /* NULL when its cost has no bound */
    uint64_t hit_cost;
    uint64_t hits;    /* that have yet to be charged */
    uint64_t full_at; /* the time of the last record before a ring first had no room; or 0 */
    bool stopped;
};

struct rs_channel;

/* All but `drain` and `free` may be NULL. */
struct rs_channel_ops {
    /*
     * Moves what waits into the load, in the form that session.h promises, and brings the channel's counts up to date.
     * It must not block. Out of memory, the records stay.
     */
    void (*drain)(struct rs_channel *channel, struct rs_load *load);
    /* True when a drain would find nothing. */
    bool (*is_empty)(const struct rs_channel *channel);
    /* Clears the descriptor. False once nothing more can come. */
    bool (*poll)(struct rs_channel *channel);
    int (*set_state)(struct rs_channel *channel, enum rs_channel_state state, struct rs_error *error);
    /* All that was dropped so far, with the loss that no record has told yet. */
    uint64_t (*count_loss)(const struct rs_channel *channel);
    /* About once a second. */
    void (*keep_up)(struct rs_channel *channel);
    /* In the child of a fork: closes the descriptors, and calls nothing that a signal handler may not. */
    void (*leave_to_parent)(const struct rs_channel *channel);
    void (*free)(struct rs_channel *channel);
};

struct rs_channel {
    const struct rs_channel_ops *ops;
    enum rs_channel_kind kind;
    uint32_t first_event; /* the header's index of its first event; any others follow it */
    int descriptor;       /* readable when a drain is due; with -1 its records wait for the next one */

    uint64_t newest;    /* the latest time on a record that was drained */
    uint64_t lost;      /* records that it dropped, as far as LOST records have told */
    uint64_t overflows; /* times that it may have been full; the LOST record comes only with the next record */

    /* These are the drain's and the session's. */
    uint64_t told_early;     /* loss that was told ahead of the kernel, and comes off its next LOST records */
    uint64_t told_overflows; /* `overflows` at that time */
    bool ended;
    struct rs_channel_limit limit;
};

static inline int rs_channel_set_state(struct rs_channel *channel, enum rs_channel_state state, struct rs_error *error)
{
    return channel->ops->set_state ? channel->ops->set_state(channel, state, error) : 0;
}

/* Dropped records that no LOST record has told of. */
static inline uint64_t rs_channel_untold_loss(const struct rs_channel *channel)
{
    uint64_t counted = channel->ops->count_loss ? channel->ops->count_loss(channel) : 0;
    return counted - RS_MIN(counted, channel->lost);
}

#endif
