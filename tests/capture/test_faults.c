/* SPDX-License-Identifier: MIT */
/* Each allocation and system call of a whole recording fails in turn. */
#include <glob.h>
#include <sys/mman.h>
#include <unistd.h>

#include "capture/launch.h"
#include "capture/recorder.h"
#include "support/faults.h"
#include "support/unit.h"

struct scenario {
    struct rs_plan_settings plan;
    bool overwrites;
    char folder[32], path[64];
};

static void fault_once(void)
{
    static char pages[128 * RS_KIB] __attribute__((aligned(64 * RS_KIB)));
    *(volatile char *)pages = 1;
    madvise(pages, sizeof pages, MADV_DONTNEED);
}

static int record_two_files(struct rs_session *session, struct rs_recorder *recorder, struct rs_error *error)
{
    int result = rs_session_start(session, error);
    fault_once();
    if (result >= 0)
        result = rs_recorder_step(recorder, error);
    if (result >= 0)
        result = rs_recorder_switch(recorder, error);
    return result < 0 ? result : rs_recorder_finish(recorder, error);
}

/* Pausing overwrite rings waits for the kernel, which would make a sweep of whole files slow. */
static int dump_once(struct rs_session *session, struct rs_error *error)
{
    int result = rs_session_start(session, error);
    fault_once();
    return result < 0 ? result : rs_session_dump(session, error);
}

static void remove_files(const struct scenario *scenario)
{
    char pattern[80];
    glob_t found = {0};
    snprintf(pattern, sizeof pattern, "%s/*", scenario->folder);
    glob(pattern, 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        unlink(found.gl_pathv[i]);
    globfree(&found);
}

static int record_this_thread(void *context, struct rs_error *error)
{
    const struct scenario *scenario = context;
    pid_t tid = gettid();
    struct rs_capture_target target = {.scope = RS_SCOPE_TASKS, .threads = {&tid, 1, 1}, .no_inherit = true};
    struct rs_session_settings settings = {.target = &target, .plan = scenario->plan, .dumps = true};
    struct rs_recorder_settings output = {.path = scenario->path, .no_names = true, .stamped = true, .max_files = 1};
    struct rs_session *session = rs_session_open(&settings, error);
    bool dumps = session && scenario->overwrites;
    struct rs_recorder *recorder = session && !dumps ? rs_recorder_new(session, &output, error) : NULL;
    int result = dumps      ? dump_once(session, error)
                 : recorder ? record_two_files(session, recorder, error)
                            : -error->code;
    rs_recorder_free(recorder);
    rs_session_close(session);
    remove_files(scenario);
    return result;
}

static void sweep_event(const char *event, bool overwrites)
{
    struct scenario scenario = {
        .plan = {.parser = rs_event_parser_new(NULL, NULL),
                 .call_graph = RS_CALL_GRAPH_FP,
                 .ring_size = 16 * RS_KIB,
                 .switch_events = true},
        .overwrites = overwrites,
        .folder = "/tmp/ringside-test-XXXXXX",
    };
    assert_int_equal(rs_event_parser_parse(scenario.plan.parser, event, NULL), 1);
    assert_non_null(mkdtemp(scenario.folder));
    snprintf(scenario.path, sizeof scenario.path, "%s/perf.data", scenario.folder);

    struct rs_error error = {0};
    int result = record_this_thread(&scenario, &error);
    bool refused = result == -EACCES || result == -EPERM || result == -ENOSYS;
    size_t failures = refused ? 0 : sweep_faults(record_this_thread, &scenario);
    rs_event_parser_free(scenario.plan.parser);
    rmdir(scenario.folder);
    if (refused)
        skip_because("%s", error.message);
    assert_true(failures > (overwrites ? 20 : 50));
}

TEST(a_recording)
{
    sweep_event("page-faults/period=1/u", false);
}

TEST(a_dump_of_overwrite_rings)
{
    sweep_event("page-faults/period=1,overwrite/u", true);
}

static int run_a_command(void *context RS_UNUSED, struct rs_error *error)
{
    struct rs_launch *launch = rs_launch_new((char *[]){"sh", "-c", "exit 3", NULL}, NULL, error);
    struct rs_launch_result end = {0};
    int result = launch ? rs_launch_release(launch, error) : -error->code;
    if (result == 0)
        result = rs_launch_wait(launch, &end, error);
    rs_launch_free(launch);
    assert_true(result < 0 || end.status == 3 || fault_was_injected() || end.status == 127);
    return result;
}

TEST(a_launch)
{
    assert_true(sweep_faults(run_a_command, NULL) > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_recording), cmocka_unit_test(a_dump_of_overwrite_rings),
                                       cmocka_unit_test(a_launch)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
