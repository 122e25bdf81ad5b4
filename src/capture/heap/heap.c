/* SPDX-License-Identifier: MIT */
/* Frees have a watchpoint and a ring of their own, so that a burst of stack copies costs none of them. */
#include "capture/heap/heap.h"

#include <linux/hw_breakpoint.h>
#include <math.h>

#include "capture/drain.h"
#include "capture/heap/resident.h"
#include "capture/provider.h"
#include "codec/encode.h"
#include "object/object.h"
#include "process/machine.h"
#include "profile/heap/records.h"
#include "runtime/cpython/observer.h"
#include "runtime/cpython/trailer.h"
#include "unwind/chain.h"

struct rs_heap_capture {
    struct rs_provider allocations, changes;
    bool joins_late;
    struct rs_session *session;
    RS_VECTOR(uint64_t) chain; /* the stage's */
    bool has_warned;

    /* Under the drain's lock. */
    const struct rs_event_channel *change_channel;
    struct rs_resident_channel *resident;
    struct rs_buffer record;
    bool has_heard;
    uint32_t with_own_allocator; /* the first such process */
};

static struct rs_planned_event *provide(struct rs_provider *provider, struct rs_plan *plan, uint64_t word,
                                        uint64_t fields, const char *name, struct rs_error *error)
{
    /* x86 cannot watch reads alone. */
    struct perf_event_attr attr = {
        .type = PERF_TYPE_BREAKPOINT,
        .size = sizeof attr,
        .sample_type = RS_HEAP_FIELDS | PERF_SAMPLE_REGS_USER | fields,
        .sample_regs_user = RS_SAMPLER_REGISTERS,
        .bp_type = HW_BREAKPOINT_RW,
        .bp_addr = word,
        .bp_len = HW_BREAKPOINT_LEN_8,
        .exclude_kernel = 1,
        .exclude_hv = 1,
    };
    return rs_plan_provide(plan, provider, NULL, &attr, name, error);
}

static int plan_allocations(struct rs_provider *provider, struct rs_plan *plan,
                            const struct rs_capture_target *target RS_UNUSED, struct rs_error *error)
{
    if (plan->settings.overwrite)
        return rs_fail(error, EINVAL,
                       "--heap must see every free, so it does not go with --overwrite, nor in flight with "
                       "--call-graph fp");
    struct rs_planned_event *event =
        provide(provider, plan, RS_SAMPLER_ALLOCATION_WORD, PERF_SAMPLE_PERIOD, RS_HEAP_ALLOCATED, error);
    if (event)
        event->call_graph = RS_CALL_GRAPH_WHOLE;
    return event ? 0 : -ENOMEM;
}

static int plan_changes(struct rs_provider *provider, struct rs_plan *plan,
                        const struct rs_capture_target *target RS_UNUSED, struct rs_error *error)
{
    struct rs_planned_event *event = provide(provider, plan, RS_SAMPLER_CHANGE_WORD, 0, RS_HEAP_CHANGES, error);
    if (event)
        event->call_graph = RS_CALL_GRAPH_NONE;
    return event ? 0 : -ENOMEM;
}

static int open_changes(struct rs_provider *provider, struct rs_session *session, struct rs_event_channel *channel,
                        struct rs_error *error)
{
    struct rs_heap_capture *self = RS_CONTAINER_OF(provider, struct rs_heap_capture, changes);
    const struct rs_capture_target *target = rs_session_target(session);
    self->session = session;
    self->change_channel = channel;
    if (!(self->resident = rs_resident_channel_add(session, channel->base.first_event, error)))
        return -ENOMEM;
    for (size_t i = 0; i < target->processes.count; i++)
        rs_resident_channel_watch(self->resident, (uint32_t)target->processes.items[i]);
    return 0;
}

/* An allocation of this size is sampled with a chance of 1 - e^(-size / interval), and then thinned. */
static uint64_t weigh(uint64_t size, struct rs_sampler_rate rate)
{
    double weight = (double)size / -expm1(-(double)size / rate.interval) * rate.thinning;
    return RS_MAX((uint64_t)fmin(weight + 0.5, 0x1p62), size);
}

/* False for an access by a program that has something of its own at the address. */
static bool read_message(const struct rs_sample *sample, struct rs_heap_record *record, uint64_t *attachment)
{
    uint64_t words[sizeof(struct rs_sampler_message) / sizeof(uint64_t)], *word = words;
    for (unsigned registers = RS_SAMPLER_REGISTERS; registers; registers &= registers - 1)
        if (!rs_regs_get(&sample->user_regs, (unsigned)__builtin_ctz(registers), word++))
            return false;
    struct rs_sampler_message message;
    memcpy(&message, words, sizeof message);
    uint64_t kind = message.kind ^ RS_SAMPLER_MAGIC;
    if (kind < RS_HEAP_BLOCK || (kind > RS_HEAP_START && kind != RS_HEAP_PYTHON_CODE))
        return false;
    *attachment = message.attachment;
    *record = (struct rs_heap_record){(enum rs_heap_kind)kind, message.rate.in_operator, .address = message.address,
                                      message.size, .serial = message.serial};
    if (!rs_heap_is_allocation(record->kind))
        return true;
    if (!message.size || !message.rate.interval || !message.rate.thinning)
        return false;
    record->weight = weigh(message.size, message.rate);
    return true;
}

/* The stack copy from that address on; of size 0 if it is not there. */
static struct rs_blob stack_from(const struct rs_sample *sample, uint64_t address)
{
    uint64_t top;
    if (!address || !rs_regs_get(&sample->user_regs, RS_SAMPLER_STACK_POINTER, &top) ||
        address - top >= sample->stack_size)
        return (struct rs_blob){0};
    return (struct rs_blob){(const char *)sample->stack + (address - top), sample->stack_size - (address - top)};
}

static void learn_python_code(struct rs_cpython_observer *python, const char *descriptions, size_t size)
{
    struct rs_cpython_description_head head;
    for (size_t at = 0; at + sizeof head <= size;
         at += sizeof head + head.name_size + head.file_size + head.lines_size) {
        memcpy(&head, descriptions + at, sizeof head);
        rs_cpython_codes_add(rs_cpython_observer_codes(python), descriptions + at, size - at);
    }
}

static bool rewrite(struct rs_heap_capture *self, bool allocates, const struct rs_layout *layout,
                    struct perf_event_header *written)
{
    struct rs_sample sample;
    struct rs_heap_record record;
    uint64_t address;
    if (rs_sample_decode(layout, written, &sample, NULL) < 0 || !read_message(&sample, &record, &address))
        return false;
    struct rs_cpython_observer *python = rs_session_python(self->session);
    struct rs_blob attachment = stack_from(&sample, python ? address : 0);
    if (record.kind == RS_HEAP_PYTHON_CODE)
        learn_python_code(python, attachment.data, RS_MIN(attachment.size, record.size));
    if (record.kind == RS_HEAP_PYTHON_CODE || rs_heap_is_allocation(record.kind) != allocates)
        return false;
    self->has_heard = true;
    if (record.kind == RS_HEAP_START && (record.address & RS_HEAP_OWN_ALLOCATOR) && !self->with_own_allocator)
        self->with_own_allocator = sample.pid;
    rs_resident_channel_watch(self->resident, sample.pid);
    rs_heap_record_store(&record, &sample);
    if (!allocates)
        sample.user_regs = (struct rs_regs){0};
    self->record.size = 0;
    if (rs_encode_sample(&self->record, layout, &sample) == 0) {
        memcpy(written, self->record.data, self->record.size);
        /* The sample has kept its size, so the frames are still in its stack copy. */
        size_t frames_size = rs_cpython_stack_size(attachment.data, attachment.size);
        if (attachment.data && frames_size)
            rs_cpython_trailer_add(written, attachment.data, frames_size);
        return true;
    }
    rs_buffer_free(&self->record);
    return false;
}

static bool edit_allocation(struct rs_provider *provider, size_t event RS_UNUSED, const struct rs_layout *layout,
                            struct perf_event_header *sample)
{
    return rewrite(RS_CONTAINER_OF(provider, struct rs_heap_capture, allocations), true, layout, sample);
}

static bool edit_change(struct rs_provider *provider, size_t event RS_UNUSED, const struct rs_layout *layout,
                        struct perf_event_header *sample)
{
    return rewrite(RS_CONTAINER_OF(provider, struct rs_heap_capture, changes), false, layout, sample);
}

/* The sample then falls on the call of malloc or new, in every reader. */
static void hide_sampler(struct rs_provider *provider, const struct rs_task *task, struct rs_sample *sample)
{
    struct rs_heap_capture *self = RS_CONTAINER_OF(provider, struct rs_heap_capture, allocations);
    const struct rs_mapping *sampler = rs_space_find(task->user, sample->ip);
    const uint64_t *chain = sample->callchain;
    size_t count = sample->callchain_count, at = 1;
    while (sampler && at < count && chain[at] >= sampler->start && chain[at] < sampler->end)
        at++;
    if (rs_heap_record_of(sample).in_operator && at + 1 < count && !rs_chain_is_marker(chain[at + 1]))
        at++;
    self->chain.count = 0;
    if (!sampler || at >= count || rs_chain_is_marker(chain[at]) || !rs_vector_reserve(&self->chain, count))
        return;
    uint64_t *shorter = self->chain.items;
    shorter[0] = (uint64_t)PERF_CONTEXT_USER;
    memcpy(shorter + 1, chain + at, (count - at) * sizeof *chain);
    /* A first address is taken as exact, and this one is just past the call. */
    sample->ip = shorter[1] -= !rs_is_runtime_address(shorter[1]);
    sample->callchain = shorter;
    sample->callchain_count = (uint32_t)(count - at + 1);
}

static int annotate(struct rs_provider *provider, struct rs_header *header, struct rs_error *error)
{
    struct rs_heap_capture *self = RS_CONTAINER_OF(provider, struct rs_heap_capture, changes);
    rs_drain_lock(rs_session_drain(self->session));
    uint64_t lost = self->change_channel->base.lost, pauses = self->resident->pauses;
    uint32_t with_own_allocator = self->with_own_allocator;
    bool has_heard = self->has_heard;
    rs_drain_unlock(rs_session_drain(self->session));

    if (with_own_allocator && !self->has_warned)
        rs_session_warn(self->session,
                        "--heap: process %u has an allocator linked into the program, which the sampler cannot see; "
                        "link it with the allocator's shared library instead",
                        with_own_allocator);
    else if (!has_heard && !self->has_warned)
        rs_session_warn(self->session, "--heap: the sampler was not heard; %s",
                        self->joins_late ? "no process that has it allocated enough to be sampled"
                                         : "the program did not load it");
    self->has_warned |= with_own_allocator || !has_heard;
    int result = self->joins_late ? rs_header_set_note_number(header, RS_NOTE_HEAP_JOINED, 1, error) : 0;
    if (result == 0 && pauses)
        result = rs_header_set_note_number(header, RS_NOTE_HEAP_PAUSES, pauses, error);
    return result == 0 && lost ? rs_header_set_note_number(header, RS_NOTE_HEAP_LOST_CHANGES, lost, error) : result;
}

struct rs_heap_capture *rs_heap_capture_new(struct rs_session_settings *session, const char *sampler,
                                            struct rs_error *error)
{
    static const struct rs_provider_ops allocations = {plan_allocations, .edit = edit_allocation,
                                                       .edit_chain = hide_sampler};
    static const struct rs_provider_ops changes = {plan_changes, open_changes, edit_change, .annotate = annotate};
    const struct rs_capture_target *target = session->target;
    if (rs_heap_check(session, sampler, error) < 0)
        return NULL;
    struct rs_heap_capture *self = rs_new(sizeof *self, error);
    if (!self)
        return NULL;
    *self = (struct rs_heap_capture){
        .allocations = {&allocations, .has_long_bursts = true},
        .changes = {&changes, .has_small_records = true},
        .joins_late = session->start_disabled || (target->scope != RS_SCOPE_COMMAND && !target->owns_cgroup),
    };
    session->plan.providers[session->plan.provider_count++] = &self->allocations;
    session->plan.providers[session->plan.provider_count++] = &self->changes;
    return self;
}

void rs_heap_capture_free(struct rs_heap_capture *capture)
{
    if (!capture)
        return;
    rs_vector_free(&capture->chain);
    rs_buffer_free(&capture->record);
    free(capture);
}
