/*
 * rebuild holds a mutex for 40 ms, ten times. Three threads want it for an instant, and pass it on to each other, so
 * to blame each waiter's waker gives rebuild only a third. The mutex is a global that does not begin its variable.
 * With an argument it holds the mutex twice, for 200 ms, and so wakes as seldom as an idle thread.
 */
#include <pthread.h>
#include <unistd.h>

#include "spin.h"

static struct {
    long entries[2];
    pthread_mutex_t lock;
} cache = {.lock = PTHREAD_MUTEX_INITIALIZER};
static volatile int stop;

FN void rebuild(useconds_t time)
{
    pthread_mutex_lock(&cache.lock);
    usleep(time);
    pthread_mutex_unlock(&cache.lock);
    sink++;
}

FN void *look_up(void *unused)
{
    for (; !stop; usleep(500)) {
        pthread_mutex_lock(&cache.lock);
        pthread_mutex_unlock(&cache.lock);
    }
    return unused;
}

int main(int argc, char **argv)
{
    (void)argv;
    pthread_t readers[3];
    for (int i = 0; i < 3; i++)
        pthread_create(&readers[i], NULL, look_up, NULL);
    for (int i = 0; i < (argc > 1 ? 2 : 10); i++) {
        usleep(10000);
        rebuild(argc > 1 ? 200000 : 40000);
    }
    stop = 1;
    for (int i = 0; i < 3; i++)
        pthread_join(readers[i], NULL);
    return 0;
}
