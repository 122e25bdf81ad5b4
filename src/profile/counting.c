/* SPDX-License-Identifier: MIT */
#include "profile/counting.h"

#include "profile/gaps.h"

enum {
    RECENT_CONTEXTS = 256,
    GROUP = 64,
    FEW_ROWS = 1 << 13,
};

/* The totals hold the thread, so no other can take its address. */
struct recent_context {
    const struct rs_thread *thread;
    uint64_t cgroup, time;
    uint32_t event, cpu, labels, context;
};

struct counting {
    struct recent_context recent[RECENT_CONTEXTS];
    bool is_split; /* by CPU, cgroup or time */
    struct rs_gaps gaps;
};

static int start(void *state, struct rs_totals *totals, const void *settings RS_UNUSED,
                 struct rs_error *error RS_UNUSED)
{
    struct counting *counting = state;
    counting->gaps = (struct rs_gaps){totals->header, totals};
    counting->is_split = totals->options->by_cpu || totals->options->by_cgroup || totals->options->time_quantum;
    return 1;
}

/* RS_NONE when out of memory. */
static uint32_t find_context(struct counting *counting, struct rs_totals *totals,
                             const struct rs_analysed_sample *sample, struct recent_context *recent)
{
    const struct rs_analysis_options *options = totals->options;
    const struct rs_pipeline_item *item = sample->item;
    struct recent_context key = {item->task.thread,
                                 item->cgroup,
                                 options->time_quantum ? item->time / options->time_quantum : 0,
                                 item->event,
                                 options->by_cpu ? item->cpu : 0,
                                 sample->labels,
                                 recent->context};
    if (!memcmp(&key, recent, sizeof key))
        return key.context;
    struct rs_circumstances circumstances = rs_circumstances_of(item, sample->labels);
    key.context = rs_totals_context(totals, &circumstances);
    rs_gaps_sampled(&counting->gaps, key.thread);
    *recent = key;
    return key.context;
}

static inline uint32_t context_of(struct counting *counting, struct rs_totals *totals,
                                  const struct rs_analysed_sample *sample)
{
    const struct rs_pipeline_item *item = sample->item;
    const struct rs_thread *thread = item->task.thread;
    struct recent_context *recent =
        &counting->recent[(thread->serial + 7UL * item->event + 11UL * sample->labels) % RECENT_CONTEXTS];
    bool is_same = recent->thread == thread && recent->event == item->event && recent->labels == sample->labels;
    return RS_LIKELY(is_same && !counting->is_split) ? recent->context : find_context(counting, totals, sample, recent);
}

/* Counts all but the sample's row. False for one that gets none. */
static inline bool count_sample(struct counting *counting, struct rs_totals *totals,
                                const struct rs_analysed_sample *sample)
{
    const struct rs_pipeline_item *item = sample->item;
    struct rs_profile_event *event = &totals->events.items[item->event];
    rs_totals_see_time(totals, item->time);
    if (RS_LIKELY(!sample->is_claimed))
        rs_event_count(event, 1, sample->period);
    if (RS_UNLIKELY(!item->kept || sample->is_claimed)) {
        rs_gaps_sampled(&counting->gaps, item->task.thread);
        return false;
    }
    if (item->chain_length) {
        event->has_stacks = true;
        totals->account.stack_ends[sample->end] += event->role == RS_ROLE_MEASURE;
    }
    return true;
}

static inline bool add_to_row(struct rs_totals *totals, const struct rs_analysed_sample *sample, uint32_t context)
{
    uint32_t row = rs_row_table_row(&totals->table, context, sample->stack);
    const struct rs_pipeline_item *item = sample->item;
    return row != RS_NONE &&
           rs_totals_add(totals, (struct rs_profile_moment){item->time, sample->period, row, item->cpu}, 1);
}

static bool add_sample(void *state, struct rs_totals *totals, struct rs_analysed_sample *sample)
{
    return !count_sample(state, totals, sample) || add_to_row(totals, sample, context_of(state, totals, sample));
}

/* Many rows do not stay near the CPU, so a group goes through each step together, and fetches what the next needs. */
static bool add_group(struct counting *counting, struct rs_totals *totals, const struct rs_analysed_sample *samples,
                      size_t count)
{
    struct kept {
        const struct rs_analysed_sample *sample;
        uint32_t context;
    } kept[GROUP], *end = kept;
    bool fetches = totals->table.rows.count > FEW_ROWS;
    for (const struct rs_analysed_sample *sample = samples; sample < samples + count; sample++) {
        rs_prefetch(sample->item + GROUP / 4);
        if (!count_sample(counting, totals, sample))
            continue;
        end->sample = sample;
        end->context = context_of(counting, totals, sample);
        if (fetches)
            rs_row_table_prefetch_index(&totals->table, end->context, sample->stack);
        end++;
    }
    for (const struct kept *at = kept; fetches && at < end; at++)
        rs_row_table_prefetch_row(&totals->table, at->context, at->sample->stack);
    for (const struct kept *at = kept; at < end; at++)
        if (!add_to_row(totals, at->sample, at->context))
            return false;
    return true;
}

static bool add_samples(void *state, struct rs_totals *totals, const struct rs_analysed_sample *samples, size_t count)
{
    for (size_t at = 0; at < count; at += GROUP)
        if (!add_group(state, totals, samples + at, RS_MIN(GROUP, count - at)))
            return false;
    return true;
}

static bool add_record(void *state, struct rs_totals *totals, const struct rs_pipeline_item *item)
{
    struct counting *counting = state;
    if (item->record->type == PERF_RECORD_SWITCH || item->record->type == PERF_RECORD_SWITCH_CPU_WIDE)
        rs_totals_see_time(totals, item->time);
    return rs_gaps_record(&counting->gaps, item);
}

static bool finish(void *state, struct rs_totals *totals RS_UNUSED, bool forget_stacks RS_UNUSED)
{
    struct counting *counting = state;
    rs_gaps_settle(&counting->gaps);
    memset(counting->recent, 0, sizeof counting->recent);
    return true;
}

static void release(void *state)
{
    struct counting *counting = state;
    rs_gaps_free(&counting->gaps);
}

const struct rs_analyser rs_totals_analyser = {
    sizeof(struct counting), start, add_record, add_sample, finish, .release = release, .samples = add_samples,
};
