/* SPDX-License-Identifier: MIT */
/* The addresses that an entry covers. For symbol/dwarf/ only. */
#ifndef RS_SYMBOL_DWARF_COVERAGE_H
#define RS_SYMBOL_DWARF_COVERAGE_H

#include "symbol/dwarf/unit.h"
#include "symbol/ranges.h"

struct rs_dwarf_coverage {
    /* Linkers leave discarded functions at or near address 0, over real code. Nothing is taken below this. */
    uint64_t lowest_code;
    struct rs_ranges ranges;
};

/* Both mark the file as damaged, and return false, on failure. */
bool rs_dwarf_cover(struct rs_dwarf_coverage *coverage, struct rs_dwarf_file *file, uint64_t start, uint64_t end,
                    size_t id);
bool rs_dwarf_cover_entry(struct rs_dwarf_coverage *coverage, const struct rs_dwarf_unit *unit,
                          const struct rs_dwarf_entry *entry, size_t id);

#endif
