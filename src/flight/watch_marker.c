/* SPDX-License-Identifier: MIT */
/*
 * Triggers on USDT markers, by probes: event:MARKER, and slow:FIRST..LAST:LIMIT, which times each thread from its
 * latest hit of the first marker to its next of the last.
 *
 * A probe traps for as long as it is open, enabled or not, so the cost limit closes it. event: then pauses. For slow: a
 * function watcher stands in, and says when to open it again.
 */
#include <stdio.h>

#include "codec/record.h"
#include "eventname/parser.h"
#include "flight/watcher.h"
#include "perfdata/marker_fields.h"

/* Threads whose exit went unseen pile up; past this many, the table starts afresh. */
#define MAX_THREADS 16384
/* Opening and closing a probe rewrites code in each process. */
#define SHORTEST_PAUSE RS_SECOND

struct call {
    uint64_t start; /* 0 when the thread is in none */
    struct rs_buffer fields;
};

struct marker_watcher {
    struct rs_watcher watcher;
    const struct rs_event_spec *first, *last; /* `last` is NULL for event: */
    bool is_open;
    uint64_t opened_at;  /* when it was last opened again: earlier hits may have no sequel */
    struct rs_map calls; /* by tid */
};

static struct marker_watcher *self_of(struct rs_watcher *watcher)
{
    return RS_CONTAINER_OF(watcher, struct marker_watcher, watcher);
}

static void free_call(struct call *call)
{
    if (call)
        rs_buffer_free(&call->fields);
    free(call);
}

static void forget_calls(struct rs_watcher *watcher)
{
    struct rs_map *calls = &self_of(watcher)->calls;
    for (const struct rs_map_entry *entry = NULL; (entry = rs_map_next(calls, entry));)
        free_call(entry->pointer);
    rs_map_free(calls);
}

static int open_probes(struct marker_watcher *self, pid_t process, struct rs_error *error)
{
    struct rs_session *session = self->watcher.around->session;
    const struct rs_event_spec *specs[] = {self->first, self->last};
    self->is_open = true;
    for (size_t i = 0; i < RS_COUNT_OF(specs) && specs[i]; i++) {
        struct perf_event_attr attr = *specs[i]->attr;
        /* To wake the recorder at each hit would slow what is timed. With overwrite rings nothing else would. */
        attr.watermark = self->last && !self->watcher.around->overwrites;
        struct rs_watch *watch =
            rs_session_watch(session, self->watcher.position, &attr, specs[i]->filter, process, error);
        if (!watch) {
            rs_error_prefix(error, "trigger '%s'", self->watcher.trigger->text);
            return error ? -error->code : -EINVAL;
        }
        rs_session_limit_watch(session, watch, &self->watcher.limiter);
    }
    return 0;
}

static int attach(struct rs_watcher *watcher, struct rs_error *error)
{
    return open_probes(self_of(watcher), 0, error);
}

/* `first` is a hit of the first marker. */
static bool fire(struct marker_watcher *self, const struct rs_sample *hit, const struct rs_sample *first,
                 uint64_t start)
{
    const struct rs_surroundings *around = self->watcher.around;
    struct rs_firing firing = rs_firing_of(self->watcher.trigger->kind, self->watcher.trigger->text, hit->time);
    struct rs_buffer text = {0};
    firing.start = start;
    firing.pid = hit->pid;
    firing.tid = hit->tid;
    rs_marker_put_arguments(&text, around->header, rs_tracing_format(around->header, self->first->attr->config), first,
                            true);
    if (snprintf(firing.arguments, sizeof firing.arguments, "%s", rs_buffer_string(&text)) >=
        (int)sizeof firing.arguments)
        memcpy(firing.arguments + sizeof firing.arguments - sizeof "...", "...", sizeof "...");
    rs_buffer_free(&text);
    return rs_flight_fire(around, &firing);
}

static int begin_call(struct marker_watcher *self, const struct rs_sample *sample)
{
    if (self->calls.count >= MAX_THREADS)
        forget_calls(&self->watcher);
    struct call *call = rs_map_object(&self->calls, sample->tid, sizeof *call);
    if (!call)
        return -ENOMEM;
    call->start = sample->time;
    call->fields.size = 0;
    rs_buffer_add(&call->fields, sample->raw, sample->raw_size);
    return call->fields.failed ? -ENOMEM : 0;
}

static void end_call(struct marker_watcher *self, const struct rs_sample *sample)
{
    struct call *call = rs_map_pointer(&self->calls, sample->tid);
    if (!call)
        return;
    struct rs_sample first = {PERF_SAMPLE_RAW, .raw = call->fields.data, .raw_size = (uint32_t)call->fields.size};
    if (call->start > self->opened_at && sample->time >= call->start + self->watcher.trigger->duration)
        fire(self, sample, &first, call->start);
    call->start = 0;
}

static int take_hit(struct marker_watcher *self, const struct rs_moment *moment, const struct rs_sample *sample)
{
    if (!self->last)
        return fire(self, sample, sample, 0) ? rs_history_add(self->watcher.around->history, moment) : 0;
    uint64_t stopped_at = self->watcher.limiter.stopped_at;
    if (stopped_at && moment->time > stopped_at)
        return 0;
    /* Both markers pass as one event, but a tracepoint's fields begin with its id. */
    struct rs_cursor fields = rs_cursor_over(sample->raw, sample->raw_size, false);
    if (rs_cursor_u16(&fields) == self->first->attr->config)
        return begin_call(self, sample);
    end_call(self, sample);
    return 0;
}

static int take(struct rs_watcher *watcher, const struct rs_moment *moment, const struct rs_sample *sample)
{
    struct marker_watcher *self = self_of(watcher);
    const struct perf_event_header *record = moment->record;
    if (sample)
        return rs_watcher_owns(watcher, moment) ? take_hit(self, moment, sample) : 0;
    if (record->type == PERF_RECORD_LOST && rs_watcher_owns(watcher, moment)) {
        forget_calls(watcher);
    } else if (moment->task.thread && (rs_is_exec(record) || record->type == PERF_RECORD_EXIT)) {
        free_call(rs_map_pointer(&self->calls, (uint32_t)moment->task.thread->tid));
        rs_map_remove(&self->calls, (uint32_t)moment->task.thread->tid);
    }
    return 0;
}

static int settle(struct rs_watcher *watcher, uint64_t now)
{
    struct marker_watcher *self = self_of(watcher);
    struct rs_error error;
    if (self->is_open && watcher->limiter.stopped_at) {
        rs_session_end_watches(watcher->around->session, &watcher->limiter);
        rs_budget_spend(&watcher->limiter.budget, now, SHORTEST_PAUSE);
        self->is_open = false;
    }
    if (!self->last)
        rs_watcher_pace(watcher, now);
    if (self->is_open || watcher->limiter.stopped_at)
        return 0;
    if (open_probes(self, RS_WATCH_DESCENDANTS, &error) < 0 && error.code != ESRCH)
        rs_flight_warn(watcher->around, "%s", error.message);
    self->opened_at = rs_session_now(watcher->around->session);
    return 0;
}

static const struct rs_event_spec *parse(struct rs_event_parser *parser, const struct rs_trigger *trigger,
                                         const char *marker, const char *terms, struct rs_error *error)
{
    char text[3 * RS_TRIGGER_TEXT_SIZE];
    snprintf(text, sizeof text, "%s%s%s%s", marker, terms, *trigger->file ? "@" : "", trigger->file);
    const struct rs_event_spec *spec = rs_event_parser_parse_one(parser, text, error);
    if (!spec)
        rs_error_prefix(error, "trigger '%s'", trigger->text);
    return spec;
}

struct rs_watcher *rs_marker_watcher_new(const struct rs_trigger *trigger, const struct rs_surroundings *around,
                                         struct rs_event_parser *parser, struct rs_error *error)
{
    static const struct rs_watcher_ops ops = {attach, .take = take, .settle = settle, .release = forget_calls};
    const struct rs_event_spec *first = parse(parser, trigger, trigger->subject, "", error), *last = NULL;
    if (!first || (*trigger->last_marker && !(last = parse(parser, trigger, trigger->last_marker, "/no-args/", error))))
        return NULL;
    struct marker_watcher *self = rs_watcher_new(sizeof *self, &ops, trigger, around, error);
    if (!self)
        return NULL;
    self->first = first;
    self->last = last;
    self->watcher.planned =
        (struct rs_plan_trigger){first->name, first->attr, last ? RS_CALL_GRAPH_NONE : RS_CALL_GRAPH_WHOLE};
    self->watcher.in_snapshots = !last;
    return &self->watcher;
}
