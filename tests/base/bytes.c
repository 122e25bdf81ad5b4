/* SPDX-License-Identifier: MIT */
#include <sys/stat.h>
#include <unistd.h>

#include "base/cursor.h"
#include "base/file.h"
#include "base/sized.h"
#include "support/unit.h"

TEST(cursor_reads_what_a_buffer_wrote)
{
    struct rs_buffer buffer = {0};
    rs_buffer_u32(&buffer, 0x01020304);
    rs_buffer_uleb128(&buffer, UINT64_MAX);
    rs_buffer_add(&buffer, "\xc0\xbb\x78", 3);
    rs_buffer_printf(&buffer, "%300s", "end");
    rs_buffer_char(&buffer, '\0');
    assert_false(buffer.failed);

    struct rs_cursor cursor = rs_cursor_over(buffer.data, buffer.size, true);
    assert_int_equal(rs_cursor_u32(&cursor), 0x04030201);
    assert_int_equal(rs_cursor_uleb128(&cursor), UINT64_MAX);
    assert_int_equal(rs_cursor_sleb128(&cursor), -123456);
    assert_int_equal(strlen(rs_cursor_string(&cursor)), 300);
    assert_false(cursor.failed || rs_cursor_left(&cursor));
    rs_buffer_free(&buffer);
}

TEST(cursor_fails_for_good_at_the_end)
{
    struct rs_cursor cursor = rs_cursor_over("abcdefgh", 6, false);
    assert_int_equal(rs_cursor_u64(&cursor), 0);
    rs_cursor_seek(&cursor, 0);
    assert_int_equal(rs_cursor_u8(&cursor), 0);
    assert_true(cursor.failed);

    cursor = rs_cursor_over("abcdefgh", 8, false);
    assert_null(rs_cursor_array(&cursor, UINT64_C(1) << 61, 8));
    cursor = rs_cursor_over("abcdefgh", 8, false);
    assert_string_equal(rs_cursor_string(&cursor), "");
    assert_true(cursor.failed);
}

TEST(only_regular_files_are_opened)
{
    char folder[] = "/tmp/ringside-XXXXXX", fifo[64];
    assert_non_null(mkdtemp(folder));
    snprintf(fifo, sizeof fifo, "%s/fifo", folder);
    assert_int_equal(mkfifo(fifo, 0600), 0);
    struct rs_error error;
    assert_int_equal(rs_file_open_regular(fifo, &error), -EINVAL);
    assert_contains(error.message, "not a regular file");
    assert_int_equal(rs_file_open_regular(folder, &error), -EISDIR);
    unlink(fifo);
    rmdir(folder);

    struct rs_buffer contents = {0};
    assert_int_equal(rs_file_load("/proc/self/status", 10, &contents, &error), -EFBIG);
    rs_buffer_free(&contents);
}

TEST(sized_structs_cross_releases)
{
    struct {
        size_t size;
        uint64_t old_member, new_member;
    } theirs = {16, 1, 2}, ours;
    struct rs_error error;
    assert_ok(rs_sized_import(&ours, sizeof ours, &theirs, "options", &error), error);
    assert_true(ours.old_member == 1 && ours.new_member == 0);

    theirs.size = sizeof theirs;
    assert_int_equal(rs_sized_import(&ours, 16, &theirs, "options", &error), -E2BIG);
    assert_ok(rs_sized_export(&theirs, &ours, 16, "options", &error), error);
    assert_true(theirs.size == sizeof theirs && theirs.new_member == 0);
    assert_ok(rs_sized_import(&ours, 16, &theirs, "options", &error), error);

    theirs.size = 0;
    assert_int_equal(rs_sized_import(&ours, sizeof ours, &theirs, "options", &error), -EINVAL);
    assert_contains(error.message, "size member of struct options");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cursor_reads_what_a_buffer_wrote),
        cmocka_unit_test(cursor_fails_for_good_at_the_end),
        cmocka_unit_test(only_regular_files_are_opened),
        cmocka_unit_test(sized_structs_cross_releases),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
