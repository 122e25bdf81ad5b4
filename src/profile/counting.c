/* SPDX-License-Identifier: MIT */
#include "profile/counting.h"

#include "profile/gaps.h"

enum {
    RECENT_CONTEXTS = 256,
    WAITING = 32,
    FEW_ROWS = 1 << 15,
};

struct recent_context {
    uint64_t serial, cgroup, time;
    uint32_t event, cpu, labels, context_plus_one;
};

/* A sample waits here while its row is fetched. */
struct waiting_sample {
    uint64_t time, period;
    uint32_t context, stack, cpu;
};

struct counting {
    struct waiting_sample waiting[WAITING];
    size_t arrived, added;
    struct recent_context recent[RECENT_CONTEXTS];
    struct rs_gaps gaps;
};

static int start(void *state, struct rs_totals *totals, const void *settings RS_UNUSED,
                 struct rs_error *error RS_UNUSED)
{
    struct counting *counting = state;
    counting->gaps = (struct rs_gaps){totals->header, totals};
    return 1;
}

static uint32_t context_of(struct counting *counting, struct rs_totals *totals, const struct rs_analysed_sample *sample)
{
    const struct rs_analysis_options *options = totals->options;
    const struct rs_pipeline_item *item = sample->item;
    const struct rs_thread *thread = item->task.thread;
    uint32_t cpu = options->by_cpu ? item->cpu : 0;
    uint64_t time = options->time_quantum ? item->time / options->time_quantum : 0;
    struct recent_context *recent =
        &counting->recent[(thread->serial + 7UL * item->event + 11UL * sample->labels) % RECENT_CONTEXTS];
    if (RS_UNLIKELY(!recent->context_plus_one || recent->serial != thread->serial || recent->event != item->event ||
                    recent->cpu != cpu || recent->cgroup != item->cgroup || recent->time != time ||
                    recent->labels != sample->labels)) {
        struct rs_circumstances circumstances = rs_circumstances_of(item, sample->labels);
        uint32_t context = rs_totals_context(totals, &circumstances);
        *recent =
            (struct recent_context){thread->serial, item->cgroup, time, item->event, cpu, sample->labels, context + 1};
        rs_gaps_sampled(&counting->gaps, thread);
    }
    return recent->context_plus_one - 1;
}

static inline bool add_oldest(struct counting *counting, struct rs_totals *totals)
{
    const struct waiting_sample *sample = &counting->waiting[counting->added++ % WAITING];
    uint32_t row = rs_row_table_row(&totals->table, sample->context, sample->stack);
    return row != RS_NONE &&
           rs_totals_add(totals, (struct rs_profile_moment){sample->time, sample->period, row, sample->cpu}, 1);
}

static bool add_sample(void *state, struct rs_totals *totals, struct rs_analysed_sample *sample)
{
    struct counting *counting = state;
    const struct rs_pipeline_item *item = sample->item;
    struct rs_profile_event *event = &totals->events.items[item->event];
    rs_totals_see_time(totals, item->time);
    if (RS_LIKELY(!sample->is_claimed))
        rs_event_count(event, 1, sample->period);
    if (RS_UNLIKELY(!item->kept || sample->is_claimed)) {
        rs_gaps_sampled(&counting->gaps, item->task.thread);
        return true;
    }
    event->has_stacks |= item->chain_length != 0;
    totals->account.stack_ends[sample->end] += item->chain_length && event->role == RS_ROLE_MEASURE;
    uint32_t context = context_of(counting, totals, sample);
    counting->waiting[counting->arrived++ % WAITING] =
        (struct waiting_sample){item->time, sample->period, context, sample->stack, item->cpu};
    if (totals->table.rows.count < FEW_ROWS)
        return add_oldest(counting, totals);
    rs_row_table_prefetch_index(&totals->table, context, sample->stack);
    const struct waiting_sample *halfway = &counting->waiting[(counting->arrived + WAITING / 2) % WAITING];
    rs_row_table_prefetch_row(&totals->table, halfway->context, halfway->stack);
    return counting->arrived - counting->added < WAITING || add_oldest(counting, totals);
}

static bool add_record(void *state, struct rs_totals *totals, const struct rs_pipeline_item *item)
{
    struct counting *counting = state;
    if (item->record->type == PERF_RECORD_SWITCH || item->record->type == PERF_RECORD_SWITCH_CPU_WIDE)
        rs_totals_see_time(totals, item->time);
    return rs_gaps_record(&counting->gaps, item);
}

static bool finish(void *state, struct rs_totals *totals, bool forget_stacks RS_UNUSED)
{
    struct counting *counting = state;
    bool ok = true;
    while (counting->added < counting->arrived)
        ok &= add_oldest(counting, totals);
    rs_gaps_settle(&counting->gaps);
    memset(counting->recent, 0, sizeof counting->recent);
    return ok;
}

static void release(void *state)
{
    struct counting *counting = state;
    rs_gaps_free(&counting->gaps);
}

const struct rs_analyser rs_totals_analyser = {
    sizeof(struct counting), start, add_record, add_sample, finish, .release = release,
};
