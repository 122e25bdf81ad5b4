/* SPDX-License-Identifier: MIT */
#include "capture/recorder.h"

#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "capture/file.h"
#include "capture/repairs.h"
#include "capture/retention.h"

/* With the time that a record takes to get here, a killed recorder has written all but the last second. */
#define FLUSH_INTERVAL (400 * RS_MILLISECOND)
#define SMALLEST_EARLY_FLUSH (16 * RS_KIB)
#define LONGEST_WAIT (100 * RS_MILLISECOND)

struct rs_recorder {
    struct rs_recorder_settings settings;
    struct rs_session *session;
    struct rs_stage *stage;
    struct rs_recorder_guest *guest; /* or NULL */
    struct rs_retention retention;
    struct rs_trace_info trace;
    char path[PATH_MAX]; /* of the perf.data that is being written */
    bool stepped;

    struct rs_capture_file *file;
    struct rs_session_account since;
    uint64_t opened, flushed;       /* when, on our own clock */
    uint64_t added, added_at_flush; /* bytes of records */
    uint64_t reached;               /* the time of the latest record */
    uint64_t lost_samples;
    uint64_t closed_before; /* closed_programs when the file was opened */
};

static int flush(struct rs_recorder *recorder, struct rs_error *error)
{
    recorder->flushed = rs_now();
    recorder->added_at_flush = recorder->added;
    return rs_writer_flush(rs_capture_file_writer(recorder->file), error);
}

int rs_recorder_add(struct rs_recorder *recorder, const struct rs_staged *staged, struct rs_error *error)
{
    struct rs_record lost;
    if (staged->record->type == PERF_RECORD_LOST &&
        rs_record_decode(&rs_stage_header(recorder->stage)->events.items[staged->event].layout, staged->record, &lost,
                         NULL) == 0)
        recorder->lost_samples += lost.lost.count;
    recorder->added += staged->record->size;
    int result = rs_capture_file_take(recorder->file, staged, error);
    /* A write that fills the disk is dropped whole, so none is large beside what the file has already. */
    if (result == 0 && recorder->added - recorder->added_at_flush >= RS_MAX(SMALLEST_EARLY_FLUSH, recorder->added / 4))
        result = flush(recorder, error);
    return result;
}

static int take_record(void *context, const struct rs_staged *staged, struct rs_error *error)
{
    struct rs_recorder *recorder = context;
    recorder->reached = staged->time;
    int taken = recorder->guest ? recorder->guest->take(recorder->guest, staged, error) : 0;
    return taken ? RS_MIN(taken, 0) : rs_recorder_add(recorder, staged, error);
}

struct rs_stage *rs_recorder_host(struct rs_recorder *recorder, struct rs_recorder_guest *guest)
{
    recorder->guest = guest;
    return recorder->stage;
}

static void sweep(struct rs_recorder *recorder)
{
    if (recorder->guest)
        recorder->guest->sweep(recorder->guest);
    else
        rs_stage_sweep(recorder->stage);
}

static int take_trace(void *context, const struct rs_aux_piece *piece, struct rs_error *error)
{
    const struct rs_recorder *recorder = context;
    const struct rs_capture_target *target = rs_session_target(recorder->session);
    struct rs_aux_piece told = *piece;
    told.reference = rs_trace_ticks(&recorder->trace, piece->reference);
    /* perf goes by this until a record says which thread the CPU runs. */
    if (target->scope == RS_SCOPE_COMMAND)
        told.tid = target->command;
    return rs_writer_add_aux(rs_capture_file_writer(recorder->file), &told, error);
}

static uint64_t closed_programs(const struct rs_recorder *recorder)
{
    return rs_repairs_closed_programs(rs_session_source(recorder->session)->repairs);
}

static int annotate(struct rs_recorder *recorder, const struct rs_session_account *until, struct rs_error *error)
{
    const struct rs_recorder_settings *settings = &recorder->settings;
    struct rs_header *header = rs_capture_file_header(recorder->file);
    int result = rs_session_annotate(recorder->session, &recorder->since, until, header, error);
    uint64_t closed = closed_programs(recorder) - recorder->closed_before;
    if (result == 0 && closed)
        result = rs_header_set_note_number(header, RS_NOTE_CLOSED_PROGRAMS, closed, error);
    return result == 0 && settings->annotate ? settings->annotate(settings->context, header, error) : result;
}

static int open_file(struct rs_recorder *recorder, struct rs_error *error)
{
    const struct rs_recorder_settings *settings = &recorder->settings;
    struct rs_capture_file_settings file = {
        .header = rs_stage_header(recorder->stage),
        .symbolizer = settings->no_names ? NULL : rs_stage_symbolizer(recorder->stage),
        .writer = {.path = recorder->path, .compression_level = settings->compression_level, .keep_old = true},
        .names_in_background = true,
        .names_since = recorder->since.end_time,
    };
    recorder->file = rs_capture_file_open(&file, error);
    recorder->opened = recorder->flushed = rs_now();
    recorder->lost_samples = recorder->added = recorder->added_at_flush = 0;
    recorder->closed_before = closed_programs(recorder);
    /* choose_path has made the file that a conversion reads. */
    if (!recorder->file && settings->convert)
        unlink(recorder->path);
    if (!recorder->file)
        return error ? rs_negative(-error->code) : -EIO;
    if (settings->stamped && rs_writer_totals(rs_capture_file_writer(recorder->file)).is_pipe)
        return rs_fail(error, EINVAL, "%s is a pipe or a device, and cannot be split into files", recorder->path);
    return rs_trace_info_write(&recorder->trace, rs_capture_file_writer(recorder->file), error);
}

static int choose_path(struct rs_recorder *recorder, struct rs_error *error)
{
    const struct rs_recorder_settings *settings = &recorder->settings;
    struct stat status;
    if (strlen(settings->path) > sizeof recorder->path - 64)
        return rs_fail(error, ENAMETOOLONG, "the output's name is too long");
    snprintf(recorder->path, sizeof recorder->path, "%s", settings->path);
    if (!settings->convert)
        return 0;
    if (stat(settings->path, &status) == 0 && S_ISDIR(status.st_mode))
        return rs_fail(error, EISDIR, "cannot write %s: it is a directory", settings->path);

    bool is_stream =
        strcmp(settings->path, "-") == 0 || (stat(settings->path, &status) == 0 && !S_ISREG(status.st_mode));
    const char *folder = secure_getenv("TMPDIR");
    if (is_stream)
        snprintf(recorder->path, sizeof recorder->path, "%s/ringside.XXXXXX.data", folder && *folder ? folder : "/tmp");
    else
        snprintf(recorder->path, sizeof recorder->path, "%s.XXXXXX.data", settings->path);
    int fd = mkstemps(recorder->path, strlen(".data"));
    if (fd < 0)
        return rs_fail_errno(error, "cannot create a file %s", is_stream ? "in TMPDIR" : "beside the output");
    rs_file_close(&fd);
    return 0;
}

struct rs_recorder *rs_recorder_new(struct rs_session *session, const struct rs_recorder_settings *settings,
                                    struct rs_error *error)
{
    struct rs_recorder *recorder = rs_new(sizeof *recorder, error);
    if (!recorder)
        return NULL;
    recorder->settings = *settings;
    recorder->session = session;
    recorder->retention.max_files = settings->max_files;
    recorder->stage = rs_stage_new(session, settings->warn, settings->context, error);
    if (!recorder->stage || rs_trace_info_init(&recorder->trace, session, error) < 0 ||
        choose_path(recorder, error) < 0 || open_file(recorder, error) < 0) {
        rs_recorder_free(recorder);
        return NULL;
    }
    rs_session_send_trace(session, take_trace, recorder);
    return recorder;
}

void rs_recorder_free(struct rs_recorder *recorder)
{
    if (!recorder)
        return;
    rs_session_send_trace(recorder->session, NULL, NULL);
    if (recorder->stepped)
        rs_capture_file_close(recorder->file);
    else
        rs_capture_file_discard(recorder->file);
    rs_stage_free(recorder->stage);
    rs_retention_free(&recorder->retention);
    rs_trace_info_free(&recorder->trace);
    free(recorder);
}

struct rs_recorded_file rs_recorder_totals(const struct rs_recorder *recorder)
{
    struct rs_writer_totals totals = {0};
    if (recorder->file)
        totals = rs_writer_totals(rs_capture_file_writer(recorder->file));
    return (struct rs_recorded_file){recorder->path, totals.file_bytes,
                                     recorder->file ? rs_capture_file_samples(recorder->file) : 0,
                                     recorder->lost_samples};
}

/* perf's form, to the hundredth of a second: perf.data.2031122505520012. It sorts by time, and is never taken. */
static void stamp(const char *base, char path[PATH_MAX])
{
    for (uint64_t time = rs_clock_read(CLOCK_REALTIME);; time += 10 * RS_MILLISECOND) {
        time_t seconds = (time_t)(time / RS_SECOND);
        struct tm date = {0};
        char text[32];
        strftime(text, sizeof text, "%Y%m%d%H%M%S", localtime_r(&seconds, &date) ? &date : &(struct tm){0});
        snprintf(path, PATH_MAX, "%s.%s%02u", base, text, (unsigned)(time % RS_SECOND / (10 * RS_MILLISECOND)));
        struct stat status;
        if (lstat(path, &status) < 0)
            return;
    }
}

static int convert(const struct rs_recorder *recorder, const char *path, struct rs_error *error)
{
    char old[PATH_MAX];
    struct stat status;
    snprintf(old, sizeof old, "%s.old", path);
    if (strcmp(path, "-") != 0 && lstat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size &&
        rename(path, old) < 0)
        return rs_fail_errno(error, "cannot keep %s as %s", path, old);
    int result = recorder->settings.convert(recorder->settings.context, recorder->path, path, error);
    if (result >= 0 || result == -EPIPE)
        unlink(recorder->path);
    return result;
}

static int deliver(struct rs_recorder *recorder, struct rs_recorded_file *file, struct rs_error *error)
{
    const struct rs_recorder_settings *settings = &recorder->settings;
    char stamped[PATH_MAX];
    if (settings->stamped)
        stamp(settings->path, stamped);
    const char *path = settings->stamped ? stamped : settings->path;
    int result = 0;
    if (settings->convert)
        result = convert(recorder, path, error);
    else if (settings->stamped && rename(recorder->path, path) < 0)
        result = rs_fail_errno(error, "cannot rename %s to %s", recorder->path, path);
    if (result < 0)
        return result;

    rs_capture_file_close(recorder->file);
    recorder->file = NULL;
    struct rs_recorded_file delivered = *file;
    delivered.path = path;
    result = settings->stamped ? rs_retention_add(&recorder->retention, path, error) : 0;
    if (settings->finished)
        settings->finished(settings->context, &delivered);
    return result;
}

/* Writes what is ready, but stops at records newer than `time`, which may keep coming faster than we write. */
static int write_until(struct rs_recorder *recorder, uint64_t time, struct rs_error *error)
{
    recorder->stepped = true;
    int result;
    do
        result = rs_stage_pump(recorder->stage, take_record, recorder, error);
    while (result > 0 && recorder->reached <= time);
    return result == -EAGAIN ? 0 : RS_MIN(result, 0);
}

int rs_recorder_catch_up(struct rs_recorder *recorder, struct rs_error *error)
{
    uint64_t now = rs_session_now(recorder->session);
    int result = rs_session_flush(recorder->session, error);
    return result < 0 ? result : write_until(recorder, now, error);
}

int rs_recorder_dump(struct rs_recorder *recorder, struct rs_error *error)
{
    uint64_t now = rs_session_now(recorder->session);
    int result = rs_session_dump(recorder->session, error);
    if (result == 0)
        result = rs_trace_dump(recorder->session, take_trace, recorder, error);
    if (result == 0)
        result = write_until(recorder, now, error);
    return result < 0 ? result : flush(recorder, error);
}

static int finish_file(struct rs_recorder *recorder, bool last, struct rs_error *error)
{
    struct rs_session *session = recorder->session;
    int result = recorder->settings.describe_at_end ? rs_session_describe_again(session, error) : 0;
    if (result == 0 && last)
        result = rs_session_stop(session, error);
    struct rs_session_account until = rs_session_account(session);
    if (result == 0 && !last)
        result = rs_session_flush(session, error);
    if (result == 0)
        result = rs_recorder_dump(recorder, error);
    if (result == 0 && last)
        result = write_until(recorder, UINT64_MAX, error);
    if (result == 0)
        result = annotate(recorder, &until, error);
    if (result == 0)
        result = rs_capture_file_finish(recorder->file, error);
    if (result < 0)
        return result;

    struct rs_recorded_file file = rs_recorder_totals(recorder);
    file.lost_records = until.lost_records - recorder->since.lost_records;
    recorder->since = until;
    return deliver(recorder, &file, error);
}

int rs_recorder_finish(struct rs_recorder *recorder, struct rs_error *error)
{
    return finish_file(recorder, true, error);
}

int rs_recorder_switch(struct rs_recorder *recorder, struct rs_error *error)
{
    int result = finish_file(recorder, false, error);
    if (result < 0)
        return result;
    sweep(recorder);
    result = open_file(recorder, error);
    if (result == 0)
        result = rs_capture_file_describe(recorder->file, rs_stage_machine(recorder->stage), error);
    return result < 0 ? result : rs_session_describe_waits(recorder->session, recorder->since.end_time, error);
}

static bool is_switch_due(const struct rs_recorder *recorder, uint64_t now)
{
    const struct rs_recorder_settings *settings = &recorder->settings;
    struct rs_recorded_file file = rs_recorder_totals(recorder);
    /* The description alone may be larger than the size. */
    return (settings->switch_time && now - recorder->opened >= settings->switch_time) ||
           (settings->switch_size && rs_writer_totals(rs_capture_file_writer(recorder->file)).samples &&
            file.bytes >= settings->switch_size);
}

int rs_recorder_step(struct rs_recorder *recorder, struct rs_error *error)
{
    recorder->stepped = true;
    int pumped = rs_stage_pump(recorder->stage, take_record, recorder, error);
    int result = pumped == -EAGAIN ? 0 : RS_MIN(pumped, 0);
    uint64_t now = rs_now();
    if (result == 0 && now - recorder->flushed >= FLUSH_INTERVAL)
        result = flush(recorder, error);
    if (result == 0 && rs_objects_want_sweep(rs_stage_objects(recorder->stage))) {
        rs_machine_mark(rs_stage_machine(recorder->stage));
        rs_capture_file_mark(recorder->file);
        sweep(recorder);
    }
    if (result == 0 && is_switch_due(recorder, now))
        return rs_recorder_switch(recorder, error);
    if (result < 0 || pumped > 0)
        return result;
    uint64_t wait = LONGEST_WAIT;
    if (recorder->settings.switch_time)
        wait = RS_MIN(wait, recorder->opened + recorder->settings.switch_time - now);
    return (int)(wait / RS_MILLISECOND) + 1;
}
