/* SPDX-License-Identifier: MIT */
#include <glob.h>
#include <unistd.h>

#include "latency/kinds.h"
#include "output/diff/diff.h"
#include "output/export/export.h"
#include "story.h"
#include "support/faults.h"

static void tell_a_little_of_everything(struct story *story)
{
    story_begin(story, (struct perf_event_attr){.context_switch = 1});
    story_comm(story, 10, 10, "app", PERF_RECORD_MISC_COMM_EXEC);
    story_map(story, UINT32_MAX, 0xffffffff81000000, 0x1000000, "[kernel.kallsyms]_text");
    story_map(story, 10, 0x1000, 0x3000, "/a");
    story_map(story, 10, 0x2000, 0x1000, "/b");
    story_record(story, 10, 10, (struct rs_record){PERF_RECORD_CGROUP, .cgroup = {1, "/group"}});
    story_fork(story, 11, 11, 10);
    story_sample(story, CLOCK_EVENT, 11, 11, 0x1800, 0x2800, PERF_CONTEXT_HV, PERF_CONTEXT_USER);
    story_sample(story, WAIT_EVENT, 10, 10, 0xffffffff81000100, PERF_CONTEXT_USER, 0x3800);
    story_record(story, 10, 10, (struct rs_record){PERF_RECORD_SWITCH, PERF_RECORD_MISC_SWITCH_OUT});
    story_record(story, 10, 10, (struct rs_record){PERF_RECORD_LOST, .lost = {CLOCK_EVENT + 1, 5}});
    story_record(story, 10, 10, (struct rs_record){PERF_RECORD_THROTTLE, .throttle = {100, 1, 1}});
    story_record(story, 10, 10, (struct rs_record){PERF_RECORD_SWITCH});
    story_sample(story, CLOCK_EVENT, 10, 10, 0x1800);
    story_exit(story, 11, 11);
}

static const struct rs_analysis_options everything = {
    .threads = 1,
    .detail = RS_DETAIL_LINES,
    .wall = true,
    .timeline = true,
    .filter = {.comms = "app", .pids = "10,11"},
};

static int analyze(void *context, struct rs_error *error)
{
    struct story *story = context;
    int result = story_try_analyze(story, everything, error);
    /* A run that survives its fault must still be right. */
    if (result == 0)
        assert_int_equal(story->profile->events.items[CLOCK_EVENT].samples, 2);
    story_end_analysis(story);
    return result;
}

TEST(an_analysis_survives_each_fault)
{
    struct story story;
    tell_a_little_of_everything(&story);
    assert_true(sweep_faults(analyze, &story) > 50);
    story_end(&story);
}

static int add_up_waits(void *context, struct rs_error *error)
{
    struct story *story = context;
    struct rs_analysis_options options = everything;
    rs_analysis_use(&options, &rs_wait_latency_analyser, NULL);
    int result = story_try_analyze(story, options, error);
    if (result == 0)
        assert_int_equal(rs_latency_of(story->profile)->rows.items[0].count, 1);
    story_end_analysis(story);
    return result;
}

TEST(a_table_of_waits_survives_each_fault)
{
    struct story story;
    tell_a_little_of_everything(&story);
    assert_true(sweep_faults(add_up_waits, &story) > 50);
    story_end(&story);
}

struct output {
    struct rs_profile *profile;
    const char *format;
    struct rs_buffer faultless;
};

static int write_diff(struct rs_profile *profile, struct rs_sink *sink, struct rs_error *error)
{
    struct rs_diff_run runs[] = {{"a", profile, CLOCK_EVENT}, {"b", profile, CLOCK_EVENT}, {"c", profile, CLOCK_EVENT}};
    struct rs_diff diff = {.sides = {{runs, 1}, {runs + 1, 2}}, .children = true};
    int result = rs_diff_compute(&diff, error);
    if (result == 0) {
        rs_diff_write_table(&diff, true, &(struct rs_text_style){0}, sink);
        rs_diff_write_json(&diff, NULL, sink);
        result = rs_diff_write_svg(&diff, RS_AFTER, sink, error);
    }
    rs_diff_free(&diff);
    return result;
}

static int write_output(void *context, struct rs_error *error)
{
    struct output *output = context;
    struct rs_sink sink = {0};
    const struct rs_format *format = rs_format_find(output->format, NULL);
    int result = format ? rs_export(format, output->profile, &(struct rs_export_options){0}, &sink, error)
                        : write_diff(output->profile, &sink, error);
    result = result < 0 ? result : rs_sink_check(&sink, error);
    if (result == 0 && !output->faultless.size) {
        output->faultless = sink.buffer;
        return 0;
    }
    if (result == 0 && (sink.buffer.size != output->faultless.size ||
                        memcmp(sink.buffer.data, output->faultless.data, sink.buffer.size) != 0))
        fail_msg("%s hid a fault, and wrote something else", output->format);
    rs_sink_abandon(&sink);
    return result;
}

TEST(every_output_is_whole_or_fails)
{
    const char *const formats[] = {"folded", "html", "svg", "pprof", "firefox", "speedscope", "trace", "diff"};
    struct story story;
    tell_a_little_of_everything(&story);
    story_analyze(&story, everything);
    for (size_t i = 0; i < RS_COUNT_OF(formats); i++) {
        struct output output = {story.profile, formats[i]};
        assert_true(sweep_faults(write_output, &output) > 0);
        rs_buffer_free(&output.faultless);
    }
    story_end(&story);
}

/* Removes what the pattern matches below `root`, and gives its count. */
static size_t remove_matches(const char *root, const char *pattern)
{
    char path[256];
    glob_t found = {0};
    snprintf(path, sizeof path, "%s%s", root, pattern);
    size_t count = glob(path, GLOB_PERIOD, NULL, &found) == 0 ? found.gl_pathc : 0, removed = 0;
    for (size_t i = 0; i < count; i++)
        removed += remove(found.gl_pathv[i]) == 0;
    globfree(&found);
    return removed;
}

static int add_to_tables(void *profile, struct rs_error *error)
{
    char root[] = "/tmp/ringside-tables-XXXXXX";
    assert_non_null(mkdtemp(root));
    const char *labels[] = {"service=shop"};
    struct rs_export_directory directory = {root};
    struct rs_export_options options = {.labels = labels, .label_count = 1, .directory = &directory};
    int result = rs_export(rs_format_find("parquet", NULL), profile, &options, &(struct rs_sink){0}, error);
    assert_int_equal(remove_matches(root, "/s*/date=*/service=shop/*"), result < 0 ? 0 : 2);
    const char *const folders[] = {"/s*/date=*/service=shop", "/s*/date=*", "/s*"};
    for (size_t i = 0; i < RS_COUNT_OF(folders); i++)
        remove_matches(root, folders[i]);
    assert_int_equal(rmdir(root), 0);
    return result;
}

TEST(tables_get_both_files_or_neither)
{
    struct story story;
    tell_a_little_of_everything(&story);
    story_analyze(&story, everything);
    assert_true(sweep_faults(add_to_tables, story.profile) > 50);
    story_end(&story);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_analysis_survives_each_fault),
        cmocka_unit_test(a_table_of_waits_survives_each_fault),
        cmocka_unit_test(every_output_is_whole_or_fails),
        cmocka_unit_test(tables_get_both_files_or_neither),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
