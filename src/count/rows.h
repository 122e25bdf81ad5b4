/* SPDX-License-Identifier: MIT */
/* The result of `stat` as plain data, and the arithmetic on it. One thread at a time. */
#ifndef RS_COUNT_ROWS_H
#define RS_COUNT_ROWS_H

#include <ringside/event_name.h>

#include "base/error.h"
#include "base/vector.h"

enum rs_stat_state {
    RS_STAT_NOT_SUPPORTED, /* the kernel refused the event */
    RS_STAT_NOT_COUNTED,   /* it opened, and nothing is known: it never ran, or all of it is hidden from this user */
    RS_STAT_COUNTED,
};

/* A running mean. A long double holds any count exactly. */
struct rs_mean {
    uint64_t count;
    long double value, squared_deviations;
};

/* The standard error of the mean, which is what perf shows after "+-". */
double rs_mean_error(const struct rs_mean *mean);
double rs_mean_error_percent(const struct rs_mean *mean);

struct rs_stat_row {
    const struct rs_event_spec *spec; /* borrowed, as is `cgroup` */
    const char *cgroup;               /* or NULL */
    int cpu;                          /* -1 for a total */
    const char *name_suffix;          /* ":u" after a fall-back to user space; a literal */
    unsigned excluded_levels;         /* a ratio is made only of rows that agree in this */
    const char *unit;
    enum rs_stat_state state;
    struct rs_mean count;      /* over the runs that counted it; count.value * spec->scale is in `unit` */
    uint64_t enabled, running; /* nanoseconds, over all runs */
    const char *metric_unit;   /* a literal, or NULL when there is no metric */
    double metric;
    bool metric_is_percent;
};

struct rs_stat_times {
    uint64_t elapsed, user, system;
    bool has_cpu_times; /* only a command that has ended has them */
};

/* All zeroes is empty. */
struct rs_stat_rows {
    RS_VECTOR(struct rs_stat_row) rows;
    struct rs_mean elapsed; /* its count is the number of runs */
    struct rs_stat_times last;
};

void rs_stat_rows_free(struct rs_stat_rows *rows);
/* Adds one more run to the means. */
int rs_stat_rows_add_run(struct rs_stat_rows *total, const struct rs_stat_rows *run, struct rs_error *error);
/* Fills each row's metric: a ratio to a related row, or else a rate by CPU time. */
void rs_stat_rows_derive(struct rs_stat_rows *rows);

#endif
