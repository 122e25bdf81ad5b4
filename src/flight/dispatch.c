/* SPDX-License-Identifier: MIT */
#include "flight/dispatch.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "flight/overwrite.h"
#include "flight/server.h"

/* By then the reading is a small part of what recording has cost. */
#define SAMPLES_BEFORE_WARM_UP 20000
#define SHORTEST_INTERVAL (250 * RS_MILLISECOND)

struct rs_dispatcher {
    const struct rs_flight_settings *settings;
    struct rs_surroundings *around;
    const struct rs_watchers *watchers;
    struct rs_intake *intake;
    struct rs_schedule *schedule;
    pthread_mutex_t *fork_lock;

    struct rs_folder folder;
    struct rs_server *server;
    struct rs_snapshot_job *job; /* the snapshot that is being written, or NULL */
    int job_done;                /* an eventfd */
    bool has_looked_up_names;
    struct rs_flight_status totals;
    struct rs_error snapshot_failure; /* its code is 0 when there was none */
};

/* Nothing has been dropped since this time. `rings` is all zeroes if there are none. */
static uint64_t whole_since(const struct rs_dispatcher *self, const struct rs_session_snapshot *rings)
{
    return RS_MAX(RS_MAX(self->around->started_at, self->around->history->cut_at), rings->whole_since);
}

static int copy_rings(struct rs_dispatcher *self, struct rs_session_snapshot *rings, struct rs_error *error)
{
    *rings = (struct rs_session_snapshot){0};
    int result = self->around->overwrites ? rs_session_snapshot(self->around->session, rings, error) : 0;
    self->totals.longest_gap = RS_MAX(self->totals.longest_gap, rings->paused);
    return result;
}

/* A cleaner of old files may remove the directory long before the one snapshot that matters. */
static void restore_folder(struct rs_dispatcher *self)
{
    struct rs_folder fresh;
    struct rs_error error;
    if (!rs_folder_is_gone(&self->folder))
        return;
    if (rs_folder_open(&fresh, self->folder.path, &self->folder.retention, &error) < 0) {
        rs_flight_warn(self->around, "the directory was removed or renamed: %s", error.message);
        rs_folder_close(&fresh);
        return;
    }
    rs_flight_warn(self->around, "%s was removed or renamed, and is now in use again", fresh.path);
    if (rs_server_move(self->server, &fresh, &error) < 0)
        rs_flight_warn(self->around, "%s", error.message);
    fresh.last_named = self->folder.last_named;
    rs_folder_close(&self->folder);
    self->folder = fresh;
}

/* The process whose end fired it, or 0. */
static uint32_t deceased(const struct rs_firing *firing, const struct rs_capture_target *target)
{
    if (firing->kind != RS_TRIGGER_EXIT)
        return firing->kind == RS_TRIGGER_CRASH ? firing->pid : 0;
    return (uint32_t)(target->processes.count ? target->processes.items[0] : target->command);
}

static int prepare_job(struct rs_dispatcher *self, struct rs_snapshot_job *job, const struct rs_session_snapshot *rings,
                       struct rs_error *error)
{
    const struct rs_snapshot_form *form = job->form = &self->settings->form;
    uint64_t start = RS_MIN(RS_MAX(job->order.start, whole_since(self, rings)), job->order.end);
    job->wanted_window = self->schedule->window + self->schedule->after;
    job->gap = rings->paused;
    self->around->history->heap.subject = deceased(&job->order.firing, self->around->target);
    rs_watchers_name_limited(self->watchers, start, job->limited_triggers, sizeof job->limited_triggers);
    job->shown_events = self->around->header->events.count - self->watchers->hidden_events;
    if ((self->around->overwrites ? rs_overwrite_excerpt(self->around, rings, start, &job->excerpt)
                                  : rs_history_excerpt(self->around->history, start, &job->excerpt)) < 0)
        return rs_fail_memory(error);
    if (self->schedule->is_continuous)
        rs_history_close_at(self->around->history, job->order.end);
    restore_folder(self);
    /* Making a date takes a lock of the C library's, which a child that was forked just then could never have. */
    pthread_mutex_lock(self->fork_lock);
    int result = rs_folder_name_snapshot(&self->folder, rs_trigger_kind_name(job->order.firing.kind),
                                         form->convert ? form->extension : ".data", &job->paths, error);
    pthread_mutex_unlock(self->fork_lock);
    return result;
}

static void tell_failure(struct rs_dispatcher *self, const struct rs_error *error)
{
    self->totals.failed_snapshots++;
    self->snapshot_failure = *error;
    rs_flight_warn(self->around, "a snapshot was not written, and %s: %s",
                   self->schedule->is_continuous ? "its samples are kept for the next" : "recording goes on",
                   error->message);
    rs_server_snapshot_ended(self->server, NULL, error);
}

int rs_dispatcher_begin_snapshot(struct rs_dispatcher *self, bool hurry, struct rs_error *error)
{
    if (self->job || !self->schedule->is_pending || (!hurry && rs_now() < self->schedule->pending.end))
        return 0;
    /* The rings come first, so that the mappings of all their samples are among the records that follow. */
    struct rs_session_snapshot rings;
    struct rs_error failure;
    uint64_t now = rs_now();
    int result = copy_rings(self, &rings, &failure), recording = rs_intake_catch_up(self->intake, error);
    struct rs_snapshot_order order;
    /* Catching up may have found a later trigger, which the snapshot now waits for. */
    if (recording < 0 || !rs_schedule_take(self->schedule, now, hurry, &order)) {
        rs_session_snapshot_free(&rings);
        return recording;
    }
    rs_server_snapshot_begun(self->server);
    struct rs_snapshot_job *job = result < 0 ? NULL : calloc(1, sizeof *job);
    if (job) {
        job->order = order;
        result = prepare_job(self, job, &rings, &failure);
    } else if (result == 0) {
        result = rs_fail_memory(&failure);
    }
    rs_session_snapshot_free(&rings);
    if (result == 0 && rs_snapshot_job_start(job, self->around, self->job_done, &failure) == 0) {
        self->job = job;
        self->has_looked_up_names = true;
        return 0;
    }
    rs_snapshot_job_free(job);
    tell_failure(self, &failure);
    return 0;
}

void rs_dispatcher_warm_up(struct rs_dispatcher *self)
{
    /* For a whole machine, that would hold every busy program's symbols for a snapshot that may never be wanted. */
    if (self->has_looked_up_names || rs_intake_samples(self->intake) < SAMPLES_BEFORE_WARM_UP ||
        self->schedule->is_pending || self->around->target->scope == RS_SCOPE_MACHINE)
        return;
    self->has_looked_up_names = true;
    struct rs_snapshot_job *job = calloc(1, sizeof *job);
    if (!job)
        return;
    job->form = &self->settings->form;
    job->order.end = self->around->history->newest;
    job->is_warm_up = true;
    job->shown_events = self->around->header->events.count - self->watchers->hidden_events;
    if (rs_history_excerpt(self->around->history, 0, &job->excerpt) == 0 &&
        rs_snapshot_job_start(job, self->around, self->job_done, NULL) == 0)
        self->job = job;
    else
        rs_snapshot_job_free(job);
}

void rs_dispatcher_relieve(struct rs_dispatcher *self)
{
    struct rs_history *history = self->around->history;
    if (!self->schedule->is_continuous || self->job || self->schedule->is_pending ||
        rs_history_retire(history, self->schedule->unwritten_since) < 0)
        return;
    /* The rest of the cap is for the heap's old allocations, and for what arrives while this is written. */
    uint64_t now = rs_now();
    if (history->sealed_bytes > self->settings->max_memory / 3 &&
        now - self->schedule->taken_until > SHORTEST_INTERVAL) {
        struct rs_firing firing = rs_firing_of(RS_TRIGGER_EVERY, "full history", now);
        rs_schedule_fire(self->schedule, &firing);
    }
}

static void tell_success(struct rs_dispatcher *self, const struct rs_snapshot_job *job)
{
    struct rs_error error;
    struct rs_snapshot_summary summary = {job->paths.final, &job->order.firing, job->order.end - job->excerpt.start,
                                          job->samples,
                                          job->excerpt.start > RS_MAX(job->order.start, self->around->started_at)};
    self->totals.snapshots++;
    if (self->schedule->is_continuous)
        self->schedule->unwritten_since = job->order.end + 1;
    else if (rs_retention_add(&self->folder.retention, job->paths.final, &error) < 0)
        rs_flight_warn(self->around, "%s", error.message);
    rs_server_snapshot_ended(self->server, job->paths.final, NULL);
    if (self->settings->on_snapshot)
        self->settings->on_snapshot(self->settings->context, &summary);
}

void rs_dispatcher_end_snapshot(struct rs_dispatcher *self)
{
    struct rs_snapshot_job *job = self->job;
    eventfd_t count;
    if (!job)
        return;
    rs_snapshot_job_wait(job);
    eventfd_read(self->job_done, &count);
    if (!job->is_warm_up && job->error.code)
        tell_failure(self, &job->error);
    else if (!job->is_warm_up)
        tell_success(self, job);
    rs_snapshot_job_free(job);
    self->job = NULL;
}

void rs_dispatcher_tell_missed(struct rs_dispatcher *self, bool hurry)
{
    struct rs_missed_firings missed;
    char longest[64] = "";
    if (!rs_schedule_take_missed(self->schedule, rs_now(), hurry, &missed))
        return;
    if (missed.longest_call)
        snprintf(longest, sizeof longest, " (the slowest call took %.1f ms)",
                 (double)missed.longest_call / RS_MILLISECOND);
    rs_flight_warn(self->around,
                   "%" PRIu64 " later trigger%s of the same burst %s in no snapshot%s; raise --after, or lower --burst",
                   missed.count, missed.count == 1 ? "" : "s", missed.count == 1 ? "is" : "are", longest);
}

static void on_request(void *context, const char *reason)
{
    struct rs_dispatcher *self = context;
    struct rs_firing firing = rs_firing_of(RS_TRIGGER_REQUEST, reason, rs_now());
    rs_schedule_fire(self->schedule, &firing);
}

static uint64_t count_samples(const struct rs_dispatcher *self, const struct rs_session_snapshot *rings, uint64_t since)
{
    uint64_t count = rs_history_samples_since(self->around->history, since);
    for (size_t i = 0; i < rings->items.count; i++) {
        const struct rs_item *item = &rings->items.items[i];
        count += item->record->type == PERF_RECORD_SAMPLE && !item->event && item->time >= since;
    }
    return count;
}

static void on_status(void *context, struct rs_flight_status *status)
{
    struct rs_dispatcher *self = context;
    struct rs_session_snapshot rings;
    copy_rings(self, &rings, NULL);
    uint64_t now = rs_now(), since = RS_MAX(rs_time_before(now, self->schedule->window), whole_since(self, &rings));
    *status = self->totals;
    status->pid = (uint64_t)getpid();
    status->uptime = now - self->around->started_at;
    status->wanted_window = self->schedule->window;
    status->window = rs_time_before(now, since);
    status->memory = rs_history_bytes(self->around->history) + rings.records.size;
    status->max_memory = self->settings->max_memory;
    status->samples = count_samples(self, &rings, since);
    status->lost_samples = rs_session_account(self->around->session).lost_samples;
    status->suppressed_triggers = self->schedule->suppressed;
    rs_session_snapshot_free(&rings);
}

static int open_folder(struct rs_dispatcher *self, struct rs_error *error)
{
    const struct rs_flight_settings *settings = self->settings;
    if ((self->job_done = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) < 0)
        return rs_fail_errno(error, "cannot set the recorder up");
    struct rs_server_handlers handlers = {on_request, on_status, self};
    struct rs_retention caps = {settings->max_files, settings->max_bytes, settings->defers_removal, settings->context};
    int result = rs_folder_open(&self->folder, settings->directory, &caps, error);
    return result == 0 && !(self->server = rs_server_open(&self->folder, &handlers, error)) ? -error->code : result;
}

struct rs_dispatcher *rs_dispatcher_new(const struct rs_flight_settings *settings, struct rs_surroundings *around,
                                        const struct rs_watchers *watchers, struct rs_intake *intake,
                                        struct rs_schedule *schedule, pthread_mutex_t *fork_lock,
                                        struct rs_error *error)
{
    struct rs_dispatcher *self = rs_new(sizeof *self, error);
    if (!self)
        return NULL;
    *self = (struct rs_dispatcher){settings, around, watchers, intake, schedule, fork_lock, .folder.fd = -1};
    if (open_folder(self, error) == 0)
        return self;
    rs_dispatcher_free(self);
    return NULL;
}

void rs_dispatcher_free(struct rs_dispatcher *self)
{
    if (!self)
        return;
    rs_server_close(self->server);
    rs_folder_close(&self->folder);
    rs_file_close(&self->job_done);
    free(self);
}

void rs_dispatcher_leave_to_parent(struct rs_dispatcher *self)
{
    rs_server_leave_to_parent(self->server);
    rs_folder_leave_to_parent(&self->folder);
    rs_file_close(&self->job_done);
}

void rs_dispatcher_stop_serving(struct rs_dispatcher *self)
{
    pthread_mutex_lock(self->fork_lock);
    rs_server_close(self->server);
    self->server = NULL;
    pthread_mutex_unlock(self->fork_lock);
}

void rs_dispatcher_waits(const struct rs_dispatcher *self, struct pollfd waits[RS_DISPATCHER_WAITS])
{
    waits[0] = (struct pollfd){self->job_done, POLLIN};
    waits[1] = (struct pollfd){rs_server_descriptor(self->server), POLLIN};
}

void rs_dispatcher_serve(struct rs_dispatcher *self, const struct pollfd waits[RS_DISPATCHER_WAITS])
{
    if (waits[0].revents)
        rs_dispatcher_end_snapshot(self);
    if (waits[1].revents)
        rs_server_serve(self->server);
}

bool rs_dispatcher_is_writing(const struct rs_dispatcher *self)
{
    return self->job;
}

const struct rs_error *rs_dispatcher_failure(const struct rs_dispatcher *self)
{
    return &self->snapshot_failure;
}

const char *rs_dispatcher_directory(const struct rs_dispatcher *self)
{
    return self->folder.path;
}
