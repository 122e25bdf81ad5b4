/* SPDX-License-Identifier: MIT */
/* Whether a diff passes a team's limits. Any thread. */
#ifndef RS_OUTPUT_DIFF_GATE_H
#define RS_OUTPUT_DIFF_GATE_H

#include "output/diff/diff.h"

/* Percentages of the first side's total; negative for no limit. */
struct rs_gate_limits {
    double any, total;
};

enum rs_gate_result {
    RS_GATE_PASS,
    RS_GATE_UNSURE, /* growth of the limit's size would be lost in the noise */
    RS_GATE_FAIL,
};

struct rs_gate {
    enum rs_gate_result result;
    /* The change that decided it, in percent. A pass has that of a function that was excused, or else the total's. */
    const char *function; /* lent by the diff; NULL for the total */
    double growth, noise, limit;
};

struct rs_gate rs_gate_check(const struct rs_diff *diff, struct rs_gate_limits limits);

#endif
