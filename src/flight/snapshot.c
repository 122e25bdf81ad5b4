/* SPDX-License-Identifier: MIT */
#include "flight/snapshot.h"

#include <fcntl.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/file.h"
#include "base/thread.h"
#include "flight/replay.h"

static void hide_trigger_events(struct rs_header *header, size_t shown)
{
    while (header->events.count > shown) {
        struct rs_header_event *event = &header->events.items[--header->events.count];
        for (size_t i = 0; i < event->ids.count; i++)
            rs_map_remove(&header->event_by_id, event->ids.items[i]);
        rs_vector_free(&event->ids);
    }
    bool has_tracepoints = false;
    for (size_t i = 0; i < header->events.count; i++)
        has_tracepoints |= header->events.items[i].attr.type == PERF_TYPE_TRACEPOINT;
    if (!has_tracepoints)
        header->tracing_data = (struct rs_blob){0};
}

static int note_trigger(struct rs_snapshot_job *job, bool overwrites, struct rs_error *error)
{
    const struct rs_firing *firing = &job->order.firing;
    uint64_t start = job->excerpt.start, end = job->order.end;
    const struct {
        const char *key;
        uint64_t value;
        bool present;
    } numbers[] = {
        {RS_NOTE_TRIGGER_TIME, firing->time, true},
        {RS_NOTE_TRIGGER_START, firing->start, firing->start},
        {RS_NOTE_TRIGGER_PID, firing->pid, firing->pid},
        {RS_NOTE_TRIGGER_TID, firing->tid, firing->tid},
        {RS_NOTE_TRIGGER_SIGNAL, (uint64_t)firing->signal, firing->signal},
        {RS_NOTE_TRIGGER_JOINED, job->order.joined, job->order.joined},
        {RS_NOTE_START_TIME, start, true},
        {RS_NOTE_END_TIME, end, true},
        {RS_NOTE_WINDOW, end - start, true},
        {RS_NOTE_WINDOW_WANTED, job->wanted_window, true},
        {RS_NOTE_GAP, job->gap, overwrites},
    };
    int result = rs_header_set_note(&job->header, RS_NOTE_TRIGGER, firing->text, error);
    if (result == 0 && firing->kind == RS_TRIGGER_CRASH)
        result = rs_header_set_note(&job->header, RS_NOTE_TRIGGER_STACK, firing->stack ? firing->stack : "none", error);
    if (result == 0 && *firing->arguments)
        result = rs_header_set_note(&job->header, RS_NOTE_TRIGGER_ARGUMENTS, firing->arguments, error);
    if (result == 0 && *job->limited_triggers)
        result = rs_header_set_note(&job->header, RS_NOTE_TRIGGER_LIMITED, job->limited_triggers, error);
    for (size_t i = 0; result == 0 && i < RS_COUNT_OF(numbers); i++)
        if (numbers[i].present)
            result = rs_header_set_note_number(&job->header, numbers[i].key, numbers[i].value, error);
    return result;
}

static int make_header(struct rs_snapshot_job *job, const struct rs_surroundings *around, struct rs_error *error)
{
    struct rs_session_account since = {.end_time = job->excerpt.start}, until = rs_session_account(around->session);
    until.end_time = job->order.end;
    int result = rs_header_copy(&job->header, around->header, error);
    if (result == 0)
        result = rs_session_annotate(around->session, &since, &until, &job->header, error);
    if (result == 0)
        result = rs_session_annotate_window(around->session, job->excerpt.start, &job->header, error);
    if (result == 0 && around->history->heap.least_weight)
        result =
            rs_header_set_note_number(&job->header, RS_NOTE_HEAP_THINNED_TO, around->history->heap.least_weight, error);
    if (result < 0)
        return result;
    hide_trigger_events(&job->header, job->shown_events);
    /* The date may have been set since the start. */
    rs_header_set_clock(&job->header, CLOCK_MONOTONIC);
    result = note_trigger(job, rs_session_plan(around->session)->settings.overwrite, error);
    return result == 0 && job->form->annotate ? job->form->annotate(job->form->context, &job->header, error) : result;
}

static int write_recording(struct rs_snapshot_job *job, const char *path, int fd, struct rs_error *error)
{
    struct rs_capture_file_settings settings = {
        .header = &job->header,
        .symbolizer = job->symbolizer,
        .writer = {.path = path,
                   .fd = fd,
                   .compression_level = job->form->compression_level,
                   .appear_when_whole = !job->is_warm_up},
        .names_since = job->excerpt.start,
    };
    struct rs_capture_file *file = rs_capture_file_open(&settings, error);
    int result = file ? rs_replay(&job->excerpt, job->order.end, file, error) : -error->code;
    if (result >= 0 && (result = rs_capture_file_finish(file, error)) >= 0)
        job->samples = rs_capture_file_samples(file);
    rs_capture_file_close(file);
    return result;
}

static int warm_up(struct rs_snapshot_job *job)
{
    int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    int result = nowhere < 0 ? -errno : write_recording(job, NULL, nowhere, &job->error);
    rs_file_close(&nowhere);
    return result;
}

static int write_snapshot(struct rs_snapshot_job *job)
{
    const struct rs_snapshot_form *form = job->form;
    bool converts = form->convert || form->append;
    int result = write_recording(job, converts ? job->paths.draft : job->paths.final, -1, &job->error);
    if (result >= 0 && converts) {
        result = form->append ? form->append(form->context, job->paths.draft, job->paths.final, &job->error)
                              : form->convert(form->context, job->paths.draft, job->paths.final, &job->error);
        unlink(job->paths.draft);
    }
    return result;
}

static void *run(void *argument)
{
    struct rs_snapshot_job *job = argument;
    pthread_setname_np(pthread_self(), "ringside-write");
    int result = job->is_warm_up ? warm_up(job) : write_snapshot(job);
    job->error.code = result < 0 ? -result : 0;
    eventfd_write(job->done_event, 1);
    return NULL;
}

int rs_snapshot_job_start(struct rs_snapshot_job *job, const struct rs_surroundings *around, int done_event,
                          struct rs_error *error)
{
    job->symbolizer = around->symbolizer;
    job->done_event = done_event;
    int result = make_header(job, around, error);
    if (result == 0 && (result = rs_thread_start(&job->thread, run, job)) < 0)
        return rs_fail(error, -result, "cannot start a thread: %s", strerror(-result));
    return result;
}

void rs_snapshot_job_wait(struct rs_snapshot_job *job)
{
    pthread_join(job->thread, NULL);
}

void rs_snapshot_job_free(struct rs_snapshot_job *job)
{
    if (!job)
        return;
    rs_excerpt_free(&job->excerpt);
    rs_header_free(&job->header);
    free(job);
}
