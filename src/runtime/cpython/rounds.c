/* SPDX-License-Identifier: MIT */
/* Which threads the poller looks at, when, and from which CPU. */
#include "runtime/cpython/polled.h"

/* A thread that has run this recently is looked at in every round; one that has not, at QUIET_INTERVAL, and then less.
 */
#define BUSY_TIME (2 * RS_SECOND)
#define IDLE_TIME (20 * RS_SECOND)
#define IDLE_INTERVAL (100 * RS_MILLISECOND)
/* In one round, for each process. A round goes on where the last one stopped. */
#define MOST_SLEEPERS_SEEN 4
/* A shorter wait for a CPU is likely to be for us, and we come at no particular place. */
#define LONGEST_DELAY (300 * RS_MICROSECOND)
/* A helper gives a thread back once it has not been running for so many looks. */
#define MOST_LOOKS_ASLEEP 3

struct helped {
    uint32_t pid, tid;
};

/* While several threads run at once, each is read by a helper that stays on its CPU. See affinity.h. */
struct helper {
    struct rs_cpython_ticker ticker;
    struct rs_cpython_poller *poller;
    int cpu;
    RS_VECTOR(struct helped) threads;
};

/* Looking at a thread ---------------------------------------------------------------------------------------------- */

static void read_wait(struct rs_cpython_poller *poller, struct process *process, struct thread *thread, uint64_t since)
{
    struct rs_cpython_reading reading = {now_of(poller), since};
    uint64_t sp, pc;
    if (!rs_cpython_task_registers(&thread->task, &reading.sp, &reading.pc))
        return;
    const struct rs_cpython_stack *stack = rs_polled_read_stack(poller, process, thread, true);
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
    struct rs_cpython_ticker *ticker = thread->helper ? &thread->helper->ticker : &poller->main;
    bool is_runnable;
    uint64_t now = now_of(poller), since = thread->looked_at, turns = thread->schedule.turns;
    uint64_t cpu_time = thread->schedule.cpu_time;
    thread->looked_at = now;
    if (!rs_cpython_task_state(&thread->task, &is_runnable, &thread->cpu)) {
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
    /* It has been waiting for our own CPU since we last read it. */
    if (turns && thread->schedule.turns == turns && thread->cpu == sched_getcpu() &&
        cpu_time == thread->schedule.cpu_time)
        return true;
    ticker->running++;
    thread->was_asleep = false;
    thread->doubt = RS_MIN(thread->doubt, now);
    thread->ran_at = process->needed_at = now;
    /* If we had to wait for its CPU, it was the thread that settled the moment, often with a system call. */
    struct rs_cpython_reading reading = {now, .is_doubtful = ticker->is_late && thread->cpu == sched_getcpu()};
    const struct rs_cpython_stack *stack =
        poller->options.frequency ? rs_polled_read_stack(poller, process, thread, false) : NULL;
    if (stack && now - thread->delayed_at < FARTHEST_PREFERRED &&
        rs_cpython_task_is_on_cpu(&thread->task, thread->schedule.turns))
        thread->doubt = UINT64_MAX;
    if (stack)
        rs_cpython_readings_add(&thread->running, &reading, stack);
    return true;
}

/* Helpers ---------------------------------------------------------------------------------------------------------- */

static bool hand_over(struct rs_cpython_poller *poller, struct thread *thread);

/* False when the thread is no longer this helper's. */
static bool help_with(struct helper *helper, struct helped ids)
{
    struct rs_cpython_poller *poller = helper->poller;
    struct process *process = rs_map_pointer(&poller->processes, ids.pid);
    struct thread *thread = process ? rs_map_pointer(&process->threads, ids.tid) : NULL;
    if (!thread || thread->helper != helper)
        return false;
    /* It has just been handed over. An early second reading would give the later part of a short run too much. */
    if (now_of(poller) - thread->looked_at < rs_cpython_tickers_interval(&poller->tickers) / 2)
        return true;
    bool is_running = thread->python.state && look_at(poller, process, thread);
    thread->looks_asleep = is_running ? 0 : thread->looks_asleep + 1;
    if (is_running ? !hand_over(poller, thread) : thread->looks_asleep >= MOST_LOOKS_ASLEEP) {
        thread->helper = NULL;
        rs_cpython_ticker_wake(&poller->main);
    }
    return thread->helper == helper;
}

static uint64_t run_helper_round(struct rs_cpython_ticker *ticker)
{
    struct helper *helper = RS_CONTAINER_OF(ticker, struct helper, ticker);
    size_t kept = 0;
    /* However many threads want its CPU, that is all they can use. */
    uint64_t most_running = ticker->running + 1;
    for (size_t i = 0; i < helper->threads.count; i++)
        if (help_with(helper, helper->threads.items[i]))
            helper->threads.items[kept++] = helper->threads.items[i];
    helper->threads.count = kept;
    ticker->running = RS_MIN(ticker->running, most_running);
    return kept ? 0 : RS_CPYTHON_REST;
}

static void begin_helper(struct rs_cpython_ticker *ticker)
{
    const struct helper *helper = RS_CONTAINER_OF(ticker, struct helper, ticker);
    rs_cpython_affinity_move(&helper->poller->affinity, helper->cpu);
}

/* Gives a running thread to the helper on its CPU, unless it is there already. False if it cannot have one. */
static bool hand_over(struct rs_cpython_poller *poller, struct thread *thread)
{
    if (poller->is_stopping || !rs_cpython_affinity_may_share(&poller->affinity, thread->task.tid, thread->cpu))
        return false;
    struct rs_map_entry *entry = rs_map_insert(&poller->helpers, (uint64_t)thread->cpu);
    struct helper *helper = entry ? entry->pointer : NULL;
    if (entry && !helper && (helper = entry->pointer = malloc(sizeof *helper)))
        *helper = (struct helper){{&poller->tickers, begin_helper, run_helper_round}, poller, thread->cpu};
    if (!helper || helper == thread->helper)
        return helper != NULL;
    if (!rs_cpython_ticker_start(&helper->ticker) ||
        !rs_vector_push(&helper->threads, (struct helped){thread->task.pid, thread->task.tid}))
        return false;
    thread->helper = helper;
    thread->looks_asleep = 0;
    if (helper->threads.count == 1)
        rs_cpython_ticker_wake(&helper->ticker);
    return true;
}

/* The main ticker -------------------------------------------------------------------------------------------------- */

static uint64_t interval_of(const struct thread *thread, uint64_t now)
{
    uint64_t rest = now - RS_MIN(now, thread->ran_at);
    return rest < BUSY_TIME ? 0 : rest < IDLE_TIME ? QUIET_INTERVAL : IDLE_INTERVAL;
}

static bool has_helpers(const struct rs_cpython_poller *poller)
{
    return poller->tickers.active > 1;
}

static bool wants_helpers(const struct rs_cpython_poller *poller)
{
    return has_helpers(poller) || rs_cpython_affinity_is_crowded(&poller->affinity);
}

/* Gives how long it can do without another round. */
static uint64_t look_at_process(struct rs_cpython_poller *poller, struct process *process)
{
    uint64_t now = now_of(poller), interval = process->wants_listing ? QUIET_INTERVAL : IDLE_INTERVAL;
    if (process->ended_at)
        return IDLE_INTERVAL;
    bool is_starting = !process->round.count && now - process->needed_at < BUSY_TIME;
    if (is_starting || now - process->checked_at >= (now - process->needed_at < IDLE_TIME ? QUIET_INTERVAL : interval))
        rs_polled_keep_listed(poller, process, now);
    for (size_t i = 0, sleepers = 0; i < process->round.count; i++) {
        struct thread *thread = process->round.items[process->next++ % process->round.count];
        uint64_t wanted = thread->helper ? QUIET_INTERVAL : interval_of(thread, now);
        interval = RS_MIN(interval, wanted);
        if (thread->helper || now - RS_MIN(now, thread->looked_at) < wanted)
            continue;
        if (!look_at(poller, process, thread)) {
            if (++sleepers == MOST_SLEEPERS_SEEN && i + 1 < process->round.count)
                return 0;
        } else if (poller->options.frequency && !(wants_helpers(poller) && hand_over(poller, thread))) {
            rs_cpython_affinity_note(&poller->affinity, thread->task.tid, thread->cpu);
        }
    }
    return is_starting ? 0 : interval;
}

static void begin_main(struct rs_cpython_ticker *ticker)
{
    rs_cpython_affinity_init(&RS_CONTAINER_OF(ticker, struct rs_cpython_poller, main)->affinity);
}

static uint64_t run_main_round(struct rs_cpython_ticker *ticker)
{
    struct rs_cpython_poller *poller = RS_CONTAINER_OF(ticker, struct rs_cpython_poller, main);
    uint64_t interval = RS_SECOND;
    rs_polled_tidy(poller, now_of(poller));
    for (size_t i = 0; i < poller->pids.count; i++) {
        uint64_t wanted = look_at_process(poller, rs_map_pointer(&poller->processes, poller->pids.items[i]));
        interval = RS_MIN(interval, wanted);
        pthread_mutex_unlock(&poller->tickers.lock);
        pthread_mutex_lock(&poller->tickers.lock);
    }
    bool is_helped = has_helpers(poller);
    pthread_mutex_unlock(&poller->tickers.lock);
    rs_cpython_affinity_settle(&poller->affinity, is_helped);
    pthread_mutex_lock(&poller->tickers.lock);
    return interval;
}

void rs_polled_begin_rounds(struct rs_cpython_poller *poller)
{
    if (!poller->main.is_started)
        poller->main = (struct rs_cpython_ticker){&poller->tickers, begin_main, run_main_round};
    rs_cpython_ticker_start(&poller->main);
}

void rs_polled_end_rounds(struct rs_cpython_poller *poller)
{
    pthread_mutex_lock(&poller->tickers.lock);
    poller->is_stopping = true;
    pthread_mutex_unlock(&poller->tickers.lock);
    /* The helpers first, since they wake the main ticker. */
    for (struct rs_map_entry *entry = NULL; (entry = rs_map_next(&poller->helpers, entry));)
        if (entry->pointer)
            rs_cpython_ticker_stop(&((struct helper *)entry->pointer)->ticker);
    rs_cpython_ticker_stop(&poller->main);
    for (struct rs_map_entry *entry = NULL; (entry = rs_map_next(&poller->helpers, entry));) {
        struct helper *helper = entry->pointer;
        if (helper)
            rs_vector_free(&helper->threads);
        free(helper);
    }
    rs_map_free(&poller->helpers);
}
