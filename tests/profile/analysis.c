/* SPDX-License-Identifier: MIT */
#include <unistd.h>

#include "story.h"
#include "unwind/chain.h"

static void begin_with_two_files(struct story *story, struct perf_event_attr flags)
{
    story_begin(story, flags);
    story_comm(story, 10, 10, "one", 0);
    story_map(story, 10, 0x1000, 0x1000, "/a");
    story_map(story, 10, 0x2000, 0x1000, "/b");
}

TEST(any_number_of_threads_gives_the_same_rows)
{
    struct story story;
    begin_with_two_files(&story, (struct perf_event_attr){0});
    uint64_t seed = 3, chain[6];
    for (uint32_t i = 0, pids = 1; i < 30000; i++) {
        uint32_t pid = 10 + next_random(&seed) % pids;
        if (i % 1000 == 0) {
            story_fork(&story, 10 + pids, 10 + pids, pid);
            story_map(&story, pid, 0x1000 + next_random(&seed) % 0x2000, 0x400, pids++ % 2 ? "/c" : "/d");
        }
        for (size_t depth = 0; depth < RS_COUNT_OF(chain); depth++)
            chain[depth] = 0x1000 + next_random(&seed) % 4 * 0x801;
        story_chain(&story, CLOCK_EVENT, pid, pid, chain, 1 + next_random(&seed) % RS_COUNT_OF(chain));
    }
    char *alone = strdup(story_rows(&story, (struct rs_analysis_options){.threads = 1}));
    assert_int_equal(story.profile->events.items[CLOCK_EVENT].samples, 30000);
    for (unsigned threads = 2; threads <= 8; threads *= 4)
        assert_true(strcmp(story_rows(&story, (struct rs_analysis_options){.threads = threads}), alone) == 0);
    free(alone);
    story_end(&story);
}

TEST(stacks_that_stop_short_are_marked_and_counted)
{
    struct story story;
    begin_with_two_files(&story, (struct perf_event_attr){.sample_max_stack = 3});
    story_sample(&story, CLOCK_EVENT, 10, 10, 0x1800, 0x2800);
    story_sample(&story, CLOCK_EVENT, 10, 10, 0x1800, 0x2800, PERF_CONTEXT_HV, PERF_CONTEXT_USER);
    story_sample(&story, CLOCK_EVENT, 10, 10, 0x1800, 0x1800, 0x1800);
    assert_string_equal(story_rows(&story, (struct rs_analysis_options){0}),
                        "one;[b];[a] 1\none;[truncated];[b];[a] 1\none;[truncated];[a];[a];[a] 1\n");
    const struct rs_profile_account *account = &story.profile->account;
    assert_true(account->stacks == 3 && account->truncated == 2);
    assert_true(account->stack_ends[RS_STACK_COPY_TOO_SMALL] == 1 && account->stack_ends[RS_STACK_TOO_DEEP] == 1);
    assert_string_equal(story_rows(&story, (struct rs_analysis_options){.max_stack = 1}), "one;[truncated];[a] 3\n");
    story_end(&story);
}

TEST(filters_keep_what_they_name)
{
    struct story story;
    begin_with_two_files(&story, (struct perf_event_attr){0});
    story_fork(&story, 11, 11, 10);
    story_comm(&story, 11, 11, "two, three", 0);
    story.header.first_sample_time = story.now = 2000000000;
    story_sample(&story, CLOCK_EVENT, 10, 10, 0x1800);
    story.header.last_sample_time = story.now = 3000000000;
    story_sample(&story, CLOCK_EVENT, 11, 11, 0x2800, 0x1800);

    const struct rs_filter_options first[] = {{.comms = "x, one"},      {.dsos = "a"},    {.tids = "9-10"},
                                              {.tids = "5 9 - 10\r\n"}, {.time = ",2.5"}, {.time = "1.5, 2.5"},
                                              {.time = "1.5 ,2.5"},     {.time = "10%/1"}};
    const struct rs_filter_options second[] = {
        {.symbols = "f<a, b>,[b]"}, {.pids = "11"}, {.time = "0,1 2.5,"}, {.time = "50%-100%"}};
    for (size_t i = 0; i < RS_COUNT_OF(first); i++)
        assert_string_equal(story_rows(&story, (struct rs_analysis_options){.filter = first[i]}), "one;[a] 1\n");
    for (size_t i = 0; i < RS_COUNT_OF(second); i++)
        assert_string_equal(story_rows(&story, (struct rs_analysis_options){.filter = second[i]}),
                            "two, three;[a];[b] 1\n");
    assert_int_equal(story.profile->events.items[CLOCK_EVENT].all_samples, 2);
    story_end(&story);
}

TEST(a_bad_filter_is_refused_by_name)
{
    const struct rs_filter_options bad[] = {{.pids = "12x"},
                                            {.cpus = "3-1"},
                                            {.comms = ","},
                                            {.time = "2,1"},
                                            {.time = "10%/11"},
                                            {.time = "10%/1"},
                                            {.time = "10,5%"},
                                            {.dsos = "file:///dev/null"},
                                            {.dsos = "file:///no/such/list"}};
    const char *const causes[] = {"'12x'",   "ends before", "empty",         "ends before",  "between",
                                  "seconds", "lacks its %", "holds no name", "/no/such/list"};
    for (size_t i = 0; i < RS_COUNT_OF(bad); i++) {
        struct rs_error error;
        assert_null(rs_filter_new(&bad[i], 0, 0, &error));
        assert_contains(error.message, causes[i]);
    }
}

static struct rs_filter *filter_from_pipe(const char *bytes, size_t size, struct rs_error *error)
{
    int ends[2];
    char list[64];
    assert_int_equal(pipe(ends), 0);
    assert_int_equal(write(ends[1], bytes, size), size);
    close(ends[1]);
    snprintf(list, sizeof list, "file:///proc/self/fd/%d", ends[0]);
    struct rs_filter *filter = rs_filter_new(&(struct rs_filter_options){.symbols = list}, 0, 0, error);
    close(ends[0]);
    return filter;
}

TEST(a_file_of_names_is_read_as_it_was_saved_or_refused)
{
    static const char saved[] = "\xef\xbb\xbfone \r\n\r\nf<a, b>", wide[] = "\xff\xfeo\0n\0e\0";
    struct rs_error error;
    struct rs_filter *filter = filter_from_pipe(saved, sizeof saved - 1, &error);
    assert_non_null(filter);
    assert_true(rs_filter_keeps_code(filter, "", "one") && rs_filter_keeps_code(filter, "", "f<a, b>"));
    assert_false(rs_filter_keeps_code(filter, "", "two"));
    rs_filter_free(filter);
    assert_null(filter_from_pipe(wide, sizeof wide - 1, &error));
    assert_contains(error.message, "UTF-16");
}

static uint64_t lost_with_format(uint64_t read_format)
{
    struct story story;
    story_begin(&story, (struct perf_event_attr){.read_format = read_format});
    story_record(&story, 1, 1, (struct rs_record){PERF_RECORD_LOST, .lost = {CLOCK_EVENT + 1, 5}});
    story_record(&story, 1, 1, (struct rs_record){PERF_RECORD_LOST_SAMPLES, .lost = {0, 7}});
    uint64_t lost = story_analyze(&story, (struct rs_analysis_options){0})->account.lost;
    story_end(&story);
    return lost;
}

TEST(a_loss_that_is_recorded_twice_counts_once)
{
    assert_int_equal(lost_with_format(0), 12);
    assert_int_equal(lost_with_format(PERF_FORMAT_LOST), 7);
}

TEST(throttling_and_unsampled_processes_are_accounted_for)
{
    struct story story;
    begin_with_two_files(&story, (struct perf_event_attr){0});
    story_record(&story, 10, 10, (struct rs_record){PERF_RECORD_THROTTLE, .throttle = {100, 1, 1}});
    story_record(&story, 10, 10, (struct rs_record){PERF_RECORD_UNTHROTTLE, .throttle = {350, 1, 1}});
    for (uint32_t pid = 20; pid < 24; pid++) {
        story_fork(&story, pid, pid, 10);
        if (pid == 21)
            story_sample(&story, CLOCK_EVENT, pid, pid, 0x1800);
        story_exit(&story, pid, pid);
    }
    const struct rs_profile_account *account = &story_analyze(&story, (struct rs_analysis_options){0})->account;
    assert_true(account->throttles == 1 && account->throttled_time == 250);
    assert_true(account->unsampled_processes == 3 && account->sampled_time == CLOCK_PERIOD);
    story_end(&story);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_number_of_threads_gives_the_same_rows),
        cmocka_unit_test(stacks_that_stop_short_are_marked_and_counted),
        cmocka_unit_test(filters_keep_what_they_name),
        cmocka_unit_test(a_bad_filter_is_refused_by_name),
        cmocka_unit_test(a_file_of_names_is_read_as_it_was_saved_or_refused),
        cmocka_unit_test(a_loss_that_is_recorded_twice_counts_once),
        cmocka_unit_test(throttling_and_unsampled_processes_are_accounted_for),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
