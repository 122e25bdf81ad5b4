/* SPDX-License-Identifier: MIT */
#include <unistd.h>

#include "capture/control.h"
#include "support/unit.h"

static int open_on_pipe(struct rs_control *control)
{
    int ends[2];
    char specification[32];
    struct rs_error error;
    assert_int_equal(pipe(ends), 0);
    snprintf(specification, sizeof specification, "fd:%d", ends[0]);
    assert_ok(rs_control_open(control, specification, &error), error);
    close(ends[0]);
    return ends[1];
}

static void say(int fd, const char *text)
{
    assert_int_equal(write(fd, text, strlen(text)), strlen(text));
}

static void assert_next(struct rs_control *control, enum rs_control_verb verb, const char *argument)
{
    struct rs_control_command command;
    assert_true(rs_control_next(control, &command));
    assert_int_equal(command.verb, verb);
    assert_string_equal(command.argument ? command.argument : "(none)", argument ? argument : "(none)");
}

TEST(lines_may_come_in_pieces_and_untidy)
{
    struct rs_control control;
    struct rs_control_command command;
    int writer = open_on_pipe(&control);
    say(writer, "ena");
    assert_false(rs_control_next(&control, &command));
    say(writer, "ble\n\r\n  disable \t cpu-clock:u \r\nstop now\nping");
    assert_next(&control, RS_CONTROL_ENABLE, NULL);
    assert_next(&control, RS_CONTROL_DISABLE, "cpu-clock:u");
    assert_next(&control, RS_CONTROL_UNKNOWN, "stop now");
    assert_false(rs_control_next(&control, &command));

    close(writer);
    assert_next(&control, RS_CONTROL_PING, NULL);
    assert_false(rs_control_next(&control, &command));
    assert_int_equal(control.commands, -1);
}

TEST(the_end_of_an_overlong_line_is_no_command)
{
    struct rs_control control;
    int writer = open_on_pipe(&control);
    char filler[RS_CONTROL_LINE_SIZE + 1] = {0};
    say(writer, memset(filler, 'x', RS_CONTROL_LINE_SIZE));
    say(writer, "stop\nping\n");
    assert_next(&control, RS_CONTROL_UNKNOWN, "(a line that is too long)");
    assert_next(&control, RS_CONTROL_PING, NULL);
    close(writer);
    rs_control_close(&control);
}

TEST(a_bad_specification_names_its_fault)
{
    static const char *const cases[][2] = {
        {"pipe:3", "neither"}, {"fd:999", "not open"}, {"fd:0,x", "x"}, {"fifo:/", "not a FIFO"}, {"fifo:", "cannot"}};
    for (size_t i = 0; i < RS_COUNT_OF(cases); i++) {
        struct rs_control control;
        struct rs_error error;
        assert_true(rs_control_open(&control, cases[i][0], &error) < 0);
        assert_contains(error.message, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lines_may_come_in_pieces_and_untidy),
        cmocka_unit_test(the_end_of_an_overlong_line_is_no_command),
        cmocka_unit_test(a_bad_specification_names_its_fault),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
