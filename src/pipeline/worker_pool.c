/* SPDX-License-Identifier: MIT */
#include "pipeline/worker_pool.h"

#include <stdlib.h>

#include "base/thread.h"

struct rs_worker_pool {
    void (*work)(void *context, unsigned worker, unsigned slot);
    void *context;
    unsigned helper_count;
    pthread_t helpers[RS_POOL_MOST_THREADS];

    pthread_mutex_t lock;
    pthread_cond_t job_waits, job_done, turn_passed, resized;
    unsigned threads, slots;
    uint64_t submitted, claimed, collected;
    bool done[RS_POOL_MOST_SLOTS], passed[RS_POOL_MOST_SLOTS];
    unsigned last_worker;
    bool stopping;
};

/* Called with the lock, which is dropped for the work. */
static void run_next_job(struct rs_worker_pool *pool, unsigned worker)
{
    unsigned slot = pool->claimed++ % pool->slots;
    pthread_mutex_unlock(&pool->lock);
    pool->work(pool->context, worker, slot);
    pthread_mutex_lock(&pool->lock);
    pool->done[slot] = true;
    pthread_cond_signal(&pool->job_done);
}

static void *help(void *argument)
{
    struct rs_worker_pool *pool = argument;
    pthread_mutex_lock(&pool->lock);
    unsigned worker = ++pool->last_worker;
    while (!pool->stopping) {
        if (worker >= pool->threads)
            pthread_cond_wait(&pool->resized, &pool->lock);
        else if (pool->claimed < pool->submitted)
            run_next_job(pool, worker);
        else
            pthread_cond_wait(&pool->job_waits, &pool->lock);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

struct rs_worker_pool *rs_worker_pool_new(void (*work)(void *context, unsigned worker, unsigned slot), void *context)
{
    struct rs_worker_pool *pool = malloc(sizeof *pool);
    if (!pool)
        return NULL;
    *pool = (struct rs_worker_pool){
        .work = work,
        .context = context,
        .threads = 1,
        .slots = 1,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .job_waits = PTHREAD_COND_INITIALIZER,
        .job_done = PTHREAD_COND_INITIALIZER,
        .turn_passed = PTHREAD_COND_INITIALIZER,
        .resized = PTHREAD_COND_INITIALIZER,
    };
    return pool;
}

void rs_worker_pool_use(struct rs_worker_pool *pool, unsigned threads)
{
    if (threads == pool->threads)
        return;
    pthread_mutex_lock(&pool->lock);
    pool->threads = threads;
    pool->slots = threads > 1 ? 2 * threads : 1;
    pthread_cond_broadcast(&pool->job_waits);
    pthread_cond_broadcast(&pool->resized);
    pthread_mutex_unlock(&pool->lock);
    while (pool->helper_count + 1 < threads && rs_thread_start(&pool->helpers[pool->helper_count], help, pool) == 0)
        pool->helper_count++;
}

void rs_worker_pool_free(struct rs_worker_pool *pool)
{
    if (!pool)
        return;
    pthread_mutex_lock(&pool->lock);
    pool->stopping = true;
    pthread_cond_broadcast(&pool->resized);
    pthread_cond_broadcast(&pool->job_waits);
    pthread_mutex_unlock(&pool->lock);
    for (unsigned i = 0; i < pool->helper_count; i++)
        pthread_join(pool->helpers[i], NULL);
    free(pool);
}

unsigned rs_worker_pool_free_slot(const struct rs_worker_pool *pool)
{
    return pool->submitted - pool->collected < pool->slots ? pool->submitted % pool->slots : RS_NONE;
}

void rs_worker_pool_submit(struct rs_worker_pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    unsigned slot = pool->submitted++ % pool->slots;
    pool->done[slot] = pool->passed[slot] = false;
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_signal(&pool->job_waits);
}

static bool has_turn(const struct rs_worker_pool *pool, unsigned slot)
{
    for (uint64_t job = pool->collected; job % pool->slots != slot; job++)
        if (!pool->passed[job % pool->slots])
            return false;
    return true;
}

/* Jobs are claimed in order, so the earlier ones are all running or done. */
void rs_worker_pool_wait_turn(struct rs_worker_pool *pool, unsigned slot)
{
    pthread_mutex_lock(&pool->lock);
    while (!has_turn(pool, slot))
        pthread_cond_wait(&pool->turn_passed, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
}

void rs_worker_pool_pass_turn(struct rs_worker_pool *pool, unsigned slot)
{
    pthread_mutex_lock(&pool->lock);
    pool->passed[slot] = true;
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_broadcast(&pool->turn_passed);
}

unsigned rs_worker_pool_collect(struct rs_worker_pool *pool)
{
    if (pool->collected == pool->submitted)
        return RS_NONE;
    unsigned slot = pool->collected % pool->slots;
    pthread_mutex_lock(&pool->lock);
    while (!pool->done[slot]) {
        if (pool->claimed < pool->submitted)
            run_next_job(pool, 0);
        else
            pthread_cond_wait(&pool->job_done, &pool->lock);
    }
    pool->collected++;
    pthread_mutex_unlock(&pool->lock);
    return slot;
}

void rs_run_jobs(unsigned threads, unsigned count, void (*work)(void *context, unsigned worker, unsigned slot),
                 void *context)
{
    struct rs_worker_pool *pool = threads > 1 && count > 1 ? rs_worker_pool_new(work, context) : NULL;
    if (!pool) {
        for (unsigned job = 0; job < count; job++)
            work(context, 0, job);
        return;
    }
    rs_worker_pool_use(pool, RS_MIN(threads, count));
    pool->slots = count;
    for (unsigned job = 0; job < count; job++)
        rs_worker_pool_submit(pool);
    while (rs_worker_pool_collect(pool) != RS_NONE)
        continue;
    rs_worker_pool_free(pool);
}
