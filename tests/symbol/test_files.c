/* SPDX-License-Identifier: MIT */
/* Which files are used, and that no path can hurt. The binary under test is this program. */
#include <fcntl.h>
#include <pthread.h>
#include <sys/auxv.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "base/file.h"
#include "object/safe_open.h"
#include "symbol/world.h"

#define PROBE ((uintptr_t)world_close)
#define PROBE_NAME "world_close"

/* This program's code, as if it had been mapped from a copy at `path`. */
static struct rs_mapping_facts mapping_of_copy(const char *path, bool with_build_id)
{
    struct rs_mapping_facts facts = own_mapping(PROBE);
    struct stat status;
    copy_file("/proc/self/exe", path);
    int fd = open(path, O_RDONLY);
    assert_int_equal(fstat(fd, &status), 0);
    facts.path = absolute(path);
    facts.identity = (struct rs_file_identity){{{0}}, major(status.st_dev), minor(status.st_dev), status.st_ino};
    if (with_build_id)
        facts.identity = (struct rs_file_identity){rs_binary_id_of_file(fd)};
    close(fd);
    if (with_build_id && !facts.identity.build_id.size)
        skip_because("the linker wrote no build id");
    return facts;
}

static void assert_unnamed(struct rs_mapping_facts facts, const char *problem)
{
    struct world world = {0};
    world_open(&world, (struct rs_objects_options){0});
    struct rs_placement placement = world_map(&world, facts);
    assert_string_equal(world_name(&world, placement, PROBE, 0), "");
    assert_null(rs_object_frames(placement.object));
    assert_contains(world_problem(&world, placement), problem);
    world_close(&world);
}

TEST(mappings_get_perfs_names)
{
    static const struct {
        const char *path, *name;
        enum rs_object_kind kind;
        bool executable;
    } cases[] = {
        {"/usr/lib/libc.so.6", "libc.so.6", RS_OBJECT_FILE, true},
        {"/opt/app (deleted)", "app (deleted)", RS_OBJECT_FILE, true},
        {"//anon", "[JIT] tid 42", RS_OBJECT_JIT, true},
        {"[heap]", "[JIT] tid 42", RS_OBJECT_JIT, true},
        {"//anon", "anon", RS_OBJECT_OTHER, false},
        {"[stack]", "[stack]", RS_OBJECT_OTHER, false},
        {"[vdso]", "[vdso]", RS_OBJECT_VDSO, true},
        {"[vsyscall]", "[vsyscall]", RS_OBJECT_OTHER, true},
    };
    struct world world = {0};
    world_open(&world, (struct rs_objects_options){0});
    for (size_t i = 0; i < RS_COUNT_OF(cases); i++) {
        struct rs_mapping_facts facts = {.pid = 42, .executable = cases[i].executable, .path = cases[i].path};
        const struct rs_object *object = world_map(&world, facts).object;
        assert_string_equal(object->name, cases[i].name);
        assert_int_equal(object->kind, cases[i].kind);
        facts.pid++;
        assert_true((world_map(&world, facts).object == object) == (object->kind != RS_OBJECT_JIT));
    }
    world_close(&world);
}

TEST(named_memory_on_android_keeps_its_name)
{
    struct world world = {.header.recorder = RS_RECORDED_BY_SIMPLEPERF};
    world_open(&world, (struct rs_objects_options){0});
    struct rs_mapping_facts facts = {.pid = 42, .executable = true, .path = "[anon:dalvik-jit-code-cache]"};
    assert_string_equal(world_map(&world, facts).object->name, facts.path);
    world_close(&world);
}

TEST(another_build_is_never_used)
{
    struct rs_mapping_facts facts = mapping_of_copy("other", true);
    facts.identity.build_id.bytes[3] ^= 1;
    assert_unnamed(facts, "another build");
    facts = mapping_of_copy("other", false);
    facts.identity.inode++;
    assert_unnamed(facts, "replaced");
    facts.path = "/nonexistent/program";
    assert_unnamed(facts, "--symfs");
}

TEST(a_build_id_listed_by_path_serves_only_the_file_that_is_there)
{
    struct rs_binary_id id = mapping_of_copy("twice", true).identity.build_id;
    struct rs_mapping_facts new = mapping_of_copy("twice", false), old = new;
    struct world world = {0};
    old.identity.inode++;
    assert_int_equal(rs_header_add_build_id(&world.header, new.path, PERF_RECORD_MISC_USER, id.bytes, id.size, NULL),
                     0);
    world_open(&world, (struct rs_objects_options){0});
    struct rs_placement before = world_map(&world, old), after = world_map(&world, new);
    assert_string_equal(world_name(&world, before, PROBE, 0), "");
    assert_string_equal(world_name(&world, after, PROBE, 0), PROBE_NAME);
    world_close(&world);
}

TEST(special_files_are_not_opened)
{
    struct rs_mapping_facts facts = own_mapping(PROBE);
    assert_int_equal(mkfifo("fifo", 0600), 0);
    assert_int_equal(symlink("fifo", "link"), 0);
    const char *const paths[] = {absolute("link"), "/dev/null", "/proc/self/status", "/tmp"};
    for (size_t i = 0; i < RS_COUNT_OF(paths); i++) {
        facts.path = paths[i];
        assert_unnamed(facts, "not a regular file");
    }
    write_text("text", "#!/bin/sh\n");
    facts.path = absolute("text");
    assert_unnamed(facts, "not an ELF file");
    facts = mapping_of_copy("holes", false);
    assert_int_equal(truncate("holes", (off_t)1 << 36), 0);
    assert_unnamed(facts, "sparse");
}

TEST(no_path_leads_out_of_a_root)
{
    assert_int_equal(mkdir("root", 0700) | mkdir("root/lib", 0700), 0);
    write_text("secret", "outside");
    write_text("root/lib/file", "inside");
    assert_int_equal(symlink(absolute("secret"), "root/absolute") | symlink("../../secret", "root/lib/relative") |
                         symlink("/lib", "root/usr") | symlink("../../../lib/file", "root/lib/up") |
                         symlink("loop", "root/loop"),
                     0);
    static const struct {
        const char *path;
        unsigned flags;
        bool opens;
    } cases[] = {
        {"/lib/file", 0, true},
        {"/usr/file", RS_OPEN_NO_LINK, true},
        {"/../usr/./up", 0, true},
        {"/lib/up", RS_OPEN_NO_LINK},
        {"/absolute"},
        {"/lib/relative"},
        {"/../secret"},
        {"/loop"},
    };
    int root = open("root", O_PATH);
    size_t descriptors = count_descriptors();
    for (size_t i = 0; i < RS_COUNT_OF(cases); i++) {
        int fds[] = {rs_safe_open(root, cases[i].path, cases[i].flags, NULL),
                     rs_resolve_in_root(root, cases[i].path, cases[i].flags)};
        for (size_t way = 0; way < RS_COUNT_OF(fds); way++) {
            struct stat status;
            bool opens = fds[way] >= 0 && fstat(fds[way], &status) == 0 && S_ISREG(status.st_mode);
            assert_int_equal(opens, cases[i].opens);
            assert_true(!opens || status.st_size == strlen("inside"));
            if (fds[way] >= 0)
                close(fds[way]);
        }
    }
    assert_int_equal(count_descriptors(), descriptors);
    close(root);
}

TEST(an_old_pinned_file_outlives_its_name_but_not_its_contents)
{
    struct world world = {0};
    world_open(&world, (struct rs_objects_options){.live = true});
    struct rs_placement deleted = world_map(&world, mapping_of_copy("deleted", false));
    struct rs_mapping_facts facts = mapping_of_copy("shrunk", false);
    assert_int_equal(utimensat(AT_FDCWD, "shrunk", (struct timespec[]){{.tv_sec = 1}, {.tv_sec = 1}}, 0), 0);
    struct rs_placement shrunk = world_map(&world, facts);
    assert_int_equal(truncate("shrunk", 100) | unlink("deleted"), 0);
    assert_string_equal(world_name(&world, shrunk, PROBE, 0), "");
    assert_contains(world_problem(&world, shrunk), "overwritten");
    assert_string_equal(world_name(&world, deleted, PROBE, 0), PROBE_NAME);

    assert_ptr_not_equal(world_map(&world, facts).object, shrunk.object);

    uint8_t code[16];
    assert_int_equal(rs_object_read_code(deleted.object, deleted.offset + PROBE - deleted.start, code, 16, NULL), 16);
    assert_memory_equal(code, (const void *)PROBE, sizeof code);
    world_close(&world);
}

static void replace_bytes(struct rs_buffer *file, const void *old, size_t size)
{
    for (char *at; (at = memmem(file->data, file->size, old, size));)
        *at ^= 1;
}

TEST(another_build_with_the_same_size_and_date_lends_no_name)
{
    static const struct timespec dates[] = {{.tv_sec = 1}, {.tv_sec = 1}};
    struct world world = {0};
    world_open(&world, (struct rs_objects_options){.live = true});
    struct rs_mapping_facts facts = mapping_of_copy("dated", true);
    struct stat before, after;
    assert_int_equal(utimensat(AT_FDCWD, "dated", dates, 0) | stat("dated", &before), 0);
    struct rs_placement placement = world_map(&world, facts);

    struct rs_buffer file = {0};
    assert_int_equal(rs_file_load("dated", SIZE_MAX, &file, NULL), 0);
    replace_bytes(&file, PROBE_NAME, sizeof PROBE_NAME);
    replace_bytes(&file, facts.identity.build_id.bytes, facts.identity.build_id.size);
    write_file("dated", file.data, file.size);
    do
        assert_int_equal(utimensat(AT_FDCWD, "dated", dates, 0) | stat("dated", &after), 0);
    while (!memcmp(&before.st_ctim, &after.st_ctim, sizeof after.st_ctim));
    assert_int_equal(unlink("dated"), 0);
    assert_string_equal(world_name(&world, placement, PROBE, 0), "");
    assert_contains(world_problem(&world, placement), "overwritten");
    rs_buffer_free(&file);
    world_close(&world);
}

TEST(a_sweep_returns_descriptors_and_indexes)
{
    struct world world = {0};
    world_open(&world, (struct rs_objects_options){.live = true});
    struct rs_placement kept = world_map(&world, mapping_of_copy("kept", true));
    size_t descriptors = count_descriptors();
    for (int round = 0; round < 5; round++) {
        char name[] = {(char)('a' + round), '\0'};
        struct rs_placement passing = world_map(&world, mapping_of_copy(name, true));
        assert_string_equal(world_name(&world, passing, PROBE, 0), PROBE_NAME);
        rs_object_mark(kept.object);
        assert_int_equal(rs_objects_sweep(world.objects), 1);
        assert_int_equal(count_descriptors(), descriptors);
    }
    assert_int_equal(rs_objects_count(world.objects), 2);
    assert_ptr_equal(world_map(&world, mapping_of_copy("kept", true)).object, kept.object);
    assert_string_equal(world_name(&world, kept, PROBE, 0), PROBE_NAME);
    world_close(&world);
}

TEST(more_files_than_descriptors_are_all_named)
{
    struct rlimit old;
    struct world world = {0};
    struct rs_mapping_facts facts = mapping_of_copy("many", false);
    world_open(&world, (struct rs_objects_options){.live = true});
    assert_int_equal(getrlimit(RLIMIT_NOFILE, &old), 0);
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &(struct rlimit){32, old.rlim_max}), 0);
    for (int i = 0; i < 50; i++) {
        char name[16];
        snprintf(name, sizeof name, "many%d", i);
        assert_int_equal(link("many", name), 0);
        facts.path = absolute(name);
        assert_string_equal(world_name(&world, world_map(&world, facts), PROBE, 0), PROBE_NAME);
    }
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &old), 0);
    world_close(&world);
}

TEST(only_this_kernels_vdso_is_used)
{
    if (!getauxval(AT_SYSINFO_EHDR))
        skip_because("there is no vDSO");
    struct rs_mapping_facts facts = own_mapping(getauxval(AT_SYSINFO_EHDR));
    struct world here = {0}, elsewhere = {.header.os_release = "2.6.32-other"};
    world_open(&here, (struct rs_objects_options){0});
    world_open(&elsewhere, (struct rs_objects_options){0});
    assert_non_null(rs_object_frames(world_map(&here, facts).object));
    assert_null(rs_object_frames(world_map(&elsewhere, facts).object));
    world_close(&here);
    world_close(&elsewhere);
}

TEST(a_pipe_that_says_nothing_of_its_machine_gets_none_of_this_ones_files)
{
    struct world world = {.header.is_pipe = true};
    struct rs_mapping_facts facts = own_mapping(PROBE);
    facts.identity = (struct rs_file_identity){0};
    world_open(&world, (struct rs_objects_options){0});
    struct rs_placement code = world_map(&world, facts);
    assert_string_equal(world_name(&world, code, PROBE, 0), "");
    assert_contains(world_problem(&world, code), "not trusted");
    facts.path = "[vdso]";
    assert_null(rs_object_frames(world_map(&world, facts).object));
    world_close(&world);
}

TEST(simpleperfs_tables_need_no_file)
{
    struct world world = {0};
    struct rs_header_file file = {"/system/lib64/libart.so", RS_HEADER_FILE_ELF, 0x21000, 0x20000};
    assert_true(rs_vector_push(&file.symbols, (struct rs_header_symbol){0x21100, 0x10, "_ZN3art3RunEv"}));
    assert_true(rs_vector_push(&world.header.files, file));
    world_open(&world, (struct rs_objects_options){0});
    struct rs_placement placement = world_map(
        &world,
        (struct rs_mapping_facts){.start = 0x7000, .length = 0x1000, .page_offset = 0x20000, .path = file.path});
    assert_string_equal(world_name(&world, placement, 0x710f, 0), "art::Run");
    assert_string_equal(world_name(&world, placement, 0x7110, 0), "");
    world_close(&world);
}

TEST(functions_are_found_by_name)
{
    struct rs_mapping_facts facts = own_mapping(PROBE);
    struct rs_error error;
    uint64_t offset, size;
    assert_ok(rs_find_function(facts.path, PROBE_NAME, &offset, &size, &error), error);
    assert_int_equal(offset, facts.page_offset + PROBE - facts.start);
    assert_true(size > 0);
    assert_int_equal(rs_find_function(facts.path, "world_cloze", &offset, &size, &error), -ENOENT);
    assert_contains(error.message, "did you mean world_close?");
}

struct sweep {
    struct world *world;
    struct rs_placement placement;
    uint64_t digest;
};

static void *name_everything(void *context)
{
    struct sweep *sweep = context;
    const struct rs_placement *at = &sweep->placement;
    for (uint64_t offset = at->offset; offset < at->offset + (at->end - at->start); offset += 211) {
        struct rs_symbol symbol;
        rs_object_frames(at->object);
        rs_symbolize(sweep->world->symbolizer, at->object, 0, offset, RS_SYMBOLIZE_INLINE, &symbol);
        const char *name = symbol.inline_count ? symbol.inlines[0].name : symbol.function.name;
        sweep->digest = rs_hash_bytes(name, name ? strlen(name) : 0, sweep->digest + symbol.function.line);
    }
    return NULL;
}

TEST(threads_get_the_same_answers)
{
    struct world alone = {0}, shared = {0};
    world_open(&alone, (struct rs_objects_options){0});
    world_open(&shared, (struct rs_objects_options){0});
    struct sweep expected = {&alone, world_map(&alone, own_mapping(PROBE))}, sweeps[4];
    pthread_t threads[RS_COUNT_OF(sweeps)];
    name_everything(&expected);
    for (size_t i = 0; i < RS_COUNT_OF(sweeps); i++) {
        sweeps[i] =
            (struct sweep){&shared, world_map(&shared, i == 1 ? mapping_of_copy("copy", false) : own_mapping(PROBE))};
        assert_int_equal(pthread_create(&threads[i], NULL, name_everything, &sweeps[i]), 0);
    }
    for (size_t i = 0; i < RS_COUNT_OF(sweeps); i++) {
        pthread_join(threads[i], NULL);
        /* Functions with no symbol are named after the file. */
        assert_true(i == 1 || sweeps[i].digest == expected.digest);
    }
    world_close(&alone);
    world_close(&shared);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(mappings_get_perfs_names),
        cmocka_unit_test(named_memory_on_android_keeps_its_name),
        cmocka_unit_test(another_build_is_never_used),
        cmocka_unit_test(a_build_id_listed_by_path_serves_only_the_file_that_is_there),
        cmocka_unit_test(special_files_are_not_opened),
        cmocka_unit_test(no_path_leads_out_of_a_root),
        cmocka_unit_test(an_old_pinned_file_outlives_its_name_but_not_its_contents),
        cmocka_unit_test(another_build_with_the_same_size_and_date_lends_no_name),
        cmocka_unit_test(a_sweep_returns_descriptors_and_indexes),
        cmocka_unit_test(more_files_than_descriptors_are_all_named),
        cmocka_unit_test(only_this_kernels_vdso_is_used),
        cmocka_unit_test(a_pipe_that_says_nothing_of_its_machine_gets_none_of_this_ones_files),
        cmocka_unit_test(simpleperfs_tables_need_no_file),
        cmocka_unit_test(functions_are_found_by_name),
        cmocka_unit_test(threads_get_the_same_answers),
    };
    return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}
