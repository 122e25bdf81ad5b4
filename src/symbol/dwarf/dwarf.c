/* SPDX-License-Identifier: MIT */
/* From an address to its unit, and from there to its frames. */
#include "symbol/dwarf/dwarf.h"

#include "symbol/dwarf/lines.h"
#include "symbol/dwarf/scopes.h"
#include "symbol/dwarf/split.h"

/* A unit that some address has hit. */
struct indexed_unit {
    struct rs_dwarf_lines lines;
    struct rs_dwarf_scopes scopes;
    struct rs_dwarf_unit split;
};

struct rs_dwarf {
    struct rs_dwarf_file *file, *supplement;
    struct rs_dwarf_splits splits;
    bool started, all_units_covered;
    bool lacks_supplement, lacks_split_file;

    struct rs_dwarf_coverage units; /* ids index `unit_offsets` */
    RS_VECTOR(uint64_t) unit_offsets;
    struct rs_map indexed; /* by the offset of each unit that is covered: its index, once it is hit */
    struct rs_arena paths;
};

static uint64_t lowest_code_in(const struct rs_elf *elf)
{
    uint64_t lowest = UINT64_MAX;
    for (size_t i = 0; i < elf->sections.count; i++)
        if (elf->sections.items[i].flags & SHF_EXECINSTR && elf->sections.items[i].address)
            lowest = RS_MIN(lowest, elf->sections.items[i].address);
    return lowest == UINT64_MAX ? 1 : lowest;
}

struct rs_dwarf *rs_dwarf_new(struct rs_elf *elf)
{
    struct rs_dwarf *dwarf = calloc(1, sizeof *dwarf);
    if (!dwarf || !(dwarf->file = rs_dwarf_file_new(rs_elf_retain(elf), false))) {
        free(dwarf);
        return NULL;
    }
    dwarf->units.lowest_code = lowest_code_in(elf);
    return dwarf;
}

void rs_dwarf_free(struct rs_dwarf *dwarf)
{
    if (!dwarf)
        return;
    for (struct rs_map_entry *entry = NULL; (entry = rs_map_next(&dwarf->indexed, entry));) {
        struct indexed_unit *unit = entry->pointer;
        if (unit) {
            rs_dwarf_lines_free(&unit->lines);
            rs_dwarf_scopes_free(&unit->scopes);
            free(unit);
        }
    }
    rs_map_free(&dwarf->indexed);
    rs_vector_free(&dwarf->unit_offsets);
    rs_ranges_free(&dwarf->units.ranges);
    rs_arena_free(&dwarf->paths);
    rs_dwarf_splits_free(&dwarf->splits);
    rs_dwarf_file_free(dwarf->supplement);
    rs_dwarf_file_free(dwarf->file);
    free(dwarf);
}

/* Gives the unit the next id. */
static bool add_unit(struct rs_dwarf *dwarf, uint64_t offset)
{
    bool good = rs_map_insert(&dwarf->indexed, offset) && rs_vector_push(&dwarf->unit_offsets, offset);
    dwarf->file->damaged |= !good;
    return good;
}

static void read_address_table(struct rs_dwarf *dwarf)
{
    struct rs_section *section = &dwarf->file->sections[RS_DEBUG_ARANGES];
    for (uint64_t offset = 0; offset < section->size;) {
        uint8_t offset_size;
        struct rs_cursor set = rs_dwarf_take_contribution(section, offset, UINT64_MAX, &offset_size, &offset);
        uint16_t version = rs_cursor_u16(&set);
        uint64_t unit = rs_dwarf_take_number(&set, offset_size);
        unsigned size = rs_cursor_u8(&set), segment_size = rs_cursor_u8(&set), length_size = offset_size == 8 ? 12 : 4;
        if (set.failed || version != 2 || (size != 4 && size != 8) || segment_size || !add_unit(dwarf, unit))
            continue;
        rs_cursor_seek(&set, rs_align_up(length_size + rs_cursor_offset(&set), 2 * size) - length_size);
        while (rs_cursor_left(&set)) {
            uint64_t start = rs_dwarf_take_number(&set, size), end = start + rs_dwarf_take_number(&set, size);
            if (!rs_dwarf_cover(&dwarf->units, dwarf->file, start, end, dwarf->unit_offsets.count - 1))
                return;
        }
    }
}

/* clang writes no .debug_aranges, so there the root entry of every unit has to be read. */
static void cover_remaining_units(struct rs_dwarf *dwarf)
{
    struct rs_dwarf_unit unit;
    uint64_t offset;
    for (size_t number = 0; rs_dwarf_unit_offset(dwarf->file, number, &offset); number++)
        if (!rs_map_find(&dwarf->indexed, offset) && rs_dwarf_unit_read(dwarf->file, offset, 0, false, &unit) &&
            add_unit(dwarf, offset))
            rs_dwarf_cover_entry(&dwarf->units, &unit, &unit.root, dwarf->unit_offsets.count - 1);
    dwarf->all_units_covered = true;
}

static void start(struct rs_dwarf *dwarf, const struct rs_search *search)
{
    const struct rs_elf *elf = dwarf->file->elf;
    if (rs_elf_section_named(elf, ".gnu_debugaltlink") || rs_elf_section_named(elf, ".debug_sup")) {
        struct rs_elf *supplement = rs_search_supplement(search, elf);
        dwarf->file->supplement = dwarf->supplement = supplement ? rs_dwarf_file_new(supplement, false) : NULL;
        dwarf->lacks_supplement = !dwarf->supplement;
    }
    read_address_table(dwarf);
    dwarf->started = true;
}

static struct indexed_unit *index_unit(struct rs_dwarf *dwarf, const struct rs_search *search, uint64_t offset)
{
    const struct rs_dwarf_unit *unit = rs_dwarf_unit_at(dwarf->file, offset);
    struct indexed_unit *indexed = unit ? calloc(1, sizeof *indexed) : NULL;
    if (!indexed) {
        dwarf->file->damaged = true;
        return NULL;
    }
    indexed->lines.sequences.lowest_code = indexed->scopes.coverage.lowest_code = dwarf->units.lowest_code;
    rs_dwarf_lines_read(&indexed->lines, unit);
    if (unit->root.at[RS_AT_DWO_NAME].form) {
        bool found = rs_dwarf_split_read(&dwarf->splits, search, unit, &indexed->split);
        dwarf->lacks_split_file |= !found;
        unit = found ? &indexed->split : unit;
    }
    rs_dwarf_scopes_read(&indexed->scopes, unit);
    dwarf->file->damaged |= unit->file->damaged;
    return indexed;
}

static struct indexed_unit *unit_for(struct rs_dwarf *dwarf, const struct rs_search *search, uint64_t address)
{
    if (!dwarf->started)
        start(dwarf, search);
    const struct rs_range *range = rs_ranges_first(&dwarf->units.ranges, address);
    if (!range && !dwarf->all_units_covered) {
        cover_remaining_units(dwarf);
        range = rs_ranges_first(&dwarf->units.ranges, address);
    }
    struct rs_map_entry *entry = range ? rs_map_find(&dwarf->indexed, dwarf->unit_offsets.items[range->id]) : NULL;
    if (entry && !entry->pointer)
        entry->pointer = index_unit(dwarf, search, entry->key);
    return entry ? entry->pointer : NULL;
}

static void set_bounds(const struct rs_dwarf_scopes *scopes, uint32_t function, uint64_t address,
                       struct rs_answer *answer)
{
    struct rs_range_search search = rs_ranges_search(&scopes->coverage.ranges, address);
    answer->start = address;
    for (const struct rs_range *range; (range = rs_ranges_next(&scopes->coverage.ranges, &search));) {
        if (range->id == function) {
            answer->start = range->start;
            answer->size = range->size;
        }
    }
}

void rs_dwarf_describe(struct rs_dwarf *dwarf, const struct rs_search *search, uint64_t address,
                       struct rs_answer *answer)
{
    struct indexed_unit *unit = unit_for(dwarf, search, address);
    if (!unit)
        return;
    const struct rs_dwarf_row *row = rs_dwarf_lines_find(&unit->lines, address);
    struct rs_source_frame frame = {.file = row ? rs_dwarf_lines_path(&unit->lines, row->file, &dwarf->paths) : NULL,
                                    .line = row ? row->line : 0};
    const struct rs_range *innermost = rs_ranges_last(&unit->scopes.coverage.ranges, address);
    for (uint32_t id = innermost ? innermost->id : RS_NONE; id != RS_NONE;) {
        struct rs_dwarf_scope *scope = &unit->scopes.all.items[id];
        frame.raw_name = rs_dwarf_scope_name(&unit->scopes, scope);
        if (scope->parent == RS_NONE) {
            set_bounds(&unit->scopes, id, address, answer);
            break;
        }
        if (frame.raw_name && answer->count < RS_INLINE_LIMIT)
            answer->frames[answer->count++] = frame;
        frame = (struct rs_source_frame){.file = rs_dwarf_lines_path(&unit->lines, scope->call_file, &dwarf->paths),
                                         .line = scope->call_line};
        id = scope->parent;
    }
    if (answer->count || frame.raw_name || frame.file)
        answer->frames[answer->count++] = frame;
}

const char *rs_dwarf_problem(const struct rs_dwarf *dwarf)
{
    bool damaged = dwarf->file->damaged || (dwarf->supplement && dwarf->supplement->damaged);
    for (size_t i = 0; i < RS_DEBUG_SECTION_COUNT; i++)
        damaged |= dwarf->file->sections[i].failed;
    if (damaged)
        return "some inline frames and lines are missing: its debug information is damaged, or memory ran out";
    if (dwarf->lacks_supplement)
        return RS_PROBLEM_NO_INLINES ": the file that dwz made for its debug information is not there";
    if (dwarf->lacks_split_file)
        return RS_PROBLEM_NO_INLINES ": its .dwo files are not where they were built; put them or a .dwp beside it";
    return NULL;
}
