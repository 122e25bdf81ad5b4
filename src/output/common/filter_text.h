/* SPDX-License-Identifier: MIT */
/* What outputs say about the filter that a profile was made with. Nothing here is escaped. Any thread. */
#ifndef RS_OUTPUT_COMMON_FILTER_TEXT_H
#define RS_OUTPUT_COMMON_FILTER_TEXT_H

#include "base/buffer.h"
#include "profile/profile.h"

/* As flags that a shell takes: "--comms db --focus '^parse'". False, adding nothing, when there was no filter. */
bool rs_put_filter_flags(struct rs_buffer *out, const struct rs_profile *profile);
/* The same, and then ", which keeps 41.2% of cpu-clock". */
bool rs_put_filter_account(struct rs_buffer *out, const struct rs_profile *profile, uint32_t event);

/* When the filter keeps nothing, or has a pattern that no frame matches: says so, with the nearest names. */
bool rs_put_filter_advice(struct rs_buffer *out, const struct rs_profile *profile);

#endif
