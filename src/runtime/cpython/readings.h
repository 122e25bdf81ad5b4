/* SPDX-License-Identifier: MIT */
/* The stacks that were read from one thread, until its samples come for them. One thread at a time. */
#ifndef RS_RUNTIME_CPYTHON_READINGS_H
#define RS_RUNTIME_CPYTHON_READINGS_H

#include "base/vector.h"
#include "runtime/cpython/messages.h"

struct rs_cpython_reading {
    uint64_t time;
    uint64_t since, sp, pc; /* for a wait: it began after that time, with these registers */
    bool is_doubtful;       /* the stack is right, but its moment may not be a fair one */
    struct rs_cpython_stack_head head;
    struct rs_cpython_frame frames[];
};

/* By time. All zeroes is empty. It keeps a few megabytes at most. */
struct rs_cpython_readings {
    RS_VECTOR(struct rs_cpython_reading *) list;
    size_t first, size;
};

/* `reading` has no frames yet. Out of memory, it is left out. */
void rs_cpython_readings_add(struct rs_cpython_readings *readings, const struct rs_cpython_reading *reading,
                             const struct rs_cpython_stack *stack);
void rs_cpython_readings_doubt(struct rs_cpython_readings *readings, uint64_t since);
void rs_cpython_readings_forget(struct rs_cpython_readings *readings, uint64_t before);
void rs_cpython_readings_free(struct rs_cpython_readings *readings);

/* Both may give NULL. */
const struct rs_cpython_reading *rs_cpython_readings_nearest(const struct rs_cpython_readings *readings, uint64_t time,
                                                             uint64_t reach, bool may_doubt);
const struct rs_cpython_reading *rs_cpython_readings_next(const struct rs_cpython_readings *readings, uint64_t time);

#endif
