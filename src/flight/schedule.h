/* SPDX-License-Identifier: MIT */
/* Which firings make a snapshot, and of what stretch of time. It reads no clock. One thread at a time. */
#ifndef RS_FLIGHT_SCHEDULE_H
#define RS_FLIGHT_SCHEDULE_H

#include "base/clock.h"
#include "flight/trigger.h"

struct rs_snapshot_order {
    struct rs_firing firing; /* the one that it is named for */
    uint64_t start, end;
    uint64_t joined; /* further firings that it stands for */
};

/* Firings that a burst swallowed after its snapshot had ended. */
struct rs_missed_firings {
    uint64_t count, first, last;
    uint64_t longest_call; /* 0 when none was a slow call */
};

/* Set the first four members and zero the rest. */
struct rs_schedule {
    uint64_t window, after;
    uint64_t burst; /* a firing this soon after the last is part of its burst */
    /* Whatever fires it, a snapshot runs from the end of the last one that was written until it is taken. */
    bool is_continuous;
    uint64_t unwritten_since; /* the caller moves it past each that is written */
    bool is_pending;
    struct rs_snapshot_order pending;
    uint64_t last_in_burst, last_ordered;
    uint64_t suppressed;
    uint64_t taken_until; /* the end of the last order that was taken */
    struct rs_missed_firings missed;
};

/* True when the snapshot that is now pending is named for this firing. */
bool rs_schedule_fire(struct rs_schedule *schedule, const struct rs_firing *firing);

/* Takes the pending order if its end has come; with `hurry`, ends it now at the latest. */
bool rs_schedule_take(struct rs_schedule *schedule, uint64_t now, bool hurry, struct rs_snapshot_order *order);

/* When the missed firings are known to be in no snapshot: RS_NEVER if there are none, or one may yet hold them. */
uint64_t rs_schedule_missed_at(const struct rs_schedule *schedule);
/* Takes them if that time has come; with `hurry`, without waiting for their burst to end. */
bool rs_schedule_take_missed(struct rs_schedule *schedule, uint64_t now, bool hurry, struct rs_missed_firings *missed);

/* The earliest time that a snapshot may yet want. */
uint64_t rs_schedule_needed_since(const struct rs_schedule *schedule, uint64_t now);

#endif
