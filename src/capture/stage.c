/* SPDX-License-Identifier: MIT */
#include "capture/stage.h"

#include <stdio.h>

#include "base/clock.h"
#include "base/cursor.h"
#include "capture/describe.h"
#include "codec/encode.h"
#include "perfdata/tracing.h"

#define PUMP_TIME (5 * RS_MILLISECOND)
#define JIT_POLL_INTERVAL (10 * RS_MILLISECOND)
#define MAX_SOUGHT_THREADS 65536

static int drop_stack_copies(struct rs_stage *stage, struct rs_error *error)
{
    const struct rs_plan *plan = rs_session_plan(stage->session);
    for (size_t i = 0; i < plan->events.count; i++) {
        struct rs_header_event *event = &stage->header.events.items[i];
        if (plan->events.items[i].call_graph != RS_CALL_GRAPH_WHOLE)
            continue;
        event->attr.sample_type &= ~(uint64_t)(PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER);
        event->attr.sample_regs_user = 0;
        event->attr.sample_stack_user = 0;
        /* A reader takes a chain of this length for one that the kernel cut. */
        event->attr.sample_max_stack = 2 * RS_MAX_USER_FRAMES;
        int result = rs_layout_init(&event->layout, &event->attr, error);
        if (result < 0)
            return result;
    }
    return 0;
}

static void find_wake_event(struct rs_stage *stage)
{
    const struct rs_plan *plan = rs_session_plan(stage->session);
    stage->wake_event = RS_NONE;
    for (uint32_t i = 0, size; i < plan->events.count; i++) {
        const struct rs_planned_event *event = &plan->events.items[i];
        if (event->role == RS_PLAN_WAKE && event->machine_wide &&
            rs_tracing_data_field(&stage->header, event->attr.attr.config, "pid", &stage->woken_offset, &size))
            stage->wake_event = i;
    }
}

struct rs_stage *rs_stage_new(struct rs_session *session, void (*warn)(void *context, const char *message),
                              void *context, struct rs_error *error)
{
    struct rs_stage *stage = calloc(1, sizeof *stage);
    if (!stage || !(stage->unwinder = rs_unwinder_new(rs_unwind_arch_named(NULL)))) {
        rs_fail_memory(error);
        free(stage);
        return NULL;
    }
    stage->session = session;
    stage->warn = warn;
    stage->warn_context = context;
    struct rs_objects_options options = {.header = &stage->header, .live = true, .warn = warn, .warn_context = context};
    if (rs_header_copy(&stage->header, rs_session_header(session), error) < 0 || drop_stack_copies(stage, error) < 0 ||
        !(stage->objects = rs_objects_new(&options, error)) ||
        !(stage->symbolizer = rs_symbolizer_new(stage->objects, error)) ||
        !(stage->machine = rs_machine_new(stage->objects, error))) {
        rs_stage_free(stage);
        return NULL;
    }
    find_wake_event(stage);
    return stage;
}

void rs_stage_free(struct rs_stage *stage)
{
    if (!stage)
        return;
    rs_unwinder_free(stage->unwinder);
    rs_machine_free(stage->machine);
    rs_symbolizer_free(stage->symbolizer);
    rs_objects_free(stage->objects);
    rs_header_free(&stage->header);
    rs_buffer_free(&stage->rewritten);
    rs_buffer_free(&stage->strangers);
    rs_map_free(&stage->sought);
    rs_map_free(&stage->switching);
    rs_map_free(&stage->executing);
    free(stage);
}

/* Other fields may leave no room for a very long chain, which then loses its outer frames. */
static int encode_with_chain(struct rs_stage *stage, const struct rs_layout *layout, struct rs_sample *sample)
{
    stage->rewritten.size = 0;
    int result = rs_encode_sample(&stage->rewritten, layout, sample);
    uint64_t shorter[256 + RS_STACK_END_COUNT + 1];
    if (result == -E2BIG && sample->callchain_count > 256) {
        struct rs_sample cut = *sample;
        memcpy(shorter, sample->callchain, 256 * sizeof *shorter);
        cut.callchain = shorter;
        cut.callchain_count = (uint32_t)rs_chain_put_end(shorter, 256, RS_STACK_TOO_DEEP);
        result = rs_encode_sample(&stage->rewritten, layout, &cut);
    }
    return result;
}

static int process_sample(struct rs_stage *stage, const struct rs_item *item, struct rs_staged *staged,
                          struct rs_error *error)
{
    const struct rs_header_event *live = &rs_session_header(stage->session)->events.items[item->carrier];
    const struct rs_header_event *filed = &stage->header.events.items[item->carrier];
    struct rs_sample *sample = &staged->sample;
    int result = rs_sample_decode(&live->layout, item->record, sample, error);
    if (result >= 0)
        result = rs_machine_task(stage->machine, (int32_t)sample->pid, (int32_t)sample->tid, &staged->task, error);
    enum rs_call_graph mode = rs_session_plan(stage->session)->events.items[item->carrier].call_graph;
    if (result < 0 || (mode != RS_CALL_GRAPH_WHOLE && mode != RS_CALL_GRAPH_DWARF))
        return result;

    struct rs_chain chain = rs_unwind(stage->unwinder, staged->task.user, &live->attr, sample);
    if (chain.copy_end && sample->stack_size < live->attr.sample_stack_user)
        rs_stack_holes_meet(&stage->holes, sample, chain.copy_end, live->attr.sample_stack_user - sample->stack_size);
    sample->callchain = chain.entries;
    sample->callchain_count = (uint32_t)chain.count;
    if (mode == RS_CALL_GRAPH_DWARF)
        return 0;
    /* A counter that overflows in user code may interrupt only once the thread has entered the kernel. */
    if (live->attr.exclude_kernel && (sample->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL &&
        chain.count > 1 && chain.entries[0] == (uint64_t)PERF_CONTEXT_USER && !rs_chain_is_marker(chain.entries[1])) {
        sample->ip = chain.entries[1];
        sample->misc = PERF_RECORD_MISC_USER;
    }
    result = encode_with_chain(stage, &filed->layout, sample);
    staged->record = (const void *)stage->rewritten.data;
    return result < 0 ? rs_fail(error, -result, "cannot store a call chain: %s", strerror(-result)) : 0;
}

static void note_closed_program(struct rs_stage *stage, pid_t tid)
{
    struct rs_task task;
    if (stage->closed_programs++ || !stage->warn || !rs_machine_find(stage->machine, tid, &task))
        return;
    char name[16], message[256];
    snprintf(name, sizeof name, "%s", task.thread->comm);
    for (char *at = name; *at; at++)
        *at = *at >= ' ' && *at <= '~' ? *at : '?';
    snprintf(message, sizeof message,
             "the kernel stopped sampling %s and its children, as it does for a program that is set-user-ID, "
             "set-group-ID, unreadable or has capabilities; as root, use --own-cgroup or -a",
             name);
    stage->warn(stage->warn_context, message);
}

/*
 * An exec that gains privileges drops the task's own events, and the kernel then writes an EXIT before the program's
 * first mapping. Events of CPUs and cgroups go on, so for them the EXIT is false. 1 to keep the record; 0; -ENOMEM.
 */
static int follow_exec(struct rs_stage *stage, const struct rs_record *record)
{
    if (record->type == PERF_RECORD_COMM && record->misc & PERF_RECORD_MISC_COMM_EXEC)
        return rs_map_insert(&stage->executing, record->comm.tid) ? 1 : -ENOMEM;
    if (record->type == PERF_RECORD_MMAP || record->type == PERF_RECORD_MMAP2)
        rs_map_remove(&stage->executing, record->mmap.tid);
    if (record->type != PERF_RECORD_EXIT || !rs_map_find(&stage->executing, record->task.tid))
        return 1;
    rs_map_remove(&stage->executing, record->task.tid);
    enum rs_scope scope = rs_session_target(stage->session)->scope;
    if (scope == RS_SCOPE_MACHINE || scope == RS_SCOPE_CGROUP)
        return 0;
    /* The mappings may only have been lost. */
    if (!rs_session_lost_mappings(stage->session))
        note_closed_program(stage, (pid_t)record->task.tid);
    return 1;
}

static int process_side_record(struct rs_stage *stage, const struct rs_item *item, struct rs_error *error)
{
    struct rs_record record;
    if (rs_record_decode(&stage->header.events.items[item->carrier].layout, item->record, &record, NULL) < 0)
        return 1;
    int keep = follow_exec(stage, &record);
    if (keep <= 0)
        return keep < 0 ? rs_fail_memory(error) : 0;
    int result = rs_machine_apply(stage->machine, &record, error);
    return result < 0 ? result : 1;
}

int rs_stage_process(struct rs_stage *stage, const struct rs_item *item, struct rs_staged *staged,
                     struct rs_error *error)
{
    /* A sample with counter values comes once for each, and is kept once. */
    if (item->period && item->record == stage->previous.record && item->time == stage->previous.time)
        return 0;
    stage->previous = *item;
    staged->record = item->record;
    staged->time = item->time;
    staged->event = item->carrier;

    if (item->record->type != PERF_RECORD_SAMPLE)
        return process_side_record(stage, item, error);
    int result = process_sample(stage, item, staged, error);
    return result < 0 ? result : 1;
}

/* No record has named a thread that was moved into the cgroup, that woke the target, or whose records were lost. */
static int meet_stranger(struct rs_stage *stage, const struct rs_item *item, rs_staged_fn *take, void *context,
                         struct rs_error *error)
{
    const struct rs_header_event *events = stage->header.events.items;
    pid_t pid = (pid_t)rs_record_pid(&events[item->carrier].layout, item->record);
    pid_t tid = (pid_t)rs_record_tid(&events[item->carrier].layout, item->record);
    bool wants_code = rs_session_plan(stage->session)->events.items[item->carrier].role != RS_PLAN_WAKE;
    /* A thread of the kernel's, or one within exec, rightly has no mappings. */
    bool in_user_code = (item->record->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_USER;
    struct rs_task task;
    if (pid <= 0 || tid <= 0 ||
        (rs_machine_find(stage->machine, tid, &task) && task.thread->named && (task.user || !in_user_code)))
        return 0;
    uint64_t key = (uint64_t)wants_code << 63 | (uint64_t)pid << 32 | (uint32_t)tid;
    if (rs_map_find(&stage->sought, key))
        return 0;
    if (stage->sought.count == MAX_SOUGHT_THREADS)
        rs_map_free(&stage->sought);

    struct rs_description description = {&stage->strangers, &events[0], item->time};
    stage->strangers.size = 0;
    if (!rs_map_insert(&stage->sought, key) || rs_describe_unknown_thread(&description, pid, tid, wants_code) < 0)
        return rs_fail_memory(error);

    int result = 0;
    struct rs_staged staged = {0};
    for (size_t at = 0; result >= 0 && at < stage->strangers.size; at += staged.record->size) {
        struct rs_item described = {(const void *)(stage->strangers.data + at), item->time};
        result = rs_stage_process(stage, &described, &staged, error);
        if (result > 0)
            result = take(context, &staged, error);
    }
    return result;
}

/* Wakings are recorded over the whole machine. 1 for any item but one that woke somebody else's thread; 0; -ENOMEM. */
static int concerns_target(struct rs_stage *stage, const struct rs_item *item)
{
    const struct rs_layout *layout = &stage->header.events.items[item->carrier].layout;
    uint32_t type = item->record->type;
    if (type == PERF_RECORD_SWITCH || type == PERF_RECORD_SWITCH_CPU_WIDE)
        return rs_map_insert(&stage->switching, rs_record_tid(layout, item->record)) ? 1 : -ENOMEM;
    if (type == PERF_RECORD_EXIT)
        rs_map_remove(&stage->switching, rs_record_tid(layout, item->record));

    struct rs_sample sample;
    if (item->carrier != stage->wake_event || rs_sample_decode(layout, item->record, &sample, NULL) < 0)
        return 1;
    struct rs_cursor raw = rs_cursor_over(sample.raw, sample.raw_size, false);
    rs_cursor_seek(&raw, stage->woken_offset);
    return rs_map_find(&stage->switching, rs_cursor_u32(&raw)) != NULL;
}

static int process_batch(struct rs_stage *stage, const struct rs_item_batch *batch, rs_staged_fn *take, void *context,
                         struct rs_error *error)
{
    struct rs_staged staged;
    int result = 0;
    for (const struct rs_item *item = batch->items; result >= 0 && item < batch->items + batch->count; item++) {
        int wanted = stage->wake_event == RS_NONE ? 1 : concerns_target(stage, item);
        if (wanted < 0)
            return rs_fail_memory(error);
        if (!wanted)
            continue;
        if (item->record->type == PERF_RECORD_SAMPLE)
            result = meet_stranger(stage, item, take, context, error);
        if (result >= 0 && (result = rs_stage_process(stage, item, &staged, error)) > 0)
            result = take(context, &staged, error);
    }
    return result;
}

int rs_stage_pump(struct rs_stage *stage, rs_staged_fn *take, void *context, struct rs_error *error)
{
    struct rs_source *source = rs_session_source(stage->session);
    uint64_t began = rs_now();
    int result;
    do {
        struct rs_item_batch *batch;
        if ((result = rs_source_next(source, &batch, error)) <= 0)
            break;
        int taken = process_batch(stage, batch, take, context, error);
        rs_source_release(source, batch);
        result = taken < 0 ? taken : 1;
    } while (result > 0 && rs_now() - began < PUMP_TIME);

    if (result == 0 || began - stage->last_poll >= JIT_POLL_INTERVAL) {
        stage->last_poll = began;
        rs_objects_poll(stage->objects, rs_session_now(stage->session));
    }
    return result;
}

void rs_stage_sweep(struct rs_stage *stage)
{
    rs_machine_mark(stage->machine);
    if (rs_objects_sweep(stage->objects))
        rs_unwinder_forget(stage->unwinder);
}
