/* SPDX-License-Identifier: MIT */
/*
 * The arguments of a USDT marker, in a tracepoint's fields: argN is the number, and argN_text what it points at, if it
 * may be a pointer. Any thread.
 */
#ifndef RS_PERFDATA_MARKER_FIELDS_H
#define RS_PERFDATA_MARKER_FIELDS_H

#include "base/buffer.h"
#include "perfdata/tracing.h"

/* In tracefs our markers' groups are this, numbers, and "sdt_PROVIDER". A recording has only the last part. */
#define RS_MARKER_GROUP_PREFIX "ringside_"
#define RS_MARKER_TEXT_SUFFIX "_text"

/* Whether it is a marker's, and has argN_text fields. `format` may be NULL. */
bool rs_marker_has_text(const struct rs_tracing_format *format);
/* For a field of such a format: it is an argN_text, and what it holds is no text. */
bool rs_marker_field_is_noise(const struct rs_header *header, const struct rs_tracing_field *field,
                              const struct rs_sample *sample);

/* Adds `arg1=5 arg2=0x55d0c8 arg2_text="abc"`, or when `brief`, `arg1=5 arg2="abc"`. The text is not escaped. */
void rs_marker_put_arguments(struct rs_buffer *out, const struct rs_header *header,
                             const struct rs_tracing_format *format, const struct rs_sample *sample, bool brief);

#endif
