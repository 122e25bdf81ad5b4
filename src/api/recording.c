/* SPDX-License-Identifier: MIT */
#include "api/recording.h"

#include <endian.h>

#include "base/cursor.h"
#include "base/sized.h"
#include "perfdata/router.h"
#include "perfdata/tracing.h"

static int import_options(struct rs_recording *recording, const struct rs_recording_options *theirs,
                          struct rs_error *error)
{
    struct rs_recording_options *options = &recording->options;
    int result = rs_sized_import(options, sizeof *options, theirs, "rs_recording_options", error);
    if (result < 0)
        return result;
    if (options->flags & ~(uint64_t)RS_RECORDING_DEBUGINFOD)
        return rs_fail(error, EINVAL, "rs_recording_options has a flag that this release does not know");
    const char **texts[] = {&options->symfs, &options->kallsyms, &options->vmlinux};
    for (size_t i = 0; i < RS_COUNT_OF(texts); i++)
        if (*texts[i] && !(*texts[i] = rs_arena_string(&recording->option_text, *texts[i], strlen(*texts[i]))))
            return rs_fail_memory(error);
    return 0;
}

static bool list_events(struct rs_recording *recording)
{
    const struct rs_header *header = recording->loaded.source->header;
    recording->events = calloc(header->events.count, sizeof *recording->events);
    for (size_t i = 0; recording->events && i < header->events.count; i++) {
        const struct rs_header_event *event = &header->events.items[i];
        recording->events[i] = (struct rs_recorded_event){
            i, event->name, &event->attr, &event->layout, event->ids.items, event->ids.count, event->leader};
    }
    return recording->events;
}

static bool start(struct rs_recording *recording, const char *path, int fd, struct rs_error *error)
{
    const struct rs_recording_options *options = &recording->options;
    struct rs_file_source_settings reading = {
        .path = path, .fd = fd, .memory = options->memory, .warn = options->warn, .context = options->context};
    struct rs_objects_options naming = {
        .symfs = options->symfs,
        .kallsyms = options->kallsyms,
        .vmlinux = options->vmlinux,
        .debuginfod = options->flags & RS_RECORDING_DEBUGINFOD,
    };
    struct rs_pipeline_options order = {.threads = 1, .record_task = RS_TASK_WRITER_AFTER};
    if (rs_loaded_open(&recording->loaded, &reading, naming, error) < 0 ||
        !(recording->pipeline = rs_pipeline_new(recording->loaded.source, recording->loaded.objects, &order, error)))
        return false;
    if (!list_events(recording))
        rs_error_set(error, ENOMEM, "out of memory");
    return recording->events;
}

static struct rs_recording *open_recording(const char *path, int fd, const struct rs_recording_options *options,
                                           struct rs_error *error)
{
    struct rs_recording *recording = calloc(1, sizeof *recording);
    if (!recording) {
        rs_error_set(error, ENOMEM, "out of memory");
    } else if (import_options(recording, options, error) < 0 || !start(recording, path, fd, error)) {
        rs_recording_close(recording);
        recording = NULL;
    }
    return recording;
}

struct rs_recording *rs_recording_open(const char *path, const struct rs_recording_options *options,
                                       struct rs_error *error)
{
    return open_recording(path ? path : "", -1, options, error);
}

struct rs_recording *rs_recording_open_fd(int fd, const struct rs_recording_options *options, struct rs_error *error)
{
    return open_recording(NULL, fd, options, error);
}

void rs_recording_close(struct rs_recording *recording)
{
    if (!recording)
        return;
    rs_vector_free(&recording->frames);
    rs_pipeline_free(recording->pipeline);
    rs_loaded_close(&recording->loaded);
    free(recording->events);
    rs_arena_free(&recording->option_text);
    free(recording);
}

const struct rs_recording_info *rs_recording_info(struct rs_recording *recording)
{
    const struct rs_header *header = recording->loaded.source->header;
    const struct rs_tally *tally = recording->loaded.source->tally;
    recording->info = (struct rs_recording_info){
        .hostname = header->hostname,
        .os_release = header->os_release,
        .arch = header->arch,
        .cpu_description = header->cpu_description,
        .recorder_version = header->version,
        .command_line = header->command_line.items,
        .command_line_count = header->command_line.count,
        .event_count = header->events.count,
        .cpus_available = header->cpus_available,
        .cpus_online = header->cpus_online,
        .first_sample_time = header->first_sample_time,
        .last_sample_time = header->last_sample_time,
        .clock_time = header->clock.time,
        .wall_time = header->clock.wall_time,
        .is_big_endian = header->is_big_endian,
        .is_cut_short = tally->cut_short,
        .bytes_read = tally->bytes_done,
        .bytes_total = tally->bytes_total,
        .skipped_records = tally->unknown_records + tally->orphan_records + recording->damaged_records +
                           rs_pipeline_damaged_records(recording->pipeline),
    };
    return &recording->info;
}

const struct rs_recorded_event *rs_recording_event(const struct rs_recording *recording, size_t index)
{
    return index < recording->loaded.source->header->events.count ? &recording->events[index] : NULL;
}

const char *rs_recording_note(const struct rs_recording *recording, const char *key)
{
    return rs_header_note(recording->loaded.source->header, key);
}

/* Makes sure that the batch has another item. 1, 0 at the end, or a negative errno. */
static int fetch(struct rs_recording *recording)
{
    int result = 1;
    while (result > 0 && !(recording->batch && recording->next_item < recording->batch->count)) {
        recording->batch = NULL;
        recording->next_item = 0;
        result = rs_pipeline_next(recording->pipeline, &recording->batch, &recording->failure);
    }
    return result;
}

/* Makes the batch's next record the item. False if it is to be skipped. */
static bool enter_item(struct rs_recording *recording)
{
    const struct rs_pipeline_item *given = recording->given = &recording->batch->items[recording->next_item++];
    const struct perf_event_header *record = given->record;
    if (!rs_is_kernel_record(record->type))
        return false;
    const struct rs_layout *layout = recording->events[given->layout_event].layout;
    bool is_sample = record->type == PERF_RECORD_SAMPLE;
    if ((is_sample ? rs_sample_decode(layout, record, &recording->sample, NULL)
                   : rs_record_decode(layout, record, &recording->decoded, NULL)) < 0) {
        recording->damaged_records++;
        return false;
    }
    recording->sample.period = given->period;
    recording->item = (struct rs_recorded_item){
        .record = record,
        .event = &recording->events[given->event],
        .time = given->time,
        .sample = is_sample ? &recording->sample : NULL,
        .decoded = is_sample ? NULL : &recording->decoded,
        .comm = given->task.thread ? given->task.thread->comm : NULL,
        .is_repeat = given->is_repeat,
    };
    recording->task = given->task;
    if (!given->task.thread)
        recording->task.kernel = rs_machine_kernel(rs_pipeline_machine(recording->pipeline));
    return true;
}

int rs_recording_next(struct rs_recording *recording, const struct rs_recorded_item **item, struct rs_error *error)
{
    recording->frames.count = 0;
    recording->stack_end = RS_STACK_WHOLE;
    int result = -recording->failure.code;
    while (!result && (result = fetch(recording)) > 0)
        result = enter_item(recording);
    if (result <= 0)
        recording->item = (struct rs_recorded_item){0};
    if (result < 0 && error)
        *error = recording->failure;
    *item = result > 0 ? &recording->item : NULL;
    return result;
}

const void *rs_recording_field(struct rs_recording *recording, const char *name, size_t *size)
{
    const struct rs_header *header = recording->loaded.source->header;
    const struct rs_sample *sample = recording->item.sample;
    const struct perf_event_attr *attr = sample ? recording->events[recording->given->layout_event].attr : NULL;
    *size = 0;
    if (!sample || attr->type != PERF_TYPE_TRACEPOINT)
        return NULL;
    struct rs_cursor bytes =
        rs_tracing_bytes(header, rs_tracing_field(rs_tracing_format(header, attr->config), name), sample);
    *size = rs_cursor_left(&bytes);
    return bytes.failed ? NULL : bytes.at;
}
