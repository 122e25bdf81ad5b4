/* SPDX-License-Identifier: MIT */
#include "flight/recorder.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/fork.h"
#include "base/thread.h"
#include "flight/dispatch.h"
#include "flight/overwrite.h"
#include "flight/tracer.h"
#include "flight/watch_crash.h"

#define DEFAULT_WINDOW (30 * RS_SECOND)
#define LONGEST_WINDOW (365 * 86400 * RS_SECOND)
#define DEFAULT_MEMORY (64 * RS_MIB)
#define LEAST_MEMORY (64 * RS_KIB)
#define DEFAULT_FILES 100
#define DEFAULT_BYTES (1024 * RS_MIB)
/* Even a recorder with nothing to do lets go of old history and files in the end. */
#define LONGEST_SLEEP (10 * RS_SECOND)

/* What other threads write to the recorder's pipe. It is small enough to go in whole. */
struct order {
    bool finishes;
    struct rs_flight_ending ending;
    uint64_t time;
    char reason[RS_TRIGGER_TEXT_SIZE];
};

/* Once it runs, the members belong to its thread. */
struct rs_flight {
    struct rs_flight_settings settings;
    struct rs_surroundings around;
    struct rs_watchers watchers;
    struct rs_history history;
    struct rs_schedule schedule;
    struct rs_tracer tracer;
    struct rs_intake *intake;
    struct rs_dispatcher *dispatcher;

    int orders[2], ended;    /* a pipe and an eventfd */
    struct stat orders_file; /* by which a child knows that it has not closed the pipe */
    struct rs_fork_guard fork_guard;
    pthread_mutex_t fork_lock;
    pthread_t thread;
    bool has_thread, target_ended;
    struct rs_error failure; /* its code is 0 when there was none */
};

static bool fire(void *flight, const struct rs_firing *firing)
{
    return rs_schedule_fire(&((struct rs_flight *)flight)->schedule, firing);
}

static int keep(void *flight, const struct rs_moment *moment, const struct rs_sample *sample RS_UNUSED)
{
    return rs_history_add(&((struct rs_flight *)flight)->history, moment);
}

static bool free_breakpoint(void *context)
{
    struct rs_flight *flight = context;
    return flight->watchers.crash && rs_crash_watcher_free_breakpoint(flight->watchers.crash);
}

static int choose_limits(struct rs_flight_settings *settings, struct rs_error *error)
{
    /* Periodic snapshots then cover all time, and none of it twice. */
    for (size_t i = 0; !settings->window && i < settings->trigger_count; i++)
        if (settings->triggers[i].kind == RS_TRIGGER_EVERY)
            settings->window = settings->triggers[i].duration;
    settings->window = settings->window ? settings->window : DEFAULT_WINDOW;
    settings->burst = settings->burst ? settings->burst : RS_SECOND;
    settings->max_memory = settings->max_memory ? settings->max_memory : DEFAULT_MEMORY;
    settings->max_files = settings->max_files ? settings->max_files : DEFAULT_FILES;
    settings->max_bytes = settings->max_bytes ? settings->max_bytes : DEFAULT_BYTES;
    if (RS_MAX(RS_MAX(settings->window, settings->after), settings->burst) > LONGEST_WINDOW)
        return rs_fail(error, EINVAL, "a window may be at most a year");
    if (settings->max_memory < LEAST_MEMORY)
        return rs_fail(error, EINVAL, "the history needs at least %zu KiB of memory", LEAST_MEMORY / RS_KIB);
    if (settings->trigger_count > RS_MAX_TRIGGERS)
        return rs_fail(error, EINVAL, "there may be at most %d triggers", RS_MAX_TRIGGERS);
    return 0;
}

static void complete_session(struct rs_flight *flight, struct rs_session_settings *session)
{
    struct rs_plan_settings *plan = &session->plan;
    const struct rs_flight_settings *settings = &flight->settings;
    /* A window of stack copies would take gigabytes, and unwinding them at once loses nothing. */
    if (plan->call_graph == RS_CALL_GRAPH_DWARF)
        plan->call_graph = RS_CALL_GRAPH_WHOLE;
    flight->around.overwrites = plan->overwrite = plan->call_graph == RS_CALL_GRAPH_FP && !settings->form.append;
    plan->has_clock = true;
    plan->clock = CLOCK_MONOTONIC;
    if (plan->overwrite && !plan->ring_size) {
        const struct rs_cpus *cpus = session->target->cpus;
        size_t cpu_count = cpus ? rs_cpus_count(cpus) : (size_t)sysconf(_SC_NPROCESSORS_ONLN);
        plan->ring_size =
            rs_overwrite_ring_size(plan, settings->window + settings->after, settings->max_memory, cpu_count);
        while (plan->ring_size > 64 * RS_KIB && plan->ring_size > rs_lockable_for_each_cpu(cpu_count) / 2)
            plan->ring_size /= 2;
    }
    rs_watchers_plan(&flight->watchers, plan);
}

static int open_descriptors(struct rs_flight *flight, struct rs_error *error)
{
    if (pipe2(flight->orders, O_CLOEXEC | O_NONBLOCK) < 0 || fstat(flight->orders[1], &flight->orders_file) < 0 ||
        (flight->ended = eventfd(0, EFD_CLOEXEC)) < 0)
        return rs_fail_errno(error, "cannot set the recorder up");
    return 0;
}

/* The pipe stays, both ends, so that a worker can still fire its parent's recorder and gets no SIGPIPE. */
static void leave_to_parent(struct rs_fork_guard *guard)
{
    struct rs_flight *flight = RS_CONTAINER_OF(guard, struct rs_flight, fork_guard);
    rs_dispatcher_leave_to_parent(flight->dispatcher);
    rs_file_close(&flight->ended);
}

struct rs_flight *rs_flight_new(const struct rs_flight_settings *settings, struct rs_session_settings *session,
                                struct rs_error *error)
{
    struct rs_flight *flight = rs_new(sizeof *flight, error);
    if (!flight)
        return NULL;
    flight->settings = *settings;
    flight->fork_lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    flight->fork_guard = (struct rs_fork_guard){&flight->fork_lock, leave_to_parent};
    flight->orders[0] = flight->orders[1] = flight->ended = -1;
    flight->around = (struct rs_surroundings){session->target,        .history = &flight->history,
                                              .fire = fire,           .keep = keep,
                                              .fire_context = flight, .free_breakpoint = free_breakpoint,
                                              .warn = settings->warn, .warn_context = settings->context};
    if (choose_limits(&flight->settings, error) < 0 ||
        rs_watchers_init(&flight->watchers, &flight->settings, &flight->around, error) < 0 ||
        open_descriptors(flight, error) < 0 ||
        !(flight->intake = rs_intake_new(&flight->around, &flight->watchers, error)) ||
        !(flight->dispatcher = rs_dispatcher_new(&flight->settings, &flight->around, &flight->watchers, flight->intake,
                                                 &flight->schedule, &flight->fork_lock, error))) {
        rs_flight_free(flight);
        return NULL;
    }
    flight->schedule = (struct rs_schedule){flight->settings.window, flight->settings.after, flight->settings.burst,
                                            flight->settings.form.append != NULL};
    complete_session(flight, session);
    rs_fork_guard_add(&flight->fork_guard);
    return flight;
}

static int check_events(const struct rs_flight *flight, const struct rs_plan *plan, struct rs_error *error)
{
    for (const struct rs_planned_event *event = plan->events.items; event < plan->events.items + plan->events.count;
         event++) {
        bool keeps_copies = event->call_graph == RS_CALL_GRAPH_DWARF ||
                            (event->attr.attr.write_backward && event->call_graph == RS_CALL_GRAPH_WHOLE);
        if (event->writes_trace || keeps_copies ||
            (event->role != RS_PLAN_TRIGGER && event->attr.attr.write_backward != flight->around.overwrites))
            return rs_fail(error, EINVAL,
                           "%s: a flight recorder keeps no hardware trace, and chooses rings and stack copies itself",
                           event->name);
    }
    return 0;
}

int rs_flight_attach(struct rs_flight *flight, struct rs_session *session, struct rs_error *error)
{
    struct rs_surroundings *around = &flight->around;
    int result = check_events(flight, rs_session_plan(session), error);
    if (result < 0)
        return result;
    struct rs_stage *stage = rs_stage_new(session, around->warn, around->warn_context, error);
    if (!stage)
        return -error->code;
    rs_surroundings_attach(around, session, stage);
    flight->history.settings =
        (struct rs_history_settings){around->header, flight->settings.window, flight->settings.max_memory,
                                     rs_plan_wait_event(rs_session_plan(session)), flight->around.overwrites};
    rs_old_heap_init(&flight->history.heap, around->header, flight->settings.max_memory / 2);
    result = rs_watchers_attach(&flight->watchers, error);
    if (result == 0)
        rs_watchers_start_tracer(&flight->watchers, around, flight->settings.ptrace, &flight->tracer);
    return result;
}

enum {
    SESSION,
    ORDERS,
    TRACER,
    DISPATCHER,
    WATCHERS = DISPATCHER + RS_DISPATCHER_WAITS
};

static int sleep_time(const struct rs_flight *flight)
{
    uint64_t now = rs_now(), until = RS_MIN(now + LONGEST_SLEEP, rs_schedule_missed_at(&flight->schedule));
    if (flight->schedule.is_pending && !rs_dispatcher_is_writing(flight->dispatcher))
        until = RS_MIN(until, flight->schedule.pending.end);
    for (size_t i = 0; i < flight->watchers.count; i++)
        until = RS_MIN(until, flight->watchers.items[i]->deadline);
    return (int)((rs_time_before(until, now) + RS_MILLISECOND - 1) / RS_MILLISECOND);
}

/* True when one of them ends the recording. */
static bool take_orders(struct rs_flight *flight, struct rs_flight_ending *ending)
{
    struct order order;
    while (read(flight->orders[0], &order, sizeof order) == sizeof order) {
        if (order.finishes) {
            *ending = order.ending;
            return true;
        }
        struct rs_firing firing = rs_firing_of(RS_TRIGGER_SIGNAL, order.reason, order.time);
        rs_schedule_fire(&flight->schedule, &firing);
    }
    return false;
}

static void fire_exit(struct rs_flight *flight)
{
    /* A crash's snapshot stands for the exit that follows it. */
    if (flight->watchers.on_exit &&
        !(flight->watchers.crash && rs_crash_watcher_saw_target_crash(flight->watchers.crash))) {
        struct rs_firing firing = rs_firing_of(RS_TRIGGER_EXIT, flight->watchers.on_exit->text, rs_now());
        rs_schedule_fire(&flight->schedule, &firing);
    }
    flight->watchers.on_exit = NULL;
}

static int catch_up(void *intake, struct rs_error *error)
{
    return rs_intake_catch_up(intake, error);
}

/* Brings every source of triggers up to date. */
static int look_around(struct rs_flight *flight, struct rs_error *error)
{
    if (flight->watchers.crash && rs_crash_watcher_collect_deaths(flight->watchers.crash) < 0)
        return rs_fail_memory(error);
    int result =
        rs_watchers_hear_tracer(&flight->watchers, &flight->around, &flight->tracer, catch_up, flight->intake, error);
    if (result == 0)
        result = rs_intake_catch_up(flight->intake, error);
    for (size_t i = 0; i < flight->watchers.count; i++)
        flight->watchers.items[i]->is_ready = true;
    return result < 0 ? result : rs_watchers_settle(&flight->watchers, error);
}

static int notice_target_end(struct rs_flight *flight, struct rs_error *error)
{
    if (flight->target_ended || flight->around.target->scope != RS_SCOPE_TASKS ||
        !rs_session_target_ended(flight->around.session))
        return 0;
    flight->target_ended = true;
    if (flight->watchers.crash)
        rs_crash_watcher_await_deaths(flight->watchers.crash);
    int result = look_around(flight, error);
    fire_exit(flight);
    eventfd_write(flight->ended, 1);
    return result;
}

/* Waits for something to do, and does it. 1 when the recording is to end. */
static int turn(struct rs_flight *flight, bool *is_behind, struct rs_flight_ending *ending, struct rs_error *error)
{
    struct pollfd waits[WATCHERS + RS_MAX_TRIGGERS] = {
        [SESSION] = {rs_session_descriptor(flight->around.session), POLLIN},
        [ORDERS] = {flight->orders[0], POLLIN},
        [TRACER] = {flight->tracer.helper ? flight->tracer.socket : -1, POLLIN},
    };
    rs_dispatcher_waits(flight->dispatcher, &waits[DISPATCHER]);
    for (size_t i = 0; i < flight->watchers.count; i++)
        waits[WATCHERS + i] = (struct pollfd){flight->watchers.items[i]->descriptor, POLLIN};
    poll(waits, WATCHERS + flight->watchers.count, *is_behind ? 0 : sleep_time(flight));

    rs_dispatcher_serve(flight->dispatcher, &waits[DISPATCHER]);
    if (waits[ORDERS].revents && take_orders(flight, ending))
        return 1;
    bool is_urgent = waits[TRACER].revents;
    for (size_t i = 0; i < flight->watchers.count; i++)
        is_urgent |= waits[WATCHERS + i].revents;

    int result = is_urgent ? look_around(flight, error) : 0;
    if (result == 0)
        result = rs_intake_take_some(flight->intake, error);
    *is_behind = result > 0;
    if (result < 0 || (result = rs_watchers_settle(&flight->watchers, error)) < 0 ||
        (result = notice_target_end(flight, error)) < 0 ||
        (result = rs_intake_tidy(flight->intake, &flight->schedule, rs_dispatcher_is_writing(flight->dispatcher),
                                 error)) < 0)
        return result;
    rs_dispatcher_relieve(flight->dispatcher);
    rs_dispatcher_warm_up(flight->dispatcher);
    rs_dispatcher_tell_missed(flight->dispatcher, false);
    return rs_dispatcher_begin_snapshot(flight->dispatcher, false, error);
}

static int fire_last_triggers(struct rs_flight *flight, struct rs_flight_ending ending, struct rs_error *error)
{
    const struct rs_capture_target *target = flight->around.target;
    int result = look_around(flight, error);
    if (result < 0)
        return result;
    if (flight->watchers.crash &&
        rs_crash_watcher_take_death(flight->watchers.crash, target->command, ending.fatal_signal) < 0)
        return rs_fail_memory(error);
    for (size_t i = 0; i < flight->watchers.count; i++)
        if (flight->watchers.items[i]->ops->finish &&
            flight->watchers.items[i]->ops->finish(flight->watchers.items[i], rs_now()) < 0)
            return rs_fail_memory(error);
    if (ending.command_ended)
        fire_exit(flight);
    if (flight->schedule.is_continuous) {
        struct rs_firing last = rs_firing_of(RS_TRIGGER_EXIT, NULL, rs_now());
        rs_schedule_fire(&flight->schedule, &last);
    }
    return rs_watchers_verify(&flight->watchers, error);
}

static void *run(void *argument)
{
    struct rs_flight *flight = argument;
    struct rs_flight_ending ending = {0};
    struct rs_error error;
    int result = 0;
    pthread_setname_np(pthread_self(), "ringside-flight");
    for (bool is_behind = true; result == 0;)
        result = turn(flight, &is_behind, &ending, &error);
    if (result > 0)
        result = fire_last_triggers(flight, ending, &error);
    rs_tracer_stop(&flight->tracer);
    rs_dispatcher_end_snapshot(flight->dispatcher);
    if (result == 0)
        result = rs_dispatcher_begin_snapshot(flight->dispatcher, true, &error);
    rs_dispatcher_end_snapshot(flight->dispatcher);
    rs_dispatcher_tell_missed(flight->dispatcher, true);

    if (result < 0) {
        flight->failure = error;
        rs_flight_warn(&flight->around, "recording has stopped: %s", error.message);
    }
    rs_dispatcher_stop_serving(flight->dispatcher);
    eventfd_write(flight->ended, 1);
    return NULL;
}

int rs_flight_run(struct rs_flight *flight, struct rs_error *error)
{
    flight->around.started_at = rs_session_account(flight->around.session).start_time;
    int result = rs_intake_catch_up(flight->intake, error);
    if (result == 0)
        result = rs_watchers_settle(&flight->watchers, error);
    if (result == 0 && flight->around.target->scope == RS_SCOPE_TASKS)
        result = rs_watchers_verify(&flight->watchers, error);
    if (result == 0 && (result = rs_thread_start(&flight->thread, run, flight)) < 0)
        return rs_fail(error, -result, "cannot start a thread: %s", strerror(-result));
    flight->has_thread = result == 0;
    return result;
}

int rs_flight_descriptor(const struct rs_flight *flight)
{
    return flight->ended;
}

const char *rs_flight_directory(const struct rs_flight *flight)
{
    return rs_dispatcher_directory(flight->dispatcher);
}

void *rs_flight_context(const struct rs_flight *flight)
{
    return flight->settings.context;
}

void rs_flight_trigger(struct rs_flight *flight, const char *reason)
{
    int saved = errno;
    struct order order = {.time = rs_now()};
    if (reason)
        memcpy(order.reason, reason, strnlen(reason, sizeof order.reason - 1));
    /* A daemon may have closed the pipe, and opened something else under its number. A full pipe holds a burst. */
    struct stat file;
    if (!fstat(flight->orders[1], &file) && file.st_dev == flight->orders_file.st_dev &&
        file.st_ino == flight->orders_file.st_ino) {
        RS_UNUSED ssize_t written = write(flight->orders[1], &order, sizeof order);
    }
    errno = saved;
}

int rs_flight_finish(struct rs_flight *flight, struct rs_flight_ending ending, struct rs_error *error)
{
    if (!flight->has_thread)
        return 0;
    struct order order = {.finishes = true, .ending = ending};
    /* The pipe stays full only if the thread has ended already. */
    int ended = EBUSY;
    while (write(flight->orders[1], &order, sizeof order) < 0 && (ended = pthread_tryjoin_np(flight->thread, NULL)))
        poll(&(struct pollfd){flight->orders[1], POLLOUT}, 1, 10);
    if (ended != 0)
        pthread_join(flight->thread, NULL);
    flight->has_thread = false;
    const struct rs_error *failure =
        flight->failure.code ? &flight->failure : rs_dispatcher_failure(flight->dispatcher);
    return failure->code ? rs_fail(error, failure->code, "%s", failure->message) : 0;
}

void rs_flight_free(struct rs_flight *flight)
{
    if (!flight)
        return;
    rs_flight_finish(flight, (struct rs_flight_ending){0}, NULL);
    rs_fork_guard_remove(&flight->fork_guard);
    rs_tracer_stop(&flight->tracer);
    rs_watchers_free(&flight->watchers);
    rs_history_free(&flight->history);
    rs_stage_free(flight->around.stage);
    rs_dispatcher_free(flight->dispatcher);
    rs_intake_free(flight->intake);
    rs_file_close(&flight->orders[0]);
    rs_file_close(&flight->orders[1]);
    rs_file_close(&flight->ended);
    free(flight);
}
