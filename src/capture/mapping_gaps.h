/* SPDX-License-Identifier: MIT */
/*
 * While mapping records are lost, a process may unload a library and load another in its place. So from the start of
 * such a gap its libraries are covered by a mapping that has no names, until a later record or a description from
 * /proc says what is there. One thread at a time.
 */
#ifndef RS_CAPTURE_MAPPING_GAPS_H
#define RS_CAPTURE_MAPPING_GAPS_H

#include "capture/describe.h"
#include "capture/load.h"
#include "stream/source.h"

/* All zeroes is empty. */
struct rs_mapping_gaps {
    RS_VECTOR(struct rs_mapping_gap) coming; /* oldest first; the stream may be within the first */
    bool is_within;
    /* A mapping that was recorded within the gap, which a lost one may have replaced at once. */
    int32_t last_tid;
    uint64_t last_start;
};

/* Call it before any record later than the gap's start is followed. False when out of memory. */
RS_MUST_CHECK bool rs_mapping_gaps_add(struct rs_mapping_gaps *gaps, struct rs_mapping_gap gap);
/* Sees each item before the machine does, and appends the records that are to go ahead of it. 0 or -ENOMEM. */
int rs_mapping_gaps_follow(struct rs_mapping_gaps *gaps, const struct rs_header *header,
                           const struct rs_machine *machine, const struct rs_item *item, struct rs_buffer *before);
void rs_mapping_gaps_free(struct rs_mapping_gaps *gaps);

#endif
