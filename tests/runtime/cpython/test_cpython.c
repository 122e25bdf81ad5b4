/* SPDX-License-Identifier: MIT */
/* CPython's frames, in made-up memory of each version. With a folder as its argument, this writes the fuzzer's seeds.
 */
#include "image.h"
#include "support/faults.h"
#include "support/unit.h"

#define CODE_SIZE 16

static const uint8_t versions[][2] = {{9}, {10}, {11}, {12}, {13}, {13, 1}, {14}, {14, 1}, {15}};

/* One thread, in which main calls work. Another function, other, is not running. */
struct fake {
    struct image image;
    struct rs_cpython_process process;
    const struct rs_cpython_layout *layout;
    struct rs_cpython_codes codes;
    struct rs_cpython_thread thread;
    uint64_t main_frame, work_frame, work, other;
    unsigned copies;
    uint8_t bytes[8192];
};

static uint64_t allocate(struct fake *fake, size_t size)
{
    fake->image.size += rs_align_up(size, 8);
    return IMAGE_BASE + fake->image.size - rs_align_up(size, 8);
}

static void put_bytes(struct fake *fake, uint64_t address, const void *data, size_t size)
{
    memcpy(fake->bytes + (address - IMAGE_BASE), data, size);
}

#define PUT(fake, address, type, value) put_bytes(fake, address, &(type){(type)(value)}, sizeof(type))

static uint64_t add_text(struct fake *fake, const void *characters, size_t length, unsigned width)
{
    const struct rs_cpython_layout *layout = fake->layout;
    size_t start = width == 1 ? layout->text_ascii_data : layout->text_wide_data;
    uint64_t text = allocate(fake, start + length * width);
    PUT(fake, text + layout->text_length, uint64_t, length);
    PUT(fake, text + layout->text_state, uint32_t, (width | 8 | (width == 1) << 4) << layout->text_kind_shift);
    put_bytes(fake, text + start, characters, length * width);
    return text;
}

/* Its first four bytes of code are on its first line, and the rest two lines on. */
static uint64_t add_code(struct fake *fake, const char *name, int first_line)
{
    const struct rs_cpython_layout *layout = fake->layout;
    const char *table = layout->minor == 9 ? "\4\2\0\0" : layout->minor == 10 ? "\4\0\14\2" : "\351\0\355\4";
    uint64_t code = allocate(fake, RS_MAX(layout->code_instructions, layout->code_lines + 8) + (size_t)CODE_SIZE);
    uint64_t lines = allocate(fake, layout->bytes_data + 4);
    PUT(fake, lines + layout->object_size, uint64_t, 4);
    put_bytes(fake, lines + layout->bytes_data, table, 4);
    PUT(fake, code + layout->object_type, uint64_t, IMAGE_CODE_TYPE);
    PUT(fake, code + layout->object_size, uint64_t, CODE_SIZE / 2);
    PUT(fake, code + layout->code_name, uint64_t, add_text(fake, name, strlen(name), 1));
    PUT(fake, code + layout->code_file, uint64_t, add_text(fake, (uint16_t[]){0xe9, 0x5408, 0xdcff}, 3, 2));
    PUT(fake, code + layout->code_first_line, int32_t, first_line);
    PUT(fake, code + layout->code_lines, uint64_t, lines);
    return code;
}

static void run_code(struct fake *fake, uint64_t frame, uint64_t code, unsigned offset)
{
    const struct rs_cpython_layout *layout = fake->layout;
    PUT(fake, frame + layout->frame_code, uint64_t, code);
    if (layout->minor >= 11) {
        PUT(fake, frame + layout->frame_instruction, uint64_t, code + layout->code_instructions + offset);
        return;
    }
    PUT(fake, frame + layout->frame_instruction, int32_t, layout->minor == 9 ? offset : offset / 2);
    PUT(fake, frame + layout->frame_state, uint8_t, layout->executing);
}

static uint64_t add_frame(struct fake *fake, uint64_t previous)
{
    uint64_t frame = allocate(fake, 128);
    PUT(fake, frame + fake->layout->frame_previous, uint64_t, previous);
    return frame;
}

static void add_thread(struct fake *fake, uint64_t frame)
{
    const struct rs_cpython_layout *layout = fake->layout;
    uint64_t interpreter = allocate(fake, 128), thread = allocate(fake, 200);
    PUT(fake, IMAGE_BASE + layout->runtime_interpreters, uint64_t, interpreter);
    PUT(fake, interpreter + layout->interpreter_threads, uint64_t, thread);
    PUT(fake, thread + layout->thread_interpreter, uint64_t, interpreter);
    PUT(fake, thread + layout->thread_pthread, uint64_t, IMAGE_PTHREAD);
    if (layout->cframe_previous) {
        uint64_t cframe = allocate(fake, 24);
        PUT(fake, cframe + layout->cframe_frame, uint64_t, frame);
        PUT(fake, cframe + layout->cframe_previous, uint64_t, allocate(fake, 24));
        frame = cframe;
    }
    PUT(fake, thread + layout->thread_frame, uint64_t, frame);
    fake->thread = (struct rs_cpython_thread){thread, IMAGE_PTHREAD};
}

static void make_fake(struct fake *fake, size_t version)
{
    *fake = (struct fake){{fake->bytes, 64}, .layout = &fake->process.python.layout, .codes = RS_CPYTHON_CODES_INIT};
    memcpy(fake->bytes, versions[version], 2);
    assert_true(image_interpreter(&fake->image, &fake->process.python));
    const struct rs_cpython_layout *layout = fake->layout;
    uint64_t shim = layout->first_shim_owner ? add_frame(fake, 0) : 0;
    if (shim)
        PUT(fake, shim + layout->frame_owner, uint8_t, layout->first_shim_owner);
    fake->main_frame = add_frame(fake, shim);
    if (layout->frame_is_entry)
        PUT(fake, fake->main_frame + layout->frame_is_entry, uint8_t, 1);
    fake->work_frame = add_frame(fake, fake->main_frame);
    run_code(fake, fake->main_frame, add_code(fake, "main", 10), 2);
    run_code(fake, fake->work_frame, fake->work = add_code(fake, "work", 20), 8);
    fake->other = add_code(fake, "other", 30);
    add_thread(fake, fake->work_frame);
}

/* Outermost first, with "?" for a frame that failed. False when out of memory. */
static bool read_fake(struct fake *fake, char text[static 256])
{
    struct rs_cpython_reader *reader = rs_cpython_reader_new(&fake->codes, image_copy, &fake->image);
    const struct rs_cpython_stack *stack =
        reader ? rs_cpython_reader_read(reader, &fake->process, &fake->thread, false) : NULL;
    struct rs_cpython_place place = {0};
    size_t length = 0;
    text[0] = '\0';
    for (size_t i = stack ? RS_MIN(stack->head.count, 8) : 0; i-- > 0;) {
        bool is_known = rs_cpython_codes_find(&fake->codes, &stack->frames[i], &place);
        if (is_known && !fault_was_injected())
            assert_string_equal(rs_buffer_string(&place.file), "é合\377");
        length += (size_t)snprintf(text + length, 256 - length, is_known ? " %s:%u" : " ?",
                                   rs_buffer_string(&place.name), place.line);
    }
    rs_buffer_free(&place.name);
    rs_buffer_free(&place.file);
    rs_cpython_reader_free(reader);
    return reader;
}

static void free_fake(struct fake *fake)
{
    rs_vector_free(&fake->thread.last);
    rs_cpython_process_free(&fake->process);
    rs_cpython_codes_free(&fake->codes);
}

static void assert_reads(struct fake *fake, const char *wanted)
{
    char text[256];
    assert_true(read_fake(fake, text));
    assert_string_equal(text, wanted);
}

#define FOR_EACH_VERSION(fake)                                                                                         \
    for (size_t version = 0; version < RS_COUNT_OF(versions) && (make_fake(&(fake), version), true);                   \
         free_fake(&(fake)), version++)

TEST(each_version_gives_names_and_lines)
{
    struct fake fake;
    FOR_EACH_VERSION(fake)
    {
        assert_reads(&fake, " main:10 work:22");
    }
}

TEST(what_is_no_code_or_goes_round_gives_no_frame)
{
    struct fake fake;
    FOR_EACH_VERSION(fake)
    {
        PUT(&fake, fake.work + fake.layout->object_type, uint64_t, IMAGE_CODE_TYPE + 8);
        assert_reads(&fake, " ?");
        PUT(&fake, fake.work + fake.layout->object_type, uint64_t, IMAGE_CODE_TYPE);
        PUT(&fake, fake.work_frame + fake.layout->frame_previous, uint64_t, 8);
        assert_reads(&fake, " ?");
        PUT(&fake, fake.work_frame + fake.layout->frame_previous, uint64_t, fake.work_frame);
        assert_reads(&fake, " ?");
    }
}

static void leave(struct fake *fake, uint64_t code)
{
    run_code(fake, fake->work_frame, code, 10);
    if (fake->layout->minor < 11)
        PUT(fake, fake->work_frame + fake->layout->frame_state, uint8_t, !fake->layout->executing);
    else
        PUT(fake, code + fake->layout->code_instructions + 10, uint8_t, fake->layout->exits[0]);
}

TEST(a_frame_that_has_returned_is_kept_only_under_a_known_caller)
{
    struct fake fake;
    FOR_EACH_VERSION(fake)
    {
        assert_reads(&fake, " main:10 work:22");
        leave(&fake, fake.other);
        assert_reads(&fake, " main:10");
        leave(&fake, fake.work);
        uint64_t main_code;
        memcpy(&main_code, fake.bytes + (fake.main_frame + fake.layout->frame_code - IMAGE_BASE), sizeof main_code);
        run_code(&fake, fake.main_frame, main_code, 8);
        assert_reads(&fake, " main:10 work:22");
    }
}

static void show_other_once(struct image *image)
{
    struct fake *fake = RS_CONTAINER_OF(image, struct fake, image);
    run_code(fake, fake->work_frame, fake->copies++ ? fake->work : fake->other, 8);
}

TEST(a_call_that_one_copy_alone_shows_is_not_believed)
{
    struct fake fake;
    FOR_EACH_VERSION(fake)
    {
        assert_reads(&fake, " main:10 work:22");
        fake.image.before_copy = show_other_once;
        assert_reads(&fake, " main:10 ?");
    }
}

TEST(code_at_a_used_address_has_its_own_name)
{
    struct fake fake;
    FOR_EACH_VERSION(fake)
    {
        uint64_t name;
        assert_reads(&fake, " main:10 work:22");
        memcpy(&name, fake.bytes + (fake.work + fake.layout->code_name - IMAGE_BASE), sizeof name);
        put_bytes(&fake, name + fake.layout->text_ascii_data, "rest", 4);
        assert_reads(&fake, " main:10 rest:22");
    }
}

TEST(lines_that_a_table_does_not_give_are_unknown)
{
    static const struct {
        unsigned minor;
        const char *table;
        size_t size;
        int32_t offset;
        uint32_t line;
    } cases[] = {
        {9, "\2\177\0\1\2\376", 6, 2, 228},
        {9, "\2\177\0\1\2\376", 6, 4, 226},
        {10, "\2\1\2\200\2\1", 6, 2, 0},
        {10, "\2\1\2\200\2\1", 6, 4, 102},
        {10, "\2\1", 2, 2, 0},
        {11, "\330\0\0\370\200\0", 6, 0, 101},
        {11, "\330\0\0\370\200\0", 6, 2, 0},
        {11, "\330\0\0\370\200\0", 6, 4, 101},
        {11, "\360\103\1\0\0\0", 6, 0, 67},
        {11, "\350\100", 2, 0, 0},
        {11, "", 0, -2, 100},
    };
    for (size_t i = 0; i < RS_COUNT_OF(cases); i++)
        assert_int_equal(rs_cpython_line(cases[i].minor, cases[i].table, cases[i].size, 100, cases[i].offset),
                         cases[i].line);
}

static int read_with_faults(void *context RS_UNUSED, struct rs_error *error)
{
    struct fake fake;
    char text[256];
    make_fake(&fake, 2);
    bool is_read = read_fake(&fake, text);
    free_fake(&fake);
    assert_null(strstr(text, "other"));
    return is_read ? 0 : rs_fail_memory(error);
}

TEST(any_call_may_fail)
{
    assert_true(sweep_faults(read_with_faults, NULL) > 0);
}

static bool write_seeds(const char *folder)
{
    struct fake fake;
    bool is_written = true;
    FOR_EACH_VERSION(fake)
    {
        char path[4096];
        snprintf(path, sizeof path, "%s/3.%u%s", folder, fake.layout->minor, fake.layout->is_free_threaded ? "t" : "");
        FILE *file = fopen(path, "wb");
        is_written &= file && fwrite(fake.bytes, fake.image.size, 1, file) == 1;
        is_written &= file && fclose(file) == 0;
    }
    return is_written;
}

int main(int argc, char **argv)
{
    if (argc > 1)
        return !write_seeds(argv[1]);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_version_gives_names_and_lines),
        cmocka_unit_test(what_is_no_code_or_goes_round_gives_no_frame),
        cmocka_unit_test(a_frame_that_has_returned_is_kept_only_under_a_known_caller),
        cmocka_unit_test(a_call_that_one_copy_alone_shows_is_not_believed),
        cmocka_unit_test(code_at_a_used_address_has_its_own_name),
        cmocka_unit_test(lines_that_a_table_does_not_give_are_unknown),
        cmocka_unit_test(any_call_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
