/* SPDX-License-Identifier: MIT */
#include "latency/lives.h"

#include <linux/futex.h>

#include "base/clock.h"
#include "codec/record.h"
#include "latency/kinds.h"
#include "latency/quota.h"
#include "latency/search.h"
#include "profile/roles.h"

#define SHORTEST_TIMEOUT (10 * RS_MILLISECOND)
#define LONGEST_CHECK RS_MILLISECOND

static struct rs_life new_life(uint32_t parent, uint64_t start)
{
    return (struct rs_life){.parent = parent, .start = start, .end = UINT64_MAX, .cpu = RS_NONE};
}

static struct rs_life take_unborn(struct rs_lives *lives, uint32_t tid)
{
    const struct rs_map_entry *entry = rs_map_find(&lives->unborn_by_tid, tid);
    if (!entry)
        return new_life(RS_NONE, 0);
    struct rs_life life = lives->unborn.items[entry->value];
    rs_map_remove(&lives->unborn_by_tid, tid);
    return life;
}

uint32_t rs_life_of(struct rs_lives *lives, const struct rs_thread *thread)
{
    uint32_t name = rs_totals_thread(lives->totals, thread);
    struct rs_map_entry *entry = name == RS_NONE ? NULL : rs_map_insert(&lives->by_tid, (uint32_t)thread->tid);
    if (!entry)
        return RS_NONE;
    if (!entry->value || rs_lives_thread(lives, lives->all.items[entry->value - 1].name)->birth != thread->birth) {
        if (!rs_vector_push(&lives->all, take_unborn(lives, (uint32_t)thread->tid)))
            return RS_NONE;
        entry->value = lives->all.count;
    }
    lives->all.items[entry->value - 1].name = name;
    return (uint32_t)entry->value - 1;
}

static void see_time(struct rs_lives *lives, uint64_t time)
{
    lives->first_time = lives->first_time ? lives->first_time : time;
    lives->last_time = RS_MAX(lives->last_time, time);
}

static enum rs_ending ending_of(const struct rs_wait *wait)
{
    if (wait->is_open)
        return RS_ENDING_NONE;
    return wait->waker ? RS_ENDING_THREAD : RS_ENDING_UNSEEN;
}

static bool is_futex_wait(const struct rs_wait_cause *cause)
{
    return cause->has_arguments && cause->syscall && strcmp(cause->syscall, "futex") == 0;
}

static bool add_wait(struct rs_life *life, struct rs_life_wait kept)
{
    if (life->waits.count) {
        struct rs_life_wait *last = &life->waits.items[life->waits.count - 1];
        /* Only a waking makes a blocked thread runnable, and this one named no task. */
        if (last->end == kept.start && last->state == RS_STATE_BLOCKED && last->ending == RS_ENDING_UNSEEN &&
            kept.state == RS_STATE_RUNNABLE)
            last->ending = RS_ENDING_INTERRUPT;
        kept.start = RS_MAX(kept.start, last->end);
    }
    return kept.start >= kept.end || rs_vector_push(&life->waits, kept);
}

static bool see_wait(void *context, struct rs_totals *totals, const struct rs_wait *wait)
{
    struct rs_lives *lives = context;
    if (wait->end <= lives->keeps_from)
        return true;
    uint32_t waker = wait->waker ? rs_life_of(lives, wait->waker) : RS_NONE, index = rs_life_of(lives, wait->thread);
    if (index == RS_NONE || (wait->waker && waker == RS_NONE) || !rs_totals_keep_stack(totals, wait->stack))
        return false;
    struct rs_life *life = &lives->all.items[index];
    life->is_recorded = true;
    if (wait->is_steal)
        return rs_vector_push(&life->samples, (struct rs_life_sample){wait->end, wait->end - wait->start, life->name,
                                                                      wait->stack, .is_steal = true});
    bool is_blocked = wait->state == RS_STATE_BLOCKED, on_futex = is_blocked && is_futex_wait(&wait->cause);
    return add_wait(life, (struct rs_life_wait){
                              .start = wait->start,
                              .end = wait->end,
                              .futex = on_futex ? wait->cause.argument : 0,
                              .name = life->name,
                              .stack = wait->stack,
                              .waker = waker,
                              .waker_name = wait->waker ? lives->all.items[waker].name : RS_NONE,
                              .first_cpu = life->cpu,
                              .cpu = wait->cpu,
                              .state = (uint8_t)wait->state,
                              .reason = (uint8_t)(is_blocked ? wait->cause.reason : RS_WAIT_UNKNOWN),
                              .ending = (uint8_t)(is_blocked ? ending_of(wait) : RS_ENDING_UNSEEN),
                              .delay = !is_blocked && life->idled_at == wait->start ? RS_DELAY_QUOTA : RS_DELAY_TASKS,
                              .may_be_shared = on_futex && !(wait->cause.operation & FUTEX_PRIVATE_FLAG),
                              .was_preempted = !is_blocked && wait->was_preempted,
                              .is_borrowed = wait->is_borrowed,
                          });
}

int rs_lives_start(struct rs_lives *lives, struct rs_totals *totals, struct rs_error *error)
{
    if (rs_latency_need_waits(totals, error) < 0)
        return -ENODATA;
    lives->totals = totals;
    lives->clock_event = rs_wall_clock_event(totals);
    for (size_t i = 0; i < totals->header->events.count; i++) {
        totals->every_stack[i] = true;
        lives->has_wakings |= totals->events.items[i].role == RS_ROLE_WAKE;
    }
    totals->see_wait = see_wait;
    totals->wait_context = lives;
    return 1;
}

static bool see_fork(struct rs_lives *lives, const struct rs_pipeline_item *item, uint32_t parent)
{
    struct rs_record fork;
    if (rs_record_decode(&lives->totals->header->events.items[item->layout_event].layout, item->record, &fork, NULL) <
            0 ||
        (fork.misc & PERF_RECORD_MISC_FORK_EXEC) || !fork.sample_id.time)
        return true;
    struct rs_map_entry *entry = rs_map_insert(&lives->unborn_by_tid, fork.task.tid);
    if (!entry)
        return false;
    entry->value = lives->unborn.count;
    return rs_vector_push(&lives->unborn, new_life(parent, item->time));
}

/* Only a quota makes a CPU go idle while a thread is ready for it. */
static bool leaves_cpu_idle(const struct rs_totals *totals, const struct rs_pipeline_item *item)
{
    struct rs_record record;
    return item->record->type == PERF_RECORD_SWITCH_CPU_WIDE &&
           (item->record->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT) &&
           !rs_header_note(totals->header, RS_NOTE_PID_NAMESPACE) &&
           rs_record_decode(&totals->header->events.items[item->layout_event].layout, item->record, &record, NULL) >=
               0 &&
           !record.context_switch.other_tid;
}

bool rs_lives_record(void *state, struct rs_totals *totals, const struct rs_pipeline_item *item)
{
    struct rs_lives *lives = state;
    uint32_t type = item->record->type;
    bool switches = rs_is_switch(item->record), execs = rs_is_exec(item->record);
    if (!item->time || !item->task.thread || item->task.thread->tid <= 0 ||
        (!switches && !execs && type != PERF_RECORD_FORK && type != PERF_RECORD_EXIT))
        return true;
    uint32_t index = rs_life_of(lives, item->task.thread);
    if (index == RS_NONE)
        return false;
    struct rs_life *life = &lives->all.items[index];
    if (switches)
        see_time(lives, item->time);
    if (switches && (item->record->misc & PERF_RECORD_MISC_SWITCH_OUT))
        life->cpu = item->cpu;
    if (leaves_cpu_idle(totals, item))
        life->idled_at = item->time;
    /* A launched command is recorded from its exec on. */
    if (execs && !life->is_recorded && !life->start)
        life->start = item->time;
    /* A thread that calls exec takes the id of the main thread, which has exited. */
    if (execs || type == PERF_RECORD_EXIT)
        life->end = execs ? UINT64_MAX : item->time;
    life->is_recorded |= type != PERF_RECORD_FORK;
    return type != PERF_RECORD_FORK || see_fork(lives, item, index);
}

bool rs_lives_sample(void *state, struct rs_totals *totals RS_UNUSED, struct rs_analysed_sample *sample)
{
    struct rs_lives *lives = state;
    const struct rs_pipeline_item *item = sample->item;
    const struct rs_profile_event *events = lives->totals->events.items;
    if (lives->clock_event == RS_NONE || events[item->event].whole != events[lives->clock_event].whole ||
        !item->task.thread || item->task.thread->tid <= 0)
        return true;
    see_time(lives, item->time);
    uint32_t index = rs_life_of(lives, item->task.thread);
    if (index == RS_NONE)
        return false;
    struct rs_life *life = &lives->all.items[index];
    life->is_recorded = true;
    uint64_t weight = rs_sampled_time(&lives->totals->header->events.items[item->event].attr, 1, item->period);
    return item->time < lives->keeps_from ||
           (rs_totals_keep_stack(lives->totals, sample->stack) &&
            rs_vector_push(&life->samples, (struct rs_life_sample){item->time, weight, life->name, sample->stack}));
}

static int compare_samples(const void *left, const void *right)
{
    const struct rs_life_sample *a = left, *b = right;
    return a->time != b->time ? RS_COMPARE(a->time, b->time) : RS_COMPARE(a->stack, b->stack);
}

/* Steal is told of after the sample that ends it, and a damaged file may have any order. */
static void order_samples(struct rs_life *life)
{
    size_t at = 1;
    while (at < life->samples.count && life->samples.items[at - 1].time <= life->samples.items[at].time)
        at++;
    if (at < life->samples.count)
        rs_vector_sort(&life->samples, compare_samples);
}

/* As when PostgreSQL wakes to look for a deadlock, and goes back to waiting for the same row. */
static bool only_timed_out(const struct rs_life_wait *wait, const struct rs_life_wait *next, uint64_t run_between)
{
    return wait->end - wait->start >= SHORTEST_TIMEOUT && run_between < LONGEST_CHECK && wait->stack == next->stack &&
           wait->futex == next->futex && !wait->is_borrowed && !next->is_borrowed &&
           (wait->reason == RS_WAIT_LOCK || wait->reason == RS_WAIT_POLL);
}

static void find_awaited(struct rs_life *life)
{
    const struct rs_life_wait *next = NULL;
    uint64_t run_between = 0;
    for (size_t i = life->waits.count; i--;) {
        struct rs_life_wait *wait = &life->waits.items[i];
        run_between += i + 1 < life->waits.count ? wait[1].start - wait->end : 0;
        wait->awaited = wait->waker;
        if (wait->state != RS_STATE_BLOCKED)
            continue;
        if (wait->waker == RS_NONE && next && only_timed_out(wait, next, run_between))
            wait->awaited = next->awaited;
        next = wait;
        run_between = 0;
    }
}

/* A wait that borrows a stack borrows its futex too, if the thread was seen to wait on only one there. */
static bool lend_futexes(struct rs_life *life)
{
    struct rs_map only = {0};
    struct rs_life_wait *end = life->waits.items + life->waits.count, several = {0};
    bool ok = true;
    for (struct rs_life_wait *wait = life->waits.items; ok && wait < end; wait++) {
        struct rs_map_entry *entry = wait->futex ? rs_map_insert(&only, wait->stack) : NULL;
        const struct rs_life_wait *known = entry ? entry->pointer : NULL;
        ok = entry || !wait->futex;
        if (entry)
            entry->pointer = !known || known->futex == wait->futex ? wait : &several;
    }
    for (struct rs_life_wait *wait = life->waits.items; ok && wait < end; wait++) {
        const struct rs_life_wait *lender =
            wait->is_borrowed && wait->reason == RS_WAIT_LOCK ? rs_map_pointer(&only, wait->stack) : NULL;
        if (lender) {
            wait->futex = lender->futex;
            wait->may_be_shared = lender->may_be_shared;
        }
    }
    rs_map_free(&only);
    return ok;
}

bool rs_lives_seal(struct rs_lives *lives, const struct rs_profile *profile, const struct rs_renumbering *numbers)
{
    uint64_t noted;
    lives->profile = profile;
    lives->numbers = numbers;
    if (rs_header_note_number(profile->header, RS_NOTE_START_TIME, &noted) && noted)
        lives->first_time = noted;
    if (rs_header_note_number(profile->header, RS_NOTE_END_TIME, &noted))
        lives->last_time = noted;
    for (size_t i = 0; i < lives->all.count; i++) {
        struct rs_life *life = &lives->all.items[i];
        life->start = RS_MAX(life->start, lives->first_time);
        life->end = life->is_recorded ? RS_MAX(life->start, RS_MIN(life->end, lives->last_time)) : life->start;
        order_samples(life);
        find_awaited(life);
        if (life->waits.count && !lend_futexes(life))
            return false;
    }
    return rs_mark_throttled_waits(lives);
}

void rs_lives_free(struct rs_lives *lives)
{
    for (size_t i = 0; i < lives->all.count; i++) {
        rs_vector_free(&lives->all.items[i].waits);
        rs_vector_free(&lives->all.items[i].samples);
    }
    rs_vector_free(&lives->all);
    rs_vector_free(&lives->unborn);
    rs_map_free(&lives->by_tid);
    rs_map_free(&lives->unborn_by_tid);
}

size_t rs_life_wait_after(const struct rs_life *life, uint64_t time)
{
    return rs_first_after(&life->waits, struct rs_life_wait, end, time);
}

size_t rs_life_sample_after(const struct rs_life *life, uint64_t time)
{
    return rs_first_after(&life->samples, struct rs_life_sample, time, time);
}
