/* SPDX-License-Identifier: MIT */
#include "symbol/binary.h"

#include "symbol/dwarf/dwarf.h"
#include "symbol/elf_symbols.h"
#include "symbol/go.h"

struct rs_binary {
    unsigned references; /* under the lock of all binaries */
    uint64_t key;
    struct rs_elf *elf, *debug;

    pthread_mutex_t lock;
    bool symbols_read, plt_read, dwarf_read, go_read;
    bool unreadable;
    struct rs_symbol_table symbols, plt;
    struct rs_dwarf *dwarf;
    struct rs_go_names go;
};

/* A stripped copy has the same build id as the whole one, but not the same size. */
static uint64_t key_of(const struct rs_elf *elf, const struct rs_elf *debug)
{
    uint64_t sizes = rs_hash_pair(elf->size, debug ? debug->size : 0);
    return rs_hash_bytes(elf->build_id.bytes, sizeof elf->build_id.bytes, sizes);
}

static struct rs_binary *new_binary(struct rs_binaries *binaries, struct rs_elf *elf, struct rs_elf *debug)
{
    struct rs_binary *binary = calloc(1, sizeof *binary);
    if (!binary)
        return NULL;
    binary->key = key_of(elf, debug);
    binary->elf = rs_elf_retain(elf);
    binary->debug = rs_elf_retain(debug);
    pthread_mutex_init(&binary->lock, NULL);
    struct rs_map_entry *entry = elf->build_id.size ? rs_map_insert(&binaries->by_contents, binary->key) : NULL;
    if (entry)
        entry->pointer = binary;
    return binary;
}

bool rs_binary_is_of(const struct rs_binary *binary, const struct rs_elf *elf)
{
    return binary->elf == elf || rs_elf_has_build_id(binary->elf, &elf->build_id);
}

struct rs_binary *rs_binary_acquire(struct rs_binaries *binaries, struct rs_elf *elf, struct rs_elf *debug)
{
    pthread_mutex_lock(&binaries->lock);
    struct rs_binary *binary = rs_map_pointer(&binaries->by_contents, key_of(elf, debug));
    if (!binary || !rs_binary_is_of(binary, elf) || rs_elf_is_lost(binary->elf))
        binary = new_binary(binaries, elf, debug);
    if (binary)
        binary->references++;
    pthread_mutex_unlock(&binaries->lock);
    return binary;
}

void rs_binary_release(struct rs_binaries *binaries, struct rs_binary *binary)
{
    if (!binary)
        return;
    pthread_mutex_lock(&binaries->lock);
    bool is_last = --binary->references == 0;
    if (is_last && rs_map_pointer(&binaries->by_contents, binary->key) == binary)
        rs_map_remove(&binaries->by_contents, binary->key);
    pthread_mutex_unlock(&binaries->lock);
    if (!is_last)
        return;
    rs_dwarf_free(binary->dwarf);
    rs_go_names_free(&binary->go);
    rs_symbol_table_free(&binary->symbols);
    rs_symbol_table_free(&binary->plt);
    rs_elf_release(binary->elf);
    rs_elf_release(binary->debug);
    pthread_mutex_destroy(&binary->lock);
    free(binary);
}

static struct rs_symbol_table *symbols_of(struct rs_binary *binary)
{
    if (!binary->symbols_read)
        binary->unreadable |= !rs_elf_read_symbols(binary->elf, binary->debug, &binary->symbols);
    binary->symbols_read = true;
    return &binary->symbols;
}

static const struct rs_table_symbol *find_stub(struct rs_binary *binary, uint64_t address)
{
    if (!binary->plt_read)
        binary->unreadable |= !rs_elf_read_plt(binary->elf, symbols_of(binary), &binary->plt);
    binary->plt_read = true;
    return rs_symbol_table_find(&binary->plt, address);
}

/* A module's DWARF is of no use until it is relocated. */
static struct rs_dwarf *dwarf_of(struct rs_binary *binary)
{
    struct rs_elf *source = binary->debug ? binary->debug : binary->elf;
    if (!binary->dwarf_read && source->type != ET_REL && rs_elf_has_dwarf(source))
        binary->unreadable |= !(binary->dwarf = rs_dwarf_new(source));
    binary->dwarf_read = true;
    return binary->dwarf;
}

static struct rs_go_names *go_of(struct rs_binary *binary)
{
    if (!binary->go_read)
        binary->go.table = rs_go_table_new(binary->elf);
    binary->go_read = true;
    return &binary->go;
}

/* A symbol may reach over a section of stubs, which have names of their own. */
static struct rs_reach within_section(const struct rs_elf *elf, uint64_t address, struct rs_reach reach)
{
    for (size_t i = 0; i < elf->sections.count; i++) {
        const struct rs_elf_section *section = &elf->sections.items[i];
        if (section->flags & SHF_EXECINSTR && address - section->address < section->size) {
            rs_reach_limit(&reach, address, section->address, section->address + section->size);
            return reach;
        }
    }
    return (struct rs_reach){0};
}

static void describe_by_symbols(struct rs_binary *binary, const struct rs_search *search, uint64_t address,
                                bool with_source, struct rs_answer *answer)
{
    bool in_plt = rs_elf_is_in_plt(binary->elf, address);
    struct rs_reach alike = {0};
    const struct rs_table_symbol *symbol =
        in_plt ? find_stub(binary, address) : rs_symbol_table_find_reach(symbols_of(binary), address, &alike);
    /* DWARF names the function too when the symbol table is gone. */
    if (!in_plt && (with_source || !symbol) && dwarf_of(binary))
        rs_dwarf_describe(binary->dwarf, search, address, answer);
    else if (!binary->go.table)
        answer->alike = within_section(binary->elf, address, alike);
    if (symbol)
        rs_answer_function(answer, symbol->name, symbol->start, symbol->size);
}

void rs_binary_describe(struct rs_binary *binary, const struct rs_search *search, uint64_t address, bool with_source,
                        struct rs_answer *answer)
{
    pthread_mutex_lock(&binary->lock);
    /* Go's table comes first, so that a program has the same names whether or not it is stripped. */
    if (!rs_go_describe(go_of(binary), address, with_source, answer))
        describe_by_symbols(binary, search, address, with_source, answer);
    pthread_mutex_unlock(&binary->lock);
}

const char *rs_binary_variable_at(struct rs_binary *binary, uint64_t address, uint64_t *offset)
{
    pthread_mutex_lock(&binary->lock);
    const struct rs_table_symbol *symbol = rs_symbol_table_find(symbols_of(binary), address);
    const char *name = symbol && !symbol->is_code ? symbol->name : NULL;
    *offset = name ? address - symbol->start : 0;
    pthread_mutex_unlock(&binary->lock);
    return name;
}

uint64_t rs_binary_address_of(struct rs_binary *binary, const char *name)
{
    pthread_mutex_lock(&binary->lock);
    const struct rs_table_symbol *symbol = rs_symbol_table_named(symbols_of(binary), name);
    uint64_t address = symbol ? symbol->start : 0;
    pthread_mutex_unlock(&binary->lock);
    return address;
}

const char *rs_binary_problem(struct rs_binary *binary)
{
    pthread_mutex_lock(&binary->lock);
    const char *problem = binary->dwarf ? rs_dwarf_problem(binary->dwarf) : NULL;
    if ((problem || binary->unreadable) && rs_elf_is_lost(binary->elf))
        problem = "it was overwritten while its names were being read";
    else if (binary->unreadable)
        problem = "its symbols are damaged, or memory ran out";
    else if (!problem && binary->go_read && !binary->go.table && rs_elf_is_go(binary->elf) &&
             !rs_elf_has_all_symbols(binary->elf, binary->debug))
        problem = "it is stripped, and its function table is not in a format of Go 1.18 to 1.26; build it without "
                  "-ldflags=-s";
    pthread_mutex_unlock(&binary->lock);
    return problem;
}
