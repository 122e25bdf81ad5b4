/* SPDX-License-Identifier: MIT */
/* Counts and scaling on software events, and the control page's protocol on simulated hardware. */
#include <stdio.h>

#include "core/kernel.h"
#include "event/user_read.h"

TEST(a_count_follows_enable_and_disable_and_never_ran_is_not_zero)
{
    need_events();
    struct pages pages = reserve_pages(300);
    struct perf_event_attr attr = software_attr(PERF_COUNT_SW_PAGE_FAULTS);
    attr.disabled = 1;
    struct rs_event_list *list = rs_event_list_new(NULL);
    struct rs_event *event = add_event(list, attr, (struct rs_event_options){.flags = RS_EVENT_USER_READ});
    open_list(list, THIS_THREAD);
    touch_pages(&pages, 100);
    assert_int_equal(read_event(event).status, RS_COUNT_NEVER_RAN);
    rs_event_enable(event, NULL);
    touch_pages(&pages, 100);
    rs_event_disable(event, NULL);
    touch_pages(&pages, 100);
    struct rs_count count = read_event(event);
    assert_in_range(count.value, 100, 110);
    assert_true(count.status == RS_COUNT_EXACT && count.coverage == 1 && count.raw == count.value);
    assert_int_equal(rs_event_read_cell(event, 1, &count, NULL), -EINVAL);
    rs_event_list_free(list);
    release_pages(&pages);
}

TEST(a_group_read_gives_every_member_in_either_format)
{
    need_events();
    const uint64_t formats[] = {0, PERF_FORMAT_GROUP, PERF_FORMAT_GROUP | PERF_FORMAT_ID};
    for (size_t i = 0; i < 3; i++) {
        struct pages pages = reserve_pages(100);
        struct perf_event_attr attr = software_attr(PERF_COUNT_SW_TASK_CLOCK);
        attr.read_format = formats[i];
        attr.disabled = 1;
        struct rs_event_list *list = list_of(attr);
        struct rs_event_options member = {.leader = rs_event_list_at(list, 0)};
        attr.config = PERF_COUNT_SW_DUMMY;
        add_event(list, attr, member);
        attr.config = PERF_COUNT_SW_PAGE_FAULTS;
        struct rs_event *faults = add_event(list, attr, member);
        open_list(list, THIS_THREAD);
        rs_event_list_enable(list, NULL);
        touch_pages(&pages, 100);
        rs_event_list_disable(list, NULL);

        struct rs_count counts[3];
        assert_int_equal(rs_event_read_group(member.leader, RS_ALL_CELLS, counts, 2, NULL), -ENOSPC);
        assert_int_equal(rs_event_read_group(faults, RS_ALL_CELLS, counts, 3, NULL), -EINVAL);
        assert_int_equal(rs_event_read_group(member.leader, RS_ALL_CELLS, counts, 3, NULL), 3);
        assert_true(counts[0].value > 1000 && counts[1].value == 0 && counts[1].status == RS_COUNT_EXACT);
        assert_in_range(counts[2].value, 100, 110);
        assert_int_equal(read_event(faults).value, counts[2].value);
        rs_event_list_free(list);
        release_pages(&pages);
    }
}

TEST(every_member_of_a_group_that_opens_enabled_runs_at_once)
{
    need_events();
    struct rs_event_list *list = list_of(software_attr(PERF_COUNT_SW_CPU_CLOCK));
    struct rs_event_options options = {.leader = rs_event_list_at(list, 0)};
    struct rs_event *member = add_event(list, software_attr(PERF_COUNT_SW_TASK_CLOCK), options);
    open_list(list, THIS_THREAD);
    struct rs_count count = read_event(member);
    assert_true(count.status == RS_COUNT_EXACT && count.value > 0);
    rs_event_list_free(list);
}

TEST(members_keep_their_own_counts_after_their_thread_exits)
{
    need_events();
    struct pages pages = reserve_pages(500);
    struct child child = start_child(&pages, 500);
    struct perf_event_attr attr = software_attr(PERF_COUNT_SW_DUMMY);
    attr.read_format = PERF_FORMAT_GROUP;
    struct rs_event_list *list = list_of(attr);
    struct rs_event_options member = {.leader = rs_event_list_at(list, 0)};
    attr.config = PERF_COUNT_SW_PAGE_FAULTS;
    struct rs_event *faults = add_event(list, attr, member);
    open_list(list, (struct rs_target){.pid = child.pid});
    run_child(child);
    struct rs_count counts[2];
    assert_int_equal(rs_event_read_group(member.leader, RS_ALL_CELLS, counts, 2, NULL), 2);
    assert_true(counts[0].value == 0 && counts[1].value == read_event(faults).value);
    assert_in_range(counts[1].value, 500, 700);
    rs_event_list_free(list);
    release_pages(&pages);
}

static void run_on(int cpu)
{
    cpu_set_t set;
    CPU_ZERO(&set);
    CPU_SET(cpu, &set);
    assert_int_equal(sched_setaffinity(0, sizeof set, &set), 0);
}

/* Returns the affinity to restore. */
static cpu_set_t need_two_cpus(int two[2])
{
    cpu_set_t allowed;
    int found = 0;
    sched_getaffinity(0, sizeof allowed, &allowed);
    for (int cpu = 0; cpu < CPU_SETSIZE && found < 2; cpu++)
        if (CPU_ISSET(cpu, &allowed))
            two[found++] = cpu;
    if (found < 2)
        skip_because("it needs two CPUs");
    return allowed;
}

TEST(a_cpu_term_confines_an_event_that_follows_a_thread)
{
    need_events();
    int two[2];
    cpu_set_t allowed = need_two_cpus(two);
    struct pages pages = reserve_pages(600);
    struct rs_event_list *list = rs_event_list_new(NULL);
    char names[64];
    snprintf(names, sizeof names, "faults/cpu=%d/u,faults:u", two[1]);
    assert_int_equal(rs_event_list_parse(list, names, NULL), 2);
    run_on(two[0]);
    open_list(list, THIS_THREAD);
    touch_pages(&pages, 500);
    run_on(two[1]);
    touch_pages(&pages, 100);
    rs_event_list_disable(list, NULL);
    sched_setaffinity(0, sizeof allowed, &allowed);
    assert_in_range(read_event(rs_event_list_at(list, 0)).value, 100, 150);
    assert_true(read_event(rs_event_list_at(list, 1)).value >= 600);
    rs_event_list_free(list);
    release_pages(&pages);
}

TEST(a_thread_that_moves_between_cpus_is_not_counted_once_for_each)
{
    need_events();
    int two[2];
    cpu_set_t allowed = need_two_cpus(two);
    struct pages pages = reserve_pages(1000);
    struct rs_cpus *cpus = rs_cpus_new(two, 2, NULL);
    struct rs_event_list *list = list_of(software_attr(PERF_COUNT_SW_PAGE_FAULTS));
    struct rs_event *event = rs_event_list_at(list, 0);
    run_on(two[1]);
    /* The cell of the CPU that it is on starts last, and that of the CPU that it moves to stops first. */
    open_list(list, (struct rs_target){.cpus = cpus});
    touch_pages(&pages, 500);
    struct rs_count elsewhere, first;
    assert_int_equal(rs_event_read_cell(event, 0, &elsewhere, NULL), 0);
    assert_true(elsewhere.status == RS_COUNT_NEVER_RAN && elsewhere.enabled > 0);
    run_on(two[0]);
    touch_pages(&pages, 500);
    rs_event_list_disable(list, NULL);
    sched_setaffinity(0, sizeof allowed, &allowed);

    struct rs_count total = read_event(event);
    assert_in_range(total.raw, 1000, 1050);
    assert_int_equal(total.value, total.raw);
    assert_int_equal(total.status, RS_COUNT_EXACT);
    assert_int_equal(rs_event_read_cell(event, 0, &first, NULL), 0);
    assert_true(first.raw >= 500 && first.running < first.enabled && first.value == first.raw);
    rs_event_list_free(list);
    rs_cpus_unref(cpus);
    release_pages(&pages);
}

TEST(an_interval_is_scaled_by_its_own_coverage)
{
    struct rs_count start = {.raw = 1000, .enabled = 100, .running = 100};
    struct rs_count count = rs_count_between(&start, &(struct rs_count){.raw = 1300, .enabled = 500, .running = 200});
    assert_true(count.value == 1200 && count.raw == 300 && count.coverage == 0.25 && count.status == RS_COUNT_SCALED);
    count = rs_count_between(&start, &(struct rs_count){.raw = 1000, .enabled = 500, .running = 100});
    assert_int_equal(count.status, RS_COUNT_NEVER_RAN);
    /* The product needs more than 64 bits, and the result more than a double's 53. */
    uint64_t large = (UINT64_C(1) << 60) + 1;
    count = rs_count_between(&(struct rs_count){0}, &(struct rs_count){.raw = large, .enabled = 2048, .running = 1024});
    assert_int_equal(count.value, 2 * large);
}

static struct perf_event_mmap_page page;
static int interruptions;

static uint64_t fake_counter(uint32_t number)
{
    assert_int_equal(number, 2);
    if (interruptions > 0) {
        /* The kernel folds the counter into the offset and restarts it, after the reader has taken the old value. */
        interruptions--;
        page.lock += 2;
        page.offset += 1000;
        return 12345;
    }
    return (UINT64_C(1) << 48) - 10;
}

static uint64_t fake_cycles(void)
{
    return 0x0005;
}

static bool read_page(struct rs_reading *reading)
{
    return rs_user_read_with(&page, (struct rs_counter_registers){fake_counter, fake_cycles}, reading);
}

static void reset_page(void)
{
    page = (struct perf_event_mmap_page){
        .index = 3, .offset = 110, .pmc_width = 48, .time_enabled = 70, .time_running = 70};
    page.cap_user_rdpmc = 1;
}

TEST(a_user_read_extends_the_sign_and_retries_when_the_kernel_interferes)
{
    struct rs_reading reading = {0};
    reset_page();
    assert_true(read_page(&reading));
    assert_int_equal(reading.value, 100);
    interruptions = 2;
    assert_true(read_page(&reading));
    assert_int_equal(reading.value, 2100);
}

TEST(a_user_read_brings_the_times_up_to_date_even_on_a_short_clock)
{
    struct rs_reading reading = {0};
    reset_page();
    page.cap_user_time = page.cap_user_time_short = 1;
    page.time_running = 30;
    /* A 16-bit clock has wrapped since 0x2fffb: 10 cycles, at 1.5 ns. */
    page.time_cycles = 0x2fffb;
    page.time_mask = 0xffff;
    page.time_mult = 3;
    page.time_shift = 1;
    page.time_offset = -(UINT64_C(0x2fffb) * 3 / 2);
    assert_true(read_page(&reading));
    assert_true(reading.enabled == 85 && reading.running == 45);
}

TEST(a_user_read_declines_what_the_page_cannot_answer)
{
    struct rs_reading reading;
    reset_page();
    page.index = 0;
    assert_false(read_page(&reading));
    reset_page();
    page.cap_user_rdpmc = 0;
    assert_false(read_page(&reading));
    reset_page();
    page.time_running = 30;
    assert_false(read_page(&reading));
}

TEST(a_child_of_fork_reads_by_system_call_and_can_free_the_list)
{
    need_events();
    struct rs_event_list *list = rs_event_list_new(NULL);
    struct rs_event *event = add_event(list, software_attr(PERF_COUNT_SW_TASK_CLOCK),
                                       (struct rs_event_options){.flags = RS_EVENT_USER_READ});
    open_list(list, THIS_THREAD);
    int status;
    pid_t child = fork();
    if (child == 0) {
        struct rs_count count;
        bool counted = rs_event_read(event, &count, NULL) == 0 && count.value > 0;
        rs_event_list_free(list);
        _exit(!counted);
    }
    waitpid(child, &status, 0);
    assert_int_equal(status, 0);
    rs_event_list_free(list);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_count_follows_enable_and_disable_and_never_ran_is_not_zero),
        cmocka_unit_test(a_group_read_gives_every_member_in_either_format),
        cmocka_unit_test(every_member_of_a_group_that_opens_enabled_runs_at_once),
        cmocka_unit_test(members_keep_their_own_counts_after_their_thread_exits),
        cmocka_unit_test(a_cpu_term_confines_an_event_that_follows_a_thread),
        cmocka_unit_test(a_thread_that_moves_between_cpus_is_not_counted_once_for_each),
        cmocka_unit_test(an_interval_is_scaled_by_its_own_coverage),
        cmocka_unit_test(a_user_read_extends_the_sign_and_retries_when_the_kernel_interferes),
        cmocka_unit_test(a_user_read_brings_the_times_up_to_date_even_on_a_short_clock),
        cmocka_unit_test(a_user_read_declines_what_the_page_cannot_answer),
        cmocka_unit_test(a_child_of_fork_reads_by_system_call_and_can_free_the_list),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
