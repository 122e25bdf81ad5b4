/* SPDX-License-Identifier: MIT */
/*
 * Whether x86-64 code of V8's has a frame at an instruction. It always has one at a call, but prologues, epilogues,
 * bytecode handlers and many builtins run on their caller's. Unlike compiled C, they mostly leave by computed jumps and
 * move their return address about, which is why unwind/infer.h does not serve. Any thread.
 */
#ifndef RS_RUNTIME_V8_LEAF_H
#define RS_RUNTIME_V8_LEAF_H

#include "unwind/code.h"

enum rs_v8_leaf_kind {
    RS_V8_LEAF_UNKNOWN, /* the code cannot be read */
    RS_V8_LEAF_FRAMED,
    RS_V8_LEAF_FRAMELESS,
    RS_V8_LEAF_JUMPS, /* frameless, unless the computed jump that it comes to is a switch */
};

#define RS_V8_NO_SLOT (-1)

/* Without a frame, the return address is in the first of these places that is set, if anywhere. */
struct rs_v8_leaf {
    uint8_t kind;
    uint8_t carrier; /* a DWARF number plus 1 */
    int16_t slot;    /* bytes above the stack pointer */
};

struct rs_v8_leaf rs_v8_examine_leaf(struct rs_code *code, uint64_t offset);

/* The offset after the first call on the straight way from `offset`, or 0. Baseline code has no frame before it. */
uint64_t rs_v8_after_first_call(struct rs_code *code, uint64_t offset);

#endif
