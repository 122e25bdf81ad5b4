/* SPDX-License-Identifier: MIT */
/* What a table of the hottest functions would not tell, in a sentence each. Nothing is escaped. Any thread. */
#ifndef RS_OUTPUT_TEXT_GIST_H
#define RS_OUTPUT_TEXT_GIST_H

#include "base/buffer.h"
#include "profile/profile.h"

/* Each adds nothing when it has nothing to say. `whole` is the period that is 100%. */
typedef void rs_gist_fn(struct rs_buffer *out, const struct rs_profile *profile, uint32_t event, uint64_t whole);

/* "By thread: java 53%, C2 CompilerThre 29%" */
rs_gist_fn rs_put_thread_gist;
/* "88% is in the kernel and 5% in libraries, mostly called from churn_buffer (90%)" */
rs_gist_fn rs_put_caller_gist;

#endif
