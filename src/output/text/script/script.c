/* SPDX-License-Identifier: MIT */
#include <stdio.h>

#include "output/common/escape.h"
#include "output/common/number.h"
#include "output/text/script/printer.h"
#include "output/text/script/tracepoints.h"
#include "stream/source.h"

/* Their text stays in a CPU's own cache. */
#define STACKS_IN_A_BATCH 384

/* Apart, so that two workers never write to one cache line. */
struct worker {
    struct rs_printer printer;
    char spacing[64];
};

struct rs_script {
    struct rs_script_plan plan;
    struct rs_source *source;
    struct rs_sink *sink;
    struct rs_pipeline *pipeline;
    struct rs_arena texts;
    struct worker *workers;
    unsigned worker_count;
    bool in_order; /* the first printer does everything, on the calling thread */
    uint64_t lost;
};

static void print_item(struct rs_printer *printer, const struct rs_pipeline_item *item)
{
    const struct rs_script_plan *plan = printer->plan;
    uint32_t type = item->record->type;
    if (item->event >= plan->header->events.count)
        return;
    uint32_t fields = plan->fields[item->event];
    if (type != PERF_RECORD_SAMPLE) {
        if (item->kept && type < 32 && (plan->options.records >> type & 1))
            rs_put_side_record(printer, item, fields);
    } else if (fields && item->kept && rs_printer_keeps(printer, item)) {
        printer->has_kept = true;
        (plan->options.json ? rs_put_sample_json : rs_put_sample_text)(printer, item, fields);
    } else if (fields) {
        printer->has_dropped = true;
    }
}

static int work(void *context, unsigned worker, struct rs_pipeline_batch *batch, struct rs_error *error RS_UNUSED)
{
    struct rs_script *script = context;
    struct rs_printer *printer = &script->workers[worker].printer;
    /* A copy on this thread's stack, as the batch shares its cache line with what other threads write. */
    struct rs_buffer output = batch->output;
    printer->out = &output;
    printer->batch = batch->number + 1;
    for (size_t i = 0; i < batch->count; i++) {
        if (i + 2 < batch->count && printer->caches[0].text.size + printer->caches[1].text.size > RS_MIB)
            rs_prefetch_frames(printer, &batch->items[i + 2], &batch->items[i + 1]);
        print_item(printer, &batch->items[i]);
    }
    printer->out = NULL;
    batch->output = output;
    return 0;
}

static int commit(void *context, const struct rs_pipeline_batch *batch, struct rs_error *error)
{
    struct rs_script *script = context;
    if (script->in_order)
        script->workers[0].printer.batch = batch->number + 1;
    for (size_t i = 0; i < batch->count; i++) {
        const struct rs_pipeline_item *item = &batch->items[i];
        struct rs_record record;
        if (item->record->type == PERF_RECORD_LOST &&
            rs_record_decode(&script->plan.header->events.items[item->layout_event].layout, item->record, &record,
                             NULL) == 0)
            script->lost += record.lost.count;
        if (script->in_order && rs_sink_spill(script->sink))
            print_item(&script->workers[0].printer, item);
    }
    rs_sink_write(script->sink, batch->output.data, batch->output.size);
    return rs_sink_check(script->sink, error);
}

static bool make_event_texts(struct rs_script *script)
{
    const struct rs_header *header = script->plan.header;
    struct rs_buffer text = {0};
    size_t width = 0;
    for (size_t i = 0; i < header->events.count; i++)
        width = RS_MAX(width, strnlen(header->events.items[i].name, 256));
    bool ok = true;
    for (size_t i = 0; ok && i < header->events.count; i++) {
        text.size = 0;
        rs_escape(&text, RS_ESCAPE_TERMINAL, header->events.items[i].name);
        rs_put_padding(&text, 0, (int)width);
        rs_buffer_text(&text, ": ");
        script->plan.event_texts[i] = text.failed ? NULL : rs_arena_string(&script->texts, text.data, text.size);
        ok = script->plan.event_texts[i] != NULL;
    }
    rs_buffer_free(&text);
    return ok;
}

RS_PRINTF(2, 3) static void warn(const struct rs_script *script, const char *format, ...)
{
    char message[640];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    if (script->plan.options.warn)
        script->plan.options.warn(script->plan.options.warn_context, message);
}

static int open_tracepoints(struct rs_script *script, struct rs_error *error)
{
    const struct rs_header *header = script->plan.header;
    struct rs_error why;
    struct rs_tracepoints *tracepoints = rs_tracepoints_new(header, script->plan.symbolizer, &why);
    script->workers[0].printer.tracepoints = tracepoints;
    if (!tracepoints && why.code == ENOMEM)
        return rs_fail_memory(error);
    if (!tracepoints)
        warn(script, "tracepoints are shown without their fields: %s", why.message);
    for (uint32_t i = 0; tracepoints && i < header->events.count; i++)
        if ((script->plan.fields[i] & RS_FIELD_TRACE) && !rs_tracepoint_has_format(tracepoints, i))
            warn(script, "%s is shown without its fields: its format is absent or damaged",
                 header->events.items[i].name);
    return 0;
}

static int start_pipeline(struct rs_script *script, struct rs_objects *objects, struct rs_error *error)
{
    const struct rs_script_plan *plan = &script->plan;
    uint32_t used = 0;
    for (size_t i = 0; i < plan->header->events.count; i++)
        used |= plan->fields[i];
    if ((used & RS_FIELD_TRACE) && open_tracepoints(script, error) < 0)
        return -ENOMEM;
    script->in_order = plan->options.time_base || (used & (RS_FIELD_TRACE | RS_FIELD_CGROUP | RS_FIELD_DATA_SRC));
    struct rs_pipeline_options options = {
        .threads = script->worker_count,
        .stacks = (!plan->options.hide_stacks && (used & RS_FIELD_IP)) || rs_filter_reads_stacks(&plan->options.filter),
        .hides_interpreter = !plan->options.interpreter_frames,
        .filter = plan->filter,
        .context = script,
        .work = script->in_order ? NULL : work,
        .commit = commit,
    };
    for (unsigned i = 0; i < script->worker_count; i++)
        script->workers[i].printer = (struct rs_printer){plan, .matcher = {plan->filter, plan->symbolizer},
                                                         .tracepoints = script->workers[i].printer.tracepoints};
    if (options.threads > 1 && (used & RS_FIELD_SYM) && rs_source_expects_kernel(script->source))
        rs_symbolizer_expect_kernel(plan->symbolizer);
    script->source->batch_items = options.stacks ? STACKS_IN_A_BATCH : 0;
    script->pipeline = rs_pipeline_new(script->source, objects, &options, error);
    if (!script->pipeline)
        return -ENOMEM;
    if (script->in_order) {
        script->workers[0].printer.out = &script->sink->buffer;
        script->workers[0].printer.machine = rs_pipeline_machine(script->pipeline);
    }
    return 0;
}

static int prepare(struct rs_script *script, struct rs_objects *objects, struct rs_error *error)
{
    struct rs_script_plan *plan = &script->plan;
    const struct rs_header *header = plan->header;
    plan->fields = calloc(header->events.count + 1, sizeof *plan->fields);
    plan->event_texts = calloc(header->events.count + 1, sizeof *plan->event_texts);
    script->workers = calloc(script->worker_count, sizeof *script->workers);
    if (!plan->fields || !plan->event_texts || !script->workers || !make_event_texts(script))
        return rs_fail_memory(error);
    plan->filter = rs_filter_new(&plan->options.filter, header->first_sample_time, header->last_sample_time, error);
    if (!plan->filter)
        return -EINVAL;
    int result = rs_fields_for_events(&plan->options.fields, header, plan->options.json, plan->fields, error);
    return result < 0 ? result : start_pipeline(script, objects, error);
}

struct rs_script *rs_script_new(struct rs_source *source, struct rs_objects *objects, struct rs_symbolizer *symbolizer,
                                const struct rs_script_options *options, struct rs_sink *sink, struct rs_error *error)
{
    struct rs_script *script = calloc(1, sizeof *script);
    if (!script) {
        (void)rs_fail_memory(error);
        return NULL;
    }
    script->plan = (struct rs_script_plan){.options = *options, .header = source->header, .symbolizer = symbolizer};
    script->source = source;
    script->sink = sink;
    script->worker_count = rs_pipeline_thread_count(options->threads);
    script->plan.cache_limit = RS_MAX(16 * RS_MIB / script->worker_count, 4 * RS_MIB);
    if (prepare(script, objects, error) == 0)
        return script;
    rs_script_free(script);
    return NULL;
}

void rs_script_free(struct rs_script *script)
{
    if (!script)
        return;
    rs_pipeline_free(script->pipeline);
    for (unsigned i = 0; script->workers && i < script->worker_count; i++) {
        rs_printer_free_frames(&script->workers[i].printer);
        rs_frame_matcher_free(&script->workers[i].printer.matcher);
        rs_tracepoints_free(script->workers[i].printer.tracepoints);
    }
    free(script->workers);
    rs_filter_free(script->plan.filter);
    free(script->plan.fields);
    free((void *)script->plan.event_texts);
    rs_arena_free(&script->texts);
    free(script);
}

bool rs_script_filter_missed(const struct rs_script *script)
{
    bool has_kept = false, has_dropped = false;
    unsigned matches = 0;
    for (unsigned i = 0; i < script->worker_count; i++) {
        has_kept |= script->workers[i].printer.has_kept;
        has_dropped |= script->workers[i].printer.has_dropped;
        matches |= script->workers[i].printer.matches;
    }
    return has_kept ? script->plan.options.filter.ignore && !(matches & RS_MATCH_IGNORE) : has_dropped;
}

int rs_script_step(struct rs_script *script, struct rs_error *error)
{
    int result = rs_pipeline_step(script->pipeline, error);
    if (result != 0)
        return result;
    rs_sink_flush(script->sink);
    if (script->lost)
        warn(script, "records lost while recording: %s; 'ringside info' has the account",
             rs_count_text(script->lost).text);
    if (rs_pipeline_damaged_records(script->pipeline))
        warn(script, "damaged records skipped: %s", rs_count_text(rs_pipeline_damaged_records(script->pipeline)).text);
    return rs_sink_check(script->sink, error);
}
