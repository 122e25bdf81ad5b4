/* SPDX-License-Identifier: MIT */
#include "profile/naming.h"

#include "profile/code.h"
#include "profile/core_kinds.h"

enum {
    AHEAD = 16
};

/* The `*_of` arrays lead from an index in the totals to the one in the profile. */
struct naming {
    struct rs_totals *totals;
    const struct rs_filter *filter;
    struct rs_profile *profile;
    struct rs_code_builder code;
    struct rs_frame_list *frames_of;
    uint32_t *stack_of; /* plus one; 0 until it is named */
    uint32_t *thread_of, *context_of, *row_of;
    uint32_t *rows_in_order;
    struct rs_stack_tree named;
    bool *may_merge; /* by raw node */
    RS_VECTOR(uint32_t) unnamed;
    RS_VECTOR(uint8_t) uses; /* by frame: how many locations begin with it, up to 2 */
};

/* Never NULL for a count of 0. */
static void *new_array(size_t count, size_t item_size)
{
    return calloc(count + 1, item_size);
}

static bool name_location(struct naming *naming, uint32_t location)
{
    struct rs_frame_list *list = &naming->frames_of[location];
    if (list->count)
        return true;
    if (!rs_code_add(&naming->code, &naming->totals->stacks.locations.all.items[location], list))
        return false;
    while (naming->uses.count < naming->profile->frames.count)
        if (!rs_vector_push(&naming->uses, 0))
            return false;
    uint8_t *uses = &naming->uses.items[naming->code.frame_lists.items[list->first]];
    *uses += *uses < 2;
    return true;
}

/*
 * Orders the rows by a depth-first walk, in which each has most of its callers in common with the one before. On the
 * way it names the locations that are in use, in the order of the nodes, as their own order depends on the workers.
 */
static bool order_rows(struct naming *naming)
{
    const struct rs_profile_stack *nodes = naming->totals->stacks.tree.nodes.items;
    const struct rs_profile_row *rows = naming->totals->table.rows.items;
    size_t node_count = naming->totals->stacks.tree.nodes.count, row_count = naming->totals->table.rows.count;
    /* By node plus one: first the number of rows at or below it, and then the place of the next of them. */
    uint32_t *places = naming->stack_of;
    for (size_t i = 0; i < row_count; i++)
        places[rows[i].stack + 1]++;
    for (size_t i = node_count; i--;)
        places[nodes[i].parent + 1] += places[i + 1];
    places[0] = 0;
    for (size_t i = 0; i < node_count; i++) {
        uint32_t below = places[i + 1];
        if (below && !name_location(naming, nodes[i].frame))
            return false;
        places[i + 1] = places[nodes[i].parent + 1];
        places[nodes[i].parent + 1] += below;
    }
    for (size_t i = 0; i < row_count; i++)
        naming->row_of[i] = places[rows[i].stack + 1]++;
    for (uint32_t i = 0; i < row_count; i++)
        naming->rows_in_order[naming->row_of[i]] = i;
    memset(places, 0, (node_count + 1) * sizeof *places);
    return true;
}

static bool name_kept_locations(struct naming *naming)
{
    const struct rs_totals *totals = naming->totals;
    const struct rs_profile_stack *nodes = totals->stacks.tree.nodes.items;
    bool *is_seen = new_array(totals->kept_stacks.count ? totals->stacks.tree.nodes.count : 0, sizeof *is_seen);
    bool ok = is_seen != NULL;
    for (size_t i = 0; ok && i < totals->kept_stacks.count; i++)
        for (uint32_t at = totals->kept_stacks.items[i]; ok && at != RS_NONE && !is_seen[at]; at = nodes[at].parent)
            ok = is_seen[at] = name_location(naming, nodes[at].frame);
    free(is_seen);
    return ok;
}

/* Two nodes can become one only at or below a frame that two locations share. The others need no search. */
static uint32_t name_stack(struct naming *naming, uint32_t node)
{
    const struct rs_profile_stack *nodes = naming->totals->stacks.tree.nodes.items;
    for (; node != RS_NONE && !naming->stack_of[node]; node = nodes[node].parent)
        if (!rs_vector_push(&naming->unnamed, node))
            return RS_NONE;
    uint32_t stack = node == RS_NONE ? RS_NONE : naming->stack_of[node] - 1;
    bool may_merge = node != RS_NONE && naming->may_merge[node];
    while (naming->unnamed.count) {
        node = naming->unnamed.items[--naming->unnamed.count];
        struct rs_frame_list list = naming->frames_of[nodes[node].frame];
        const uint32_t *frames = naming->code.frame_lists.items + list.first;
        if ((may_merge |= naming->uses.items[frames[0]] > 1))
            naming->may_merge[node] = true;
        for (uint32_t level = 0; level < list.count; level++) {
            stack = may_merge ? rs_stack_tree_child(&naming->named, stack, frames[level])
                              : rs_stack_tree_append(&naming->named, stack, frames[level]);
            if (stack == RS_NONE)
                return RS_NONE;
        }
        naming->stack_of[node] = stack + 1;
    }
    return stack;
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

static bool name_row(struct naming *naming, struct rs_row_table *named, size_t index)
{
    struct rs_profile *profile = naming->profile;
    const struct rs_profile_row *raw = &naming->totals->table.rows.items[index];
    uint32_t stack = name_stack(naming, raw->stack);
    if (stack == RS_NONE)
        return false;
    profile->stacks.items = naming->named.nodes.items;
    const struct rs_profile_function *function = rs_stack_function(profile, rs_stack_outside_inlines(profile, stack));
    struct rs_profile_module *module = &profile->modules.items[function->module];

    naming->row_of[index] = RS_NONE;
    if (!rs_filter_keeps_code(naming->filter, module->name, function->name) &&
        !rs_filter_keeps_code(naming->filter, module->name, rs_stack_function(profile, stack)->name))
        return true;

    uint32_t context = name_context(naming, named, raw->context);
    uint32_t row = naming->row_of[index] = rs_row_table_row(named, context, stack);
    if (row == RS_NONE)
        return false;
    named->rows.items[row].samples += raw->samples;
    named->rows.items[row].period += raw->period;

    struct rs_profile_event *event = &profile->events.items[named->contexts.items[context].event];
    event->samples += raw->samples;
    event->period += raw->period;
    if (event->role == RS_ROLE_MEASURE) {
        module->samples += raw->samples;
        module->unnamed_samples += function->named ? 0 : raw->samples;
    }
    return true;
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
    bool ok = name_events(naming);
    struct rs_row_table named = {0};
    const struct rs_totals *totals = naming->totals;
    for (uint32_t i = 0; ok && !rs_filter_has_code_rule(naming->filter) && i < totals->table.contexts.count; i++)
        ok = name_context(naming, &named, i) != RS_NONE;
    for (size_t i = 0; ok && i < totals->table.rows.count; i++) {
        if (i + AHEAD < totals->table.rows.count) {
            uint32_t stack = totals->table.rows.items[naming->rows_in_order[i + AHEAD / 2]].stack;
            rs_prefetch(&totals->table.rows.items[naming->rows_in_order[i + AHEAD]]);
            rs_prefetch(&totals->stacks.tree.nodes.items[stack]);
            rs_prefetch(&naming->stack_of[stack]);
        }
        ok = name_row(naming, &named, naming->rows_in_order[i]);
    }
    for (size_t i = 0; ok && i < totals->kept_stacks.count; i++)
        ok = name_stack(naming, totals->kept_stacks.items[i]) != RS_NONE;
    rs_vector_move(&naming->profile->stacks, &naming->named.nodes);
    rs_vector_move(&naming->profile->contexts, &named.contexts);
    rs_vector_move(&naming->profile->rows, &named.rows);
    rs_row_table_free(&named);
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
    struct naming naming = {
        .totals = totals,
        .filter = totals->filter,
        .profile = profile,
        .code = {profile, totals->options, &totals->stacks.locations},
        .frames_of = new_array(totals->stacks.locations.all.count, sizeof *naming.frames_of),
        .stack_of = new_array(totals->stacks.tree.nodes.count, sizeof *naming.stack_of),
        .thread_of = new_array(totals->threads.count, sizeof *naming.thread_of),
        .context_of = new_array(totals->table.contexts.count, sizeof *naming.context_of),
        .may_merge = new_array(totals->stacks.tree.nodes.count, sizeof *naming.may_merge),
        .rows_in_order = new_array(totals->table.rows.count, sizeof *naming.rows_in_order),
        .row_of = new_array(totals->table.rows.count, sizeof *naming.row_of),
    };
    bool ok = naming.frames_of && naming.stack_of && naming.thread_of && naming.context_of && naming.row_of &&
              naming.may_merge && naming.rows_in_order && order_rows(&naming) && name_kept_locations(&naming) &&
              name_threads(&naming) && name_rows(&naming);
    if (ok)
        move_timeline(&naming);
    profile->account = totals->account;
    ok = ok && done(context, profile, &(struct rs_renumbering){naming.stack_of, naming.thread_of});

    rs_code_builder_free(&naming.code);
    free(naming.frames_of);
    free(naming.stack_of);
    free(naming.thread_of);
    free(naming.context_of);
    free(naming.row_of);
    free(naming.rows_in_order);
    free(naming.may_merge);
    rs_vector_free(&naming.unnamed);
    rs_stack_tree_free(&naming.named);
    rs_vector_free(&naming.uses);
    return ok;
}
