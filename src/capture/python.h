/* SPDX-License-Identifier: MIT */
/* Sets up a session's observer of Python processes. For the session's thread. */
#ifndef RS_CAPTURE_PYTHON_H
#define RS_CAPTURE_PYTHON_H

#include "capture/session.h"
#include "runtime/cpython/observer.h"

/*
 * Once the session's channels are open, and before they sample. *observer stays NULL when no event takes whole stacks.
 * False when out of memory.
 */
bool rs_observe_python(struct rs_session *session, struct rs_cpython_observer **observer);

/* All zeroes to start. */
struct rs_python_search {
    uint64_t last_change, rest_until;
};

/*
 * For a session that holds its records back from the pipeline, which would find these processes otherwise. It looks in
 * /proc whenever `last_change`, the time of the newest mapping or task, has moved.
 */
void rs_search_for_python(struct rs_session *session, struct rs_python_search *search, uint64_t last_change);

/* Appends a sample of each wait that is under way in the processes found since the last call. 0 or -ENOMEM. */
int rs_describe_python_waits(struct rs_session *session, struct rs_buffer *records);

#endif
