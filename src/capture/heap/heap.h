/* SPDX-License-Identifier: MIT */
/* Listens to the heap sampler (sampler/protocol.h) in the target's processes. One thread at a time. */
#ifndef RS_CAPTURE_HEAP_HEAP_H
#define RS_CAPTURE_HEAP_HEAP_H

#include "capture/session.h"

struct rs_heap_capture;

/*
 * Checks that the target can be sampled, and adds providers to `session`, whose session it must outlive. `sampler` is
 * the library's path, for advice.
 */
struct rs_heap_capture *rs_heap_capture_new(struct rs_session_settings *session, const char *sampler,
                                            struct rs_error *error);
/* NULL is fine. */
void rs_heap_capture_free(struct rs_heap_capture *capture);

/* checks.c: fails, saying why, if the sampler is sure not to be heard. */
int rs_heap_check(const struct rs_session_settings *session, const char *sampler, struct rs_error *error);

#endif
