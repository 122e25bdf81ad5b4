/* SPDX-License-Identifier: MIT */
#include "output/diff/noise.h"

#include <math.h>

/* The slowest of a side is judged against the rest, so a run that is only unlucky passes this about once in 200. */
#define DISTURBANCE_CHANCE 0.001
/* Runs that are nearly equal make any other look far off. */
#define LEAST_DISTURBANCE 0.05

void rs_spread_add(struct rs_spread *spread, double cost, size_t runs)
{
    if (!runs)
        return;
    double distance = cost - spread->mean, share = (double)runs / (double)(spread->runs + runs);
    spread->squares += distance * distance * (double)spread->runs * share;
    spread->mean += distance * share;
    spread->runs += runs;
}

/* Both tails of Student's distribution, beyond sqrt(freedom) tan(angle). Whole degrees make it a finite series. */
static double student_tails(double angle, size_t freedom)
{
    bool is_odd = freedom % 2;
    double cosine = cos(angle), term = is_odd ? cosine : 1, sum = 0;
    for (size_t power = is_odd; power + 2 <= freedom; power += 2) {
        sum += term;
        term *= cosine * cosine * (double)(power + 1) / (double)(power + 2);
    }
    return 1 - (is_odd ? (angle + sin(angle) * sum) / M_PI_2 : sin(angle) * sum);
}

double rs_critical_value(double chance, size_t freedom)
{
    double low = 0, high = freedom ? M_PI_2 : 10;
    for (int step = 0; step < 40; step++) {
        double middle = (low + high) / 2;
        *((freedom ? student_tails(middle, freedom) : erfc(middle / M_SQRT2)) > chance ? &low : &high) = middle;
    }
    return freedom ? sqrt((double)freedom) * tan(low) : high;
}

/* If nothing changed, both sides vary alike, so their spreads are pooled. `weight` turns a variance into the error's.
 */
static double pooled_margin(const struct rs_spread spreads[RS_SIDES], double weight, double chance)
{
    size_t freedom = spreads[RS_BEFORE].runs + spreads[RS_AFTER].runs - RS_SIDES;
    double squares = spreads[RS_BEFORE].squares + spreads[RS_AFTER].squares;
    return freedom ? rs_critical_value(chance, freedom) * sqrt(weight * squares / (double)freedom) : 0;
}

double rs_spread_margin(const struct rs_spread spreads[RS_SIDES], double chance)
{
    return pooled_margin(spreads, 1 / (double)spreads[RS_BEFORE].runs + 1 / (double)spreads[RS_AFTER].runs, chance);
}

/*
 * If nothing changed, each side's count of samples is a Poisson draw around one true cost, which both sides together
 * estimate. Estimating it from each side alone would give no noise to a side that happened to draw no sample.
 */
double rs_sampling_margin(const struct rs_spread spreads[RS_SIDES], const double steps[RS_SIDES], double chance)
{
    double samples = spreads[RS_BEFORE].mean / steps[RS_BEFORE] + spreads[RS_AFTER].mean / steps[RS_AFTER];
    return rs_critical_value(chance, 0) * sqrt(samples * steps[RS_BEFORE] * steps[RS_AFTER]);
}

bool rs_is_disturbed(double cost, unsigned side, const struct rs_spread others[RS_SIDES])
{
    double margin = pooled_margin(others, 1 + 1 / (double)others[side].runs, DISTURBANCE_CHANCE);
    return cost - others[side].mean > fmax(margin, LEAST_DISTURBANCE * others[side].mean);
}
