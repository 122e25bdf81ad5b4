/*
 * One of ten requests is slow through no fault of its own. It wants a mutex whose holder has asked another process,
 * which spends 60 ms in root_cause and sleeps for 20 in root_sleep. A bystander spins and sleeps all the while.
 * They talk over a pipe or, with any argument, over TCP on the loopback device.
 */
#include <netinet/in.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <unistd.h>

#include "spin.h"

static pthread_mutex_t cache_lock = PTHREAD_MUTEX_INITIALIZER;
static sem_t held;
static int ask[2], answer[2];

FN void root_cause(void)
{
    SPIN(0.06);
}

FN void root_sleep(void)
{
    usleep(20000);
    sink++;
}

FN void backend(void)
{
    char byte;
    if (read(ask[0], &byte, 1) != 1)
        abort();
    root_cause();
    root_sleep();
    _exit(write(answer[1], &byte, 1) != 1);
}

FN void *refresh_cache(void *unused)
{
    char byte = 0;
    pthread_mutex_lock(&cache_lock);
    sem_wait(&held);
    if (write(ask[1], &byte, 1) != 1 || read(answer[0], &byte, 1) != 1)
        abort();
    pthread_mutex_unlock(&cache_lock);
    return unused;
}

FN void *bystander(void *unused)
{
    for (;; usleep(1000))
        SPIN(0.001);
    return unused;
}

FN void handle_request(int number)
{
    if (number == 5)
        sem_post(&held);
    pthread_mutex_lock(&cache_lock);
    pthread_mutex_unlock(&cache_lock);
    sink++;
}

static int connect_pair(int ends[2])
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    ends[1] = socket(AF_INET, SOCK_STREAM, 0);
    return bind(listener, (void *)&address, size) || listen(listener, 1) ||
           getsockname(listener, (void *)&address, &size) || connect(ends[1], (void *)&address, size) ||
           (ends[0] = accept(listener, NULL, NULL)) < 0;
}

int main(int argc, char **argv)
{
    (void)argv;
    if (argc > 1 ? connect_pair(ask) || connect_pair(answer) : pipe(ask) || pipe(answer))
        return 1;
    if (!fork())
        backend();
    pthread_t thread;
    sem_init(&held, 0, 0);
    pthread_create(&thread, NULL, bystander, NULL);
    for (int request = 0; request < 10; request++) {
        if (request == 5) {
            pthread_create(&thread, NULL, refresh_cache, NULL);
            do
                usleep(1000);
            while (pthread_mutex_trylock(&cache_lock) == 0 && pthread_mutex_unlock(&cache_lock) == 0);
        }
        handle_request(request);
    }
    return 0;
}
