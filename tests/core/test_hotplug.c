/* SPDX-License-Identifier: MIT */
/* CPUs that go and return: as sysfs would show it, and for real in a virtual machine. */
#include <sys/stat.h>

#include "core/kernel.h"
#include "support/faults.h"

/* Added to the inode of each CPU's directory, as if the CPU had come online anew. */
static ino_t pretended_returns;

int LARGE_FILE(__real_stat)(const char *path, struct stat *status);
int LARGE_FILE(__wrap_stat)(const char *path, struct stat *status);
int LARGE_FILE(__wrap_stat)(const char *path, struct stat *status)
{
    int result = LARGE_FILE(__real_stat)(path, status);
    if (result == 0 && strstr(path, "/topology"))
        status->st_ino += pretended_returns;
    return result;
}

static void run_on(int cpu)
{
    cpu_set_t set;
    CPU_ZERO(&set);
    CPU_SET(cpu, &set);
    assert_int_equal(sched_setaffinity(0, sizeof set, &set), 0);
}

/* A group of two on one whole CPU. Only user addresses of page faults are recorded. */
static struct rs_event_list *watch_cpu(int cpu)
{
    struct perf_event_attr attr = fault_sampler();
    attr.read_format = PERF_FORMAT_GROUP;
    struct rs_event_list *list = list_of(attr);
    struct rs_cpus *cpus = rs_cpus_new(&cpu, 1, NULL);
    add_event(list, attr, (struct rs_event_options){.leader = rs_event_list_at(list, 0)});
    open_list(list, (struct rs_target){.cpus = cpus, .flags = RS_TARGET_EVERY_TASK | RS_TARGET_SKIP_OFFLINE});
    map_list(list, 8 << 20);
    rs_cpus_unref(cpus);
    return list;
}

TEST(a_reopened_cpu_keeps_its_ring_its_counts_and_its_old_ids)
{
    need_whole_cpus();
    int cpu = sched_getcpu();
    run_on(cpu);
    size_t descriptors = count_descriptors();
    struct pages pages = reserve_pages(60);
    struct rs_event_list *list = watch_cpu(cpu);
    struct rs_event *member = rs_event_list_at(list, 1);
    assert_int_equal(rs_event_list_refresh_cpus(list, NULL), 0);
    for (int round = 0; round < 3; round++) {
        touch_pages(&pages, 20);
        uint64_t id = rs_event_cell(member, 0).id, count = read_event(member).raw;
        pretended_returns++;
        assert_int_equal(rs_event_list_refresh_cpus(list, NULL), 1);
        assert_true(rs_event_cell(member, 0).id != id && read_event(member).raw >= count);
    }
    rs_event_list_disable(list, NULL);
    struct tally tally = drain_list(list, &pages);
    assert_true(tally.hits_by_event[0] >= 60 && tally.hits_by_event[1] >= 60 && tally.hits < 180);
    assert_int_equal(rs_event_list_ring_count(list), 1);
    assert_int_equal(rs_event_list_poll(list, 0, NULL), 1);
    rs_event_list_free(list);
    assert_int_equal(count_descriptors(), descriptors);
    release_pages(&pages);
}

/* A refresh that fails must leave the list whole, so that the next one works. */
static int refresh_twice(void *list, struct rs_error *error)
{
    pretended_returns++;
    int result = rs_event_list_refresh_cpus(list, error);
    if (result < 0)
        assert_int_equal(rs_event_list_refresh_cpus(list, NULL), 1);
    assert_true(rs_event_cell(rs_event_list_at(list, 1), 0).ring != NULL);
    return result;
}

TEST(a_failed_refresh_can_be_repeated)
{
    need_whole_cpus();
    struct rs_event_list *list = watch_cpu(sched_getcpu());
    assert_true(sweep_faults(refresh_twice, list) > 5);
    rs_event_list_free(list);
}

static void set_online(int cpu, bool online)
{
    char path[64];
    snprintf(path, sizeof path, "/sys/devices/system/cpu/cpu%d/online", cpu);
    FILE *file = fopen(path, "we");
    assert_non_null(file);
    fputs(online ? "1" : "0", file);
    assert_int_equal(fclose(file), 0);
}

static uint64_t hits_on_cpu_1(struct rs_event_list *list)
{
    struct pages pages = reserve_pages(10);
    drain_list(list, &pages);
    run_on(1);
    touch_pages(&pages, 10);
    run_on(0);
    uint64_t hits = drain_list(list, &pages).hits;
    release_pages(&pages);
    return hits;
}

TEST(a_real_cpu_goes_and_returns)
{
    if (!getenv("RINGSIDE_IN_GUEST"))
        skip_because("it takes a CPU offline, so it runs only in scripts/test-vm");
    struct rs_error error;
    struct rs_event_list *early = watch_cpu(1);
    assert_int_equal(hits_on_cpu_1(early), 20);
    set_online(1, false);
    assert_int_equal(rs_event_list_refresh_cpus(early, NULL), 0);

    struct rs_event_list *late = watch_cpu(1), *strict = list_of(fault_sampler());
    struct rs_cpus *cpus = rs_cpus_parse("1", NULL);
    struct rs_target target = {sizeof target, .cpus = cpus, .flags = RS_TARGET_EVERY_TASK};
    assert_int_equal(rs_event_list_open(strict, &target, &error), -ENODEV);
    assert_contains(error.message, "offline");
    assert_int_equal(rs_event_list_ring_count(late), 0);
    assert_int_equal(read_event(rs_event_list_at(late, 0)).status, RS_COUNT_NEVER_RAN);

    set_online(1, true);
    assert_int_equal(hits_on_cpu_1(early), 0);
    assert_true(rs_event_list_refresh_cpus(early, NULL) == 1 && rs_event_list_refresh_cpus(late, NULL) == 1);
    assert_true(hits_on_cpu_1(early) == 20 && hits_on_cpu_1(late) == 20);

    /* Even when nobody looked while it was away. */
    set_online(1, false);
    set_online(1, true);
    assert_int_equal(rs_event_list_refresh_cpus(early, NULL), 1);
    assert_int_equal(hits_on_cpu_1(early), 20);
    assert_true(read_event(rs_event_list_at(early, 1)).raw >= 40);
    rs_event_list_free(early);
    rs_event_list_free(late);
    rs_event_list_free(strict);
    rs_cpus_unref(cpus);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_reopened_cpu_keeps_its_ring_its_counts_and_its_old_ids),
        cmocka_unit_test(a_failed_refresh_can_be_repeated),
        cmocka_unit_test(a_real_cpu_goes_and_returns),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
