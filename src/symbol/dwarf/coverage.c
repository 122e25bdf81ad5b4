/* SPDX-License-Identifier: MIT */
#include "symbol/dwarf/coverage.h"

#define ITEM_LIMIT 32 /* bytes in one item of a range list */

bool rs_dwarf_cover(struct rs_dwarf_coverage *coverage, struct rs_dwarf_file *file, uint64_t start, uint64_t end,
                    size_t id)
{
    if (start < coverage->lowest_code || end <= start)
        return true;
    bool good = rs_dwarf_file_spend(file) && rs_ranges_add(&coverage->ranges, start, end - start, id);
    file->damaged |= !good;
    return good;
}

/* Offsets from a discarded function's address must not be taken for addresses. */
static bool is_discarded(const struct rs_dwarf_coverage *coverage, const struct rs_dwarf_unit *unit, uint64_t base)
{
    return base < coverage->lowest_code || base >= (unit->format.address_size == 4 ? UINT32_MAX : UINT64_MAX) - 1;
}

/* DWARF 2 to 4: pairs of addresses. */
static bool cover_pairs(struct rs_dwarf_coverage *coverage, const struct rs_dwarf_unit *unit, uint64_t offset,
                        size_t id)
{
    unsigned size = unit->format.address_size;
    uint64_t base = unit->base_address;
    for (bool discarded = false; rs_dwarf_file_spend(unit->address_file); offset += 2 * size) {
        struct rs_cursor item = rs_section_cursor(&unit->address_file->sections[RS_DEBUG_RANGES], offset, 2 * size);
        uint64_t start = rs_dwarf_take_number(&item, size), end = rs_dwarf_take_number(&item, size);
        if (item.failed || (!start && !end))
            return !item.failed;
        if (start == (size == 4 ? UINT32_MAX : UINT64_MAX))
            discarded = is_discarded(coverage, unit, base = end);
        else if (!discarded && !rs_dwarf_cover(coverage, unit->address_file, base + start, base + end, id))
            return false;
    }
    return false;
}

static uint64_t take_address(const struct rs_dwarf_unit *unit, struct rs_cursor *item, bool is_indexed)
{
    uint64_t address = 0;
    if (!rs_dwarf_address(unit, rs_dwarf_take_value(item, unit->format, is_indexed ? DW_FORM_addrx : DW_FORM_addr),
                          &address))
        rs_cursor_fail(item);
    return address;
}

static bool cover_list(struct rs_dwarf_coverage *coverage, const struct rs_dwarf_unit *unit, uint64_t offset, size_t id)
{
    uint64_t base = unit->base_address;
    for (bool discarded = false; rs_dwarf_file_spend(unit->file);) {
        struct rs_cursor item = rs_section_cursor(&unit->file->sections[RS_DEBUG_RNGLISTS], offset, ITEM_LIMIT);
        uint64_t start = 0, end = 0;
        uint8_t kind = rs_cursor_u8(&item);
        switch (kind) {
        case DW_RLE_end_of_list:
            return !item.failed;
        case DW_RLE_base_addressx:
        case DW_RLE_base_address:
            discarded = is_discarded(coverage, unit, base = take_address(unit, &item, kind == DW_RLE_base_addressx));
            break;
        case DW_RLE_offset_pair:
            start = base + rs_cursor_uleb128(&item);
            end = base + rs_cursor_uleb128(&item);
            end = discarded ? start : end;
            break;
        case DW_RLE_startx_endx:
        case DW_RLE_start_end:
            start = take_address(unit, &item, kind == DW_RLE_startx_endx);
            end = take_address(unit, &item, kind == DW_RLE_startx_endx);
            break;
        case DW_RLE_startx_length:
        case DW_RLE_start_length:
            start = take_address(unit, &item, kind == DW_RLE_startx_length);
            end = start + rs_cursor_uleb128(&item);
            break;
        default:
            return false;
        }
        if (item.failed || !rs_dwarf_cover(coverage, unit->file, start, end, id))
            return false;
        offset += rs_cursor_offset(&item);
    }
    return false;
}

static bool cover_ranges(struct rs_dwarf_coverage *coverage, const struct rs_dwarf_unit *unit,
                         struct rs_dwarf_value ranges, size_t id)
{
    if (unit->format.version < 5)
        return cover_pairs(coverage, unit, unit->ranges_base + ranges.number, id);
    if (ranges.form != DW_FORM_rnglistx)
        return cover_list(coverage, unit, unit->ranges_base + ranges.number, id);
    unsigned size = unit->format.offset_size;
    struct rs_cursor slot =
        rs_section_cursor(&unit->file->sections[RS_DEBUG_RNGLISTS], unit->rnglists_base + ranges.number * size, size);
    uint64_t offset = unit->rnglists_base + rs_dwarf_take_number(&slot, size);
    return !slot.failed && cover_list(coverage, unit, offset, id);
}

bool rs_dwarf_cover_entry(struct rs_dwarf_coverage *coverage, const struct rs_dwarf_unit *unit,
                          const struct rs_dwarf_entry *entry, size_t id)
{
    const struct rs_dwarf_value *at = entry->at;
    uint64_t start, end;
    bool good = true;
    if (at[RS_AT_RANGES].form) {
        good = cover_ranges(coverage, unit, at[RS_AT_RANGES], id);
    } else if (at[RS_AT_HIGH_PC].form && rs_dwarf_address(unit, at[RS_AT_LOW_PC], &start)) {
        if (!rs_dwarf_address(unit, at[RS_AT_HIGH_PC], &end))
            end = start + at[RS_AT_HIGH_PC].number;
        good = rs_dwarf_cover(coverage, unit->file, start, end, id);
    }
    unit->file->damaged |= !good;
    return good;
}
