/* SPDX-License-Identifier: MIT */
/* cpu:SHARE:DURATION. For processes and cgroups 100% is one CPU, as in top; for the machine it is all of them. */
#include <stdio.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/proc.h"
#include "flight/watcher.h"

/* The duration slides in this many steps. */
#define STEPS 10

struct reading {
    uint64_t used, available;
};

struct cpu_watcher {
    struct rs_watcher watcher;
    struct reading readings[STEPS + 1];
    size_t count;
    bool is_high; /* it has fired, and will not again until the use has fallen */
};

static struct reading read_machine(void)
{
    char text[256];
    if (rs_file_read_text(text, sizeof text, "/proc/stat") < 0 || strncmp(text, "cpu ", strlen("cpu ")) != 0)
        return (struct reading){0};
    struct rs_cpu_use use = rs_cpu_use_parse(text + strlen("cpu "));
    return (struct reading){use.busy, use.all};
}

static struct reading take_reading(const struct rs_surroundings *around)
{
    if (around->target->scope == RS_SCOPE_MACHINE)
        return read_machine();
    struct rs_session_account account = rs_session_account(around->session);
    return (struct reading){account.cpu.running, account.end_time};
}

static int settle(struct rs_watcher *watcher, uint64_t now)
{
    struct cpu_watcher *self = RS_CONTAINER_OF(watcher, struct cpu_watcher, watcher);
    if (self->count && now < watcher->deadline)
        return 0;
    watcher->deadline = now + watcher->trigger->duration / STEPS;
    struct reading last = self->readings[self->count++ % (STEPS + 1)] = take_reading(watcher->around);
    struct reading first = self->readings[self->count % (STEPS + 1)];
    if (self->count <= STEPS || last.available <= first.available || last.used < first.used)
        return 0;
    bool was_high = self->is_high;
    self->is_high = 100.0 * (double)(last.used - first.used) >=
                    watcher->trigger->percent * (double)(last.available - first.available);
    struct rs_firing firing = rs_firing_of(RS_TRIGGER_CPU, watcher->trigger->text, now);
    if (self->is_high && !was_high)
        rs_flight_fire(watcher->around, &firing);
    return 0;
}

struct rs_watcher *rs_cpu_watcher_new(const struct rs_trigger *trigger, const struct rs_surroundings *around,
                                      struct rs_error *error)
{
    static const struct rs_watcher_ops ops = {.settle = settle};
    if (around->target->scope == RS_SCOPE_MACHINE && trigger->percent > 100) {
        rs_error_set(error, EINVAL, "trigger '%s': for the whole machine, 100%% is all of its CPUs", trigger->text);
        return NULL;
    }
    return rs_watcher_new(sizeof(struct cpu_watcher), &ops, trigger, around, error);
}
