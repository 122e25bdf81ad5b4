/* SPDX-License-Identifier: MIT */
/* One unit's functions and the calls inlined into them, by address. For symbol/dwarf/ only; one thread at a time. */
#ifndef RS_SYMBOL_DWARF_SCOPES_H
#define RS_SYMBOL_DWARF_SCOPES_H

#include "symbol/dwarf/coverage.h"

struct rs_dwarf_scope {
    uint64_t entry;  /* its offset */
    uint32_t parent; /* the scope into which it is inlined, or RS_NONE */
    uint32_t call_file, call_line;
    bool name_sought;
    const char *name;
};

struct rs_dwarf_scopes {
    const struct rs_dwarf_unit *unit;
    RS_VECTOR(struct rs_dwarf_scope) all; /* each after its parent */
    struct rs_dwarf_coverage coverage;    /* ids index `all`, so the highest is the innermost */
};

/* Fills a struct that is zero but for `coverage.lowest_code`. The unit must outlive it. */
void rs_dwarf_scopes_read(struct rs_dwarf_scopes *scopes, const struct rs_dwarf_unit *unit);
void rs_dwarf_scopes_free(struct rs_dwarf_scopes *scopes);

/* The mangled name, or else the plain one, or NULL. */
const char *rs_dwarf_scope_name(const struct rs_dwarf_scopes *scopes, struct rs_dwarf_scope *scope);

#endif
