/* SPDX-License-Identifier: MIT */
/* Any thread, each with its own buffers. */
#ifndef RS_OUTPUT_EXPORT_GZIP_H
#define RS_OUTPUT_EXPORT_GZIP_H

#include "base/buffer.h"

/* Adds `plain` to `out` as one gzip member. False when out of memory, now or while `plain` was built. */
RS_MUST_CHECK bool rs_gzip(struct rs_buffer *out, const struct rs_buffer *plain);

#endif
