/* SPDX-License-Identifier: MIT */
/*
 * The counters of one run of `stat`. Each group opens on its own, with fall-backs, so that an event that this machine
 * or this user cannot have does not take the others with it. One thread at a time.
 */
#ifndef RS_COUNT_COUNTERS_H
#define RS_COUNT_COUNTERS_H

#include <ringside/event.h>

#include "count/rows.h"

struct rs_counters;

/* All that it points to must outlive the counters. */
struct rs_counters_request {
    const struct rs_event_parser *events;
    const char *const *cgroups;       /* one for each event, NULL for none; or NULL */
    const struct rs_threads *threads; /* NULL counts every task */
    const struct rs_cpus *cpus;       /* with every task; NULL for all */
    bool starts_at_exec;              /* the threads' counters need no rs_counters_start */
    bool inherit;
    bool only_user, only_kernel; /* for events with no levels of their own */
    bool per_cpu, unscaled;
    /* Tells of each fall-back, and why an event that exists was refused. */
    void (*warn)(void *context, const char *message);
    void *context;
};

/* Opens them stopped. */
struct rs_counters *rs_counters_open(const struct rs_counters_request *request, struct rs_error *error);
void rs_counters_close(struct rs_counters *counters);

int rs_counters_start(struct rs_counters *counters, struct rs_error *error);
int rs_counters_stop(struct rs_counters *counters, struct rs_error *error);
/* Takes up the CPUs that have come back online. Call it now and then. */
int rs_counters_refresh(struct rs_counters *counters, struct rs_error *error);

/* Replaces `rows` with what was counted since the last read, which took `times`. */
int rs_counters_read(struct rs_counters *counters, const struct rs_stat_times *times, struct rs_stat_rows *rows,
                     struct rs_error *error);

#endif
