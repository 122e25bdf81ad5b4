/* SPDX-License-Identifier: MIT */
#include "profile/heap/ledger.h"

struct rs_heap_process *rs_ledger_process(struct rs_heap_ledger *ledger, uint32_t pid)
{
    struct rs_heap_process *process =
        rs_map_item(&ledger->process_of_pid, pid, &ledger->processes, (struct rs_heap_process){0});
    if (!process)
        return NULL;
    ledger->live += process->exit_time ? process->live : 0;
    process->exit_time = 0;
    return process;
}

static bool note_free(void *context, const struct rs_live_piece *piece, uint64_t weight, unsigned pieces_left)
{
    struct rs_heap_ledger *ledger = context;
    size_t index = piece->owner.number;
    const struct rs_heap_allocation *allocation = &ledger->allocations.items[index];
    ledger->processes.items[allocation->process].live -= weight;
    ledger->live -= weight;
    if (pieces_left || piece->size != allocation->size || index + 1 != ledger->allocations.count ||
        index < ledger->peak.allocations)
        return rs_vector_push(&ledger->frees, (struct rs_heap_free){index, ledger->now, weight});
    rs_thread_release(allocation->when.thread);
    ledger->allocations.count--;
    return true;
}

static void consider_peak(struct rs_heap_ledger *ledger, uint64_t level, bool is_set_by_last)
{
    if (level <= ledger->peak.bytes)
        return;
    ledger->peak.allocations = ledger->allocations.count;
    ledger->peak.frees = ledger->frees.count;
    ledger->peak.time = ledger->now;
    ledger->peak.bytes = level;
    ledger->peak.was_set_by_last = is_set_by_last;
}

void rs_ledger_look(struct rs_heap_ledger *ledger)
{
    consider_peak(ledger, ledger->live, false);
}

bool rs_ledger_allocate(struct rs_heap_ledger *ledger, struct rs_heap_process *process,
                        const struct rs_heap_record *record, struct rs_heap_allocation allocation)
{
    size_t index = ledger->allocations.count;
    struct rs_live_piece piece = {record->address, record->size, record->weight, record->serial, {index}};
    allocation.process = (uint32_t)(process - ledger->processes.items);
    if (!rs_vector_push(&ledger->allocations, allocation))
        return false;
    rs_thread_hold(allocation.when.thread);
    if (!rs_live_set_add(&process->set, record->kind, piece, (struct rs_live_listener){note_free, ledger}))
        return false;
    /*
     * We look at this moment because of this block, so it stands for itself alone. At its whole weight, one small block
     * that is freed at once would make a peak.
     */
    consider_peak(ledger, ledger->live + (record->is_carried ? record->weight : record->size), !record->is_carried);
    process->live += record->weight;
    ledger->live += record->weight;
    return true;
}

bool rs_ledger_free_some(struct rs_heap_ledger *ledger, struct rs_heap_process *process,
                         const struct rs_heap_record *record)
{
    return rs_live_set_remove(&process->set, record, (struct rs_live_listener){note_free, ledger});
}

bool rs_ledger_free_all(struct rs_heap_ledger *ledger, struct rs_heap_process *process)
{
    return rs_live_set_filter(&process->set, NULL, (struct rs_live_listener){note_free, ledger});
}

void rs_ledger_exit(struct rs_heap_ledger *ledger, struct rs_heap_process *process)
{
    rs_ledger_look(ledger);
    ledger->live -= process->exit_time ? 0 : process->live;
    ledger->resident -= process->resident;
    process->resident = 0;
    process->exit_time = process->exit_time ? process->exit_time : RS_MAX(ledger->now, 1);
}

uint64_t *rs_ledger_weights(const struct rs_heap_ledger *ledger, size_t frees)
{
    uint64_t *weights = rs_array_new(ledger->allocations.count, sizeof *weights);
    for (size_t i = 0; weights && i < ledger->allocations.count; i++)
        weights[i] = ledger->allocations.items[i].weight;
    for (size_t i = 0; weights && i < frees; i++)
        weights[ledger->frees.items[i].allocation] -= ledger->frees.items[i].weight;
    return weights;
}

void rs_ledger_free(struct rs_heap_ledger *ledger)
{
    for (size_t i = 0; i < ledger->allocations.count; i++)
        rs_thread_release(ledger->allocations.items[i].when.thread);
    for (size_t i = 0; i < ledger->processes.count; i++)
        rs_live_set_free(&ledger->processes.items[i].set);
    rs_vector_free(&ledger->allocations);
    rs_vector_free(&ledger->frees);
    rs_vector_free(&ledger->processes);
    rs_map_free(&ledger->process_of_pid);
    *ledger = (struct rs_heap_ledger){0};
}
