/* SPDX-License-Identifier: MIT */
/* A kallsyms file as symbol tables: one for the kernel and one for each module. All zeroes is empty. One thread. */
#ifndef RS_SYMBOL_KALLSYMS_TABLES_H
#define RS_SYMBOL_KALLSYMS_TABLES_H

#include "base/error.h"
#include "symbol/table.h"

struct rs_module_symbols {
    struct rs_module_symbols *next; /* read earlier */
    struct rs_symbol_table table;
    char name[];
};

struct rs_kallsyms_tables {
    struct rs_symbol_table kernel;
    struct rs_module_symbols *modules;
    size_t module_count;
};

/* Fills empty tables. -EACCES when the addresses are hidden. On failure the tables are empty. */
int rs_kallsyms_tables_read(struct rs_kallsyms_tables *tables, int fd, struct rs_error *error);
/* Reads one module again, since it was loaded later. Names given out before stay valid. */
int rs_kallsyms_tables_read_module(struct rs_kallsyms_tables *tables, int fd, const char *name, struct rs_error *error);
/* The newest table of a module, or NULL. */
struct rs_symbol_table *rs_kallsyms_tables_module(const struct rs_kallsyms_tables *tables, const char *name);
void rs_kallsyms_tables_free(struct rs_kallsyms_tables *tables);

#endif
