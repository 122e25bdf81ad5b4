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
