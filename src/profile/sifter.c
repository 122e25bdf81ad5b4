/* SPDX-License-Identifier: MIT */
#include "profile/sifter.h"

#include "unwind/unwinder.h"

/* The cache and the rows are too large to stay near the CPU, so both are fetched for this many samples at a time. */
#define GROUP_SIZE 64
#define RECORDS_AHEAD 16
/* A chain this long is worth a worker's time, and may need an ending that only a worker gives it. */
#define LONG_CHAIN 96
#define KNOWN_TASKS 64

struct known_task {
    uint64_t ids; /* the word with the pid and the tid */
    struct rs_fingerprint print;
};

/* One call's work, during which no task changes. */
struct stretch {
    const struct rs_sifter *sifter;
    const struct rs_chunk *chunk;
    uint64_t filled; /* a bit for each of `tasks` */
    struct known_task tasks[KNOWN_TASKS];
};

struct candidate {
    struct rs_fingerprint print;
    uint64_t period;
    uint32_t row;
    uint8_t end; /* an enum rs_stack_end, or RS_STACK_END_COUNT for no chain */
};

/* Samples that have the first of these and no fields but the second are read in place. */
#define NEEDED_FIELDS (PERF_SAMPLE_IP | PERF_SAMPLE_TID)
#define PLAIN_FIELDS                                                                                                   \
    (NEEDED_FIELDS | PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR | PERF_SAMPLE_ID |                   \
     PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD | PERF_SAMPLE_CALLCHAIN)

/* How the fingerprints of a sample's task begin. NULL for a task that the machine has yet to meet. */
static inline const struct rs_fingerprint *task_print(struct stretch *stretch, const uint64_t *ids)
{
    const int32_t *pair = (const void *)ids;
    unsigned slot = (uint32_t)pair[1] % KNOWN_TASKS;
    struct known_task *known = &stretch->tasks[slot];
    if (RS_LIKELY(stretch->filled >> slot & 1 && known->ids == *ids))
        return &known->print;
    struct rs_task task;
    if (!rs_machine_find(stretch->sifter->totals->machine, pair[1], &task) || task.thread->pid != pair[0])
        return NULL;
    *known = (struct known_task){*ids, rs_fingerprint_of_task(&task, stretch->sifter->era)};
    stretch->filled |= UINT64_C(1) << slot;
    return &known->print;
}

static inline void describe(const struct rs_sifter *sifter, struct rs_fingerprint print, const uint64_t *chain,
                            size_t length, struct candidate *candidate)
{
    rs_repeats_prefetch(sifter->repeats, print);
    candidate->print = print;
    candidate->end = length ? rs_chain_take_end(chain, &length) : RS_STACK_END_COUNT;
}

/* Makes candidates of the leading entries that are of one event and can be read, and gives their count. */
static size_t examine_any(struct stretch *stretch, const struct rs_chunk_entry *entries, size_t count,
                          struct candidate *group)
{
    const struct rs_sifter *sifter = stretch->sifter;
    const struct rs_analysis_options *options = sifter->totals->options;
    const uint16_t event = entries[0].event;
    const struct rs_layout *layout = &sifter->header->events.items[event].layout;
    size_t i = 0;
    for (; i < RS_MIN(count, GROUP_SIZE) && entries[i].event == event; i++) {
        const struct perf_event_header *record = rs_chunk_record(stretch->chunk, &entries[i]);
        const uint64_t *ids = rs_record_field(record, layout->tid);
        const struct rs_fingerprint *task = ids ? task_print(stretch, ids) : NULL;
        struct rs_sample sample;
        if (!task || rs_sample_decode(layout, record, &sample, NULL) < 0)
            break;
        uint32_t length = options->stacks ? sample.callchain_count : 0;
        uint64_t cgroup = sample.fields & PERF_SAMPLE_CGROUP ? sample.cgroup : 0;
        struct rs_fingerprint print =
            rs_fingerprint_add_circumstances(*task, options, sample.cpu, cgroup, entries[i].time);
        print = rs_fingerprint_add_place(print, event, sample.misc, sample.ip, sample.callchain, length);
        describe(sifter, print, sample.callchain, length, &group[i]);
        group[i].period = sample.period;
    }
    return i;
}

static bool is_plain(const struct rs_analysis_options *options, const struct rs_layout *layout)
{
    return (layout->sample_type & NEEDED_FIELDS) == NEEDED_FIELDS && !(layout->sample_type & ~(uint64_t)PLAIN_FIELDS) &&
           !options->by_cpu && !options->by_cgroup && !options->time_quantum;
}

/* The same for the usual case, in half the time. */
static size_t examine_plain(struct stretch *stretch, const struct rs_chunk_entry *entries, size_t count,
                            struct candidate *restrict group)
{
    const struct rs_sifter *sifter = stretch->sifter;
    const struct rs_chunk *chunk = stretch->chunk;
    const uint16_t event = entries[0].event;
    const struct rs_layout *layout = &sifter->header->events.items[event].layout;
    const bool has_chain = layout->sample_type & PERF_SAMPLE_CALLCHAIN,
               has_period = layout->sample_type & PERF_SAMPLE_PERIOD;
    const size_t fixed_words = layout->fixed_words, ids_word = layout->tid.in_sample;
    const uint32_t length_mask = sifter->totals->options->stacks ? UINT32_MAX : 0;
    size_t i = 0;
    for (; i < RS_MIN(count, GROUP_SIZE) && entries[i].event == event; i++) {
        const char *ahead = (const char *)rs_chunk_record(chunk, &entries[RS_MIN(i + RECORDS_AHEAD, count - 1)]);
        __builtin_prefetch(ahead);
        __builtin_prefetch(ahead + 64);

        const struct perf_event_header *record = rs_chunk_record(chunk, &entries[i]);
        const uint64_t *words = (const void *)record, *rest = words + fixed_words;
        size_t size = record->size / 8U, least = fixed_words + has_chain;
        const struct rs_fingerprint *task = size >= least ? task_print(stretch, &words[ids_word]) : NULL;
        if (!task || (has_chain && *rest > size - least))
            break;
        uint32_t length = has_chain ? (uint32_t)*rest & length_mask : 0;
        if (length >= LONG_CHAIN) {
            group[i] = (struct candidate){.print = RS_NO_FINGERPRINT};
            continue;
        }
        const uint64_t *chain = rest + has_chain, ip = words[ids_word - 1];
        describe(sifter, rs_fingerprint_add_place(*task, event, record->misc, ip, chain, length), chain, length,
                 &group[i]);
        group[i].period = has_period ? rest[-1] : layout->period;
    }
    return i;
}

/* Adds the repeats to their rows, and copies the other entries to `kept`. Gives the end of those. */
static struct rs_chunk_entry *count_repeats(const struct rs_sifter *sifter, const struct rs_chunk_entry *entries,
                                            struct candidate *group, size_t count, struct rs_chunk_entry *kept)
{
    struct rs_totals *totals = sifter->totals;
    struct rs_profile_event *event = &totals->events.items[entries[0].event];
    struct rs_profile_row *rows = totals->table.rows.items;
    rs_totals_see_time(totals, entries[0].time);
    rs_totals_see_time(totals, entries[count - 1].time);
    for (size_t i = 0; i < count; i++) {
        group[i].row = rs_repeats_find(sifter->repeats, group[i].print);
        if (group[i].row != RS_NONE)
            __builtin_prefetch(&rows[group[i].row], 1);
    }
    uint64_t samples = 0, period = 0;
    for (size_t i = 0; i < count; i++) {
        if (group[i].row == RS_NONE) {
            *kept++ = entries[i];
            continue;
        }
        samples++;
        period += group[i].period;
        event->all_period_squares += (double)group[i].period * (double)group[i].period;
        rows[group[i].row].samples++;
        rows[group[i].row].period += group[i].period;
        if (group[i].end != RS_STACK_END_COUNT)
            rs_totals_see_stack(totals, event, group[i].end);
    }
    event->all_samples += samples;
    event->all_period += period;
    return kept;
}

static size_t sift(struct rs_sieve *sieve, const struct rs_chunk *chunk, struct rs_chunk_entry *entries, size_t count)
{
    const struct rs_sifter *sifter = RS_CONTAINER_OF(sieve, struct rs_sifter, sieve);
    struct stretch stretch = {sifter, chunk};
    struct rs_chunk_entry *kept = entries;
    for (size_t at = 0, size; at < count; at += RS_MAX(size, 1)) {
        struct candidate group[GROUP_SIZE];
        if (is_plain(sifter->totals->options, &sifter->header->events.items[entries[at].event].layout))
            size = examine_plain(&stretch, &entries[at], count - at, group);
        else
            size = examine_any(&stretch, &entries[at], count - at, group);
        if (size)
            kept = count_repeats(sifter, &entries[at], group, size, kept);
        else
            *kept++ = entries[at];
    }
    return (size_t)(kept - entries);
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
