/* SPDX-License-Identifier: MIT */
/* How far chance alone moves a cost: by sampling, and from one run to the next. Any thread. */
#ifndef RS_OUTPUT_DIFF_NOISE_H
#define RS_OUTPUT_DIFF_NOISE_H

#include "base/util.h"

enum {
    RS_BEFORE,
    RS_AFTER,
    RS_SIDES
};

/* One cost over the runs of one side. All zeroes is empty. */
struct rs_spread {
    size_t runs;
    double mean, squares; /* of the deviations from the mean */
};

/* Adds `runs` runs that each had this cost. */
void rs_spread_add(struct rs_spread *spread, double cost, size_t runs);

/* The number of standard errors that is passed, up or down, with this chance. `freedom` is 0 for a known variance. */
double rs_critical_value(double chance, size_t freedom);

/* The difference of means that the runs' own spread passes with this chance, by Student's test. 0 with two runs. */
double rs_spread_margin(const struct rs_spread spreads[RS_SIDES], double chance);

/* The same for counts of samples, of which one more or less moves a side's mean by its `steps`. */
double rs_sampling_margin(const struct rs_spread spreads[RS_SIDES], const double steps[RS_SIDES], double chance);

/* Whether a run of this cost is too slow to be like the others of its side, given the spread of both sides' others. */
bool rs_is_disturbed(double cost, unsigned side, const struct rs_spread others[RS_SIDES]);

#endif
