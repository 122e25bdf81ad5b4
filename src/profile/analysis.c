/* SPDX-License-Identifier: MIT */
#include "profile/analysis.h"

#include <stdio.h>

#include "base/thread.h"
#include "object/object.h"
#include "profile/core_kinds.h"
#include "profile/naming.h"
#include "profile/roles.h"
#include "stream/source.h"
#include "unwind/chain.h"

enum {
    /* A live view starts its stacks afresh past this many nodes. */
    MOST_KEPT_NODES = 1 << 20,
    AHEAD = 16,
};

_Static_assert((int)RS_STACK_END_COUNT <= (int)RS_STACK_END_SLOTS, "the account needs a slot for each ending");

/* A batch's output. It has an entry for each item, whose `stack` is for rs_found_node, and then the new nodes. */
struct digested {
    struct rs_found_stacks found;
    struct rs_analysed_sample entries[];
};

struct active_analyser {
    const struct rs_analyser *operations;
    void *state;
};

struct rs_analysis {
    struct rs_source *source;
    struct rs_objects *objects;
    struct rs_analysis_options options;
    struct rs_filter *filter;
    struct rs_pipeline *pipeline;
    struct rs_totals totals;
    RS_VECTOR(struct active_analyser) analysers;
    const struct active_analyser *takes_runs; /* when it alone wants samples */
    uint64_t damaged_before;
    bool has_ended;
    bool expects_kernel;      /* and has yet to see where it is */
    struct rs_object *kernel; /* while `kernel_reader` has to be joined */
    pthread_t kernel_reader;
};

static int digest_batch(void *context, unsigned worker, struct rs_pipeline_batch *batch, struct rs_error *error)
{
    struct rs_totals *totals = &((struct rs_analysis *)context)->totals;
    size_t count = batch->count, size = sizeof(struct digested) + count * sizeof(struct rs_analysed_sample);
    struct digested *out = (void *)rs_buffer_room(&batch->output, size);
    const uint32_t *nodes =
        out ? rs_stacks_search(&totals->stacks, worker, batch, totals->every_stack, &out->found) : NULL;
    if (!nodes)
        return rs_fail_memory(error);
    const struct rs_pipeline_item *item = batch->items;
    for (size_t i = 0; i < count; i++, item++) {
        size_t length = item->chain_length;
        out->entries[i] =
            (struct rs_analysed_sample){item, nodes[i], .end = rs_chain_take_end(item->chain, &length),
                                        .is_sample = item->record->type == PERF_RECORD_SAMPLE, .period = item->period};
    }
    batch->output.size = size;
    if (out->found.new_count)
        rs_buffer_add(&batch->output, out->found.new_nodes, out->found.new_count * sizeof *out->found.new_nodes);
    return 0;
}

static bool offer_item(struct rs_analysis *analysis, struct rs_analysed_sample *entry)
{
    struct rs_totals *totals = &analysis->totals;
    for (size_t i = 0; i < analysis->analysers.count; i++) {
        struct active_analyser *analyser = &analysis->analysers.items[i];
        const struct rs_analyser *operations = analyser->operations;
        if (entry->is_sample ? operations->sample && !operations->sample(analyser->state, totals, entry)
                             : operations->record && !operations->record(analyser->state, totals, entry->item))
            return false;
    }
    return true;
}

static int commit_batch(void *context, const struct rs_pipeline_batch *batch, struct rs_error *error)
{
    struct rs_analysis *analysis = context;
    struct rs_totals *totals = &analysis->totals;
    struct digested *in = (void *)batch->output.data;
    struct rs_analysed_sample *entries = in->entries;
    struct rs_found_stacks found = {in->found.known, in->found.new_count, (void *)(entries + batch->count)};
    bool ok = rs_stacks_add(&totals->stacks, &found);
    for (size_t i = 0; ok && found.new_count && i < batch->count; i++)
        if (entries[i].stack >= found.known)
            entries[i].stack = rs_found_node(&found, entries[i].stack);
    const struct active_analyser *runs = analysis->takes_runs;
    for (size_t at = 0, end; ok && at < batch->count; at = end) {
        for (end = at; runs && end < batch->count && entries[end].is_sample;)
            end++;
        if (end > at) {
            ok = runs->operations->samples(runs->state, totals, &entries[at], end - at);
            continue;
        }
        if (at + AHEAD < batch->count) {
            rs_prefetch(&batch->items[at + AHEAD]);
            rs_row_table_prefetch_first(&totals->table, entries[at + AHEAD].stack, entries[at + AHEAD / 2].stack);
        }
        ok = offer_item(analysis, &entries[end++]);
    }
    return ok ? 0 : rs_fail_memory(error);
}

/* A real pipe tells which builds it wants, and may bring its own names, only at its end. */
static bool header_grows(const struct rs_header *header)
{
    return header->is_pipe && !header->modified;
}

static bool list_events(struct rs_analysis *analysis)
{
    const struct rs_header *header = analysis->source->header;
    uint32_t *wholes = rs_find_wholes(header, rs_header_note(header, RS_NOTE_PARTS) != NULL);
    uint32_t count = (uint32_t)header->events.count;
    bool ok = wholes && (analysis->totals.every_stack = calloc(count + 1, sizeof(bool)));
    for (uint32_t i = 0; ok && i < count; i++) {
        struct rs_profile_event event = rs_describe_event(header, i);
        event.whole = wholes[i];
        ok = rs_vector_push(&analysis->totals.events, event);
    }
    free(wholes);
    return ok;
}

bool rs_analysis_use(struct rs_analysis_options *options, const struct rs_analyser *analyser, const void *settings)
{
    for (struct rs_analyser_use *use = options->analysers; use < options->analysers + RS_MOST_ANALYSERS; use++)
        if (!use->analyser || use->analyser == analyser) {
            *use = (struct rs_analyser_use){analyser, settings ? settings : use->settings};
            return true;
        }
    return false;
}

bool rs_analysis_keep_label(struct rs_analysis_options *options, const char *name)
{
    for (size_t i = 0; i < RS_MOST_LABELS; i++)
        if (!*options->labels[i] || strcmp(options->labels[i], name) == 0)
            return snprintf(options->labels[i], RS_LABEL_NAME_SIZE, "%s", name) < RS_LABEL_NAME_SIZE;
    return false;
}

static void release_analyser(struct active_analyser analyser)
{
    if (analyser.operations->release)
        analyser.operations->release(analyser.state);
    free(analyser.state);
}

static int start_analyser(struct rs_analysis *analysis, struct rs_analyser_use use, struct rs_error *error)
{
    struct active_analyser analyser = {use.analyser};
    if (!rs_vector_reserve(&analysis->analysers, 1) || !(analyser.state = calloc(1, use.analyser->state_size + 1)))
        return rs_fail_memory(error);
    int result = use.analyser->start ? use.analyser->start(analyser.state, &analysis->totals, use.settings, error) : 1;
    if (result > 0)
        analysis->analysers.items[analysis->analysers.count++] = analyser;
    else
        release_analyser(analyser);
    return RS_MIN(result, 0);
}

static int start_analysers(struct rs_analysis *analysis, struct rs_error *error)
{
    int result = 0;
    for (const struct rs_analyser_use *use = analysis->options.analysers; result == 0 && use->analyser; use++)
        result = start_analyser(analysis, *use, error);
    for (size_t i = 0; result == 0 && rs_standard_analysers[i]; i++)
        result = start_analyser(analysis, (struct rs_analyser_use){rs_standard_analysers[i]}, error);
    size_t takers = 0;
    for (size_t i = 0; i < analysis->analysers.count; i++) {
        const struct active_analyser *analyser = &analysis->analysers.items[i];
        if (analyser->operations->sample)
            analysis->takes_runs = !takers++ && analyser->operations->samples ? analyser : NULL;
    }
    return result;
}

static bool needs_dropped_stacks(const struct rs_totals *totals)
{
    return memchr(totals->every_stack, true, totals->header->events.count) != NULL;
}

static int set_up(struct rs_analysis *analysis, struct rs_symbolizer *symbolizer, struct rs_error *error)
{
    const struct rs_header *header = analysis->source->header;
    struct rs_analysis_options *options = &analysis->options;
    options->threads = rs_pipeline_thread_count(options->threads);
    analysis->filter = rs_filter_new(&options->filter, header->first_sample_time, header->last_sample_time, error);
    if (!analysis->filter)
        return -EINVAL;

    options->threads_by_name &= !options->wall && !options->timeline && !rs_filter_picks_rows(&options->filter);
    options->stacks |= rs_filter_reads_stacks(&options->filter);
    struct rs_totals *totals = &analysis->totals;
    totals->options = options;
    totals->header = header;
    totals->filter = analysis->filter;
    totals->account.has_switches = rs_records_switches(header);
    bool is_file = analysis->source->tally->bytes_total && !header_grows(header);
    rs_stacks_init(&totals->stacks, options, symbolizer, is_file);
    analysis->expects_kernel = is_file && options->threads > 1 && rs_source_expects_kernel(analysis->source);
    if (analysis->expects_kernel)
        rs_symbolizer_expect_kernel(symbolizer);
    int result = list_events(analysis) ? start_analysers(analysis, error) : rs_fail_memory(error);
    if (result < 0)
        return result;

    struct rs_pipeline_options pipeline = {
        .threads = options->threads,
        .stacks = options->stacks,
        .hides_interpreter = !options->interpreter_frames,
        .stacks_of_dropped = needs_dropped_stacks(totals),
        .filter = rs_filter_picks_samples(&options->filter) ? analysis->filter : NULL,
        .context = analysis,
        .work = digest_batch,
        .commit = commit_batch,
    };
    analysis->pipeline = rs_pipeline_new(analysis->source, analysis->objects, &pipeline, error);
    if (!analysis->pipeline)
        return -ENOMEM;
    totals->machine = rs_pipeline_machine(analysis->pipeline);
    return 0;
}

struct rs_analysis *rs_analysis_new(struct rs_source *source, struct rs_objects *objects,
                                    struct rs_symbolizer *symbolizer, const struct rs_analysis_options *options,
                                    struct rs_error *error)
{
    struct rs_analysis *analysis = calloc(1, sizeof *analysis);
    if (!analysis) {
        (void)rs_fail_memory(error);
        return NULL;
    }
    analysis->source = source;
    analysis->objects = objects;
    analysis->options = *options;
    if (set_up(analysis, symbolizer, error) == 0)
        return analysis;
    rs_analysis_free(analysis);
    return NULL;
}

static void join_kernel_reader(struct rs_analysis *analysis)
{
    if (analysis->kernel)
        pthread_join(analysis->kernel_reader, NULL);
    analysis->kernel = NULL;
}

void rs_analysis_free(struct rs_analysis *analysis)
{
    if (!analysis)
        return;
    rs_pipeline_free(analysis->pipeline);
    join_kernel_reader(analysis);
    for (size_t i = 0; i < analysis->analysers.count; i++)
        release_analyser(analysis->analysers.items[i]);
    rs_vector_free(&analysis->analysers);
    rs_totals_free(&analysis->totals);
    rs_filter_free(analysis->filter);
    free(analysis);
}

static void *read_kernel_symbols(void *argument)
{
    struct rs_analysis *analysis = argument;
    rs_symbolizer_preload(analysis->totals.stacks.locations.symbolizer, analysis->kernel,
                          rs_naming_flags(&analysis->options));
    return NULL;
}

/* The kernel takes so long to list its symbols that a thread of their own reads them beside the samples. */
static void preload_kernel(struct rs_analysis *analysis)
{
    const struct rs_space *space = rs_machine_kernel(analysis->totals.machine);
    const struct rs_mapping *at = rs_space_next(space, 0);
    while (at && at->object->kind != RS_OBJECT_KERNEL)
        at = rs_space_next(space, at->end);
    analysis->expects_kernel = !space;
    analysis->kernel = at ? at->object : NULL;
    if (at && rs_thread_start(&analysis->kernel_reader, read_kernel_symbols, analysis) < 0)
        analysis->kernel = NULL;
}

int rs_analysis_step(struct rs_analysis *analysis, struct rs_error *error)
{
    int more = rs_pipeline_step(analysis->pipeline, error);
    analysis->has_ended = more == 0;
    if (analysis->expects_kernel)
        preload_kernel(analysis);
    return more == 0 && header_grows(analysis->source->header) ? rs_objects_reread_header(analysis->objects, error)
                                                               : more;
}

static uint32_t choose_main_event(const struct rs_profile *profile)
{
    uint32_t idle_measure = RS_NONE;
    for (uint32_t i = 0; i < profile->events.count; i++) {
        if (profile->events.items[i].role != RS_ROLE_MEASURE)
            continue;
        if (profile->events.items[i].all_samples)
            return i;
        idle_measure = RS_MIN(idle_measure, i);
    }
    return idle_measure == RS_NONE ? 0 : idle_measure;
}

/* A snapshot keeps records from before its window for the waits that reach into it, and waits go on to its end. */
static void fit_to_window(struct rs_profile *profile)
{
    struct rs_profile_account *account = &profile->account;
    bool has_waits = profile->wall_event != RS_NONE && account->has_switches;
    uint64_t start, end;
    if (rs_header_note_number(profile->header, RS_NOTE_START_TIME, &start) && start &&
        (has_waits || start > account->first_time))
        account->first_time = start;
    if (has_waits && rs_header_note_number(profile->header, RS_NOTE_END_TIME, &end))
        account->last_time = RS_MAX(account->last_time, end);
    account->last_time = RS_MAX(account->last_time, account->first_time);
}

static void complete_account(struct rs_analysis *analysis, struct rs_profile *profile)
{
    struct rs_profile_account *account = &profile->account;
    uint64_t noted_losses;
    if (rs_header_note_number(profile->header, RS_NOTE_LOST_RECORDS, &noted_losses))
        account->lost_records += noted_losses;
    account->damaged_records += rs_pipeline_damaged_records(analysis->pipeline) - analysis->damaged_before;
    analysis->damaged_before = rs_pipeline_damaged_records(analysis->pipeline);
    for (int end = 0; end < RS_STACK_END_COUNT; end++)
        account->stacks += account->stack_ends[end];
    account->truncated = account->stacks - account->stack_ends[RS_STACK_WHOLE];

    for (uint32_t i = 0; i < profile->header->events.count; i++) {
        const struct rs_profile_event *event = &profile->events.items[i];
        account->samples += event->all_samples;
        if (event->whole == profile->events.items[profile->main_event].whole)
            account->sampled_time +=
                rs_sampled_time(&profile->header->events.items[i].attr, event->all_samples, event->all_period);
        if (profile->wall_event != RS_NONE)
            profile->events.items[profile->wall_event].has_stacks |= event->has_stacks;
    }
}

static bool finish_analysers(struct rs_analysis *analysis, bool forget_stacks)
{
    for (size_t i = 0; i < analysis->analysers.count; i++) {
        struct active_analyser *analyser = &analysis->analysers.items[i];
        if (analyser->operations->finish &&
            !analyser->operations->finish(analyser->state, &analysis->totals, forget_stacks))
            return false;
    }
    return true;
}

static bool publish(void *context, struct rs_profile *profile, const struct rs_renumbering *numbers)
{
    struct rs_analysis *analysis = context;
    profile->header = analysis->source->header;
    profile->symbolizer = analysis->totals.stacks.locations.symbolizer;
    profile->filter = &analysis->options.filter;
    profile->labels = &analysis->totals.labels;
    profile->main_event = choose_main_event(profile);
    profile->wall_event = RS_NONE;
    for (size_t i = 0; i < analysis->analysers.count; i++) {
        struct active_analyser *analyser = &analysis->analysers.items[i];
        if (analyser->operations->publish && !analyser->operations->publish(analyser->state, profile, numbers))
            return false;
    }
    return true;
}

struct rs_profile *rs_analysis_take(struct rs_analysis *analysis, struct rs_error *error)
{
    struct rs_totals *totals = &analysis->totals;
    if (rs_pipeline_flush(analysis->pipeline, error) < 0)
        return NULL;
    bool forget_stacks = analysis->has_ended || totals->stacks.tree.nodes.count > MOST_KEPT_NODES;
    struct rs_profile *profile = finish_analysers(analysis, forget_stacks) ? calloc(1, sizeof *profile) : NULL;
    if (forget_stacks)
        rs_stacks_seal(&totals->stacks);
    bool ok = profile && rs_name_totals(totals, profile, publish, analysis);

    rs_totals_restart(totals);
    if (forget_stacks)
        rs_stacks_clear(&totals->stacks);
    if (!ok) {
        rs_profile_free(profile);
        (void)rs_fail_memory(error);
        return NULL;
    }
    complete_account(analysis, profile);
    fit_to_window(profile);
    return profile;
}

int rs_analysis_sweep(struct rs_analysis *analysis, struct rs_error *error)
{
    struct rs_stacks *stacks = &analysis->totals.stacks;
    if (!finish_analysers(analysis, true))
        return rs_fail_memory(error);
    analysis->totals.kept_stacks.count = 0;
    join_kernel_reader(analysis);
    rs_stacks_clear(stacks);
    rs_pipeline_sweep(analysis->pipeline, analysis->objects);
    return 0;
}
