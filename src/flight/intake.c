/* SPDX-License-Identifier: MIT */
#include "flight/intake.h"

#include "base/clock.h"
#include "capture/command_reader.h"

#define FORGETTING_INTERVAL RS_SECOND
#define SWEEP_INTERVAL (2 * RS_SECOND)
/* A trigger reaches the schedule within this long of its time, and its window must still be there. */
#define LATENESS (2 * RS_SECOND)

struct rs_intake {
    struct rs_surroundings *around;
    const struct rs_watchers *watchers;
    uint64_t last_taken, samples_taken;
    uint64_t last_forgetting;            /* of JIT names */
    uint64_t last_sweep, last_unmapping; /* the last time that a process mapped code or ended */
};

struct rs_intake *rs_intake_new(struct rs_surroundings *around, const struct rs_watchers *watchers,
                                struct rs_error *error)
{
    struct rs_intake *intake = rs_new(sizeof *intake, error);
    if (intake)
        *intake = (struct rs_intake){around, watchers, .last_sweep = rs_now()};
    return intake;
}

void rs_intake_free(struct rs_intake *intake)
{
    free(intake);
}

uint64_t rs_intake_samples(const struct rs_intake *intake)
{
    return intake->samples_taken;
}

static bool belongs_in_history(const struct rs_intake *intake, const struct rs_moment *moment)
{
    /* A mapping lives on in the address spaces that samples hold, unless those wait in an overwrite ring. */
    return moment->event < rs_trigger_event(intake->around, 0) &&
           (intake->around->overwrites || !rs_changes_mappings(moment->record));
}

/* The record that named a cgroup leaves the history long before the cgroup's samples do. */
static int keep_cgroup(const struct rs_surroundings *around, uint64_t id)
{
    struct rs_map_entry *entry = rs_map_insert(&around->history->cgroups, id);
    if (entry && !entry->pointer)
        entry->pointer = (void *)rs_machine_cgroup(around->machine, id);
    return entry ? 0 : -ENOMEM;
}

static int take(void *context, const struct rs_staged *staged, struct rs_error *error)
{
    struct rs_intake *intake = context;
    struct rs_moment moment = rs_moment_of(staged);
    bool is_sample = staged->record->type == PERF_RECORD_SAMPLE;
    intake->last_taken = moment.time;
    intake->samples_taken += is_sample && !moment.event;
    if (rs_changes_mappings(moment.record) || moment.record->type == PERF_RECORD_EXIT)
        intake->last_unmapping = moment.time;

    int result = rs_watchers_take(intake->watchers, &moment, is_sample ? &staged->sample : NULL);
    if (result >= 0 && is_sample && (staged->sample.fields & PERF_SAMPLE_CGROUP))
        result = keep_cgroup(intake->around, staged->sample.cgroup);
    if (result >= 0 && belongs_in_history(intake, &moment))
        result = rs_history_add(intake->around->history, &moment);
    return result < 0 ? rs_fail_memory(error) : 0;
}

int rs_intake_take_some(struct rs_intake *intake, struct rs_error *error)
{
    int result = rs_stage_pump(intake->around->stage, take, intake, error);
    return result == -EAGAIN ? 0 : result;
}

int rs_intake_catch_up(struct rs_intake *intake, struct rs_error *error)
{
    uint64_t now = rs_now();
    int result = rs_session_flush(intake->around->session, error);
    if (result < 0)
        return result;
    while ((result = rs_intake_take_some(intake, error)) > 0 && intake->last_taken <= now)
        ;
    intake->around->caught_up_at = now;
    return RS_MIN(result, 0);
}

int rs_intake_tidy(struct rs_intake *intake, const struct rs_schedule *schedule, bool is_writing,
                   struct rs_error *error)
{
    uint64_t now = rs_now();
    /* A recorder that has fallen behind has yet to see the triggers of that time. */
    uint64_t seen_until = RS_MIN(now, RS_MAX(intake->last_taken, intake->around->caught_up_at));
    uint64_t needed_since = rs_time_before(rs_schedule_needed_since(schedule, seen_until), LATENESS);
    if (rs_history_retire(intake->around->history, needed_since) < 0)
        return rs_fail_memory(error);
    if (!is_writing && now - intake->last_forgetting >= FORGETTING_INTERVAL) {
        intake->last_forgetting = now;
        rs_command_reader_forget(rs_session_command_reader(intake->around->session), needed_since);
        rs_symbolizer_forget(intake->around->symbolizer, needed_since);
    }
    bool may_have_garbage = intake->last_unmapping + 2 * schedule->window + 4 * LATENESS > intake->last_sweep;
    if (!is_writing && may_have_garbage && now - intake->last_sweep >= SWEEP_INTERVAL) {
        intake->last_sweep = now;
        rs_history_mark_objects(intake->around->history);
        rs_watchers_sweep(intake->watchers, intake->around->stage);
    }
    return 0;
}
