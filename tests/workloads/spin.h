/* Spinning by the thread's CPU clock, so that a busy machine changes no count of samples. */
#ifndef SPIN_H
#define SPIN_H

#include <time.h>

#define FN __attribute__((noipa))

static volatile unsigned long sink;

static inline double seconds_on(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

/* A macro, so that the samples fall in the function that uses it. */
#define SPIN_ON(clock, seconds)                                                                                        \
    for (double end = seconds_on(clock) + (seconds); seconds_on(clock) < end;)                                         \
        for (int i = 0; i < 100000; i++)                                                                               \
    sink++
#define SPIN(seconds) SPIN_ON(CLOCK_THREAD_CPUTIME_ID, seconds)

#endif
