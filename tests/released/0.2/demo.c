/* SPDX-License-Identifier: MIT */
/*
 * The program in these recordings. It touches 16 pages of `table`, leaks 8 MiB in leak(), and calls heavy() three times
 * with `table_lock` held, while a second thread waits for that lock.
 */
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

static volatile unsigned long sink;
static volatile char table[16][4096] __attribute__((aligned(4096)));
static void *volatile leaked;
static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;

static inline __attribute__((always_inline)) void spin(unsigned long turns)
{
    while (turns--)
        sink++;
}

static __attribute__((noipa)) void heavy(void)
{
    spin(30000000);
}

static __attribute__((noipa)) void leak(void)
{
    leaked = malloc(8 << 20);
}

static void *waiter(void *unused)
{
    pthread_mutex_lock(&table_lock);
    pthread_mutex_unlock(&table_lock);
    return unused;
}

int main(void)
{
    for (int page = 0; page < 16; page++)
        table[page][0] = 1;
    leak();
    pthread_t thread;
    pthread_mutex_lock(&table_lock);
    pthread_create(&thread, NULL, waiter, NULL);
    usleep(20000);
    for (int call = 0; call < 3; call++)
        heavy();
    pthread_mutex_unlock(&table_lock);
    return pthread_join(thread, NULL);
}
