/* SPDX-License-Identifier: MIT */
/* What the writer of each format is given. It lives for one call of rs_export, on that call's thread. */
#ifndef RS_OUTPUT_EXPORT_WRITER_H
#define RS_OUTPUT_EXPORT_WRITER_H

#include "base/error.h"
#include "output/export/export.h"
#include "output/export/summary.h"

struct rs_export {
    const struct rs_profile *profile;
    const struct rs_export_options *options;
    struct rs_summary summary;
};

#define rs_export_warn(job, ...) rs_warn((job)->options->warn, (job)->options->warn_context, __VA_ARGS__)

/* The nanoseconds that one of the event's samples typically stands for; 0 when its samples do not follow a clock. */
uint64_t rs_export_interval(const struct rs_profile *profile, uint32_t event);

/* How many of those intervals some samples span. The tiny periods with which a thread starts take almost no time. */
double rs_export_intervals(const struct rs_profile_event *event, uint64_t samples, uint64_t period);

/* Nanoseconds, by the rate of sampling or else by the CPU time that was noted. 0 for other events, and when unknown. */
double rs_export_time_per_cycle(const struct rs_export *job, uint32_t event);

/* "running", "blocked", "runnable"; and as the name of a frame, "[blocked]". */
const char *rs_export_state_name(enum rs_thread_state state);
const char *rs_export_state_frame(enum rs_thread_state state);
/* "program", "library", "kernel", "jit", "unknown" or "marker". */
const char *rs_export_kind_name(enum rs_code_kind kind);

static inline const struct rs_profile_context *rs_row_context(const struct rs_profile *profile, size_t row)
{
    return &profile->contexts.items[profile->rows.items[row].context];
}

/* A row's cost in samples, by which the rows of any events can be ranked. */
static inline double rs_row_weight(const struct rs_profile *profile, size_t row)
{
    const struct rs_profile_event *event = &profile->events.items[rs_row_context(profile, row)->event];
    const struct rs_profile_row *sums = &profile->rows.items[row];
    return event->period_varies && event->period ? rs_event_weigh(event, sums->period) : (double)sums->samples;
}

static inline bool rs_export_has_waits(const struct rs_profile *profile)
{
    return profile->wall_event != RS_NONE && profile->account.has_switches &&
           rs_export_shows_event(profile, profile->wall_event);
}

/* The row is a wait, and its stack does not already end by saying so. */
static inline bool rs_row_needs_state_frame(const struct rs_profile *profile, size_t row)
{
    enum rs_thread_state state = rs_row_context(profile, row)->state;
    return state != RS_STATE_RUNNING &&
           strcmp(rs_stack_function(profile, profile->rows.items[row].stack)->name, rs_export_state_frame(state)) != 0;
}

int rs_write_folded(const struct rs_export *job, struct rs_sink *sink, struct rs_error *error);
int rs_write_svg(const struct rs_export *job, struct rs_sink *sink, struct rs_error *error);
int rs_write_page(const struct rs_export *job, struct rs_sink *sink, struct rs_error *error);
int rs_write_pprof(const struct rs_export *job, struct rs_sink *sink, struct rs_error *error);
int rs_write_firefox(const struct rs_export *job, struct rs_sink *sink, struct rs_error *error);
int rs_write_speedscope(const struct rs_export *job, struct rs_sink *sink, struct rs_error *error);
int rs_write_trace(const struct rs_export *job, struct rs_sink *sink, struct rs_error *error);
/* It writes to the directory of the options, and not to the sink. */
int rs_write_parquet(const struct rs_export *job, struct rs_sink *sink, struct rs_error *error);

#endif
