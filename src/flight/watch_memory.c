/* SPDX-License-Identifier: MIT */
/* rss:SIZE. Each process is judged alone, since pages that several share would count several times in a sum. */
#include "base/clock.h"
#include "capture/heap/resident.h"
#include "flight/watcher.h"

#define SHORTEST_REST (20 * RS_MILLISECOND)
#define REST_FOR_EACH_PROCESS (2 * RS_MILLISECOND)

struct memory_watcher {
    struct rs_watcher watcher;
    /* The processes that have fired, and will not again until they have shrunk by a tenth. */
    struct rs_map large, still_large;
    uint64_t now, processes;
};

static int look_at(void *context, const struct rs_task *task, bool exited)
{
    struct memory_watcher *self = context;
    const struct rs_trigger *trigger = self->watcher.trigger;
    uint32_t pid = (uint32_t)task->thread->pid;
    /* One with no mappings is not the target's: it only woke one of its threads. */
    if (exited || task->thread->pid <= 0 || task->thread->pid != task->thread->tid || !rs_space_next(task->user, 0))
        return 0;
    self->processes++;
    bool was_large = rs_map_find(&self->large, pid);
    if (rs_resident_bytes(pid) < trigger->size - (was_large ? trigger->size / 10 : 0))
        return 0;
    struct rs_firing firing = rs_firing_of(RS_TRIGGER_RSS, trigger->text, self->now);
    firing.pid = pid;
    if (!was_large)
        rs_flight_fire(self->watcher.around, &firing);
    return rs_map_insert(&self->still_large, pid) ? 0 : -ENOMEM;
}

static int settle(struct rs_watcher *watcher, uint64_t now)
{
    struct memory_watcher *self = RS_CONTAINER_OF(watcher, struct memory_watcher, watcher);
    if (self->now && now < watcher->deadline)
        return 0;
    self->now = now;
    self->processes = 0;
    int result = rs_machine_visit(watcher->around->machine, look_at, self);
    rs_map_free(&self->large);
    self->large = self->still_large;
    self->still_large = (struct rs_map){0};
    watcher->deadline = now + RS_MAX(SHORTEST_REST, self->processes * REST_FOR_EACH_PROCESS);
    return result;
}

static void release(struct rs_watcher *watcher)
{
    rs_map_free(&RS_CONTAINER_OF(watcher, struct memory_watcher, watcher)->large);
}

struct rs_watcher *rs_memory_watcher_new(const struct rs_trigger *trigger, const struct rs_surroundings *around,
                                         struct rs_error *error)
{
    static const struct rs_watcher_ops ops = {.settle = settle, .release = release};
    return rs_watcher_new(sizeof(struct memory_watcher), &ops, trigger, around, error);
}
