/* SPDX-License-Identifier: MIT */
/* From a function's name to its place in a file. */
#include <inttypes.h>
#include <stdio.h>

#include "base/buffer.h"
#include "base/parse.h"
#include "object/files.h"
#include "object/safe_open.h"
#include "symbol/elf_symbols.h"
#include "symbol/go.h"
#include "symbol/symbolizer.h"

#define CANDIDATE_LIMIT 6

/* How well a symbol answers to a name; the best kind alone counts. */
enum match {
    NO_MATCH,
    AS_WRAPPER,
    AS_CLONE,
    AS_OLD_VERSION,
    AS_DEMANGLED,
    EXACT
};

struct finder {
    const char *name;
    enum match best;
    size_t count;
    struct rs_table_symbol candidates[CANDIDATE_LIMIT];
    struct rs_suggestion suggestion;
    char nearest[256];
};

static enum match match_raw(const char *raw, const char *name)
{
    size_t length = strlen(name);
    if (strncmp(raw, name, length) != 0)
        return NO_MATCH;
    if (!raw[length] || !strncmp(raw + length, "@@", 2))
        return EXACT;
    return raw[length] == '@' ? AS_OLD_VERSION : raw[length] == '.' ? AS_CLONE : NO_MATCH;
}

static void offer(struct finder *finder, const struct rs_table_symbol *symbol, const char *shown, enum match match)
{
    if (!match && !finder->best && rs_suggestion_offer(&finder->suggestion, shown))
        snprintf(finder->nearest, sizeof finder->nearest, "%s", shown);
    if (match > finder->best) {
        finder->best = match;
        finder->count = 0;
    }
    bool is_alias = false;
    for (size_t i = 0; i < finder->count; i++)
        is_alias |= finder->candidates[i].start == symbol->start;
    if (match && match == finder->best && !is_alias && finder->count < CANDIDATE_LIMIT)
        finder->candidates[finder->count++] = *symbol;
}

static void consider(struct finder *finder, const struct rs_table_symbol *symbol, struct rs_go_table *go)
{
    enum match match = match_raw(symbol->name, finder->name);
    /* In Go, what follows a dot is another function: main.serve.func1 is no clone of main.serve. */
    struct rs_go_function function;
    if (match && go && rs_go_find_function(go, symbol->start, &function) &&
        (match != EXACT || !strcmp(function.name, symbol->name)))
        return;
    /* Nothing calls the cold part of a function. */
    if (match != EXACT && strstr(symbol->name, ".cold"))
        return;
    char *demangled = match || finder->best == EXACT ? NULL : rs_demangle(symbol->name);
    if (demangled && match_raw(demangled, finder->name) == EXACT)
        match = strchr(symbol->name, '.') ? AS_CLONE : AS_DEMANGLED;
    offer(finder, symbol, demangled ? demangled : symbol->name, match);
    free(demangled);
}

static void consider_go(struct finder *finder, struct rs_go_names *go)
{
    for (uint32_t i = 0; go->table && i < rs_go_function_count(go->table); i++) {
        struct rs_go_function function;
        if (!rs_go_function_at(go->table, i, &function))
            continue;
        const char *shown = rs_go_shown_name(go, function.name);
        enum match match = !strcmp(function.name, finder->name) ? EXACT
                           : !strcmp(shown, finder->name)       ? AS_DEMANGLED
                                                                : NO_MATCH;
        offer(finder, &(struct rs_table_symbol){function.start, function.size, function.name}, shown,
              match && rs_go_is_wrapper(go, &function) ? AS_WRAPPER : match);
    }
}

static int fail_ambiguous(const struct finder *finder, const char *path, struct rs_error *error)
{
    struct rs_buffer list = {0};
    for (size_t i = 0; i < finder->count; i++)
        rs_buffer_printf(&list, "%s%s at 0x%" PRIx64, i ? ", " : "", finder->candidates[i].name,
                         finder->candidates[i].start);
    int result =
        rs_fail(error, ENOTUNIQ, "%s has several functions named %s: %s", path, finder->name, rs_buffer_string(&list));
    rs_buffer_free(&list);
    return result;
}

static int find_in(const struct rs_elf *elf, const struct rs_elf *debug, const char *name, uint64_t *offset,
                   uint64_t *size, struct rs_error *error)
{
    struct rs_symbol_table table = {0};
    struct finder finder = {.name = name, .suggestion.typed = name};
    if (!rs_elf_read_symbols(elf, debug, &table))
        return rs_fail(error, EIO, "cannot read the symbols of %s", elf->path);
    struct rs_go_names go = {rs_go_table_new(elf)};
    consider_go(&finder, &go);
    for (size_t i = 0; i < table.symbols.count; i++)
        if (table.symbols.items[i].is_code)
            consider(&finder, &table.symbols.items[i], go.table);
    int result = 0;
    if (finder.count > 1)
        result = fail_ambiguous(&finder, elf->path, error);
    else if (finder.count && rs_elf_offset_of(elf, finder.candidates[0].start, offset))
        *size = finder.candidates[0].size;
    else if (finder.nearest[0])
        result = rs_fail(error, ENOENT, "%s has no function %s; did you mean %s?", elf->path, name, finder.nearest);
    else
        result = rs_fail(error, ENOENT, "%s has no function %s; %s", elf->path, name,
                         go.table || rs_elf_has_all_symbols(elf, debug)
                             ? "it may have been inlined"
                             : "the file is stripped, so install its debug package");
    rs_go_names_free(&go);
    rs_symbol_table_free(&table);
    return result;
}

int rs_find_function(const char *path, const char *name, uint64_t *offset, uint64_t *size, struct rs_error *error)
{
    int fd = rs_safe_open(-1, path, 0, error);
    if (fd < 0)
        return fd;
    struct rs_elf *elf = rs_elf_adopt(fd, path, error);
    if (!elf) {
        rs_error_prefix(error, "%s", path);
        return -ENOEXEC;
    }
    struct rs_search search = {rs_objects_new(NULL, error), -1, path};
    struct rs_elf *debug =
        search.objects && !rs_elf_section_typed(elf, SHT_SYMTAB) ? rs_search_debug_file(&search, elf) : NULL;
    uint64_t ignored;
    int result = search.objects ? find_in(elf, debug, name, offset, size ? size : &ignored, error) : -ENOMEM;
    rs_elf_release(debug);
    rs_elf_release(elf);
    rs_objects_free(search.objects);
    return result;
}
