/* SPDX-License-Identifier: MIT */
/* The NAMES section, of this program's own code; and running out of memory on the way. */
#include <unistd.h>

#include "symbol/world.h"

#define PROBE ((uintptr_t)world_close)
#define STRIDE 97

/* The linker sends the library's allocations here. */
static _Thread_local long allocations_left = -1;
void *__real_malloc(size_t size), *__real_calloc(size_t count, size_t size), *__real_realloc(void *old, size_t size);
void *__wrap_malloc(size_t size), *__wrap_calloc(size_t count, size_t size), *__wrap_realloc(void *old, size_t size);

static bool allocation_fails(void)
{
    return allocations_left >= 0 && allocations_left-- == 0;
}

void *__wrap_malloc(size_t size)
{
    return allocation_fails() ? NULL : __real_malloc(size);
}

void *__wrap_calloc(size_t count, size_t size)
{
    return allocation_fails() ? NULL : __real_calloc(count, size);
}

void *__wrap_realloc(void *old, size_t size)
{
    return allocation_fails() ? NULL : __real_realloc(old, size);
}

static void print_frame(struct rs_buffer *text, const struct rs_source_frame *frame)
{
    rs_buffer_printf(text, "%s %s:%u;", frame->raw_name ? frame->raw_name : "", frame->file ? frame->file : "",
                     frame->line);
}

static void describe_all(struct world *world, struct rs_placement code, struct rs_buffer *text)
{
    for (uint64_t offset = code.offset; offset < code.offset + code.end - code.start; offset += STRIDE) {
        struct rs_symbol symbol;
        assert_int_equal(rs_symbolize(world->symbolizer, code.object, 0, offset, RS_SYMBOLIZE_INLINE, &symbol), 0);
        print_frame(text, &symbol.function);
        for (uint32_t i = 0; i < symbol.inline_count; i++)
            print_frame(text, &symbol.inlines[i]);
        if (symbol.function.name)
            rs_buffer_printf(text, "%jx+%jx\n", (uintmax_t)symbol.start, (uintmax_t)symbol.size);
    }
}

/* Records a link to this program, which is then removed. */
static struct rs_mapping_facts record(struct rs_buffer *section, struct rs_buffer *description)
{
    struct world world = {0};
    struct rs_error error;
    struct rs_mapping_facts facts = own_mapping(PROBE);
    assert_int_equal(symlink(facts.path, "program"), 0);
    facts.path = absolute("program");
    world_open(&world, (struct rs_objects_options){.live = true});
    struct rs_placement code = world_map(&world, facts);
    struct rs_names_builder *builder = rs_names_builder_new(world.symbolizer, true, &error);
    /* In two rounds and out of order, as a recorder that writes checkpoints adds them. */
    for (uint64_t round = 2; round--;) {
        for (uint64_t offset = round * STRIDE; offset < facts.length; offset += STRIDE + round * STRIDE)
            assert_int_equal(rs_names_builder_add(builder, code.object, code.offset + offset), 0);
        assert_int_equal(rs_names_builder_add(builder, code.object, code.offset + PROBE - code.start), 0);
        section->size = 0;
        assert_ok(rs_names_builder_write(builder, 0, section, &error), error);
    }
    if (description)
        describe_all(&world, code, description);
    rs_names_builder_free(builder);
    world_close(&world);
    assert_int_equal(unlink("program"), 0);
    return facts;
}

static void set_section(struct world *world, uint32_t version, const void *data, size_t size)
{
    assert_int_equal(rs_header_set_section(&world->header, RS_SECTION_NAMES, version, data, size, NULL), 0);
}

TEST(the_section_alone_gives_the_same_answers)
{
    struct rs_buffer section = {0}, expected = {0}, found = {0};
    struct rs_mapping_facts facts = record(&section, &expected);
    struct world world = {0};
    set_section(&world, RS_NAMES_VERSION, section.data, section.size);
    world_open(&world, (struct rs_objects_options){0});
    struct rs_placement code = world_map(&world, facts);
    describe_all(&world, code, &found);
    assert_contains(rs_buffer_string(&expected), "rs_symbolize");
    assert_string_equal(rs_buffer_string(&found), rs_buffer_string(&expected));
    assert_true(section.size < expected.size / 4);
    assert_true(rs_object_build_id(code.object).size > 0);

    facts.identity.inode++;
    assert_string_equal(world_name(&world, world_map(&world, facts), PROBE, 0), "");
    world_close(&world);
    rs_buffer_free(&section);
    rs_buffer_free(&expected);
    rs_buffer_free(&found);
}

TEST(a_pipe_brings_the_section_last)
{
    struct rs_buffer section = {0};
    struct rs_mapping_facts facts = record(&section, NULL);
    struct world world = {0};
    world_open(&world, (struct rs_objects_options){0});
    struct rs_placement code = world_map(&world, facts);
    assert_string_equal(world_name(&world, code, PROBE, 0), "");
    set_section(&world, RS_NAMES_VERSION, section.data, section.size);
    assert_int_equal(rs_objects_reread_header(world.objects, NULL), 0);
    assert_string_equal(world_name(&world, code, PROBE, 0), "world_close");
    world_close(&world);
    rs_buffer_free(&section);
}

TEST(a_damaged_or_newer_section_is_left_alone_with_a_warning)
{
    struct rs_buffer section = {0};
    struct rs_mapping_facts facts = record(&section, NULL);
    for (uint32_t newer = 0; newer < 2; newer++) {
        struct world world = {0};
        set_section(&world, RS_NAMES_VERSION + newer, section.data, section.size - !newer);
        world_open(&world, (struct rs_objects_options){0});
        assert_string_equal(world_name(&world, world_map(&world, facts), PROBE, 0), "");
        assert_contains(rs_buffer_string(&world.warnings), newer ? "newer ringside" : "damaged");
        world_close(&world);
    }
    rs_buffer_free(&section);
}

/* Names one address, and appends a section for it when `section` is given. The name is right or absent. */
static bool name_and_write(const struct rs_header *header, const struct rs_mapping_facts *facts,
                           struct rs_buffer *section)
{
    struct rs_objects *objects = rs_objects_new(&(struct rs_objects_options){header, .live = section != NULL}, NULL);
    struct rs_symbolizer *symbolizer = objects ? rs_symbolizer_new(objects, NULL) : NULL;
    struct rs_names_builder *builder = symbolizer ? rs_names_builder_new(symbolizer, false, NULL) : NULL;
    struct rs_placement code;
    struct rs_symbol symbol = {0};
    uint64_t offset = facts->page_offset + PROBE - facts->start;
    bool good = builder && rs_objects_for_mapping(objects, facts, &code, NULL) == 0 &&
                rs_symbolize(symbolizer, code.object, 0, offset, RS_SYMBOLIZE_INLINE, &symbol) == 0 &&
                (!section || (rs_names_builder_add(builder, code.object, offset) == 0 &&
                              rs_names_builder_write(builder, 0, section, NULL) == 0));
    good = good && symbol.function.name && !symbol.synthetic;
    assert_true(!good || !strcmp(symbol.function.name, "world_close"));
    rs_names_builder_free(builder);
    rs_symbolizer_free(symbolizer);
    rs_objects_free(objects);
    return good;
}

TEST(any_allocation_may_fail)
{
    struct rs_mapping_facts facts = own_mapping(PROBE);
    struct rs_header header = {0};
    size_t descriptors = count_descriptors();
    for (int reading = 0; reading < 2; reading++) {
        long failing = 0;
        for (bool done = false; !done; failing++) {
            struct rs_buffer section = {0};
            allocations_left = failing;
            bool good = name_and_write(&header, &facts, reading ? NULL : &section);
            done = allocations_left >= 0;
            allocations_left = -1;
            assert_true(good || !done);
            if (done && !reading)
                assert_int_equal(rs_header_set_section(&header, RS_SECTION_NAMES, RS_NAMES_VERSION, section.data,
                                                       section.size, NULL),
                                 0);
            rs_buffer_free(&section);
        }
        assert_true(failing > 10);
    }
    assert_int_equal(count_descriptors(), descriptors);
    rs_header_free(&header);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_section_alone_gives_the_same_answers),
        cmocka_unit_test(a_pipe_brings_the_section_last),
        cmocka_unit_test(a_damaged_or_newer_section_is_left_alone_with_a_warning),
        cmocka_unit_test(any_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}
