/* SPDX-License-Identifier: MIT */
/* A thread that does a round of polling at intervals, which it stretches to keep the cost within a share of a CPU. */
#ifndef RS_RUNTIME_CPYTHON_TICKER_H
#define RS_RUNTIME_CPYTHON_TICKER_H

#include <pthread.h>

#include "base/util.h"

/* What the tickers of one poller share. The lock guards them all, and is held for each round. */
struct rs_cpython_tickers {
    pthread_mutex_t lock;
    uint64_t period; /* the least time between rounds */
    uint32_t active; /* how many have not been told to rest */
    struct rs_cpython_pace {
        uint64_t rounds, running, cost, interval;
    } pace;
};

/* The usual time between the rounds of a busy ticker. */
static inline uint64_t rs_cpython_tickers_interval(const struct rs_cpython_tickers *all)
{
    return RS_MAX(all->period, all->pace.interval);
}

/* What a round gives when no other is needed until rs_cpython_ticker_wake. */
#define RS_CPYTHON_REST UINT64_MAX

/* Set the first three members, and zero the rest. */
struct rs_cpython_ticker {
    struct rs_cpython_tickers *all;
    void (*begin)(struct rs_cpython_ticker *ticker); /* on the new thread, without the lock */
    /* Gives how long it can do without another. It may let go of the lock meanwhile. */
    uint64_t (*round)(struct rs_cpython_ticker *ticker);

    bool is_late;     /* for this round */
    uint64_t running; /* a round adds the threads that it found running, each of which allows it some time */

    pthread_t thread;
    pthread_cond_t changed;
    bool is_started, is_woken, is_stopping;
    uint64_t rounds, cpu_time;
};

/* These two with the lock. Each brings on a round, once it has started. */
bool rs_cpython_ticker_start(struct rs_cpython_ticker *ticker);
void rs_cpython_ticker_wake(struct rs_cpython_ticker *ticker);
/* Without the lock. It need not have started. */
void rs_cpython_ticker_stop(struct rs_cpython_ticker *ticker);

#endif
