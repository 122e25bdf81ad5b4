/* SPDX-License-Identifier: MIT */
#include "base/clock.h"
#include "flight/state.h"

#define FORGETTING_INTERVAL RS_SECOND
#define SWEEP_INTERVAL (2 * RS_SECOND)
/* A trigger reaches the schedule within this long of its time, and its window must still be there. */
#define LATENESS (2 * RS_SECOND)

static bool belongs_in_history(const struct rs_flight *flight, const struct rs_moment *moment)
{
    /* A mapping lives on in the address spaces that samples hold, unless those wait in an overwrite ring. */
    return moment->event < rs_trigger_event(&flight->around, 0) &&
           (flight->overwrites || !rs_changes_mappings(moment->record));
}

static int take(void *context, const struct rs_staged *staged, struct rs_error *error)
{
    struct rs_flight *flight = context;
    struct rs_moment moment = {staged->record, staged->time, staged->event};
    bool is_sample = staged->record->type == PERF_RECORD_SAMPLE;
    int result = 0;
    if (is_sample || rs_machine_follows(moment.record->type) ||
        (rs_is_switch(moment.record) && staged->task.thread && staged->task.thread->pid > 0))
        moment.task = staged->task;
    flight->last_taken = moment.time;
    flight->samples_taken += is_sample && !moment.event;
    if (rs_changes_mappings(moment.record) || moment.record->type == PERF_RECORD_EXIT)
        flight->last_unmapping = moment.time;

    for (size_t i = 0; result >= 0 && i < flight->watcher_count; i++)
        if (flight->watchers[i]->ops->take)
            result = flight->watchers[i]->ops->take(flight->watchers[i], &moment, is_sample ? &staged->sample : NULL);
    if (result >= 0 && belongs_in_history(flight, &moment))
        result = rs_history_add(&flight->history, &moment);
    return result < 0 ? rs_fail_memory(error) : 0;
}

int rs_flight_take_some(struct rs_flight *flight, struct rs_error *error)
{
    int result = rs_stage_pump(flight->around.stage, take, flight, error);
    return result == -EAGAIN ? 0 : result;
}

int rs_flight_catch_up(struct rs_flight *flight, struct rs_error *error)
{
    uint64_t now = rs_now();
    int result = rs_session_flush(flight->around.session, error);
    if (result < 0)
        return result;
    while ((result = rs_flight_take_some(flight, error)) > 0 && flight->last_taken <= now)
        ;
    flight->around.caught_up_at = now;
    return RS_MIN(result, 0);
}

int rs_flight_settle_watchers(struct rs_flight *flight, struct rs_error *error)
{
    uint64_t now = rs_now();
    for (size_t i = 0; i < flight->watcher_count; i++) {
        struct rs_watcher *watcher = flight->watchers[i];
        if (watcher->ops->settle && watcher->ops->settle(watcher, now) < 0)
            return rs_fail_memory(error);
        watcher->is_ready = false;
    }
    return 0;
}

int rs_flight_verify_watchers(struct rs_flight *flight, struct rs_error *error)
{
    int result = 0;
    for (size_t i = 0; !flight->verified && result == 0 && i < flight->watcher_count; i++)
        if (flight->watchers[i]->ops->verify)
            result = flight->watchers[i]->ops->verify(flight->watchers[i], error);
    flight->verified = true;
    return result;
}

static void sweep(struct rs_flight *flight)
{
    rs_history_mark_objects(&flight->history);
    for (size_t i = 0; i < flight->watcher_count; i++)
        if (flight->watchers[i]->ops->before_sweep)
            flight->watchers[i]->ops->before_sweep(flight->watchers[i]);
    rs_stage_sweep(flight->around.stage);
    for (size_t i = 0; i < flight->watcher_count; i++)
        if (flight->watchers[i]->ops->after_sweep)
            flight->watchers[i]->ops->after_sweep(flight->watchers[i]);
}

int rs_flight_tidy(struct rs_flight *flight, struct rs_error *error)
{
    uint64_t now = rs_now();
    /* A recorder that has fallen behind has yet to see the triggers of that time. */
    uint64_t seen_until = RS_MIN(now, RS_MAX(flight->last_taken, flight->around.caught_up_at));
    uint64_t needed_since = rs_time_before(rs_schedule_needed_since(&flight->schedule, seen_until), LATENESS);
    if (rs_history_retire(&flight->history, needed_since) < 0)
        return rs_fail_memory(error);
    if (!flight->job && now - flight->last_forgetting >= FORGETTING_INTERVAL) {
        flight->last_forgetting = now;
        rs_symbolizer_forget(flight->around.stage->symbolizer, needed_since);
    }
    bool may_have_garbage = flight->last_unmapping + 2 * flight->schedule.window + 4 * LATENESS > flight->last_sweep;
    if (!flight->job && may_have_garbage && now - flight->last_sweep >= SWEEP_INTERVAL) {
        flight->last_sweep = now;
        sweep(flight);
    }
    return 0;
}
