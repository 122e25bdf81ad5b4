/* SPDX-License-Identifier: MIT */
/* What an analysis has added up so far, before anything has a name. One thread at a time. */
#ifndef RS_PROFILE_TOTALS_H
#define RS_PROFILE_TOTALS_H

#include "base/map.h"
#include "profile/analysis.h"
#include "profile/stacks.h"

/* Set `options` and `machine`, and zero the rest. */
struct rs_totals {
    const struct rs_analysis_options *options;
    const struct rs_machine *machine;

    struct rs_stacks stacks;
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
};

/* These give an index, or RS_NONE when out of memory. */
uint32_t rs_totals_thread(struct rs_totals *totals, const struct rs_thread *thread);
uint32_t rs_totals_context(struct rs_totals *totals, const struct rs_circumstances *circumstances);
uint32_t rs_totals_row(struct rs_totals *totals, const struct rs_circumstances *circumstances, uint32_t stack);

/* False when out of memory. */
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

/* Sets every total back to nothing. The stacks and the list of events stay. */
void rs_totals_restart(struct rs_totals *totals);
void rs_totals_free(struct rs_totals *totals);

#endif
