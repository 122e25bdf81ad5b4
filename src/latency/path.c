/* SPDX-License-Identifier: MIT */
#include "latency/path.h"

#include "profile/roles.h"

/* Each level is a thread that waits for the next. */
#define MOST_DEPTH 200

struct explainer {
    struct rs_lives lives;
    int32_t tid;
    uint64_t from, to; /* as asked for: 0 and UINT64_MAX are open */
    bool is_trigger;

    struct rs_futexes futexes;
    struct rs_shares shares, meanwhile;
    struct rs_map link_by_hash;
    struct rs_path *path;
};

/* The threads that wait for the one at hand, nearest first. */
struct chain {
    const struct chain *outer;
    uint32_t life, link;
    unsigned depth;
};

static bool follow(struct explainer *self, const struct chain *chain, struct rs_life_span stretch);

static uint32_t thread_of(const struct explainer *self, uint32_t name)
{
    return name == RS_NONE ? RS_NONE : self->lives.numbers->threads[name];
}

/* A lone marker, such as [blocked], says only that there is none. */
static uint32_t stack_of(const struct explainer *self, uint32_t stack)
{
    const struct rs_profile *profile = self->lives.profile;
    stack = rs_renumbered_stack(self->lives.numbers, stack);
    return stack == RS_NONE || (profile->stacks.items[stack].parent == RS_NONE &&
                                rs_stack_function(profile, stack)->kind == RS_CODE_MARKER)
               ? RS_NONE
               : stack;
}

static bool step(struct explainer *self, uint32_t life, uint64_t from, uint64_t to)
{
    struct rs_path *path = self->path;
    uint32_t thread = thread_of(self, self->lives.all.items[life].name);
    return from >= to || (path->steps.count && path->steps.items[path->steps.count - 1].thread == thread) ||
           rs_vector_push(&path->steps, (struct rs_path_step){from, thread});
}

static uint32_t link_of(const struct chain *chain)
{
    return chain ? chain->link : RS_NONE;
}

static uint32_t add_link(struct explainer *self, uint32_t parent, const struct rs_life_wait *wait)
{
    struct rs_path_link link = {parent, thread_of(self, wait->name), stack_of(self, wait->stack), wait->reason};
    struct rs_map_entry *entry = rs_map_insert(&self->link_by_hash, rs_hash_bytes(&link, sizeof link, 0));
    if (entry && !entry->value) {
        link.use = link.reason == RS_WAIT_LOCK ? rs_futex_use_of(self->lives.profile, link.stack) : RS_FUTEX_UNKNOWN;
        entry->value = rs_vector_push(&self->path->links, link) ? self->path->links.count : 0;
    }
    return entry ? (uint32_t)entry->value - 1 : RS_NONE;
}

/* Lost records can make a thread seem to wait for itself. */
static bool may_follow(const struct explainer *self, const struct chain *chain, uint32_t life)
{
    for (const struct chain *at = chain; at; at = at->outer)
        if (at->life == life || at->depth == MOST_DEPTH)
            return false;
    return self->lives.all.items[life].is_recorded;
}

/* What a thread did before it was started, its parent did. Narrows *stretch to that of the one that lived first. */
static void choose_ancestor(const struct explainer *self, struct rs_life_span *stretch)
{
    for (const struct rs_life *life = &self->lives.all.items[stretch->life];
         stretch->from < life->start && life->parent != RS_NONE; life = &self->lives.all.items[stretch->life]) {
        stretch->to = RS_MIN(stretch->to, life->start);
        stretch->life = life->parent;
    }
}

static bool add_own_wait(struct explainer *self, const struct chain *chain, const struct rs_life_wait *wait,
                         struct rs_life_span stretch)
{
    return step(self, stretch.life, stretch.from, stretch.to) &&
           rs_shares_add_wait(&self->shares, link_of(chain), wait, stretch.to - stretch.from);
}

static bool follow_wait(struct explainer *self, const struct chain *chain, const struct rs_life_wait *wait,
                        struct rs_life_span stretch)
{
    if (wait->awaited == RS_NONE)
        return add_own_wait(self, chain, wait, stretch);
    const struct rs_futex *futex = rs_futex_of(&self->futexes, wait);
    if (futex && (!futex->woken.count || futex->woken.items[futex->woken.count - 1].end < wait->end))
        futex = NULL;
    struct chain inner = {chain, stretch.life, add_link(self, link_of(chain), wait), chain ? chain->depth + 1 : 1};
    bool ok = inner.link != RS_NONE;
    for (uint64_t time = stretch.from; ok && time < stretch.to;) {
        struct rs_life_span cause = futex ? rs_futex_holder(&self->futexes, futex, wait->start, time)
                                          : (struct rs_life_span){wait->awaited, time, stretch.to, 1};
        cause.to = RS_MIN(cause.to, stretch.to);
        choose_ancestor(self, &cause);
        const struct rs_life *life = &self->lives.all.items[cause.life];
        if (life->is_recorded && time < life->start)
            cause.to = RS_MIN(cause.to, life->start);
        ok = may_follow(self, &inner, cause.life) && time >= life->start
                 ? follow(self, &inner, cause)
                 : add_own_wait(self, chain, wait, (struct rs_life_span){stretch.life, time, cause.to, 1});
        time = cause.to;
    }
    return ok;
}

static bool add_run(struct explainer *self, const struct chain *chain, struct rs_life_span stretch)
{
    return step(self, stretch.life, stretch.from, stretch.to) &&
           rs_shares_add_run(&self->shares, link_of(chain), stretch);
}

/* A process wakes its parent a little after its EXIT record, and that time is running time with no sample. */
static bool follow(struct explainer *self, const struct chain *chain, struct rs_life_span stretch)
{
    const struct rs_life *life = &self->lives.all.items[stretch.life];
    for (size_t at = rs_life_wait_after(life, stretch.from);
         at < life->waits.count && life->waits.items[at].start < stretch.to; at++) {
        const struct rs_life_wait *wait = &life->waits.items[at];
        uint64_t start = RS_MAX(wait->start, stretch.from), end = RS_MIN(wait->end, stretch.to);
        if (!add_run(self, chain, (struct rs_life_span){stretch.life, stretch.from, start, 1}) ||
            !follow_wait(self, chain, wait, (struct rs_life_span){stretch.life, start, end, 1}))
            return false;
        stretch.from = end;
    }
    return add_run(self, chain, stretch);
}

/* The running time of every other thread while this one was blocked. */
static bool look_around(struct explainer *self, struct rs_life_span stretch)
{
    const struct rs_life *own = &self->lives.all.items[stretch.life];
    for (size_t at = rs_life_wait_after(own, stretch.from);
         at < own->waits.count && own->waits.items[at].start < stretch.to; at++) {
        const struct rs_life_wait *wait = &own->waits.items[at];
        /* Many short waits say nothing, and each costs a search of every thread. */
        if (wait->state != RS_STATE_BLOCKED || wait->end - wait->start < (stretch.to - stretch.from) / 100)
            continue;
        for (uint32_t i = 0; i < self->lives.all.count; i++) {
            const struct rs_life *life = &self->lives.all.items[i];
            struct rs_life_span other = {i, RS_MAX(RS_MAX(wait->start, stretch.from), life->start),
                                         RS_MIN(RS_MIN(wait->end, stretch.to), life->end), 1};
            if (i != stretch.life && other.from < other.to && !rs_shares_add_stretch(&self->meanwhile, RS_NONE, other))
                return false;
        }
    }
    return true;
}

static struct rs_path_part part_of(const struct explainer *self, const struct rs_share *share)
{
    const struct rs_life_wait *what = &share->what;
    uint32_t stack = stack_of(self, what->stack);
    return (struct rs_path_part){
        .duration = share->total,
        .link = share->group,
        .thread = thread_of(self, what->name),
        .stack = stack,
        .state = what->state,
        .reason = what->reason,
        .use = what->reason == RS_WAIT_LOCK ? rs_futex_use_of(self->lives.profile, stack) : RS_FUTEX_UNKNOWN,
        .ending = what->ending,
        .waker = thread_of(self, what->waker_name),
        .delay = what->delay,
    };
}

static int compare_parts(const void *left, const void *right)
{
    const struct rs_path_part *a = left, *b = right;
    if (a->duration != b->duration)
        return RS_COMPARE(b->duration, a->duration);
    return a->stack != b->stack ? RS_COMPARE(a->stack, b->stack) : RS_COMPARE(a->thread, b->thread);
}

static bool list_parts(struct explainer *self, uint64_t unknown)
{
    struct rs_path *path = self->path;
    bool ok = rs_shares_settle(&self->shares) && rs_shares_settle(&self->meanwhile);
    for (size_t i = 0; ok && i < self->shares.all.count; i++)
        ok =
            !self->shares.all.items[i].total || rs_vector_push(&path->parts, part_of(self, &self->shares.all.items[i]));
    for (size_t i = 0; ok && i < self->meanwhile.all.count; i++) {
        const struct rs_share *share = &self->meanwhile.all.items[i];
        ok = !share->total || share->what.state != RS_STATE_RUNNING ||
             rs_vector_push(&path->meanwhile, part_of(self, share));
    }
    if (ok && unknown)
        ok = rs_vector_push(&path->parts,
                            (struct rs_path_part){unknown, RS_NONE, path->thread, RS_NONE, true, .waker = RS_NONE});
    rs_vector_sort(&path->parts, compare_parts);
    rs_vector_sort(&path->meanwhile, compare_parts);
    return ok;
}

/* Of the threads that have had the id, the one that lived for most of the stretch. */
static struct rs_life_span find_subject(const struct explainer *self)
{
    struct rs_life_span best = {RS_NONE};
    for (uint32_t i = 0; i < self->lives.all.count; i++) {
        const struct rs_life *life = &self->lives.all.items[i];
        uint64_t from = RS_MAX(self->from, life->start), to = RS_MIN(self->to, life->end);
        if (rs_lives_thread(&self->lives, life->name)->tid == self->tid && from < to && to - from > best.to - best.from)
            best = (struct rs_life_span){i, from, to, 1};
    }
    return best;
}

static void free_path(void *result)
{
    struct rs_path *path = result;
    rs_vector_free(&path->parts);
    rs_vector_free(&path->links);
    rs_vector_free(&path->steps);
    rs_vector_free(&path->meanwhile);
    free(path);
}

static bool publish(void *state, struct rs_profile *profile, const struct rs_renumbering *numbers)
{
    struct explainer *self = state;
    if (!rs_lives_seal(&self->lives, profile, numbers))
        return false;
    struct rs_life_span known = find_subject(self);
    if (known.life == RS_NONE)
        return true;
    struct rs_path *path = self->path = calloc(1, sizeof *path);
    if (!path || !rs_profile_attach(profile, (struct rs_profile_result){&rs_path_analyser, path, free_path}))
        return false;
    path->thread = thread_of(self, self->lives.all.items[known.life].name);
    path->start = self->from ? self->from : known.from;
    path->end = self->to != UINT64_MAX ? self->to : known.to;
    path->is_trigger = self->is_trigger;
    path->has_wakings = self->lives.has_wakings;
    self->shares.lives = self->meanwhile.lives = &self->lives;
    return rs_futexes_gather(&self->futexes, &self->lives) && follow(self, NULL, known) &&
           (path->has_wakings || look_around(self, known)) &&
           list_parts(self, (path->end - path->start) - (known.to - known.from));
}

static bool read_slow_call(const struct rs_header *header, uint64_t *tid, uint64_t *from, uint64_t *to)
{
    return rs_header_note_number(header, RS_NOTE_TRIGGER_TID, tid) &&
           rs_header_note_number(header, RS_NOTE_TRIGGER_START, from) &&
           rs_header_note_number(header, RS_NOTE_TRIGGER_TIME, to) && *from && *from < *to;
}

bool rs_has_slow_call(const struct rs_header *header)
{
    uint64_t tid, from, to;
    return read_slow_call(header, &tid, &from, &to) && rs_records_switches(header);
}

static int read_range(struct explainer *self, const struct rs_header *header, const char *text, struct rs_error *error)
{
    struct rs_filter *filter = rs_filter_new(&(struct rs_filter_options){.time = text}, header->first_sample_time,
                                             header->last_sample_time, error);
    if (!filter)
        return -EINVAL;
    self->from = 0;
    self->to = UINT64_MAX;
    bool has_one = rs_filter_clip_time(filter, &self->from, &self->to);
    uint64_t next = self->to, end = UINT64_MAX;
    bool has_more = has_one && rs_filter_clip_time(filter, &next, &end);
    rs_filter_free(filter);
    return has_one && !has_more ? 0 : rs_fail(error, EINVAL, "--time takes one range here, as START,END in seconds");
}

static int choose_stretch(struct explainer *self, const struct rs_header *header, const struct rs_path_settings *asked,
                          struct rs_error *error)
{
    uint64_t tid = 0;
    bool has_call = read_slow_call(header, &tid, &self->from, &self->to);
    self->tid = asked->tid ? asked->tid : (int32_t)tid;
    self->is_trigger = has_call && !asked->time && self->tid == (int32_t)tid;
    if (!self->tid)
        return rs_fail(error, EINVAL,
                       "this is no snapshot of a slow call; choose a thread with --tid, and a stretch of it with "
                       "--time. 'ringside latency --by wait' gives both for the worst waits");
    if (!has_call) {
        self->from = 0;
        self->to = UINT64_MAX;
    }
    return asked->time ? read_range(self, header, asked->time, error) : 0;
}

static int start(void *state, struct rs_totals *totals, const void *settings, struct rs_error *error)
{
    struct explainer *self = state;
    if (!settings && (!totals->options->wall || !rs_has_slow_call(totals->header)))
        return 0;
    int result = rs_lives_start(&self->lives, totals, error);
    if (result >= 0)
        result = choose_stretch(self, totals->header, settings ? settings : &(struct rs_path_settings){0}, error);
    self->lives.keeps_from = self->from;
    return result < 0 ? result : 1;
}

static void release(void *state)
{
    struct explainer *self = state;
    rs_lives_free(&self->lives);
    rs_futexes_free(&self->futexes);
    rs_shares_free(&self->shares);
    rs_shares_free(&self->meanwhile);
    rs_map_free(&self->link_by_hash);
}

const struct rs_analyser rs_path_analyser = {
    sizeof(struct explainer), start, rs_lives_record, rs_lives_sample, .publish = publish, .release = release,
};

const struct rs_path *rs_path_of(const struct rs_profile *profile)
{
    return rs_profile_result_of(profile, &rs_path_analyser);
}
