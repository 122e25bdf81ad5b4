/* SPDX-License-Identifier: MIT */
/* Annotates a function of this program. Under any one fault it fails, is whole, or says what is missing. */
#include "output/annotate/annotation.h"
#include "perfdata/fixture.h"
#include "profile/story.h"
#include "support/loaded.h"
#include "symbol/world.h"

struct trial {
    struct rs_loaded loaded;
    const char *name;
    int expected_result;
    size_t notes;
    struct rs_buffer faultless;
};

static int sampled_function(void)
{
    return 1;
}

static void load_own_profile(struct rs_loaded *loaded)
{
    uintptr_t address = (uintptr_t)sampled_function;
    struct rs_mapping_facts facts = own_mapping(address);
    struct rs_mmap_record mapping = {.pid = 10,
                                     .tid = 10,
                                     .start = facts.start,
                                     .length = facts.length,
                                     .offset = facts.page_offset,
                                     .path = facts.path};
    struct story story;
    story_begin(&story, (struct perf_event_attr){0});
    story_record(&story, 10, 10, (struct rs_record){PERF_RECORD_MMAP, PERF_RECORD_MISC_USER, .mmap = mapping});
    story_sample(&story, CLOCK_EVENT, 10, 10, address);
    write_recording("own.data", &story.header, &story.records, FILE_FORM);
    story_end(&story);
    struct rs_error error;
    struct rs_analysis_options options = {.threads = 1, .detail = RS_DETAIL_LINES, .stacks = true};
    assert_ok(load_recording(loaded, &(struct rs_file_source_settings){"own.data"}, true, &options, &error), error);
}

static int annotate(void *context, struct rs_error *error)
{
    struct trial *trial = context;
    struct rs_annotation annotation = {trial->loaded.profile, {CLOCK_EVENT, trial->name, .trusts_source = true}};
    struct rs_buffer out = {0};
    int result = rs_annotate(&annotation, error);
    if (result == trial->expected_result) {
        result = 0;
        for (size_t i = 0; i < annotation.candidates.count; i++)
            rs_buffer_text(&out, annotation.candidates.items[i]);
    }
    if (result == 0 && annotation.function) {
        rs_annotation_text(&annotation, &(struct rs_text_style){0}, &out);
        rs_annotation_json(&annotation, &out);
    }
    if (out.failed) {
        result = rs_fail_memory(error);
    } else if (result == 0 && !trial->faultless.size) {
        trial->notes = annotation.notes.count;
        rs_buffer_text(&trial->faultless, rs_buffer_string(&out));
    } else if (result == 0 && (annotation.notes.count < RS_MAX(trial->notes, 1) || !fault_was_injected())) {
        assert_string_equal(rs_buffer_string(&out), rs_buffer_string(&trial->faultless));
    }
    rs_buffer_free(&out);
    rs_annotation_free(&annotation);
    return result;
}

static void sweep_name(const char *name, int expected_result)
{
    struct trial trial = {.name = name, .expected_result = expected_result};
    load_own_profile(&trial.loaded);
    assert_true(sweep_faults(annotate, &trial) > 3);
    assert_contains(rs_buffer_string(&trial.faultless), "sampled_function");
    rs_buffer_free(&trial.faultless);
    rs_loaded_close(&trial.loaded);
}

TEST(the_hottest_function)
{
    sweep_name(NULL, 0);
}

TEST(a_name_that_is_only_like_one)
{
    sweep_name("sampled_func", -ENOENT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_hottest_function),
        cmocka_unit_test(a_name_that_is_only_like_one),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
