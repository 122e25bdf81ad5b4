/* SPDX-License-Identifier: MIT */
/* Whole outputs, of recordings that are made up. */
#include "../profile/story.h"
#include "output/common/columns.h"
#include "render.h"
#include "unwind/chain.h"

static void tell_busy_story(struct story *story, int samples)
{
    uint64_t seed = 5;
    story_begin(story, (struct perf_event_attr){0});
    for (int i = 0; i < samples; i++) {
        uint32_t pid = 10 + (uint32_t)(next_random(&seed) % 5);
        char name[80];
        snprintf(name, sizeof name, "/lib/a_library_with_a_long_name_\033[2J_%d.so", i % 23);
        if (i < 100 || i % 500 == 0) {
            story_comm(story, pid, pid, i % 3 ? "new\nline" : "caf\xc3\xa9", 0);
            story_map(story, pid, 0x1000 * (1 + next_random(&seed) % 8), 0x1000, name);
        }
        uint64_t chain[8];
        for (size_t depth = 0; depth < RS_COUNT_OF(chain); depth++)
            chain[depth] = 0x1000 + next_random(&seed) % 0x8000;
        story_chain(story, CLOCK_EVENT, pid, pid, chain, 1 + next_random(&seed) % RS_COUNT_OF(chain));
    }
}

/* The caller abandons the sink. */
static struct rs_sink script_of(struct story *story, struct rs_script_options options)
{
    struct rs_sink sink = {0};
    struct rs_queue *queue = rs_queue_new(&story->header, 0, NULL);
    assert_non_null(queue);
    assert_int_equal(rs_queue_add(queue, story->records.data, story->records.size, NULL), 0);
    assert_int_equal(rs_queue_finish(queue, NULL), 0);
    assert_int_equal(render_script(rs_queue_source(queue), &options, &sink), 0);
    rs_queue_free(queue);
    return sink;
}

static void add_report(struct story *story, rs_report_fn *layout, struct rs_text_style style, struct rs_sink *sink)
{
    assert_int_equal(render_report(story->profile, rs_queue_source(story->queue)->tally, layout, style, sink), 0);
}

TEST(any_number_of_threads_gives_the_same_bytes)
{
    static rs_report_fn *const layouts[] = {rs_report_overview, rs_report_classic, rs_report_json, rs_info_json};
    struct story story;
    tell_busy_story(&story, 5 * RS_BATCH_ITEMS);
    for (int json = 0; json < 2; json++) {
        struct rs_sink outputs[2];
        for (unsigned i = 0; i < 2; i++) {
            unsigned threads = i ? 5 : 1;
            outputs[i] =
                script_of(&story, (struct rs_script_options){.threads = threads, .json = json, .records = ~0U});
            story_analyze(&story, (struct rs_analysis_options){.threads = threads});
            for (size_t layout = 2 * json; layout < 2 * (size_t)json + 2; layout++)
                add_report(&story, layouts[layout], (struct rs_text_style){0}, &outputs[i]);
        }
        assert_true(outputs[0].buffer.size > RS_MIB && outputs[0].buffer.size == outputs[1].buffer.size);
        assert_true(memcmp(outputs[0].buffer.data, outputs[1].buffer.data, outputs[0].buffer.size) == 0);
        assert_null(strchr(rs_buffer_string(&outputs[0].buffer), '\033'));
        rs_sink_abandon(&outputs[0]);
        rs_sink_abandon(&outputs[1]);
    }
    story_end(&story);
}

TEST(the_overview_fits_any_terminal)
{
    struct story story;
    tell_busy_story(&story, 400);
    story_analyze(&story, (struct rs_analysis_options){0});
    for (unsigned columns = 60; columns < 200; columns += 7) {
        struct rs_sink sink = {0};
        unsigned height = 20 + columns % 41, lines = 0;
        add_report(&story, rs_report_overview, (struct rs_text_style){columns, height, .unicode = columns % 2}, &sink);
        for (const char *line = rs_buffer_string(&sink.buffer); *line; line += strcspn(line, "\n") + 1, lines++)
            if (rs_columns_of(line, strcspn(line, "\n")) > columns)
                fail_msg("wider than %u:\n%s", columns, sink.buffer.data);
        if (lines > height - 2 || lines < height / 2)
            fail_msg("%u lines for %u:\n%s", lines, height, sink.buffer.data);
        rs_sink_abandon(&sink);
    }
    story_end(&story);
}

TEST(a_stack_that_stops_short_says_so_everywhere)
{
    struct story story;
    struct rs_sink sink = {0};
    story_begin(&story, (struct perf_event_attr){0});
    story_comm(&story, 10, 10, "app", 0);
    story_map(&story, 10, 0x1000, 0x1000, "/app");
    story_sample(&story, CLOCK_EVENT, 10, 10, 0x1010, PERF_CONTEXT_HV, PERF_CONTEXT_USER);

    sink = script_of(&story, (struct rs_script_options){0});
    assert_string_equal(rs_buffer_string(&sink.buffer), "app      10     0.001000:       1000 event: \n"
                                                        "\t            1010 [unknown] (/app)\n"
                                                        "\t               0 [truncated] ([unknown])\n\n");
    story_analyze(&story, (struct rs_analysis_options){0});
    add_report(&story, rs_info_text, (struct rs_text_style){0}, &sink);
    assert_contains(rs_buffer_string(&sink.buffer), "! 100% of stacks stop short");
    assert_contains(sink.buffer.data, rs_stack_end_text(RS_STACK_COPY_TOO_SMALL)->cause);
    rs_sink_abandon(&sink);
    story_end(&story);
}

static struct rs_finding find(struct story *story, const char *kind)
{
    struct rs_findings findings;
    struct rs_finding found = {0};
    assert_int_equal(rs_findings_gather(&findings, story_analyze(story, (struct rs_analysis_options){0}), NULL, NULL),
                     0);
    for (size_t i = 0; i < findings.list.count; i++)
        if (strcmp(findings.list.items[i].kind, kind) == 0)
            found = findings.list.items[i];
    rs_findings_free(&findings);
    return found;
}

TEST(missing_time_is_put_down_to_one_cause_only)
{
    const uint64_t second = 1000000000;
    struct story story;
    story_begin(&story, (struct perf_event_attr){.exclude_kernel = 1});
    story.header.events.items[CLOCK_EVENT].layout.period = second;
    for (int i = 0; i < 3; i++)
        story_sample(&story, CLOCK_EVENT, 10, 10, 0x1010);
    story_record(&story, 10, 10, (struct rs_record){PERF_RECORD_LOST, .lost = {CLOCK_EVENT + 1, 1}});
    assert_int_equal(rs_header_set_note_number(&story.header, "cpu_time.system", 2 * second, NULL), 0);
    assert_int_equal(rs_header_set_note_number(&story.header, "cpu_time.user", 4 * second, NULL), 0);

    struct rs_finding lost = find(&story, "lost_samples"), hidden = find(&story, "kernel_time_hidden");
    assert_true(lost.part == 1 && lost.whole == 4 && lost.serious);
    assert_true(hidden.part == 2 * second && hidden.whole == 6 * second);
    assert_null(find(&story, "unsampled_time").kind);
    assert_int_equal(find(&story, "unmapped_samples").part, 3);

    assert_int_equal(rs_header_set_note_number(&story.header, "cpu_time.user", 8 * second, NULL), 0);
    assert_int_equal(find(&story, "unsampled_time").part, 4 * second);

    assert_int_equal(rs_header_set_note_number(&story.header, "lost_outside_rings", 4, NULL), 0);
    struct rs_finding withheld = find(&story, "withheld_samples");
    assert_true(withheld.part == 4 && withheld.whole == 8 && !withheld.fix);
    assert_null(find(&story, "unsampled_time").kind);
    story_end(&story);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_number_of_threads_gives_the_same_bytes),
        cmocka_unit_test(the_overview_fits_any_terminal),
        cmocka_unit_test(a_stack_that_stops_short_says_so_everywhere),
        cmocka_unit_test(missing_time_is_put_down_to_one_cause_only),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
