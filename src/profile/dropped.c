/* SPDX-License-Identifier: MIT */
#include "profile/dropped.h"

#include <stdio.h>

struct dropped {
    struct rs_dropped_threads *threads;
    struct rs_map by_serial; /* the index, plus one */
};

static int start(void *state, struct rs_totals *totals, const void *settings RS_UNUSED, struct rs_error *error)
{
    struct dropped *dropped = state;
    const struct rs_filter_options *filter = &totals->options->filter;
    if (!filter->comms && !filter->pids && !filter->tids)
        return 0;
    return (dropped->threads = calloc(1, sizeof *dropped->threads)) ? 1 : rs_fail_memory(error);
}

static bool see_sample(void *state, struct rs_totals *totals RS_UNUSED, struct rs_analysed_sample *sample)
{
    struct dropped *dropped = state;
    struct rs_dropped_threads *threads = dropped->threads;
    const struct rs_thread *thread = sample->item->task.thread;
    if (sample->item->kept)
        return true;
    struct rs_map_entry *entry = rs_map_find(&dropped->by_serial, thread->serial);
    if (!entry && threads->count == RS_MOST_DROPPED_THREADS)
        return true;
    if (!entry) {
        if (!(entry = rs_map_insert(&dropped->by_serial, thread->serial)))
            return false;
        struct rs_dropped_thread *added = &threads->items[threads->count++];
        *added = (struct rs_dropped_thread){thread->pid, thread->tid};
        snprintf(added->comm, sizeof added->comm, "%.*s", (int)sizeof added->comm - 1, thread->comm);
        entry->value = threads->count;
    }
    threads->items[entry->value - 1].samples++;
    return true;
}

static int busiest_first(const void *left, const void *right)
{
    const struct rs_dropped_thread *a = left, *b = right;
    return a->samples != b->samples ? RS_COMPARE(b->samples, a->samples) : RS_COMPARE(a->tid, b->tid);
}

bool rs_dropped_threads_attach(struct rs_profile *profile, struct rs_dropped_threads *threads)
{
    qsort(threads->items, threads->count, sizeof *threads->items, busiest_first);
    return rs_profile_attach(profile, (struct rs_profile_result){&rs_dropped_analyser, threads, free});
}

static bool publish(void *state, struct rs_profile *profile, const struct rs_renumbering *numbers RS_UNUSED)
{
    const struct dropped *dropped = state;
    struct rs_dropped_threads *copy = malloc(sizeof *copy);
    if (!copy)
        return false;
    *copy = *dropped->threads;
    return rs_dropped_threads_attach(profile, copy);
}

static void release(void *state)
{
    struct dropped *dropped = state;
    free(dropped->threads);
    rs_map_free(&dropped->by_serial);
}

const struct rs_analyser rs_dropped_analyser = {
    .state_size = sizeof(struct dropped), .start = start, .sample = see_sample, .publish = publish, .release = release};
