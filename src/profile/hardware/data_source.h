/* SPDX-License-Identifier: MIT */
/* What a sample's data_src says about a memory access. Any thread. */
#ifndef RS_PROFILE_HARDWARE_DATA_SOURCE_H
#define RS_PROFILE_HARDWARE_DATA_SOURCE_H

#include "base/buffer.h"

enum rs_access_fact {
    RS_ACCESS_OPERATION,
    RS_ACCESS_LEVEL,
    RS_ACCESS_SNOOP,
    RS_ACCESS_TLB,
    RS_ACCESS_LOCK,
    RS_ACCESS_BLOCKING,
    RS_ACCESS_FACT_COUNT
};

/* In perf's words: "LOAD", "L1 hit", "HitM", "L1 or L2 hit", "No", "N/A". */
void rs_put_access_fact(struct rs_buffer *out, uint64_t source, enum rs_access_fact fact);

/* How a load got its line from another core's cache. */
enum rs_transfer {
    RS_TRANSFER_LOCAL_HITM, /* the other core had modified it */
    RS_TRANSFER_REMOTE_HITM,
    RS_TRANSFER_LOCAL_PEER, /* the CPU does not say in what state it was */
    RS_TRANSFER_REMOTE_PEER,
    RS_TRANSFER_NONE,
};

enum rs_transfer rs_transfer_of(uint64_t source);

#endif
