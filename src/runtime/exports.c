/* SPDX-License-Identifier: MIT */
/* What a runtime's file says of itself. */
#include "object/files.h"
#include "runtime/runtime.h"
#include "symbol/elf_symbols.h"

static bool visit_table(struct rs_object *object, uint32_t preferred, uint32_t other,
                        void (*visit)(void *context, const char *name, uint64_t address, uint64_t size), void *context)
{
    const struct rs_elf *elf = rs_object_elf(object);
    const struct rs_elf_section *section = rs_elf_section_typed(elf, preferred);
    if (!section && !(section = rs_elf_section_typed(elf, other)))
        return false;
    struct rs_elf_symbols symbols = {0};
    bool is_read = rs_elf_symbols_load(elf, section, &symbols);
    for (size_t i = 0; is_read && i < symbols.count; i++) {
        struct rs_elf_symbol symbol = rs_elf_symbols_at(&symbols, i);
        if (symbol.section != SHN_UNDEF && symbol.name)
            visit(context, symbol.name, symbol.value, symbol.size);
    }
    free(symbols.entries);
    free(symbols.strings);
    return is_read;
}

bool rs_runtime_visit_symbols(struct rs_object *object,
                              void (*visit)(void *context, const char *name, uint64_t address, uint64_t size),
                              void *context)
{
    return visit_table(object, SHT_DYNSYM, SHT_SYMTAB, visit, context);
}

bool rs_runtime_visit_all_symbols(struct rs_object *object,
                                  void (*visit)(void *context, const char *name, uint64_t address, uint64_t size),
                                  void *context)
{
    return visit_table(object, SHT_SYMTAB, SHT_DYNSYM, visit, context);
}

bool rs_runtime_read_file(struct rs_object *object, uint64_t address, void *data, size_t size)
{
    uint64_t offset;
    return rs_object_offset_of(object, address, &offset) &&
           rs_object_read_code(object, offset, data, size, NULL) == (ssize_t)size;
}
