/* SPDX-License-Identifier: MIT */
/* The instructions by which a function leaves, where a breakpoint can see a call end. Any thread. */
#ifndef RS_FLIGHT_EXITS_H
#define RS_FLIGHT_EXITS_H

#include "unwind/arch.h"

/* x86-64 has four breakpoints, and the entry takes one. */
#define RS_MAX_EXITS 3

struct rs_object;

struct rs_exits {
    uint64_t offsets[RS_MAX_EXITS]; /* returns, and then tail calls */
    size_t count;
    bool complete; /* every call that ends normally ends at one of these */
};

struct rs_exits rs_find_exits(const struct rs_arch *arch, struct rs_object *object, uint64_t start, uint64_t size);

#endif
