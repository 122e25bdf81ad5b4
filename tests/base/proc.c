/* SPDX-License-Identifier: MIT */
#include "base/proc.h"

#include "support/unit.h"
#include <stdlib.h>

static void assert_cgroup(const char *listing, const char *controller, const char *path, bool is_unified)
{
    char *text = strdup(listing);
    bool found_unified;
    assert_string_equal(rs_cgroup_path(text, controller, &found_unified), path);
    assert_int_equal(found_unified, is_unified);
    free(text);
}

TEST(a_cgroup_is_found_by_its_controller_and_not_by_its_name)
{
    assert_cgroup("0::/perf_event/a:cpu:b", "perf_event", "/perf_event/a:cpu:b", true);
    assert_cgroup("0::/perf_event/a:cpu:b", "cpu", "/perf_event/a:cpu:b", true);
    assert_cgroup("5:cpuset:/x\n0::/z\n3:cpuacct,cpu:/y", "cpu", "/y", false);
    assert_null(rs_cgroup_path((char[]){"1:name=systemd:/x"}, "cpu", &(bool){0}));
}

TEST(a_keyed_number_has_the_whole_name)
{
    const char *text = "usage_usec 5\ncore_sched.user_usec 6\nuser_usec_more 7\nuser_usec 8";
    assert_int_equal(rs_keyed_number(text, "usage_usec"), 5);
    assert_int_equal(rs_keyed_number(text, "user_usec"), 8);
    assert_int_equal(rs_keyed_number(text, "system_usec"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cgroup_is_found_by_its_controller_and_not_by_its_name),
        cmocka_unit_test(a_keyed_number_has_the_whole_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
