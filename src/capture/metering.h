/* SPDX-License-Identifier: MIT */
/* When and from where a CPU meter is read. Times are on the records' clock. On the thread that uses the drain. */
#ifndef RS_CAPTURE_METERING_H
#define RS_CAPTURE_METERING_H

#include "capture/cpu_meter.h"
#include "capture/drain.h"
#include "capture/event_channel.h"

struct rs_metered {
    const struct rs_capture_target *target;
    const struct rs_cpus *cpus;
    struct rs_drain *drain;
    const struct rs_event_channel *tracking;
    bool has_waits; /* so the quota is watched too */
};

/* Brings the meter up to now, and then turns it on or off. */
void rs_meter_switch(struct rs_cpu_meter *meter, const struct rs_metered *what, uint64_t time, bool on);
/* Takes the readings that are due: tasks must be read while they live, and steal comes and goes. */
void rs_meter_keep_up(struct rs_cpu_meter *meter, const struct rs_metered *what, uint64_t time);

#endif
