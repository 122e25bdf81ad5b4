/* SPDX-License-Identifier: MIT */
#include "output/common/breakdown.h"

#include "base/map.h"
#include "output/common/classes.h"

static uint32_t *new_ids(size_t count)
{
    return calloc(count + 1, sizeof(uint32_t));
}

static bool find_final_threads(struct rs_breakdown *breakdown)
{
    const struct rs_profile *profile = breakdown->profile;
    struct rs_map latest = {0};
    bool ok = (breakdown->final_thread = new_ids(profile->threads.count)) != NULL;
    for (size_t i = profile->threads.count; ok && i-- > 0;) {
        struct rs_map_entry *entry = rs_map_insert(&latest, rs_thread_key(&profile->threads.items[i]));
        ok = entry != NULL;
        if (entry && !entry->value)
            entry->value = i + 1;
        breakdown->final_thread[i] = entry ? (uint32_t)entry->value - 1 : 0;
    }
    rs_map_free(&latest);
    return ok;
}

static uint32_t find_site(const struct rs_profile *profile, uint32_t leaf)
{
    uint32_t site = rs_stack_outside_inlines(profile, leaf);
    for (uint32_t stack = site; stack != RS_NONE; stack = profile->stacks.items[stack].parent) {
        const struct rs_profile_function *function = rs_stack_function(profile, stack);
        if (function->inlined)
            continue;
        if (function->kind == RS_CODE_PROGRAM || function->kind == RS_CODE_JIT)
            return profile->stacks.items[stack].frame;
        if (function->kind == RS_CODE_LIBRARY && rs_stack_function(profile, site)->kind == RS_CODE_KERNEL)
            site = stack;
    }
    return profile->stacks.items[site].frame;
}

static bool split_groups_by_site(struct rs_breakdown *breakdown, uint32_t *group_count)
{
    const struct rs_profile *profile = breakdown->profile;
    uint32_t unused;
    uint32_t *function_of = rs_classify_frames(profile, &(struct rs_sort_keys){{RS_KEY_SYM}, 1}, &unused);
    struct rs_map groups = {0};
    bool ok = function_of && (breakdown->site_of_row = new_ids(profile->rows.count));
    for (size_t i = 0; ok && i < profile->rows.count; i++) {
        uint32_t site = breakdown->site_of_row[i] = find_site(profile, profile->rows.items[i].stack);
        struct rs_map_entry *entry =
            rs_map_insert(&groups, (uint64_t)breakdown->group_of_row[i] << 32 | function_of[site]);
        ok = entry != NULL;
        if (entry && !entry->value)
            entry->value = groups.count;
        breakdown->group_of_row[i] = entry ? (uint32_t)entry->value - 1 : 0;
    }
    *group_count = (uint32_t)groups.count;
    rs_map_free(&groups);
    free(function_of);
    return ok;
}

static bool find_groups(struct rs_breakdown *breakdown, uint32_t *group_count)
{
    const struct rs_profile *profile = breakdown->profile;
    uint32_t *group_of_context = rs_classify_contexts(profile, &breakdown->options.keys, group_count);
    bool ok = group_of_context && (breakdown->group_of_row = new_ids(profile->rows.count));
    for (size_t i = 0; ok && i < profile->rows.count; i++)
        breakdown->group_of_row[i] = group_of_context[profile->rows.items[i].context];
    free(group_of_context);
    return ok &&
           (!rs_sort_keys_have(&breakdown->options.keys, RS_KEY_SITE) || split_groups_by_site(breakdown, group_count));
}

static bool is_of_event(const struct rs_breakdown *breakdown, size_t row)
{
    const struct rs_profile *profile = breakdown->profile;
    return profile->contexts.items[profile->rows.items[row].context].event == breakdown->options.event;
}

/* With each group's rows together, an array indexed by code finds an entry, and no frame needs hashing. */
static bool gather_rows(struct rs_breakdown *breakdown)
{
    size_t all = breakdown->profile->rows.count;
    uint32_t group_count;
    if (!find_groups(breakdown, &group_count))
        return false;
    uint32_t *next = new_ids((size_t)group_count + 1);
    bool ok = next && (breakdown->rows = new_ids(all));
    for (size_t i = 0; ok && i < all; i++)
        next[breakdown->group_of_row[i] + 1] += is_of_event(breakdown, i);
    for (size_t group = 0; ok && group < group_count; group++)
        next[group + 1] += next[group];
    breakdown->row_count = ok ? next[group_count] : 0;
    for (size_t i = 0; ok && i < all; i++)
        if (is_of_event(breakdown, i))
            breakdown->rows[next[breakdown->group_of_row[i]]++] = (uint32_t)i;
    free(next);
    return ok;
}

struct code_slot {
    uint32_t group_plus_one, entry;
    uint32_t row_plus_one; /* the last that counted */
};

/* Visits each entry of each row once. Entries are numbered as they are met, so every pass numbers them alike. */
struct pass {
    struct rs_breakdown *breakdown;
    struct code_slot *slots;
    uint32_t entry_count;
    bool (*visit)(struct pass *pass, uint32_t id, uint32_t row, uint32_t frame, bool is_self);
};

static inline bool visit_frame(struct pass *pass, uint32_t row, uint32_t frame, bool is_self)
{
    struct code_slot *slot = &pass->slots[pass->breakdown->code_of_frame[frame]];
    if (slot->row_plus_one == row + 1)
        return true;
    uint32_t group = pass->breakdown->group_of_row[row];
    if (slot->group_plus_one != group + 1)
        *slot = (struct code_slot){group + 1, pass->entry_count++, 0};
    slot->row_plus_one = row + 1;
    return pass->visit(pass, slot->entry, row, frame, is_self);
}

static inline bool run_pass(struct pass pass)
{
    const struct rs_breakdown *breakdown = pass.breakdown;
    const struct rs_profile_stack *stacks = breakdown->profile->stacks.items;
    bool ok = (pass.slots = calloc(breakdown->code_count, sizeof *pass.slots)) != NULL;
    bool callers_count = breakdown->options.children && breakdown->code_count > 1;
    for (size_t i = 0; ok && i < breakdown->row_count; i++) {
        uint32_t row = breakdown->rows[i], leaf = breakdown->profile->rows.items[row].stack;
        ok = visit_frame(&pass, row, stacks[rs_stack_outside_inlines(breakdown->profile, leaf)].frame, true);
        for (uint32_t stack = leaf; ok && callers_count && stack != RS_NONE; stack = stacks[stack].parent)
            ok = visit_frame(&pass, row, stacks[stack].frame, false);
    }
    free(pass.slots);
    return ok;
}

static inline bool add_to_entry(struct pass *pass, uint32_t id, uint32_t row_index, uint32_t frame, bool is_self)
{
    struct rs_breakdown *breakdown = pass->breakdown;
    const struct rs_profile_row *row = &breakdown->profile->rows.items[row_index];
    if (id == breakdown->entries.count) {
        struct rs_entry entry = {.context = row->context, .frame = frame, .id = id};
        entry.site = breakdown->site_of_row ? breakdown->site_of_row[row_index] : RS_NONE;
        if (!rs_vector_push(&breakdown->entries, entry))
            return false;
    }
    enum rs_thread_state state = breakdown->profile->contexts.items[row->context].state;
    rs_weight_add(&breakdown->entries.items[id].total, row, state);
    if (is_self) {
        rs_weight_add(&breakdown->entries.items[id].self, row, state);
        rs_weight_add(&breakdown->whole, row, state);
    }
    return true;
}

struct rs_breakdown *rs_breakdown_new(const struct rs_profile *profile, const struct rs_breakdown_options *options,
                                      struct rs_error *error)
{
    struct rs_breakdown *breakdown = calloc(1, sizeof *breakdown);
    if (breakdown) {
        breakdown->profile = profile;
        breakdown->options = *options;
        breakdown->code_of_frame = rs_classify_frames(profile, &options->keys, &breakdown->code_count);
    }
    if (!breakdown || !breakdown->code_of_frame || !find_final_threads(breakdown) || !gather_rows(breakdown) ||
        !run_pass((struct pass){.breakdown = breakdown, .visit = add_to_entry})) {
        rs_breakdown_free(breakdown);
        (void)rs_fail_memory(error);
        return NULL;
    }
    breakdown->id_count = (uint32_t)breakdown->entries.count;
    rs_breakdown_sort(breakdown, RS_ORDER_TOTAL);
    return breakdown;
}

void rs_breakdown_free(struct rs_breakdown *breakdown)
{
    if (!breakdown)
        return;
    rs_vector_free(&breakdown->entries);
    free(breakdown->code_of_frame);
    free(breakdown->final_thread);
    free(breakdown->rows);
    free(breakdown->group_of_row);
    free(breakdown->site_of_row);
    free(breakdown->entry_rows);
    free(breakdown->entry_rows_start);
    free(breakdown);
}

struct ordering {
    const struct rs_profile_context *contexts; /* NULL unless time comes first */
    enum rs_order order;
};

static int compare_entries(const void *left, const void *right, void *context)
{
    const struct rs_entry *a = left, *b = right;
    const struct ordering *ordering = context;
    int time = 0, self = RS_COMPARE(b->self.period, a->self.period);
    int total = RS_COMPARE(b->total.period, a->total.period);
    if (ordering->contexts)
        time = RS_COMPARE(ordering->contexts[a->context].time, ordering->contexts[b->context].time);
    /* Of equal totals the caller comes first: it has less self, and was met later on the way out. */
    int weight = ordering->order == RS_ORDER_SELF ? (self ? self : total) : (total ? total : -self);
    return time ? time : weight ? weight : RS_COMPARE(b->id, a->id);
}

void rs_breakdown_sort(struct rs_breakdown *breakdown, enum rs_order order)
{
    bool by_time = rs_sort_keys_have(&breakdown->options.keys, RS_KEY_TIME);
    struct ordering ordering = {by_time ? breakdown->profile->contexts.items : NULL, order};
    if (breakdown->entries.count > 1)
        qsort_r(breakdown->entries.items, breakdown->entries.count, sizeof(struct rs_entry), compare_entries,
                &ordering);
}

void rs_breakdown_keep(struct rs_breakdown *breakdown, double least)
{
    size_t kept = 0;
    for (size_t i = 0; i < breakdown->entries.count; i++)
        if ((double)breakdown->entries.items[i].total.period >= least)
            breakdown->entries.items[kept++] = breakdown->entries.items[i];
    breakdown->entries.count = kept;
}

static inline bool count_row(struct pass *pass, uint32_t id, uint32_t row RS_UNUSED, uint32_t frame RS_UNUSED,
                             bool is_self RS_UNUSED)
{
    pass->breakdown->entry_rows_start[id + 2]++;
    return true;
}

/* Each entry's cursor begins one slot up, and so ends as the start of the next entry. */
static inline bool list_row(struct pass *pass, uint32_t id, uint32_t row, uint32_t frame RS_UNUSED,
                            bool is_self RS_UNUSED)
{
    pass->breakdown->entry_rows[pass->breakdown->entry_rows_start[id + 1]++] = row;
    return true;
}

static bool index_rows(struct rs_breakdown *breakdown)
{
    size_t count = breakdown->id_count;
    size_t *start = breakdown->entry_rows_start = calloc(count + 2, sizeof *start);
    bool ok = start && run_pass((struct pass){.breakdown = breakdown, .visit = count_row});
    for (size_t i = 0; ok && i < count; i++)
        start[i + 2] += start[i + 1];
    ok = ok && (breakdown->entry_rows = new_ids(start[count + 1])) &&
         run_pass((struct pass){.breakdown = breakdown, .visit = list_row});
    if (!ok) {
        free(breakdown->entry_rows);
        free(breakdown->entry_rows_start);
        breakdown->entry_rows = NULL;
        breakdown->entry_rows_start = NULL;
    }
    return ok;
}

const uint32_t *rs_breakdown_rows_of(struct rs_breakdown *breakdown, const struct rs_entry *entry, size_t *count)
{
    if (!breakdown->entry_rows && !index_rows(breakdown))
        return NULL;
    *count = breakdown->entry_rows_start[entry->id + 1] - breakdown->entry_rows_start[entry->id];
    return breakdown->entry_rows + breakdown->entry_rows_start[entry->id];
}
