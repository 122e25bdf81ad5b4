/* SPDX-License-Identifier: MIT */
/* A process that records itself. */
#include "support/unit.h"

#include <glob.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

#include <ringside/flight.h>

#include "base/clock.h"
#include "stream/source.h"
#include "support/faults.h"

static char directory[] = "/tmp/ringside-flight-XXXXXX";
static struct rs_flight *signalled;

static int make_directory(void **state RS_UNUSED)
{
    return mkdtemp(directory) ? 0 : -1;
}

static size_t remove_snapshots(void)
{
    char pattern[64];
    glob_t found = {0};
    snprintf(pattern, sizeof pattern, "%s/*.data", directory);
    size_t count = glob(pattern, 0, NULL, &found) ? 0 : found.gl_pathc;
    for (size_t i = 0; i < count; i++)
        unlink(found.gl_pathv[i]);
    globfree(&found);
    return count;
}

static int remove_directory(void **state RS_UNUSED)
{
    remove_snapshots();
    return rmdir(directory);
}

static struct rs_flight *start(struct rs_flight_options options)
{
    struct rs_error error;
    options.size = sizeof options;
    options.directory = directory;
    struct rs_flight *flight = rs_flight_start(&options, &error);
    if (!flight && (error.code == EACCES || error.code == EPERM || error.code == ENOSYS))
        skip_because("%s", error.message);
    if (!flight)
        fail_msg("%s", error.message);
    return flight;
}

static __attribute__((noinline)) void spin_for_a_snapshot(void)
{
    volatile unsigned sink = 0;
    for (uint64_t end = rs_clock_read(CLOCK_THREAD_CPUTIME_ID) + 50 * RS_MILLISECOND;
         rs_clock_read(CLOCK_THREAD_CPUTIME_ID) < end;)
        for (int i = 0; i < 10000; i++)
            sink = sink + 1;
}

static void assert_snapshot(const char *path, const char *trigger)
{
    struct rs_error error;
    struct rs_source *source = rs_file_source_open(&(struct rs_file_source_settings){path}, &error);
    assert_non_null(source);
    assert_string_equal(rs_header_note(source->header, "trigger"), trigger);
    const struct rs_header_section *names = rs_header_section(source->header, RS_SECTION_NAMES);
    assert_true(names && names->contents.size);
    assert_true(source->header->last_sample_time > source->header->first_sample_time);
    rs_source_close(source);
}

TEST(a_process_records_itself_and_leaves_nothing_behind)
{
    for (uint32_t flags = 0; flags <= (RS_FLIGHT_OFF_CPU | RS_FLIGHT_FRAME_POINTERS); flags++) {
        size_t descriptors = count_descriptors();
        struct rs_flight *flight = start((struct rs_flight_options){.flags = flags, .window = 20 * RS_SECOND});
        struct rs_flight_status status = {sizeof status};
        struct rs_error error;
        char path[PATH_MAX];
        spin_for_a_snapshot();
        assert_ok(rs_flight_snapshot(flight, "a test", path, sizeof path, &error), error);
        assert_snapshot(path, "a test");
        assert_int_equal(rs_flight_snapshot(flight, NULL, path, 8, &error), -ERANGE);
        assert_ok(rs_flight_get_status(flight, &status, &error), error);
        assert_true(status.samples >= 20 && status.snapshots == 2 && status.wanted_window == 20 * RS_SECOND);
        assert_int_equal(status.pid, getpid());
        rs_flight_stop(flight);
        assert_int_equal(count_descriptors(), descriptors);
        assert_int_equal(rs_flight_snapshot_at(directory, NULL, NULL, 0, &error), -ECONNREFUSED);
        assert_int_equal(remove_snapshots(), 2);
    }
}

static void on_signal(int number RS_UNUSED)
{
    rs_flight_trigger(signalled, "a signal"); // NOLINT(bugprone-signal-handler): it is made for this
}

static void *trigger_often(void *flight)
{
    for (int i = 0; i < 2000; i++)
        rs_flight_trigger(flight, "a signal");
    return NULL;
}

static void note_path(void *kept, const char *path)
{
    snprintf(kept, PATH_MAX, "%s", path);
}

TEST(triggers_from_threads_and_handlers_are_one_burst)
{
    char path[PATH_MAX] = "";
    pthread_t threads[3];
    signalled = start((struct rs_flight_options){.burst = 25 * RS_SECOND, .on_snapshot = note_path, .context = path});
    spin_for_a_snapshot();
    signal(SIGUSR1, on_signal);
    raise(SIGUSR1);
    for (size_t i = 0; i < RS_COUNT_OF(threads); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, trigger_often, signalled), 0);
    for (size_t i = 0; i < RS_COUNT_OF(threads); i++)
        pthread_join(threads[i], NULL);
    rs_flight_stop(signalled);
    assert_snapshot(path, "a signal");
    assert_int_equal(remove_snapshots(), 1);
}

static void assert_refused(struct rs_flight_options options, int code, const char *part)
{
    struct rs_error error;
    assert_null(rs_flight_start(&options, &error));
    assert_int_equal(error.code, code);
    assert_contains(error.message, part);
    assert_null(rs_flight_start(&options, NULL));
}

TEST(wrong_options_are_named)
{
    const size_t size = sizeof(struct rs_flight_options);
    assert_refused((struct rs_flight_options){size}, EINVAL, "directory");
    assert_refused((struct rs_flight_options){size, directory, 1 << 20}, EINVAL, "flags");
    assert_refused((struct rs_flight_options){size, directory, RS_FLIGHT_WHOLE_MACHINE, 1}, EINVAL, "choose one");
    assert_refused((struct rs_flight_options){size, directory, .triggers = (const char *[]){"crash", NULL}}, EINVAL,
                   "another process");
    struct rs_flight *flight = start((struct rs_flight_options){0});
    assert_refused((struct rs_flight_options){size, directory}, EBUSY, "another recorder");
    rs_flight_stop(flight);
}

static int record_once(void *context RS_UNUSED, struct rs_error *error)
{
    struct rs_flight_options options = {sizeof options, directory, .frequency = 1,
                                        .triggers = (const char *[]){"cpu:900%:5s", "every:1h", NULL}};
    struct rs_flight *flight = rs_flight_start(&options, error);
    int result = flight ? rs_flight_snapshot(flight, NULL, NULL, 0, error) : -error->code;
    rs_flight_stop(flight);
    remove_snapshots();
    return result;
}

TEST(each_fault_gives_an_error_and_no_leak)
{
    skip_slow_sweep();
    rs_flight_stop(start((struct rs_flight_options){0}));
    assert_true(sweep_faults(record_once, NULL) > 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_process_records_itself_and_leaves_nothing_behind),
        cmocka_unit_test(triggers_from_threads_and_handlers_are_one_burst),
        cmocka_unit_test(wrong_options_are_named),
        cmocka_unit_test(each_fault_gives_an_error_and_no_leak),
    };
    return cmocka_run_group_tests(tests, make_directory, remove_directory);
}
