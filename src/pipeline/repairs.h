/* SPDX-License-Identifier: MIT */
/*
 * What only a live source can do: look at the running processes, and mend what the kernel's records lack. The pipeline
 * calls these on its calling thread, so every consumer of a live source gets the same repairs.
 */
#ifndef RS_PIPELINE_REPAIRS_H
#define RS_PIPELINE_REPAIRS_H

#include "base/buffer.h"
#include "process/machine.h"
#include "stream/source.h"

/* A stack copy stopped at a page that is not in memory. */
struct rs_stack_hole {
    uint32_t pid, tid;
    uint64_t address;
    uint64_t size; /* how much more the copy had room for */
};

/* Embedded in the source's own state. */
struct rs_repairs {
    /*
     * Sees each item before the machine does. 1 to keep it, 0 to drop it, or -ENOMEM. Records that it appends to
     * `before` go ahead of the item, as the first event's.
     */
    int (*admit)(struct rs_repairs *repairs, const struct rs_machine *machine, const struct rs_item *item,
                 struct rs_buffer *before);
    void (*fill_hole)(struct rs_repairs *repairs, const struct rs_stack_hole *hole);
    /* Reads a thread's stack as it is now, and gives the count. May be NULL. Unlike the rest, on one worker at a time.
     */
    size_t (*read_stack)(struct rs_repairs *repairs, uint32_t pid, uint32_t tid, uint64_t address, void *bytes,
                         size_t size);
    /* The time on the records' clock. */
    uint64_t (*now)(struct rs_repairs *repairs);
    bool reads_runtimes;                /* stacks are to hold the program's own frames, in any language */
    struct rs_cpython_observer *python; /* may be NULL */
    /* A runtime's memory is read after the sample, so ask for the next samples without delay. May be NULL. */
    void (*hurry)(struct rs_repairs *repairs, bool fully);
};

#endif
