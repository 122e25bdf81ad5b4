/* SPDX-License-Identifier: MIT */
/* Bounds on what a session's watches cost. The thread rules are the session's. */
#ifndef RS_CAPTURE_WATCH_H
#define RS_CAPTURE_WATCH_H

#include "capture/limiter.h"
#include "capture/session.h"

/* Charges the watch's hits to the limiter, which must outlive it or be given to rs_session_end_watches. */
void rs_session_limit_watch(struct rs_session *session, struct rs_watch *watch, struct rs_limiter *limiter);
/* Enables again the watches that the limiter has stopped. */
void rs_session_resume_watches(struct rs_session *session, struct rs_limiter *limiter);
/* rs_session_unwatch, for each watch of the limiter. */
void rs_session_end_watches(struct rs_session *session, const struct rs_limiter *limiter);

/*
 * Sets the plan's breakpoint number `trigger` at each of the addresses, in one thread. The kernel itself disables them
 * all when the first of them is hit. Hits wake nobody. rs_session_unwatch ends it.
 */
struct rs_watch *rs_session_watch_once(struct rs_session *session, size_t trigger, const uint64_t *addresses,
                                       size_t count, pid_t tid, struct rs_error *error);

#endif
