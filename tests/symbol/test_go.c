/* SPDX-License-Identifier: MIT */
/* Go's function table, in small made-up programs. With a folder as its argument, this writes the fuzzer's seeds. */
#include "support/faults.h"
#include "support/unit.h"
#include "symbol/go.h"

#define BASE 0x400000
#define TEXT 0x401000
#define INNER_NAME 11

/* Two functions: main.outer, of 32 bytes, which has main.inner[int] inlined from 8 to 16; and one with no bounds. */
struct image {
    Elf64_Ehdr elf;
    Elf64_Phdr segments[2];
    uint32_t magic;
    uint8_t padding[2], quantum, word_size;
    uint64_t header[8];
    char names[32];
    uint32_t units[2];
    char files[16];
    uint8_t values[40];
    uint32_t functions[44];
    uint32_t funcdata[6];
    uint64_t module[48];
    Elf64_Dyn dynamic[3];
    Elf64_Rela relocation;
};

#define AT(member) offsetof(struct image, member)

static void fill_tables(struct image *image, bool is_1_20)
{
    static const uint8_t values[] = {0,  2, 4,  32, 28, 0,      /* 1: frame sizes 0 and 16 */
                                     2,  8, 2,  8,  1,  16, 0,  /* 6: files 0, 1 and 0 */
                                     22, 8, 20, 8,  17, 16, 0,  /* 13: lines 10, 20 and 11 */
                                     0,  8, 2,  8,  1,  16, 0}; /* 20: inlined calls -1, 0 and -1 */
    static const uint32_t start[] = {0, 20, 64, 100, 96, /* the record: */ 0, 0, 0, 0, 1, 6, 13, 3, 0};
    const uint8_t flags_and_count[] = {0, 0, 0, 4};
    const uint32_t tables[] = {0, 0, 20, UINT32_MAX, UINT32_MAX, UINT32_MAX, 4};
    memcpy(image->names, "main.outer\0main.inner[int]", 27);
    memcpy(image->files, "/a.go\0/b.go", 12);
    image->units[1] = 6;
    memcpy(image->values, values, sizeof values);
    memcpy(image->functions, start, sizeof start);
    uint32_t *rest = image->functions + RS_COUNT_OF(start) + is_1_20;
    memcpy(rest, flags_and_count, sizeof flags_and_count);
    memcpy(rest + 1, tables, sizeof tables);
    image->functions[25] = 64;
    image->funcdata[is_1_20 ? 2 : 4] = INNER_NAME;
    image->funcdata[is_1_20 ? 3 : 5] = 4;
}

static struct image make_image(bool is_1_20)
{
    struct image image = {
        .elf = {ELFMAG, ET_EXEC, EM_X86_64, EV_CURRENT, .e_phoff = AT(segments), .e_ehsize = sizeof(Elf64_Ehdr),
                .e_phentsize = sizeof(Elf64_Phdr), .e_phnum = 2},
        .segments = {{PT_LOAD, PF_R | PF_W, 0, BASE, .p_filesz = sizeof image},
                     {PT_DYNAMIC, PF_R, AT(dynamic), .p_filesz = sizeof image.dynamic}},
        .magic = 0xfffffff0 + is_1_20,
        .quantum = 1,
        .word_size = 8,
        .header = {2},
        .dynamic = {{DT_RELA, {BASE + AT(relocation)}}, {DT_RELASZ, {sizeof(Elf64_Rela)}}},
        /* Only this gives the address of the header. */
        .relocation = {BASE + AT(module), R_X86_64_RELATIVE, BASE + AT(magic)},
    };
    image.elf.e_ident[EI_CLASS] = ELFCLASS64;
    image.elf.e_ident[EI_DATA] = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? ELFDATA2MSB : ELFDATA2LSB;
    image.elf.e_ident[EI_VERSION] = EV_CURRENT;
    const size_t parts[] = {AT(names), AT(units), AT(files), AT(values), AT(functions), AT(funcdata)};
    for (size_t i = 0; i < 5; i++) {
        image.header[3 + i] = parts[i] - AT(magic);
        image.module[1 + 3 * i] = BASE + parts[i];
        image.module[2 + 3 * i] = image.module[3 + 3 * i] = parts[i + 1] - parts[i];
    }
    image.module[16] = BASE + AT(functions);
    image.module[17] = 3;
    image.module[20] = image.module[22] = TEXT;
    image.module[21] = TEXT + 96;
    image.module[38] = BASE + AT(module) + 200; /* zeroes, which could pass for the first function's name */
    image.module[is_1_20 ? 40 : 39] = BASE + AT(funcdata);
    fill_tables(&image, is_1_20);
    return image;
}

/* As "name file:line < ...", in a buffer that the next call reuses. */
static const char *describe(const struct image *image, uint64_t offset)
{
    static char text[256];
    struct rs_elf *elf = rs_elf_from_memory(image, sizeof *image, NULL);
    struct rs_go_names names = {elf ? rs_go_table_new(elf) : NULL};
    struct rs_answer answer;
    rs_answer_clear(&answer);
    rs_go_describe(&names, TEXT + offset, true, &answer);
    text[0] = '\0';
    for (const struct rs_source_frame *frame = answer.frames; frame < answer.frames + answer.count; frame++)
        snprintf(text + strlen(text), sizeof text - strlen(text), "%s%s %s:%u", *text ? " < " : "", frame->raw_name,
                 frame->file ? frame->file : "?", frame->line);
    rs_go_names_free(&names);
    rs_elf_release(elf);
    return text;
}

TEST(both_formats_give_names_lines_and_inlined_calls)
{
    for (int is_1_20 = 0; is_1_20 < 2; is_1_20++) {
        struct image image = make_image(is_1_20);
        assert_string_equal(describe(&image, 0), "main.outer /a.go:10");
        assert_string_equal(describe(&image, 8), "main.inner[...] /b.go:20 < main.outer /a.go:10");
        assert_string_equal(describe(&image, 31), "main.outer /a.go:11");
        assert_string_equal(describe(&image, 32), "");
        assert_string_equal(describe(&image, 70), "");
    }
}

TEST(inlined_calls_that_cannot_be_read_lend_no_line)
{
    struct image images[] = {make_image(true), make_image(true), make_image(true)};
    images[0].module[40] = 0;
    images[1].funcdata[2] = INNER_NAME + 1;
    images[2].funcdata[3] = 8; /* inlined into itself */
    for (size_t i = 0; i < RS_COUNT_OF(images); i++) {
        assert_string_equal(describe(&images[i], 8), "main.outer ?:0");
        assert_string_equal(describe(&images[i], 16), "main.outer /a.go:11");
    }
}

TEST(a_table_that_the_moduledata_does_not_bear_out_names_nothing)
{
    struct image images[] = {make_image(true), make_image(true), make_image(true), make_image(true)};
    images[0].magic++;
    images[1].header[6]++;
    images[2].module[21] += 16;
    images[3].module[14] = UINT64_MAX;
    for (size_t i = 0; i < RS_COUNT_OF(images); i++)
        assert_string_equal(describe(&images[i], 0), "");
}

static int describe_inlined(void *image, struct rs_error *error)
{
    const char *text = describe(image, 8);
    if (!*text)
        return rs_fail_memory(error);
    assert_non_null(strstr(text, "main.outer"));
    return 0;
}

TEST(any_call_may_fail)
{
    struct image image = make_image(true);
    assert_true(sweep_faults(describe_inlined, &image) > 0);
}

static bool write_seed(const char *folder, bool is_1_20)
{
    char path[4096];
    struct image image = make_image(is_1_20);
    snprintf(path, sizeof path, "%s/%s", folder, is_1_20 ? "1.20" : "1.18");
    FILE *file = fopen(path, "wb");
    if (!file)
        return false;
    bool is_written = fwrite(&image, sizeof image, 1, file) == 1;
    return fclose(file) == 0 && is_written;
}

int main(int argc, char **argv)
{
    if (argc > 1)
        return !write_seed(argv[1], false) || !write_seed(argv[1], true);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_formats_give_names_lines_and_inlined_calls),
        cmocka_unit_test(inlined_calls_that_cannot_be_read_lend_no_line),
        cmocka_unit_test(a_table_that_the_moduledata_does_not_bear_out_names_nothing),
        cmocka_unit_test(any_call_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
