/* SPDX-License-Identifier: MIT */
#include "profile/conveyor.h"

#include <stdlib.h>

#include "base/thread.h"

struct rs_conveyor {
    void (*work)(void *context, unsigned worker, unsigned slot);
    void *context;
    unsigned slots, helper_count;
    pthread_t helpers[RS_CONVEYOR_MOST_THREADS];

    pthread_mutex_t lock;
    pthread_cond_t job_waits, job_done;
    uint64_t submitted, claimed, collected;
    bool done[RS_CONVEYOR_MOST_SLOTS];
    unsigned last_worker;
    bool stopping;
};

/* Called with the lock, which is dropped for the work. */
static void run_next_job(struct rs_conveyor *conveyor, unsigned worker)
{
    unsigned slot = conveyor->claimed++ % conveyor->slots;
    pthread_mutex_unlock(&conveyor->lock);
    conveyor->work(conveyor->context, worker, slot);
    pthread_mutex_lock(&conveyor->lock);
    conveyor->done[slot] = true;
    pthread_cond_signal(&conveyor->job_done);
}

static void *help(void *argument)
{
    struct rs_conveyor *conveyor = argument;
    pthread_mutex_lock(&conveyor->lock);
    unsigned worker = ++conveyor->last_worker;
    while (!conveyor->stopping) {
        if (conveyor->claimed < conveyor->submitted)
            run_next_job(conveyor, worker);
        else
            pthread_cond_wait(&conveyor->job_waits, &conveyor->lock);
    }
    pthread_mutex_unlock(&conveyor->lock);
    return NULL;
}

struct rs_conveyor *rs_conveyor_new(unsigned threads, void (*work)(void *context, unsigned worker, unsigned slot),
                                    void *context)
{
    struct rs_conveyor *conveyor = malloc(sizeof *conveyor);
    if (!conveyor)
        return NULL;
    *conveyor = (struct rs_conveyor){
        .work = work,
        .context = context,
        .slots = threads > 1 ? 2 * threads : 1,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .job_waits = PTHREAD_COND_INITIALIZER,
        .job_done = PTHREAD_COND_INITIALIZER,
    };
    while (conveyor->helper_count + 1 < threads &&
           rs_thread_start(&conveyor->helpers[conveyor->helper_count], help, conveyor) == 0)
        conveyor->helper_count++;
    return conveyor;
}

void rs_conveyor_free(struct rs_conveyor *conveyor)
{
    if (!conveyor)
        return;
    pthread_mutex_lock(&conveyor->lock);
    conveyor->stopping = true;
    pthread_cond_broadcast(&conveyor->job_waits);
    pthread_mutex_unlock(&conveyor->lock);
    for (unsigned i = 0; i < conveyor->helper_count; i++)
        pthread_join(conveyor->helpers[i], NULL);
    free(conveyor);
}

unsigned rs_conveyor_free_slot(const struct rs_conveyor *conveyor)
{
    return conveyor->submitted - conveyor->collected < conveyor->slots ? conveyor->submitted % conveyor->slots
                                                                       : RS_NONE;
}

void rs_conveyor_submit(struct rs_conveyor *conveyor)
{
    pthread_mutex_lock(&conveyor->lock);
    conveyor->done[conveyor->submitted++ % conveyor->slots] = false;
    pthread_mutex_unlock(&conveyor->lock);
    pthread_cond_signal(&conveyor->job_waits);
}

unsigned rs_conveyor_collect(struct rs_conveyor *conveyor)
{
    if (conveyor->collected == conveyor->submitted)
        return RS_NONE;
    unsigned slot = conveyor->collected % conveyor->slots;
    pthread_mutex_lock(&conveyor->lock);
    while (!conveyor->done[slot]) {
        if (conveyor->claimed < conveyor->submitted)
            run_next_job(conveyor, 0);
        else
            pthread_cond_wait(&conveyor->job_done, &conveyor->lock);
    }
    pthread_mutex_unlock(&conveyor->lock);
    conveyor->collected++;
    return slot;
}
