/* SPDX-License-Identifier: MIT */
#include "output/export/fleet/rows.h"

#include "base/clock.h"
#include "base/fnv.h"
#include "output/common/escape.h"
#include "perfdata/header.h"
#include "profile/heap/heap.h"

#define CONTAINER_ID_LENGTH 64
#define MICROSECONDS_IN_SECOND 1000000

struct measure {
    uint32_t name, unit, recorded; /* `name` is RS_NONE for an event that is left out */
    double scale;                  /* from its period to a value; 0 when they are equal */
    uint64_t time;                 /* of all its rows, when it is a level and no flow; otherwise 0 */
};

struct maker {
    struct rs_fleet_rows *out;
    const struct rs_export *job;
    const struct rs_profile *profile;
    struct measure *measures; /* by event */
    uint64_t date;            /* of the summary's start */
    struct rs_buffer escaped;
    bool failed;
};

static uint32_t add_bytes(struct maker *self, const char *text, size_t length)
{
    self->escaped.size = 0;
    rs_escape_bytes(&self->escaped, RS_ESCAPE_UTF8, text, length);
    const char *valid = rs_buffer_string(&self->escaped);
    uint32_t id = self->escaped.failed ? RS_NONE : rs_string_table_id(&self->out->texts, valid, self->escaped.size);
    self->failed |= id == RS_NONE;
    return id;
}

static uint32_t add_text(struct maker *self, const char *text)
{
    return add_bytes(self, text, strlen(text));
}

static void add_labels(struct maker *self)
{
    struct rs_fleet_rows *out = self->out;
    const struct rs_summary *summary = &self->job->summary;
    out->host = add_text(self, "");
    for (size_t i = 0; i < summary->labels.count; i++) {
        const struct rs_fact *label = &summary->labels.items[i];
        uint32_t key = add_text(self, label->key), value = add_text(self, label->value);
        if (!strcmp(label->key, "host"))
            out->host = value;
        if (!strcmp(label->key, "service") && value != RS_NONE)
            out->service = out->texts.strings.items[value];
        /* The summary counts the machine's own name among the labels. */
        if (label->value != self->profile->header->hostname)
            self->failed |= !rs_vector_push(&out->label_keys, key) || !rs_vector_push(&out->label_values, value);
    }
}

static uint64_t find_date(const struct rs_export *job)
{
    const struct rs_header *header = job->profile->header;
    if (job->summary.date)
        return job->summary.date;
    if (header->clock.wall_time)
        return header->clock.wall_time;
    rs_export_warn(job, "the recording has no date, so it is taken to have ended %s; perf keeps one with -k monotonic",
                   header->modified > 0 ? "when its file was last written" : "now");
    uint64_t end = header->modified > 0 ? (uint64_t)header->modified * RS_SECOND : rs_clock_read(CLOCK_REALTIME);
    return end - RS_MIN(end, job->summary.end - job->summary.start);
}

/* The event that stands for time on a CPU: a clock, or else cycles. RS_NONE when there is neither. */
static uint32_t find_cpu_event(const struct rs_export *job, double *scale)
{
    const struct rs_profile *profile = job->profile;
    for (uint32_t event = 0; event < profile->header->events.count; event++)
        if (rs_export_shows_event(profile, event) && profile->events.items[event].period_is_time)
            return event;
    for (uint32_t event = 0; event < profile->header->events.count; event++)
        if (rs_export_shows_event(profile, event) && (*scale = rs_export_time_per_cycle(job, event)) > 0)
            return event;
    return RS_NONE;
}

/* An ordinary user's "page-faults:u" adds up with root's "page-faults". */
static size_t length_without_modifiers(const char *name)
{
    const char *colon = strrchr(name, ':');
    return colon && !colon[1 + strspn(colon + 1, "ukhHGpP")] ? (size_t)(colon - name) : strlen(name);
}

static uint64_t time_of_level(const struct rs_export *job, uint32_t event)
{
    const struct rs_heap *heap = rs_heap_of(job->profile);
    if (heap && (event == heap->bytes[RS_HEAP_VIEW_PEAK] || event == heap->objects[RS_HEAP_VIEW_PEAK]))
        return heap->peak_time;
    if (heap && (event == heap->bytes[RS_HEAP_VIEW_LIVE] || event == heap->objects[RS_HEAP_VIEW_LIVE]))
        return job->summary.end;
    return 0;
}

static void add_measures(struct maker *self)
{
    const struct rs_profile *profile = self->profile;
    double scale = 0;
    uint32_t cpu = find_cpu_event(self->job, &scale);
    for (uint32_t i = 0; i < profile->events.count; i++) {
        const struct rs_profile_event *event = &profile->events.items[i];
        bool is_wall = i == profile->wall_event, is_time = i == cpu || event->period_is_time;
        self->measures[i].name = RS_NONE;
        if (is_wall ? !rs_export_has_waits(profile) : !rs_export_shows_event(profile, i))
            continue;
        const char *name = i == cpu ? "cpu" : is_wall ? "wall" : event->name;
        self->measures[i] = (struct measure){
            add_bytes(self, name, length_without_modifiers(name)),
            add_text(self, is_time                  ? "nanoseconds"
                           : event->period_is_bytes ? "bytes"
                                                    : "count"),
            add_text(self, event->name),
            i == cpu ? scale : 0,
            time_of_level(self->job, i),
        };
    }
}

/* Docker, containerd, CRI-O and Podman each put the id's 64 digits in a folder's name, bare or as "NAME-ID.scope". */
static size_t container_of_cgroup(const char *path, const char **id)
{
    size_t found = 0;
    *id = "";
    for (size_t digits; *path; path += digits + !digits) {
        if ((digits = strspn(path, "0123456789abcdef")) == CONTAINER_ID_LENGTH) {
            *id = path;
            found = digits;
        }
    }
    return found;
}

/* Waits and allocations may be recorded with no cgroup, and then get their process's, if it had only one. */
static void find_cgroups(struct maker *self, struct rs_map *by_process)
{
    for (size_t i = 0; i < self->profile->contexts.count; i++) {
        const struct rs_profile_context *context = &self->profile->contexts.items[i];
        if (!context->cgroup)
            continue;
        struct rs_map_entry *entry =
            rs_map_insert(by_process, rs_process_key(&self->profile->threads.items[context->thread]));
        if (entry)
            entry->pointer = (void *)(!entry->pointer || entry->pointer == context->cgroup ? context->cgroup : "");
        self->failed |= !entry;
    }
}

static void add_contexts(struct maker *self)
{
    struct rs_map cgroups = {0};
    find_cgroups(self, &cgroups);
    for (size_t i = 0; i < self->profile->contexts.count; i++) {
        const struct rs_profile_context *context = &self->profile->contexts.items[i];
        const struct rs_profile_thread *thread = &self->profile->threads.items[context->thread];
        const struct measure *measure = &self->measures[context->event];
        const char *cgroup = context->cgroup ? context->cgroup : rs_map_pointer(&cgroups, rs_process_key(thread));
        const char *container;
        cgroup = cgroup ? cgroup : "";
        size_t container_length = container_of_cgroup(cgroup, &container);
        self->out->contexts[i] = (struct rs_fleet_context){
            .pid = thread->pid,
            .tid = thread->tid,
            .process = add_text(self, thread->process),
            .thread = add_text(self, thread->comm),
            .cgroup = add_text(self, cgroup),
            .container = add_bytes(self, container, container_length),
            .event = measure->name,
            .unit = measure->unit,
            .recorded_event = measure->recorded,
            .state = add_text(self, rs_export_state_name(context->state)),
        };
    }
    rs_map_free(&cgroups);
}

/* A frame as it goes into an id. */
struct name {
    uint64_t hash;
    uint32_t text;
};

static struct name add_name(struct maker *self, const char *name)
{
    uint32_t text = add_text(self, name);
    return (struct name){rs_fnv1a(RS_FNV_BASIS, self->escaped.data, self->escaped.size), text};
}

/* The ids are part of the schema, so this may never change. The mixing is that of SplitMix64. */
static uint32_t add_stack(struct maker *self, uint32_t parent, struct name name)
{
    uint64_t id = (parent == RS_NONE ? 0 : self->out->stacks.items[parent].id) + name.hash;
    id = (id ^ id >> 30) * 0xbf58476d1ce4e5b9;
    id = (id ^ id >> 27) * 0x94d049bb133111eb;
    self->failed |= !rs_vector_push(&self->out->stacks, (struct rs_fleet_stack){id ^ id >> 31, parent, name.text});
    return (uint32_t)self->out->stacks.count - 1;
}

static void add_stacks(struct maker *self)
{
    const struct rs_profile *profile = self->profile;
    struct name *names = rs_array_new(profile->functions.count, sizeof *names);
    self->failed |= !names || !rs_vector_reserve(&self->out->stacks, profile->stacks.count);
    for (size_t i = 0; !self->failed && i < profile->functions.count; i++)
        names[i] = add_name(self, profile->functions.items[i].name);
    for (size_t i = 0; names && !self->failed && i < profile->stacks.count; i++) {
        const struct rs_profile_stack *stack = &profile->stacks.items[i];
        add_stack(self, stack->parent, names[profile->frames.items[stack->frame].function]);
    }
    free(names);
}

/* One of the profile's rows, with all that a moment needs in one cache line. */
struct source {
    uint32_t context, stack, event;
    uint32_t last_row; /* plus one */
};

static void find_sources(struct maker *self, struct source *sources)
{
    const struct rs_profile *profile = self->profile;
    for (size_t i = 0; !self->failed && i < profile->rows.count; i++) {
        const struct rs_profile_row *row = &profile->rows.items[i];
        const struct rs_profile_context *context = rs_row_context(profile, i);
        sources[i] = (struct source){row->context, row->stack, context->event};
        if (rs_row_needs_state_frame(profile, i))
            sources[i].stack = add_stack(self, row->stack, add_name(self, rs_export_state_frame(context->state)));
    }
}

static void add_rows(struct maker *self)
{
    enum {
        LOOKAHEAD = 16
    };
    const struct rs_profile *profile = self->profile;
    struct rs_fleet_rows *out = self->out;
    struct source *sources = rs_array_new(profile->rows.count, sizeof *sources);
    if (!sources || !rs_vector_reserve(&out->rows, profile->moments.count))
        self->failed = true;
    else
        find_sources(self, sources);
    /* Moments come in time order, so the rows of the present second are the last ones. */
    size_t first_of_second = 0;
    int64_t second = 0;
    for (size_t i = 0; sources && !self->failed && i < profile->moments.count; i++) {
        const struct rs_profile_moment *moment = &profile->moments.items[i];
        rs_prefetch(&sources[profile->moments.items[RS_MIN(i + LOOKAHEAD, profile->moments.count - 1)].row]);
        struct source *source = &sources[moment->row];
        const struct measure *measure = &self->measures[source->event];
        if (measure->name == RS_NONE)
            continue;
        uint64_t elapsed = rs_summary_elapsed(&self->job->summary, measure->time ? measure->time : moment->time);
        int64_t time = (int64_t)((self->date + elapsed) / RS_MICROSECOND);
        if (!measure->time && time / MICROSECONDS_IN_SECOND != second) {
            second = time / MICROSECONDS_IN_SECOND;
            first_of_second = out->rows.count;
        }
        if (source->last_row <= (measure->time ? 0 : first_of_second)) {
            out->rows.items[out->rows.count++] = (struct rs_fleet_row){time, 0, 0, source->context, source->stack};
            source->last_row = (uint32_t)out->rows.count;
        }
        struct rs_fleet_row *row = &out->rows.items[source->last_row - 1];
        row->samples++;
        row->value +=
            measure->scale > 0 ? (uint64_t)fmin((double)moment->period * measure->scale + 0.5, 0x1p62) : moment->period;
    }
    free(sources);
}

int rs_fleet_rows_make(struct rs_fleet_rows *rows, const struct rs_export *job, struct rs_error *error)
{
    const struct rs_profile *profile = job->profile;
    struct maker maker = {rows, job, profile, rs_array_new(profile->events.count, sizeof *maker.measures),
                          find_date(job)};
    *rows = (struct rs_fleet_rows){.start = (int64_t)(maker.date / RS_MICROSECOND),
                                   .contexts = rs_array_new(profile->contexts.count, sizeof *rows->contexts)};
    maker.failed = !maker.measures || !rows->contexts;
    if (!maker.failed) {
        add_labels(&maker);
        add_measures(&maker);
        add_contexts(&maker);
        add_stacks(&maker);
        add_rows(&maker);
    }
    free(maker.measures);
    rs_buffer_free(&maker.escaped);
    return maker.failed ? rs_fail_memory(error) : 0;
}

void rs_fleet_rows_free(struct rs_fleet_rows *rows)
{
    rs_string_table_free(&rows->texts);
    rs_vector_free(&rows->label_keys);
    rs_vector_free(&rows->label_values);
    free(rows->contexts);
    rs_vector_free(&rows->stacks);
    rs_vector_free(&rows->rows);
}
