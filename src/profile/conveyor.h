/* SPDX-License-Identifier: MIT */
/*
 * Runs numbered jobs on worker threads and hands them back in order. One thread submits and collects, and works on jobs
 * itself while it waits. Submitting a job makes the submitter's writes visible to its worker, and collecting the
 * reverse.
 */
#ifndef RS_PROFILE_CONVEYOR_H
#define RS_PROFILE_CONVEYOR_H

#include "base/util.h"

enum {
    RS_CONVEYOR_MOST_THREADS = 16,
    RS_CONVEYOR_MOST_SLOTS = 2 * RS_CONVEYOR_MOST_THREADS
};

struct rs_conveyor;

/* Worker 0 is the caller. If threads cannot be started, fewer do the work. NULL when out of memory. */
struct rs_conveyor *rs_conveyor_new(unsigned threads, void (*work)(void *context, unsigned worker, unsigned slot),
                                    void *context);
/* Waits for the jobs that are running, and drops the others. */
void rs_conveyor_free(struct rs_conveyor *conveyor);

/* The slot for the next job, or RS_NONE when one must be collected first. */
unsigned rs_conveyor_free_slot(const struct rs_conveyor *conveyor);
void rs_conveyor_submit(struct rs_conveyor *conveyor);
/* Waits for the oldest job and gives its slot. RS_NONE when there is none. */
unsigned rs_conveyor_collect(struct rs_conveyor *conveyor);

#endif
