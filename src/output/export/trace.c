/* SPDX-License-Identifier: MIT */
/*
 * The Trace Event JSON that Perfetto and Chrome read. Each thread is a flame chart: a frame is one slice for as long as
 * consecutive samples hold it. Times are whole microseconds, since fractions make readers misjudge which slice ends
 * inside which.
 */
#include "base/clock.h"
#include "output/common/json.h"
#include "output/common/number.h"
#include "output/export/name_tree.h"
#include "output/export/pieces.h"
#include "output/export/tracks.h"
#include "output/export/writer.h"

/* Viewers stall well before the gigabytes that every frame of a million samples would take. */
#define MOST_SLICES 250000
#define STILL_OPEN UINT64_MAX

struct slice {
    uint64_t start, end;
    uint32_t node, thread;
};

struct trace {
    const struct rs_export *job;
    const struct rs_profile *profile;
    uint32_t event;
    struct rs_name_tree tree;
    struct rs_tracks tracks;
    RS_VECTOR(struct slice) slices; /* each before those that it holds */
    size_t *open;                   /* indexes into `slices`, by depth */
    uint32_t depth;
    uint64_t shortest; /* slices under this length are dropped */
};

/* What a slice holds is no longer than it, so a slice that is dropped is always the last one. */
static void close_slice(struct trace *trace, uint64_t time)
{
    struct slice *slice = &trace->slices.items[trace->open[--trace->depth]];
    slice->end = time;
    if (time - slice->start < trace->shortest)
        trace->slices.count--;
}

static void drop_short_slices(struct trace *trace)
{
    size_t kept = 0, depth = 0;
    trace->shortest *= 2;
    for (size_t i = 0; i < trace->slices.count; i++) {
        struct slice slice = trace->slices.items[i];
        if (slice.end == STILL_OPEN)
            trace->open[depth++] = kept;
        if (slice.end == STILL_OPEN || slice.end - slice.start >= trace->shortest)
            trace->slices.items[kept++] = slice;
    }
    trace->slices.count = kept;
}

/* From `time` on, the thread is at `leaf`. */
static bool enter(struct trace *trace, uint32_t thread, uint32_t leaf, uint64_t time)
{
    const struct rs_key_node *nodes = trace->tree.calls.nodes.items;
    while (trace->depth) {
        uint32_t node = trace->slices.items[trace->open[trace->depth - 1]].node;
        if (node <= leaf && leaf < nodes[node].end)
            break;
        close_slice(trace, time);
    }
    while (trace->slices.count - trace->depth > MOST_SLICES && trace->shortest < UINT64_MAX / 2)
        drop_short_slices(trace);

    uint32_t added = nodes[leaf].depth + 1 - trace->depth;
    if (!rs_vector_reserve(&trace->slices, added))
        return false;
    for (uint32_t node = leaf, i = added; i-- > 0; node = nodes[node].parent) {
        trace->open[trace->depth + i] = trace->slices.count + i;
        trace->slices.items[trace->slices.count + i] = (struct slice){time, STILL_OPEN, node, thread};
    }
    trace->slices.count += added;
    trace->depth += added;
    return true;
}

static void leave(struct trace *trace, uint64_t time)
{
    while (trace->depth)
        close_slice(trace, time);
}

/* A sample stands for the interval before it, and joins the one before unless the thread was away between them. */
static bool slice_thread(struct trace *trace, uint32_t thread)
{
    const struct rs_profile *profile = trace->profile;
    const struct rs_profile_event *event = &profile->events.items[trace->event];
    bool lasts = trace->event == profile->wall_event, timed = event->period_is_time;
    uint64_t interval = RS_MAX(rs_export_interval(profile, trace->event), RS_MICROSECOND), now = 0;
    for (size_t i = 0; i < rs_track_length(&trace->tracks, thread); i++) {
        const struct rs_profile_moment *moment = rs_track_at(&trace->tracks, thread, i);
        uint64_t length =
            timed ? moment->period : (uint64_t)(rs_export_intervals(event, 1, moment->period) * (double)interval);
        uint64_t start = (lasts ? moment->time : moment->time - RS_MIN(moment->time, length)) / RS_MICROSECOND;
        uint64_t end = (lasts ? moment->time + length : moment->time) / RS_MICROSECOND;
        if (!i || start > now + (lasts ? 0 : length / RS_MICROSECOND / 2)) {
            leave(trace, now);
            now = start;
        }
        if (end <= now)
            continue;
        if (!enter(trace, thread, trace->tree.calls.row_nodes.items[moment->row], now))
            return false;
        now = end;
    }
    leave(trace, now);
    return true;
}

static void begin_event(struct rs_json *json, const char *phase, const char *category, const char *name, int64_t pid,
                        int64_t tid)
{
    rs_json_object(json, NULL);
    rs_json_string(json, "ph", phase);
    rs_json_string(json, "cat", category);
    rs_json_string(json, "name", name);
    rs_json_signed(json, "pid", pid);
    rs_json_signed(json, "tid", tid);
}

/* Viewers know a track by its number alone, so an id that was used again is moved past all of the kernel's. */
static int64_t track_number(int32_t id, uint32_t generation)
{
    const int64_t most_kernel_ids = 1 << 22;
    return id + generation * most_kernel_ids;
}

static void write_name(struct rs_json *json, const char *kind, const struct rs_profile_thread *thread, const char *name)
{
    begin_event(json, "M", "__metadata", kind, track_number(thread->pid, thread->process_generation),
                track_number(thread->tid, thread->generation));
    rs_json_unsigned(json, "ts", 0);
    rs_json_object(json, "args");
    rs_json_string(json, "name", name);
    rs_json_close(json);
    rs_json_close(json);
}

/* A line across every track. Opens its "args". */
static void begin_instant(struct rs_json *json, const char *name, uint64_t time)
{
    begin_event(json, "i", "ringside", name, 0, 0);
    rs_json_string(json, "s", "g");
    rs_json_unsigned(json, "ts", time / RS_MICROSECOND);
    rs_json_object(json, "args");
}

static void write_landmarks(const struct trace *trace, struct rs_json *json, struct rs_sink *sink)
{
    const struct rs_profile *profile = trace->profile;
    const struct rs_summary *summary = &trace->job->summary;
    for (size_t i = 0; i < profile->threads.count && rs_sink_spill(sink); i++) {
        if (!rs_track_length(&trace->tracks, i))
            continue;
        write_name(json, "process_name", &profile->threads.items[i], profile->threads.items[i].process);
        write_name(json, "thread_name", &profile->threads.items[i], profile->threads.items[i].comm);
    }
    for (size_t i = 0; i < profile->losses.count && rs_sink_spill(sink); i++) {
        begin_instant(json, "Lost samples", profile->losses.items[i].time);
        rs_json_unsigned(json, "count", profile->losses.items[i].count);
        rs_json_close(json);
        rs_json_close(json);
    }
    if (summary->trigger.text) {
        begin_instant(json, "Trigger", summary->trigger.time);
        rs_json_string(json, "trigger", summary->trigger.text);
        rs_json_close(json);
        rs_json_close(json);
    }
}

/* The start of a slice's object, for each name. */
static bool render_openings(const struct rs_name_tree *tree, struct rs_pieces *openings)
{
    for (size_t i = 0; i < tree->names.strings.count; i++) {
        struct rs_json json = {.out = &openings->text};
        rs_json_object(&json, NULL);
        rs_json_string(&json, "ph", "X");
        rs_json_string(&json, "cat", rs_export_kind_name(tree->traits.items[i].kind));
        rs_json_string(&json, "name", tree->names.strings.items[i]);
        if (!rs_pieces_end(openings))
            return false;
    }
    return true;
}

static bool write_slices(const struct trace *trace, struct rs_json *json, struct rs_sink *sink)
{
    struct rs_pieces openings = {0};
    struct rs_buffer *out = &sink->buffer;
    bool ok = render_openings(&trace->tree, &openings);
    for (size_t i = 0; ok && openings.ends.count && i < trace->slices.count && rs_sink_spill(sink); i++) {
        const struct slice *slice = &trace->slices.items[i];
        const struct rs_profile_thread *thread = &trace->profile->threads.items[slice->thread];
        rs_json_raw(json, NULL, "", 0);
        rs_pieces_copy(&openings, trace->tree.calls.nodes.items[slice->node].key, out);
        rs_buffer_text(out, ",\"pid\":");
        rs_put_signed(out, track_number(thread->pid, thread->process_generation), 0);
        rs_buffer_text(out, ",\"tid\":");
        rs_put_signed(out, track_number(thread->tid, thread->generation), 0);
        rs_buffer_text(out, ",\"ts\":");
        rs_put_unsigned(out, slice->start, 0);
        rs_buffer_text(out, ",\"dur\":");
        rs_put_unsigned(out, slice->end - slice->start, 0);
        rs_buffer_text(out, ",\"args\":{}}");
    }
    rs_pieces_free(&openings);
    return ok;
}

static bool write_file(const struct trace *trace, struct rs_sink *sink)
{
    const struct rs_summary *summary = &trace->job->summary;
    struct rs_json json = {.out = &sink->buffer, .line_depth = 2};
    rs_json_object(&json, NULL);
    rs_json_array(&json, "traceEvents");
    write_landmarks(trace, &json, sink);
    bool ok = write_slices(trace, &json, sink);
    rs_json_close(&json);

    rs_json_object(&json, "otherData");
    rs_json_string(&json, "title", summary->title);
    rs_json_string(&json, "event", trace->profile->events.items[trace->event].name);
    rs_json_unsigned(&json, "shortestSlice", trace->shortest);
    rs_summary_facts_json(&json, "labels", summary->labels.items, summary->labels.count);
    rs_findings_json(&summary->findings, &json, "missing");
    rs_json_close(&json);
    rs_json_close(&json);
    return ok;
}

int rs_write_trace(const struct rs_export *job, struct rs_sink *sink, struct rs_error *error)
{
    const struct rs_profile *profile = job->profile;
    if (profile->moments.count && !job->summary.end)
        return rs_fail(error, ENODATA, "the samples have no times, which a trace needs; choose another format");
    struct trace trace = {.job = job, .profile = profile, .event = job->options->event, .shortest = 1};
    if (trace.event == profile->main_event && rs_export_has_waits(profile))
        trace.event = profile->wall_event;

    struct rs_name_tree_input input = {profile, trace.event};
    bool ok = rs_name_tree_make(&trace.tree, &input, 1, error) >= 0 &&
              rs_tracks_make(&trace.tracks, profile, trace.event, RS_TRACK_PER_TID) &&
              (trace.open = rs_array_new(trace.tree.calls.depth, sizeof *trace.open));
    for (uint32_t thread = 0; ok && thread < profile->threads.count; thread++)
        ok = slice_thread(&trace, thread);
    if (ok && trace.shortest > 1)
        rs_export_warn(
            job, "too many slices for a trace viewer, so those under %s are left out; --time chooses a shorter part",
            rs_duration_text(trace.shortest * RS_MICROSECOND).text);
    ok = ok && write_file(&trace, sink);

    rs_name_tree_free(&trace.tree);
    rs_tracks_free(&trace.tracks);
    rs_vector_free(&trace.slices);
    free(trace.open);
    return ok ? 0 : rs_fail_memory(error);
}
