/* SPDX-License-Identifier: MIT */
/* Descriptions of a written kallsyms and of this process, read back as a reader would. */
#include <sys/mman.h>
#include <unistd.h>

#include "capture/describe.h"
#include "object/kallsyms.h"
#include "support/unit.h"
#include "symbol/symbolizer.h"

#define TEXT UINT64_C(0xffffffff81000000)
#define ENTRY UINT64_C(0xffffffff81a00000)
#define ALIAS_0 UINT64_C(0xfffffe0000006000)
#define ALIAS_1 UINT64_C(0xfffffe0000032000)

static const char isolating_kallsyms[] = "ffffffff81000000 T _text\n"
                                         "ffffffff81000000 T _stext\n"
                                         "ffffffff81001000 T do_one_initcall\n"
                                         "ffffffff81a00000 T _entry_trampoline\n"
                                         "ffffffff81a00020 T trampoline_body\n"
                                         "ffffffff81a01000 T _etext\n"
                                         "ffffffffc0000000 t dummy_xmit\t[dummy]\n"
                                         "fffffe0000006000 t __entry_SYSCALL_64_trampoline\n"
                                         "fffffe0000032000 t __entry_SYSCALL_64_trampoline\n";
static const char modules[] = "late 65536 0 - Live 0xffffffffc0004000 (E)\n"
                              "dummy 65536 1 late, Live 0xffffffffc0000000\n";

struct written {
    int fd;
    char path[32];
};

static struct written write_text(const char *text)
{
    struct written file = {.fd = memfd_create("text", MFD_CLOEXEC)};
    assert_int_equal(write(file.fd, text, strlen(text)), strlen(text));
    snprintf(file.path, sizeof file.path, "/proc/self/fd/%d", file.fd);
    return file;
}

struct rig {
    struct rs_header header;
    struct rs_buffer records;
    struct rs_description description;
    struct rs_objects *objects;
    struct rs_symbolizer *symbolizer;
    struct rs_machine *machine;
};

static void set_up(struct rig *rig)
{
    struct perf_event_attr attr = {.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME, .sample_id_all = 1};
    *rig = (struct rig){0};
    assert_int_equal(rs_header_add_event(&rig->header, &attr, "event", NULL), 0);
    rig->description = (struct rs_description){&rig->records, &rig->header.events.items[0]};
}

static void tear_down(struct rig *rig)
{
    rs_machine_free(rig->machine);
    rs_symbolizer_free(rig->symbolizer);
    rs_objects_free(rig->objects);
    rs_buffer_free(&rig->records);
    rs_header_free(&rig->header);
}

static bool next_record(const struct rig *rig, size_t *at, struct rs_record *record)
{
    if (*at == rig->records.size)
        return false;
    const struct perf_event_header *header = (const void *)(rig->records.data + *at);
    assert_int_equal(rs_record_decode(&rig->header.events.items[0].layout, header, record, NULL), 0);
    *at += header->size;
    return true;
}

static void read_back(struct rig *rig, const char *kallsyms)
{
    rig->objects = rs_objects_new(&(struct rs_objects_options){.header = &rig->header, .kallsyms = kallsyms}, NULL);
    assert_non_null(rig->objects);
    rig->symbolizer = rs_symbolizer_new(rig->objects, NULL);
    rig->machine = rs_machine_new(rig->objects, NULL);
    struct rs_record record;
    for (size_t at = 0; next_record(rig, &at, &record);)
        assert_int_equal(rs_machine_apply(rig->machine, &record, NULL), 0);
}

static const char *name_at(struct rig *rig, const struct rs_space *space, uint64_t address)
{
    const struct rs_mapping *mapping = rs_space_find(space, address);
    struct rs_symbol symbol = {0};
    if (mapping)
        rs_symbolize(rig->symbolizer, mapping->object, 0, rs_mapping_offset(mapping, address), 0, &symbol);
    return symbol.function.name ? symbol.function.name : "(none)";
}

static void describe_kernel(struct rig *rig, const char *kallsyms_path, const char *modules_text)
{
    struct written list = write_text(modules_text);
    set_up(rig);
    assert_int_equal(rs_describe_kernel_from(&rig->description, kallsyms_path, list.path, true, 0), 0);
    close(list.fd);
}

TEST(each_trampoline_gets_a_page_at_the_entry_codes_offset)
{
    static const struct rs_mmap_record expected[] = {
        {.path = "[kernel.kallsyms]_text", .start = TEXT, .length = 0xa01000, .offset = TEXT},
        {.path = RS_ENTRY_TRAMPOLINE_NAME, .start = ALIAS_0, .length = 4096, .offset = ENTRY},
        {.path = RS_ENTRY_TRAMPOLINE_NAME, .start = ALIAS_1, .length = 4096, .offset = ENTRY},
        {.path = "[dummy]", .start = 0xffffffffc0000000, .length = 0x4000},
        {.path = "[late]", .start = 0xffffffffc0004000, .length = 0x10000},
    };
    struct written kallsyms = write_text(isolating_kallsyms);
    struct rig rig;
    describe_kernel(&rig, kallsyms.path, modules);
    size_t at = 0;
    for (size_t i = 0; i < RS_COUNT_OF(expected); i++) {
        struct rs_record record;
        assert_true(next_record(&rig, &at, &record));
        assert_int_equal(record.misc, PERF_RECORD_MISC_KERNEL);
        assert_int_equal(record.mmap.pid, UINT32_MAX);
        assert_string_equal(record.mmap.path, expected[i].path);
        assert_int_equal(record.mmap.start, expected[i].start);
        assert_int_equal(record.mmap.length, expected[i].length);
        assert_int_equal(record.mmap.offset, expected[i].offset);
    }
    assert_int_equal(at, rig.records.size);
    tear_down(&rig);
    close(kallsyms.fd);
}

TEST(a_reader_names_the_aliases_in_the_first_file_and_the_next)
{
    struct written kallsyms = write_text(isolating_kallsyms);
    struct rig rigs[2];
    describe_kernel(&rigs[0], kallsyms.path, modules);
    read_back(&rigs[0], kallsyms.path);
    set_up(&rigs[1]);
    assert_int_equal(rs_describe_machine(&rigs[1].description, rigs[0].machine), 0);
    read_back(&rigs[1], kallsyms.path);
    for (struct rig *rig = rigs; rig < rigs + 2; rig++) {
        const struct rs_space *kernel = rs_machine_kernel(rig->machine);
        assert_string_equal(name_at(rig, kernel, ALIAS_0 + 0x24), "trampoline_body");
        assert_string_equal(name_at(rig, kernel, ALIAS_1 + 0x24), "trampoline_body");
        assert_string_equal(name_at(rig, kernel, ALIAS_1 + 0x1000), "(none)");
        assert_string_equal(name_at(rig, kernel, TEXT + 0x1008), "do_one_initcall");
        assert_string_equal(name_at(rig, kernel, 0xffffffffc0000004), "dummy_xmit");
        tear_down(rig);
    }
    close(kallsyms.fd);
}

TEST(hidden_addresses_give_no_mapping)
{
    struct written kallsyms = write_text("0000000000000000 T _text\n0000000000000000 T _etext\n");
    struct rig rig;
    describe_kernel(&rig, kallsyms.path, "dummy 16384 0 - Live 0x0000000000000000\n");
    assert_true(rig.description.kernel_hidden);
    assert_int_equal(rig.records.size, 0);
    tear_down(&rig);
    close(kallsyms.fd);
}

TEST(this_process_is_described_with_its_build_id)
{
    pid_t self = getpid();
    struct rs_capture_target target = {.scope = RS_SCOPE_TASKS, .processes = {&self, 1, 1}};
    struct rig rig;
    set_up(&rig);
    assert_int_equal(rs_describe_target(&rig.description, &target, true), 0);
    read_back(&rig, NULL);

    struct rs_task task;
    assert_true(rs_machine_find(rig.machine, self, &task));
    assert_string_equal(task.thread->comm, "test_capture_de");
    assert_string_equal(name_at(&rig, task.user, (uintptr_t)describe_kernel), "describe_kernel");
    const struct rs_mapping *library = rs_space_find(task.user, (uintptr_t)_cmocka_run_group_tests);
    assert_non_null(library);
    assert_int_equal(library->object->identity.build_id.size, 20);
    tear_down(&rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_trampoline_gets_a_page_at_the_entry_codes_offset),
        cmocka_unit_test(a_reader_names_the_aliases_in_the_first_file_and_the_next),
        cmocka_unit_test(hidden_addresses_give_no_mapping),
        cmocka_unit_test(this_process_is_described_with_its_build_id),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
