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

/* Appends a sample of each wait that is under way in the processes found since the last call. 0 or -ENOMEM. */
int rs_describe_python_waits(struct rs_session *session, struct rs_buffer *records);

#endif
