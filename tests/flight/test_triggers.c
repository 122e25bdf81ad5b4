/* SPDX-License-Identifier: MIT */
/* The parts of the triggers that need no kernel: their text, their schedule and the timing of calls. */
#include "support/unit.h"

#include "flight/call_timer.h"
#include "flight/schedule.h"

#define SECOND UINT64_C(1000000000)
#define T0 (1000 * SECOND)

static struct rs_trigger parsed(const char *text)
{
    struct rs_trigger trigger;
    struct rs_error error;
    assert_ok(rs_trigger_parse(text, &trigger, &error), error);
    return trigger;
}

TEST(triggers_parse_as_people_write_them)
{
    struct rs_trigger slow = parsed(" slow: ns::Server::handle @libserver.so : 1.5 s\r\n");
    assert_int_equal(slow.kind, RS_TRIGGER_SLOW);
    assert_string_equal(slow.subject, "ns::Server::handle");
    assert_string_equal(slow.file, "libserver.so");
    assert_int_equal(slow.duration, SECOND * 3 / 2);
    assert_string_equal(parsed("call:ns::f").subject, "ns::f");
    assert_true(parsed("cpu:250%:5s").percent == 250);
    assert_int_equal(parsed("Every:1m").duration, 60 * SECOND);
    assert_string_equal(parsed("event:page-faults").subject, "page-faults");
    assert_int_equal(parsed("sched:sched_process_exec").kind, RS_TRIGGER_EVENT);
}

static bool fire_at(struct rs_schedule *schedule, enum rs_trigger_kind kind, uint64_t time)
{
    struct rs_firing firing = rs_firing_of(kind, NULL, time);
    return rs_schedule_fire(schedule, &firing);
}

TEST(an_endless_burst_gives_one_snapshot_for_each_window)
{
    struct rs_schedule schedule = {30 * SECOND, 0, SECOND};
    struct rs_snapshot_order order;
    unsigned count = 0;
    for (uint64_t time = T0; time < T0 + 89 * SECOND; time += SECOND / 2) {
        fire_at(&schedule, RS_TRIGGER_CALL, time);
        if (rs_schedule_take(&schedule, time, false, &order))
            assert_int_equal(order.end, T0 + count++ * 30 * SECOND);
    }
    assert_int_equal(count, 3);
    assert_true(fire_at(&schedule, RS_TRIGGER_CALL, T0 + 89 * SECOND + SECOND / 2));
}

TEST(firings_past_the_end_of_their_snapshot_are_told_of_once)
{
    struct rs_schedule schedule = {30 * SECOND, SECOND, 4 * SECOND};
    struct rs_snapshot_order order;
    struct rs_missed_firings missed;
    struct rs_firing slow = rs_firing_of(RS_TRIGGER_SLOW, NULL, T0 + 3 * SECOND);
    slow.start = T0 + SECOND;
    fire_at(&schedule, RS_TRIGGER_CALL, T0);
    fire_at(&schedule, RS_TRIGGER_CALL, T0 + SECOND);
    assert_true(rs_schedule_take(&schedule, T0 + SECOND, false, &order));
    assert_false(rs_schedule_take_missed(&schedule, T0 + SECOND, true, &missed));
    fire_at(&schedule, RS_TRIGGER_CALL, T0 + 2 * SECOND);
    rs_schedule_fire(&schedule, &slow);
    assert_false(rs_schedule_take_missed(&schedule, T0 + 6 * SECOND, false, &missed));
    assert_true(rs_schedule_take_missed(&schedule, T0 + 7 * SECOND, false, &missed));
    assert_int_equal(missed.count, 2);
    assert_int_equal(missed.longest_call, 2 * SECOND);
    assert_false(rs_schedule_take_missed(&schedule, T0 + 8 * SECOND, true, &missed));
}

TEST(a_firing_that_a_later_snapshot_holds_is_not_missed)
{
    struct rs_schedule schedule = {30 * SECOND, 0, 4 * SECOND};
    struct rs_snapshot_order order;
    struct rs_missed_firings missed;
    fire_at(&schedule, RS_TRIGGER_CALL, T0);
    assert_true(rs_schedule_take(&schedule, T0, false, &order));
    fire_at(&schedule, RS_TRIGGER_CALL, T0 + SECOND);
    fire_at(&schedule, RS_TRIGGER_CRASH, T0 + 2 * SECOND);
    assert_true(rs_schedule_take(&schedule, T0 + 2 * SECOND, false, &order));
    assert_false(rs_schedule_take_missed(&schedule, T0 + 9 * SECOND, true, &missed));
}

TEST(requests_and_crashes_are_never_part_of_a_burst)
{
    struct rs_schedule schedule = {30 * SECOND, 0, SECOND};
    struct rs_snapshot_order order;
    const enum rs_trigger_kind kinds[] = {RS_TRIGGER_SLOW, RS_TRIGGER_REQUEST, RS_TRIGGER_REQUEST, RS_TRIGGER_CRASH};
    for (size_t i = 0; i < RS_COUNT_OF(kinds); i++) {
        assert_true(fire_at(&schedule, kinds[i], T0 + i));
        assert_true(rs_schedule_take(&schedule, T0 + i, false, &order));
    }
}

TEST(a_crash_takes_over_a_snapshot_that_waits)
{
    struct rs_schedule schedule = {30 * SECOND, 2 * SECOND, SECOND};
    struct rs_snapshot_order order;
    fire_at(&schedule, RS_TRIGGER_SLOW, T0);
    assert_false(rs_schedule_take(&schedule, T0 + SECOND, false, &order));
    assert_int_equal(rs_schedule_needed_since(&schedule, T0 + SECOND), T0 - 30 * SECOND);
    assert_true(fire_at(&schedule, RS_TRIGGER_CRASH, T0 + SECOND));
    assert_true(rs_schedule_take(&schedule, T0 + 2 * SECOND, true, &order));
    assert_int_equal(order.firing.kind, RS_TRIGGER_CRASH);
    assert_int_equal(order.start, T0 - 30 * SECOND);
    assert_int_equal(order.end, T0 + 2 * SECOND);
    assert_false(rs_schedule_take(&schedule, T0 + 9 * SECOND, true, &order));
}

#define FUNCTION 0x1000
#define CALLER 0x2000

struct timing {
    struct rs_trigger trigger;
    struct rs_call_timer timer;
    struct rs_firing last;
    unsigned firings;
};

static bool count_firing(void *context, const struct rs_firing *firing)
{
    struct timing *timing = context;
    timing->last = *firing;
    return ++timing->firings;
}

static void start_timing(struct timing *timing)
{
    *timing = (struct timing){parsed("slow:f:10s"), {&timing->trigger, 20 * SECOND, count_firing, timing}};
}

static void enter(struct timing *timing, unsigned seconds, uint32_t tid, uint64_t frame)
{
    assert_true(
        rs_call_timer_enter(&timing->timer, &(struct rs_call_point){seconds * SECOND, 1, tid, frame, CALLER}, true));
}

static void leave(struct timing *timing, unsigned seconds, uint32_t tid, uint64_t frame, uint64_t caller)
{
    rs_call_timer_leave(&timing->timer, &(struct rs_call_point){seconds * SECOND, 1, tid, frame, caller});
}

static void sight(struct timing *timing, unsigned seconds, uint64_t address, bool waits)
{
    rs_call_timer_sight(&timing->timer,
                        &(struct rs_stack_sighting){seconds * SECOND, 1, &address, 1, FUNCTION, FUNCTION + 64, waits});
}

TEST(a_goroutine_from_another_thread_proves_nothing)
{
    struct timing timing;
    start_timing(&timing);
    /* The first panics. The second begins on thread 2, and is then seen on thread 1. */
    struct rs_call_point first = {1 * SECOND, 1, 1, 800, CALLER, true}, second = {29 * SECOND, 1, 2, 900, CALLER, true};
    assert_true(rs_call_timer_enter(&timing.timer, &first, true));
    assert_true(rs_call_timer_enter(&timing.timer, &second, true));
    sight(&timing, 30, FUNCTION + 8, false);
    leave(&timing, 31, 1, 900, CALLER);
    rs_call_timer_finish(&timing.timer, 32 * SECOND);
    assert_int_equal(timing.firings, 0);
    /* With no other under way, it can only be the first. */
    sight(&timing, 33, FUNCTION + 8, false);
    rs_call_timer_finish(&timing.timer, 34 * SECOND);
    assert_int_equal(timing.firings, 1);
    rs_call_timer_clear(&timing.timer);
}

TEST(only_proof_makes_a_call_slow)
{
    struct timing timing;
    start_timing(&timing);
    /* It throws; later it is called again, in the same place and in another. */
    enter(&timing, 1, 1, 800);
    sight(&timing, 30, 0x9000, true);
    enter(&timing, 40, 1, 800);
    leave(&timing, 41, 1, 800, CALLER);
    enter(&timing, 42, 1, 800);
    enter(&timing, 60, 1, 700);
    leave(&timing, 61, 1, 700, CALLER);
    /* Some other function returns at that depth. */
    leave(&timing, 70, 1, 800, CALLER + 9);
    /* A coroutine moves between threads, twice. */
    enter(&timing, 80, 1, 500);
    leave(&timing, 81, 2, 500, CALLER);
    enter(&timing, 99, 2, 500);
    leave(&timing, 100, 1, 500, CALLER);
    /* Its return and the next entry were lost. */
    enter(&timing, 110, 1, 800);
    rs_call_timer_clear(&timing.timer);
    leave(&timing, 130, 1, 800, CALLER);
    enter(&timing, 140, 1, 800);
    rs_call_timer_finish(&timing.timer, 500 * SECOND);
    assert_int_equal(timing.firings, 0);
    rs_call_timer_clear(&timing.timer);
}

TEST(a_slow_call_fires_when_it_ends)
{
    struct timing timing;
    start_timing(&timing);
    enter(&timing, 1, 1, 800);
    enter(&timing, 7, 1, 700);
    leave(&timing, 12, 1, 700, CALLER);
    assert_int_equal(timing.firings, 0);
    leave(&timing, 13, 1, 800, CALLER);
    assert_int_equal(timing.firings, 1);
    assert_int_equal(timing.last.start, SECOND);
    assert_int_equal(timing.last.time, 13 * SECOND);

    /* A sample proves this one slow, and then it throws. */
    enter(&timing, 20, 1, 800);
    sight(&timing, 31, FUNCTION + 8, false);
    assert_int_equal(timing.firings, 1);
    rs_call_timer_tick(&timing.timer, 33 * SECOND);
    assert_int_equal(timing.firings, 2);
    assert_int_equal(timing.last.time, 31 * SECOND);
    rs_call_timer_clear(&timing.timer);
}

TEST(a_hang_fires_once)
{
    struct timing timing;
    start_timing(&timing);
    enter(&timing, 1, 1, 800);
    sight(&timing, 2, FUNCTION + 8, true);
    rs_call_timer_tick(&timing.timer, 30 * SECOND);
    assert_int_equal(timing.firings, 0);
    rs_call_timer_tick(&timing.timer, 31 * SECOND);
    leave(&timing, 90, 1, 800, CALLER);
    assert_int_equal(timing.firings, 1);
    assert_int_equal(timing.timer.watched_count, 0);
    rs_call_timer_clear(&timing.timer);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(triggers_parse_as_people_write_them),
        cmocka_unit_test(an_endless_burst_gives_one_snapshot_for_each_window),
        cmocka_unit_test(firings_past_the_end_of_their_snapshot_are_told_of_once),
        cmocka_unit_test(a_firing_that_a_later_snapshot_holds_is_not_missed),
        cmocka_unit_test(requests_and_crashes_are_never_part_of_a_burst),
        cmocka_unit_test(a_crash_takes_over_a_snapshot_that_waits),
        cmocka_unit_test(only_proof_makes_a_call_slow),
        cmocka_unit_test(a_goroutine_from_another_thread_proves_nothing),
        cmocka_unit_test(a_slow_call_fires_when_it_ends),
        cmocka_unit_test(a_hang_fires_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
