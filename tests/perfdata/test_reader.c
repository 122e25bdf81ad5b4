/* SPDX-License-Identifier: MIT */
/* What other recorders write, and what damage does. */
#include <event-parse.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

#include "base/file.h"
#include "codec/encode.h"
#include "fixture.h"
#include "perfdata/tracing.h"

static struct rs_header header;
static struct rs_buffer records, section;
static struct reading reading;
static struct rs_error error;

static int set_up(void **state RS_UNUSED)
{
    reading = (struct reading){.fd = -1};
    add_event(&header, usual_attr(), "first");
    return 0;
}

static int clean_up(void **state RS_UNUSED)
{
    end_reading(&reading);
    rs_header_free(&header);
    rs_buffer_free(&records);
    rs_buffer_free(&section);
    return 0;
}

static void add_samples(struct rs_buffer *buffer, uint64_t count)
{
    for (uint64_t i = 1; i <= count; i++)
        add_sample(buffer, &header, i, i, 3);
}

static const struct rs_header *forge_and_read(unsigned feature)
{
    end_reading(&reading);
    forge_recording("in.data", &header, &records, feature, feature ? &section : NULL);
    read_recording(&reading, "in.data", false, 0);
    return reading.source->header;
}

static void assert_refused(const char *path, const char *cause)
{
    end_reading(&reading);
    assert_false(start_reading(&reading, path, false, 0, &error));
    assert_contains(error.message, cause);
}

TEST(a_cut_anywhere_gives_what_is_readable_and_a_warning)
{
    add_samples(&records, 8);
    for (int form = 0; form <= (PIPE_FORM | COMPRESSED); form++) {
        write_recording("whole.data", &header, &records, form);
        struct rs_buffer bytes = load_file("whole.data");
        const char *first = memmem(bytes.data, bytes.size, records.data, records.size);
        size_t opened = 0;
        for (size_t size = 0; size < bytes.size; size++) {
            save_file("in.data", bytes.data, size);
            end_reading(&reading);
            bool has_records = first && bytes.data + size > first;
            if (!start_reading(&reading, "in.data", false, 0, &error)) {
                assert_false(has_records);
                assert_contains(error.message, "in.data is ");
                continue;
            }
            opened++;
            assert_int_equal(read_rest(&reading, &error), 0);
            if (has_records)
                assert_int_equal(reading.samples, RS_MIN((size_t)(bytes.data + size - first) / (records.size / 8), 8));
            /* A pipe that is cut just before its last record has lost nothing. */
            if (has_records && !(form & PIPE_FORM && bytes.size - size == 80))
                assert_true(reading.source->tally->cut_short && *warnings_of(&reading));
        }
        assert_true(opened > bytes.size / 2);
        rs_buffer_free(&bytes);
    }
}

TEST(a_killed_perf_leaves_a_data_size_of_zero)
{
    add_samples(&records, 10);
    forge_recording("in.data", &header, &records, 0, NULL);
    struct rs_buffer bytes = load_file("in.data");
    struct rs_file_header *file = (void *)bytes.data;
    file->data.size = 0;
    file->features[0] = 0xffffc;
    save_file("in.data", bytes.data, bytes.size - 5);
    rs_buffer_free(&bytes);
    read_recording(&reading, "in.data", false, 0);
    assert_int_equal(reading.samples, 9);
    assert_contains(warnings_of(&reading), "its recorder was killed");
    assert_string_equal(reading.source->header->events.items[0].name, "cpu-clock");
}

TEST(the_first_magic_is_read_too)
{
    add_samples(&records, 10);
    forge_recording("in.data", &header, &records, 0, NULL);
    section = load_file("in.data");
    memcpy(section.data, RS_OLD_FILE_MAGIC, sizeof(uint64_t));
    save_file("in.data", section.data, section.size);
    read_recording(&reading, "in.data", false, 0);
    assert_int_equal(reading.samples, 10);
}

TEST(no_records_is_not_a_kill)
{
    rs_buffer_add(&section, "\x04\0\0\0box", 8);
    assert_string_equal(forge_and_read(RS_FEATURE_HOSTNAME)->hostname, "box");
    assert_string_equal(warnings_of(&reading), "");
}

TEST(a_record_of_size_zero_ends_the_reading)
{
    add_samples(&records, 3);
    rs_buffer_fill(&records, 0, 100000);
    forge_and_read(0);
    assert_int_equal(reading.samples, 3);
    assert_contains(warnings_of(&reading), "impossible size); the 100000 bytes from there on are left out");
}

TEST(what_is_unknown_is_counted_and_skipped)
{
    add_event(&header, usual_attr(), "second");
    add_raw(&records, 55, "new kernel", 8);
    add_samples(&records, 2);
    add_raw(&records, 200, "odd", 3);
    add_samples(&records, 2);
    assert_int_equal(rs_encode_sample(&records, &header.events.items[0].layout, &(struct rs_sample){.id = 5}), 0);
    rs_buffer_text(&section, "anything");
    assert_true(rs_header_has_feature(forge_and_read(77), 77));
    assert_int_equal(reading.samples, 4);
    assert_int_equal(reading.source->tally->unknown_records, 2);
    assert_int_equal(reading.source->tally->orphan_records, 1);
    assert_contains(warnings_of(&reading), "2 records of a type");
    assert_contains(warnings_of(&reading), "1 record of an event");
}

TEST(a_damaged_feature_costs_only_itself)
{
    add_samples(&records, 2);
    rs_buffer_u32(&section, UINT32_MAX);
    forge_and_read(RS_FEATURE_COMMAND_LINE);
    assert_int_equal(reading.samples, 2);
    assert_contains(warnings_of(&reading), "damaged CMDLINE section");
}

TEST(attributes_may_be_any_size)
{
    static const uint32_t sizes[] = {64, 72, 96, 128, 136, 144, 256};
    add_samples(&records, 2);
    header.events.items[0].whole_attr.newer.config3 = 33;
    for (size_t i = 0; i < RS_COUNT_OF(sizes); i++) {
        header.events.items[0].attr.size = sizes[i];
        const struct rs_header_event *event = forge_and_read(0)->events.items;
        assert_int_equal(event->attr.size, sizes[i]);
        assert_int_equal(event->whole_attr.newer.config3, sizes[i] >= 136 ? 33 : 0);
        assert_int_equal(reading.samples, 2);
    }
}

TEST(an_unpadded_record_keeps_its_sample_id)
{
    struct rs_buffer body = {0};
    rs_buffer_add(&body, (const uint32_t[]){7, 7}, 8);
    rs_buffer_add(&body, "odd", 4);
    rs_buffer_add(&body, (const uint64_t[]){0, 2, FIRST_ID}, 24);
    add_raw(&records, PERF_RECORD_COMM, body.data, body.size);
    rs_buffer_free(&body);
    add_samples(&records, 3);
    forge_and_read(0);
    assert_int_equal(reading.items.count, 4);
    assert_int_equal(reading.items.items[1].type, PERF_RECORD_COMM);
    assert_int_equal(reading.items.items[1].time, 2);
}

/* Cuts one zstd stream into records of a type, with a round after each. */
static void add_compressed(const struct rs_buffer *plain, uint32_t type, size_t piece_size)
{
    size_t room = ZSTD_compressBound(plain->size);
    char *packed = malloc(room);
    size_t size = ZSTD_compress(packed, room, plain->data, plain->size, 1);
    for (size_t at = 0; at < size; at += piece_size) {
        struct rs_buffer body = {0};
        size_t piece = RS_MIN(size - at, piece_size);
        if (type == RS_FILE_RECORD_COMPRESSED2)
            rs_buffer_u64(&body, piece);
        rs_buffer_add(&body, packed + at, piece);
        rs_buffer_fill(&body, 'x', type == RS_FILE_RECORD_COMPRESSED2 ? -piece % 8 : 0);
        add_raw(&records, type, body.data, body.size);
        add_round(&records);
        rs_buffer_free(&body);
    }
    free(packed);
}

TEST(records_may_span_compressed_records_of_both_types)
{
    static const uint32_t types[] = {RS_FILE_RECORD_COMPRESSED, RS_FILE_RECORD_COMPRESSED2};
    add_samples(&section, 9000);
    for (size_t i = 0; i < RS_COUNT_OF(types); i++) {
        records.size = 0;
        add_compressed(&section, types[i], 101);
        forge_and_read(0);
        assert_int_equal(reading.samples, 9000);
        assert_int_equal(reading.items.items[8999].ip, 9000);
        assert_string_equal(warnings_of(&reading), "");
    }
    records.data[16] ^= 1;
    forge_and_read(0);
    assert_contains(warnings_of(&reading), "does not unpack");
}

TEST(a_compression_bomb_is_refused)
{
    /* A frame of blocks that each repeat one byte 128 Ki times. The bytes read as records of an unknown type. */
    rs_buffer_add(&section, "\x28\xb5\x2f\xfd\x00\x50", 6);
    while (section.size < 60000)
        rs_buffer_add(&section, "\x02\x00\x10\x70", 4);
    for (int i = 0; i < 2; i++) {
        add_raw(&records, RS_FILE_RECORD_COMPRESSED, section.data, section.size);
        section.size = 2;
    }
    forge_recording("in.data", &header, &records, 0, NULL);
    assert_true(start_reading(&reading, "in.data", false, 0, &error));
    assert_int_equal(read_rest(&reading, &error), -EFBIG);
    assert_contains(error.message, "4096 times");
}

TEST(endless_copies_of_a_record_that_takes_memory_are_refused)
{
    for (int i = 0; i < 100000; i++)
        add_comm(&section, &header, 1, "name");
    add_compressed(&section, RS_FILE_RECORD_COMPRESSED, 60000);
    forge_recording("in.data", &header, &records, 0, NULL);
    assert_true(start_reading(&reading, "in.data", false, 0, &error));
    assert_int_equal(read_rest(&reading, &error), -EFBIG);
}

TEST(a_pipe_may_name_events_before_it_describes_them)
{
    struct rs_buffer body = {0};
    rs_buffer_add(&records, (const uint64_t[]){RS_FILE_MAGIC, RS_PIPE_HEADER_SIZE}, 16);
    rs_buffer_u64(&body, RS_FEATURE_EVENT_DESCRIPTION);
    rs_buffer_add(&body, (const uint32_t[]){1, 0, 0, 5}, 16);
    rs_buffer_add(&body, "mine", 5);
    add_raw(&records, RS_FILE_RECORD_FEATURE, body.data, body.size);
    rs_buffer_free(&body);
    for (int i = 0; i < 2; i++) {
        add_raw(&records, RS_FILE_RECORD_ATTR, &header.events.items[0].attr, sizeof(struct perf_event_attr));
        add_samples(&records, 2);
    }
    save_file("in.data", records.data, records.size);
    read_recording(&reading, "in.data", true, 0);
    assert_string_equal(reading.source->header->events.items[0].name, "mine");
    assert_int_equal(reading.samples, 4);
    assert_contains(warnings_of(&reading), "adds an event after");
}

TEST(a_slow_pipe_gives_what_it_has)
{
    int ends[2];
    struct rs_item_batch *batch;
    assert_int_equal(pipe(ends), 0);
    struct rs_writer *writer = rs_writer_open(&header, &(struct rs_writer_settings){.fd = ends[1]}, &error);
    for (int i = 0; i < 2; i++) {
        add_samples(&records, 2);
        add_round(&records);
    }
    assert_ok(rs_writer_add(writer, records.data, records.size, &error), error);
    assert_ok(rs_writer_flush(writer, &error), error);
    reading.fd = ends[0];
    reading.source = rs_file_source_open(&(struct rs_file_source_settings){.fd = ends[0]}, &error);
    assert_int_equal(rs_source_next(reading.source, &batch, &error), 1);
    assert_int_equal(batch->count, 4);
    rs_writer_close(writer);
    close(ends[1]);
}

TEST(other_files_are_told_apart)
{
    static const char *const cases[][2] = {
        {"", "it is empty"},
        {"PERFI", "ends inside its header"},
        {"\x1f\x8b\x08", "gzip"},
        {"\3757zXZ", "xz"},
        {"\177ELF\2\1\1", "an ELF file"},
        {"{\"meta\": {}}", "JSON"},
        {"version https://git-lfs.example/spec/v1", "git lfs pull"},
        {"café 12 cycles:\r\n\tffff main\r\n", "looks like text"},
        {"hello\nPERFILE2\x10", "same pipe"},
        {"\1\2\3\4", "no format"},
    };
    for (size_t i = 0; i < RS_COUNT_OF(cases); i++) {
        save_file("in.data", cases[i][0], strlen(cases[i][0]));
        assert_refused("in.data", "in.data is not a perf.data recording: ");
        assert_contains(error.message, cases[i][1]);
    }
    assert_refused("absent.data", "No such file");
    assert_refused("/dev/zero", "it is a device");
    assert_refused(".", "is a directory");
}

TEST(a_fifo_in_a_directory_is_not_waited_for)
{
    assert_int_equal(mkdir("threads", 0700), 0);
    forge_recording("threads/data", &header, &section, 0, NULL);
    assert_int_equal(mkfifo("threads/data.0", 0600), 0);
    assert_refused("threads", "threads/data.0 is not a regular file");
}

TEST(a_directory_may_hold_the_kernels_symbols)
{
    assert_false(mkdir("kcore", 0700) || mkdir("kcore/kcore_dir", 0700));
    add_samples(&records, 2);
    forge_recording("kcore/data", &header, &records, 0, NULL);
    save_file("kcore/kcore_dir/kallsyms", "1 T start\n", 10);
    read_recording(&reading, "kcore", false, 0);
    assert_int_equal(reading.samples, 2);
    assert_string_equal(reading.source->header->kallsyms.data, "1 T start\n");
}

static void add_strings(const char *const *texts)
{
    for (; *texts; texts++) {
        rs_buffer_u32(&section, (uint32_t)strlen(*texts) + 1);
        rs_buffer_add(&section, *texts, strlen(*texts) + 1);
    }
}

TEST(minor_features_become_lines_of_text)
{
    rs_buffer_add(&section, (const uint32_t[]){1, 2}, 8);
    add_strings((const char *const[]){"branches", "32", "max_precise", "3", "cpu_core", NULL});
    const struct rs_header *found = forge_and_read(RS_FEATURE_PMU_CAPS);
    assert_int_equal(found->details.count, 1);
    assert_string_equal(found->details.items[0].key, "cpu_core pmu capabilities");
    assert_string_equal(found->details.items[0].value, "branches=32, max_precise=3");

    section.size = 0;
    rs_buffer_u32(&section, 2);
    add_strings((const char *const[]){"cpu_core", "0-3", "cpu_atom", "4-11", NULL});
    found = forge_and_read(RS_FEATURE_HYBRID_TOPOLOGY);
    assert_int_equal(found->details.count, 2);
    assert_string_equal(found->details.items[1].key, "cpu_atom cpu list");
    assert_string_equal(found->details.items[1].value, "4-11");
}

TEST(a_format_that_crashes_libtraceevent_costs_only_itself)
{
    static const char *const values[] = {"REC->n", "REC->n / 0", "__print_symbolic(REC->n, { 1 / 0, \"x\" })",
                                         "REC->n"};
    static const char strings[] = "0x10 : \"constant\"\n0x20 : \"\n";
    rs_buffer_add(&section, RS_TRACING_MAGIC "0.6", 14);
    rs_buffer_char(&section, __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
    rs_buffer_fill(&section, 0, 1 + 4 + 2 * 9 + 4);
    rs_buffer_u32(&section, 1);
    rs_buffer_add(&section, "test", 5);
    rs_buffer_u32(&section, RS_COUNT_OF(values));
    for (size_t i = 0; i < RS_COUNT_OF(values); i++) {
        char format[512];
        int size =
            snprintf(format, sizeof format,
                     "name: e\nID: %zu\nformat:\n\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n\n"
                     "\tfield:long n;\toffset:8;\tsize:8;\tsigned:0;\n\nprint fmt: \"%%%c\", %s\n",
                     i + 1, i == 1 ? 'd' : 's', values[i]);
        rs_buffer_u64(&section, size);
        rs_buffer_text(&section, format);
    }
    rs_buffer_add(&section, (const uint32_t[]){0, sizeof strings - 1}, 8);
    rs_buffer_text(&section, strings);
    add_samples(&records, 1);
    struct tep_handle *formats = rs_tracing_data_parse(forge_and_read(RS_FEATURE_TRACING_DATA), &error);
    assert_non_null(tep_find_event(formats, 1));

    struct trace_seq text;
    struct {
        uint16_t type;
        _Alignas(8) uint64_t n;
    } raw = {4, 0x10};
    trace_seq_init(&text);
    tep_print_event(formats, &text, &(struct tep_record){.data = &raw, .size = sizeof raw}, "%s", TEP_PRINT_INFO);
    trace_seq_terminate(&text);
    assert_string_equal(text.buffer, "constant");
    trace_seq_destroy(&text);
    tep_free(formats);
}

static void assert_one_symbol(const struct rs_header *found, uint64_t min_offset)
{
    assert_int_equal(found->recorder, RS_RECORDED_BY_SIMPLEPERF);
    assert_int_equal(found->files.count, 1);
    const struct rs_header_file *file = found->files.items;
    assert_string_equal(file->path, "/lib");
    assert_int_equal(file->kind, RS_HEADER_FILE_ELF);
    assert_int_equal(file->min_address, 0x10);
    assert_int_equal(file->min_offset, min_offset);
    assert_int_equal(file->symbols.count, 1);
    assert_int_equal(file->symbols.items[0].address, 0x20);
    assert_int_equal(file->symbols.items[0].size, 4);
    assert_string_equal(file->symbols.items[0].name, "run");
    assert_string_equal(warnings_of(&reading), "");
}

TEST(simpleperf_has_two_symbol_features)
{
    rs_buffer_u32(&section, 5 + 4 + 8 + 4 + 16 + 8);
    rs_buffer_add(&section, "/lib", 5);
    rs_buffer_u32(&section, RS_HEADER_FILE_ELF);
    rs_buffer_u64(&section, 0x10);
    rs_buffer_u32(&section, 1);
    rs_buffer_u64(&section, 0x20);
    rs_buffer_u32(&section, 4);
    rs_buffer_add(&section, "run", 4);
    rs_buffer_u64(&section, 8);
    assert_one_symbol(forge_and_read(RS_FEATURE_SIMPLEPERF_FILES), 8);

    static const char message[] = "\x0a\x04/lib\x10\x02\x18\x10\x22\x09\x08\x20\x10\x04\x1a\x03run\x32\x02\x08\x08";
    section.size = 0;
    rs_buffer_u32(&section, sizeof message - 1);
    rs_buffer_text(&section, message);
    assert_one_symbol(forge_and_read(RS_FEATURE_SIMPLEPERF_FILES2), 8);
}

TEST(simpleperf_records_count_wherever_they_stand)
{
    static const char meta[] = "event_type_info\0its-name,1,0\nother,9,9", dso_name[8] = "/lib", symbol_name[8] = "run";
    struct rs_buffer body = {0}, whole = {0};
    add_event(&header, usual_attr(), NULL);
    assert_int_equal(rs_encode_sample(&records, &header.events.items[0].layout, &(struct rs_sample){.id = 500}), 0);
    add_raw(&records, RS_SIMPLEPERF_RECORD_EVENT_ID, (const uint64_t[]){1, 1, 500}, 24);
    rs_buffer_add(&body, (const uint64_t[]){RS_HEADER_FILE_ELF, 9, 0x10}, 24);
    rs_buffer_add(&body, dso_name, 8);
    rs_buffer_add(&body, (const uint64_t[]){0x20, 4, 9}, 24);
    rs_buffer_add(&body, symbol_name, 8);
    add_raw(&records, RS_SIMPLEPERF_RECORD_DSO, body.data, 32);
    add_raw(&records, RS_SIMPLEPERF_RECORD_SYMBOL, body.data + 32, 32);

    body.size = 0;
    rs_buffer_u32(&body, 9);
    rs_buffer_text(&body, "1 T start");
    add_raw(&whole, RS_SIMPLEPERF_RECORD_KERNEL_SYMBOL, body.data, body.size);
    add_raw(&records, RS_SIMPLEPERF_RECORD_SPLIT, whole.data, 15);
    add_raw(&records, RS_SIMPLEPERF_RECORD_SPLIT, whole.data + 15, whole.size - 15);
    add_raw(&records, RS_SIMPLEPERF_RECORD_SPLIT_END, NULL, 0);
    rs_buffer_add(&records, &(struct perf_event_header){RS_SIMPLEPERF_RECORD_DEBUG, 3, 8}, 8);
    rs_buffer_fill(&records, 0, 3 << 16);
    add_samples(&records, 1);
    rs_buffer_free(&body);
    rs_buffer_free(&whole);

    rs_buffer_add(&section, meta, sizeof meta);
    const struct rs_header *found = forge_and_read(RS_FEATURE_SIMPLEPERF_META);
    assert_one_symbol(found, UINT64_MAX);
    assert_string_equal(found->kallsyms.data, "1 T start");
    assert_string_equal(found->events.items[0].name, "its-name");
    assert_string_equal(found->events.items[1].name, "cpu-clock");
    assert_int_equal(reading.samples, 2);
    assert_int_equal(reading.items.items[0].event, 1);
}

TEST(simpleperf_may_keep_its_first_mappings_in_a_feature)
{
    add_comm(&section, &header, 0, "early");
    add_samples(&records, 1);
    forge_and_read(RS_FEATURE_SIMPLEPERF_INITIAL_MAPS);
    assert_int_equal(reading.items.count, 2);
    assert_int_equal(reading.items.items[0].type, PERF_RECORD_COMM);
}

#define CASE(name) cmocka_unit_test_setup_teardown(name, set_up, clean_up)

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_cut_anywhere_gives_what_is_readable_and_a_warning),
        CASE(a_killed_perf_leaves_a_data_size_of_zero),
        CASE(the_first_magic_is_read_too),
        CASE(no_records_is_not_a_kill),
        CASE(a_record_of_size_zero_ends_the_reading),
        CASE(what_is_unknown_is_counted_and_skipped),
        CASE(a_damaged_feature_costs_only_itself),
        CASE(attributes_may_be_any_size),
        CASE(an_unpadded_record_keeps_its_sample_id),
        CASE(records_may_span_compressed_records_of_both_types),
        CASE(a_compression_bomb_is_refused),
        CASE(endless_copies_of_a_record_that_takes_memory_are_refused),
        CASE(a_pipe_may_name_events_before_it_describes_them),
        CASE(a_slow_pipe_gives_what_it_has),
        CASE(other_files_are_told_apart),
        CASE(a_fifo_in_a_directory_is_not_waited_for),
        CASE(a_directory_may_hold_the_kernels_symbols),
        CASE(minor_features_become_lines_of_text),
        CASE(a_format_that_crashes_libtraceevent_costs_only_itself),
        CASE(simpleperf_has_two_symbol_features),
        CASE(simpleperf_records_count_wherever_they_stand),
        CASE(simpleperf_may_keep_its_first_mappings_in_a_feature),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
