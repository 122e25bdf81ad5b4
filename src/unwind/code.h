/* SPDX-License-Identifier: MIT */
/* Machine code, read a window at a time, and what an instruction does to the frame. One thread at a time. */
#ifndef RS_UNWIND_CODE_H
#define RS_UNWIND_CODE_H

#include <sys/types.h>

#include "base/util.h"

/* Set the first two members and zero the rest. Positions are file offsets. */
struct rs_code {
    ssize_t (*read)(void *file, uint64_t offset, void *bytes, size_t size);
    void *file;
    uint64_t window_start;
    size_t window_size;
    uint8_t window[1024];
};

#define RS_CODE_MAX_COPY 32

/* Copies up to RS_CODE_MAX_COPY bytes, with zeroes for those that the file lacks. False when it lacks the first. */
bool rs_code_copy(struct rs_code *code, uint64_t offset, void *bytes, size_t size);
bool rs_code_matches(struct rs_code *code, uint64_t offset, const void *bytes, size_t size);

enum rs_flow {
    RS_FLOW_NEXT,
    RS_FLOW_CALL,
    RS_FLOW_BRANCH, /* to `target`, or to the next instruction */
    RS_FLOW_JUMP,
    RS_FLOW_LEAVE, /* a return, or a jump that can only be a tail call */
    RS_FLOW_TRAP,
    RS_FLOW_UNKNOWN, /* a computed jump; or, with a length of 0, bytes that do not decode */
};

enum rs_transfer {
    RS_TRANSFER_NONE,
    RS_TRANSFER_SAVE, /* to a stack slot */
    RS_TRANSFER_LOAD,
};

/* The effects apply in the order of the members. */
struct rs_instruction {
    unsigned length;
    bool sp_from_fp, sp_lost;
    enum rs_transfer fp, return_address;
    int64_t fp_slot, return_address_slot; /* from the stack pointer */
    bool pushes;                          /* it writes the word below the stack pointer */
    bool pops, pushes_slot;               /* the latter: what it pushes is at `pushed_slot` */
    int64_t pushed_slot;
    uint8_t moved; /* the DWARF number of the register that it pushes or pops, plus 1; 0 for none */
    int64_t sp_change;
    bool fp_from_sp;
    int64_t fp_change;
    enum rs_flow flow;
    bool returns; /* it leaves by returning, and not by a tail call */
    uint64_t target;
};

#endif
