/* SPDX-License-Identifier: MIT */
/* The note that says when each recording within a merged one starts and ends: "START END SWITCHES;" each. Any thread.
 */
#ifndef RS_PROFILE_PARTS_H
#define RS_PROFILE_PARTS_H

#include "base/buffer.h"

/* The nanosecond before `start` is for the records that describe what already ran. */
struct rs_part {
    uint64_t start, end;
    bool has_switches;
};

void rs_part_put(struct rs_buffer *note, struct rs_part part);
/* Reads the next part and moves *note on. False, with *part unchanged, at the end, at damage, or if *note is NULL. */
bool rs_part_take(const char **note, struct rs_part *part);

#endif
