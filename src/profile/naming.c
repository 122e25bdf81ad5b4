/* SPDX-License-Identifier: MIT */
#include "profile/naming.h"

#include "pipeline/frame_matcher.h"
#include "pipeline/worker_pool.h"
#include "profile/code.h"
#include "profile/core_kinds.h"

enum {
    AHEAD = 16,
    FEW_NODES = 1 << 13, /* that are not worth a thread */
};

enum mark {
    IS_USED = 1,
    MAY_MERGE = 2,
};

/* The `*_of` arrays lead from an index in the totals to the one in the profile. */
struct naming {
    struct rs_totals *totals;
    const struct rs_filter *filter;
    struct rs_profile *profile;
    struct rs_code_builder code;
    struct rs_frame_list *frames_of;
    uint32_t *stack_of; /* plus one; 0 for a node that is not in use */
    uint32_t *thread_of, *context_of, *row_of;
    uint32_t *walk; /* the nodes of the totals, depth first */
    bool has_names;
    struct rs_stack_tree named;
    uint8_t *marks;          /* by node of the totals */
    RS_VECTOR(uint8_t) uses; /* by frame: how many locations begin with it, up to 2 */
};

static bool name_location(struct naming *naming, uint32_t location)
{
    struct rs_frame_list *list = &naming->frames_of[location];
    if (list->count)
        return true;
    if (!rs_code_add(&naming->code, location, list))
        return false;
    while (naming->uses.count < naming->profile->frames.count)
        if (!rs_vector_push(&naming->uses, 0))
            return false;
    uint8_t *uses = &naming->uses.items[naming->code.frame_lists.items[list->first]];
    *uses += *uses < 2;
    return true;
}

/* A row that the filter has dropped has no stack. */
static void mark_used_nodes(struct naming *naming)
{
    const struct rs_totals *totals = naming->totals;
    const struct rs_profile_stack *nodes = totals->stacks.tree.nodes.items;
    size_t count = totals->stacks.tree.nodes.count;
    for (size_t i = 0; i < totals->table.rows.count; i++)
        if (totals->table.rows.items[i].stack != RS_NONE)
            naming->marks[totals->table.rows.items[i].stack] = IS_USED;
    for (size_t i = 0; i < totals->kept_stacks.count; i++)
        naming->marks[totals->kept_stacks.items[i]] = IS_USED;
    for (size_t i = count; i--;)
        if (naming->marks[i] && nodes[i].parent != RS_NONE)
            naming->marks[nodes[i].parent] = IS_USED;
}

/* In the order of the nodes, as that of the locations depends on the workers. */
static bool name_used_locations(struct naming *naming)
{
    const struct rs_stack_tree *tree = &naming->totals->stacks.tree;
    mark_used_nodes(naming);
    for (size_t i = 0; i < tree->nodes.count; i++)
        if (naming->marks[i] && !name_location(naming, tree->nodes.items[i].frame))
            return false;
    return true;
}

static uint8_t match_location(const struct naming *naming, struct rs_frame_matcher *matcher, uint32_t location)
{
    const struct rs_profile *profile = naming->profile;
    const struct rs_code_location *code = &naming->totals->stacks.locations.all.items[location];
    uint32_t frame = naming->code.frame_lists.items[naming->frames_of[location].first];
    struct rs_profile_function *function = &profile->functions.items[profile->frames.items[frame].function];
    unsigned matches = code->marker ? rs_match_name(matcher, function->name)
                                    : rs_match_address(matcher, code->object, code->epoch, code->offset);
    function->is_parent = matches & RS_MATCH_PARENT;
    naming->profile->matches |= matches;
    return (uint8_t)matches;
}

/* Goes by the totals' nodes, as those of the profile may lack the inline frames. What it drops is never named. */
static bool drop_unmatched_rows(struct naming *naming)
{
    struct rs_totals *totals = naming->totals;
    const struct rs_profile_stack *nodes = totals->stacks.tree.nodes.items;
    struct rs_frame_matcher matcher = {naming->filter, totals->stacks.locations.symbolizer};
    uint8_t *of_location = rs_array_new(totals->stacks.locations.all.count, 1), *of_node = naming->marks;
    if (!of_location)
        return false;
    for (uint32_t i = 0; i < totals->stacks.locations.all.count; i++)
        of_location[i] = naming->frames_of[i].count ? match_location(naming, &matcher, i) : 0;
    for (size_t i = 0; i < totals->stacks.tree.nodes.count; i++)
        of_node[i] = of_location[nodes[i].frame] | (nodes[i].parent == RS_NONE ? 0 : of_node[nodes[i].parent]);
    /* Exports end each wait with such a frame. */
    const unsigned of_state[] = {[RS_STATE_BLOCKED] = rs_match_name(&matcher, "[blocked]"),
                                 [RS_STATE_RUNNABLE] = rs_match_name(&matcher, "[runnable]")};
    for (size_t i = 0; i < totals->table.rows.count; i++) {
        struct rs_profile_row *row = &totals->table.rows.items[i];
        unsigned matches = of_node[row->stack] | of_state[totals->table.contexts.items[row->context].state];
        naming->profile->matches |= matches;
        row->stack = rs_filter_keeps_stack(naming->filter, matches) ? row->stack : RS_NONE;
    }
    memset(naming->marks, 0, totals->stacks.tree.nodes.count);
    mark_used_nodes(naming);
    free(of_location);
    rs_frame_matcher_free(&matcher);
    return !matcher.failed;
}

/* Two nodes can become one only at or below a frame that two locations share. The others need no search. */
static bool name_stack(struct naming *naming, uint32_t node)
{
    struct rs_profile_stack raw = naming->totals->stacks.tree.nodes.items[node];
    struct rs_frame_list list = naming->frames_of[raw.frame];
    const uint32_t *frames = naming->code.frame_lists.items + list.first;
    uint32_t stack = raw.parent == RS_NONE ? RS_NONE : naming->stack_of[raw.parent] - 1;
    bool may_merge =
        naming->uses.items[frames[0]] > 1 || (raw.parent != RS_NONE && naming->marks[raw.parent] & MAY_MERGE);
    naming->marks[node] |= may_merge ? MAY_MERGE : 0;
    for (uint32_t level = 0; level < list.count; level++) {
        stack = may_merge ? rs_stack_tree_child(&naming->named, stack, frames[level])
                          : rs_stack_tree_append(&naming->named, stack, frames[level]);
        if (stack == RS_NONE)
            return false;
    }
    naming->stack_of[node] = stack + 1;
    return true;
}

/* Leaves `walk` NULL when out of memory. */
static void plan_walk(struct naming *naming)
{
    const struct rs_stack_tree *tree = &naming->totals->stacks.tree;
    size_t count = tree->nodes.count;
    uint32_t *places = naming->stack_of = rs_stack_tree_places(tree, NULL);
    uint32_t *walk = naming->walk = places ? rs_array_new(count + AHEAD, sizeof *walk) : NULL;
    for (uint32_t i = 0; walk && i < count; i++) {
        rs_prefetch(&walk[places[RS_MIN(i + (size_t)AHEAD, count - 1)]]);
        walk[places[i]] = i;
        places[i] = 0;
    }
}

static void prepare(void *context, unsigned worker RS_UNUSED, unsigned job)
{
    struct naming *naming = context;
    if (job)
        plan_walk(naming);
    else
        naming->has_names =
            name_used_locations(naming) &&
            (!rs_filter_reads_stacks(&naming->totals->options->filter) || drop_unmatched_rows(naming)) &&
            rs_vector_reserve(&naming->named.nodes, naming->totals->stacks.tree.nodes.count + 1);
}

/* Goes depth first, so that each stack has most of its callers in common with the one before. */
static bool name_stacks(struct naming *naming)
{
    const struct rs_stack_tree *tree = &naming->totals->stacks.tree;
    size_t count = tree->nodes.count;
    rs_run_jobs(naming->profile->workers, 2, prepare, naming);
    uint32_t *walk = naming->walk;
    bool ok = naming->has_names && walk;
    for (size_t i = 0; ok && i < count; i++) {
        rs_prefetch(&tree->nodes.items[walk[i + AHEAD]]);
        rs_prefetch(&naming->stack_of[walk[i + AHEAD]]);
        rs_prefetch(&naming->marks[walk[i + AHEAD]]);
        rs_prefetch(&naming->frames_of[tree->nodes.items[walk[i + AHEAD / 2]].frame]);
        ok = !naming->marks[walk[i]] || name_stack(naming, walk[i]);
    }
    free(walk);
    rs_index_free(&naming->named.index);
    rs_vector_move(&naming->profile->stacks, &naming->named.nodes);
    return ok;
}

/* Numbers the holders of each id from 0. */
struct generations {
    struct rs_map holders; /* by id: how many there were */
    struct rs_map numbers; /* by birth: the number, plus one */
};

struct thread_table {
    struct rs_index index;
    struct generations tids, pids;
};

static uint32_t generation_of(struct generations *generations, int32_t id, uint64_t birth)
{
    if (!birth)
        return 0;
    struct rs_map_entry *holders = rs_map_insert(&generations->holders, (uint32_t)id);
    struct rs_map_entry *number = holders ? rs_map_insert(&generations->numbers, birth) : NULL;
    if (number && !number->value)
        number->value = ++holders->value;
    return number ? (uint32_t)number->value - 1 : RS_NONE;
}

static void free_generations(struct generations *generations)
{
    rs_map_free(&generations->holders);
    rs_map_free(&generations->numbers);
}

static uint32_t intern_thread(struct rs_profile *profile, struct thread_table *table, const struct rs_thread *thread)
{
    struct rs_index *index = &table->index;
    /* As in perf, a thread's first name also covers what it did before the record that gave it. */
    if (thread->named_later)
        thread = thread->named_later;
    struct rs_profile_thread wanted = {
        .pid = thread->pid,
        .tid = thread->tid,
        .comm = rs_string_table_intern(&profile->strings, thread->comm),
        .process = rs_string_table_intern(&profile->strings, thread->process),
        .generation = generation_of(&table->tids, thread->tid, thread->birth),
        .process_generation = generation_of(&table->pids, thread->pid, thread->process_birth),
    };
    if (!wanted.comm || !wanted.process || wanted.generation == RS_NONE || wanted.process_generation == RS_NONE)
        return RS_NONE;
    uint64_t hash = rs_hash_pair((uintptr_t)wanted.comm, rs_thread_key(&wanted));
    struct rs_probe probe = rs_index_probe(index, hash);
    for (uint32_t id; (id = rs_index_next(index, &probe)) != RS_NONE;) {
        const struct rs_profile_thread *known = &profile->threads.items[id];
        if (known->pid == wanted.pid && rs_thread_key(known) == rs_thread_key(&wanted) && known->comm == wanted.comm)
            return id;
    }
    return rs_index_append(index, hash, &profile->threads, wanted);
}

static bool name_threads(struct naming *naming)
{
    struct thread_table table = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < naming->totals->threads.count; i++) {
        naming->thread_of[i] = intern_thread(naming->profile, &table, naming->totals->threads.items[i]);
        ok = naming->thread_of[i] != RS_NONE;
    }
    rs_index_free(&table.index);
    free_generations(&table.tids);
    free_generations(&table.pids);
    return ok;
}

static uint32_t name_context(struct naming *naming, struct rs_row_table *named, uint32_t index)
{
    if (!naming->context_of[index]) {
        struct rs_profile_context context = naming->totals->table.contexts.items[index];
        const struct rs_profile_event *event = &naming->profile->events.items[context.event];
        context.event = event->role == RS_ROLE_PART ? event->whole : context.event;
        context.thread = naming->thread_of[context.thread];
        context.waker = context.waker == RS_NONE ? RS_NONE : naming->thread_of[context.waker];
        naming->context_of[index] = rs_row_table_context(named, &context) + 1;
    }
    return naming->context_of[index] - 1;
}

/* Moves the rows to the profile, in the order of their named stacks. Their contexts are still those of the totals. */
static bool sort_rows(struct naming *naming)
{
    struct rs_profile *profile = naming->profile;
    struct rs_profile_row *rows = naming->totals->table.rows.items;
    size_t count = naming->totals->table.rows.count;
    uint32_t *next = rs_array_new(profile->stacks.count + 1, sizeof *next);
    bool ok = next && rs_vector_reserve(&profile->rows, count);
    for (size_t i = 0; ok && i < count; i++) {
        if (rows[i].stack == RS_NONE)
            continue;
        rows[i].stack = naming->stack_of[rows[i].stack] - 1;
        next[rows[i].stack + 1]++;
    }
    for (size_t i = 0; ok && i < profile->stacks.count; i++)
        next[i + 1] += next[i];
    uint32_t kept = ok ? next[profile->stacks.count] : 0, dropped = kept;
    for (size_t i = 0; ok && i < count; i++)
        naming->row_of[i] = rows[i].stack == RS_NONE ? dropped++ : next[rows[i].stack]++;
    for (size_t i = 0; ok && i < count; i++) {
        rs_prefetch(&profile->rows.items[naming->row_of[RS_MIN(i + AHEAD, count - 1)]]);
        profile->rows.items[naming->row_of[i]] = rows[i];
    }
    profile->rows.count = kept;
    free(next);
    rs_vector_free(&naming->totals->table.rows);
    return ok;
}

/* False if the filter drops it. */
static bool count_row(struct naming *naming, const struct rs_profile_row *row)
{
    struct rs_profile *profile = naming->profile;
    const struct rs_profile_function *function =
        rs_stack_function(profile, rs_stack_outside_inlines(profile, row->stack));
    struct rs_profile_module *module = &profile->modules.items[function->module];
    if (rs_filter_has_code_rule(naming->filter) &&
        !rs_filter_keeps_code(naming->filter, module->name, function->name) &&
        !rs_filter_keeps_code(naming->filter, module->name, rs_stack_function(profile, row->stack)->name))
        return false;
    struct rs_profile_event *event = &profile->events.items[naming->totals->table.contexts.items[row->context].event];
    event = event->role == RS_ROLE_PART ? &profile->events.items[event->whole] : event;
    event->samples += row->samples;
    event->period += row->period;
    if (event->role == RS_ROLE_MEASURE) {
        module->samples += row->samples;
        module->unnamed_samples += function->named ? 0 : row->samples;
    }
    return true;
}

/* Fetches what count_row will want for the rows after `row`, one link at a time. */
static void prefetch_code(const struct rs_profile *profile, size_t row)
{
    const struct rs_profile_row *rows = profile->rows.items;
    if (row + AHEAD >= profile->rows.count)
        return;
    rs_prefetch(&profile->frames.items[profile->stacks.items[rows[row + AHEAD].stack].frame]);
    const struct rs_profile_function *function = rs_stack_function(profile, rows[row + AHEAD / 2].stack);
    rs_prefetch(&function->module);
    rs_prefetch(&function->inlined);
}

/* Rows that have become alike lie among those of one stack, so each context needs only its latest. */
static bool merge_rows(struct naming *naming, struct rs_row_table *named, uint32_t *merged_of)
{
    struct rs_profile_row *rows = naming->profile->rows.items;
    uint32_t *latest = rs_array_new(naming->totals->table.contexts.count, sizeof *latest), kept = 0;
    bool ok = latest != NULL;
    for (size_t i = 0; ok && i < naming->profile->rows.count; i++) {
        prefetch_code(naming->profile, i);
        struct rs_profile_row row = rows[i];
        merged_of[i] = RS_NONE;
        if (!count_row(naming, &row) || !(ok = (row.context = name_context(naming, named, row.context)) != RS_NONE))
            continue;
        uint32_t *same = &latest[row.context];
        if (*same < kept && rows[*same].stack == row.stack && rows[*same].context == row.context) {
            rows[*same].samples += row.samples;
            rows[*same].period += row.period;
        } else {
            rows[ *same = kept++] = row;
        }
        merged_of[i] = *same;
    }
    naming->profile->rows.count = kept;
    free(latest);
    return ok;
}

static bool join_event(struct rs_totals *totals, struct rs_profile_event *whole, struct rs_profile_event *part)
{
    rs_event_add(whole, part);
    *part = (struct rs_profile_event){part->name, RS_ROLE_PART, part->whole};
    struct rs_buffer name = {0};
    rs_put_whole_name(&name, whole->name);
    whole->name = rs_string_table_intern(&totals->event_names, rs_buffer_string(&name));
    bool ok = whole->name && !name.failed;
    rs_buffer_free(&name);
    return ok;
}

static bool name_events(struct naming *naming)
{
    struct rs_totals *totals = naming->totals;
    if (!rs_vector_reserve(&naming->profile->events, totals->events.count))
        return false;
    struct rs_profile_event *events = naming->profile->events.items;
    bool ok = true;
    for (size_t i = 0; ok && i < totals->events.count; i++) {
        events[naming->profile->events.count++] = totals->events.items[i];
        if (events[i].whole != i && !totals->options->cores_apart)
            ok = join_event(totals, &events[events[i].whole], &events[i]);
    }
    return ok;
}

static bool name_rows(struct naming *naming)
{
    const struct rs_totals *totals = naming->totals;
    size_t count = totals->table.rows.count;
    struct rs_row_table named = {0};
    uint32_t *merged_of = NULL;
    bool ok = name_events(naming) && sort_rows(naming) && (merged_of = rs_array_new(count, sizeof *merged_of));
    size_t sorted = naming->profile->rows.count;
    for (uint32_t i = 0; ok && !rs_filter_picks_rows(&totals->options->filter) && i < totals->table.contexts.count; i++)
        ok = name_context(naming, &named, i) != RS_NONE;
    ok = ok && merge_rows(naming, &named, merged_of);
    for (size_t i = 0; ok && (totals->moments.count || totals->renumbers_rows) && i < count; i++)
        naming->row_of[i] = naming->row_of[i] < sorted ? merged_of[naming->row_of[i]] : RS_NONE;
    rs_vector_move(&naming->profile->contexts, &named.contexts);
    rs_row_table_free(&named);
    free(merged_of);
    return ok;
}

static int compare_moments(const void *left, const void *right)
{
    const struct rs_profile_moment *a = left, *b = right;
    return a->time != b->time ? RS_COMPARE(a->time, b->time) : RS_COMPARE(a->row, b->row);
}

static int compare_spans(const void *left, const void *right)
{
    const struct rs_profile_span *a = left, *b = right;
    return a->start != b->start ? RS_COMPARE(a->start, b->start) : RS_COMPARE(a->thread, b->thread);
}

static void move_timeline(struct naming *naming)
{
    struct rs_profile *profile = naming->profile;
    rs_vector_move(&profile->moments, &naming->totals->moments);
    rs_vector_move(&profile->spans, &naming->totals->spans);
    rs_vector_move(&profile->losses, &naming->totals->losses);

    size_t kept = 0;
    bool ordered = true;
    for (size_t i = 0; i < profile->moments.count; i++) {
        struct rs_profile_moment moment = profile->moments.items[i];
        moment.row = naming->row_of[moment.row];
        if (moment.row == RS_NONE)
            continue;
        ordered &= !kept || profile->moments.items[kept - 1].time <= moment.time;
        profile->moments.items[kept++] = moment;
    }
    profile->moments.count = kept;
    if (!ordered)
        rs_vector_sort(&profile->moments, compare_moments);

    for (size_t i = 0; i < profile->spans.count; i++)
        profile->spans.items[i].thread = naming->thread_of[profile->spans.items[i].thread];
    rs_vector_sort(&profile->spans, compare_spans);
}

bool rs_name_totals(struct rs_totals *totals, struct rs_profile *profile,
                    bool (*done)(void *context, struct rs_profile *profile, const struct rs_renumbering *numbers),
                    void *context)
{
    rs_row_table_seal(&totals->table);
    profile->workers = totals->stacks.tree.nodes.count > FEW_NODES ? totals->options->threads : 0;
    struct naming naming = {
        .totals = totals,
        .filter = totals->filter,
        .profile = profile,
        .code = {profile, totals->options, &totals->stacks.locations},
        .frames_of = rs_array_new(totals->stacks.locations.all.count, sizeof *naming.frames_of),
        .thread_of = rs_array_new(totals->threads.count, sizeof *naming.thread_of),
        .context_of = rs_array_new(totals->table.contexts.count, sizeof *naming.context_of),
        .marks = rs_array_new(totals->stacks.tree.nodes.count, sizeof *naming.marks),
        .row_of = rs_array_new(totals->table.rows.count, sizeof *naming.row_of),
    };
    bool ok = naming.frames_of && naming.thread_of && naming.context_of && naming.row_of && naming.marks &&
              name_stacks(&naming);
    if (ok && totals->stacks.is_sealed)
        rs_stack_tree_free(&totals->stacks.tree);
    ok = ok && name_threads(&naming) && name_rows(&naming);
    if (ok)
        move_timeline(&naming);
    profile->account = totals->account;
    ok = ok && done(context, profile, &(struct rs_renumbering){naming.stack_of, naming.thread_of, naming.row_of});

    rs_code_builder_free(&naming.code);
    free(naming.frames_of);
    free(naming.stack_of);
    free(naming.thread_of);
    free(naming.context_of);
    free(naming.row_of);
    free(naming.marks);
    rs_vector_free(&naming.uses);
    return ok;
}
