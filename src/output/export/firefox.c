/* SPDX-License-Identifier: MIT */
/*
 * The Firefox Profiler's processed format. Every table is a set of columns. Threads share the strings, and each has its
 * own stacks, frames and functions.
 */
#include <stdio.h>

#include "base/map.h"
#include "output/export/firefox_meta.h"
#include "output/export/sites.h"
#include "output/export/tracks.h"
#include "output/export/writer.h"
#include "profile/heap/heap.h"
#include "profile/import/origin.h"

enum {
    LIBRARY_RESOURCE = 1
};
enum {
    INSTANT,
    INTERVAL
};

/* The shared strings are these, then the names of the functions, the files and the modules. */
enum {
    BLOCKED_MARKER,
    RUNNABLE_MARKER,
    LOST_MARKER,
    TRIGGER_MARKER,
    MARKER_NAME_COUNT
};
static const char *const marker_names[MARKER_NAME_COUNT] = {"Blocked", "Runnable", "Lost samples", "Trigger"};

struct marker {
    uint64_t start, end, count;
    uint32_t name;
    const char *text; /* may be NULL */
};

/* The part of a shared table that one thread uses. */
struct subset {
    RS_VECTOR(uint32_t) members;
    uint32_t *place_of; /* may be left over from another thread */
};

struct firefox {
    const struct rs_export *job;
    const struct rs_profile *profile;
    struct rs_sink *sink;
    struct rs_json json;
    struct rs_sites sites;
    struct rs_key_tree tree; /* with a root for each thread, whose key is the thread's index */
    struct rs_tracks samples, waits;
    struct rs_map uses_of_tid, names_of_thread;
    uint32_t marked_thread; /* the one that carries the trigger and the losses */
    /* Of the thread being written. */
    struct subset frames, functions, modules;
    RS_VECTOR(struct marker) markers;
};

/* Writes a column of `count` values, each by a statement that may use `i`. */
#define COLUMN(fox, key, count, ...)                                                                                   \
    do {                                                                                                               \
        rs_json_array(&(fox)->json, key);                                                                              \
        for (size_t i = 0; i < (count) && rs_sink_spill((fox)->sink); i++)                                             \
            __VA_ARGS__;                                                                                               \
        rs_json_close(&(fox)->json);                                                                                   \
    } while (0)

static void put_raw(struct firefox *fox, const char *key, const char *text)
{
    rs_json_raw(&fox->json, key, text, strlen(text));
}

static void put_number(struct firefox *fox, uint64_t value)
{
    rs_json_unsigned(&fox->json, NULL, value);
}

static void put_optional(struct firefox *fox, bool present, uint64_t value)
{
    if (present)
        put_number(fox, value);
    else
        put_raw(fox, NULL, "null");
}

static void put_time(struct firefox *fox, const char *key, uint64_t time)
{
    rs_json_fixed(&fox->json, key, rs_summary_elapsed(&fox->job->summary, time), RS_FIREFOX_TIME_DECIMALS);
}

static void constant_column(struct firefox *fox, const char *key, size_t count, const char *value)
{
    COLUMN(fox, key, count, put_raw(fox, NULL, value));
}

static void begin_table(struct firefox *fox, const char *key, size_t length)
{
    rs_json_object(&fox->json, key);
    rs_json_unsigned(&fox->json, "length", length);
}

static bool include(struct subset *subset, uint32_t member)
{
    uint32_t place = subset->place_of[member];
    if (place < subset->members.count && subset->members.items[place] == member)
        return true;
    subset->place_of[member] = (uint32_t)subset->members.count;
    return rs_vector_push(&subset->members, member);
}

static bool gather_subsets(struct firefox *fox, uint32_t root)
{
    fox->frames.members.count = fox->functions.members.count = fox->modules.members.count = 0;
    for (uint32_t node = root + 1; node < fox->tree.nodes.items[root].end; node++) {
        uint32_t site = fox->tree.nodes.items[node].key, function = fox->sites.sites.items[site].function;
        uint32_t module = fox->sites.functions.items[function].module;
        if (!include(&fox->frames, site) || !include(&fox->functions, function) ||
            (module != RS_NONE && !include(&fox->modules, module)))
            return false;
    }
    return true;
}

static void write_stacks(struct firefox *fox, uint32_t root)
{
    const struct rs_key_node *nodes = fox->tree.nodes.items + root + 1;
    size_t count = fox->tree.nodes.items[root].end - root - 1;
    begin_table(fox, "stackTable", count);
    COLUMN(fox, "prefix", count, put_optional(fox, nodes[i].parent != root, nodes[i].parent - root - 1));
    COLUMN(fox, "frame", count, put_number(fox, fox->frames.place_of[nodes[i].key]));
    rs_json_close(&fox->json);
}

static unsigned category_of(const struct firefox *fox, uint32_t site)
{
    static const unsigned by_kind[] = {
        [RS_CODE_PROGRAM] = RS_FIREFOX_PROGRAM, [RS_CODE_LIBRARY] = RS_FIREFOX_LIBRARY,
        [RS_CODE_KERNEL] = RS_FIREFOX_KERNEL,   [RS_CODE_JIT] = RS_FIREFOX_JIT,
        [RS_CODE_UNKNOWN] = RS_FIREFOX_OTHER,   [RS_CODE_MARKER] = RS_FIREFOX_OTHER,
    };
    if (site == fox->sites.keys.blocked || site == fox->sites.keys.runnable)
        return site == fox->sites.keys.blocked ? RS_FIREFOX_BLOCKED : RS_FIREFOX_RUNNABLE;
    return by_kind[fox->sites.functions.items[fox->sites.sites.items[site].function].kind];
}

/* The viewer looks a line up in its function's file, so a line from another file is left out. */
static void put_line(struct firefox *fox, const struct rs_site *site)
{
    put_optional(fox, site->line && site->file == fox->sites.functions.items[site->function].file, site->line);
}

static void write_frames(struct firefox *fox)
{
    const struct rs_site *sites = fox->sites.sites.items;
    const uint32_t *ids = fox->frames.members.items;
    size_t count = fox->frames.members.count;
    begin_table(fox, "frameTable", count);
    COLUMN(fox, "func", count, put_number(fox, fox->functions.place_of[sites[ids[i]].function]));
    COLUMN(fox, "category", count, put_number(fox, category_of(fox, ids[i])));
    COLUMN(fox, "subcategory", count, put_number(fox, sites[ids[i]].inlined));
    COLUMN(fox, "line", count, put_line(fox, &sites[ids[i]]));
    constant_column(fox, "column", count, "null");
    constant_column(fox, "address", count, "-1");
    constant_column(fox, "inlineDepth", count, "0");
    constant_column(fox, "nativeSymbol", count, "null");
    constant_column(fox, "innerWindowID", count, "null");
    rs_json_close(&fox->json);
}

static void put_resource(struct firefox *fox, uint32_t module)
{
    rs_json_signed(&fox->json, NULL, module == RS_NONE ? -1 : (int64_t)fox->modules.place_of[module]);
}

static void write_functions(struct firefox *fox)
{
    const struct rs_site_function *functions = fox->sites.functions.items;
    const uint32_t *ids = fox->functions.members.items;
    size_t count = fox->functions.members.count, first_file = MARKER_NAME_COUNT + fox->sites.functions.count;
    begin_table(fox, "funcTable", count);
    COLUMN(fox, "name", count, put_number(fox, MARKER_NAME_COUNT + ids[i]));
    COLUMN(fox, "resource", count, put_resource(fox, functions[ids[i]].module));
    COLUMN(fox, "fileName", count,
           put_optional(fox, functions[ids[i]].file != RS_NONE, first_file + functions[ids[i]].file));
    constant_column(fox, "isJS", count, "false");
    constant_column(fox, "relevantForJS", count, "false");
    constant_column(fox, "lineNumber", count, "null");
    constant_column(fox, "columnNumber", count, "null");
    rs_json_close(&fox->json);
}

static void write_resources(struct firefox *fox)
{
    const uint32_t *ids = fox->modules.members.items;
    size_t count = fox->modules.members.count;
    size_t first_module = MARKER_NAME_COUNT + fox->sites.functions.count + fox->sites.files.strings.count;
    begin_table(fox, "resourceTable", count);
    COLUMN(fox, "lib", count, put_number(fox, ids[i]));
    COLUMN(fox, "name", count, put_number(fox, first_module + ids[i]));
    COLUMN(fox, "type", count, put_number(fox, LIBRARY_RESOURCE));
    constant_column(fox, "host", count, "null");
    rs_json_close(&fox->json);
}

static void put_weight(struct firefox *fox, double samples)
{
    if (samples < 1e14)
        rs_json_fixed(&fox->json, NULL, (uint64_t)(1e4 * samples + 0.5), 4);
    else
        rs_json_double(&fox->json, NULL, samples);
}

static void write_samples(struct firefox *fox, uint32_t thread, uint32_t root)
{
    const struct rs_tracks *track = &fox->samples;
    size_t count = rs_track_length(track, thread);
    const struct rs_profile_event *event = &fox->profile->events.items[fox->job->options->event];
    bool is_wall = event->role == RS_ROLE_WALL, is_even = !rs_origin_of(fox->profile);
    for (size_t i = 0; event->period_varies && is_even && i < count; i++)
        is_even = rs_track_at(track, thread, i)->period * event->samples == event->period;
    begin_table(fox, "samples", count);
    COLUMN(fox, "stack", count,
           put_number(fox, fox->tree.row_nodes.items[rs_track_at(track, thread, i)->row] - root - 1));
    COLUMN(fox, "time", count, put_time(fox, NULL, rs_track_at(track, thread, i)->time));
    rs_json_string(&fox->json, "weightType", is_wall ? "tracing-ms" : event->period_is_bytes ? "bytes" : "samples");
    if (is_wall)
        COLUMN(fox, "weight", count,
               rs_json_fixed(&fox->json, NULL, rs_track_at(track, thread, i)->period, RS_FIREFOX_TIME_DECIMALS));
    else if (event->period_is_bytes || rs_heap_counts_objects(rs_heap_of(fox->profile), fox->job->options->event))
        COLUMN(fox, "weight", count, put_number(fox, rs_track_at(track, thread, i)->period));
    else if (is_even)
        put_raw(fox, "weight", "null");
    else
        COLUMN(fox, "weight", count, put_weight(fox, rs_event_weigh(event, rs_track_at(track, thread, i)->period)));
    if (!is_wall && event->period_is_time)
        COLUMN(fox, "threadCPUDelta", count, put_number(fox, rs_track_at(track, thread, i)->period));
    rs_json_close(&fox->json);
}

static bool gather_markers(struct firefox *fox, uint32_t thread)
{
    const struct rs_profile *profile = fox->profile;
    const struct rs_summary *summary = &fox->job->summary;
    bool ok = true;
    fox->markers.count = 0;
    for (size_t i = 0; ok && i < rs_track_length(&fox->waits, thread); i++) {
        const struct rs_profile_moment *moment = rs_track_at(&fox->waits, thread, i);
        const struct rs_profile_context *context = rs_row_context(profile, moment->row);
        struct marker wait = {moment->time, moment->time + moment->period, 0,
                              context->state == RS_STATE_BLOCKED ? BLOCKED_MARKER : RUNNABLE_MARKER,
                              context->waker == RS_NONE ? NULL : profile->threads.items[context->waker].comm};
        ok = context->state == RS_STATE_RUNNING || rs_vector_push(&fox->markers, wait);
    }
    if (thread != fox->marked_thread)
        return ok;
    for (size_t i = 0; ok && i < profile->losses.count; i++) {
        const struct rs_profile_loss *loss = &profile->losses.items[i];
        ok = rs_vector_push(&fox->markers, (struct marker){loss->time, loss->time, loss->count, LOST_MARKER});
    }
    struct marker trigger = {summary->trigger.start, summary->trigger.time, 0, TRIGGER_MARKER, summary->trigger.text};
    return ok && (!trigger.text || rs_vector_push(&fox->markers, trigger));
}

static void put_marker_data(struct firefox *fox, const struct marker *marker)
{
    rs_json_object(&fox->json, NULL);
    rs_json_string(&fox->json, "type", marker->name < LOST_MARKER ? "Wait" : "Recording");
    if (marker->text)
        rs_json_string(&fox->json, marker->name == TRIGGER_MARKER ? "trigger" : "waker", marker->text);
    if (marker->count)
        rs_json_unsigned(&fox->json, "count", marker->count);
    rs_json_close(&fox->json);
}

static void write_markers(struct firefox *fox)
{
    const struct marker *markers = fox->markers.items;
    size_t count = fox->markers.count;
    begin_table(fox, "markers", count);
    COLUMN(fox, "name", count, put_number(fox, markers[i].name));
    COLUMN(fox, "startTime", count, put_time(fox, NULL, markers[i].start));
    COLUMN(fox, "endTime", count, put_time(fox, NULL, markers[i].end));
    COLUMN(fox, "phase", count, put_number(fox, markers[i].end > markers[i].start ? INTERVAL : INSTANT));
    COLUMN(fox, "category", count,
           put_number(fox, markers[i].name == RUNNABLE_MARKER ? RS_FIREFOX_RUNNABLE : RS_FIREFOX_OTHER));
    COLUMN(fox, "data", count, put_marker_data(fox, &markers[i]));
    rs_json_close(&fox->json);
}

/* The viewer needs each tid once, so a thread under a later name is "TID.1", as is a later holder of an id. */
static bool write_identity(struct firefox *fox, const struct rs_profile_thread *thread)
{
    struct rs_json *json = &fox->json;
    struct rs_map_entry *uses = rs_map_insert(&fox->uses_of_tid, (uint32_t)thread->tid);
    struct rs_map_entry *names = rs_map_insert(&fox->names_of_thread, rs_thread_key(thread));
    if (!uses || !names)
        return false;
    char id[32];
    snprintf(id, sizeof id, thread->process_generation ? "%d.%u" : "%d", thread->pid, thread->process_generation);
    rs_json_string(json, "pid", id);
    snprintf(id, sizeof id, uses->value ? "%d.%u" : "%d", thread->tid, (unsigned)uses->value);
    rs_json_string(json, "tid", id);
    rs_json_string(json, "name", thread->comm);
    rs_json_string(json, "processName", thread->process);
    rs_json_bool(json, "isMainThread", thread->pid == thread->tid && !names->value++);
    uses->value++;
    return true;
}

static bool write_thread(struct firefox *fox, uint32_t thread, uint32_t root)
{
    rs_json_object(&fox->json, NULL);
    if (!write_identity(fox, &fox->profile->threads.items[thread]) || !gather_subsets(fox, root) ||
        !gather_markers(fox, thread))
        return false;
    rs_json_string(&fox->json, "processType", "default");
    put_raw(fox, "processStartupTime", "0");
    put_raw(fox, "processShutdownTime", "null");
    put_raw(fox, "registerTime", "0");
    put_raw(fox, "unregisterTime", "null");
    put_raw(fox, "pausedRanges", "[]");
    put_raw(fox, "nativeSymbols", "{\"length\":0,\"libIndex\":[],\"address\":[],\"name\":[],\"functionSize\":[]}");
    write_samples(fox, thread, root);
    write_markers(fox);
    write_stacks(fox, root);
    write_frames(fox);
    write_functions(fox);
    write_resources(fox);
    rs_json_close(&fox->json);
    return true;
}

static void write_strings(struct firefox *fox)
{
    struct rs_json *json = &fox->json;
    rs_json_object(json, "shared");
    rs_json_array(json, "stringArray");
    for (size_t i = 0; i < MARKER_NAME_COUNT; i++)
        rs_json_string(json, NULL, marker_names[i]);
    for (size_t i = 0; i < fox->sites.functions.count && rs_sink_spill(fox->sink); i++)
        rs_json_string(json, NULL, fox->sites.functions.items[i].name);
    for (size_t i = 0; i < fox->sites.files.strings.count; i++)
        rs_json_string(json, NULL, fox->sites.files.strings.items[i]);
    for (size_t i = 0; i < fox->profile->modules.count; i++)
        rs_json_string(json, NULL, fox->profile->modules.items[i].name);
    rs_json_close(json);
    rs_json_close(json);
}

static bool write_file(struct firefox *fox)
{
    const struct rs_key_node *nodes = fox->tree.nodes.items;
    bool ok = true;
    rs_json_object(&fox->json, NULL);
    rs_firefox_describe(fox->job, &fox->json);
    write_strings(fox);
    rs_json_array(&fox->json, "threads");
    for (uint32_t root = 0; ok && root < fox->tree.nodes.count; root = nodes[root].end)
        ok = write_thread(fox, nodes[root].key, root);
    rs_json_close(&fox->json);
    rs_json_close(&fox->json);
    return ok;
}

/* The thread that fired the trigger, or else the one with most samples. */
static uint32_t choose_marked_thread(const struct firefox *fox)
{
    const struct rs_summary *summary = &fox->job->summary;
    uint32_t chosen = 0;
    uint64_t best = 0;
    for (uint32_t thread = 0; thread < fox->profile->threads.count; thread++) {
        uint64_t score = 0;
        for (size_t i = 0; i < rs_track_length(&fox->samples, thread); i++)
            score += rs_track_at(&fox->samples, thread, i)->period;
        if (score && summary->trigger.text && summary->trigger.tid == fox->profile->threads.items[thread].tid)
            return thread;
        if (score > best) {
            best = score;
            chosen = thread;
        }
    }
    return chosen;
}

static bool build_tree(struct firefox *fox)
{
    const struct rs_profile *profile = fox->profile;
    size_t key_count = RS_MAX(profile->threads.count, fox->sites.sites.count);
    uint32_t *indexes = rs_array_new(key_count, sizeof *indexes);
    for (uint32_t i = 0; indexes && i < key_count; i++)
        indexes[i] = i;
    struct rs_tree_keys keys = fox->sites.keys;
    keys.of_thread = indexes;
    bool ok = indexes && rs_key_tree_add(&fox->tree, profile, fox->job->options->event, &keys);
    /* A thread that only waited has no samples, and still gets a track for its markers. */
    for (uint32_t i = 0; ok && i < profile->threads.count; i++)
        ok = !rs_track_length(&fox->waits, i) || rs_stack_tree_child(&fox->tree.unordered, RS_NONE, i) != RS_NONE;
    ok = ok && rs_key_tree_order(&fox->tree, indexes);
    free(indexes);
    return ok;
}

static bool make_subset(struct subset *subset, size_t shared_count)
{
    return (subset->place_of = rs_array_new(shared_count, sizeof *subset->place_of)) != NULL;
}

static void free_subset(struct subset *subset)
{
    rs_vector_free(&subset->members);
    free(subset->place_of);
}

int rs_write_firefox(const struct rs_export *job, struct rs_sink *sink, struct rs_error *error)
{
    const struct rs_profile *profile = job->profile;
    struct firefox fox = {.job = job, .profile = profile, .sink = sink, .json = {.out = &sink->buffer}};
    bool ok = rs_sites_make(&fox.sites, profile) &&
              rs_tracks_make(&fox.samples, profile, job->options->event, RS_TRACK_PER_NAME) &&
              rs_tracks_make(&fox.waits, profile, profile->wall_event, RS_TRACK_PER_NAME) && build_tree(&fox) &&
              make_subset(&fox.frames, fox.sites.sites.count) &&
              make_subset(&fox.functions, fox.sites.functions.count) &&
              make_subset(&fox.modules, profile->modules.count);
    if (ok)
        fox.marked_thread = choose_marked_thread(&fox);
    ok = ok && write_file(&fox);

    rs_sites_free(&fox.sites);
    rs_key_tree_free(&fox.tree);
    rs_tracks_free(&fox.samples);
    rs_tracks_free(&fox.waits);
    rs_map_free(&fox.uses_of_tid);
    rs_map_free(&fox.names_of_thread);
    free_subset(&fox.frames);
    free_subset(&fox.functions);
    free_subset(&fox.modules);
    rs_vector_free(&fox.markers);
    return ok ? 0 : rs_fail_memory(error);
}
