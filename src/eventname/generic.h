/* SPDX-License-Identifier: MIT */
/* The events that the kernel itself numbers: hardware, software and cache. Any thread. */
#ifndef RS_EVENTNAME_GENERIC_H
#define RS_EVENTNAME_GENERIC_H

#include <ringside/event_name.h>

struct rs_generic_event {
    uint32_t type;
    uint64_t config;
};

/* Any spelling that perf takes. */
bool rs_generic_find(const char *name, struct rs_generic_event *event);
/* The spelling that PMUs use in sysfs ("cpu-cycles" for "cycles"), or NULL. */
const char *rs_generic_sysfs_name(struct rs_generic_event event);
/* Reads "r1a8" or "r0x1a8". */
bool rs_generic_raw(const char *name, uint64_t *config);

enum {
    RS_GENERIC_NAME_SIZE = 40
};

/* False when the number has no name. */
bool rs_generic_name(struct rs_generic_event event, char name[RS_GENERIC_NAME_SIZE]);

int rs_generic_list(unsigned kinds, rs_event_visit_fn *visit, void *context);

#endif
