/* SPDX-License-Identifier: MIT */
/* Finds tracefs, and the tracepoints in it. */
#ifndef RS_EVENTNAME_TRACEFS_H
#define RS_EVENTNAME_TRACEFS_H

#include <limits.h>

#include "base/error.h"

/* Starts with `mount` at -1, and `path` empty unless the caller knows it. */
struct rs_tracefs {
    char path[PATH_MAX];
    int mount; /* a mount of our own, attached nowhere */
};

/* Fills `path`, and checks that this user may read there. */
int rs_tracefs_find(struct rs_tracefs *tracefs, struct rs_error *error);
void rs_tracefs_close(struct rs_tracefs *tracefs);

/* `name` is "system:event". Any result but 0 ends the walk, which returns it. */
typedef int rs_tracepoint_fn(void *context, const char *name, uint64_t id);

/* Visits the tracepoints that match two globs, in the order of their names. */
int rs_tracefs_walk(struct rs_tracefs *tracefs, const char *system, const char *event, rs_tracepoint_fn *visit,
                    void *context, struct rs_error *error);

#endif
