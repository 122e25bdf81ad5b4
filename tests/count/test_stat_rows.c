/* SPDX-License-Identifier: MIT */
/* The arithmetic and the columns of `stat`, on counts that only a PMU could give. */
#include "count/counters.h"
#include "eventname/machines.h"
#include "output/counts/stat.h"
#include "support/unit.h"

static struct rs_event_parser *parser;
static struct rs_stat_rows rows;
static struct rs_buffer text;

static int clean_up(RS_UNUSED void **state)
{
    rs_event_parser_free(parser);
    parser = NULL;
    rs_stat_rows_free(&rows);
    rs_buffer_free(&text);
    return 0;
}

static struct rs_stat_row *make_rows(enum machine machine, const char *names, const uint64_t *counts)
{
    struct rs_error error;
    clean_up(NULL);
    parser = machine_parser(machine);
    assert_ok(rs_event_parser_parse(parser, names, &error), error);
    for (size_t i = 0; i < rs_event_parser_count(parser); i++) {
        const struct rs_event_spec *spec = rs_event_parser_at(parser, i);
        struct rs_stat_row row = {
            spec, NULL, -1, "", spec->attr->exclude_kernel, spec->unit, RS_STAT_COUNTED, .count = {1, counts[i]},
            1000, 1000};
        assert_true(rs_vector_push(&rows.rows, row));
    }
    rows.elapsed = (struct rs_mean){1, 4000000};
    return rows.rows.items;
}

static const char *show(struct rs_stat_style style)
{
    text.size = 0;
    rs_stat_rows_derive(&rows);
    rs_stat_write_totals(&text, &style, &rows, "'x'");
    return rs_buffer_string(&text);
}

static const struct rs_stat_style csv = {.separator = ","};

TEST(derives_the_usual_ratios)
{
    make_rows(SERVER, "task-clock,cycles,instructions,branches,branch-misses,energy-pkg",
              (uint64_t[]){2000000, 6000000, 9000000, 800000, 20000, UINT64_C(3) << 31});
    assert_string_equal(show(csv), "2.00,msec,task-clock,1000,100.00,0.500,CPUs utilized\n"
                                   "6000000,,cycles,1000,100.00,3.000,GHz\n"
                                   "9000000,,instructions,1000,100.00,1.50,insn per cycle\n"
                                   "800000,,branches,1000,100.00,400.000,M/sec\n"
                                   "20000,,branch-misses,1000,100.00,2.50,of all branches\n"
                                   "1.50,Joules,energy-pkg,1000,100.00,,\n");
}

TEST(divides_only_like_by_like)
{
    struct rs_stat_row *row = make_rows(SERVER, "cycles:u,instructions", (uint64_t[]){10, 20});
    show(csv);
    assert_null(row[1].metric_unit);

    row = make_rows(SERVER, "cycles,{cycles,instructions},cycles", (uint64_t[]){1, 10, 20, 2});
    show(csv);
    assert_true(row[2].metric == 2);
    row[0].cgroup = "other";
    row[1].cpu = 3;
    row[3].state = RS_STAT_NOT_COUNTED;
    show(csv);
    assert_null(row[2].metric_unit);

    row = make_rows(HYBRID, "cycles,instructions", (uint64_t[]){100, 1000, 50, 3000});
    show(csv);
    assert_true(row[2].metric == 0.5 && row[3].metric == 3);
}

TEST(shows_huge_and_scaled_counts)
{
    struct rs_stat_row *row = make_rows(SERVER, "r1,r2", (uint64_t[]){UINT64_C(1) << 53 | 1, 123456});
    row[1].running = 250;
    assert_string_equal(show(csv), "9007199254740993,,r1,1000,100.00,,\n123456,,r2,250,25.00,,\n");
    const char *table = show((struct rs_stat_style){.group_digits = true});
    assert_contains(table, "\n9,007,199,254,740,993      r1\n           123,456      r2 ");
    assert_contains(table, " (25.00%)\n");
}

TEST(a_run_that_did_not_count_is_not_averaged_in_as_zero)
{
    struct rs_stat_rows total = {0};
    struct rs_stat_row *row = make_rows(SERVER, "r1", (uint64_t[]){0});
    static const uint64_t counts[] = {0, 90, 0, 110};
    for (size_t i = 0; i < RS_COUNT_OF(counts); i++) {
        row->state = counts[i] ? RS_STAT_COUNTED : RS_STAT_NOT_COUNTED;
        row->count = (struct rs_mean){counts[i] != 0, counts[i]};
        row->running = counts[i] ? 1000 : 0;
        assert_int_equal(rs_stat_rows_add_run(&total, &rows, NULL), 0);
    }
    rs_stat_rows_free(&rows);
    rows = total;
    assert_string_equal(show((struct rs_stat_style){",", .repeated = true}), "100,,r1,10.00%,500,50.00,,\n");
}

TEST(the_instances_of_a_pmu_share_a_row)
{
    struct rs_error error;
    make_rows(SERVER, "{twin/clock/,twin/nothing/},twin/clock/", (uint64_t[6]){0});
    struct rs_counters *counters = rs_counters_open(&(struct rs_counters_request){parser}, &error);
    if (!counters)
        skip_because("%s", error.message);
    assert_ok(rs_counters_start(counters, &error), error);
    assert_ok(rs_counters_stop(counters, &error), error);
    assert_ok(rs_counters_read(counters, &(struct rs_stat_times){0}, &rows, &error), error);
    rs_counters_close(counters);

    assert_int_equal(rows.rows.count, 3);
    const struct rs_stat_row *row = rows.rows.items;
    assert_true(row[0].count.value > 0 && row[1].count.value == 0 && row[2].count.value > 0);
    assert_true(row[1].state == RS_STAT_COUNTED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(derives_the_usual_ratios),
        cmocka_unit_test(divides_only_like_by_like),
        cmocka_unit_test(shows_huge_and_scaled_counts),
        cmocka_unit_test(a_run_that_did_not_count_is_not_averaged_in_as_zero),
        cmocka_unit_test(the_instances_of_a_pmu_share_a_row),
    };
    return cmocka_run_group_tests(tests, NULL, clean_up);
}
