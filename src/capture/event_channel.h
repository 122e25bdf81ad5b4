/* SPDX-License-Identifier: MIT */
/*
 * The channel of an event list: attaches it to a target without missing a thread, and copies records out of its rings.
 * One thread at a time.
 */
#ifndef RS_CAPTURE_EVENT_CHANNEL_H
#define RS_CAPTURE_EVENT_CHANNEL_H

#include <ringside/event.h>

#include "base/map.h"
#include "capture/channel.h"
#include "capture/target.h"

struct rs_cpython_tap;
struct rs_provider;

/*
 * A thread that starts during an attach may have inherited the events, or some, or none, and nothing tells which. It
 * gets its own, and of two descriptors that report the same thread only the first to do so is heard.
 */
struct rs_duplicates {
    uint64_t last_early_id;       /* 0 when no thread came late */
    struct rs_map recent, former; /* by ring, event and thread: the id that is heard */
};

struct rs_event_channel {
    struct rs_channel base;
    struct rs_event_list *list;
    struct rs_provider *provider; /* which may edit its samples; or NULL */
    /* Sees each record that is drained; or NULL. */
    void (*observe)(void *observer, const struct rs_layout *layout, const struct perf_event_header *record);
    void *observer;
    struct rs_cpython_tap *tap; /* owned: gives its samples their Python frames; or NULL */
    struct rs_duplicates duplicates;
    uint64_t trace_gaps;  /* times that the kernel said an AUX area was full */
    unsigned resumptions; /* how many more drains end with enabling the tracers */
    bool keeps_trace;     /* its AUX areas are overwritten, and not drained */
    bool follows_cpus;    /* it reopens events on CPUs that come back */
};

/* Its list is empty; the caller adds events to it. */
struct rs_event_channel *rs_event_channel_new(enum rs_channel_kind kind, uint32_t first_event, struct rs_error *error);
/* NULL is fine. */
void rs_event_channel_free(struct rs_event_channel *channel);
/* NULL for a channel of another sort. */
struct rs_event_channel *rs_event_channel_of(struct rs_channel *channel);

/* Opens and maps the list. After a failure, rs_event_list_failure tells where. */
int rs_event_channel_attach(struct rs_event_channel *channel, const struct rs_capture_target *target,
                            const struct rs_cpus *cpus, const struct rs_map_options *sizes, struct rs_error *error);

/* Copies one record of a ring to RS_RECORD_MAX_SIZE bytes of room. Gives the copy's size, or 0 when it is left out. */
size_t rs_event_channel_copy(struct rs_event_channel *channel, size_t ring_index,
                             const struct perf_event_header *record, void *to);

#endif
