/* SPDX-License-Identifier: MIT */
/* What changed between two profiles, by function name, with sampling noise told apart. One thread at a time. */
#ifndef RS_OUTPUT_DIFF_DIFF_H
#define RS_OUTPUT_DIFF_DIFF_H

#include "output/common/sink.h"
#include "output/text/style.h"
#include "profile/profile.h"

enum {
    RS_BEFORE,
    RS_AFTER,
    RS_SIDES
};

struct rs_diff_side {
    const char *title;
    struct rs_profile *profile; /* its names are rewritten to those that survive a rebuild */
    uint32_t event;
};

struct rs_diff_cost {
    uint64_t samples, period;
    double variance; /* known only of the heap's bytes */
};

/* In units of the event's period, with `after` scaled when shares are compared. */
struct rs_change {
    double before, after;
    double noise; /* sampling alone could make a difference this large */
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
    bool shares;   /* scales the second profile to the total of the first */

    RS_VECTOR(struct rs_diff_row) rows; /* the largest growth first */
    struct rs_diff_cost totals[RS_SIDES];
    struct rs_change total;
    bool only_total_changed; /* the runs differ in length, or all slowed alike: no function's share moved */
    struct rs_string_table names;
};

/* Free the diff whatever the result. It borrows the profiles. */
int rs_diff_compute(struct rs_diff *diff, struct rs_error *error);
void rs_diff_free(struct rs_diff *diff);

/* Judges one of `comparisons` pairs of costs. A side with no count of samples is taken to have the usual period. */
struct rs_change rs_diff_judge(const struct rs_diff *diff, const struct rs_diff_cost *costs, double margin);
/* The margin, in standard deviations, at which chance gives no verdict in 99 of 100 diffs of that many comparisons. */
double rs_diff_margin(size_t comparisons);

/* For a result of rs_change_verdict: faster, noise or slower; of the heap, less or more. */
const char *rs_diff_verdict_text(const struct rs_diff *diff, int verdict);
/* A change as a percentage of the first profile's total, or if that heap is empty of the second's. */
double rs_diff_percent(const struct rs_diff *diff, double delta);
/* The function, or else the total, that grew beyond the noise and by more than `percent`. False when none did. */
bool rs_diff_exceeds(const struct rs_diff *diff, double percent, const char **name, double *growth);

/* These leave the sink open. `all` also lists what is within the noise. */
void rs_diff_write_table(const struct rs_diff *diff, bool all, const struct rs_text_style *style, struct rs_sink *sink);
void rs_diff_write_json(const struct rs_diff *diff, struct rs_sink *sink);
/* The frames are as wide as they are on the side `widths`. */
int rs_diff_write_svg(const struct rs_diff *diff, unsigned widths, struct rs_sink *sink, struct rs_error *error);

#endif
