/* SPDX-License-Identifier: MIT */
#include "capture/stage.h"

#include <string.h>

#include "capture/describe.h"
#include "capture/provider.h"
#include "capture/traps.h"
#include "codec/encode.h"
#include "eventname/marker.h"
#include "profile/syscalls.h"
#include "profile/wait_cause.h"

struct rs_stage {
    struct rs_header header;
    struct rs_objects *objects;
    struct rs_symbolizer *symbolizer;
    struct rs_pipeline *pipeline;
    struct rs_machine *machine;
    struct rs_unwinder *unwinder;
    struct rs_session *session;
    uint32_t elf_machine;
    struct rs_buffer rewritten;
    struct rs_traps traps;
    rs_staged_fn *take;
    void *take_context;
};

static int drop_stack_copies(struct rs_stage *stage, struct rs_error *error)
{
    const struct rs_plan *plan = rs_session_plan(stage->session);
    for (size_t i = 0; i < plan->events.count; i++) {
        struct rs_header_event *event = &stage->header.events.items[i];
        size_t first_trigger = plan->events.count - plan->settings.trigger_count;
        if (plan->events.items[i].call_graph != RS_CALL_GRAPH_WHOLE &&
            (i < first_trigger || !plan->settings.triggers[i - first_trigger].is_remade))
            continue;
        event->attr.exclude_callchain_user = 0;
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

/* The record is the session's own copy, or ours, and the workers have done with it. */
static void mark_own_cost(struct rs_stage *stage, struct rs_staged *staged)
{
    const struct rs_planned_event *event = &rs_session_plan(stage->session)->events.items[staged->event];
    const struct perf_event_attr *attr = &event->attr.attr;
    if (attr->type == PERF_TYPE_TRACEPOINT &&
        rs_names_marker(event->spec && event->spec->tracepoint ? event->spec->tracepoint : event->name)) {
        rs_traps_note_hit(&stage->traps, &staged->sample);
    } else if (attr->type == PERF_TYPE_BREAKPOINT || rs_header_points_at_probe(&stage->header, attr)) {
        rs_traps_note_hit(&stage->traps, &staged->sample);
        if (attr->type != PERF_TYPE_BREAKPOINT && attr->config & 1)
            rs_traps_note_entry(&stage->traps, attr->probe_offset);
    } else if (event->role == RS_PLAN_MEASURE && attr->type != PERF_TYPE_TRACEPOINT &&
               rs_traps_hold(&stage->traps, &staged->sample, staged->task.user)) {
        struct perf_event_header *record = (struct perf_event_header *)staged->record;
        record->misc = staged->sample.misc = PERF_RECORD_MISC_HYPERVISOR;
        /* It follows the header and the identifier. */
        ((uint64_t *)(void *)record)[2] = staged->sample.ip = RS_PROBE_ADDRESS;
    }
}

static int stage_sample(struct rs_stage *stage, const struct rs_pipeline_item *item, struct rs_staged *staged,
                        struct rs_error *error)
{
    struct rs_sample *sample = &staged->sample;
    int result = rs_sample_decode(&rs_session_header(stage->session)->events.items[staged->event].layout, item->record,
                                  sample, error);
    enum rs_call_graph mode = rs_session_plan(stage->session)->events.items[staged->event].call_graph;
    if (result < 0 || (mode != RS_CALL_GRAPH_WHOLE && mode != RS_CALL_GRAPH_DWARF))
        return result;
    sample->callchain = item->chain;
    sample->callchain_count = item->chain_length;
    if (mode == RS_CALL_GRAPH_DWARF)
        return 0;
    if (rs_session_plan(stage->session)->events.items[staged->event].role == RS_PLAN_WAIT)
        rs_wait_cause_store_registers(sample, stage->elf_machine);
    struct rs_provider *provider = rs_session_plan(stage->session)->events.items[staged->event].provider;
    struct rs_sample edited;
    if (provider && provider->ops->edit_chain) {
        edited = *sample;
        provider->ops->edit_chain(provider, &staged->task, sample = &edited);
    }
    result = encode_with_chain(stage, &stage->header.events.items[staged->event].layout, sample);
    staged->record = (const void *)stage->rewritten.data;
    return result < 0 ? rs_fail(error, -result, "cannot store a call chain: %s", strerror(-result)) : 0;
}

/*
 * Follows a mapping with what only the running process could tell of it: that it is a file's code on other pages, or a
 * library inside an archive.
 */
static int restate_mapping(struct rs_stage *stage, struct rs_staged staged, struct rs_error *error)
{
    struct rs_record record;
    if (rs_record_decode(&stage->header.events.items[staged.event].layout, staged.record, &record, NULL) < 0 ||
        record.mmap.build_id_size)
        return 0;
    struct rs_description description = {&stage->rewritten, &stage->header.events.items[0], staged.time};
    int result = 0;
    for (const struct rs_mapping *at = rs_space_next(staged.task.user, record.mmap.start);
         result >= 0 && at && at->start < record.mmap.start + record.mmap.length;
         at = rs_space_next(staged.task.user, at->end)) {
        if (at->object->kind != RS_OBJECT_FILE || !strcmp(at->object->recorded_path, record.mmap.path))
            continue;
        stage->rewritten.size = 0;
        if (rs_describe_mapping(&description, (pid_t)record.mmap.pid, at) < 0)
            return rs_fail_memory(error);
        staged.record = (const void *)stage->rewritten.data;
        staged.event = 0;
        result = stage->rewritten.size ? stage->take(stage->take_context, &staged, error) : 0;
    }
    return result;
}

static int commit(void *context, const struct rs_pipeline_batch *batch, struct rs_error *error)
{
    struct rs_stage *stage = context;
    struct rs_staged staged;
    int result = 0;
    for (const struct rs_pipeline_item *item = batch->items; result >= 0 && item < batch->items + batch->count;
         item++) {
        if (item->is_repeat)
            continue;
        staged.record = item->record;
        staged.time = item->time;
        staged.event = item->layout_event;
        staged.task = item->task;
        if (item->record->type == PERF_RECORD_SAMPLE)
            result = stage_sample(stage, item, &staged, error);
        if (result >= 0 && item->record->type == PERF_RECORD_SAMPLE)
            mark_own_cost(stage, &staged);
        if (result >= 0)
            result = stage->take(stage->take_context, &staged, error);
        if (result >= 0 && item->record->type == PERF_RECORD_MMAP2)
            result = restate_mapping(stage, staged, error);
    }
    return result;
}

static bool start_pipeline(struct rs_stage *stage, struct rs_error *error)
{
    struct rs_pipeline_options options = {
        .stacks = true, .record_task = RS_TASK_SUBJECT, .context = stage, .commit = commit};
    if (!(stage->pipeline = rs_pipeline_new(rs_session_source(stage->session), stage->objects, &options, error)))
        return false;
    stage->machine = rs_pipeline_machine(stage->pipeline);
    if (!(stage->unwinder = rs_pipeline_unwinder(stage->pipeline)))
        rs_fail_memory(error);
    return stage->unwinder;
}

struct rs_stage *rs_stage_new(struct rs_session *session, void (*warn)(void *context, const char *message),
                              void *context, struct rs_error *error)
{
    struct rs_stage *stage = rs_new(sizeof *stage, error);
    if (!stage)
        return NULL;
    stage->session = session;
    stage->elf_machine = rs_syscall_machine(NULL);
    struct rs_objects_options options = {.header = &stage->header, .live = true, .warn = warn, .warn_context = context};
    if (rs_header_copy(&stage->header, rs_session_header(session), error) < 0 || drop_stack_copies(stage, error) < 0 ||
        !(stage->objects = rs_objects_new(&options, error)) ||
        !(stage->symbolizer = rs_symbolizer_new(stage->objects, error)) || !start_pipeline(stage, error)) {
        rs_stage_free(stage);
        return NULL;
    }
    return stage;
}

void rs_stage_free(struct rs_stage *stage)
{
    if (!stage)
        return;
    rs_pipeline_free(stage->pipeline);
    rs_symbolizer_free(stage->symbolizer);
    rs_objects_free(stage->objects);
    rs_header_free(&stage->header);
    rs_buffer_free(&stage->rewritten);
    rs_traps_free(&stage->traps);
    free(stage);
}

int rs_stage_pump(struct rs_stage *stage, rs_staged_fn *take, void *context, struct rs_error *error)
{
    stage->take = take;
    stage->take_context = context;
    return rs_pipeline_step(stage->pipeline, error);
}

void rs_stage_sweep(struct rs_stage *stage)
{
    rs_pipeline_sweep(stage->pipeline, stage->objects);
}

const struct rs_header *rs_stage_header(const struct rs_stage *stage)
{
    return &stage->header;
}

struct rs_objects *rs_stage_objects(const struct rs_stage *stage)
{
    return stage->objects;
}

struct rs_symbolizer *rs_stage_symbolizer(const struct rs_stage *stage)
{
    return stage->symbolizer;
}

struct rs_machine *rs_stage_machine(const struct rs_stage *stage)
{
    return stage->machine;
}

struct rs_chain rs_stage_unwind(struct rs_stage *stage, const struct rs_task *task, const struct perf_event_attr *attr,
                                const struct rs_sample *sample)
{
    return rs_pipeline_unwind(stage->pipeline, task, attr, sample);
}

struct rs_unwinder *rs_stage_unwinder(const struct rs_stage *stage)
{
    return stage->unwinder;
}
