/* SPDX-License-Identifier: MIT */
/* The public API, on a recording of this very program that the test writes by hand. */
#include <link.h>
#include <unistd.h>

#include <ringside/recording.h>
#include <ringside/recording_writer.h>

#include "codec/encode.h"
#include "fixture.h"
#include "support/faults.h"
#include "unwind/chain.h"

static struct rs_error error;
static struct rs_layout layout;
static volatile int sink;

static __attribute__((noinline)) void sampled_function(void)
{
    sink = sink * 3 + 1;
}

static __attribute__((noinline)) void calling_function(void)
{
    sampled_function();
    sink = sink + 2;
}

static int find_own_code(struct dl_phdr_info *program, size_t size RS_UNUSED, void *context)
{
    struct rs_mmap_record *mapping = context;
    for (const ElfW(Phdr) *segment = program->dlpi_phdr; segment < program->dlpi_phdr + program->dlpi_phnum; segment++)
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_X) {
            mapping->start = program->dlpi_addr + segment->p_vaddr;
            mapping->length = segment->p_memsz;
            mapping->offset = segment->p_offset;
        }
    return 1;
}

static void add_record(struct rs_buffer *records, uint64_t time, struct rs_record record)
{
    record.sample_id = (struct rs_sample_id){.pid = 7, .tid = 7, .time = time, .id = FIRST_ID};
    assert_int_equal(rs_encode_record(records, &layout, &record), 0);
}

static void add_own_sample(struct rs_buffer *records, uint64_t time, enum rs_stack_end end)
{
    uint64_t chain[3 + RS_STACK_END_COUNT] = {PERF_CONTEXT_USER, (uintptr_t)sampled_function + 1,
                                              (uintptr_t)calling_function + 2};
    struct rs_sample sample = {.ip = chain[1], .time = time, .id = FIRST_ID, .pid = 7, .tid = 7, .callchain = chain};
    sample.misc = PERF_RECORD_MISC_USER;
    /* As with a precise event, the chain starts where the interrupt came, which is not the leaf. */
    chain[1] = (uintptr_t)add_record;
    sample.callchain_count = (uint32_t)rs_chain_put_end(chain, 3, end);
    assert_int_equal(rs_encode_sample(records, &layout, &sample), 0);
}

/* In time order: a name, a sample before the code is mapped, the mapping, a sample, a new name, a sample cut short. */
static int write_own_recording(void **state)
{
    char path[4096] = "";
    struct perf_event_attr attr = usual_attr();
    struct rs_record mapping = {PERF_RECORD_MMAP, PERF_RECORD_MISC_USER, .mmap = {7, 7, .path = path}};
    struct rs_buffer records = {0};
    calling_function();
    assert_true(readlink("/proc/self/exe", path, sizeof path - 1) > 0);
    dl_iterate_phdr(find_own_code, &mapping.mmap);
    rs_layout_init(&layout, &attr, NULL);
    add_own_sample(&records, 20, RS_STACK_WHOLE);
    add_own_sample(&records, 40, RS_STACK_WHOLE);
    add_own_sample(&records, 60, RS_STACK_COPY_TOO_SMALL);
    add_record(&records, 10, (struct rs_record){PERF_RECORD_COMM, .comm = {7, 7, "before"}});
    add_record(&records, 30, mapping);
    add_record(&records, 50, (struct rs_record){PERF_RECORD_COMM, .comm = {7, 7, "after"}});

    assert_int_equal(enter_scratch_folder(state), 0);
    struct rs_recording_writer *writer = rs_recording_writer_new(&error);
    assert_int_equal(rs_recording_writer_add_event(writer, &attr, "ticks", (const uint64_t[]){FIRST_ID}, 1, &error), 0);
    assert_ok(rs_recording_writer_open(writer, "own.data", NULL, &error), error);
    for (size_t at = 0; at < records.size; at += ((const struct perf_event_header *)(records.data + at))->size)
        assert_ok(rs_recording_writer_add(writer, (const void *)(records.data + at), &error), error);
    assert_ok(rs_recording_writer_set_note(writer, "trigger", "a test", &error), error);
    assert_ok(rs_recording_writer_finish(writer, &error), error);
    rs_recording_writer_free(writer);
    rs_buffer_free(&records);
    return 0;
}

static const struct rs_recorded_item *next_sample(struct rs_recording *recording)
{
    const struct rs_recorded_item *item;
    do
        assert_int_equal(rs_recording_next(recording, &item, &error), 1);
    while (!item->sample);
    return item;
}

static void check_own_recording(const char *path)
{
    struct rs_recording *recording = rs_recording_open(path, NULL, &error);
    assert_non_null(recording);
    assert_int_equal(rs_recording_info(recording)->event_count, 1);
    assert_int_equal(rs_recording_info(recording)->last_sample_time, 60);
    assert_string_equal(rs_recording_note(recording, "trigger"), "a test");
    assert_null(rs_recording_event(recording, 1));

    const struct rs_recorded_item *item = next_sample(recording);
    assert_string_equal(item->comm, "before");
    assert_string_equal(item->event->name, "ticks");
    assert_int_equal(item->sample->period, 1000);
    assert_int_equal(rs_recording_resolve_stack(recording, 0, &error), 2);
    assert_string_equal(rs_recording_frame(recording, 0)->module, "[unknown]");
    assert_null(rs_recording_frame(recording, 0)->function);

    assert_int_equal(next_sample(recording)->time, 40);
    assert_int_equal(rs_recording_resolve_stack(recording, 0, &error), 2);
    assert_string_equal(rs_recording_frame(recording, 0)->module, "test_recording_api");
    assert_string_equal(rs_recording_frame(recording, 0)->function, "sampled_function");
    assert_string_equal(rs_recording_frame(recording, 1)->function, "calling_function");
    assert_int_equal(rs_recording_frame(recording, 1)->function_offset, 2);
    assert_null(rs_recording_frame(recording, 2));
    assert_null(rs_recording_truncation(recording));

    assert_string_equal(next_sample(recording)->comm, "after");
    assert_int_equal(rs_recording_resolve_stack(recording, 0, &error), 2);
    assert_non_null(rs_recording_truncation(recording));
    assert_int_equal(rs_recording_resolve_address(recording, (uintptr_t)calling_function, 0, &error), 1);
    assert_string_equal(rs_recording_frame(recording, 0)->function, "calling_function");
    assert_int_equal(rs_recording_resolve_address(recording, (uintptr_t)calling_function, RS_RESOLVE_KERNEL, &error),
                     1);
    assert_null(rs_recording_frame(recording, 0)->function);

    for (int i = 0; i < 2; i++)
        assert_int_equal(rs_recording_next(recording, &item, &error), 0);
    assert_false(rs_recording_info(recording)->is_cut_short);
    rs_recording_close(recording);
}

TEST(items_come_in_order_with_the_names_of_their_time)
{
    check_own_recording("own.data");
}

/* To copy.data. A damaged or shrunken source would lose records without an error, so the count is checked too. */
static int copy_recording(void *path, struct rs_error *failure)
{
    struct rs_write_options options = {sizeof options, .compression_level = 1, .flags = RS_WRITE_KEEP_OLD};
    const struct rs_recorded_item *item;
    struct rs_recording *recording = rs_recording_open(path, NULL, failure);
    struct rs_recording_writer *writer = recording ? rs_recording_writer_new_like(recording, failure) : NULL;
    int result = writer ? rs_recording_writer_open(writer, "copy.data", &options, failure) : -failure->code, count = 0;
    for (; !result && (result = rs_recording_next(recording, &item, failure)) > 0; count++)
        result = rs_recording_writer_add(writer, item->record, failure);
    if (!result)
        result = rs_recording_writer_finish(writer, failure);
    assert_true(result < 0 || count == 6);
    rs_recording_writer_free(writer);
    rs_recording_close(recording);
    return result;
}

TEST(a_copy_reads_the_same)
{
    assert_ok(copy_recording("own.data", &error), error);
    check_own_recording("copy.data");
}

TEST(each_allocation_and_system_call_may_fail)
{
    struct reading reading;
    struct rs_buffer records = {0};
    read_recording(&reading, "own.data", false, 0);
    for (uint64_t time = 6; time; time--)
        add_sample(&records, reading.source->header, time, 1, 1);
    write_recording("pipe.data", reading.source->header, &records, PIPE_FORM | COMPRESSED);
    end_reading(&reading);
    rs_buffer_free(&records);
    assert_true(sweep_faults(copy_recording, "own.data") > 20);
    assert_true(sweep_faults(copy_recording, "pipe.data") > 20);
}

TEST(tracepoint_fields_are_found_by_name)
{
    static const char format[] = "name: open\nID: 9\nformat:\n\tfield:int flags;\toffset:0;\tsize:4;\n"
                                 "\tfield:__data_loc char[] path;\toffset:4;\tsize:4;\n"
                                 "\tfield:__rel_loc char[] base;\toffset:8;\tsize:4;\n"
                                 "\tfield:int beyond;\toffset:400;\tsize:4;\n";
    struct rs_header header = {0};
    struct rs_buffer tracing = {0}, records = {0};
    struct perf_event_attr attr = usual_attr();
    attr.type = PERF_TYPE_TRACEPOINT;
    attr.config = 9;
    attr.sample_type |= PERF_SAMPLE_RAW;
    add_event(&header, attr, NULL);
    rs_buffer_add(&tracing, "\027\010\104tracing0.6", 14);
    rs_buffer_char(&tracing, __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
    rs_buffer_fill(&tracing, 0, 1 + 4 + 2 * 9);
    rs_buffer_u32(&tracing, 1);
    rs_buffer_u64(&tracing, sizeof format - 1);
    rs_buffer_text(&tracing, format);
    struct {
        uint32_t flags, path, base;
        char text[8];
    } raw = {66, 7 << 16 | 12, 2 << 16 | 5, "/tmp/x"};
    assert_int_equal(
        rs_encode_sample(&records, &header.events.items[0].layout, &(struct rs_sample){.raw = &raw, .raw_size = 20}),
        0);
    forge_recording("trace.data", &header, &records, RS_FEATURE_TRACING_DATA, &tracing);

    size_t size;
    struct rs_recording *recording = rs_recording_open("trace.data", NULL, &error);
    assert_string_equal(next_sample(recording)->event->name, "ftrace:open");
    assert_memory_equal(rs_recording_field(recording, "flags", &size), &raw.flags, sizeof raw.flags);
    assert_string_equal(rs_recording_field(recording, "path", &size), "/tmp/x");
    assert_int_equal(size, 7);
    assert_string_equal(rs_recording_field(recording, "base", &size), "x");
    assert_null(rs_recording_field(recording, "beyond", &size));
    assert_null(rs_recording_field(recording, "absent", &size));
    rs_recording_close(recording);
    rs_header_free(&header);
    rs_buffer_free(&tracing);
    rs_buffer_free(&records);
}

TEST(misuse_gets_an_error)
{
    const struct rs_recorded_item *item;
    struct rs_recording_options options = {sizeof options, .flags = 1 << 20};
    assert_null(rs_recording_open("own.data", &options, &error));
    assert_null(rs_recording_open("absent.data", NULL, NULL));
    struct rs_recording *recording = rs_recording_open("own.data", NULL, &error);
    assert_int_equal(rs_recording_resolve_address(recording, 1, 0, &error), -EINVAL);
    assert_int_equal(rs_recording_next(recording, &item, &error), 1);
    assert_string_equal(item->decoded->comm.name, "before");
    assert_int_equal(rs_recording_resolve_stack(recording, 0, &error), -EINVAL);

    struct perf_event_attr attr = usual_attr();
    struct rs_recording_writer *writer = rs_recording_writer_new(&error);
    assert_int_equal(rs_recording_writer_add(writer, item->record, &error), -EBADF);
    assert_int_equal(rs_recording_writer_open(writer, "copy.data", NULL, &error), -EINVAL);
    assert_int_equal(rs_recording_writer_add_event(writer, &attr, NULL, NULL, 0, &error), 0);
    assert_ok(rs_recording_writer_open(writer, "copy.data", NULL, &error), error);
    assert_int_equal(rs_recording_writer_add_event(writer, &attr, NULL, NULL, 0, &error), -EBUSY);
    rs_recording_writer_free(writer);
    rs_recording_close(recording);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(items_come_in_order_with_the_names_of_their_time),
        cmocka_unit_test(a_copy_reads_the_same),
        cmocka_unit_test(each_allocation_and_system_call_may_fail),
        cmocka_unit_test(tracepoint_fields_are_found_by_name),
        cmocka_unit_test(misuse_gets_an_error),
    };
    return cmocka_run_group_tests(tests, write_own_recording, leave_scratch_folder);
}
