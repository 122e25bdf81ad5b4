/* SPDX-License-Identifier: MIT */
#include "capture/metering.h"

#include "base/clock.h"

/* Readings that nobody asked for take this part of the time at most. */
#define METER_PATIENCE 1000

/*
 * The tracking event runs whenever a task of the target does, children that nobody waited for included. A descriptor
 * that was opened late may repeat one that its task inherited.
 */
static uint64_t read_running_time(struct rs_cpu_meter *meter, const struct rs_metered *what)
{
    const struct rs_event *event = rs_event_list_at(what->tracking->list, 0);
    uint64_t running = 0, last_id = what->tracking->duplicates.last_early_id;
    for (size_t i = 0;; i++) {
        struct rs_count count = {0};
        rs_drain_lock(what->drain);
        struct rs_cell cell = rs_event_cell(event, i);
        bool more = i < rs_event_cell_count(event);
        if (more && (!last_id || cell.id <= last_id) && rs_event_read_cell(event, i, &count, NULL) == 0) {
            running += count.running;
            rs_steal_meter_add_running(&meter->steal, cell.cpu, count.running);
        }
        rs_drain_unlock(what->drain);
        if (!more)
            return running;
    }
}

void rs_meter_switch(struct rs_cpu_meter *meter, const struct rs_metered *what, uint64_t time, bool on)
{
    const struct rs_capture_target *target = what->target;
    if (on || meter->on) {
        uint64_t began = rs_clock_read(CLOCK_THREAD_CPUTIME_ID);
        uint64_t running = target->scope == RS_SCOPE_MACHINE ? 0 : read_running_time(meter, what);
        rs_cpu_meter_read(meter, target, what->cpus, running, time);
        meter->next_reading =
            rs_now() + RS_MAX(RS_SECOND, METER_PATIENCE * (rs_clock_read(CLOCK_THREAD_CPUTIME_ID) - began));
    }
    if (what->has_waits)
        rs_quota_meter_read(&meter->quota, target, time, true);
    meter->on = on;
}

void rs_meter_keep_up(struct rs_cpu_meter *meter, const struct rs_metered *what, uint64_t time)
{
    uint64_t now = rs_now();
    if (meter->steal.has_hypervisor && now >= meter->next_reading)
        rs_meter_switch(meter, what, time, meter->on);
    if (what->has_waits && meter->on)
        rs_quota_meter_read(&meter->quota, what->target, time, false);
    /* A command stays in /proc until it is reaped; other tasks vanish. */
    if (what->target->scope == RS_SCOPE_TASKS && now >= meter->next_charges) {
        uint64_t began = rs_clock_read(CLOCK_THREAD_CPUTIME_ID);
        rs_cpu_meter_read_charges(meter, what->target);
        meter->next_charges =
            now + RS_MAX(RS_SECOND / 2, METER_PATIENCE * (rs_clock_read(CLOCK_THREAD_CPUTIME_ID) - began));
    }
}
