/* Serves N 1 ms requests; request K stalls 50 ms. Usage: spike cpu|sleep|lock N K [pid-to-SIGUSR2-on-stall].
 * Right answer: the stall is in stall_cpu, stall_sleep or stall_lock (lock held by hold_lock), under handle_request. */
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "spin.h"

static pthread_mutex_t mu = PTHREAD_MUTEX_INITIALIZER;
static sem_t go, held;
FN void normal_work(void)
{
    SPIN(0.001);
}
FN void stall_cpu(void)
{
    SPIN(0.05);
}
FN void stall_sleep(void)
{
    usleep(50000);
    sink++;
}
FN void stall_lock(void)
{
    sem_post(&go);
    sem_wait(&held);
    pthread_mutex_lock(&mu);
    pthread_mutex_unlock(&mu);
    sink++;
}
FN void hold_lock(void)
{
    pthread_mutex_lock(&mu);
    sem_post(&held);
    usleep(50000);
    pthread_mutex_unlock(&mu);
    sink++;
}
static void *holder(void *a)
{
    sem_wait(&go);
    hold_lock();
    return a;
}
FN void slow_request_seen(int id)
{
    sink += id;
}
FN void handle_request(const char *stall)
{
    normal_work();
    if (!stall)
        return;
    if (!strcmp(stall, "cpu"))
        stall_cpu();
    else if (!strcmp(stall, "sleep"))
        stall_sleep();
    else
        stall_lock();
    sink++;
}
int main(int argc, char **argv)
{
    if (argc < 4)
        return 2;
    int n = atoi(argv[2]), k = atoi(argv[3]), pid = argc > 4 ? atoi(argv[4]) : 0;
    pthread_t t;
    sem_init(&go, 0, 0);
    sem_init(&held, 0, 0);
    pthread_create(&t, NULL, holder, NULL);
    for (int r = 0; r < n; r++) {
        double t0 = seconds_on(CLOCK_MONOTONIC);
        handle_request(r == k ? argv[1] : NULL);
        double t1 = seconds_on(CLOCK_MONOTONIC);
        if (t1 - t0 < 0.045)
            continue;
        fprintf(stderr, "slow request %d: %.6f to %.6f\n", r, t0, t1);
        slow_request_seen(r);
        if (pid > 0)
            kill(pid, SIGUSR2);
    }
    return 0;
}
