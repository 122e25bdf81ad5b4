/* SPDX-License-Identifier: MIT */
#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/clock.h"
#include "flight/state.h"
#include "flight/watch_crash.h"

/* Even a recorder with nothing to do lets go of old history and files in the end. */
#define LONGEST_SLEEP (10 * RS_SECOND)

enum {
    SESSION,
    ORDERS,
    JOB,
    CONTROL,
    TRACER,
    WATCHERS
};

static int sleep_time(const struct rs_flight *flight)
{
    uint64_t now = rs_now(), until = RS_MIN(now + LONGEST_SLEEP, rs_schedule_missed_at(&flight->schedule));
    if (flight->schedule.is_pending && !flight->job)
        until = RS_MIN(until, flight->schedule.pending.end);
    for (size_t i = 0; i < flight->watcher_count; i++)
        until = RS_MIN(until, flight->watchers[i]->deadline);
    return (int)((rs_time_before(until, now) + RS_MILLISECOND - 1) / RS_MILLISECOND);
}

static int resume_command(struct rs_flight *flight, struct rs_error *error)
{
    int result = rs_flight_catch_up(flight, error);
    if (result == 0)
        result = rs_flight_settle_watchers(flight, error);
    bool awaited = false;
    for (size_t i = 0; i < flight->watcher_count; i++)
        awaited |= flight->watchers[i]->awaits_code;
    rs_tracer_resume(&flight->tracer, awaited);
    return result;
}

static int hear_tracer(struct rs_flight *flight, struct rs_error *error)
{
    int result = 0;
    for (const struct rs_tracer_report *report; result == 0 && (report = rs_tracer_next(&flight->tracer));) {
        if (report->kind == RS_TRACER_HELD)
            result = resume_command(flight, error);
        else if (report->kind == RS_TRACER_STARTED)
            result = rs_flight_verify_watchers(flight, error);
        else if (report->kind == RS_TRACER_SIGNAL && rs_crash_watcher_take_report(flight->crash, report) < 0)
            result = rs_fail_memory(error);
        else if (report->kind == RS_TRACER_LEFT)
            rs_flight_warn(&flight->around,
                           "process %d uses LeakSanitizer, which fails under ptrace, so it is not traced", report->pid);
    }
    return result;
}

/* True when one of them ends the recording. */
static bool take_orders(struct rs_flight *flight, struct rs_flight_ending *ending)
{
    struct rs_flight_order order;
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
    if (flight->on_exit && !(flight->crash && rs_crash_watcher_saw_target_crash(flight->crash))) {
        struct rs_firing firing = rs_firing_of(RS_TRIGGER_EXIT, flight->on_exit->text, rs_now());
        rs_schedule_fire(&flight->schedule, &firing);
    }
    flight->on_exit = NULL;
}

/* Brings every source of triggers up to date. */
static int look_around(struct rs_flight *flight, struct rs_error *error)
{
    if (flight->crash && rs_crash_watcher_collect_deaths(flight->crash) < 0)
        return rs_fail_memory(error);
    int result = hear_tracer(flight, error);
    if (result == 0)
        result = rs_flight_catch_up(flight, error);
    for (size_t i = 0; i < flight->watcher_count; i++)
        flight->watchers[i]->is_ready = true;
    return result < 0 ? result : rs_flight_settle_watchers(flight, error);
}

static int notice_target_end(struct rs_flight *flight, struct rs_error *error)
{
    if (flight->target_ended || flight->around.target->scope != RS_SCOPE_TASKS ||
        !rs_session_target_ended(flight->around.session))
        return 0;
    flight->target_ended = true;
    if (flight->crash)
        rs_crash_watcher_await_deaths(flight->crash);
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
        [JOB] = {flight->job_done, POLLIN},
        [CONTROL] = {rs_server_descriptor(flight->server), POLLIN},
        [TRACER] = {flight->tracer.helper ? flight->tracer.socket : -1, POLLIN},
    };
    for (size_t i = 0; i < flight->watcher_count; i++)
        waits[WATCHERS + i] = (struct pollfd){flight->watchers[i]->descriptor, POLLIN};
    poll(waits, WATCHERS + flight->watcher_count, *is_behind ? 0 : sleep_time(flight));

    if (waits[JOB].revents)
        rs_flight_end_snapshot(flight);
    if (waits[CONTROL].revents)
        rs_server_serve(flight->server);
    if (waits[ORDERS].revents && take_orders(flight, ending))
        return 1;
    bool is_urgent = waits[TRACER].revents;
    for (size_t i = 0; i < flight->watcher_count; i++)
        is_urgent |= waits[WATCHERS + i].revents;

    int result = is_urgent ? look_around(flight, error) : 0;
    if (result == 0)
        result = rs_flight_take_some(flight, error);
    *is_behind = result > 0;
    if (result < 0 || (result = rs_flight_settle_watchers(flight, error)) < 0 ||
        (result = notice_target_end(flight, error)) < 0 || (result = rs_flight_tidy(flight, error)) < 0)
        return result;
    rs_flight_warm_up(flight);
    rs_flight_tell_missed(flight, false);
    return rs_flight_begin_snapshot(flight, false, error);
}

static int fire_last_triggers(struct rs_flight *flight, struct rs_flight_ending ending, struct rs_error *error)
{
    const struct rs_capture_target *target = flight->around.target;
    int result = look_around(flight, error);
    if (result < 0)
        return result;
    if (flight->crash && rs_crash_watcher_take_death(flight->crash, target->command, ending.fatal_signal) < 0)
        return rs_fail_memory(error);
    for (size_t i = 0; i < flight->watcher_count; i++)
        if (flight->watchers[i]->ops->finish && flight->watchers[i]->ops->finish(flight->watchers[i], rs_now()) < 0)
            return rs_fail_memory(error);
    if (ending.command_ended)
        fire_exit(flight);
    return rs_flight_verify_watchers(flight, error);
}

void *rs_flight_loop(void *argument)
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
    rs_flight_end_snapshot(flight);
    if (result == 0)
        result = rs_flight_begin_snapshot(flight, true, &error);
    rs_flight_end_snapshot(flight);
    rs_flight_tell_missed(flight, true);

    if (result < 0) {
        flight->failure = error;
        rs_flight_warn(&flight->around, "recording has stopped: %s", error.message);
    }
    /* Whoever asks from now on is told that there is no recorder. */
    pthread_mutex_lock(&flight->fork_lock);
    rs_server_close(flight->server);
    flight->server = NULL;
    pthread_mutex_unlock(&flight->fork_lock);
    eventfd_write(flight->ended, 1);
    return NULL;
}
