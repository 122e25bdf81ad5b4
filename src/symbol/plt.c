/* SPDX-License-Identifier: MIT */
/*
 * Names the stubs of procedure linkage tables. Each linker lays them out in its own way, so nothing is assumed about
 * their order: a stub is named after the slot that its jump reads.
 */
#include <stdio.h>

#include "base/map.h"
#include "symbol/elf_symbols.h"

#define PLT_SECTION_LIMIT 8

#ifndef R_AARCH64_IRELATIVE /* musl lacks it */
#define R_AARCH64_IRELATIVE 1032
#endif

struct reader {
    const struct rs_elf *elf;
    struct rs_symbol_table *functions, *table;
    struct rs_elf_symbols imports;
    struct rs_map names_by_slot;
    RS_VECTOR(const char *) names_by_index; /* in the order of .rela.plt */
    bool failed;
};

static bool is_plt(const struct rs_elf_section *section)
{
    return section->type == SHT_PROGBITS && section->flags & SHF_EXECINSTR &&
           (!strncmp(section->name, ".plt", 4) || !strcmp(section->name, ".iplt"));
}

bool rs_elf_is_in_plt(const struct rs_elf *elf, uint64_t address)
{
    for (size_t i = 0; i < elf->sections.count; i++)
        if (address - elf->sections.items[i].address < elf->sections.items[i].size && is_plt(&elf->sections.items[i]))
            return true;
    return false;
}

static const char *relocation_name(struct reader *reader, uint64_t info, uint64_t addend)
{
    bool is_wide = reader->elf->address_size == 8;
    uint64_t symbol = is_wide ? ELF64_R_SYM(info) : ELF32_R_SYM(info);
    uint64_t type = is_wide ? ELF64_R_TYPE(info) : ELF32_R_TYPE(info);
    if (symbol)
        return rs_elf_symbols_at(&reader->imports, (size_t)symbol).name;
    if (type != (reader->elf->machine == EM_AARCH64 ? R_AARCH64_IRELATIVE : R_X86_64_IRELATIVE))
        return "";
    const struct rs_table_symbol *resolver = rs_symbol_table_find(reader->functions, addend);
    return resolver && resolver->start == addend ? resolver->name : "";
}

static void read_relocations(struct reader *reader, const struct rs_elf_section *section)
{
    const struct rs_elf *elf = reader->elf;
    void *bytes = rs_elf_load(elf, section->offset, section->size);
    struct rs_cursor cursor = rs_cursor_over(bytes, (size_t)section->size, elf->swap);
    bool is_indexed = strstr(section->name, ".plt") != NULL;
    reader->failed |= !bytes;
    while (rs_cursor_left(&cursor) && !reader->failed) {
        uint64_t slot = rs_elf_word(elf, &cursor), info = rs_elf_word(elf, &cursor);
        const char *name = relocation_name(reader, info, section->type == SHT_RELA ? rs_elf_word(elf, &cursor) : 0);
        struct rs_map_entry *entry = *name ? rs_map_insert(&reader->names_by_slot, slot) : NULL;
        if (entry)
            entry->pointer = (void *)name;
        reader->failed = (*name && !entry) || (is_indexed && !rs_vector_push(&reader->names_by_index, name));
    }
    free(bytes);
}

static void add_stub(struct reader *reader, const char *target, uint64_t start, uint64_t bound)
{
    if (!target || !*target)
        return;
    size_t length = strnlen(target, 4 * RS_KIB), size = length + sizeof "@plt";
    char *name = rs_arena_alloc(&reader->table->names, size);
    if (name)
        snprintf(name, size, "%.*s@plt", (int)RS_MIN(length, strcspn(target, "@")), target);
    struct rs_table_symbol symbol = {.start = start, .size = bound, .name = name, .is_code = true};
    reader->failed |= !name || !rs_symbol_table_add(reader->table, symbol);
}

/* Instructions are little-endian on all these machines. */
static uint32_t word_at(const uint8_t *code)
{
    return code[0] | (uint32_t)code[1] << 8 | (uint32_t)code[2] << 16 | (uint32_t)code[3] << 24;
}

static uint64_t x86_slot(const struct rs_elf *elf, const uint8_t *jump, uint64_t address)
{
    int64_t operand = (int32_t)word_at(jump + 2);
    if (jump[1] == 0x25) /* jmp *operand(%rip), or on i386 jmp *operand */
        return elf->machine == EM_X86_64 ? address + 6 + (uint64_t)operand : (uint32_t)operand;
    const struct rs_elf_section *got = rs_elf_section_named(elf, ".got.plt"); /* jmp *operand(%ebx) */
    return got && elf->machine == EM_386 ? (uint32_t)(got->address + (uint64_t)operand) : 0;
}

static void scan_x86(struct reader *reader, const uint8_t *code, size_t size, uint64_t address)
{
    static const uint8_t endbr64_push[] = {0xf3, 0x0f, 0x1e, 0xfa, 0x68};
    for (size_t at = 0; at + 6 <= size; at++) {
        if (code[at] == 0xff && (code[at + 1] == 0x25 || code[at + 1] == 0xa3)) {
            /* Stubs take 16 bytes, or 8 when they are only this jump, perhaps with a prefix. */
            size_t start = at % 8 <= 1 ? at & ~(size_t)7 : at & ~(size_t)15;
            uint64_t slot = x86_slot(reader->elf, code + at, address + at);
            add_stub(reader, rs_map_pointer(&reader->names_by_slot, slot), address + start, 16 - start % 16);
        } else if (at % 16 == 0 && at + 9 <= size && !memcmp(code + at, endbr64_push, sizeof endbr64_push)) {
            /* With indirect branch tracking, the half that binds lazily has only the relocation's index. */
            uint32_t index = word_at(code + at + sizeof endbr64_push);
            if (index < reader->names_by_index.count)
                add_stub(reader, reader->names_by_index.items[index], address + at, 16);
        }
    }
}

static void scan_arm64(struct reader *reader, const uint8_t *code, size_t size, uint64_t address)
{
    const uint32_t bti_c = 0xd503245f;
    for (size_t at = 0; at + 8 <= size; at += 4) {
        /* adrp x16, PAGE; ldr x17, [x16, OFFSET] */
        uint32_t adrp = word_at(code + at), ldr = word_at(code + at + 4);
        if ((adrp & 0x9f00001f) != 0x90000010 || (ldr & 0xffc003ff) != 0xf9400211)
            continue;
        uint64_t pages = (adrp >> 5 & 0x7ffff) << 2 | (adrp >> 29 & 3), sign = 1 << 20;
        uint64_t slot = ((address + at) & ~UINT64_C(0xfff)) + (((pages ^ sign) - sign) << 12) + (ldr >> 10 & 0xfff) * 8;
        size_t start = at && word_at(code + at - 4) == bti_c ? at - 4 : at;
        add_stub(reader, rs_map_pointer(&reader->names_by_slot, slot), address + start, RS_MIN(24, size - start));
    }
}

static void scan_section(struct reader *reader, const struct rs_elf_section *section)
{
    uint8_t *code = rs_elf_load(reader->elf, section->offset, section->size);
    if (!code)
        reader->failed = true;
    else if (reader->elf->machine == EM_AARCH64)
        scan_arm64(reader, code, (size_t)section->size, section->address);
    else if (reader->elf->machine == EM_X86_64 || reader->elf->machine == EM_386)
        scan_x86(reader, code, (size_t)section->size, section->address);
    free(code);
}

bool rs_elf_read_plt(const struct rs_elf *elf, struct rs_symbol_table *functions, struct rs_symbol_table *table)
{
    struct reader reader = {.elf = elf, .functions = functions, .table = table};
    const struct rs_elf_section *imports = rs_elf_section_typed(elf, SHT_DYNSYM), *sections = elf->sections.items;
    reader.failed = imports && !rs_elf_symbols_load(elf, imports, &reader.imports);
    for (size_t i = 0, read = 0; i < elf->sections.count && read < PLT_SECTION_LIMIT; i++) {
        if ((sections[i].type == SHT_RELA || sections[i].type == SHT_REL) && sections[i].flags & SHF_ALLOC) {
            read_relocations(&reader, &sections[i]);
            read++;
        }
    }
    for (size_t i = 0, read = 0; i < elf->sections.count && read < PLT_SECTION_LIMIT; i++) {
        if (is_plt(&sections[i])) {
            scan_section(&reader, &sections[i]);
            read++;
        }
    }
    free(reader.imports.entries);
    free(reader.imports.strings);
    rs_map_free(&reader.names_by_slot);
    rs_vector_free(&reader.names_by_index);
    if (!reader.failed && rs_symbol_table_finish(table))
        return true;
    rs_symbol_table_free(table);
    return false;
}
