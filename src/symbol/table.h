/* SPDX-License-Identifier: MIT */
/* Symbols by address. Add them, finish, then look up. All zeroes is empty. One thread at a time, for look-ups too. */
#ifndef RS_SYMBOL_TABLE_H
#define RS_SYMBOL_TABLE_H

#include "base/arena.h"
#include "base/vector.h"
#include "symbol/answer.h"

/* Among aliases a higher rank wins. */
enum rs_symbol_rank {
    RS_RANK_WEAK,
    RS_RANK_LOCAL,
    RS_RANK_GLOBAL,
    RS_RANK_TYPED = 4,
    RS_RANK_SIZED = 8
};

struct rs_table_symbol {
    uint64_t start, size;
    const char *name; /* NULL marks where the symbol before it ends */
    uint32_t outer;   /* the table's own */
    uint8_t rank;     /* without RS_RANK_SIZED, `size` is only a bound, and it ends at the next symbol */
    bool is_code;
    bool settled; /* the table's own */
};

struct rs_symbol_table {
    RS_VECTOR(struct rs_table_symbol) symbols;
    uint64_t *starts;         /* of every few symbols: small enough to stay in a CPU's cache */
    bool last_alias_wins;     /* perf's rule for kallsyms */
    struct rs_arena names;    /* for whoever adds symbols */
    RS_VECTOR(void *) blocks; /* the same: each is freed with the table */
};

/* False when out of memory. */
RS_MUST_CHECK bool rs_symbol_table_add(struct rs_symbol_table *table, struct rs_table_symbol symbol);
RS_MUST_CHECK bool rs_symbol_table_finish(struct rs_symbol_table *table);

/* The innermost symbol that covers `address`, under the alias that perf would choose; or NULL. */
const struct rs_table_symbol *rs_symbol_table_find(struct rs_symbol_table *table, uint64_t address);
/* The same, with the neighbours that would give the same result. */
const struct rs_table_symbol *rs_symbol_table_find_reach(struct rs_symbol_table *table, uint64_t address,
                                                         struct rs_reach *alike);
/* By its exact name, in linear time; or NULL. */
const struct rs_table_symbol *rs_symbol_table_named(const struct rs_symbol_table *table, const char *name);
void rs_symbol_table_free(struct rs_symbol_table *table);

#endif
