/* SPDX-License-Identifier: MIT */
/* Opens and closes a session's triggers while it runs, and bounds what they cost. The thread rules are the session's.
 */
#ifndef RS_CAPTURE_WATCH_H
#define RS_CAPTURE_WATCH_H

#include "capture/limiter.h"
#include "capture/session.h"

struct rs_watch;

/* As a watch's `process`: the target with the descendants that it has gained since the start. */
#define RS_WATCH_DESCENDANTS (-1)

/*
 * Opens the plan's trigger number `trigger` on the whole target, enabled, until rs_session_unwatch or the session's
 * end. Each hit wakes the session at once. `attr`, unless NULL, replaces the planned type, config words and breakpoint
 * fields; a probe's config1 need last only for the call. `filter` may be NULL. `process`, unless 0, narrows the watch
 * to that process and its new threads and children. Breakpoints go at exec where the kernel can do that (Linux 5.13).
 * With `watermark` set in `attr`, hits wake nobody until they fill a quarter of a ring, and wait for the next drain.
 */
struct rs_watch *rs_session_watch(struct rs_session *session, size_t trigger, const struct perf_event_attr *attr,
                                  const char *filter, pid_t process, struct rs_error *error);
/* Hits that are already in its rings are kept. NULL is fine. */
void rs_session_unwatch(struct rs_session *session, struct rs_watch *watch);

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
