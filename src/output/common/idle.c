/* SPDX-License-Identifier: MIT */
#include "output/common/idle.h"

#include "base/clock.h"
#include "base/text.h"
#include "output/common/number.h"
#include "perfdata/header.h"
#include "profile/label_sets.h"
#include "profile/wait_cause.h"

/* An idle thread spends at most this part of its time on anything else, and wakes no more often than this. */
#define BUSY_PART 100
#define SHORTEST_MEAN_WAIT (50 * RS_MILLISECOND)
#define SPARE_WAITS 8
/* The others must have at least this part of the longest idle thread's time. */
#define WORTHWHILE_PART 10
#define PLACES_NAMED 4

struct life {
    uint64_t time, busy, waits;
    bool has_run;
};

void rs_idle_prepare(struct rs_analysis_options *options)
{
    if (options->wall) {
        rs_analysis_keep_label(options, "reason");
        rs_analysis_keep_label(options, "syscall");
    }
}

/* The kernel cannot tell a wait for work from one for a lock that is built on the same call. The callers' names can. */
static bool takes_lock(const struct rs_profile_function *function)
{
    const char *name = function->name, *end = name + strcspn(name, "(");
    if (function->kind == RS_CODE_KERNEL)
        return false;
    if (strstr(name, "ObjectMonitor::enter") || strcmp(name, "take_gil") == 0)
        return true;
    /* Not the class's name, as in LockSupport.park. */
    const char *own = function->kind == RS_CODE_JIT && end > name ? memrchr(name, '.', (size_t)(end - name)) : NULL;
    for (const char *at = own ? own : name; (at = strcasestr(at, "lock")) && at < end; at++)
        if (at == name || *at == 'L' || !strchr("bBcC", at[-1]))
            return true;
    return false;
}

static bool is_event_loop(const struct rs_profile_function *function)
{
    return function->kind != RS_CODE_KERNEL &&
           (strcasestr(function->name, "loop") || strcmp(function->name, "uv__io_poll") == 0 ||
            strcmp(function->name, "uv_run") == 0);
}

/* Whether each stack has such a function. For free(). */
static bool *find_stacks(const struct rs_profile *profile, bool (*is_wanted)(const struct rs_profile_function *))
{
    bool *functions = rs_array_new(profile->functions.count, sizeof(bool));
    bool *stacks = functions ? rs_array_new(profile->stacks.count, sizeof(bool)) : NULL;
    for (size_t i = 0; stacks && i < profile->functions.count; i++)
        functions[i] = is_wanted(&profile->functions.items[i]);
    for (size_t i = 0; stacks && i < profile->stacks.count; i++) {
        struct rs_profile_stack stack = profile->stacks.items[i];
        stacks[i] =
            functions[profile->frames.items[stack.frame].function] || (stack.parent != RS_NONE && stacks[stack.parent]);
    }
    free(functions);
    return stacks;
}

static bool has_label(const struct rs_profile *profile, uint32_t labels, const char *name, const char *prefix)
{
    const struct rs_label *label = rs_labels_find(profile->labels, labels, name);
    return label && label->text && rs_starts_with(label->text, prefix);
}

/* A read may as well be for an answer that is slow to come, so it does not count. */
static bool may_await_work(const struct rs_profile *profile, uint32_t labels)
{
    static const enum rs_wait_reason reasons[] = {RS_WAIT_POLL, RS_WAIT_SLEEP, RS_WAIT_CHILD};
    for (size_t i = 0; i < RS_COUNT_OF(reasons); i++)
        if (has_label(profile, labels, "reason", rs_wait_reason_name(reasons[i])))
            return true;
    return has_label(profile, labels, "syscall", "futex") || has_label(profile, labels, "syscall", "accept");
}

/* `firsts` gives each thread itself under its first name. */
static bool add_up_lives(const struct rs_profile *profile, const uint32_t *firsts, struct life *lives)
{
    bool *lock_waits = find_stacks(profile, takes_lock);
    if (!lock_waits)
        return false;
    for (size_t i = 0; i < profile->rows.count; i++) {
        const struct rs_profile_row *row = &profile->rows.items[i];
        const struct rs_profile_context *context = &profile->contexts.items[row->context];
        if (context->event != profile->wall_event)
            continue;
        struct life *life = &lives[firsts[context->thread]];
        bool is_blocked = context->state == RS_STATE_BLOCKED;
        life->time += row->period;
        life->has_run |= !is_blocked;
        life->waits += is_blocked ? row->samples : 0;
        if (!is_blocked || lock_waits[row->stack] || !may_await_work(profile, context->labels))
            life->busy += context->state == RS_STATE_RUNNABLE ? 0 : row->period;
        /* A thread that sleeps with a lock that others want is the cause of their waits. */
        if (is_blocked && lock_waits[row->stack] && context->waker != RS_NONE)
            lives[firsts[context->waker]].busy += row->period;
    }
    free(lock_waits);
    return true;
}

static bool is_poll_or_sleep(const struct rs_profile *profile, const struct rs_profile_context *context)
{
    return context->event == profile->wall_event && context->state == RS_STATE_BLOCKED &&
           (has_label(profile, context->labels, "reason", rs_wait_reason_name(RS_WAIT_POLL)) ||
            has_label(profile, context->labels, "reason", rs_wait_reason_name(RS_WAIT_SLEEP)));
}

/*
 * A thread that waits for work comes back to the same place. One that ran, and polled or slept somewhere just once, may
 * have been held up there. A helper thread's event loop is the exception: many never get an event.
 */
static bool add_lone_waits(const struct rs_profile *profile, const uint32_t *firsts, struct life *lives)
{
    struct rs_map counts = {0}; /* by thread and stack */
    bool *loops = find_stacks(profile, is_event_loop), ok = loops != NULL;
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; ok && i < profile->rows.count; i++) {
            const struct rs_profile_row *row = &profile->rows.items[i];
            const struct rs_profile_context *context = &profile->contexts.items[row->context];
            const struct rs_profile_thread *thread = &profile->threads.items[context->thread];
            uint32_t first = firsts[context->thread];
            if (!lives[first].has_run || (loops[row->stack] && thread->tid != thread->pid) ||
                !is_poll_or_sleep(profile, context))
                continue;
            struct rs_map_entry *count = rs_map_insert(&counts, (uint64_t)first << 32 | row->stack);
            if ((ok = count != NULL) && pass == 0)
                count->value += row->samples;
            else if (ok && count->value <= 1)
                lives[first].busy += row->period;
        }
    }
    rs_map_free(&counts);
    free(loops);
    return ok;
}

static bool find_firsts(const struct rs_profile *profile, uint32_t *firsts)
{
    struct rs_map seen = {0};
    bool ok = true;
    for (uint32_t i = 0; ok && i < profile->threads.count; i++) {
        struct rs_map_entry *entry = rs_map_insert(&seen, rs_thread_key(&profile->threads.items[i]));
        if ((ok = entry != NULL)) {
            entry->value = entry->value ? entry->value : i + 1;
            firsts[i] = (uint32_t)entry->value - 1;
        }
    }
    rs_map_free(&seen);
    return ok;
}

static void judge(struct rs_idle *idle, const struct rs_profile *profile, const uint32_t *firsts,
                  const struct life *lives)
{
    uint64_t trigger_tid = 0, longest = 0, others = 0;
    rs_header_note_number(profile->header, RS_NOTE_TRIGGER_TID, &trigger_tid);
    for (size_t i = 0; i < profile->threads.count; i++) {
        const struct life *life = &lives[firsts[i]];
        idle->threads[i] = life->time && life->busy <= life->time / BUSY_PART &&
                           life->waits <= SPARE_WAITS + life->time / SHORTEST_MEAN_WAIT &&
                           (uint64_t)profile->threads.items[i].tid != trigger_tid;
        if (firsts[i] != i)
            continue;
        idle->count += idle->threads[i];
        *(idle->threads[i] ? &idle->time : &others) += life->time;
        longest = RS_MAX(longest, idle->threads[i] ? life->time : 0);
    }
    if (others < longest / WORTHWHILE_PART)
        idle->count = 0;
}

static bool is_idle_row(const struct rs_idle *idle, const struct rs_profile *profile, const struct rs_profile_row *row)
{
    const struct rs_profile_context *context = &profile->contexts.items[row->context];
    return context->event == profile->wall_event && idle->threads[context->thread];
}

static bool make_rest(struct rs_idle *idle, const struct rs_profile *profile)
{
    struct rs_profile *rest = &idle->rest;
    *rest = *profile;
    memset(&rest->rows, 0, sizeof rest->rows);
    memset(&rest->events, 0, sizeof rest->events);
    rest->moments.count = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < profile->events.count; i++)
        ok = rs_vector_push(&rest->events, profile->events.items[i]);
    for (size_t i = 0; ok && i < profile->rows.count; i++) {
        const struct rs_profile_row *row = &profile->rows.items[i];
        struct rs_profile_event *wall = &rest->events.items[profile->wall_event];
        if (!is_idle_row(idle, profile, row)) {
            ok = rs_vector_push(&rest->rows, *row);
            continue;
        }
        wall->samples -= RS_MIN(wall->samples, row->samples);
        wall->period -= RS_MIN(wall->period, row->period);
        wall->all_period -= RS_MIN(wall->all_period, row->period);
    }
    return ok;
}

bool rs_idle_find(struct rs_idle *idle, const struct rs_profile *profile)
{
    *idle = (struct rs_idle){0};
    if (profile->wall_event == RS_NONE || !profile->account.has_switches)
        return true;
    size_t count = profile->threads.count;
    uint32_t *firsts = rs_array_new(count, sizeof *firsts);
    struct life *lives = rs_array_new(count, sizeof *lives);
    bool ok = firsts && lives && (idle->threads = rs_array_new(count, sizeof(bool))) && find_firsts(profile, firsts) &&
              add_up_lives(profile, firsts, lives) && add_lone_waits(profile, firsts, lives);
    if (ok)
        judge(idle, profile, firsts, lives);
    ok = ok && (!idle->count || make_rest(idle, profile));
    if (!ok || !idle->count)
        rs_idle_free(idle);
    free(firsts);
    free(lives);
    return ok;
}

void rs_idle_free(struct rs_idle *idle)
{
    free(idle->threads);
    rs_vector_free(&idle->rest.rows);
    rs_vector_free(&idle->rest.events);
    *idle = (struct rs_idle){0};
}

struct place {
    const char *comm, *site;
    uint64_t time;
    size_t threads;
};

static int by_names(const void *left, const void *right)
{
    const struct place *a = left, *b = right;
    int order = RS_COMPARE(!a->comm, !b->comm);
    order = order || !a->comm ? order : strcmp(a->comm, b->comm);
    return order || !a->comm ? order : strcmp(a->site, b->site);
}

static int by_time(const void *left, const void *right)
{
    const struct place *a = left, *b = right;
    return a->time != b->time ? RS_COMPARE(b->time, a->time) : by_names(a, b);
}

/* Where each thread spent most of its time, with like ones together. Gives their number. */
static size_t list_places(const struct rs_idle *idle, const struct rs_profile *profile, struct place *places)
{
    for (size_t i = 0; i < profile->rows.count; i++) {
        const struct rs_profile_row *row = &profile->rows.items[i];
        uint32_t thread = profile->contexts.items[row->context].thread;

        if (is_idle_row(idle, profile, row) && row->period > places[thread].time &&
            profile->contexts.items[row->context].state == RS_STATE_BLOCKED)
            places[thread] =
                (struct place){profile->threads.items[thread].comm,
                               rs_stack_function(profile, rs_stack_site(profile, row->stack))->name, row->period, 1};
    }
    qsort(places, profile->threads.count, sizeof *places, by_names);
    size_t count = 0;
    for (size_t i = 0; i < profile->threads.count && places[i].comm; i++) {
        if (count && by_names(&places[count - 1], &places[i]) == 0) {
            places[count - 1].time += places[i].time;
            places[count - 1].threads++;
        } else {
            places[count++] = places[i];
        }
    }
    qsort(places, count, sizeof *places, by_time);
    return count;
}

void rs_put_idle_threads(struct rs_buffer *out, const struct rs_idle *idle, const struct rs_profile *profile)
{
    struct place *places = rs_array_new(profile->threads.count, sizeof *places);
    size_t count = places ? list_places(idle, profile, places) : 0;
    out->failed |= !places;
    rs_buffer_printf(out, "%s idle thread%s (%s) %s left out", rs_count_text(idle->count).text,
                     idle->count == 1 ? "" : "s", rs_duration_text(idle->time).text, idle->count == 1 ? "is" : "are");
    for (size_t i = 0; i < RS_MIN(count, PLACES_NAMED); i++) {
        rs_buffer_printf(out, "%s %s", i ? "," : ":", places[i].comm);
        if (places[i].threads > 1)
            rs_buffer_printf(out, " x%zu", places[i].threads);
        rs_buffer_printf(out, " in %.60s", places[i].site);
    }
    rs_buffer_text(out, count > PLACES_NAMED ? " and more" : "");
    free(places);
}
