/* SPDX-License-Identifier: MIT */
/*
 * One kind of record from one event list: attaches it to a target without missing a thread, and copies records out of
 * its rings in the form that session.h promises. One thread at a time.
 */
#ifndef RS_CAPTURE_CHANNEL_H
#define RS_CAPTURE_CHANNEL_H

#include <ringside/event.h>

#include "base/map.h"
#include "capture/limiter.h"
#include "capture/load.h"
#include "capture/plan.h"

/* The id that stands for all the descriptors of the header's event. The kernel counts its own up from 1. */
static inline uint64_t rs_event_id_in_file(uint32_t event)
{
    return (UINT64_C(1) << 40) + event;
}

/*
 * A thread that starts during an attach may have inherited the events, or some, or none, and nothing tells which. It
 * gets its own, and of two descriptors that report the same thread only the first to do so is heard.
 */
struct rs_duplicates {
    uint64_t last_early_id;       /* 0 when no thread came late */
    struct rs_map recent, former; /* by ring, event and thread: the id that is heard */
};

struct rs_channel_limit {
    struct rs_limiter *limiter; /* NULL when its cost has no bound */
    uint64_t hit_cost;
    uint64_t hits;    /* that have yet to be charged */
    uint64_t full_at; /* the time of the last record before a ring first had no room; or 0 */
    bool stopped;
};

struct rs_channel {
    enum rs_channel_kind kind;
    struct rs_event_list *list;
    uint32_t first_event; /* the header's index of the list's first event; the others follow it */
    struct rs_duplicates duplicates;
    uint64_t lost;        /* records that its forward rings dropped, as far as LOST records have told */
    uint64_t told_early;  /* of those, what was told ahead of the kernel, and comes off its next LOST records */
    uint64_t overflows;   /* times that a ring may have been full; the LOST record comes only with the next record */
    uint64_t newest;      /* the latest time on a record that was drained */
    uint64_t trace_gaps;  /* times that the kernel said an AUX area was full */
    unsigned resumptions; /* how many more drains end with enabling the tracers */
    bool ended;           /* its tasks have all exited */
    bool is_silent;       /* nothing waits on its rings */
    struct rs_channel_limit limit;
};

/* Makes an empty list; the caller adds events to it. */
int rs_channel_init(struct rs_channel *channel, enum rs_channel_kind kind, uint32_t first_event,
                    struct rs_error *error);
/* A channel of all zeroes is fine. */
void rs_channel_free(struct rs_channel *channel);

/* Opens and maps the list. After a failure, rs_event_list_failure tells where. */
int rs_channel_attach(struct rs_channel *channel, const struct rs_capture_target *target, const struct rs_cpus *cpus,
                      const struct rs_map_options *sizes, struct rs_error *error);

/* Moves what waits in a forward ring into the load. `index` is the ring's in the list. Out of memory, it stays. */
void rs_channel_drain_ring(struct rs_channel *channel, struct rs_ring *ring, size_t index, struct rs_load *load);
/* The same for its forward AUX area. */
void rs_channel_drain_trace(struct rs_channel *channel, struct rs_ring *ring, size_t index, struct rs_load *load);
/* After each drain of all its rings. The kernel disables a tracer whose area is full, and never enables it again. */
void rs_channel_resume_tracers(struct rs_channel *channel);
/* Copies one record of a ring to where there is room for it. Gives the copy's size, or 0 when it is left out. */
size_t rs_channel_copy(struct rs_channel *channel, size_t ring_index, const struct perf_event_header *record, void *to);

/* Call it about once a second: it forgets threads that have gone quiet. */
void rs_channel_age(struct rs_channel *channel);

/* The kernel's own count, which holds loss that no record has told yet. 0 before Linux 6.0. */
uint64_t rs_channel_kernel_loss(const struct rs_channel *channel);

#endif
