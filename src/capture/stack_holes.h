/* SPDX-License-Identifier: MIT */
/*
 * The kernel's copy of a stack stops at a page that is not in memory, such as the unused part of a large local buffer.
 * Reading that page through /proc maps the shared page of zeroes there, so later copies are whole, and the program
 * takes no more memory. All zeroes to start. One thread at a time.
 */
#ifndef RS_CAPTURE_STACK_HOLES_H
#define RS_CAPTURE_STACK_HOLES_H

#include <ringside/record.h>

#define RS_RECENT_HOLES 64

struct rs_stack_holes {
    struct {
        uint64_t address;
        uint32_t tid;
    } recent[RS_RECENT_HOLES];
    uint64_t rest_until;
};

/* For a sample whose copy stopped at `address`, short of `size` more bytes. Does what it may, and cannot fail. */
void rs_stack_holes_meet(struct rs_stack_holes *holes, const struct rs_sample *sample, uint64_t address, size_t size);

#endif
