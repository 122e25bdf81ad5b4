/* SPDX-License-Identifier: MIT */
/* Split DWARF: finds a skeleton's other half in a .dwp package or a .dwo file. For symbol/dwarf/ only. */
#ifndef RS_SYMBOL_DWARF_SPLIT_H
#define RS_SYMBOL_DWARF_SPLIT_H

#include "object/files.h"
#include "symbol/dwarf/unit.h"

/* All zeroes at first. */
struct rs_dwarf_splits {
    bool package_sought;
    struct rs_dwarf_file *package;
    struct rs_section package_index;
    RS_VECTOR(struct rs_dwarf_file *) files;
};

/* Reads the unit whose id is the skeleton's. False when there is none at hand. */
bool rs_dwarf_split_read(struct rs_dwarf_splits *splits, const struct rs_search *search,
                         const struct rs_dwarf_unit *skeleton, struct rs_dwarf_unit *unit);
void rs_dwarf_splits_free(struct rs_dwarf_splits *splits);

#endif
