/* SPDX-License-Identifier: MIT */
#include "output/diff/diff.h"

#include <math.h>

#include "output/diff/stable_names.h"
#include "profile/heap/heap.h"

#define FALSE_ALARM_RATE 0.01

double rs_diff_margin(size_t comparisons)
{
    double low = 0, high = 10;
    for (int step = 0; step < 40; step++) {
        double middle = (low + high) / 2;
        *(erfc(middle / M_SQRT2) * (double)RS_MAX(comparisons, 1) > FALSE_ALARM_RATE ? &low : &high) = middle;
    }
    return high;
}

static bool is_heap(const struct rs_diff_side *side)
{
    const struct rs_heap *heap = rs_heap_of(side->profile);
    return rs_heap_view_of(heap, side->event) != RS_HEAP_VIEW_COUNT || rs_heap_counts_objects(heap, side->event);
}

const char *rs_diff_verdict_text(const struct rs_diff *diff, int verdict)
{
    static const char *const texts[][3] = {{"faster", "noise", "slower"}, {"less", "noise", "more"}};
    return texts[is_heap(&diff->sides[RS_BEFORE])][verdict + 1];
}

/* What one sample more or less changes a cost by. Where periods vary, the large ones make the noise. */
static double step_of(const struct rs_diff *diff, const struct rs_diff_cost *costs, unsigned side)
{
    const struct rs_profile_event *event = &diff->sides[side].profile->events.items[diff->sides[side].event];
    struct rs_diff_cost cost = costs[side].period && costs[side].samples ? costs[side] : diff->totals[side];
    if (!cost.samples)
        return diff->totals[!side].samples ? step_of(diff, costs, !side) : 1;
    if (event->period_is_bytes)
        return fmax(cost.variance / (double)cost.period, 1);
    bool varies = event->period_varies || is_heap(&diff->sides[side]);
    return fmax((double)cost.period / (double)cost.samples, varies ? rs_event_typical_period(event) : 0);
}

/*
 * If nothing changed, each side's count of samples is a Poisson draw around one true cost, which both sides together
 * estimate. Estimating it from each side alone would give no noise to a side that happened to draw no sample.
 */
static struct rs_change judge(const struct rs_diff *diff, const struct rs_diff_cost *costs, bool shares, double margin)
{
    double scale = shares ? (double)diff->totals[RS_BEFORE].period / (double)diff->totals[RS_AFTER].period : 1;
    double before_step = step_of(diff, costs, RS_BEFORE), after_step = scale * step_of(diff, costs, RS_AFTER);
    struct rs_change change = {(double)costs[RS_BEFORE].period, scale * (double)costs[RS_AFTER].period};
    double true_cost = (change.before / before_step + change.after / after_step) / (1 / before_step + 1 / after_step);
    change.noise = margin * sqrt(true_cost * (before_step + after_step));
    return change;
}

struct rs_change rs_diff_judge(const struct rs_diff *diff, const struct rs_diff_cost *costs, double margin)
{
    return judge(diff, costs, diff->shares, margin);
}

struct tally {
    uint32_t *row_of_function;
    uint32_t *last_counted; /* by row of the diff: so that a recursive function counts once for each stack */
};

static bool find_rows(struct rs_diff *diff, const struct rs_profile *profile, uint32_t *row_of_function)
{
    for (size_t i = 0; i < profile->functions.count; i++) {
        const struct rs_profile_function *function = &profile->functions.items[i];
        uint32_t row = row_of_function[i] = rs_string_table_id(&diff->names, function->name, strlen(function->name));
        if (row == RS_NONE ||
            (row == diff->rows.count && !rs_vector_push(&diff->rows, (struct rs_diff_row){function->name})))
            return false;
        diff->rows.items[row].module = profile->modules.items[function->module].name;
    }
    return true;
}

static bool add_side(struct rs_diff *diff, unsigned side)
{
    const struct rs_profile *profile = diff->sides[side].profile;
    const struct rs_heap *heap = rs_heap_of(profile);
    struct tally tally = {calloc(profile->functions.count + 1, sizeof *tally.row_of_function)};
    bool ok = tally.row_of_function && find_rows(diff, profile, tally.row_of_function) &&
              (tally.last_counted = calloc(diff->rows.count + 1, sizeof *tally.last_counted));
    for (uint32_t i = 0; ok && i < profile->rows.count; i++) {
        const struct rs_profile_row *row = &profile->rows.items[i];
        if (profile->contexts.items[row->context].event != diff->sides[side].event)
            continue;
        for (uint32_t stack = row->stack; stack != RS_NONE;
             stack = diff->children ? profile->stacks.items[stack].parent : RS_NONE) {
            uint32_t target = tally.row_of_function[profile->frames.items[profile->stacks.items[stack].frame].function];
            if (tally.last_counted[target] == i + 1)
                continue;
            tally.last_counted[target] = i + 1;
            diff->rows.items[target].costs[side].samples += row->samples;
            diff->rows.items[target].costs[side].period += row->period;
            diff->rows.items[target].costs[side].variance += heap ? heap->rows[i].variance : 0;
        }
    }
    free(tally.row_of_function);
    free(tally.last_counted);
    return ok;
}

static int largest_growth_first(const void *left, const void *right)
{
    const struct rs_diff_row *a = left, *b = right;
    int order = RS_COMPARE(rs_change_delta(b->change), rs_change_delta(a->change));
    return order ? order : strcmp(a->name, b->name);
}

static void judge_rows(struct rs_diff *diff)
{
    size_t kept = 0;
    for (size_t i = 0; i < diff->rows.count; i++)
        if (diff->rows.items[i].costs[RS_BEFORE].period || diff->rows.items[i].costs[RS_AFTER].period)
            diff->rows.items[kept++] = diff->rows.items[i];
    diff->rows.count = kept;

    double margin = rs_diff_margin(kept + 1);
    diff->total = rs_diff_judge(diff, diff->totals, margin);
    diff->only_total_changed = rs_change_verdict(diff->total) && diff->total.before && diff->total.after;
    for (struct rs_diff_row *row = diff->rows.items; row < diff->rows.items + kept; row++) {
        row->change = rs_diff_judge(diff, row->costs, margin);
        diff->only_total_changed &= !rs_change_verdict(judge(diff, row->costs, true, margin));
    }
    rs_vector_sort(&diff->rows, largest_growth_first);
}

int rs_diff_compute(struct rs_diff *diff, struct rs_error *error)
{
    for (unsigned side = 0; side < RS_SIDES; side++) {
        const struct rs_profile_event *event = &diff->sides[side].profile->events.items[diff->sides[side].event];
        /* Nothing live is a result, and the one that is hoped for. */
        if ((!event->samples || !event->period) && (diff->shares || !is_heap(&diff->sides[side])))
            return rs_fail(error, ENODATA, "%s has no samples of %s%s, so there is nothing to compare",
                           diff->sides[side].title, event->name,
                           event->all_samples > event->samples ? " that pass the filters" : "");
        diff->totals[side] = (struct rs_diff_cost){event->samples, event->period};
        const struct rs_heap *heap = rs_heap_of(diff->sides[side].profile);
        enum rs_heap_view view = rs_heap_view_of(heap, diff->sides[side].event);
        if (view != RS_HEAP_VIEW_COUNT)
            diff->totals[side].variance = heap->totals[view].variance;
    }
    if (!rs_make_names_stable(diff->sides) || !add_side(diff, RS_BEFORE) || !add_side(diff, RS_AFTER))
        return rs_fail_memory(error);
    judge_rows(diff);
    return 0;
}

void rs_diff_free(struct rs_diff *diff)
{
    rs_vector_free(&diff->rows);
    rs_string_table_free(&diff->names);
}

double rs_diff_percent(const struct rs_diff *diff, double delta)
{
    return 100 * delta / (diff->total.before ? diff->total.before : fmax(diff->total.after, 1));
}

bool rs_diff_exceeds(const struct rs_diff *diff, double percent, const char **name, double *growth)
{
    for (size_t i = 0; i <= diff->rows.count; i++) {
        struct rs_change change = i < diff->rows.count ? diff->rows.items[i].change : diff->total;
        *name = i < diff->rows.count ? diff->rows.items[i].name : "the total";
        *growth = rs_diff_percent(diff, rs_change_delta(change));
        if (rs_change_verdict(change) > 0 && *growth > percent)
            return true;
    }
    return false;
}
