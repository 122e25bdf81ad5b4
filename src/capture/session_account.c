/* SPDX-License-Identifier: MIT */
/* The facts that let a reader say what a recording lacks. */
#include "capture/session_private.h"

#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "capture/cgroup.h"
#include "capture/procfs.h"

/* Readings that nobody asked for take this part of the time at most. */
#define METER_PATIENCE 1000
/* For children that the command has told to end, and has not waited for. */
#define SURVIVOR_GRACE (20 * RS_MILLISECOND)

/*
 * The tracking event runs whenever a task of the target does, children that nobody waited for included. A descriptor
 * that was opened late may repeat one that its task inherited.
 */
static uint64_t read_running_time(struct rs_session *session)
{
    const struct rs_channel *tracking = &session->channels[RS_CHANNEL_TRACKING];
    const struct rs_event *event = rs_event_list_at(tracking->list, 0);
    uint64_t running = 0, last_id = tracking->duplicates.last_early_id;
    for (size_t i = 0;; i++) {
        struct rs_count count = {0};
        rs_drain_lock(session->drain);
        struct rs_cell cell = rs_event_cell(event, i);
        bool more = i < rs_event_cell_count(event);
        if (more && (!last_id || cell.id <= last_id) && rs_event_read_cell(event, i, &count, NULL) == 0) {
            running += count.running;
            rs_steal_meter_add_running(&session->meter.steal, cell.cpu, count.running);
        }
        rs_drain_unlock(session->drain);
        if (!more)
            return running;
    }
}

void rs_session_meter(struct rs_session *session, bool on)
{
    const struct rs_capture_target *target = session->settings.target;
    struct rs_cpu_meter *meter = &session->meter;
    if (on || meter->on) {
        uint64_t began = rs_clock_read(CLOCK_THREAD_CPUTIME_ID);
        uint64_t running = target->scope == RS_SCOPE_MACHINE ? 0 : read_running_time(session);
        rs_cpu_meter_read(meter, target, session->cpus, running, rs_session_now(session));
        meter->next_reading =
            rs_now() + RS_MAX(RS_SECOND, METER_PATIENCE * (rs_clock_read(CLOCK_THREAD_CPUTIME_ID) - began));
    }
    meter->on = on;
}

void rs_session_meter_keep_up(struct rs_session *session)
{
    struct rs_cpu_meter *meter = &session->meter;
    uint64_t now = rs_now();
    if (meter->steal.has_hypervisor && now >= meter->next_reading)
        rs_session_meter(session, meter->on);
    /* A command stays in /proc until it is reaped; other tasks vanish. */
    if (session->settings.target->scope == RS_SCOPE_TASKS && now >= meter->next_charges) {
        uint64_t began = rs_clock_read(CLOCK_THREAD_CPUTIME_ID);
        rs_cpu_meter_read_charges(meter, session->settings.target);
        meter->next_charges =
            now + RS_MAX(RS_SECOND / 2, METER_PATIENCE * (rs_clock_read(CLOCK_THREAD_CPUTIME_ID) - began));
    }
}

static bool has_living_tasks(struct rs_session *session)
{
    const struct rs_capture_target *target = session->settings.target;
    if (target->scope == RS_SCOPE_COMMAND) {
        rs_drain_now(session->drain);
        return !rs_session_target_ended(session);
    }
    rs_pid_vector pids = {0};
    bool any = rs_list_processes(target, false, &pids) == 0 && pids.count;
    rs_vector_free(&pids);
    return any;
}

bool rs_session_is_outlived(struct rs_session *session)
{
    const struct rs_capture_target *target = session->settings.target;
    siginfo_t child = {0};
    if (!target->command || (target->scope != RS_SCOPE_COMMAND && !target->owns_cgroup) ||
        (waitid(P_PID, (id_t)target->command, &child, WEXITED | WNOHANG | WNOWAIT) == 0 && !child.si_pid) ||
        !has_living_tasks(session))
        return false;
    nanosleep(&(struct timespec){.tv_nsec = SURVIVOR_GRACE}, NULL);
    return has_living_tasks(session);
}

static int note_steal(struct rs_header *header, struct rs_cpu_time time, struct rs_error *error)
{
    int result = time.steal ? rs_header_set_note_number(header, RS_NOTE_STEAL, time.steal, error) : 0;
    if (result == 0 && time.steal)
        result = rs_header_set_note_number(header, RS_NOTE_STEAL_WHOLE, time.whole, error);
    if (result == 0 && time.steal)
        result = rs_header_set_note_number(header, RS_NOTE_STEAL_SYSTEM, time.system, error);
    return result;
}

int rs_session_annotate_window(struct rs_session *session, uint64_t start, struct rs_header *header,
                               struct rs_error *error)
{
    size_t kept = 0;
    for (size_t i = 0; i < header->notes.count; i++) {
        const char *key = header->notes.items[i].key;
        if (strncmp(key, RS_NOTE_CPU_TIME_PREFIX, strlen(RS_NOTE_CPU_TIME_PREFIX)) != 0 &&
            strncmp(key, RS_NOTE_STEAL, strlen(RS_NOTE_STEAL)) != 0)
            header->notes.items[kept++] = header->notes.items[i];
    }
    header->notes.count = kept;
    return note_steal(header, rs_cpu_meter_since(&session->meter, start), error);
}

struct rs_session_account rs_session_account(struct rs_session *session)
{
    const struct rs_cpu_meter *meter = &session->meter;
    rs_session_meter(session, meter->on);
    struct rs_drain_status status = rs_drain_status(session->drain);
    return (struct rs_session_account){
        .start_time = session->start_time,
        .end_time = session->stopped ? session->end_time : rs_session_now(session),
        .lost_samples = status.lost[RS_CHANNEL_SAMPLES] + session->untold_samples,
        .lost_records = status.lost[RS_CHANNEL_TRACKING] + status.lost[RS_CHANNEL_SWITCHES] + session->untold_records,
        .lost_triggers = status.lost[RS_CHANNEL_TRIGGER],
        .cpu = meter->totals,
    };
}

int rs_session_annotate(const struct rs_session *session, const struct rs_session_account *since,
                        const struct rs_session_account *until, struct rs_header *header, struct rs_error *error)
{
    const struct rs_plan *plan = &session->plan;
    /* Overwrite rings keep only the end of that time. */
    bool overwrites = plan->events.items[0].attr.attr.write_backward;
    bool has_times = plan->tracking.attr.use_clockid && !overwrites;
    bool has_cpu_time = session->settings.target->scope != RS_SCOPE_MACHINE && !overwrites;
    struct rs_cpu_time time = rs_cpu_time_between(&since->cpu, &until->cpu);
    const struct rs_capture_target *target = session->settings.target;
    uint64_t stack_size = plan->events.items[0].attr.attr.sample_stack_user;
    const struct {
        const char *key;
        uint64_t value;
        bool present;
    } numbers[] = {
        {RS_NOTE_START_TIME, since->end_time ? since->end_time : until->start_time, has_times},
        {RS_NOTE_END_TIME, until->end_time, plan->tracking.attr.use_clockid},
        {RS_NOTE_USER_TIME, time.user, has_cpu_time},
        {RS_NOTE_SYSTEM_TIME, time.system, has_cpu_time},
        {RS_NOTE_LOST_RECORDS, until->lost_records - since->lost_records, until->lost_records > since->lost_records},
        {RS_NOTE_LOST_OUTSIDE_RINGS, session->unexplained_loss, session->unexplained_loss != 0},
        {RS_NOTE_KERNEL_HIDDEN, 1, rs_plan_hides_kernel(plan)},
        {RS_NOTE_OFF_CPU, 1, plan->settings.off_cpu},
        {RS_NOTE_OVERWRITE, 1, overwrites},
        {RS_NOTE_RING_SIZE, plan->ring_size, true},
        {RS_NOTE_MOST_LOCKED, plan->lockable, plan->lockable != SIZE_MAX},
        {RS_NOTE_STACK_SIZE, stack_size, stack_size != 0},
        {RS_NOTE_ORDINARY_USER, 1, geteuid() != 0},
        {RS_NOTE_MAY_OWN_CGROUP, 1, target->scope == RS_SCOPE_COMMAND && rs_cgroup_may_make()},
        {RS_NOTE_PID_NAMESPACE, 1, rs_in_pid_namespace()},
        {RS_NOTE_EXISTING_CHILDREN, target->descendants.count, target->descendants.count && !target->tree},
    };
    int result = overwrites ? 0 : note_steal(header, time, error);
    for (size_t i = 0; result == 0 && i < RS_COUNT_OF(numbers); i++)
        if (numbers[i].present)
            result = rs_header_set_note_number(header, numbers[i].key, numbers[i].value, error);

    static const char *const scopes[] = {[RS_SCOPE_COMMAND] = "command",
                                         [RS_SCOPE_TASKS] = "tasks",
                                         [RS_SCOPE_CGROUP] = "cgroup",
                                         [RS_SCOPE_MACHINE] = "machine"};
    if (result == 0)
        result = rs_header_set_note(header, RS_NOTE_SCOPE, scopes[target->scope], error);
    char fallbacks[512];
    if (result == 0 && *rs_plan_describe_fallbacks(plan, fallbacks, sizeof fallbacks))
        result = rs_header_set_note(header, RS_NOTE_FALLBACK, fallbacks, error);
    if (result == 0 && session->settings.subject)
        result = rs_header_set_note(header, RS_NOTE_COMMAND, session->settings.subject, error);
    return result;
}
