/* SPDX-License-Identifier: MIT */
/* A channel that reads how much memory some processes have resident. Use it under the drain's lock. */
#ifndef RS_CAPTURE_HEAP_RESIDENT_H
#define RS_CAPTURE_HEAP_RESIDENT_H

#include "base/map.h"
#include "capture/channel.h"

struct rs_session;

struct rs_resident_channel {
    struct rs_channel base;
    const struct rs_session *session;
    struct rs_map sizes; /* by pid: the last that was told */
    struct rs_buffer record;
    uint64_t due;
    bool is_on, was_on;
    uint64_t pauses; /* times that it was switched on again */
};

/* Its records are samples of the header's `event`. The session's drain owns it. NULL on failure. */
struct rs_resident_channel *rs_resident_channel_add(struct rs_session *session, uint32_t event, struct rs_error *error);
/* It is read until it ends. Out of memory, it is left out. */
void rs_resident_channel_watch(struct rs_resident_channel *channel, uint32_t pid);

/* 0 when the process has gone. Any thread. */
uint64_t rs_resident_bytes(uint32_t pid);

#endif
