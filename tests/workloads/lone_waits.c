/* SPDX-License-Identifier: MIT */
/* One thread is held up in a poll and one in a sleep, while a third computes and a fourth only ticks. */
#include <poll.h>
#include <pthread.h>
#include <unistd.h>

#define APART __attribute__((noinline))

static volatile long sink;

static APART void *compute(void *unused)
{
    for (;;)
        sink++;
    return unused;
}

static APART void *tick(void *unused)
{
    pthread_setname_np(pthread_self(), "ticker");
    for (;;)
        sink += usleep(100000);
    return unused;
}

static APART void *back_off(void *unused)
{
    sink += usleep(500000);
    return unused;
}

static APART void await_answer(void)
{
    sink += poll(NULL, 0, 600);
}

int main(void)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, tick, NULL) || pthread_create(&thread, NULL, back_off, NULL) ||
        pthread_create(&thread, NULL, compute, NULL))
        return 1;
    await_answer();
    return 0;
}
