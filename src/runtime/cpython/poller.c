/* SPDX-License-Identifier: MIT */
#include "runtime/cpython/poller.h"

#include "object/task_memory.h"
#include "runtime/cpython/polled.h"

#define LEAST_FREQUENCY 50
#define MOST_FREQUENCY 1000
/* How far from a sample its stack may have been read. */
#define FARTHEST_READING RS_SECOND

static ssize_t copy_memory(void *context, const struct iovec *ours, const struct iovec *theirs, size_t count)
{
    const struct rs_cpython_poller *poller = context;
    return rs_task_memory_gather((pid_t)poller->reading_task, ours, theirs, count);
}

struct rs_cpython_poller *rs_cpython_poller_new(const struct rs_cpython_poller_options *options,
                                                struct rs_cpython_codes *codes)
{
    struct rs_cpython_poller *poller = malloc(sizeof *poller);
    if (!poller)
        return NULL;
    uint64_t frequency = options->frequency ? options->frequency : MOST_FREQUENCY;
    *poller = (struct rs_cpython_poller){
        *options,
        {PTHREAD_MUTEX_INITIALIZER, RS_SECOND / RS_MIN(RS_MAX(frequency, LEAST_FREQUENCY), MOST_FREQUENCY)},
    };
    if (!(poller->reader = rs_cpython_reader_new(codes, copy_memory, poller))) {
        free(poller);
        return NULL;
    }
    return poller;
}

void rs_cpython_poller_free(struct rs_cpython_poller *poller)
{
    if (!poller)
        return;
    rs_polled_end_rounds(poller);
    for (struct rs_map_entry *entry = NULL; (entry = rs_map_next(&poller->processes, entry));)
        rs_polled_free_process(entry->pointer);
    rs_map_free(&poller->processes);
    rs_vector_free(&poller->pids);
    rs_cpython_reader_free(poller->reader);
    pthread_mutex_destroy(&poller->tickers.lock);
    free(poller);
}

bool rs_cpython_poller_add(struct rs_cpython_poller *poller, uint32_t pid, const struct rs_cpython_interpreter *python)
{
    pthread_mutex_lock(&poller->tickers.lock);
    uint64_t now = now_of(poller);
    /* The thread does this too, between the rounds that it must not disturb. */
    if (!poller->main.is_started)
        rs_polled_tidy(poller, now);
    struct process *process = rs_polled_add_process(poller, pid);
    bool is_new = process && (process->ended_at || process->python.python.runtime != python->runtime);
    if (process) {
        /* After an exec of the same program, the code is read again as if it were new. */
        rs_cpython_process_free(&process->python);
        process->python = (struct rs_cpython_process){*python};
        process->needed_at = now;
        process->ended_at = process->checked_at = 0;
        process->wants_listing = true;
    }
    rs_cpython_ticker_wake(&poller->main);
    pthread_mutex_unlock(&poller->tickers.lock);
    return is_new;
}

void rs_cpython_poller_start(struct rs_cpython_poller *poller)
{
    pthread_mutex_lock(&poller->tickers.lock);
    if (poller->options.frequency || poller->options.reads_waits)
        rs_polled_begin_rounds(poller);
    pthread_mutex_unlock(&poller->tickers.lock);
}

static bool give(const struct rs_cpython_stack_head *head, const struct rs_cpython_frame *frames,
                 struct rs_buffer *stack)
{
    stack->size = 0;
    rs_buffer_add(stack, head, sizeof *head);
    rs_buffer_add(stack, frames, head->count * sizeof *frames);
    return !stack->failed;
}

bool rs_cpython_poller_read_sleeper(struct rs_cpython_poller *poller, uint32_t pid, uint32_t tid,
                                    struct rs_buffer *stack)
{
    pthread_mutex_lock(&poller->tickers.lock);
    struct process *process = rs_map_pointer(&poller->processes, pid);
    const struct rs_cpython_stack *read = NULL;
    if (process && !process->ended_at) {
        uint64_t now = process->needed_at = now_of(poller);
        struct thread *thread = rs_map_pointer(&process->threads, tid);
        process->wants_listing |= (!thread || !thread->python.state) && now - process->listed_at > RS_MILLISECOND;
        if (process->wants_listing)
            rs_polled_list_threads(poller, process, now);
        thread = rs_map_pointer(&process->threads, tid);
        read = thread && thread->python.state ? rs_polled_read_stack(poller, process, thread, true) : NULL;
    }
    bool found = read && give(&read->head, read->frames, stack);
    pthread_mutex_unlock(&poller->tickers.lock);
    return found;
}

static struct thread *find_thread(struct rs_cpython_poller *poller, uint32_t pid, uint32_t tid, uint64_t time)
{
    struct process *process = rs_map_pointer(&poller->processes, pid);
    struct thread *thread = process ? rs_map_pointer(&process->threads, tid) : NULL;
    if (process)
        process->needed_at = RS_MAX(process->needed_at, time);
    if (!thread)
        return NULL;
    /* Samples come nearly in order. */
    rs_cpython_readings_forget(&thread->running, time - RS_MIN(time, FARTHEST_READING));
    rs_cpython_readings_forget(&thread->waits, time - RS_MIN(time, FARTHEST_READING));
    return thread;
}

bool rs_cpython_poller_find_running(struct rs_cpython_poller *poller, uint32_t pid, uint32_t tid, uint64_t time,
                                    struct rs_buffer *stack)
{
    pthread_mutex_lock(&poller->tickers.lock);
    struct thread *thread = find_thread(poller, pid, tid, time);
    const struct rs_cpython_reading *reading = NULL;
    if (thread) {
        thread->ran_at = RS_MAX(thread->ran_at, time);
        reading = rs_cpython_readings_nearest(&thread->running, time, FARTHEST_PREFERRED, false);
        reading = reading ? reading : rs_cpython_readings_nearest(&thread->running, time, FARTHEST_READING, true);
    }
    /* What a thread did before we found it is not known. */
    bool found = reading && time + QUIET_INTERVAL >= thread->found_at && give(&reading->head, reading->frames, stack);
    pthread_mutex_unlock(&poller->tickers.lock);
    return found;
}

bool rs_cpython_poller_find_wait(struct rs_cpython_poller *poller, uint32_t pid, uint32_t tid, uint64_t time,
                                 uint64_t sp, uint64_t pc, struct rs_buffer *stack)
{
    pthread_mutex_lock(&poller->tickers.lock);
    struct thread *thread = find_thread(poller, pid, tid, time);
    const struct rs_cpython_reading *reading = thread ? rs_cpython_readings_next(&thread->waits, time) : NULL;
    bool found = reading && time + QUIET_INTERVAL >= reading->since && reading->sp == sp && reading->pc == pc &&
                 give(&reading->head, reading->frames, stack);
    pthread_mutex_unlock(&poller->tickers.lock);
    return found;
}
