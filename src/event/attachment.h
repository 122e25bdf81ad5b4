/* SPDX-License-Identifier: MIT */
/*
 * A list's events while they are open: over its target, over threads that join later, and on CPUs that come back
 * online. Thread rules are ringside/event.h's, and each function does what its namesake there says.
 */
#ifndef RS_EVENT_ATTACHMENT_H
#define RS_EVENT_ATTACHMENT_H

#include "event/ring_table.h"

struct rs_attachment;

/* NOLINTBEGIN(bugprone-macro-parentheses): `event` is being declared */
/* Over the `events` vector of a list or an attachment. */
#define RS_FOR_EACH_EVENT(event, owner)                                                                                \
    for (struct rs_event *event = (owner)->events.count ? (owner)->events.items[0] : NULL; event;                      \
         event = event->index + 1 < (owner)->events.count ? (owner)->events.items[event->index + 1] : NULL)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Stores an attachment for the caller to close. It borrows `events`, and `failure` to say where any call failed. */
int rs_attachment_open(struct rs_attachment **made, struct rs_event *const *events, size_t count,
                       const struct rs_target *target, struct rs_failure *failure, struct rs_error *error);
/* Unmaps, closes the events and frees it. NULL is fine. */
void rs_attachment_close(struct rs_attachment *attachment);

int rs_attachment_add_thread(struct rs_attachment *attachment, pid_t tid, struct rs_error *error);
int rs_attachment_refresh_cpus(struct rs_attachment *attachment, struct rs_error *error);

int rs_attachment_map(struct rs_attachment *attachment, const struct rs_map_options *options, struct rs_error *error);
void rs_attachment_unmap(struct rs_attachment *attachment);
/* Borrowed. NULL unless it is mapped. */
struct rs_ring_table *rs_attachment_rings(const struct rs_attachment *attachment);

struct rs_event *rs_attachment_find(const struct rs_attachment *attachment, uint64_t id);
struct rs_event *rs_attachment_owner(const struct rs_attachment *attachment, const struct perf_event_header *record);

#endif
