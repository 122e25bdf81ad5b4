/* SPDX-License-Identifier: MIT */
/* Where breakpoints go for a trigger on USDT markers. Any thread. */
#ifndef RS_FLIGHT_MARKER_SITE_H
#define RS_FLIGHT_MARKER_SITE_H

#include "flight/exits.h"
#include "flight/trigger.h"

/* All are offsets in one file. */
struct rs_marker_sites {
    uint64_t first;
    struct rs_exits others; /* of the last marker of a pair; otherwise the rest of the one marker's */
    bool has_semaphore;
};

/* `path` leads to the object's file. ENOENT when that lacks the markers. */
int rs_find_marker_sites(const struct rs_trigger *trigger, const char *path, struct rs_object *object,
                         struct rs_marker_sites *sites, struct rs_error *error);

#endif
