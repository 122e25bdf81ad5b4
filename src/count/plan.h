/* SPDX-License-Identifier: MIT */
/* What `stat` is to count, built from -e, --filter and -G in the order of the command line. One thread at a time. */
#ifndef RS_COUNT_PLAN_H
#define RS_COUNT_PLAN_H

#include <ringside/event_name.h>

#include "base/arena.h"
#include "base/error.h"
#include "base/vector.h"
#include "count/marker/source.h"

/* All zeroes is empty. */
struct rs_stat_plan {
    struct rs_marker_scope markers; /* set it before the first event */
    struct rs_event_parser *events;
    RS_VECTOR(const char *) cgroups; /* one for each event once it is finished, or none at all */
    const char *pending_cgroups;     /* borrowed: a -G that came before any event */
    struct rs_arena arena;
};

void rs_stat_plan_free(struct rs_stat_plan *plan);

int rs_stat_plan_add_events(struct rs_stat_plan *plan, const char *text, struct rs_error *error);
int rs_stat_plan_add_filter(struct rs_stat_plan *plan, const char *filter, struct rs_error *error);
/* For the events since the last call: one name is for all of them, and a list goes to them in order. */
int rs_stat_plan_add_cgroups(struct rs_stat_plan *plan, const char *names, struct rs_error *error);

/* Adds the usual events if none was chosen, and those of -d, -dd and -ddd. */
int rs_stat_plan_finish(struct rs_stat_plan *plan, unsigned detail, bool whole_cpus, struct rs_error *error);

#endif
