/* SPDX-License-Identifier: MIT */
#include <inttypes.h>
#include <stdio.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/clock.h"
#include "flight/overwrite.h"
#include "flight/state.h"

/* By then the reading is a small part of what recording has cost. */
#define SAMPLES_BEFORE_WARM_UP 20000

/* Nothing has been dropped since this time. `rings` is all zeroes if there are none. */
static uint64_t whole_since(const struct rs_flight *flight, const struct rs_session_snapshot *rings)
{
    return RS_MAX(RS_MAX(flight->started_at, flight->history.cut_at), rings->whole_since);
}

static int copy_rings(struct rs_flight *flight, struct rs_session_snapshot *rings, struct rs_error *error)
{
    *rings = (struct rs_session_snapshot){0};
    int result = flight->overwrites ? rs_session_snapshot(flight->around.session, rings, error) : 0;
    flight->totals.longest_gap = RS_MAX(flight->totals.longest_gap, rings->paused);
    return result;
}

/* A cleaner of old files may remove the directory long before the one snapshot that matters. */
static void restore_folder(struct rs_flight *flight)
{
    struct rs_folder fresh;
    struct rs_error error;
    if (!rs_folder_is_gone(&flight->folder))
        return;
    if (rs_folder_open(&fresh, flight->folder.path, &flight->folder.retention, &error) < 0) {
        rs_flight_warn(&flight->around, "the directory was removed or renamed: %s", error.message);
        rs_folder_close(&fresh);
        return;
    }
    rs_flight_warn(&flight->around, "%s was removed or renamed, and is now in use again", fresh.path);
    if (rs_server_move(flight->server, &fresh, &error) < 0)
        rs_flight_warn(&flight->around, "%s", error.message);
    fresh.last_named = flight->folder.last_named;
    rs_folder_close(&flight->folder);
    flight->folder = fresh;
}

static void name_limited_triggers(const struct rs_flight *flight, uint64_t since, char *text, size_t size)
{
    for (size_t i = 0; i < flight->watcher_count; i++) {
        size_t length = strlen(text);
        if (flight->watchers[i]->limited_until > since)
            snprintf(text + length, size - length, "%s%s", length ? ", " : "", flight->watchers[i]->trigger->text);
    }
}

static int prepare_job(struct rs_flight *flight, struct rs_snapshot_job *job, const struct rs_session_snapshot *rings,
                       struct rs_error *error)
{
    const struct rs_snapshot_form *form = job->form = &flight->settings.form;
    uint64_t start = RS_MIN(RS_MAX(job->order.start, whole_since(flight, rings)), job->order.end);
    job->wanted_window = flight->schedule.window + flight->schedule.after;
    job->gap = rings->paused;
    name_limited_triggers(flight, start, job->limited_triggers, sizeof job->limited_triggers);
    job->shown_events = flight->around.stage->header.events.count - flight->hidden_events;
    if ((flight->overwrites ? rs_overwrite_excerpt(&flight->around, rings, start, &job->excerpt)
                            : rs_history_excerpt(&flight->history, start, &job->excerpt)) < 0)
        return rs_fail_memory(error);
    restore_folder(flight);
    /* Making a date takes a lock of the C library's, which a child that was forked just then could never have. */
    pthread_mutex_lock(&flight->fork_lock);
    int result = rs_folder_name_snapshot(&flight->folder, rs_trigger_kind_name(job->order.firing.kind),
                                         form->convert ? form->extension : ".data", &job->paths, error);
    pthread_mutex_unlock(&flight->fork_lock);
    return result;
}

static void tell_failure(struct rs_flight *flight, const struct rs_error *error)
{
    flight->totals.failed_snapshots++;
    flight->snapshot_failure = *error;
    rs_flight_warn(&flight->around, "a snapshot was not written, and recording goes on: %s", error->message);
    rs_server_snapshot_ended(flight->server, NULL, error);
}

int rs_flight_begin_snapshot(struct rs_flight *flight, bool hurry, struct rs_error *error)
{
    if (flight->job || !flight->schedule.is_pending || (!hurry && rs_now() < flight->schedule.pending.end))
        return 0;
    /* The rings come first, so that the mappings of all their samples are among the records that follow. */
    struct rs_session_snapshot rings;
    struct rs_error failure;
    uint64_t now = rs_now();
    int result = copy_rings(flight, &rings, &failure), recording = rs_flight_catch_up(flight, error);
    struct rs_snapshot_order order;
    /* Catching up may have found a later trigger, which the snapshot now waits for. */
    if (recording < 0 || !rs_schedule_take(&flight->schedule, now, hurry, &order)) {
        rs_session_snapshot_free(&rings);
        return recording;
    }
    rs_server_snapshot_begun(flight->server);
    struct rs_snapshot_job *job = result < 0 ? NULL : calloc(1, sizeof *job);
    if (job) {
        job->order = order;
        result = prepare_job(flight, job, &rings, &failure);
    } else if (result == 0) {
        result = rs_fail_memory(&failure);
    }
    rs_session_snapshot_free(&rings);
    if (result == 0 && rs_snapshot_job_start(job, &flight->around, flight->job_done, &failure) == 0) {
        flight->job = job;
        flight->has_looked_up_names = true;
        return 0;
    }
    rs_snapshot_job_free(job);
    tell_failure(flight, &failure);
    return 0;
}

void rs_flight_warm_up(struct rs_flight *flight)
{
    /* For a whole machine, that would hold every busy program's symbols for a snapshot that may never be wanted. */
    if (flight->has_looked_up_names || flight->samples_taken < SAMPLES_BEFORE_WARM_UP || flight->schedule.is_pending ||
        flight->around.target->scope == RS_SCOPE_MACHINE)
        return;
    flight->has_looked_up_names = true;
    struct rs_snapshot_job *job = calloc(1, sizeof *job);
    if (!job)
        return;
    job->form = &flight->settings.form;
    job->order.end = flight->history.newest;
    job->is_warm_up = true;
    job->shown_events = flight->around.stage->header.events.count - flight->hidden_events;
    if (rs_history_excerpt(&flight->history, 0, &job->excerpt) == 0 &&
        rs_snapshot_job_start(job, &flight->around, flight->job_done, NULL) == 0)
        flight->job = job;
    else
        rs_snapshot_job_free(job);
}

static void tell_success(struct rs_flight *flight, const struct rs_snapshot_job *job)
{
    struct rs_error error;
    struct rs_snapshot_summary summary = {job->paths.final, &job->order.firing, job->order.end - job->excerpt.start,
                                          job->samples,
                                          job->excerpt.start > RS_MAX(job->order.start, flight->started_at)};
    flight->totals.snapshots++;
    if (rs_retention_add(&flight->folder.retention, job->paths.final, &error) < 0)
        rs_flight_warn(&flight->around, "%s", error.message);
    rs_server_snapshot_ended(flight->server, job->paths.final, NULL);
    if (flight->settings.on_snapshot)
        flight->settings.on_snapshot(flight->settings.context, &summary);
}

void rs_flight_end_snapshot(struct rs_flight *flight)
{
    struct rs_snapshot_job *job = flight->job;
    eventfd_t count;
    if (!job)
        return;
    rs_snapshot_job_wait(job);
    eventfd_read(flight->job_done, &count);
    if (!job->is_warm_up && job->error.code)
        tell_failure(flight, &job->error);
    else if (!job->is_warm_up)
        tell_success(flight, job);
    rs_snapshot_job_free(job);
    flight->job = NULL;
}

void rs_flight_tell_missed(struct rs_flight *flight, bool hurry)
{
    struct rs_missed_firings missed;
    char longest[64] = "";
    if (!rs_schedule_take_missed(&flight->schedule, rs_now(), hurry, &missed))
        return;
    if (missed.longest_call)
        snprintf(longest, sizeof longest, " (the slowest call took %.1f ms)",
                 (double)missed.longest_call / RS_MILLISECOND);
    rs_flight_warn(&flight->around,
                   "%" PRIu64 " later trigger%s of the same burst %s in no snapshot%s; raise --after, or lower --burst",
                   missed.count, missed.count == 1 ? "" : "s", missed.count == 1 ? "is" : "are", longest);
}

static void on_request(void *context, const char *reason)
{
    struct rs_flight *flight = context;
    struct rs_firing firing = rs_firing_of(RS_TRIGGER_REQUEST, reason, rs_now());
    rs_schedule_fire(&flight->schedule, &firing);
}

static uint64_t count_samples(const struct rs_flight *flight, const struct rs_session_snapshot *rings, uint64_t since)
{
    uint64_t count = rs_history_samples_since(&flight->history, since);
    for (size_t i = 0; i < rings->items.count; i++) {
        const struct rs_item *item = &rings->items.items[i];
        count += item->record->type == PERF_RECORD_SAMPLE && !item->event && item->time >= since;
    }
    return count;
}

static void on_status(void *context, struct rs_flight_status *status)
{
    struct rs_flight *flight = context;
    struct rs_session_snapshot rings;
    copy_rings(flight, &rings, NULL);
    uint64_t now = rs_now(), since = RS_MAX(rs_time_before(now, flight->schedule.window), whole_since(flight, &rings));
    *status = flight->totals;
    status->pid = (uint64_t)getpid();
    status->uptime = now - flight->started_at;
    status->wanted_window = flight->schedule.window;
    status->window = rs_time_before(now, since);
    status->memory = rs_history_bytes(&flight->history) + rings.records.size;
    status->max_memory = flight->settings.max_memory;
    status->samples = count_samples(flight, &rings, since);
    status->lost_samples = rs_session_account(flight->around.session).lost_samples;
    status->suppressed_triggers = flight->schedule.suppressed;
    rs_session_snapshot_free(&rings);
}

struct rs_server_handlers rs_flight_server_handlers(struct rs_flight *flight)
{
    return (struct rs_server_handlers){on_request, on_status, flight};
}
