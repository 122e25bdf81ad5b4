/* SPDX-License-Identifier: MIT */
/* The facts that let a reader say what a recording lacks. */
#include "capture/session_private.h"

#include "base/clock.h"
#include "capture/procfs.h"

void rs_session_meter_split(struct rs_session *session)
{
    struct rs_cpu_meter *meter = &session->meter;
    uint64_t user, system;
    meter->last_read = rs_now();
    if (!rs_target_time_split(session->settings.target, &user, &system))
        return;
    if (meter->on) {
        meter->user += user - RS_MIN(user, meter->last_user);
        meter->system += system - RS_MIN(system, meter->last_system);
    }
    meter->last_user = user;
    meter->last_system = system;
}

/* The tracking event runs whenever a task of the target does, children that nobody waited for included. */
static uint64_t read_running_time(struct rs_session *session)
{
    const struct rs_event *event = rs_event_list_at(session->channels[RS_CHANNEL_TRACKING].list, 0);
    uint64_t running = 0;
    for (size_t i = 0;; i++) {
        struct rs_count count = {0};
        rs_drain_lock(session->drain);
        bool more = i < rs_event_cell_count(event);
        if (more && rs_event_read_cell(event, i, &count, NULL) == 0)
            running += count.running;
        rs_drain_unlock(session->drain);
        if (!more)
            return running;
    }
}

void rs_session_meter(struct rs_session *session, bool on)
{
    struct rs_cpu_meter *meter = &session->meter;
    if ((on || meter->on) && session->settings.target->scope != RS_SCOPE_MACHINE) {
        uint64_t running = read_running_time(session);
        meter->running += meter->on ? running - RS_MIN(running, meter->last_running) : 0;
        meter->last_running = running;
        rs_session_meter_split(session);
    }
    meter->on = on;
}

struct rs_session_account rs_session_account(struct rs_session *session)
{
    const struct rs_cpu_meter *meter = &session->meter;
    rs_session_meter(session, meter->on);
    struct rs_drain_status status = rs_drain_status(session->drain);
    double system_share = meter->system ? (double)meter->system / (double)(meter->user + meter->system) : 0;
    uint64_t system_time = RS_MIN((uint64_t)((double)meter->running * system_share), meter->running);
    return (struct rs_session_account){
        .start_time = session->start_time,
        .end_time = session->stopped ? session->end_time : rs_session_now(session),
        .lost_samples = status.lost[RS_CHANNEL_SAMPLES] + session->untold_samples,
        .lost_records = status.lost[RS_CHANNEL_TRACKING] + status.lost[RS_CHANNEL_SWITCHES] + session->untold_records,
        .lost_triggers = status.lost[RS_CHANNEL_TRIGGER],
        .user_time = meter->running - system_time,
        .system_time = system_time,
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
    uint64_t cpu_time = until->user_time + until->system_time - since->user_time - since->system_time;
    uint64_t system_time = RS_MIN(until->system_time - RS_MIN(until->system_time, since->system_time), cpu_time);
    const struct {
        const char *key;
        uint64_t value;
        bool present;
    } numbers[] = {
        {RS_NOTE_START_TIME, since->end_time ? since->end_time : until->start_time, has_times},
        {RS_NOTE_END_TIME, until->end_time, plan->tracking.attr.use_clockid},
        {RS_NOTE_USER_TIME, cpu_time - system_time, has_cpu_time},
        {RS_NOTE_SYSTEM_TIME, system_time, has_cpu_time},
        {RS_NOTE_LOST_RECORDS, until->lost_records - since->lost_records, until->lost_records > since->lost_records},
        {RS_NOTE_LOST_OUTSIDE_RINGS, session->unexplained_loss, session->unexplained_loss != 0},
        {RS_NOTE_KERNEL_HIDDEN, 1, rs_plan_hides_kernel(plan)},
        {RS_NOTE_OFF_CPU, 1, plan->settings.off_cpu},
        {RS_NOTE_OVERWRITE, 1, overwrites},
    };
    int result = 0;
    for (size_t i = 0; result == 0 && i < RS_COUNT_OF(numbers); i++)
        if (numbers[i].present)
            result = rs_header_set_note_number(header, numbers[i].key, numbers[i].value, error);

    char fallbacks[512];
    if (result == 0 && *rs_plan_describe_fallbacks(plan, fallbacks, sizeof fallbacks))
        result = rs_header_set_note(header, RS_NOTE_FALLBACK, fallbacks, error);
    if (result == 0 && session->settings.subject)
        result = rs_header_set_note(header, RS_NOTE_COMMAND, session->settings.subject, error);
    return result;
}
