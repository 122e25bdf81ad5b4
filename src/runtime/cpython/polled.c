/* SPDX-License-Identifier: MIT */
#include "runtime/cpython/polled.h"

#include <errno.h>
#include <signal.h>

/* The threads are listed when there is a new one, and otherwise this often. */
#define LISTING_INTERVAL RS_SECOND
/* How long readings wait for their samples. */
#define KEEPING_TIME (10 * RS_SECOND)

static void free_thread(struct thread *thread)
{
    rs_cpython_task_close(&thread->task);
    rs_vector_free(&thread->python.last);
    rs_cpython_readings_free(&thread->running);
    rs_cpython_readings_free(&thread->waits);
    free(thread);
}

void rs_polled_free_process(struct process *process)
{
    for (struct rs_map_entry *entry = NULL; (entry = rs_map_next(&process->threads, entry));)
        free_thread(entry->pointer);
    rs_map_free(&process->threads);
    rs_vector_free(&process->round);
    rs_cpython_thread_list_free(&process->list);
    rs_cpython_process_free(&process->python);
    free(process);
}

static struct thread *add_thread(struct rs_cpython_poller *poller, struct process *process, uint32_t tid, uint64_t now)
{
    struct thread *thread = rs_map_pointer(&process->threads, tid);
    if (thread || !(thread = malloc(sizeof *thread)))
        return thread;
    struct rs_map_entry *entry = rs_map_insert(&process->threads, tid);
    if (!entry) {
        free(thread);
        return NULL;
    }
    *thread = (struct thread){rs_cpython_task_of(process->pid, tid, &poller->descriptors), .found_at = now,
                              .looked_at = now, .ran_at = now};
    return entry->pointer = thread;
}

void rs_polled_list_threads(struct rs_cpython_poller *poller, struct process *process, uint64_t now)
{
    poller->reading_task = process->pid;
    bool is_there = rs_cpython_thread_list_read(&process->list,
                                                rs_cpython_reader_walk(poller->reader, &process->python), process->pid);
    process->ended_at = is_there ? 0 : process->ended_at ? process->ended_at : now;
    process->listed_at = now;
    process->wants_listing = is_there && !process->list.states.count;
    while (process->round.count)
        process->round.items[--process->round.count]->python.state = 0;
    for (size_t i = 0; i < process->list.states.count; i++) {
        const struct rs_cpython_thread_state *state = &process->list.states.items[i];
        struct thread *thread = add_thread(poller, process, (uint32_t)state->tid, now);
        if (thread && rs_vector_push(&process->round, thread)) {
            thread->python.state = state->address;
            thread->python.pthread = state->pthread;
        }
    }
}

/* A new state has no frames at first, so a change is followed by more listings, ever further apart. */
void rs_polled_keep_listed(struct rs_cpython_poller *poller, struct process *process, uint64_t now)
{
    struct rs_cpython_walk *walk = rs_cpython_reader_walk(poller->reader, &process->python);
    poller->reading_task = process->pid;
    rs_cpython_begin_threads(walk);
    if (walk->next_thread != process->newest_state)
        process->changed_at = now;
    process->newest_state = walk->next_thread;
    process->checked_at = now;
    uint64_t interval = RS_MIN((now - process->changed_at) / 4, LISTING_INTERVAL);
    bool is_wanted = process->needed_at > process->listed_at || interval < LISTING_INTERVAL;
    if (process->wants_listing || (is_wanted && now - process->listed_at >= interval))
        rs_polled_list_threads(poller, process, now);
}

/* False when nothing is left of it. */
static bool tidy_process(struct rs_cpython_poller *poller, struct process *process, uint64_t now)
{
    struct rs_map threads = process->threads;
    process->threads = (struct rs_map){0};
    for (struct rs_map_entry *entry = NULL, *kept; (entry = rs_map_next(&threads, entry));) {
        struct thread *thread = entry->pointer;
        rs_cpython_readings_forget(&thread->running, now - RS_MIN(now, KEEPING_TIME));
        rs_cpython_readings_forget(&thread->waits, now - RS_MIN(now, KEEPING_TIME));
        if (!thread->python.state)
            rs_cpython_task_close(&thread->task);
        if ((thread->python.state || thread->running.size || thread->waits.size) &&
            (kept = rs_map_insert(&process->threads, entry->key))) {
            kept->pointer = thread;
            continue;
        }
        /* Out of memory, it is still in the round. */
        process->wants_listing |= thread->python.state != 0;
        process->round.count = thread->python.state ? 0 : process->round.count;
        free_thread(thread);
    }
    rs_map_free(&threads);
    if (!process->ended_at && kill((pid_t)process->pid, 0) < 0 && errno == ESRCH)
        rs_polled_list_threads(poller, process, now);
    return !process->ended_at || process->threads.count;
}

void rs_polled_tidy(struct rs_cpython_poller *poller, uint64_t now)
{
    if (now - poller->tidied_at < RS_SECOND)
        return;
    poller->tidied_at = now;
    for (size_t i = 0; i < poller->pids.count;) {
        struct process *process = rs_map_pointer(&poller->processes, poller->pids.items[i]);
        if (tidy_process(poller, process, now)) {
            i++;
            continue;
        }
        rs_map_remove(&poller->processes, process->pid);
        poller->pids.items[i] = poller->pids.items[--poller->pids.count];
        rs_polled_free_process(process);
    }
}

struct process *rs_polled_add_process(struct rs_cpython_poller *poller, uint32_t pid)
{
    struct process *process = rs_map_pointer(&poller->processes, pid);
    if (process || !rs_vector_reserve(&poller->pids, 1) || !(process = calloc(1, sizeof *process)))
        return process;
    struct rs_map_entry *entry = rs_map_insert(&poller->processes, pid);
    if (!entry) {
        free(process);
        return NULL;
    }
    poller->pids.items[poller->pids.count++] = process->pid = pid;
    return entry->pointer = process;
}

const struct rs_cpython_stack *rs_polled_read_stack(struct rs_cpython_poller *poller, struct process *process,
                                                    struct thread *thread, bool is_asleep)
{
    poller->reading_task = thread->task.tid;
    const struct rs_cpython_stack *stack =
        rs_cpython_reader_read(poller->reader, &process->python, &thread->python, is_asleep);
    process->wants_listing |= !stack;
    return stack;
}
