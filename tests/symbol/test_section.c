/* SPDX-License-Identifier: MIT */
/* The NAMES section, of this program's own code; and faults on the way. */
#include <unistd.h>

#include "symbol/world.h"

#define PROBE ((uintptr_t)world_close)
#define STRIDE 97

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

struct attempt {
    struct rs_header header;
    struct rs_mapping_facts facts;
    bool recording;
};

static int keep_section(struct rs_names_builder *builder, struct rs_header *header, struct rs_error *error)
{
    struct rs_buffer section = {0};
    int result = rs_names_builder_write(builder, 0, &section, error);
    if (!result && !header->sections.count)
        result = rs_header_set_section(header, RS_SECTION_NAMES, RS_NAMES_VERSION, section.data, section.size, error);
    rs_buffer_free(&section);
    return result;
}

static int name_probe(struct attempt *attempt, struct rs_objects *objects, struct rs_symbolizer *symbolizer,
                      struct rs_error *error)
{
    struct rs_placement code;
    struct rs_symbol symbol;
    uint64_t offset = attempt->facts.page_offset + PROBE - attempt->facts.start;
    int result = rs_objects_for_mapping(objects, &attempt->facts, &code, error);
    if (result < 0)
        return result;
    if (rs_symbolize(symbolizer, code.object, 0, offset, RS_SYMBOLIZE_INLINE, &symbol) < 0)
        return rs_fail_memory(error);
    if (!symbol.function.name || symbol.synthetic)
        return rs_fail(error, ENOENT, "there is no name");
    assert_string_equal(symbol.function.name, "world_close");
    if (!attempt->recording)
        return 0;
    struct rs_names_builder *builder = rs_names_builder_new(symbolizer, false, error);
    if (!builder)
        return -ENOMEM;
    result = rs_names_builder_add(builder, code.object, offset) < 0 ? rs_fail_memory(error)
                                                                    : keep_section(builder, &attempt->header, error);
    rs_names_builder_free(builder);
    return result;
}

static int try_naming(void *context, struct rs_error *error)
{
    struct attempt *attempt = context;
    struct rs_objects *objects =
        rs_objects_new(&(struct rs_objects_options){&attempt->header, .live = attempt->recording}, error);
    struct rs_symbolizer *symbolizer = objects ? rs_symbolizer_new(objects, error) : NULL;
    int result = symbolizer ? name_probe(attempt, objects, symbolizer, error) : -error->code;
    rs_symbolizer_free(symbolizer);
    rs_objects_free(objects);
    return result;
}

TEST(a_fault_gives_the_right_name_or_none)
{
    skip_slow_sweep();
    struct attempt attempt = {.facts = own_mapping(PROBE), .recording = true};
    assert_true(sweep_faults(try_naming, &attempt) > 10);
    attempt.recording = false;
    assert_true(sweep_faults(try_naming, &attempt) > 5);
    rs_header_free(&attempt.header);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_section_alone_gives_the_same_answers),
        cmocka_unit_test(a_pipe_brings_the_section_last),
        cmocka_unit_test(a_damaged_or_newer_section_is_left_alone_with_a_warning),
        cmocka_unit_test(a_fault_gives_the_right_name_or_none),
    };
    return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}
