/* SPDX-License-Identifier: MIT */
/* The waits on each futex, and what its holders were doing meanwhile. */
#include <inttypes.h>

#include "base/clock.h"
#include "latency/futexes.h"
#include "latency/kinds.h"
#include "latency/lock_names.h"
#include "latency/wait_places.h"

#define LONGEST_QUEUE 64
/* On average. */
#define IDLE_WAIT (250 * RS_MILLISECOND)

struct locks {
    struct rs_lives lives;
    struct rs_wait_places places;
    size_t idled_on;
    bool has_blocks, has_reasons;
    struct rs_futexes futexes;
    struct rs_shares shares;
    rs_lock_names names;
    struct rs_latency_table table;
    RS_VECTOR(struct edge {
        uint64_t time;
        bool begins;
    })
    edges;
};

static struct rs_latency_span span_of(const struct locks *self, const struct rs_life_wait *wait)
{
    return (struct rs_latency_span){rs_lives_thread(&self->lives, wait->name), wait->start, wait->end, wait->stack,
                                    wait->cpu};
}

static bool blame_nobody(struct locks *self, uint64_t key, const char *why, uint64_t time)
{
    return rs_latency_blame(&self->table, self->lives.totals, key, (struct rs_latency_cause){why, RS_NONE, time});
}

static bool add_unwoken(struct locks *self, uint32_t key, const struct rs_life_wait *wait)
{
    static const char *const reasons[] = {
        [RS_ENDING_UNSEEN] = "[unknown]",
        [RS_ENDING_THREAD] = "[unknown]",
        [RS_ENDING_INTERRUPT] = "[timed out]",
        [RS_ENDING_NONE] = "[still waiting]",
    };
    struct rs_latency_span span = span_of(self, wait);
    return !rs_latency_keeps(self->lives.totals, &span) ||
           (rs_latency_add(&self->table, self->lives.totals, key, &span) &&
            blame_nobody(self, key, reasons[wait->ending], wait->end - wait->start));
}

static int compare_edges(const void *left, const void *right)
{
    const struct edge *a = left, *b = right;
    return a->time != b->time ? RS_COMPARE(a->time, b->time) : RS_COMPARE(a->begins, b->begins);
}

/* One pass over the beginnings and ends of the waits, so that many waiters cost no more than their number. */
static bool blame_holders(struct locks *self, uint32_t key)
{
    const struct rs_futex *futex = &self->futexes.all.items[key];
    uint64_t waiters = 0, since = 0;
    rs_vector_sort(&self->edges, compare_edges);
    for (size_t i = 0; i + 1 < self->edges.count; i++) {
        const struct edge *edge = &self->edges.items[i];
        since = waiters ? since : edge->time;
        waiters = edge->begins ? waiters + 1 : waiters - 1;
        for (uint64_t time = edge->time; waiters && time < edge[1].time;) {
            struct rs_life_span held = rs_futex_holder(&self->futexes, futex, since, time);
            time = held.to = RS_MIN(held.to, edge[1].time);
            held.weight = waiters;
            if (!rs_shares_add_stretch(&self->shares, key, held))
                return false;
        }
    }
    return true;
}

/* Threads with nothing to do sit on a condition, a semaphore or a join, and would head the list. */
static bool is_idled_on(const struct locks *self, const struct rs_futex *futex)
{
    const struct rs_lives *lives = &self->lives;
    uint64_t count = futex->woken.count + futex->unwoken.count, waited = 0;
    if (futex->use == RS_FUTEX_LOCK || futex->use == RS_FUTEX_UNKNOWN ||
        rs_filter_picks_samples(&lives->totals->options->filter))
        return false;
    for (size_t i = 0; i < count; i++) {
        const struct rs_futex_wait *wait =
            i < futex->woken.count ? &futex->woken.items[i] : &futex->unwoken.items[i - futex->woken.count];
        waited += wait->end - wait->start;
    }
    /* A condition variable takes two futexes in turn. */
    return waited >= (lives->last_time - lives->first_time) / 5 * 2 && waited >= count * IDLE_WAIT;
}

static bool add_futex(struct locks *self, uint32_t key)
{
    const struct rs_futex *futex = &self->futexes.all.items[key];
    if (is_idled_on(self, futex)) {
        self->idled_on++;
        return true;
    }
    bool ok = true;
    self->edges.count = 0;
    for (size_t i = 0; ok && i < futex->unwoken.count; i++)
        ok = add_unwoken(self, key, futex->unwoken.items[i].wait);
    for (size_t i = 0; ok && i < futex->woken.count; i++) {
        struct rs_latency_span span = span_of(self, futex->woken.items[i].wait);
        ok = !rs_latency_keeps(self->lives.totals, &span) ||
             (rs_latency_add(&self->table, self->lives.totals, key, &span) &&
              rs_vector_push(&self->edges, (struct edge){span.start, true}) &&
              rs_vector_push(&self->edges, (struct edge){span.end, false}));
    }
    return ok && blame_holders(self, key);
}

/* With no address to go by, a waker that waited in the same place is taken to have passed the lock on. */
static bool blame_wakers(struct locks *self, uint32_t key, const struct rs_life_wait *wait, struct rs_life_span span,
                         unsigned depth)
{
    const struct rs_life *waker = &self->lives.all.items[span.life];
    for (size_t at = rs_life_wait_after(waker, span.from);
         depth < LONGEST_QUEUE && at < waker->waits.count && waker->waits.items[at].start < span.to; at++) {
        const struct rs_life_wait *own = &waker->waits.items[at];
        if (own->reason != RS_WAIT_LOCK || own->stack != wait->stack || own->waker == RS_NONE)
            continue;
        struct rs_life_span queued = {own->waker, RS_MAX(own->start, span.from), RS_MIN(own->end, span.to), 1};
        if (!rs_shares_add_stretch(&self->shares, key, (struct rs_life_span){span.life, span.from, queued.from, 1}) ||
            !blame_wakers(self, key, wait, queued, depth + 1))
            return false;
        span.from = queued.to;
    }
    return span.from == span.to || rs_shares_add_stretch(&self->shares, key, span);
}

/* Locks of the kernel's and of files, and futexes whose address was not recorded, go by their place. */
static bool add_others(struct locks *self, const struct rs_life *life)
{
    bool ok = true;
    for (size_t i = 0; ok && i < life->waits.count; i++) {
        const struct rs_life_wait *wait = &life->waits.items[i];
        struct rs_latency_span span = span_of(self, wait);
        self->has_blocks |= wait->state == RS_STATE_BLOCKED;
        self->has_reasons |= wait->reason != RS_WAIT_UNKNOWN;
        if (wait->futex || wait->reason != RS_WAIT_LOCK || !rs_latency_keeps(self->lives.totals, &span))
            continue;
        uint32_t key = (uint32_t)self->futexes.all.count + wait->stack;
        if (wait->waker == RS_NONE)
            ok = add_unwoken(self, key, wait);
        else
            ok = rs_latency_add(&self->table, self->lives.totals, key, &span) &&
                 blame_wakers(self, key, wait, (struct rs_life_span){wait->waker, wait->start, wait->end, 1}, 0);
    }
    return ok;
}

static void name_row(void *context, const struct rs_profile *profile, struct rs_latency_row *row,
                     struct rs_buffer *name)
{
    static const char *const uses[] = {
        [RS_FUTEX_UNKNOWN] = "futex",       [RS_FUTEX_LOCK] = "lock",    [RS_FUTEX_CONDITION] = "condition",
        [RS_FUTEX_SEMAPHORE] = "semaphore", [RS_FUTEX_OTHER] = "thread",
    };
    const struct locks *self = context;
    const char *site = rs_stack_function(profile, rs_wait_place(&self->places, row->worst.stack))->name;
    if (row->key >= self->futexes.all.count) {
        row->reason = "lock";
        rs_buffer_printf(name, "[no address] in %s", site);
        return;
    }
    const struct rs_futex *futex = &self->futexes.all.items[row->key];
    const struct rs_lock_name *known = rs_lock_names_find(&self->names, (uint32_t)futex->pid, futex->address);
    row->reason = uses[futex->use];
    if (!known)
        rs_buffer_printf(name, "%s %#" PRIx64 " of %d, in %s", row->reason, futex->address, futex->pid, site);
    else if (known->offset)
        rs_buffer_printf(name, "%s+%#" PRIx64, known->variable, known->offset);
    else
        rs_buffer_text(name, known->variable);
}

static bool publish(void *state, struct rs_profile *profile, const struct rs_renumbering *numbers)
{
    struct locks *self = state;
    self->shares.lives = &self->lives;
    bool ok = rs_lives_seal(&self->lives, profile, numbers) && rs_futexes_gather(&self->futexes, &self->lives) &&
              rs_lock_names_read(profile->header, &self->names);
    for (uint32_t i = 0; ok && i < self->futexes.all.count; i++)
        ok = add_futex(self, i);
    for (size_t i = 0; ok && i < self->lives.all.count; i++)
        ok = add_others(self, &self->lives.all.items[i]);
    ok = ok && rs_shares_settle(&self->shares) && rs_shares_blame(&self->shares, &self->table);
    self->places.profile = profile;
    for (size_t i = 0; ok && i < self->table.rows.count; i++)
        ok = !self->table.rows.items[i].count ||
             rs_wait_places_learn(&self->places, rs_renumbered_stack(numbers, self->table.rows.items[i].worst.stack));
    if (ok && self->idled_on)
        ok = rs_latency_note(&self->table,
                             "Left out: %zu futex%s on which threads merely wait for work or for a thread's end. "
                             "--comms, --pid or --tid brings them back",
                             self->idled_on, self->idled_on == 1 ? "" : "es");
    if (ok && self->has_blocks && !self->has_reasons)
        ok =
            rs_latency_note(&self->table, "No wait has a known reason, so those on locks cannot be told from the rest");
    if (ok && !self->lives.has_wakings)
        ok = rs_latency_note(&self->table, "Holders are unknown, since no wakings were recorded; that takes root");
    return ok && rs_latency_publish(&self->table, profile, numbers, name_row, self);
}

static int start(void *state, struct rs_totals *totals, const void *settings RS_UNUSED, struct rs_error *error)
{
    return rs_lives_start(&((struct locks *)state)->lives, totals, error);
}

static void release(void *state)
{
    struct locks *self = state;
    rs_lives_free(&self->lives);
    rs_futexes_free(&self->futexes);
    rs_shares_free(&self->shares);
    rs_wait_places_free(&self->places);
    rs_vector_free(&self->names);
    rs_vector_free(&self->edges);
    rs_latency_table_free(&self->table);
}

const struct rs_analyser rs_lock_latency_analyser = {
    sizeof(struct locks), start, rs_lives_record, rs_lives_sample, .publish = publish, .release = release,
};
