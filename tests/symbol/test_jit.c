/* SPDX-License-Identifier: MIT */
/* JIT maps and jitdumps, with this process as the compiler; and their way through the NAMES section. */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "symbol/jit_code.h"
#include "symbol/world.h"

#define CODE UINT64_C(0x7f0000000000)

static char map_path[32];

static int remove_map(void **state RS_UNUSED)
{
    snprintf(map_path, sizeof map_path, "/tmp/perf-%d.map", getpid());
    unlink(map_path);
    return 0;
}

static struct rs_placement map_code(struct world *world, const char *path, uint64_t time)
{
    return world_map(world, (struct rs_mapping_facts){.pid = (uint32_t)getpid(),
                                                      .executable = true,
                                                      .time = time,
                                                      .start = CODE,
                                                      .length = 0x10000,
                                                      .path = path});
}

static struct rs_placement open_code(struct world *world, bool live)
{
    world_open(world, (struct rs_objects_options){.live = live});
    rs_objects_poll(world->objects, rs_now());
    return map_code(world, "//anon", 0);
}

/* Adds to the map and lets the recorder see it. Returns a time after that, and well before the next addition. */
static uint64_t announce(struct world *world, const char *lines)
{
    FILE *file = fopen(map_path, "a");
    assert_non_null(file);
    fputs(lines, file);
    fclose(file);
    usleep(6000);
    rs_objects_poll(world->objects, rs_now());
    uint64_t time = rs_now();
    usleep(12000);
    rs_objects_poll(world->objects, rs_now());
    return time;
}

/* Closes a live world, and opens it again as a reader with nothing but its NAMES section. */
static struct rs_placement reread(struct world *world, struct rs_names_builder *builder, uint64_t since)
{
    struct rs_buffer section = {0};
    struct rs_error error;
    assert_ok(rs_names_builder_write(builder, since, &section, &error), error);
    rs_names_builder_free(builder);
    world_close(world);
    unlink(map_path);
    assert_ok(
        rs_header_set_section(&world->header, RS_SECTION_NAMES, RS_NAMES_VERSION, section.data, section.size, &error),
        error);
    rs_buffer_free(&section);
    return open_code(world, false);
}

TEST(a_reader_keeps_no_map_open)
{
    struct world world = {0};
    write_text(map_path, "7f0000000000 10 compiled\n");
    struct rs_placement code = open_code(&world, false);
    size_t descriptors = count_descriptors();
    assert_string_equal(world_name(&world, code, CODE, 0), "compiled");
    assert_int_equal(count_descriptors(), descriptors);
    world_close(&world);
}

TEST(maps_may_be_untidy)
{
    struct world world = {0};
    write_text(map_path, "7f0000000000 10 JS:*f file.js:1:2\r\n\r\nnonsense\n"
                         "0x00007F0000000010  0x20\tcaf\xc3\xa9 \r7f0000000100 10 _ZN2ns3jitEv");
    struct rs_placement code = open_code(&world, false);
    assert_string_equal(world_name(&world, code, CODE + 0xf, 0), "JS:*f file.js:1:2");
    assert_string_equal(world_name(&world, code, CODE + 0x10, 0), "caf\xc3\xa9");
    assert_string_equal(world_name(&world, code, CODE + 0x30, 0), "");
    assert_string_equal(world_name(&world, code, CODE + 0x100, 0), "ns::jit");
    assert_string_equal(world_problem(&world, code), "");
    world_close(&world);
}

TEST(reuse_with_no_times_gives_the_last_name_and_says_so)
{
    struct world world = {0};
    write_text(map_path, "7f0000000000 100 old\n7f0000000000 10 new\n");
    struct rs_placement code = open_code(&world, false);
    assert_string_equal(world_name(&world, code, CODE + 0x10, 5), "old");
    assert_string_equal(world_problem(&world, code), "");
    assert_string_equal(world_name(&world, code, CODE, 5), "new");
    assert_contains(world_problem(&world, code), "several functions");
    world_close(&world);
}

TEST(a_recorder_dates_each_line)
{
    struct world world = {0};
    struct rs_placement code = open_code(&world, true);
    uint64_t first = announce(&world, "7f0000000000 10 first\n7f0000000010 10 unfini");
    assert_string_equal(world_name(&world, code, CODE + 0x10, first), "");
    uint64_t second = announce(&world, "shed\n7f0000000000 10 second\n");
    struct rs_names_builder *builder = rs_names_builder_new(world.symbolizer, true, NULL);
    assert_int_equal(rs_names_builder_add(builder, code.object, CODE), 0);
    assert_int_equal(rs_names_builder_add(builder, code.object, CODE + 0x10), 0);
    for (int pass = 0; pass < 2; pass++) {
        if (pass)
            code = reread(&world, builder, 0);
        assert_string_equal(world_name(&world, code, CODE, first), "first");
        assert_string_equal(world_name(&world, code, CODE, second), "second");
        assert_string_equal(world_name(&world, code, CODE + 0x10, first), "unfinished");
    }
    world_close(&world);
}

TEST(lines_that_are_cut_off_unread_end_the_names_before_them)
{
    struct world world = {0};
    struct rs_placement code = open_code(&world, true);
    uint64_t first = announce(&world, "7f0000000000 10 first\n");
    assert_string_equal(world_name(&world, code, CODE, first), "first");
    /* A little is read at once. */
    uint64_t second = announce(&world, "7f0000000000 10 second\n");
    struct rs_buffer much = {0};
    rs_buffer_fill(&much, '\n', 2 * RS_MIB);
    rs_buffer_text(&much, "7f0000000000 10 unread\n");
    uint64_t unread = announce(&world, rs_buffer_string(&much));
    rs_buffer_free(&much);
    assert_int_equal(truncate(map_path, 0), 0);
    uint64_t third = announce(&world, "7f0000000000 10 third\n");
    assert_string_equal(world_name(&world, code, CODE, first), "first");
    assert_string_equal(world_name(&world, code, CODE, second), "second");
    assert_string_equal(world_name(&world, code, CODE, unread), "");
    assert_string_equal(world_name(&world, code, CODE, third), "third");
    world_close(&world);
}

TEST(a_map_may_be_written_anew_at_any_size_or_replaced)
{
    struct world world = {0};
    struct rs_placement code = open_code(&world, true);
    const char *const names[] = {"one", "two", "a_longer_one", "replaced"};
    uint64_t times[RS_COUNT_OF(names)];
    for (size_t i = 0; i < RS_COUNT_OF(names); i++) {
        char line[64];
        snprintf(line, sizeof line, "7f0000000000 10 %s\n", names[i]);
        assert_int_equal(i == 3 ? unlink(map_path) : i ? truncate(map_path, 0) : 0, 0);
        times[i] = announce(&world, line);
    }
    for (size_t i = 0; i < RS_COUNT_OF(names); i++)
        assert_string_equal(world_name(&world, code, CODE, times[i]), names[i]);
    world_close(&world);
}

static const char *name_in(struct rs_jit_code *code, uint64_t address, uint64_t time)
{
    rs_code_history history = {0};
    assert_true(rs_jit_code_history(code, address, &history));
    uint32_t epoch = rs_code_history_at(&history, time);
    rs_vector_free(&history);
    return epoch ? code->functions.items[epoch - 1].name : "";
}

static void add_numbered(struct rs_jit_code *code, uint64_t number, uint64_t start, uint64_t size)
{
    char name[32];
    snprintf(name, sizeof name, "f%d", (int)number);
    struct rs_jit_function function = {start, size, number, number, rs_string_table_intern(&code->strings, name)};
    assert_int_equal(rs_jit_code_add(code, function), 0);
}

TEST(compaction_keeps_what_is_needed_and_past_its_limit_gives_no_wrong_name)
{
    enum {
        COUNT = 3000,
        SPAN = 4000,
        WINDOW = 200
    };
    const size_t limits[] = {RS_JIT_MEMORY_LIMIT, 60 * RS_KIB, 8 * RS_KIB};
    for (size_t i = 0; i < RS_COUNT_OF(limits); i++) {
        struct rs_jit_code whole = {0}, compacted = {0};
        for (uint64_t time = 1; time <= COUNT; time++) {
            uint64_t start = rs_hash_u64(time) % SPAN, size = 1 + rs_hash_u64(~time) % 40;
            add_numbered(&whole, time, start, size);
            add_numbered(&compacted, time, start, size);
            if (time % 500 == 0)
                assert_true(rs_jit_code_compact(&compacted, time - WINDOW, limits[i]));
        }
        assert_in_range(compacted.functions.count, 1, RS_MIN(COUNT / 3, limits[i] / 100));
        size_t named = 0;
        for (uint64_t address = 0; address < SPAN; address++) {
            for (uint64_t time = COUNT - WINDOW; time <= COUNT; time += 20) {
                const char *name = name_in(&compacted, address, time);
                if (*name || i == 0)
                    assert_string_equal(name, name_in(&whole, address, time));
                named += *name != '\0';
            }
        }
        assert_true(named > SPAN / 8);
        rs_jit_code_free(&whole);
        rs_jit_code_free(&compacted);
    }
}

TEST(pids_come_round_in_order)
{
    struct rs_pid_position then = {1000, 5000};
    assert_int_equal(rs_pid_uses_between(then, (struct rs_pid_position){1100, 5100}, 5000), 0);
    assert_int_equal(rs_pid_uses_between(then, (struct rs_pid_position){1100, 5100}, 5100), 1);
    assert_int_equal(rs_pid_uses_between(then, (struct rs_pid_position){1100, 400}, 350), 1);
    assert_int_equal(rs_pid_uses_between(then, (struct rs_pid_position){1100, 400}, 4000), 0);
    assert_int_equal(rs_pid_uses_between(then, (struct rs_pid_position){1u << 23, 5100}, 4000), 2);
    assert_int_equal(rs_pid_uses_between(then, (struct rs_pid_position){900, 5100}, 4000), 2);
}

TEST(lines_that_arrive_together_leave_earlier_times_unnamed)
{
    struct world world = {0};
    struct rs_placement code = open_code(&world, true);
    uint64_t before = announce(&world, ""), after = announce(&world, "7f0000000000 10 one\n7f0000000000 10 two\n");
    assert_string_equal(world_name(&world, code, CODE, before), "");
    assert_string_equal(world_name(&world, code, CODE, after), "two");
    world_close(&world);
}

TEST(a_pid_that_is_used_again_gets_its_own_names)
{
    struct world world = {0};
    struct rs_placement old = open_code(&world, true);
    uint64_t early = announce(&world, "7f0000000000 10 old\n7f0000000010 10 old_only\n");
    assert_string_equal(world_name(&world, old, CODE, early), "old");
    rs_objects_end_process(world.objects, (uint32_t)getpid(), rs_now(), false);
    write_text(map_path, "");
    struct rs_placement new = map_code(&world, "//anon", rs_now());
    uint64_t late = announce(&world, "7f0000000000 10 new\n");
    struct rs_names_builder *builder = rs_names_builder_new(world.symbolizer, false, NULL);
    assert_int_equal(rs_names_builder_add(builder, old.object, CODE) | rs_names_builder_add(builder, new.object, CODE) |
                         rs_names_builder_add(builder, old.object, CODE + 0x10),
                     0);
    struct rs_placement code = reread(&world, builder, 0);
    assert_string_equal(world_name(&world, code, CODE, early), "old");
    assert_string_equal(world_name(&world, code, CODE, late), "new");
    assert_string_equal(world_name(&world, code, CODE + 0x10, early), "old_only");
    assert_string_equal(world_name(&world, code, CODE + 0x10, late), "");
    world_close(&world);
}

static void assert_map_refused(bool live, const char *why)
{
    struct world world = {0};
    struct rs_placement code = open_code(&world, live);
    assert_string_equal(world_name(&world, code, CODE, 0), "");
    assert_contains(world_problem(&world, code), why);
    world_close(&world);
    unlink(map_path);
}

TEST(absent_stale_and_special_maps_are_refused)
{
    assert_map_refused(true, "--perf-basic-prof");
    write_text(map_path, "7f0000000000 10 stale\n");
    assert_int_equal(utimensat(-1, map_path, (struct timespec[]){{1}, {1}}, 0), 0);
    assert_map_refused(true, "older than the process");
    assert_int_equal(mkfifo(map_path, 0600), 0);
    assert_map_refused(true, "not a regular file");
    write_text("target", "7f0000000000 10 linked\n");
    assert_int_equal(symlink(absolute("target"), map_path), 0);
    assert_map_refused(false, "not a regular file");
    write_text(map_path, "{}\n");
    assert_map_refused(false, "START SIZE NAME");
}

TEST(another_users_map_is_refused)
{
    if (geteuid() != 0)
        skip_because("only root can give a file away");
    for (int live = 0; live < 2; live++) {
        write_text(map_path, "7f0000000000 10 forged\n");
        assert_int_equal(chown(map_path, 12345, 12345), 0);
        assert_map_refused(live, "user 12345 owns it");
    }
}

struct dump {
    struct rs_buffer bytes;
    bool swap;
};

static void put32(struct dump *dump, size_t value)
{
    rs_buffer_u32(&dump->bytes, dump->swap ? __builtin_bswap32((uint32_t)value) : (uint32_t)value);
}

static void put64(struct dump *dump, uint64_t value)
{
    rs_buffer_u64(&dump->bytes, dump->swap ? __builtin_bswap64(value) : value);
}

static void put_record(struct dump *dump, uint32_t type, uint64_t time, const uint64_t *words, size_t count,
                       size_t rest)
{
    put32(dump, type);
    put32(dump, 16 + 8 * count + rest);
    put64(dump, time);
    for (size_t i = 0; i < count; i++)
        put64(dump, words[i]);
}

static void put_load(struct dump *dump, uint64_t time, uint64_t start, uint64_t index, const char *name)
{
    put_record(dump, 0, time, (uint64_t[]){0, start, start, 0x20, index}, 5, strlen(name) + 1 + 0x20);
    rs_buffer_add(&dump->bytes, name, strlen(name) + 1);
    rs_buffer_fill(&dump->bytes, 0, 0x20);
}

static struct dump start_dump(bool swap)
{
    struct dump dump = {.swap = swap};
    const uint32_t header[] = {0x4a695444, 1, 40, 62, 0, 1};
    for (size_t i = 0; i < RS_COUNT_OF(header); i++)
        put32(&dump, header[i]);
    put64(&dump, 1000);
    put64(&dump, 0);
    return dump;
}

static void write_dump(bool swap)
{
    struct dump dump = start_dump(swap);
    put_record(&dump, 2, 2000, (uint64_t[]){CODE, 2}, 2, 2 * (16 + sizeof "a.js"));
    for (size_t i = 0; i < 2; i++) {
        put64(&dump, CODE + 0x10 * i);
        put32(&dump, 7 + i);
        put32(&dump, 0);
        rs_buffer_add(&dump.bytes, "a.js", sizeof "a.js");
    }
    put_load(&dump, 2000, CODE, 1, "first");
    put_record(&dump, 99, 2500, (uint64_t[]){0}, 1, 0);
    put_record(&dump, 1, 3000, (uint64_t[]){0, CODE + 0x100, CODE, CODE + 0x100, 0x20, 1}, 6, 0);
    put_load(&dump, 4000, CODE, 2, "second");
    put_load(&dump, 5000, CODE, 3, "cut_short");
    write_file("jit-1.dump", dump.bytes.data, dump.bytes.size - 1);
    rs_buffer_free(&dump.bytes);
}

TEST(a_jitdump_follows_moves_and_reuse)
{
    const uint64_t clock = 70000; /* the recording's is this far ahead of the dump's */
    for (int swap = 0; swap < 2; swap++) {
        struct world world = {0};
        write_dump(swap);
        write_text(map_path, "7f0000000000 1000 from_the_map\n");
        struct rs_placement code = open_code(&world, false);
        map_code(&world, absolute("jit-1.dump"), clock + 1000);
        assert_string_equal(world_name(&world, code, CODE, clock + 2999), "first");
        assert_string_equal(world_name(&world, code, CODE, clock + 3000), "");
        assert_string_equal(world_name(&world, code, CODE, clock + 6000), "second");
        assert_string_equal(world_name(&world, code, CODE + 0x200, clock), "from_the_map");
        struct rs_symbol symbol;
        uint32_t epoch = rs_symbolizer_epoch(world.symbolizer, code.object, CODE + 0x110, clock + 3500);
        assert_int_equal(rs_symbolize(world.symbolizer, code.object, epoch, CODE + 0x110, RS_SYMBOLIZE_LINES, &symbol),
                         0);
        assert_string_equal(symbol.function.name, "first");
        assert_string_equal(symbol.function.file, "a.js");
        assert_int_equal(symbol.function.line, 8);
        world_close(&world);
    }
}

TEST(a_dumps_clock_is_found_with_or_without_a_usable_header)
{
    const uint64_t start = 500 * RS_SECOND, calendar = UINT64_C(1800000000000000), day = 86400 * RS_SECOND;
    const struct {
        uint64_t ahead, created;
        struct rs_jit_clock clock;
        bool has_times;
    } cases[] = {
        {0, calendar, {start}, true}, /* V8 */
        {day, calendar, {start}, true},
        {day, calendar, {0, day, true}, true},
        {day, start + day, {start}, true},
        {-100 * RS_SECOND, start - 100 * RS_SECOND, {start}, true},
        {0, start, {start + 9 * RS_SECOND, 0, true}, true}, /* found late */
        {day, start + day, {0}, false},
    };
    for (size_t i = 0; i < RS_COUNT_OF(cases); i++) {
        struct dump dump = start_dump(false);
        memcpy(dump.bytes.data + 24, &cases[i].created, sizeof cases[i].created);
        put_load(&dump, start + cases[i].ahead, CODE, 1, "first");
        put_load(&dump, start + cases[i].ahead + RS_SECOND, CODE, 2, "second");
        write_file("jit-4.dump", dump.bytes.data, dump.bytes.size);
        struct rs_jitdump_reader reader = {cases[i].clock, start + RS_SECOND, true};
        struct rs_jit_code code = {0};
        int fd = open("jit-4.dump", O_RDONLY | O_CLOEXEC);
        assert_int_equal(rs_jitdump_read(&reader, fd, dump.bytes.size, &code, NULL), 0);
        assert_int_equal(code.functions.items[1].by, cases[i].has_times ? start + RS_SECOND : 0);
        close(fd);
        rs_jit_code_free(&code);
        rs_jitdump_reader_free(&reader);
        rs_buffer_free(&dump.bytes);
    }
}

/* Lines 1, 2 and 3, at these distances from `start`. */
static void put_lines(struct dump *dump, uint64_t start, const uint64_t offsets[3])
{
    put_record(dump, 2, 2000, (uint64_t[]){start, 3}, 2, 3 * (16 + sizeof "a.js"));
    for (size_t i = 0; i < 3; i++) {
        put64(dump, start + offsets[i]);
        put32(dump, 1 + i);
        put32(dump, 0);
        rs_buffer_add(&dump->bytes, "a.js", sizeof "a.js");
    }
}

/* Gives the line at `address`, in a dump that is then freed. */
static uint32_t line_in(struct dump *dump, uint64_t address)
{
    struct world world = {0};
    struct rs_symbol symbol;
    write_file("jit-3.dump", dump->bytes.data, dump->bytes.size);
    rs_buffer_free(&dump->bytes);
    struct rs_placement code = open_code(&world, false);
    map_code(&world, absolute("jit-3.dump"), 1000);
    uint32_t epoch = rs_symbolizer_epoch(world.symbolizer, code.object, address, 3000);
    assert_int_equal(rs_symbolize(world.symbolizer, code.object, epoch, address, RS_SYMBOLIZE_LINES, &symbol), 0);
    assert_string_equal(symbol.function.name, "wanted");
    world_close(&world);
    return symbol.function.line;
}

TEST(lines_are_placed_as_each_compiler_means_them)
{
    const struct {
        uint32_t padding, line;
        uint64_t offsets[3];
    } cases[] = {
        {0, 2, {0, 0x10, 0x18}},                  /* as specified */
        {0, 2, {0x40, 0x50, 0x58}},               /* LLVM */
        {0xdeadbeef, 2, {0x44, 0x50, 0x58}},      /* V8 */
        {0xdeadbeef, 2, {4, 0x10, 0x18}},         /* V8, should it keep to the specification */
        {0xdeadbeef, 0, {0x40, 1ULL << 50, 0x58}} /* node 20, out of step after a garbled file name */
    };
    for (size_t i = 0; i < RS_COUNT_OF(cases); i++) {
        struct dump dump = start_dump(false);
        memcpy(dump.bytes.data + 16, &cases[i].padding, sizeof cases[i].padding);
        put_lines(&dump, CODE, cases[i].offsets);
        put_load(&dump, 2000, CODE, 1, "wanted");
        assert_int_equal(line_in(&dump, CODE + 0x14), cases[i].line);
    }
}

TEST(lines_wait_for_their_own_function_and_serve_it_alone)
{
    for (int reloads = 0; reloads < 2; reloads++) {
        struct dump dump = start_dump(false);
        put_lines(&dump, CODE, (uint64_t[]){0, 0x10, 0x18});
        put_lines(&dump, CODE + 0x100, (uint64_t[]){0, 1, 2});
        put_load(&dump, 2000, CODE + 0x100, 1, "other");
        put_load(&dump, 2000, CODE, 2, "wanted");
        if (reloads)
            put_load(&dump, 2500, CODE, 3, "wanted");
        assert_int_equal(line_in(&dump, CODE + 0x14), reloads ? 0 : 2);
    }
}

TEST(an_address_that_is_reused_without_end_keeps_its_last_names)
{
    const uint64_t count = 20000;
    struct world world = {0};
    struct dump dump = start_dump(false);
    for (uint64_t i = 0; i < count; i++)
        put_load(&dump, 2000 + i, CODE, i, i % 2 ? "odd" : "even");
    write_file("jit-2.dump", dump.bytes.data, dump.bytes.size);
    rs_buffer_free(&dump.bytes);
    struct rs_placement code = open_code(&world, false);
    map_code(&world, absolute("jit-2.dump"), 1000);
    for (uint64_t i = count - 1000; i < count; i++)
        assert_string_equal(world_name(&world, code, CODE, 2000 + i), i % 2 ? "odd" : "even");
    assert_string_equal(world_name(&world, code, CODE, 2001), "");
    assert_contains(world_problem(&world, code), "more than 4096");
    world_close(&world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(a_reader_keeps_no_map_open, remove_map),
        cmocka_unit_test_teardown(maps_may_be_untidy, remove_map),
        cmocka_unit_test_teardown(reuse_with_no_times_gives_the_last_name_and_says_so, remove_map),
        cmocka_unit_test_teardown(a_recorder_dates_each_line, remove_map),
        cmocka_unit_test_teardown(lines_that_are_cut_off_unread_end_the_names_before_them, remove_map),
        cmocka_unit_test_teardown(lines_that_arrive_together_leave_earlier_times_unnamed, remove_map),
        cmocka_unit_test_teardown(a_pid_that_is_used_again_gets_its_own_names, remove_map),
        cmocka_unit_test_teardown(absent_stale_and_special_maps_are_refused, remove_map),
        cmocka_unit_test_teardown(another_users_map_is_refused, remove_map),
        cmocka_unit_test_teardown(a_map_may_be_written_anew_at_any_size_or_replaced, remove_map),
        cmocka_unit_test(compaction_keeps_what_is_needed_and_past_its_limit_gives_no_wrong_name),
        cmocka_unit_test(a_dumps_clock_is_found_with_or_without_a_usable_header),
        cmocka_unit_test(pids_come_round_in_order),
        cmocka_unit_test(an_address_that_is_reused_without_end_keeps_its_last_names),
        cmocka_unit_test_teardown(a_jitdump_follows_moves_and_reuse, remove_map),
        cmocka_unit_test(lines_are_placed_as_each_compiler_means_them),
        cmocka_unit_test(lines_wait_for_their_own_function_and_serve_it_alone),
    };
    remove_map(NULL);
    return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}
