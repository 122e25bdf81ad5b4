/* SPDX-License-Identifier: MIT */
/* every:INTERVAL. */
#include "base/clock.h"
#include "flight/watcher.h"

static int settle(struct rs_watcher *watcher, uint64_t now)
{
    uint64_t interval = watcher->trigger->duration;
    if (watcher->deadline == RS_NEVER)
        watcher->deadline = rs_session_account(watcher->around->session).start_time + interval;
    if (now < watcher->deadline)
        return 0;
    /* It fires as of its deadline, however late we are, so that one window starts just where the last one ended. */
    uint64_t due = now - (now - watcher->deadline) % interval;
    struct rs_firing firing = rs_firing_of(RS_TRIGGER_EVERY, watcher->trigger->text, watcher->deadline);
    rs_flight_fire(watcher->around, &firing);
    /* If we were held up for whole intervals, the last of them joins that snapshot, which then covers them all. */
    firing.time = due;
    if (due > watcher->deadline)
        rs_flight_fire(watcher->around, &firing);
    watcher->deadline = due + interval;
    return 0;
}

struct rs_watcher *rs_interval_watcher_new(const struct rs_trigger *trigger, const struct rs_surroundings *around,
                                           struct rs_error *error)
{
    static const struct rs_watcher_ops ops = {.settle = settle};
    return rs_watcher_new(sizeof(struct rs_watcher), &ops, trigger, around, error);
}
