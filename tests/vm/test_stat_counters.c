/* SPDX-License-Identifier: MIT */
/* What `stat` makes of a real PMU: QEMU's arm64 one, with 7 counters and 4 cycles to an instruction. */
#include "count/counters.h"
#include "vm/guest.h"

enum {
    /* Setting up and stopping take user-space instructions too. */
    OVERHEAD = 5000
};

struct result {
    struct rs_event_parser *parser;
    struct rs_stat_rows all;
    const struct rs_stat_row *rows;
    char warnings[2048];
};

static void execute(uint64_t instructions)
{
#ifdef __aarch64__
    uint64_t turns = instructions / 2;
    __asm__ volatile("1: subs %0, %0, #1\n b.ne 1b" : "+r"(turns) : : "cc");
#else
    (void)instructions;
    skip_because("only the arm64 guest has a PMU");
#endif
}

static void note(void *context, const char *message)
{
    struct result *result = context;
    size_t used = strlen(result->warnings);
    snprintf(result->warnings + used, sizeof result->warnings - used, "%s\n", message);
}

static void count(struct result *result, const char *names, uint64_t instructions, bool unscaled)
{
    require_guest();
    execute(2);
    struct rs_error error;
    *result = (struct result){.parser = rs_event_parser_new(NULL, &error)};
    struct rs_threads *self = rs_threads_new(&error);
    assert_ok(rs_event_parser_parse(result->parser, names, &error), error);
    assert_ok(rs_threads_add(self, 0, &error), error);
    struct rs_counters_request request = {result->parser, .threads = self, .unscaled = unscaled, .warn = note, result};
    struct rs_counters *counters = rs_counters_open(&request, &error);
    if (!counters)
        fail_msg("%s", error.message);

    assert_ok(rs_counters_start(counters, &error), error);
    execute(instructions);
    assert_ok(rs_counters_stop(counters, &error), error);
    assert_ok(rs_counters_read(counters, &(struct rs_stat_times){.elapsed = 1}, &result->all, &error), error);
    rs_stat_rows_derive(&result->all);
    result->rows = result->all.rows.items;
    rs_counters_close(counters);
    rs_threads_free(self);
}

static void release(struct result *result)
{
    rs_stat_rows_free(&result->all);
    rs_event_parser_free(result->parser);
}

TEST(every_spelling_counts_a_known_loop)
{
    struct result result;
    count(&result, "instructions:u,r8:u,inst_retired:u,armv8_pmuv3/inst_retired/u,armv8_pmuv3/event=0x8/u", 2000000,
          false);
    for (size_t i = 0; i < 5; i++)
        assert_in_range((uint64_t)result.rows[i].count.value, 2000000, 2000000 + OVERHEAD);
    release(&result);
}

TEST(derives_instructions_per_cycle)
{
    struct result result;
    count(&result, "{cycles,instructions}:u", 20000000, false);
    assert_string_equal(result.rows[1].metric_unit, "insn per cycle");
    assert_float_equal(result.rows[1].metric, 0.25, 0.001);
    release(&result);
}

#define FOUR(event) event "," event "," event "," event
#define TWELVE(event) FOUR(event) "," FOUR(event) "," FOUR(event)

TEST(scales_multiplexed_counts)
{
    const uint64_t instructions = 200000000;
    for (int unscaled = 0; unscaled < 2; unscaled++) {
        struct result result;
        count(&result, TWELVE("instructions:u"), instructions, unscaled);
        for (const struct rs_stat_row *row = result.rows; row < result.rows + 12; row++) {
            uint64_t percent = 100 * row->running / row->enabled;
            assert_in_range(percent, 40, 60);
            uint64_t expected = unscaled ? percent : 100;
            assert_in_range((uint64_t)(100 * row->count.value / instructions), expected - 3, expected + 3);
        }
        release(&result);
    }
}

TEST(tells_unsupported_and_uncounted_and_zero_apart)
{
    struct result result;
    count(&result, "LLC-loads,{" FOUR("instructions") "," FOUR("instructions") "},major-faults", 100000, false);
    assert_int_equal(result.rows[0].state, RS_STAT_NOT_SUPPORTED);
    assert_int_equal(result.rows[1].state, RS_STAT_NOT_COUNTED);
    assert_int_equal(result.rows[9].state, RS_STAT_COUNTED);
    assert_true(result.rows[9].count.value == 0);
    release(&result);
}

TEST(a_weak_group_that_is_too_large_counts_apart)
{
    struct result result;
    count(&result, "{" TWELVE("instructions") "}:uW", 100000000, false);
    assert_contains(result.warnings, "count apart");
    for (size_t i = 0; i < 12; i++)
        assert_in_range((uint64_t)result.rows[i].count.value, 95000000, 105000000);
    release(&result);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_spelling_counts_a_known_loop),
        cmocka_unit_test(derives_instructions_per_cycle),
        cmocka_unit_test(scales_multiplexed_counts),
        cmocka_unit_test(tells_unsupported_and_uncounted_and_zero_apart),
        cmocka_unit_test(a_weak_group_that_is_too_large_counts_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
