/* SPDX-License-Identifier: MIT */
#include "profile/sifter.h"

#include "unwind/unwinder.h"

/* The cache and the rows are too large to stay near the CPU, so both are fetched for this many samples at a time. */
#define GROUP_SIZE 64
#define RECORDS_AHEAD 16

struct candidate {
    struct rs_fingerprint print;
    uint64_t period;
    uint32_t row;
    uint8_t end; /* an enum rs_stack_end */
    bool is_known, has_chain;
};

/* The task of the sample before. */
struct last_task {
    uint64_t ids;
    struct rs_fingerprint print;
    bool is_set, is_known;
};

static void look_up_task(const struct rs_sifter *sifter, const struct rs_sample *sample, struct last_task *last)
{
    struct rs_task task;
    last->is_set = true;
    last->is_known = rs_machine_find(sifter->totals->machine, (int32_t)sample->tid, &task) &&
                     task.thread->pid == (int32_t)sample->pid;
    if (last->is_known)
        last->print = rs_fingerprint_of_task(&task, sifter->era);
}

static inline void examine(const struct rs_sifter *sifter, const struct rs_chunk *chunk,
                           const struct rs_chunk_entry *entry, struct last_task *last, struct candidate *candidate)
{
    const struct rs_analysis_options *options = sifter->totals->options;
    const struct rs_layout *layout = &sifter->header->events.items[entry->event].layout;
    struct rs_sample sample;
    candidate->is_known = false;
    if (rs_sample_decode(layout, rs_chunk_record(chunk, entry), &sample, NULL) < 0)
        return;
    uint64_t ids = (uint64_t)sample.pid << 32 | sample.tid;
    if (RS_UNLIKELY(ids != last->ids || !last->is_set))
        look_up_task(sifter, &sample, last);
    last->ids = ids;

    size_t length = options->stacks ? sample.callchain_count : 0;
    uint64_t cgroup = sample.fields & PERF_SAMPLE_CGROUP ? sample.cgroup : 0;
    struct rs_fingerprint print = rs_fingerprint_add_circumstances(last->print, options, sample.cpu, cgroup, entry->time);
    print = rs_fingerprint_add_place(print, entry->event, sample.misc, sample.ip, sample.callchain, (uint32_t)length);
    rs_repeats_prefetch(sifter->repeats, print);
    candidate->print = print;
    candidate->period = sample.period;
    candidate->is_known = last->is_known;
    candidate->has_chain = length != 0;
    candidate->end = rs_chain_take_end(sample.callchain, &length);
}

static size_t sift(struct rs_sieve *sieve, const struct rs_chunk *chunk, struct rs_chunk_entry *entries, size_t count)
{
    const struct rs_sifter *sifter = RS_CONTAINER_OF(sieve, struct rs_sifter, sieve);
    struct rs_totals *totals = sifter->totals;
    struct last_task last = {0};
    size_t kept = 0;
    for (size_t first = 0, size; first < count; first += size) {
        struct candidate group[GROUP_SIZE];
        size = RS_MIN(GROUP_SIZE, count - first);
        for (size_t i = 0; i < size; i++) {
            const uint64_t *ahead = &chunk->words[entries[RS_MIN(first + i + RECORDS_AHEAD, count - 1)].word];
            __builtin_prefetch(ahead);
            __builtin_prefetch(ahead + 8);
            examine(sifter, chunk, &entries[first + i], &last, &group[i]);
        }
        for (size_t i = 0; i < size; i++) {
            group[i].row = group[i].is_known ? rs_repeats_find(sifter->repeats, group[i].print) : RS_NONE;
            if (group[i].row != RS_NONE)
                __builtin_prefetch(&totals->table.rows.items[group[i].row], 1);
        }
        for (size_t i = 0; i < size; i++) {
            if (group[i].row == RS_NONE) {
                entries[kept++] = entries[first + i];
                continue;
            }
            struct rs_profile_event *event = &totals->events.items[entries[first + i].event];
            rs_totals_see_time(totals, entries[first + i].time);
            event->all_samples++;
            event->all_period += group[i].period;
            totals->table.rows.items[group[i].row].samples++;
            totals->table.rows.items[group[i].row].period += group[i].period;
            if (group[i].has_chain)
                rs_totals_see_stack(totals, event, group[i].end);
        }
    }
    return kept;
}

bool rs_sifter_init(struct rs_sifter *sifter, const struct rs_header *header, const struct rs_repeats *repeats,
                    struct rs_totals *totals)
{
    const struct rs_analysis_options *options = totals->options;
    *sifter = (struct rs_sifter){{sift}, header, repeats, totals};
    for (size_t i = 0; options->stacks && i < header->events.count; i++) {
        const struct perf_event_attr *attr = &header->events.items[i].attr;
        if (rs_unwind_applies(attr) || (attr->branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK))
            return false;
    }
    return !options->timeline && !options->wall && !rs_filter_picks_samples(&options->filter);
}
