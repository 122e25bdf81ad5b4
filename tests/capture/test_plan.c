/* SPDX-License-Identifier: MIT */
/* Plans for machines and kernels that the tests do not run on. No event is opened. */
#include <unistd.h>

#include "capture/plan.h"
#include "support/unit.h"

struct planned {
    struct rs_plan plan;
    char line[512];
};

static void make(struct planned *made, const char *events, struct rs_plan_settings settings)
{
    static const struct rs_capture_target target = {.scope = RS_SCOPE_COMMAND};
    struct rs_error error;
    settings.parser = rs_event_parser_new(&(struct rs_event_parser_options){.size = sizeof(size_t)}, NULL);
    assert_ok(rs_event_parser_parse(settings.parser, events, &error), error);
    assert_ok(rs_plan_init(&made->plan, &settings, &target, &error), error);
    made->plan.lockable = SIZE_MAX;
}

static void unmake(struct planned *made)
{
    rs_event_parser_free(made->plan.settings.parser);
    rs_plan_free(&made->plan);
}

static const char *fallbacks(struct planned *made)
{
    return rs_plan_describe_fallbacks(&made->plan, made->line, sizeof made->line);
}

static bool refuse(struct planned *made, uint32_t event, int code, enum rs_obstacle obstacle)
{
    return rs_plan_fall_back(&made->plan, event, (struct rs_refusal){code, obstacle});
}

TEST(cycles_become_the_clock_in_user_code_and_then_there_is_nothing_left)
{
    struct planned made;
    make(&made, "cycles", (struct rs_plan_settings){0});
    assert_string_equal(fallbacks(&made), "");
    assert_true(refuse(&made, 0, EACCES, RS_OBSTACLE_NONE));
    assert_true(refuse(&made, 0, ENOENT, RS_OBSTACLE_NONE));
    const struct rs_planned_event *event = &made.plan.events.items[0];
    assert_int_equal(made.plan.events.count, 1);
    assert_string_equal(event->name, "cpu-clock:u");
    assert_true(event->attr.attr.exclude_kernel && event->attr.attr.exclude_callchain_kernel);
    assert_true(rs_plan_hides_kernel(&made.plan));
    assert_contains(fallbacks(&made), "cpu-clock; user code only");
    assert_false(refuse(&made, 0, EACCES, RS_OBSTACLE_NONE));
    assert_false(refuse(&made, 0, ENOENT, RS_OBSTACLE_NONE));
    unmake(&made);
}

TEST(no_fall_back_changes_what_was_asked_for_or_would_count_nothing)
{
    struct planned made;
    make(&made, "cpu-clock:k,context-switches,instructions", (struct rs_plan_settings){0});
    assert_false(refuse(&made, 0, EACCES, RS_OBSTACLE_NONE));
    assert_false(refuse(&made, 1, EACCES, RS_OBSTACLE_NONE));
    assert_false(refuse(&made, 2, ENOENT, RS_OBSTACLE_NONE));
    unmake(&made);
}

TEST(precision_and_weak_groups_give_way)
{
    struct planned made;
    make(&made, "{cpu-clock,task-clock}:W,page-faults:P", (struct rs_plan_settings){0});
    assert_true(refuse(&made, 1, EINVAL, RS_OBSTACLE_GROUP));
    assert_int_equal(made.plan.events.items[1].leader, 1);
    assert_true(made.plan.events.items[1].attr.attr.disabled);
    assert_true(rs_plan_fall_back(&made.plan, 2, (struct rs_refusal){EOPNOTSUPP, RS_OBSTACLE_PRECISION, 1}));
    assert_int_equal(made.plan.events.items[2].attr.attr.precise_ip, 1);
    assert_false(refuse(&made, 2, EOPNOTSUPP, RS_OBSTACLE_NONE));
    unmake(&made);
}

TEST(an_old_kernel_loses_the_newest_features_first)
{
    struct planned made;
    make(&made, "cpu-clock", (struct rs_plan_settings){.sample_type = PERF_SAMPLE_CGROUP | PERF_SAMPLE_WEIGHT_STRUCT});
    const struct perf_event_attr *tracking = &made.plan.tracking.attr;
    assert_true(refuse(&made, RS_NONE, EINVAL, RS_OBSTACLE_NONE));
    assert_true(tracking->build_id && !(made.plan.events.items[0].attr.attr.read_format & PERF_FORMAT_LOST));
    assert_true(refuse(&made, RS_NONE, EINVAL, RS_OBSTACLE_NONE));
    assert_true(!tracking->build_id && tracking->cgroup);
    assert_int_equal(made.plan.events.items[0].attr.attr.sample_type & PERF_SAMPLE_WEIGHT_TYPE, PERF_SAMPLE_WEIGHT);
    assert_string_equal(fallbacks(&made), "");
    assert_true(refuse(&made, RS_NONE, EINVAL, RS_OBSTACLE_NONE));
    assert_false(tracking->cgroup || made.plan.events.items[0].attr.attr.sample_type & PERF_SAMPLE_CGROUP);
    assert_contains(fallbacks(&made), "Linux 5.7");
    assert_true(tracking->ksymbol);
    assert_true(refuse(&made, RS_NONE, EINVAL, RS_OBSTACLE_NONE));
    assert_false(refuse(&made, RS_NONE, EINVAL, RS_OBSTACLE_NONE));
    unmake(&made);
}

TEST(a_group_that_its_leader_reads_gives_up_children_before_its_counter)
{
    struct planned made;
    make(&made, "page-faults,{cycles,instructions}:S", (struct rs_plan_settings){0});
    const struct rs_planned_event *events = made.plan.events.items;
    assert_true(refuse(&made, 1, EINVAL, RS_OBSTACLE_INHERITED_READ));
    assert_int_equal(events[1].attr.attr.type, PERF_TYPE_HARDWARE);
    for (size_t i = 0; i < made.plan.events.count; i++)
        assert_int_equal(events[i].attr.attr.inherit, !(events[i].attr.attr.sample_type & PERF_SAMPLE_READ));
    assert_contains(fallbacks(&made), "Linux 6.12");
    unmake(&made);
}

TEST(rings_and_stack_copies_fit_what_may_be_locked)
{
    static const struct {
        size_t lockable_kib, frequency, ring_kib, stack_kib;
    } cases[] = {
        {516 + 4096, 999, 4096, 62}, /* two CPUs and the usual 8 MiB */
        {516 + 512, 999, 512, 32},   /* sixteen */
        {516 + 128, 999, 512, 32},   /* sixty-four */
        {516, 999, 256, 32},         /* memlock 0 */
        {516, 99, 256, 62},          {516, 10000, 256, 8},
    };
    if (sysconf(_SC_PAGESIZE) != 4096)
        skip_because("the figures are for pages of 4 KiB");
    for (size_t i = 0; i < RS_COUNT_OF(cases); i++) {
        struct planned made;
        make(&made, "cpu-clock", (struct rs_plan_settings){.period = 1000000000 / cases[i].frequency});
        made.plan.lockable = cases[i].lockable_kib * RS_KIB;
        assert_int_equal(rs_plan_fit(&made.plan, 1, NULL), 0);
        assert_int_equal(made.plan.ring_size, cases[i].ring_kib * RS_KIB);
        assert_int_equal(made.plan.events.items[0].attr.attr.sample_stack_user, cases[i].stack_kib * RS_KIB);
        assert_true(made.plan.ring_size + made.plan.tracking_ring_size + 8 * RS_KIB <= made.plan.lockable);
        assert_contains(fallbacks(&made), "smaller rings");
        unmake(&made);
    }
}

TEST(shrinking_comes_to_an_end)
{
    struct planned made;
    make(&made, "cpu-clock", (struct rs_plan_settings){.call_graph = RS_CALL_GRAPH_FP, .switch_events = true});
    int rounds = 0;
    do
        assert_int_equal(rs_plan_fit(&made.plan, 1, NULL), 0);
    while (rs_plan_shrink(&made.plan) && ++rounds < 100);
    assert_in_range(rounds, 3, 50);
    unmake(&made);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cycles_become_the_clock_in_user_code_and_then_there_is_nothing_left),
        cmocka_unit_test(no_fall_back_changes_what_was_asked_for_or_would_count_nothing),
        cmocka_unit_test(precision_and_weak_groups_give_way),
        cmocka_unit_test(an_old_kernel_loses_the_newest_features_first),
        cmocka_unit_test(a_group_that_its_leader_reads_gives_up_children_before_its_counter),
        cmocka_unit_test(rings_and_stack_copies_fit_what_may_be_locked),
        cmocka_unit_test(shrinking_comes_to_an_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
