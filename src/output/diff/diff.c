/* SPDX-License-Identifier: MIT */
#include "output/diff/diff.h"

#include <math.h>

#include "output/diff/stable_names.h"
#include "profile/heap/heap.h"
#include "profile/import/origin.h"

/* The chances of a verdict, either way, when nothing changed: for all functions together, and for repeated totals. */
#define FAMILY_CHANCE 0.01
#define TOTAL_CHANCE 0.03

enum {
    FEWEST_RUNS_TO_SPARE_ONE = 5
};

static bool is_heap(const struct rs_diff_run *run)
{
    const struct rs_heap *heap = rs_heap_of(run->profile);
    return rs_heap_view_of(heap, run->event) != RS_HEAP_VIEW_COUNT || rs_heap_counts_objects(heap, run->event);
}

const char *rs_diff_verdict_text(const struct rs_diff *diff, int verdict)
{
    static const char *const texts[][3] = {{"faster", "noise", "slower"}, {"less", "noise", "more"}};
    const struct rs_diff_run *first = diff->sides[RS_BEFORE].runs;
    return texts[is_heap(first) || rs_diff_run_event(first)->period_is_bytes][verdict + 1];
}

double rs_diff_scale(const struct rs_diff *diff, const struct rs_diff_run *run)
{
    return diff->shares ? diff->measured[RS_BEFORE].mean / (double)rs_diff_run_event(run)->period : run->unit;
}

static double sum_of(const struct rs_diff_cost *cost)
{
    return cost->spread.mean * (double)cost->spread.runs;
}

double rs_diff_weight(const struct rs_diff_cost costs[RS_SIDES])
{
    return sum_of(&costs[RS_BEFORE]) + sum_of(&costs[RS_AFTER]);
}

/* What one sample more or less changes a run's cost by. */
static double step_of(const struct rs_diff *diff, const struct rs_diff_cost *costs, unsigned side)
{
    const struct rs_diff_cost *cost =
        costs[side].spread.mean && costs[side].samples ? &costs[side] : &diff->totals[side];
    if (!cost->samples || !cost->spread.mean)
        return diff->totals[!side].samples && diff->totals[!side].spread.mean ? step_of(diff, costs, !side) : 1;
    if (cost->variance)
        return fmax(cost->variance / sum_of(cost), 1);
    return fmax(sum_of(cost) / (double)cost->samples, diff->least_steps[side]);
}

/* The spread of a few runs can be small by luck, so a margin is never less than that of sampling. */
static struct rs_change judge(const struct rs_diff *diff, const struct rs_diff_cost *costs, double chance)
{
    struct rs_spread spreads[RS_SIDES];
    double steps[RS_SIDES];
    for (unsigned side = 0; side < RS_SIDES; side++) {
        spreads[side] = costs[side].spread;
        rs_spread_add(&spreads[side], 0, diff->measured[side].runs - spreads[side].runs);
        steps[side] = step_of(diff, costs, side) / (double)spreads[side].runs;
    }
    return (struct rs_change){spreads[RS_BEFORE].mean, spreads[RS_AFTER].mean,
                              fmax(rs_sampling_margin(spreads, steps, chance), rs_spread_margin(spreads, chance))};
}

/*
 * Bonferroni's rule holds however the costs move together, as they do when a whole run is slow. Student's tails are so
 * long that even parts would hide what matters behind thousands of tiny functions, so half of the chance goes by cost.
 */
struct rs_change rs_diff_judge(const struct rs_diff *diff, const struct rs_diff_cost costs[RS_SIDES],
                               struct rs_diff_family family)
{
    double part = 1 / (double)RS_MAX(family.count, 1);
    if (rs_diff_has_repeats(diff) && family.cost)
        part = (part + rs_diff_weight(costs) / family.cost) / 2;
    return judge(diff, costs, FAMILY_CHANCE * part);
}

/* A timer's samples add up far more steadily than a Poisson count, and the runs' spread shows how much more. */
static struct rs_change judge_repeated_total(const struct rs_diff *diff)
{
    const struct rs_diff_cost *totals = diff->totals;
    const struct rs_spread spreads[RS_SIDES] = {totals[RS_BEFORE].spread, totals[RS_AFTER].spread};
    double step = fmax(step_of(diff, totals, RS_BEFORE), step_of(diff, totals, RS_AFTER));
    return (struct rs_change){spreads[RS_BEFORE].mean, spreads[RS_AFTER].mean,
                              fmax(rs_spread_margin(spreads, TOTAL_CHANCE), step)};
}

/* One run's cost of a row. */
struct sum {
    uint64_t samples, period;
    double variance;
    uint32_t last_counted; /* so that a recursive function counts once for each stack */
};

static void add_cost(struct rs_diff_cost *cost, const struct sum *sum, double scale)
{
    rs_spread_add(&cost->spread, scale * (double)sum->period, 1);
    cost->samples += sum->samples;
    cost->variance += scale * scale * sum->variance;
}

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

static void add_total(struct rs_diff *diff, unsigned side, const struct rs_diff_run *run)
{
    const struct rs_profile_event *event = rs_diff_run_event(run);
    const struct rs_heap *heap = rs_heap_of(run->profile);
    enum rs_heap_view view = rs_heap_view_of(heap, run->event);
    double scale = rs_diff_scale(diff, run), variance = view != RS_HEAP_VIEW_COUNT ? heap->totals[view].variance : 0;
    add_cost(&diff->totals[side], &(struct sum){event->samples, event->period, variance}, scale);
    if (event->period_varies || (is_heap(run) && !event->period_is_bytes))
        diff->least_steps[side] = fmax(diff->least_steps[side], scale * rs_event_typical_period(event));
}

static bool add_run(struct rs_diff *diff, unsigned side, const struct rs_diff_run *run)
{
    const struct rs_profile *profile = run->profile;
    const struct rs_heap *heap = rs_diff_run_event(run)->period_is_bytes ? rs_heap_of(profile) : NULL;
    uint32_t *row_of_function = rs_array_new(profile->functions.count, sizeof *row_of_function);
    struct sum *sums = NULL;
    bool ok = row_of_function && find_rows(diff, profile, row_of_function) &&
              (sums = rs_array_new(diff->rows.count, sizeof *sums));
    for (uint32_t i = 0; ok && i < profile->rows.count; i++) {
        const struct rs_profile_row *row = &profile->rows.items[i];
        if (profile->contexts.items[row->context].event != run->event)
            continue;
        for (uint32_t stack = row->stack; stack != RS_NONE;
             stack = diff->children ? profile->stacks.items[stack].parent : RS_NONE) {
            struct sum *sum =
                &sums[row_of_function[profile->frames.items[profile->stacks.items[stack].frame].function]];
            if (sum->last_counted == i + 1)
                continue;
            sum->last_counted = i + 1;
            sum->samples += row->samples;
            sum->period += row->period;
            sum->variance += heap ? heap->rows[i].variance : 0;
        }
    }
    for (size_t i = 0; ok && i < diff->rows.count; i++)
        add_cost(&diff->rows.items[i].costs[side], &sums[i], rs_diff_scale(diff, run));
    add_total(diff, side, run);
    free(row_of_function);
    free(sums);
    return ok;
}

static int largest_growth_first(const void *left, const void *right)
{
    const struct rs_diff_row *a = left, *b = right;
    int order = RS_COMPARE(rs_change_delta(b->change), rs_change_delta(a->change));
    return order ? order : strcmp(a->name, b->name);
}

static bool compare_runs(struct rs_diff *diff)
{
    for (unsigned side = 0; side < RS_SIDES; side++)
        for (size_t i = 0; i < diff->sides[side].count; i++)
            if (!diff->sides[side].runs[i].is_disturbed && !add_run(diff, side, &diff->sides[side].runs[i]))
                return false;
    struct rs_diff_family family = {0};
    for (size_t i = 0; i < diff->rows.count; i++) {
        double weight = rs_diff_weight(diff->rows.items[i].costs);
        if (weight)
            diff->rows.items[family.count++] = diff->rows.items[i];
        family.cost += weight;
    }
    diff->rows.count = family.count;

    bool repeats = rs_diff_has_repeats(diff);
    family.count += !repeats;
    diff->total = repeats ? judge_repeated_total(diff) : rs_diff_judge(diff, diff->totals, family);
    for (size_t i = 0; i < diff->rows.count; i++)
        diff->rows.items[i].change = rs_diff_judge(diff, diff->rows.items[i].costs, family);
    rs_vector_sort(&diff->rows, largest_growth_first);
    return true;
}

static bool check_shares(struct rs_diff *diff)
{
    struct rs_diff scaled = {.children = diff->children, .shares = true};
    for (unsigned side = 0; side < RS_SIDES; side++) {
        scaled.sides[side] = diff->sides[side];
        scaled.measured[side] = diff->measured[side];
        for (size_t i = 0; i < diff->sides[side].count; i++)
            if (!rs_diff_run_total(&diff->sides[side].runs[i]))
                return true;
    }
    bool ok = diff->only_total_changed = compare_runs(&scaled);
    for (size_t i = 0; i < scaled.rows.count; i++)
        diff->only_total_changed &= !rs_change_verdict(scaled.rows.items[i].change);
    rs_diff_free(&scaled);
    return ok;
}

/* One run that met a busy machine would widen every margin. Such trouble only ever adds cost. */
static void measure_runs(struct rs_diff *diff)
{
    struct rs_diff_run *slowest[RS_SIDES] = {0};
    struct rs_spread others[RS_SIDES] = {0};
    for (unsigned side = 0; side < RS_SIDES; side++) {
        struct rs_diff_run *runs = diff->sides[side].runs;
        size_t count = diff->sides[side].count, top = 0;
        for (size_t i = 1; i < count; i++)
            top = rs_diff_run_total(&runs[i]) > rs_diff_run_total(&runs[top]) ? i : top;
        bool may_spare = !diff->shares && count >= FEWEST_RUNS_TO_SPARE_ONE;
        for (size_t i = 0; i < count; i++)
            rs_spread_add(&others[side], rs_diff_run_total(&runs[i]), !may_spare || i != top);
        slowest[side] = may_spare ? &runs[top] : NULL;
    }
    for (unsigned side = 0; side < RS_SIDES; side++) {
        struct rs_diff_run *run = slowest[side];
        diff->measured[side] = others[side];
        if (run && !(run->is_disturbed = rs_is_disturbed(rs_diff_run_total(run), side, others)))
            rs_spread_add(&diff->measured[side], rs_diff_run_total(run), 1);
    }
}

static int check_run(const struct rs_diff *diff, struct rs_diff_run *run, struct rs_error *error)
{
    const struct rs_profile_event *event = rs_diff_run_event(run);
    const struct rs_origin *origin = rs_origin_of(run->profile);
    run->unit = origin ? pow(10, -(double)origin->decimals) : 1;
    /* Nothing live is a result, and the one that is hoped for. */
    if ((!event->samples || !event->period) && (diff->shares || !(is_heap(run) || event->period_is_bytes)))
        return rs_fail(error, ENODATA, "%s has no samples of %s%s, so there is nothing to compare", run->title,
                       event->name, event->all_samples > event->samples ? " that pass the filters" : "");
    return 0;
}

int rs_diff_compute(struct rs_diff *diff, struct rs_error *error)
{
    for (unsigned side = 0; side < RS_SIDES; side++)
        for (size_t i = 0; i < diff->sides[side].count; i++)
            if (check_run(diff, &diff->sides[side].runs[i], error) < 0)
                return -ENODATA;
    measure_runs(diff);
    bool ok = rs_make_names_stable(diff->sides) && compare_runs(diff) &&
              (!rs_change_verdict(diff->total) || check_shares(diff));
    return ok ? 0 : rs_fail_memory(error);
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
