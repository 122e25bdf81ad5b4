/* SPDX-License-Identifier: MIT */
#include "object/elf_dynamic.h"

#define DYNAMIC_LIMIT (64 * RS_KIB)
/* Each symbol is looked for among them. Linkers make two to six. */
#define SEGMENT_LIMIT 64
/* A chain holds the symbols of one bucket. */
#define CHAIN_LIMIT (64 * RS_KIB)

/* The tables are given by their offsets, or 0. */
struct dynamic {
    uint64_t symbols, strings, strings_size, hash, gnu_hash;
};

/* A cursor on as many of these bytes as the file has. They take the place of *bytes, which is for free(). */
static struct rs_cursor load_bytes(const struct rs_elf *elf, uint64_t offset, uint64_t size, void **bytes)
{
    size = offset < elf->size ? RS_MIN(size, elf->size - offset) : 0;
    free(*bytes);
    *bytes = rs_elf_load(elf, offset, size);
    return rs_cursor_over(*bytes, (size_t)size, elf->swap);
}

/* glibc relocates the pointers in place on most machines, and musl does not. */
static uint64_t offset_of(const struct rs_elf *elf, uint64_t pointer, uint64_t bias)
{
    uint64_t offset;
    return rs_elf_offset_of(elf, pointer - bias, &offset) || rs_elf_offset_of(elf, pointer, &offset) ? offset : 0;
}

static struct dynamic read_dynamic(const struct rs_elf *elf, const struct rs_elf_segment *segment, uint64_t bias)
{
    struct dynamic dynamic = {0};
    void *bytes = NULL;
    struct rs_cursor cursor = load_bytes(elf, segment->offset, RS_MIN(segment->size, DYNAMIC_LIMIT), &bytes);
    for (uint64_t tag; (tag = rs_elf_word(elf, &cursor)) != DT_NULL;) {
        uint64_t value = rs_elf_word(elf, &cursor);
        if (tag == DT_SYMTAB)
            dynamic.symbols = offset_of(elf, value, bias);
        else if (tag == DT_STRTAB)
            dynamic.strings = offset_of(elf, value, bias);
        else if (tag == DT_STRSZ)
            dynamic.strings_size = value;
        else if (tag == DT_HASH)
            dynamic.hash = offset_of(elf, value, bias);
        else if (tag == DT_GNU_HASH)
            dynamic.gnu_hash = offset_of(elf, value, bias);
    }
    free(bytes);
    return dynamic;
}

/* The last symbol ends the chain of the last bucket, and a chain's last word is odd. */
static uint64_t count_by_gnu_hash(const struct rs_elf *elf, uint64_t table, void **bytes)
{
    struct rs_cursor cursor = load_bytes(elf, table, 16, bytes);
    uint64_t bucket_count = rs_cursor_u32(&cursor), first_hashed = rs_cursor_u32(&cursor);
    uint64_t buckets = table + 16 + (uint64_t)rs_cursor_u32(&cursor) * elf->address_size, last = 0;
    for (cursor = load_bytes(elf, buckets, 4 * bucket_count, bytes); rs_cursor_left(&cursor);) {
        uint64_t first = rs_cursor_u32(&cursor);
        last = RS_MAX(last, first);
    }
    if (last < first_hashed)
        return 0;
    cursor = load_bytes(elf, buckets + 4 * (bucket_count + last - first_hashed), CHAIN_LIMIT, bytes);
    while (!cursor.failed && !(rs_cursor_u32(&cursor) & 1))
        last++;
    return cursor.failed ? 0 : last + 1;
}

static uint64_t count_symbols(const struct rs_elf *elf, const struct dynamic *dynamic)
{
    void *bytes = NULL;
    uint64_t count = dynamic->gnu_hash ? count_by_gnu_hash(elf, dynamic->gnu_hash, &bytes) : 0;
    if (!count && dynamic->hash) {
        struct rs_cursor chain_count = load_bytes(elf, dynamic->hash + 4, 4, &bytes);
        count = rs_cursor_u32(&chain_count);
    }
    free(bytes);
    return count;
}

static bool add_symbols(struct rs_elf *elf, const struct rs_elf_segment *segment, uint64_t bias)
{
    struct dynamic dynamic = read_dynamic(elf, segment, bias);
    if (!dynamic.symbols || !dynamic.strings)
        return true;
    size_t entry_size = elf->address_size == 8 ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym);
    struct rs_elf_section strings = {".dynstr", SHT_STRTAB, .offset = dynamic.strings, .size = dynamic.strings_size};
    struct rs_elf_section symbols = {".dynsym", SHT_DYNSYM, .link = (uint32_t)elf->sections.count,
                                     .offset = dynamic.symbols, .size = count_symbols(elf, &dynamic) * entry_size};
    return rs_vector_push(&elf->sections, strings) && rs_vector_push(&elf->sections, symbols);
}

bool rs_elf_make_sections(struct rs_elf *elf, uint64_t bias)
{
    const struct rs_elf_segment *dynamic = NULL;
    elf->has_no_section_headers = true;
    for (size_t i = 0; i < RS_MIN(elf->segments.count, SEGMENT_LIMIT); i++) {
        const struct rs_elf_segment *segment = &elf->segments.items[i];
        struct rs_elf_section section = {"",
                                         SHT_PROGBITS,
                                         .flags = SHF_ALLOC | (segment->flags & PF_X ? SHF_EXECINSTR : 0),
                                         .address = segment->address,
                                         .offset = segment->offset,
                                         .size = segment->size};
        if (segment->type == PT_LOAD && !rs_vector_push(&elf->sections, section))
            return false;
        dynamic = segment->type == PT_DYNAMIC ? segment : dynamic;
    }
    return !dynamic || add_symbols(elf, dynamic, bias);
}
