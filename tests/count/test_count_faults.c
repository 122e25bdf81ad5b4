/* SPDX-License-Identifier: MIT */
/* What `stat` does, on the real kernel, with each call failing in turn. */
#include <unistd.h>

#include "count/counters.h"
#include "count/plan.h"
#include "support/faults.h"
#include "support/unit.h"

static void ignore(void *context RS_UNUSED, const char *message RS_UNUSED)
{
}

static int count_once(struct rs_counters *counters, struct rs_error *error)
{
    struct rs_stat_rows run = {0}, total = {0};
    int result = rs_counters_start(counters, error);
    if (result >= 0)
        result = rs_counters_refresh(counters, error);
    if (result >= 0)
        result = rs_counters_stop(counters, error);
    if (result >= 0)
        result = rs_counters_read(counters, &(struct rs_stat_times){1000}, &run, error);
    if (result >= 0)
        result = rs_stat_rows_add_run(&total, &run, error);
    if (result >= 0) {
        rs_stat_rows_derive(&total);
        assert_int_equal(total.rows.count, 4);
    }
    rs_stat_rows_free(&run);
    rs_stat_rows_free(&total);
    return RS_MIN(result, 0);
}

static int count_this_thread(void *context RS_UNUSED, struct rs_error *error)
{
    struct rs_stat_plan plan = {0};
    struct rs_threads *threads = rs_threads_new(error);
    int result = threads ? rs_threads_add(threads, gettid(), error) : -error->code;
    if (result >= 0)
        result = rs_stat_plan_add_events(&plan, "{task-clock,page-faults},minor-faults,duration_time", error);
    if (result >= 0)
        result = rs_stat_plan_finish(&plan, 0, false, error);
    struct rs_counters_request request = {plan.events, .threads = threads, .warn = ignore};
    struct rs_counters *counters = result >= 0 ? rs_counters_open(&request, error) : NULL;
    result = counters ? count_once(counters, error) : -error->code;
    rs_counters_close(counters);
    rs_threads_free(threads);
    rs_stat_plan_free(&plan);
    return result;
}

TEST(a_count)
{
    struct rs_error error = {0};
    int result = count_this_thread(NULL, &error);
    if (result == -EACCES || result == -EPERM || result == -ENOSYS)
        skip_because("%s", error.message);
    assert_true(sweep_faults(count_this_thread, NULL) > 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_count)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
