/* SPDX-License-Identifier: MIT */
#include "symbol/elf_symbols.h"

#include "object/section.h"

static size_t entry_size(const struct rs_elf *elf)
{
    return elf->address_size == 8 ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym);
}

bool rs_elf_symbols_load(const struct rs_elf *elf, const struct rs_elf_section *section, struct rs_elf_symbols *symbols)
{
    *symbols = (struct rs_elf_symbols){.elf = elf};
    if (section->link >= elf->sections.count || elf->sections.items[section->link].type != SHT_STRTAB)
        return false;
    const struct rs_elf_section *strings = &elf->sections.items[section->link];
    if (!(symbols->entries = rs_elf_load(elf, section->offset, section->size)) ||
        !(symbols->strings = rs_elf_load(elf, strings->offset, strings->size)))
        return false;
    symbols->count = (size_t)section->size / entry_size(elf);
    symbols->strings_size = (size_t)strings->size;
    return true;
}

struct rs_elf_symbol rs_elf_symbols_at(const struct rs_elf_symbols *symbols, size_t index)
{
    struct rs_elf_symbol symbol = {.name = ""};
    if (index >= symbols->count)
        return symbol;
    const struct rs_elf *elf = symbols->elf;
    struct rs_cursor entry = rs_cursor_over(symbols->entries + index * entry_size(elf), entry_size(elf), elf->swap);
    uint32_t name = rs_cursor_u32(&entry);
    if (elf->address_size == 4) {
        symbol.value = rs_cursor_u32(&entry);
        symbol.size = rs_cursor_u32(&entry);
    }
    uint8_t info = rs_cursor_u8(&entry);
    rs_cursor_u8(&entry);
    symbol.section = rs_cursor_u16(&entry);
    if (elf->address_size == 8) {
        symbol.value = rs_cursor_u64(&entry);
        symbol.size = rs_cursor_u64(&entry);
    }
    symbol.name = symbols->strings + RS_MIN(name, symbols->strings_size);
    symbol.type = ELF64_ST_TYPE(info);
    symbol.binding = ELF64_ST_BIND(info);
    return symbol;
}

/* The kernel lays a module's code sections out in their order, so only the first one's place is certain. */
static size_t module_text_index(const struct rs_elf *elf)
{
    for (size_t i = 0; i < elf->sections.count; i++) {
        const struct rs_elf_section *section = &elf->sections.items[i];
        if (section->flags & SHF_EXECINSTR && section->size && strncmp(section->name, ".init", 5) != 0)
            return strcmp(section->name, ".text") ? 0 : i;
    }
    return 0;
}

static uint8_t rank_of(const struct rs_elf_symbol *symbol)
{
    unsigned rank = symbol->binding == STB_WEAK     ? RS_RANK_WEAK
                    : symbol->binding == STB_GLOBAL ? RS_RANK_GLOBAL
                                                    : RS_RANK_LOCAL;
    return (uint8_t)(rank | (symbol->type != STT_NOTYPE ? RS_RANK_TYPED : 0) | (symbol->size ? RS_RANK_SIZED : 0));
}

/* "$x" and "$d" mark code and data on Arm and RISC-V; ".L" starts a compiler's own label. */
static bool is_marker(const char *name)
{
    return !name[0] || name[0] == '$' || !strncmp(name, ".L", 2) || !strncmp(name, ".annobin_", 9);
}

/* NULL for a symbol that is undefined, absolute or the like. */
static const struct rs_elf_section *section_of(const struct rs_elf *elf, const struct rs_elf_symbol *symbol)
{
    if (!symbol->section || symbol->section >= SHN_LORESERVE)
        return NULL;
    if (!elf->has_no_section_headers)
        return symbol->section < elf->sections.count ? &elf->sections.items[symbol->section] : NULL;
    for (size_t i = 0; i < elf->sections.count; i++)
        if (symbol->value - elf->sections.items[i].address < elf->sections.items[i].size)
            return &elf->sections.items[i];
    return NULL;
}

static bool add_symbol(const struct rs_elf *elf, struct rs_elf_symbol symbol, bool is_complete,
                       struct rs_symbol_table *table)
{
    const struct rs_elf_section *section = section_of(elf, &symbol);
    if (!section || is_marker(symbol.name))
        return true;
    bool is_function = symbol.type == STT_FUNC || symbol.type == STT_GNU_IFUNC;
    bool is_code = (section->flags & SHF_EXECINSTR) != 0;
    if (!(section->flags & SHF_ALLOC) || !(is_function || symbol.type == STT_OBJECT || symbol.type == STT_NOTYPE))
        return true;
    if (elf->machine == EM_ARM && is_function)
        symbol.value &= ~UINT64_C(1); /* the Thumb bit */
    uint64_t into_section = symbol.value - section->address;
    /* Where symbols are missing, nothing says where one without a size ends. */
    if (!symbol.size && (!is_code || !is_complete || into_section > section->size))
        return true;
    return rs_symbol_table_add(table, (struct rs_table_symbol){
                                          .start = symbol.value,
                                          .size = symbol.size ? symbol.size : section->size - into_section,
                                          .name = symbol.name,
                                          .rank = rank_of(&symbol),
                                          .is_code = is_code && symbol.type != STT_OBJECT,
                                      });
}

static bool add_section(const struct rs_elf *elf, uint32_t type, struct rs_symbol_table *table)
{
    const struct rs_elf_section *section = rs_elf_section_typed(elf, type);
    if (!section)
        return true;
    struct rs_elf_symbols symbols;
    if (!rs_elf_symbols_load(elf, section, &symbols) || !rs_vector_push(&table->blocks, symbols.strings)) {
        free(symbols.strings);
        free(symbols.entries);
        return false;
    }
    size_t only_section = elf->type == ET_REL ? module_text_index(elf) : 0;
    bool good = rs_vector_reserve(&table->symbols, symbols.count);
    for (size_t i = 0; good && i < symbols.count; i++) {
        struct rs_elf_symbol symbol = rs_elf_symbols_at(&symbols, i);
        if (elf->type != ET_REL || symbol.section == only_section)
            good = add_symbol(elf, symbol, type == SHT_SYMTAB, table);
    }
    free(symbols.entries);
    return good;
}

bool rs_elf_has_all_symbols(const struct rs_elf *elf, const struct rs_elf *debug)
{
    return rs_elf_section_typed(elf, SHT_SYMTAB) || rs_elf_section_typed(debug, SHT_SYMTAB) ||
           rs_elf_section_named(elf, ".gnu_debugdata");
}

bool rs_elf_read_symbols(const struct rs_elf *elf, const struct rs_elf *debug, struct rs_symbol_table *table)
{
    struct rs_elf *mini = NULL;
    const struct rs_elf *source = rs_elf_section_typed(debug, SHT_SYMTAB) ? debug : elf;
    if (!rs_elf_section_typed(source, SHT_SYMTAB))
        source = mini = rs_elf_mini_debug_info(elf);
    bool good =
        add_section(source, SHT_SYMTAB, table) && add_section(elf, SHT_DYNSYM, table) && rs_symbol_table_finish(table);
    rs_elf_release(mini);
    if (!good)
        rs_symbol_table_free(table);
    return good;
}
