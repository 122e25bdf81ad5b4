/* SPDX-License-Identifier: MIT */
/*
 * Reads when the CPU quota of the target's cgroup, or of one above it, held it back. A throttled thread leaves the CPU
 * as a preempted one does, so only these counters tell the two apart. One thread at a time.
 */
#ifndef RS_CAPTURE_QUOTA_METER_H
#define RS_CAPTURE_QUOTA_METER_H

#include "base/buffer.h"
#include "capture/target.h"
#include "latency/throttling.h"

/* All zeroes is new. */
struct rs_quota_meter {
    rs_throttlings history;
    struct rs_buffer directories; /* of the cgroups that have a quota, each with its NUL */
    struct rs_throttling last;    /* the counters at `until` */
    uint64_t next_search, search_interval;
};

/* `time` is on the records' clock. Unless it is forced, it reads only now and then. Failure leaves a gap. */
void rs_quota_meter_read(struct rs_quota_meter *meter, const struct rs_capture_target *target, uint64_t time,
                         bool is_forced);
void rs_quota_meter_free(struct rs_quota_meter *meter);

#endif
