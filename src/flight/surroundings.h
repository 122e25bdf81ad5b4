/* SPDX-License-Identifier: MIT */
/* What a recorder lends to the parts that watch for its triggers. They all run on its thread. */
#ifndef RS_FLIGHT_SURROUNDINGS_H
#define RS_FLIGHT_SURROUNDINGS_H

#include "base/error.h"
#include "capture/stage.h"
#include "capture/watch.h"
#include "flight/history.h"
#include "flight/trigger.h"

struct rs_surroundings {
    const struct rs_capture_target *target;
    struct rs_session *session;
    struct rs_stage *stage; /* which lends the next five */
    const struct rs_header *header;
    struct rs_objects *objects;
    struct rs_symbolizer *symbolizer;
    struct rs_machine *machine;
    struct rs_unwinder *unwinder;
    struct rs_history *history;
    bool overwrites; /* samples wait in overwrite rings, and not in the history */
    uint64_t started_at;
    uint64_t caught_up_at; /* every record from before this time has been taken */
    rs_fire_fn *fire;
    void *fire_context;
    /* With `fire_context`. Adds a sample that a watcher has made to the recording; 0 or a negative errno. */
    int (*keep)(void *context, const struct rs_moment *moment, const struct rs_sample *sample);
    /* With `fire_context`. Has the crash trigger give its hardware breakpoint up; false when it holds none. */
    bool (*free_breakpoint)(void *context);
    void (*warn)(void *context, const char *message); /* may be NULL */
    void *warn_context;
};

/* Borrows both. */
void rs_surroundings_attach(struct rs_surroundings *around, struct rs_session *session, struct rs_stage *stage);
/* Borrows from the record as it leaves the stage. */
struct rs_moment rs_moment_of(const struct rs_staged *staged);

#define rs_flight_warn(around, ...) rs_warn((around)->warn, (around)->warn_context, __VA_ARGS__)

/* The header's index of one of the plan's triggers. */
static inline uint32_t rs_trigger_event(const struct rs_surroundings *around, size_t planned)
{
    const struct rs_plan *plan = rs_session_plan(around->session);
    return (uint32_t)(plan->events.count - plan->settings.trigger_count + planned);
}

/* After a breakpoint was refused: true when it is worth trying again. */
static inline bool rs_flight_make_room(const struct rs_surroundings *around, const struct rs_error *error)
{
    return error->code == ENOSPC && around->free_breakpoint && around->free_breakpoint(around->fire_context);
}

static inline bool rs_flight_fire(const struct rs_surroundings *around, const struct rs_firing *firing)
{
    return around->fire(around->fire_context, firing);
}

#endif
