/* SPDX-License-Identifier: MIT */
/*
 * The kernel's copy of a stack stops at a page that is not in memory, such as the unused part of a large local buffer.
 * Reading that page through /proc maps the shared page of zeroes there, so later copies are whole, and the program
 * takes no more memory. All zeroes to start. One thread at a time.
 */
#ifndef RS_CAPTURE_STACK_HOLES_H
#define RS_CAPTURE_STACK_HOLES_H

#include "pipeline/repairs.h"

#define RS_RECENT_HOLES 64

struct rs_stack_holes {
    struct {
        uint64_t address;
        uint32_t tid;
    } recent[RS_RECENT_HOLES];
    uint64_t rest_until;
};

/* Does what it may, and cannot fail. */
void rs_stack_holes_fill(struct rs_stack_holes *holes, const struct rs_stack_hole *hole);

/* All zeroes is new. One thread at a time, which need not be the one that fills holes. */
struct rs_stack_reader {
    uint32_t tid;
    uint64_t start, end, checked_at; /* memory that no file backs */
    uint64_t rest_until;
};

/* Reads the part of a stack that lies beyond its copy. It takes a small share of the time, and reads nothing past that.
 */
size_t rs_stack_reader_read(struct rs_stack_reader *reader, uint32_t pid, uint32_t tid, uint64_t address, void *bytes,
                            size_t size);

#endif
