/* SPDX-License-Identifier: MIT */
#include "capture/repairs.h"

#include <stdio.h>

#include "capture/cgroup.h"
#include "capture/describe.h"
#include "capture/drain.h"
#include "capture/mapping_gaps.h"
#include "capture/procfs.h"
#include "capture/stack_holes.h"
#include "capture/wake_filter.h"
#include "codec/record.h"
#include "unwind/chain.h"

#define MAX_SOUGHT_THREADS 65536

struct session_repairs {
    struct rs_repairs repairs;
    struct rs_session *session;
    const struct rs_header *header;
    const struct rs_plan *plan;
    struct rs_map sought; /* threads that were looked for in /proc */
    struct rs_wake_filter wakes;
    struct rs_map executing; /* threads between an exec and its first mapping */
    uint64_t closed_programs;
    struct rs_stack_holes holes;
    struct rs_mapping_gaps gaps;
    struct rs_stack_reader stack_reader;
};

static struct session_repairs *self_of(const struct rs_repairs *repairs)
{
    return RS_CONTAINER_OF(repairs, struct session_repairs, repairs);
}

static void note_closed_program(struct session_repairs *self, const struct rs_machine *machine, pid_t tid)
{
    struct rs_task task;
    if (self->closed_programs++ || !rs_machine_find(machine, tid, &task))
        return;
    char name[16];
    snprintf(name, sizeof name, "%s", task.thread->comm);
    for (char *at = name; *at; at++)
        *at = *at >= ' ' && *at <= '~' ? *at : '?';
    rs_session_warn(self->session,
                    "the kernel stopped sampling %s and its children, as it does for a program that is set-user-ID, "
                    "set-group-ID, unreadable or has capabilities; %s",
                    name,
                    rs_session_target(self->session)->scope == RS_SCOPE_COMMAND && rs_cgroup_may_make()
                        ? "use --own-cgroup"
                        : "as root, use -a");
}

/*
 * An exec that gains privileges drops the task's own events, and the kernel then writes an EXIT before the program's
 * first mapping. Events of CPUs and cgroups go on, so for them the EXIT is false.
 */
static int follow_exec(struct session_repairs *self, const struct rs_machine *machine, const struct rs_item *item)
{
    struct rs_record record;
    if (!rs_machine_follows(item->record->type) ||
        rs_record_decode(&self->header->events.items[item->carrier].layout, item->record, &record, NULL) < 0)
        return 1;
    if (rs_is_exec(item->record))
        return rs_map_insert(&self->executing, record.comm.tid) ? 1 : -ENOMEM;
    if (record.type == PERF_RECORD_MMAP || record.type == PERF_RECORD_MMAP2)
        rs_map_remove(&self->executing, record.mmap.tid);
    if (record.type != PERF_RECORD_EXIT || !rs_map_find(&self->executing, record.task.tid))
        return 1;
    rs_map_remove(&self->executing, record.task.tid);
    enum rs_scope scope = rs_session_target(self->session)->scope;
    if (scope == RS_SCOPE_MACHINE || scope == RS_SCOPE_CGROUP)
        return 0;
    /* The mappings may only have been lost. */
    if (!rs_session_lost_mappings(self->session))
        note_closed_program(self, machine, (pid_t)record.task.tid);
    return 1;
}

/* A counter that overflows in user code may interrupt only once the thread has entered the kernel. */
static void undo_skid_into_kernel(const struct rs_header_event *event, const struct rs_item *item)
{
    struct rs_sample sample;
    if (!event->attr.exclude_kernel ||
        (item->record->misc & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_KERNEL ||
        !(event->layout.sample_type & PERF_SAMPLE_IP) ||
        rs_sample_decode(&event->layout, item->record, &sample, NULL) < 0 || sample.callchain_count < 2 ||
        sample.callchain[0] != (uint64_t)PERF_CONTEXT_USER || rs_chain_is_marker(sample.callchain[1]))
        return;
    /* The record is in the session's own copy of the ring, and no worker has it yet. */
    struct perf_event_header *record = (struct perf_event_header *)item->record;
    uint64_t *words = (void *)record;
    words[event->layout.sample_type & PERF_SAMPLE_IDENTIFIER ? 2 : 1] = sample.callchain[1];
    record->misc = PERF_RECORD_MISC_USER;
}

/* No record has named a thread that was moved into the cgroup, that woke the target, or whose records were lost. */
static int describe_if_unknown(struct session_repairs *self, const struct rs_machine *machine,
                               const struct rs_item *item, struct rs_buffer *before)
{
    const struct rs_header_event *events = self->header->events.items;
    pid_t pid = (pid_t)rs_record_pid(&events[item->carrier].layout, item->record);
    pid_t tid = (pid_t)rs_record_tid(&events[item->carrier].layout, item->record);
    bool wants_code = !rs_planned_is_waking(&self->plan->events.items[item->carrier]);
    /* A thread of the kernel's, or one within exec, rightly has no mappings. */
    bool in_user_code = (item->record->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_USER;
    struct rs_task task;
    if (pid <= 0 || tid <= 0 ||
        (rs_machine_find(machine, tid, &task) && task.thread->named && (task.user || !in_user_code)))
        return 1;
    uint64_t key = (uint64_t)wants_code << 63 | (uint64_t)pid << 32 | (uint32_t)tid;
    if (rs_map_find(&self->sought, key))
        return 1;
    if (self->sought.count == MAX_SOUGHT_THREADS)
        rs_map_free(&self->sought);
    struct rs_description description = {before, &events[0], item->time};
    return rs_map_insert(&self->sought, key) && rs_describe_unknown_thread(&description, pid, tid, wants_code) >= 0
               ? 1
               : -ENOMEM;
}

static int admit(struct rs_repairs *repairs, const struct rs_machine *machine, const struct rs_item *item,
                 struct rs_buffer *before)
{
    struct session_repairs *self = self_of(repairs);
    if (rs_mapping_gaps_follow(&self->gaps, self->header, machine, item, before) < 0)
        return -ENOMEM;
    int wanted = rs_wake_filter_admit(&self->wakes, item);
    if (wanted <= 0)
        return wanted;
    if (item->record->type != PERF_RECORD_SAMPLE)
        return follow_exec(self, machine, item);
    undo_skid_into_kernel(&self->header->events.items[item->carrier], item);
    /* Such a sample has the task's name in it. */
    if (self->plan->events.items[item->carrier].role == RS_PLAN_OTHERS)
        return 1;
    return describe_if_unknown(self, machine, item, before);
}

static void fill_hole(struct rs_repairs *repairs, const struct rs_stack_hole *hole)
{
    rs_stack_holes_fill(&self_of(repairs)->holes, hole);
}

static size_t read_stack(struct rs_repairs *repairs, uint32_t pid, uint32_t tid, uint64_t address, void *bytes,
                         size_t size)
{
    return rs_stack_reader_read(&self_of(repairs)->stack_reader, pid, tid, address, bytes, size);
}

static uint64_t now(struct rs_repairs *repairs)
{
    return rs_session_now(self_of(repairs)->session);
}

static void hurry(struct rs_repairs *repairs, bool fully)
{
    rs_drain_hurry(rs_session_drain(self_of(repairs)->session), fully);
}

/* Who asks for a small copy wants less of the stack read. Who asks for the largest wants whole stacks. */
static bool is_stack_capped(const struct rs_plan *plan)
{
    return plan->settings.stack_size && plan->settings.stack_size < RS_LARGEST_STACK_COPY;
}

struct rs_repairs *rs_repairs_new(struct rs_session *session)
{
    struct session_repairs *self = malloc(sizeof *self);
    if (!self)
        return NULL;
    *self = (struct session_repairs){
        /* Someone who has set the size of the copy has said how much of a stack is to be read. */
        .repairs = {admit, fill_hole, is_stack_capped(rs_session_plan(session)) ? NULL : read_stack, now,
                    !rs_session_plan(session)->settings.no_runtimes},
        .repairs.python = rs_session_python(session),
        .repairs.hurry = hurry,
        .session = session,
        .header = rs_session_header(session),
        .plan = rs_session_plan(session),
    };
    rs_wake_filter_init(&self->wakes, self->header, self->plan);
    return &self->repairs;
}

void rs_repairs_free(struct rs_repairs *repairs)
{
    if (!repairs)
        return;
    struct session_repairs *self = self_of(repairs);
    rs_map_free(&self->sought);
    rs_wake_filter_free(&self->wakes);
    rs_map_free(&self->executing);
    rs_mapping_gaps_free(&self->gaps);
    free(self);
}

bool rs_repairs_expect_gap(struct rs_repairs *repairs, struct rs_mapping_gap gap)
{
    return rs_mapping_gaps_add(&self_of(repairs)->gaps, gap);
}

uint64_t rs_repairs_closed_programs(const struct rs_repairs *repairs)
{
    return self_of(repairs)->closed_programs;
}
