/* SPDX-License-Identifier: MIT */
#include "runtime/cpython/ticker.h"

#include "base/clock.h"
#include "base/map.h"
#include "base/thread.h"

/*
 * In thousandths of a CPU: what polling may take for each thread that runs, and in all. The thread loses half as much
 * again, to the timer, the switches and its cache.
 */
#define SHARE_FOR_THREAD 15
#define LARGEST_SHARE 500
#define ROUNDS_FOR_PACE 16
#define SLOWEST_PACE (100 * RS_MILLISECOND)
#define LONGEST_WAKING (150 * RS_MICROSECOND)

/*
 * After every few rounds, reckons the time between them that keeps their cost within its share. All go at one
 * pace, or the part of a thread's run that a slower one sees, such as its first milliseconds, would lose share.
 */
static void pace(struct rs_cpython_ticker *ticker)
{
    struct rs_cpython_pace *pace = &ticker->all->pace;
    if (++ticker->rounds < ROUNDS_FOR_PACE)
        return;
    uint64_t cpu_time = rs_clock_read(CLOCK_THREAD_CPUTIME_ID);
    pace->cost += cpu_time - ticker->cpu_time;
    pace->running += ticker->running;
    pace->rounds += ticker->rounds;
    ticker->cpu_time = cpu_time;
    ticker->rounds = ticker->running = 0;
    uint64_t rounds_of_each = pace->rounds / ticker->all->active;
    if (rounds_of_each < ROUNDS_FOR_PACE)
        return;
    uint64_t share = RS_MIN(RS_MAX(pace->running, rounds_of_each) * SHARE_FOR_THREAD, rounds_of_each * LARGEST_SHARE);
    uint64_t interval = RS_MIN(1000 * pace->cost / share, SLOWEST_PACE);
    /* Slowly, or what is dear to read would be read less. */
    *pace = (struct rs_cpython_pace){.interval = (7 * pace->interval + interval) / 8};
}

/* Uneven, so as not to fall in step with the program. */
static uint64_t time_after(uint64_t began, uint64_t interval)
{
    return began + interval * 3 / 4 + rs_hash_u64(began) % (interval / 2);
}

/* Being woken brings a round forward, but no further than the pace allows. */
static void wait_for_round(struct rs_cpython_ticker *ticker, uint64_t began, uint64_t wanted)
{
    struct rs_cpython_tickers *all = ticker->all;
    pace(ticker);
    uint64_t least = rs_cpython_tickers_interval(all), time;
    if (wanted == RS_CPYTHON_REST) {
        all->active--;
        while (!ticker->is_woken)
            pthread_cond_wait(&ticker->changed, &all->lock);
        all->active++;
        began = rs_now();
    }
    do
        time = time_after(began, ticker->is_woken ? least : RS_MAX(wanted, least));
    while (!ticker->is_stopping &&
           pthread_cond_timedwait(&ticker->changed, &all->lock,
                                  &(struct timespec){(time_t)(time / RS_SECOND), (long)(time % RS_SECOND)}) == 0);
    ticker->is_late = rs_now() > time + LONGEST_WAKING;
}

static void *run(void *argument)
{
    struct rs_cpython_ticker *ticker = argument;
    pthread_setname_np(pthread_self(), "ringside-python");
    rs_thread_become_prompt(false);
    ticker->begin(ticker);
    pthread_mutex_lock(&ticker->all->lock);
    ticker->all->active++;
    while (!ticker->is_stopping) {
        ticker->is_woken = false;
        uint64_t began = rs_now();
        wait_for_round(ticker, began, ticker->round(ticker));
    }
    pthread_mutex_unlock(&ticker->all->lock);
    return NULL;
}

bool rs_cpython_ticker_start(struct rs_cpython_ticker *ticker)
{
    if (ticker->is_started)
        return true;
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&ticker->changed, &monotonic);
    pthread_condattr_destroy(&monotonic);
    if (!(ticker->is_started = rs_thread_start(&ticker->thread, run, ticker) == 0))
        pthread_cond_destroy(&ticker->changed);
    return ticker->is_started;
}

void rs_cpython_ticker_wake(struct rs_cpython_ticker *ticker)
{
    ticker->is_woken = true;
    if (ticker->is_started)
        pthread_cond_signal(&ticker->changed);
}

void rs_cpython_ticker_stop(struct rs_cpython_ticker *ticker)
{
    if (!ticker->is_started)
        return;
    pthread_mutex_lock(&ticker->all->lock);
    ticker->is_stopping = true;
    rs_cpython_ticker_wake(ticker);
    pthread_mutex_unlock(&ticker->all->lock);
    pthread_join(ticker->thread, NULL);
    pthread_cond_destroy(&ticker->changed);
    ticker->is_started = false;
}
