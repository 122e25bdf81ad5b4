/* SPDX-License-Identifier: MIT */
#include "flight/watchers.h"

#include <stdio.h>

#include "count/marker/source.h"
#include "flight/watch_crash.h"

static struct rs_watcher *make_marker_watcher(struct rs_watchers *watchers, const struct rs_flight_settings *settings,
                                              const struct rs_surroundings *around, const struct rs_trigger *trigger,
                                              struct rs_error *error)
{
    if (trigger->kind == RS_TRIGGER_CALLS) {
        rs_error_set(error, EINVAL, "--calls takes a function; give a marker to -e, or a pair to flight's slow:");
        return NULL;
    }
    if (!rs_markers_are_probes(settings->parser))
        return rs_function_watcher_new(trigger, around, settings->window, error);
    struct rs_watcher *probes = rs_marker_watcher_new(trigger, around, settings->parser, error);
    if (!probes || trigger->kind != RS_TRIGGER_SLOW)
        return probes;
    /* It settles first, so that the probes open again as soon as it has ended. */
    if ((watchers->items[watchers->count] = rs_stand_in_watcher_new(probes, settings->window, error))) {
        watchers->count++;
        return probes;
    }
    rs_watcher_free(probes);
    return NULL;
}

static struct rs_watcher *make_watcher(struct rs_watchers *watchers, const struct rs_flight_settings *settings,
                                       const struct rs_surroundings *around, const struct rs_trigger *trigger,
                                       struct rs_error *error)
{
    if (trigger->is_marker)
        return make_marker_watcher(watchers, settings, around, trigger, error);
    switch (trigger->kind) {
    case RS_TRIGGER_CRASH:
        return watchers->crash = rs_crash_watcher_new(trigger, around, settings->parser, error);
    case RS_TRIGGER_EVENT:
        return rs_event_watcher_new(trigger, around, settings->parser, error);
    case RS_TRIGGER_CPU:
        return rs_cpu_watcher_new(trigger, around, error);
    case RS_TRIGGER_RSS:
        return rs_memory_watcher_new(trigger, around, error);
    case RS_TRIGGER_EVERY:
        return rs_interval_watcher_new(trigger, around, error);
    default:
        return rs_function_watcher_new(trigger, around, settings->window, error);
    }
}

int rs_watchers_init(struct rs_watchers *watchers, const struct rs_flight_settings *settings,
                     const struct rs_surroundings *around, struct rs_error *error)
{
    const struct rs_capture_target *target = around->target;
    for (size_t i = 0; i < settings->trigger_count; i++) {
        const struct rs_trigger *trigger = &watchers->triggers[i];
        watchers->triggers[i] = settings->triggers[i];
        if (trigger->kind == RS_TRIGGER_EXIT && rs_capture_target_is_cpu_wide(target) && !target->command)
            return rs_fail(error, EINVAL, "trigger 'exit' needs a command or a process, which can end");
        if (trigger->kind == RS_TRIGGER_EXIT)
            watchers->on_exit = trigger;
        if (trigger->kind == RS_TRIGGER_EXIT || (trigger->kind == RS_TRIGGER_CRASH && watchers->crash))
            continue;
        if (watchers->count + 1 + (*trigger->last_marker != 0) > RS_MAX_TRIGGERS)
            return rs_fail(error, EINVAL, "there may be at most %d triggers, and a pair of markers counts as two",
                           RS_MAX_TRIGGERS);
        struct rs_watcher *watcher = make_watcher(watchers, settings, around, trigger, error);
        if (!watcher)
            return -error->code;
        watchers->items[watchers->count++] = watcher;
    }
    return 0;
}

/* The events that snapshots leave out come last, so that the others keep their indexes. */
void rs_watchers_plan(struct rs_watchers *watchers, struct rs_plan_settings *plan)
{
    plan->triggers = watchers->planned;
    for (int hidden = 0; hidden < 2; hidden++) {
        for (size_t i = 0; i < watchers->count; i++) {
            struct rs_watcher *watcher = watchers->items[i];
            if (!watcher->planned.attr || watcher->in_snapshots == hidden)
                continue;
            watcher->position = plan->trigger_count++;
            watchers->planned[watcher->position] = watcher->planned;
            watchers->hidden_events += (size_t)hidden;
        }
    }
}

int rs_watchers_take(const struct rs_watchers *watchers, const struct rs_moment *moment, const struct rs_sample *sample)
{
    int result = 0;
    for (size_t i = 0; result >= 0 && i < watchers->count; i++)
        if (watchers->items[i]->ops->take)
            result = watchers->items[i]->ops->take(watchers->items[i], moment, sample);
    return result;
}

void rs_watchers_sweep(const struct rs_watchers *watchers, struct rs_stage *stage)
{
    for (size_t i = 0; i < watchers->count; i++)
        if (watchers->items[i]->ops->before_sweep)
            watchers->items[i]->ops->before_sweep(watchers->items[i]);
    rs_stage_sweep(stage);
    for (size_t i = 0; i < watchers->count; i++)
        if (watchers->items[i]->ops->after_sweep)
            watchers->items[i]->ops->after_sweep(watchers->items[i]);
}

void rs_watchers_name_limited(const struct rs_watchers *watchers, uint64_t since, char *text, size_t size)
{
    for (size_t i = 0; i < watchers->count; i++) {
        size_t length = strlen(text);
        /* A stand-in has answered for the watcher that follows it. */
        if (i && watchers->items[i]->trigger == watchers->items[i - 1]->trigger)
            continue;
        if (watchers->items[i]->limited_until > since || watchers->items[i]->limiter.stopped_at)
            snprintf(text + length, size - length, "%s%s", length ? ", " : "", watchers->items[i]->trigger->text);
    }
}

int rs_watchers_settle(const struct rs_watchers *watchers, struct rs_error *error)
{
    uint64_t now = rs_now();
    for (size_t i = 0; i < watchers->count; i++) {
        struct rs_watcher *watcher = watchers->items[i];
        if (watcher->ops->settle && watcher->ops->settle(watcher, now) < 0)
            return rs_fail_memory(error);
        watcher->is_ready = false;
    }
    return 0;
}

int rs_watchers_verify(struct rs_watchers *watchers, struct rs_error *error)
{
    int result = 0;
    for (size_t i = 0; !watchers->verified && result == 0 && i < watchers->count; i++)
        if (watchers->items[i]->ops->verify)
            result = watchers->items[i]->ops->verify(watchers->items[i], error);
    watchers->verified = true;
    return result;
}

int rs_watchers_attach(const struct rs_watchers *watchers, struct rs_error *error)
{
    int result = 0;
    for (size_t i = 0; result == 0 && i < watchers->count; i++)
        if (watchers->items[i]->ops->attach)
            result = watchers->items[i]->ops->attach(watchers->items[i], error);
    return result;
}

void rs_watchers_free(struct rs_watchers *watchers)
{
    for (size_t i = 0; i < watchers->count; i++)
        rs_watcher_free(watchers->items[i]);
}
