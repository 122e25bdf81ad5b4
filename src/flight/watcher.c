/* SPDX-License-Identifier: MIT */
#include "flight/watcher.h"

void *rs_watcher_new(size_t size, const struct rs_watcher_ops *ops, const struct rs_trigger *trigger,
                     const struct rs_surroundings *around, struct rs_error *error)
{
    struct rs_watcher *watcher = calloc(1, size);
    if (watcher)
        *watcher = (struct rs_watcher){ops, trigger, around, .descriptor = -1, .deadline = RS_NEVER};
    else
        rs_error_set(error, ENOMEM, "out of memory");
    return watcher;
}

void rs_watcher_free(struct rs_watcher *watcher)
{
    if (watcher && watcher->around->session)
        rs_session_end_watches(watcher->around->session, &watcher->limiter);
    if (watcher && watcher->ops->release)
        watcher->ops->release(watcher);
    free(watcher);
}

int rs_watcher_fire_for_hit(const struct rs_watcher *watcher, const struct rs_moment *moment)
{
    struct rs_firing firing = rs_firing_of(watcher->trigger->kind, watcher->trigger->text, moment->time);
    firing.pid = (uint32_t)moment->task.thread->pid;
    firing.tid = (uint32_t)moment->task.thread->tid;
    /* Keeping every hit would let a busy event push the samples out of memory. */
    return rs_flight_fire(watcher->around, &firing) ? rs_history_add(watcher->around->history, moment) : 0;
}

void rs_watcher_pace(struct rs_watcher *watcher, uint64_t now)
{
    if (!watcher->limiter.stopped_at)
        return;
    if (!watcher->limited_until)
        rs_flight_warn(watcher->around,
                       "%s is hit so often that it would slow the program, so within a burst only some hits are seen",
                       watcher->trigger->text);
    watcher->limited_until = RS_NEVER;
    watcher->deadline = rs_budget_recovers_at(&watcher->limiter.budget);
    if (now < watcher->deadline)
        return;
    rs_session_resume_watches(watcher->around->session, &watcher->limiter);
    watcher->limited_until = now;
    watcher->deadline = RS_NEVER;
}
