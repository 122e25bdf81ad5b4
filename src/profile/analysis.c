/* SPDX-License-Identifier: MIT */
#include "profile/analysis.h"

#include "object/object.h"
#include "profile/core_kinds.h"
#include "profile/gaps.h"
#include "profile/naming.h"
#include "profile/preloader.h"
#include "profile/roles.h"
#include "profile/sifter.h"
#include "profile/wall.h"
#include "stream/source.h"
#include "unwind/chain.h"

enum {
    PREFETCH_DISTANCE = 16,
    LOOK_AHEAD = 64,
    /* A live view starts its stacks afresh past this many nodes. */
    MOST_KEPT_NODES = 1 << 20,
};

_Static_assert((int)RS_STACK_END_COUNT <= (int)RS_STACK_END_SLOTS, "the account needs a slot for each ending");

/* All that the serial stage needs of a sample that it has seen before: fetching the item from a worker's core is slow.
 */
struct digest {
    struct rs_fingerprint fingerprint;
    uint64_t time, period;
    uint32_t row; /* set by the serial stage */
    uint16_t event;
    uint8_t end; /* an enum rs_stack_end */
    bool is_sample : 1, kept : 1, has_chain : 1;
};

_Static_assert(RS_MAX_EVENTS <= UINT16_MAX, "a digest holds any event");

struct rs_analysis {
    struct rs_source *source;
    struct rs_objects *objects;
    struct rs_analysis_options options;
    struct rs_filter *filter;
    struct rs_pipeline *pipeline;
    struct rs_sifter sifter; /* its era counts the takes, so that rows which were handed over are not found again */
    /* Workers read what is above, so what the serial stage writes stays off those cache lines. */
    char gap[128];
    struct rs_totals totals;
    struct rs_gaps gaps;
    struct rs_wall wall;
    struct rs_repeats repeats;
    uint64_t damaged_before;
    bool expects_kernel; /* and has yet to see where it is */
};

static struct rs_fingerprint fingerprint_of(const struct rs_analysis *analysis, const struct rs_pipeline_item *item)
{
    struct rs_fingerprint print = rs_fingerprint_of_task(&item->task, analysis->sifter.era);
    print = rs_fingerprint_add_circumstances(print, &analysis->options, item->cpu, item->cgroup, item->time);
    return rs_fingerprint_add_place(print, (uint16_t)item->event, item->record->misc, item->ip, item->chain,
                                    item->chain_length);
}

static int digest_batch(void *context, unsigned worker RS_UNUSED, struct rs_pipeline_batch *batch,
                        struct rs_error *error)
{
    struct digest *digests =
        (void *)rs_buffer_room(&batch->output, (batch->count + PREFETCH_DISTANCE) * sizeof *digests);
    if (!digests)
        return rs_fail_memory(error);
    memset(digests, 0, (batch->count + PREFETCH_DISTANCE) * sizeof *digests);
    for (size_t i = 0; i < batch->count; i++) {
        const struct rs_pipeline_item *item = &batch->items[i];
        size_t length = item->chain_length;
        if (item->record->type != PERF_RECORD_SAMPLE)
            continue;
        digests[i] = (struct digest){
            .fingerprint = fingerprint_of(context, item),
            .time = item->time,
            .period = item->period,
            .event = (uint16_t)item->event,
            .end = rs_chain_take_end(item->chain, &length),
            .is_sample = true,
            .kept = item->kept,
            .has_chain = item->chain_length != 0,
        };
    }
    return 0;
}

static uint32_t find_row(struct rs_analysis *analysis, const struct rs_pipeline_item *item, struct rs_fingerprint print)
{
    /* A sample just ahead of this one may have added it since the first look. */
    uint32_t row = rs_repeats_find(&analysis->repeats, print);
    if (row != RS_NONE)
        return row;

    struct rs_circumstances circumstances = {
        .event = item->event,
        .cpu = item->cpu,
        .thread = item->task.thread,
        .cgroup = item->cgroup,
        .time = item->time,
    };
    bool timeless = false;
    row = rs_totals_row(&analysis->totals, &circumstances,
                        rs_stacks_of_sample(&analysis->totals.stacks, item, &timeless));
    rs_gaps_sampled(&analysis->gaps, item->task.thread);
    if (timeless && row != RS_NONE)
        rs_repeats_add(&analysis->repeats, print, row);
    return row;
}

static bool add_sample(struct rs_analysis *analysis, const struct rs_pipeline_item *item, const struct digest *digest)
{
    struct rs_totals *totals = &analysis->totals;
    struct rs_profile_event *event = &totals->events.items[digest->event];
    event->all_samples++;
    event->all_period += digest->period;
    event->all_period_squares += (double)digest->period * (double)digest->period;
    rs_totals_see_time(totals, digest->time);

    uint32_t stack = RS_NONE;
    if (digest->kept) {
        uint32_t row = digest->row != RS_NONE ? digest->row : find_row(analysis, item, digest->fingerprint);
        if (row == RS_NONE ||
            !rs_totals_add(totals,
                           (struct rs_profile_moment){digest->time, digest->period, row,
                                                      analysis->options.timeline ? item->cpu : RS_NONE},
                           1))
            return false;
        stack = totals->table.rows.items[row].stack;
    } else {
        rs_gaps_sampled(&analysis->gaps, item->task.thread);
        /* A wait may reach into the times that the filter keeps. */
        bool timeless;
        if (analysis->options.wall && event->role == RS_ROLE_WAIT &&
            (stack = rs_stacks_of_sample(&totals->stacks, item, &timeless)) == RS_NONE)
            return false;
    }
    if (digest->kept && digest->has_chain)
        rs_totals_see_stack(totals, event, digest->end);
    return !analysis->options.wall || rs_wall_sample(&analysis->wall, item, stack);
}

static bool add_record(struct rs_analysis *analysis, const struct rs_pipeline_item *item)
{
    if (item->record->type == PERF_RECORD_SWITCH || item->record->type == PERF_RECORD_SWITCH_CPU_WIDE)
        rs_totals_see_time(&analysis->totals, item->time);
    return rs_gaps_record(&analysis->gaps, item) && (!analysis->options.wall || rs_wall_record(&analysis->wall, item));
}

/* The cache and the rows are too large to stay near the CPU, so both are fetched well before they are needed. */
static void look_up_rows(const struct rs_analysis *analysis, struct digest *digests, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        rs_repeats_prefetch(&analysis->repeats, digests[i + PREFETCH_DISTANCE].fingerprint);
        digests[i].row = rs_repeats_find(&analysis->repeats, digests[i].fingerprint);
        if (digests[i].row != RS_NONE)
            __builtin_prefetch(&analysis->totals.table.rows.items[digests[i].row], 1);
    }
}

static int commit_batch(void *context, const struct rs_pipeline_batch *batch, struct rs_error *error)
{
    struct rs_analysis *analysis = context;
    struct digest *digests = (void *)batch->output.data;
    for (size_t i = 0; i < batch->count; i++) {
        if (i % LOOK_AHEAD == 0)
            look_up_rows(analysis, digests + i, RS_MIN(LOOK_AHEAD, batch->count - i));
        const struct rs_pipeline_item *item = &batch->items[i];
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
    bool ok = wholes != NULL;
    for (uint32_t i = 0; ok && i < count; i++) {
        struct rs_profile_event event = rs_describe_event(header, i);
        event.whole = wholes[i];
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
    if (!analysis->pipeline || !rs_repeats_init(&analysis->repeats) || !list_events(analysis))
        return rs_fail_memory(error);

    struct rs_totals *totals = &analysis->totals;
    totals->options = options;
    totals->machine = rs_pipeline_machine(analysis->pipeline);
    totals->account.has_switches = rs_records_switches(header);
    totals->stacks = (struct rs_stacks){.symbolizer = symbolizer, .max_stack = options->max_stack};
    if (options->threads > 1 && !header_grows(header))
        totals->stacks.preloader = rs_preloader_new(symbolizer, rs_naming_flags(options));
    analysis->expects_kernel = expects_kernel(analysis->source);
    analysis->gaps = (struct rs_gaps){header, totals};
    analysis->wall = (struct rs_wall){header, totals, analysis->filter, (uint32_t)header->events.count};
    if (rs_sifter_init(&analysis->sifter, header, &analysis->repeats, totals))
        analysis->source->sieve = &analysis->sifter.sieve;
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

void rs_analysis_free(struct rs_analysis *analysis)
{
    if (!analysis)
        return;
    analysis->source->sieve = NULL;
    rs_pipeline_free(analysis->pipeline);
    rs_preloader_free(analysis->totals.stacks.preloader);
    rs_wall_free(&analysis->wall);
    rs_gaps_free(&analysis->gaps);
    rs_totals_free(&analysis->totals);
    rs_filter_free(analysis->filter);
    rs_repeats_free(&analysis->repeats);
    free(analysis);
}

/* The kernel takes so long to list its symbols that this does not wait for the first sample that needs them. */
static void preload_kernel(struct rs_analysis *analysis)
{
    const struct rs_space *space = rs_machine_kernel(analysis->totals.machine);
    for (const struct rs_mapping *at = rs_space_next(space, 0); at; at = rs_space_next(space, at->end)) {
        if (at->object->kind == RS_OBJECT_KERNEL) {
            rs_preloader_add(analysis->totals.stacks.preloader, at->object);
            break;
        }
    }
    analysis->expects_kernel = !space;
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
    analysis->sifter.era++;
    if (result < 0) {
        rs_profile_free(profile);
        return NULL;
    }
    profile->header = analysis->source->header;
    profile->symbolizer = totals->stacks.symbolizer;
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
    bool preloads = stacks->preloader != NULL;
    rs_preloader_free(stacks->preloader);
    rs_stacks_clear(stacks);
    rs_pipeline_sweep(analysis->pipeline, analysis->objects);
    stacks->preloader = preloads ? rs_preloader_new(stacks->symbolizer, rs_naming_flags(&analysis->options)) : NULL;
    return 0;
}
