/* SPDX-License-Identifier: MIT */
#include "output/common/breakdown.h"

#include "base/map.h"
#include "output/common/chosen_frames.h"
#include "output/common/classes.h"
#include "output/common/tidy.h"
#include "pipeline/worker_pool.h"

enum {
    AHEAD = 48,
    ROWS_AHEAD = 12,
    MOST_PARTS = 8,
    ROWS_IN_A_PART = 1 << 12, /* at least */
};

static uint32_t *new_ids(size_t count)
{
    return rs_array_new(count + 1, sizeof(uint32_t));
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

static bool split_groups(struct rs_breakdown *breakdown, enum rs_sort_key key, uint32_t *group_count)
{
    const struct rs_profile *profile = breakdown->profile;
    struct rs_sort_keys telling = {{key == RS_KEY_LINE ? RS_KEY_SRCLINE : RS_KEY_SYM}, 1};
    uint32_t unused, *class_of = rs_classify_frames(profile, &telling, &unused);
    uint32_t *chosen = breakdown->chosen_frames[key - RS_KEY_SITE] =
        rs_choose_frames(profile, &breakdown->options.keys, key);
    struct rs_map groups = {0};
    bool ok = class_of && chosen;
    for (size_t i = 0; ok && i < profile->rows.count; i++) {
        uint32_t class = chosen[i] == RS_NONE ? RS_NONE : class_of[chosen[i]];
        struct rs_map_entry *entry = rs_map_insert(&groups, (uint64_t)breakdown->group_of_row[i] << 32 | class);
        ok = entry != NULL;
        if (entry && !entry->value)
            entry->value = groups.count;
        breakdown->group_of_row[i] = entry ? (uint32_t)entry->value - 1 : 0;
    }
    *group_count = (uint32_t)groups.count;
    rs_map_free(&groups);
    free(class_of);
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
    for (enum rs_sort_key key = RS_KEY_SITE; ok && rs_sort_key_chooses_frame(key); key++)
        ok = !rs_sort_keys_have(&breakdown->options.keys, key) || split_groups(breakdown, key, group_count);
    return ok;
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

/* One code, within the group at hand. It is kept small, as a large program has a great many. */
struct tally {
    uint64_t samples, period; /* in total; while it is on the path, less the whole at the time that it came there */
    uint32_t entry_plus_one;
    uint32_t depth; /* how often it is on the path */
    uint32_t first; /* the place in `rows` at which it came there */
};

struct step {
    uint32_t stack, code;
};

/*
 * Goes through the rows with the path of each. Neighbours share most callers, so a frame costs work only as it comes
 * and goes. Entries are numbered as they are met, so every pass numbers them alike.
 */
struct pass {
    const struct rs_breakdown *breakdown;
    uint32_t first, end; /* places in `rows` */
    bool finds_stretches, has_failed;
    struct tally *tallies;      /* by code */
    struct rs_weight *by_state; /* by code, in the same way; NULL when no thread waits */
    struct rs_weight whole;
    RS_VECTOR(struct rs_entry) entries;
    RS_VECTOR(struct rs_stretch) stretches;
    RS_VECTOR(struct step) path, climbed;
};

static inline bool meet(struct pass *pass, struct tally *tally, uint32_t frame, uint32_t place)
{
    if (RS_LIKELY(tally->entry_plus_one))
        return true;
    const struct rs_breakdown *breakdown = pass->breakdown;
    uint32_t row = breakdown->rows[place];
    struct rs_entry entry = {
        .context = breakdown->profile->rows.items[row].context, frame, row, (uint32_t)pass->entries.count};
    tally->entry_plus_one = entry.id + 1;
    return rs_vector_push(&pass->entries, entry);
}

/* Shortens the path to `length` steps, before the row at `place`. */
static inline bool leave(struct pass *pass, size_t length, uint32_t place)
{
    while (pass->path.count > length) {
        uint32_t code = pass->path.items[--pass->path.count].code;
        struct tally *tally = &pass->tallies[code];
        if (--tally->depth)
            continue;
        tally->samples += pass->whole.samples;
        tally->period += pass->whole.period;
        if (pass->by_state)
            rs_weight_join(&pass->by_state[code], &pass->whole);
        if (pass->finds_stretches &&
            !rs_vector_push(&pass->stretches, (struct rs_stretch){tally->entry_plus_one - 1, tally->first, place}))
            return false;
    }
    return true;
}

/* Makes the path lead to `stack`, for the row at `place`. A caller's index is lower than its callee's. */
static inline bool move_to(struct pass *pass, uint32_t stack, uint32_t place, bool with_callers)
{
    const struct rs_profile_stack *stacks = pass->breakdown->profile->stacks.items;
    size_t shared = with_callers ? pass->path.count : 0;
    for (pass->climbed.count = 0; stack != RS_NONE; stack = with_callers ? stacks[stack].parent : RS_NONE) {
        while (shared && pass->path.items[shared - 1].stack > stack)
            shared--;
        if (shared && pass->path.items[shared - 1].stack == stack)
            break;
        struct step step = {stack, pass->breakdown->code_of_frame[stacks[stack].frame]};
        /* Stacks are mostly in the order of the rows, so this is a frame of a row to come. */
        uint32_t later = stacks[RS_MIN(stack + (size_t)AHEAD, pass->breakdown->profile->stacks.count - 1)].frame;
        rs_prefetch(&pass->tallies[pass->breakdown->code_of_frame[later]].period);
        if (!rs_vector_push(&pass->climbed, step))
            return false;
    }
    if (!leave(pass, stack == RS_NONE ? 0 : shared, place) || !rs_vector_reserve(&pass->path, pass->climbed.count))
        return false;
    pass->path.count += pass->climbed.count;
    for (size_t i = 0; i < pass->climbed.count; i++) {
        struct step step = pass->path.items[pass->path.count - 1 - i] = pass->climbed.items[i];
        struct tally *tally = &pass->tallies[step.code];
        if (!meet(pass, tally, stacks[step.stack].frame, place))
            return false;
        if (tally->depth++)
            continue;
        tally->samples -= pass->whole.samples;
        tally->period -= pass->whole.period;
        if (pass->by_state)
            rs_weight_subtract(&pass->by_state[step.code], &pass->whole);
        tally->first = place;
    }
    return true;
}

static void note_comm(const struct rs_profile *profile, struct rs_entry *entry, uint32_t context)
{
    const struct rs_profile_context *contexts = profile->contexts.items;
    if (!entry->self.samples && !entry->self.period)
        entry->context = context;
    entry->has_many_comms |= profile->threads.items[contexts[context].thread].comm !=
                             profile->threads.items[contexts[entry->context].thread].comm;
}

/* Fetches what add_row will want for the rows after `place`, one link at a time. */
static void prefetch_rows(const struct pass *pass, size_t place)
{
    const struct rs_breakdown *breakdown = pass->breakdown;
    const struct rs_profile *profile = breakdown->profile;
    if (place + ROWS_AHEAD >= breakdown->row_count)
        return;
    uint32_t later = profile->stacks.items[profile->rows.items[breakdown->rows[place + ROWS_AHEAD]].stack].frame;
    rs_prefetch(&profile->frames.items[later]);
    rs_prefetch(&pass->tallies[breakdown->code_of_frame[later]].entry_plus_one);
    uint32_t stack = profile->rows.items[breakdown->rows[place + ROWS_AHEAD / 2]].stack;
    rs_prefetch(&rs_stack_function(profile, stack)->inlined);
    uint32_t entry = pass->tallies[breakdown->code_of_frame[profile->stacks.items[stack].frame]].entry_plus_one;
    if (entry) {
        rs_prefetch(&pass->entries.items[entry - 1]);
        rs_prefetch(&pass->entries.items[entry - 1].self.by_state);
    }
}

static bool add_row(struct pass *pass, uint32_t place)
{
    const struct rs_breakdown *breakdown = pass->breakdown;
    const struct rs_profile *profile = breakdown->profile;
    const struct rs_profile_row *row = &profile->rows.items[breakdown->rows[place]];
    prefetch_rows(pass, place);
    uint32_t own = profile->is_tidy ? row->stack : rs_stack_outside_inlines(profile, row->stack);
    uint32_t frame = profile->stacks.items[own].frame;
    struct tally *tally = &pass->tallies[breakdown->code_of_frame[frame]];
    bool with_callers = breakdown->options.children && breakdown->code_count > 1;
    if (!meet(pass, tally, frame, place) || !move_to(pass, with_callers ? row->stack : own, place, with_callers))
        return false;
    enum rs_thread_state state = profile->contexts.items[row->context].state;
    struct rs_entry *entry = &pass->entries.items[tally->entry_plus_one - 1];
    if (profile->is_tidy && entry->context != row->context)
        note_comm(profile, entry, row->context);
    rs_weight_add(&entry->self, row, state);
    rs_weight_add(&pass->whole, row, state);
    return true;
}

static bool has_waits(const struct rs_breakdown *breakdown)
{
    const struct rs_profile_context *contexts = breakdown->profile->contexts.items;
    for (size_t i = 0; i < breakdown->profile->contexts.count; i++)
        if (contexts[i].event == breakdown->options.event && contexts[i].state != RS_STATE_RUNNING)
            return true;
    return false;
}

static struct rs_weight take_total(struct pass *pass, uint32_t code)
{
    struct tally *tally = &pass->tallies[code];
    struct rs_weight total = {tally->samples, tally->period, {[RS_STATE_RUNNING] = tally->period}};
    *tally = (struct tally){0};
    if (pass->by_state) {
        total = pass->by_state[code];
        pass->by_state[code] = (struct rs_weight){0};
    }
    return total;
}

/* The caller frees the entries and the stretches, whatever the result. */
static bool run_pass(struct pass *pass)
{
    const struct rs_breakdown *breakdown = pass->breakdown;
    bool ok = (pass->tallies = rs_array_new(breakdown->code_count, sizeof *pass->tallies)) &&
              (!has_waits(breakdown) || (pass->by_state = rs_array_new(breakdown->code_count, sizeof *pass->by_state)));
    for (uint32_t place = pass->first; ok && place < pass->end;) {
        size_t first_entry = pass->entries.count;
        uint32_t group = breakdown->group_of_row[breakdown->rows[place]];
        while (ok && place < pass->end && breakdown->group_of_row[breakdown->rows[place]] == group)
            ok = add_row(pass, place++);
        ok = ok && leave(pass, 0, place);
        for (size_t i = first_entry; i < pass->entries.count; i++)
            pass->entries.items[i].total = take_total(pass, breakdown->code_of_frame[pass->entries.items[i].frame]);
    }
    free(pass->tallies);
    free(pass->by_state);
    rs_vector_free(&pass->path);
    rs_vector_free(&pass->climbed);
    return ok;
}

static void run_part(void *context, unsigned worker RS_UNUSED, unsigned job)
{
    /* A copy, as its neighbours share its cache line. */
    struct pass *part = (struct pass *)context + job, pass = *part;
    pass.has_failed = !run_pass(&pass);
    *part = pass;
}

static void join_entries(const struct rs_profile *profile, struct rs_entry *entry, const struct rs_entry *later)
{
    if (profile->is_tidy && (later->self.samples || later->self.period))
        note_comm(profile, entry, later->context);
    entry->has_many_comms |= later->has_many_comms;
    rs_weight_join(&entry->self, &later->self);
    rs_weight_join(&entry->total, &later->total);
}

/* Gives what one pass over the parts so far would have. `latest` has each code's latest entry, plus one. */
static bool join_part(struct rs_breakdown *breakdown, const struct pass *part, uint32_t *latest)
{
    const uint32_t *groups = breakdown->group_of_row;
    rs_weight_join(&breakdown->whole, &part->whole);
    for (size_t i = 0; i < part->entries.count; i++) {
        struct rs_entry entry = part->entries.items[i];
        uint32_t *known = &latest[breakdown->code_of_frame[entry.frame]];
        if (*known && groups[breakdown->entries.items[*known - 1].row] == groups[entry.row]) {
            join_entries(breakdown->profile, &breakdown->entries.items[*known - 1], &entry);
            continue;
        }
        entry.id = (uint32_t)breakdown->entries.count;
        if (!rs_vector_push(&breakdown->entries, entry))
            return false;
        *known = entry.id + 1;
    }
    return true;
}

static bool add_up(struct rs_breakdown *breakdown)
{
    struct pass parts[MOST_PARTS];
    uint64_t rows = breakdown->row_count;
    unsigned most = breakdown->options.children ? RS_MIN(breakdown->profile->workers, MOST_PARTS) : 1;
    unsigned count = RS_MAX(1, RS_MIN(most, rows / ROWS_IN_A_PART));
    for (unsigned i = 0; i < count; i++)
        parts[i] = (struct pass){breakdown, (uint32_t)(rows * i / count), (uint32_t)(rows * (i + 1) / count)};
    rs_run_jobs(count, count, run_part, parts);

    rs_vector_move(&breakdown->entries, &parts[0].entries);
    breakdown->whole = parts[0].whole;
    uint32_t *latest = count > 1 ? new_ids(breakdown->code_count) : NULL;
    bool ok = !parts[0].has_failed && (latest || count == 1);
    for (uint32_t i = 0; latest && i < breakdown->entries.count; i++)
        latest[breakdown->code_of_frame[breakdown->entries.items[i].frame]] = i + 1;
    for (unsigned i = 1; i < count; i++) {
        ok = ok && !parts[i].has_failed && join_part(breakdown, &parts[i], latest);
        rs_vector_free(&parts[i].entries);
    }
    free(latest);
    return ok;
}

static bool find_inlining(struct rs_breakdown *breakdown)
{
    const struct rs_profile *profile = breakdown->profile;
    uint8_t *inlining = breakdown->inlining_of_code = rs_array_new(breakdown->code_count, sizeof *inlining);
    for (size_t i = 0; inlining && i < profile->frames.count; i++)
        inlining[breakdown->code_of_frame[i]] |=
            profile->functions.items[profile->frames.items[i].function].inlined ? RS_IS_INLINED : RS_IS_CALLED;
    return inlining != NULL;
}

struct preparation {
    struct rs_breakdown *breakdown;
    bool is_done[2];
};

static void prepare(void *context, unsigned worker RS_UNUSED, unsigned job)
{
    struct preparation *preparation = context;
    struct rs_breakdown *breakdown = preparation->breakdown;
    if (!job)
        breakdown->code_of_frame =
            rs_classify_frames(breakdown->profile, &breakdown->options.keys, &breakdown->code_count);
    preparation->is_done[job] = job ? find_final_threads(breakdown) && gather_rows(breakdown)
                                    : breakdown->code_of_frame && find_inlining(breakdown);
}

struct rs_breakdown *rs_breakdown_new(const struct rs_profile *profile, const struct rs_breakdown_options *options,
                                      struct rs_error *error)
{
    struct rs_breakdown *breakdown = calloc(1, sizeof *breakdown);
    struct preparation preparation = {breakdown};
    if (breakdown) {
        breakdown->profile = profile;
        breakdown->options = *options;
        rs_run_jobs(profile->workers, 2, prepare, &preparation);
    }
    if (!preparation.is_done[0] || !preparation.is_done[1] || !add_up(breakdown)) {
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
    for (size_t i = 0; i < RS_CHOOSING_KEYS; i++)
        free(breakdown->chosen_frames[i]);
    free(breakdown->inlining_of_code);
    free(breakdown->stretches);
    free(breakdown->first_stretch);
    rs_vector_free(&breakdown->entry_rows);
    free(breakdown);
}

struct ordering {
    const struct rs_profile_context *contexts; /* NULL unless time comes first */
    const uint32_t *code_of_frame;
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
    /* Of equal totals the caller comes first: it has less self, and codes are numbered from the root. */
    int weight = ordering->order == RS_ORDER_SELF ? (self ? self : total) : (total ? total : -self);
    int code = RS_COMPARE(ordering->code_of_frame[a->frame], ordering->code_of_frame[b->frame]);
    return time ? time : weight ? weight : code ? code : RS_COMPARE(a->id, b->id);
}

void rs_breakdown_sort(struct rs_breakdown *breakdown, enum rs_order order)
{
    bool by_time = rs_sort_keys_have(&breakdown->options.keys, RS_KEY_TIME);
    struct ordering ordering = {by_time ? breakdown->profile->contexts.items : NULL, breakdown->code_of_frame, order};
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

void rs_breakdown_keep_self(struct rs_breakdown *breakdown, double least)
{
    size_t kept = 0;
    for (size_t i = 0; i < breakdown->entries.count; i++) {
        const struct rs_weight *self = &breakdown->entries.items[i].self;
        if ((self->samples || self->period) && (double)self->period >= least)
            breakdown->entries.items[kept++] = breakdown->entries.items[i];
    }
    breakdown->entries.count = kept;
}

bool rs_entry_is_boilerplate(const struct rs_breakdown *breakdown, const struct rs_entry *entry)
{
    const struct rs_profile *profile = breakdown->profile;
    const struct rs_sort_keys *keys = &breakdown->options.keys;
    bool has_sym = rs_sort_keys_have(keys, RS_KEY_SYM);
    uint64_t little = breakdown->whole.period / 100;
    if (entry->self.period >= little || (!has_sym && !rs_sort_keys_have(keys, RS_KEY_SITE)))
        return false;
    uint32_t frame = has_sym ? entry->frame : rs_chosen_frame(breakdown, RS_KEY_SITE, entry->row);
    const struct rs_profile_function *function = &profile->functions.items[profile->frames.items[frame].function];
    return rs_is_kernel_boilerplate(function) || (entry->total.period < little && rs_is_start_up(function));
}

static bool index_rows(struct rs_breakdown *breakdown)
{
    struct pass pass = {breakdown, 0, breakdown->row_count, .finds_stretches = true};
    bool ok = run_pass(&pass);
    size_t *next = calloc((size_t)breakdown->id_count + 2, sizeof *next), count = pass.stretches.count;
    ok = ok && next && (breakdown->stretches = calloc(count + 1, sizeof *breakdown->stretches));
    /* Each entry's cursor begins one slot up, and so ends as the start of the next entry. */
    for (size_t i = 0; ok && i < count; i++)
        next[pass.stretches.items[i].entry + 2]++;
    for (size_t i = 0; ok && i < breakdown->id_count; i++)
        next[i + 2] += next[i + 1];
    for (size_t i = 0; ok && i < count; i++)
        breakdown->stretches[next[pass.stretches.items[i].entry + 1]++] = pass.stretches.items[i];
    free(breakdown->first_stretch);
    breakdown->first_stretch = next;
    rs_vector_free(&pass.entries);
    rs_vector_free(&pass.stretches);
    return ok;
}

const uint32_t *rs_breakdown_rows_of(struct rs_breakdown *breakdown, const struct rs_entry *entry, size_t *count)
{
    breakdown->entry_rows.count = 0;
    if ((!breakdown->stretches && !index_rows(breakdown)) ||
        !rs_vector_reserve(&breakdown->entry_rows, breakdown->row_count))
        return NULL;
    *count = 0;
    for (size_t i = breakdown->first_stretch[entry->id]; i < breakdown->first_stretch[entry->id + 1]; i++)
        for (uint32_t place = breakdown->stretches[i].first; place < breakdown->stretches[i].end; place++)
            breakdown->entry_rows.items[(*count)++] = breakdown->rows[place];
    return breakdown->entry_rows.items;
}
