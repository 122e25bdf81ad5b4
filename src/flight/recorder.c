/* SPDX-License-Identifier: MIT */
/* Setting a recorder up, and taking it down. */
#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/thread.h"
#include "count/privileged.h"
#include "flight/overwrite.h"
#include "flight/state.h"
#include "flight/watch_crash.h"

#define DEFAULT_WINDOW (30 * RS_SECOND)
#define LONGEST_WINDOW (365 * 86400 * RS_SECOND)
#define DEFAULT_MEMORY (64 * RS_MIB)
#define LEAST_MEMORY (64 * RS_KIB)
#define DEFAULT_FILES 100
#define DEFAULT_BYTES (1024 * RS_MIB)

static bool fire(void *flight, const struct rs_firing *firing)
{
    return rs_schedule_fire(&((struct rs_flight *)flight)->schedule, firing);
}

static bool free_breakpoint(void *context)
{
    struct rs_flight *flight = context;
    return flight->crash && rs_crash_watcher_free_breakpoint(flight->crash);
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

static struct rs_watcher *make_watcher(struct rs_flight *flight, const struct rs_trigger *trigger,
                                       struct rs_error *error)
{
    switch (trigger->kind) {
    case RS_TRIGGER_CRASH:
        return flight->crash = rs_crash_watcher_new(trigger, &flight->around, flight->settings.parser, error);
    case RS_TRIGGER_EVENT:
        return rs_event_watcher_new(trigger, &flight->around, flight->settings.parser, error);
    case RS_TRIGGER_CPU:
        return rs_cpu_watcher_new(trigger, &flight->around, error);
    case RS_TRIGGER_EVERY:
        return rs_interval_watcher_new(trigger, &flight->around, error);
    default:
        return rs_function_watcher_new(trigger, &flight->around, flight->settings.window, error);
    }
}

static int make_watchers(struct rs_flight *flight, struct rs_error *error)
{
    const struct rs_capture_target *target = flight->around.target;
    for (size_t i = 0; i < flight->settings.trigger_count; i++) {
        const struct rs_trigger *trigger = &flight->triggers[i];
        flight->triggers[i] = flight->settings.triggers[i];
        if (trigger->kind == RS_TRIGGER_EXIT && rs_capture_target_is_cpu_wide(target) && !target->command)
            return rs_fail(error, EINVAL, "trigger 'exit' needs a command or a process, which can end");
        if (trigger->kind == RS_TRIGGER_EXIT)
            flight->on_exit = trigger;
        if (trigger->kind == RS_TRIGGER_EXIT || (trigger->kind == RS_TRIGGER_CRASH && flight->crash))
            continue;
        if (!(flight->watchers[flight->watcher_count] = make_watcher(flight, trigger, error)))
            return -error->code;
        flight->watcher_count++;
    }
    flight->settings.triggers = flight->triggers;
    return 0;
}

/* The events that snapshots leave out come last, so that the others keep their indexes. */
static void plan_triggers(struct rs_flight *flight, struct rs_plan_settings *plan)
{
    plan->triggers = flight->planned;
    for (int hidden = 0; hidden < 2; hidden++) {
        for (size_t i = 0; i < flight->watcher_count; i++) {
            struct rs_watcher *watcher = flight->watchers[i];
            if (!watcher->planned.attr || watcher->in_snapshots == hidden)
                continue;
            watcher->position = plan->trigger_count++;
            flight->planned[watcher->position] = watcher->planned;
            flight->hidden_events += (size_t)hidden;
        }
    }
}

static void complete_session(struct rs_flight *flight, struct rs_session_settings *session)
{
    struct rs_plan_settings *plan = &session->plan;
    const struct rs_flight_settings *settings = &flight->settings;
    /* A window of stack copies would take gigabytes, and unwinding them at once loses nothing. */
    if (plan->call_graph == RS_CALL_GRAPH_DWARF)
        plan->call_graph = RS_CALL_GRAPH_WHOLE;
    flight->overwrites = plan->overwrite = plan->call_graph == RS_CALL_GRAPH_FP;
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
    plan_triggers(flight, plan);
}

static int open_descriptors(struct rs_flight *flight, struct rs_error *error)
{
    if (pipe2(flight->orders, O_CLOEXEC | O_NONBLOCK) < 0 || fstat(flight->orders[1], &flight->orders_file) < 0 ||
        (flight->job_done = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) < 0 ||
        (flight->ended = eventfd(0, EFD_CLOEXEC)) < 0)
        return rs_fail_errno(error, "cannot set the recorder up");
    const struct rs_flight_settings *settings = &flight->settings;
    struct rs_server_handlers handlers = rs_flight_server_handlers(flight);
    struct rs_retention caps = {settings->max_files, settings->max_bytes, settings->defers_removal, settings->context};
    int result = rs_folder_open(&flight->folder, settings->directory, &caps, error);
    if (result == 0 && !(flight->server = rs_server_open(&flight->folder, &handlers, error)))
        return -error->code;
    return result;
}

/* The pipe stays, both ends, so that a worker can still fire its parent's recorder and gets no SIGPIPE. */
static void leave_to_parent(struct rs_fork_guard *guard)
{
    struct rs_flight *flight = RS_CONTAINER_OF(guard, struct rs_flight, fork_guard);
    rs_server_leave_to_parent(flight->server);
    rs_folder_leave_to_parent(&flight->folder);
    rs_file_close(&flight->job_done);
    rs_file_close(&flight->ended);
}

struct rs_flight *rs_flight_new(const struct rs_flight_settings *settings, struct rs_session_settings *session,
                                struct rs_error *error)
{
    struct rs_flight *flight = calloc(1, sizeof *flight);
    if (!flight) {
        rs_error_set(error, ENOMEM, "out of memory");
        return NULL;
    }
    flight->settings = *settings;
    flight->fork_lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    flight->fork_guard = (struct rs_fork_guard){&flight->fork_lock, leave_to_parent};
    flight->orders[0] = flight->orders[1] = flight->job_done = flight->ended = flight->folder.fd = -1;
    flight->around = (struct rs_surroundings){session->target,
                                              .history = &flight->history,
                                              .fire = fire,
                                              .fire_context = flight,
                                              .free_breakpoint = free_breakpoint,
                                              .warn = settings->warn,
                                              .warn_context = settings->context};
    if (choose_limits(&flight->settings, error) < 0 || make_watchers(flight, error) < 0 ||
        open_descriptors(flight, error) < 0) {
        rs_flight_free(flight);
        return NULL;
    }
    flight->schedule = (struct rs_schedule){flight->settings.window, flight->settings.after, flight->settings.burst};
    complete_session(flight, session);
    rs_fork_guard_add(&flight->fork_guard);
    return flight;
}

/* Whatever goes wrong here costs a stack or the first few calls, and is no reason not to record. */
static void start_tracer(struct rs_flight *flight)
{
    const struct rs_capture_target *target = flight->around.target;
    bool launches = target->command && target->scope != RS_SCOPE_TASKS;
    struct rs_tracer_settings settings = {
        .processes = launches ? &target->command : target->processes.items,
        .process_count = launches ? 1 : target->processes.count,
        .reports_signals = flight->settings.ptrace == RS_PTRACE_ALWAYS && flight->crash &&
                           !rs_crash_watcher_sees_signals(flight->crash),
        .before_exec = launches,
    };
    bool watches_calls = false;
    for (size_t i = 0; i < flight->watcher_count; i++) {
        settings.holds_start |= launches && flight->watchers[i]->awaits_code;
        watches_calls |= flight->watchers[i]->awaits_code && flight->watchers[i] != flight->crash;
    }
    if (flight->settings.ptrace == RS_PTRACE_NEVER || !(settings.reports_signals || settings.holds_start))
        return;
    struct rs_error error;
    if (!settings.process_count)
        rs_error_set(&error, EPERM, "it needs a command or -p");
    else if (launches && geteuid() != 0 && rs_program_changes_credentials(target->command_path))
        rs_error_set(&error, EPERM, "%s would lose its privileges under ptrace", target->command_path);
    else if (rs_tracer_start(&flight->tracer, &settings, &error) == 0)
        return;
    if (settings.reports_signals || watches_calls)
        rs_flight_warn(&flight->around, "%s: %s",
                       settings.reports_signals ? "going on without ptrace"
                                                : "calls in the command's first moments may be missed",
                       error.message);
}

static uint32_t find_wait_event(const struct rs_plan *plan)
{
    for (uint32_t i = 0; i < plan->events.count; i++)
        if (plan->events.items[i].role == RS_PLAN_WAIT)
            return i;
    return RS_NONE;
}

static int check_events(const struct rs_flight *flight, const struct rs_plan *plan, struct rs_error *error)
{
    for (const struct rs_planned_event *event = plan->events.items; event < plan->events.items + plan->events.count;
         event++) {
        bool keeps_copies = event->call_graph == RS_CALL_GRAPH_DWARF ||
                            (event->attr.attr.write_backward && event->call_graph == RS_CALL_GRAPH_WHOLE);
        if (event->writes_trace || keeps_copies ||
            (event->role != RS_PLAN_TRIGGER && event->attr.attr.write_backward != flight->overwrites))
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
    around->session = session;
    if (!(around->stage = rs_stage_new(session, around->warn, around->warn_context, error)))
        return -error->code;
    flight->history.settings =
        (struct rs_history_settings){&around->stage->header, flight->settings.window, flight->settings.max_memory,
                                     find_wait_event(rs_session_plan(session)), flight->overwrites};
    for (size_t i = 0; result == 0 && i < flight->watcher_count; i++)
        if (flight->watchers[i]->ops->attach)
            result = flight->watchers[i]->ops->attach(flight->watchers[i], error);
    if (result == 0)
        start_tracer(flight);
    return result;
}

int rs_flight_run(struct rs_flight *flight, struct rs_error *error)
{
    flight->started_at = flight->last_sweep = rs_session_account(flight->around.session).start_time;
    int result = rs_flight_catch_up(flight, error);
    if (result == 0)
        result = rs_flight_settle_watchers(flight, error);
    if (result == 0 && flight->around.target->scope == RS_SCOPE_TASKS)
        result = rs_flight_verify_watchers(flight, error);
    if (result == 0 && (result = rs_thread_start(&flight->thread, rs_flight_loop, flight)) < 0)
        return rs_fail(error, -result, "cannot start a thread: %s", strerror(-result));
    flight->has_thread = result == 0;
    return result;
}

int rs_flight_descriptor(const struct rs_flight *flight)
{
    return flight->ended;
}

void rs_flight_trigger(struct rs_flight *flight, const char *reason)
{
    int saved = errno;
    struct rs_flight_order order = {.time = rs_now()};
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
    struct rs_flight_order order = {.finishes = true, .ending = ending};
    /* The pipe stays full only if the thread has ended already. */
    int ended = EBUSY;
    while (write(flight->orders[1], &order, sizeof order) < 0 && (ended = pthread_tryjoin_np(flight->thread, NULL)))
        poll(&(struct pollfd){flight->orders[1], POLLOUT}, 1, 10);
    if (ended != 0)
        pthread_join(flight->thread, NULL);
    flight->has_thread = false;
    const struct rs_error *failure = flight->failure.code ? &flight->failure : &flight->snapshot_failure;
    return failure->code ? rs_fail(error, failure->code, "%s", failure->message) : 0;
}

void rs_flight_free(struct rs_flight *flight)
{
    if (!flight)
        return;
    rs_flight_finish(flight, (struct rs_flight_ending){0}, NULL);
    rs_fork_guard_remove(&flight->fork_guard);
    rs_tracer_stop(&flight->tracer);
    for (size_t i = 0; i < flight->watcher_count; i++)
        rs_watcher_free(flight->watchers[i]);
    rs_history_free(&flight->history);
    rs_stage_free(flight->around.stage);
    rs_server_close(flight->server);
    rs_folder_close(&flight->folder);
    rs_file_close(&flight->orders[0]);
    rs_file_close(&flight->orders[1]);
    rs_file_close(&flight->job_done);
    rs_file_close(&flight->ended);
    free(flight);
}
