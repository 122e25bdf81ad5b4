/* SPDX-License-Identifier: MIT */
#include <inttypes.h>

#include "output/common/columns.h"
#include "output/common/escape.h"
#include "output/common/json.h"
#include "output/common/number.h"
#include "support/unit.h"

static struct rs_buffer out;

#define assert_writes(call, expected)                                                                                  \
    do {                                                                                                               \
        out.size = 0;                                                                                                  \
        call;                                                                                                          \
        assert_string_equal(rs_buffer_string(&out), expected);                                                         \
    } while (0)

TEST(numbers_are_written_as_printf_writes_them)
{
    uint64_t seed = 1;
    char expected[128];
    for (int round = 0; round < 20000; round++) {
        uint64_t value = next_random(&seed);
        value = round < 2 ? (uint64_t)INT64_MIN - (uint64_t)round : value >> next_random(&seed) % 64;
        int width = (int)(next_random(&seed) % 101) - 50;
        snprintf(expected, sizeof expected, "%*" PRIu64, width, value);
        assert_writes(rs_put_unsigned(&out, value, width), expected);
        snprintf(expected, sizeof expected, "%*" PRId64, width, (int64_t)-value);
        assert_writes(rs_put_signed(&out, (int64_t)-value, width), expected);
        snprintf(expected, sizeof expected, "%*" PRIx64, width, value);
        assert_writes(rs_put_hex(&out, value, width), expected);
        snprintf(expected, sizeof expected, "%0*" PRIu64, abs(width), value);
        assert_writes(rs_put_zero_padded(&out, value, (unsigned)abs(width)), expected);
    }
    assert_writes(rs_put_fixed(&out, 1205, 3, 7), "  1.205");
    assert_writes(rs_put_percent(&out, 2, 3, 8), "  66.67%");
    assert_writes(rs_put_percent(&out, 9, 32, 0), "28.12%");
    assert_writes(rs_put_percent(&out, 3, 32, 0), "9.38%");
    assert_writes(rs_put_percent(&out, 5, 0, 0), "0.00%");
}

TEST(quantities_round_without_misleading)
{
    assert_string_equal(rs_count_text(999).text, "999");
    assert_string_equal(rs_count_text(UINT64_MAX).text, "18,446,744,073,709,551,615");
    assert_string_equal(rs_duration_text(12).text, "12 ns");
    assert_string_equal(rs_duration_text(9996000).text, "10.0 ms");
    assert_string_equal(rs_duration_text(999700000).text, "1.00 s");
    assert_string_equal(rs_size_text(1536).text, "1.50 KiB");
    assert_string_equal(rs_share_text(1, 100000).text, "<0.1%");
    assert_string_equal(rs_share_text(99999, 100000).text, ">99.9%");
    assert_string_equal(rs_share_text(7, 7).text, "100%");
}

TEST(each_output_escapes_what_would_break_it)
{
    const char *name = "caf\xc3\xa9;\"</a>\n\033\xff\xc2\x9b";
    assert_writes(rs_escape(&out, RS_ESCAPE_UTF8, name), "caf\xc3\xa9;\"</a>\n\033\\xff\xc2\x9b");
    assert_writes(rs_escape(&out, RS_ESCAPE_TERMINAL, name), "caf\xc3\xa9;\"</a>\\x0a\\x1b\\xff\\xc2\\x9b");
    assert_writes(rs_escape(&out, RS_ESCAPE_FOLDED, name), "caf\xc3\xa9\\x3b\"</a>\\x0a\\x1b\\xff\\xc2\\x9b");
    assert_writes(rs_escape(&out, RS_ESCAPE_XML, name), "caf\xc3\xa9;&quot;&lt;/a&gt;\\x0a\\x1b\\xff\\xc2\\x9b");
    assert_writes(rs_escape(&out, RS_ESCAPE_JSON, name), "caf\xc3\xa9;\\\"</a>\\n\\u001b\\\\xff\\u009b");
    assert_writes(rs_escape(&out, RS_ESCAPE_SCRIPT, "</script>"), "\\u003c/script>");
    assert_writes(rs_escape(&out, RS_ESCAPE_TERMINAL, "a\\x2db\\ \\xff"), "a\\x2db\\ \\x5cxff");
    /* Overlong, a surrogate, past the last code point, and cut short. */
    assert_writes(rs_escape(&out, RS_ESCAPE_UTF8, "\xc0\xaf \xed\xa0\x80 \xf4\x90\x80\x80 \xe2\x82"),
                  "\\xc0\\xaf \\xed\\xa0\\x80 \\xf4\\x90\\x80\\x80 \\xe2\\x82");
}

static void random_name(uint64_t *seed, char *name, size_t size)
{
    static const char *const pieces[] = {"\\",   "x", "f", "5c", "3b", ";",      "\xff",         "\n",       "\xc3",
                                         "\xa9", "<", ">", "::", "a",  "vector", "\xe6\xbc\xa2", "operator", "-"};
    size_t used = 0;
    for (size_t left = next_random(seed) % 24; left && used + 16 < size; left--)
        used += (size_t)snprintf(name + used, size - used, "%s", pieces[next_random(seed) % RS_COUNT_OF(pieces)]);
    name[used] = '\0';
}

static void unescape(char *text)
{
    char *to = text;
    for (; *text; text++) {
        bool is_hex = text[0] == '\\' && text[1] == 'x' && strspn(text + 2, "0123456789abcdef") >= 2;
        long byte = is_hex ? strtol((char[]){text[2], text[3], 0}, NULL, 16) : 'a';
        bool is_escape = byte < 0x20 || byte >= 0x7f || byte == ';' || byte == '\\';
        *to++ = (char)(is_escape ? byte : *text);
        text += is_escape ? 3 : 0;
    }
    *to = '\0';
}

TEST(any_name_can_be_recovered)
{
    uint64_t seed = 2;
    for (int round = 0; round < 20000; round++) {
        char name[256];
        random_name(&seed, name, sizeof name);
        out.size = 0;
        rs_escape(&out, RS_ESCAPE_FOLDED, name);
        assert_null(strpbrk(rs_buffer_string(&out), ";\n\xff"));
        unescape(out.data);
        assert_string_equal(out.data, name);
    }
}

TEST(long_names_lose_their_least_telling_parts)
{
    const char *name = "std::vector<std::pair<int, std::basic_string<char> > >::operator<<";
    assert_writes(rs_put_fitted(&out, name, 80), name);
    assert_writes(rs_put_fitted(&out, name, 50), "std::vector<std::pair<...> >::operator<<");
    assert_writes(rs_put_fitted(&out, name, 30), "std::vector<...>::operator<<");
    assert_writes(rs_put_fitted(&out, name, 15), "...operator<<");
    assert_writes(rs_put_fitted(&out, "libstdc++.so.6.0.30", 15), "libstdc++....30");
    assert_int_equal(rs_columns_of("\xe6\xbc\xa2"
                                   "e\xcc\x81",
                                   6),
                     3);
}

TEST(a_fitted_name_fits_and_stays_valid)
{
    uint64_t seed = 3;
    for (int round = 0; round < 20000; round++) {
        char name[256];
        random_name(&seed, name, sizeof name);
        size_t limit = next_random(&seed) % 40;
        out.size = 0;
        size_t columns = rs_put_fitted(&out, name, limit);
        assert_true(columns <= limit);
        assert_int_equal(columns, rs_columns_of(out.data, out.size));
        uint32_t code;
        for (size_t at = 0, size; at < out.size; at += size)
            assert_true((size = rs_utf8_decode(out.data + at, out.size - at, &code)) > 0);
    }
}

static void write_document(struct rs_json json)
{
    rs_json_object(&json, NULL);
    rs_json_array(&json, "list");
    rs_json_signed(&json, NULL, -1);
    rs_json_double(&json, NULL, 1.0 / 0.0);
    rs_json_close(&json);
    rs_json_key(&json, "a\"b");
    rs_json_object(&json, NULL);
    rs_json_close(&json);
    rs_json_address(&json, "at", 255);
    rs_json_close(&json);
}

TEST(json_places_its_commas)
{
    assert_writes(write_document((struct rs_json){.out = &out}),
                  "{\"list\":[-1,null],\"a\\\"b\":{},\"at\":\"0xff\"}\n");
    assert_writes(write_document((struct rs_json){.out = &out, .line_depth = 1}),
                  "{\n  \"list\": [-1, null],\n  \"a\\\"b\": {},\n  \"at\": \"0xff\"\n}\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_are_written_as_printf_writes_them),
        cmocka_unit_test(quantities_round_without_misleading),
        cmocka_unit_test(each_output_escapes_what_would_break_it),
        cmocka_unit_test(any_name_can_be_recovered),
        cmocka_unit_test(long_names_lose_their_least_telling_parts),
        cmocka_unit_test(a_fitted_name_fits_and_stays_valid),
        cmocka_unit_test(json_places_its_commas),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    rs_buffer_free(&out);
    return failed;
}
