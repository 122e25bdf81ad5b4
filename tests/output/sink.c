/* SPDX-License-Identifier: MIT */
#include "output/common/sink.h"

#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "support/unit.h"

static int write_file(const char *path, const char *text, struct rs_error *error)
{
    struct rs_sink sink;
    int result = rs_sink_open(&sink, path, error);
    if (result < 0)
        return result;
    rs_buffer_text(&sink.buffer, text);
    return rs_sink_close(&sink, error);
}

static void assert_holds(const char *path, const char *expected)
{
    char text[64];
    assert_true(rs_file_read_text(text, sizeof text, "%s", path) >= 0);
    assert_string_equal(text, expected);
}

TEST(a_file_appears_only_when_whole)
{
    struct rs_error error;
    struct rs_sink sink;
    struct stat status;
    assert_ok(write_file("out", "old", &error), error);
    assert_true(stat("out", &status) == 0 && (status.st_mode & 0777) == 0600);

    assert_ok(rs_sink_open(&sink, "out", &error), error);
    rs_buffer_text(&sink.buffer, "half");
    assert_true(rs_sink_flush(&sink));
    assert_holds("out", "old");
    rs_sink_abandon(&sink);

    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){4, usual.rlim_max});
    int result = write_file("out", "too long", &error);
    setrlimit(RLIMIT_FSIZE, &usual);
    assert_int_equal(result, -EFBIG);
    assert_holds("out", "old");
    assert_int_equal(unlink("out"), 0);
}

TEST(a_link_is_replaced_and_not_followed)
{
    struct rs_error error;
    assert_ok(write_file("target", "precious", &error), error);
    assert_int_equal(symlink("target", "link"), 0);
    assert_ok(write_file("link", "new", &error), error);
    assert_holds("target", "precious");
    assert_holds("link", "new");
    assert_true(unlink("link") == 0 && unlink("target") == 0);
}

TEST(odd_paths_fail_at_once_with_the_cause)
{
    struct rs_error error;
    assert_int_equal(mkfifo("fifo", 0600), 0);
    assert_int_equal(write_file("fifo", "x", &error), -ENXIO);
    assert_contains(error.message, "nothing reads");
    assert_int_equal(unlink("fifo"), 0);
    assert_int_equal(write_file(".", "x", &error), -EISDIR);
    assert_int_equal(write_file("absent/out", "x", &error), -ENOENT);
    assert_contains(error.message, "absent/out");
}

TEST(a_closed_pipe_stops_the_writer)
{
    int ends[2];
    struct rs_sink sink;
    assert_int_equal(pipe(ends), 0);
    close(ends[0]);
    rs_sink_over(&sink, ends[1]);
    rs_buffer_fill(&sink.buffer, 'x', 100 * RS_KIB);
    assert_false(rs_sink_spill(&sink));
    assert_int_equal(rs_sink_close(&sink, NULL), -EPIPE);
    assert_int_equal(close(ends[1]), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_appears_only_when_whole),
        cmocka_unit_test(a_link_is_replaced_and_not_followed),
        cmocka_unit_test(odd_paths_fail_at_once_with_the_cause),
        cmocka_unit_test(a_closed_pipe_stops_the_writer),
    };
    char folder[] = "/tmp/ringside-sink-XXXXXX";
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    if (!mkdtemp(folder) || chdir(folder) < 0)
        return 1;
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    /* This fails if a temporary file was left behind. */
    return failed || rmdir(folder) < 0;
}
