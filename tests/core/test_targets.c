/* SPDX-License-Identifier: MIT */
#include <errno.h>
#include <pthread.h>
#include <unistd.h>

#include <ringside/targets.h>

#include "support/unit.h"

static void expect_cpus(struct rs_cpus *cpus, const char *expected)
{
    char text[64];
    assert_non_null(cpus);
    assert_int_equal(rs_cpus_format(cpus, text, sizeof text), strlen(expected));
    assert_string_equal(text, expected);
    rs_cpus_unref(cpus);
}

TEST(cpu_lists_are_read_as_people_type_them)
{
    const char *cases[][2] = {
        {"0", "0"},
        {"3,1,2", "1-3"},
        {" 0 - 2 , 8\r\n", "0-2,8"},
        {"1,1,0-4,2", "0-4"},
        {"010", "10"},
        {"0x10", "16"},
        {"4,", "4"},
        {"\n", ""},
        {"63-64,32767", "63-64,32767"},
        {"0 2 4-5", "0,2,4-5"},
        {"1\r\n3\r\n", "1,3"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        expect_cpus(rs_cpus_parse(cases[i][0], NULL), cases[i][1]);
}

TEST(a_bad_cpu_list_says_what_is_wrong_and_where)
{
    const char *cases[][2] = {
        {"1,x", "expected a CPU number at position 3"},
        {"-1", "position 1"},
        {"1-", "position 3"},
        {"3-1", "ends below its start"},
        {"1;2", "expected a comma"},
        {"32768", "too large"},
        {"99999999999999999999999", "too large"},
        {"1,,2", "position 3"},
        {"1.5", "expected a comma"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct rs_error error;
        assert_null(rs_cpus_parse(cases[i][0], &error));
        assert_contains(error.message, cases[i][1]);
    }
}

TEST(cpu_sets_combine_and_index)
{
    struct rs_cpus *a = rs_cpus_parse("0-3,8", NULL), *b = rs_cpus_new((int[]){9, 3, 8, 3}, 4, NULL);
    expect_cpus(rs_cpus_union(a, b, NULL), "0-3,8-9");
    expect_cpus(rs_cpus_intersection(a, b, NULL), "3,8");
    expect_cpus(rs_cpus_intersection(a, NULL, NULL), "");
    expect_cpus(rs_cpus_new((int[]){0, RS_ANY_CPU}, 2, NULL), "-1,0");
    assert_null(rs_cpus_new((int[]){-2}, 1, NULL));
    assert_int_equal(rs_cpus_index(a, 8), 4);
    assert_int_equal(rs_cpus_index(a, 5), -1);
    assert_int_equal(rs_cpus_at(a, 5), -1);
    assert_true(rs_cpus_equal(a, a) && !rs_cpus_equal(a, b) && !rs_cpus_equal(a, NULL));
    char small[3];
    assert_int_equal(rs_cpus_format(a, small, sizeof small), 5);
    assert_string_equal(small, "0-");
    rs_cpus_unref(a);
    rs_cpus_unref(b);
}

TEST(the_online_cpus_are_among_those_present)
{
    struct rs_cpus *online = rs_cpus_online(NULL), *present = rs_cpus_present(NULL);
    struct rs_cpus *both = rs_cpus_intersection(online, present, NULL);
    assert_true(rs_cpus_index(online, sched_getcpu()) >= 0);
    assert_true(rs_cpus_equal(both, online));
    rs_cpus_unref(online);
    rs_cpus_unref(present);
    rs_cpus_unref(both);
}

static void *list_threads(void *threads)
{
    bool found = rs_threads_add_process(threads, 0, NULL) >= 1 && rs_threads_has(threads, gettid());
    return found && rs_threads_add_process(threads, getpid(), NULL) == 0 ? threads : NULL;
}

TEST(a_thread_set_finds_each_thread_of_a_process_once)
{
    struct rs_error error;
    struct rs_threads *threads = rs_threads_new(NULL);
    assert_int_equal(rs_threads_add(threads, 0, NULL), 1);
    assert_int_equal(rs_threads_add(threads, gettid(), NULL), 0);
    assert_int_equal(rs_threads_add(threads, -1, NULL), -EINVAL);
    pthread_t thread;
    void *result;
    assert_int_equal(pthread_create(&thread, NULL, list_threads, threads), 0);
    pthread_join(thread, &result);
    assert_non_null(result);
    assert_int_equal(rs_threads_at(threads, 0), gettid());
    assert_int_equal(rs_threads_add_process(threads, INT32_MAX, &error), -ESRCH);
    assert_contains(error.message, "no process");
    rs_threads_free(threads);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cpu_lists_are_read_as_people_type_them),
        cmocka_unit_test(a_bad_cpu_list_says_what_is_wrong_and_where),
        cmocka_unit_test(cpu_sets_combine_and_index),
        cmocka_unit_test(the_online_cpus_are_among_those_present),
        cmocka_unit_test(a_thread_set_finds_each_thread_of_a_process_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
