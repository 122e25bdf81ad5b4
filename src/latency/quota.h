/* SPDX-License-Identifier: MIT */
/* Finds the waits for a CPU that a cgroup's quota caused, from the recorder's readings of its throttling. */
#ifndef RS_LATENCY_QUOTA_H
#define RS_LATENCY_QUOTA_H

#include "latency/lives.h"

/* Sets their `delay`. False when out of memory. One thread at a time. */
bool rs_mark_throttled_waits(struct rs_lives *lives);

#endif
