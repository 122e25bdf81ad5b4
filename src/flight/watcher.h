/* SPDX-License-Identifier: MIT */
/* One interface over the kinds of trigger. A watcher lives on its recorder's thread. */
#ifndef RS_FLIGHT_WATCHER_H
#define RS_FLIGHT_WATCHER_H

#include "capture/watch.h"
#include "flight/surroundings.h"

struct rs_watcher;

/* Any of these may be NULL. Those that give an int give 0 or a negative errno. */
struct rs_watcher_ops {
    /* The session is open, and a command is still held. */
    int (*attach)(struct rs_watcher *watcher, struct rs_error *error);
    /* The target is described, or a command has loaded its libraries. Fails if the trigger can never fire. */
    int (*verify)(struct rs_watcher *watcher, struct rs_error *error);
    /* Each record, in time order and within a pump, before it joins the history. `sample` is NULL for the others. */
    int (*take)(struct rs_watcher *watcher, const struct rs_moment *moment, const struct rs_sample *sample);
    /* After each pump, and so after `descriptor` became readable or `deadline` passed. */
    int (*settle)(struct rs_watcher *watcher, uint64_t now);
    /* Recording is at its end, and all records are taken. */
    int (*finish)(struct rs_watcher *watcher, uint64_t now);
    void (*before_sweep)(struct rs_watcher *watcher);
    void (*after_sweep)(struct rs_watcher *watcher);
    /* Frees what the watcher holds, but not the watcher. */
    void (*release)(struct rs_watcher *watcher);
};

/* The first member of each kind, which is allocated by malloc. */
struct rs_watcher {
    const struct rs_watcher_ops *ops;
    const struct rs_trigger *trigger;
    const struct rs_surroundings *around;

    /* The event that it needs in the plan, unless `planned.attr` is NULL, and its place there. */
    struct rs_plan_trigger planned;
    size_t position;
    bool in_snapshots; /* the event appears in snapshots, with the hit that fired each */

    int descriptor;    /* to be polled, or -1 */
    bool is_ready;     /* in `settle`: it was readable, and all records up to then have been taken */
    uint64_t deadline; /* or RS_NEVER */
    bool awaits_code;  /* it should see each library that a command loads before the command goes on */

    struct rs_limiter limiter; /* for its watches */
    uint64_t limited_until;    /* the last time that it saw only some hits: 0 for never, RS_NEVER for now */
};

/* Zeroed but for the common members. NULL when out of memory. */
void *rs_watcher_new(size_t size, const struct rs_watcher_ops *ops, const struct rs_trigger *trigger,
                     const struct rs_surroundings *around, struct rs_error *error);
void rs_watcher_free(struct rs_watcher *watcher);

/* Fires for a sample of the watcher's own event, and keeps the sample if that starts a snapshot. */
int rs_watcher_fire_for_hit(const struct rs_watcher *watcher, const struct rs_moment *moment);

/* In `settle`: lets the watches that the limiter has stopped go on when it allows, and warns the first time. */
void rs_watcher_pace(struct rs_watcher *watcher, uint64_t now);

static inline bool rs_watcher_owns(const struct rs_watcher *watcher, const struct rs_moment *moment)
{
    return watcher->planned.attr && moment->event == rs_trigger_event(watcher->around, watcher->position);
}

/* The kinds. Of `around` only the target need be set yet. */
struct rs_watcher *rs_function_watcher_new(const struct rs_trigger *trigger, const struct rs_surroundings *around,
                                           uint64_t window, struct rs_error *error);
/* Samples the calls of a marker watcher's trigger while the cost limit has stopped its probes. */
struct rs_watcher *rs_stand_in_watcher_new(struct rs_watcher *probes, uint64_t window, struct rs_error *error);
struct rs_watcher *rs_marker_watcher_new(const struct rs_trigger *trigger, const struct rs_surroundings *around,
                                         struct rs_event_parser *parser, struct rs_error *error);
struct rs_watcher *rs_event_watcher_new(const struct rs_trigger *trigger, const struct rs_surroundings *around,
                                        struct rs_event_parser *parser, struct rs_error *error);
struct rs_watcher *rs_cpu_watcher_new(const struct rs_trigger *trigger, const struct rs_surroundings *around,
                                      struct rs_error *error);
struct rs_watcher *rs_memory_watcher_new(const struct rs_trigger *trigger, const struct rs_surroundings *around,
                                         struct rs_error *error);
struct rs_watcher *rs_interval_watcher_new(const struct rs_trigger *trigger, const struct rs_surroundings *around,
                                           struct rs_error *error);

#endif
