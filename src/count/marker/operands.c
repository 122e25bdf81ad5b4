/* SPDX-License-Identifier: MIT */
#include "count/marker/operands.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

#include "symbol/elf_symbols.h"

#define LONGEST_OPERAND 256
#define REGISTER_SIZE 8

static bool is_integer(const char *text, int64_t *value)
{
    char *end;
    *value = (int64_t)strtoull(text, &end, 0);
    return isdigit((unsigned char)text[*text == '-' || *text == '+']) && !*end;
}

/* The kernel names each register by its widest form. %ah and its kin are not at the low end, so they have none. */
static bool x86_register(const char *text, char name[REGISTER_SIZE])
{
    static const char *const forms[][4] = {
        {"ax", "eax", "rax", "al"},  {"bx", "ebx", "rbx", "bl"},  {"cx", "ecx", "rcx", "cl"},
        {"dx", "edx", "rdx", "dl"},  {"si", "esi", "rsi", "sil"}, {"di", "edi", "rdi", "dil"},
        {"bp", "ebp", "rbp", "bpl"}, {"sp", "esp", "rsp", "spl"},
    };
    if (*text++ != '%')
        return false;
    for (size_t i = 0; i < RS_COUNT_OF(forms); i++)
        for (size_t form = 0; form < RS_COUNT_OF(*forms); form++)
            if (!strcmp(text, forms[i][form]))
                return snprintf(name, REGISTER_SIZE, "%%%s", forms[i][0]) > 0;
    char *end;
    unsigned long number = *text == 'r' && isdigit((unsigned char)text[1]) ? strtoul(text + 1, &end, 10) : 0;
    return number >= 8 && number <= 15 && (!*end || (strchr("dwb", *end) && !end[1])) &&
           snprintf(name, REGISTER_SIZE, "%%r%lu", number) > 0;
}

/* False too when two variables have the name. */
static bool find_variable(const struct rs_elf *elf, const char *name, uint64_t *address)
{
    const struct rs_elf_section *section = rs_elf_section_typed(elf, SHT_SYMTAB);
    section = section ? section : rs_elf_section_typed(elf, SHT_DYNSYM);
    struct rs_elf_symbols symbols = {0};
    size_t found = 0;
    bool is_loaded = section && rs_elf_symbols_load(elf, section, &symbols);
    for (size_t i = 0; is_loaded && i < symbols.count; i++) {
        struct rs_elf_symbol symbol = rs_elf_symbols_at(&symbols, i);
        if (symbol.type == STT_OBJECT && symbol.section != SHN_UNDEF && !strcmp(symbol.name, name)) {
            *address = symbol.value;
            found++;
        }
    }
    free(symbols.entries);
    free(symbols.strings);
    return found == 1;
}

/* NAME, NAME+8 or 8+NAME. */
static bool locate_variable(const struct rs_elf *elf, char *text, uint64_t *address)
{
    int64_t addend = 0;
    char *plus = strchr(text, '+');
    if (plus) {
        *plus++ = '\0';
        if (is_integer(text, &addend))
            text = plus;
        else if (!is_integer(plus, &addend))
            return false;
    }
    if (!find_variable(elf, text, address))
        return false;
    *address += (uint64_t)addend;
    return true;
}

static void set_constant(struct rs_marker_operand *operand, int64_t value)
{
    unsigned unused = 64 - 8 * (unsigned)operand->size;
    uint64_t high = (uint64_t)value << unused;
    /* It is extended here, since other sites may make the field wider. */
    if (operand->is_signed)
        snprintf(operand->fetch, sizeof operand->fetch, "\\%" PRId64, (int64_t)high >> unused);
    else
        snprintf(operand->fetch, sizeof operand->fetch, "\\%" PRIu64, high >> unused);
    operand->is_constant = true;
}

static void set_memory(struct rs_marker_operand *operand, int64_t offset, const char *base)
{
    if (offset >= INT32_MIN && offset <= INT32_MAX)
        snprintf(operand->fetch, sizeof operand->fetch, "%+" PRId64 "(%s)", offset, base);
}

/* $5, %eax, -8(%rbp) or counter(%rip). */
static void read_x86(const struct rs_elf *elf, const struct rs_marker_site *site, char *text,
                     struct rs_marker_operand *operand)
{
    char name[REGISTER_SIZE], *base = strchr(text, '('), *end = base ? strchr(base, ')') : NULL;
    int64_t number = 0;
    uint64_t address;
    if (*text == '$' && is_integer(text + 1, &number))
        set_constant(operand, number);
    else if (x86_register(text, name))
        snprintf(operand->fetch, sizeof operand->fetch, "%s", name);
    if (!end || end[1])
        return;
    *base++ = *end = '\0';
    if (x86_register(base, name) && (!*text || is_integer(text, &number)))
        set_memory(operand, number, name);
    /* The kernel adds this to where the file would begin if all of it lay as the probe's own segment does. */
    else if (!strcmp(base, "%rip") && locate_variable(elf, text, &address))
        snprintf(operand->fetch, sizeof operand->fetch, "@+%" PRId64,
                 (int64_t)(address - site->address + site->offset));
}

static bool arm64_register(const char *text, char name[REGISTER_SIZE])
{
    char *end;
    if (!strcmp(text, "sp"))
        return snprintf(name, REGISTER_SIZE, "%%sp") > 0;
    if ((*text != 'x' && *text != 'w') || !isdigit((unsigned char)text[1]))
        return false;
    unsigned long number = strtoul(text + 1, &end, 10);
    return number <= 30 && !*end && snprintf(name, REGISTER_SIZE, "%%x%lu", number) > 0;
}

/* 5, x0, [x1] or [sp, 16]. */
static void read_arm64(char *text, struct rs_marker_operand *operand)
{
    char name[REGISTER_SIZE], *end = strchr(text, ']'), *comma = strchr(text, ',');
    int64_t number = 0;
    if (!strcmp(text, "xzr") || !strcmp(text, "wzr") || is_integer(text + (*text == '#'), &number))
        set_constant(operand, number);
    else if (arm64_register(text, name))
        snprintf(operand->fetch, sizeof operand->fetch, "%s", name);
    if (*text != '[' || !end || end[1])
        return;
    *end = '\0';
    if (comma)
        *comma++ = '\0';
    if (arm64_register(text + 1, name) && (!comma || is_integer(comma + strspn(comma, " #"), &number)))
        set_memory(operand, comma ? number : 0, name);
}

/* [-]SIZE@OPERAND. A float has an f after its size, and the oldest notes have the operand alone. */
static void read_operand(const struct rs_elf *elf, const struct rs_marker_site *site, char *text,
                         struct rs_marker_operand *operand)
{
    *operand = (struct rs_marker_operand){.size = elf->address_size};
    if (strchr(text, '@')) {
        operand->is_signed = *text == '-';
        text += operand->is_signed;
        if (!strchr("1248", text[0]) || text[1] != '@')
            return;
        operand->size = (uint8_t)(text[0] - '0');
        text += 2;
    }
    if (elf->machine == EM_X86_64 || elf->machine == EM_386)
        read_x86(elf, site, text, operand);
    else if (elf->machine == EM_AARCH64)
        read_arm64(text, operand);
}

/* A space ends an operand, but not within brackets. */
static size_t operand_length(const char *text)
{
    size_t length = 0;
    for (int depth = 0; text[length] && (depth > 0 || text[length] != ' '); length++)
        depth += (text[length] == '[' || text[length] == '(') - (text[length] == ']' || text[length] == ')');
    return length;
}

size_t rs_marker_operands(const struct rs_elf *elf, const struct rs_marker_site *site,
                          struct rs_marker_operand operands[RS_MOST_MARKER_ARGUMENTS])
{
    size_t count = 0;
    for (const char *at = site->operands; *(at += strspn(at, " ")) && count < RS_MOST_MARKER_ARGUMENTS;) {
        char text[LONGEST_OPERAND];
        size_t length = operand_length(at);
        snprintf(text, sizeof text, "%.*s", length < sizeof text ? (int)length : 0, at);
        read_operand(elf, site, text, &operands[count++]);
        at += length;
    }
    return count;
}
