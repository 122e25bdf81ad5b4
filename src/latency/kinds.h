/* SPDX-License-Identifier: MIT */
/* What `ringside latency` can add up. Each kind is an analyser that publishes a table. Any thread. */
#ifndef RS_LATENCY_KINDS_H
#define RS_LATENCY_KINDS_H

#include "latency/table.h"

struct rs_latency_kind {
    const char *name;    /* as --by takes it */
    const char *heading; /* over the rows' names */
    const char *plural;  /* of what a row counts */
    const struct rs_analyser *analyser;
    bool needs_wall;
    const char *causes; /* the heading over a row's causes; NULL when it has none */
};

/* A NULL name ends the list. */
extern const struct rs_latency_kind rs_latency_kinds[];

extern const struct rs_analyser rs_wait_latency_analyser, rs_lock_latency_analyser, rs_runnable_latency_analyser,
    rs_syscall_latency_analyser, rs_call_latency_analyser;

/* NULL when there is none of that name. */
const struct rs_latency_kind *rs_latency_kind_named(const char *name, struct rs_error *error);

/* For an analyser's start: fails, with the fix, unless waits were recorded. */
int rs_latency_need_waits(const struct rs_totals *totals, struct rs_error *error);

#endif
