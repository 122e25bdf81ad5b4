/* SPDX-License-Identifier: MIT */
#include "symbol/kallsyms_tables.h"

#include <string.h>

#include "object/kallsyms.h"

#define MODULE_LIMIT 8192
/* Growing to a kernel's size step by step would copy the table, and touch twice its memory. */
#define USUAL_SYMBOLS 120000
/* Sizes are not listed: a symbol ends at the next one, but not across a gap that no function could fill. */
#define SIZE_BOUND (256 * RS_KIB)

struct reader {
    struct rs_kallsyms_tables *tables;
    const char *only_module;
    struct rs_module_symbols *old_modules, *current;
    bool any_address;
};

static struct rs_module_symbols *find_module(struct rs_module_symbols *from, const struct rs_module_symbols *until,
                                             const char *name)
{
    for (struct rs_module_symbols *module = from; module != until; module = module->next)
        if (!strcmp(module->name, name))
            return module;
    return NULL;
}

static int enter_module(struct reader *reader, const char *name)
{
    struct rs_kallsyms_tables *tables = reader->tables;
    if ((reader->current && !strcmp(reader->current->name, name)) ||
        (reader->current = find_module(tables->modules, reader->old_modules, name)))
        return 0;
    if (tables->module_count == MODULE_LIMIT)
        return -E2BIG;
    size_t size = strlen(name) + 1;
    struct rs_module_symbols *module = calloc(1, sizeof *module + size);
    if (!module)
        return -ENOMEM;
    memcpy(module->name, name, size);
    module->next = tables->modules;
    module->table.last_alias_wins = true;
    reader->current = tables->modules = module;
    tables->module_count++;
    return 0;
}

static inline bool is_named(const struct rs_kallsyms_entry *entry, const char *name)
{
    return entry->name_length == strlen(name) && !memcmp(entry->name, name, strlen(name));
}

static int add_entry(void *context, const struct rs_kallsyms_entry *entry)
{
    struct reader *reader = context;
    char type = (char)(entry->type | 0x20);
    bool is_code = type == 't' || type == 'w';
    reader->any_address |= entry->address != 0;
    if (!entry->address || type == 'a' || entry->name[0] == '$' || (entry->module && !is_code) ||
        (reader->only_module && (!entry->module || strcmp(entry->module, reader->only_module) != 0)) ||
        is_named(entry, RS_ENTRY_TRAMPOLINE_NAME))
        return 0;
    int result = entry->module ? enter_module(reader, entry->module) : 0;
    if (result < 0)
        return result;
    struct rs_symbol_table *table = entry->module ? &reader->current->table : &reader->tables->kernel;
    struct rs_table_symbol symbol = {.start = entry->address, .size = SIZE_BOUND, .is_code = is_code};
    if ((is_code || type == 'd' || type == 'b') && !is_named(entry, "_etext") && !is_named(entry, "_einittext") &&
        !(symbol.name = rs_arena_string(&table->names, entry->name, entry->name_length)))
        return -ENOMEM;
    return rs_symbol_table_add(table, symbol) ? 0 : -ENOMEM;
}

static void free_modules(struct rs_kallsyms_tables *tables, const struct rs_module_symbols *until)
{
    while (tables->modules != until) {
        struct rs_module_symbols *module = tables->modules;
        tables->modules = module->next;
        tables->module_count--;
        rs_symbol_table_free(&module->table);
        free(module);
    }
}

int rs_kallsyms_tables_read_module(struct rs_kallsyms_tables *tables, int fd, const char *name, struct rs_error *error)
{
    struct reader reader = {.tables = tables, .only_module = name, .old_modules = tables->modules};
    int result = rs_kallsyms_read(fd, add_entry, &reader, error);
    if (!result && !reader.any_address)
        result = rs_fail(error, EACCES, "every address is 0");
    for (struct rs_module_symbols *module = tables->modules; module != reader.old_modules; module = module->next)
        if (!result && !rs_symbol_table_finish(&module->table))
            result = rs_fail_memory(error);
    if (result < 0)
        free_modules(tables, reader.old_modules);
    return result;
}

int rs_kallsyms_tables_read(struct rs_kallsyms_tables *tables, int fd, struct rs_error *error)
{
    tables->kernel.last_alias_wins = true;
    if (!rs_vector_reserve(&tables->kernel.symbols, USUAL_SYMBOLS))
        return rs_fail_memory(error);
    int result = rs_kallsyms_tables_read_module(tables, fd, NULL, error);
    if (!result && !rs_symbol_table_finish(&tables->kernel))
        result = rs_fail_memory(error);
    if (result < 0)
        rs_kallsyms_tables_free(tables);
    return result;
}

struct rs_symbol_table *rs_kallsyms_tables_module(const struct rs_kallsyms_tables *tables, const char *name)
{
    struct rs_module_symbols *module = find_module(tables->modules, NULL, name);
    return module ? &module->table : NULL;
}

void rs_kallsyms_tables_free(struct rs_kallsyms_tables *tables)
{
    free_modules(tables, NULL);
    rs_symbol_table_free(&tables->kernel);
}
