/* SPDX-License-Identifier: MIT */
/* An unwinder's caches and scratch space. Private to unwind/. */
#ifndef RS_UNWIND_STATE_H
#define RS_UNWIND_STATE_H

#include "unwind/walk.h"

#define MAX_KERNEL_ENTRIES 1024

struct rs_unwinder {
    const struct rs_arch *arch; /* NULL for any that we cannot unwind */
    uint64_t entries[MAX_KERNEL_ENTRIES + 2 + RS_MAX_USER_FRAMES + RS_STACK_END_COUNT];
    uint64_t stack_pointers[1 + RS_MAX_USER_FRAMES];
    struct rs_native_frame frames[2 + RS_MAX_USER_FRAMES];
    struct rs_rule_cache *cache;
    struct rs_call_graph_cache calls;
};

#endif
