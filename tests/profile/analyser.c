/* SPDX-License-Identifier: MIT */
#include "profile/analyser.h"

#include "output/common/labels.h"
#include "story.h"

/* Turns each sample in /alloc into 100 bytes of an event of its own, and remembers the last stack in /free. */
struct bytes {
    uint32_t event, last_free, records;
};

static const struct rs_analyser bytes_analyser;

static int start(void *state, struct rs_totals *totals, const void *settings, struct rs_error *error)
{
    struct bytes *bytes = state;
    *bytes = (struct bytes){rs_totals_add_event(totals, (struct rs_profile_event){settings}), RS_NONE};
    return bytes->event == RS_NONE ? rs_fail_memory(error) : 1;
}

static bool record(void *state, struct rs_totals *totals RS_UNUSED, const struct rs_pipeline_item *item RS_UNUSED)
{
    struct bytes *bytes = state;
    bytes->records++;
    return true;
}

static bool sample(void *state, struct rs_totals *totals, struct rs_analysed_sample *given)
{
    struct bytes *bytes = state;
    uint64_t ip = given->item->ip;
    given->is_claimed = ip >= 0x2000;
    bytes->last_free = ip >= 0x3000 ? given->stack : bytes->last_free;
    if (!rs_totals_label(totals, &given->labels, (struct rs_label){"low", .number = (int64_t)(ip % 16)}) ||
        !rs_totals_label(totals, &given->labels, (struct rs_label){"unwanted", .number = (int64_t)ip}))
        return false;
    struct rs_circumstances when = rs_circumstances_of(given->item, given->labels);
    when.event = bytes->event;
    return ip / 0x1000 != 2 || rs_totals_weigh(totals, &when, given->stack, 1, 100);
}

static bool finish(void *state, struct rs_totals *totals, bool forget_stacks RS_UNUSED)
{
    const struct bytes *bytes = state;
    return rs_totals_keep_stack(totals, bytes->last_free);
}

static bool publish(void *state, struct rs_profile *profile, const struct rs_renumbering *numbers)
{
    struct bytes *result = malloc(sizeof *result);
    if (!result)
        return false;
    *result = *(const struct bytes *)state;
    result->last_free = rs_renumbered_stack(numbers, result->last_free);
    return rs_profile_attach(profile, (struct rs_profile_result){&bytes_analyser, result, free});
}

static const struct rs_analyser bytes_analyser = {sizeof(struct bytes), start, record, sample, finish, publish};

static const struct rs_profile *analyze(struct story *story, struct rs_analysis_options options)
{
    story_begin(story, (struct perf_event_attr){0});
    story_comm(story, 10, 10, "app", 0);
    story_map(story, 10, 0x1000, 0x1000, "/work");
    story_map(story, 10, 0x2000, 0x1000, "/alloc");
    story_map(story, 10, 0x3000, 0x1000, "/free");
    story_sample(story, CLOCK_EVENT, 10, 10, 0x1801);
    story_sample(story, CLOCK_EVENT, 10, 10, 0x1811);
    story_sample(story, CLOCK_EVENT, 10, 10, 0x1802);
    story_sample(story, CLOCK_EVENT, 10, 10, 0x2800, 0x1800);
    story_sample(story, CLOCK_EVENT, 10, 10, 0x2810, 0x1800);
    story_sample(story, CLOCK_EVENT, 10, 10, 0x3800, 0x2800);
    options.stacks = true;
    assert_true(rs_analysis_use(&options, &bytes_analyser, "bytes"));
    return story_analyze(story, options);
}

TEST(an_analyser_adds_an_event_and_keeps_a_stack_that_has_no_row)
{
    struct story story;
    const struct rs_profile *profile = analyze(&story, (struct rs_analysis_options){0});
    const struct bytes *result = rs_profile_result_of(profile, &bytes_analyser);
    assert_int_equal(result->records, 4);
    assert_int_equal(profile->rows.count, 2);
    assert_int_equal(profile->events.items[CLOCK_EVENT].all_samples, 3);
    assert_string_equal(profile->events.items[result->event].name, "bytes");
    assert_int_equal(profile->events.items[result->event].period, 200);
    assert_string_equal(rs_stack_function(profile, result->last_free)->name, "[free]");
    assert_string_equal(rs_stack_function(profile, profile->stacks.items[result->last_free].parent)->name, "[alloc]");
    story_end(&story);
}

TEST(a_label_splits_rows_only_when_it_is_wanted)
{
    struct story story;
    const struct rs_profile *profile = analyze(&story, (struct rs_analysis_options){.labels = {"low"}});
    uint64_t samples_by_low[3] = {0};
    assert_int_equal(profile->rows.count, 3);
    for (const struct rs_profile_row *row = profile->rows.items; row < profile->rows.items + 3; row++) {
        uint32_t set = profile->contexts.items[row->context].labels;
        assert_null(rs_labels_find(profile->labels, set, "unwanted"));
        samples_by_low[rs_labels_find(profile->labels, set, "low")->number] += row->samples;
    }
    assert_memory_equal(samples_by_low, ((uint64_t[]){2, 2, 1}), sizeof samples_by_low);
    story_end(&story);
}

TEST(a_sort_key_brings_the_analyser_of_its_label)
{
    struct story story;
    struct rs_sort_keys keys;
    struct rs_analysis_options options = {0};
    assert_int_equal(rs_sort_keys_parse("mode,dso,mode", &keys, NULL), 0);
    assert_int_equal(keys.count, 2);
    rs_sort_keys_prepare(&keys, 0, &options);
    const struct rs_profile *profile = analyze(&story, options);
    assert_string_equal(rs_sort_key_label(&keys, keys.items[0], profile, profile->rows.items[0].context)->text, "user");
    story_end(&story);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_analyser_adds_an_event_and_keeps_a_stack_that_has_no_row),
        cmocka_unit_test(a_label_splits_rows_only_when_it_is_wanted),
        cmocka_unit_test(a_sort_key_brings_the_analyser_of_its_label),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
