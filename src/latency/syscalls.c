/* SPDX-License-Identifier: MIT */
/* System calls, from the raw_syscalls tracepoints. A call's stack is that of any sample which fell within it. */
#include <inttypes.h>

#include "base/text.h"
#include "latency/kinds.h"
#include "perfdata/tracing.h"
#include "profile/roles.h"
#include "profile/syscalls.h"
#include "profile/wait_cause.h"

/* In a row's key, beside the number. */
#define OF_32_BIT_PROGRAM (UINT64_C(1) << 32)
#define LARGEST_ERRNO 4095

struct call {
    struct rs_latency_span span; /* its thread is held; NULL between calls */
    uint64_t key;
    uint64_t losses; /* as many as there had been when it began */
};

struct syscalls {
    struct rs_latency_table table;
    struct rs_wait_reader causes;
    uint32_t machine;
    uint32_t entry_event, return_event;
    const struct rs_tracing_field *entry_number, *return_number, *result;
    struct rs_map calls; /* by tid */
    uint64_t lost;
};

static bool is_one_of(const struct syscalls *self, uint64_t key, const char *first, const char *second)
{
    const char *name = rs_syscall_name(self->machine, key);
    return name && (rs_starts_with(name, first) || (second && strstr(name, second)));
}

/* An `end` of 0 is not known. Nor is one after a loss, which may be a later call's. */
static bool end_call(struct syscalls *self, struct rs_totals *totals, struct call *call, uint64_t end)
{
    if (!call || !call->span.thread)
        return true;
    call->span.is_untimed = !end || call->losses != self->lost;
    call->span.end = call->span.is_untimed ? call->span.start : end;
    bool ok = rs_latency_add(&self->table, totals, call->key, &call->span);
    rs_thread_release(call->span.thread);
    call->span.thread = NULL;
    return ok;
}

static uint64_t key_of(const struct rs_pipeline_item *item, uint64_t number)
{
    const struct rs_space *space = item->task.user;
    bool is_32_bit = !rs_space_next(space, UINT64_C(1) << 32) && rs_space_next(space, 0);
    return (uint32_t)number | (is_32_bit ? OF_32_BIT_PROGRAM : 0);
}

static bool enter(struct syscalls *self, struct rs_totals *totals, const struct rs_pipeline_item *item, uint64_t number)
{
    struct call *call = rs_map_object(&self->calls, (uint32_t)item->task.thread->tid, sizeof *call);
    if (!call)
        return false;
    bool ok = end_call(self, totals, call, 0);
    *call = (struct call){
        {rs_thread_hold(item->task.thread), item->time, .stack = RS_NONE, item->cpu}, key_of(item, number), self->lost};
    return ok;
}

static bool leave(struct syscalls *self, struct rs_totals *totals, const struct rs_pipeline_item *item, uint64_t number,
                  uint64_t result)
{
    struct call *call = rs_map_pointer(&self->calls, (uint32_t)item->task.thread->tid);
    /* rt_sigreturn comes back with no number, and with the result of whatever the signal interrupted. */
    bool has_number = (int32_t)number != -1, has_failed = has_number && result >= (uint64_t)-LARGEST_ERRNO;
    /* An exec may change the numbering. */
    if (call && call->span.thread &&
        (!has_number || (uint32_t)call->key == (uint32_t)number || is_one_of(self, call->key, "execve", NULL))) {
        call->span.has_failed = has_failed;
        return end_call(self, totals, call, item->time);
    }
    /* A new thread returns from its parent's call. Any other began before the recording did. */
    uint64_t key = key_of(item, number);
    struct rs_latency_span span = {item->task.thread, item->time, item->time, RS_NONE, item->cpu, has_failed, true};
    return end_call(self, totals, call, 0) && (!has_number || (!result && is_one_of(self, key, "clone", "fork")) ||
                                               rs_latency_add(&self->table, totals, key, &span));
}

static bool take_stack(struct syscalls *self, const struct rs_analysed_sample *sample)
{
    const struct rs_pipeline_item *item = sample->item;
    struct call *call = rs_map_pointer(&self->calls, (uint32_t)item->task.thread->tid);
    struct rs_wait_cause cause = {0};
    if (!call || !call->span.thread || !item->chain_length)
        return true;
    /* One from /proc must have been read wholly within the call. */
    if ((item->record->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_USER &&
        !rs_wait_cause_read(&self->causes, item, &cause))
        return false;
    if (call->span.start + cause.read_time <= item->time)
        call->span.stack = sample->stack;
    return true;
}

static bool see_sample(void *state, struct rs_totals *totals, struct rs_analysed_sample *analysed)
{
    struct syscalls *self = state;
    const struct rs_header *header = totals->header;
    const struct rs_pipeline_item *item = analysed->item;
    const struct rs_header_event *event = &header->events.items[item->event];
    struct rs_sample sample;
    uint64_t number, result;
    if (item->task.thread->tid <= 0 || (item->event != self->entry_event && item->event != self->return_event))
        return take_stack(self, analysed);
    if (rs_sample_decode(&event->layout, item->record, &sample, NULL) < 0)
        return true;
    if (item->event == self->entry_event)
        return !rs_tracing_number(header, self->entry_number, &sample, &number) ||
               (enter(self, totals, item, number) && take_stack(self, analysed));
    return !rs_tracing_number(header, self->return_number, &sample, &number) ||
           !rs_tracing_number(header, self->result, &sample, &result) || leave(self, totals, item, number, result);
}

static bool forget_thread(struct syscalls *self, struct rs_totals *totals, uint32_t tid)
{
    struct call *call = rs_map_pointer(&self->calls, tid);
    bool ok = end_call(self, totals, call, 0);
    rs_map_remove(&self->calls, tid);
    free(call);
    return ok;
}

static bool see_record(void *state, struct rs_totals *totals, const struct rs_pipeline_item *item)
{
    struct syscalls *self = state;
    const struct rs_header *header = totals->header;
    struct rs_record record;
    if ((item->record->type != PERF_RECORD_EXIT && item->record->type != PERF_RECORD_LOST) ||
        rs_record_decode(&header->events.items[item->layout_event].layout, item->record, &record, NULL) < 0)
        return true;
    if (record.type == PERF_RECORD_EXIT)
        return forget_thread(self, totals, record.task.tid);
    /* Only our own recorder gives these events a ring to themselves. */
    uint32_t event = rs_header_event_of_id(header, record.lost.id);
    if (event == self->entry_event || event == self->return_event ||
        totals->events.items[self->entry_event].role != RS_ROLE_TIMING)
        self->lost += record.lost.count;
    return true;
}

/* The last event on the tracepoint that has every hit, or RS_NONE. */
static uint32_t find_event(const struct rs_header *header, const struct rs_tracing_format *format)
{
    uint32_t found = RS_NONE;
    for (uint32_t i = 0; format && i < header->events.count; i++) {
        const struct perf_event_attr *attr = &header->events.items[i].attr;
        if (attr->type == PERF_TYPE_TRACEPOINT && attr->config == format->id && !attr->freq && attr->sample_period == 1)
            found = i;
    }
    return found;
}

static int start(void *state, struct rs_totals *totals, const void *settings RS_UNUSED, struct rs_error *error)
{
    const struct rs_header *header = totals->header;
    const struct rs_tracing_format *entry = rs_tracing_format_named(header, RS_SYSCALL_ENTRY);
    const struct rs_tracing_format *exit = rs_tracing_format_named(header, RS_SYSCALL_RETURN);
    struct syscalls *self = state;
    *self = (struct syscalls){
        .causes = {header, totals->stacks.locations.symbolizer},
        .machine = rs_syscall_machine(header),
        .entry_event = find_event(header, entry),
        .return_event = find_event(header, exit),
        .entry_number = rs_tracing_field(entry, "id"),
        .return_number = rs_tracing_field(exit, "id"),
        .result = rs_tracing_field(exit, "ret"),
    };
    if (self->entry_event == RS_NONE || self->return_event == RS_NONE)
        return rs_fail(error, ENODATA, "the recording has no system calls; record with --syscalls");
    /* A call may reach into the times that the filter keeps. */
    memset(totals->every_stack, totals->options->filter.time != NULL, header->events.count * sizeof(bool));
    return 1;
}

/* A call that is still under way counts up to the end: it may be the hang that the recording is about. */
static bool finish(void *state, struct rs_totals *totals, bool forget_stacks RS_UNUSED)
{
    struct syscalls *self = state;
    uint64_t end = totals->account.last_time;
    rs_header_note_number(totals->header, RS_NOTE_END_TIME, &end);
    bool ok = true, is_merged = rs_header_note(totals->header, RS_NOTE_PARTS);
    for (const struct rs_map_entry *entry = NULL; (entry = rs_map_next(&self->calls, entry));) {
        struct call *call = entry->pointer;
        /* A thread that calls exec returns under its process's id. */
        bool may_have_ended = is_merged || is_one_of(self, call->key, "execve", "exit");
        ok &= end_call(self, totals, call, may_have_ended ? 0 : end);
    }
    return ok;
}

static void name_row(void *context, const struct rs_profile *profile RS_UNUSED, struct rs_latency_row *row,
                     struct rs_buffer *name)
{
    const char *known = rs_syscall_name(((const struct syscalls *)context)->machine, row->key);
    if (known)
        rs_buffer_text(name, known);
    else
        rs_buffer_printf(name, "syscall_%s%" PRId32, row->key & OF_32_BIT_PROGRAM ? "32_bit_" : "", (int32_t)row->key);
}

static bool publish(void *state, struct rs_profile *profile, const struct rs_renumbering *numbers)
{
    struct syscalls *self = state;
    return (!self->lost || rs_latency_note(&self->table,
                                           "%" PRIu64 " entries and returns were lost to full rings, so the counts "
                                           "are too low; record with a larger -m",
                                           self->lost)) &&
           (!rs_header_note(profile->header, RS_NOTE_OVERWRITE) ||
            rs_latency_note(&self->table, "The rings were overwritten, so only the last calls are counted")) &&
           rs_latency_publish(&self->table, profile, numbers, name_row, self);
}

static void release(void *state)
{
    struct syscalls *self = state;
    for (const struct rs_map_entry *entry = NULL; (entry = rs_map_next(&self->calls, entry));)
        rs_thread_release(((struct call *)entry->pointer)->span.thread);
    rs_map_free_objects(&self->calls);
    rs_wait_reader_free(&self->causes);
    rs_latency_table_free(&self->table);
}

const struct rs_analyser rs_syscall_latency_analyser = {
    sizeof(struct syscalls), start, see_record, see_sample, finish, publish, release,
};
