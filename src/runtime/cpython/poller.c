/* SPDX-License-Identifier: MIT */
#include "runtime/cpython/poller.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>

#include "base/clock.h"
#include "base/thread.h"
#include "object/task_memory.h"
#include "runtime/cpython/affinity.h"
#include "runtime/cpython/reader.h"
#include "runtime/cpython/readings.h"
#include "runtime/cpython/task.h"
#include "runtime/cpython/threads.h"

#define LEAST_FREQUENCY 50
#define MOST_FREQUENCY 1000
/* Of one CPU: what polling may take for each thread that runs, and in all. */
#define PERCENT_FOR_THREAD 2
#define MOST_PERCENT 50
#define ROUNDS_FOR_PACE 16
/* A thread that has run this recently is looked at in every round; one that has not, at the intervals that follow. */
#define BUSY_TIME (2 * RS_SECOND)
#define QUIET_INTERVAL (10 * RS_MILLISECOND)
#define IDLE_TIME (20 * RS_SECOND)
#define IDLE_INTERVAL (100 * RS_MILLISECOND)
/* In one round, for each process. A round goes on where the last one stopped. */
#define MOST_SLEEPERS_SEEN 4
/* The threads are listed when there is a new one, and otherwise this often. */
#define LISTING_INTERVAL RS_SECOND
/* How far from a sample its stack may have been read, and how long readings wait for their samples. */
#define FARTHEST_READING RS_SECOND
#define FARTHEST_PREFERRED (20 * RS_MILLISECOND) /* to a doubtful one */
#define KEEPING_TIME (10 * RS_SECOND)
/* A shorter wait for a CPU is likely to be for us, and we come at no particular place. */
#define LONGEST_DELAY (300 * RS_MICROSECOND)
#define LONGEST_WAKING (150 * RS_MICROSECOND)

struct thread {
    struct rs_cpython_task task;
    struct rs_cpython_thread python; /* its state is 0 while it has none */
    uint64_t found_at, looked_at, ran_at, delayed_at;
    struct rs_cpython_schedule schedule;
    bool was_asleep;
    uint64_t doubt; /* readings since this time may be of a wait for a CPU */
    struct rs_cpython_readings running, waits;
};

struct process {
    uint32_t pid;
    struct rs_cpython_process python;
    struct rs_cpython_thread_list list;
    struct rs_map threads;            /* by tid */
    RS_VECTOR(struct thread *) round; /* those that have a state */
    size_t next;
    uint64_t newest_state, changed_at, checked_at, listed_at, needed_at, ended_at;
    bool wants_listing;
};

struct rs_cpython_poller {
    struct rs_cpython_poller_options options;
    pthread_t thread;
    pthread_cond_t changed;
    pthread_mutex_t lock;
    bool is_started, is_stopping;
    bool is_late;            /* for this round */
    struct rs_map processes; /* by pid */
    RS_VECTOR(uint32_t) pids;
    struct rs_cpython_reader *reader;
    uint32_t reading_task; /* whose memory the reader gets */
    size_t descriptors;
    uint64_t tidied_at;
    struct rs_cpython_affinity affinity;
    struct pace {
        uint64_t rounds, running, cpu_time, interval;
    } pace;
};

static ssize_t copy_memory(void *context, const struct iovec *ours, const struct iovec *theirs, size_t count)
{
    const struct rs_cpython_poller *poller = context;
    return rs_task_memory_gather((pid_t)poller->reading_task, ours, theirs, count);
}

static uint64_t now_of(const struct rs_cpython_poller *poller)
{
    return poller->options.now(poller->options.context);
}

/* Processes and threads -------------------------------------------------------------------------------------------- */

static void free_thread(struct thread *thread)
{
    rs_cpython_task_close(&thread->task);
    rs_vector_free(&thread->python.last);
    rs_cpython_readings_free(&thread->running);
    rs_cpython_readings_free(&thread->waits);
    free(thread);
}

static void free_process(struct process *process)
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

static void list_threads(struct rs_cpython_poller *poller, struct process *process, uint64_t now)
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
static void keep_listed(struct rs_cpython_poller *poller, struct process *process, uint64_t now)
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
        list_threads(poller, process, now);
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
        list_threads(poller, process, now);
    return !process->ended_at || process->threads.count;
}

static void tidy(struct rs_cpython_poller *poller, uint64_t now)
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
        free_process(process);
    }
}

/* Looking at a thread ---------------------------------------------------------------------------------------------- */

static const struct rs_cpython_stack *read_stack(struct rs_cpython_poller *poller, struct process *process,
                                                 struct thread *thread, bool is_asleep)
{
    poller->reading_task = thread->task.tid;
    const struct rs_cpython_stack *stack =
        rs_cpython_reader_read(poller->reader, &process->python, &thread->python, is_asleep);
    process->wants_listing |= !stack;
    return stack;
}

static void read_wait(struct rs_cpython_poller *poller, struct process *process, struct thread *thread, uint64_t since)
{
    struct rs_cpython_reading reading = {now_of(poller), since};
    uint64_t sp, pc;
    if (!rs_cpython_task_registers(&thread->task, &reading.sp, &reading.pc))
        return;
    const struct rs_cpython_stack *stack = read_stack(poller, process, thread, true);
    if (stack && rs_cpython_task_registers(&thread->task, &sp, &pc) && sp == reading.sp && pc == reading.pc &&
        rs_cpython_task_schedule(&thread->task).turns == thread->schedule.turns)
        rs_cpython_readings_add(&thread->waits, &reading, stack);
}

/*
 * A thread that waits for a CPU looks as if it ran. It is mostly in a system call, where it was woken or preempted, so
 * readings from then would give those too much. The kernel tells of such a wait once it is over.
 */
static void follow_schedule(struct thread *thread, struct rs_cpython_schedule schedule, uint64_t now)
{
    if (schedule.delay - thread->schedule.delay > LONGEST_DELAY) {
        rs_cpython_readings_doubt(&thread->running, thread->doubt);
        thread->delayed_at = now;
    }
    if (schedule.cpu_time != thread->schedule.cpu_time || schedule.turns != thread->schedule.turns || !schedule.turns)
        thread->doubt = thread->ran_at = now;
    thread->schedule = schedule;
}

/* True if it was running. */
static bool look_at(struct rs_cpython_poller *poller, struct process *process, struct thread *thread)
{
    bool is_runnable;
    int cpu;
    uint64_t now = now_of(poller), since = thread->looked_at, turns = thread->schedule.turns;
    thread->looked_at = now;
    if (!rs_cpython_task_state(&thread->task, &is_runnable, &cpu)) {
        rs_cpython_task_close(&thread->task);
        process->wants_listing = true;
        return false;
    }
    follow_schedule(thread, rs_cpython_task_schedule(&thread->task), now);
    bool has_slept_on = thread->was_asleep && turns && thread->schedule.turns == turns;
    if (!is_runnable) {
        thread->was_asleep = true;
        thread->doubt = UINT64_MAX;
        if (poller->options.reads_waits && !has_slept_on)
            read_wait(poller, process, thread, since);
        return false;
    }
    if (has_slept_on)
        return false;
    poller->pace.running++;
    if (poller->options.frequency)
        rs_cpython_affinity_note(&poller->affinity, thread->task.tid, cpu);
    thread->was_asleep = false;
    thread->doubt = RS_MIN(thread->doubt, now);
    thread->ran_at = process->needed_at = now;
    /* If we had to wait for its CPU, it was the thread that settled the moment, often with a system call. */
    struct rs_cpython_reading reading = {now, .is_doubtful = poller->is_late && cpu == sched_getcpu()};
    const struct rs_cpython_stack *stack =
        poller->options.frequency ? read_stack(poller, process, thread, false) : NULL;
    if (stack && now - thread->delayed_at < FARTHEST_PREFERRED &&
        rs_cpython_task_is_on_cpu(&thread->task, thread->schedule.turns))
        thread->doubt = UINT64_MAX;
    if (stack)
        rs_cpython_readings_add(&thread->running, &reading, stack);
    return true;
}

static uint64_t interval_of(const struct thread *thread, uint64_t now)
{
    uint64_t rest = now - RS_MIN(now, thread->ran_at);
    return rest < BUSY_TIME ? 0 : rest < IDLE_TIME ? QUIET_INTERVAL : IDLE_INTERVAL;
}

/* Gives how long it can do without another round. */
static uint64_t look_at_process(struct rs_cpython_poller *poller, struct process *process)
{
    uint64_t now = now_of(poller), interval = process->wants_listing ? QUIET_INTERVAL : IDLE_INTERVAL;
    if (process->ended_at)
        return IDLE_INTERVAL;
    bool is_starting = !process->round.count && now - process->needed_at < BUSY_TIME;
    if (is_starting || now - process->checked_at >= (now - process->needed_at < IDLE_TIME ? QUIET_INTERVAL : interval))
        keep_listed(poller, process, now);
    for (size_t i = 0, sleepers = 0; i < process->round.count; i++) {
        struct thread *thread = process->round.items[process->next++ % process->round.count];
        uint64_t wanted = interval_of(thread, now);
        interval = RS_MIN(interval, wanted);
        if (now - RS_MIN(now, thread->looked_at) >= wanted && !look_at(poller, process, thread) &&
            ++sleepers == MOST_SLEEPERS_SEEN && i + 1 < process->round.count)
            return 0;
    }
    return is_starting ? 0 : interval;
}

/* The time between rounds that keeps their cost within its share. It is reckoned anew after every few. */
static uint64_t pace(struct rs_cpython_poller *poller)
{
    struct pace *pace = &poller->pace;
    if (++pace->rounds < ROUNDS_FOR_PACE)
        return pace->interval;
    uint64_t cpu_time = rs_clock_read(CLOCK_THREAD_CPUTIME_ID), cost = cpu_time - pace->cpu_time;
    uint64_t percent = RS_MIN(RS_MAX(pace->running, pace->rounds) * PERCENT_FOR_THREAD, MOST_PERCENT * pace->rounds);
    uint64_t interval = RS_MIN(100 * cost / percent, IDLE_INTERVAL);
    /* Slowly, or what is dear to read would be read less. */
    *pace = (struct pace){.cpu_time = cpu_time, .interval = (7 * pace->interval + interval) / 8};
    return pace->interval;
}

static void *run(void *argument)
{
    struct rs_cpython_poller *poller = argument;
    uint64_t frequency = poller->options.frequency ? poller->options.frequency : MOST_FREQUENCY;
    uint64_t period = RS_SECOND / RS_MIN(RS_MAX(frequency, LEAST_FREQUENCY), MOST_FREQUENCY);
    pthread_setname_np(pthread_self(), "ringside-python");
    rs_thread_become_prompt(false);
    rs_cpython_affinity_init(&poller->affinity);
    pthread_mutex_lock(&poller->lock);
    while (!poller->is_stopping) {
        uint64_t began = rs_now(), interval = RS_SECOND;
        tidy(poller, now_of(poller));
        size_t looked = 0;
        for (; looked < poller->pids.count; looked++) {
            uint64_t wanted = look_at_process(poller, rs_map_pointer(&poller->processes, poller->pids.items[looked]));
            interval = RS_MIN(interval, wanted);
            pthread_mutex_unlock(&poller->lock);
            pthread_mutex_lock(&poller->lock);
        }
        pthread_mutex_unlock(&poller->lock);
        rs_cpython_affinity_settle(&poller->affinity);
        pthread_mutex_lock(&poller->lock);
        uint64_t affordable = pace(poller);
        interval = RS_MAX(RS_MAX(interval, period), affordable);
        /* Uneven, so as not to fall in step with the program. */
        uint64_t until = began + interval * 3 / 4 + rs_hash_u64(began) % (interval / 2);
        /* A process may have been added while the lock was free. */
        if (!poller->is_stopping && looked == poller->pids.count)
            pthread_cond_timedwait(&poller->changed, &poller->lock,
                                   &(struct timespec){(time_t)(until / RS_SECOND), (long)(until % RS_SECOND)});
        poller->is_late = rs_now() > until + LONGEST_WAKING;
    }
    pthread_mutex_unlock(&poller->lock);
    return NULL;
}

/* The interface ---------------------------------------------------------------------------------------------------- */

struct rs_cpython_poller *rs_cpython_poller_new(const struct rs_cpython_poller_options *options,
                                                struct rs_cpython_codes *codes)
{
    struct rs_cpython_poller *poller = malloc(sizeof *poller);
    if (!poller)
        return NULL;
    *poller = (struct rs_cpython_poller){*options, .lock = PTHREAD_MUTEX_INITIALIZER};
    if (!(poller->reader = rs_cpython_reader_new(codes, copy_memory, poller))) {
        free(poller);
        return NULL;
    }
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&poller->changed, &monotonic);
    pthread_condattr_destroy(&monotonic);
    return poller;
}

void rs_cpython_poller_free(struct rs_cpython_poller *poller)
{
    if (!poller)
        return;
    pthread_mutex_lock(&poller->lock);
    poller->is_stopping = true;
    pthread_cond_signal(&poller->changed);
    pthread_mutex_unlock(&poller->lock);
    if (poller->is_started)
        pthread_join(poller->thread, NULL);
    for (struct rs_map_entry *entry = NULL; (entry = rs_map_next(&poller->processes, entry));)
        free_process(entry->pointer);
    rs_map_free(&poller->processes);
    rs_vector_free(&poller->pids);
    rs_cpython_reader_free(poller->reader);
    pthread_cond_destroy(&poller->changed);
    pthread_mutex_destroy(&poller->lock);
    free(poller);
}

static struct process *add_process(struct rs_cpython_poller *poller, uint32_t pid)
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

bool rs_cpython_poller_add(struct rs_cpython_poller *poller, uint32_t pid, const struct rs_cpython_interpreter *python)
{
    pthread_mutex_lock(&poller->lock);
    uint64_t now = now_of(poller);
    /* The thread does this too, between the rounds that it must not disturb. */
    if (!poller->is_started)
        tidy(poller, now);
    struct process *process = add_process(poller, pid);
    bool is_new = process && (process->ended_at || process->python.python.runtime != python->runtime);
    if (process) {
        /* After an exec of the same program, the code is read again as if it were new. */
        rs_cpython_process_free(&process->python);
        process->python = (struct rs_cpython_process){*python};
        process->needed_at = now;
        process->ended_at = process->checked_at = 0;
        process->wants_listing = true;
    }
    pthread_cond_signal(&poller->changed);
    pthread_mutex_unlock(&poller->lock);
    return is_new;
}

void rs_cpython_poller_start(struct rs_cpython_poller *poller)
{
    pthread_mutex_lock(&poller->lock);
    if (!poller->is_started && (poller->options.frequency || poller->options.reads_waits))
        poller->is_started = rs_thread_start(&poller->thread, run, poller) == 0;
    pthread_mutex_unlock(&poller->lock);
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
    pthread_mutex_lock(&poller->lock);
    struct process *process = rs_map_pointer(&poller->processes, pid);
    const struct rs_cpython_stack *read = NULL;
    if (process && !process->ended_at) {
        uint64_t now = process->needed_at = now_of(poller);
        struct thread *thread = rs_map_pointer(&process->threads, tid);
        process->wants_listing |= (!thread || !thread->python.state) && now - process->listed_at > RS_MILLISECOND;
        if (process->wants_listing)
            list_threads(poller, process, now);
        thread = rs_map_pointer(&process->threads, tid);
        read = thread && thread->python.state ? read_stack(poller, process, thread, true) : NULL;
    }
    bool found = read && give(&read->head, read->frames, stack);
    pthread_mutex_unlock(&poller->lock);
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
    pthread_mutex_lock(&poller->lock);
    struct thread *thread = find_thread(poller, pid, tid, time);
    const struct rs_cpython_reading *reading = NULL;
    if (thread) {
        thread->ran_at = RS_MAX(thread->ran_at, time);
        reading = rs_cpython_readings_nearest(&thread->running, time, FARTHEST_PREFERRED, false);
        reading = reading ? reading : rs_cpython_readings_nearest(&thread->running, time, FARTHEST_READING, true);
    }
    /* What a thread did before we found it is not known. */
    bool found = reading && time + QUIET_INTERVAL >= thread->found_at && give(&reading->head, reading->frames, stack);
    pthread_mutex_unlock(&poller->lock);
    return found;
}

bool rs_cpython_poller_find_wait(struct rs_cpython_poller *poller, uint32_t pid, uint32_t tid, uint64_t time,
                                 uint64_t sp, uint64_t pc, struct rs_buffer *stack)
{
    pthread_mutex_lock(&poller->lock);
    struct thread *thread = find_thread(poller, pid, tid, time);
    const struct rs_cpython_reading *reading = thread ? rs_cpython_readings_next(&thread->waits, time) : NULL;
    bool found = reading && time + QUIET_INTERVAL >= reading->since && reading->sp == sp && reading->pc == pc &&
                 give(&reading->head, reading->frames, stack);
    pthread_mutex_unlock(&poller->lock);
    return found;
}
