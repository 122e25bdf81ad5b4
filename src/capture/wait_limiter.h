/* SPDX-License-Identifier: MIT */
/*
 * Watches what off-CPU recording costs the busiest CPU, and bounds the dearest part: the stack at each switch. Past its
 * budget that event is on only now and then. A wait that began without a stack and goes on gets one from /proc, so the
 * limiter is a channel. Switches are all recorded regardless, so every wait keeps its length. So are wakings, but for
 * those in a softirq when the budget is below the usual.
 *
 * These calls are for the session's thread.
 */
#ifndef RS_CAPTURE_WAIT_LIMITER_H
#define RS_CAPTURE_WAIT_LIMITER_H

#include "capture/session.h"

struct rs_event_channel;
struct rs_wait_limiter;

/* The session has its header and channels. Its drain owns the result. */
struct rs_wait_limiter *rs_wait_limiter_new(struct rs_session *session, struct rs_event_channel *switches,
                                            struct rs_error *error);

/* Under the drain's lock, when the user has started or stopped the event of this name. */
void rs_wait_limiter_obey(struct rs_wait_limiter *limiter, const char *name, bool enabled);

/* Warns once that the cost has been high, and once that stacks were limited. `has_stopped` says that the drain has.
 * NULL is fine. */
void rs_wait_limiter_warn(struct rs_wait_limiter *limiter, bool has_stopped);

#endif
