/* SPDX-License-Identifier: MIT */
/*
 * Steal: time for which a hypervisor ran something else on one of this machine's CPUs. An event's clock runs on
 * meanwhile, and no sample can be taken. The kernel counts it for each CPU, not for each task. One thread at a time.
 */
#ifndef RS_CAPTURE_STEAL_H
#define RS_CAPTURE_STEAL_H

#include <ringside/targets.h>

#include "base/vector.h"

/* Nanoseconds, summed over the CPUs that are watched. */
struct rs_steal_evidence {
    uint64_t busy, stolen; /* whatever ran */
    /* The target's part of `stolen`, if steal falls evenly on the time that a CPU is busy, and if on all time. */
    uint64_t share_of_busy, share_of_all;
    uint64_t most; /* of `stolen` that can have fallen on the target */
};

struct rs_cpu_reading {
    uint64_t busy, stolen, all;
    uint64_t running, last_running; /* the target's, for the coming reading and at the last */
};

/* All zeroes is new. */
struct rs_steal_meter {
    RS_VECTOR(struct rs_cpu_reading) cpus; /* by number */
    struct rs_steal_evidence evidence;
    bool has_hypervisor; /* there has been steal since boot */
};

/* Before a reading, tells of the time that one descriptor of the target's has run on `cpu` in all. */
void rs_steal_meter_add_running(struct rs_steal_meter *meter, int cpu, uint64_t running);
/* Takes the text of /proc/stat. With `counts`, what has happened since the last reading joins the evidence. */
void rs_steal_meter_read(struct rs_steal_meter *meter, const char *text, const struct rs_cpus *cpus, bool counts);
void rs_steal_meter_free(struct rs_steal_meter *meter);

/*
 * How much of the time that the target's events were `running` was steal. `charged` is the CPU time that the scheduler
 * charged it with meanwhile, or 0 when that could not be read.
 */
uint64_t rs_steal_of_target(struct rs_steal_evidence evidence, uint64_t running, uint64_t charged);

#endif
