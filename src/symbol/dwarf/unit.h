/* SPDX-License-Identifier: MIT */
/* DWARF's containers: files, their units, and the entries in those. For symbol/dwarf/ only; one thread at a time. */
#ifndef RS_SYMBOL_DWARF_UNIT_H
#define RS_SYMBOL_DWARF_UNIT_H

#include <dwarf.h>

#include "base/map.h"
#include "object/section.h"

enum rs_dwarf_section {
    RS_DEBUG_INFO,
    RS_DEBUG_ABBREV,
    RS_DEBUG_STR,
    RS_DEBUG_STR_OFFSETS,
    RS_DEBUG_RNGLISTS,
    RS_DEBUG_SPLIT_COUNT, /* those above are in split files too */
    RS_DEBUG_LINE = RS_DEBUG_SPLIT_COUNT,
    RS_DEBUG_LINE_STR,
    RS_DEBUG_ADDR,
    RS_DEBUG_RANGES,
    RS_DEBUG_ARANGES,
    RS_DEBUG_SECTION_COUNT,
};

/* The attributes that matter here. */
enum rs_dwarf_slot {
    RS_AT_NAME,
    RS_AT_LINKAGE_NAME,
    RS_AT_ORIGIN,
    RS_AT_SPECIFICATION,
    RS_AT_LOW_PC,
    RS_AT_HIGH_PC,
    RS_AT_RANGES,
    RS_AT_CALL_FILE,
    RS_AT_CALL_LINE,
    RS_AT_STMT_LIST,
    RS_AT_COMP_DIR,
    RS_AT_DWO_NAME,
    RS_AT_DWO_ID,
    RS_AT_STR_OFFSETS_BASE,
    RS_AT_ADDR_BASE,
    RS_AT_RNGLISTS_BASE,
    RS_AT_GNU_RANGES_BASE,
    RS_AT_OTHER,
};

struct rs_dwarf_value {
    uint32_t form; /* 0: the attribute is absent */
    union {
        uint64_t number;
        const char *text; /* DW_FORM_string */
    };
};

struct rs_dwarf_entry {
    uint32_t tag; /* 0 ends a list of children */
    bool has_children;
    struct rs_dwarf_value at[RS_AT_OTHER + 1];
};

struct rs_dwarf_format {
    uint16_t version;
    uint8_t address_size, offset_size;
};

struct rs_dwarf_file {
    struct rs_elf *elf;
    struct rs_section sections[RS_DEBUG_SECTION_COUNT];
    struct rs_dwarf_file *supplement; /* dwz's file; borrowed, and may be NULL */
    bool damaged;                     /* or memory ran out */
    /* Tables may be shared, so a small file could make us build any amount. Each item built takes one of these. */
    uint64_t allowance;

    struct rs_map units;                    /* by offset */
    RS_VECTOR(uint64_t) starts;             /* of the units, as far as they have been needed */
    struct rs_map abbreviations;            /* by offset */
    struct rs_dwarf_abbreviations *passing; /* the last table that was not worth keeping */
};

struct rs_dwarf_unit {
    struct rs_dwarf_file *file;
    struct rs_dwarf_format format;
    uint8_t type;
    uint64_t offset, first_entry, end; /* in .debug_info */
    uint64_t abbreviations_offset, dwo_id;
    const struct rs_dwarf_abbreviations *abbreviations;
    struct rs_dwarf_entry root;

    /* A split unit takes addresses from its skeleton's file. */
    struct rs_dwarf_file *address_file;
    uint64_t base_address, addr_base, str_offsets_base, rnglists_base, ranges_base;
};

/* Takes over the reference, on failure too. NULL when out of memory. */
struct rs_dwarf_file *rs_dwarf_file_new(struct rs_elf *elf, bool is_split);
void rs_dwarf_file_free(struct rs_dwarf_file *file);
/* Takes one from the allowance. False when there is none left. */
bool rs_dwarf_file_spend(struct rs_dwarf_file *file);

/* The offset of the unit with this number. False past the last. */
bool rs_dwarf_unit_offset(struct rs_dwarf_file *file, size_t number, uint64_t *offset);
/*
 * Reads a unit's header and root entry. `abbreviations_base` is 0 but in a package. Without `keep`, no further entry
 * may be read, and nothing stays in memory.
 */
bool rs_dwarf_unit_read(struct rs_dwarf_file *file, uint64_t offset, uint64_t abbreviations_base, bool keep,
                        struct rs_dwarf_unit *unit);
/* The file's own copy of the unit at `offset`, or NULL. */
struct rs_dwarf_unit *rs_dwarf_unit_at(struct rs_dwarf_file *file, uint64_t offset);

/* Reads a length, sets `offset_size`, and returns a cursor on what the length covers. */
struct rs_cursor rs_dwarf_take_contribution(struct rs_section *section, uint64_t offset, uint64_t limit,
                                            uint8_t *offset_size, uint64_t *end);
uint64_t rs_dwarf_take_number(struct rs_cursor *cursor, unsigned size);
struct rs_dwarf_value rs_dwarf_take_value(struct rs_cursor *cursor, struct rs_dwarf_format format, uint32_t form);
/* Of entries that are no function or unit, only the tag and `has_children` are set. False when damaged. */
bool rs_dwarf_take_entry(const struct rs_dwarf_unit *unit, struct rs_cursor *cursor, struct rs_dwarf_entry *entry);
bool rs_dwarf_entry_at(const struct rs_dwarf_unit *unit, uint64_t offset, struct rs_dwarf_entry *entry);

/* NULL, or false, when the value is absent or cannot be read. */
const char *rs_dwarf_string(const struct rs_dwarf_unit *unit, struct rs_dwarf_value value);
bool rs_dwarf_address(const struct rs_dwarf_unit *unit, struct rs_dwarf_value value, uint64_t *address);
/* The unit that holds the entry to which a value refers, and that entry's offset. */
const struct rs_dwarf_unit *rs_dwarf_follow(const struct rs_dwarf_unit *unit, struct rs_dwarf_value value,
                                            uint64_t *offset);

/* For unit.c. */
struct rs_dwarf_abbreviations *rs_dwarf_abbreviations_of(struct rs_dwarf_file *file, uint64_t offset, bool keep);
void rs_dwarf_abbreviations_free(struct rs_dwarf_abbreviations *table);

#endif
