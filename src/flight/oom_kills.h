/* SPDX-License-Identifier: MIT */
/* The kernel's count of the processes that it has killed for memory. All zeroes to start. One thread at a time. */
#ifndef RS_FLIGHT_OOM_KILLS_H
#define RS_FLIGHT_OOM_KILLS_H

#include "base/util.h"

struct rs_oom_kills {
    uint64_t read_at, count;
    uint64_t explained; /* those that are old, or were taken */
};

/* Call it now and then, so that kills of other people's processes are soon forgotten. */
void rs_oom_kills_keep_up(struct rs_oom_kills *kills, uint64_t now);
/* For a process that has just had SIGKILL: true if there is a recent kill to account for it. */
bool rs_oom_kills_take(struct rs_oom_kills *kills);

#endif
