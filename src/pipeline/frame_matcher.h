/* SPDX-License-Identifier: MIT */
/* Which of a filter's patterns an address matches, the same for every output. One thread at a time. */
#ifndef RS_PIPELINE_FRAME_MATCHER_H
#define RS_PIPELINE_FRAME_MATCHER_H

#include "base/map.h"
#include "pipeline/filter.h"

struct rs_object;
struct rs_symbolizer;

/* Set the first two members and zero the rest. The symbolizer must forget no name while it is in use. */
struct rs_frame_matcher {
    const struct rs_filter *filter;
    struct rs_symbolizer *symbolizer;

    struct rs_map by_address, by_name;
    bool failed; /* memory ran out */
};

/*
 * These give enum rs_frame_match. Inlined functions count whether or not the output shows them. Code with no name is
 * "[libfoo.so]", and with no `object`, "[unknown]".
 */
unsigned rs_match_address(struct rs_frame_matcher *matcher, struct rs_object *object, uint32_t epoch, uint64_t offset);
/* `name` outlives the matcher. */
unsigned rs_match_name(struct rs_frame_matcher *matcher, const char *name);
void rs_frame_matcher_free(struct rs_frame_matcher *matcher);

#endif
