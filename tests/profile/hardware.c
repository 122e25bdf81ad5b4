/* SPDX-License-Identifier: MIT */
/* The views of branches and memory accesses under each failing allocation. tests/tool has their numbers. */
#include "profile/hardware/hardware.h"
#include "codec/encode.h"
#include "output/hardware/cache_lines.h"
#include "story.h"
#include "support/faults.h"

static void tell(struct story *story)
{
    *story = (struct story){.now = 1000000};
    struct perf_event_attr attr = {
        .size = sizeof attr,
        .sample_period = 1000,
        .sample_id_all = 1,
        .sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR |
                       PERF_SAMPLE_CPU | PERF_SAMPLE_BRANCH_STACK | PERF_SAMPLE_WEIGHT | PERF_SAMPLE_DATA_SRC,
    };
    assert_int_equal(rs_header_add_event(&story->header, &attr, "loads", NULL), 0);
    assert_int_equal(rs_header_add_id(&story->header, 0, 1, NULL), 0);
    story_comm(story, 10, 10, "app", PERF_RECORD_MISC_COMM_EXEC);
    story_map(story, 10, 0x1000, 0x1000, "/a");
    const struct perf_branch_entry branches[] = {{0x1100, 0x1200, .mispred = 1, .cycles = 3}, {0x1300, 0x9000}};
    for (uint32_t i = 0; i < 2; i++) {
        struct rs_sample sample = {
            .ip = 0x1200,
            .time = story->now++,
            .addr = 0x4000 + 8 * i,
            .id = 1,
            .pid = 10,
            .tid = 10 + i,
            .cpu = i,
            .misc = PERF_RECORD_MISC_USER,
            .branches = branches,
            .branch_count = 2,
            .weight = 50,
            .data_src = PERF_MEM_S(OP, LOAD) | PERF_MEM_S(LVL, HIT) | PERF_MEM_S(LVL, L3) | PERF_MEM_S(SNOOP, HITM) |
                        PERF_MEM_S(LOCK, LOCKED),
        };
        assert_int_equal(rs_encode_sample(&story->records, &story->header.events.items[0].layout, &sample), 0);
    }
}

struct view {
    struct story story;
    const char *keys, *label, *text;
    uint64_t period;
};

static int sort_by_keys(void *context, struct rs_error *error)
{
    struct view *view = context;
    struct rs_sort_keys keys = {0};
    struct rs_analysis_options options = {.threads = 1};
    assert_int_equal(rs_sort_keys_parse(view->keys, &keys, NULL), 0);
    rs_sort_keys_prepare(&keys, 0, &options);
    int result = story_try_analyze(&view->story, options, error);
    const struct rs_profile *profile = view->story.profile;
    uint64_t period = 0;
    for (size_t i = 0; result == 0 && i < profile->rows.count; i++) {
        const struct rs_profile_row *row = &profile->rows.items[i];
        const struct rs_label *label =
            rs_labels_find(profile->labels, profile->contexts.items[row->context].labels, view->label);
        period += strcmp(label->text, view->text) == 0 ? row->period : 0;
    }
    if (result == 0)
        assert_int_equal(period, view->period);
    story_end_analysis(&view->story);
    return result;
}

TEST(sort_keys_survive_each_fault)
{
    struct view views[] = {
        {.keys = "symbol_from,dso_to,srcline_to,mispredict,cycles", "dso_to", "a", 2},
        {.keys = "mem,weight,symbol_daddr,variable,dcacheline", "dcacheline", "0x0000000000004000", 100},
    };
    for (size_t i = 0; i < RS_COUNT_OF(views); i++) {
        tell(&views[i].story);
        assert_true(sweep_faults(sort_by_keys, &views[i]) > 50);
        story_end(&views[i].story);
    }
}

static int show_lines(void *context, struct rs_error *error)
{
    struct story *story = context;
    struct rs_cache_line_settings settings = {64, 1 << RS_TRANSFER_LOCAL_HITM};
    struct rs_analysis_options options = {.threads = 1, .detail = RS_DETAIL_LINES};
    struct rs_sink sink = {0};
    rs_analysis_use(&options, &rs_cache_line_analyser, &settings);
    int result = story_try_analyze(story, options, error);
    static const struct rs_findings none;
    static const struct rs_report_options everything;
    struct rs_report report = {"", story->profile, NULL, &none, &everything};
    result = result < 0 ? result : rs_cache_lines_text(&report, &sink, error);
    const char *text = rs_buffer_string(&sink.buffer);
    result = result < 0 ? result : rs_sink_check(&sink, error);
    if (result == 0)
        assert_true(strstr(text, "False sharing of 0x4000") && strstr(text, "2 threads on 2 CPUs"));
    rs_sink_abandon(&sink);
    story_end_analysis(story);
    return result;
}

TEST(cache_lines_survive_each_fault)
{
    struct story story;
    tell(&story);
    assert_true(sweep_faults(show_lines, &story) > 50);
    story_end(&story);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sort_keys_survive_each_fault),
        cmocka_unit_test(cache_lines_survive_each_fault),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
