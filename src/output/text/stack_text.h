/* SPDX-License-Identifier: MIT */
/* One of a profile's stacks, which may be RS_NONE. Any thread, each with its own buffer. */
#ifndef RS_OUTPUT_TEXT_STACK_TEXT_H
#define RS_OUTPUT_TEXT_STACK_TEXT_H

#include "output/common/json.h"
#include "output/text/style.h"
#include "profile/profile.h"

/* An array of names, outermost first. */
void rs_stack_json(struct rs_json *json, const char *key, const struct rs_profile *profile, uint32_t stack);

/*
 * Ends a line that is at column `indent` with "callee < caller < ...", on as many lines as the style needs. The
 * kernel's frames are left out, unless there are no others.
 */
void rs_put_stack_line(struct rs_buffer *out, const struct rs_text_style *style, const struct rs_profile *profile,
                       uint32_t stack, size_t indent);

#endif
