/* SPDX-License-Identifier: MIT */
#include "profile/analysis.h"

#include "base/thread.h"
#include "object/object.h"
#include "profile/core_kinds.h"
#include "profile/gaps.h"
#include "profile/naming.h"
#include "profile/roles.h"
#include "profile/wall.h"
#include "stream/source.h"
#include "unwind/chain.h"

enum {
    PREFETCH_DISTANCE = 32,
    RECENT_CONTEXTS = 64,
    /* A live view starts its stacks afresh past this many nodes. */
    MOST_KEPT_NODES = 1 << 20,
};

_Static_assert((int)RS_STACK_END_COUNT <= (int)RS_STACK_END_SLOTS, "the account needs a slot for each ending");

/* What a worker makes of an item. */
struct digest {
    uint32_t stack; /* for rs_found_node; RS_NONE when it needs none */
    uint8_t end;    /* an enum rs_stack_end */
    bool is_sample;
};

/* A batch's output. The new nodes follow the digests. */
struct digested {
    struct rs_found_stacks found;
    struct digest digests[];
};

struct recent_context {
    uint64_t serial, cgroup, time;
    uint32_t event, cpu, context_plus_one;
};

struct rs_analysis {
    struct rs_source *source;
    struct rs_objects *objects;
    struct rs_analysis_options options;
    struct rs_filter *filter;
    struct rs_pipeline *pipeline;
    bool *needs_every_stack; /* by event: a wait may reach into the times that the filter keeps */
    struct rs_totals totals;
    struct recent_context recent_contexts[RECENT_CONTEXTS];
    struct rs_gaps gaps;
    struct rs_wall wall;
    uint64_t damaged_before;
    bool expects_kernel;      /* and has yet to see where it is */
    struct rs_object *kernel; /* while `kernel_reader` has to be joined */
    pthread_t kernel_reader;
};

static int digest_batch(void *context, unsigned worker, struct rs_pipeline_batch *batch, struct rs_error *error)
{
    struct rs_analysis *analysis = context;
    size_t count = batch->count, size = sizeof(struct digested) + count * sizeof(struct digest);
    struct digested *out = (void *)rs_buffer_room(&batch->output, size);
    struct rs_stack_finder *finder = rs_stack_finder_begin(&analysis->totals.stacks, worker, batch->number);
    if (!out || !finder)
        return rs_fail_memory(error);
    const struct rs_pipeline_item *item = batch->items;
    for (struct digest *digest = out->digests; digest < out->digests + count; digest++, item++) {
        size_t length = item->chain_length;
        *digest =
            (struct digest){RS_NONE, rs_chain_take_end(item->chain, &length), item->record->type == PERF_RECORD_SAMPLE};
        if (digest->is_sample && (item->kept || analysis->needs_every_stack[item->event]) &&
            (digest->stack = rs_stack_finder_note(finder, item)) == RS_NONE)
            return rs_fail_memory(error);
    }
    const uint32_t *nodes = rs_stack_finder_search(finder, &out->found);
    if (!nodes)
        return rs_fail_memory(error);
    for (struct digest *digest = out->digests; digest < out->digests + count; digest++)
        digest->stack = digest->stack == RS_NONE ? RS_NONE : nodes[digest->stack];
    batch->output.size = size;
    if (out->found.new_count)
        rs_buffer_add(&batch->output, out->found.new_nodes, out->found.new_count * sizeof *out->found.new_nodes);
    return 0;
}

static uint32_t context_of(struct rs_analysis *analysis, const struct rs_pipeline_item *item)
{
    const struct rs_analysis_options *options = &analysis->options;
    const struct rs_thread *thread = item->task.thread;
    uint32_t cpu = options->by_cpu ? item->cpu : 0;
    uint64_t time = options->time_quantum ? item->time / options->time_quantum : 0;
    struct recent_context *recent = &analysis->recent_contexts[(thread->serial + 7UL * item->event) % RECENT_CONTEXTS];
    if (RS_UNLIKELY(!recent->context_plus_one || recent->serial != thread->serial || recent->event != item->event ||
                    recent->cpu != cpu || recent->cgroup != item->cgroup || recent->time != time)) {
        struct rs_circumstances circumstances = {item->event, item->cpu, thread, .cgroup = item->cgroup,
                                                 .time = item->time};
        uint32_t context = rs_totals_context(&analysis->totals, &circumstances);
        *recent = (struct recent_context){thread->serial, item->cgroup, time, item->event, cpu, context + 1};
        rs_gaps_sampled(&analysis->gaps, thread);
    }
    return recent->context_plus_one - 1;
}

static bool add_sample(struct rs_analysis *analysis, const struct rs_pipeline_item *item, const struct digest *digest)
{
    struct rs_totals *totals = &analysis->totals;
    struct rs_profile_event *event = &totals->events.items[item->event];
    event->all_samples++;
    event->all_period += item->period;
    event->all_period_squares += (double)item->period * (double)item->period;
    rs_totals_see_time(totals, item->time);

    uint32_t stack = digest->stack;
    if (item->kept) {
        uint32_t row = rs_row_table_row(&totals->table, context_of(analysis, item), stack);
        if (row == RS_NONE ||
            !rs_totals_add(totals, (struct rs_profile_moment){item->time, item->period, row, item->cpu}, 1))
            return false;
        event->has_stacks |= item->chain_length != 0;
        totals->account.stack_ends[digest->end] += item->chain_length && event->role == RS_ROLE_MEASURE;
    } else {
        rs_gaps_sampled(&analysis->gaps, item->task.thread);
    }
    return !analysis->options.wall || rs_wall_sample(&analysis->wall, item, stack);
}

static bool add_record(struct rs_analysis *analysis, const struct rs_pipeline_item *item)
{
    if (item->record->type == PERF_RECORD_SWITCH || item->record->type == PERF_RECORD_SWITCH_CPU_WIDE)
        rs_totals_see_time(&analysis->totals, item->time);
    return rs_gaps_record(&analysis->gaps, item) && (!analysis->options.wall || rs_wall_record(&analysis->wall, item));
}

/* The rows are too many to stay near the CPU, so a sample's row is fetched in two steps, well before it is needed. */
static void prefetch_rows(const struct rs_row_table *table, const struct digest *digest)
{
    if (digest[PREFETCH_DISTANCE].stack < table->first_rows.count)
        rs_prefetch(&table->first_rows.items[digest[PREFETCH_DISTANCE].stack]);
    uint32_t row = rs_row_table_first(table, digest[PREFETCH_DISTANCE / 2].stack);
    if (row != RS_NONE)
        rs_prefetch(&table->rows.items[row]);
}

static int commit_batch(void *context, const struct rs_pipeline_batch *batch, struct rs_error *error)
{
    struct rs_analysis *analysis = context;
    struct digested *in = (void *)batch->output.data;
    struct digest *digests = in->digests;
    in->found.new_nodes = (void *)(digests + batch->count);
    if (!rs_stacks_add(&analysis->totals.stacks, &in->found))
        return rs_fail_memory(error);
    for (size_t i = 0; i < batch->count; i++)
        digests[i].stack = rs_found_node(&in->found, digests[i].stack);
    for (size_t i = 0; i < batch->count; i++) {
        const struct rs_pipeline_item *item = &batch->items[i];
        if (i + PREFETCH_DISTANCE < batch->count)
            prefetch_rows(&analysis->totals.table, &digests[i]);
        if (digests[i].is_sample ? !add_sample(analysis, item, &digests[i]) : !add_record(analysis, item))
            return rs_fail_memory(error);
    }
    return 0;
}

/* A real pipe tells which builds it wants, and may bring its own names, only at its end. */
static bool header_grows(const struct rs_header *header)
{
    return header->is_pipe && !header->modified;
}

/* A long recording that may hold kernel samples almost surely does. */
static bool expects_kernel(const struct rs_source *source)
{
    return source->tally->bytes_total >= 8 * RS_MIB && !source->header->events.items[0].attr.exclude_kernel;
}

static bool list_events(struct rs_analysis *analysis)
{
    const struct rs_header *header = analysis->source->header;
    uint32_t *wholes = rs_find_wholes(header, rs_header_note(header, RS_NOTE_PARTS) != NULL);
    uint32_t count = (uint32_t)header->events.count;
    bool ok = wholes && (analysis->needs_every_stack = calloc(count + 1, sizeof *analysis->needs_every_stack));
    for (uint32_t i = 0; ok && i < count; i++) {
        struct rs_profile_event event = rs_describe_event(header, i);
        event.whole = wholes[i];
        analysis->needs_every_stack[i] = analysis->options.wall && event.role == RS_ROLE_WAIT;
        ok = rs_vector_push(&analysis->totals.events, event);
    }
    free(wholes);
    struct rs_profile_event wall = {"wall-time", RS_ROLE_WALL, count, .period_is_time = true};
    return ok && (!analysis->options.wall || rs_vector_push(&analysis->totals.events, wall));
}

static int set_up(struct rs_analysis *analysis, struct rs_symbolizer *symbolizer, struct rs_error *error)
{
    const struct rs_header *header = analysis->source->header;
    struct rs_analysis_options *options = &analysis->options;
    options->threads = rs_pipeline_thread_count(options->threads);
    analysis->filter = rs_filter_new(&options->filter, header->first_sample_time, header->last_sample_time, error);
    if (!analysis->filter)
        return -EINVAL;

    options->threads_by_name &= !options->wall && !options->timeline && !rs_filter_has_code_rule(analysis->filter);
    const struct rs_filter_options *rules = &options->filter;
    struct rs_pipeline_options pipeline = {
        .threads = options->threads,
        .stacks = options->stacks,
        .stacks_of_dropped = options->wall && rules->time,
        .filter = rs_filter_picks_samples(rules) ? analysis->filter : NULL,
        .context = analysis,
        .work = digest_batch,
        .commit = commit_batch,
    };
    analysis->pipeline = rs_pipeline_new(analysis->source, analysis->objects, &pipeline, error);
    if (!analysis->pipeline || !list_events(analysis))
        return rs_fail_memory(error);

    struct rs_totals *totals = &analysis->totals;
    totals->options = options;
    totals->machine = rs_pipeline_machine(analysis->pipeline);
    totals->account.has_switches = rs_records_switches(header);
    bool is_file = analysis->source->tally->bytes_total && !header_grows(header);
    rs_stacks_init(&totals->stacks, options, symbolizer, is_file);
    analysis->expects_kernel = is_file && options->threads > 1 && expects_kernel(analysis->source);
    analysis->gaps = (struct rs_gaps){header, totals};
    analysis->wall = (struct rs_wall){header, totals, analysis->filter, (uint32_t)header->events.count};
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
    rs_wall_free(&analysis->wall);
    rs_gaps_free(&analysis->gaps);
    rs_totals_free(&analysis->totals);
    rs_filter_free(analysis->filter);
    free(analysis->needs_every_stack);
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
    if (analysis->expects_kernel)
        preload_kernel(analysis);
    return more == 0 && header_grows(analysis->source->header) ? rs_objects_reread_header(analysis->objects, error)
                                                               : more;
}

static uint32_t choose_main_event(const struct rs_profile *profile)
{
    uint32_t idle_measure = RS_NONE;
    for (uint32_t i = 0; i < profile->header->events.count; i++) {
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

struct rs_profile *rs_analysis_take(struct rs_analysis *analysis, struct rs_error *error)
{
    struct rs_totals *totals = &analysis->totals;
    if (rs_pipeline_flush(analysis->pipeline, error) < 0)
        return NULL;
    bool forget_stacks = totals->stacks.tree.nodes.count > MOST_KEPT_NODES;
    rs_gaps_settle(&analysis->gaps);
    struct rs_profile *profile = rs_wall_settle(&analysis->wall, forget_stacks) ? calloc(1, sizeof *profile) : NULL;
    int result = profile ? rs_name_totals(totals, analysis->filter, profile, error) : rs_fail_memory(error);

    rs_totals_restart(totals);
    if (forget_stacks)
        rs_stacks_clear(&totals->stacks);
    memset(analysis->recent_contexts, 0, sizeof analysis->recent_contexts);
    if (result < 0) {
        rs_profile_free(profile);
        return NULL;
    }
    profile->header = analysis->source->header;
    profile->symbolizer = totals->stacks.locations.symbolizer;
    profile->main_event = choose_main_event(profile);
    profile->wall_event = analysis->options.wall ? analysis->wall.event : RS_NONE;
    complete_account(analysis, profile);
    fit_to_window(profile);
    return profile;
}

int rs_analysis_sweep(struct rs_analysis *analysis, struct rs_error *error)
{
    struct rs_stacks *stacks = &analysis->totals.stacks;
    if (!rs_wall_settle(&analysis->wall, true))
        return rs_fail_memory(error);
    join_kernel_reader(analysis);
    rs_stacks_clear(stacks);
    rs_pipeline_sweep(analysis->pipeline, analysis->objects);
    return 0;
}
