/* SPDX-License-Identifier: MIT */
#include "symbol/dwarf/unit.h"

#include <stdio.h>

#define HEADER_LIMIT 64

struct rs_dwarf_file *rs_dwarf_file_new(struct rs_elf *elf, bool is_split)
{
    static const char *const names[] = {
        [RS_DEBUG_INFO] = "info",         [RS_DEBUG_ABBREV] = "abbrev", [RS_DEBUG_STR] = "str",
        [RS_DEBUG_RNGLISTS] = "rnglists", [RS_DEBUG_LINE] = "line",     [RS_DEBUG_STR_OFFSETS] = "str_offsets",
        [RS_DEBUG_LINE_STR] = "line_str", [RS_DEBUG_ADDR] = "addr",     [RS_DEBUG_RANGES] = "ranges",
        [RS_DEBUG_ARANGES] = "aranges",
    };
    struct rs_dwarf_file *file = calloc(1, sizeof *file);
    if (!file) {
        rs_elf_release(elf);
        return NULL;
    }
    file->elf = elf;
    file->allowance = RS_MIB;
    for (size_t i = 0; i < (is_split ? RS_DEBUG_SPLIT_COUNT : RS_DEBUG_SECTION_COUNT); i++) {
        char name[32];
        snprintf(name, sizeof name, ".debug_%s%s", names[i], is_split ? ".dwo" : "");
        rs_section_open(&file->sections[i], elf, name);
        file->allowance += file->sections[i].size;
    }
    return file;
}

void rs_dwarf_file_free(struct rs_dwarf_file *file)
{
    if (!file)
        return;
    for (struct rs_map_entry *entry = NULL; (entry = rs_map_next(&file->units, entry));)
        free(entry->pointer);
    for (struct rs_map_entry *entry = NULL; (entry = rs_map_next(&file->abbreviations, entry));)
        rs_dwarf_abbreviations_free(entry->pointer);
    rs_dwarf_abbreviations_free(file->passing);
    rs_map_free(&file->units);
    rs_map_free(&file->abbreviations);
    rs_vector_free(&file->starts);
    for (size_t i = 0; i < RS_DEBUG_SECTION_COUNT; i++)
        rs_section_close(&file->sections[i]);
    rs_elf_release(file->elf);
    free(file);
}

bool rs_dwarf_file_spend(struct rs_dwarf_file *file)
{
    file->damaged |= !file->allowance;
    return file->allowance && file->allowance--;
}

struct rs_cursor rs_dwarf_take_contribution(struct rs_section *section, uint64_t offset, uint64_t limit,
                                            uint8_t *offset_size, uint64_t *end)
{
    struct rs_cursor cursor = rs_section_cursor(section, offset, 12);
    uint64_t length = rs_cursor_u32(&cursor);
    *offset_size = length == UINT32_MAX ? 8 : 4;
    if (*offset_size == 8)
        length = rs_cursor_u64(&cursor);
    offset += rs_cursor_offset(&cursor);
    if (cursor.failed || length > section->size - offset) {
        *end = section->size;
        rs_cursor_fail(&cursor);
        return cursor;
    }
    *end = offset + length;
    return rs_section_cursor(section, offset, RS_MIN(length, limit));
}

bool rs_dwarf_unit_offset(struct rs_dwarf_file *file, size_t number, uint64_t *offset)
{
    struct rs_section *info = &file->sections[RS_DEBUG_INFO];
    while (file->starts.count <= number) {
        uint64_t next = 0;
        uint8_t offset_size;
        if (file->starts.count)
            rs_dwarf_take_contribution(info, file->starts.items[file->starts.count - 1], 1, &offset_size, &next);
        if (next >= info->size)
            return false;
        if (!rs_vector_push(&file->starts, next)) {
            file->damaged = true;
            return false;
        }
    }
    *offset = file->starts.items[number];
    return true;
}

static bool read_header(struct rs_dwarf_unit *unit)
{
    struct rs_dwarf_format *format = &unit->format;
    struct rs_cursor header = rs_dwarf_take_contribution(&unit->file->sections[RS_DEBUG_INFO], unit->offset,
                                                         HEADER_LIMIT, &format->offset_size, &unit->end);
    format->version = rs_cursor_u16(&header);
    unit->type = format->version >= 5 ? rs_cursor_u8(&header) : DW_UT_compile;
    if (format->version >= 5)
        format->address_size = rs_cursor_u8(&header);
    unit->abbreviations_offset += rs_dwarf_take_number(&header, format->offset_size);
    if (format->version < 5)
        format->address_size = rs_cursor_u8(&header);
    if (unit->type == DW_UT_skeleton || unit->type == DW_UT_split_compile)
        unit->dwo_id = rs_cursor_u64(&header);
    unit->first_entry = unit->offset + (format->offset_size == 8 ? 12 : 4) + rs_cursor_offset(&header);
    return !header.failed && format->version >= 2 && format->version <= 5 &&
           (format->address_size == 4 || format->address_size == 8);
}

bool rs_dwarf_unit_read(struct rs_dwarf_file *file, uint64_t offset, uint64_t abbreviations_base, bool keep,
                        struct rs_dwarf_unit *unit)
{
    *unit = (struct rs_dwarf_unit){
        .file = file, .address_file = file, .offset = offset, .abbreviations_offset = abbreviations_base};
    if (!read_header(unit) ||
        !(unit->abbreviations = rs_dwarf_abbreviations_of(file, unit->abbreviations_offset, keep))) {
        file->damaged = true;
        return false;
    }
    if (unit->type == DW_UT_type || unit->type == DW_UT_split_type ||
        !rs_dwarf_entry_at(unit, unit->first_entry, &unit->root))
        return false;
    const struct rs_dwarf_value *at = unit->root.at;
    unit->addr_base = at[RS_AT_ADDR_BASE].number;
    unit->str_offsets_base = at[RS_AT_STR_OFFSETS_BASE].number;
    unit->rnglists_base = at[RS_AT_RNGLISTS_BASE].number;
    if (at[RS_AT_DWO_ID].form)
        unit->dwo_id = at[RS_AT_DWO_ID].number;
    rs_dwarf_address(unit, at[RS_AT_LOW_PC], &unit->base_address);
    return true;
}

struct rs_dwarf_unit *rs_dwarf_unit_at(struct rs_dwarf_file *file, uint64_t offset)
{
    struct rs_map_entry *entry = rs_map_find(&file->units, offset);
    if (entry)
        return entry->pointer;
    struct rs_dwarf_unit *unit = malloc(sizeof *unit);
    entry = unit ? rs_map_insert(&file->units, offset) : NULL;
    file->damaged |= !entry;
    if (entry && rs_dwarf_unit_read(file, offset, 0, true, unit))
        return entry->pointer = unit;
    free(unit);
    return NULL;
}

static struct rs_dwarf_unit *unit_holding(struct rs_dwarf_file *file, uint64_t offset)
{
    uint64_t next;
    while ((!file->starts.count || file->starts.items[file->starts.count - 1] <= offset) &&
           rs_dwarf_unit_offset(file, file->starts.count, &next))
        continue;
    size_t low = 0, high = file->starts.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (file->starts.items[middle] <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? rs_dwarf_unit_at(file, file->starts.items[low - 1]) : NULL;
}

static bool read_indexed(struct rs_section *section, uint64_t base, uint64_t index, unsigned size, uint64_t *value)
{
    struct rs_cursor cursor = rs_section_cursor(section, base + index * size, size);
    *value = rs_dwarf_take_number(&cursor, size);
    return !cursor.failed;
}

const char *rs_dwarf_string(const struct rs_dwarf_unit *unit, struct rs_dwarf_value value)
{
    struct rs_dwarf_file *file = unit->file;
    uint64_t offset;
    switch (value.form) {
    case DW_FORM_string:
        return value.text;
    case DW_FORM_strp:
        return rs_section_string(&file->sections[RS_DEBUG_STR], value.number);
    case DW_FORM_line_strp:
        return rs_section_string(&file->sections[RS_DEBUG_LINE_STR], value.number);
    case DW_FORM_strp_sup:
    case DW_FORM_GNU_strp_alt:
        return file->supplement ? rs_section_string(&file->supplement->sections[RS_DEBUG_STR], value.number) : NULL;
    case DW_FORM_strx:
    case DW_FORM_strx1 ... DW_FORM_strx4:
    case DW_FORM_GNU_str_index:
        return read_indexed(&file->sections[RS_DEBUG_STR_OFFSETS], unit->str_offsets_base, value.number,
                            unit->format.offset_size, &offset)
                   ? rs_section_string(&file->sections[RS_DEBUG_STR], offset)
                   : NULL;
    default:
        return NULL;
    }
}

bool rs_dwarf_address(const struct rs_dwarf_unit *unit, struct rs_dwarf_value value, uint64_t *address)
{
    switch (value.form) {
    case DW_FORM_addr:
        *address = value.number;
        return true;
    case DW_FORM_addrx:
    case DW_FORM_addrx1 ... DW_FORM_addrx4:
    case DW_FORM_GNU_addr_index:
        return read_indexed(&unit->address_file->sections[RS_DEBUG_ADDR], unit->addr_base, value.number,
                            unit->format.address_size, address);
    default:
        return false;
    }
}

const struct rs_dwarf_unit *rs_dwarf_follow(const struct rs_dwarf_unit *unit, struct rs_dwarf_value value,
                                            uint64_t *offset)
{
    *offset = value.number;
    switch (value.form) {
    case DW_FORM_ref1 ... DW_FORM_ref_udata:
        *offset += unit->offset;
        return unit;
    case DW_FORM_ref_addr:
        if (*offset >= unit->first_entry && *offset < unit->end)
            return unit;
        /* Another split unit would need its own skeleton. */
        return unit->address_file == unit->file ? unit_holding(unit->file, *offset) : NULL;
    case DW_FORM_ref_sup4:
    case DW_FORM_ref_sup8:
    case DW_FORM_GNU_ref_alt:
        return unit->file->supplement ? unit_holding(unit->file->supplement, *offset) : NULL;
    default:
        return NULL;
    }
}
