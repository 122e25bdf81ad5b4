/* SPDX-License-Identifier: MIT */
/* One unit's line table. For symbol/dwarf/ only; one thread at a time. */
#ifndef RS_SYMBOL_DWARF_LINES_H
#define RS_SYMBOL_DWARF_LINES_H

#include "base/arena.h"
#include "symbol/dwarf/coverage.h"

struct rs_dwarf_row {
    uint64_t address;
    uint32_t file, line;
};

struct rs_dwarf_source {
    const char *name;
    uint64_t folder;
    const char *path; /* put together when first asked for */
};

typedef RS_VECTOR(struct rs_dwarf_source) rs_dwarf_sources;

struct rs_dwarf_lines {
    uint16_t version;
    const char *build_folder;
    rs_dwarf_sources folders, files;
    RS_VECTOR(struct rs_dwarf_row) rows;
    RS_VECTOR(size_t) sequence_ends;    /* in `rows` */
    struct rs_dwarf_coverage sequences; /* ids index `sequence_ends` */
};

/* Fills a table that is zero but for `sequences.lowest_code`. What precedes any damage is kept. */
void rs_dwarf_lines_read(struct rs_dwarf_lines *lines, const struct rs_dwarf_unit *unit);
void rs_dwarf_lines_free(struct rs_dwarf_lines *lines);

/* The row in force at an address, or NULL. */
const struct rs_dwarf_row *rs_dwarf_lines_find(const struct rs_dwarf_lines *lines, uint64_t address);
/* The whole path of a file by its number, kept in `arena`; or NULL. */
const char *rs_dwarf_lines_path(struct rs_dwarf_lines *lines, uint64_t number, struct rs_arena *arena);

#endif
