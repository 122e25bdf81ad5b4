/* SPDX-License-Identifier: MIT */
/* What changed between two sets of runs, by function name, with noise told apart. One thread at a time. */
#ifndef RS_OUTPUT_DIFF_DIFF_H
#define RS_OUTPUT_DIFF_DIFF_H

#include "output/common/sink.h"
#include "output/diff/noise.h"
#include "output/text/style.h"
#include "profile/profile.h"

/* Set the first group of members, and zero the rest. */
struct rs_diff_run {
    const char *title;
    struct rs_profile *profile; /* its names are rewritten to those that survive a rebuild */
    uint32_t event;

    double unit;       /* the cost of a period of 1; below 1 for counts with fractions */
    bool is_disturbed; /* far slower than the rest of its side, and left out */
};

/* One function, call or total, over one side's runs. Runs in which it had no cost need not be added. */
struct rs_diff_cost {
    struct rs_spread spread;
    uint64_t samples;
    double variance; /* of the sum; known only of the heap's bytes */
};

struct rs_diff_side {
    struct rs_diff_run *runs; /* borrowed; one at least */
    size_t count;
};

/* Means over the runs, in units of the event's period, and scaled when shares are compared. */
struct rs_change {
    double before, after;
    double noise; /* chance alone could make a difference this large */
};

static inline double rs_change_delta(struct rs_change change)
{
    return change.after - change.before;
}

/* 1 for slower, -1 for faster, 0 within the noise. */
static inline int rs_change_verdict(struct rs_change change)
{
    return (rs_change_delta(change) > change.noise) - (rs_change_delta(change) < -change.noise);
}

struct rs_diff_row {
    const char *name, *module;
    struct rs_diff_cost costs[RS_SIDES];
    struct rs_change change;
};

/* Set the first group of members, and zero the rest. */
struct rs_diff {
    struct rs_diff_side sides[RS_SIDES];
    bool children; /* a function's cost includes that of its callees */
    bool shares;   /* scales every run to the mean total of the first side */

    RS_VECTOR(struct rs_diff_row) rows;  /* the largest growth first */
    struct rs_spread measured[RS_SIDES]; /* the runs' totals, before any scaling */
    struct rs_diff_cost totals[RS_SIDES];
    double least_steps[RS_SIDES]; /* where periods vary, the large ones make the noise */
    struct rs_change total;
    bool only_total_changed; /* the runs differ in length, or all slowed alike: no function's share moved */
    struct rs_string_table names;
};

/* Free the diff whatever the result. It borrows the profiles. */
int rs_diff_compute(struct rs_diff *diff, struct rs_error *error);
void rs_diff_free(struct rs_diff *diff);

static inline const struct rs_profile_event *rs_diff_run_event(const struct rs_diff_run *run)
{
    return &run->profile->events.items[run->event];
}

static inline double rs_diff_run_total(const struct rs_diff_run *run)
{
    return run->unit * (double)rs_diff_run_event(run)->period;
}

static inline bool rs_diff_has_repeats(const struct rs_diff *diff)
{
    return diff->sides[RS_BEFORE].count + diff->sides[RS_AFTER].count > RS_SIDES;
}

/* What a run's periods are multiplied by. */
double rs_diff_scale(const struct rs_diff *diff, const struct rs_diff_run *run);

/* Costs that are judged together, and share one chance of a false verdict. */
struct rs_diff_family {
    size_t count;
    double cost; /* the sum of their rs_diff_weight */
};

double rs_diff_weight(const struct rs_diff_cost costs[RS_SIDES]);
/* A side with no count of samples is taken to have the usual period. */
struct rs_change rs_diff_judge(const struct rs_diff *diff, const struct rs_diff_cost costs[RS_SIDES],
                               struct rs_diff_family family);

/* For a result of rs_change_verdict: faster, noise or slower; of memory, less or more. */
const char *rs_diff_verdict_text(const struct rs_diff *diff, int verdict);
/* A change as a percentage of the first side's total, or if that heap is empty of the second's. */
double rs_diff_percent(const struct rs_diff *diff, double delta);

struct rs_gate;

/* These leave the sink open. `all` also lists what is within the noise, and `gate` may be NULL. */
void rs_diff_write_table(const struct rs_diff *diff, bool all, const struct rs_text_style *style, struct rs_sink *sink);
void rs_diff_write_json(const struct rs_diff *diff, const struct rs_gate *gate, struct rs_sink *sink);
/* The frames are as wide as they are on the side `widths`. */
int rs_diff_write_svg(const struct rs_diff *diff, unsigned widths, struct rs_sink *sink, struct rs_error *error);

#endif
