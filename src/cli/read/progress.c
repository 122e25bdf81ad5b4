/* SPDX-License-Identifier: MIT */
#include "cli/read/progress.h"

#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/thread.h"
#include "cli/message.h"
#include "cli/read/terminal.h"
#include "output/common/number.h"

/* A thread of its own draws, as one step of the work can take seconds. */
static struct {
    pthread_mutex_t lock;
    pthread_cond_t stopping;
    pthread_t thread;
    bool running, drawn;
    const char *stage;
    uint64_t done, total;
} progress = {.lock = PTHREAD_MUTEX_INITIALIZER, .stopping = PTHREAD_COND_INITIALIZER};

static void erase(void)
{
    if (progress.drawn)
        fputs("\r\033[K", stderr);
    progress.drawn = false;
}

static void draw(void)
{
    if (progress.total)
        fprintf(stderr, "\rringside: %s, %u%% of %s\033[K", progress.stage,
                (unsigned)(100.0 * (double)RS_MIN(progress.done, progress.total) / (double)progress.total),
                rs_size_text(progress.total).text);
    else
        fprintf(stderr, "\rringside: %s...\033[K", progress.stage);
    progress.drawn = true;
}

static void *keep_drawing(void *unused)
{
    pthread_mutex_lock(&progress.lock);
    for (uint64_t due = rs_clock_read(CLOCK_REALTIME) + 400 * RS_MILLISECOND; progress.running;) {
        struct timespec deadline = {(time_t)(due / RS_SECOND), (long)(due % RS_SECOND)};
        if (pthread_cond_timedwait(&progress.stopping, &progress.lock, &deadline) != ETIMEDOUT)
            continue;
        /* A job in the background must not write over what the user is typing. */
        if (tcgetpgrp(STDERR_FILENO) < 0 || tcgetpgrp(STDERR_FILENO) == getpgrp())
            draw();
        due = rs_clock_read(CLOCK_REALTIME) + 100 * RS_MILLISECOND;
    }
    erase();
    pthread_mutex_unlock(&progress.lock);
    return unused;
}

void cli_progress_start(const char *stage)
{
    if (!cli_is_capable_terminal(STDERR_FILENO))
        return;
    cli_progress_stage(stage);
    progress.running = true;
    if (rs_thread_start(&progress.thread, keep_drawing, NULL) < 0)
        progress.running = false;
}

void cli_progress_stop(void)
{
    if (!progress.running)
        return;
    pthread_mutex_lock(&progress.lock);
    progress.running = false;
    pthread_cond_signal(&progress.stopping);
    pthread_mutex_unlock(&progress.lock);
    pthread_join(progress.thread, NULL);
}

void cli_progress_update(uint64_t bytes_done, uint64_t bytes_total)
{
    pthread_mutex_lock(&progress.lock);
    progress.done = bytes_done;
    progress.total = bytes_total;
    pthread_mutex_unlock(&progress.lock);
}

void cli_progress_stage(const char *stage)
{
    pthread_mutex_lock(&progress.lock);
    progress.stage = stage;
    progress.done = progress.total = 0;
    pthread_mutex_unlock(&progress.lock);
}

void cli_progress_note(const char *message)
{
    pthread_mutex_lock(&progress.lock);
    erase();
    cli_note("%s", message);
    pthread_mutex_unlock(&progress.lock);
}
