/* SPDX-License-Identifier: MIT */
#include <dirent.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "fixture.h"
#include "perfdata/tracing.h"

static struct rs_header header;
static struct rs_buffer records;
static struct rs_error error;

/* Called after each write to a file: every state that a kill could leave. */
static void (*after_write)(void);

ssize_t __real_pwrite64(int fd, const void *data, size_t size, off_t offset);
ssize_t __wrap_pwrite64(int fd, const void *data, size_t size, off_t offset);
ssize_t __wrap_pwrite64(int fd, const void *data, size_t size, off_t offset)
{
    ssize_t result = __real_pwrite64(fd, data, size, offset);
    if (after_write)
        after_write();
    return result;
}

static int set_up(void **state RS_UNUSED)
{
    add_event(&header, usual_attr(), "first");
    add_event(&header, usual_attr(), "second");
    for (uint64_t i = 1; i <= 100; i++)
        add_sample(&records, &header, i, next_random(&(uint64_t){i}), 3);
    unlink("out.data");
    unlink("out.data.old");
    return 0;
}

static int clean_up(void **state RS_UNUSED)
{
    after_write = NULL;
    rs_header_free(&header);
    rs_buffer_free(&records);
    return 0;
}

static struct rs_writer *open_writer(struct rs_writer_settings settings)
{
    settings.path = "out.data";
    struct rs_writer *writer = rs_writer_open(&header, &settings, &error);
    if (!writer)
        fail_msg("%s", error.message);
    return writer;
}

static void add_and_flush(struct rs_writer *writer)
{
    assert_ok(rs_writer_add(writer, records.data, records.size, &error), error);
    assert_ok(rs_writer_flush(writer, &error), error);
}

static void assert_file_holds(const char *path, const char *text)
{
    struct rs_buffer bytes = load_file(path);
    assert_string_equal(rs_buffer_string(&bytes), text);
    rs_buffer_free(&bytes);
}

TEST(the_header_survives_every_form)
{
    static char large[100000] = "names";
    assert_ok(rs_header_describe_host(&header, (const char *const[]){"ringside", "café", NULL}, &error), error);
    rs_header_set_clock(&header, CLOCK_MONOTONIC);
    assert_ok(rs_header_add_group(&header, 0, 2, "pair", &error), error);
    assert_ok(rs_header_add_build_id(&header, "/bin/x", PERF_RECORD_MISC_USER, "abcdefgh", 8, &error), error);
    assert_ok(rs_header_set_note(&header, "why", "old", &error), error);
    assert_ok(rs_header_set_note(&header, "why", "two\nlines = here", &error), error);
    assert_ok(rs_header_set_section(&header, RS_SECTION_NAMES, 3, large, sizeof large - 1, &error), error);
    for (int form = 0; form <= (PIPE_FORM | COMPRESSED); form++) {
        write_recording("out.data", &header, &records, form);
        for (int piped = 0; piped <= 1; piped++) {
            struct reading reading;
            assert_true(start_reading(&reading, "out.data", piped, 0, &error));
            const struct rs_header *found = reading.source->header;
            assert_int_equal(!rs_header_section(found, RS_SECTION_NAMES), piped && form & PIPE_FORM);
            assert_int_equal(read_rest(&reading, &error), 0);
            assert_string_equal(warnings_of(&reading), "");
            assert_int_equal(reading.samples, 100);

            assert_int_equal(found->recorder, RS_RECORDED_BY_RINGSIDE);
            assert_int_equal(found->compression_level, !!(form & COMPRESSED));
            assert_string_equal(found->hostname, header.hostname);
            assert_int_equal(found->cpus_online, header.cpus_online);
            assert_int_equal(found->pmus.count, header.pmus.count);
            assert_int_equal(found->clock.wall_time, header.clock.wall_time);
            assert_int_equal(found->last_sample_time, form & PIPE_FORM ? 0 : 100);
            assert_string_equal(found->command_line.items[1], "café");
            assert_string_equal(found->events.items[1].name, "second");
            assert_string_equal(found->events.items[0].group_name, "pair");
            assert_int_equal(found->events.items[1].leader, 0);
            assert_int_equal(found->build_ids.count, 1);
            assert_int_equal(found->build_ids.items[0].size, 8);
            assert_string_equal(rs_header_note(found, "why"), "two\nlines = here");
            const struct rs_header_section *names = rs_header_section(found, RS_SECTION_NAMES);
            assert_int_equal(names->version, 3);
            assert_int_equal(names->contents.size, sizeof large - 1);
            assert_memory_equal(names->contents.data, large, sizeof large);
            end_reading(&reading);
        }
    }
}

static size_t samples_flushed, states_checked;

static void check_state(void)
{
    struct reading reading;
    read_recording(&reading, "out.data", false, 0);
    assert_true(reading.samples == samples_flushed || reading.samples == samples_flushed + 100);
    assert_null(strstr(warnings_of(&reading), "damaged"));
    end_reading(&reading);
    states_checked++;
}

TEST(the_file_is_valid_after_every_write)
{
    for (int level = 0; level <= 1; level++) {
        struct rs_writer *writer = open_writer((struct rs_writer_settings){.compression_level = level});
        after_write = check_state;
        for (samples_flushed = 0; samples_flushed < 300; samples_flushed += 100) {
            add_and_flush(writer);
            assert_ok(rs_writer_end_round(writer, &error), error);
        }
        assert_ok(rs_writer_finish(writer, &error), error);
        after_write = NULL;
        rs_writer_close(writer);
    }
    assert_true(states_checked >= 2 * 4 * 4);
}

TEST(an_unfinished_file_has_its_names_and_late_ids_and_says_so)
{
    struct rs_writer *writer = open_writer((struct rs_writer_settings){0});
    struct reading reading;
    assert_ok(rs_header_add_id(&header, 1, 999, &error), error);
    add_and_flush(writer);
    read_recording(&reading, "out.data", false, 0);
    assert_string_equal(reading.source->header->events.items[1].name, "second");
    assert_int_equal(rs_header_event_of_id(reading.source->header, 999), 1);
    assert_contains(warnings_of(&reading), "was not finished");
    assert_true(reading.source->tally->cut_short);
    end_reading(&reading);

    for (uint64_t id = 1000; id < 2000; id++)
        assert_ok(rs_header_add_id(&header, 0, id, &error), error);
    assert_ok(rs_writer_finish(writer, &error), error);
    rs_writer_close(writer);
    read_recording(&reading, "out.data", false, 0);
    assert_int_equal(reading.source->header->events.items[0].ids.count, 1001);
    assert_string_equal(warnings_of(&reading), "");
    end_reading(&reading);
}

TEST(running_out_of_room_leaves_what_was_flushed)
{
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    for (rlim_t room = 2000; room < 26000; room += 397) {
        struct rs_writer *writer = open_writer((struct rs_writer_settings){0});
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){room, usual.rlim_max});
        for (int i = 0; i < 3; i++) {
            rs_writer_add(writer, records.data, records.size, NULL);
            rs_writer_flush(writer, NULL);
        }
        int result = rs_writer_finish(writer, &error);
        setrlimit(RLIMIT_FSIZE, &usual);

        struct reading reading;
        read_recording(&reading, "out.data", false, 0);
        assert_int_equal(reading.samples, rs_writer_totals(writer).samples);
        assert_true(reading.samples == 300 || (reading.samples + 100) * (records.size / 100) + 2000 > room);
        assert_int_equal(reading.source->tally->cut_short, result < 0);
        assert_null(strstr(warnings_of(&reading), "damaged"));
        if (result < 0)
            assert_contains(error.message, "cannot write out.data");
        end_reading(&reading);
        rs_writer_close(writer);
    }
}

TEST(a_full_device_is_named_as_such)
{
    if (access("/dev/full", W_OK) < 0)
        skip_because("there is no /dev/full");
    assert_null(rs_writer_open(&header, &(struct rs_writer_settings){.path = "/dev/full"}, &error));
    assert_contains(error.message, "the disk is full");
}

TEST(the_old_file_is_kept_and_can_be_put_back)
{
    struct stat status;
    save_file("out.data", "before", 6);
    struct rs_writer *writer = open_writer((struct rs_writer_settings){.keep_old = true});
    assert_file_holds("out.data.old", "before");
    assert_int_equal(stat("out.data", &status), 0);
    assert_int_equal(status.st_mode & 0777, 0600);
    rs_writer_discard(writer);
    assert_file_holds("out.data", "before");
    assert_int_equal(access("out.data.old", F_OK), -1);
}

TEST(a_link_is_replaced_and_not_written_through)
{
    save_file("precious", "before", 6);
    assert_int_equal(symlink("precious", "out.data"), 0);
    write_recording("out.data", &header, &records, FILE_FORM);
    assert_file_holds("precious", "before");
    unlink("precious");
}

static int is_hidden_file(const struct dirent *entry)
{
    return !strncmp(entry->d_name, ".ringside", 9);
}

TEST(a_file_can_appear_only_when_whole)
{
    for (int finishes = 0; finishes <= 1; finishes++) {
        struct rs_writer *writer = open_writer((struct rs_writer_settings){.appear_when_whole = true});
        add_and_flush(writer);
        assert_int_equal(access("out.data", F_OK), -1);
        if (finishes)
            assert_ok(rs_writer_finish(writer, &error), error);
        rs_writer_close(writer);
        assert_int_equal(access("out.data", F_OK), finishes - 1);
        struct dirent **entries = NULL;
        assert_int_equal(scandir(".", &entries, is_hidden_file, NULL), 0);
        free((void *)entries);
    }
}

TEST(aux_data_is_written_whole_and_read_past)
{
    for (int level = 0; level <= 1; level++) {
        struct rs_writer *writer = open_writer((struct rs_writer_settings){.compression_level = level});
        struct rs_aux_piece piece = {.parts = {{"the end, ", 9}, {"the start", 9}}, .offset = 77, .tid = -1};
        assert_ok(rs_writer_add_aux_info(writer, 1, (const uint64_t[]){5}, 1, &error), error);
        for (int i = 0; i < 2; i++) {
            assert_ok(rs_writer_add(writer, records.data, records.size, &error), error);
            assert_ok(rs_writer_add_aux(writer, &piece, &error), error);
        }
        assert_ok(rs_writer_finish(writer, &error), error);
        rs_writer_close(writer);

        struct rs_buffer bytes = load_file("out.data");
        const char *data = memmem(bytes.data, bytes.size, "the end, the start", 18);
        struct rs_auxtrace_record record;
        assert_non_null(data);
        memcpy(&record, data - sizeof record, sizeof record);
        assert_int_equal(record.size, 24);
        assert_int_equal(record.offset, 77);
        uint64_t place = (uint64_t)(data - bytes.data) - sizeof record, index[] = {2, place, sizeof record};
        assert_non_null(memmem(bytes.data, bytes.size, index, sizeof index));
        rs_buffer_free(&bytes);

        struct reading reading;
        read_recording(&reading, "out.data", false, 0);
        assert_int_equal(reading.samples, 200);
        assert_int_equal(reading.source->tally->aux_bytes, 48);
        assert_int_equal(reading.source->tally->records[RS_FILE_RECORD_AUXTRACE_INFO], 1);
        end_reading(&reading);
    }
}

TEST(records_that_do_not_shrink_still_fit)
{
    static uint64_t noise[RS_RECORD_MAX_SIZE / 8 - 1];
    uint64_t seed = 1;
    for (int i = 0; i < 10; i++) {
        for (size_t j = 0; j < RS_COUNT_OF(noise); j++)
            noise[j] = next_random(&seed);
        add_raw(&records, PERF_RECORD_TEXT_POKE, noise, sizeof noise);
    }
    struct reading reading;
    write_recording("out.data", &header, &records, COMPRESSED);
    read_recording(&reading, "out.data", false, 0);
    assert_int_equal(reading.items.count, 110);
    end_reading(&reading);
}

TEST(tracepoint_formats_come_from_tracefs)
{
    static const char format[] = "name: tick\nID: 42\nformat:\n"
                                 "\tfield:char comm[16];\toffset:8;\tsize:16;\tsigned:0;\n"
                                 "\tfield:pid_t pid;\toffset:24;\tsize:4;\tsigned:1;\n"
                                 "\tfield:__data_loc char[] path;\toffset:28;\tsize:4;\tsigned:0;\n"
                                 "\tfield:__u8 address[sizeof(struct in6_addr)];\toffset:32;\tsize:16;\tsigned:0;\n"
                                 "\nprint fmt: \"%d\", REC->pid\n";
    assert_false(mkdir("events", 0700) || mkdir("events/clock", 0700) || mkdir("events/clock/tick", 0700));
    save_file("events/header_page", "page", 4);
    save_file("events/header_event", "event", 5);
    save_file("events/clock/tick/id", "42\n", 3);
    save_file("events/clock/tick/format", format, sizeof format - 1);
    struct perf_event_attr attr = usual_attr();
    attr.type = PERF_TYPE_TRACEPOINT;
    attr.config = 42;
    add_event(&header, attr, NULL);
    assert_ok(rs_tracing_data_synthesize(&header, ".", &error), error);
    assert_ok(rs_tracing_data_name_events(&header, &error), error);
    assert_string_equal(header.events.items[2].name, "clock:tick");

    const struct rs_tracing_format *tick = rs_tracing_format_named(&header, "clock:tick/period=2/");
    assert_true(tick == rs_tracing_format(&header, 42) && !rs_tracing_format_named(&header, "clock:ticks"));
    assert_true(rs_tracing_field(tick, "address")->is_array);
    uint32_t raw[14] = {[6] = (uint32_t)-5, [7] = 4 << 16 | 48};
    memcpy(raw + 12, "/ab", 4);
    struct rs_sample sample = {.raw = raw, .raw_size = sizeof raw};
    uint64_t pid;
    assert_true(rs_tracing_number(&header, rs_tracing_field(tick, "pid"), &sample, &pid) && (int64_t)pid == -5);
    assert_string_equal(rs_tracing_bytes(&header, rs_tracing_field(tick, "path"), &sample).at, "/ab");
    sample.raw_size = 50;
    assert_true(rs_tracing_bytes(&header, rs_tracing_field(tick, "path"), &sample).failed);

    for (int form = FILE_FORM; form <= PIPE_FORM; form++) {
        struct reading reading;
        uint32_t offset, size;
        write_recording("out.data", &header, &records, form);
        read_recording(&reading, "out.data", form, 0);
        assert_true(rs_tracing_data_field(reading.source->header, 42, "pid", &offset, &size));
        assert_int_equal(offset, 24);
        assert_true(rs_tracing_data_field(reading.source->header, 42, "comm", &offset, &size));
        assert_int_equal(size, 16);
        assert_false(rs_tracing_data_field(reading.source->header, 42, "pi", &offset, &size));
        assert_int_equal(reading.samples, 100);
        end_reading(&reading);
    }
    attr.config = 43;
    add_event(&header, attr, "clock:tick");
    assert_int_equal(rs_tracing_data_synthesize(&header, ".", &error), -ENOENT);
}

TEST(misuse_is_refused)
{
    struct rs_writer *writer = open_writer((struct rs_writer_settings){0});
    assert_int_equal(rs_writer_add(writer, records.data, records.size - 8, &error), -EINVAL);
    add_and_flush(writer);
    assert_int_equal(rs_writer_totals(writer).samples, 100);
    rs_writer_close(writer);

    assert_null(rs_writer_open(&header, &(struct rs_writer_settings){.path = "."}, &error));
    assert_contains(error.message, "is a directory");
    assert_null(rs_writer_open(&header, &(struct rs_writer_settings){.path = "absent/out.data"}, &error));
    assert_int_equal(error.code, ENOENT);
    struct perf_event_attr attr = usual_attr();
    attr.sample_type &= ~PERF_SAMPLE_IDENTIFIER;
    add_event(&header, attr, NULL);
    assert_null(rs_writer_open(&header, &(struct rs_writer_settings){.path = "out.data"}, &error));
    assert_contains(error.message, "cannot be told apart");
}

#define CASE(name) cmocka_unit_test_setup_teardown(name, set_up, clean_up)

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(the_header_survives_every_form),
        CASE(the_file_is_valid_after_every_write),
        CASE(an_unfinished_file_has_its_names_and_late_ids_and_says_so),
        CASE(running_out_of_room_leaves_what_was_flushed),
        CASE(a_full_device_is_named_as_such),
        CASE(the_old_file_is_kept_and_can_be_put_back),
        CASE(a_link_is_replaced_and_not_written_through),
        CASE(a_file_can_appear_only_when_whole),
        CASE(aux_data_is_written_whole_and_read_past),
        CASE(records_that_do_not_shrink_still_fit),
        CASE(tracepoint_formats_come_from_tracefs),
        CASE(misuse_is_refused),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
