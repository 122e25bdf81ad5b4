/* SPDX-License-Identifier: MIT */
#include <unistd.h>

#include "fuzz.h"
#include "symbol/kallsyms_tables.h"

static void look_up_each(struct rs_symbol_table *table)
{
    for (size_t i = 0; i < table->symbols.count; i++) {
        uint64_t address = table->symbols.items[i].start + i % 3;
        const struct rs_table_symbol *symbol = rs_symbol_table_find(table, address);
        if (symbol && (!*symbol->name || address - symbol->start >= symbol->size))
            abort();
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct rs_kallsyms_tables tables = {0};
    int fd = file_of(data, size);
    if (rs_kallsyms_tables_read(&tables, fd, NULL) == 0 && tables.modules)
        rs_kallsyms_tables_read_module(&tables, fd, tables.modules->name, NULL);
    look_up_each(&tables.kernel);
    for (struct rs_module_symbols *module = tables.modules; module; module = module->next)
        look_up_each(&module->table);
    rs_kallsyms_tables_free(&tables);
    close(fd);
    return 0;
}
