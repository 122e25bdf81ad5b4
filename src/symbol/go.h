/* SPDX-License-Identifier: MIT */
/* Names from Go's function table, as its tracebacks give them. For symbol/ only; one thread at a time. */
#ifndef RS_SYMBOL_GO_H
#define RS_SYMBOL_GO_H

#include "base/arena.h"
#include "base/map.h"
#include "object/go/table.h"
#include "symbol/answer.h"

/* Set `table`, which this takes over and which may be NULL, and zero the rest. */
struct rs_go_names {
    struct rs_go_table *table;
    struct rs_map shortened; /* by the address of the whole name */
    struct rs_arena arena;
};

/* Fills a cleared answer. False when no Go function is at `address`. */
bool rs_go_describe(struct rs_go_names *names, uint64_t address, bool with_source, struct rs_answer *answer);
/* A generic function has `[...]` for its type arguments. Any other name, and any when out of memory, is as it was. */
const char *rs_go_shown_name(struct rs_go_names *names, const char *name);
/* The compiler made it, to adapt a receiver or a calling convention. It may have the name of what it calls. */
bool rs_go_is_wrapper(struct rs_go_names *names, const struct rs_go_function *function);
void rs_go_names_free(struct rs_go_names *names);

#endif
