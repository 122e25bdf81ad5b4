/* SPDX-License-Identifier: MIT */
/* The doctor's advice for machines that a test cannot be run on. */
#include "count/doctor.h"
#include "support/unit.h"

static struct rs_diagnosis findings[RS_ABILITY_COUNT];

/* An ordinary user at the kernel's defaults, on bare metal. */
static struct rs_access ordinary_user(void)
{
    return (struct rs_access){
        .uid = 1000,
        .knows_perfmon = true,
        .paranoid = 2,
        .mlock_kib = 516,
        .max_sample_rate = 100000,
        .ring_size = 512 * RS_KIB,
        .trials = {.kernel = EACCES, .whole_cpu = EACCES, .tracepoints = EACCES, .kprobes = EACCES, .uprobes = EACCES},
    };
}

static void expect(const struct rs_access *access, enum rs_ability ability, enum rs_verdict verdict, const char *cause,
                   const char *fix)
{
    rs_doctor_judge(access, "/usr/bin/ringside", findings);
    assert_int_equal(findings[ability].verdict, verdict);
    assert_contains(findings[ability].cause, cause);
    assert_contains(findings[ability].fix, fix);
}

TEST(names_the_highest_paranoid_level_that_is_enough)
{
    struct rs_access access = ordinary_user();
    expect(&access, RS_ABILITY_OWN_PROGRAMS, RS_VERDICT_YES, "", "");
    expect(&access, RS_ABILITY_KERNEL, RS_VERDICT_NO, "paranoid is 2", "paranoid=1");
    expect(&access, RS_ABILITY_WHOLE_MACHINE, RS_VERDICT_NO, "paranoid is 2", "paranoid=0");
    expect(&access, RS_ABILITY_KPROBES, RS_VERDICT_NO, "any paranoid level", "cap_perfmon+ep /usr/bin/ringside");
    access.paranoid = 4;
    access.trials.user = EACCES;
    expect(&access, RS_ABILITY_OWN_PROGRAMS, RS_VERDICT_NO, "paranoid is 4", "paranoid=2");
    expect(&access, RS_ABILITY_COUNTERS, RS_VERDICT_NO, "unknown until", "");
    access.has_perfmon = true;
    expect(&access, RS_ABILITY_OWN_PROGRAMS, RS_VERDICT_NO, "only cap_sys_admin", "paranoid=2");
}

TEST(never_puts_a_capability_as_good_as_root_on_the_file)
{
    struct rs_access access = ordinary_user();
    access.knows_perfmon = false;
    rs_doctor_judge(&access, "ringside", findings);
    for (size_t i = 0; i < RS_ABILITY_COUNT; i++)
        assert_null(strstr(findings[i].fix, "setcap"));
}

TEST(root_in_a_container_is_not_told_to_become_root)
{
    struct rs_access access = ordinary_user();
    access.uid = 0;
    expect(&access, RS_ABILITY_KPROBES, RS_VERDICT_NO, "cap_perfmon", "--cap-add");
    access.has_perfmon = access.has_sys_admin = access.in_user_namespace = true;
    expect(&access, RS_ABILITY_KERNEL, RS_VERDICT_NO, "user namespace", "on the host");
}

TEST(blames_a_policy_only_when_the_settings_allow)
{
    struct rs_access access = ordinary_user();
    access.paranoid = -1;
    expect(&access, RS_ABILITY_KERNEL, RS_VERDICT_NO, "SELinux", "audit log");
    access.is_locked_down = true;
    expect(&access, RS_ABILITY_KERNEL, RS_VERDICT_NO, "locked down", "lockdown=integrity");
    access.trials.system_call = ENOSYS;
    access.paranoid = RS_SETTING_UNKNOWN;
    expect(&access, RS_ABILITY_OWN_PROGRAMS, RS_VERDICT_NO, "no perf events", "CONFIG_PERF_EVENTS");
}

TEST(explains_hidden_kernel_names)
{
    struct rs_access access = ordinary_user();
    access.kptr_restrict = 1;
    expect(&access, RS_ABILITY_KERNEL_NAMES, RS_VERDICT_NO, "", "kptr_restrict=0 kernel.perf_event_paranoid=1");
    access.has_syslog = true;
    expect(&access, RS_ABILITY_KERNEL_NAMES, RS_VERDICT_NO, "masked", "--kallsyms");
    access.kptr_restrict = 2;
    expect(&access, RS_ABILITY_KERNEL_NAMES, RS_VERDICT_NO, "kptr_restrict is 2", "kptr_restrict=1");
}

TEST(judges_the_pmu_the_rings_and_the_rate)
{
    struct rs_access access = ordinary_user();
    access.trials.counter_sampling = (struct rs_refusal){EOPNOTSUPP, RS_OBSTACLE_SAMPLING};
    expect(&access, RS_ABILITY_COUNTERS, RS_VERDICT_PARTLY, "no interrupt", "");
    access.trials.counters.code = ENOENT;
    access.is_virtual = true;
    expect(&access, RS_ABILITY_COUNTERS, RS_VERDICT_NO, "virtual machine", "-cpu host");
    expect(&access, RS_ABILITY_RINGS, RS_VERDICT_PARTLY, "512 KiB", "mlock_kb=2564");
    access.trials.ring = EPERM;
    expect(&access, RS_ABILITY_RINGS, RS_VERDICT_NO, "used up", "ulimit -l");
    access.max_sample_rate = 1250;
    expect(&access, RS_ABILITY_SAMPLE_RATE, RS_VERDICT_PARTLY, "1250 Hz", "max_sample_rate");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_the_highest_paranoid_level_that_is_enough),
        cmocka_unit_test(never_puts_a_capability_as_good_as_root_on_the_file),
        cmocka_unit_test(root_in_a_container_is_not_told_to_become_root),
        cmocka_unit_test(blames_a_policy_only_when_the_settings_allow),
        cmocka_unit_test(explains_hidden_kernel_names),
        cmocka_unit_test(judges_the_pmu_the_rings_and_the_rate),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
