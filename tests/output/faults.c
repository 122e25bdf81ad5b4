/* SPDX-License-Identifier: MIT */
/* With any one allocation failing, an output either fails or is whole: it never drops a part in silence. */
#include "support/faults.h"

#include "../profile/story.h"
#include "render.h"

struct trial {
    struct story story;
    rs_report_fn *layout; /* NULL for script */
    bool json;
    char expected[16 * RS_KIB];
};

static int write_script(struct trial *trial, struct rs_sink *sink)
{
    struct rs_error error;
    struct rs_queue *queue = rs_queue_new(&trial->story.header, 0, &error);
    int result = queue ? rs_queue_add(queue, trial->story.records.data, trial->story.records.size, &error) : -ENOMEM;
    if (result == 0)
        result = rs_queue_finish(queue, &error);
    struct rs_script_options options = {.threads = 1, .json = trial->json, .records = ~0U};
    if (result == 0)
        result = render_script(rs_queue_source(queue), &options, sink);
    rs_queue_free(queue);
    return result;
}

static int write_output(void *context, struct rs_error *error)
{
    struct trial *trial = context;
    struct rs_sink sink = {0};
    int result = trial->layout ? render_report(trial->story.profile, rs_queue_source(trial->story.queue)->tally,
                                               trial->layout, (struct rs_text_style){100, 50, true, true}, &sink)
                               : write_script(trial, &sink);
    result = result < 0 ? rs_fail(error, -result, "the output failed") : rs_sink_check(&sink, error);
    if (result == 0 && !trial->expected[0])
        snprintf(trial->expected, sizeof trial->expected, "%s", rs_buffer_string(&sink.buffer));
    if (result == 0)
        assert_string_equal(rs_buffer_string(&sink.buffer), trial->expected);
    rs_sink_abandon(&sink);
    return result;
}

TEST(every_output_survives_each_failure)
{
    static rs_report_fn *const layouts[] = {
        rs_report_overview, rs_report_classic, rs_report_json, rs_info_text, rs_info_json, NULL, NULL};
    struct trial trial = {0};
    struct story *story = &trial.story;
    story_begin(story, (struct perf_event_attr){.context_switch = 1});
    story_comm(story, 10, 10, "app", 0);
    story_map(story, 10, 0x1000, 0x1000, "/app");
    story_map(story, 10, 0x2000, 0x1000, "/library");
    story_sample(story, CLOCK_EVENT, 10, 10, 0x2010, 0x1010);
    story_sample(story, CLOCK_EVENT, 10, 10, 0x1020, 0x9000);
    story_record(story, 10, 10, (struct rs_record){PERF_RECORD_SWITCH, PERF_RECORD_MISC_SWITCH_OUT});
    story_record(story, 10, 10, (struct rs_record){PERF_RECORD_SWITCH, 0});
    for (int wall = 0; wall < 2; wall++) {
        story_analyze(story, (struct rs_analysis_options){.threads = 1, .wall = wall});
        /* The symbolizer's reason for missing names is optional, and so may be absent when memory is short. */
        for (size_t i = 0; i < story->profile->modules.count; i++)
            story->profile->modules.items[i].object = NULL;
        for (size_t i = 0; i < RS_COUNT_OF(layouts); i++) {
            trial.layout = layouts[i];
            trial.json = i % 2;
            trial.expected[0] = '\0';
            assert_true(sweep_faults(write_output, &trial) > 0);
        }
    }
    story_end(story);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_output_survives_each_failure)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
