/*
 * hot_calls THREADS STALL PHASE...: each thread calls `handle`, which takes about a microsecond, and then all end.
 *
 * A phase is hot:N (N thousand calls), cool:N (N calls, 10 ms apart), idle:MS, or stall:MS, in which the first thread
 * makes one call that long while the others go on calling. STALL is cpu or sleep. Prints each stall's start and end,
 * and the seconds that the first thread spent in hot phases, by the wall's clock and by its own.
 */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static char **phases;
static int sleeps;
static atomic_int stalls_done;
static _Thread_local volatile unsigned long sink;

static double seconds(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

__attribute__((noipa)) static void stall(long milliseconds)
{
    double start = seconds(CLOCK_MONOTONIC);
    if (sleeps)
        usleep((useconds_t)milliseconds * 1000);
    while (seconds(CLOCK_MONOTONIC) < start + (double)milliseconds / 1000)
        for (int i = 0; i < 5000; i++)
            sink++;
}

__attribute__((noipa)) static void handle(long stall_milliseconds)
{
    unsigned long x = sink;
    for (int i = 0; i < 1000; i++)
        x = x * 31 + (x >> 7);
    if (stall_milliseconds)
        stall(stall_milliseconds);
    sink = x;
}

static void *serve(void *is_first)
{
    double wall = 0, cpu = 0;
    int stalls = 0;
    for (char **phase = phases; *phase; phase++) {
        long amount = strtol(strchr(*phase, ':') + 1, NULL, 10);
        double start = seconds(CLOCK_MONOTONIC), cpu_start = seconds(CLOCK_THREAD_CPUTIME_ID);
        if (**phase == 'h') {
            for (long i = 0; i < amount * 1000; i++)
                handle(0);
            wall += seconds(CLOCK_MONOTONIC) - start;
            cpu += seconds(CLOCK_THREAD_CPUTIME_ID) - cpu_start;
        } else if (**phase == 'c') {
            for (long i = 0; i < amount; i++, usleep(10000))
                handle(0);
        } else if (**phase == 'i') {
            usleep((useconds_t)amount * 1000);
        } else if (is_first) {
            handle(amount);
            printf("stall %.6f %.6f\n", start, seconds(CLOCK_MONOTONIC));
            stalls_done++;
        } else {
            for (stalls++; stalls_done < stalls; usleep(5000))
                for (int i = 0; i < 10; i++)
                    handle(0);
        }
    }
    if (is_first)
        printf("hot %.6f %.6f\n", wall, cpu);
    return NULL;
}

int main(int argc, char **argv)
{
    pthread_t threads[1024];
    long count = argc < 3 ? 0 : strtol(argv[1], NULL, 10);
    if (count < 1 || count > 1024)
        return 2;
    sleeps = strcmp(argv[2], "sleep") == 0;
    phases = argv + 3;
    for (long i = 1; i < count; i++)
        pthread_create(&threads[i], NULL, serve, NULL);
    serve(threads);
    for (long i = 1; i < count; i++)
        pthread_join(threads[i], NULL);
    return 0;
}
