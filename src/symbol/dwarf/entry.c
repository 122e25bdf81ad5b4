/* SPDX-License-Identifier: MIT */
/* Decodes entries: abbreviations, and the forms of values. */
#include "symbol/dwarf/unit.h"

#define TABLE_LIMIT RS_MIB
#define ATTRIBUTE_LIMIT 255
#define ENTRY_LIMIT (32 * RS_KIB)

struct attribute {
    int64_t constant; /* DW_FORM_implicit_const */
    uint32_t form;
    enum rs_dwarf_slot slot;
};

struct abbreviation {
    uint64_t code;
    uint32_t tag, first_attribute;
    uint8_t attribute_count;
    bool has_children;
};

struct rs_dwarf_abbreviations {
    uint64_t offset;
    RS_VECTOR(struct abbreviation) all; /* sorted by code */
    RS_VECTOR(struct attribute) attributes;
};

static enum rs_dwarf_slot slot_of(uint64_t name)
{
    static const uint16_t names[][2] = {
        [RS_AT_NAME] = {DW_AT_name},
        [RS_AT_LINKAGE_NAME] = {DW_AT_linkage_name, DW_AT_MIPS_linkage_name},
        [RS_AT_ORIGIN] = {DW_AT_abstract_origin},
        [RS_AT_SPECIFICATION] = {DW_AT_specification},
        [RS_AT_LOW_PC] = {DW_AT_low_pc},
        [RS_AT_HIGH_PC] = {DW_AT_high_pc},
        [RS_AT_RANGES] = {DW_AT_ranges},
        [RS_AT_CALL_FILE] = {DW_AT_call_file},
        [RS_AT_CALL_LINE] = {DW_AT_call_line},
        [RS_AT_STMT_LIST] = {DW_AT_stmt_list},
        [RS_AT_COMP_DIR] = {DW_AT_comp_dir},
        [RS_AT_DWO_NAME] = {DW_AT_dwo_name, DW_AT_GNU_dwo_name},
        [RS_AT_DWO_ID] = {DW_AT_GNU_dwo_id},
        [RS_AT_STR_OFFSETS_BASE] = {DW_AT_str_offsets_base},
        [RS_AT_ADDR_BASE] = {DW_AT_addr_base, DW_AT_GNU_addr_base},
        [RS_AT_RNGLISTS_BASE] = {DW_AT_rnglists_base},
        [RS_AT_GNU_RANGES_BASE] = {DW_AT_GNU_ranges_base},
    };
    enum rs_dwarf_slot slot = 0;
    while (slot < RS_AT_OTHER && names[slot][0] != name && names[slot][1] != name)
        slot++;
    return name ? slot : RS_AT_OTHER;
}

static bool is_of_interest(uint32_t tag)
{
    return tag == DW_TAG_inlined_subroutine || tag == DW_TAG_subprogram || tag == DW_TAG_compile_unit ||
           tag == DW_TAG_skeleton_unit || tag == DW_TAG_partial_unit;
}

static bool read_abbreviation(struct rs_dwarf_file *file, struct rs_cursor *cursor, uint64_t code,
                              struct rs_dwarf_abbreviations *table)
{
    struct abbreviation abbreviation = {code, (uint32_t)rs_cursor_uleb128(cursor), (uint32_t)table->attributes.count};
    abbreviation.has_children = rs_cursor_u8(cursor) == DW_CHILDREN_yes;
    for (;;) {
        uint64_t name = rs_cursor_uleb128(cursor);
        struct attribute attribute = {.form = (uint32_t)rs_cursor_uleb128(cursor)};
        if (!name && !attribute.form)
            return abbreviation.tag && rs_vector_push(&table->all, abbreviation);
        attribute.slot = is_of_interest(abbreviation.tag) ? slot_of(name) : RS_AT_OTHER;
        attribute.constant = attribute.form == DW_FORM_implicit_const ? rs_cursor_sleb128(cursor) : 0;
        if (abbreviation.attribute_count++ == ATTRIBUTE_LIMIT || !rs_dwarf_file_spend(file) ||
            !rs_vector_push(&table->attributes, attribute))
            return false;
    }
}

static int by_code(const void *a, const void *b)
{
    return RS_COMPARE(((const struct abbreviation *)a)->code, ((const struct abbreviation *)b)->code);
}

static struct rs_dwarf_abbreviations *read_table(struct rs_dwarf_file *file, uint64_t offset)
{
    struct rs_dwarf_abbreviations *table = calloc(1, sizeof *table);
    struct rs_cursor cursor = rs_section_cursor(&file->sections[RS_DEBUG_ABBREV], offset, TABLE_LIMIT);
    bool good = table != NULL, in_order = true;
    for (uint64_t code; good && (code = rs_cursor_uleb128(&cursor));) {
        good = rs_dwarf_file_spend(file) && read_abbreviation(file, &cursor, code, table);
        in_order &= code == table->all.count;
    }
    if (!good) {
        rs_dwarf_abbreviations_free(table);
        return NULL;
    }
    if (!in_order)
        rs_vector_sort(&table->all, by_code);
    table->offset = offset;
    return table;
}

struct rs_dwarf_abbreviations *rs_dwarf_abbreviations_of(struct rs_dwarf_file *file, uint64_t offset, bool keep)
{
    struct rs_dwarf_abbreviations *table = rs_map_pointer(&file->abbreviations, offset);
    if (table)
        return table;
    if (!file->passing || file->passing->offset != offset) {
        rs_dwarf_abbreviations_free(file->passing);
        file->passing = read_table(file, offset);
    }
    if (!keep || !file->passing)
        return file->passing;
    struct rs_map_entry *entry = rs_map_insert(&file->abbreviations, offset);
    if (!entry)
        return NULL;
    entry->pointer = file->passing;
    file->passing = NULL;
    return entry->pointer;
}

void rs_dwarf_abbreviations_free(struct rs_dwarf_abbreviations *table)
{
    if (!table)
        return;
    rs_vector_free(&table->all);
    rs_vector_free(&table->attributes);
    free(table);
}

uint64_t rs_dwarf_take_number(struct rs_cursor *cursor, unsigned size)
{
    switch (size) {
    case 1:
        return rs_cursor_u8(cursor);
    case 2:
        return rs_cursor_u16(cursor);
    case 3: {
        uint64_t first = rs_cursor_u8(cursor), rest = rs_cursor_u16(cursor);
        return cursor->swap != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__) ? first << 16 | rest : rest << 8 | first;
    }
    case 4:
        return rs_cursor_u32(cursor);
    case 8:
        return rs_cursor_u64(cursor);
    default:
        rs_cursor_fail(cursor);
        return 0;
    }
}

/* The size of a form that is a plain number, or 0. */
static unsigned size_of_form(struct rs_dwarf_format format, uint32_t form)
{
    static const uint8_t sizes[] = {
        [DW_FORM_data1] = 1,    [DW_FORM_data2] = 2,    [DW_FORM_data4] = 4,    [DW_FORM_data8] = 8,
        [DW_FORM_ref1] = 1,     [DW_FORM_ref2] = 2,     [DW_FORM_ref4] = 4,     [DW_FORM_ref8] = 8,
        [DW_FORM_strx1] = 1,    [DW_FORM_strx2] = 2,    [DW_FORM_strx3] = 3,    [DW_FORM_strx4] = 4,
        [DW_FORM_addrx1] = 1,   [DW_FORM_addrx2] = 2,   [DW_FORM_addrx3] = 3,   [DW_FORM_addrx4] = 4,
        [DW_FORM_ref_sup4] = 4, [DW_FORM_ref_sup8] = 8, [DW_FORM_ref_sig8] = 8, [DW_FORM_flag] = 1,
    };
    if (form < RS_COUNT_OF(sizes) && sizes[form])
        return sizes[form];
    switch (form) {
    case DW_FORM_addr:
        return format.address_size;
    case DW_FORM_ref_addr:
        return format.version == 2 ? format.address_size : format.offset_size;
    case DW_FORM_strp:
    case DW_FORM_line_strp:
    case DW_FORM_sec_offset:
    case DW_FORM_strp_sup:
    case DW_FORM_GNU_strp_alt:
    case DW_FORM_GNU_ref_alt:
        return format.offset_size;
    default:
        return 0;
    }
}

static void skip_block(struct rs_cursor *cursor, uint32_t form)
{
    switch (form) {
    case DW_FORM_flag_present:
    case DW_FORM_implicit_const:
        break;
    case DW_FORM_data16:
        rs_cursor_bytes(cursor, 16);
        break;
    case DW_FORM_block:
    case DW_FORM_exprloc:
        rs_cursor_bytes(cursor, rs_cursor_uleb128(cursor));
        break;
    default:
        rs_cursor_bytes(cursor, rs_dwarf_take_number(cursor, form == DW_FORM_block1   ? 1
                                                             : form == DW_FORM_block2 ? 2
                                                             : form == DW_FORM_block4 ? 4
                                                                                      : 0));
    }
}

struct rs_dwarf_value rs_dwarf_take_value(struct rs_cursor *cursor, struct rs_dwarf_format format, uint32_t form)
{
    if (RS_UNLIKELY(form == DW_FORM_indirect))
        form = (uint32_t)rs_cursor_uleb128(cursor);
    unsigned size = size_of_form(format, form);
    if (size)
        return (struct rs_dwarf_value){form, {rs_dwarf_take_number(cursor, size)}};
    switch (form) {
    case DW_FORM_string:
        return (struct rs_dwarf_value){form, .text = rs_cursor_string(cursor)};
    case DW_FORM_sdata:
        return (struct rs_dwarf_value){form, {(uint64_t)rs_cursor_sleb128(cursor)}};
    case DW_FORM_udata:
    case DW_FORM_ref_udata:
    case DW_FORM_strx:
    case DW_FORM_addrx:
    case DW_FORM_loclistx:
    case DW_FORM_rnglistx:
    case DW_FORM_GNU_addr_index:
    case DW_FORM_GNU_str_index:
        return (struct rs_dwarf_value){form, {rs_cursor_uleb128(cursor)}};
    default:
        skip_block(cursor, form);
        return (struct rs_dwarf_value){form, {0}};
    }
}

static const struct abbreviation *find_abbreviation(const struct rs_dwarf_abbreviations *table, uint64_t code)
{
    if (code <= table->all.count && table->all.items[code - 1].code == code)
        return &table->all.items[code - 1];
    struct abbreviation key = {.code = code};
    return table->all.count ? bsearch(&key, table->all.items, table->all.count, sizeof key, by_code) : NULL;
}

bool rs_dwarf_take_entry(const struct rs_dwarf_unit *unit, struct rs_cursor *cursor, struct rs_dwarf_entry *entry)
{
    uint64_t code = rs_cursor_uleb128(cursor);
    const struct abbreviation *abbreviation = code ? find_abbreviation(unit->abbreviations, code) : NULL;
    entry->tag = abbreviation ? abbreviation->tag : 0;
    entry->has_children = abbreviation && abbreviation->has_children;
    if (!abbreviation)
        return !code && !cursor->failed;
    if (is_of_interest(entry->tag))
        memset(entry->at, 0, sizeof entry->at);
    for (size_t i = 0; i < abbreviation->attribute_count; i++) {
        const struct attribute *attribute = &unit->abbreviations->attributes.items[abbreviation->first_attribute + i];
        if (attribute->form == DW_FORM_implicit_const)
            entry->at[attribute->slot] = (struct rs_dwarf_value){attribute->form, {(uint64_t)attribute->constant}};
        else
            entry->at[attribute->slot] = rs_dwarf_take_value(cursor, unit->format, attribute->form);
    }
    return !cursor->failed;
}

bool rs_dwarf_entry_at(const struct rs_dwarf_unit *unit, uint64_t offset, struct rs_dwarf_entry *entry)
{
    if (offset < unit->first_entry || offset >= unit->end)
        return false;
    struct rs_section *info = &unit->file->sections[RS_DEBUG_INFO];
    struct rs_cursor cursor = rs_section_cursor(info, offset, RS_MIN(unit->end - offset, ENTRY_LIMIT));
    return rs_dwarf_take_entry(unit, &cursor, entry) && is_of_interest(entry->tag);
}
