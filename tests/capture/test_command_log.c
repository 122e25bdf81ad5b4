/* SPDX-License-Identifier: MIT */
#include "capture/command_log.h"
#include "support/unit.h"

static void tell(struct rs_command_log *log, enum rs_command_news_kind kind, uint32_t pid, uint64_t time)
{
    rs_command_log_add(log, (struct rs_command_news){kind, pid, time});
}

static void add_reading(struct rs_command_log *log, uint32_t pid, uint64_t start, uint64_t end, const char *word)
{
    rs_command_log_add(
        log, (struct rs_command_news){RS_COMMAND_READING, pid, end, start, strdup(word), (uint32_t)strlen(word) + 1});
}

/* What a reader of the file finds; "" for nothing. */
static void check(struct rs_command_log *log, uint32_t pid, uint64_t time, const char *expected)
{
    struct rs_header header = {0};
    struct rs_buffer section = {0};
    rs_command_line_vector lines = {0};
    rs_command_log_settle(log, UINT64_MAX);
    rs_command_log_write(log, 0, UINT64_MAX, &section);
    assert_in_range(section.size, 0, RS_COMMAND_LINES_LIMIT);
    assert_int_equal(rs_command_lines_store(&header, &section, NULL), 0);
    assert_true(rs_command_lines_read(&header, &lines));
    const struct rs_command_line *line = rs_command_lines_find(&lines, pid, time);
    assert_string_equal(line ? line->words : "", expected);
    rs_vector_free(&lines);
    rs_buffer_free(&section);
    rs_header_free(&header);
}

static void a_reading_goes_to_the_program_that_ran_all_through_it(void **state RS_UNUSED)
{
    struct rs_command_log log = {0};
    tell(&log, RS_COMMAND_EXEC, 1, 10);
    add_reading(&log, 1, 21, 22, "second");
    tell(&log, RS_COMMAND_EXEC, 1, 20);
    add_reading(&log, 1, 29, 31, "either");
    tell(&log, RS_COMMAND_EXEC, 1, 30);
    tell(&log, RS_COMMAND_EXIT, 1, 40);
    add_reading(&log, 1, 41, 42, "a stranger with the pid");
    tell(&log, RS_COMMAND_FORK, 1, 50);
    add_reading(&log, 1, 51, 52, "parent");
    add_reading(&log, 1, 53, 54, "title");
    tell(&log, RS_COMMAND_GAP, 0, 60);
    add_reading(&log, 1, 61, 62, "after a lost exec");
    const char *const expected[] = {"", "", "second", "", "", "title", ""};
    for (size_t i = 0; i < RS_COUNT_OF(expected); i++)
        check(&log, 1, 10 * i + 5, expected[i]);
    rs_command_log_free(&log);
    assert_int_equal(log.bytes, 0);
}

static void the_oldest_lines_make_room(void **state RS_UNUSED)
{
    struct rs_command_log log = {0};
    static char word[RS_LONGEST_COMMAND_LINE];
    const uint32_t count = RS_COMMAND_LINES_LIMIT / sizeof word + 100;
    memset(word, 'a', sizeof word - 1);
    for (uint32_t pid = 1; pid <= count; pid++) {
        tell(&log, RS_COMMAND_EXEC, pid, 1);
        add_reading(&log, pid, 2, 3, word);
        tell(&log, RS_COMMAND_EXIT, pid, 4);
        rs_command_log_settle(&log, 4);
        rs_command_log_forget(&log, 0);
    }
    check(&log, 1, 2, "");
    check(&log, count, 2, word);
    rs_command_log_free(&log);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_reading_goes_to_the_program_that_ran_all_through_it),
        cmocka_unit_test(the_oldest_lines_make_room),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
