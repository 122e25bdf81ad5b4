/* SPDX-License-Identifier: MIT */
#include "base/clock.h"
#include "story.h"

static void begin_with_shell(struct story *story)
{
    story_begin(story, (struct perf_event_attr){0});
    story_comm(story, 10, 10, "shell", 0);
    story_map(story, 10, 0x1000, 0x3000, "/a");
}

static void expect_rows(struct story *story, const char *rows)
{
    assert_string_equal(story_rows(story, (struct rs_analysis_options){0}), rows);
    story_end(story);
}

TEST(a_child_has_a_copy_of_its_parent_until_exec)
{
    struct story story;
    begin_with_shell(&story);
    story_fork(&story, 11, 11, 10);
    story_map(&story, 10, 0x1000, 0x1000, "/parent_only");
    story_sample(&story, CLOCK_EVENT, 11, 11, 0x1800);
    story_comm(&story, 11, 11, "tool", PERF_RECORD_MISC_COMM_EXEC);
    story_map(&story, 11, 0x1000, 0x1000, "/b");
    story_sample(&story, CLOCK_EVENT, 11, 11, 0x1800, 0x2800);
    story_sample(&story, CLOCK_EVENT, 10, 10, 0x1800, 0x2800);
    expect_rows(&story, "shell;[a] 1\ntool;[unknown];[b] 1\nshell;[a];[parent_only] 1\n");
}

TEST(threads_share_mappings_and_keep_their_own_names)
{
    struct story story;
    begin_with_shell(&story);
    story_fork(&story, 10, 12, 10);
    story_sample(&story, CLOCK_EVENT, 10, 12, 0x2800);
    story_comm(&story, 10, 12, "worker", 0);
    story_map(&story, 10, 0x2000, 0x1000, "/middle");
    story_exit(&story, 10, 10);
    story.now += 10 * RS_SECOND;
    story_fork(&story, 30, 30, 1);
    story_sample(&story, CLOCK_EVENT, 10, 12, 0x1800, 0x2800, 0x3800);
    expect_rows(&story, "shell;[a] 1\nworker;[a];[middle];[a] 1\n");
}

TEST(a_reused_pid_keeps_nothing_of_its_last_owner)
{
    struct story story;
    begin_with_shell(&story);
    story_comm(&story, 20, 20, "old", 0);
    story_map(&story, 20, 0x8000, 0x1000, "/old");
    story_exit(&story, 20, 20);
    story_sample(&story, CLOCK_EVENT, 20, 20, 0x8800);
    story_fork(&story, 20, 20, 10);
    story_sample(&story, CLOCK_EVENT, 20, 20, 0x8800, 0x1800);
    /* The old thread's grace ends, which must not take the new one with it. */
    story.now += 10 * RS_SECOND;
    story_fork(&story, 21, 21, 10);
    story_sample(&story, CLOCK_EVENT, 20, 20, 0x8800, 0x1800);
    expect_rows(&story, "old;[old] 1\nshell;[a];[unknown] 2\n");
}

TEST(unnamed_threads_get_perfs_names)
{
    struct story story;
    story_begin(&story, (struct perf_event_attr){0});
    story_sample(&story, CLOCK_EVENT, 0, 0, 0x1800);
    story_sample(&story, CLOCK_EVENT, 5, 6, 0x1800);
    story_sample(&story, CLOCK_EVENT, 7, 7, 0x1800);
    story_comm(&story, 7, 7, "late", 0);
    expect_rows(&story, "swapper;[unknown] 1\n:6;[unknown] 1\nlate;[unknown] 1\n");
}

TEST(a_module_shows_through_the_kernel_in_either_order)
{
    const uint64_t text = 0xffffffff81000000, first = 0xffffffffa0000000, second = first + 0x10000;
    struct story story;
    story_begin(&story, (struct perf_event_attr){0});
    story_map(&story, UINT32_MAX, first, 0x1000, "/lib/modules/first.ko");
    story_map(&story, UINT32_MAX, text, UINT64_MAX - text, "[kernel.kallsyms]_text");
    story_map(&story, UINT32_MAX, second, 0x1000, "/lib/modules/second.ko");
    story_sample(&story, CLOCK_EVENT, 0, 0, first + 8, second + 8, text + 8);
    expect_rows(&story, "swapper;[kernel.kallsyms];[second];[first] 1\n");
}

TEST(a_return_address_belongs_to_its_call)
{
    struct story story;
    begin_with_shell(&story);
    story_map(&story, 10, 0x4000, 0x1000, "/next");
    story_sample(&story, CLOCK_EVENT, 10, 10, 0x4000, 0x4000, PERF_CONTEXT_USER, 0x4000);
    expect_rows(&story, "shell;[next];[a];[next] 1\n");
}

TEST(a_kernel_that_covers_its_modules_without_end_is_refused)
{
    struct story story;
    struct rs_error error;
    begin_with_shell(&story);
    for (uint64_t i = 0; i < 300; i++)
        story_map(&story, UINT32_MAX, 0xffffffffc0000000 + i * 0x1000, 0x1000, "/module.ko");
    for (int i = 0; i < 300; i++)
        story_map(&story, UINT32_MAX, 0xffffffff81000000, 0x70000000, "[kernel.kallsyms]_text");
    assert_int_equal(story_try_analyze(&story, (struct rs_analysis_options){0}, &error), -E2BIG);
    story_end(&story);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_child_has_a_copy_of_its_parent_until_exec),
        cmocka_unit_test(threads_share_mappings_and_keep_their_own_names),
        cmocka_unit_test(a_reused_pid_keeps_nothing_of_its_last_owner),
        cmocka_unit_test(unnamed_threads_get_perfs_names),
        cmocka_unit_test(a_module_shows_through_the_kernel_in_either_order),
        cmocka_unit_test(a_kernel_that_covers_its_modules_without_end_is_refused),
        cmocka_unit_test(a_return_address_belongs_to_its_call),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
