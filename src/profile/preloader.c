/* SPDX-License-Identifier: MIT */
#include "profile/preloader.h"

#include "base/thread.h"
#include "base/vector.h"

struct rs_preloader {
    struct rs_symbolizer *symbolizer;
    unsigned flags;
    pthread_t thread;

    pthread_mutex_t lock;
    pthread_cond_t changed;
    RS_VECTOR(struct rs_object *) queue;
    size_t next;
    bool stopping;
};

static void *run(void *argument)
{
    struct rs_preloader *preloader = argument;
    pthread_mutex_lock(&preloader->lock);
    while (!preloader->stopping) {
        if (preloader->next == preloader->queue.count) {
            preloader->next = preloader->queue.count = 0;
            pthread_cond_wait(&preloader->changed, &preloader->lock);
            continue;
        }
        struct rs_object *object = preloader->queue.items[preloader->next++];
        pthread_mutex_unlock(&preloader->lock);
        rs_symbolizer_preload(preloader->symbolizer, object, preloader->flags);
        pthread_mutex_lock(&preloader->lock);
    }
    pthread_mutex_unlock(&preloader->lock);
    return NULL;
}

struct rs_preloader *rs_preloader_new(struct rs_symbolizer *symbolizer, unsigned flags)
{
    struct rs_preloader *preloader = malloc(sizeof *preloader);
    if (!preloader)
        return NULL;
    *preloader = (struct rs_preloader){
        .symbolizer = symbolizer,
        .flags = flags,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .changed = PTHREAD_COND_INITIALIZER,
    };
    if (rs_thread_start(&preloader->thread, run, preloader) == 0)
        return preloader;
    free(preloader);
    return NULL;
}

void rs_preloader_free(struct rs_preloader *preloader)
{
    if (!preloader)
        return;
    pthread_mutex_lock(&preloader->lock);
    preloader->stopping = true;
    pthread_cond_signal(&preloader->changed);
    pthread_mutex_unlock(&preloader->lock);
    pthread_join(preloader->thread, NULL);
    rs_vector_free(&preloader->queue);
    free(preloader);
}

void rs_preloader_add(struct rs_preloader *preloader, struct rs_object *object)
{
    if (!preloader)
        return;
    pthread_mutex_lock(&preloader->lock);
    if (rs_vector_push(&preloader->queue, object))
        pthread_cond_signal(&preloader->changed);
    pthread_mutex_unlock(&preloader->lock);
}
