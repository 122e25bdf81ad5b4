/* SPDX-License-Identifier: MIT */
#include "profile/wall.h"

#include "base/clock.h"
#include "codec/record.h"
#include "perfdata/header.h"
#include "profile/parts.h"
#include "profile/roles.h"
#include "profile/short_waits.h"
#include "profile/wakings.h"

/* A wait is split among time quanta into this many rows at most. */
#define MOST_PIECES 65536
/*
 * Another CPU may wake a thread that is on its way off its own, before the record of the switch. But a waking may also
 * keep a thread from blocking at all, so one is trusted only just before a switch, and for a wait that a queue
 * explains.
 */
#define MOST_WAKING_LEAD (100 * RS_MICROSECOND)
#define LONGEST_WAIT_WOKEN_EARLY (20 * RS_MILLISECOND)

struct rs_wall {
    const struct rs_header *header;
    struct rs_totals *totals;
    const struct rs_filter *filter;
    uint32_t event; /* the wall-time event */

    struct rs_map threads; /* by tid */
    uint64_t start;        /* nothing before it counts; 0 until the first record */
    uint32_t clock_event;  /* whose samples place the time on a CPU */
    struct rs_wakings wakings;
    struct rs_wait_reader causes;
    bool wants_causes, labels_syscalls, is_settling;
    uint64_t unplaced_steal;
    double steal_share; /* of the time that a clock's samples leave out */

    /* In a merged recording, threads live only within their own part. A `start` of 0 is no part. */
    struct rs_part part, next_part;
    const char *later_parts;
    bool knows_parts;
};

struct watch {
    const struct rs_thread *thread; /* held; NULL between its fork and its first record */
    enum rs_thread_state state;
    bool is_new; /* it has yet to run, so no stack is missing from its wait */
    bool exited;
    bool known_to_wakings;
    bool was_preempted;
    bool has_borrowed; /* its `wait_stack` */
    uint64_t since;
    uint64_t left_at;  /* when it last left a CPU */
    uint64_t counted;  /* while it runs: the time up to which `unplaced` is current */
    uint64_t unplaced; /* time on a CPU that no sample has claimed yet */
    uint32_t wait_stack, cpu;
    struct rs_wait_cause cause;
    uint32_t labels; /* of its last sample */
    uint64_t cgroup;
    struct rs_short_waits short_waits;
    struct rs_waking early; /* the last since it got a CPU, or zeroes. Its waker is held. */
    uint64_t early_time;
};

static void set_early_waking(struct watch *watch, struct rs_waking waking, uint64_t time)
{
    rs_thread_release(watch->early.waker);
    watch->early = waking;
    watch->early.waker = waking.waker ? rs_thread_hold(waking.waker) : NULL;
    watch->early_time = time;
}

static bool add_time(struct rs_wall *wall, const struct watch *watch, struct rs_circumstances when, uint32_t stack,
                     uint64_t end)
{
    const struct rs_thread *thread = watch->thread;
    if (!rs_filter_keeps_task(wall->filter, thread->comm, thread->pid, thread->tid, watch->cpu))
        return true;
    when.event = wall->event;
    when.thread = thread;
    when.cpu = watch->cpu;
    when.cgroup = watch->cgroup;

    uint64_t quantum = wall->totals->options->time_quantum, piece_end = end;
    for (unsigned piece = 0; rs_filter_clip_time(wall->filter, &when.time, &piece_end); piece++) {
        if (quantum && piece < MOST_PIECES && piece_end - when.time > quantum - when.time % quantum)
            piece_end = when.time + quantum - when.time % quantum;
        uint32_t row = rs_totals_row(wall->totals, &when, stack);
        struct rs_profile_moment moment = {when.time, piece_end - when.time, row, watch->cpu};
        if (row == RS_NONE || !rs_totals_add(wall->totals, moment, piece == 0))
            return false;
        when.time = piece_end;
        piece_end = end;
    }
    return true;
}

/* Gives `length` of the thread's unplaced time, ending at `now`, to a stack. */
static bool place(struct rs_wall *wall, struct watch *watch, enum rs_thread_state state, uint32_t stack,
                  uint64_t length, uint64_t now)
{
    watch->unplaced -= length;
    length = RS_MIN(length, now);
    wall->totals->events.items[wall->event].all_samples += length != 0;
    wall->totals->events.items[wall->event].all_period += length;
    return add_time(wall, watch,
                    (struct rs_circumstances){.state = state, .time = now - length, .labels = watch->labels}, stack,
                    now);
}

static bool place_unsampled(struct rs_wall *wall, struct watch *watch, uint64_t length, uint64_t now)
{
    return !length || place(wall, watch, RS_STATE_RUNNING,
                            rs_stacks_of_marker(&wall->totals->stacks, RS_MARKER_UNSAMPLED), length, now);
}

static bool place_steal(struct rs_wall *wall, struct watch *watch, uint64_t length, uint64_t now)
{
    struct rs_totals *totals = wall->totals;
    struct rs_wait wait = {
        .thread = watch->thread,
        .state = RS_STATE_RUNNABLE,
        .start = now - RS_MIN(length, now),
        .end = now,
        .stack = rs_stacks_of_marker(&totals->stacks, RS_MARKER_STEAL),
        .cpu = watch->cpu,
        .is_steal = true,
    };
    return wait.stack != RS_NONE && place(wall, watch, wait.state, wait.stack, length, now) &&
           (!totals->see_wait || totals->see_wait(totals->wait_context, totals, &wait));
}

/* Nothing records when the hypervisor took a CPU, but the clock's timer could not fire meanwhile. */
static bool place_gap(struct rs_wall *wall, struct watch *watch, uint64_t length, uint64_t now)
{
    uint64_t steal =
        RS_MIN((uint64_t)RS_MIN((double)length * wall->steal_share, 1e19), RS_MIN(length, wall->unplaced_steal));
    wall->unplaced_steal -= steal;
    return place_unsampled(wall, watch, length - steal, now - RS_MIN(steal, now)) &&
           (!steal || place_steal(wall, watch, steal, now));
}

static bool add_wait(struct rs_wall *wall, struct watch *watch, const struct rs_thread *waker, uint64_t end)
{
    struct rs_totals *totals = wall->totals;
    uint32_t stack = watch->wait_stack;
    bool is_blocked = watch->state == RS_STATE_BLOCKED;
    /* Once woken, a thread is runnable in the place where it was blocked. */
    bool begins = is_blocked || watch->was_preempted;
    if (begins && stack != RS_NONE && !watch->has_borrowed) {
        rs_short_waits_keep(&watch->short_waits, is_blocked, end - watch->since, stack);
        if (wall->wants_causes && is_blocked && !rs_wait_cause_keep(&wall->causes, stack, &watch->cause))
            return false;
    } else if (begins && stack == RS_NONE) {
        stack = watch->wait_stack = rs_short_waits_lend(&watch->short_waits, is_blocked, end - watch->since);
        watch->has_borrowed = stack != RS_NONE;
        watch->cause = rs_wait_cause_lend(&wall->causes, is_blocked ? stack : RS_NONE);
    }
    totals->account.waits_with_borrowed_stack += watch->has_borrowed;
    if (stack == RS_NONE) {
        totals->account.waits_without_stack += !watch->is_new;
        stack = rs_stacks_of_marker(&totals->stacks, is_blocked ? RS_MARKER_BLOCKED : RS_MARKER_RUNNABLE);
    }
    totals->account.waits += !watch->is_new;
    totals->events.items[wall->event].all_samples++;
    totals->events.items[wall->event].all_period += end - watch->since;
    struct rs_circumstances when = {
        .waker = waker, .state = watch->state, .time = watch->since, .labels = watch->labels};
    struct rs_wait wait = {
        .thread = watch->thread,
        .waker = waker,
        .state = watch->state,
        .start = watch->since,
        .end = end,
        .stack = stack,
        .cpu = watch->cpu,
        .cause = watch->cause,
        .was_preempted = watch->was_preempted,
        .is_borrowed = watch->has_borrowed,
        .is_open = wall->is_settling,
    };
    return stack != RS_NONE && rs_wait_cause_label(totals, &watch->cause, is_blocked, &when.labels) &&
           add_time(wall, watch, when, stack, end) &&
           (!totals->see_wait || totals->see_wait(totals->wait_context, totals, &wait));
}

static bool add_span(struct rs_wall *wall, const struct watch *watch, uint64_t end)
{
    const struct rs_thread *thread = watch->thread;
    struct rs_totals *totals = wall->totals;
    struct rs_profile_span span = {.start = watch->since, .end = end, .state = watch->state};
    if (!totals->options->timeline || !rs_filter_clip_time(wall->filter, &span.start, &span.end) ||
        !rs_filter_keeps_task(wall->filter, thread->comm, thread->pid, thread->tid, watch->cpu))
        return true;
    span.thread = rs_totals_thread(totals, thread);
    return span.thread != RS_NONE && rs_vector_push(&totals->spans, span);
}

static void keep_running(const struct rs_wall *wall, struct watch *watch, uint64_t now)
{
    uint64_t from = RS_MAX(RS_MAX(watch->counted, watch->since), wall->start);
    watch->unplaced += now > from ? now - from : 0;
    watch->counted = RS_MAX(from, now);
}

/* Counts the present state up to `now`, from when the next one starts. */
static bool enter(struct rs_wall *wall, struct watch *watch, enum rs_thread_state next, const struct rs_thread *waker,
                  uint64_t now)
{
    bool ok = true;
    watch->since = RS_MAX(watch->since, wall->start);
    if (now > watch->since && watch->thread) {
        if (watch->state == RS_STATE_RUNNING)
            keep_running(wall, watch, now);
        else
            ok = add_wait(wall, watch, waker, now);
        ok = ok && add_span(wall, watch, now);
    }
    watch->since = RS_MAX(watch->since, now);
    watch->is_new &= next == watch->state;
    watch->state = next;
    return ok;
}

static struct watch *new_watch(struct rs_wall *wall, uint32_t tid, enum rs_thread_state state, uint64_t since)
{
    struct watch *watch = rs_map_object(&wall->threads, tid, sizeof *watch);
    if (!watch)
        return NULL;
    rs_thread_release(watch->thread);
    rs_thread_release(watch->early.waker);
    *watch = (struct watch){.state = state, .since = since, .wait_stack = RS_NONE, .cpu = RS_NONE};
    return watch;
}

/* A thread that is seen for the first time has been in the state `before` since the recording began. */
static struct watch *watch_of(struct rs_wall *wall, const struct rs_pipeline_item *item, enum rs_thread_state before)
{
    const struct rs_thread *thread = item->task.thread;
    struct watch *watch = rs_map_pointer(&wall->threads, (uint32_t)thread->tid);
    if (!watch && !(watch = new_watch(wall, (uint32_t)thread->tid, before, wall->start)))
        return NULL;
    /* The id has been used again, and the FORK record is missing. */
    if (watch->thread && watch->thread->birth != thread->birth &&
        !(watch = new_watch(wall, (uint32_t)thread->tid, before, item->time)))
        return NULL;
    if (watch->thread != thread) {
        rs_thread_release(watch->thread);
        watch->thread = rs_thread_hold(thread);
    }
    watch->cpu = item->cpu;
    return watch;
}

static void expect_steal(struct rs_wall *wall)
{
    uint64_t system = 0;
    if (wall->clock_event == RS_NONE || !rs_header_note_number(wall->header, RS_NOTE_STEAL, &wall->unplaced_steal) ||
        !wall->unplaced_steal)
        return;
    /* Kernel time that is hidden leaves the same gaps, so each is shared between the two. */
    if (wall->header->events.items[wall->clock_event].attr.exclude_kernel)
        rs_header_note_number(wall->header, RS_NOTE_STEAL_SYSTEM, &system);
    wall->steal_share = (double)wall->unplaced_steal / ((double)wall->unplaced_steal + (double)system);
}

uint32_t rs_wall_clock_event(const struct rs_totals *totals)
{
    uint32_t chosen = RS_NONE;
    for (uint32_t i = 0; i < totals->header->events.count; i++) {
        if (totals->events.items[i].role != RS_ROLE_MEASURE)
            continue;
        if (rs_sampled_time(&totals->header->events.items[i].attr, 1, 1))
            return i;
        chosen = RS_MIN(chosen, i);
    }
    return chosen;
}

static void begin(struct rs_wall *wall, uint64_t first_time)
{
    if (!rs_header_note_number(wall->header, RS_NOTE_START_TIME, &wall->start) || !wall->start)
        wall->start = first_time;
    wall->clock_event = rs_wall_clock_event(wall->totals);
    rs_wakings_init(&wall->wakings, wall->header, wall->totals->stacks.locations.symbolizer,
                    wall->totals->events.items);
    expect_steal(wall);
}

static bool has_switches(const struct rs_wall *wall)
{
    return wall->part.start ? wall->part.has_switches : wall->totals->account.has_switches;
}

static int compare_keys(const void *a, const void *b)
{
    return RS_COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

static void free_watch(struct watch *watch)
{
    rs_thread_release(watch->thread);
    rs_thread_release(watch->early.waker);
    free(watch);
}

static void release(void *state)
{
    struct rs_wall *wall = state;
    for (const struct rs_map_entry *entry = NULL; (entry = rs_map_next(&wall->threads, entry));)
        free_watch(entry->pointer);
    rs_map_free(&wall->threads);
    rs_wakings_forget(&wall->wakings);
    rs_wait_reader_free(&wall->causes);
}

static bool settle(struct rs_wall *wall, uint64_t end, bool forget_stacks)
{
    RS_VECTOR(uint64_t) tids = {0};
    bool ok = true;
    for (const struct rs_map_entry *entry = NULL; ok && (entry = rs_map_next(&wall->threads, entry));)
        ok = rs_vector_push(&tids, entry->key);
    rs_vector_sort(&tids, compare_keys);
    wall->is_settling = true;
    for (size_t i = 0; ok && i < tids.count; i++) {
        struct watch *watch = rs_map_pointer(&wall->threads, tids.items[i]);
        if (watch->exited || !has_switches(wall)) {
            free_watch(watch);
            rs_map_remove(&wall->threads, tids.items[i]);
        } else if (watch->thread) {
            ok = enter(wall, watch, watch->state, NULL, end) &&
                 place_unsampled(wall, watch, watch->unplaced, watch->since);
            watch->wait_stack = forget_stacks || watch->has_borrowed ? RS_NONE : watch->wait_stack;
            if (forget_stacks)
                watch->short_waits = (struct rs_short_waits){0};
        }
    }
    wall->is_settling = false;
    if (forget_stacks)
        rs_map_free_objects(&wall->causes.by_stack);
    rs_vector_free(&tids);
    return ok;
}

/* Ends the lives of one part's threads when the next part begins. */
static bool follow_parts(struct rs_wall *wall, uint64_t time)
{
    if (!wall->knows_parts) {
        wall->knows_parts = true;
        wall->later_parts = rs_header_note(wall->header, RS_NOTE_PARTS);
        rs_part_take(&wall->later_parts, &wall->next_part);
    }
    bool ok = true;
    while (ok && wall->next_part.start && time >= wall->next_part.start - 1) {
        if (!wall->start)
            begin(wall, time);
        ok = settle(wall, wall->part.end, false);
        release(wall);
        wall->part = wall->next_part;
        wall->start = wall->part.start;
        wall->next_part.start = 0;
        rs_part_take(&wall->later_parts, &wall->next_part);
    }
    return ok;
}

/* Idle and dying tasks have no life to add up. */
static bool concerns_a_thread(struct rs_wall *wall, const struct rs_pipeline_item *item)
{
    if (!wall->start)
        begin(wall, item->time);
    return item->task.thread && item->task.thread->tid > 0;
}

static bool wake(struct rs_wall *wall, struct watch *watch, const struct rs_waking *waking, uint64_t now)
{
    wall->totals->account.outside_wakers += waking->from_outside;
    return enter(wall, watch, RS_STATE_RUNNABLE, waking->waker, now);
}

/* As a thread gets a CPU. The wait keeps a nanosecond, so that it still counts and has a waker. */
static bool use_early_waking(struct rs_wall *wall, struct watch *watch, uint64_t now)
{
    bool ended_it = watch->state == RS_STATE_BLOCKED && watch->left_at - watch->early_time <= MOST_WAKING_LEAD &&
                    now - watch->left_at - 1 < LONGEST_WAIT_WOKEN_EARLY;
    bool ok = !ended_it || wake(wall, watch, &watch->early, watch->left_at + 1);
    set_early_waking(watch, (struct rs_waking){0}, 0);
    return ok;
}

static bool on_switch(struct rs_wall *wall, const struct rs_pipeline_item *item)
{
    uint16_t misc = item->record->misc;
    bool out = misc & PERF_RECORD_MISC_SWITCH_OUT;
    struct watch *watch = watch_of(wall, item, out ? RS_STATE_RUNNING : RS_STATE_BLOCKED);
    if (!watch || watch->exited)
        return watch != NULL;
    if (out && watch->state == RS_STATE_RUNNING) {
        watch->was_preempted = misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT;
        watch->left_at = item->time;
    }
    if (out)
        return enter(wall, watch, misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT ? RS_STATE_RUNNABLE : RS_STATE_BLOCKED,
                     NULL, item->time);
    if (watch->early_time && !use_early_waking(wall, watch, item->time))
        return false;
    wall->totals->account.unmatched_waits += watch->state == RS_STATE_BLOCKED && wall->wakings.ids_differ &&
                                             !watch->known_to_wakings && item->time > wall->start;
    bool ok = enter(wall, watch, RS_STATE_RUNNING, NULL, item->time);
    watch->wait_stack = RS_NONE;
    watch->has_borrowed = false;
    watch->cause = (struct rs_wait_cause){0};
    return ok;
}

static bool end_life(struct rs_wall *wall, struct watch *watch, uint64_t now)
{
    watch->exited = true;
    return enter(wall, watch, RS_STATE_RUNNING, NULL, now) &&
           (!watch->thread || place_unsampled(wall, watch, watch->unplaced, now));
}

/* The records after an exec tell which thread called it. Its life under that id ended there. */
static bool end_former_life(struct rs_wall *wall, const struct rs_thread *thread, uint64_t now)
{
    struct watch *former = thread->former_tid ? rs_map_pointer(&wall->threads, (uint32_t)thread->former_tid) : NULL;
    if (!former || former->exited || !former->thread || former->thread->birth > thread->serial)
        return true;
    const struct watch *present = rs_map_pointer(&wall->threads, (uint32_t)thread->tid);
    return end_life(wall, former, present && !present->thread ? present->since : now);
}

static bool on_exit_or_rename(struct rs_wall *wall, const struct rs_pipeline_item *item)
{
    bool exits = item->record->type == PERF_RECORD_EXIT, execs = rs_is_exec(item->record);
    struct watch *watch = rs_map_pointer(&wall->threads, (uint32_t)item->task.thread->tid);
    /* A launched command is recorded from its exec on, and a thread that calls exec takes the main thread's id. */
    if (execs && (!watch || watch->exited))
        return new_watch(wall, (uint32_t)item->task.thread->tid, RS_STATE_RUNNING, item->time) != NULL;
    if (!exits || (watch && watch->exited))
        return true;
    return (watch = watch_of(wall, item, RS_STATE_RUNNING)) && end_life(wall, watch, item->time);
}

static bool on_fork(struct rs_wall *wall, const struct rs_pipeline_item *item)
{
    struct rs_record fork;
    if (rs_record_decode(&wall->header->events.items[item->layout_event].layout, item->record, &fork, NULL) < 0 ||
        (fork.misc & PERF_RECORD_MISC_FORK_EXEC) || !fork.sample_id.time)
        return true;
    struct watch *watch = new_watch(wall, fork.task.tid, RS_STATE_RUNNABLE, item->time);
    if (watch)
        watch->is_new = true;
    return watch != NULL;
}

static bool on_record(void *state, struct rs_totals *totals RS_UNUSED, const struct rs_pipeline_item *item)
{
    struct rs_wall *wall = state;
    if (!follow_parts(wall, item->time))
        return false;
    if (item->time < wall->part.start)
        return true;
    /* Records that describe what already ran have no time, or a stale one, so they cannot mark the start. */
    uint32_t type = item->record->type;
    bool describes = !rs_is_switch(item->record) && !rs_is_exec(item->record);
    uint64_t noted_start;
    if (describes && !wall->start && !rs_header_note_number(wall->header, RS_NOTE_START_TIME, &noted_start))
        return true;
    if (!has_switches(wall) || !item->time || !concerns_a_thread(wall, item))
        return true;
    if (!end_former_life(wall, item->task.thread, item->time))
        return false;
    switch (type) {
    case PERF_RECORD_SWITCH:
    case PERF_RECORD_SWITCH_CPU_WIDE:
        return on_switch(wall, item);
    case PERF_RECORD_EXIT:
    case PERF_RECORD_COMM:
        return on_exit_or_rename(wall, item);
    case PERF_RECORD_FORK:
        return on_fork(wall, item);
    default:
        return true;
    }
}

static bool on_waking(struct rs_wall *wall, const struct rs_pipeline_item *item)
{
    struct rs_waking waking;
    if (!rs_wakings_read(&wall->wakings, item, &waking))
        return false;
    struct watch *watch = rs_map_pointer(&wall->threads, waking.tid);
    if (!watch || watch->exited || (wall->wakings.ids_differ && !watch->known_to_wakings))
        return true;
    if (watch->state == RS_STATE_RUNNING)
        set_early_waking(watch, waking, item->time);
    return watch->state != RS_STATE_BLOCKED || wake(wall, watch, &waking, item->time);
}

static bool on_cpu_sample(struct rs_wall *wall, struct watch *watch, const struct rs_pipeline_item *item,
                          uint32_t stack, const char *syscall)
{
    const struct perf_event_attr *attr = &wall->header->events.items[item->event].attr;
    uint64_t stands_for = rs_sampled_time(attr, 1, item->period);
    if (!has_switches(wall))
        watch->unplaced = stands_for;
    else if (watch->state == RS_STATE_RUNNING)
        keep_running(wall, watch, item->time);
    else if (!enter(wall, watch, RS_STATE_RUNNING, NULL, item->time))
        return false;

    /*
     * A sample claims the time since the one before. The gap varies as a thread moves between CPUs, each with its own
     * timer; a longer one is steal, kernel time that was hidden, or lost samples, and belongs to no known stack.
     */
    uint64_t most = !stands_for            ? UINT64_MAX
                    : wall->unplaced_steal ? stands_for
                    : attr->exclude_kernel ? stands_for + stands_for / 16
                                           : 4 * stands_for;
    uint64_t claimed = RS_MIN(watch->unplaced, most), rest = watch->unplaced - claimed;
    if (rest / 2 > stands_for && !place_gap(wall, watch, rest - stands_for, item->time - RS_MIN(claimed, item->time)))
        return false;
    if (stack == RS_NONE) {
        watch->unplaced -= claimed;
        return true;
    }
    /* The call is that of this sample alone. */
    uint32_t labels = watch->labels;
    bool ok = (!syscall || rs_totals_label(wall->totals, &watch->labels, (struct rs_label){"syscall", syscall})) &&
              place(wall, watch, RS_STATE_RUNNING, stack, claimed, item->time);
    watch->labels = labels;
    return ok;
}

/* Hybrid CPUs have one clock event for each kind of core. */
static bool places_running_time(const struct rs_wall *wall, uint32_t event)
{
    const struct rs_profile_event *events = wall->totals->events.items;
    return wall->clock_event != RS_NONE && events[event].whole == events[wall->clock_event].whole;
}

/* Switch records prove that a thread slept while /proc was read. One that is not known yet sleeps from the start. */
static bool slept_through(const struct rs_wall *wall, const struct rs_pipeline_item *item, uint64_t read_time)
{
    const struct watch *watch = rs_map_pointer(&wall->threads, (uint32_t)item->task.thread->tid);
    return !watch || item->time <= wall->start ||
           (watch->state != RS_STATE_RUNNING && watch->left_at + read_time <= item->time);
}

static bool on_sample(void *state, struct rs_totals *totals RS_UNUSED, struct rs_analysed_sample *sample)
{
    struct rs_wall *wall = state;
    const struct rs_pipeline_item *item = sample->item;
    if (!follow_parts(wall, item->time))
        return false;
    bool of_thread = concerns_a_thread(wall, item);
    if (rs_is_waking(&wall->wakings, item))
        return on_waking(wall, item);
    bool begins_wait = wall->totals->events.items[item->event].role == RS_ROLE_WAIT;
    if (!of_thread || (!begins_wait && !places_running_time(wall, item->event)))
        return true;

    struct rs_wait_cause cause = {0};
    /* Only a sample from /proc is in user mode. */
    bool is_late = begins_wait && (item->record->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_USER;
    if ((is_late || (begins_wait ? wall->wants_causes : wall->labels_syscalls)) &&
        !rs_wait_cause_read(&wall->causes, item, &cause))
        return false;
    if (cause.read_time && !slept_through(wall, item, cause.read_time))
        return true;
    struct watch *watch = watch_of(wall, item, RS_STATE_RUNNING);
    if (!watch || watch->exited)
        return watch != NULL;
    watch->cgroup = item->cgroup ? item->cgroup : watch->cgroup;
    watch->labels = sample->labels;
    if (!begins_wait)
        return on_cpu_sample(wall, watch, item, sample->stack, cause.syscall);
    watch->cause = cause;
    watch->wait_stack = sample->stack;
    watch->has_borrowed = false;
    int learned = watch->known_to_wakings ? 1 : rs_wakings_learn(&wall->wakings, item);
    watch->known_to_wakings = learned > 0;
    return learned >= 0;
}

/* Counts what each thread is doing up to the end of what was read. */
static bool finish(void *state, struct rs_totals *totals RS_UNUSED, bool forget_stacks)
{
    struct rs_wall *wall = state;
    uint64_t end = wall->part.end;
    if (!wall->part.start && !rs_header_note_number(wall->header, RS_NOTE_END_TIME, &end))
        end = wall->totals->account.last_time;
    return settle(wall, end, forget_stacks);
}

static int start(void *state, struct rs_totals *totals, const void *settings RS_UNUSED, struct rs_error *error)
{
    struct rs_wall *wall = state;
    if (!totals->options->wall)
        return 0;
    /* A wait may reach into the times that the filter keeps. */
    for (size_t i = 0; totals->options->filter.time && i < totals->header->events.count; i++)
        totals->every_stack[i] |= totals->events.items[i].role == RS_ROLE_WAIT;
    /* It may drop the task in which a waking came, whose stack tells whether that was the waker. */
    for (size_t i = 0; i < totals->header->events.count; i++)
        totals->every_stack[i] |= totals->events.items[i].role == RS_ROLE_WAKE &&
                                  (totals->header->events.items[i].attr.sample_type & PERF_SAMPLE_CALLCHAIN);
    struct rs_profile_event event = {"wall-time", RS_ROLE_WALL, .period_is_time = true};
    *wall = (struct rs_wall){totals->header, totals, totals->filter, rs_totals_add_event(totals, event)};
    wall->causes = (struct rs_wait_reader){totals->header, totals->stacks.locations.symbolizer};
    wall->labels_syscalls = rs_totals_wants_label(totals, "syscall");
    wall->wants_causes = totals->see_wait || wall->labels_syscalls || rs_totals_wants_label(totals, "reason");
    return wall->event == RS_NONE ? rs_fail_memory(error) : 1;
}

static bool publish(void *state, struct rs_profile *profile, const struct rs_renumbering *numbers RS_UNUSED)
{
    const struct rs_wall *wall = state;
    profile->wall_event = wall->event;
    return true;
}

const struct rs_analyser rs_wall_analyser = {
    sizeof(struct rs_wall), start, on_record, on_sample, finish, publish, release,
};
