/* SPDX-License-Identifier: MIT */
/*
 * Runs numbered jobs on worker threads and hands them back in order. One thread submits and collects, and works on jobs
 * itself while it waits. Submitting a job makes the submitter's writes visible to its worker, and collecting the
 * reverse.
 */
#ifndef RS_PIPELINE_WORKER_POOL_H
#define RS_PIPELINE_WORKER_POOL_H

#include "base/util.h"

enum {
    RS_POOL_MOST_THREADS = 16,
    RS_POOL_MOST_SLOTS = 2 * RS_POOL_MOST_THREADS
};

struct rs_worker_pool;

/* Worker 0 is the caller, and at first the only one. NULL when out of memory. */
struct rs_worker_pool *rs_worker_pool_new(void (*work)(void *context, unsigned worker, unsigned slot), void *context);
/* Waits for the jobs that are running, and drops the others. */
void rs_worker_pool_free(struct rs_worker_pool *pool);

/* Sets the number of workers, while no job is under way. If threads cannot be started, fewer do the work. */
void rs_worker_pool_use(struct rs_worker_pool *pool, unsigned threads);

/* The slot for the next job, or RS_NONE when one must be collected first. */
unsigned rs_worker_pool_free_slot(const struct rs_worker_pool *pool);
void rs_worker_pool_submit(struct rs_worker_pool *pool);
/*
 * For a job with a part that must run in order: waits until every earlier job has passed its turn. If any job waits,
 * then each job passes its turn, whether it has waited or not.
 */
void rs_worker_pool_wait_turn(struct rs_worker_pool *pool, unsigned slot);
void rs_worker_pool_pass_turn(struct rs_worker_pool *pool, unsigned slot);
/* Waits for the oldest job and gives its slot. RS_NONE when there is none. */
unsigned rs_worker_pool_collect(struct rs_worker_pool *pool);

/*
 * Runs `count` jobs, at most RS_POOL_MOST_THREADS, on up to `threads` threads, and waits for them all. `slot` is the
 * job's number. With one thread they run in order.
 */
void rs_run_jobs(unsigned threads, unsigned count, void (*work)(void *context, unsigned worker, unsigned slot),
                 void *context);

#endif
