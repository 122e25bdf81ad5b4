/* SPDX-License-Identifier: MIT */
/* Kernel names, on written copies of kallsyms. */
#include "object/kallsyms.h"
#include "symbol/world.h"

#define TEXT UINT64_C(0xffffffff81000000)
#define MODULE UINT64_C(0xffffffffc0000000)
#define ALIAS UINT64_C(0xfffffe0000006000)
#define MOVED (TEXT + 0x12e00000)

static const char kallsyms[] = "0000000000000000 A fixed_percpu_data\n"
                               "ffffffff81000000 T _stext\n"
                               "ffffffff81000000 T _text\n"
                               "ffffffff81000000 T startup_64\n"
                               "ffffffff81000100 T __x64_sys_getpid\n"
                               "ffffffff81000100 t __do_sys_getpid\n"
                               "ffffffff81000200 W weak_function\n"
                               "ffffffff81001000 T _entry_trampoline\n"
                               "ffffffff81001000 T entry_SYSCALL_64_trampoline\n"
                               "ffffffff81002000 T _etext\n"
                               "ffffffff81003000 R constants\n"
                               "ffffffffc0000040 t second\t[snd_hda]\n"
                               "ffffffffc0010000 t other\t[ext4]\n"
                               "ffffffffc0000000 t first\t[snd_hda]\n"
                               "fffffe0000006000 t __entry_SYSCALL_64_trampoline\n"
                               "fffffe0000032000 t __entry_SYSCALL_64_trampoline\n";

static struct rs_placement open_kernel(struct world *world, const char *text, uint64_t start)
{
    if (text)
        write_text("kallsyms", text);
    world_open(world, (struct rs_objects_options){.kallsyms = text ? "kallsyms" : NULL});
    return world_map_kernel(world, "[kernel.kallsyms]_text", start, start ? 0x4000 : 0, start);
}

TEST(names_follow_kaslr)
{
    for (uint64_t start = TEXT; start <= MOVED; start += MOVED - TEXT) {
        struct world world = {0};
        struct rs_placement kernel = open_kernel(&world, kallsyms, start);
        assert_string_equal(kernel.object->name, "[kernel.kallsyms]");
        assert_string_equal(world_name(&world, kernel, start + 1, 0), "startup_64");
        assert_string_equal(world_name(&world, kernel, start + 0x1ff, 0), "__do_sys_getpid");
        assert_string_equal(world_name(&world, kernel, start + 0x200, 0), "weak_function");
        assert_string_equal(world_name(&world, kernel, start + 0x2000, 0), "");
        assert_string_equal(world_name(&world, kernel, start + 0x3000, 0), "");
        assert_string_equal(world_problem(&world, kernel), "");
        world_close(&world);
    }
}

TEST(saved_copies_may_be_untidy)
{
    struct world world = {0};
    struct rs_placement kernel = open_kernel(&world,
                                             "\xef\xbb\xbf"
                                             "0xFFFFFFFF81000100  t  later \r\n\r\n# a note\r\n"
                                             "  0xffffffff81000000\tT\t_text\r\nffffffff81000200 T last",
                                             TEXT);
    assert_string_equal(world_name(&world, kernel, TEXT + 0x80, 0), "_text");
    assert_string_equal(world_name(&world, kernel, TEXT + 0x100, 0), "later");
    assert_string_equal(world_name(&world, kernel, TEXT + 0x200, 0), "last");
    world_close(&world);
}

TEST(modules_are_named_only_where_they_were_loaded)
{
    struct world world = {0};
    open_kernel(&world, kallsyms, TEXT);
    struct rs_placement module = world_map_kernel(&world, "/lib/modules/6.1/snd-hda.ko.xz", MODULE, 0x2000, 0);
    assert_string_equal(module.object->name, "[snd_hda]");
    assert_string_equal(world_name(&world, module, MODULE + 0x3f, 0), "first");
    assert_string_equal(world_name(&world, module, MODULE + 0x40, 0), "second");
    struct rs_placement moved = world_map_kernel(&world, "[ext4]", MODULE + 0x8000, 0x10000, 0);
    assert_string_equal(world_name(&world, moved, MODULE + 0x10000, 0), "");
    assert_contains(world_problem(&world, moved), "same boot");
    world_close(&world);

    open_kernel(&world, kallsyms, MOVED);
    module = world_map_kernel(&world, "[snd_hda]", MODULE, 0x2000, 0);
    assert_string_equal(world_name(&world, module, MODULE, 0), "");
    world_close(&world);
}

TEST(entry_trampolines_are_found_and_named_as_kernel_text)
{
    struct world world = {0};
    struct rs_placement kernel = open_kernel(&world, kallsyms, TEXT);
    struct rs_kernel_text text;
    struct rs_error error;
    assert_ok(rs_kernel_text_read("kallsyms", true, &text, &error), error);
    assert_string_equal(text.reference, "_text");
    assert_int_equal(text.start, TEXT);
    assert_int_equal(text.end, TEXT + 0x2000);
    assert_int_equal(text.trampolines.count, 2);
    assert_int_equal(text.trampolines.items[0], ALIAS);
    for (size_t i = 0; i < text.trampolines.count; i++) {
        uint64_t start = text.trampolines.items[i];
        struct rs_placement alias =
            world_map_kernel(&world, RS_ENTRY_TRAMPOLINE_NAME, start, RS_ENTRY_TRAMPOLINE_SIZE, text.trampoline_target);
        assert_ptr_equal(alias.object, kernel.object);
        assert_string_equal(world_name(&world, alias, start + 0x1b, 0), "entry_SYSCALL_64_trampoline");
    }
    rs_vector_free(&text.trampolines);
    world_close(&world);

    assert_ok(rs_kernel_text_read("kallsyms", false, &text, &error), error);
    assert_string_equal(text.reference, "_text");
    assert_int_equal(text.end, 0);
    assert_true(rs_kernel_may_have_trampolines("x86_64", "4.19.0-27-amd64"));
    assert_false(rs_kernel_may_have_trampolines("x86_64", "4.20.1"));
    assert_false(rs_kernel_may_have_trampolines("aarch64", "4.14.0"));
}

TEST(useless_copies_give_no_names_and_say_why)
{
    static const char *const cases[][2] = {
        {"0000000000000000 T _text\n0000000000000000 T schedule\n", "as root"},
        {"ffffffff81000000 T schedule\n", "lack _text"},
        {"<html>\n", "ADDRESS TYPE NAME"},
    };
    for (size_t i = 0; i < RS_COUNT_OF(cases); i++) {
        struct world world = {0};
        struct rs_placement kernel = open_kernel(&world, cases[i][0], TEXT);
        assert_string_equal(world_name(&world, kernel, TEXT, 0), "");
        assert_contains(world_problem(&world, kernel), cases[i][1]);
        assert_contains(rs_buffer_string(&world.warnings), cases[i][1]);
        world_close(&world);
    }
    struct rs_error error;
    assert_null(rs_objects_new(&(struct rs_objects_options){.kallsyms = "absent"}, &error));
    assert_contains(error.message, "absent");
}

TEST(the_running_kernel_lends_no_names_to_another)
{
    struct world world = {.header.os_release = "2.6.32-other"};
    struct rs_error error;
    assert_ok(rs_header_add_build_id(&world.header, "[kernel.kallsyms]", PERF_RECORD_MISC_KERNEL, "another kernel",
                                     strlen("another kernel"), &error),
              error);
    struct rs_placement kernel = open_kernel(&world, NULL, TEXT);
    assert_string_equal(world_name(&world, kernel, TEXT + 0x1000, 0), "");
    assert_contains(world_problem(&world, kernel), "another kernel (2.6.32-other)");
    world_close(&world);

    kernel = open_kernel(&world, NULL, 0);
    assert_string_equal(world_name(&world, kernel, TEXT + 0x1000, 0), "");
    assert_contains(world_problem(&world, kernel), "hidden from the recorder");
    world_close(&world);
}

TEST(the_running_kernel_names_a_recording_of_an_earlier_boot)
{
    struct rs_kernel_text text;
    struct rs_binary_id id = rs_binary_id_of_kernel();
    if (rs_kernel_text_read(RS_KALLSYMS_PATH, false, &text, NULL) < 0 || !text.start || !id.size ||
        strcmp(text.reference, "_text") != 0)
        skip_because("this user cannot see the kernel's addresses");
    struct world now = {0}, earlier = {0};
    assert_int_equal(
        rs_header_add_build_id(&earlier.header, "[kernel.kallsyms]", PERF_RECORD_MISC_KERNEL, id.bytes, id.size, NULL),
        0);
    world_open(&now, (struct rs_objects_options){.live = true});
    world_open(&earlier, (struct rs_objects_options){0});
    const uint64_t size = 4 * RS_MIB, moved = text.start - 0x200000;
    struct rs_placement here = world_map_kernel(&now, "[kernel.kallsyms]_text", text.start, size, text.start);
    struct rs_placement there = world_map_kernel(&earlier, "[kernel.kallsyms]_text", moved, size, moved);
    size_t named = 0;
    for (uint64_t offset = 0; offset < size; offset += size / 64) {
        const char *name = world_name(&now, here, text.start + offset, 0);
        assert_string_equal(world_name(&earlier, there, moved + offset, 0), name);
        named += *name != '\0';
    }
    assert_true(named > 16);
    world_close(&now);
    world_close(&earlier);
}

/* This program stands in for a kernel, with one of its functions as the symbol that places it. */
TEST(a_vmlinux_gives_lines_unless_it_is_another_build)
{
    const uint64_t distance = (uintptr_t)world_problem - (uintptr_t)world_open;
    for (int is_other = 0; is_other < 2; is_other++) {
        struct world world = {0};
        if (is_other)
            assert_int_equal(
                rs_header_add_build_id(&world.header, "/boot/vmlinux", PERF_RECORD_MISC_KERNEL, "other", 5, NULL), 0);
        world_open(&world, (struct rs_objects_options){.vmlinux = "/proc/self/exe"});
        struct rs_placement kernel =
            world_map_kernel(&world, "[kernel.kallsyms]world_open", TEXT, UINT32_MAX / 4, MOVED);
        struct rs_symbol symbol;
        assert_int_equal(
            rs_symbolize(world.symbolizer, kernel.object, 0, MOVED + distance, RS_SYMBOLIZE_LINES, &symbol), 0);
        assert_string_equal(kernel.object->name, "[kernel.vmlinux]");
        if (is_other) {
            assert_null(symbol.function.name);
            assert_contains(rs_buffer_string(&world.warnings), "it is another kernel");
        } else {
            assert_string_equal(symbol.function.name, "world_problem");
            assert_int_equal(symbol.start, MOVED + distance);
            assert_contains(symbol.function.file, "world.c");
        }
        world_close(&world);
    }
}

TEST(a_module_file_names_its_text)
{
    write_text("module.c", "__attribute__((section(\".init.text\"))) int set_up(void) { return 1; }\n"
                           "int first(void) { return 2; }\n"
                           "__attribute__((aligned(256))) int second(void) { return 3; }\n");
    if (system("cc -c module.c -o module.ko") != 0)
        skip_because("there is no C compiler");
    struct world world = {.header.os_release = "2.6.32-other"};
    world_open(&world, (struct rs_objects_options){.symfs = "."});
    struct rs_placement module = world_map_kernel(&world, "/module.ko", MODULE, 0x2000, 0);
    assert_string_equal(world_name(&world, module, MODULE + 1, 0), "first");
    assert_string_equal(world_name(&world, module, MODULE + 0x101, 0), "second");
    assert_string_equal(world_name(&world, module, MODULE + 0x1000, 0), "");
    world_close(&world);
}

TEST(a_generated_function_is_its_own_object)
{
    struct world world = {0};
    struct rs_placement program;
    world_open(&world, (struct rs_objects_options){0});
    assert_int_equal(rs_objects_for_ksymbol(world.objects, "bpf_prog_1234_filter", MODULE, 0x80, &program, NULL), 0);
    assert_string_equal(program.object->name, "bpf_prog_1234_filter");
    assert_string_equal(world_name(&world, program, MODULE + 0x7f, 0), "bpf_prog_1234_filter");
    world_close(&world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_follow_kaslr),
        cmocka_unit_test(saved_copies_may_be_untidy),
        cmocka_unit_test(modules_are_named_only_where_they_were_loaded),
        cmocka_unit_test(entry_trampolines_are_found_and_named_as_kernel_text),
        cmocka_unit_test(useless_copies_give_no_names_and_say_why),
        cmocka_unit_test(the_running_kernel_lends_no_names_to_another),
        cmocka_unit_test(the_running_kernel_names_a_recording_of_an_earlier_boot),
        cmocka_unit_test(a_vmlinux_gives_lines_unless_it_is_another_build),
        cmocka_unit_test(a_module_file_names_its_text),
        cmocka_unit_test(a_generated_function_is_its_own_object),
    };
    return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}
