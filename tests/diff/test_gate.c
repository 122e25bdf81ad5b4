/* SPDX-License-Identifier: MIT */
/* The gate's rates of false alarms and of misses, on seeded simulated runs. */
#include <math.h>

#include "output/diff/gate.h"
#include "support/unit.h"

enum {
    FUNCTIONS = 60,
    RUNS = 5,
    PERIOD = 1000000,
    TRIALS = 400,
};

struct scene {
    double samples;         /* in a run, before the change */
    double whole, each;     /* the standard deviations of a whole run's speed, and of each function's besides */
    double disturbances;    /* the chance that a run is 30% to 100% slower */
    double growth, hottest; /* of everything, and of the hottest function alone, as shares of the total */
    double added;           /* a function that is new */
    bool shares;
};

struct outcome {
    double failed, unsure, blamed; /* shares of the trials; blamed is any function's verdict of slower */
};

static double uniform(uint64_t *seed)
{
    return ((double)(next_random(seed) >> 11) + 0.5) / 0x1p53;
}

static double normal(uint64_t *seed)
{
    double radius = sqrt(-2 * log(uniform(seed)));
    return radius * cos(2 * M_PI * uniform(seed));
}

/* A timer's ticks fall on the functions at random, and there is one for each period of the run. */
static void draw(const double *costs, uint64_t *seed, uint64_t *samples)
{
    double total = 0;
    for (size_t i = 0; i < FUNCTIONS; i++)
        total += costs[i];
    for (long ticks = lround(total + uniform(seed) - 0.5); ticks > 0; ticks--) {
        size_t i = 0;
        for (double place = total * uniform(seed); i + 1 < FUNCTIONS && (place -= costs[i]) > 0;)
            i++;
        samples[i]++;
    }
}

static struct rs_profile *profile_of(const uint64_t *samples)
{
    static char names[FUNCTIONS][8];
    struct rs_profile *profile = calloc(1, sizeof *profile);
    struct rs_profile_event event = {.name = "cpu-clock", .period_is_time = true};
    assert_non_null(profile);
    for (uint32_t i = 0; i < FUNCTIONS; i++) {
        snprintf(names[i], sizeof names[i], "f%u", i);
        assert_true(rs_vector_push(&profile->functions, (struct rs_profile_function){names[i], .named = true}) &&
                    rs_vector_push(&profile->frames, (struct rs_profile_frame){i}) &&
                    rs_vector_push(&profile->stacks, (struct rs_profile_stack){RS_NONE, i}) &&
                    rs_vector_push(&profile->rows, (struct rs_profile_row){0, i, samples[i], samples[i] * PERIOD}));
        event.samples += samples[i];
        event.period += samples[i] * PERIOD;
    }
    assert_true(rs_vector_push(&profile->events, event) &&
                rs_vector_push(&profile->modules, (struct rs_profile_module){"app"}) &&
                rs_vector_push(&profile->threads, (struct rs_profile_thread){1, 1, "app", "app"}) &&
                rs_vector_push(&profile->contexts, (struct rs_profile_context){0}));
    return profile;
}

/* Costs fall off as 1/N. The last function is the new one. */
static struct rs_profile *simulate(const struct scene *scene, bool is_after, uint64_t *seed)
{
    double costs[FUNCTIONS] = {0}, sum = 0, speed = exp(scene->whole * normal(seed));
    if (uniform(seed) < scene->disturbances)
        speed *= 1.3 + 0.7 * uniform(seed);
    for (size_t i = 1; i < FUNCTIONS; i++)
        sum += 1 / (double)i;
    for (size_t i = 0; i + 1 < FUNCTIONS; i++)
        costs[i] = (1 + is_after * scene->growth) / (double)(i + 1) / sum;
    costs[0] += is_after * scene->hottest;
    costs[FUNCTIONS - 1] = is_after * scene->added;
    for (size_t i = 0; i < FUNCTIONS; i++)
        costs[i] *= scene->samples * speed * exp(scene->each * normal(seed));
    uint64_t samples[FUNCTIONS] = {0};
    draw(costs, seed, samples);
    return profile_of(samples);
}

static struct outcome try(struct scene scene, size_t runs_a_side, struct rs_gate_limits limits, int trials)
{
    struct outcome outcome = {0};
    uint64_t seed = 16;
    for (int trial = 0; trial < trials; trial++) {
        struct rs_diff_run runs[2 * RUNS];
        for (size_t i = 0; i < 2 * runs_a_side; i++)
            runs[i] = (struct rs_diff_run){"run", simulate(&scene, i >= runs_a_side, &seed)};
        struct rs_diff diff = {.sides = {{runs, runs_a_side}, {runs + runs_a_side, runs_a_side}},
                               .shares = scene.shares};
        struct rs_error error;
        assert_ok(rs_diff_compute(&diff, &error), error);
        enum rs_gate_result result = rs_gate_check(&diff, limits).result;
        bool blamed = false;
        for (size_t i = 0; i < diff.rows.count; i++)
            blamed |= rs_change_verdict(diff.rows.items[i].change) > 0;
        outcome.failed += (double)(result == RS_GATE_FAIL) / trials;
        outcome.unsure += (double)(result == RS_GATE_UNSURE) / trials;
        outcome.blamed += (double)blamed / trials;
        rs_diff_free(&diff);
        for (size_t i = 0; i < 2 * runs_a_side; i++)
            rs_profile_free(runs[i].profile);
    }
    printf("# failed %.3f, unsure %.3f, blamed %.3f\n", outcome.failed, outcome.unsure, outcome.blamed);
    return outcome;
}

static const struct rs_gate_limits any = {5, -1}, total_alone = {-1, 5};

TEST(critical_values_are_those_of_the_tables)
{
    const struct {
        double chance, value;
        size_t freedom;
    } known[] = {{0.05, 1.960, 0}, {0.05, 12.706, 1}, {0.05, 4.303, 2},  {0.05, 2.365, 7},
                 {0.01, 3.355, 8}, {0.001, 5.041, 8}, {0.001, 3.646, 30}};
    for (size_t i = 0; i < RS_COUNT_OF(known); i++)
        assert_true(fabs(rs_critical_value(known[i].chance, known[i].freedom) - known[i].value) < 0.001);
}

TEST(identical_runs_seldom_fail_however_the_machine_varies)
{
    const struct scene scenes[] = {{100, 0.05, 0.02},
                                   {500, 0.15, 0.05},
                                   {500, 0.03, 0.3},
                                   {500, 0.05, 0.02, 0.1},
                                   {500, 0.3, 0.05, .shares = true}};
    for (size_t i = 0; i < RS_COUNT_OF(scenes); i++) {
        struct outcome outcome = try(scenes[i], RUNS, any, TRIALS);
        assert_true(outcome.failed <= 0.05 && outcome.blamed <= 0.02);
    }
    /* What the spread is needed for. */
    assert_true(try((struct scene){5000, 0.15, 0.05}, 1, any, 100).failed > 0.2);
}

TEST(a_fifth_more_work_is_caught)
{
    assert_true(try((struct scene){100, 0.05, 0.02, .growth = 0.2}, RUNS, any, TRIALS).failed > 0.97);
    assert_true(try((struct scene){500, 0.05, 0.02, .hottest = 0.2}, RUNS, total_alone, TRIALS).failed > 0.97);
    assert_true(try((struct scene){500, 0.03, 0.02, 0.05, 0.2}, RUNS, total_alone, TRIALS).failed > 0.9);
}

TEST(what_is_missed_is_called_unsure)
{
    struct outcome wild = try((struct scene){500, 0.15, 0.05, .growth = 0.2}, RUNS, total_alone, TRIALS);
    assert_true(wild.unsure > 0.3 && wild.failed + wild.unsure > 0.99);
    assert_true(try((struct scene){60, .growth = 0.2}, 1, any, 100).unsure > 0.95);
    assert_true(try((struct scene){500, 0.01, 0.01}, RUNS, any, 100).unsure < 0.05);
}

TEST(moved_work_fails_unless_the_whole_gained_or_only_the_total_counts)
{
    struct scene moved = {500, 0.02, 0.02, .growth = -0.2, .added = 0.2};
    assert_true(try(moved, RUNS, any, 100).failed > 0.99);
    assert_true(try(moved, RUNS, total_alone, 100).failed < 0.05);
    struct scene faster = {1000, 0.05, 0.02, .growth = -0.94, .added = 0.15};
    for (size_t runs = 1; runs <= RUNS; runs += RUNS - 1) {
        struct outcome outcome = try(faster, runs, any, 100);
        assert_true(outcome.blamed > 0.99 && outcome.failed + outcome.unsure == 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(critical_values_are_those_of_the_tables),
        cmocka_unit_test(identical_runs_seldom_fail_however_the_machine_varies),
        cmocka_unit_test(a_fifth_more_work_is_caught),
        cmocka_unit_test(what_is_missed_is_called_unsure),
        cmocka_unit_test(moved_work_fails_unless_the_whole_gained_or_only_the_total_counts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
