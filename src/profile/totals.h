/* SPDX-License-Identifier: MIT */
/* What an analysis has added up so far, before anything has a name. One thread at a time. */
#ifndef RS_PROFILE_TOTALS_H
#define RS_PROFILE_TOTALS_H

#include "base/map.h"
#include "profile/analysis.h"
#include "profile/label_sets.h"
#include "profile/stacks.h"

struct rs_wait;

/* Set the first group of members and zero the rest. */
struct rs_totals {
    const struct rs_analysis_options *options;
    const struct rs_header *header;
    const struct rs_machine *machine; /* it runs ahead of the item at hand, whose `task` is exact */
    const struct rs_filter *filter;
    bool *every_stack; /* by recorded event: an analyser sets it at its start, for the stacks of dropped samples too */
    /* It may set these too, with `wall`; see profile/wall.h. False from the call is "out of memory". */
    bool (*see_wait)(void *context, struct rs_totals *totals, const struct rs_wait *wait);
    void *wait_context;
    bool renumbers_rows; /* and this, to keep more about some rows */

    struct rs_stacks stacks;
    RS_VECTOR(uint32_t) kept_stacks;
    struct rs_label_sets labels;
    struct rs_row_table table;
    RS_VECTOR(const struct rs_thread *) threads; /* held; contexts point here */
    struct rs_map thread_by_serial, thread_by_name;
    RS_VECTOR(struct rs_profile_event) events;
    struct rs_string_table event_names; /* those that the header lacks */
    RS_VECTOR(struct rs_profile_moment) moments;
    RS_VECTOR(struct rs_profile_span) spans;
    RS_VECTOR(struct rs_profile_loss) losses;
    struct rs_profile_account account;
};

/* The circumstances of a sample or a wait, of which the options decide how much is kept. */
struct rs_circumstances {
    uint32_t event, cpu;
    const struct rs_thread *thread, *waker;
    enum rs_thread_state state;
    uint64_t cgroup, time;
    uint32_t labels;
};

static inline struct rs_circumstances rs_circumstances_of(const struct rs_pipeline_item *item, uint32_t labels)
{
    return (struct rs_circumstances){item->event,        item->cpu,       item->task.thread, .cgroup = item->cgroup,
                                     .time = item->time, .labels = labels};
}

static inline struct rs_symbolizer *rs_totals_symbolizer(const struct rs_totals *totals)
{
    return totals->stacks.locations.symbolizer;
}

/* These give an index, or RS_NONE when out of memory. */
uint32_t rs_totals_thread(struct rs_totals *totals, const struct rs_thread *thread);
uint32_t rs_totals_context(struct rs_totals *totals, const struct rs_circumstances *circumstances);
uint32_t rs_totals_row(struct rs_totals *totals, const struct rs_circumstances *circumstances, uint32_t stack);

/* For an analyser's start. The name is copied, and `whole` is set. */
uint32_t rs_totals_add_event(struct rs_totals *totals, struct rs_profile_event event);

/* Whether the options keep labels of this name, so that it is worth working one out. */
bool rs_totals_wants_label(const struct rs_totals *totals, const char *name);

/* The rest give false when out of memory. This adds the label to *set, if it is wanted. */
bool rs_totals_label(struct rs_totals *totals, uint32_t *set, struct rs_label label);
/* Adds to an analyser's own event, in all and in the stack's row. A stack of RS_NONE is one that the filter drops. */
bool rs_totals_weigh(struct rs_totals *totals, const struct rs_circumstances *circumstances, uint32_t stack,
                     unsigned samples, uint64_t period);
/* Gives the stack a place in the next profile, though it may have no row. */
static inline bool rs_totals_keep_stack(struct rs_totals *totals, uint32_t stack)
{
    return stack == RS_NONE || rs_vector_push(&totals->kept_stacks, stack);
}

static inline void rs_event_count(struct rs_profile_event *event, unsigned samples, uint64_t period)
{
    event->all_samples += samples;
    event->all_period += period;
    event->all_period_squares += (double)period * (double)period;
}

static inline bool rs_totals_add(struct rs_totals *totals, struct rs_profile_moment moment, unsigned samples)
{
    totals->table.rows.items[moment.row].samples += samples;
    totals->table.rows.items[moment.row].period += moment.period;
    return !totals->options->timeline || rs_vector_push(&totals->moments, moment);
}

static inline void rs_totals_see_time(struct rs_totals *totals, uint64_t time)
{
    struct rs_profile_account *account = &totals->account;
    account->last_time = RS_MAX(account->last_time, time);
    if (!account->first_time || (time && time < account->first_time))
        account->first_time = time;
}

/* Sets every total back to nothing. The stacks, the labels and the list of events stay. */
void rs_totals_restart(struct rs_totals *totals);
void rs_totals_free(struct rs_totals *totals);

#endif
