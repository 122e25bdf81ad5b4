/* SPDX-License-Identifier: MIT */
#include "story.h"

enum {
    START = 2000000,
    IN = 0,
    BLOCK = PERF_RECORD_MISC_SWITCH_OUT,
    PREEMPT = PERF_RECORD_MISC_SWITCH_OUT | PERF_RECORD_MISC_SWITCH_OUT_PREEMPT
};

static void begin(struct story *story, struct perf_event_attr flags, uint64_t length)
{
    story_begin(story, flags);
    story_comm(story, 10, 10, "app", 0);
    story_map(story, 10, 0x1000, 0x1000, "/work");
    story_map(story, 10, 0x2000, 0x1000, "/wait");
    assert_int_equal(rs_header_set_note_number(&story->header, "start_time", START, NULL), 0);
    assert_int_equal(rs_header_set_note_number(&story->header, "end_time", START + length, NULL), 0);
}

static void switch_at(struct story *story, int64_t time, uint16_t misc, bool with_stack)
{
    story->now = START + time - with_stack;
    if (with_stack)
        story_sample(story, WAIT_EVENT, 10, 10, 0x2800);
    story_record(story, 10, 10, (struct rs_record){PERF_RECORD_SWITCH, misc});
}

static void sample_at(struct story *story, uint64_t time)
{
    story->now = START + time;
    story_sample(story, CLOCK_EVENT, 10, 10, 0x1800);
}

TEST(waits_at_both_ends_of_the_window_count)
{
    struct story story;
    begin(&story, (struct perf_event_attr){.context_switch = 1}, 20000);
    switch_at(&story, -50000, BLOCK, true);
    switch_at(&story, 3000, IN, false);
    sample_at(&story, 4000);
    switch_at(&story, 4400, PREEMPT, false);
    switch_at(&story, 6400, IN, false);
    sample_at(&story, 7000);
    switch_at(&story, 7100, BLOCK, true);

    assert_string_equal(
        story_rows(&story, (struct rs_analysis_options){.wall = true, .timeline = true}),
        "app;[wait] blocked 15900\napp;[work] 2000\napp;[runnable] runnable 2000\napp;[unsampled] 100\n");
    const struct rs_profile *profile = story.profile;
    assert_int_equal(profile->events.items[profile->wall_event].period, 20000);
    assert_true(profile->account.first_time == START && profile->account.last_time == START + 20000);
    assert_true(profile->account.waits == 3 && profile->account.waits_without_stack == 1);
    assert_int_equal(profile->spans.count, 5);
    for (size_t i = 0; i < profile->spans.count; i++)
        assert_int_equal(profile->spans.items[i].start, i ? profile->spans.items[i - 1].end : START);

    struct rs_analysis_options narrowed = {.wall = true, .filter.time = "0.002001,0.002001499"};
    assert_string_equal(story_rows(&story, narrowed), "app;[wait] blocked 500\n");
    story_end(&story);
}

TEST(a_short_wait_borrows_the_stack_of_one_as_long)
{
    struct story story;
    begin(&story, (struct perf_event_attr){.context_switch = 1}, 3004000);
    switch_at(&story, -50000, BLOCK, true);
    switch_at(&story, 1000, IN, false);
    switch_at(&story, 1000, BLOCK, false);
    switch_at(&story, 3000, IN, false);
    switch_at(&story, 3000, PREEMPT, false);
    switch_at(&story, 4000, IN, false);
    switch_at(&story, 4000, BLOCK, false);

    assert_string_equal(story_rows(&story, (struct rs_analysis_options){.wall = true}),
                        "app;[wait] blocked 3000\napp;[runnable] runnable 1000\napp;[blocked] blocked 3000000\n");
    assert_int_equal(story.profile->account.waits_with_borrowed_stack, 1);
    assert_int_equal(story.profile->account.waits_without_stack, 2);
    story_end(&story);
}

TEST(hidden_kernel_time_is_not_blamed_on_the_next_sample)
{
    struct story story;
    begin(&story, (struct perf_event_attr){.context_switch = 1, .exclude_kernel = 1}, 50000);
    sample_at(&story, 50000);
    assert_string_equal(story_rows(&story, (struct rs_analysis_options){.wall = true}),
                        "app;[work] 1062\napp;[unsampled] 48938\n");
    story_end(&story);
}

TEST(a_thread_counts_from_its_fork_to_its_exit)
{
    struct story story;
    begin(&story, (struct perf_event_attr){.context_switch = 1}, 50000);
    story.now = START + 1000;
    story_fork(&story, 10, 11, 10);
    story.now = START + 1500;
    story_record(&story, 10, 11, (struct rs_record){PERF_RECORD_SWITCH, IN});
    story.now = START + 1800;
    story_exit(&story, 10, 11);
    story_record(&story, 10, 11, (struct rs_record){PERF_RECORD_SWITCH, BLOCK});
    assert_string_equal(story_rows(&story, (struct rs_analysis_options){.wall = true}),
                        "app;[runnable] runnable 500\napp;[unsampled] 300\n");
    story_end(&story);
}

TEST(without_switches_wall_time_is_cpu_time)
{
    struct story story;
    begin(&story, (struct perf_event_attr){0}, 50000);
    sample_at(&story, 10000);
    sample_at(&story, 40000);
    assert_string_equal(story_rows(&story, (struct rs_analysis_options){.wall = true}), "app;[work] 2000\n");
    assert_false(story.profile->account.has_switches);
    story_end(&story);
}

static uint64_t wall_time(struct story *story)
{
    const struct rs_profile *profile = story_analyze(story, (struct rs_analysis_options){.wall = true});
    return profile->events.items[profile->wall_event].period;
}

TEST(a_thread_that_calls_exec_gives_up_its_old_id)
{
    struct story story;
    begin(&story, (struct perf_event_attr){.context_switch = 1}, 50000);
    story.now = START + 1000;
    story_fork(&story, 10, 11, 10);
    story_record(&story, 10, 11, (struct rs_record){PERF_RECORD_SWITCH, IN});
    story.now = START + 3000;
    story_exit(&story, 10, 10);
    story.now = START + 4000;
    story_comm(&story, 10, 10, "next", PERF_RECORD_MISC_COMM_EXEC);
    story_map(&story, 10, 0x1000, 0x1000, "/next");
    sample_at(&story, 5000);
    assert_int_equal(wall_time(&story), 3000 + (50000 - 1000));
    story_end(&story);
}

TEST(an_id_that_is_used_again_without_a_fork_record_starts_a_new_life)
{
    struct story story;
    begin(&story, (struct perf_event_attr){.context_switch = 1}, 50000);
    story.now = START + 3000;
    story_exit(&story, 10, 10);
    story.now = START + 40000;
    story_record(&story, 20, 10, (struct rs_record){PERF_RECORD_SWITCH, IN});
    assert_int_equal(wall_time(&story), 3000 + 10000);
    story_end(&story);
}

static void assert_steal_rows(bool hides_kernel, uint64_t steal, uint64_t system, const char *rows)
{
    struct story story;
    begin(&story, (struct perf_event_attr){.context_switch = 1, .exclude_kernel = hides_kernel}, 12000);
    assert_int_equal(rs_header_set_note_number(&story.header, RS_NOTE_STEAL, steal, NULL), 0);
    assert_int_equal(rs_header_set_note_number(&story.header, RS_NOTE_STEAL_SYSTEM, system, NULL), 0);
    sample_at(&story, 1000);
    sample_at(&story, 11000);
    sample_at(&story, 12000);
    assert_string_equal(story_rows(&story, (struct rs_analysis_options){.wall = true}), rows);
    story_end(&story);
}

TEST(a_gap_in_the_samples_is_steal_as_far_as_steal_was_measured)
{
    assert_steal_rows(false, 9000, 500, "app;[work] 3000\napp;[steal] runnable 8000\napp;[unsampled] 1000\n");
    assert_steal_rows(false, 2000, 500, "app;[work] 4000\napp;[unsampled] 6000\napp;[steal] runnable 2000\n");
    assert_steal_rows(true, 6750, 2250, "app;[work] 3000\napp;[unsampled] 3000\napp;[steal] runnable 6000\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(waits_at_both_ends_of_the_window_count),
        cmocka_unit_test(a_short_wait_borrows_the_stack_of_one_as_long),
        cmocka_unit_test(hidden_kernel_time_is_not_blamed_on_the_next_sample),
        cmocka_unit_test(a_thread_counts_from_its_fork_to_its_exit),
        cmocka_unit_test(a_thread_that_calls_exec_gives_up_its_old_id),
        cmocka_unit_test(an_id_that_is_used_again_without_a_fork_record_starts_a_new_life),
        cmocka_unit_test(a_gap_in_the_samples_is_steal_as_far_as_steal_was_measured),
        cmocka_unit_test(without_switches_wall_time_is_cpu_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
