/* SPDX-License-Identifier: MIT */
/*
 * The calls that --calls has timed. Each is a sample at the call's end, which has its length and just one caller. The
 * other callers come from any sample that fell within it.
 */
#include <inttypes.h>

#include "base/text.h"
#include "latency/kinds.h"
#include "perfdata/header.h"
#include "profile/roles.h"
#include "unwind/chain.h"

struct sighting {
    uint64_t time;
    uint32_t stack;
};

/* A function's longest call so far. */
struct longest {
    uint64_t length;
    uint32_t own_stack; /* that of its own sample */
};

struct calls {
    struct rs_latency_table table;
    struct rs_map threads; /* by tid: an index plus one */
    RS_VECTOR(struct sighting) sightings;
    struct longest *longest; /* by event */
    const struct rs_renumbering *numbers;
};

static const char *function_of(const struct rs_profile_event *event)
{
    bool is_call = event->role == RS_ROLE_TIMING && rs_starts_with(event->name, RS_CALLS_PREFIX);
    return is_call ? event->name + strlen(RS_CALLS_PREFIX) : NULL;
}

static bool note_sighting(struct calls *self, const struct rs_analysed_sample *sample)
{
    struct sighting *last =
        rs_map_item(&self->threads, (uint32_t)sample->item->task.thread->tid, &self->sightings, (struct sighting){0});
    if (last)
        *last = (struct sighting){sample->item->time, sample->stack};
    return last != NULL;
}

static bool see_sample(void *state, struct rs_totals *totals, struct rs_analysed_sample *analysed)
{
    struct calls *self = state;
    const struct rs_pipeline_item *item = analysed->item;
    struct rs_sample sample;
    if (!function_of(&totals->events.items[item->event]))
        return !item->chain_length || analysed->stack == RS_NONE || rs_is_probe_cost(item->record->misc, item->ip) ||
               note_sighting(self, analysed);
    if (rs_sample_decode(&totals->header->events.items[item->event].layout, item->record, &sample, NULL) < 0 ||
        !(sample.fields & PERF_SAMPLE_WEIGHT))
        return true;
    uint64_t began = item->time - RS_MIN(sample.weight, item->time);
    struct rs_latency_span span = {item->task.thread, began,     item->time,
                                   analysed->stack,   item->cpu, .is_untimed = !sample.weight};
    const struct rs_map_entry *thread = rs_map_find(&self->threads, (uint32_t)span.thread->tid);
    if (thread && self->sightings.items[thread->value - 1].time > began)
        span.stack = self->sightings.items[thread->value - 1].stack;
    struct longest *longest = &self->longest[item->event];
    if (rs_latency_keeps(totals, &span) && (longest->own_stack == RS_NONE || sample.weight > longest->length)) {
        *longest = (struct longest){sample.weight, analysed->stack};
        if (!rs_totals_keep_stack(totals, analysed->stack))
            return false;
    }
    return rs_latency_add(&self->table, totals, item->event, &span);
}

static int start(void *state, struct rs_totals *totals, const void *settings RS_UNUSED, struct rs_error *error)
{
    struct calls *self = state;
    size_t count = totals->header->events.count;
    bool has_calls = false;
    if (!(self->longest = rs_array_new(count, sizeof *self->longest)))
        return rs_fail_memory(error);
    for (size_t i = 0; i < count; i++) {
        has_calls |= function_of(&totals->events.items[i]) != NULL;
        self->longest[i].own_stack = RS_NONE;
        /* A call may reach into the times that the filter keeps. */
        totals->every_stack[i] |= totals->options->filter.time != NULL;
    }
    return has_calls ? 1 : rs_fail(error, ENODATA, "the recording has no timed calls; record with --calls FUNCTION");
}

/* What the call was doing at one moment says little of the whole, so its stack ends at the function. */
static void name_row(void *context, const struct rs_profile *profile, struct rs_latency_row *row,
                     struct rs_buffer *name)
{
    const struct calls *self = context;
    uint32_t own = rs_renumbered_stack(self->numbers, self->longest[row->key].own_stack);
    rs_buffer_text(name, function_of(&profile->events.items[row->key]));
    if (own == RS_NONE)
        return;
    const struct rs_profile_function *function = rs_stack_function(profile, rs_stack_outside_inlines(profile, own));
    uint32_t stack = row->worst.stack;
    for (row->worst.stack = own; stack != RS_NONE; stack = profile->stacks.items[stack].parent)
        if (rs_stack_function(profile, stack) == function)
            row->worst.stack = stack;
}

static bool is_listed(const char *list, const char *name)
{
    size_t length = strlen(name);
    for (const char *at = list; at && (at = strstr(at, name)); at++)
        if (!at[length] || at[length] == ',')
            return true;
    return false;
}

static bool publish(void *state, struct rs_profile *profile, const struct rs_renumbering *numbers)
{
    struct calls *self = state;
    const char *limited = rs_header_note(profile->header, RS_NOTE_TRIGGER_LIMITED);
    bool ok = true;
    for (size_t i = 0; ok && i < profile->header->events.count; i++) {
        const char *function = function_of(&profile->events.items[i]);
        if (function && is_listed(limited, profile->events.items[i].name))
            ok = rs_latency_note(&self->table,
                                 "Only some calls of %s were measured, since timing them all would have slowed the "
                                 "program: the count and the total are too low, and the longest may be missing",
                                 function);
    }
    for (size_t i = 0; ok && i < self->table.rows.count; i++) {
        const struct rs_latency_row *row = &self->table.rows.items[i];
        if (row->untimed)
            ok = rs_latency_note(&self->table,
                                 "Only some calls of %s were measured: %" PRIu64 " were not seen to return, as after "
                                 "an exception or a tail call",
                                 function_of(&profile->events.items[row->key]), row->untimed);
    }
    self->numbers = numbers;
    return ok && rs_latency_publish(&self->table, profile, numbers, name_row, self);
}

static void release(void *state)
{
    struct calls *self = state;
    rs_latency_table_free(&self->table);
    rs_map_free(&self->threads);
    rs_vector_free(&self->sightings);
    free(self->longest);
}

const struct rs_analyser rs_call_latency_analyser = {sizeof(struct calls), start, .sample = see_sample,
                                                     .publish = publish, .release = release};
