/* SPDX-License-Identifier: MIT */
#include "base/parse.h"
#include "support/unit.h"

typedef int parse_fn(const char *text, uint64_t *value, struct rs_error *error);

static uint64_t parsed(parse_fn *parse, const char *text)
{
    uint64_t value = 0;
    struct rs_error error;
    assert_ok(parse(text, &value, &error), error);
    return value;
}

TEST(values_parse_as_people_type_them)
{
    assert_int_equal(parsed(rs_parse_number, " 0x1F\r\n"), 31);
    assert_int_equal(parsed(rs_parse_number, "010"), 10);
    assert_int_equal(parsed(rs_parse_duration, "20ms"), 20000000);
    assert_int_equal(parsed(rs_parse_duration, "20 milliseconds"), 20000000);
    assert_int_equal(parsed(rs_parse_duration, " 1.5 S "), 1500000000);
    assert_int_equal(parsed(rs_parse_duration, "2m"), 120000000000);
    assert_int_equal(parsed(rs_parse_duration, "8640000.123456789"), 8640000123456789);
    assert_int_equal(parsed(rs_parse_size, "512 KiB"), 512 << 10);
    assert_int_equal(parsed(rs_parse_size, "1.5g"), 3 << 29);
    double percent = 0;
    assert_int_equal(rs_parse_percent("0.5 %", &percent, NULL), 0);
    assert_true(percent == 0.5);
}

TEST(doubtful_values_are_refused_by_name)
{
    parse_fn *const parsers[] = {rs_parse_number, rs_parse_duration, rs_parse_size};
    const char *const texts[] = {
        "", "-1", "1,5", "1.2.3", "nan", "1e3", "5 x", "1 2", ".", "0x", "99999999999999999999999"};
    for (size_t i = 0; i < RS_COUNT_OF(parsers); i++) {
        for (size_t j = 0; j < RS_COUNT_OF(texts); j++) {
            uint64_t value;
            struct rs_error error;
            assert_true(parsers[i](texts[j], &value, &error) < 0);
            assert_contains(error.message, texts[j]);
        }
    }
}

TEST(only_a_near_name_is_suggested)
{
    struct rs_suggestion near = {.typed = "reprot"}, far = {.typed = "xyz"};
    const char *const names[] = {"record", "report", "export"};
    for (size_t i = 0; i < RS_COUNT_OF(names); i++) {
        rs_suggestion_offer(&near, names[i]);
        rs_suggestion_offer(&far, names[i]);
    }
    assert_string_equal(near.nearest, "report");
    assert_null(far.nearest);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_parse_as_people_type_them),
        cmocka_unit_test(doubtful_values_are_refused_by_name),
        cmocka_unit_test(only_a_near_name_is_suggested),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
