/* SPDX-License-Identifier: MIT */
/* ELF symbol tables, and names for the stubs of procedure linkage tables. For symbol/ only. */
#ifndef RS_SYMBOL_ELF_SYMBOLS_H
#define RS_SYMBOL_ELF_SYMBOLS_H

#include "object/elf_file.h"
#include "symbol/table.h"

/*
 * Fills and finishes an empty table from a binary and its debug file, which may be NULL. Of a kernel module it takes
 * only .text, at address 0. False when a table could not be read; the table is then empty.
 */
bool rs_elf_read_symbols(const struct rs_elf *elf, const struct rs_elf *debug, struct rs_symbol_table *table);
/* Whether more than the exported symbols are at hand. */
bool rs_elf_has_all_symbols(const struct rs_elf *elf, const struct rs_elf *debug);

/* Whether `address` is in a procedure linkage table. */
bool rs_elf_is_in_plt(const struct rs_elf *elf, uint64_t address);
/* Fills and finishes an empty table with NAME@plt. `functions` names the targets of IFUNC stubs. */
bool rs_elf_read_plt(const struct rs_elf *elf, struct rs_symbol_table *functions, struct rs_symbol_table *table);

/* A symbol section with its strings, in memory. */
struct rs_elf_symbols {
    const struct rs_elf *elf;
    uint8_t *entries;
    char *strings;
    size_t count, strings_size;
};

struct rs_elf_symbol {
    const char *name;
    uint64_t value, size;
    uint8_t type, binding;
    uint16_t section;
};

/* Either way the caller frees `entries` and `strings`. */
bool rs_elf_symbols_load(const struct rs_elf *elf, const struct rs_elf_section *section,
                         struct rs_elf_symbols *symbols);
struct rs_elf_symbol rs_elf_symbols_at(const struct rs_elf_symbols *symbols, size_t index);

#endif
