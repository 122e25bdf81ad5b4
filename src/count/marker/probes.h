/* SPDX-License-Identifier: MIT */
/*
 * Defines uprobes in tracefs, and sees to their removal. Only those can be inherited and fetch arguments; the uprobe
 * PMU's can do neither. A definition touches no program until an event is opened on it.
 *
 * Each owner's definitions carry a number, and it holds a lock on that byte of uprobe_events. Any that are not locked
 * are stale. A small process waits for the lock, to remove them if the owner is killed; if that is killed too, the next
 * owner does. One thread at a time.
 */
#ifndef RS_COUNT_MARKER_PROBES_H
#define RS_COUNT_MARKER_PROBES_H

#include <sys/types.h>

#include "base/error.h"

/* Start with `fd` at -1. */
struct rs_probe_owner {
    int fd;
    uint32_t number, groups;
    pid_t cleaner;
};

/* Fails, with nothing to close, when this user or this kernel cannot define probes. */
int rs_probe_owner_open(struct rs_probe_owner *owner, const char *tracefs, struct rs_error *error);
/* Close the events first; otherwise their definitions go a moment after they do. */
void rs_probe_owner_close(struct rs_probe_owner *owner);

#define RS_PROBE_NAME_SIZE 128

/* A new "GROUP/EVENT" for a marker. */
void rs_probe_owner_name(struct rs_probe_owner *owner, const char *provider, const char *marker,
                         char name[RS_PROBE_NAME_SIZE]);
/* Adds a line of uprobe_events. 0 or a negative errno. */
int rs_probe_owner_define(const struct rs_probe_owner *owner, const char *line);

#endif
