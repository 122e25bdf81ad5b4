/* SPDX-License-Identifier: MIT */
#include "capture/wait_limiter.h"

#include <inttypes.h>

#include "capture/drain.h"
#include "capture/event_channel.h"
#include "capture/late_stacks.h"

/* Of the kernel's chain, the registers and the copy; and of a switch's two records, or a waking's. */
#define STACK_COST (8 * RS_MICROSECOND)
#define RECORD_COST RS_MICROSECOND
/* These are shares of one CPU. */
#define USUAL_PERCENT 10
#define HIGH_PERCENT 5
#define LEAST_READING_PERCENT 3
#define COUNTING_TIME (RS_SECOND / 5)
/* The drain comes round this often, until the event has stayed on for BUSY_TIME. Rounds have their cost too. */
#define ROUND RS_LATE_STACK_ROUND
#define THRIFTY_ROUND (16 * RS_MILLISECOND)
#define BUSY_TIME (RS_SECOND / 4)

struct rs_wait_limiter {
    struct rs_late_stacks late;
    struct rs_session *session;
    struct rs_event *event;           /* that takes the stacks; NULL when this user gets none */
    struct rs_event *others;          /* that sees other tasks' switches, and is on and off with it; or NULL */
    struct rs_event *softirq_wakings; /* likewise, but only for a thrifty limiter: each takes a kernel stack */
    bool reads_all;                   /* the event never fires, so every stack comes from /proc */
    uint64_t switch_cost;
    unsigned percent;

    struct rs_budget budget;
    bool is_paused; /* by the session, which then owns the event */
    bool is_off;
    uint64_t limited_at; /* the last round in which it was off; or 0 */
    uint64_t off_until;  /* on the records' clock: earlier waits may lack their stacks */

    uint32_t cpu; /* whose switches are being drained */
    uint64_t on_cpu, on_busiest_cpu;
    uint64_t counting_since, counted, last_high_rate;
    _Atomic uint64_t high_rate; /* of switches on one CPU, for each second; 0 while it costs little */
    _Atomic bool has_limited;
    bool told_of_cost, told_of_limit; /* the session's thread's */
};

static struct rs_wait_limiter *self_of(const struct rs_channel *channel)
{
    return RS_CONTAINER_OF(channel, struct rs_wait_limiter, late.channel);
}

static void note_switch(void *context, const struct rs_layout *layout, const struct perf_event_header *record)
{
    struct rs_wait_limiter *limiter = context;
    if (record->type != PERF_RECORD_SWITCH && record->type != PERF_RECORD_SWITCH_CPU_WIDE)
        return;
    bool leaves = record->misc & PERF_RECORD_MISC_SWITCH_OUT;
    uint32_t cpu = rs_record_cpu(layout, record);
    limiter->on_cpu = (cpu == limiter->cpu ? limiter->on_cpu : 0) + leaves;
    limiter->on_busiest_cpu = RS_MAX(limiter->on_busiest_cpu, limiter->on_cpu);
    limiter->cpu = cpu;

    bool blocks = leaves && !(record->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT);
    if (limiter->off_until)
        rs_late_stacks_note(&limiter->late, layout, record,
                            blocks && (limiter->is_off || rs_record_time(layout, record) < limiter->off_until));
}

/* Twice, since a thread that starts meanwhile may copy the old state. With many threads, this too has its cost. */
static void turn(struct rs_wait_limiter *limiter, bool off, uint64_t now)
{
    uint64_t began = rs_clock_read(CLOCK_THREAD_CPUTIME_ID);
    for (int i = 0; i < 2; i++)
        (off ? rs_event_disable : rs_event_enable)(limiter->event, NULL);
    if (limiter->others)
        (off ? rs_event_disable : rs_event_enable)(limiter->others, NULL);
    if (limiter->softirq_wakings)
        (off ? rs_event_disable : rs_event_enable)(limiter->softirq_wakings, NULL);
    rs_budget_spend(&limiter->budget, now, (rs_clock_read(CLOCK_THREAD_CPUTIME_ID) - began) / limiter->percent);
    limiter->is_off = off;
    limiter->off_until = rs_session_now(limiter->session);
}

static uint64_t percent_spent(const struct rs_wait_limiter *limiter, uint64_t rate)
{
    uint64_t on_stacks =
        limiter->event && !limiter->reads_all ? RS_MIN(rate * STACK_COST * 100 / RS_SECOND, limiter->percent) : 0;
    return RS_MIN(rate * limiter->switch_cost * 100 / RS_SECOND + on_stacks, 90);
}

static uint64_t rate_of(const struct rs_wait_limiter *limiter, uint64_t now)
{
    return limiter->counted * RS_SECOND / RS_MAX(now - limiter->counting_since, ROUND);
}

static void end_count(struct rs_wait_limiter *limiter, uint64_t now)
{
    uint64_t rate = rate_of(limiter, now);
    bool is_high = percent_spent(limiter, rate) >= HIGH_PERCENT;
    /* One count may have caught only the start of a burst. */
    if (limiter->limited_at || (is_high && limiter->last_high_rate))
        limiter->high_rate = RS_MAX(RS_MAX(rate, limiter->last_high_rate), 1);
    limiter->has_limited = limiter->limited_at != 0;
    limiter->last_high_rate = is_high ? rate : 0;
    limiter->counting_since = now;
    limiter->counted = 0;
}

static void set_rounds(struct rs_wait_limiter *limiter, bool on)
{
    bool is_thrifty = limiter->percent < USUAL_PERCENT && !limiter->reads_all;
    rs_late_stacks_set_rounds(&limiter->late, !on ? 0 : is_thrifty ? THRIFTY_ROUND : ROUND);
    if (!on)
        limiter->off_until = 0;
}

static void limit(struct rs_wait_limiter *limiter, uint64_t switches, uint64_t now, struct rs_load *load)
{
    if (!limiter->is_off)
        rs_budget_spend(&limiter->budget, now, switches * STACK_COST / limiter->percent);
    if (limiter->is_off != rs_budget_is_spent(&limiter->budget, now))
        turn(limiter, !limiter->is_off, now);
    /* The warning is to give the rate of the burst, not that of the calm before it. */
    if (limiter->is_off && !limiter->limited_at) {
        limiter->last_high_rate = RS_MAX(limiter->last_high_rate, rate_of(limiter, now));
        limiter->counting_since = now;
        limiter->counted = 0;
    }
    if (limiter->is_off)
        limiter->limited_at = now;
    set_rounds(limiter, limiter->off_until &&
                            (rs_late_stacks_read(&limiter->late, load) || now <= limiter->limited_at + BUSY_TIME));
}

/* It comes after the switches in each round. */
static void drain(struct rs_channel *channel, struct rs_load *load)
{
    struct rs_wait_limiter *limiter = self_of(channel);
    uint64_t now = rs_now(), switches = limiter->on_busiest_cpu;
    limiter->on_cpu = limiter->on_busiest_cpu = 0;
    limiter->counted += switches;
    if (limiter->reads_all && !limiter->is_paused)
        rs_late_stacks_read(&limiter->late, load);
    else if (limiter->event && !limiter->is_paused)
        limit(limiter, switches, now, load);
    if (now >= limiter->counting_since + COUNTING_TIME)
        end_count(limiter, now);
}

static int set_state(struct rs_channel *channel, enum rs_channel_state state, struct rs_error *error RS_UNUSED)
{
    struct rs_wait_limiter *limiter = self_of(channel);
    if (limiter->reads_all) {
        limiter->off_until = UINT64_MAX;
        set_rounds(limiter, true);
    }
    if (state == RS_CHANNEL_ON_AT_EXEC)
        return 0;
    limiter->is_paused = state == RS_CHANNEL_OFF;
    limiter->is_off = false;
    if (limiter->is_paused)
        set_rounds(limiter, false);
    return 0;
}

static void free_limiter(struct rs_channel *channel)
{
    rs_late_stacks_release(&self_of(channel)->late);
    free(self_of(channel));
}

struct rs_wait_limiter *rs_wait_limiter_new(struct rs_session *session, struct rs_event_channel *switches,
                                            struct rs_error *error)
{
    static const struct rs_channel_ops ops = {.drain = drain,
                                              .poll = rs_late_stacks_poll,
                                              .set_state = set_state,
                                              .leave_to_parent = rs_late_stacks_leave_to_parent,
                                              .free = free_limiter};
    const struct rs_plan *plan = rs_session_plan(session);
    struct rs_wait_limiter *limiter = rs_new(sizeof *limiter, error);
    if (!limiter)
        return NULL;
    *limiter = (struct rs_wait_limiter){
        .session = session,
        .switch_cost = RECORD_COST,
        .percent = plan->settings.wait_stack_percent ? plan->settings.wait_stack_percent : USUAL_PERCENT,
        .counting_since = rs_now(),
    };
    if (rs_late_stacks_init(&limiter->late, session, &ops, RS_MAX(limiter->percent, LEAST_READING_PERCENT), error) <
        0) {
        free(limiter);
        return NULL;
    }
    for (uint32_t i = 0; i < plan->events.count; i++) {
        const struct rs_planned_event *event = &plan->events.items[i];
        if (event->role == RS_PLAN_WAKE)
            limiter->switch_cost = 2 * RECORD_COST;
        if (limiter->percent < USUAL_PERCENT && event->role == RS_PLAN_SOFTIRQ_WAKE)
            limiter->softirq_wakings = rs_event_list_at(rs_session_events(session), i);
        if (event->role == RS_PLAN_OTHERS)
            limiter->others = rs_event_list_at(rs_session_events(session), i);
        /* Without a clock that we can read, a late stack could not be dated. */
        if (event->role == RS_PLAN_WAIT && event->attr.attr.use_clockid) {
            limiter->late.channel.first_event = i;
            limiter->reads_all = rs_planned_is_read_late(event);
            limiter->event = rs_event_list_at(rs_session_events(session), i);
        }
    }
    if (rs_drain_add(rs_session_drain(session), &limiter->late.channel, error) < 0)
        return NULL;
    switches->observe = note_switch;
    switches->observer = limiter;
    return limiter;
}

void rs_wait_limiter_obey(struct rs_wait_limiter *limiter, const char *name, bool enabled)
{
    if (limiter && limiter->event && strcmp(rs_event_name(limiter->event), name) == 0)
        set_state(&limiter->late.channel, enabled ? RS_CHANNEL_ON : RS_CHANNEL_OFF, NULL);
}

void rs_wait_limiter_warn(struct rs_wait_limiter *limiter, bool has_stopped)
{
    if (!limiter || limiter->told_of_limit)
        return;
    if (has_stopped && limiter->limited_at)
        end_count(limiter, rs_now());
    limiter->told_of_limit = limiter->has_limited;
    uint64_t rate = limiter->high_rate;
    if (rate && !limiter->told_of_cost)
        rs_session_warn(limiter->session,
                        "recording %" PRIu64 " context switches a second on one CPU costs the program roughly %" PRIu64
                        "%% of that CPU",
                        rate, RS_MAX(percent_spent(limiter, rate), 1));
    limiter->told_of_cost = rate != 0;
    if (limiter->told_of_limit)
        rs_session_warn(
            limiter->session, "to cost no more, only some of the shortest waits get stacks, and stand for the rest%s",
            limiter->softirq_wakings ? "; some waits on sockets lack their waker, which --off-cpu would keep" : "");
}
