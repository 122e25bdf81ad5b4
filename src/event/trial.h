/* SPDX-License-Identifier: MIT */
/*
 * Finds out why the kernel refuses an event. EINVAL and EOPNOTSUPP each have a dozen causes, so the event is opened
 * again, stopped, with fewer and fewer settings. Any thread.
 */
#ifndef RS_EVENT_TRIAL_H
#define RS_EVENT_TRIAL_H

#include <errno.h>
#include <ringside/record.h>
#include <sys/types.h>

/* What stands in the way, in the order in which the trials do without it. */
enum rs_obstacle {
    RS_OBSTACLE_NONE, /* no setting: the event itself, or what the errno says */
    RS_OBSTACLE_GROUP,
    RS_OBSTACLE_INHERITED_READ,
    RS_OBSTACLE_PRECISION,
    RS_OBSTACLE_BRANCHES,
    RS_OBSTACLE_CLOCK,
    RS_OBSTACLE_FIELDS,   /* of a sample or a count */
    RS_OBSTACLE_PMU_TYPE, /* in the high half of config */
    RS_OBSTACLE_SAMPLING,
    RS_OBSTACLE_GUESTS, /* it opens only with exclude_guest */
    RS_OBSTACLE_LEVELS, /* it opens only with nothing excluded */
};

struct rs_refusal {
    int code; /* a positive errno; 0 when the event opens */
    enum rs_obstacle obstacle;
    unsigned precision; /* with RS_OBSTACLE_PRECISION: the highest precise_ip that opens */
};

/* Opens the event stopped, in no group, and closes it: 0 or a positive errno. */
int rs_event_try(const union rs_attr *attr, pid_t pid, int cpu);

/* After perf_event_open gave `code`. Of several obstacles it names one, and the next once that one is out of the way.
 */
struct rs_refusal rs_refusal_find(const union rs_attr *attr, pid_t pid, int cpu, bool in_group, int code);

static inline bool rs_code_is_denial(int code)
{
    return code == EACCES || code == EPERM;
}

static inline bool rs_code_is_unsupported(int code)
{
    return code == ENOENT || code == EOPNOTSUPP || code == EINVAL || code == ENXIO || code == ENODEV;
}

#endif
