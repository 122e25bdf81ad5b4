/* SPDX-License-Identifier: MIT */
#include "symbol/table.h"

#include <string.h>

#include "base/prefetch.h"
#include "symbol/symbolizer.h"

#define NESTING_LIMIT 16
#define STRIDE 4

bool rs_symbol_table_add(struct rs_symbol_table *table, struct rs_table_symbol symbol)
{
    symbol.size = RS_MIN(symbol.size, UINT64_MAX - symbol.start);
    return table->symbols.count < RS_NONE && rs_vector_push(&table->symbols, symbol);
}

/* A radix sort: it keeps aliases in their order, and is several times as fast as qsort on a large program. */
static bool sort_by_start(struct rs_table_symbol *symbols, size_t count)
{
    enum {
        BITS = 11,
        MASK = (1 << BITS) - 1
    };
    uint64_t varying = 0;
    bool sorted = true;
    for (size_t i = 1; i < count; i++) {
        varying |= symbols[i].start ^ symbols[0].start;
        sorted &= symbols[i - 1].start <= symbols[i].start;
    }
    if (sorted)
        return true;
    struct rs_table_symbol *spare = malloc(count * sizeof *spare), *from = symbols, *to = spare;
    if (!spare)
        return false;
    for (unsigned shift = 0; shift < 64 && varying >> shift; shift += BITS) {
        uint32_t next[MASK + 2] = {0};
        for (size_t i = 0; i < count; i++)
            next[(from[i].start >> shift & MASK) + 1]++;
        for (size_t digit = 1; digit <= MASK; digit++)
            next[digit] += next[digit - 1];
        for (size_t i = 0; i < count; i++)
            to[next[from[i].start >> shift & MASK]++] = from[i];
        struct rs_table_symbol *done = to;
        to = from;
        from = done;
    }
    if (from == spare)
        memcpy(symbols, spare, count * sizeof *spare);
    free(spare);
    return true;
}

/* Bounds the symbols with no size in a run of aliases, and returns how far those with one reach. */
static uint64_t bound_run(struct rs_table_symbol *run, size_t count, uint64_t gap, bool is_enclosed)
{
    uint64_t size = 0;
    for (size_t i = 0; i < count; i++)
        if (run[i].rank & RS_RANK_SIZED)
            size = RS_MAX(size, run[i].size);
    /* A label inside a function is no function. */
    for (size_t i = 0; i < count; i++)
        if (!(run[i].rank & RS_RANK_SIZED))
            run[i].size = size || is_enclosed ? 0 : RS_MIN(run[i].size, gap);
    return run->start + size;
}

bool rs_symbol_table_finish(struct rs_symbol_table *table)
{
    struct rs_table_symbol *symbols = table->symbols.items;
    size_t count = table->symbols.count, depth = 0;
    struct {
        uint64_t end;
        uint32_t last;
    } open[NESTING_LIMIT];
    if (!sort_by_start(symbols, count) || !(table->starts = calloc(count / STRIDE + 1, sizeof *table->starts)))
        return false;
    for (size_t i = 0; i < count; i += STRIDE)
        table->starts[i / STRIDE] = symbols[i].start;
    for (size_t first = 0, past; first < count; first = past) {
        uint64_t start = symbols[first].start;
        for (past = first + 1; past < count && symbols[past].start == start;)
            past++;
        while (depth && open[depth - 1].end <= start)
            depth--;
        uint64_t gap = past < count ? symbols[past].start - start : UINT64_MAX;
        uint64_t end = bound_run(symbols + first, past - first, gap, depth > 0);
        symbols[past - 1].outer = depth ? open[depth - 1].last : RS_NONE;
        if (depth < NESTING_LIMIT) {
            open[depth].end = end;
            open[depth++].last = (uint32_t)(past - 1);
        }
    }
    return true;
}

/* perf prefers fewer leading underscores and then the longer name, both as shown. */
static bool has_better_name(const char *raw, const char *other_raw)
{
    char *demangled = rs_demangle(raw), *other_demangled = rs_demangle(other_raw);
    const char *name = demangled ? demangled : raw, *other = other_demangled ? other_demangled : other_raw;
    size_t underscores = strspn(name, "_"), other_underscores = strspn(other, "_");
    bool better = underscores != other_underscores ? underscores < other_underscores : strlen(name) > strlen(other);
    free(demangled);
    free(other_demangled);
    return better;
}

static bool is_better(const struct rs_symbol_table *table, const struct rs_table_symbol *later,
                      const struct rs_table_symbol *best)
{
    if (!later->name || !best->name || table->last_alias_wins)
        return later->name != NULL;
    return later->rank != best->rank ? later->rank > best->rank : has_better_name(later->name, best->name);
}

/* Moves the best of a run of aliases to its end. Done on demand, since it may have to demangle. */
static void settle(const struct rs_symbol_table *table, struct rs_table_symbol *last)
{
    struct rs_table_symbol *best = last;
    while (best > table->symbols.items && best[-1].start == last->start)
        best--;
    uint64_t size = best->size;
    for (struct rs_table_symbol *alias = best + 1; alias <= last; alias++) {
        size = RS_MAX(size, alias->size);
        if (is_better(table, alias, best))
            best = alias;
    }
    struct rs_table_symbol winner = *best;
    winner.outer = last->outer;
    winner.size = size;
    winner.settled = true;
    *best = *last;
    *last = winner;
}

const struct rs_table_symbol *rs_symbol_table_find_reach(struct rs_symbol_table *table, uint64_t address,
                                                         struct rs_reach *alike)
{
    struct rs_table_symbol *symbols = table->symbols.items;
    *alike = (struct rs_reach){UINT8_MAX, UINT8_MAX};
    if (!table->starts)
        return NULL;
    size_t low = 0;
    /* Written so that it needs no branch, which would be mispredicted half the time. */
    for (size_t left = (table->symbols.count + STRIDE - 1) / STRIDE; left > 1; left -= left / 2) {
        rs_prefetch(&table->starts[low + left / 4]);
        rs_prefetch(&table->starts[low + left / 2 + left / 4]);
        low += table->starts[low + left / 2] <= address ? left / 2 : 0;
    }
    for (low *= STRIDE; low < table->symbols.count && symbols[low].start <= address;)
        low++;
    rs_reach_limit(alike, address, low ? symbols[low - 1].start : 0,
                   low < table->symbols.count ? symbols[low].start : 0);
    for (uint32_t at = low ? (uint32_t)(low - 1) : RS_NONE; at != RS_NONE; at = symbols[at].outer) {
        if (!symbols[at].settled)
            settle(table, &symbols[at]);
        if (!symbols[at].name)
            continue;
        uint64_t end = symbols[at].start + symbols[at].size;
        rs_reach_limit(alike, address, address < end ? 0 : end, address < end ? end : 0);
        if (address < end)
            return &symbols[at];
    }
    return NULL;
}

const struct rs_table_symbol *rs_symbol_table_find(struct rs_symbol_table *table, uint64_t address)
{
    return rs_symbol_table_find_reach(table, address, &(struct rs_reach){0});
}

const struct rs_table_symbol *rs_symbol_table_named(const struct rs_symbol_table *table, const char *name)
{
    for (size_t i = 0; i < table->symbols.count; i++)
        if (table->symbols.items[i].name && !strcmp(table->symbols.items[i].name, name))
            return &table->symbols.items[i];
    return NULL;
}

void rs_symbol_table_free(struct rs_symbol_table *table)
{
    for (size_t i = 0; i < table->blocks.count; i++)
        free(table->blocks.items[i]);
    rs_vector_free(&table->blocks);
    free(table->starts);
    table->starts = NULL;
    rs_vector_free(&table->symbols);
    rs_arena_free(&table->names);
}
