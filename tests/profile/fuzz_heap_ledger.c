/* SPDX-License-Identifier: MIT */
/* Any order of heap records, six bytes each. What is left of the allocations must add up to the processes' totals. */
#include "profile/heap/ledger.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Near 0, or near the top. */
static uint64_t number_of(uint8_t byte)
{
    return (uint64_t)(int8_t)byte;
}

static bool apply(struct rs_heap_ledger *ledger, const uint8_t *step)
{
    struct rs_heap_process *process = rs_ledger_process(ledger, step[1] % 4);
    struct rs_heap_record record = {step[0] % 8, .address = number_of(step[2]), number_of(step[3]), .serial = step[4]};
    record.weight = RS_MAX(record.size, number_of(step[5]));
    if (record.kind == RS_HEAP_START)
        return rs_ledger_free_all(ledger, process);
    if (record.kind == RS_HEAP_RESIDENT)
        rs_ledger_exit(ledger, process);
    if (!rs_heap_is_allocation(record.kind))
        return rs_ledger_free_some(ledger, process, &record);
    struct rs_heap_allocation allocation = {.born = ledger->now, record.size, record.weight};
    return !record.size || rs_ledger_allocate(ledger, process, &record, allocation);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct rs_heap_ledger ledger = {0};
    for (size_t at = 0; at + 6 <= size; at += 6, ledger.now++)
        if (!apply(&ledger, data + at))
            abort();
    uint64_t *weights = rs_ledger_weights(&ledger, ledger.frees.count), balance = 0;
    for (size_t i = 0; i < ledger.allocations.count; i++)
        balance += weights[i];
    for (size_t i = 0; i < ledger.processes.count; i++)
        balance -= ledger.processes.items[i].live;
    if (balance)
        abort();
    free(weights);
    rs_ledger_free(&ledger);
    return 0;
}
