/* SPDX-License-Identifier: MIT */
/* Two passes, each with one input open at a time: the headers, and then the records. */
#include "merge/state.h"

#include <stdio.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "perfdata/command_lines.h"
#include "stream/source.h"
#include "symbol/symbolizer.h"

void rs_merge_warn(struct rs_merge *merge, const char *format, ...)
{
    char message[1024], line[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    const char *path = merge->input.path;
    bool adds_path = path && !strstr(message, path);
    snprintf(line, sizeof line, "%.1000s%s%s", adds_path ? path : "", adds_path ? ": " : "", message);
    if (merge->settings->warn)
        merge->settings->warn(merge->settings->context, line);
}

static void pass_warning_on(void *context, const char *message)
{
    rs_merge_warn(context, "%s", message);
}

static int open_input(struct rs_merge *merge, const char *path, bool warns, struct rs_error *error)
{
    struct rs_merge_input *input = &merge->input;
    struct stat status;
    input->path = path;
    if (!strcmp(path, "-") || (stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode)))
        return rs_fail(error, ESPIPE, "%s is no file, and merge reads each input twice; save it first", path);
    struct rs_file_source_settings file = {.path = path, .warn = warns ? pass_warning_on : NULL, .context = merge};
    int result = rs_loaded_open(&input->loaded, &file, merge->settings->naming, error);
    input->header = result < 0 ? NULL : input->loaded.source->header;
    return result;
}

static void close_input(struct rs_merge *merge)
{
    struct rs_merge_input *input = &merge->input;
    rs_raw_converter_free(input->raw);
    rs_loaded_close(&input->loaded);
    rs_vector_free(&input->events);
    rs_map_free(&input->events_of_kind);
    rs_map_free(&input->pending_losses);
    rs_id_end_input(&merge->tasks);
    rs_id_end_input(&merge->cgroups);
    *input = (struct rs_merge_input){0};
}

static int plan(struct rs_merge *merge, struct rs_error *error)
{
    int result = 0;
    for (size_t i = 0; result >= 0 && i < merge->settings->input_count; i++) {
        result = open_input(merge, merge->settings->inputs[i], false, error);
        if (result >= 0) {
            merge->bytes_total += merge->input.loaded.source->tally->bytes_total;
            result = rs_merge_offer_events(merge, error);
        }
        if (result >= 0)
            result = rs_merge_offer_notes(merge, i == 0, error);
        close_input(merge);
    }
    return result < 0 ? result : rs_merge_settle_events(merge, error);
}

static int begin_input(struct rs_merge *merge, struct rs_error *error)
{
    struct rs_merge_input *input = &merge->input;
    merge->places.given = input->header;
    merge->places.objects = input->loaded.objects;

    /* Records that come before its start get the nanosecond before, which belongs to no part. */
    input->start = ++merge->now + 1;
    input->has_begun =
        rs_header_note_number(input->header, RS_NOTE_START_TIME, &input->first_time) && input->first_time;
    return rs_merge_map_events(merge, error);
}

static int walk_input(struct rs_merge *merge, struct rs_error *error)
{
    const struct rs_merge_settings *settings = merge->settings;
    const struct rs_tally *tally = merge->input.loaded.source->tally;
    struct rs_pipeline_options options = {
        .threads = settings->threads, .stacks = true, .context = merge, .commit = rs_merge_copy_batch};
    struct rs_pipeline *pipeline =
        rs_pipeline_new(merge->input.loaded.source, merge->input.loaded.objects, &options, error);
    int result = pipeline ? 1 : -ENOMEM;
    while (result > 0) {
        result = rs_pipeline_step(pipeline, error);
        if (settings->progress)
            settings->progress(settings->context, merge->bytes_done + tally->bytes_done, merge->bytes_total);
    }
    merge->bytes_done += tally->bytes_total;
    uint64_t damaged = pipeline ? rs_pipeline_damaged_records(pipeline) + tally->orphan_records : 0;
    if (damaged)
        rs_merge_warn(merge, "damaged records are left out: %llu", (unsigned long long)damaged);
    if (tally->aux_bytes)
        rs_merge_warn(merge, "its hardware trace is left out");
    rs_pipeline_free(pipeline);
    return result;
}

static int copy_input(struct rs_merge *merge, struct rs_error *error)
{
    struct rs_merge_input *input = &merge->input;
    int result = begin_input(merge, error);
    if (result >= 0)
        result = walk_input(merge, error);
    if (result >= 0)
        result = rs_merge_copy_losses(merge, error);
    if (result >= 0 &&
        !rs_places_end_input(&merge->places, input->loaded.symbolizer, &merge->tasks, input->first_time, input->start))
        result = rs_fail_memory(error);
    if (result >= 0 && (!rs_merge_copy_command_lines(merge) || !rs_merge_copy_latency(merge) ||
                        !rs_variables_read(&merge->variables, input->header)))
        result = rs_fail_memory(error);
    if (result >= 0)
        rs_merge_note_part(merge);
    else
        rs_error_prefix(error, "while adding %s", input->path);
    return result;
}

static int write_output(struct rs_merge *merge, struct rs_error *error)
{
    struct rs_writer_settings output = merge->settings->output;
    output.appear_when_whole = true;
    if (!(merge->writer = rs_writer_open(&merge->header, &output, error)))
        return rs_negative(-error->code);
    int result = 0;
    for (size_t i = 0; result >= 0 && i < merge->settings->input_count; i++) {
        result = open_input(merge, merge->settings->inputs[i], true, error);
        if (result >= 0)
            result = copy_input(merge, error);
        close_input(merge);
    }
    if (result >= 0)
        result = rs_places_finish(&merge->places, error);
    if (result >= 0)
        result = rs_merge_settle_notes(merge, error);
    if (result >= 0)
        result = rs_command_lines_store(&merge->header, &merge->command_lines, error);
    if (result >= 0)
        result = rs_variables_write(&merge->variables, &merge->header, error);
    if (result >= 0)
        result = rs_merge_settle_latency(merge, error);
    if (result >= 0)
        result = rs_writer_finish(merge->writer, error);
    merge->totals.bytes = rs_writer_totals(merge->writer).file_bytes;
    return result;
}

int rs_merge(const struct rs_merge_settings *settings, struct rs_merge_totals *totals, struct rs_error *error)
{
    /* The first input starts at one second, as a time of 0 means "unknown". */
    struct rs_merge merge = {.settings = settings, .now = RS_SECOND - 2};
    merge.places.header = &merge.header;
    int result = plan(&merge, error);
    if (result >= 0)
        result = write_output(&merge, error);
    *totals = merge.totals;

    rs_writer_close(merge.writer);
    rs_places_free(&merge.places);
    rs_id_space_free(&merge.tasks);
    rs_id_space_free(&merge.cgroups);
    rs_variables_free(&merge.variables);
    rs_buffer_free(&merge.parts);
    rs_buffer_free(&merge.command_lines);
    rs_buffer_free(&merge.lock_names);
    rs_vector_free(&merge.throttlings);
    rs_buffer_free(&merge.records);
    rs_vector_free(&merge.chain);
    rs_vector_free(&merge.roles);
    rs_map_free(&merge.event_by_kind);
    rs_header_free(&merge.header);
    return RS_MIN(result, 0);
}
