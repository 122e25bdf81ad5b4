/* SPDX-License-Identifier: MIT */
/* What is known of one address in a compiled method or a stub. It is worked out once. One thread at a time. */
#ifndef RS_RUNTIME_HOTSPOT_SITES_H
#define RS_RUNTIME_HOTSPOT_SITES_H

#include "runtime/hotspot/methods.h"
#include "runtime/hotspot/x86_64.h"

struct rs_jvm_site {
    struct rs_jvm_extent extent; /* of size 0 where the code does not show it */
    bool is_call;                /* a call returns here */
    bool is_recorded;            /* by the compiler, so it may be a call of Java code, and the frame is just whole */
    uint32_t count;
    uint32_t numbers[]; /* of its frames, innermost first */
};

/* `pc` is a return address unless `exact`. NULL if it fails a check. It lasts as long as the blob. */
const struct rs_jvm_site *rs_jvm_site_at(struct rs_jvm_vm *vm, struct rs_jvm_methods *methods, struct rs_jvm_blob *blob,
                                         uint64_t pc, bool exact);

#endif
