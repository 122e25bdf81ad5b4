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

static inline size_t rs_kernel_chain_limit(const struct perf_event_attr *attr)
{
    return attr->sample_max_stack ? attr->sample_max_stack : PERF_MAX_STACK_DEPTH;
}

/* The user part never came. The cookie that stood for it may still follow its marker. */
static inline bool rs_chain_is_deferred(const uint64_t *entries, size_t count)
{
    return count && (entries[count - 1] == PERF_CONTEXT_USER_DEFERRED ||
                     (count > 1 && entries[count - 2] == PERF_CONTEXT_USER_DEFERRED));
}

/* For a sample with no stack copy: true if rs_chain_make would surely give its own chain as it is. */
static inline bool rs_chain_is_plain(const struct perf_event_attr *attr, const uint64_t *entries, size_t count)
{
    return !attr->branch_sample_type && count < rs_kernel_chain_limit(attr) && !rs_chain_is_deferred(entries, count);
}

/* The entries are the sample's own, or else in `arena`. False when out of memory. */
bool rs_chain_make(struct rs_chain_maker *maker, const struct perf_event_attr *attr, const struct rs_space *space,
                   const struct rs_sample *sample, struct rs_arena *arena, struct rs_chain *chain);
void rs_chain_maker_free(struct rs_chain_maker *maker);

#endif
