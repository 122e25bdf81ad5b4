/* SPDX-License-Identifier: MIT */
#include "output/export/export.h"

#include <stdio.h>

#include "base/clock.h"
#include "base/parse.h"
#include "latency/path.h"
#include "output/common/advice.h"
#include "output/common/idle.h"
#include "output/common/tidy.h"
#include "output/export/writer.h"
#include "perfdata/header.h"
#include "profile/import/origin.h"
#include "profile/roles.h"

static const struct rs_format formats[] = {
    {"folded", ".folded", .threads_by_name = true, .write = rs_write_folded},
    {"html", ".html", .is_tidy = true, .holds_every_event = true, .shows_waits = true, .timeline = true,
     .detail = RS_DETAIL_SOURCE, .write = rs_write_page},
    {"svg", ".svg", .is_tidy = true, .write = rs_write_svg},
    {"pprof", ".pb.gz", .is_binary = true, .holds_every_event = true, .shows_waits = true, .detail = RS_DETAIL_LINES,
     .write = rs_write_pprof},
    {"firefox", ".firefox.json", .shows_waits = true, .timeline = true, .detail = RS_DETAIL_SOURCE,
     .write = rs_write_firefox},
    {"speedscope", ".speedscope.json", .timeline = true, .write = rs_write_speedscope},
    {"trace", ".trace.json", .shows_waits = true, .timeline = true, .write = rs_write_trace},
    {"parquet", ".parquet", .is_binary = true, .is_directory = true, .holds_every_event = true, .shows_waits = true,
     .timeline = true, .by_cgroup = true, .write = rs_write_parquet},
};

static const struct {
    const char *alias, *name;
} aliases[] = {{"chrome", "trace"}, {"perfetto", "trace"}, {"flamegraph", "svg"}, {"collapsed", "folded"}};

const struct rs_format *rs_format_find(const char *name, struct rs_error *error)
{
    for (size_t i = 0; i < RS_COUNT_OF(aliases); i++)
        if (!strcmp(name, aliases[i].alias))
            name = aliases[i].name;

    struct rs_suggestion suggestion = {.typed = name};
    char known[128] = "";
    for (size_t i = 0, used = 0; i < RS_COUNT_OF(formats); i++) {
        if (!strcmp(name, formats[i].name))
            return &formats[i];
        rs_suggestion_offer(&suggestion, formats[i].name);
        used += (size_t)snprintf(known + used, sizeof known - used, "%s%s", i ? ", " : "", formats[i].name);
    }
    if (suggestion.nearest)
        rs_error_set(error, EINVAL, "no format is called '%s'; did you mean '%s'?", name, suggestion.nearest);
    else
        rs_error_set(error, EINVAL, "no format is called '%s'; choose from %s", name, known);
    return NULL;
}

const struct rs_format *rs_format_of_path(const char *path)
{
    size_t length = strlen(path);
    for (size_t i = 0; i < RS_COUNT_OF(formats); i++) {
        size_t ending = strlen(formats[i].extension);
        if (length >= ending && !strcmp(path + length - ending, formats[i].extension))
            return &formats[i];
    }
    return NULL;
}

void rs_format_prepare(const struct rs_format *format, struct rs_analysis_options *options)
{
    options->stacks = true;
    options->group_unnamed = true;
    options->detail = format->detail;
    options->timeline = format->timeline;
    options->by_cgroup = format->by_cgroup;
    options->threads_by_name = format->threads_by_name;
    if (format->write == rs_write_page) {
        rs_analysis_use(options, &rs_path_analyser, NULL);
        rs_idle_prepare(options);
    }
}

bool rs_export_shows_event(const struct rs_profile *profile, uint32_t event)
{
    const struct rs_profile_event *described = &profile->events.items[event];
    if (described->role == RS_ROLE_WALL)
        return described->period != 0;
    const struct rs_origin *origin = rs_origin_of(profile);
    return described->role == RS_ROLE_MEASURE && described->samples && !(origin && event == origin->count_event);
}

int rs_export_find_event(const struct rs_profile *profile, const char *name, struct rs_error *error)
{
    int similar = -1;
    struct rs_buffer known = {0};
    for (size_t i = 0; i < profile->events.count; i++) {
        const struct rs_profile_event *event = &profile->events.items[i];
        if (event->role == RS_ROLE_SIDE_BAND || event->role == RS_ROLE_PART || event->role == RS_ROLE_WALL)
            continue;
        if (rs_event_is_named(event, name) && (similar < 0 || !strcmp(event->name, name)))
            similar = (int)i;
        rs_buffer_printf(&known, "%s%s", known.size ? ", " : "", event->name);
    }
    if (similar < 0)
        similar = rs_fail_for_event(error, name, rs_buffer_string(&known));
    rs_buffer_free(&known);
    return similar;
}

int rs_export(const struct rs_format *format, const struct rs_profile *profile, const struct rs_export_options *options,
              struct rs_sink *sink, struct rs_error *error)
{
    if (options->event >= profile->events.count)
        return rs_fail(error, ENODATA, "the recording has no event to export");
    if (format->holds_every_event &&
        rs_profile_check_breadth(profile, "choose a format that holds one, such as svg", error) < 0)
        return -E2BIG;
    struct rs_profile tidy = {0};
    struct rs_export job = {.profile = format->is_tidy ? &tidy : profile, .options = options};
    int result = rs_summary_make(&job.summary, profile, options, error);
    if (result >= 0 && format->is_tidy && !rs_profile_tidy_copy(&tidy, profile))
        result = rs_fail_memory(error);
    if (result >= 0)
        result = format->write(&job, sink, error);
    rs_summary_free(&job.summary);
    rs_profile_free_tidy_copy(&tidy);
    return result < 0 ? result : rs_sink_check(sink, error);
}

uint64_t rs_export_interval(const struct rs_profile *profile, uint32_t event)
{
    if (event == profile->wall_event)
        event = profile->main_event;
    const struct rs_profile_event *totals = &profile->events.items[event];
    if (totals->period_is_time && totals->samples)
        return totals->period / totals->samples;
    if (event >= profile->header->events.count)
        return 0;
    const struct perf_event_attr *attr = &profile->header->events.items[event].attr;
    return attr->freq && attr->sample_freq ? RS_SECOND / attr->sample_freq : 0;
}

double rs_export_intervals(const struct rs_profile_event *event, uint64_t samples, uint64_t period)
{
    /* A slow core counts this much less in a whole interval than a typical one. */
    double least = rs_event_typical_period(event) / 4;
    return event->period_varies && least > 0 ? RS_MIN((double)samples, (double)period / least) : (double)samples;
}

double rs_export_time_per_cycle(const struct rs_export *job, uint32_t event)
{
    const struct rs_profile *profile = job->profile;
    const struct rs_profile_event *totals = &profile->events.items[event];
    if (event >= profile->header->events.count)
        return 0;
    const struct perf_event_attr *attr = &profile->header->events.items[event].attr;
    if (!rs_counts_cycles(attr))
        return 0;
    if (!totals->period)
        return 1;
    double intervals = 0, interval = (double)rs_export_interval(profile, event);
    for (size_t i = 0; i < profile->rows.count; i++)
        if (rs_row_context(profile, i)->event == event)
            intervals += rs_export_intervals(totals, profile->rows.items[i].samples, profile->rows.items[i].period);
    if (interval > 0)
        return intervals * interval / (double)totals->period;
    uint64_t user, system;
    if (rs_header_note_number(profile->header, RS_NOTE_USER_TIME, &user) &&
        rs_header_note_number(profile->header, RS_NOTE_SYSTEM_TIME, &system) && user + system)
        return (double)((attr->exclude_user ? 0 : user) + (attr->exclude_kernel ? 0 : system)) /
               (double)totals->all_period;
    rs_export_warn(job, "the recording does not say how long a cycle took, so there is no 'cpu' time; record with -F");
    return 0;
}

const char *rs_export_state_name(enum rs_thread_state state)
{
    return state == RS_STATE_BLOCKED ? "blocked" : state == RS_STATE_RUNNABLE ? "runnable" : "running";
}

const char *rs_export_state_frame(enum rs_thread_state state)
{
    return state == RS_STATE_BLOCKED ? "[blocked]" : state == RS_STATE_RUNNABLE ? "[runnable]" : "[running]";
}

const char *rs_export_kind_name(enum rs_code_kind kind)
{
    static const char *const names[] = {
        [RS_CODE_PROGRAM] = "program", [RS_CODE_LIBRARY] = "library", [RS_CODE_KERNEL] = "kernel",
        [RS_CODE_JIT] = "jit",         [RS_CODE_UNKNOWN] = "unknown", [RS_CODE_MARKER] = "marker",
    };
    return names[kind];
}
