/* SPDX-License-Identifier: MIT */
/* Real counters. Without a PMU these skip; scripts/test-vm runs them on an emulated one. */
#include <pthread.h>

#include "base/clock.h"
#include "core/kernel.h"

static size_t read_calls;

ssize_t __real_read(int fd, void *data, size_t size);
ssize_t __wrap_read(int fd, void *data, size_t size);
ssize_t __wrap_read(int fd, void *data, size_t size)
{
    read_calls++;
    return __real_read(fd, data, size);
}

/* Exactly two instructions a turn. */
static void execute(uint64_t instructions)
{
    uint64_t turns = instructions / 2;
#if defined(__x86_64__)
    __asm__ volatile("1: dec %0; jnz 1b" : "+r"(turns) : : "cc");
#elif defined(__aarch64__)
    __asm__ volatile("1: subs %0, %0, #1; b.ne 1b" : "+r"(turns) : : "cc");
#else
    skip_because("there is no loop of %llu known turns for this architecture", (unsigned long long)turns);
#endif
}

static struct perf_event_attr hardware_attr(uint64_t config)
{
    struct perf_event_attr attr = software_attr(config);
    attr.type = PERF_TYPE_HARDWARE;
    return attr;
}

#define INSTRUCTIONS hardware_attr(PERF_COUNT_HW_INSTRUCTIONS)

/* On a hybrid CPU a plain hardware event counts on one kind of core, to which CPU 0 belongs. */
#define need_pmu()                                                                                                     \
    do {                                                                                                               \
        need_event(INSTRUCTIONS, 0, -1, "instruction counter");                                                        \
        sched_setaffinity(0, sizeof(unsigned long), (cpu_set_t *)&(unsigned long[16]){1});                             \
    } while (0)

TEST(a_known_loop_counts_its_instructions)
{
    need_pmu();
    struct rs_event_list *list = list_of(INSTRUCTIONS);
    struct rs_event *event = rs_event_list_at(list, 0);
    open_list(list, THIS_THREAD);
    struct rs_count before = read_event(event);
    execute(20000000);
    struct rs_count after = read_event(event), count = rs_count_between(&before, &after);
    assert_int_equal(count.status, RS_COUNT_EXACT);
    assert_in_range(count.value, 20000000, 20020000);
    rs_event_list_free(list);
}

TEST(multiplexed_counts_are_scaled_and_carry_their_coverage)
{
    need_pmu();
    enum {
        EVENTS = 24
    };
    struct perf_event_attr attr = INSTRUCTIONS;
    attr.disabled = 1;
    struct rs_event_list *list = list_of(attr);
    for (int i = 1; i < EVENTS; i++)
        add_event(list, attr, NO_OPTIONS);
    open_list(list, THIS_THREAD);
    rs_event_list_enable(list, NULL);
    uint64_t executed = 0;
    for (uint64_t end = rs_clock_read(CLOCK_THREAD_CPUTIME_ID) + RS_SECOND / 2;
         rs_clock_read(CLOCK_THREAD_CPUTIME_ID) < end; executed += 2000000)
        execute(2000000);
    rs_event_list_disable(list, NULL);
    double mean = 0;
    for (size_t i = 0; i < EVENTS; i++) {
        struct rs_count count = read_event(rs_event_list_at(list, i));
        assert_true(count.status == RS_COUNT_SCALED && count.coverage < 0.95 && count.raw < count.value);
        mean += (double)count.value / EVENTS;
    }
    assert_in_range((uint64_t)mean, executed * 8 / 10, executed * 12 / 10);
    rs_event_list_free(list);
}

TEST(a_thread_with_a_cell_on_each_cpu_is_scaled_as_one)
{
    need_pmu();
    struct rs_cpus *cpus = rs_cpus_online(NULL);
    struct rs_event_list *list = list_of(INSTRUCTIONS);
    struct rs_target target = {sizeof target, .cpus = cpus};
    int result = rs_event_list_open(list, &target, NULL);
    rs_cpus_unref(cpus);
    if (result == -ENOENT) {
        rs_event_list_free(list);
        skip_because("this processor has more than one kind of core");
    }
    assert_int_equal(result, 0);
    execute(40000000);
    rs_event_list_disable(list, NULL);
    assert_in_range(read_event(rs_event_list_at(list, 0)).value, 40000000, 44000000);
    rs_event_list_free(list);
}

TEST(a_pinned_event_that_finds_no_counter_has_no_value)
{
    need_pmu();
    struct perf_event_attr attr = INSTRUCTIONS;
    attr.pinned = 1;
    struct rs_event_list *list = list_of(attr);
    for (int i = 1; i < 40; i++)
        add_event(list, attr, NO_OPTIONS);
    open_list(list, THIS_THREAD);
    execute(2000000);
    assert_int_equal(read_event(rs_event_list_at(list, 0)).status, RS_COUNT_EXACT);
    assert_int_equal(read_event(rs_event_list_at(list, 39)).status, RS_COUNT_NEVER_RAN);
    rs_event_list_free(list);
}

TEST(a_hardware_group_counts_the_same_stretch)
{
    need_pmu();
    struct perf_event_attr attr = INSTRUCTIONS;
    attr.read_format = PERF_FORMAT_GROUP;
    attr.disabled = 1;
    struct rs_event_list *list = list_of(attr);
    struct rs_event *leader = rs_event_list_at(list, 0);
    add_event(list, INSTRUCTIONS, (struct rs_event_options){.leader = leader});
    open_list(list, THIS_THREAD);
    rs_event_list_enable(list, NULL);
    execute(4000000);
    rs_event_list_disable(list, NULL);
    struct rs_count counts[2];
    size_t calls = read_calls;
    assert_int_equal(rs_event_read_group(leader, RS_ALL_CELLS, counts, 2, NULL), 2);
    assert_int_equal(read_calls - calls, 1);
    assert_in_range(counts[0].value, 4000000, 4020000);
    assert_in_range(counts[1].value, counts[0].value - 100, counts[0].value + 100);
    rs_event_list_free(list);
}

static bool kernel_allows_user_reads(void)
{
    struct perf_event_attr attr = INSTRUCTIONS;
#ifdef __aarch64__
    attr.config1 = 2;
#endif
    int fd = (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0UL);
    struct perf_event_mmap_page *page = mmap(NULL, PAGE, PROT_READ, MAP_SHARED, fd, 0);
    bool allowed = page != MAP_FAILED && page->cap_user_rdpmc && page->index;
    munmap(page, PAGE);
    close(fd);
    return allowed;
}

static void *read_elsewhere(void *event)
{
    static struct rs_count count;
    return rs_event_read(event, &count, NULL) == 0 ? &count : NULL;
}

TEST(the_counted_thread_reads_with_no_system_call_and_any_other_with_one)
{
    need_pmu();
    if (!kernel_allows_user_reads())
        skip_because("the kernel does not let programs read counters themselves");
    struct rs_event_list *list = rs_event_list_new(NULL);
    struct rs_event *event = add_event(list, INSTRUCTIONS, (struct rs_event_options){.flags = RS_EVENT_USER_READ});
    open_list(list, THIS_THREAD);
    /* Being scheduled in again gives the page its first times, where the clock cannot be read from here. */
    usleep(1000);
    size_t calls = read_calls;
    struct rs_count before = read_event(event);
    execute(2000000);
    struct rs_count after = read_event(event), count = rs_count_between(&before, &after);
    assert_int_equal(read_calls, calls);
    assert_int_equal(count.status, RS_COUNT_EXACT);
    assert_in_range(count.value, 2000000, 2020000);

    pthread_t thread;
    struct rs_count *seen;
    assert_int_equal(pthread_create(&thread, NULL, read_elsewhere, event), 0);
    pthread_join(thread, (void **)&seen);
    assert_non_null(seen);
    assert_int_equal(read_calls, calls + 1);
    assert_in_range(seen->value, after.value, read_event(event).value);

    /* A disabled event has no counter, so its index is 0. */
    rs_event_disable(event, NULL);
    assert_true(read_event(event).value > seen->value);
    assert_int_equal(read_calls, calls + 2);
    rs_event_list_free(list);
}

TEST(a_counter_overflows_into_one_sample_a_period)
{
    struct perf_event_attr attr = INSTRUCTIONS;
    attr.sample_period = 1000000;
    attr.sample_type = PERF_SAMPLE_IP;
    need_event(attr, 0, -1, "instruction sampling");
    need_pmu();
    struct rs_event_list *list = list_of(attr);
    open_list(list, THIS_THREAD);
    map_list(list, 64 << 10);
    execute(50000000);
    rs_event_list_disable(list, NULL);
    assert_in_range(drain_list(list, &(struct pages){0}).samples, 45, 51);
    rs_event_list_free(list);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_known_loop_counts_its_instructions),
        cmocka_unit_test(multiplexed_counts_are_scaled_and_carry_their_coverage),
        cmocka_unit_test(a_thread_with_a_cell_on_each_cpu_is_scaled_as_one),
        cmocka_unit_test(a_pinned_event_that_finds_no_counter_has_no_value),
        cmocka_unit_test(a_hardware_group_counts_the_same_stretch),
        cmocka_unit_test(the_counted_thread_reads_with_no_system_call_and_any_other_with_one),
        cmocka_unit_test(a_counter_overflows_into_one_sample_a_period),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
