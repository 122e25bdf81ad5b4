/* SPDX-License-Identifier: MIT */
/*
 * Any order of heap records, six bytes each. What is left of the allocations must add up to the processes' totals. Then
 * the same bytes as the registers and the stack of a message from the sampler.
 */
#include "capture/heap/heap.h"
#include "capture/heap/resident.h"
#include "capture/provider.h"
#include "codec/encode.h"
#include "profile/heap/ledger.h"
#include "runtime/cpython/code.h"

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

/* These stand in for a session that follows Python. */
static struct rs_cpython_codes codes;
void *__wrap_rs_session_python(void);
void *__wrap_rs_cpython_observer_codes(void);
void __wrap_rs_resident_channel_watch(void);

void *__wrap_rs_session_python(void)
{
    return &codes;
}

void *__wrap_rs_cpython_observer_codes(void)
{
    return &codes;
}

void __wrap_rs_resident_channel_watch(void)
{
}

static void send_message(const uint8_t *data, size_t size)
{
    uint64_t registers[7];
    if (size < sizeof registers || size > RS_LARGEST_STACK_COPY)
        return;
    memcpy(registers, data, sizeof registers);
    registers[0] ^= RS_SAMPLER_MAGIC;
    struct perf_event_attr attr = {
        .size = sizeof attr,
        .sample_type =
            PERF_SAMPLE_TID | PERF_SAMPLE_PERIOD | RS_HEAP_FIELDS | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER,
        .sample_regs_user = RS_SAMPLER_REGISTERS | UINT64_C(1) << RS_SAMPLER_STACK_POINTER,
    };
    struct rs_sample sample = {.user_regs = {PERF_SAMPLE_REGS_ABI_64, attr.sample_regs_user, registers},
                               .stack = data + sizeof registers,
                               .stack_size = (size - sizeof registers) / 8 * 8};
    struct rs_session_settings settings = {&(struct rs_capture_target){RS_SCOPE_MACHINE}};
    struct rs_heap_capture *capture = rs_heap_capture_new(&settings, "", NULL);
    struct rs_buffer record = {0};
    struct rs_layout layout;
    codes = RS_CPYTHON_CODES_INIT;
    for (size_t i = 0; i < settings.plan.provider_count; i++) {
        struct rs_provider *provider = settings.plan.providers[i];
        struct rs_sample told;
        record.size = 0;
        if (!rs_buffer_room(&record, RS_RECORD_MAX_SIZE) || rs_layout_init(&layout, &attr, NULL) < 0 ||
            rs_encode_sample(&record, &layout, &sample) < 0)
            abort();
        if (provider->ops->edit(provider, 0, &layout, (void *)record.data) &&
            (rs_sample_decode(&layout, (void *)record.data, &told, NULL) < 0 ||
             (rs_heap_is_allocation(rs_heap_record_of(&told).kind) && told.period < told.weight)))
            abort();
    }
    rs_cpython_codes_free(&codes);
    rs_buffer_free(&record);
    rs_heap_capture_free(capture);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    send_message(data, size);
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
