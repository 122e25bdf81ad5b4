/* SPDX-License-Identifier: MIT */
/* From all that an imported file holds to the profile that an analysis asks for: its filters, depth and detail. */
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>

#include "base/text.h"
#include "pipeline/frame_matcher.h"
#include "profile/dropped.h"
#include "profile/import/stacks.h"

enum {
    IS_NAMED = 0x80 /* beside a node's matches */
};

/* The `*_of` arrays lead from an index in the import to the one in the profile, plus one. */
struct selection {
    struct rs_import *import;
    const struct rs_analysis_options *options;
    struct rs_profile *profile;
    struct rs_origin *origin;
    struct rs_filter *filter;
    uint32_t *frame_of, *stack_of, *context_of;
    uint8_t *matches; /* by node: the enum rs_frame_match of it and its callers */
    bool *is_parent;  /* by frame */
    struct rs_index function_index;
    struct rs_stack_tree stacks;
    struct rs_row_table table;
    RS_VECTOR(uint32_t) path;
};

/* Only a key to the profile's results. */
static const struct rs_analyser importer;

const struct rs_origin *rs_origin_of(const struct rs_profile *profile)
{
    return rs_profile_result_of(profile, &importer);
}

static bool has_event(const struct rs_import *import, const char *name)
{
    for (size_t i = 0; i < import->events.count; i++)
        if (strcmp(import->events.items[i].name, name) == 0)
            return true;
    return false;
}

static int check_wishes(const struct rs_import *import, const struct rs_analysis_options *options,
                        struct rs_error *error)
{
    const struct rs_filter_options *filter = &options->filter;
    const char *lack = NULL;
    if (options->wall)
        lack =
            has_event(import, "wall") ? "thread states; --event wall shows its wall time" : "thread states for --wall";
    else if (filter->time || options->time_quantum || (options->timeline && options->by_cgroup))
        lack = "times";
    else if (filter->cpus || options->by_cpu)
        lack = "CPUs";
    else if (options->by_cgroup)
        lack = "times or cgroups";
    else if ((filter->pids || filter->tids) && !import->origin.has_thread_ids)
        lack = "ids of threads or processes; --comms chooses by name";
    else if (filter->dsos && import->modules.count == 1)
        lack = "names of programs or libraries; --focus chooses by function";
    else if (options->detail == RS_DETAIL_ADDRESSES)
        lack = "offsets within functions";
    for (size_t i = 0; !lack && *options->labels[i]; i++)
        if (import->origin.is_folded || !rs_starts_with(options->labels[i], RS_IMPORTED_LABEL))
            lack = options->labels[i];
    return !lack ? 0
                 : rs_fail(error, EINVAL, "%s holds %s, with no %s", import->name,
                           import->origin.is_folded ? "folded stacks" : "a pprof profile", lack);
}

static const struct rs_profile_function *function_at(const struct rs_import *import, uint32_t frame)
{
    return &import->functions.items[import->frames.items[frame].function];
}

static struct rs_imported_location location_at(const struct rs_import *import, uint32_t node)
{
    return import->locations.items[import->tree.nodes.items[node].frame];
}

/* NULL when out of memory. */
static const char *name_at(struct selection *selection, uint32_t frame, bool groups_unnamed)
{
    const struct rs_import *import = selection->import;
    const struct rs_profile_function *function = function_at(import, frame);
    if (function->named)
        return function->name;
    const char *module = import->modules.items[function->module].name;
    char name[NAME_MAX + 3];
    if (groups_unnamed)
        snprintf(name, sizeof name, module[0] == '[' ? "%s" : "[%s]", module);
    else
        snprintf(name, sizeof name, "%#018" PRIx64, import->frames.items[frame].offset);
    return rs_string_table_intern(&selection->profile->strings, name);
}

static bool match_stacks(struct selection *selection)
{
    const struct rs_import *import = selection->import;
    struct rs_frame_matcher matcher = {selection->filter};
    uint8_t *of_location = rs_array_new(import->locations.count, 1);
    for (size_t i = 0; of_location && i < import->locations.count; i++) {
        struct rs_imported_location location = import->locations.items[i];
        for (uint32_t frame = location.first; frame < location.first + location.count; frame++) {
            const char *name = name_at(selection, frame, true);
            unsigned matches = name ? rs_match_name(&matcher, name) : 0;
            matcher.failed |= !name;
            matches &= frame == location.first ? ~0U : ~(unsigned)RS_MATCH_PARENT;
            selection->is_parent[frame] = matches & RS_MATCH_PARENT;
            of_location[i] |= (uint8_t)matches;
        }
    }
    for (size_t i = 0; of_location && i < import->tree.nodes.count; i++) {
        struct rs_profile_stack node = import->tree.nodes.items[i];
        if (node.parent != RS_NONE)
            selection->matches[i] = selection->matches[node.parent] | of_location[node.frame];
        else if (!import->skips_roots)
            selection->matches[i] = of_location[node.frame];
        selection->profile->matches |= selection->matches[i];
    }
    bool ok = of_location && !matcher.failed;
    free(of_location);
    rs_frame_matcher_free(&matcher);
    return ok;
}

static uint32_t intern_function(struct selection *selection, struct rs_profile_function function)
{
    struct rs_profile *profile = selection->profile;
    uint64_t hash = rs_hash_pair((uintptr_t)function.name, (uint64_t)function.module << 1 | function.inlined);
    struct rs_probe probe = rs_index_probe(&selection->function_index, hash);
    for (uint32_t id; (id = rs_index_next(&selection->function_index, &probe)) != RS_NONE;) {
        const struct rs_profile_function *known = &profile->functions.items[id];
        if (known->name == function.name && known->module == function.module && known->inlined == function.inlined)
            return id;
    }
    return rs_index_append(&selection->function_index, hash, &profile->functions, function);
}

static uint32_t select_frame(struct selection *selection, uint32_t index)
{
    if (selection->frame_of[index])
        return selection->frame_of[index] - 1;
    struct rs_profile *profile = selection->profile;
    enum rs_detail detail = selection->options->detail;
    struct rs_profile_frame frame = selection->import->frames.items[index];
    struct rs_profile_function function = *function_at(selection->import, index);
    function.name = name_at(selection, index, selection->options->group_unnamed);
    function.raw_name = function.named ? function.raw_name : function.name;
    function.is_parent = selection->is_parent[index];
    profile->modules.items[function.module].unnamed_addresses += !function.named;
    if (!function.name || (frame.function = intern_function(selection, function)) == RS_NONE)
        return RS_NONE;
    frame.offset = detail == RS_DETAIL_SOURCE ? 0 : frame.offset;
    uint32_t id = detail == RS_DETAIL_FUNCTIONS ? frame.function : (uint32_t)profile->frames.count;
    if (id == profile->frames.count &&
        !rs_vector_push(&profile->frames, detail == RS_DETAIL_FUNCTIONS ? (struct rs_profile_frame){id} : frame))
        return RS_NONE;
    selection->frame_of[index] = id + 1;
    return id;
}

/* A stack that is cut to its innermost addresses shares nothing with its callers', so only whole ones are remembered.
 */
static uint32_t select_stack(struct selection *selection, uint32_t leaf)
{
    const struct rs_import *import = selection->import;
    const struct rs_profile_stack *nodes = import->tree.nodes.items;
    size_t most = selection->options->stacks ? selection->options->max_stack : 1;
    uint32_t node = leaf;
    for (; node != RS_NONE && (most ? selection->path.count < most : !selection->stack_of[node]);
         node = nodes[node].parent)
        if ((node == leaf || nodes[node].parent != RS_NONE || !import->skips_roots) &&
            !rs_vector_push(&selection->path, node))
            return RS_NONE;
    uint32_t stack = most || node == RS_NONE ? RS_NONE : selection->stack_of[node] - 1;
    while (selection->path.count) {
        node = selection->path.items[--selection->path.count];
        struct rs_imported_location location = location_at(import, node);
        for (uint32_t i = 0; i < (selection->options->inline_frames ? location.count : 1); i++) {
            uint32_t frame = select_frame(selection, location.first + i);
            if (frame == RS_NONE || selection->stacks.nodes.count > RS_MOST_IMPORTED_NODES ||
                (stack = rs_stack_tree_child(&selection->stacks, stack, frame)) == RS_NONE)
                return RS_NONE;
        }
        if (nodes[node].parent != RS_NONE || !import->skips_roots)
            selection->stack_of[node] = stack + 1;
    }
    return stack;
}

static uint32_t select_context(struct selection *selection, uint32_t index)
{
    if (!selection->context_of[index]) {
        struct rs_import *import = selection->import;
        struct rs_profile_context context = import->table.contexts.items[index];
        uint32_t all = context.labels;
        context.labels = 0;
        for (size_t i = 0; *selection->options->labels[i]; i++) {
            const struct rs_label *label = rs_labels_find(&import->labels, all, selection->options->labels[i]);
            context.labels = label ? rs_labels_add(&import->labels, context.labels, *label) : context.labels;
        }
        if (context.labels != RS_NONE)
            selection->context_of[index] = rs_row_table_context(&selection->table, &context) + 1;
    }
    return selection->context_of[index] - 1;
}

/* A filter that keeps nothing is answered with the nearest names, so those of what it drops are kept too. */
static bool name_dropped_stack(struct selection *selection, uint32_t node)
{
    const struct rs_import *import = selection->import;
    for (; node != RS_NONE && !(selection->matches[node] & IS_NAMED); node = import->tree.nodes.items[node].parent) {
        struct rs_imported_location location = location_at(import, node);
        selection->matches[node] |= IS_NAMED;
        if (import->skips_roots && import->tree.nodes.items[node].parent == RS_NONE)
            break;
        for (uint32_t i = 0; i < location.count; i++)
            if (select_frame(selection, location.first + i) == RS_NONE)
                return false;
    }
    return true;
}

static bool list_threads(struct selection *selection)
{
    const struct rs_import *import = selection->import;
    struct rs_dropped_threads *threads = calloc(1, sizeof *threads);
    if (!threads)
        return false;
    threads->count = RS_MIN(import->threads.count, RS_MOST_DROPPED_THREADS);
    for (size_t i = 0; i < threads->count; i++) {
        const struct rs_profile_thread *thread = &import->threads.items[i];
        threads->items[i] = (struct rs_dropped_thread){thread->pid, thread->tid};
        snprintf(threads->items[i].comm, sizeof threads->items[i].comm, "%.31s", thread->comm);
    }
    for (size_t i = 0; i < import->table.rows.count; i++) {
        const struct rs_profile_row *row = &import->table.rows.items[i];
        const struct rs_profile_context *context = &import->table.contexts.items[row->context];
        if (context->thread < threads->count && context->event == import->main_event)
            threads->items[context->thread].samples += row->samples;
    }
    return rs_dropped_threads_attach(selection->profile, threads);
}

static bool select_row(struct selection *selection, const struct rs_profile_row *row)
{
    const struct rs_import *import = selection->import;
    const struct rs_filter *filter = selection->filter;
    struct rs_profile *profile = selection->profile;
    const struct rs_profile_context *context = &import->table.contexts.items[row->context];
    const struct rs_profile_thread *thread = &import->threads.items[context->thread];
    struct rs_profile_event *event = &profile->events.items[context->event];
    struct rs_imported_location location = location_at(import, row->stack);
    const struct rs_profile_function *holder = function_at(import, location.first);
    struct rs_profile_module *module = &profile->modules.items[holder->module];
    const char *outer = name_at(selection, location.first, selection->options->group_unnamed);
    const char *inner = location.count > 1 ? function_at(import, location.first + location.count - 1)->name : outer;
    if (!outer)
        return false;
    event->has_stacks |= import->tree.nodes.items[row->stack].parent != RS_NONE;
    event->all_period_squares += (double)row->period * (double)row->period / (double)row->samples;
    if (!rs_filter_keeps_task(filter, thread->comm, thread->pid, thread->tid, RS_NONE))
        return true;
    if (!rs_filter_keeps_stack(filter, selection->matches[row->stack]) ||
        !(rs_filter_keeps_code(filter, module->name, outer) || rs_filter_keeps_code(filter, module->name, inner)))
        return name_dropped_stack(selection, row->stack);
    uint32_t kept = rs_row_table_row(&selection->table, select_context(selection, row->context),
                                     select_stack(selection, row->stack));
    if (kept == RS_NONE)
        return false;
    selection->table.rows.items[kept].samples += row->samples;
    selection->table.rows.items[kept].period += row->period;
    event->samples += row->samples;
    event->period += row->period;
    if (context->event == profile->main_event) {
        module->samples += row->samples;
        module->unnamed_samples += holder->named ? 0 : row->samples;
    }
    return true;
}

static bool check_roots(const struct rs_profile *profile, struct rs_origin *origin)
{
    const char **roots = (const char **)rs_array_new(profile->stacks.count, sizeof *roots);
    if (!roots)
        return false;
    bool holds = true;
    for (uint32_t i = 0; i < profile->stacks.count; i++) {
        uint32_t parent = profile->stacks.items[i].parent;
        roots[i] = parent == RS_NONE ? rs_stack_function(profile, i)->name : roots[parent];
    }
    for (size_t i = 0; holds && i < profile->rows.count; i++) {
        const struct rs_profile_row *row = &profile->rows.items[i];
        holds = roots[row->stack] == profile->threads.items[profile->contexts.items[row->context].thread].comm;
    }
    free((void *)roots);
    origin->roots_name_threads = holds;
    return true;
}

#define COPY_ALL(to, from)                                                                                             \
    (rs_vector_reserve(to, (from)->count + 1) &&                                                                       \
     (!((to)->count = (from)->count) || memcpy((to)->items, (from)->items, (from)->count * sizeof *(to)->items)))

static bool fill(struct selection *selection)
{
    struct rs_import *import = selection->import;
    struct rs_profile *profile = selection->profile;
    bool ok = COPY_ALL(&profile->events, &import->events) && COPY_ALL(&profile->threads, &import->threads) &&
              COPY_ALL(&profile->modules, &import->modules) &&
              (!rs_filter_reads_stacks(&import->filter) || match_stacks(selection)) &&
              (!rs_filter_picks_samples(&import->filter) || list_threads(selection));
    for (size_t i = 0; ok && i < import->table.rows.count; i++)
        ok = select_row(selection, &import->table.rows.items[i]);
    rs_vector_move(&profile->stacks, &selection->stacks.nodes);
    rs_vector_move(&profile->contexts, &selection->table.contexts);
    rs_vector_move(&profile->rows, &selection->table.rows);
    for (uint32_t i = 0; ok && selection->options->timeline && i < profile->rows.count; i++)
        ok =
            rs_vector_push(&profile->moments, (struct rs_profile_moment){0, profile->rows.items[i].period, i, RS_NONE});
    profile->account.samples = import->events.items[import->main_event].all_samples;
    return ok && (import->skips_roots || check_roots(profile, selection->origin));
}

static struct rs_profile *new_profile(struct rs_import *import, struct rs_origin **origin)
{
    struct rs_profile *profile = calloc(1, sizeof *profile);
    if (!profile || !(*origin = malloc(sizeof **origin)) ||
        !rs_profile_attach(profile, (struct rs_profile_result){&importer, *origin, free})) {
        rs_profile_free(profile);
        return NULL;
    }
    **origin = import->origin;
    profile->header = &import->header;
    profile->labels = &import->labels;
    profile->filter = &import->filter;
    profile->main_event = import->main_event;
    profile->wall_event = RS_NONE;
    return profile;
}

struct rs_profile *rs_import_select(struct rs_import *import, const struct rs_analysis_options *options,
                                    struct rs_error *error)
{
    struct selection selection = {import, options};
    import->filter = options->filter;
    if (check_wishes(import, options, error) < 0 || !(selection.filter = rs_filter_new(&options->filter, 0, 0, error)))
        return NULL;
    bool ok = (selection.profile = new_profile(import, &selection.origin)) &&
              (selection.frame_of = rs_array_new(import->frames.count, sizeof *selection.frame_of)) &&
              (selection.is_parent = rs_array_new(import->frames.count, sizeof *selection.is_parent)) &&
              (selection.stack_of = rs_array_new(import->tree.nodes.count, sizeof *selection.stack_of)) &&
              (selection.matches = rs_array_new(import->tree.nodes.count, sizeof *selection.matches)) &&
              (selection.context_of = rs_array_new(import->table.contexts.count, sizeof *selection.context_of)) &&
              fill(&selection);
    if (!ok && selection.profile && selection.profile->stacks.count > RS_MOST_IMPORTED_NODES)
        rs_error_set(error, E2BIG, "%s has more than %d distinct calls; try --no-inline", import->name,
                     RS_MOST_IMPORTED_NODES);
    else if (!ok)
        (void)rs_fail_memory(error);
    rs_filter_free(selection.filter);
    free(selection.frame_of);
    free(selection.is_parent);
    free(selection.stack_of);
    free(selection.matches);
    free(selection.context_of);
    rs_index_free(&selection.function_index);
    rs_stack_tree_free(&selection.stacks);
    rs_row_table_free(&selection.table);
    rs_vector_free(&selection.path);
    if (ok)
        return selection.profile;
    rs_profile_free(selection.profile);
    return NULL;
}
