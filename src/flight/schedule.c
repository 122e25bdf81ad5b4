/* SPDX-License-Identifier: MIT */
#include "flight/schedule.h"

/* The others are wanted each time: someone waits for them, or they cannot repeat quickly. */
static bool comes_in_bursts(enum rs_trigger_kind kind)
{
    return kind == RS_TRIGGER_CALL || kind == RS_TRIGGER_SLOW || kind == RS_TRIGGER_CPU || kind == RS_TRIGGER_EVENT ||
           kind == RS_TRIGGER_SIGNAL;
}

/* When firings share a snapshot, the one that explains most names it. */
static int weight(enum rs_trigger_kind kind)
{
    return kind == RS_TRIGGER_CRASH ? 2 : comes_in_bursts(kind);
}

/* A burst that never ends still gives a snapshot for each window, so that none of it goes unseen. */
static bool continues_burst(struct rs_schedule *schedule, uint64_t time)
{
    bool continues = schedule->last_in_burst && time < schedule->last_in_burst + schedule->burst &&
                     time < schedule->last_ordered + schedule->window;
    schedule->last_in_burst = RS_MAX(schedule->last_in_burst, time);
    if (!continues)
        schedule->last_ordered = time;
    return continues;
}

static void note_missed(struct rs_schedule *schedule, const struct rs_firing *firing)
{
    struct rs_missed_firings *missed = &schedule->missed;
    if (schedule->is_continuous ||
        firing->time <= (schedule->is_pending ? schedule->pending.end : schedule->taken_until))
        return;
    missed->first = missed->count++ ? RS_MIN(missed->first, firing->time) : firing->time;
    missed->last = RS_MAX(missed->last, firing->time);
    if (firing->start)
        missed->longest_call = RS_MAX(missed->longest_call, firing->time - firing->start);
}

bool rs_schedule_fire(struct rs_schedule *schedule, const struct rs_firing *firing)
{
    struct rs_snapshot_order *pending = &schedule->pending;
    if (comes_in_bursts(firing->kind) && continues_burst(schedule, firing->time)) {
        schedule->suppressed++;
        pending->joined += schedule->is_pending;
        note_missed(schedule, firing);
        return false;
    }
    bool has_sequel = firing->kind != RS_TRIGGER_EXIT && firing->kind != RS_TRIGGER_EVERY;
    uint64_t start = rs_time_before(firing->time, schedule->window);
    uint64_t end = firing->time + (has_sequel ? schedule->after : 0);
    if (!schedule->is_pending) {
        *pending = (struct rs_snapshot_order){*firing, start, end};
        return schedule->is_pending = true;
    }
    pending->joined++;
    pending->start = RS_MIN(pending->start, start);
    if (weight(firing->kind) <= weight(pending->firing.kind)) {
        /* The exit that follows a crash adds nothing to it. Nor may firings put a snapshot off for ever. */
        if (firing->kind != RS_TRIGGER_EXIT || pending->firing.kind != RS_TRIGGER_CRASH)
            pending->end = RS_MAX(pending->end, firing->time);
        return false;
    }
    pending->firing = *firing;
    pending->end = RS_MAX(pending->end, end);
    return true;
}

bool rs_schedule_take(struct rs_schedule *schedule, uint64_t now, bool hurry, struct rs_snapshot_order *order)
{
    if (!schedule->is_pending || (now < schedule->pending.end && !hurry))
        return false;
    schedule->is_pending = false;
    *order = schedule->pending;
    if (schedule->is_continuous) {
        order->start = schedule->unwritten_since;
        order->end = now;
    }
    schedule->taken_until = order->end = RS_MIN(order->end, now);
    if (order->start <= schedule->missed.first && schedule->missed.last <= order->end)
        schedule->missed = (struct rs_missed_firings){0};
    return true;
}

uint64_t rs_schedule_missed_at(const struct rs_schedule *schedule)
{
    return schedule->missed.count && !schedule->is_pending ? schedule->last_in_burst + schedule->burst : RS_NEVER;
}

bool rs_schedule_take_missed(struct rs_schedule *schedule, uint64_t now, bool hurry, struct rs_missed_firings *missed)
{
    if (!schedule->missed.count || (now < rs_schedule_missed_at(schedule) && !hurry))
        return false;
    *missed = schedule->missed;
    schedule->missed = (struct rs_missed_firings){0};
    return true;
}

uint64_t rs_schedule_needed_since(const struct rs_schedule *schedule, uint64_t now)
{
    if (schedule->is_continuous)
        return schedule->unwritten_since;
    uint64_t since = rs_time_before(now, schedule->window);
    return schedule->is_pending ? RS_MIN(since, schedule->pending.start) : since;
}
