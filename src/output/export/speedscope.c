/* SPDX-License-Identifier: MIT */
/* speedscope's file format: a sampled profile for each thread, over one table of frames. */
#include "output/common/json.h"
#include "output/common/number.h"
#include "output/export/sites.h"
#include "output/export/tracks.h"
#include "output/export/writer.h"

/* Every sample spells out its whole stack, and a browser cannot hold much more than this many frames of them. */
#define MOST_FRAMES_IN_TIME_ORDER 8000000

struct entry {
    uint32_t node;
    uint64_t weight;
};

struct speedscope {
    const struct rs_export *job;
    struct rs_sink *sink;
    struct rs_json json;
    struct rs_sites sites;
    struct rs_key_tree tree;
    struct rs_tracks tracks;
    bool in_time_order;
    RS_VECTOR(struct entry) entries; /* of the thread being written */
    uint32_t *entry_of_node;         /* may be left over from another thread */
    uint32_t *path;
};

static void write_frames(struct speedscope *scope)
{
    struct rs_json *json = &scope->json;
    rs_json_object(json, "shared");
    rs_json_array(json, "frames");
    for (size_t i = 0; i < scope->sites.sites.count && rs_sink_spill(scope->sink); i++) {
        const struct rs_site_function *function = &scope->sites.functions.items[scope->sites.sites.items[i].function];
        rs_json_object(json, NULL);
        rs_json_string(json, "name", function->name);
        if (function->module != RS_NONE)
            rs_json_string(json, "file", scope->job->profile->modules.items[function->module].name);
        rs_json_close(json);
    }
    rs_json_close(json);
    rs_json_close(json);
}

static bool fits_in_time_order(const struct speedscope *scope)
{
    uint64_t frames = 0;
    uint32_t previous = RS_NONE;
    for (size_t i = 0; i < scope->tracks.moments.count && frames <= MOST_FRAMES_IN_TIME_ORDER; i++) {
        uint32_t node = scope->tree.row_nodes.items[scope->tracks.moments.items[i].row];
        frames += node == previous ? 0 : scope->tree.nodes.items[node].depth;
        previous = node;
    }
    return frames <= MOST_FRAMES_IN_TIME_ORDER;
}

static bool gather_entries(struct speedscope *scope, size_t thread)
{
    scope->entries.count = 0;
    for (size_t i = 0; i < rs_track_length(&scope->tracks, thread); i++) {
        const struct rs_profile_moment *moment = rs_track_at(&scope->tracks, thread, i);
        uint32_t node = scope->tree.row_nodes.items[moment->row];
        size_t at = scope->in_time_order ? scope->entries.count - 1 : scope->entry_of_node[node];
        if (at < scope->entries.count && scope->entries.items[at].node == node) {
            scope->entries.items[at].weight += moment->period;
            continue;
        }
        scope->entry_of_node[node] = (uint32_t)scope->entries.count;
        if (!rs_vector_push(&scope->entries, (struct entry){node, moment->period}))
            return false;
    }
    return true;
}

/* The root is left out, since the profile is named after the thread. */
static void write_stack(struct speedscope *scope, uint32_t leaf)
{
    const struct rs_key_node *nodes = scope->tree.nodes.items;
    struct rs_buffer *out = &scope->sink->buffer;
    for (uint32_t node = leaf; node != RS_NONE; node = nodes[node].parent)
        scope->path[nodes[node].depth] = nodes[node].key;
    rs_json_array(&scope->json, NULL);
    for (uint32_t depth = 1; depth <= nodes[leaf].depth; depth++) {
        if (depth > 1)
            rs_buffer_char(out, ',');
        rs_put_unsigned(out, scope->path[depth], 0);
    }
    rs_json_close(&scope->json);
}

static bool write_thread(struct speedscope *scope, const struct rs_profile_thread *thread, uint64_t *total)
{
    struct rs_json *json = &scope->json;
    const struct rs_profile_event *event = &scope->job->profile->events.items[scope->job->options->event];
    struct rs_buffer name = {0};
    rs_buffer_printf(&name, "%s (tid %d, %s%s)", thread->comm, thread->tid, event->name,
                     scope->in_time_order ? "" : ", not in time order");
    rs_json_object(json, NULL);
    rs_json_string(json, "type", "sampled");
    rs_json_string(json, "name", rs_buffer_string(&name));
    rs_json_string(json, "unit", event->period_is_time ? "nanoseconds" : event->period_is_bytes ? "bytes" : "none");
    rs_json_array(json, "samples");
    for (size_t i = 0; i < scope->entries.count && rs_sink_spill(scope->sink); i++)
        write_stack(scope, scope->entries.items[i].node);
    rs_json_close(json);
    rs_json_array(json, "weights");
    for (size_t i = 0; i < scope->entries.count && rs_sink_spill(scope->sink); i++) {
        rs_json_unsigned(json, NULL, scope->entries.items[i].weight);
        *total += scope->entries.items[i].weight;
    }
    rs_json_close(json);
    rs_json_unsigned(json, "startValue", 0);
    rs_json_unsigned(json, "endValue", *total);
    rs_json_close(json);
    bool ok = !name.failed;
    rs_buffer_free(&name);
    return ok;
}

static bool write_file(struct speedscope *scope)
{
    const struct rs_profile *profile = scope->job->profile;
    struct rs_json *json = &scope->json;
    rs_json_object(json, NULL);
    rs_json_string(json, "$schema", "https://www.speedscope.app/file-format-schema.json");
    rs_json_string(json, "exporter", "ringside@" RS_VERSION);
    rs_json_string(json, "name", scope->job->summary.title);
    write_frames(scope);

    uint64_t written = 0, busiest = 0, most = 0;
    rs_json_array(json, "profiles");
    for (size_t thread = 0; thread < profile->threads.count; thread++) {
        uint64_t total = 0;
        if (!rs_track_length(&scope->tracks, thread))
            continue;
        if (!gather_entries(scope, thread) || !write_thread(scope, &profile->threads.items[thread], &total))
            return false;
        if (total > most) {
            most = total;
            busiest = written;
        }
        written++;
    }
    rs_json_close(json);
    rs_json_unsigned(json, "activeProfileIndex", busiest);
    rs_json_close(json);
    return true;
}

int rs_write_speedscope(const struct rs_export *job, struct rs_sink *sink, struct rs_error *error)
{
    struct speedscope scope = {.job = job, .sink = sink, .json = {.out = &sink->buffer}};
    bool ok = rs_sites_make(&scope.sites, job->profile) &&
              rs_key_tree_add(&scope.tree, job->profile, job->options->event, &scope.sites.keys) &&
              rs_key_tree_order(&scope.tree, NULL) &&
              rs_tracks_make(&scope.tracks, job->profile, job->options->event, RS_TRACK_PER_NAME) &&
              (scope.entry_of_node = rs_array_new(scope.tree.nodes.count, sizeof *scope.entry_of_node)) &&
              (scope.path = rs_array_new(scope.tree.depth, sizeof *scope.path));
    if (ok && !(scope.in_time_order = fits_in_time_order(&scope)))
        rs_export_warn(job, "too many samples for speedscope to hold in time order, so equal stacks are added up; "
                            "--time chooses a shorter part");
    ok = ok && write_file(&scope);

    rs_sites_free(&scope.sites);
    rs_key_tree_free(&scope.tree);
    rs_tracks_free(&scope.tracks);
    rs_vector_free(&scope.entries);
    free(scope.entry_of_node);
    free(scope.path);
    return ok ? 0 : rs_fail_memory(error);
}
