/* SPDX-License-Identifier: MIT */
#include "flight/call_sampler.h"

#include "capture/procfs.h"
#include "codec/record.h"
#include "unwind/chain.h"

#define SHORTEST_INTERVAL (5 * RS_MILLISECOND)
#define LONGEST_INTERVAL (RS_SECOND / 4)
/* Of setting one thread's breakpoints, their hits, and removing them. */
#define WATCH_COST (5 * RS_HIT_COST)
/* For each busy CPU. Savings that were spent at once would delay the next round. */
#define WATCHES_IN_ROUND 8
/* Each takes descriptors and two locked pages. */
#define MAX_WATCHES 256
#define MAX_FRAMES 4096
#define LISTING_INTERVAL (5 * RS_SECOND)
#define QUICK (RS_MILLISECOND / 4)

enum place {
    UNKNOWN,
    INSIDE,
    OUTSIDE
};

struct sampled_thread {
    uint32_t pid, tid;
    enum place place; /* as its last stack showed, unless it has been woken since */
    uint64_t placed_at;
    uint64_t off_since;    /* 0 while it runs */
    uint64_t steady_since; /* when it last showed progress: a call, a stack outside, or a wait's start or end */
    uint64_t caller;       /* of its last call, if that place calls nothing else */
    bool is_preempted, has_ended;
    bool has_wait_stack; /* `place` is that of the wait which it is in, or is about to begin */

    struct rs_watch *watch;
    uint64_t armed_at;
    enum {
        SPENT,    /* or it has no watch */
        STARTING, /* the records have yet to reach `armed_at` */
        QUIET,    /* it is known to be in no call */
        TIMED,    /* it may be in a call, which the timer has */
    } state;
    bool was_seen_inside; /* at the start of that call, and in each wait since */
};

uint64_t rs_call_sampler_interval(const struct rs_trigger *trigger)
{
    return RS_MIN(RS_MAX(trigger->duration / 3, SHORTEST_INTERVAL), LONGEST_INTERVAL);
}

static struct sampled_thread *thread_of(struct rs_call_sampler *sampler, uint32_t pid, uint32_t tid)
{
    struct sampled_thread *thread = rs_map_object(&sampler->threads, tid, sizeof *thread);
    if (!thread)
        return NULL;
    thread->pid = pid;
    thread->tid = tid;
    return thread;
}

static bool begin_timing(struct rs_call_sampler *sampler, struct sampled_thread *thread, uint64_t since)
{
    thread->state = TIMED;
    thread->was_seen_inside = thread->place == INSIDE;
    if (!rs_call_timer_assume(sampler->timer, thread->pid, thread->tid, since))
        return false;
    if (thread->off_since && thread->place == INSIDE)
        rs_call_timer_prove(sampler->timer, thread->tid, since, true);
    return true;
}

static void end_timing(struct rs_call_sampler *sampler, struct sampled_thread *thread, bool is_spent)
{
    if (thread->state == TIMED)
        rs_call_timer_end_thread(sampler->timer, thread->tid);
    if (is_spent || thread->state == TIMED)
        thread->state = is_spent ? SPENT : QUIET;
}

/* A thread that was off the CPU when it got its breakpoints has begun no call since it left. */
static bool reach(struct rs_call_sampler *sampler, struct sampled_thread *thread, uint64_t time)
{
    return thread->state != STARTING || time < thread->armed_at ||
           begin_timing(sampler, thread, thread->off_since ? thread->off_since : thread->armed_at);
}

static bool note_frame(struct rs_call_sampler *sampler, const struct rs_call_point *point)
{
    if (sampler->frames.count >= MAX_FRAMES)
        rs_map_free(&sampler->frames);
    struct rs_map_entry *frame = rs_map_insert(&sampler->frames, rs_hash_pair(rs_hash_u64(point->frame), point->pid));
    if (!frame)
        return false;
    /* A new thread may well get the stack of one that has ended. */
    const struct sampled_thread *earlier = rs_map_pointer(&sampler->threads, frame->value);
    sampler->calls_move |= point->on_goroutine || (earlier && earlier->tid != point->tid && !earlier->has_ended);
    frame->value = point->tid;
    return true;
}

/* Where calls move, a thread that has begun none may have taken over a young one. */
static bool is_same_call(const struct rs_call_sampler *sampler, const struct sampled_thread *thread)
{
    return thread->state == TIMED && (thread->was_seen_inside || !sampler->calls_move);
}

bool rs_call_sampler_hit(struct rs_call_sampler *sampler, const struct rs_call_point *point, bool is_entry,
                         bool only_caller)
{
    struct sampled_thread *thread = thread_of(sampler, point->pid, point->tid);
    if (!thread || !reach(sampler, thread, point->time) || !note_frame(sampler, point))
        return false;
    if (!is_entry && is_same_call(sampler, thread))
        rs_call_timer_prove(sampler->timer, thread->tid, point->time, false);
    if (is_entry && point->time < thread->armed_at + QUICK && thread->watch)
        sampler->last_quick_hit = point->time;
    end_timing(sampler, thread, true);
    thread->caller = !is_entry ? thread->caller : only_caller ? point->return_address : 0;
    thread->place = UNKNOWN;
    thread->off_since = 0;
    thread->steady_since = point->time;
    return true;
}

static enum place place_in(const struct rs_stack_sighting *sighting, uint64_t caller)
{
    size_t count = sighting->count;
    if (rs_stack_shows_call(sighting, caller))
        return INSIDE;
    bool is_whole = rs_chain_take_end(sighting->chain, &count) == RS_STACK_WHOLE;
    return is_whole && rs_chain_proven_count(sighting->chain, count) == count ? OUTSIDE : UNKNOWN;
}

bool rs_call_sampler_sight(struct rs_call_sampler *sampler, uint32_t pid, const struct rs_stack_sighting *sighting)
{
    struct sampled_thread *thread = thread_of(sampler, pid, sighting->tid);
    if (!thread)
        return false;
    /* A wait's stack may also be read while it lasts. */
    thread->off_since = sighting->begins_wait ? thread->off_since : 0;
    thread->has_wait_stack = sighting->begins_wait;
    if (!reach(sampler, thread, sighting->time))
        return false;
    thread->place = place_in(sighting, thread->caller);
    thread->placed_at = sighting->time;
    if (thread->place == OUTSIDE) {
        thread->steady_since = sighting->time;
        end_timing(sampler, thread, false);
    }
    if (thread->place != INSIDE || thread->state < QUIET)
        return true;
    if (!is_same_call(sampler, thread) && !begin_timing(sampler, thread, sighting->time))
        return false;
    rs_call_timer_prove(sampler->timer, thread->tid, sighting->time, sighting->begins_wait);
    return true;
}

static void note_switch(struct sampled_thread *thread, const struct rs_moment *moment)
{
    bool leaves = moment->record->misc & PERF_RECORD_MISC_SWITCH_OUT;
    if (leaves)
        thread->is_preempted = moment->record->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT;
    if (!thread->is_preempted)
        thread->steady_since = moment->time;
    thread->off_since = leaves ? moment->time : 0;
}

/* One wait that is long enough needs no breakpoint, if its stack is known. */
static bool note_long_wait(struct rs_call_sampler *sampler, struct sampled_thread *thread, uint64_t end)
{
    if (!sampler->breakpoints->is_suspended || thread->state >= QUIET || thread->place != INSIDE ||
        !thread->off_since || end < thread->off_since + sampler->timer->trigger->duration)
        return true;
    if (!begin_timing(sampler, thread, thread->off_since))
        return false;
    rs_call_timer_prove(sampler->timer, thread->tid, end, false);
    end_timing(sampler, thread, true);
    return true;
}

static void forget(struct rs_call_sampler *sampler, struct sampled_thread *thread)
{
    rs_map_remove(&sampler->threads, thread->tid);
    free(thread);
}

bool rs_call_sampler_note(struct rs_call_sampler *sampler, const struct rs_moment *moment)
{
    const struct perf_event_header *record = moment->record;
    uint32_t pid = (uint32_t)moment->task.thread->pid, tid = (uint32_t)moment->task.thread->tid;
    struct sampled_thread *thread = rs_map_pointer(&sampler->threads, tid);
    if (thread && (rs_is_exec(record) || record->type == PERF_RECORD_EXIT)) {
        end_timing(sampler, thread, true);
        thread->has_ended = true;
        if (!thread->watch)
            forget(sampler, thread);
        return true;
    }
    if ((!rs_is_switch(record) && record->type != PERF_RECORD_FORK) ||
        !rs_map_find(&sampler->breakpoints->processes, pid))
        return true;
    if (!(thread = thread_of(sampler, pid, tid)) || !reach(sampler, thread, moment->time))
        return false;
    if (rs_is_switch(record) && !(record->misc & PERF_RECORD_MISC_SWITCH_OUT) &&
        !note_long_wait(sampler, thread, moment->time))
        return false;
    if (rs_is_switch(record))
        note_switch(thread, moment);
    /* The stack of a wait, where there is one, comes just before its switch. */
    thread->has_wait_stack &= thread->off_since != 0;
    if (!thread->has_wait_stack)
        thread->place = UNKNOWN;
    thread->was_seen_inside &= !thread->off_since || thread->is_preempted || thread->place == INSIDE;
    return true;
}

static void unwatch(struct rs_call_sampler *sampler, struct sampled_thread *thread)
{
    end_timing(sampler, thread, true);
    rs_session_unwatch(sampler->breakpoints->around->session, thread->watch);
    sampler->watch_count -= thread->watch != NULL;
    thread->watch = NULL;
}

/* The thread that has had its breakpoints longest is most likely idle. It gets new ones once it has run again. */
static void make_room(struct rs_call_sampler *sampler)
{
    struct sampled_thread *oldest = NULL;
    for (const struct rs_map_entry *entry = NULL; (entry = rs_map_next(&sampler->threads, entry));) {
        struct sampled_thread *thread = entry->pointer;
        if (thread->watch && (!oldest || thread->armed_at < oldest->armed_at))
            oldest = thread;
    }
    if (oldest) {
        unwatch(sampler, oldest);
        oldest->place = OUTSIDE;
    }
}

/* Only the function's own exits serve: the place that a call returns to can also be reached by a jump. */
static void watch(struct rs_call_sampler *sampler, struct sampled_thread *thread, const struct rs_arming *arming)
{
    struct rs_breakpoints *breakpoints = sampler->breakpoints;
    struct rs_session *session = breakpoints->around->session;
    uint64_t addresses[1 + RS_MAX_EXITS] = {arming->site.entry};
    size_t count = 1;
    for (size_t i = 0; i < arming->exits.count; i++)
        if (arming->exits.offsets[i] != arming->site.offset)
            addresses[count++] = arming->site.address + (arming->exits.offsets[i] - arming->site.offset);
    if (sampler->watch_count == MAX_WATCHES)
        make_room(sampler);
    struct rs_error error;
    do
        thread->watch =
            rs_session_watch_once(session, breakpoints->planned, addresses, count, (pid_t)thread->tid, &error);
    while (!thread->watch && error.code == ENOSPC && (rs_flight_make_room(breakpoints->around, &error) || --count));

    if (thread->watch) {
        sampler->watch_count++;
        thread->state = STARTING;
        thread->armed_at = rs_session_now(session);
    } else if (error.code == ESRCH) {
        forget(sampler, thread);
    } else if (sampler->watch_count && error.code != ENOSPC && error.code != EACCES) {
        make_room(sampler);
    } else {
        thread->place = OUTSIDE;
        rs_breakpoints_fail(breakpoints, &error);
    }
}

/* Threads that sleep, or whose records stay in overwrite rings, do not show up by themselves. */
static bool list_threads(struct rs_call_sampler *sampler)
{
    rs_pid_vector tids = {0};
    bool ok = true;
    for (const struct rs_map_entry *process = NULL;
         ok && (process = rs_map_next(&sampler->breakpoints->processes, process)); tids.count = 0) {
        ok = rs_list_threads((pid_t)process->key, &tids) == 0;
        for (size_t i = 0; ok && i < tids.count; i++)
            ok = thread_of(sampler, (uint32_t)process->key, (uint32_t)tids.items[i]) != NULL;
    }
    rs_vector_free(&tids);
    return ok;
}

static bool may_be_inside(const struct rs_call_sampler *sampler, const struct sampled_thread *thread, uint64_t now)
{
    return thread->place != OUTSIDE ||
           (!thread->off_since && now > thread->placed_at + rs_call_sampler_interval(sampler->timer->trigger) / 2);
}

static int steadiest_first(const void *a, const void *b)
{
    return RS_COMPARE((*(struct sampled_thread *const *)a)->steady_since,
                      (*(struct sampled_thread *const *)b)->steady_since);
}

bool rs_call_sampler_round(struct rs_call_sampler *sampler)
{
    uint64_t now = rs_session_now(sampler->breakpoints->around->session);
    bool ok = true;
    if (now - sampler->last_listing >= LISTING_INTERVAL) {
        sampler->last_listing = now;
        ok = list_threads(sampler);
    }

    RS_VECTOR(struct sampled_thread *) unwatched = {0};
    size_t running = 0;
    for (const struct rs_map_entry *entry = NULL; ok && (entry = rs_map_next(&sampler->threads, entry));) {
        struct sampled_thread *thread = entry->pointer;
        running += !thread->off_since && (thread->state == SPENT || thread->placed_at > thread->armed_at);
        ok = reach(sampler, thread, now) && (thread->state != SPENT || rs_vector_push(&unwatched, thread));
    }
    /* The budget is that of one CPU, and each that is busy brings its own. */
    size_t busy_cpus = RS_MAX(RS_MIN(running, sampler->cpu_count), 1), room = WATCHES_IN_ROUND * busy_cpus;
    rs_vector_sort(&unwatched, steadiest_first);
    for (size_t i = 0; i < unwatched.count; i++) {
        struct sampled_thread *thread = unwatched.items[i];
        const struct rs_arming *arming = rs_map_pointer(&sampler->breakpoints->processes, thread->pid);
        unwatch(sampler, thread);
        if (!arming || thread->has_ended) {
            forget(sampler, thread);
        } else if (room && may_be_inside(sampler, thread, now) && !rs_budget_is_spent(&sampler->budget, now)) {
            rs_budget_spend(&sampler->budget, now, WATCH_COST / busy_cpus);
            room--;
            watch(sampler, thread, arming);
        }
    }
    rs_vector_free(&unwatched);
    return ok;
}

bool rs_call_sampler_is_calm(const struct rs_call_sampler *sampler, uint64_t duration)
{
    if (rs_session_now(sampler->breakpoints->around->session) < sampler->last_quick_hit + duration)
        return false;
    for (const struct rs_map_entry *entry = NULL; (entry = rs_map_next(&sampler->threads, entry));) {
        const struct sampled_thread *thread = entry->pointer;
        bool may_be_stalled = thread->place == INSIDE || (thread->place == UNKNOWN && !thread->off_since);
        if (thread->state == TIMED && may_be_stalled)
            return false;
    }
    return true;
}

void rs_call_sampler_stop(struct rs_call_sampler *sampler)
{
    for (const struct rs_map_entry *entry = NULL; (entry = rs_map_next(&sampler->threads, entry));)
        unwatch(sampler, entry->pointer);
}

void rs_call_sampler_hand_over(struct rs_call_sampler *sampler)
{
    rs_call_sampler_stop(sampler);
    bool is_whole = rs_breakpoints_resume(sampler->breakpoints);
    uint64_t now = rs_session_now(sampler->breakpoints->around->session);
    for (const struct rs_map_entry *entry = NULL; is_whole && (entry = rs_map_next(&sampler->threads, entry));) {
        struct sampled_thread *thread = entry->pointer;
        thread->state = STARTING;
        thread->armed_at = now;
    }
}

void rs_call_sampler_reset(struct rs_call_sampler *sampler, uint64_t time)
{
    for (const struct rs_map_entry *entry = NULL; (entry = rs_map_next(&sampler->threads, entry));)
        end_timing(sampler, entry->pointer, true);
    sampler->last_listing = 0;
    sampler->last_quick_hit = time;
}

void rs_call_sampler_free(struct rs_call_sampler *sampler)
{
    rs_map_free_objects(&sampler->threads);
    rs_map_free(&sampler->frames);
}
