/* SPDX-License-Identifier: MIT */
/* A target's CPU time and steal, over the stretches in which sampling was on. One thread at a time. */
#ifndef RS_CAPTURE_CPU_METER_H
#define RS_CAPTURE_CPU_METER_H

#include "capture/quota_meter.h"
#include "capture/steal.h"
#include "capture/target.h"

/* As the scheduler has it. That leaves out children which nobody has waited for. */
struct rs_cpu_charges {
    uint64_t total;        /* nanoseconds */
    uint64_t user, system; /* in any unit: only their ratio counts */
};

/* These only rise. */
struct rs_cpu_totals {
    uint64_t time;    /* of the reading, on the records' clock */
    uint64_t running; /* nanoseconds on a CPU, steal included; 0 for the whole machine */
    struct rs_cpu_charges charges;
    uint64_t misses; /* times that those could not be read */
    struct rs_steal_evidence steal;
    bool of_machine;
};

/* Nanoseconds. The parts add up to `whole`, but for the machine only `steal` is known. */
struct rs_cpu_time {
    uint64_t whole, user, system, steal;
};

/* All zeroes is new, and off. */
struct rs_cpu_meter {
    bool on;
    struct rs_cpu_totals totals;
    uint64_t last_running; /* the readings that the totals go up to */
    struct rs_cpu_charges last_charges;
    struct rs_steal_meter steal;
    struct rs_quota_meter quota;
    RS_VECTOR(struct rs_cpu_totals) history; /* some minutes of it, oldest first */
    uint64_t next_reading, next_charges;     /* when those are due, on our own clock */
};

/* `running` is the sum over the target's descriptors, which `steal` has been told of one by one. */
void rs_cpu_meter_read(struct rs_cpu_meter *meter, const struct rs_capture_target *target, const struct rs_cpus *cpus,
                       uint64_t running, uint64_t time);
/* The part of that which must be done while the target lives. */
void rs_cpu_meter_read_charges(struct rs_cpu_meter *meter, const struct rs_capture_target *target);
void rs_cpu_meter_free(struct rs_cpu_meter *meter);

struct rs_cpu_time rs_cpu_time_between(const struct rs_cpu_totals *first, const struct rs_cpu_totals *last);
/* From `start` to the last reading, in proportion where `start` lies between two. */
struct rs_cpu_time rs_cpu_meter_since(const struct rs_cpu_meter *meter, uint64_t start);

#endif
