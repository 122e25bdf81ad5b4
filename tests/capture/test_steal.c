/* SPDX-License-Identifier: MIT */
#include "base/clock.h"
#include "capture/cpu_meter.h"
#include "support/unit.h"

#define MS RS_MILLISECOND

/* One second, in which the target ran on CPU 1 alone. `figures` are that CPU's in /proc/stat, which start at 100. */
static struct rs_cpu_time second_with(const char *figures, uint64_t running, uint64_t charged)
{
    struct rs_cpus *cpus = rs_cpus_parse("0-1", NULL);
    struct rs_steal_meter meter = {0};
    char text[256];
    const char *format = "cpu  9 9 9 9 9 9 9 9\ncpu0 %s 0 0\ncpu1 %s 0 0\ncpu2 1 1 1 1 1 1 1 %d\nintr 5\n";
    const char *start = "100 100 100 100 100 100 100 100";
    snprintf(text, sizeof text, format, start, start, 0);
    rs_steal_meter_read(&meter, text, cpus, false);
    rs_steal_meter_add_running(&meter, 1, running);
    snprintf(text, sizeof text, format, "200 100 100 100 100 100 100 100", figures, 99);
    rs_steal_meter_read(&meter, text, cpus, true);

    struct rs_cpu_totals last = {.running = running, .charges = {charged, 3, 1}, .steal = meter.evidence};
    struct rs_cpu_time time = rs_cpu_time_between(&(struct rs_cpu_totals){0}, &last);
    assert_int_equal(time.user + time.system + time.steal, running);
    rs_steal_meter_free(&meter);
    rs_cpus_unref(cpus);
    return time;
}

TEST(steal_is_what_the_scheduler_did_not_charge)
{
    struct rs_cpu_time time = second_with("130 100 100 100 100 100 100 170", 976 * MS, 276 * MS);
    assert_true(time.steal == 700 * MS && time.user == 207 * MS && time.system == 69 * MS);
}

TEST(without_steal_an_uncharged_child_is_cpu_time)
{
    assert_int_equal(second_with("200 100 100 100 100 100 100 100", 1000 * MS, 0).steal, 0);
}

TEST(an_uncharged_child_gets_its_share_of_steal)
{
    assert_int_equal(second_with("195 100 100 100 100 100 100 105", 1000 * MS, 0).steal, 50 * MS);
}

TEST(a_kernel_that_charges_steal_is_not_believed)
{
    assert_int_equal(second_with("150 100 100 100 100 100 100 150", 1000 * MS, 1000 * MS).steal, 500 * MS);
}

TEST(steal_from_a_cpu_that_was_waking_up_is_not_the_targets)
{
    assert_int_equal(second_with("110 100 100 170 100 100 100 120", 100 * MS, 100 * MS).steal, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(steal_is_what_the_scheduler_did_not_charge),
        cmocka_unit_test(without_steal_an_uncharged_child_is_cpu_time),
        cmocka_unit_test(an_uncharged_child_gets_its_share_of_steal),
        cmocka_unit_test(a_kernel_that_charges_steal_is_not_believed),
        cmocka_unit_test(steal_from_a_cpu_that_was_waking_up_is_not_the_targets),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
