/* SPDX-License-Identifier: MIT */
/*
 * The search is for the moduledata and not for the table's magic number: the table may have no section of its own, its
 * header no longer says where the code is, and a program may carry other Go programs as data.
 */
#include "object/go/module.h"

#include "object/go/table.h"

#define MAGIC_1_18 0xfffffff0
#define MAGIC_1_20 0xfffffff1
#define SEARCH_LIMIT (256 * RS_MIB)
#define REGION_LIMIT 8
#define CANDIDATE_LIMIT 64
#define DYNAMIC_LIMIT (64 * RS_KIB)
#define RELOCATIONS_AT_ONCE 512

/* The words of runtime.moduledata. A slice is three: its address, length and capacity. */
enum {
    HEADER,
    NAMES,
    UNITS = NAMES + 3,
    FILES = UNITS + 3,
    VALUES = FILES + 3,
    FUNCTIONS = VALUES + 3,
    INDEX = FUNCTIONS + 3,
    MIN_PC = INDEX + 4,
    MAX_PC,
    TEXT,
    FIRST_CANDIDATE = 38,
    MODULE_WORDS = FIRST_CANDIDATE + RS_GO_FUNCDATA_CANDIDATES
};

/* Writable data, as the program sees it if it is loaded at the file's own addresses. */
struct region {
    const struct rs_elf *elf;
    uint8_t *bytes;
    uint64_t address, size;
};

static uint64_t word_at(const struct region *region, uint64_t at, unsigned index)
{
    struct rs_cursor cursor = rs_cursor_over(region->bytes, (size_t)region->size, region->elf->swap);
    rs_cursor_seek(&cursor, at + (uint64_t)index * region->elf->address_size);
    return rs_elf_word(region->elf, &cursor);
}

/* The header is followed at once by the names, and those by the next table. */
static bool looks_like_module(const struct region *region, uint64_t at)
{
    uint64_t header = word_at(region, at, HEADER), names = word_at(region, at, NAMES);
    if (!header || names <= header || names - header > 256)
        return false;
    uint64_t size = word_at(region, at, NAMES + 1);
    return size && size == word_at(region, at, NAMES + 2) && word_at(region, at, UNITS) - (names + size) < 256;
}

static bool read_address(const struct rs_elf *elf, uint64_t address, void *data, size_t size)
{
    uint64_t offset;
    return rs_elf_offset_of(elf, address, &offset) && rs_elf_read(elf, offset, data, size);
}

/* The header gives each table's place too, and the two must agree. */
static bool read_header(const struct rs_elf *elf, const uint64_t *words, struct rs_go_module *module)
{
    uint8_t bytes[8 + 8 * sizeof(uint64_t)];
    if (!read_address(elf, words[HEADER], bytes, sizeof bytes))
        return false;
    struct rs_cursor header = rs_cursor_over(bytes, sizeof bytes, elf->swap);
    uint32_t magic = rs_cursor_u32(&header);
    uint16_t padding = rs_cursor_u16(&header);
    module->is_1_20 = magic == MAGIC_1_20;
    module->quantum = rs_cursor_u8(&header);
    uint8_t word_size = rs_cursor_u8(&header);
    uint64_t count = rs_elf_word(elf, &header);
    if ((magic != MAGIC_1_18 && magic != MAGIC_1_20) || padding || word_size != elf->address_size || !module->quantum ||
        module->quantum > 4 || !count || count >= UINT32_MAX || count + 1 != words[INDEX + 1])
        return false;
    module->function_count = (uint32_t)count;
    rs_cursor_array(&header, 2, word_size);

    struct rs_go_span *spans[] = {&module->names, &module->units, &module->files, &module->values, &module->functions};
    for (size_t i = 0; i < RS_COUNT_OF(spans); i++) {
        const uint64_t *slice = &words[NAMES + 3 * i];
        /* Some linkers give the length of the units in bytes, and others in entries. The next table bounds it. */
        spans[i]->size = spans[i] == &module->units ? words[FILES] - slice[0] : slice[1];
        if (slice[0] != words[HEADER] + rs_elf_word(elf, &header) ||
            !rs_elf_offset_of(elf, slice[0], &spans[i]->offset) || spans[i]->offset > elf->size ||
            spans[i]->size > elf->size - spans[i]->offset)
            return false;
    }
    return words[INDEX] == words[FUNCTIONS] && (count + 1) * 8 <= module->functions.size;
}

/* The runtime makes the same check. It fails where a linker has pulled the code apart, as on POWER. */
static bool has_code_in_place(const struct rs_elf *elf, const struct rs_go_module *module)
{
    uint32_t ends[2];
    if (!rs_elf_read(elf, module->functions.offset, &ends[0], sizeof *ends) ||
        !rs_elf_read(elf, module->functions.offset + 8 * (uint64_t)module->function_count, &ends[1], sizeof *ends))
        return false;
    struct rs_cursor cursor = rs_cursor_over(ends, sizeof ends, elf->swap);
    uint64_t start = module->text + rs_cursor_u32(&cursor), end = module->text + rs_cursor_u32(&cursor);
    return start == module->start && end == module->end && start < end;
}

static bool read_module(const struct region *region, uint64_t at, struct rs_go_module *module)
{
    uint64_t words[MODULE_WORDS];
    for (unsigned i = 0; i < MODULE_WORDS; i++)
        words[i] = word_at(region, at, i);
    *module = (struct rs_go_module){.text = words[TEXT], .start = words[MIN_PC], .end = words[MAX_PC]};
    memcpy(module->funcdata_candidates, &words[FIRST_CANDIDATE], sizeof module->funcdata_candidates);
    return read_header(region->elf, words, module) && has_code_in_place(region->elf, module);
}

static bool search(const struct region *region, struct rs_go_module *module)
{
    unsigned tried = 0, step = region->elf->address_size;
    for (uint64_t at = -region->address % step; at < region->size && tried < CANDIDATE_LIMIT; at += step) {
        if (!looks_like_module(region, at))
            continue;
        if (read_module(region, at, module))
            return true;
        tried++;
    }
    return false;
}

static struct rs_go_span find_relocations(const struct rs_elf *elf)
{
    struct rs_go_span table = {0};
    const struct rs_elf_segment *dynamic = NULL;
    for (size_t i = 0; i < elf->segments.count; i++)
        dynamic = elf->segments.items[i].type == PT_DYNAMIC ? &elf->segments.items[i] : dynamic;
    size_t size = dynamic ? (size_t)RS_MIN(dynamic->size, DYNAMIC_LIMIT) : 0;
    void *bytes = size ? rs_elf_load(elf, dynamic->offset, size) : NULL;
    struct rs_cursor cursor = rs_cursor_over(bytes, size, elf->swap);
    for (uint64_t tag; (tag = rs_elf_word(elf, &cursor)) != DT_NULL;) {
        uint64_t value = rs_elf_word(elf, &cursor);
        if (tag == DT_RELA)
            rs_elf_offset_of(elf, value, &table.offset);
        else if (tag == DT_RELASZ)
            table.size = value;
    }
    free(bytes);
    return table.offset ? table : (struct rs_go_span){0};
}

/* lld leaves a position-independent file's pointers as zeroes, with their values in the relocations alone. */
static bool relocate(const struct region *region)
{
    const struct rs_elf *elf = region->elf;
    struct rs_go_span table = elf->address_size == 8 ? find_relocations(elf) : (struct rs_go_span){0};
    Elf64_Rela batch[RELOCATIONS_AT_ONCE];
    bool changed = false;
    for (uint64_t done = 0; done < RS_MIN(table.size, SEARCH_LIMIT); done += sizeof batch) {
        size_t size = (size_t)RS_MIN(table.size - done, sizeof batch);
        if (!rs_elf_read(elf, table.offset + done, batch, size))
            break;
        for (struct rs_cursor cursor = rs_cursor_over(batch, size, elf->swap); rs_cursor_left(&cursor);) {
            uint64_t at = rs_cursor_u64(&cursor) - region->address, info = rs_cursor_u64(&cursor);
            const void *addend = rs_cursor_bytes(&cursor, sizeof(uint64_t));
            if (addend && !ELF64_R_SYM(info) && at < region->size && region->size - at >= sizeof(uint64_t)) {
                memcpy(region->bytes + at, addend, sizeof(uint64_t));
                changed = true;
            }
        }
    }
    return changed;
}

static bool search_part(const struct rs_elf *elf, uint64_t offset, uint64_t address, uint64_t size,
                        struct rs_go_module *module)
{
    size = RS_MIN(size, SEARCH_LIMIT);
    struct region region = {elf, rs_elf_load(elf, offset, size), address, size};
    bool found = region.bytes && (search(&region, module) || (relocate(&region) && search(&region, module)));
    free(region.bytes);
    return found;
}

bool rs_elf_is_go(const struct rs_elf *elf)
{
    return rs_elf_section_named(elf, ".gopclntab") || rs_elf_section_named(elf, ".go.buildinfo") ||
           rs_elf_section_named(elf, ".note.go.buildid") || rs_elf_section_named(elf, ".noptrdata");
}

/* llvm-strip scrambles the section names of what Go's linker wrote before 1.21. */
static bool has_go_note(const struct rs_elf *elf)
{
    unsigned read = 0;
    for (size_t i = 0; i < elf->segments.count && read < REGION_LIMIT; i++) {
        const struct rs_elf_segment *segment = &elf->segments.items[i];
        char name[4];
        read += segment->type == PT_NOTE;
        if (segment->type == PT_NOTE && rs_elf_read(elf, segment->offset + sizeof(Elf32_Nhdr), name, sizeof name) &&
            !memcmp(name, "Go\0", sizeof name))
            return true;
    }
    return false;
}

bool rs_go_find_module(const struct rs_elf *elf, struct rs_go_module *module)
{
    if (elf->type == ET_REL || !(elf->has_no_section_headers || rs_elf_is_go(elf) || has_go_note(elf)))
        return false;
    const struct rs_elf_section *home = rs_elf_section_named(elf, ".go.module");
    if (!home)
        home = rs_elf_section_named(elf, ".noptrdata");
    if (home && search_part(elf, home->offset, home->address, home->size, module))
        return true;
    /* The last is the likeliest. */
    unsigned searched = 0;
    for (size_t i = elf->segments.count; i-- && searched < REGION_LIMIT;) {
        const struct rs_elf_segment *segment = &elf->segments.items[i];
        if (segment->type != PT_LOAD || !(segment->flags & PF_W))
            continue;
        if (search_part(elf, segment->offset, segment->address, segment->size, module))
            return true;
        searched++;
    }
    return false;
}
