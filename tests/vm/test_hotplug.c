/* SPDX-License-Identifier: MIT */
#include <errno.h>
#include <fcntl.h>

#include "vm/guest.h"

#define EVENT "syscalls:sys_enter_getppid"

static void switch_second_cpu(bool on)
{
    move_to_cpu(0);
    int fd = open("/sys/devices/system/cpu/cpu1/online", O_WRONLY | O_CLOEXEC);
    assert_int_equal(write(fd, on ? "1" : "0", 1), 1);
    close(fd);
}

static int restore_second_cpu(void **state)
{
    (void)state;
    if (getenv("RINGSIDE_IN_GUEST"))
        switch_second_cpu(true);
    return 0;
}

static void call_on_cpu(int cpu, unsigned times)
{
    move_to_cpu(cpu);
    call_getppid(times);
}

static void open_on_every_cpu(struct rs_event_list *list)
{
    struct rs_error error;
    struct rs_target target = {sizeof target, .flags = RS_TARGET_EVERY_TASK};
    assert_ok(rs_event_list_open(list, &target, &error), error);
}

static int refresh(struct rs_event_list *list)
{
    struct rs_error error;
    int reopened = rs_event_list_refresh_cpus(list, &error);
    assert_ok(reopened, error);
    return reopened;
}

TEST(counts_carry_on_when_a_cpu_comes_back)
{
    require_guest();
    struct rs_event_list *list = list_of("{" EVENT "," EVENT "}");
    open_on_every_cpu(list);
    call_on_cpu(1, 100);
    assert_int_equal(refresh(list), 0);

    switch_second_cpu(false);
    call_on_cpu(0, 20);
    assert_int_equal(refresh(list), 0);
    assert_int_equal(count_of(list, 1).value, 120);

    switch_second_cpu(true);
    assert_int_equal(refresh(list), 1);
    call_on_cpu(1, 3);
    assert_int_equal(count_of(list, 0).value, 123);
    assert_int_equal(count_of(list, 1).value, 123);
    rs_event_list_free(list);
}

TEST(a_cpu_that_went_and_came_between_two_looks_is_reopened)
{
    require_guest();
    struct rs_event_list *list = list_of(EVENT);
    open_on_every_cpu(list);
    switch_second_cpu(false);
    switch_second_cpu(true);
    assert_int_equal(refresh(list), 1);
    call_on_cpu(1, 7);
    assert_int_equal(count_of(list, 0).value, 7);
    rs_event_list_free(list);
}

TEST(a_cpu_that_was_offline_at_first_joins)
{
    require_guest();
    switch_second_cpu(false);
    struct rs_event_list *list = list_of(EVENT);
    open_on_every_cpu(list);
    switch_second_cpu(true);
    assert_int_equal(refresh(list), 1);
    call_on_cpu(1, 9);
    assert_int_equal(count_of(list, 0).value, 9);
    rs_event_list_free(list);
}

TEST(an_offline_cpu_that_was_asked_for_is_an_error)
{
    require_guest();
    switch_second_cpu(false);
    struct rs_error error;
    struct rs_cpus *both = rs_cpus_parse("0-1", &error);
    struct rs_event_list *list = list_of("cpu-clock");
    struct rs_target target = {sizeof target, both, .flags = RS_TARGET_EVERY_TASK};
    assert_int_equal(rs_event_list_open(list, &target, &error), -ENODEV);
    assert_contains(error.message, "offline");
    rs_event_list_free(list);
    rs_cpus_unref(both);
}

static int count_sample(void *context, const struct perf_event_header *record)
{
    *(unsigned *)context += record->type == PERF_RECORD_SAMPLE;
    return 0;
}

TEST(samples_from_before_and_after_all_arrive)
{
    require_guest();
    struct rs_error error;
    struct rs_event_list *list = list_of(EVENT "/period=1/");
    rs_event_attr(rs_event_list_at(list, 0))->sample_type = PERF_SAMPLE_TID;
    open_on_every_cpu(list);
    assert_ok(rs_event_list_map(list, NULL, &error), error);
    call_on_cpu(1, 40);
    switch_second_cpu(false);
    switch_second_cpu(true);
    assert_int_equal(refresh(list), 1);
    call_on_cpu(1, 2);

    unsigned samples = 0;
    assert_true(rs_event_list_drain(list, count_sample, &samples) > 0);
    assert_int_equal(samples, 42);
    rs_event_list_free(list);
}

TEST(a_threads_event_needs_no_reopening)
{
    require_guest();
    struct rs_error error;
    struct rs_event_list *list = list_of(EVENT);
    assert_ok(rs_event_list_open(list, NULL, &error), error);
    call_on_cpu(1, 10);
    switch_second_cpu(false);
    switch_second_cpu(true);
    call_on_cpu(1, 5);
    assert_int_equal(count_of(list, 0).value, 15);
    rs_event_list_free(list);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(counts_carry_on_when_a_cpu_comes_back, restore_second_cpu),
        cmocka_unit_test_teardown(a_cpu_that_went_and_came_between_two_looks_is_reopened, restore_second_cpu),
        cmocka_unit_test_teardown(a_cpu_that_was_offline_at_first_joins, restore_second_cpu),
        cmocka_unit_test_teardown(an_offline_cpu_that_was_asked_for_is_an_error, restore_second_cpu),
        cmocka_unit_test_teardown(samples_from_before_and_after_all_arrive, restore_second_cpu),
        cmocka_unit_test_teardown(a_threads_event_needs_no_reopening, restore_second_cpu),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
