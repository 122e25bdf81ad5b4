/* SPDX-License-Identifier: MIT */
/* Recording, adding up and exporting through the public interface alone. */
#include "support/unit.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <math.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <ringside/profile.h>
#include <ringside/profiler.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/util.h"
#include "support/faults.h"

static char folder[] = "/tmp/ringside-profile-XXXXXX";
static struct rs_error error;
static volatile uint64_t sink;

static __attribute__((noinline)) void spin(uint64_t milliseconds)
{
    uint64_t end = rs_clock_read(CLOCK_THREAD_CPUTIME_ID) + milliseconds * RS_MILLISECOND;
    while (rs_clock_read(CLOCK_THREAD_CPUTIME_ID) < end)
        for (int i = 0; i < 20000; i++)
            sink = sink * 3 + 1;
}

static __attribute__((noinline)) void three_quarters(void)
{
    spin(150);
    sink += 3;
}

static __attribute__((noinline)) void one_quarter(void)
{
    spin(50);
    sink += 1;
}

static struct rs_profiler *start(const char *path, struct rs_profiler_options options)
{
    options.size = sizeof options;
    options.events = options.events ? options.events : "cpu-clock";
    struct rs_profiler *profiler = rs_profiler_start(path, &options, &error);
    if (!profiler && (error.code == EACCES || error.code == EPERM || error.code == ENOSYS))
        skip_because("%s", error.message);
    if (!profiler)
        fail_msg("%s", error.message);
    return profiler;
}

static struct rs_profile *load(const char *path, struct rs_profile_options options)
{
    options.size = sizeof options;
    struct rs_profile *profile = rs_profile_load(path, &options, &error);
    if (!profile)
        fail_msg("%s", error.message);
    return profile;
}

static struct rs_profile *load_own(struct rs_profile_options options)
{
    if (access("own.data", F_OK) < 0) {
        struct rs_profiler *profiler = start("own.data", (struct rs_profiler_options){.flags = RS_PROFILER_OFF_CPU});
        three_quarters();
        one_quarter();
        usleep(50000);
        assert_ok(rs_profiler_stop(profiler, &error), error);
    }
    return load("own.data", options);
}

static const struct rs_row_total *find_row(const struct rs_profile *profile, const char *key)
{
    const struct rs_row_total *row;
    for (size_t i = 0; (row = rs_profile_row(profile, i)) && strcmp(row->keys[0], key) != 0; i++)
        continue;
    assert_non_null(row);
    return row;
}

TEST(a_program_profiles_itself_and_not_the_profiler)
{
    struct rs_profile *profile = load_own((struct rs_profile_options){0});
    assert_true(rs_profile_list_rows(profile, NULL, "sym,dso", RS_ROWS_CHILDREN, &error) > 3);
    const struct rs_row_total *most = find_row(profile, "three_quarters");
    assert_true(fabs(most->total_share - 0.75) < 0.1 && most->self_share < 0.05);
    assert_true(fabs(find_row(profile, "one_quarter")->total_share - 0.25) < 0.1);
    assert_string_equal(most->keys[1], "test_profile_api");
    assert_null(most->keys[2]);
    rs_profile_close(profile);

    profile = load_own((struct rs_profile_options){.flags = RS_PROFILE_WALL});
    /* A sanitizer may have a thread of its own. */
    struct stat tasks;
    assert_int_equal(stat("/proc/self/task", &tasks), 0);
    assert_in_range(rs_profile_list_rows(profile, NULL, "tid", 0, &error), 1, tasks.st_nlink - 2);
    assert_in_range(rs_profile_list_rows(profile, "cpu-clock", "tid", 0, &error), 1, tasks.st_nlink - 2);
    assert_true(rs_profile_list_rows(profile, NULL, "state", 0, &error) >= 2);
    assert_true(find_row(profile, "blocked")->self_period >= 40 * RS_MILLISECOND);
    assert_true(rs_profile_event(profile, 1)->is_chosen && rs_profile_event(profile, 1)->period_is_time);
    assert_null(rs_profile_event(profile, 2));
    rs_profile_close(profile);
}

TEST(stacks_add_up_to_the_rows)
{
    struct rs_profile *profile = load_own((struct rs_profile_options){.flags = RS_PROFILE_LINES});
    int count = rs_profile_list_stacks(profile, NULL, &error);
    uint64_t all = 0, below = 0;
    for (int i = 0; i < count; i++) {
        const struct rs_stack_total *stack = rs_profile_stack(profile, (size_t)i);
        assert_int_equal(stack->pid, getpid());
        all += stack->samples;
        for (const struct rs_stack_frame *frame = stack->leaf; frame; frame = frame->caller) {
            if (strcmp(frame->function, "one_quarter") == 0) {
                assert_contains(frame->file, "test_profile.c");
                below += stack->samples;
            }
        }
    }
    assert_null(rs_profile_stack(profile, (size_t)count));
    assert_int_equal(all, rs_profile_event(profile, 0)->samples);
    assert_true(rs_profile_list_rows(profile, NULL, "sym", RS_ROWS_CHILDREN, &error) > 0);
    assert_int_equal(below, find_row(profile, "one_quarter")->total_samples);
    rs_profile_close(profile);
}

static void keep_warning(void *context, const char *message)
{
    snprintf(context, sizeof error.message, "%s", message);
}

static uint64_t samples_kept(struct rs_profile_options options)
{
    struct rs_profile *profile = load_own(options);
    uint64_t samples = rs_profile_event(profile, 0)->samples;
    rs_profile_close(profile);
    return samples;
}

TEST(patterns_divide_the_stacks)
{
    uint64_t all = samples_kept((struct rs_profile_options){0});
    uint64_t part = samples_kept((struct rs_profile_options){.focus = "absent\n^one_q"});
    assert_true(part > 0 && part < all);
    assert_int_equal(samples_kept((struct rs_profile_options){.ignore = "^one_q"}), all - part);

    struct rs_profile *profile = load_own((struct rs_profile_options){.parent = "_quarter"});
    assert_true(rs_profile_list_rows(profile, NULL, "parent", 0, &error) >= 2);
    assert_int_equal(find_row(profile, "one_quarter")->self_samples, part);
    rs_profile_close(profile);

    char warning[sizeof error.message] = "";
    struct rs_profile_options slip = {.focus = "one_quartre", .warn = keep_warning, .context = warning};
    assert_int_equal(samples_kept(slip), 0);
    assert_non_null(strstr(warning, "the nearest: 'one_quarter'"));
}

static const char *text_of(const char *path)
{
    static char texts[2][1 << 18];
    static unsigned turn;
    char *text = texts[turn++ % 2];
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t size = read(fd, text, sizeof texts[0] - 1);
    assert_true(size > 0);
    text[size] = 0;
    close(fd);
    return text;
}

TEST(a_profile_loaded_for_the_page_gives_every_export)
{
    struct rs_profile *profile = load_own((struct rs_profile_options){0});
    assert_ok(rs_profile_export(profile, "plain.folded", NULL, &error), error);
    assert_int_equal(rs_profile_export(profile, "no.html", NULL, &error), -EINVAL);
    assert_contains(error.message, "`format`");
    assert_int_equal(access("no.html", F_OK), -1);
    assert_int_equal(rs_profile_export(profile, "no.ending", NULL, &error), -EINVAL);
    assert_int_equal(rs_profile_list_rows(profile, NULL, "srcline", 0, &error), -EINVAL);
    assert_contains(error.message, "`keys`");
    rs_profile_close(profile);

    profile = load_own((struct rs_profile_options){.format = "html"});
    const char *paths[] = {"a.folded",          "a.svg",       "a.html", "a.pb.gz", "a.firefox.json",
                           "a.speedscope.json", "a.trace.json"};
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++)
        assert_ok(rs_profile_export(profile, paths[i], NULL, &error), error);
    assert_string_equal(text_of("a.folded"), text_of("plain.folded"));
    assert_contains(text_of("a.speedscope.json"), "three_quarters");

    int fd = open("by-fd", O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    struct rs_profile_export_options options = {sizeof options, .format = "svg", .title = "a title"};
    assert_ok(rs_profile_export_fd(profile, fd, &options, &error), error);
    assert_int_equal(close(fd), 0);
    assert_contains(text_of("by-fd"), "a title");
    rs_profile_close(profile);
}

TEST(keys_that_loading_left_out_are_refused_and_not_shown_empty)
{
    const char *const keys[] = {"mode", "state", "tid"};
    for (size_t i = 0; i < RS_COUNT_OF(keys); i++) {
        struct rs_profile *profile = load_own((struct rs_profile_options){.format = "folded"});
        assert_int_equal(rs_profile_list_rows(profile, NULL, keys[i], 0, &error), -EINVAL);
        assert_contains(error.message, "`keys`");
        rs_profile_close(profile);
        profile = load_own((struct rs_profile_options){.format = "folded", .keys = keys[i]});
        assert_true(rs_profile_list_rows(profile, NULL, keys[i], 0, &error) > 0);
        assert_string_not_equal(rs_profile_row(profile, 0)->keys[0], "-");
        rs_profile_close(profile);
    }
}

TEST(a_command_is_recorded_with_any_event)
{
    const char *command[] = {"sh", "-c", "sh -c :; exit 7", NULL};
    struct rs_profiler *profiler = start(
        "command.data", (struct rs_profiler_options){
                            .command = command, .events = "page-faults:u", .period = 1, .flags = RS_PROFILER_COMPRESS});
    assert_true(rs_profiler_command(profiler) > 0);
    assert_int_equal(rs_profiler_wait(profiler, &error), 7);
    assert_ok(rs_profiler_stop(profiler, &error), error);

    struct rs_profile *profile = load("command.data", (struct rs_profile_options){0});
    assert_string_equal(rs_profile_event(profile, 0)->name, "page-faults:u");
    assert_int_equal(rs_profile_list_rows(profile, NULL, "comm", 0, &error), 1);
    assert_true(find_row(profile, "sh")->self_samples > 20);
    assert_int_equal(rs_profile_list_rows(profile, "cycles", "comm", 0, &error), -ENOENT);
    assert_null(rs_profile_row(profile, 0));
    rs_profile_close(profile);
}

TEST(another_process_is_recorded_to_its_end)
{
    int go[2];
    assert_int_equal(pipe(go), 0);
    pid_t child = fork();
    if (child == 0) {
        char byte;
        close(go[1]);
        if (read(go[0], &byte, 1) == 1)
            one_quarter();
        _exit(0);
    }
    struct rs_profiler *profiler = start("other.data", (struct rs_profiler_options){.pid = child});
    assert_int_equal(write(go[1], "", 1), 1);
    assert_int_equal(rs_profiler_wait(profiler, &error), 0);
    assert_ok(rs_profiler_stop(profiler, &error), error);
    waitpid(child, NULL, 0);
    close(go[0]);
    close(go[1]);

    struct rs_profile *profile = load("other.data", (struct rs_profile_options){0});
    assert_true(rs_profile_list_rows(profile, NULL, "sym", RS_ROWS_CHILDREN, &error) > 0);
    assert_true(find_row(profile, "one_quarter")->total_share > 0.7);
    rs_profile_close(profile);
}

TEST(a_forked_child_cannot_stop_its_parents_profiler)
{
    struct rs_profiler *profiler = start("parent.data", (struct rs_profiler_options){0});
    assert_int_equal(rs_profiler_wait(profiler, &error), -EINVAL);
    pid_t child = fork();
    if (child == 0)
        _exit(rs_profiler_stop(profiler, NULL));
    int status;
    assert_true(waitpid(child, &status, 0) == child && status == 0);
    one_quarter();
    assert_ok(rs_profiler_stop(profiler, &error), error);

    struct rs_profile *profile = load("parent.data", (struct rs_profile_options){0});
    assert_true(rs_profile_list_rows(profile, NULL, "sym", RS_ROWS_CHILDREN, &error) > 0);
    assert_true(find_row(profile, "one_quarter")->total_samples > 25);
    rs_profile_close(profile);
}

static void assert_refused(struct rs_profiler_options options, const char *path, const char *cause)
{
    size_t descriptors = count_descriptors();
    options.size = sizeof options;
    assert_null(rs_profiler_start(path, &options, &error));
    assert_contains(error.message, cause);
    assert_int_equal(count_descriptors(), descriptors);
    assert_int_equal(access(path, F_OK), -1);
    assert_int_equal(waitpid(-1, NULL, WNOHANG), -1);
}

TEST(mistakes_are_named)
{
    rs_profile_close(load_own((struct rs_profile_options){0}));
    const char *absent[] = {"no-such-program", NULL}, *present[] = {"true", NULL};
    assert_refused((struct rs_profiler_options){.command = absent}, "x.data", "no-such-program");
    assert_refused((struct rs_profiler_options){.command = present}, "no/folder/x.data", "no/folder/x.data");
    assert_refused((struct rs_profiler_options){.command = present, .pid = 1}, "x.data", "choose one");
    assert_refused((struct rs_profiler_options){.events = "cpu-clok"}, "x.data", "cpu-clock");
    assert_refused((struct rs_profiler_options){.flags = 1 << 30}, "x.data", "flag");
    assert_null(rs_profile_load("absent.data", NULL, &error));
    assert_int_equal(error.code, ENOENT);
    assert_null(rs_profile_load("absent.data", NULL, NULL));
    assert_null(rs_profile_load(
        "own.data", &(struct rs_profile_options){sizeof(struct rs_profile_options), .format = "htlm"}, &error));
    assert_contains(error.message, "html");
}

static int read_everything(void *context RS_UNUSED, struct rs_error *failure)
{
    struct rs_profile_options options = {sizeof options, .threads = 1, .keys = "cpu"};
    struct rs_profile *profile = rs_profile_load("small.data", &options, failure);
    int result = profile ? rs_profile_list_rows(profile, NULL, "cpu,sym", RS_ROWS_CHILDREN, failure) : -failure->code;
    if (result >= 0)
        result = rs_profile_list_stacks(profile, NULL, failure);
    if (result >= 0)
        result = rs_profile_export(profile, "swept.folded", NULL, failure);
    rs_profile_close(profile);
    return result;
}

static int read_filtered(void *context RS_UNUSED, struct rs_error *failure)
{
    struct rs_profile_options options = {sizeof options,      .threads = 1,          .keys = "line",
                                         .pids = "1-9999999", .focus = "spin\nmain", .parent = "^main$"};
    struct rs_profile *profile = rs_profile_load("small.data", &options, failure);
    int result = profile ? rs_profile_list_rows(profile, NULL, "line,parent", 0, failure) : -failure->code;
    int fd = result < 0 ? -1 : memfd_create("swept", MFD_CLOEXEC);
    struct rs_profile_export_options as_svg = {sizeof as_svg, .format = "svg"};
    if (result >= 0)
        result = rs_profile_export_fd(profile, fd, &as_svg, failure);
    rs_file_close(&fd);
    rs_profile_close(profile);
    return result;
}

TEST(each_call_of_reading_may_fail)
{
    skip_slow_sweep();
    struct rs_profiler *profiler = start("small.data", (struct rs_profiler_options){.events = "cpu-clock:u"});
    spin(5);
    assert_ok(rs_profiler_stop(profiler, &error), error);
    assert_true(sweep_faults(read_everything, NULL) > 20);
    assert_true(sweep_faults(read_filtered, NULL) > 20);
}

static int record_briefly(void *context, struct rs_error *failure)
{
    struct rs_profiler *profiler = rs_profiler_start("swept.data", context, failure);
    if (!profiler)
        return -failure->code;
    int result = rs_profiler_command(profiler) ? rs_profiler_wait(profiler, failure) : 0;
    int stopped = rs_profiler_stop(profiler, result < 0 ? NULL : failure);
    return result < 0 ? result : stopped;
}

TEST(each_call_of_recording_may_fail)
{
    skip_slow_sweep();
    /* It never fires, so that every run makes much the same calls. */
    struct rs_profiler_options options = {sizeof options, .events = "alignment-faults:u",
                                          .flags = RS_PROFILER_NO_STACKS, .command = (const char *[]){"true", NULL}};
    assert_ok(rs_profiler_stop(start("swept.data", options), &error), error);
    assert_true(sweep_faults(record_briefly, &options) > 20);
}

static int enter_folder(void **state RS_UNUSED)
{
    return mkdtemp(folder) ? chdir(folder) : -1;
}

static int remove_entry(const char *path, const struct stat *status RS_UNUSED, int kind RS_UNUSED,
                        struct FTW *at RS_UNUSED)
{
    return remove(path);
}

static int remove_folder(void **state RS_UNUSED)
{
    return nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_program_profiles_itself_and_not_the_profiler),
        cmocka_unit_test(stacks_add_up_to_the_rows),
        cmocka_unit_test(patterns_divide_the_stacks),
        cmocka_unit_test(a_profile_loaded_for_the_page_gives_every_export),
        cmocka_unit_test(keys_that_loading_left_out_are_refused_and_not_shown_empty),
        cmocka_unit_test(a_command_is_recorded_with_any_event),
        cmocka_unit_test(another_process_is_recorded_to_its_end),
        cmocka_unit_test(a_forked_child_cannot_stop_its_parents_profiler),
        cmocka_unit_test(mistakes_are_named),
        cmocka_unit_test(each_call_of_reading_may_fail),
        cmocka_unit_test(each_call_of_recording_may_fail),
    };
    return cmocka_run_group_tests(tests, enter_folder, remove_folder);
}
