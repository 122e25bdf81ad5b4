/* SPDX-License-Identifier: MIT */
/* The text of entries and frames, not yet escaped. Any thread, each with its own buffer. */
#ifndef RS_OUTPUT_COMMON_LABELS_H
#define RS_OUTPUT_COMMON_LABELS_H

#include "base/text.h"
#include "output/common/breakdown.h"

enum rs_label_flags {
    RS_LABEL_FULL_PATH = 1,    /* of source files */
    RS_LABEL_NANOSECONDS = 2,  /* nine decimals of time */
    RS_LABEL_MARK_INLINED = 4, /* "name (inlined)"; for a row of a tidy profile also "name (partly inlined)" */
};

/* These replace what `scratch` holds, and return its text. */
const char *rs_entry_label(struct rs_buffer *scratch, const struct rs_breakdown *breakdown,
                           const struct rs_entry *entry, enum rs_sort_key key, unsigned flags);
/* `key` is one that describes a frame. */
const char *rs_frame_label(struct rs_buffer *scratch, const struct rs_profile *profile, uint32_t frame,
                           enum rs_sort_key key, unsigned flags);

const char *rs_state_name(enum rs_thread_state state);
/* Seconds with six decimals, or nine. */
void rs_put_timestamp(struct rs_buffer *out, uint64_t time, bool nanoseconds, int seconds_width);

/* What an entry shows for a key whose label is a number. */
int64_t rs_entry_number(const struct rs_breakdown *breakdown, const struct rs_entry *entry, enum rs_sort_key key,
                        const struct rs_label *label);

#endif
