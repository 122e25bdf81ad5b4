/* SPDX-License-Identifier: MIT */
#include <inttypes.h>

#include "base/clock.h"
#include "latency/kinds.h"
#include "latency/lock_names.h"
#include "latency/throttling.h"
#include "output/common/explanation.h"
#include "schedule.h"
#include "support/faults.h"

enum {
    LOCK = 0x601040
};

static struct rs_analysis_options using(const struct rs_analyser *analyser, const void *settings)
{
    return (struct rs_analysis_options){.threads = 1, .wall = true, .analysers = {{analyser, settings}}};
}

static double milliseconds(uint64_t time)
{
    return (double)time / RS_MILLISECOND;
}

static const char *explain(struct story *story, int32_t tid, const char *time)
{
    struct rs_path_settings stretch = {tid, time};
    const struct rs_profile *profile = story_analyze(story, using(&rs_path_analyser, &stretch));
    const struct rs_path *path = rs_path_of(profile);
    assert_non_null(path);
    uint64_t sum = 0;
    for (size_t i = 0; i < path->parts.count; i++)
        sum += path->parts.items[i].duration;
    assert_int_equal(sum, path->end - path->start);

    struct rs_explanation explanation;
    assert_true(rs_explanation_make(&explanation, profile, path, false, 100));
    story->text.size = 0;
    for (size_t i = 0; i < explanation.lines.count; i++)
        rs_buffer_printf(&story->text, "%g %s\n", milliseconds(explanation.lines.items[i].duration),
                         explanation.lines.items[i].text);
    rs_explanation_free(&explanation);
    return rs_buffer_string(&story->text);
}

static const char *tabulate(struct story *story, const struct rs_analyser *kind, const char *tids)
{
    struct rs_analysis_options options = using(kind, NULL);
    options.filter.tids = tids;
    const struct rs_profile *profile = story_analyze(story, options);
    const struct rs_latency_table *table = rs_latency_of(profile);
    story->text.size = 0;
    for (const struct rs_latency_row *row = table->rows.items; row < table->rows.items + table->rows.count; row++) {
        rs_buffer_printf(&story->text, "%s: %" PRIu64 " in %g", row->name, row->count, milliseconds(row->total));
        for (size_t i = 0; i < row->causes.count; i++) {
            struct rs_latency_cause cause = row->causes.items[i];
            rs_buffer_printf(&story->text, "; %g %s%s", milliseconds(cause.total), cause.comm,
                             cause.stack == RS_NONE ? "" : rs_stack_function(profile, cause.stack)->name);
        }
        rs_buffer_char(&story->text, '\n');
    }
    return rs_buffer_string(&story->text);
}

static void resume(struct story *story, double time, uint32_t waker, uint32_t tid, enum waking how)
{
    schedule_wake(story, time, waker, tid, how);
    schedule_run(story, time + (how == BY_THREAD || how == BY_LOOPBACK ? 0 : 0.01), tid, tid);
}

/* 10 wants a lock that 11 holds while it asks 20, which works and sleeps. 12 is on the CPU when the timer fires. */
static void tell_of_a_chain(struct story *story, enum waking answer)
{
    schedule_begin(story, 100);
    schedule_block(story, 0, 20, READ, 0);
    schedule_block(story, 10, 10, MUTEX_LOCK, LOCK);
    resume(story, 10, 11, 20, BY_THREAD);
    schedule_block(story, 10, 11, READ, 0);
    schedule_work(story, 10, 70, 20, WORK);
    schedule_block(story, 70, 20, SLEEP, 0);
    schedule_work(story, 70, 89, 12, OTHER);
    resume(story, 89.99, 12, 20, BY_TIMER);
    resume(story, 90, 20, 11, answer);
    resume(story, 90.01, 11, 10, BY_THREAD);
}

#define THROUGH_THE_CHAIN                                                                                              \
    ", while t11 (11) waited on a pipe or socket in [read], holding the lock that [mutex_lock] wanted\n"

TEST(the_path_leads_through_a_lock_and_another_process_and_ends_at_a_timer)
{
    const enum waking true_wakings[] = {BY_THREAD, BY_LOOPBACK};
    for (size_t i = 0; i < RS_COUNT_OF(true_wakings); i++) {
        struct story story;
        tell_of_a_chain(&story, true_wakings[i]);
        assert_string_equal(explain(&story, 10, "1.010,1.089999999"),
                            "60 t20 (20) ran [work]" THROUGH_THE_CHAIN
                            "19.99 t20 (20) slept in [sleep]" THROUGH_THE_CHAIN);
        const struct rs_path *path = rs_path_of(story.profile);
        assert_true(path->steps.count == 1 && story.profile->threads.items[path->steps.items[0].thread].tid == 20);
        /* A stretch may begin and end within a wait. */
        assert_string_equal(explain(&story, 10, "1.020,1.029999999"), "10 t20 (20) ran [work]" THROUGH_THE_CHAIN);
        story_end(&story);
    }
}

TEST(a_softirq_that_only_landed_on_a_task_ends_the_path)
{
    struct story story;
    tell_of_a_chain(&story, BY_NETWORK);
    assert_string_equal(explain(&story, 11, "1.010,1.089999999"),
                        "80 t11 (11) waited on a pipe or socket in [read] until a timer or an interrupt woke it\n");
    story_end(&story);
}

TEST(what_is_not_known_is_shown_as_unknown)
{
    struct story story;
    schedule_begin(&story, 100);
    schedule_block(&story, 0, 10, READ, 0);
    resume(&story, 5, 23, 10, BY_THREAD);
    schedule_work(&story, 5, 6, 10, WORK);
    schedule_block(&story, 40, 10, READ, 0);
    schedule_run(&story, 55, 10, 0);
    schedule_block(&story, 55, 10, SLEEP, 0);
    assert_string_equal(
        explain(&story, 10, "1,1.149999999"),
        "50 unknown: the recording does not cover that time\n"
        "45 t10 (10) slept in [sleep] past the end of the recording\n"
        "32 t10 (10) ran unknown code, with no sample\n"
        "15 t10 (10) waited on a pipe or socket in [read] (waker unknown)\n"
        "5 t10 (10) waited on a pipe or socket in [read] until t23 (23), which was not recorded, woke it\n"
        "3 t10 (10) ran [work]\n");
    assert_null(rs_path_of(story_analyze(&story, using(&rs_path_analyser, &(struct rs_path_settings){23}))));
    struct rs_error error;
    assert_int_equal(story_try_analyze(&story, using(&rs_path_analyser, &(struct rs_path_settings){0}), &error),
                     -EINVAL);
    assert_non_null(strstr(error.message, "--tid"));
    story_end(&story);
}

TEST(a_waking_just_before_the_switch_ends_a_short_wait)
{
    const struct {
        double woken, runs;
        const char *shown;
    } cases[] = {
        {9.99, 15, "for a CPU"},
        {9, 15, "waker unknown"},
        {9.99, 60, "waker unknown"},
    };
    for (size_t i = 0; i < RS_COUNT_OF(cases); i++) {
        struct story story;
        schedule_begin(&story, 100);
        schedule_block(&story, 0, 10, SLEEP, 0);
        resume(&story, 5, 11, 10, BY_THREAD);
        schedule_wake(&story, cases[i].woken, 11, 10, BY_THREAD);
        schedule_block(&story, 10, 10, READ, 0);
        schedule_run(&story, cases[i].runs, 10, 0);
        assert_contains(explain(&story, 10, "1.011,1.014"), cases[i].shown);
        story_end(&story);
    }
}

TEST(before_its_start_a_waker_is_its_parent)
{
    struct story story;
    schedule_begin(&story, 30);
    schedule_block(&story, 0, 10, READ, 0);
    schedule_work(&story, 0, 20, 20, OTHER);
    story.now = schedule_time(20);
    story_fork(&story, 30, 30, 20);
    schedule_run(&story, 20, 30, 0);
    schedule_work(&story, 20, 30, 30, WORK);
    resume(&story, 30, 30, 10, BY_THREAD);
    assert_string_equal(explain(&story, 10, NULL), "20 t20 (20) ran [other], while [read] waited on a pipe or socket\n"
                                                   "10 t20 (30) ran [work], while [read] waited on a pipe or socket\n");
    story_end(&story);
}

TEST(threads_that_seem_to_wait_for_each_other_end_the_path)
{
    struct story story;
    schedule_begin(&story, 10);
    schedule_block(&story, 0, 10, READ, 0);
    schedule_block(&story, 0, 11, READ, 0);
    schedule_wake(&story, 10, 11, 10, BY_THREAD);
    schedule_wake(&story, 10, 10, 11, BY_THREAD);
    assert_true(strncmp(explain(&story, 10, NULL), "10 t11 (11) waited", 18) == 0);
    story_end(&story);
}

TEST(a_wait_that_times_out_and_goes_on_is_one_wait)
{
    for (int works_between = 0; works_between < 2; works_between++) {
        struct story story;
        schedule_begin(&story, 50);
        schedule_block(&story, 0, 10, MUTEX_LOCK, LOCK);
        schedule_block(&story, 0, 11, SLEEP, 0);
        resume(&story, 20, 12, 10, BY_TIMER);
        schedule_block(&story, works_between ? 25 : 20.1, 10, MUTEX_LOCK, LOCK);
        resume(&story, 40, 12, 11, BY_TIMER);
        resume(&story, 41, 11, 10, BY_THREAD);
        assert_string_equal(explain(&story, 10, "1,1.019999999"),
                            works_between
                                ? "20 t10 (10) waited on a lock in [mutex_lock] until a timer or an interrupt woke it\n"
                                : "20 t11 (11) slept in [sleep], holding the lock that [mutex_lock] wanted\n");
        story_end(&story);
    }
}

/* 10 holds the lock for 20 ms. 11 gets it 2 ms after its waking, and keeps it for 3; 12 passes it straight on to 13. */
static void tell_of_a_queue(struct story *story)
{
    schedule_begin(story, 50);
    schedule_work(story, 0, 5, 10, OTHER);
    schedule_block(story, 5, 11, MUTEX_LOCK, LOCK);
    schedule_block(story, 5, 12, MUTEX_LOCK, LOCK);
    schedule_block(story, 5, 20, MUTEX_LOCK, LOCK);
    schedule_work(story, 5, 15, 10, WORK);
    schedule_block(story, 15, 13, MUTEX_LOCK, LOCK);
    schedule_work(story, 15, 25, 10, WORK);
    schedule_wake(story, 25, 10, 11, BY_THREAD);
    schedule_run(story, 27, 11, 0);
    schedule_work(story, 27, 30, 11, OTHER);
    resume(story, 30, 11, 12, BY_THREAD);
    resume(story, 30, 12, 13, BY_THREAD);
    resume(story, 31, 10, 20, BY_TIMER);

    struct rs_buffer names = {0};
    rs_lock_names_add(&names, (struct rs_lock_name){10, LOCK, 8, "cache"});
    rs_lock_names_add(&names, (struct rs_lock_name){20, LOCK, 0, "before_exec"});
    rs_lock_names_add(&names, (struct rs_lock_name){20, LOCK, 0, "after_exec"});
    assert_int_equal(rs_lock_names_write(&story->header, &names, NULL), 0);
    rs_buffer_free(&names);
}

TEST(a_wait_is_divided_among_the_holders)
{
    struct story story;
    tell_of_a_queue(&story);
    assert_string_equal(tabulate(&story, &rs_lock_latency_analyser, NULL),
                        "cache+0x8: 3 in 60; 50 t10[work]; 6 t11[other]; 4 t11[mutex_lock]\n"
                        "lock 0x601040 of 20, in [mutex_lock]: 1 in 26; 26 [timed out]\n");
    /* A filter picks the waiters, and not the holders. */
    assert_string_equal(tabulate(&story, &rs_lock_latency_analyser, "13"),
                        "cache+0x8: 1 in 15; 10 t10[work]; 3 t11[other]; 2 t11[mutex_lock]\n");
    assert_string_equal(explain(&story, 13, "1.015,1.029999999"),
                        "10 t10 (10) ran [work], holding the lock that [mutex_lock] wanted\n"
                        "3 t11 (11) ran [other], holding the lock that [mutex_lock] wanted\n"
                        "2 t11 (11) waited for a CPU in [mutex_lock], next for the lock that [mutex_lock] wanted\n");
    story_end(&story);
}

TEST(a_lock_with_no_address_is_not_laid_on_whoever_passed_it_on)
{
    struct story story;
    schedule_begin(&story, 10);
    schedule_block(&story, 0, 11, MUTEX_LOCK, 0);
    schedule_block(&story, 0, 12, MUTEX_LOCK, 0);
    schedule_work(&story, 0, 10, 10, WORK);
    resume(&story, 10, 10, 11, BY_THREAD);
    resume(&story, 10, 11, 12, BY_THREAD);
    assert_string_equal(tabulate(&story, &rs_lock_latency_analyser, NULL),
                        "[no address] in [mutex_lock]: 2 in 20; 20 t10[work]\n");
    story_end(&story);
}

TEST(short_holds_are_not_laid_on_the_code_around_them)
{
    struct story story;
    schedule_begin(&story, 20);
    for (int time = 0; time < 20; time++) {
        bool falls_inside = time % 5 == 0;
        schedule_block(&story, time + 0.1, 11, MUTEX_LOCK, LOCK);
        if (falls_inside)
            schedule_work(&story, time - 0.9, time + 0.2, 10, WORK);
        resume(&story, time + 0.3, 10, 11, BY_THREAD);
        if (!falls_inside)
            schedule_work(&story, time - 0.6, time + 0.5, 10, OTHER);
    }
    assert_string_equal(tabulate(&story, &rs_lock_latency_analyser, NULL),
                        "lock 0x601040 of 10, in [mutex_lock]: 20 in 4; 4 t10[work]\n");
    story_end(&story);
}

TEST(a_wait_that_borrows_its_stack_borrows_its_lock)
{
    struct story story;
    schedule_begin(&story, 10);
    schedule_block(&story, 1, 11, MUTEX_LOCK, LOCK);
    resume(&story, 2, 10, 11, BY_THREAD);
    schedule_block_unsampled(&story, 3, 11);
    resume(&story, 4, 10, 11, BY_THREAD);
    assert_string_equal(tabulate(&story, &rs_lock_latency_analyser, NULL),
                        "lock 0x601040 of 10, in [mutex_lock]: 2 in 2; 2 t10\n");
    story_end(&story);
}

TEST(a_condition_on_which_a_thread_idles_is_left_out_unless_asked_for)
{
    struct story story;
    schedule_begin(&story, 1000);
    schedule_block(&story, 0, 11, COND_WAIT, LOCK);
    schedule_block(&story, 0, 12, MUTEX_LOCK, LOCK + 4);
    assert_string_equal(tabulate(&story, &rs_lock_latency_analyser, NULL),
                        "lock 0x601044 of 10, in [mutex_lock]: 1 in 1000; 1000 [still waiting]\n");
    assert_int_equal(rs_latency_of(story.profile)->notes.count, 1);
    assert_string_equal(tabulate(&story, &rs_lock_latency_analyser, "11"),
                        "condition 0x601040 of 10, in [a_cond_wait]: 1 in 1000; 1000 [still waiting]\n");
    story_end(&story);
}

/* 10 loses CPU 0 to 20 and to two tasks that are not recorded, and later to its quota. */
static void tell_of_rivals(struct story *story)
{
    schedule_begin(story, 100);
    schedule_run(story, 0, 10, 0);
    schedule_preempt(story, 5, 10, 0);
    schedule_run(story, 5, 20, 0);
    schedule_work(story, 5, 15, 20, WORK);
    schedule_preempt(story, 15, 20, 0);
    schedule_run(story, 15, 20, 1);
    schedule_other(story, 21, "hog", 0);
    schedule_other(story, 24, "cron", 0);
    schedule_run(story, 24, 10, 0);
    schedule_preempt(story, 40, 10, 0);
    schedule_other(story, 42, "hog", 0);
    schedule_run(story, 42, 10, 0);
    schedule_preempt(story, 50, 10, 0);
    schedule_other(story, 90, "hog", 0);
    schedule_run(story, 90, 10, 0);
    struct rs_throttling reading = {schedule_time(30), schedule_time(95), 1, 39 * RS_MILLISECOND};
    assert_int_equal(rs_throttlings_write(&story->header, &(rs_throttlings){&reading, 1}, 0, NULL), 0);
}

TEST(a_wait_for_a_cpu_is_laid_on_whoever_had_it)
{
    struct story story;
    tell_of_rivals(&story);
    assert_string_equal(tabulate(&story, &rs_runnable_latency_analyser, NULL),
                        "t10: 3 in 61; 40 [cgroup quota]; 10 t20[work]; 8 hog; 3 cron\n");
    assert_string_equal(explain(&story, 10, "1.050,1.089999999"),
                        "40 t10 (10) was held back by its cgroup's CPU quota\n");
    story_end(&story);
}

TEST(steal_is_laid_on_the_hypervisor)
{
    struct story story;
    schedule_begin(&story, 40);
    assert_int_equal(rs_header_set_note_number(&story.header, RS_NOTE_STEAL, 9 * RS_MILLISECOND, NULL), 0);
    schedule_run(&story, 0, 10, 0);
    schedule_work(&story, 0, 20, 10, WORK);
    schedule_work(&story, 30, 40, 10, WORK);
    assert_string_equal(tabulate(&story, &rs_runnable_latency_analyser, NULL), "t10: 1 in 9; 9 [hypervisor]\n");
    assert_non_null(strstr(explain(&story, 10, NULL), " t10 (10) lost its CPU to the hypervisor\n"));
    story_end(&story);
}

struct sweep {
    struct story story;
    const struct rs_analyser *analyser;
};

static int analyze(void *context, struct rs_error *error)
{
    struct sweep *sweep = context;
    int result = story_try_analyze(&sweep->story, using(sweep->analyser, &(struct rs_path_settings){13}), error);
    struct rs_explanation explanation = {0};
    if (result == 0 && sweep->analyser != &rs_path_analyser)
        assert_true(rs_latency_of(sweep->story.profile)->rows.count);
    else if (result == 0 &&
             !rs_explanation_make(&explanation, sweep->story.profile, rs_path_of(sweep->story.profile), false, 9))
        result = rs_fail_memory(error);
    rs_explanation_free(&explanation);
    story_end_analysis(&sweep->story);
    return result;
}

TEST(each_survives_each_fault)
{
    const struct rs_analyser *const all[] = {&rs_path_analyser, &rs_lock_latency_analyser,
                                             &rs_runnable_latency_analyser};
    for (size_t i = 0; i < RS_COUNT_OF(all); i++) {
        struct sweep sweep = {.analyser = all[i]};
        (all[i] == &rs_runnable_latency_analyser ? tell_of_rivals : tell_of_a_queue)(&sweep.story);
        assert_true(sweep_faults(analyze, &sweep) > 50);
        story_end(&sweep.story);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_path_leads_through_a_lock_and_another_process_and_ends_at_a_timer),
        cmocka_unit_test(a_softirq_that_only_landed_on_a_task_ends_the_path),
        cmocka_unit_test(what_is_not_known_is_shown_as_unknown),
        cmocka_unit_test(a_waking_just_before_the_switch_ends_a_short_wait),
        cmocka_unit_test(before_its_start_a_waker_is_its_parent),
        cmocka_unit_test(threads_that_seem_to_wait_for_each_other_end_the_path),
        cmocka_unit_test(a_wait_that_times_out_and_goes_on_is_one_wait),
        cmocka_unit_test(a_wait_is_divided_among_the_holders),
        cmocka_unit_test(a_lock_with_no_address_is_not_laid_on_whoever_passed_it_on),
        cmocka_unit_test(short_holds_are_not_laid_on_the_code_around_them),
        cmocka_unit_test(a_wait_that_borrows_its_stack_borrows_its_lock),
        cmocka_unit_test(a_condition_on_which_a_thread_idles_is_left_out_unless_asked_for),
        cmocka_unit_test(a_wait_for_a_cpu_is_laid_on_whoever_had_it),
        cmocka_unit_test(steal_is_laid_on_the_hypervisor),
        cmocka_unit_test(each_survives_each_fault),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
