/* SPDX-License-Identifier: MIT */
/* Gives any kind of sample a plain call chain: its own, or one made from its stack copy or its LBR call stack. */
#ifndef RS_PIPELINE_CHAIN_MAKER_H
#define RS_PIPELINE_CHAIN_MAKER_H

#include "perfdata/header.h"
#include "unwind/unwinder.h"

/* Set `header` and zero the rest. Give each thread its own. */
struct rs_chain_maker {
    const struct rs_header *header;
    struct rs_unwinder *unwinder;
    unsigned lbr_depth; /* 0 until it is needed */
};

/* Borrowed from the maker. NULL when out of memory. */
struct rs_unwinder *rs_chain_maker_unwinder(struct rs_chain_maker *maker);

/* The entries are the sample's own, or else in `arena`. False when out of memory. */
bool rs_chain_make(struct rs_chain_maker *maker, const struct perf_event_attr *attr, const struct rs_space *space,
                   const struct rs_sample *sample, struct rs_arena *arena, struct rs_chain *chain);
void rs_chain_maker_free(struct rs_chain_maker *maker);

#endif
