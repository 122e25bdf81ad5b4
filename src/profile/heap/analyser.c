/* SPDX-License-Identifier: MIT */
/* Follows allocations and frees, and gives the views of the heap as events. */
#include <stdio.h>

#include "base/clock.h"
#include "profile/heap/ledger.h"

/* A program has surely loaded the sampler, if it ever will, this long after its exec. */
#define LOADING_TIME (2 * RS_SECOND)

struct analyser {
    struct rs_heap_events events;
    struct rs_heap heap;
    struct rs_heap_ledger ledger;
    RS_VECTOR(struct rs_estimate) estimates; /* by row of the totals */
    double fractions[RS_HEAP_VIEW_COUNT];    /* of an object, which the next sample gets */
    uint64_t start;
    uint64_t *live;    /* after `finish`: by allocation */
    bool is_cut_short; /* the filter's time ends before the recording does */
    bool hears_every_start;
};

static int start(void *state, struct rs_totals *totals, const void *settings RS_UNUSED, struct rs_error *error)
{
    static const char *const names[RS_HEAP_VIEW_COUNT][2] = {
        [RS_HEAP_VIEW_ALLOCATED] = {NULL, "heap-allocated-objects"},
        [RS_HEAP_VIEW_PEAK] = {"heap-peak", "heap-peak-objects"},
        [RS_HEAP_VIEW_LIVE] = {"heap-live", "heap-live-objects"},
    };
    struct analyser *self = state;
    struct rs_heap *heap = &self->heap;
    if (!rs_heap_find_events(totals->header, &self->events))
        return 0;
    totals->renumbers_rows = true;
    self->hears_every_start =
        !rs_header_note(totals->header, RS_NOTE_HEAP_JOINED) && !rs_header_note(totals->header, RS_NOTE_HEAP_PAUSES);
    for (enum rs_heap_view view = 0; view < RS_HEAP_VIEW_COUNT; view++) {
        heap->bytes[view] = names[view][0] ? rs_totals_add_event(totals, (struct rs_profile_event){names[view][0]})
                                           : self->events.allocated;
        if (heap->bytes[view] == RS_NONE)
            return rs_fail_memory(error);
        totals->events.items[heap->bytes[view]].period_is_bytes = true;
    }
    for (enum rs_heap_view view = 0; view < RS_HEAP_VIEW_COUNT; view++)
        if ((heap->objects[view] = rs_totals_add_event(totals, (struct rs_profile_event){names[view][1]})) == RS_NONE)
            return rs_fail_memory(error);
    return 1;
}

/* False once the filter's time is over, when the heap stays as it was. */
static bool advance(struct analyser *self, const struct rs_totals *totals, uint64_t time)
{
    uint64_t from = time, until = UINT64_MAX;
    if (!rs_filter_clip_time(totals->filter, &from, &until)) {
        self->is_cut_short = true;
        return false;
    }
    self->start = self->start ? self->start : from;
    self->ledger.now = RS_MAX(self->ledger.now, time);
    return true;
}

static bool note_level(struct analyser *self, const struct rs_totals *totals, uint64_t live)
{
    struct rs_heap_level level = {self->ledger.now, live, self->ledger.resident};
    self->heap.most_resident = RS_MAX(self->heap.most_resident, level.resident);
    return !totals->options->timeline || rs_vector_push(&self->heap.levels, level);
}

/* `weight` is what is left of the allocation. The totals have yet to count a sample that is not claimed. */
static bool count(struct analyser *self, struct rs_totals *totals, enum rs_heap_view view,
                  const struct rs_heap_allocation *allocation, uint64_t weight, bool is_certain)
{
    struct rs_circumstances when = allocation->when;
    when.event = self->heap.bytes[view];
    uint32_t row = rs_totals_row(totals, &when, allocation->stack);
    if (row == RS_NONE ||
        (view != RS_HEAP_VIEW_ALLOCATED && !rs_totals_weigh(totals, &when, allocation->stack, 1, weight)))
        return false;
    while (self->estimates.count <= row)
        if (!rs_vector_push(&self->estimates, (struct rs_estimate){0}))
            return false;
    double chance = is_certain ? 1 : (double)allocation->size / (double)allocation->weight;
    self->estimates.items[row].objects += 1 / chance;
    self->estimates.items[row].variance += (double)weight * (double)weight * (1 - chance);

    double objects = floor(self->fractions[view] + 1 / chance + 0.5);
    self->fractions[view] += 1 / chance - objects;
    when.event = self->heap.objects[view];
    return rs_totals_weigh(totals, &when, allocation->stack, 1, (uint64_t)fmin(objects, 0x1p62));
}

static bool take_allocation(struct analyser *self, struct rs_totals *totals, const struct rs_analysed_sample *sample,
                            struct rs_heap_process *process, const struct rs_heap_record *record)
{
    const struct rs_pipeline_item *item = sample->item;
    struct rs_heap_allocation allocation = {rs_circumstances_of(item, sample->labels),
                                            item->time - RS_MIN(record->age, item->time), record->size, record->weight,
                                            sample->stack};
    if (!item->kept)
        return true;
    for (enum rs_heap_view view = 0; item->chain_length && view < RS_HEAP_VIEW_COUNT; view++)
        totals->events.items[self->heap.bytes[view]].has_stacks =
            totals->events.items[self->heap.objects[view]].has_stacks = true;
    if ((!record->is_carried && !count(self, totals, RS_HEAP_VIEW_ALLOCATED, &allocation, record->weight, false)) ||
        !rs_ledger_allocate(&self->ledger, process, record, allocation))
        return false;
    return note_level(self, totals, self->ledger.live - (record->is_carried ? 0 : record->weight - record->size));
}

static void note_unseen(struct rs_unseen_programs *programs, const char *name)
{
    if (!programs->count++)
        snprintf(programs->name, sizeof programs->name, "%s", name);
}

static bool take_change(struct analyser *self, struct rs_totals *totals, const struct rs_pipeline_item *item,
                        struct rs_heap_process *process, const struct rs_heap_record *record)
{
    const struct rs_thread *thread = item->task.thread;
    if (record->kind == RS_HEAP_START) {
        process->exec_time = 0;
        self->heap.interval = RS_MAX(self->heap.interval, record->size);
        if (record->address & RS_HEAP_OWN_ALLOCATOR)
            note_unseen(&self->heap.with_own_allocator, thread->comm);
        return true;
    }
    if (record->kind == RS_HEAP_RESIDENT &&
        rs_filter_keeps_task(totals->filter, thread->comm, thread->pid, thread->tid, item->cpu)) {
        self->ledger.resident += record->size - process->resident;
        process->resident = record->size;
    }
    return rs_ledger_free_some(&self->ledger, process, record) && note_level(self, totals, self->ledger.live);
}

static struct rs_heap_process *find_process(const struct rs_heap_ledger *ledger, uint32_t pid)
{
    const struct rs_map_entry *entry = rs_map_find(&ledger->process_of_pid, pid);
    return entry ? &ledger->processes.items[entry->value - 1] : NULL;
}

static bool take_sample(void *state, struct rs_totals *totals, struct rs_analysed_sample *sample)
{
    struct analyser *self = state;
    const struct rs_pipeline_item *item = sample->item;
    bool allocates = item->event == self->events.allocated, is_in_time = advance(self, totals, item->time);
    struct rs_sample decoded;
    if (!allocates && item->event != self->events.changes)
        return true;
    sample->is_claimed = true;
    if (item->layout_event != item->event ||
        rs_sample_decode(&totals->header->events.items[item->event].layout, item->record, &decoded, NULL) < 0)
        return true;
    struct rs_heap_record record = rs_heap_record_of(&decoded);
    if (allocates != rs_heap_is_allocation(record.kind) ||
        (allocates && (!record.size || record.weight < record.size))) {
        totals->account.damaged_records++;
        return true;
    }
    sample->is_claimed = !allocates || record.is_carried;
    /* The recorder may read a process's size while it is on its way out. */
    struct rs_heap_process *process = find_process(&self->ledger, decoded.pid);
    if (!is_in_time || (record.kind == RS_HEAP_RESIDENT && process && process->exit_time))
        return true;
    if (!(process = rs_ledger_process(&self->ledger, decoded.pid)))
        return false;
    return allocates ? take_allocation(self, totals, sample, process, &record)
                     : take_change(self, totals, item, process, &record);
}

static void note_if_silent(struct analyser *self, struct rs_heap_process *process)
{
    if (process->exec_time && self->hears_every_start)
        note_unseen(&self->heap.without_sampler, process->name);
    process->exec_time = 0;
}

static void count_loss(struct analyser *self, const struct rs_totals *totals, const struct rs_pipeline_item *item)
{
    struct rs_record record;
    if (rs_record_decode(&totals->header->events.items[item->layout_event].layout, item->record, &record, NULL) < 0)
        return;
    uint32_t event = rs_header_event_of_id(totals->header, record.lost.id);
    self->heap.lost_allocations += event == self->events.allocated ? record.lost.count : 0;
    self->heap.lost_changes += event == self->events.changes ? record.lost.count : 0;
}

static bool take_record(void *state, struct rs_totals *totals, const struct rs_pipeline_item *item)
{
    struct analyser *self = state;
    struct rs_heap_ledger *ledger = &self->ledger;
    struct rs_record record;
    uint32_t pid;
    if (item->layout_event == RS_NONE)
        return true;
    if (item->record->type == PERF_RECORD_LOST)
        count_loss(self, totals, item);
    enum rs_heap_turn turn =
        rs_heap_turn_of(&totals->header->events.items[item->layout_event].layout, item->record, &record, &pid);
    if (turn == RS_HEAP_GOES_ON || !advance(self, totals, item->time))
        return true;
    struct rs_heap_process *process =
        turn == RS_HEAP_EXECS ? rs_ledger_process(ledger, pid) : find_process(ledger, pid);
    if (!process)
        return turn != RS_HEAP_EXECS;
    note_if_silent(self, process);
    if (turn == RS_HEAP_EXECS) {
        process->exec_time = RS_MAX(ledger->now, 1);
        snprintf(process->name, sizeof process->name, "%s", record.comm.name);
        return rs_ledger_free_all(ledger, process) && note_level(self, totals, ledger->live);
    }
    rs_ledger_exit(ledger, process);
    if (turn == RS_HEAP_BORN) {
        rs_live_set_free(&process->set);
        rs_map_remove(&ledger->process_of_pid, pid);
    }
    return note_level(self, totals, ledger->live);
}

static bool count_peak(struct analyser *self, struct rs_totals *totals)
{
    const struct rs_heap_ledger *ledger = &self->ledger;
    uint64_t *weights = rs_ledger_weights(ledger, ledger->peak.frees);
    bool ok = weights != NULL;
    for (size_t i = 0; ok && i < ledger->peak.allocations; i++) {
        const struct rs_heap_allocation *allocation = &ledger->allocations.items[i];
        uint64_t exit_time = ledger->processes.items[allocation->process].exit_time;
        bool sets_it = i + 1 == ledger->peak.allocations && ledger->peak.was_set_by_last;
        if (weights[i] && (!exit_time || exit_time >= ledger->peak.time))
            ok = count(self, totals, RS_HEAP_VIEW_PEAK, allocation, sets_it ? allocation->size : weights[i], sets_it);
    }
    free(weights);
    return ok;
}

static bool finish(void *state, struct rs_totals *totals, bool forget_stacks RS_UNUSED)
{
    struct analyser *self = state;
    struct rs_heap_ledger *ledger = &self->ledger;
    for (size_t i = 0; i < ledger->processes.count; i++)
        if (ledger->processes.items[i].exec_time + LOADING_TIME < ledger->now)
            note_if_silent(self, &ledger->processes.items[i]);
    rs_ledger_look(ledger);
    free(self->live);
    bool ok = (self->live = rs_ledger_weights(ledger, ledger->frees.count)) && count_peak(self, totals);
    for (size_t i = 0; ok && i < ledger->allocations.count; i++) {
        const struct rs_heap_allocation *allocation = &ledger->allocations.items[i];
        /* At the end, a process counts as it was when it exited. At a chosen moment it is gone. */
        if (self->is_cut_short && ledger->processes.items[allocation->process].exit_time)
            self->live[i] = 0;
        ok = rs_totals_keep_stack(totals, allocation->stack) &&
             (!self->live[i] || count(self, totals, RS_HEAP_VIEW_LIVE, allocation, self->live[i], false));
    }
    return ok;
}

static void free_heap(void *result)
{
    struct rs_heap *heap = result;
    free(heap->rows);
    rs_vector_free(&heap->levels);
    rs_vector_free(&heap->growing);
    free(heap);
}

static void release(void *state)
{
    struct analyser *self = state;
    rs_ledger_free(&self->ledger);
    rs_vector_free(&self->estimates);
    rs_vector_free(&self->heap.levels);
    free(self->live);
    self->live = NULL;
}

static bool publish(void *state, struct rs_profile *profile, const struct rs_renumbering *numbers)
{
    struct analyser *self = state;
    struct rs_heap *heap = malloc(sizeof *heap);
    if (!heap)
        return false;
    *heap = self->heap;
    rs_vector_move(&heap->levels, &self->heap.levels);
    if (!rs_profile_attach(profile, (struct rs_profile_result){&rs_heap_analyser, heap, free_heap}) ||
        !(heap->rows = rs_array_new(profile->rows.count, sizeof *heap->rows)))
        return false;
    for (size_t i = 0; i < self->estimates.count; i++) {
        struct rs_estimate estimate = self->estimates.items[i];
        uint32_t row = numbers->rows[i];
        if (row == RS_NONE || !estimate.objects)
            continue;
        enum rs_heap_view view = rs_heap_view_of(heap, profile->contexts.items[profile->rows.items[row].context].event);
        if (view == RS_HEAP_VIEW_COUNT)
            continue;
        heap->rows[row].objects += estimate.objects;
        heap->rows[row].variance += estimate.variance;
        heap->totals[view].objects += estimate.objects;
        heap->totals[view].variance += estimate.variance;
    }
    /* A snapshot's heap also suffers from what was lost before its window. */
    uint64_t noted;
    if (rs_header_note_number(profile->header, RS_NOTE_HEAP_LOST_CHANGES, &noted))
        heap->lost_changes = RS_MAX(heap->lost_changes, noted);
    heap->peak_time = self->ledger.peak.time;
    bool ok = rs_find_growing_stacks(&self->ledger, self->live, self->start, numbers, heap);
    release(self);
    return ok;
}

const struct rs_analyser rs_heap_analyser = {
    sizeof(struct analyser), start, take_record, take_sample, finish, publish, release,
};
