/* SPDX-License-Identifier: MIT */
/* Merges of made-up recordings: under each fault, and at sizes that only a damaged or hostile file has. */
#include <sys/stat.h>
#include <unistd.h>

#include "merge/merge.h"
#include "merge/profiles.h"
#include "perfdata/fixture.h"
#include "profile/story.h"
#include "support/faults.h"
#include "support/loaded.h"

#define KERNEL UINT64_C(0xffffffff81000000)
#define MODULES UINT64_C(0xffffffffc0000000)

static void map_build(struct story *story, uint32_t pid, uint64_t start, const char *path, uint32_t build)
{
    bool in_kernel = pid == UINT32_MAX;
    struct rs_record record = {PERF_RECORD_MMAP2, in_kernel ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER};
    record.mmap = (struct rs_mmap_record){.pid = pid, .tid = pid, .start = start, .length = 0x1000, .path = path};
    record.mmap.offset = in_kernel ? start : 0;
    record.mmap.build_id_size = sizeof record.mmap.build_id;
    memcpy(record.mmap.build_id, &build, sizeof build);
    story_record(story, pid, pid, record);
}

static void add_generated_code(struct story *story, uint64_t address, const char *name)
{
    struct rs_ksymbol_record symbol = {address, 64, PERF_RECORD_KSYMBOL_TYPE_BPF, 0, name};
    story_record(story, 10, 10, (struct rs_record){PERF_RECORD_KSYMBOL, PERF_RECORD_MISC_KERNEL, .ksymbol = symbol});
}

static void save_story(struct story *story, const char *path, int form)
{
    story->header.hostname = "elsewhere";
    write_recording(path, &story->header, &story->records, form);
    story_end(story);
}

static void save_host(const char *path, uint32_t build, int form)
{
    struct story story;
    story_begin(&story, (struct perf_event_attr){.context_switch = 1});
    assert_int_equal(rs_header_set_note(&story.header, "cpu_time.user", "5", NULL), 0);
    map_build(&story, UINT32_MAX, KERNEL, "[kernel.kallsyms]_text", build);
    story_map(&story, UINT32_MAX, MODULES, 0x1000, "/ext4.ko");
    add_generated_code(&story, MODULES + 0x2000, "bpf_program");
    story_comm(&story, 10, 10, "app", PERF_RECORD_MISC_COMM_EXEC);
    map_build(&story, 10, 0x1000, "/app", build + 100);
    story_map(&story, 10, 0x5000, 0x1000, "//anon");
    story_record(&story, 10, 10, (struct rs_record){PERF_RECORD_CGROUP, .cgroup = {1, "/group"}});
    story_sample(&story, CLOCK_EVENT, 10, 10, KERNEL + 0x110, MODULES + 1, MODULES + 0x2001, PERF_CONTEXT_USER, 0x5010,
                 0x1100);
    story_record(&story, 10, 10, (struct rs_record){PERF_RECORD_SWITCH, PERF_RECORD_MISC_SWITCH_OUT});
    story_record(&story, 10, 10, (struct rs_record){PERF_RECORD_LOST, .lost = {CLOCK_EVENT + 1, 5}});
    save_story(&story, path, form);
}

static size_t count_functions(const struct rs_profile *profile, const char *name)
{
    size_t count = 0;
    for (size_t i = 0; i < profile->functions.count; i++)
        count += !strcmp(profile->functions.items[i].name, name);
    return count;
}

static struct rs_loaded load_output(void)
{
    struct rs_loaded loaded;
    struct rs_error error;
    struct rs_analysis_options options = {.threads = 1, .stacks = true};
    assert_ok(load_recording(&loaded, &(struct rs_file_source_settings){"out.data"}, false, &options, &error), error);
    return loaded;
}

static int merge_two_hosts(void *context RS_UNUSED, struct rs_error *error)
{
    struct rs_merge_settings settings = {
        (const char *[]){"a.data", "b.data"}, 2, {"out.data"}, {.symfs = ".", .kallsyms = "kallsyms"}, .threads = 1};
    struct rs_merge_totals totals;
    unlink("out.data");
    int result = rs_merge(&settings, &totals, error);
    assert_int_equal(access("out.data", F_OK) == 0, result == 0);
    /* Until the fault has come, it could strike the check. */
    if (result < 0 || !fault_was_injected())
        return result;
    /* A fault may cost a name, as a file that cannot be read does. None costs a sample. */
    struct rs_loaded loaded = load_output();
    assert_int_equal(loaded.profile->account.samples, 2);
    assert_int_equal(loaded.profile->account.lost, 10);
    assert_false(loaded.source->tally->cut_short);
    rs_loaded_close(&loaded);
    return 0;
}

static void save_text(const char *path, const char *text)
{
    save_file(path, text, strlen(text));
}

TEST(a_merge_is_whole_or_leaves_no_file)
{
    save_host("a.data", 1, FILE_FORM);
    save_host("b.data", 2, PIPE_FORM | COMPRESSED);
    save_text("kallsyms", "ffffffff81000000 T _text\nffffffff81000100 T work\nffffffff81001000 T _etext\n");
    assert_int_equal(mkdir("tmp", 0700), 0);
    save_text("tmp/perf-10.map", "5000 40 compiled\n");
    assert_true(sweep_faults(merge_two_hosts, NULL) > 100);

    struct rs_loaded loaded = load_output();
    assert_int_equal(count_functions(loaded.profile, "work"), 2);
    assert_int_equal(count_functions(loaded.profile, "compiled"), 2);
    rs_loaded_close(&loaded);
}

static int sum_twice(void *context, struct rs_error *error)
{
    struct rs_profile *part = context, *sum = rs_profile_sum((struct rs_profile *[]){part, part}, 2, error);
    if (!sum)
        return -error->code;
    assert_int_equal(sum->rows.count, part->rows.count);
    assert_int_equal(sum->rows.items[0].samples, 2);
    rs_profile_free(sum);
    return 0;
}

TEST(a_sum_of_profiles_is_whole_or_fails)
{
    save_host("out.data", 1, FILE_FORM);
    struct rs_loaded loaded = load_output();
    assert_true(sweep_faults(sum_twice, loaded.profile) > 10);
    rs_loaded_close(&loaded);
}

static struct rs_loaded merge_with_itself(struct story *story)
{
    save_story(story, "a.data", FILE_FORM);
    struct rs_merge_settings settings = {
        (const char *[]){"a.data", "a.data"}, 2, {"out.data"}, naming_without_files(NULL), .threads = 1};
    struct rs_error error;
    assert_ok(rs_merge(&settings, &(struct rs_merge_totals){0}, &error), error);
    return load_output();
}

/* More than "/./" once for each would fit in a path. */
TEST(each_of_many_builds_at_one_path_has_its_own_spelling)
{
    const uint32_t builds = 2200;
    struct story story;
    story_begin(&story, (struct perf_event_attr){0});
    for (uint32_t build = 1; build <= builds; build++)
        map_build(&story, 10, 0x1000, "/app", build);
    struct rs_loaded loaded = merge_with_itself(&story);
    struct rs_string_table paths = {0};
    const struct rs_header *header = loaded.source->header;
    for (size_t i = 0; i < header->build_ids.count; i++)
        assert_non_null(rs_string_table_intern(&paths, header->build_ids.items[i].path));
    assert_int_equal(header->build_ids.count, builds);
    assert_int_equal(paths.strings.count, builds);
    rs_string_table_free(&paths);
    rs_loaded_close(&loaded);
}

TEST(events_that_count_the_same_pair_up_in_order)
{
    const size_t events = 3000;
    struct story story;
    story_begin(&story, (struct perf_event_attr){0});
    struct perf_event_attr attr = story.header.events.items[CLOCK_EVENT].attr;
    for (uint32_t i = WAIT_EVENT + 1; i < events; i++) {
        assert_int_equal(rs_header_add_event(&story.header, &attr, "event", NULL), i);
        assert_int_equal(rs_header_add_id(&story.header, i, i + 1, NULL), 0);
    }
    story_sample(&story, events - 2, 10, 10, 0x1000);
    struct rs_loaded loaded = merge_with_itself(&story);
    assert_int_equal(loaded.source->header->events.count, events);
    assert_int_equal(loaded.profile->events.items[events - 2].samples, 2);
    rs_loaded_close(&loaded);
}

TEST(generated_kernel_code_is_found_again_and_lends_no_name)
{
    struct story story;
    story_begin(&story, (struct perf_event_attr){0});
    map_build(&story, UINT32_MAX, KERNEL, "[kernel.kallsyms]_text", 1);
    story_sample(&story, CLOCK_EVENT, 10, 10, MODULES + 1);
    story_sample(&story, CLOCK_EVENT, 10, 10, KERNEL + 1);
    add_generated_code(&story, MODULES, "generated");
    story_sample(&story, CLOCK_EVENT, 10, 10, MODULES + 1);
    struct rs_loaded loaded = merge_with_itself(&story);
    uint64_t samples = 0;
    for (size_t i = 0; i < loaded.profile->rows.count; i++) {
        const struct rs_profile_row *row = &loaded.profile->rows.items[i];
        samples += strcmp(rs_stack_function(loaded.profile, row->stack)->name, "generated") ? 0 : row->samples;
    }
    assert_int_equal(samples, 2);
    assert_int_equal(loaded.source->tally->records[PERF_RECORD_KSYMBOL], 1);
    rs_loaded_close(&loaded);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_merge_is_whole_or_leaves_no_file),
        cmocka_unit_test(a_sum_of_profiles_is_whole_or_fails),
        cmocka_unit_test(each_of_many_builds_at_one_path_has_its_own_spelling),
        cmocka_unit_test(events_that_count_the_same_pair_up_in_order),
        cmocka_unit_test(generated_kernel_code_is_found_again_and_lends_no_name),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
